//! The steps of a push to YuniKorn, and of taking one back.

use std::time::Duration;

use queuewright_schema::{
    Document, Documents, SchedulerKind, diff,
    settings::{self, Alterations},
    yunikorn::{checksum, settings::MARKER},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Yunikorn,
    compare::compare,
    maps::{CONFIGS, Maps, Slots},
    rest::{Loaded, RestError},
};
use crate::{
    compute,
    connector::{Effect, Fault, FieldOutcome, FieldStatus, PlannedStep, Progress, Push, describe, done, recall},
};

/// The scheduler shows new settings a moment before new queues, so one read cannot prove a refusal.
const SECOND_LOOK: Duration = Duration::from_millis(750);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Validate,
    Inspect,
    Write,
    AwaitChecksum,
    CompareTree,
    Restore,
    AwaitRestored,
}

/// What the ConfigMap held before the push.
#[derive(Serialize, Deserialize)]
struct Before {
    key: String,
    slots: Slots,
}

pub fn plan() -> Vec<PlannedStep> {
    vec![
        PlannedStep::new("Ask the scheduler to validate the file", Effect::Checks, Action::Validate),
        PlannedStep::new("Check that the ConfigMap still holds the base", Effect::Checks, Action::Inspect),
        PlannedStep::new(format!("Write {CONFIGS}"), Effect::Writes, Action::Write),
        PlannedStep::new("Wait until the scheduler has loaded it", Effect::Verifies, Action::AwaitChecksum),
        PlannedStep::new("Compare the running queues with the file", Effect::Verifies, Action::CompareTree),
    ]
}

pub fn plan_undo() -> Vec<PlannedStep> {
    vec![
        PlannedStep::new(format!("Restore {CONFIGS}"), Effect::Writes, Action::Restore),
        PlannedStep::new("Look at what the scheduler runs", Effect::Verifies, Action::AwaitRestored),
    ]
}

fn has_seen(loaded: &Loaded, push: &Push) -> bool {
    loaded.extra.get(MARKER) == Some(&push.marker)
}

fn altered_settings(push: &Push) -> Alterations {
    push.wanted_documents.settings().alterations_from(&push.base_documents.settings())
}

/// What the push makes of the ConfigMap.
fn wanted_slots(maps: &Maps, key: &str, push: &Push) -> Slots {
    let slots =
        Slots { marker: Some(push.marker.clone()), settings: push.wanted_documents.settings(), ..maps.slots(key) };
    // A change of settings alone leaves the queues where they are, which may be with Helm.
    if push.wanted.text() == push.base.text() && !altered_settings(push).is_empty() {
        return slots;
    }
    maps.with(key, &slots).slots_for(key, push.wanted.text(), &push.marker)
}

/// The scheduler echoes every key that it has received, whether or not that has an effect.
fn setting_outcome(key: String) -> FieldOutcome {
    let status = match settings::field(SchedulerKind::Yunikorn, &key) {
        Some(field) if field.needs_restart => FieldStatus::PendingRestart,
        Some(_) if !key.starts_with("admissionController.") => FieldStatus::Confirmed,
        _ => FieldStatus::NotShown,
    };
    FieldOutcome { queue: None, field: key, status }
}

fn holds(maps: &Maps, key: &str, queues: &Document, documents: &Documents) -> bool {
    maps.text(key) == queues.text() && maps.settings() == documents.settings()
}

/// Stands in for the write where a GitOps tool would undo ours.
fn await_sync(maps: &Maps, key: &str, tool: &str, push: &Push) -> Result<Progress, Fault> {
    if holds(maps, key, &push.wanted, &push.wanted_documents) {
        return done(format!("{tool} has delivered the approved file."));
    }
    if ![push.base.text(), push.wanted.text()].contains(&maps.text(key).as_str()) {
        return Err(Fault::Moved);
    }
    let settings = if altered_settings(push).is_empty() { "" } else { ", with the altered settings" };
    Ok(Progress::HandedOver(format!(
        "{tool} owns {key} in {CONFIGS}. Download the approved file and commit it unchanged{settings}. The apply goes on \
         when it arrives."
    )))
}

impl Yunikorn {
    pub(super) async fn take_step(&self, action: Action, push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        match action {
            Action::Validate => self.validate(push).await,
            Action::Inspect => self.inspect(push, memo).await,
            Action::Write => self.write(push, &recall(memo)?).await,
            Action::AwaitChecksum => self.await_checksum(push, &recall(memo)?).await,
            Action::CompareTree => self.compare_tree(push).await,
            Action::Restore => self.restore(push, &recall(memo)?).await,
            Action::AwaitRestored => self.await_restored(push).await,
        }
    }

    async fn validate(&self, push: &Push) -> Result<Progress, Fault> {
        // A deadlocked scheduler still validates, but could not take the push.
        let verdict = async {
            self.rest.loaded(self.timeout).await.and(self.rest.validate(push.wanted.text(), self.timeout).await)
        };
        match verdict.await {
            Ok(verdict) if verdict.allowed => done(""),
            Ok(verdict) => Err(Fault::Refused(format!("The scheduler refuses the file: {}", verdict.reason))),
            Err(error) if push.restores => {
                done(format!("{error} It has run this file before, so the revert goes ahead."))
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn inspect(&self, push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        let maps = self.kubernetes.read().await?;
        let key = maps.queue_key(self.policy_group.as_deref());
        let has_arrived = maps.gitops_owner(&key).is_some() && holds(&maps, &key, &push.wanted, &push.wanted_documents);
        if !has_arrived && !holds(&maps, &key, &push.base, &push.base_documents) {
            return Err(Fault::Moved);
        }
        let after = maps.with(&key, &wanted_slots(&maps, &key, push));
        if !after.fits() {
            return Err(Fault::Refused(format!("Even gzipped, the file does not fit into the 1 MiB of {CONFIGS}.")));
        }
        let mut altered = altered_settings(push).into_iter();
        let hidden = altered.find(|(name, value)| value.is_some() && after.value(name) != *value).map(|(name, _)| name);
        if let Some(hidden) = hidden.or_else(|| (after.text(&key) != push.wanted.text()).then(|| key.clone())) {
            return Err(Fault::Refused(format!(
                "Another binary key of {CONFIGS} hides {hidden} from the scheduler. Remove that key."
            )));
        }
        *memo = json!(Before { slots: maps.slots(&key), key });
        done("")
    }

    async fn write(&self, push: &Push, Before { key, slots }: &Before) -> Result<Progress, Fault> {
        let maps = self.kubernetes.read().await?;
        if let Some(tool) = maps.gitops_owner(key).filter(|_| push.wanted != push.base) {
            return await_sync(&maps, key, tool, push);
        }
        let now = maps.slots(key);
        if now.marker.as_ref() == Some(&push.marker) && maps.text(key) == push.wanted.text() {
            return done("It had already been written.");
        }
        if now != *slots || maps.text(key) != push.base.text() {
            return Err(Fault::Moved);
        }
        let new = wanted_slots(&maps, key, push);
        self.kubernetes.write(&maps, key, &new).await?;
        if (&new.plain, &new.gzipped) == (&now.plain, &now.gzipped) {
            return done("The queues were left as they are.");
        }
        done(format!("Stored as {key}{}.", if new.gzipped.is_some() { ".gz" } else { "" }))
    }

    async fn await_checksum(&self, push: &Push, before: &Before) -> Result<Progress, Fault> {
        let (wanted, altered) = (checksum(push.wanted.text()), altered_settings(push));
        for pause in [Duration::ZERO, SECOND_LOOK] {
            tokio::time::sleep(pause).await;
            let loaded = self.rest.loaded(self.timeout).await.map_err(|error| match error {
                RestError::TimedOut(_) => {
                    Fault::Unavailable(format!("{error} It may be deadlocked, and then needs a restart."))
                }
                error => error.into(),
            })?;
            let is_echoed = |(name, value): (&String, &Option<String>)| loaded.extra.get(name) == value.as_ref();
            let has_settings = has_seen(&loaded, push) || altered.iter().all(is_echoed);
            if loaded.checksum.as_ref() == Some(&wanted) && has_settings {
                return done(format!("Checksum {}.", &wanted[..12]));
            }
            if !has_seen(&loaded, push) || loaded.checksum.is_none() {
                let message = "The ConfigMap is written, but the scheduler has not seen it. If that lasts, its hot refresh is off, \
                    a service.* or kubernetes.* setting does not parse, or it runs in another namespace.";
                return Ok(Progress::NotYet(message.to_owned(), Vec::new()));
            }
        }
        // Someone else's later write may be what it has loaded.
        if self.kubernetes.read().await?.text(&before.key) != push.wanted.text() {
            return Err(Fault::Moved);
        }
        Err(Fault::Refused(format!(
            "The scheduler saw the update and kept its old queues. Its log has the reason, after “reload configuration failed”; \
             if it has none, it was started with another policy group than that of {}.",
            before.key
        )))
    }

    async fn compare_tree(&self, push: &Push) -> Result<Progress, Fault> {
        let (running, push) = (self.rest.partitions(self.timeout).await?, push.clone());
        let progress = compute(move || {
            let comparison = compare(&push.wanted, &push.environment, &running);
            let mismatches = comparison.mismatches();
            if !mismatches.is_empty() {
                return Progress::NotYet(
                    format!("The scheduler has loaded the file, but {}.", describe(&mismatches)),
                    mismatches,
                );
            }
            let message = format!("Compared {} queues.", push.wanted.model().queues().count());
            let mut outcomes = comparison.outcomes(&diff(&push.base, &push.wanted));
            outcomes.extend(altered_settings(&push).into_keys().map(setting_outcome));
            Progress::Confirmed(message, outcomes)
        });
        Ok(progress.await)
    }

    /// A file that the scheduler has refused would stop it at its next start, so it cannot stay.
    async fn restore(&self, push: &Push, Before { key, slots }: &Before) -> Result<Progress, Fault> {
        let maps = self.kubernetes.read().await?;
        if maps.slots(key) == *slots {
            return done("It is as it was.");
        }
        if maps.text(key) != push.wanted.text() {
            return done("Someone else has edited the queues since, so they were left alone.");
        }
        if let Some(tool) = maps.gitops_owner(key).filter(|_| push.wanted != push.base) {
            return Ok(Progress::HandedOver(format!(
                "{tool} owns {key}. Revert the commit, and the rollback goes on."
            )));
        }
        // A setting that someone else has edited since stays theirs.
        let (held, ours) = (maps.settings(), altered_settings(push));
        let mut undo = slots.settings.alterations_from(&held);
        undo.retain(|name, _| ours.get(name).is_some_and(|written| written.as_deref() == held.get(name)));
        self.kubernetes.write(&maps, key, &Slots { settings: held.altered(&undo), ..slots.clone() }).await?;
        done("")
    }

    /// Only reports, since nothing more can be undone. What still differs shows as drift.
    async fn await_restored(&self, push: &Push) -> Result<Progress, Fault> {
        let mut loaded = self.rest.loaded(self.timeout).await;
        for _ in 0..4 {
            if loaded.as_ref().is_ok_and(|loaded| has_seen(loaded, push)) {
                tokio::time::sleep(SECOND_LOOK).await;
                loaded = self.rest.loaded(self.timeout).await;
            }
        }
        match loaded {
            Ok(loaded) if loaded.checksum == Some(checksum(push.base.text())) => {
                let (running, push) = (self.rest.partitions(self.timeout).await?, push.clone());
                let mismatches = compute(move || compare(&push.base, &push.environment, &running).mismatches()).await;
                match mismatches.is_empty() {
                    true => done("It runs the previous file, and its queues match."),
                    false => done(format!("It has loaded the previous file, but {}.", describe(&mismatches))),
                }
            }
            Ok(_) => done("It does not report the previous file's checksum."),
            Err(error) => done(error.to_string()),
        }
    }
}
