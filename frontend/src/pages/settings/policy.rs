//! What it takes to change a cluster, as an admin sets it above the floors of `queuewright.toml`.

use leptos::prelude::*;
use queuewright_schema::wire::{PolicySettings, ReviewPolicy, Role};

use super::policy_lists::{FreezeRow, OwnersRow, rows};
use crate::{
    api,
    query::{Query, Request},
    session,
    ui::{Button, Card, ErrorBanner, Form, TextField, Tone, Variant, toast},
};

#[component]
pub fn PolicyCard() -> impl IntoView {
    let name = session::cluster_name();
    let settings = Query::<PolicySettings>::once(move || api::of_cluster(&name.read_value(), "/policy"));
    view! { <Card title="Review policy">{settings.show(form)}</Card> }
}

fn form(PolicySettings { policy, floors }: &PolicySettings) -> impl IntoView + use<> {
    let (name, clusters, request, floor) =
        (session::cluster_name(), session::clusters(), Request::default(), floors.approvals);
    let [approvals, risky, settling] = [
        floor.max(policy.approvals.unwrap_or(0).into()),
        policy.risky_approvals.into(),
        policy.settling_seconds.into(),
    ]
    .map(|number| RwSignal::new(number.to_string()));
    let (by_hand, forbid_own) = (RwSignal::new(policy.apply_by_hand), RwSignal::new(policy.forbid_own_approval));
    let owners = RwSignal::new(policy.owners.iter().cloned().map(OwnersRow::new).collect::<Vec<_>>());
    let freezes = RwSignal::new(policy.freezes.iter().cloned().map(FreezeRow::new).collect::<Vec<_>>());
    let save = move || {
        let number = |text: RwSignal<String>| text.read_untracked().parse().unwrap_or(u8::MAX);
        let policy = ReviewPolicy {
            // At the floor it follows the floor, should that be lowered.
            approvals: Some(number(approvals)).filter(|&number| u32::from(number) != floor),
            risky_approvals: number(risky),
            forbid_own_approval: forbid_own.get_untracked(),
            owners: owners.read_untracked().iter().map(OwnersRow::value).collect(),
            apply_by_hand: by_hand.get_untracked(),
            freezes: freezes.read_untracked().iter().map(FreezeRow::value).collect(),
            settling_seconds: settling.read_untracked().parse().unwrap_or(u16::MAX),
        };
        let path = api::of_cluster(&name.read_value(), "/policy");
        request.run(async move { api::put::<PolicySettings>(&path, &policy).await }, move |_| {
            clusters.refresh();
            toast(Tone::Success, "Saved. It holds for open changes too.");
        });
    };
    let (refusal, authors_may_approve) = (session::needs(Role::Admin), floors.authors_may_approve);
    let choice = |checked: RwSignal<bool>, words: &'static str| {
        view! { <label class="choice"><input type="checkbox" bind:checked=checked />{words}</label> }
    };
    view! {
        <Form on_submit=save>
            <fieldset class="policy stack" disabled=move || refusal.read().is_some()>
                <div class="columns">
                    <TextField label="Approvals" kind="number" value=approvals hint=format!("At least {floor}, by `queuewright.toml`.") />
                    <TextField label="More for a risky change" kind="number" value=risky hint="One that removes a queue, takes a guarantee or access away, harms running work or cannot be undone." />
                    <TextField label="Settling period (seconds)" kind="number" value=settling hint="How long the scheduler is watched after it confirms a change." />
                </div>
                <div>
                    {choice(by_hand, "Apply by hand: an approved change waits until an approver applies it")}
                    {authors_may_approve.then(|| choice(forbid_own, "Authors may not approve their own changes"))}
                </div>
                {rows(owners)}
                {rows(freezes)}
            </fieldset>
            <ErrorBanner message=request.message() />
            <div><Button variant=Variant::Primary refusal busy=request.busy>"Save policy"</Button></div>
        </Form>
    }
}
