//! How a cluster differs from its live revision, and the ways to settle it.

use leptos::prelude::*;
use queuewright_schema::wire::{
    ChangeStatus, Config, Drift, DriftDecision, OutsideEdit, Reapplication, Revision, RevisionId, Role, SyncState,
};

use crate::{
    api,
    components::{Differences, Mismatches, ProblemList, text_diff},
    links,
    query::{Query, Request},
    session,
    ui::{Banner, Button, Card, Empty, FormDialog, Page, TextArea, Tone, Variant, icons},
};

#[component]
pub fn DriftPage() -> impl IntoView {
    let (cluster, name) = (session::cluster(), session::cluster_name());
    let state = Memo::new(move |_| cluster.get().sync.state);
    let content = move || {
        match state.get() {
        SyncState::InSync => view! { <Empty icon=icons::LuCircleCheck tone=Tone::Success title="In sync" text="The cluster has the live revision." /> }.into_any(),
        SyncState::Unknown => {
            let text = cluster.get_untracked().sync.detail.clone().unwrap_or_default();
            view! { <Empty icon=icons::LuCloudOff title="The cluster cannot be compared now" text /> }.into_any()
        }
        SyncState::Drifted => Query::<Drift>::watched(move || api::of_cluster(&name.read_value(), "/drift"))
            .show_once(|drift| {
                let (edit, mismatches) = (Memo::new(move |_| drift.get().outside_edit.clone()), Memo::new(move |_| drift.get().mismatches.clone()));
                view! {
                    {move || match edit.get() {
                        Some(edit) => outside_edit(edit).into_any(),
                        None => apply_again(Signal::derive(move || drift.get().revision)).into_any(),
                    }}
                    <Show when=move || !mismatches.read().is_empty()>
                        <Card title="The running scheduler differs" flush=true>{move || view! { <Mismatches mismatches=mismatches.get() /> }}</Card>
                    </Show>
                }
            })
            .into_any(),
    }
    };
    view! { <Page title="Drift">{content}</Page> }
}

fn apply_again(revision: Signal<RevisionId>) -> impl IntoView {
    let (name, go, request) = (session::cluster_name(), links::navigator(), Request::default());
    let (asking, reason) = (RwSignal::new(false), RwSignal::new(String::new()));
    let submit = move || {
        let path = api::of_cluster(&name.read_value(), "/drift/apply-again");
        let decision = Reapplication { revision: revision.get_untracked(), reason: reason.get_untracked() };
        request.run(async move { api::post::<ChangeStatus>(&path, &decision).await }, move |status| {
            go.run(links::change(&name.read_value(), status.id));
        });
    };
    view! {
        <Banner tone=Tone::Warning>
            <span>"The stored configuration is right, but the scheduler does not run it."</span>
            <Button variant=Variant::Primary refusal=session::needs(Role::Approver) on_press=move || asking.set(true)>"Apply again"</Button>
        </Banner>
        <Show when=move || asking.get()>
            <FormDialog title="Apply the live revision again?" submit="Apply again" request on_submit=submit on_close=move || asking.set(false)>
                <p>"No value changes. The file gets a comment as its last line, so that the scheduler does not skip the reload."</p>
                <TextArea label="Reason" value=reason optional=true />
            </FormDialog>
        </Show>
    }
}

fn outside_edit(edit: OutsideEdit) -> impl IntoView {
    let (name, clusters, go) = (session::cluster_name(), session::clusters(), links::navigator());
    let (adopting, reason, request) = (RwSignal::new(None::<bool>), RwSignal::new(String::new()), Request::default());
    let fingerprint = StoredValue::new(edit.fingerprint);
    let decide = move |adopt: bool| {
        let (cluster, decision) =
            (name.get_value(), DriftDecision { fingerprint: fingerprint.get_value(), reason: reason.get_untracked() });
        let call = async move {
            Ok(match adopt {
                true => links::revision(
                    &cluster,
                    api::post::<Revision>(&api::of_cluster(&cluster, "/drift/adopt"), &decision).await?.revision,
                ),
                false => links::change(
                    &cluster,
                    api::post::<ChangeStatus>(&api::of_cluster(&cluster, "/drift/revert"), &decision).await?.id,
                ),
            })
        };
        request.run(call, move |address| {
            clusters.refresh();
            go.run(address);
        });
    };
    let confirm = move |adopt: bool| {
        let (title, submit, text) = match adopt {
            true => {
                ("Adopt the outside edit?", "Adopt", "It becomes the live revision. Nothing is written to the cluster.")
            }
            false => (
                "Revert the outside edit?",
                "Revert",
                "The live revision is written to the cluster again. The outside edit stays in the history.",
            ),
        };
        view! {
            <FormDialog title submit request on_submit=move || decide(adopt) on_close=move || adopting.set(None)>
                <p>{text}</p>
                <TextArea label="Reason" value=reason optional=true />
            </FormDialog>
        }
    };
    let (refusal, live) =
        (session::needs(Role::Approver), Query::<Config>::once(move || api::of_cluster(&name.read_value(), "/config")));
    let problems: Vec<_> = edit.diagnostics.into_iter().filter(|problem| !problem.preexisting).collect();
    view! {
        <Banner tone=Tone::Warning>
            <span>"The stored configuration was edited outside the console. Nothing is applied until an approver settles it."</span>
            <Button variant=Variant::Primary refusal on_press=move || adopting.set(Some(true))>"Adopt"</Button>
            <Button refusal on_press=move || adopting.set(Some(false))>"Revert"</Button>
        </Banner>
        <Card title="The outside edit" flush=true><Differences differences=edit.differences /></Card>
        {(!problems.is_empty()).then(|| view! { <Card title="Problems that it brings"><ProblemList problems /></Card> })}
        <Card title="Text" flush=true>{live.show(move |live| text_diff(&live.text, &edit.text))}</Card>
        {move || adopting.get().map(confirm)}
    }
}
