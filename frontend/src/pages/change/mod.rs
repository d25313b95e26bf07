//! One change: what it does, who agrees, and how its apply goes.

mod decision;
mod impact;
mod steps;
mod timeline;
mod timing;

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::wire::{Change, ChangeState, EventKind, Hold};

use self::{decision::Decisions, impact::ImpactCard, steps::Steps, timeline::Discussion, timing::TimingCard};
use crate::{
    browser,
    components::{
        Again, Differences, Mismatches, Notices, ProblemList, ProposeAgain, ReplayCard, StateBadge, VerificationBadge,
        change_state, text_diff,
    },
    query::{AT_REST, IN_MOTION, Query},
    session,
    ui::{Ago, Banner, Button, Card, Prose, Tone, announce_page, icons},
};

#[component]
pub fn ChangePage() -> impl IntoView {
    let id = super::id_in_address();
    let pause = |change: &Change| Some(if change.summary.state.is_in_motion() { IN_MOTION } else { AT_REST });
    let query = Query::<Change>::polled(move || format!("/changes/{id}"), pause);
    view! { <div class="page">{query.show_once(move |change| content(query, change))}</div> }
}

/// Draws a part of the page again only when the data that it shows has changed.
fn part<T: Clone + PartialEq + Send + Sync + 'static, V: IntoView + 'static>(
    change: Signal<Arc<Change>>,
    of: impl Fn(&Change) -> T + Send + Sync + 'static,
    draw: impl Fn(T) -> V + Send + Sync + 'static,
) -> impl IntoView {
    let data = Memo::new(move |_| of(&change.get()));
    move || draw(data.get()).into_any()
}

fn content(query: Query<Change>, change: Signal<Arc<Change>>) -> impl IntoView {
    announce_page(&change.get_untracked().summary.title);
    let (clusters, state) = (session::clusters(), Memo::new(move |_| change.get().summary.state));
    Effect::watch(move || state.get(), move |_, _, _| clusters.refresh(), false);
    let byline = |summary: queuewright_schema::wire::ChangeSummary| {
        view! {
            <p class="row muted">
                <StateBadge state=summary.state />
                {summary.verification.filter(|_| summary.state == ChangeState::Live).map(|verification| view! { <VerificationBadge verification /> })}
                <span>
                    {format!("#{} by ", summary.id)}<span class="strong">{summary.author}</span>", "<Ago time=summary.created_at />
                    {format!(" · version {} · based on revision {}", summary.version, summary.base)}
                </span>
            </p>
        }
    };
    let detail =
        |(tone, detail): (Tone, Option<String>)| detail.map(|text| view! { <Banner tone><Prose text /></Banner> });
    view! {
        <header class="page-head">
            <div>
                <h1 tabindex="-1">{move || change.get().summary.title.clone()}</h1>
                {part(change, |change| change.summary.clone(), byline)}
            </div>
            <div class="row">{part(change, |change| (change.summary.state, change.timing.undone_by), move |_| again(&change.get_untracked()))}</div>
        </header>
        {part(change, |change| (tone_of_detail(change), change.state_detail.clone()), detail)}
        {part(change, |change| change.notices.clone(), |notices| view! { <Notices notices /> })}
        <div class="with-aside">
            <div class="stack">
                {part(change, |change| change.mismatches.clone(), |mismatches| {
                    (!mismatches.is_empty()).then(|| view! { <Card title="Not as approved" flush=true><Mismatches mismatches /></Card> })
                })}
                {part(change, |change| (change.summary.version, change.summary.base, change.summary.state.is_open(), change.summary.hold), move |_| proposal(&change.get_untracked()))}
                <Discussion query change />
            </div>
            <aside class="stack" aria-label="Review and apply">
                {part(change, |change| (change.summary.clone(), change.owners.clone(), change.actions.clone()), move |(summary, owners, actions)| {
                    view! { <Decisions query summary owners actions /> }
                })}
                {part(change, |change| change.timing.clone(), |timing| view! { <TimingCard timing /> })}
                {part(change, |change| (change.steps.clone(), change.unconfirmed.clone()), |(steps, unconfirmed)| {
                    view! { <Steps steps unconfirmed /> }
                })}
            </aside>
        </div>
    }
}

fn tone_of_detail(change: &Change) -> Tone {
    let latest = change.timeline.iter().rfind(|event| event.actor.is_none()).map(|event| event.kind);
    match (change.summary.state, change.summary.hold, latest) {
        (ChangeState::Live, _, Some(EventKind::Unsettled | EventKind::ExpiryFailed)) => Tone::Danger,
        (ChangeState::Live, _, Some(EventKind::Expired)) => Tone::Info,
        (_, Some(Hold::NewHarm), _) => Tone::Warning,
        (state, ..) => change_state(state).1,
    }
}

fn again(change: &Change) -> impl IntoView + use<> {
    let summary = &change.summary;
    let (again, title) = match summary.state == ChangeState::Live && change.timing.undone_by.is_none() {
        true => (Again::Undo(summary.id), format!("Undo “{}”", summary.title)),
        false => (Again::Repeat(summary.id), summary.title.clone()),
    };
    (!summary.state.is_open()).then(|| view! { <ProposeAgain again title /> })
}

fn proposal(change: &Change) -> impl IntoView + use<> {
    let (reason, differences, diff) =
        (change.reason.clone(), change.differences.clone(), text_diff(&change.base_text, &change.text));
    let accepted = change.accepted_dangers.clone().map(|accepted| accepted.reason);
    let problems: Vec<_> = change.diagnostics.iter().filter(|problem| !problem.preexisting).cloned().collect();
    let use_of_edited_queues = crate::components::use_of_edited_queues(change);
    let has_queues = !change.only_constraints();
    let file_name = change.scheduler.scheduler().file_name();
    let (id, open, text) = (change.summary.id, change.summary.state.is_open(), change.text.clone());
    let download = move || view! { <Button small=true icon=icons::LuDownload on_press=move || browser::download(file_name, &text)>"Download"</Button> };
    view! {
        {(!reason.is_empty()).then(|| view! { <Card title="Reason"><p class="user-text">{reason}</p></Card> })}
        <Card title="Edits" flush=true><Differences differences /></Card>
        {(open && has_queues).then(|| view! { <ReplayCard id /> })}
        {has_queues.then(|| view! { <ImpactCard id open /> })}
        {use_of_edited_queues}
        {(!problems.is_empty()).then(|| view! {
            <Card title="Problems that it brings">
                <ProblemList problems />
                {accepted.map(|reason| view! { <p class="user-text"><span class="strong">"Accepted because: "</span>{reason}</p> })}
            </Card>
        })}
        {has_queues.then(|| view! { <Card title=file_name flush=true actions=download>{diff}</Card> })}
    }
}
