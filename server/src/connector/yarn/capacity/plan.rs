//! The steps from one configuration to another, and the queues that have to stop or start on the way.

use queuewright_schema::{Document, Environment, Node, capacity::expectations};
use serde::{Deserialize, Serialize};

use crate::connector::{Effect, PlannedStep, Push};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Forward,
    Back,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Inspect,
    Stop(Direction),
    Drain(Direction),
    Write(Direction),
    Compare,
    Restore,
}

#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub from: &'a Document,
    pub to: &'a Document,
}

impl<'a> Transition<'a> {
    pub fn of(push: &'a Push, direction: Direction) -> Self {
        match direction {
            Direction::Forward => Self { from: &push.base, to: &push.wanted },
            Direction::Back => Self { from: &push.wanted, to: &push.base },
        }
    }

    /// The highest of the queues that are removed, and the leaves that become parents.
    pub fn to_drain(self) -> Vec<&'a Node> {
        let (from, to, scheduler) = (self.from.model(), self.to.model(), self.to.scheduler());
        let has_to_stop = |was: &&Node| match to.find(&was.path) {
            Some(is) => !scheduler.is_parent(was) && scheduler.is_parent(is),
            None => from.parent(was).is_some_and(|parent| to.find(&parent.path).is_some()),
        };
        from.queues().filter(has_to_stop).collect()
    }

    /// The queues that the change starts without saying `RUNNING`, for which a refresh alone would do nothing.
    pub fn to_start(self, environment: &Environment) -> Vec<&'a Node> {
        let (was, is) = (expectations(self.from.model(), environment), expectations(self.to.model(), environment));
        let was_stopped = |node: &Node| self.from.model().find(&node.path).is_some_and(|old| was[old.id].stopped);
        self.to
            .model()
            .queues()
            .filter(|node| !is[node.id].stopped && node.field("state").is_none() && was_stopped(node))
            .collect()
    }

    fn steps(self, direction: Direction, write: &str) -> Vec<PlannedStep> {
        let draining = self.to_drain();
        let names = crate::some_of(draining.iter().map(|node| node.path.to_string())).replace(';', ",");
        let verb = if draining.len() == 1 { "has" } else { "have" };
        let stopping = [
            PlannedStep::new(format!("Stop {names}"), Effect::Writes, Action::Stop(direction)),
            PlannedStep::new(
                format!("Wait until {names} {verb} no applications"),
                Effect::Checks,
                Action::Drain(direction),
            ),
        ];
        let stopping = stopping.into_iter().filter(|_| !draining.is_empty());
        stopping.chain([PlannedStep::new(write, Effect::Writes, Action::Write(direction))]).collect()
    }
}

pub fn plan(base: &Document, wanted: &Document) -> Vec<PlannedStep> {
    let mut steps =
        vec![PlannedStep::new("Check that the ResourceManager still has the base", Effect::Checks, Action::Inspect)];
    steps.extend(
        Transition { from: base, to: wanted }
            .steps(Direction::Forward, "Store the new configuration, and refresh the queues"),
    );
    steps.push(PlannedStep::new(
        "Compare the running queues with the configuration",
        Effect::Verifies,
        Action::Compare,
    ));
    steps
}

/// Going back is a change like any other: the queues that were added have to drain.
pub fn plan_undo(push: &Push) -> Vec<PlannedStep> {
    let mut steps = Transition::of(push, Direction::Back).steps(Direction::Back, "Store the previous configuration");
    steps.push(PlannedStep::new("Start the queues that were stopped for the change", Effect::Writes, Action::Restore));
    steps
}
