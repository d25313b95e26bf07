//! What people decide about a change. Nothing here touches a cluster.

use anyhow::Context;
use queuewright_schema::{
    impact::Consequence,
    wire::{Action, ChangeId, ChangeState, ChangeStatus, Decision, EventKind},
};

use super::{blockers, find, go_live, impact, live_revision, proposals::check_times, rules, undo::Plan};
use crate::{
    accounts::Actor,
    console::{Cluster, Console},
    error::{Error, MAX_PROSE, Result, trimmed},
    store::{
        Connection,
        attempts::{self, Attempt},
        changes::{self, ChangeRecord, Purpose},
    },
};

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
    let admit = |cluster: &Cluster, change: &ChangeRecord| {
        rules::permit(cluster, change, actor, action)?;
        if decision.version == change.version {
            return Ok(());
        }
        Err(Error::conflict(format!(
            "Change {id} is at version {}, not {}. Look at it again.",
            change.version, decision.version
        )))
    };
    let (cluster, seen) = find(console, &mut *console.db.read().await?, id).await?;
    admit(&cluster, &seen)?;
    let what = if action == Action::Override { "reason, which goes in `comment`," } else { "comment" };
    let comment = trimmed(what, &decision.comment, usize::from(action.needs_comment())..=MAX_PROSE)?;
    let lets_go = matches!(action, Action::Approve | Action::Apply);
    if decision.at.is_some() && !lets_go {
        return Err(Error::invalid("Only `approve` and `apply` take a time."));
    }
    decision.at.map_or(Ok(()), |at| check_times(Some(at), seen.expires_at))?;
    let consequences = if lets_go { impact::of(console, &cluster, &seen).await?.consequences } else { Vec::new() };
    let detour = if action == Action::RollBack { plan_roll_back(console, &cluster, &seen).await? } else { None };

    let mut tx = console.db.write().await?;
    let (cluster, change) = find(console, &mut tx, id).await?;
    admit(&cluster, &change)?;
    require_live_base(&mut tx, &cluster, &change, action).await?;
    if lets_go {
        changes::accept_harms(&mut tx, id, consequences.iter().filter_map(Consequence::harm)).await?;
    }
    let mut verdict = Verdict { db: &mut tx, cluster: &cluster, actor, change, comment };
    verdict.carry_out(action, &decision, detour).await?;
    let status = verdict.change.status();
    tx.commit().await?;
    if status.state == ChangeState::Live {
        cluster.poll_now.notify_one();
    }
    cluster.apply_now.notify_one();
    Ok(status)
}

/// A written change that another has overtaken must not go on to be live.
pub(super) async fn require_live_base(
    db: &mut Connection,
    cluster: &Cluster,
    change: &ChangeRecord,
    action: Action,
) -> Result<()> {
    let goes_on = match action {
        Action::Accept => true,
        Action::Retry if change.state != ChangeState::Failed => {
            attempts::latest(db, change).await?.is_some_and(|attempt| attempt.undo_reason.is_none())
        }
        _ => false,
    };
    if goes_on && live_revision(db, cluster).await?.bundle != change.base_bundle {
        return Err(Error::conflict("Another revision has gone live meanwhile, so it can only be rolled back."));
    }
    Ok(())
}

/// One person's decision, in the transaction that records it.
struct Verdict<'a> {
    db: &'a mut Connection,
    cluster: &'a Cluster,
    actor: &'a Actor,
    change: ChangeRecord,
    comment: &'a str,
}

impl Verdict<'_> {
    async fn carry_out(&mut self, action: Action, decision: &Decision, detour: Option<Plan>) -> Result<()> {
        let (clearance, address) = (&mut self.change.clearance, &self.cluster.target.address);
        let (state, event) = match action {
            Action::Approve => {
                self.change = changes::approve(self.db, &self.change, self.actor.user.id, address).await?;
                self.change.clearance.apply_at = decision.at.or(self.change.clearance.apply_at);
                (rules::state_under_review(self.cluster, &self.change), EventKind::Approved)
            }
            Action::Apply => {
                (clearance.released, clearance.apply_at) = (true, decision.at);
                (ChangeState::Approved, EventKind::Released)
            }
            Action::Override => {
                (clearance.apply_at, clearance.waived_for) = (None, Some(address.clone()));
                clearance.override_reason = Some(self.comment.to_owned());
                (ChangeState::Approved, EventKind::Overridden)
            }
            Action::RequestChanges => (ChangeState::Draft, EventKind::ChangesRequested),
            Action::Reject => (ChangeState::Rejected, EventKind::Rejected),
            Action::Withdraw => (ChangeState::Withdrawn, EventKind::Withdrawn),
            Action::Retry if self.change.state == ChangeState::Failed => {
                clearance.recalled = false;
                (ChangeState::Approved, EventKind::Retried)
            }
            Action::Retry => {
                let attempt = self.attempt().await?;
                attempts::set_outcome(self.db, attempt.id, None).await?;
                (ChangeState::Applying, EventKind::Retried)
            }
            Action::RollBack => return self.roll_back(detour).await,
            Action::Accept => return self.take_as_live(EventKind::Accepted).await,
            Action::Edit | Action::Comment => return Err(anyhow::anyhow!("{action:?} is no decision").into()),
        };
        self.record(state, event).await
    }

    async fn record(&mut self, state: ChangeState, event: EventKind) -> Result<()> {
        changes::save_clearance(self.db, &self.change).await?;
        Ok(changes::advance(self.db, &mut self.change, state, self.actor.by(), event, self.comment).await?)
    }

    async fn attempt(&mut self) -> Result<Attempt> {
        Ok(attempts::latest(self.db, &self.change).await?.context("the change has no attempt")?)
    }

    async fn take_as_live(&mut self, event: EventKind) -> Result<()> {
        let mut attempt = self.attempt().await?;
        self.record(ChangeState::Live, event).await?;
        Ok(go_live(self.db, self.cluster, &mut self.change, &mut attempt).await?)
    }

    async fn roll_back(&mut self, detour: Option<Plan>) -> Result<()> {
        let reason = format!("{} asked for it to be taken back.", self.actor.user.name);
        if let Some(plan) = detour {
            require_live_base(self.db, self.cluster, &self.change, Action::Accept).await?;
            self.take_as_live(EventKind::RollBackRequested).await?;
            plan.submit(self.db, self.cluster, &self.change, Purpose::Rollback, &reason).await?;
            return Ok(());
        }
        let attempt = self.attempt().await?;
        attempts::ask_undo(self.db, attempt.id, &reason).await?;
        attempts::set_outcome(self.db, attempt.id, None).await?;
        self.change.clearance.recalled = true;
        // One that waits does not hold the cluster, and must not take it from another.
        let state =
            if self.change.state == ChangeState::Waiting { ChangeState::Waiting } else { ChangeState::Applying };
        self.record(state, EventKind::RollBackRequested).await
    }
}

/// The change that has to do it, where the scheduler has loaded this one and the old text would not bring the old
/// values back. Refuses a way back that the scheduler would not survive.
async fn plan_roll_back(console: &Console, cluster: &Cluster, change: &ChangeRecord) -> Result<Option<Plan>> {
    let mut view = console.db.read().await?;
    let attempt = attempts::latest(&mut view, change).await?.context("the change has no attempt")?;
    let live = live_revision(&mut view, cluster).await?;
    let is_latest = live.bundle == change.base_bundle;
    let environment = cluster.environment(&mut view).await?;
    drop(view);
    if !attempt.written {
        return Ok(None);
    }
    if is_latest && !attempt.mismatches.is_empty() && attempt.undo_reason.is_none() {
        let plan = Plan::of(console, cluster, change).await?;
        return Ok((!plan.departures.is_empty()).then_some(plan));
    }
    let written = cluster.bundle(&console.db, &change.bundle).await?;
    let before = cluster.bundle(&console.db, &change.replaced_bundle).await?;
    // Another change has stored its own queues since. They are left alone, so the scheduler has no way back to survive.
    if !is_latest && cluster.bundle(&console.db, &live.bundle).await?.queues != before.queues {
        return Ok(None);
    }
    match blockers(cluster, &written, &before, &environment).await.first() {
        Some(blocker) => Err(Error::conflict(format!("It cannot be rolled back safely. {}", blocker.message))),
        None => Ok(None),
    }
}
