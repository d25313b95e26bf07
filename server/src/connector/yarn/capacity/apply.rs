//! The steps of a push to the Capacity Scheduler, and of taking a push back.

use std::collections::BTreeSet;

use queuewright_schema::{NodeKind, count, diff, lineage, wire::Mismatch};
use serde::{Deserialize, Serialize};

use super::{
    Capacity, facts,
    plan::{Action, Direction, Transition},
    states::{Layered, RUNNING, STOPPED},
    store::{Form, Held, key_changes},
};
use crate::{
    compute,
    connector::{
        Fault, Progress, Push, describe, done,
        yarn::{compare::THE_QUEUE, now_in_millis},
    },
};

/// While a queue drains, the ResourceManager rests this many times as long as a look at it took.
const REST_WHILE_DRAINING: i64 = 4;

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// Whoever stopped these meant it, so undoing the push does not start them.
    pub stopped_before: BTreeSet<String>,
    /// How the scheduler differed from the base before the push.
    pub drift: Vec<Mismatch>,
    /// When to look at a drain again, and what was seen last.
    next_look: Option<(i64, String)>,
}

/// Without the states of an earlier apply, which an outside edit that is being reverted may hold.
fn bare(push: &Push) -> Result<Push, Fault> {
    Ok(Push {
        base: Layered::of(push.base.clone())?.meant,
        wanted: Layered::of(push.wanted.clone())?.meant,
        ..push.clone()
    })
}

/// `from`, with the queues that have to drain stopped.
fn stopping(held: &Held, transition: Transition, own: &str) -> Layered {
    let mut layered = held.layered().for_others(transition.from, own);
    let model = transition.from.model();
    for top in transition.to_drain() {
        // Stopping passes down, but a queue below that says `RUNNING` would be refused.
        for node in
            model.nodes()[model.subtree(top)].iter().filter(|node| node.id == top.id || node.field("state").is_some())
        {
            layered.set(&node.path, STOPPED, own);
        }
    }
    layered
}

impl Capacity {
    pub(super) async fn take_step(&self, action: Action, push: &Push, memo: &mut Memo) -> Result<Progress, Fault> {
        let push = &bare(push)?;
        match action {
            Action::Inspect => self.inspect(push, memo).await,
            Action::Stop(direction) => self.stop(push, direction, memo).await,
            Action::Drain(direction) => self.drain(push, direction, memo).await,
            Action::Write(direction) => self.write(push, direction, memo).await,
            Action::Compare => self.compare(push, memo).await,
            Action::Restore => done(self.restore(push, memo, false).await?),
        }
    }

    async fn inspect(&self, push: &Push, memo: &mut Memo) -> Result<Progress, Fault> {
        let held = self.held().await?;
        if !held.is_among(&[&push.base, &push.wanted]).await {
            return Err(Fault::Moved);
        }
        if matches!(held.form, Form::Keys(_)) {
            key_changes(&held.layered().meant, &push.wanted)?;
        }
        let (running, push) = (self.yarn.rest.running(self.yarn.timeout).await?, push.clone());
        let stopped = running.queues.iter().filter(|queue| !queue.is_running());
        memo.stopped_before = stopped.map(|queue| queue.live.path.clone()).collect();
        memo.drift = compute(move || facts::compare(&push.base, &push.environment, &running).mismatches).await;
        done(if matches!(held.form, Form::Keys(_)) { "It has the mutation API." } else { "It reads a file." })
    }

    /// The store, if it stands at either end of the transition. Going back, anything else is left alone.
    async fn held_for(&self, push: &Push, direction: Direction) -> Result<Option<Held>, Fault> {
        let held = self.held().await?;
        match (held.is_among(&[&push.base, &push.wanted]).await, direction) {
            (false, Direction::Forward) => Err(Fault::Moved),
            (ours, _) => Ok(ours.then_some(held)),
        }
    }

    /// As [`Self::held_for`], but only while the transition is still to be made.
    async fn held_before(&self, push: &Push, direction: Direction) -> Result<Option<Held>, Fault> {
        let Some(held) = self.held_for(push, direction).await? else { return Ok(None) };
        Ok((!held.is_among(&[Transition::of(push, direction).to]).await).then_some(held))
    }

    async fn stop(&self, push: &Push, direction: Direction, memo: &mut Memo) -> Result<Progress, Fault> {
        memo.next_look = None;
        let Some(held) = self.held_before(push, direction).await? else { return done("It was not needed.") };
        let transition = Transition::of(push, direction);
        let fallback = held.layered().for_others(transition.from, &push.marker);
        match self.commit(&held, &stopping(&held, transition, &push.marker), &fallback).await {
            Ok(_) => done(""),
            Err(fault) => Err(self.repaired(fault, push, memo).await),
        }
    }

    async fn drain(&self, push: &Push, direction: Direction, memo: &mut Memo) -> Result<Progress, Fault> {
        let started = now_in_millis();
        if let Some((_, seen)) = memo.next_look.as_ref().filter(|(due, _)| *due > started) {
            return Ok(Progress::Waiting(seen.clone()));
        }
        let seen = match self.still_draining(push, direction).await {
            Ok(None) => return done(""),
            Ok(Some(seen)) => seen,
            // A drain can take days, and outlasts a failover.
            Err(Fault::Unavailable(why)) => why,
            Err(fault) => return Err(fault),
        };
        memo.next_look = Some((now_in_millis() + REST_WHILE_DRAINING * (now_in_millis() - started), seen.clone()));
        Ok(Progress::Waiting(seen))
    }

    async fn still_draining(&self, push: &Push, direction: Direction) -> Result<Option<String>, Fault> {
        let Some(held) = self.held_before(push, direction).await? else { return Ok(None) };
        let transition = Transition::of(push, direction);
        let running = self.yarn.rest.running(self.yarn.timeout).await?;
        let tops: BTreeSet<_> = transition.to_drain().into_iter().map(|top| &*top.path).collect();
        let below = running.queues.iter().filter(|queue| lineage(&queue.live.path).any(|path| tops.contains(path)));
        if below.clone().all(|queue| queue.live.state == "Stopped" && queue.live.applications == 0) {
            return Ok(None);
        }
        // A store that is only in memory forgets the stop when the ResourceManager restarts.
        if held.layered().states.values().all(|temporary| temporary.by != push.marker) {
            self.commit(&held, &stopping(&held, transition, &push.marker), held.layered()).await?;
        }
        let busy = below.filter(|queue| queue.live.leaf && queue.live.applications > 0);
        let busy: Vec<_> = busy
            .map(|queue| format!("{} still has {}", queue.live.path, count(queue.live.applications, "application")))
            .collect();
        Ok(Some(if busy.is_empty() {
            "The queues have not stopped yet.".to_owned()
        } else {
            crate::some_of(busy.into_iter()) + "."
        }))
    }

    async fn write(&self, push: &Push, direction: Direction, memo: &Memo) -> Result<Progress, Fault> {
        let held = match direction {
            // Even a store that has the change is refreshed, since a crash may have come between the two.
            Direction::Forward => self.held_for(push, direction).await?,
            Direction::Back => self.held_before(push, direction).await?,
        };
        let Some(held) = held else { return done("The store does not hold the change, so it was left alone.") };
        let (transition, own) = (Transition::of(push, direction), push.marker.as_str());
        let settled = held.layered().for_others(transition.to, own);
        let mut starting = settled.clone();
        for node in transition.to_start(&push.environment) {
            let on_purpose = direction == Direction::Back && memo.stopped_before.contains(&*node.path);
            if !on_purpose && !settled.is_held_by_another(&node.path, own) {
                starting.set(&node.path, RUNNING, own);
            }
        }
        match self.commit(&held, &starting, &stopping(&held, transition, own)).await {
            Ok(held) if starting.states != settled.states => {
                self.commit(&held, &settled, &starting).await.and(done(""))
            }
            Ok(_) => done(""),
            Err(fault) => Err(self.repaired(fault, push, memo).await),
        }
    }

    async fn compare(&self, push: &Push, memo: &Memo) -> Result<Progress, Fault> {
        let (running, push, drift) =
            (self.yarn.rest.running(self.yarn.timeout).await?, push.clone(), memo.drift.clone());
        let progress = compute(move || {
            let mut comparison = facts::compare(&push.wanted, &push.environment, &running);
            comparison.excuse(&drift);
            if !comparison.mismatches.is_empty() {
                let message = format!("The configuration is stored, but {}.", describe(&comparison.mismatches));
                return Progress::NotYet(message, comparison.mismatches);
            }
            for gone in push.base.model().queues().filter(|node| running.get(&node.path).is_none()) {
                comparison.note(&gone.path, THE_QUEUE, None);
            }
            let needs_restart = |path: &str, field: &str| {
                let kind = if path.is_empty() { NodeKind::Settings } else { NodeKind::Queue };
                let definition = push.wanted.scheduler().catalogue().fields_of(kind).child(field);
                push.base.model().find(path).is_some() && definition.is_some_and(|field| field.needs_restart)
            };
            let message = format!("Compared {} queues.", push.wanted.model().queues().count());
            Progress::Confirmed(message, comparison.outcomes(&diff(&push.base, &push.wanted), needs_restart))
        });
        Ok(progress.await)
    }
}
