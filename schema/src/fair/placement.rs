//! The rules that place applications in queues. Mirrors `QueuePlacementPolicy`.

use serde_json::Value;

use crate::{Environment, Model, hadoop::Cluster};

pub(super) const POLICY: &str = "queuePlacementPolicy";
pub(super) const NESTED: &str = "rule";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacementRule {
    pub kind: RuleKind,
    /// If false, the queue must be declared in the file.
    pub create: bool,
    /// The nested rule, which gives the parent in place of the root.
    pub parent: Option<Box<PlacementRule>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Specified,
    /// Also `nestedUserQueue`, which is this rule with a parent.
    User,
    PrimaryGroup,
    SecondaryGroupExistingQueue,
    /// With the queue's full path.
    Default(String),
    Reject,
}

impl PlacementRule {
    /// None for a rule that the scheduler does not know.
    pub(super) fn parse(rule: &Value) -> Option<Self> {
        let kind = match rule["name"].as_str()? {
            "specified" => RuleKind::Specified,
            "user" | "nestedUserQueue" => RuleKind::User,
            "primaryGroup" => RuleKind::PrimaryGroup,
            "secondaryGroupExistingQueue" => RuleKind::SecondaryGroupExistingQueue,
            "default" => {
                RuleKind::Default(in_full(rule["queue"].as_str().filter(|name| is_usable(name)).unwrap_or("default")))
            }
            "reject" => RuleKind::Reject,
            _ => return None,
        };
        let create = rule["create"].as_str().is_none_or(|flag| flag.is_empty() || flag.eq_ignore_ascii_case("true"));
        let parent = match rule.get(NESTED) {
            Some(nested) => Some(Box::new(Self::parse(nested)?)),
            None => None,
        };
        Some(Self { kind, create, parent })
    }

    /// Whether the rule always decides, so that none can follow it.
    pub fn is_terminal(&self) -> bool {
        let own = match self.kind {
            RuleKind::Specified | RuleKind::SecondaryGroupExistingQueue => false,
            RuleKind::Reject => true,
            _ => self.create,
        };
        own && self.parent.as_ref().is_none_or(|parent| parent.is_terminal())
    }
}

/// Mirrors `FairQueuePlacementUtils.isValidQueueName`.
pub(super) fn is_usable(queue: &str) -> bool {
    !queue.is_empty() && queue == queue.trim() && !queue.starts_with('.') && !queue.ends_with('.')
}

pub(super) fn in_full(queue: &str) -> String {
    if queue == "root" || queue.starts_with("root.") { queue.to_owned() } else { format!("root.{queue}") }
}

/// The rules in force: the file's, or without a policy those that `yarn-site.xml` implies. None if one is unknown.
pub fn placement_rules(model: &Model, environment: &Environment) -> Option<Vec<PlacementRule>> {
    if let Some(rules) = model.nodes().first()?.field(POLICY) {
        return rules.as_array()?.iter().map(PlacementRule::parse).collect();
    }
    let cluster = Cluster::new(environment);
    let create = cluster.flag("yarn.scheduler.fair.allow-undeclared-pools").unwrap_or(true);
    let by_user = cluster.flag("yarn.scheduler.fair.user-as-default-queue").unwrap_or(true);
    let rule = |kind, create| PlacementRule { kind, create, parent: None };
    let default = (!by_user || !create).then(|| rule(RuleKind::Default(in_full("default")), true));
    Some(
        [Some(rule(RuleKind::Specified, create)), by_user.then(|| rule(RuleKind::User, create)), default]
            .into_iter()
            .flatten()
            .collect(),
    )
}
