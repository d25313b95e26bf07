//! The Fair Scheduler. It has no API for its queues: a push writes the file, waits for the reload, and then looks.

pub(super) mod facts;

use std::time::Duration;

use async_trait::async_trait;
use queuewright_schema::{
    Document, Edit, Rollout, SchedulerKind,
    constraints::NodeFacts,
    count, diff,
    wire::{HealthSettings, Mismatch, SeenApplication, Target},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{POLLING, Yarn, compare::THE_QUEUE, now_in_millis, replies::Running};
use crate::{
    compute,
    connector::{
        Connector, Effect, Fault, Observation, PlannedStep, Progress, Push, Question, Sample, Stored, describe, done,
        recall,
    },
};

/// The scheduler looks every 10 s, and loads a file once it is 5 s old.
const RELOAD_MILLIS: i64 = 17_000;
/// It drops an idle queue that is no longer declared in the round after that, unless a rule keeps it in use.
const REMOVAL_MILLIS: i64 = RELOAD_MILLIS + 10_000;
/// By then it has had three chances, even with clocks that differ a little.
const REFUSAL_MILLIS: i64 = 45_000;

pub struct Fair(pub(super) Yarn);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Inspect,
    WriteEmptied,
    AwaitEmptied,
    Write,
    AwaitReload,
    Restore,
}

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// How the scheduler differed from the base before the push.
    drift: Vec<Mismatch>,
    /// The change is one that the scheduler shows, so there is no need to wait out the reload.
    shows: bool,
    written_at: i64,
    /// A command has loaded the file at once.
    reloaded: bool,
}

/// `wanted`, but with each parent that becomes a leaf still a parent. Doing both at once breaks the reload.
fn emptied(base: &Document, wanted: &Document) -> Option<Document> {
    let had_children = |path| base.model().find(path).is_some_and(|was| !was.children.is_empty());
    let turning =
        wanted.model().queues().filter(|node| !wanted.scheduler().is_parent(node) && had_children(&node.path));
    let edits: Vec<_> =
        turning.flat_map(|node| [Edit::set(node, "type", "parent"), Edit::unset(node, "maxAMShare")]).collect();
    (!edits.is_empty()).then(|| wanted.apply(&edits).ok())?
}

#[async_trait]
impl Connector for Fair {
    fn target(&self) -> Target {
        self.0.target()
    }

    fn rollout(&self) -> Rollout {
        Rollout::Planned
    }

    fn default_polling(&self) -> HealthSettings {
        POLLING
    }

    fn patience(&self) -> Duration {
        self.0.timeout + Duration::from_millis(REFUSAL_MILLIS.unsigned_abs())
    }

    async fn read(&self) -> Result<Stored, Fault> {
        self.0.files.stored().await
    }

    async fn rehearse_write(&self) -> Option<Result<(), Fault>> {
        self.0.files.rehearse().await
    }

    async fn observe(&self, question: Question<'_>) -> Option<Observation> {
        Some(self.0.observe(SchedulerKind::Fair, question, facts::compare).await)
    }

    async fn applications(&self, sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
        self.0.applications(sample).await
    }

    async fn nodes(&self, timeout: Duration) -> Result<Vec<NodeFacts>, Fault> {
        self.0.rest.nodes(timeout).await
    }

    fn plan(&self, base: &Document, wanted: &Document) -> Vec<PlannedStep> {
        let mut steps =
            vec![PlannedStep::new("Check that the file still holds the base", Effect::Checks, Action::Inspect)];
        if emptied(base, wanted).is_some() {
            steps.push(PlannedStep::new(
                "Remove the children of the parents that become leaves",
                Effect::Writes,
                Action::WriteEmptied,
            ));
            steps.push(PlannedStep::new(
                "Wait until the scheduler has reloaded the file",
                Effect::Checks,
                Action::AwaitEmptied,
            ));
        }
        steps.push(PlannedStep::new(format!("Write {}", self.0.files.address()), Effect::Writes, Action::Write));
        steps.push(PlannedStep::new(
            "Wait for the reload, and compare the running queues with the file",
            Effect::Verifies,
            Action::AwaitReload,
        ));
        steps
    }

    fn plan_undo(&self, _push: &Push, _memo: &Value) -> Vec<PlannedStep> {
        vec![PlannedStep::new(format!("Restore {}", self.0.files.address()), Effect::Writes, Action::Restore)]
    }

    async fn run(&self, action: &Value, push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        let mut kept: Memo = if memo.is_null() { Memo::default() } else { recall(memo)? };
        let progress = match recall(action)? {
            Action::Inspect => self.inspect(push, &mut kept).await,
            Action::WriteEmptied => {
                self.write(push, &emptied(&push.base, &push.wanted).unwrap_or(push.base.clone()), &mut kept).await
            }
            Action::AwaitEmptied if kept.is_loaded() => done(""),
            Action::AwaitEmptied => Ok(awaiting_reload()),
            Action::Write => self.write(push, &push.wanted, &mut kept).await,
            Action::AwaitReload => self.await_reload(push, &kept).await,
            Action::Restore => self.restore(push).await,
        };
        *memo = json!(kept);
        progress
    }
}

impl Memo {
    fn age(&self) -> i64 {
        now_in_millis() - self.written_at
    }

    fn is_loaded(&self) -> bool {
        self.reloaded || self.age() > RELOAD_MILLIS
    }
}

fn awaiting_reload() -> Progress {
    Progress::NotYet("The scheduler reloads the file within 15 s.".to_owned(), Vec::new())
}

impl Fair {
    /// The copies, if each is at some stage of this push.
    async fn own_copies(&self, push: &Push) -> Result<Vec<String>, Fault> {
        let (copies, between) = (self.0.files.copies().await?, emptied(&push.base, &push.wanted));
        let is_own =
            |copy: &String| [&push.base, &push.wanted].into_iter().chain(&between).any(|stage| stage.text() == copy);
        if copies.iter().all(is_own) { Ok(copies) } else { Err(Fault::Moved) }
    }

    async fn inspect(&self, push: &Push, memo: &mut Memo) -> Result<Progress, Fault> {
        self.own_copies(push).await?;
        let running = match self.0.rest.running(self.0.timeout).await {
            Err(fault) if push.restores => {
                return done(format!("{fault} It has run this file before, so the revert goes ahead."));
            }
            running => running?,
        };
        let push = push.clone();
        (memo.drift, memo.shows) = compute(move || {
            let drift = facts::compare(&push.base, &push.environment, &running).mismatches;
            let mut ahead = facts::compare_change(&push, &running);
            ahead.excuse(&drift);
            (drift, !ahead.mismatches.is_empty())
        })
        .await;
        done("")
    }

    async fn write(&self, push: &Push, stage: &Document, memo: &mut Memo) -> Result<Progress, Fault> {
        self.0.files.write(&self.own_copies(push).await?, stage.text()).await?;
        memo.written_at = now_in_millis();
        // The scheduler finds the file by itself, so a command that fails only costs time.
        let reloaded = self.0.files.reload("").await;
        memo.reloaded = matches!(reloaded, Ok(true));
        done(
            reloaded
                .err()
                .map(|fault| format!("{fault} The scheduler will find the file by itself."))
                .unwrap_or_default(),
        )
    }

    async fn await_reload(&self, push: &Push, memo: &Memo) -> Result<Progress, Fault> {
        if !memo.shows && !memo.is_loaded() {
            return Ok(awaiting_reload());
        }
        let running = self.0.rest.running(self.0.timeout).await?;
        let (own, drift, age, is_loaded) = (push.clone(), memo.drift.clone(), memo.age(), memo.is_loaded());
        let progress = compute(move || judge(&own, &running, &drift, age, is_loaded)).await;
        if !matches!(progress, Ok(Progress::NotYet(..))) {
            // What the scheduler has loaded may be someone else's later write.
            self.own_copies(push).await?;
        }
        progress
    }

    /// A file that the scheduler has refused would stop its next start, so it cannot stay.
    async fn restore(&self, push: &Push) -> Result<Progress, Fault> {
        let copies = match self.own_copies(push).await {
            Err(Fault::Moved) => return done("Someone else has edited the file since, so it was left alone."),
            copies => copies?,
        };
        let changed = self.0.files.write(&copies, push.base.text()).await?;
        let at_once = changed && self.0.files.reload("").await.unwrap_or(false);
        done(if changed && !at_once { "The scheduler reloads it within 15 s." } else { "" })
    }
}

fn judge(push: &Push, running: &Running, drift: &[Mismatch], age: i64, is_loaded: bool) -> Result<Progress, Fault> {
    let mut comparison = facts::compare_change(push, running);
    comparison.excuse(drift);
    let is_leaving = |path: &str| {
        running.get(path).is_some_and(|queue| queue.live.applications == 0) && push.wanted.model().find(path).is_none()
    };
    if comparison.mismatches.is_empty()
        && age < REMOVAL_MILLIS
        && push.base.model().queues().any(|node| is_leaving(&node.path))
    {
        return Ok(Progress::NotYet("The scheduler drops removed queues within 10 s.".to_owned(), Vec::new()));
    }
    if comparison.mismatches.is_empty() {
        let message = format!("Compared {} queues.", push.wanted.model().queues().count());
        return Ok(Progress::Confirmed(message, comparison.outcomes(&diff(&push.base, &push.wanted), |_, _| false)));
    }
    if !is_loaded {
        return Ok(awaiting_reload());
    }
    // A queue changes its kind only once it is idle.
    let converting = comparison.mismatches.iter().filter(|mismatch| mismatch.field == THE_QUEUE);
    let busy = converting
        .filter_map(|mismatch| running.get(mismatch.queue.as_deref()?))
        .find(|queue| queue.live.applications > 0);
    if let Some(queue) = busy {
        let left = count(queue.live.applications, "application");
        return Ok(Progress::Waiting(format!(
            "{} changes its kind once it is idle. It still has {left}.",
            queue.live.path
        )));
    }
    let mut unchanged =
        facts::compare_change(&Push { base: push.wanted.clone(), wanted: push.base.clone(), ..push.clone() }, running);
    unchanged.excuse(drift);
    let differences = describe(&comparison.mismatches);
    let about_to_convert = comparison.absent().iter().any(|absent| absent.found != "missing");
    if unchanged.mismatches.is_empty() && age > REFUSAL_MILLIS && !about_to_convert {
        return Err(Fault::Refused(format!(
            "The scheduler has not loaded the file: {differences}. Its log has the reason, after “Failed to reload”; if it \
             has none, it reads another file, or its clock is ahead of the file's."
        )));
    }
    Ok(Progress::NotYet(format!("The file is written, but {differences}."), comparison.mismatches))
}
