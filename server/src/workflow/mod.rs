//! A change's way from proposal to live revision. Each move commits together with its entry in the audit log.

mod analysis;
pub mod drift;
mod freeze;
pub mod gate;
pub mod impact;
pub mod policy;
pub mod proposals;
pub mod rebase;
pub mod review;
pub mod rules;
pub mod undo;
pub mod views;

use std::sync::Arc;

use jiff::SignedDuration;
use queuewright_schema::wire::{
    ChangeId, ChangeState, EventKind, Origin, ProblemCode, RevisionId, Timestamp, Verification,
};

pub use self::analysis::blockers;
use crate::{
    connector::FieldStatus,
    console::{Cluster, Console},
    error::{Error, Result},
    store::{
        Connection,
        attempts::{self, Attempt},
        audit::By,
        changes::{self, ChangeRecord, Purpose},
        clusters,
        follow_ups::{self, Settling},
        revisions::{self, Live, NewRevision},
    },
};

pub async fn find(console: &Console, db: &mut Connection, id: ChangeId) -> Result<(Arc<Cluster>, ChangeRecord)> {
    let change = changes::find(db, id).await?.ok_or_else(|| Error::not_found(format!("There is no change {id}.")))?;
    Ok((console.cluster(&change.cluster)?, change))
}

pub async fn live_revision(db: &mut Connection, cluster: &Cluster) -> Result<Live> {
    if let Some(live) = revisions::live(db, cluster.id).await? {
        return Ok(live);
    }
    let why = clusters::sighting(db, cluster.id).await?.and_then(|seen| seen.detail).unwrap_or_default();
    let detail = format!("The configuration of {} has not been read yet. {why}", cluster.name);
    Err(Error::new(ProblemCode::Unavailable, detail.trim_end()))
}

/// Records a new live revision. The apply task then carries the open changes over to it.
pub async fn promote(db: &mut Connection, cluster: &Cluster, new: NewRevision<'_>) -> anyhow::Result<RevisionId> {
    if new.origin != Origin::Reformatted {
        follow_ups::set_settling(db, cluster.id, None).await?;
    }
    let number = revisions::insert(db, cluster.id, new).await?;
    revisions::set_live(db, cluster.id, number).await?;
    Ok(number)
}

/// Ends an attempt by making its change the live revision.
pub async fn go_live(
    db: &mut Connection,
    cluster: &Cluster,
    change: &mut ChangeRecord,
    attempt: &mut Attempt,
) -> anyhow::Result<()> {
    let pushed = !attempts::steps(db, attempt.id).await?.is_empty();
    let verification =
        if pushed { *attempt.verification.get_or_insert(Verification::None) } else { Verification::None };
    attempts::save(db, attempt).await?;
    attempts::skip_remaining_steps(db, attempt.id).await?;
    attempts::set_outcome(db, attempt.id, Some(ChangeState::Live)).await?;
    let new = NewRevision {
        bundle: &change.bundle,
        title: &change.title,
        origin: Origin::Applied,
        author: Some(change.author_id),
        attempt: Some(attempt.id),
    };
    let number = promote(db, cluster, new).await?;
    change.revision = Some(number);
    let differences = changes::findings(db, change).await?.differences;
    revisions::index(db, cluster.id, number, &differences).await?;
    plan_follow_ups(db, change, verification).await?;
    let fields = attempts::fields(db, attempt.id).await?;
    let text = match verification {
        Verification::Full => format!("Revision {number} is confirmed in the running scheduler."),
        Verification::Partial if fields.iter().any(|field| field.status == FieldStatus::PendingRestart) => {
            format!("Revision {number} is running, but part of it takes effect only when the scheduler restarts.")
        }
        Verification::Partial => {
            format!("Revision {number} is running, but not every changed field could be confirmed.")
        }
        Verification::None if !pushed => format!("Revision {number} is current. It needs nothing of the scheduler."),
        Verification::None => format!("Revision {number} is written, not confirmed."),
    };
    changes::advance(db, change, ChangeState::Live, By::CONSOLE, EventKind::WentLive, &text).await
}

async fn plan_follow_ups(db: &mut Connection, change: &ChangeRecord, verification: Verification) -> anyhow::Result<()> {
    if verification != Verification::None && change.policy.settling_seconds > 0 {
        let until = Timestamp::now() + SignedDuration::from_secs(change.policy.settling_seconds.into());
        let settling = Settling { change_id: change.id, until, suspected_at: None };
        follow_ups::set_settling(db, change.cluster_id, Some(settling)).await?;
    }
    if let Some(at) = change.expires_at {
        follow_ups::add_expiry(db, change.cluster_id, change.id, at).await?;
    }
    let Some(undone) = change.undoes else { return Ok(()) };
    follow_ups::remove_expiry(db, undone).await?;
    let mut undone = changes::get(db, undone).await?;
    if change.purpose == Purpose::Rollback && undone.state == ChangeState::Live {
        let text = format!("Change {} has taken it back. {}", change.id, change.reason);
        changes::advance(db, &mut undone, ChangeState::RolledBack, By::CONSOLE, EventKind::RolledBack, &text).await?;
    }
    Ok(())
}
