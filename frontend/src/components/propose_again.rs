//! Proposes something from the history: a revision, a change, or its opposite.

use leptos::prelude::*;
use queuewright_schema::wire::{ChangeId, ChangeStatus, ProblemCode, Proposal, RevisionId, Role};

use super::ProblemList;
use crate::{
    api, links,
    query::Request,
    session,
    ui::{Button, FormDialog, TextArea, TextField, icons},
};

#[derive(Clone, Copy)]
pub enum Again {
    Restore(RevisionId),
    Undo(ChangeId),
    Repeat(ChangeId),
}

#[component]
pub fn ProposeAgain(again: Again, title: String) -> impl IntoView {
    let (label, icon, words) = match again {
        Again::Restore(_) => ("Propose again", icons::LuRotateCcw, "goes back to all values of this revision"),
        Again::Undo(_) => ("Undo", icons::LuRotateCcw, "takes back this one alone, and keeps what came after it"),
        Again::Repeat(_) => ("Propose again", icons::LuRedo2, "makes the same edits to the live revision"),
    };
    let [title, reason, acceptance] = [title, String::new(), String::new()].map(RwSignal::new);
    let (asking, request, cluster, go) =
        (RwSignal::new(false), Request::default(), session::cluster(), links::navigator());
    let propose = move || {
        let cluster = cluster.get_untracked();
        let mut proposal = Proposal {
            reason: reason.get_untracked(),
            accept_dangers: Some(acceptance.get_untracked()),
            ..Proposal::new(title.get_untracked(), RevisionId::default())
        };
        match again {
            Again::Restore(revision) => proposal.restore = Some(revision),
            Again::Undo(change) => proposal.undo = Some(change),
            Again::Repeat(change) => proposal.repeat = Some(change),
        }
        let name = cluster.name.clone();
        let call = async move {
            // Asked afresh, or whatever went live a moment ago would outlast the restore.
            let now = api::get::<queuewright_schema::wire::Cluster>(&api::of_cluster(&name, "")).await?;
            proposal.base = now.live.map(|live| live.revision).unwrap_or_default();
            api::post::<ChangeStatus>(&api::of_cluster(&name, "/changes"), &proposal).await
        };
        request.run(call, move |status| go.run(links::change(&cluster.name, status.id)));
    };
    let refused_for =
        move || request.error.get()?.problem.map(|problem| view! { <ProblemList problems=problem.diagnostics /> });
    let has_dangers = Memo::new(move |had: Option<&bool>| {
        request.error.get().is_some_and(|error| error.is(ProblemCode::DangersNotAccepted)) || had == Some(&true)
    });
    view! {
        <Button icon refusal=session::needs(Role::Editor) on_press=move || asking.set(true)>{label}</Button>
        <Show when=move || asking.get()>
            <FormDialog title=label submit="Submit for review" request on_submit=propose on_close=move || asking.set(false)>
                <p>{format!("A new change {words}. It is checked, reviewed and verified like any other.")}</p>
                <TextField label="Title" value=title />
                <TextArea label="Reason" value=reason optional=true />
                {refused_for}
                <Show when=move || has_dangers.get()>
                    <TextArea label="Why are the dangers acceptable?" value=acceptance hint="Accepting a danger takes one more approval." />
                </Show>
            </FormDialog>
        </Show>
    }
}
