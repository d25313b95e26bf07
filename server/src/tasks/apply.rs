//! Carries out approved changes, one at a time for each cluster.
//!
//! Each step is stored before and after it runs, so starting an attempt and resuming one are the same thing.

use std::time::Duration;

use anyhow::{Context, Result};
use queuewright_schema::wire::{ChangeState, EventKind, StepState, Verification};
use tokio::time::{Instant, sleep};

use super::Stop;
use crate::{
    accounts::new_secret,
    connector::{Effect, Fault, FieldStatus, Progress, Push},
    console::{Cluster, Console},
    store::{
        Connection,
        attempts::{self, Attempt, StoredStep},
        audit::By,
        changes::{self, ChangeRecord},
        revisions,
    },
    workflow::{blockers, go_live, mark_outdated, rules},
};

/// While nothing is written, failing early costs nothing and tells people sooner.
const PATIENCE_BEFORE_WRITING: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Takes each change that is due as far as it goes, oldest first.
pub async fn run(console: &Console, cluster: &Cluster, stop: &Stop) -> Result<()> {
    let mut tried = Vec::new();
    while !stop.is_asked() {
        let open = changes::open(&mut *console.db.read().await?, cluster.id).await?;
        let next = match open.iter().find(|change| rules::holds_cluster(change.state)) {
            Some(holder) => Some(holder).filter(|holder| holder.state != ChangeState::NeedsAttention),
            None => open.iter().rfind(|change| {
                change.state == ChangeState::Approved
                    || change.state == ChangeState::Waiting && !tried.contains(&change.id)
            }),
        };
        let Some(change) = next else { break };
        tried.push(change.id);
        if let Some(mut apply) = Apply::take_up(console, cluster, change.clone()).await? {
            apply.carry_on(stop).await?;
            if apply.change.state != ChangeState::Waiting {
                cluster.poll_now.notify_one();
            }
        }
    }
    Ok(())
}

struct Apply<'a> {
    console: &'a Console,
    cluster: &'a Cluster,
    change: ChangeRecord,
    attempt: Attempt,
    push: Push,
}

impl<'a> Apply<'a> {
    /// Null if the change has moved on meanwhile, or may not be applied after all.
    async fn take_up(console: &'a Console, cluster: &'a Cluster, found: ChangeRecord) -> Result<Option<Self>> {
        let base = cluster.bundle(&console.db, &found.replaced_bundle).await?;
        let wanted = cluster.bundle(&console.db, &found.bundle).await?;
        let environment = cluster.environment(&mut *console.db.read().await?).await?;
        let starts = found.state == ChangeState::Approved;
        // The scheduler may have been upgraded since the review.
        let reviewed = starts && found.reverts.is_none();
        let blockers = if reviewed { blockers(cluster, &base, &wanted, &environment).await } else { Vec::new() };

        let mut tx = console.db.write().await?;
        let mut change = changes::get(&mut tx, found.id).await?;
        if (change.version, change.state) != (found.version, found.state) {
            return Ok(None);
        }
        let attempt = if !starts {
            Some(attempts::latest(&mut tx, &change).await?.context("the change has no attempt")?)
        } else if may_start(&mut tx, cluster, &mut change, blockers.first().map(|blocker| blocker.message.clone()))
            .await?
        {
            let marker = format!("change-{}-{}", change.id, &new_secret()[..12]);
            let attempt = attempts::insert(&mut tx, &change, &cluster.target.address, &marker).await?;
            attempts::add_steps(&mut tx, attempt.id, &cluster.connector.plan(&base.queues, &wanted.queues), false)
                .await?;
            changes::advance(&mut tx, &mut change, ChangeState::Applying, By::CONSOLE, EventKind::ApplyStarted, "")
                .await?;
            Some(attempt)
        } else {
            None
        };
        tx.commit().await?;
        Ok(attempt.map(|attempt| {
            let push = Push {
                base: base.queues,
                wanted: wanted.queues,
                base_documents: base.documents,
                wanted_documents: wanted.documents,
                environment,
                marker: attempt.marker.clone(),
                restores: change.reverts.is_some(),
            };
            Self { console, cluster, change, attempt, push }
        }))
    }

    async fn carry_on(&mut self, stop: &Stop) -> Result<()> {
        if let Some(obstacle) = self.obstacle().await? {
            let mut tx = self.console.db.write().await?;
            self.give_up(&mut tx, &obstacle).await?;
            return Ok(tx.commit().await?);
        }
        while !stop.is_asked() {
            let Some(step) = self.begin_next_step().await? else { break };
            let Some(result) = self.persevere(&step, stop).await? else { break };
            self.record(&step, result).await?;
            if !self.change.state.is_in_motion() {
                break;
            }
        }
        Ok(())
    }

    /// What has changed, while the attempt rested, that forbids going on.
    async fn obstacle(&self) -> Result<Option<String>> {
        let live = revisions::live(&mut *self.console.db.read().await?, self.cluster.id).await?;
        Ok(if self.attempt.address != self.cluster.target.address {
            Some(format!(
                "It was being applied to {}, and queuewright.toml now names another address.",
                self.attempt.address
            ))
        } else if self.attempt.undo_reason.is_none() && live.is_none_or(|live| live.bundle != self.change.base_bundle) {
            Some("Another revision went live while it waited.".to_owned())
        } else {
            rules::require_writable(self.cluster).err().map(|error| error.to_string())
        })
    }

    /// Marks the next step as running. If there is none, it ends the attempt.
    async fn begin_next_step(&mut self) -> Result<Option<StoredStep>> {
        let mut tx = self.console.db.write().await?;
        // Someone may have asked for a waiting change to be taken back.
        self.attempt = attempts::latest(&mut tx, &self.change).await?.context("the attempt is missing")?;
        let (id, undoing) = (self.attempt.id, self.attempt.undo_reason.is_some());
        if undoing && !attempts::steps(&mut tx, id).await?.iter().any(|step| step.undoes) {
            attempts::skip_remaining_steps(&mut tx, id).await?;
            attempts::add_steps(&mut tx, id, &self.cluster.connector.plan_undo(&self.push, &self.attempt.memo), true)
                .await?;
        }
        let steps = attempts::steps(&mut tx, id).await?;
        let next = steps.into_iter().find(|step| step.undoes == undoing && step.state != StepState::Done);
        match (&next, self.attempt.undo_reason.clone()) {
            // It goes on waiting, unless the step says otherwise.
            (Some(step), _) if self.change.state == ChangeState::Waiting && step.state == StepState::Running => {}
            (Some(step), _) => {
                attempts::set_step(&mut tx, id, step.position, StepState::Running, None).await?;
                let verifies = step.effect == Effect::Verifies && !undoing;
                self.change.state_detail = None;
                changes::set_state(
                    &mut tx,
                    &mut self.change,
                    if verifies { ChangeState::Verifying } else { ChangeState::Applying },
                )
                .await?;
            }
            (None, Some(reason)) => self.end(&mut tx, ChangeState::RolledBack, EventKind::RolledBack, &reason).await?,
            (None, None) => go_live(&mut tx, self.cluster, &mut self.change, &mut self.attempt).await?,
        }
        tx.commit().await?;
        Ok(next)
    }

    /// Runs a step until it has a result that trying again would not change. Null if told to stop first.
    async fn persevere(&mut self, step: &StoredStep, stop: &Stop) -> Result<Option<Result<Progress, Fault>>> {
        let (started, mut pause) = (Instant::now(), Duration::from_millis(100));
        let (mut written, mut shown) = (self.attempt.written, String::new());
        if step.effect == Effect::Writes && !written {
            // Should the process die now, the next one must assume that the write happened.
            self.attempt.written = true;
            self.note(step, None).await?;
        }
        loop {
            let result = self.cluster.connector.run(&step.action, &self.push, &mut self.attempt.memo).await;
            written |= step.effect == Effect::Writes
                && !matches!(result, Err(Fault::Unavailable(_) | Fault::Refused(_) | Fault::Moved));
            let patience = self.cluster.connector.patience();
            let patience = if written { patience } else { patience.min(PATIENCE_BEFORE_WRITING) };
            match &result {
                Ok(Progress::NotYet(message, _)) | Err(Fault::Unavailable(message) | Fault::Uncertain(message))
                    if started.elapsed() < patience =>
                {
                    if *message != shown {
                        shown.clone_from(message);
                        self.note(step, Some(message)).await?;
                    }
                }
                _ => {
                    self.attempt.written = written;
                    return Ok(Some(result));
                }
            }
            if stop.or(sleep(pause)).await.is_none() {
                return Ok(None);
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn note(&mut self, step: &StoredStep, message: Option<&str>) -> Result<()> {
        let mut tx = self.console.db.write().await?;
        self.save(&mut tx, step, StepState::Running, message).await?;
        Ok(tx.commit().await?)
    }

    async fn save(
        &mut self,
        db: &mut Connection,
        step: &StoredStep,
        state: StepState,
        message: Option<&str>,
    ) -> Result<()> {
        attempts::save(db, &self.attempt).await?;
        attempts::set_step(db, self.attempt.id, step.position, state, message.filter(|message| !message.is_empty()))
            .await
    }

    async fn record(&mut self, step: &StoredStep, result: Result<Progress, Fault>) -> Result<()> {
        let mut tx = self.console.db.write().await?;
        self.attempt.mismatches.clear();
        let (state, message) = match result {
            Ok(Progress::Done(message)) => (StepState::Done, message),
            Ok(Progress::Confirmed(message, fields)) => {
                let full = fields.iter().all(|field| field.status == FieldStatus::Confirmed);
                self.attempt.verification = Some(if full { Verification::Full } else { Verification::Partial });
                attempts::add_fields(&mut tx, self.attempt.id, &fields).await?;
                (StepState::Done, message)
            }
            Ok(Progress::Waiting(message)) => {
                if self.change.state != ChangeState::Waiting {
                    changes::advance(
                        &mut tx,
                        &mut self.change,
                        ChangeState::Waiting,
                        By::CONSOLE,
                        EventKind::Waiting,
                        &message,
                    )
                    .await?;
                }
                (StepState::Running, message)
            }
            Err(Fault::Refused(message)) if self.attempt.written && !step.undoes => {
                attempts::ask_undo(&mut tx, self.attempt.id, &message).await?;
                (StepState::Failed, message)
            }
            Ok(Progress::NotYet(message, mismatches)) => {
                self.attempt.mismatches = mismatches;
                self.give_up(&mut tx, &message).await?;
                (StepState::Failed, message)
            }
            Err(fault) => {
                self.give_up(&mut tx, &fault.to_string()).await?;
                (StepState::Failed, fault.to_string())
            }
        };
        if self.change.state == ChangeState::Waiting && state != StepState::Running {
            changes::set_state(&mut tx, &mut self.change, ChangeState::Applying).await?;
        }
        self.save(&mut tx, step, state, Some(&message)).await?;
        Ok(tx.commit().await?)
    }

    async fn give_up(&mut self, db: &mut Connection, why: &str) -> Result<()> {
        if self.attempt.written {
            return self.end(db, ChangeState::NeedsAttention, EventKind::NeedsAttention, why).await;
        }
        attempts::skip_remaining_steps(db, self.attempt.id).await?;
        self.end(db, ChangeState::Failed, EventKind::Failed, &format!("Nothing was written. {why}")).await
    }

    async fn end(&mut self, db: &mut Connection, state: ChangeState, event: EventKind, text: &str) -> Result<()> {
        attempts::set_outcome(db, self.attempt.id, Some(state)).await?;
        changes::advance(db, &mut self.change, state, By::CONSOLE, event, text).await
    }
}

/// Checks, in the transaction that starts an apply, all that its approval rested on. If not, the change is moved on.
async fn may_start(
    db: &mut Connection,
    cluster: &Cluster,
    change: &mut ChangeRecord,
    blocker: Option<String>,
) -> Result<bool> {
    let live = revisions::live(db, cluster.id).await?.context("the cluster has no live revision")?;
    if live.bundle != change.base_bundle {
        mark_outdated(db, change, live.number).await?;
    } else if !rules::is_approved(cluster, change) {
        let text = "The cluster's address or policy has changed since the approval, so it has to be approved again.";
        changes::advance(db, change, ChangeState::InReview, By::CONSOLE, EventKind::ReviewReopened, text).await?;
    } else if let Some(why) = rules::require_writable(cluster).err().map(|error| error.to_string()).or(blocker) {
        changes::advance(
            db,
            change,
            ChangeState::Failed,
            By::CONSOLE,
            EventKind::Failed,
            &format!("Nothing was written. {why}"),
        )
        .await?;
    } else {
        return Ok(true);
    }
    Ok(false)
}
