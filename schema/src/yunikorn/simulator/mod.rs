//! Places a job as `PlaceApplication` (`pkg/scheduler/placement/placement.go`) and `AddApplication`
//! (`pkg/scheduler/partition.go`) do.

mod filter;
mod limits;
mod rule;

use rule::Rule;

use super::{
    V1_6, access,
    fields::is_parent,
    names::{Principal, is_queue_name},
    placement::chains,
};
use crate::{
    Model, NodeId, Version,
    access::{Access, Right},
    placement::{
        Flag, Input, Job, Known, Miss, NAMESPACE, Queues, RuleSummary, Setting, Simulator, Sites, Trial, sites,
    },
    wire::LiveQueue,
};

const DEFAULT_QUEUE: &str = "root.default";
const RECOVERY_QUEUE: &str = "root.@recovery@";
const SKIPS_DRAINING_SINCE: Version = Version::new(1, 7);

pub(super) struct Partition {
    model: Model,
    version: Version,
    rules: Vec<Rule>,
    /// The file has no rules, so the one in `rules` is the scheduler's own.
    implied: bool,
    queues: Queues,
    access: Access,
}

impl Partition {
    /// The one partition that the Kubernetes shim uses.
    pub fn new(model: &Model, version: Version, live: &[LiveQueue]) -> Option<Self> {
        let settings = model.find("")?;
        let mut rules: Vec<_> = chains(settings).filter_map(|chain| Rule::new(&chain, version)).collect();
        let implied = rules.is_empty();
        rules.extend(implied.then(Rule::provided));
        let mut queues = Queues::default();
        for queue in &model.nodes()[model.subtree(settings)][1..] {
            queues.add(Known::declared(queue, !is_parent(queue)));
        }
        // A queue that leaves the file drains, and is deleted within seconds unless it has applications.
        let in_partition =
            |queue: &&LiveQueue| queue.partition.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&settings.name));
        for queue in live.iter().filter(in_partition).filter(|queue| queue.dynamic || queue.applications > 0) {
            queues.add_live(queue, !queue.dynamic || queue.state == "Draining");
        }
        Some(Self { model: model.clone(), version, rules, implied, queues, access: access::access(model) })
    }

    /// Whether a queue that a rule gave can be used. If so, why the user may submit.
    fn usable(&self, trial: &mut Trial, path: &str) -> Result<String, String> {
        let queue = self
            .queues
            .nearest(path)
            .ok_or_else(|| format!("{path} is not below the root, which crashes YuniKorn."))?;
        let exists = *queue.path == *path;
        if exists && !queue.leaf {
            return Err(format!("{path} is a parent, which takes no applications."));
        }
        if *queue.path == *RECOVERY_QUEUE {
            return Err(format!("{RECOVERY_QUEUE} admits nobody."));
        }
        let admission = trial.admission(path, self.access.grants(queue.node, Right::Submit), is_in_group)?;
        if exists && queue.closed && self.version >= SKIPS_DRAINING_SINCE {
            return Err(format!("{path} is draining."));
        }
        Ok(admission)
    }

    fn create(&self, trial: &mut Trial, path: String) -> Option<String> {
        let parent = self.queues.nearest(&path)?;
        let Some(missing) = path[parent.path.len()..].strip_prefix('.') else { return Some(path) };
        let step = trial.check("Creation");
        if parent.leaf || parent.closed {
            let state = if parent.leaf { "a leaf" } else { "draining" };
            return step
                .reject(format!("{path} cannot be created, as {} is {state}. No later rule is tried.", parent.path));
        }
        let is_bad =
            |name: &&str| !is_queue_name(name, self.version) || (*name == "@recovery@" && path != RECOVERY_QUEUE);
        if let Some(name) = missing.split('.').find(is_bad) {
            return step.reject(format!("{path} cannot be created, as `{name}` cannot be a queue's name."));
        }
        let (limits, note) = limits::of_template(&self.model, &self.model[parent.node]);
        step.by(Flag::Rule).allow(format!("{path} is created, because the rule has `create`.{note}"));
        trial.creates(Flag::Rule, limits);
        Some(path)
    }
}

/// Without groups and without a resolver, a user has one group of their own name (`pkg/common/security/usergroup.go`).
fn is_in_group(trial: &mut Trial, group: &str) -> bool {
    trial.in_group(group) || (!trial.has_groups() && trial.user() == group)
}

impl Simulator for Partition {
    fn rules(&self) -> Vec<RuleSummary> {
        self.rules.iter().map(Rule::summary).collect()
    }

    fn inputs(&self) -> Vec<Input> {
        let mut inputs = vec![Input::Groups, Input::Queue, Input::Tag(NAMESPACE.to_owned())];
        for tag in self.rules.iter().flat_map(Rule::tags).map(Input::Tag) {
            if !inputs.contains(&tag) {
                inputs.push(tag);
            }
        }
        inputs
    }

    fn notes(&self) -> Vec<String> {
        let implied = self.implied.then(|| "The file has no rules, so YuniKorn uses this one.".to_owned());
        let last = match self.queues.get(DEFAULT_QUEUE) {
            Some(_) => format!("A job that no rule places is tried in {DEFAULT_QUEUE}."),
            None => format!("A job that no rule places is rejected, as there is no {DEFAULT_QUEUE}."),
        };
        implied.into_iter().chain([last]).collect()
    }

    fn blind_spot(&self) -> Option<String> {
        let (index, pattern) =
            self.rules.iter().enumerate().find_map(|(index, rule)| Some((index, rule.unreadable_filter()?)))?;
        Some(format!(
            "The filter `{pattern}` of rule {} cannot be tried here, and is taken to match nobody.",
            index + 1
        ))
    }

    fn place(&self, trial: &mut Trial) -> Option<String> {
        let user = trial.user();
        if user.is_empty() || (trial.has_groups() && !Principal::User.is_name(user, self.version)) {
            return trial.check("User").reject(format!("YuniKorn does not take `{user}` as a user's name."));
        }
        for (index, rule) in self.rules.iter().enumerate() {
            let found = rule.target(trial, &self.queues, (self.version >= V1_6).then_some(self.version));
            let found = found.and_then(|(path, source)| match self.usable(trial, &path) {
                Ok(admission) => Ok((path, source, admission)),
                Err(fault) => Err(Miss::Pass(format!("{source} {fault}"), None)),
            });
            let step = trial.rule(index, rule.title());
            match found {
                Ok((path, source, admission)) => {
                    step.matched(source);
                    trial.check("Access").allow(admission);
                    return self.create(trial, path);
                }
                Err(Miss::Pass(reason, flag)) => step.by(flag).pass(reason),
                Err(Miss::Error(reason)) => return step.reject(format!("{reason} No later rule is tried.")),
            }
        }
        let fallback = match self.queues.get(DEFAULT_QUEUE) {
            Some(_) => self.usable(trial, DEFAULT_QUEUE),
            None => Err(format!("There is no {DEFAULT_QUEUE}.")),
        };
        let step = trial.check("Default queue");
        match fallback {
            Ok(admission) => {
                step.matched(format!("No rule placed the job, so it goes to {DEFAULT_QUEUE}."));
                trial.check("Access").allow(admission);
                Some(DEFAULT_QUEUE.to_owned())
            }
            Err(fault) => step.reject(format!("No rule placed the job. {fault}")),
        }
    }

    fn user_limits(&self, queue: NodeId, job: &Job) -> Vec<Setting> {
        limits::of_user(&self.model, &self.model[queue], job)
    }
}

pub(super) fn creation_sites(model: &Model, version: Version) -> Sites {
    let mut found = Sites::new();
    for (settings, root) in model.trees().filter_map(|settings| Some((settings, model.children(settings).next()?))) {
        for (index, rule) in chains(settings).filter_map(|chain| Rule::new(&chain, version)).enumerate() {
            sites::add_rule(&mut found, model, root, is_parent, index, &rule.reaches());
        }
    }
    found
}
