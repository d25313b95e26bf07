//! Places a job as `FairScheduler.addApplication` and `QueueManager.createQueue` do.

mod rule;

use std::collections::HashMap;

use serde_json::Value;

use super::{
    placement::{POLICY, PlacementRule, placement_rules},
    read::USERS,
    resources::{Resource, UNBOUNDED, Unnamed},
    tree::{self, DEFAULT_MAX, DEFAULT_SCHEDULING, Policy, is_parent},
};
use crate::{
    Environment, Model, Node, NodeId, Resources,
    access::{Access, Right},
    hadoop::{self, Amounts, Cluster, MEMORY, V3_4, VCORES, java, text},
    lineage,
    placement::{Flag, Input, Job, Known, Miss, Queues, RuleSummary, Setting, Simulator, Sites, Trial, sites},
    resources,
    wire::LiveQueue,
};

const MAX_CHILD: &str = "maxChildResources";
const RUNNING: &str = "maxRunningApps";
const DEFAULT_RUNNING: &str = "queueMaxAppsDefault";
const DEFAULT_AM_SHARE: &str = "queueMaxAMShareDefault";

/// The submit check ignores `yarn.acl.enable`.
pub(super) fn access(model: &Model, cluster: &Cluster) -> Access {
    // Under a root that is spelt otherwise, the lists are filed under names that no live queue has.
    let filed = model.find("root").is_some();
    let written = |queue: &Node, field: &str| text(queue, field).filter(|_| filed).map(hadoop::access::admitted);
    hadoop::access::access(model, cluster, tree::ACLS, written, Some(Right::Submit))
}

pub(super) fn creation_sites(model: &Model, environment: &Environment) -> Sites {
    let mut found = Sites::new();
    if let Some(root) = model.find("root") {
        for (index, rule) in placement_rules(model, environment).unwrap_or_default().iter().enumerate() {
            sites::add_rule(&mut found, model, root, is_parent, index, &rule::reaches(rule));
        }
    }
    found
}

pub(super) struct ResourceManager {
    model: Model,
    environment: Environment,
    /// None if one of them is not known.
    rules: Option<Vec<PlacementRule>>,
    queues: Queues,
    /// The policy and the maximum of each queue of the file, even one that the scheduler leaves out.
    declared: HashMap<String, (Policy, Amounts)>,
    default_policy: Policy,
    access: Access,
}

impl ResourceManager {
    pub fn new(model: &Model, environment: &Environment, live: &[LiveQueue]) -> Option<Self> {
        let (settings, cluster) = (model.nodes().first()?, Cluster::new(environment));
        let root = model.queues().next()?;
        let declared = tree::queues(model, &cluster);
        let mut queues = Queues::default();
        for queue in declared.iter().filter(|queue| queue.exists) {
            queues.add(Known {
                path: (*queue.path).into(),
                ..Known::declared(queue.node.unwrap_or(root), !queue.is_parent)
            });
        }
        // A queue that leaves the file stays, as a dynamic one, until it is empty.
        for queue in live.iter().filter(|queue| queue.applications > 0) {
            queues.add_live(queue, false);
        }
        Some(Self {
            model: model.clone(),
            environment: environment.clone(),
            rules: placement_rules(model, environment),
            queues,
            declared: declared
                .iter()
                .map(|queue| (queue.path.to_string(), (queue.policy, queue.effective_max())))
                .collect(),
            default_policy: text(settings, DEFAULT_SCHEDULING).and_then(Policy::parse).unwrap_or(Policy::Fair),
            access: access(model, &cluster),
        })
    }

    fn skips_primary_group(&self) -> bool {
        self.environment.version < V3_4
    }

    fn policy(&self, path: &str) -> Policy {
        self.declared.get(path).map_or(self.default_policy, |(policy, _)| *policy)
    }

    /// Once a rule has answered, no later one is tried.
    fn submit(&self, trial: &mut Trial, path: String) -> Option<String> {
        // The requested spelling stays if only its case differs (`copyPlacementQueueToSubmissionContext`).
        let path =
            trial.requested().filter(|queue| queue.eq_ignore_ascii_case(&path)).map_or(path, super::placement::in_full);
        let nearest = self.queues.nearest(&path)?;
        trial.check_access(&path, self.access.grants(nearest.node, Right::Submit))?;
        let exists = *nearest.path == *path;
        if exists && !nearest.leaf {
            return trial
                .check("Queue")
                .reject(format!("{path} is a parent, which takes no applications. No later rule is tried."));
        }
        if !exists {
            if let Some(fault) = self.obstacle(&path, nearest) {
                return trial
                    .check("Creation")
                    .reject(format!("{path} cannot be created: {fault}. No later rule is tried."));
            }
            trial
                .check("Creation")
                .by(Flag::Rule)
                .allow(format!("{path} is created, because the rule's `create` is true."));
            trial.creates(Flag::Rule, self.limits_of_new(&path));
        }
        let max = self.max(&path);
        if max[MEMORY] == 0 || max[VCORES] == 0 {
            let lacking = if max[MEMORY] == 0 { "memory" } else { "cores" };
            return trial
                .check("Limits")
                .reject(format!("The maximum of {path} has no {lacking}, so an application master cannot start."));
        }
        Some(path)
    }

    fn obstacle(&self, path: &str, nearest: &Known) -> Option<String> {
        if let Some(name) = path.split('.').find(|name| name.is_empty() || *name != name.trim()) {
            return Some(format!("`{name}` cannot be a queue's name"));
        }
        if nearest.leaf {
            return Some(format!("{} is a leaf", nearest.path));
        }
        let mut steps =
            lineage(path).zip(lineage(path).skip(1)).take_while(|(child, _)| child.len() > nearest.path.len());
        let (child, parent) = steps.find(|(child, parent)| !self.policy(parent).allows(self.policy(child)))?;
        Some(format!(
            "its policy would be `{}`, which the `{}` parent {parent} does not allow",
            self.policy(child).name(),
            self.policy(parent).name()
        ))
    }

    /// The key that caps a queue which is not in the file, its value and its holder.
    fn cap_of_new(&self, path: &str) -> Option<(&str, &Node)> {
        let parent = lineage(path).nth(1).and_then(|parent| self.model.find(parent));
        let by_parent = parent.and_then(|parent| Some((text(parent, MAX_CHILD)?, parent)));
        by_parent.or_else(|| Some((text(&self.model[0], DEFAULT_MAX)?, &self.model[0])))
    }

    fn max(&self, path: &str) -> Amounts {
        let cluster = Cluster::new(&self.environment);
        let of_new = || Resource::parse(self.cap_of_new(path)?.0, Unnamed::Unbounded, &cluster).ok();
        let declared = self.declared.get(path).map(|(_, max)| *max);
        declared.or_else(|| Some(of_new()?.of(cluster.size).each(Amounts::NONE, i64::max))).unwrap_or(UNBOUNDED)
    }

    fn limits_of_new(&self, path: &str) -> Vec<Setting> {
        let cap = self.cap_of_new(path).map(|(max, holder)| Setting::new(tree::MAX, max.trim(), Some(&holder.path)));
        let defaults =
            [(RUNNING, DEFAULT_RUNNING), ("maxAMShare", DEFAULT_AM_SHARE), (tree::SCHEDULING, DEFAULT_SCHEDULING)];
        let defaults = defaults
            .into_iter()
            .filter_map(|(own, key)| Some(Setting::new(own, text(&self.model[0], key)?.trim(), Some(""))));
        cap.into_iter().chain(defaults).chain([Setting::new(tree::WEIGHT, "1", None)]).collect()
    }
}

impl Simulator for ResourceManager {
    fn rules(&self) -> Vec<RuleSummary> {
        self.rules.iter().flatten().map(rule::summary).collect()
    }

    fn inputs(&self) -> Vec<Input> {
        vec![Input::Groups, Input::Queue]
    }

    fn notes(&self) -> Vec<String> {
        let implied = "The file has no policy, so the rules follow from `allow-undeclared-pools` and `user-as-default-queue` in yarn-site.xml.";
        let last = "Once a rule gives a queue, no later rule is tried, even if that queue refuses the job.";
        self.model[0].field(POLICY).is_none().then_some(implied).into_iter().chain([last]).map(str::to_owned).collect()
    }

    fn place(&self, trial: &mut Trial) -> Option<String> {
        let Some(rules) = &self.rules else {
            return trial.check("Rules").reject("The policy has a rule that the scheduler does not know.");
        };
        for (index, rule) in rules.iter().enumerate() {
            let found = self.target(trial, rule, true);
            let step = trial.rule(index, rule::title(rule));
            match found {
                Ok((path, source)) => {
                    step.matched(source);
                    return self.submit(trial, path);
                }
                Err(Miss::Pass(reason, flag)) => step.by(flag).pass(reason),
                Err(Miss::Error(reason)) => return step.reject(reason),
            }
        }
        trial.check("Rules").reject("No rule placed the job.")
    }

    fn user_limits(&self, queue: NodeId, job: &Job) -> Vec<Setting> {
        let (settings, queue) = (&self.model[0], &self.model[queue]);
        let users = settings.field(USERS).and_then(Value::as_array).into_iter().flatten();
        let own = users.filter(|user| user["name"] == *job.user).filter_map(|user| user[RUNNING].as_str()).next_back();
        let own = own.or_else(|| text(settings, "userMaxAppsDefault"));
        let own = own.map(|most| Setting::new("running applications in the cluster", most.trim(), Some("")));
        let path = [queue].into_iter().chain(self.model.ancestors(queue)).filter(|node| node.is_queue());
        let limit = |node| {
            text(node, RUNNING).map(|most| (most, node)).or_else(|| Some((text(settings, DEFAULT_RUNNING)?, settings)))
        };
        let shared = path.filter_map(limit).min_by_key(|(most, _)| java::integer(most));
        let shared =
            shared.map(|(most, node)| Setting::new("running applications of all users", most.trim(), Some(&node.path)));
        own.into_iter().chain(shared).collect()
    }

    /// Application masters may use `maxAMShare` of the fair share, which is at best the maximum. Under any policy but
    /// `drf`, only memory is shared out.
    fn room_to_start(&self, queue: NodeId, mut max: Resources) -> Resources {
        let queue = &self.model[queue];
        let share = text(queue, "maxAMShare").or_else(|| text(&self.model[0], DEFAULT_AM_SHARE));
        let share = share.and_then(java::float::<f64>).unwrap_or(0.5);
        let all_resources = self.policy(&queue.path) == Policy::Drf;
        for (_, amount) in
            max.iter_mut().filter(|(resource, _)| share >= 0.0 && (all_resources || *resource == resources::MEMORY))
        {
            *amount = (*amount as f64 * share.min(1.0)) as i64;
        }
        max
    }
}
