//! What people do to changes. Nothing here touches a cluster.

use std::sync::Arc;

use anyhow::Context;
use queuewright_schema::{
    Bundle, Document, Documents,
    limits::MAX_BYTES,
    settings,
    wire::{Action, ChangeId, ChangeState, ChangeStatus, Decision, EventKind, ProblemCode, Proposal, Role},
};

use super::{
    analysis::{analyse, blockers},
    go_live, live_revision, mark_outdated, rules,
};
use crate::{
    accounts::Actor,
    compute,
    console::{Cluster, Console},
    error::{Error, MAX_PROSE, Result, trimmed},
    store::{
        Connection, attempts,
        bundles::{self, Packed},
        changes::{self, ChangeRecord, NewVersion},
        revisions,
    },
};

pub async fn find(console: &Console, db: &mut Connection, id: ChangeId) -> Result<(Arc<Cluster>, ChangeRecord)> {
    let change = changes::find(db, id).await?.ok_or_else(|| Error::not_found(format!("There is no change {id}.")))?;
    Ok((console.cluster(&change.cluster)?, change))
}

pub async fn propose(console: &Console, cluster: &Cluster, actor: &Actor, proposal: Proposal) -> Result<ChangeStatus> {
    actor.require_on(&cluster.name, Role::Editor)?;
    rules::require_writable(cluster)?;
    submit(console, cluster, actor, None, proposal).await
}

pub async fn edit(console: &Console, actor: &Actor, id: ChangeId, proposal: Proposal) -> Result<ChangeStatus> {
    let (cluster, change) = find(console, &mut *console.db.read().await?, id).await?;
    rules::permit(&cluster, &change, actor, Action::Edit)?;
    submit(console, &cluster, actor, Some(id), proposal).await
}

/// Submits a new change, or a new version of an `existing` one.
async fn submit(
    console: &Console,
    cluster: &Cluster,
    actor: &Actor,
    existing: Option<ChangeId>,
    mut proposal: Proposal,
) -> Result<ChangeStatus> {
    let text = proposal.text.take();
    let title = trimmed("title", &proposal.title, 1..=200)?;
    let reason = trimmed("reason", &proposal.reason, 0..=MAX_PROSE)?;
    let danger_reason =
        trimmed("reason for the dangers", proposal.accept_dangers.as_deref().unwrap_or_default(), 0..=MAX_PROSE)?;

    let mut view = console.db.read().await?;
    live_revision(&mut view, cluster).await?;
    let base_bundle = revisions::bundle(&mut view, cluster.id, proposal.base).await?;
    let base_bundle =
        base_bundle.ok_or_else(|| Error::invalid(format!("{} has no revision {}.", cluster.name, proposal.base)))?;
    let environment = cluster.environment(&mut view).await?;
    drop(view);

    let base = cluster.bundle(&console.db, &base_bundle).await?;
    let wanted = Bundle {
        queues: proposed_queues(cluster, &base.queues, text, &proposal).await?,
        documents: proposed_documents(cluster, &base.documents, &proposal)?,
    };
    let mut findings = analyse(cluster, &base, &wanted, &environment).await?;
    if wanted == base {
        return Err(Error::invalid(format!("The configuration is the same as that of revision {}.", proposal.base)));
    }
    if let Some(first) = findings.new_dangers.first().filter(|_| danger_reason.is_empty()) {
        let detail = format!(
            "{} To submit it all the same, give a reason in `accept_dangers`; it then needs one more approval.",
            first.message
        );
        return Err(Error::Refused {
            code: ProblemCode::DangersNotAccepted,
            detail,
            diagnostics: findings.new_dangers,
        });
    }
    findings.edits = proposal.edits;
    let bundle = compute(move || Packed::of(&wanted)).await;

    let mut tx = console.db.write().await?;
    let (id, event) = match existing {
        Some(id) => {
            // Its apply may have begun meanwhile.
            rules::permit(cluster, &changes::get(&mut tx, id).await?, actor, Action::Edit)?;
            (id, EventKind::Edited)
        }
        None => (changes::insert(&mut tx, cluster.id, actor.user.id, None).await?, EventKind::Proposed),
    };
    bundles::save(&mut tx, &bundle).await?;
    let version = NewVersion {
        author: actor.user.id,
        title,
        reason,
        base: proposal.base,
        bundle: &bundle.hash,
        danger_reason: (!findings.new_dangers.is_empty()).then_some(danger_reason),
        findings: &findings,
    };
    let mut change = changes::add_version(&mut tx, id, version).await?;
    let state = state_under_review(cluster, &change);
    changes::advance(&mut tx, &mut change, state, actor.by(), event, title).await?;
    let live = live_revision(&mut tx, cluster).await?;
    if live.bundle != base_bundle {
        mark_outdated(&mut tx, &mut change, live.number).await?;
    }
    tx.commit().await?;
    cluster.apply_now.notify_one();
    Ok(change.status())
}

/// Those that the proposal does not name stay as they are.
fn proposed_documents(cluster: &Cluster, base: &Documents, proposal: &Proposal) -> Result<Documents> {
    if !proposal.settings.is_empty() && !cluster.connector.documents().contains(&settings::DOCUMENT) {
        return Err(Error::invalid(format!("The console keeps only the queues of {}, and no settings.", cluster.name)));
    }
    Ok(base.clone().with_settings(&base.settings().altered(&proposal.settings)))
}

async fn proposed_queues(
    cluster: &Cluster,
    base: &Document,
    text: Option<String>,
    proposal: &Proposal,
) -> Result<Document> {
    match (text, proposal.edits.clone()) {
        (Some(text), None) if text.len() > MAX_BYTES => Err(Error::new(
            ProblemCode::TooLarge,
            format!("The text has {} bytes; the most is {MAX_BYTES}.", text.len()),
        )),
        (Some(text), None) => Ok(cluster.parse(text).await),
        (None, Some(edits)) => {
            let base = base.clone();
            compute(move || base.apply(&edits)).await.map_err(|error| Error::invalid(error.to_string()))
        }
        (None, None) if !proposal.settings.is_empty() => Ok(base.clone()),
        _ => Err(Error::invalid("Give either the whole `text` or a list of `edits`, or only `settings`.")),
    }
}

fn state_under_review(cluster: &Cluster, change: &ChangeRecord) -> ChangeState {
    if rules::is_approved(cluster, change) { ChangeState::Approved } else { ChangeState::InReview }
}

pub async fn comment(console: &Console, actor: &Actor, id: ChangeId, text: &str) -> Result<ChangeStatus> {
    let mut tx = console.db.write().await?;
    let (cluster, mut change) = find(console, &mut tx, id).await?;
    rules::permit(&cluster, &change, actor, Action::Comment)?;
    let (state, text) = (change.state, trimmed("comment", text, 1..=MAX_PROSE)?);
    changes::advance(&mut tx, &mut change, state, actor.by(), EventKind::Commented, text).await?;
    tx.commit().await?;
    Ok(change.status())
}

/// Takes any action but `Edit` and `Comment`.
pub async fn decide(
    console: &Console,
    actor: &Actor,
    id: ChangeId,
    action: Action,
    decision: Decision,
) -> Result<ChangeStatus> {
    if action == Action::RollBack {
        require_safe_undo(console, actor, id).await?;
    }
    let mut tx = console.db.write().await?;
    let (cluster, mut change) = find(console, &mut tx, id).await?;
    rules::permit(&cluster, &change, actor, action)?;
    if decision.version != change.version {
        return Err(Error::conflict(format!(
            "Change {id} is at version {}, not {}. Look at it again.",
            change.version, decision.version
        )));
    }
    let comment = trimmed("comment", &decision.comment, 0..=MAX_PROSE)?;
    let attempt = attempts::latest(&mut tx, &change).await?.context("the change has no attempt");

    let (state, event) = match action {
        Action::Approve => {
            change = changes::approve(&mut tx, &change, actor.user.id, &cluster.target.address).await?;
            (state_under_review(&cluster, &change), EventKind::Approved)
        }
        Action::Reject => (ChangeState::Rejected, EventKind::Rejected),
        Action::Withdraw => (ChangeState::Withdrawn, EventKind::Withdrawn),
        Action::Retry if change.state == ChangeState::Failed => (ChangeState::Approved, EventKind::Retried),
        Action::Retry => {
            attempts::set_outcome(&mut tx, attempt?.id, None).await?;
            (ChangeState::Applying, EventKind::Retried)
        }
        Action::RollBack => {
            let attempt = attempt?;
            attempts::ask_undo(&mut tx, attempt.id, &format!("{} asked for it to be taken back.", actor.user.name))
                .await?;
            attempts::set_outcome(&mut tx, attempt.id, None).await?;
            // One that waits does not hold the cluster, and must not take it from another.
            let state = if change.state == ChangeState::Waiting { change.state } else { ChangeState::Applying };
            (state, EventKind::RollBackRequested)
        }
        Action::Accept => {
            if live_revision(&mut tx, &cluster).await?.bundle != change.base_bundle {
                return Err(Error::conflict(
                    "Another revision has gone live meanwhile, so it can only be rolled back.",
                ));
            }
            changes::advance(&mut tx, &mut change, ChangeState::Live, actor.by(), EventKind::Accepted, comment).await?;
            go_live(&mut tx, &cluster, &mut change, &mut attempt?).await?;
            tx.commit().await?;
            cluster.poll_now.notify_one();
            return Ok(change.status());
        }
        Action::Edit | Action::Comment => return Err(anyhow::anyhow!("{action:?} is no decision").into()),
    };
    changes::advance(&mut tx, &mut change, state, actor.by(), event, comment).await?;
    tx.commit().await?;
    cluster.apply_now.notify_one();
    Ok(change.status())
}

/// The scheduler may be running the change, and not every way back is one that it survives.
async fn require_safe_undo(console: &Console, actor: &Actor, id: ChangeId) -> Result<()> {
    let mut view = console.db.read().await?;
    let (cluster, change) = find(console, &mut view, id).await?;
    rules::permit(&cluster, &change, actor, Action::RollBack)?;
    let environment = cluster.environment(&mut view).await?;
    drop(view);
    let written = cluster.bundle(&console.db, &change.bundle).await?;
    let before = cluster.bundle(&console.db, &change.replaced_bundle).await?;
    match blockers(&cluster, &written, &before, &environment).await.first() {
        Some(blocker) => Err(Error::conflict(format!("It cannot be rolled back safely. {}", blocker.message))),
        None => Ok(()),
    }
}
