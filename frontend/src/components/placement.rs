//! Where a job lands, and what a change does to saved examples and recent applications.

use leptos::prelude::*;
use queuewright_schema::{
    Resources,
    resources::{MEMORY, VCORE},
    wire::{ChangeId, Replay, Replayed, Shift},
};

use super::amount;
use crate::{
    links,
    query::Query,
    session,
    ui::{Badge, Banner, Card, Prose, Table, Tone, count},
};

/// A queue's path, or for None a rejection.
pub fn destination(queue: Option<String>) -> AnyView {
    match queue {
        Some(path) => super::queue_path(&path),
        None => view! { <span>"Rejected"</span> }.into_any(),
    }
}

pub fn memory_and_cores(resources: &Resources) -> AnyView {
    let [memory, cores] =
        [MEMORY, VCORE].map(|resource| resources.get(resource).map(|value| amount(resource, Some(*value))));
    match (memory, cores) {
        (Some(memory), Some(cores)) => view! { {memory}<span class="muted">" · "</span>{cores} }.into_any(),
        (memory, cores) => memory.or(cores).unwrap_or_else(|| amount(MEMORY, None)),
    }
}

/// Absent while the cluster has neither examples nor applications.
#[component]
pub fn ReplayCard(id: ChangeId) -> impl IntoView {
    let query = Query::<Replay>::once(move || format!("/changes/{id}/replay"));
    let page = StoredValue::new(links::section(&session::cluster_name().read_value(), "placement"));
    move || {
        let content = match (query.get(), query.error()) {
            (Some(replay), _) if *replay != Replay::default() => findings(&replay),
            (None, Some(error)) => view! { <div class="table-lead"><Banner tone=Tone::Warning>"The replay could not be made. "{error.message}</Banner></div> }.into_any(),
            _ => return None,
        };
        let actions = move || view! { <a class="button small" href=page.get_value()>"Try a job"</a> };
        Some(view! { <Card title="Where jobs would land" flush=true actions>{content}</Card> })
    }
}

fn findings(replay: &Replay) -> AnyView {
    let examples = |shift| replay.examples.iter().filter(|example| example.shift == shift).count();
    let (broken, holding) = (examples(Shift::Breaks), examples(Shift::Stays) + examples(Shift::Mends));
    let seen = replay.applications.len() + replay.unlisted + replay.unaffected;
    let sentences = [
        (!replay.examples.is_empty())
            .then(|| format!("{holding} of {} would hold.", count(replay.examples.len(), "saved example"))),
        (seen > 0)
            .then(|| format!("{} of {} would land as before.", replay.unaffected, count(seen, "recent application"))),
        (replay.unlisted > 0).then(|| format!("{} more that would not are left out below.", replay.unlisted)),
    ];
    let summary = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let mut listed: Vec<_> =
        replay.examples.iter().chain(&replay.applications).filter(|job| job.shift != Shift::Stays).cloned().collect();
    listed.sort_by_key(|job| job.shift);
    let rows = (!listed.is_empty()).then(|| listed.into_iter().map(row).collect_view());
    view! {
        <div class="table-lead stack">
            {(broken > 0).then(|| view! { <Banner tone=Tone::Danger>{format!("This change breaks {}.", count(broken, "saved example"))}</Banner> })}
            <p>{summary}</p>
        </div>
        {rows.map(|rows| view! { <Table columns=&["Outcome", "Job", "From", "To"]>{rows}</Table> })}
    }
    .into_any()
}

fn row(replayed: Replayed) -> AnyView {
    let Replayed { job, before, after, shift, reason } = replayed;
    let (tone, word) = match shift {
        Shift::Breaks => (Tone::Danger, "breaks an example"),
        Shift::Rejected => (Tone::Danger, "rejected"),
        Shift::Moves => (Tone::Warning, "moves"),
        Shift::Unknown => (Tone::Neutral, "unknown"),
        Shift::StillBroken => (Tone::Neutral, "example already broken"),
        Shift::Mends => (Tone::Success, "mends an example"),
        Shift::Stays => (Tone::Success, "stays"),
    };
    let after = if shift == Shift::Unknown {
        view! { <span class="muted">"Unknown"</span> }.into_any()
    } else {
        destination(after)
    };
    view! {
        <tr>
            <td><Badge tone>{word}</Badge></td>
            <td class="wide"><div>{job.words()}</div><div class="muted small"><Prose text=reason /></div></td>
            <td>{(shift != Shift::Mends).then(|| destination(before))}</td>
            <td>{after}</td>
        </tr>
    }
    .into_any()
}
