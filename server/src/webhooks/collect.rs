//! Turns what has happened into stored messages. Each is stored together with the note that it has been told.

use anyhow::Result;
use queuewright_schema::wire::{ChangeState, CheckDiagnosis, Timestamp, WebhookEvent, WebhookMessage};

use super::WebhookEntry;
use crate::{
    console::Console,
    some_of,
    store::{
        Connection,
        changes::Purpose,
        health::events::IN_SYNC,
        webhooks::{self, ChangeEntry, Turn},
    },
};

pub async fn run(console: &Console) -> Result<()> {
    let entries = console.webhooks();
    if entries.is_empty() && webhooks::is_unused(&mut *console.db.read().await?).await? {
        return Ok(());
    }
    let mut tx = console.db.write().await?;
    webhooks::register(&mut tx, &entries.keys().collect(), Timestamp::now()).await?;
    for (name, entry) in &entries {
        let mut messages = health_messages(&mut tx, console, name, entry).await?;
        let changes = webhooks::take_change_entries(&mut tx, name).await?;
        messages.extend(changes.into_iter().filter_map(|change| change_message(console, change)));
        for message in &messages {
            if message.cluster.as_ref().is_some_and(|cluster| entry.wants(message.event, cluster)) {
                webhooks::enqueue(&mut tx, name, message).await?;
            }
        }
    }
    Ok(tx.commit().await?)
}

/// A message that says no more than its summary. `page` is the address within the console that tells more.
pub fn message(console: &Console, event: WebhookEvent, summary: String, page: &str) -> WebhookMessage {
    WebhookMessage {
        event,
        at: Timestamp::now(),
        cluster: None,
        summary,
        link: console.public_url().map(|url| format!("{}{page}", url.trim_end_matches('/'))),
        change: None,
        checks: Vec::new(),
    }
}

fn change_message(console: &Console, entry: ChangeEntry) -> Option<WebhookMessage> {
    // A version is opened by a proposal, by an edit, or by a merge that voids the approvals.
    let asks_for_review = entry.opens_version || entry.event == "review_reopened";
    let (event, what) = match entry.event.as_str() {
        _ if asks_for_review && entry.state == ChangeState::InReview => {
            (WebhookEvent::ReviewWanted, "waits for review.".to_owned())
        }
        "went_live" => (WebhookEvent::ApplySucceeded, format!("is live. {}", entry.detail)),
        "failed" => (WebhookEvent::ApplyFailed, format!("failed. {}", entry.detail)),
        "rolled_back" => (WebhookEvent::ApplyFailed, format!("was rolled back. {}", entry.detail)),
        "needs_attention" => (WebhookEvent::ApplyFailed, format!("needs attention. {}", entry.detail)),
        "unsettled" => (WebhookEvent::ApplyFailed, format!("did not hold. {}", entry.detail)),
        "expiry_failed" => (WebhookEvent::ApplyFailed, format!("stays live. {}", entry.detail)),
        // No author is watching one that the console wrote.
        "base_moved" if matches!(entry.purpose, Purpose::Expiry | Purpose::Rollback) => {
            (WebhookEvent::ApplyFailed, format!("cannot go ahead. {}", entry.detail))
        }
        _ => return None,
    };
    let ChangeEntry { at, cluster, change, title, author, .. } = entry;
    let summary = format!("{cluster}: change {change} by {author}, “{title}”, {what}");
    let page = format!("/clusters/{cluster}/changes/{change}");
    Some(WebhookMessage { at, cluster: Some(cluster), change: Some(change), ..message(console, event, summary, &page) })
}

/// The checks of a cluster that turn together make one message.
async fn health_messages(
    db: &mut Connection,
    console: &Console,
    name: &str,
    entry: &WebhookEntry,
) -> Result<Vec<WebhookMessage>> {
    let event = |turn: &Turn| match (turn.name == IN_SYNC, turn.failing) {
        (true, true) => WebhookEvent::DriftSeen,
        (true, false) => WebhookEvent::DriftEnded,
        (false, true) => WebhookEvent::HealthFailing,
        (false, false) => WebhookEvent::HealthRecovered,
    };
    let mut turns = webhooks::take_turns(db, name, 1000 * i64::from(entry.damping_seconds)).await?;
    turns.retain(|turn| console.cluster(&turn.cluster).is_ok());
    turns.sort_by_key(|turn| (turn.cluster.clone(), event(turn)));
    let describe = |turns: &[Turn]| {
        let (first, event) = (&turns[0], event(&turns[0]));
        let each = |say: fn(&Turn) -> String| some_of(turns.iter().map(say));
        let (what, page) = match event {
            WebhookEvent::DriftSeen => (format!("has drifted. {}", first.diagnosis), "drift"),
            WebhookEvent::DriftEnded => ("is in sync again.".to_owned(), "history"),
            WebhookEvent::HealthFailing => {
                (format!("is failing. {}", each(|turn| format!("{}: {}", turn.name, turn.diagnosis))), "health")
            }
            _ => (format!("passes again: {}.", each(|turn| turn.name.clone())), "health"),
        };
        let cluster = &first.cluster;
        let checks =
            turns.iter().map(|turn| CheckDiagnosis { name: turn.name.clone(), diagnosis: turn.diagnosis.clone() });
        WebhookMessage {
            cluster: Some(cluster.clone()),
            checks: checks.collect(),
            ..message(console, event, format!("{cluster} {what}"), &format!("/clusters/{cluster}/{page}"))
        }
    };
    Ok(turns.chunk_by(|a, b| a.cluster == b.cluster && event(a) == event(b)).map(describe).collect())
}
