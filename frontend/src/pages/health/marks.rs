//! Applies, drift and restarts on the health page's time axis, each a link.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::wire::{Health, Timestamp};

use super::range::closer_look;
use crate::{
    components::change_state,
    links, session,
    ui::{Tone, full_time, percent},
};

#[derive(Clone, PartialEq)]
struct Mark {
    start: Timestamp,
    /// None for what lasts until now.
    end: Option<Timestamp>,
    what: String,
    tone: Tone,
    address: String,
}

fn applies(cluster: &str, health: &Health) -> Vec<Mark> {
    let marks = health.applies.iter().map(|apply| {
        let (word, tone) = apply.outcome.map_or(("Applying", Tone::Info), change_state);
        let (what, address) = (format!("{}: {word}", apply.title), links::change(cluster, apply.change));
        Mark { start: apply.at, end: Some(apply.at), what, tone, address }
    });
    marks.collect()
}

fn drifts(cluster: &str, health: &Health) -> Vec<Mark> {
    let marks = health.drifts.iter().map(|drift| {
        let (what, address) = match (drift.end, drift.revision) {
            (None, _) => ("Drift that lasts", links::drift(cluster)),
            (_, Some(revision)) => ("Outside edit", links::revision(cluster, revision)),
            (Some(end), None) => ("Drift", closer_look(cluster, drift.start, end)),
        };
        Mark { start: drift.start, end: drift.end, what: what.to_owned(), tone: Tone::Warning, address }
    });
    marks.collect()
}

fn restarts(cluster: &str, health: &Health) -> Vec<Mark> {
    let marks = health.restarts.iter().map(|&at| {
        let (what, address) = ("The scheduler started".to_owned(), closer_look(cluster, at, at));
        Mark { start: at, end: Some(at), what, tone: Tone::Info, address }
    });
    marks.collect()
}

#[component]
pub fn Marks(health: Signal<Arc<Health>>) -> impl IntoView {
    let has_scheduler = session::cluster().get_untracked().target.confirms;
    view! {
        {row("Changes applied", health, applies)}
        {row("Drift", health, drifts)}
        {has_scheduler.then(|| row("Scheduler starts", health, restarts))}
    }
}

/// A mark is moved, not drawn again, so that it keeps the focus as time passes.
fn row(title: &'static str, health: Signal<Arc<Health>>, find: fn(&str, &Health) -> Vec<Mark>) -> impl IntoView {
    let name = session::cluster_name();
    let marks = Memo::new(move |_| find(&name.read_value(), &health.get()).into_iter().rev().collect::<Vec<_>>());
    let place = move |time: Option<Timestamp>| {
        let [from, to] = health.with(|health| [health.from, health.to].map(|end| end.as_millisecond() as f64));
        time.map_or(1.0, |time| ((time.as_millisecond() as f64 - from) / (to - from)).clamp(0.0, 1.0))
    };
    let link = move |Mark { start, end, what, tone, address }| {
        let (label, lasts) = (format!("{what}, {}", full_time(start)), end != Some(start));
        view! {
            <a
                href=address
                class:lasting=lasts
                data-tone=tone.name()
                aria-label=label.clone()
                title=label
                style:left=move || percent(place(Some(start)))
                style:width=move || percent(place(end) - place(Some(start)))
            />
        }
    };
    view! {
        <div class="health-row" role="group" aria-label=title>
            <div>{title}</div>
            <div class="marks"><For each=move || marks.get() key=|mark| (mark.start, mark.end, mark.what.clone()) children=link /></div>
            <span class="health-note">{move || marks.read().len()}</span>
        </div>
    }
}
