//! Places a job as `RMAppManager.createAndPopulateNewRMApp` and `CapacityScheduler.addApplication` do.

mod before_3_4;
mod creation;
mod limits;
mod since_3_4;
mod submission;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use super::{
    keys::{PREFIX, key_of},
    mapping::{self, Action, Fallback, JSON, MappingRule, Matcher},
    shares::{Allotment, allot},
    tree::{ACLS, FLEXIBLE, Kind, MANAGED, Queue, STATE, Tree},
};
use crate::{
    Environment, Model, NodeId, Resources,
    access::{Access, Grant, Right},
    hadoop::{self, java, text, texts},
    placement::{Input, Job, Known, Queues, RuleSummary, Setting, Simulator, Sites, Trial},
    resources::MEMORY,
    wire::LiveQueue,
};

pub(super) const OVERRIDE: &str = "queue-mappings-override.enable";
/// What a job asks for when it names no queue.
const DEFAULT: &str = "default";

pub(super) fn access(tree: &Tree) -> Access {
    hadoop::access::access(
        tree.model,
        tree.cluster,
        ACLS,
        |queue, field| text(queue, field).map(hadoop::access::admitted),
        None,
    )
}

pub(super) fn creation_sites(tree: &Tree) -> Sites {
    let site = |queue: &Queue| match queue.kind {
        Kind::Managed => Some(format!("Mapping rules can create leaves here, as `{MANAGED}` is on.")),
        _ => queue.flexible.then(|| {
            format!("Mapping rules, and users who name a full path, can create queues here, as `{FLEXIBLE}` is on.")
        }),
    };
    tree.queues.iter().filter_map(|queue| Some((queue.node.id, site(queue)?))).collect()
}

/// What placing needs to know of a queue of the file.
#[derive(Clone, Copy)]
struct Declared {
    kind: Kind,
    flexible: bool,
    weight: Option<f32>,
    absolute: bool,
    /// It has capacities on node labels, whose sizes are not known here.
    labelled: bool,
    allotment: Allotment,
}

/// Where the mapping rules send a job (`ApplicationPlacementContext`).
struct Mapped {
    parent: Option<String>,
    leaf: String,
}

impl Mapped {
    fn new(path: &str) -> Self {
        match path.rsplit_once('.') {
            Some((parent, leaf)) => {
                Self { parent: Some(java::trim(parent).to_owned()), leaf: java::trim(leaf).to_owned() }
            }
            None => Self { parent: None, leaf: path.to_owned() },
        }
    }

    fn path(&self) -> String {
        self.parent.as_ref().map_or_else(|| self.leaf.clone(), |parent| format!("{parent}.{}", self.leaf))
    }
}

pub(super) struct ResourceManager {
    model: Model,
    environment: Environment,
    modern: bool,
    legacy_mode: bool,
    dominant: bool,
    overrides: bool,
    rules: Vec<MappingRule>,
    blind_spot: Option<String>,
    /// By node id, from the root's.
    declared: Vec<Declared>,
    queues: Queues,
    /// The paths of the queues that have each short name, sorted.
    by_name: HashMap<String, Vec<Arc<str>>>,
    /// The keys that reach queues which are not in the file, without the scheduler's prefix.
    for_new_queues: BTreeMap<String, String>,
    access: Access,
}

impl ResourceManager {
    pub fn new(tree: &Tree, environment: &Environment, live: &[LiveQueue]) -> Self {
        let allotments = allot(tree);
        let declared = tree.queues.iter().map(|queue| {
            let own = tree.default_partition(queue);
            let (absolute, labelled) = (tree.is_absolute(own), tree.partitions(queue).len() > 1);
            Declared {
                kind: queue.kind,
                flexible: queue.flexible,
                weight: own.min.weight,
                absolute,
                labelled,
                allotment: allotments[queue.node.id],
            }
        });
        let queues = known_queues(tree, live);
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for queue in queues.iter() {
            by_name.entry(queue.name().to_owned()).or_default().push(queue.path.clone());
        }
        by_name.values_mut().for_each(|paths| paths.sort_unstable());
        let keys = tree.model.nodes().iter().flat_map(|node| {
            let fields = texts(node).filter(|(field, _)| field.contains("template.") || field.starts_with("root."));
            fields.filter_map(|(field, value)| {
                Some((key_of(node, field).strip_prefix(PREFIX)?.to_owned(), value.to_owned()))
            })
        });
        let (rules, faults): (Vec<_>, Vec<_>) = mapping::rules_of(tree).into_iter().partition(Result::is_ok);
        let fault = faults.into_iter().find_map(Result::err).map(|bad| bad.message);
        Self {
            model: tree.model.clone(),
            environment: environment.clone(),
            modern: tree.modern,
            legacy_mode: tree.legacy_mode,
            dominant: tree.dominant,
            overrides: tree.setting(OVERRIDE).and_then(java::boolean) == Some(true),
            rules: rules.into_iter().flatten().collect(),
            blind_spot: fault.or_else(|| unseen_rules(tree)),
            declared: declared.collect(),
            queues,
            by_name,
            for_new_queues: keys.collect(),
            access: access(tree),
        }
    }

    /// None for a queue that is not in the file.
    fn declared(&self, queue: &Known) -> Option<&Declared> {
        (!queue.dynamic).then(|| &self.declared[queue.node - 1])
    }

    fn is_managed(&self, queue: &Known) -> bool {
        self.declared(queue).is_some_and(|declared| declared.kind == Kind::Managed)
    }

    fn is_flexible(&self, queue: &Known) -> bool {
        !queue.leaf && self.declared(queue).is_none_or(|declared| declared.flexible)
    }

    fn parent(&self, queue: &Known) -> Option<&Known> {
        self.queues.get(queue.path.rsplit_once('.')?.0)
    }

    /// By full path, or by a short name that only one queue has (`CSQueueStore`).
    fn find(&self, name: &str) -> Option<&Known> {
        let only = || self.by_name.get(name).filter(|paths| paths.len() == 1);
        self.queues.get(name).or_else(|| self.queues.get(&only()?[0]))
    }

    fn is_ambiguous(&self, name: &str) -> bool {
        name != "root" && self.by_name.get(name).is_some_and(|paths| paths.len() > 1)
    }

    /// Why [`Self::find`] gives nothing, as a clause.
    fn not_found(&self, name: &str) -> String {
        match self.by_name.get(name).map(Vec::as_slice) {
            Some([first, second, ..]) => format!("`{name}` could be {first} or {second}"),
            _ => format!("there is no queue `{name}`"),
        }
    }

    /// A global key, as [`Tree::setting`].
    fn setting(&self, field: &str) -> Option<&str> {
        text(&self.model[0], field)
            .or_else(|| self.environment.site.get(&format!("{PREFIX}{field}")).map(String::as_str))
    }

    fn submit_grants(&self, queue: &Known) -> impl Iterator<Item = &Grant> + Clone + use<'_> {
        self.access.grants(queue.node, Right::Submit)
    }
}

fn known_queues(tree: &Tree, live: &[LiveQueue]) -> Queues {
    let is_stopped =
        |queue: &LiveQueue| ["STOPPED", "DRAINING"].iter().any(|state| queue.state.eq_ignore_ascii_case(state));
    let stopped: HashSet<_> = live
        .iter()
        .filter(|queue| is_stopped(queue))
        .filter_map(|queue| tree.model.find(&queue.path))
        .map(|node| node.id)
        .collect();
    let mut queues = Queues::default();
    for queue in &tree.queues {
        let node = queue.node;
        // Only an explicit `RUNNING` starts a queue again.
        let closed = queue.stopped || (stopped.contains(&node.id) && text(node, STATE).is_none());
        queues.add(Known { closed, ..Known::declared(node, queue.kind == Kind::Leaf) });
        if queue.kind == Kind::Plan {
            let path = format!("{}.{}-{DEFAULT}", node.path, node.name).into();
            queues.add(Known { path, closed, ..Known::declared(node, true) });
        }
    }
    for queue in live.iter().filter(|queue| queue.dynamic) {
        queues.add_live(queue, is_stopped(queue));
    }
    queues
}

fn unseen_rules(tree: &Tree) -> Option<String> {
    let mut classes = java::list(tree.setting("yarn.scheduler.queue-placement-rules").unwrap_or_default());
    let class = classes.find(|name| !["user-group", "app-name"].contains(name));
    let in_file = tree.modern && tree.setting(mapping::FORMAT) == Some("json") && tree.setting(JSON).is_none();
    let file = tree.setting("mapping-rule-json-file").filter(|_| in_file);
    let place = class.map(|class| format!("the class `{class}`")).or(file.map(|file| format!("`{file}`")))?;
    Some(format!("The rules in {place} are on the ResourceManager's host, and cannot be tried here."))
}

fn title(rule: &MappingRule) -> &'static str {
    match (&rule.action, &rule.matcher) {
        (Action::Reject, _) => "reject",
        (Action::SetDefault(_), _) => "setDefaultQueue",
        (_, Matcher::Everyone | Matcher::User(_)) => "user",
        (_, Matcher::Group(_)) => "group",
        (_, Matcher::Application(_)) => "application",
    }
}

impl Simulator for ResourceManager {
    fn rules(&self) -> Vec<RuleSummary> {
        let summary = |rule: &MappingRule| {
            let (target, creates) = match &rule.action {
                Action::Place { target, create } => (target.clone(), *create),
                Action::SetDefault(queue) => (format!("%default = {queue}"), false),
                Action::Reject => (String::new(), false),
            };
            let otherwise = match rule.fallback {
                _ if !matches!(rule.action, Action::Place { .. }) => None,
                _ if !self.modern => Some("the requested queue"),
                Fallback::Skip => None,
                Fallback::Reject => Some("rejected"),
                Fallback::PlaceDefault => Some("the default queue"),
            };
            RuleSummary { title: title(rule).to_owned(), applies_to: rule.matcher.words(), target, creates, otherwise }
        };
        self.rules.iter().map(summary).collect()
    }

    fn inputs(&self) -> Vec<Input> {
        vec![Input::Groups, Input::Queue, Input::AppName]
    }

    fn notes(&self) -> Vec<String> {
        let when = match self.overrides {
            true => format!("The rules win over the queue that a job asks for, as `{OVERRIDE}` is on."),
            false => format!(
                "The rules count only for a job that asks for `{DEFAULT}` or for nothing, as `{OVERRIDE}` is off."
            ),
        };
        let rest = "A job that no rule places goes to the queue that it asks for.".to_owned();
        (!self.rules.is_empty()).then_some(when).into_iter().chain([rest]).collect()
    }

    fn blind_spot(&self) -> Option<String> {
        self.blind_spot.clone()
    }

    fn place(&self, trial: &mut Trial) -> Option<String> {
        let mapped = if self.modern { self.map_since_3_4(trial)? } else { self.map_before_3_4(trial)? };
        self.submit(trial, mapped)
    }

    fn user_limits(&self, queue: NodeId, job: &Job) -> Vec<Setting> {
        self.limits_of_user(&self.model[queue], &job.user)
    }

    fn room_to_start(&self, _: NodeId, mut max: Resources) -> Resources {
        max.retain(|resource, _| self.dominant || resource == MEMORY);
        max
    }
}
