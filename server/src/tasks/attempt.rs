//! Takes one attempt at a change through its steps.
//!
//! Each step is stored before and after it runs, so starting an attempt and resuming one are the same thing.

use std::time::Duration;

use anyhow::{Context, Result};
use queuewright_schema::{
    diff,
    wire::{ChangeId, ChangeState, EventKind, StepState, Verification},
};
use tokio::time::{Instant, sleep};

use super::Stop;
use crate::{
    compute,
    connector::{Effect, Fault, FieldStatus, Progress, Push},
    console::{Cluster, Console},
    store::{
        Connection,
        attempts::{self, Attempt, StoredStep},
        audit::By,
        changes::{self, ChangeRecord},
    },
    workflow::{go_live, live_revision, rules, undo},
};

/// While nothing is written, failing early costs nothing and tells people sooner.
const PATIENCE_BEFORE_WRITING: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Apply<'a> {
    console: &'a Console,
    cluster: &'a Cluster,
    pub change: ChangeRecord,
    attempt: Attempt,
    push: Push,
}

impl<'a> Apply<'a> {
    /// Takes up the latest attempt at a change.
    pub async fn resume(console: &'a Console, cluster: &'a Cluster, id: ChangeId) -> Result<Self> {
        let mut view = console.db.read().await?;
        let change = changes::get(&mut view, id).await?;
        let attempt = attempts::latest(&mut view, &change).await?.context("the change has no attempt")?;
        let environment = cluster.environment(&mut view).await?;
        let live = live_revision(&mut view, cluster).await?;
        drop(view);
        let mut base = cluster.bundle(&console.db, &change.replaced_bundle).await?;
        let wanted = cluster.bundle(&console.db, &change.bundle).await?;
        if live.bundle != change.base_bundle {
            // Where another change has since made the same queues live, they are not this one's to take back.
            let (live, own) = (cluster.bundle(&console.db, &live.bundle).await?, wanted.queues.clone());
            base = compute(move || diff(&live.queues, &own).is_empty().then_some(live)).await.unwrap_or(base);
        }
        let push = Push {
            base: base.queues,
            wanted: wanted.queues,
            base_documents: base.documents,
            wanted_documents: wanted.documents,
            environment,
            marker: attempt.marker.clone(),
            restores: change.reverts.is_some(),
        };
        Ok(Self { console, cluster, change, attempt, push })
    }

    pub async fn carry_on(&mut self, stop: &Stop) -> Result<()> {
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
        let live = live_revision(&mut *self.console.db.read().await?, self.cluster).await?;
        Ok(if self.attempt.address != self.cluster.target.address {
            Some(format!(
                "It was being applied to {}, and queuewright.toml now names another address.",
                self.attempt.address
            ))
        } else if self.attempt.undo_reason.is_none() && live.bundle != self.change.base_bundle {
            let way_out = if self.attempt.written {
                "Choose “Roll back”, which leaves that revision as it is, and then “Edit” to submit this change on top of it. \
                 Other changes wait until it is rolled back."
            } else {
                "It is merged with that revision, and can then be tried again."
            };
            Some(format!("Revision {} went live while it waited, so its plan no longer holds. {way_out}", live.number))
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
        if undoing && !self.attempt.written && self.change.state == ChangeState::Waiting {
            let reason = self.attempt.undo_reason.clone().unwrap_or_default();
            self.give_up(&mut tx, &reason).await?;
            return Ok(tx.commit().await.map(|()| None)?);
        }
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
                && !matches!(
                    result,
                    Ok(Progress::HandedOver(_)) | Err(Fault::Unavailable(_) | Fault::Refused(_) | Fault::Moved)
                );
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
        let result = match result {
            Ok(Progress::NotYet(message, mismatches)) if !mismatches.is_empty() && !step.undoes => {
                match self.reason_to_leave().await? {
                    None => Err(Fault::Refused(message)),
                    Some(why) => Ok(Progress::NotYet(format!("{message} It was not rolled back: {why}"), mismatches)),
                }
            }
            other => other,
        };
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
            Ok(Progress::Waiting(message) | Progress::HandedOver(message)) => {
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

    /// Why a change that the scheduler has confirmed to differ is not taken back unasked.
    async fn reason_to_leave(&self) -> Result<Option<String>> {
        if !self.attempt.sound_before {
            return Ok(Some("the scheduler was not seen to match before it either.".to_owned()));
        }
        Ok(match undo::harmless(self.console, self.cluster, &self.change).await? {
            Ok(plan) if plan.departures.is_empty() => None,
            Ok(_) => Some("the old text alone would not restore the old values.".to_owned()),
            Err(why) => Some(why),
        })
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
