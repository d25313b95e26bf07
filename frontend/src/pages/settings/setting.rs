//! One of the scheduler's settings: its value, where that comes from, and when a change takes effect.

use leptos::prelude::*;
use queuewright_schema::{settings, value, wire::Role};

use super::scheduler::SettingsDraft;
use crate::{
    components::ProblemLine,
    session,
    ui::{Badge, Prose, Tone, aria, unique_id},
};

#[component]
pub fn SettingRow(name: String, draft: SettingsDraft) -> impl IntoView {
    let (cluster, id) = (session::cluster().get_untracked(), unique_id());
    let field = settings::field(cluster.scheduler, &name).map(|field| field.definition());
    let is_locked = cluster.locks.iter().any(|lock| lock.covers("", &name));
    let is_fixed = is_locked || cluster.role < Role::Editor;
    let key = StoredValue::new(name.clone());
    let text = move || {
        let typed = draft.typed.read().get(&*key.read_value()).cloned();
        typed.unwrap_or_else(|| draft.live.get().values.0.get(&*key.read_value()).cloned()).unwrap_or_default()
    };
    let fallback = move || match (
        draft.live.get().inherited.get(&key.read_value()),
        field.and_then(|field| field.default.as_ref()),
    ) {
        (Some(inherited), _) => format!("{inherited} (inherited)"),
        (None, Some(default)) => format!("{} (default)", value::to_text(default)),
        (None, None) => "not set".to_owned(),
    };
    let set = move |event| {
        _ = draft
            .typed
            .write()
            .insert(key.get_value(), Some(event_target_value(&event)).filter(|text| !text.is_empty()))
    };
    let problem = Memo::new(move |_| {
        draft.problems.read().iter().find(|problem| problem.field.as_ref() == Some(&*key.read_value())).cloned()
    });
    let pending = move || {
        let running = draft.live.get().pending.get(&*key.read_value())?.clone();
        let running = running.map_or_else(
            || "It was started without this setting.".to_owned(),
            |text| format!("It still runs with `{text}`."),
        );
        Some(
            view! { <p class="hint"><Badge tone=Tone::Warning>"Pending a restart"</Badge>" "<Prose text=running /></p> },
        )
    };
    let effect = field.map(|field| if field.needs_restart { "Needs a restart" } else { "Takes effect at once" });
    let choices = field
        .iter()
        .flat_map(|field| &field.choices)
        .map(|choice| view! { <option value=choice.as_str() /> })
        .collect_view();
    view! {
        <div class="setting" class:altered=move || draft.altered.read().contains_key(&*key.read_value())>
            <div>
                <p class="row">
                    <label class="strong" for=id.clone()>{field.map_or(name.clone(), |field| field.title.clone())}</label>
                    {effect.map(|words| view! { <Badge>{words}</Badge> })}
                    {is_locked.then(|| view! { <Badge tone=Tone::Warning>"Locked"</Badge> })}
                </p>
                <p class="hint" id=format!("{id}-hint")>{field.map(|field| view! { <Prose text=format!("`{name}` {}", field.help) /> })}</p>
            </div>
            <div class="stack tight">
                <input
                    class="input"
                    id=id.clone()
                    list=format!("{id}-choices")
                    autocomplete="off"
                    spellcheck="false"
                    readonly=is_fixed
                    placeholder=fallback
                    aria-describedby=format!("{id}-hint")
                    aria-invalid=move || aria(problem.get().is_some_and(|problem| problem.blocks()))
                    prop:value=text
                    on:input=set
                />
                <datalist id=format!("{id}-choices")>{choices}</datalist>
                {pending}
            </div>
            {move || problem.get().map(|problem| view! { <ProblemLine problem /> })}
        </div>
    }
}
