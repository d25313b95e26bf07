//! The last look at a draft before it goes to its reviewers.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Bundle, Difference, DifferenceKind, Document, Edit,
    impact::{Consequence, impact},
    wire::{Change, ChangeStatus, Proposal},
};

use super::{
    state::{Editor, editor},
    storage::Saving,
};
use crate::{
    api,
    components::{Consequences, Differences, Notices, ProblemList, node_title, text_diff},
    links,
    query::Request,
    session,
    ui::{Card, FormDialog, MomentField, Tabs, TextArea, TextField, count, options},
};

#[component]
pub fn ReviewDialog(
    saving: Saving,
    change: Option<Arc<Change>>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (editor, cluster, go) = (editor(), session::cluster().get_untracked(), links::navigator());
    let differences = editor.changes.get_untracked().all.clone();
    let title = RwSignal::new(
        change.as_ref().map_or_else(|| suggested_title(&differences), |change| change.summary.title.clone()),
    );
    let reason = RwSignal::new(change.as_ref().map(|change| change.reason.clone()).unwrap_or_default());
    let (acceptance, tab, request) =
        (RwSignal::new(String::new()), RwSignal::new("words".to_owned()), Request::default());
    let introduced: Vec<_> =
        editor.problems.get_untracked().all.iter().filter(|problem| !problem.preexisting).cloned().collect();
    let has_dangers = introduced.iter().any(|problem| problem.needs_acceptance());

    let path = change.as_ref().map_or_else(
        || api::of_cluster(&cluster.name, "/changes"),
        |change| format!("/changes/{}/versions", change.summary.id),
    );
    let name = session::cluster_name();
    let constraints = change.as_ref().map(|change| change.constraints.clone()).unwrap_or_default();
    let settings = change.as_ref().map(|change| change.settings.clone()).unwrap_or_default();
    let timing = change.as_ref().map(|change| change.timing.clone()).unwrap_or_default();
    let (apply_at, expires_at) = (RwSignal::new(timing.apply_at), RwSignal::new(timing.expires_at));
    let consequences = untrack(|| consequences(editor));
    let submit = move || {
        let draft = editor.draft.get_untracked();
        let proposal = Proposal {
            title: title.get_untracked(),
            reason: reason.get_untracked(),
            base: editor.base_revision.get_untracked(),
            text: draft.edits().is_none().then(|| draft.document().text().to_owned()),
            edits: draft.edits().map(<[Edit]>::to_vec),
            settings: settings.clone(),
            constraints: constraints.clone(),
            accept_dangers: has_dangers.then(|| acceptance.get_untracked()),
            apply_at: apply_at.get_untracked(),
            expires_at: expires_at.get_untracked(),
            ..Proposal::default()
        };
        let path = path.clone();
        request.run(async move { api::post::<ChangeStatus>(&path, &proposal).await }, move |status| {
            saving.clear();
            go.run(links::change(&name.read_value(), status.id));
        });
    };
    let refused_for =
        move || request.error.get()?.problem.map(|problem| view! { <ProblemList problems=problem.diagnostics /> });
    let approvals = count(cluster.policy.approvals as usize + usize::from(has_dangers), "approval");
    let notices = cluster.notices.clone();
    view! {
        <FormDialog title="Review and submit" submit="Submit for review" wide=true request on_submit=submit on_close>
            <Notices notices />
            <TextField label="Title" value=title autofocus=true />
            <TextArea label="Reason" value=reason optional=true hint=format!("Tell your reviewers why. The change needs at least {approvals}.") />
            <div class="card">
                <Tabs label="Show" tabs=options(&[("words", "Edits"), ("text", "Text diff")]) selected=tab on_select=move |chosen| tab.set(chosen) />
                {move || match tab.get().as_str() {
                    "text" => editor.draft.with(|draft| text_diff(draft.base().text(), draft.document().text())),
                    _ => view! { <Differences differences=editor.changes.get().all.clone() /> }.into_any(),
                }}
            </div>
            <Card title="Impact" flush=true><Consequences consequences /></Card>
            <ProblemList problems=introduced />
            <Show when=move || has_dangers>
                <TextArea label="Why are the dangers acceptable?" value=acceptance hint="Accepting a danger takes one more approval." />
            </Show>
            <div class="columns">
                <MomentField label="Apply no sooner than" hint="Empty: as soon as it is approved." value=apply_at />
                <MomentField label="Undo at" hint="Empty: it stays. The approval covers the undoing." value=expires_at />
            </div>
            {refused_for}
        </FormDialog>
    }
}

fn consequences(editor: Editor) -> Vec<Consequence> {
    let bundle = |queues: Document| Bundle { queues, documents: Default::default() };
    let mut running: Vec<_> = editor.live.read().values().cloned().collect();
    running.sort_by(|a, b| a.path.cmp(&b.path));
    impact(&bundle(editor.base.get()), &bundle(editor.document.get()), &editor.environment.get(), &running)
}

fn suggested_title(differences: &[Difference]) -> String {
    // The other edits usually make room for a queue that comes, or hand on that of one that goes.
    let comes_or_goes = |edit: &&Difference| matches!(edit.kind, DifferenceKind::Added | DifferenceKind::Removed);
    let Some(first) = differences.iter().find(comes_or_goes).or(differences.first()) else {
        return "Edit comments and layout".to_owned();
    };
    let queue = node_title(&first.queue);
    let others = differences.chunk_by(|a, b| a.queue == b.queue).count() - 1;
    let start = match (first.kind, &first.label, differences.len()) {
        (DifferenceKind::Added, ..) => format!("Add {queue}"),
        (DifferenceKind::Removed, ..) => format!("Remove {queue}"),
        (_, Some(label), 1) => format!("Change {} of {queue}", label.to_lowercase()),
        _ => format!("Change {queue}"),
    };
    match (others, comes_or_goes(&first)) {
        (0, _) => start,
        (_, true) => format!("{start}, and change {}", count(others, "other queue")),
        (_, false) => format!("{start} and {}", count(others, "other queue")),
    }
}
