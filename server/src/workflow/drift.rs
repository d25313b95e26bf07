//! Drift is only ever reported. An approver then adopts an outside edit or reverts it, or has a scheduler that
//! lost its configuration load it again.

use queuewright_schema::{
    Bundle, Document, Rollback, locks,
    wire::{
        ChangeState, ChangeStatus, Drift, DriftDecision, EventKind, Origin, OutsideEdit, Reapplication, Revision,
        RevisionId, Role, SyncState,
    },
};

use super::{
    analysis::{analyse, blockers, way_back, with_departures},
    live_revision, promote, rules,
};
use crate::{
    accounts::Actor,
    compute,
    console::{Cluster, Console},
    error::{Error, MAX_PROSE, Result, trimmed},
    store::{
        Connection, Transaction,
        audit::{self, Subject},
        changes::{self, Cause, Content, Cover, Purpose},
        clusters::{self, Sighting},
        revisions::{self, Live, NewRevision},
    },
};

const MOVED: &str = "The live revision has just changed. Look at the drift again.";

/// The live revision, and the last poll if it found the cluster to differ from that one.
async fn current(db: &mut Connection, cluster: &Cluster) -> Result<(Live, Option<Sighting>)> {
    let live = live_revision(db, cluster).await?;
    let seen = clusters::sighting(db, cluster.id).await?;
    let seen = seen.filter(|seen| seen.sync == SyncState::Drifted && seen.revision == Some(live.number));
    Ok((live, seen))
}

pub async fn show(console: &Console, cluster: &Cluster) -> Result<Drift> {
    let (live, seen) = current(&mut *console.db.read().await?, cluster).await?;
    let seen = seen.ok_or_else(|| Error::not_found(format!("No drift has been seen on {}.", cluster.name)))?;
    let mut drift =
        Drift { revision: live.number, seen_at: seen.seen_at, outside_edit: None, mismatches: seen.mismatches };
    if let Some(fingerprint) = seen.outside_bundle {
        let outside = cluster.bundle(&console.db, &fingerprint).await?;
        let approved = cluster.bundle(&console.db, &live.bundle).await?;
        let environment = seen.environment.unwrap_or_else(|| cluster.entry.assumed_environment());
        let rollout = cluster.connector.rollout();
        let edit = compute(move || OutsideEdit {
            fingerprint,
            text: outside.queues.text().to_owned(),
            differences: outside.differences_from(&approved),
            diagnostics: outside.check_from(&approved, &environment, rollout),
        });
        drift.outside_edit = Some(edit.await);
    }
    Ok(drift)
}

/// The live revision, if `decision` is about the outside edit that is there now.
async fn require_undecided(db: &mut Connection, cluster: &Cluster, decision: &DriftDecision) -> Result<Live> {
    let (live, seen) = current(db, cluster).await?;
    if seen.and_then(|seen| seen.outside_bundle).as_ref() != Some(&decision.fingerprint) {
        return Err(Error::conflict("That outside edit is no longer what the cluster holds. Look at the drift again."));
    }
    require_quiet(db, cluster).await?;
    Ok(live)
}

/// Refuses while a change is being written, or another repair is about to be.
async fn require_quiet(db: &mut Connection, cluster: &Cluster) -> Result<()> {
    let open = changes::open(db, cluster.id).await?;
    let repairing = || open.iter().find(|change| rules::restores(change) && rules::is_ready(change));
    match rules::unsettled(&open).or_else(repairing) {
        Some(change) => Err(Error::conflict(format!("Change {} has to be settled first.", change.id))),
        None => Ok(()),
    }
}

fn outside_revision<'a>(actor: &Actor, decision: &'a DriftDecision, origin: Origin) -> NewRevision<'a> {
    NewRevision {
        bundle: &decision.fingerprint,
        title: "Edit made outside the console",
        origin,
        author: Some(actor.user.id),
        attempt: None,
    }
}

pub async fn adopt(console: &Console, cluster: &Cluster, actor: &Actor, decision: DriftDecision) -> Result<Revision> {
    actor.require_on(&cluster.name, Role::Approver)?;
    let reason = trimmed("reason", &decision.reason, 0..=MAX_PROSE)?;
    let live = require_undecided(&mut *console.db.read().await?, cluster, &decision).await?;
    let outside = cluster.bundle(&console.db, &decision.fingerprint).await?;
    let approved = cluster.bundle(&console.db, &live.bundle).await?;
    let differences = compute(move || outside.differences_from(&approved)).await;
    if let Some(locked) = locks::check(&cluster.entry.locks(), &differences).first() {
        return Err(Error::conflict(format!("The outside edit can only be reverted. {}", locked.message)));
    }

    let mut tx = console.db.write().await?;
    if require_undecided(&mut tx, cluster, &decision).await? != live {
        return Err(Error::conflict(MOVED));
    }
    let number = promote(&mut tx, cluster, outside_revision(actor, &decision, Origin::Adopted)).await?;
    revisions::index(&mut tx, cluster.id, number, &differences).await?;
    let detail = format!("As revision {number}. {reason}");
    audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "drift_adopted", detail.trim_end()).await?;
    let revision = revisions::get(&mut tx, cluster.id, number).await?;
    tx.commit().await?;
    cluster.poll_now.notify_one();
    cluster.apply_now.notify_one();
    Ok(anyhow::Context::context(revision, "the new revision is missing")?)
}

/// Keeps the outside edit in history, and starts a change that writes the live revision over it.
pub async fn revert(
    console: &Console,
    cluster: &Cluster,
    actor: &Actor,
    decision: DriftDecision,
) -> Result<ChangeStatus> {
    actor.require_on(&cluster.name, Role::Approver)?;
    rules::require_writable(cluster)?;
    let reason = trimmed("reason", &decision.reason, 0..=MAX_PROSE)?;
    let mut view = console.db.read().await?;
    let live = require_undecided(&mut view, cluster, &decision).await?;
    let environment = cluster.environment(&mut view).await?;
    drop(view);
    let outside = cluster.bundle(&console.db, &decision.fingerprint).await?;
    let approved = cluster.bundle(&console.db, &live.bundle).await?;
    // An edit that the scheduler refused, or hung on, is not what it would be moving from.
    let loadable = blockers(cluster, &approved, &outside, &environment).await.is_empty();
    let running = if loadable { &outside } else { &approved };
    let Rollback { bundle: wanted, departures } = way_back(cluster, running, &approved, &environment).await;
    let mut content = analyse(cluster, running, &wanted, &environment).await?;
    content.findings.differences = compute(move || wanted.differences_from(&outside)).await;

    let mut tx = console.db.write().await?;
    if require_undecided(&mut tx, cluster, &decision).await? != live {
        return Err(Error::conflict(MOVED));
    }
    let discarded =
        revisions::insert(&mut tx, cluster.id, outside_revision(actor, &decision, Origin::Discarded)).await?;
    let cause = Cause { purpose: Purpose::Revert, reverts: Some(discarded), undoes: None };
    let (title, reason) =
        (&format!("Revert an outside edit to revision {}", live.number), &with_departures(reason, &departures));
    restore(tx, cluster, actor, cause, Cover { title, reason, base: live.number, ..Cover::default() }, content).await
}

/// The live revision, if the store holds it and only the running scheduler differs.
async fn require_lost(db: &mut Connection, cluster: &Cluster, decision: &Reapplication) -> Result<Live> {
    let (live, seen) = current(db, cluster).await?;
    if live.number != decision.revision {
        return Err(Error::conflict(MOVED));
    }
    if seen.is_none_or(|seen| seen.outside_bundle.is_some()) {
        return Err(Error::conflict(
            "Applying again is for a scheduler that differs while the stored configuration is right. That is not so now.",
        ));
    }
    require_quiet(db, cluster).await?;
    Ok(live)
}

/// Starts a change that writes the live revision with another checksum, since a scheduler skips a file that it knows.
pub async fn apply_again(
    console: &Console,
    cluster: &Cluster,
    actor: &Actor,
    decision: Reapplication,
) -> Result<ChangeStatus> {
    actor.require_on(&cluster.name, Role::Approver)?;
    rules::require_writable(cluster)?;
    let reason = trimmed("reason", &decision.reason, 0..=MAX_PROSE)?;
    let live = require_lost(&mut *console.db.read().await?, cluster, &decision).await?;
    let environment = cluster.environment(&mut *console.db.read().await?).await?;
    let approved = cluster.bundle(&console.db, &live.bundle).await?;
    let stamped = Bundle { queues: cluster.parse(stamped(&approved.queues, live.number)).await, ..approved.clone() };
    let content = analyse(cluster, &approved, &stamped, &environment).await?;
    if !content.findings.differences.is_empty() {
        return Err(Error::conflict(
            "A comment at the end of this file would change its meaning. Submit an edit instead.",
        ));
    }

    let mut tx = console.db.write().await?;
    require_lost(&mut tx, cluster, &decision).await?;
    let cause = Cause { purpose: Purpose::ApplyAgain, ..Cause::ORDINARY };
    let title = &format!("Apply revision {} again", live.number);
    restore(tx, cluster, actor, cause, Cover { title, reason, base: live.number, ..Cover::default() }, content).await
}

/// The text with a last line of its own, which takes the place of that of an earlier time.
fn stamped(document: &Document, revision: RevisionId) -> String {
    let ([open, close], text) = (document.scheduler().comment_marks(), document.text());
    let start = format!("{open} Queuewright: applied again after revision");
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let kept = match text.trim_end().rsplit_once('\n') {
        Some((before, last)) if last.starts_with(&start) => &text[..=before.len()],
        _ => text,
    };
    let gap = if kept.ends_with('\n') { "" } else { line_end };
    format!("{kept}{gap}{}{line_end}", format!("{start} {revision} {close}").trim_end())
}

/// Submits and approves a change in one stroke.
async fn restore(
    mut tx: Transaction,
    cluster: &Cluster,
    actor: &Actor,
    cause: Cause,
    cover: Cover<'_>,
    mut content: Content,
) -> Result<ChangeStatus> {
    // Its values were approved before, dangers and all.
    content.findings.new_dangers.clear();
    let (author, title) = (actor.user.id, cover.title);
    let id = changes::insert(&mut tx, cluster.id, author, cause).await?;
    let change = changes::add_version(&mut tx, id, Cover { author, ..cover }, &content).await?;
    let mut change = changes::approve(&mut tx, &change, author, &cluster.target.address).await?;
    changes::advance(&mut tx, &mut change, ChangeState::InReview, actor.by(), EventKind::Proposed, title).await?;
    changes::advance(&mut tx, &mut change, ChangeState::Approved, actor.by(), EventKind::Approved, "").await?;
    tx.commit().await?;
    cluster.apply_now.notify_one();
    Ok(change.status())
}
