//! A change's way from proposal to live revision. Each move commits together with its entry in the audit log.

mod analysis;
pub mod drift;
pub mod review;
pub mod rules;
pub mod views;

use queuewright_schema::wire::{ChangeState, EventKind, Origin, ProblemCode, RevisionId, Verification};

pub use self::analysis::blockers;
use crate::{
    console::Cluster,
    error::{Error, Result},
    store::{
        Connection,
        attempts::{self, Attempt},
        audit::By,
        changes::{self, ChangeRecord},
        clusters,
        revisions::{self, Live, NewRevision},
    },
};

pub async fn live_revision(db: &mut Connection, cluster: &Cluster) -> Result<Live> {
    if let Some(live) = revisions::live(db, cluster.id).await? {
        return Ok(live);
    }
    let why = clusters::sighting(db, cluster.id).await?.and_then(|seen| seen.detail).unwrap_or_default();
    let detail = format!("The configuration of {} has not been read yet. {why}", cluster.name);
    Err(Error::new(ProblemCode::Unavailable, detail.trim_end()))
}

/// Records a new live revision. Changes that rest on other content can then no longer be written.
pub async fn promote(db: &mut Connection, cluster: &Cluster, new: NewRevision<'_>) -> anyhow::Result<RevisionId> {
    let bundle = new.bundle;
    let number = revisions::insert(db, cluster.id, new).await?;
    revisions::set_live(db, cluster.id, number).await?;
    for mut change in changes::open(db, cluster.id).await? {
        let unwritten = matches!(change.state, ChangeState::InReview | ChangeState::Approved | ChangeState::Failed);
        if unwritten && change.base_bundle != bundle {
            mark_outdated(db, &mut change, number).await?;
        }
    }
    Ok(number)
}

pub async fn mark_outdated(db: &mut Connection, change: &mut ChangeRecord, live: RevisionId) -> anyhow::Result<()> {
    let text = format!(
        "It is based on revision {}, and revision {live} is live now. Nothing was written. Edit it to submit it on the new base.",
        change.base
    );
    changes::advance(db, change, ChangeState::NeedsRebase, By::CONSOLE, EventKind::BaseMoved, &text).await
}

/// Ends an attempt by making its change the live revision.
pub async fn go_live(
    db: &mut Connection,
    cluster: &Cluster,
    change: &mut ChangeRecord,
    attempt: &mut Attempt,
) -> anyhow::Result<()> {
    let verification = *attempt.verification.get_or_insert(Verification::None);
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
    let text = match verification {
        Verification::Full => format!("Revision {number} is confirmed in the running scheduler."),
        Verification::Partial => {
            format!("Revision {number} is running, but not every changed field could be confirmed.")
        }
        Verification::None => format!("Revision {number} is written, not confirmed."),
    };
    changes::advance(db, change, ChangeState::Live, By::CONSOLE, EventKind::WentLive, &text).await
}
