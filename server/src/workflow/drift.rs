//! Drift is only ever reported. An approver then adopts the outside edit or reverts it.

use queuewright_schema::{
    locks,
    wire::{
        ChangeState, ChangeStatus, Drift, DriftDecision, EventKind, Origin, OutsideEdit, Revision, Role, SyncState,
    },
};

use super::{
    analysis::{analyse, blockers},
    live_revision, promote, rules,
};
use crate::{
    accounts::Actor,
    compute,
    console::{Cluster, Console},
    error::{Error, MAX_PROSE, Result, trimmed},
    store::{
        Connection,
        audit::{self, Subject},
        changes::{self, NewVersion},
        clusters::{self, Sighting},
        revisions::{self, Live, NewRevision},
    },
};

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
        let environment = seen.environment.unwrap_or_else(|| cluster.assumed_environment());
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
    let open = changes::open(db, cluster.id).await?;
    let reverting = || open.iter().find(|change| change.reverts.is_some() && change.state == ChangeState::Approved);
    match rules::unsettled(&open).or_else(reverting) {
        Some(change) => Err(Error::conflict(format!("Change {} has to be settled first.", change.id))),
        None => Ok(live),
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
    if let Some(locked) = locks::check(cluster.kind(), &cluster.entry.locks(), &differences).first() {
        return Err(Error::conflict(format!("The outside edit can only be reverted. {}", locked.message)));
    }

    let mut tx = console.db.write().await?;
    require_undecided(&mut tx, cluster, &decision).await?;
    let number = promote(&mut tx, cluster, outside_revision(actor, &decision, Origin::Adopted)).await?;
    let detail = format!("As revision {number}. {reason}");
    audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "drift_adopted", detail.trim_end()).await?;
    let revision = revisions::get(&mut tx, cluster.id, number).await?;
    tx.commit().await?;
    cluster.poll_now.notify_one();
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
    let mut findings = analyse(cluster, if loadable { &outside } else { &approved }, &approved, &environment).await?;
    findings.differences = compute(move || approved.differences_from(&outside)).await;

    let mut tx = console.db.write().await?;
    if require_undecided(&mut tx, cluster, &decision).await? != live {
        return Err(Error::conflict("The live revision has just changed. Look at the drift again."));
    }
    let discarded =
        revisions::insert(&mut tx, cluster.id, outside_revision(actor, &decision, Origin::Discarded)).await?;
    let id = changes::insert(&mut tx, cluster.id, actor.user.id, Some(discarded)).await?;
    let title = format!("Revert an outside edit to revision {}", live.number);
    let version = NewVersion {
        author: actor.user.id,
        title: &title,
        reason,
        base: live.number,
        bundle: &live.bundle,
        danger_reason: None,
        findings: &findings,
    };
    let change = changes::add_version(&mut tx, id, version).await?;
    let mut change = changes::approve(&mut tx, &change, actor.user.id, &cluster.target.address).await?;
    changes::advance(&mut tx, &mut change, ChangeState::InReview, actor.by(), EventKind::Proposed, &title).await?;
    changes::advance(&mut tx, &mut change, ChangeState::Approved, actor.by(), EventKind::Approved, "").await?;
    tx.commit().await?;
    cluster.apply_now.notify_one();
    Ok(change.status())
}
