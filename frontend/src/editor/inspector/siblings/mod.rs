//! Siblings together: how they divide their parent, as one bar and one table.

mod mode;
mod table;

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use queuewright_schema::{
    Node,
    form::{Division, Unit},
};

use crate::{
    editor::state::{Editor, editor},
    ui::{Button, Icon, Select, Tabs, Tone, icons, options, percent, toast},
};

/// More are too thin to see, and are drawn as one.
const SEGMENTS: usize = 60;

/// One division of one parent, while it is being rebalanced.
#[derive(Clone, Copy)]
struct Family {
    editor: Editor,
    division: Memo<Arc<Division>>,
    /// Those of the draft, or those under a slider that is being dragged.
    amounts: Memo<Arc<Vec<i64>>>,
    /// What the amounts are fractions of.
    total: Memo<i64>,
    dragged: RwSignal<Option<Vec<i64>>>,
    locks: RwSignal<HashSet<Arc<str>>>,
}

impl Family {
    fn new(division: Memo<Arc<Division>>, locks: RwSignal<HashSet<Arc<str>>>) -> Self {
        let dragged = RwSignal::new(None);
        let amounts = Memo::new(move |_| Arc::new(dragged.get().unwrap_or_else(|| division.read().amounts())));
        let total = Memo::new(move |_| {
            amounts.read().iter().copied().fold(0, i64::saturating_add).max(division.read().whole.unwrap_or(0)).max(1)
        });
        Self { editor: editor(), division, amounts, total, dragged, locks }
    }

    fn amount(self, index: usize) -> i64 {
        self.amounts.read().get(index).copied().unwrap_or(0)
    }

    fn fraction(self, index: usize) -> f64 {
        self.amount(index) as f64 / self.total.get() as f64
    }

    fn solve<T>(self, work: impl FnOnce(&Division, &dyn Fn(usize) -> bool) -> T) -> T {
        let (division, locks) = (self.division.get_untracked(), self.locks.get_untracked());
        work(&division, &|index| locks.contains(&division.parts[index].path))
    }

    fn write(self, amounts: Result<Vec<i64>, String>) {
        self.dragged.set(None);
        match amounts {
            Ok(amounts) => {
                let (document, division) = (self.editor.document.get_untracked(), self.division.get_untracked());
                self.editor.apply(&division.edits(self.editor.scheduler, document.model(), &amounts));
            }
            Err(reason) => toast(Tone::Warning, reason),
        }
    }
}

/// A parent shows its children, a leaf its siblings, and a queue that has both either.
pub fn siblings(node: &Node) -> impl IntoView + use<> {
    let (editor, path) = (editor(), node.path.clone());
    let above = editor.document.with_untracked(|document| {
        document.model().parent(node).filter(|parent| parent.is_queue()).map(|parent| parent.path.clone())
    });
    let own = path.clone();
    let has_children =
        Memo::new(move |_| editor.document.read().model().find(&own).is_some_and(|node| !node.children.is_empty()));
    move || {
        let has_children = has_children.get();
        untrack(|| either_side(path.clone(), above.clone(), has_children))
    }
}

fn either_side(path: Arc<str>, above: Option<Arc<str>>, has_children: bool) -> impl IntoView {
    let side = RwSignal::new(if has_children { "children" } else { "siblings" }.to_owned());
    let sides = (has_children && above.is_some()).then(|| {
        let tabs = options(&[("children", "Its children"), ("siblings", "Among its siblings")]);
        view! { <div class="row"><Tabs label="Division" segmented=true tabs selected=side on_select=move |chosen| side.set(chosen) /></div> }
    });
    let has_any = has_children || above.is_some();
    let content = move || {
        let parent = if side.get() == "children" { Some(path.clone()) } else { above.clone() };
        parent.map(|parent| untrack(|| divided(parent)))
    };
    has_any.then(|| view! { <section class="field-section siblings" aria-label="Siblings">{sides} {content}</section> })
}

fn divided(parent: Arc<str>) -> impl IntoView {
    let (editor, parent) = (editor(), StoredValue::new(parent));
    let divisions = Memo::new(move |_| -> Vec<Arc<Division>> {
        let (document, environment) = (editor.document.read(), editor.environment.get());
        let node = document.model().find(&parent.read_value());
        let found = node.map(|node| editor.scheduler.forms().divisions(document.model(), &environment, node));
        found.into_iter().flatten().map(Arc::new).collect()
    });
    let (wanted, locks) = (RwSignal::new(String::new()), RwSignal::default());
    let titles = Memo::new(move |_| {
        divisions.read().iter().map(|division| (division.title.clone(), division.title.clone())).collect::<Vec<_>>()
    });
    let chosen = Memo::new(move |_| {
        let divisions = divisions.read();
        divisions.iter().find(|division| division.title == *wanted.read()).or(divisions.first()).cloned()
    });
    let title = Memo::new(move |_| chosen.read().as_ref().map(|division| division.title.clone()).unwrap_or_default());
    let body = move || {
        title.with(|_| ());
        let Some(first) = chosen.get_untracked() else {
            return view! { <p class="hint">"These queues mix several forms of capacity, so no one sum describes them."</p> }.into_any();
        };
        let family = Family::new(Memo::new(move |_| chosen.get().unwrap_or_else(|| first.clone())), locks);
        untrack(|| (bar(family), balance(family), table::table(family))).into_any()
    };
    view! {
        <div class="row">
            <h3>"How "<span class="path">{parent.read_value().to_string()}</span>" is divided"</h3>
            <span class="spacer" />
            <Show when=move || { titles.read().len() > 1 }>
                <Select label="Divided by" options=titles value=title on_select=move |title| wanted.set(title) />
            </Show>
            {mode::switch_button(parent.get_value(), Signal::derive(move || chosen.get().map(|division| division.mode())))}
        </div>
        {body}
    }
}

fn bar(family: Family) -> impl IntoView {
    let segments = move || {
        let (division, current) = (family.division.get(), family.editor.selection.current.get());
        let is_seen =
            |index: &usize| family.fraction(*index) * SEGMENTS as f64 >= 1.0 || division.parts[*index].path == current;
        let (seen, thin): (Vec<_>, Vec<_>) =
            (0..division.parts.len()).filter(|&index| family.amount(index) > 0).partition(is_seen);
        let segment = |name: String, fraction: f64, is_current: bool| {
            view! { <span class:current=is_current style:width=percent(fraction) title=name.clone()>{(fraction > 0.06).then(|| name.clone())}</span> }
        };
        let own = seen.into_iter().map(|index| {
            let part = &division.parts[index];
            segment(part.name.to_string(), family.fraction(index), part.path == current)
        });
        let rest = (!thin.is_empty()).then(|| {
            segment(format!("{} more", thin.len()), thin.iter().map(|&index| family.fraction(index)).sum(), false)
        });
        own.chain(rest).collect_view()
    };
    view! { <div class="division-bar" aria-hidden="true">{segments}</div> }
}

fn balance(family: Family) -> impl IntoView {
    let state = Memo::new(move |_| family.division.read().balance());
    let fill = move || family.write(Ok(family.solve(|division, locked| division.filled(locked))));
    let even = move || family.write(Ok(family.solve(|division, locked| division.evened(locked))));
    let fill_title =
        move || if family.division.read().unit == Unit::Percent { "Scale to 100%" } else { "Scale to fit" };
    view! {
        <div class="row">
            <span class="balance" role="status" data-tone=move || if state.read().1 { Tone::Neutral } else { Tone::Danger }.name()>
                {move || (!state.read().1).then(|| view! { <Icon icon=icons::LuCircleX /> })}
                {move || state.get().0}
            </span>
            <span class="spacer" />
            <Show when=move || !state.read().1><Button small=true icon=icons::LuWrench on_press=fill>{fill_title}</Button></Show>
            <Show when=move || family.division.with(|division| division.parts.len() > 1 && (division.sum() > 0 || division.unit == Unit::Percent))>
                <Button small=true icon=icons::LuEqual on_press=even>"Share evenly"</Button>
            </Show>
        </div>
    }
}
