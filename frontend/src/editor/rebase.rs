//! Keeps the draft on the live revision: by itself where the edits merge, and with the author's choices where not.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{Conflict, MergeError, Side, wire::Config};

use super::{
    state::{Editor, editor},
    storage::{SaveState, Saving},
};
use crate::{
    api,
    components::node_title,
    query::Request,
    session,
    ui::{Banner, Button, FormDialog, Tone, count, toast, unique_id},
};

#[component]
pub fn Rebase(saving: Saving) -> impl IntoView {
    let (editor, cluster, name) = (editor(), session::cluster(), session::cluster_name());
    let live = Memo::new(move |_| cluster.get().live.as_ref().map(|live| live.revision));
    let (stuck, resolving) = (RwSignal::new(None::<(Arc<Config>, MergeError)>), RwSignal::new(false));
    let attempt = move |config: Arc<Config>, choices: &[(Conflict, Side)]| {
        stuck.set(rebase(editor, &config, choices).err().map(|error| (config, error)));
    };
    let request = Request::default();
    Effect::new(move |_| {
        // The poll of the cluster brings a failed fetch back here.
        if cluster.with(|_| live.get() > Some(editor.base_revision.get()))
            && stuck.with_untracked(|stuck| stuck.as_ref().map(|(config, _)| config.revision)) != live.get()
        {
            let path = api::of_cluster(&name.read_value(), "/config");
            request.run(async move { api::get::<Config>(&path).await }, move |config| attempt(Arc::new(config), &[]));
        }
    });
    let banner = move |(config, error): (Arc<Config>, MergeError)| {
        let (revision, words) = (config.revision, error.to_string());
        let resolve = move || {
            attempt(config.clone(), &[]);
            resolving.set(true);
        };
        view! {
            <Banner tone=Tone::Warning>
                <span>{format!("Revision {revision} has gone live since you started. {words}")}</span>
                <Button small=true on_press=resolve>"Resolve"</Button>
            </Banner>
        }
    };
    view! {
        {move || stuck.get().map(banner)}
        {move || match (resolving.get(), stuck.get()) {
            (true, Some((config, MergeError::Conflicts(conflicts)))) => Some(view! {
                <ConflictDialog
                    conflicts
                    on_resolve={move |choices: Vec<(Conflict, Side)>| attempt(config.clone(), &choices)}
                    on_close=move || resolving.set(false)
                />
            }),
            _ => None,
        }}
        <Show when=move || saving.state.get() == SaveState::Overtaken>
            <Banner tone=Tone::Warning>
                <span>"You have changed this draft in another window too."</span>
                <Button small=true on_press=move || saving.keep_mine()>"Keep this one"</Button>
                <Button small=true on_press=move || saving.take_theirs()>"Load the other"</Button>
            </Banner>
        </Show>
    }
}

fn rebase(editor: Editor, live: &Config, choices: &[(Conflict, Side)]) -> Result<(), MergeError> {
    editor.finish_typing();
    let draft = editor.draft.get_untracked();
    let theirs = draft.base().reparse(live.text.as_str());
    if !draft.is_changed() {
        editor.reset(live.revision, queuewright_schema::Draft::new(theirs));
        return Ok(());
    }
    let choose = |conflict: &Conflict| choices.iter().find(|(chosen, _)| chosen == conflict).map(|(_, side)| *side);
    editor.reset(live.revision, draft.rebase(&theirs, choose)?);
    toast(Tone::Info, format!("Your draft now builds on revision {}.", live.revision));
    Ok(())
}

#[component]
fn ConflictDialog(
    conflicts: Vec<Conflict>,
    #[prop(into)] on_resolve: Callback<Vec<(Conflict, Side)>>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let choices = RwSignal::new(conflicts.iter().map(|conflict| (conflict.clone(), Side::Theirs)).collect::<Vec<_>>());
    let title = format!("Resolve {}", count(conflicts.len(), "conflict"));
    let row = move |(index, conflict): (usize, Conflict)| {
        let group = unique_id();
        let option = |side: Side, words: String, possible: bool| {
            view! {
                <label class="choice">
                    <input type="radio" name=group.clone() required disabled=!possible on:change=move |_| choices.write()[index].1 = side />
                    {words}
                </label>
            }
        };
        view! {
            <fieldset class="group">
                <legend class="path">{format!("{} {}", node_title(&conflict.queue), conflict.field.unwrap_or_default())}</legend>
                {option(Side::Mine, format!("Mine: {}", conflict.mine), conflict.can_keep_mine)}
                {option(Side::Theirs, format!("Live: {}", conflict.theirs), true)}
            </fieldset>
        }
    };
    view! {
        <FormDialog title submit="Update my draft" on_submit=move || on_resolve.run(choices.get_untracked()) on_close>
            <p class="muted">"Your other edits merge by themselves."</p>
            {conflicts.into_iter().enumerate().map(row).collect_view()}
        </FormDialog>
    }
}
