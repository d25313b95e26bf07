//! The inspector: the form for whatever is selected.

mod controls;
mod extra;
mod form;
mod header;
mod history;
mod notes;
mod records;
mod resources;
mod siblings;
mod slot;
mod template;

use std::sync::Arc;

use leptos::{prelude::*, wasm_bindgen::JsCast};
use queuewright_schema::{NodeKind, Share, lineage};

pub use self::notes::{Fixes, problem_key};
use self::{
    form::{OTHER, Scope, members, tab_of_field, tabs},
    header::{Breadcrumb, InEffect, QueueHeader},
    history::{HISTORY, queue_history},
    notes::problem_notes,
    slot::Subject,
};
use super::{
    access::{ACCESS_TAB, WhoHasAccess},
    findings::{Mark, Tally},
    state::editor,
    structure::Task,
    tree::{change_mark, problem_mark},
};
use crate::{
    browser,
    components::UseChart,
    deferred::deferred,
    links::Parameter,
    session,
    ui::{Badge, Banner, Button, Empty, Tabs, Tone, Variant, count, icons},
};

/// The tab on which every catalogue has a queue's share.
const RESOURCES: &str = "Resources";
const USE: &str = "Use";

#[component]
pub fn Inspector() -> impl IntoView {
    let (editor, tab) = (editor(), Parameter::new("tab"));
    let selection = editor.selection;
    let shown = Memo::new(move |_| {
        let (document, several, current) = (editor.document.read(), selection.several.read(), selection.current.get());
        let queues: Vec<_> = several
            .iter()
            .filter(|path| document.model().find(path).is_some_and(|node| node.is_queue()))
            .cloned()
            .collect();
        match queues.len() > 1 {
            true => (queues, Some(NodeKind::Queue)),
            false => (vec![current.clone()], document.model().find(&current).map(|node| node.kind)),
        }
    });
    let unreadable = Memo::new(move |_| editor.draft.read().document().unreadable().is_some());
    let content = move || {
        let (paths, kind) = shown.get();
        untrack(|| {
            let Some(kind) = kind else { return unconfigured(paths[0].clone()) };
            let subject = Subject::new(editor, paths.clone(), kind);
            let header = match subject.only() {
                Some(node) if node.is_queue() => view! { <QueueHeader node /> }.into_any(),
                Some(node) => {
                    view! { <header class="inspector-head"><Breadcrumb path=node.path /></header> }.into_any()
                }
                None => several_header(paths),
            };
            (header, tabbed_form(subject, tab)).into_any()
        })
    };
    view! {
        <section class="pane inspector" aria-label="Inspector">
            <Show when=move || unreadable.get()>
                <Banner tone=Tone::Warning>"The text cannot be read, so this is the last good tree. Mend the source, or undo."</Banner>
            </Show>
            <div class="inspector-content" inert=move || unreadable.get()>{content}</div>
        </section>
    }
}

fn several_header(paths: Vec<Arc<str>>) -> AnyView {
    let (editor, title) = (editor(), format!("{} selected", count(paths.len(), "queue")));
    view! {
        <header class="inspector-head">
            <h2>{title}</h2>
            <span class="muted">"What you set here is set on each of them."</span>
            <span class="spacer" />
            <Button icon=icons::LuTrash2 on_press=move || editor.task.set(Some(Task::Delete(paths.clone())))>"Delete…"</Button>
            <Button on_press=move || editor.selection.select(&editor.selection.current.get_untracked())>"Done"</Button>
        </header>
    }
    .into_any()
}

fn unconfigured(path: Arc<str>) -> AnyView {
    let Some(live) = editor().live.read().get(&path).cloned() else {
        return view! { <Empty icon=icons::LuListTree title="No queues" text="The file describes no queue tree. Write one in the source view, or import a file." /> }.into_any();
    };
    let text = "The scheduler still has this queue. It goes once the change is live and its applications have ended.";
    let settings = match live.dynamic {
        true => template::from_templates(path.clone(), !live.leaf).into_any(),
        false => view! { <Empty icon=icons::LuCircleDashed title="Not in the draft" text /> }.into_any(),
    };
    view! {
        <header class="inspector-head">
            <Breadcrumb path=path.clone() />
            <Badge>{live.state}</Badge>
            <Badge tone=Tone::Info>{count(live.applications as usize, "application")}</Badge>
        </header>
        <InEffect path=path.clone() share=Share { guaranteed: live.guaranteed.clone(), max: live.max.clone() } />
        <div class="inspector-form">{use_chart(path.clone(), Share { guaranteed: live.guaranteed, max: live.max }.into())}</div>
        {settings}
    }
    .into_any()
}

fn use_chart(path: Arc<str>, share: Signal<Share>) -> AnyView {
    deferred!(|(path, share): (Arc<str>, Signal<Share>)| view! { <UseChart queue=path.to_string() share /> })
        .show((path, share))
}

fn tabbed_form(subject: Subject, parameter: Parameter) -> impl IntoView {
    let (editor, top) = (subject.editor, subject.top);
    let has_scheduler = session::cluster().read_untracked().target.confirms;
    let names = Memo::new(move |_| {
        let mut names = Vec::new();
        tabs(top, OTHER, &mut names);
        let has_strays = subject
            .nodes
            .read()
            .0
            .iter()
            .filter_map(|node| node.fields().as_object())
            .flat_map(|fields| fields.keys())
            .any(|key| top.child(key).is_none());
        names.extend((has_strays && !names.contains(&OTHER)).then_some(OTHER));
        names.extend(subject.only().filter(|node| node.is_queue() && has_scheduler).map(|_| USE));
        names.extend(subject.only().map(|_| HISTORY));
        names
    });
    let tab = Memo::new(move |_| {
        let (names, wanted) = (names.get(), parameter.get());
        names.iter().find(|name| wanted.as_deref() == Some(**name)).or(names.first()).copied().unwrap_or(OTHER)
    });
    // A problem of a field that no tab draws, such as the name, belongs to the queue as a whole.
    let tab_of =
        move |field: Option<&str>| field.map(|field| tab_of_field(top, field)).filter(|tab| names.read().contains(tab));
    let everything = RwSignal::new(false);
    Effect::new(move |_| {
        let field = editor.selection.wanted_field.get()?;
        editor.selection.wanted_field.set(None);
        if let Some(tab) = tab_of(Some(&field)) {
            parameter.set(Some(tab.to_owned()));
        }
        request_animation_frame(move || _ = focus_field(&field));
        Some(())
    });
    let mark = move |name: String| {
        let on_tab = |field: &Option<String>| tab_of(field.as_deref()) == Some(&name);
        let path = subject.only().map(|node| node.path);
        let changed = editor
            .changes
            .read()
            .all
            .iter()
            .any(|change| Some(&*change.queue) == path.as_deref() && on_tab(&change.field));
        let tally = Tally::of(subject.problems.read().iter().filter(|problem| on_tab(&problem.field)));
        (changed.then(|| change_mark(Mark::Changed)), (tally.count > 0).then(|| problem_mark(tally.into()))).into_any()
    };
    let panel = move || {
        if tab.get() == HISTORY {
            return untrack(|| {
                subject.only().map(|node| deferred!(|path: Arc<str>| queue_history(&path)).show(node.path))
            })
            .into_any();
        }
        if let Some(node) = untrack(|| subject.only()).filter(|_| tab.get() == USE) {
            let share = move || editor.shares.read().get(subject.only()?.id).cloned();
            return use_chart(node.path, Signal::derive(move || share().unwrap_or_default()));
        }
        let scope = Scope {
            tab: Some(tab.get()),
            inherited: OTHER,
            everything,
            held_back: RwSignal::new(0),
            relevant: RwSignal::new(0),
            with_help: true,
        };
        let form = untrack(|| members(subject.root(), scope));
        let division = untrack(|| {
            subject
                .only()
                .filter(|node| node.is_queue() && scope.tab == Some(RESOURCES))
                .map(|node| siblings::siblings(&node))
        });
        let access = untrack(|| subject.only()).filter(|_| scope.tab == Some(ACCESS_TAB));
        view! {
            {form}
            <Show when=move || scope.relevant.get() == 0 && !everything.get() && { scope.held_back.get() > 0 }>
                <p class="muted">{move || nothing_applies(subject)}</p>
            </Show>
            <Show when=move || { scope.held_back.get() > 0 }>
                <div>
                    <Button variant=Variant::Quiet small=true icon=icons::LuSlidersHorizontal on_press=move || everything.update(|shown| *shown = !*shown)>
                        {move || if everything.get() { "Show fewer settings" } else { "Show all settings" }}
                    </Button>
                </div>
            </Show>
            {division}
            {access.map(|node| view! { <WhoHasAccess path=node.path /> })}
        }
        .into_any()
    };
    view! {
        {problem_notes(move || subject.problems.get().into_iter().filter(|problem| tab_of(problem.field.as_deref()).is_none()).collect())}
        {move || view! {
            <Tabs
                label="Settings"
                tabs=names.get().into_iter().map(|name| (name.to_owned(), name.to_owned())).collect()
                selected=Signal::derive(move || tab.get().to_owned())
                on_select=move |name| parameter.set(Some(name))
                mark
            />
        }}
        <div class="inspector-form" role="tabpanel" aria-label=move || tab.get()>{panel}</div>
    }
}

fn nothing_applies(subject: Subject) -> String {
    let kind = match subject.only() {
        Some(node) if node.is_root() => "the root",
        Some(node) if subject.editor.scheduler.is_parent(&node) => "a parent",
        Some(_) => "a leaf",
        None => "these queues",
    };
    format!("Nothing on this tab has an effect on {kind} in version {}.", subject.editor.environment.read().version)
}

/// Focuses the field, or failing that the nearest one that holds it.
fn focus_field(name: &str) -> Option<()> {
    let quoted = |name: &str| serde_json::to_string(name).unwrap_or_default();
    let field =
        lineage(name).filter_map(|name| browser::find(&format!(".inspector [data-field={}]", quoted(name)))).next()?;
    if let Some(closed) = field.query_selector(":scope > .record-head > [aria-expanded=false]").ok()? {
        closed.unchecked_into::<web_sys::HtmlElement>().click();
        let name = name.to_owned();
        request_animation_frame(move || _ = focus_field(&name));
        return Some(());
    }
    field.query_selector("input, select").ok()??.unchecked_into::<web_sys::HtmlElement>().focus().ok()
}
