//! The scheduler's own settings, which are changed through a review like its queues.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic, Difference,
    catalogue::Field,
    settings::{self, Alterations, Guide},
    wire::{ChangeStatus, Role, SchedulerSettings},
};

use super::setting::SettingRow;
use crate::{
    api,
    components::{Differences, ProblemList},
    links,
    query::{Query, Request},
    session,
    ui::{Button, Card, Form, FormDialog, Tabs, TextArea, TextField, Variant, count, icons},
};

/// The tab for keys that the catalogue does not list.
const OTHER: &str = "Other";

/// The live settings, and what the form makes of them.
#[derive(Clone, Copy)]
pub struct SettingsDraft {
    pub live: Signal<Arc<SchedulerSettings>>,
    /// Also holds fields that were set back to their live value.
    pub typed: RwSignal<Alterations>,
    pub altered: Memo<Alterations>,
    pub problems: Memo<Vec<Diagnostic>>,
}

#[component]
pub fn SchedulerCard() -> impl IntoView {
    let cluster = session::cluster().get_untracked();
    let guide = cluster.scheduler.scheduler().settings().filter(|_| cluster.has_settings)?;
    let query = Query::<SchedulerSettings>::watched(move || api::of_cluster(&cluster.name, "/settings"));
    Some(view! { <Card title="The scheduler's settings">{query.show_once(move |live| form(guide, live))}</Card> })
}

fn form(guide: &'static Guide, live: Signal<Arc<SchedulerSettings>>) -> impl IntoView {
    let (cluster, typed) = (session::cluster(), RwSignal::new(Alterations::new()));
    let kind = cluster.get_untracked().scheduler;
    let wanted = Memo::new(move |_| live.get().values.clone().altered(&typed.read()));
    let draft = SettingsDraft {
        live,
        typed,
        altered: Memo::new(move |_| wanted.read().alterations_from(&live.get().values)),
        problems: Memo::new(move |_| {
            settings::check(kind, &live.get().values, &wanted.read(), cluster.get().environment.version)
        }),
    };

    let group_of = move |key: &str| {
        guide.fields().child(key).and_then(|field: Field| field.definition().group.as_deref()).unwrap_or(OTHER)
    };
    let mut groups: Vec<_> = guide.fields().members().map(|(key, _)| group_of(key)).chain([OTHER]).collect();
    groups.dedup();
    let (tab, added, reviewing) =
        (RwSignal::new(groups[0].to_owned()), RwSignal::new(String::new()), RwSignal::new(false));
    let keys = move || {
        let (version, live) = (cluster.get().environment.version, live.get());
        let listed =
            guide.fields().members().filter(|(_, field)| field.exists_in(version)).map(|(key, _)| key.to_owned());
        let mut keys: Vec<String> = listed.collect();
        for key in live.values.0.keys().chain(live.inherited.0.keys()).chain(typed.read().keys()) {
            if !keys.contains(key) {
                keys.push(key.clone());
            }
        }
        keys.retain(|key| group_of(key) == *tab.read());
        keys
    };
    let mark = move |group: String| {
        let live = live.get();
        let number =
            draft.altered.read().keys().chain(live.pending.keys()).filter(|key| group_of(key) == group).count();
        (number > 0).then(|| view! { <span class="count">{number}</span> }).into_any()
    };
    let add = move || {
        let key = added.get_untracked().trim().to_owned();
        tab.set(group_of(&key).to_owned());
        typed.write().entry(key.clone()).or_insert_with(|| live.get_untracked().values.0.get(&key).cloned());
        added.set(String::new());
    };
    let role = session::needs(Role::Editor);
    let refusal = Signal::derive(move || {
        let blocker = draft
            .problems
            .read()
            .iter()
            .find(|problem| problem.blocks())
            .map(|problem| problem.message.replace('`', ""));
        role.get().or(blocker).or_else(|| draft.altered.read().is_empty().then(|| "Change a setting first.".to_owned()))
    });
    let differences = move || untrack(|| settings::diff(kind, &live.get().values, &wanted.read()));
    let tabs = groups.into_iter().map(|group| (group.to_owned(), group.to_owned())).collect();
    view! {
        <p class="muted">"These are stored with the scheduler, and changed through a review like its queues. An empty field is not set."</p>
        <Tabs label="Groups of settings" tabs selected=tab on_select=move |chosen| tab.set(chosen) mark />
        <For each=keys key=Clone::clone children=move |name| view! { <SettingRow name draft /> } />
        <Show when=move || tab.get() == OTHER>
            <Form on_submit=add>
                <TextField label="Name of another setting" value=added hint="Such as `log.core.scheduler.level`." />
                <div><Button icon=icons::LuPlus>"Add"</Button></div>
            </Form>
        </Show>
        <div class="row">
            <Button variant=Variant::Primary refusal on_press=move || reviewing.set(true)>"Review and submit"</Button>
            <Show when=move || !draft.altered.read().is_empty()>
                <Button on_press=move || typed.write().clear()>"Discard"</Button>
                <span class="muted">{move || format!("{} changed", count(draft.altered.read().len(), "setting"))}</span>
            </Show>
        </div>
        <Show when=move || reviewing.get()>
            <SubmitDialog draft differences=differences() on_close=move || reviewing.set(false) />
        </Show>
    }
}

#[component]
fn SubmitDialog(
    draft: SettingsDraft,
    differences: Vec<Difference>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (name, go, request) = (session::cluster_name(), links::navigator(), Request::default());
    let title = RwSignal::new(match &differences[..] {
        [only] => format!("Change {}", only.field.as_deref().unwrap_or_default()),
        several => format!("Change {} of the scheduler", count(several.len(), "setting")),
    });
    let [reason, acceptance] = [(); 2].map(|()| RwSignal::new(String::new()));
    let problems: Vec<_> = draft.problems.get_untracked().into_iter().filter(|problem| !problem.preexisting).collect();
    let has_dangers = problems.iter().any(Diagnostic::needs_acceptance);
    let submit = move || {
        let proposal = serde_json::json!({
            "title": title.get_untracked(),
            "reason": reason.get_untracked(),
            "base": draft.live.get_untracked().revision,
            "settings": draft.altered.get_untracked(),
            "accept_dangers": acceptance.get_untracked(),
        });
        let path = api::of_cluster(&name.read_value(), "/changes");
        request.run(async move { api::post::<ChangeStatus>(&path, &proposal).await }, move |status| {
            go.run(links::change(&name.read_value(), status.id));
        });
    };
    view! {
        <FormDialog title="Review and submit" submit="Submit for review" wide=true request on_submit=submit on_close>
            <TextField label="Title" value=title autofocus=true />
            <TextArea label="Reason" value=reason optional=true />
            <div class="card"><Differences differences /></div>
            <ProblemList problems />
            <Show when=move || has_dangers>
                <TextArea label="Why are the dangers acceptable?" value=acceptance hint="Accepting a danger takes one more approval." />
            </Show>
        </FormDialog>
    }
}
