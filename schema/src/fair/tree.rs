//! The queues as the scheduler creates them from a file. Mirrors `QueueManager.updateAllocationConfiguration`.

use std::borrow::Cow;

use super::{
    digest::{digest, typed},
    read::ALSO_A_LEAF,
    resources::{Resource, UNBOUNDED, Unnamed},
};
use crate::{
    Model, Node,
    hadoop::{Amounts, Cluster, V3_4, java, text, texts},
};

pub(super) const ACLS: [&str; 2] = ["aclSubmitApps", "aclAdministerApps"];
pub(super) const WEIGHT: &str = "weight";
pub(super) const MIN: &str = "minResources";
pub(super) const MAX: &str = "maxResources";
pub(super) const SCHEDULING: &str = "schedulingPolicy";
pub(super) const DEFAULT_MAX: &str = "queueMaxResourcesDefault";
pub(super) const DEFAULT_SCHEDULING: &str = "defaultQueueSchedulingPolicy";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Policy {
    Fair,
    Drf,
    Fifo,
}

impl Policy {
    /// None for anything but Hadoop's own three.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = java::trim(text);
        let class = text.strip_prefix("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.");
        let known = [
            (Self::Fair, "FairSharePolicy"),
            (Self::Drf, "DominantResourceFairnessPolicy"),
            (Self::Fifo, "FifoPolicy"),
        ];
        known
            .into_iter()
            .find(|(policy, name)| text.eq_ignore_ascii_case(policy.name()) || class == Some(name))
            .map(|(policy, _)| policy)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::Drf => "drf",
            Self::Fifo => "fifo",
        }
    }

    pub(super) fn allows(self, child: Self) -> bool {
        self == Self::Drf || (self == Self::Fair && child != Self::Drf)
    }
}

pub(super) fn is_parent(node: &Node) -> bool {
    node.is_root() || !node.children.is_empty() || digest(node).has_parent_type || digest(node).is_reservable
}

pub(super) struct Queue<'a> {
    pub path: Cow<'a, str>,
    /// None for a queue that the scheduler adds by itself.
    pub node: Option<&'a Node>,
    pub parent: Option<usize>,
    pub is_parent: bool,
    pub weight: f32,
    pub min: Amounts,
    /// As configured, before the minimum raises it.
    pub max: Amounts,
    pub policy: Policy,
    /// False if the scheduler only logs an error, and goes on without the queue.
    pub exists: bool,
}

impl<'a> Queue<'a> {
    /// Makes queues that have only the file's defaults, from a path, a parent, and whether each is a parent itself.
    pub(super) fn plain(
        model: &Model,
        cluster: &Cluster,
    ) -> impl Fn(Cow<'a, str>, Option<usize>, bool) -> Self + use<'a> {
        let max = text(&model[0], DEFAULT_MAX).and_then(|text| Resource::parse(text, Unnamed::Unbounded, cluster).ok());
        let max = max.map_or(UNBOUNDED, |max| max.of(cluster.size));
        let policy = text(&model[0], DEFAULT_SCHEDULING).and_then(Policy::parse);
        let policy = policy.filter(|policy| *policy != Policy::Fifo).unwrap_or(Policy::Fair);
        move |path, parent, is_parent| Self {
            path,
            node: None,
            parent,
            is_parent,
            weight: 1.0,
            min: Amounts::NONE,
            max,
            policy,
            exists: true,
        }
    }

    /// `FSQueue.getMaxShare`.
    pub(super) fn effective_max(&self) -> Amounts {
        self.max.each(self.min, i64::max)
    }
}

/// A parent stands before its children. The declared queues come first, in the model's order.
pub(super) fn queues<'a>(model: &'a Model, cluster: &Cluster) -> Vec<Queue<'a>> {
    if model.nodes().is_empty() {
        return Vec::new();
    }
    let plain = Queue::plain(model, cluster);

    // Under a root that is spelt otherwise, the settings are filed under names that no live queue has.
    let misfiled = &*model[1].name != "root";
    let mut queues = Vec::with_capacity(model.nodes().len() + 1);
    for node in model.queues() {
        let parent = node.parent.and_then(|id| id.checked_sub(1));
        let mut queue = Queue { node: Some(node), ..plain(Cow::Borrowed(&*node.path), parent, is_parent(node)) };
        if !misfiled {
            let own = typed(node, cluster);
            queue.weight = own.weight.unwrap_or(queue.weight);
            queue.min = own.min.map_or(queue.min, |min| min.of(Amounts::NONE));
            queue.max = own.max.map_or(queue.max, |max| max.of(cluster.size));
            // A policy of the site's own is taken to allow any child.
            let most_allowing = if queue.is_parent { Policy::Drf } else { Policy::Fair };
            queue.policy = own.policy.map_or(queue.policy, |policy| policy.unwrap_or(most_allowing));
        }
        queues.push(queue);
    }
    if misfiled {
        for queue in &mut queues {
            (queue.path, queue.parent) =
                (format!("root.{}", queue.path).into(), Some(queue.parent.map_or(0, |index| index + 1)));
        }
        queues.insert(0, plain("root".into(), None, true));
    }

    // 3.3 starts with a leaf root.default, before it reads the file.
    let built_in = (cluster.version < V3_4).then(|| {
        queues.iter().position(|queue| queue.path == "root.default").unwrap_or_else(|| {
            queues.push(plain("root.default".into(), Some(0), false));
            queues.len() - 1
        })
    });
    if built_in.is_some_and(|default| !queues[0].policy.allows(queues[default].policy)) {
        queues[0].policy = Policy::Fair;
    }
    let twofold =
        |queue: &Queue| queue.path == "root.default" && queue.node.is_some_and(|node| digest(node).is_also_a_leaf);
    let leaf_at_first = built_in.or_else(|| queues.iter().position(twofold));
    let mut lost = leaf_at_first.map_or_else(|| vec![false; queues.len()], |default| lost_below(default, &queues));
    lose_below_leaves(model, &queues, &mut lost);
    for index in 1..queues.len() {
        let (queue, parent) = (&queues[index], &queues[queues[index].parent.unwrap_or_default()]);
        let allowed =
            parent.exists && parent.policy.allows(queue.policy) && !(queue.is_parent && queue.policy == Policy::Fifo);
        queues[index].exists = (allowed && !lost[index]) || (built_in == Some(index) && !queue.is_parent);
    }
    queues
}

/// A parent that is also declared as a leaf is replaced by one, and loses the leaves that were created before that.
fn lose_below_leaves(model: &Model, queues: &[Queue], lost: &mut [bool]) {
    let twofold: Vec<_> = model.queues().filter(|node| digest(node).is_also_a_leaf).collect();
    let leaves = queues.iter().filter(|queue| !queue.is_parent && queue.node.is_some()).count() + twofold.len();
    for parent in twofold {
        let turn = java::hash_bucket(&parent.path, leaves) + usize::from(text(parent, ALSO_A_LEAF) == Some("last"));
        for index in model.subtree(parent).map(|id| id - 1).filter(|&index| !queues[index].is_parent) {
            lost[index] |= java::hash_bucket(&queues[index].path, leaves) < turn;
        }
    }
}

/// Leaves are created first, while root.default is still a leaf, which alone is never replaced to make room. Parents follow
/// in the order of a `HashSet`, so those below it are created only if they, or a parent below them, come after it.
fn lost_below(default: usize, queues: &[Queue]) -> Vec<bool> {
    let root_is_written = queues[0].node.is_some_and(|root| texts(root).next().is_some());
    let parents = queues.iter().filter(|queue| queue.is_parent).count() - usize::from(!root_is_written);
    let turn = |index: usize| java::hash_bucket(&queues[index].path, parents);
    let mut lost: Vec<_> = queues.iter().map(|queue| queue.path.starts_with("root.default.")).collect();
    for index in (0..queues.len()).filter(|&index| queues[index].is_parent) {
        if lost[index] && turn(index) > turn(default) {
            std::iter::successors(Some(index), |&index| queues[index].parent).for_each(|index| lost[index] = false);
        }
    }
    lost
}
