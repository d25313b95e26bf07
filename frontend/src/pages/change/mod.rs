//! One change: what it does, who agrees, and how its apply goes.

mod decision;
mod steps;
mod timeline;

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::wire::{Change, ChangeState};

use self::{decision::Decisions, steps::Steps, timeline::Discussion};
use crate::{
    components::{
        Differences, Mismatches, Notices, ProblemList, StateBadge, VerificationBadge, change_state, text_diff,
    },
    query::{AT_REST, IN_MOTION, Query},
    session,
    ui::{Ago, Banner, Card, Prose, announce_page},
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
    Effect::watch(move || state.track(), move |_, _, _| clusters.refresh(), false);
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
    let detail = |(state, detail): (ChangeState, Option<String>)| {
        detail.map(|text| view! { <Banner tone=change_state(state).1><Prose text /></Banner> })
    };
    view! {
        <header class="page-head">
            <div>
                <h1 tabindex="-1">{move || change.get().summary.title.clone()}</h1>
                {part(change, |change| change.summary.clone(), byline)}
            </div>
        </header>
        {part(change, |change| (change.summary.state, change.state_detail.clone()), detail)}
        {part(change, |change| change.notices.clone(), |notices| view! { <Notices notices /> })}
        <div class="with-aside">
            <div class="stack">
                {part(change, |change| change.mismatches.clone(), |mismatches| {
                    (!mismatches.is_empty()).then(|| view! { <Card title="Not as approved" flush=true><Mismatches mismatches /></Card> })
                })}
                {part(change, |change| change.summary.version, move |_| proposal(&change.get_untracked()))}
                <Discussion query change />
            </div>
            <aside class="stack" aria-label="Review and apply">
                {part(change, |change| (change.summary.clone(), change.actions.clone()), move |(summary, actions)| {
                    view! { <Decisions query summary actions /> }
                })}
                {part(change, |change| (change.steps.clone(), change.unconfirmed.clone()), |(steps, unconfirmed)| {
                    view! { <Steps steps unconfirmed /> }
                })}
            </aside>
        </div>
    }
}

fn proposal(change: &Change) -> impl IntoView + use<> {
    let (reason, differences, diff) =
        (change.reason.clone(), change.differences.clone(), text_diff(&change.base_text, &change.text));
    let accepted = change.accepted_dangers.clone().map(|accepted| accepted.reason);
    let problems: Vec<_> = change.diagnostics.iter().filter(|problem| !problem.preexisting).cloned().collect();
    let file_name = change.scheduler.scheduler().file_name();
    view! {
        {(!reason.is_empty()).then(|| view! { <Card title="Reason"><p class="user-text">{reason}</p></Card> })}
        <Card title="Edits" flush=true><Differences differences /></Card>
        {(!problems.is_empty()).then(|| view! {
            <Card title="Problems that it brings">
                <ProblemList problems />
                {accepted.map(|reason| view! { <p class="user-text"><span class="strong">"Accepted because: "</span>{reason}</p> })}
            </Card>
        })}
        <Card title=file_name flush=true>{diff}</Card>
    }
}
