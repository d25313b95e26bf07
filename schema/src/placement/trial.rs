//! One job on its way through the rules: the steps so far, and what of the job they looked at.

use std::collections::BTreeSet;

use super::{Creation, Flag, Input, Job, Outcome, Placement, Setting, Step};
use crate::access::Grant;

/// What an answer rests on. A replay needs this to tell when something that it cannot see matters.
#[derive(Default)]
pub(super) struct Consulted {
    pub inputs: BTreeSet<Input>,
    /// The groups that a rule or an access list asked about.
    pub groups: BTreeSet<String>,
}

pub(crate) struct Trial<'a> {
    job: &'a Job,
    consulted: Consulted,
    steps: Vec<Step>,
    creation: Option<Creation>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(job: &'a Job) -> Self {
        Self { job, consulted: Consulted::default(), steps: Vec::new(), creation: None }
    }

    pub(super) fn finish(self, queue: Option<String>) -> (Placement, Consulted) {
        let creation = self.creation.filter(|_| queue.is_some());
        (Placement { queue, steps: self.steps, creation }, self.consulted)
    }

    pub fn user(&self) -> &'a str {
        &self.job.user
    }

    /// For a check that holds whichever groups they are.
    pub fn has_groups(&self) -> bool {
        !self.job.groups.is_empty()
    }

    pub fn groups(&mut self) -> &'a [String] {
        self.consulted.inputs.insert(Input::Groups);
        &self.job.groups
    }

    pub fn in_group(&mut self, group: &str) -> bool {
        self.consulted.groups.insert(group.to_owned());
        self.groups().iter().any(|own| own == group)
    }

    pub fn requested(&mut self) -> Option<&'a str> {
        self.consulted.inputs.insert(Input::Queue);
        self.job.queue.as_deref().filter(|queue| !queue.is_empty())
    }

    pub fn tag(&mut self, name: &str) -> Option<&'a str> {
        let name = name.to_lowercase();
        let found = self.job.tags.iter().find(|(tag, _)| tag.to_lowercase() == name);
        self.consulted.inputs.insert(Input::Tag(name));
        found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn app_name(&mut self) -> Option<&'a str> {
        self.consulted.inputs.insert(Input::AppName);
        self.job.app_name.as_deref()
    }

    /// Why one of the grants lets the user submit, or why none does. `is_in` tells the user's groups.
    pub fn admission<'g>(
        &mut self,
        queue: &str,
        grants: impl Iterator<Item = &'g Grant> + Clone,
        is_in: impl Fn(&mut Self, &str) -> bool,
    ) -> Result<String, String> {
        let user = self.user();
        if let Some(grant) = grants.clone().find(|grant| grant.acl.admits(user, &[])) {
            let who = if grant.acl.everyone { "Everyone" } else { user };
            return Ok(format!("{who} may submit to {queue}, through {}.", grant.origin()));
        }
        let mut groups = grants.flat_map(|grant| grant.acl.groups.iter().map(move |group| (grant, group)));
        match groups.find(|(_, group)| is_in(self, group)) {
            Some((grant, group)) => Ok(format!("Group {group} may submit to {queue}, through {}.", grant.origin())),
            None => Err(format!("No access list on {queue} or above it admits {user} or one of their groups.")),
        }
    }

    /// YARN's check of the queue that was chosen.
    pub fn check_access<'g>(&mut self, queue: &str, grants: impl Iterator<Item = &'g Grant> + Clone) -> Option<()> {
        let admission = self.admission(queue, grants, Self::in_group);
        self.check("Access").judge(admission)
    }

    pub fn creates(&mut self, decided_by: Flag, limits: Vec<Setting>) {
        self.creation = Some(Creation { decided_by, limits });
    }

    /// Starts the step of the rule at `index`.
    pub fn rule(&mut self, index: usize, title: impl Into<String>) -> Pending<'_> {
        Pending { rule: Some(index + 1), ..self.check(title) }
    }

    /// Starts a step that is no rule's.
    pub fn check(&mut self, title: impl Into<String>) -> Pending<'_> {
        Pending { steps: &mut self.steps, rule: None, title: title.into(), decided_by: None }
    }
}

#[must_use]
pub(crate) struct Pending<'t> {
    steps: &'t mut Vec<Step>,
    rule: Option<usize>,
    title: String,
    decided_by: Option<Flag>,
}

impl Pending<'_> {
    pub fn by(self, flag: impl Into<Option<Flag>>) -> Self {
        Self { decided_by: flag.into(), ..self }
    }

    pub fn matched(self, reason: impl Into<String>) {
        self.end(Outcome::Matched, reason.into());
    }

    pub fn pass(self, reason: impl Into<String>) {
        self.end(Outcome::Passed, reason.into());
    }

    pub fn allow(self, reason: impl Into<String>) {
        self.end(Outcome::Allowed, reason.into());
    }

    /// Always None, for the simulator to return.
    pub fn reject<T>(self, reason: impl Into<String>) -> Option<T> {
        self.end(Outcome::Rejected, reason.into());
        None
    }

    pub fn judge(self, verdict: Result<String, String>) -> Option<()> {
        match verdict {
            Ok(reason) => self.allow(reason),
            Err(reason) => self.reject(reason)?,
        }
        Some(())
    }

    fn end(self, outcome: Outcome, reason: String) {
        let Self { steps, rule, title, decided_by } = self;
        steps.push(Step { rule, title, outcome, reason, decided_by });
    }
}

/// Why a rule gives no queue.
pub(crate) enum Miss {
    /// The job goes on, with the flag that decided if a queue was missing.
    Pass(String, Option<Flag>),
    /// The job is rejected.
    Error(String),
}

impl Miss {
    /// As the miss of the rule that holds this `inner` one.
    pub fn within(self, inner: &str) -> Self {
        match self {
            Self::Pass(reason, flag) => Self::Pass(format!("Its {inner} does not match. {reason}"), flag),
            Self::Error(reason) => Self::Error(format!("Its {inner} fails. {reason}")),
        }
    }
}
