//! The queues as the scheduler sets them up: typed, and with what each inherits.

use std::{cmp::Ordering, collections::BTreeSet, ops::Range};

use super::{
    amount::{Amount, Fault, Role, Vector},
    digest::{Digest, Topics, digest},
    keys::{LABELS, PREFIX, REPEATED},
};
use crate::{
    Model, Node,
    hadoop::{Amounts, Cluster, MEMORY, V3_4, java, text, texts},
};

pub(super) const CAPACITY: &str = "capacity";
pub(super) const MAXIMUM: &str = "maximum-capacity";
pub(super) const DEFAULT_LABEL: &str = "default-node-label-expression";
pub(super) const ACLS: [&str; 2] = ["acl_submit_applications", "acl_administer_queue"];
pub(super) const STATE: &str = "state";
pub(super) const MANAGED: &str = "auto-create-child-queue.enabled";
pub(super) const FLEXIBLE: &str = "auto-queue-creation-v2.enabled";
pub(super) const TEMPLATE: &str = "leaf-queue-template.";
pub(super) const LEGACY_MODE: &str = "legacy-queue-mode.enabled";
pub(super) const CALCULATOR: &str = "resource-calculator";

/// Mirrors `CapacitySchedulerQueueManager.parseQueue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Leaf,
    Parent,
    /// A parent with the older kind of auto-creation.
    Managed,
    /// A reservable queue, which is a parent of its reservations.
    Plan,
}

/// A queue's capacities on one node label. The default partition has the empty label.
#[derive(Clone, Copy)]
pub(super) struct Partition<'a> {
    pub label: &'a str,
    /// As written: the capacity, then the maximum.
    pub written: [Option<&'a str>; 2],
    pub faults: [Option<Fault>; 2],
    pub min: Amount,
    pub max: Amount,
    /// The absolute maximum, which an absolute queue without one takes from its parent.
    pub ceiling: Amounts,
}

impl<'a> Partition<'a> {
    fn new(label: &'a str, written: [Option<&'a str>; 2], on_root: bool, cluster: &Cluster) -> Self {
        Self::parsed(label, written, Self::parse(label, written, on_root, cluster))
    }

    fn parse(
        label: &str,
        written: [Option<&str>; 2],
        on_root: bool,
        cluster: &Cluster,
    ) -> [(Amount, Option<Fault>); 2] {
        [false, true].map(|is_maximum| {
            let role = Role { is_maximum, on_root, on_label: !label.is_empty() };
            match written[usize::from(is_maximum)].map(|text| Amount::parse(text, role, cluster)) {
                Some(Ok(amount)) => (amount, None),
                refused => (Amount::unset(role), refused.and_then(Result::err)),
            }
        })
    }

    fn parsed(label: &'a str, written: [Option<&'a str>; 2], amounts: [(Amount, Option<Fault>); 2]) -> Self {
        let [(min, min_fault), (max, max_fault)] = amounts;
        Self { label, written, faults: [min_fault, max_fault], min, max, ceiling: max.absolute }
    }

    /// The name of the field that holds `key` for this partition.
    pub(super) fn field(&self, key: &str) -> String {
        label_field(self.label, key)
    }

    /// The capacity and the maximum as vectors.
    pub(super) fn vectors(&self, cluster: &Cluster) -> [Option<Vector>; 2] {
        self.written.map(|text| Vector::parse(text?, cluster).ok().flatten())
    }
}

pub(super) fn label_field(label: &str, key: &str) -> String {
    if label.is_empty() { key.to_owned() } else { format!("{LABELS}.{label}.{key}") }
}

pub(super) struct Queue<'a> {
    pub node: &'a Node,
    pub kind: Kind,
    /// It creates queues by `auto-queue-creation-v2`.
    pub flexible: bool,
    /// As after a start: by its own `state`, or else its parent's.
    pub stopped: bool,
    /// The `accessible-node-labels` that hold, its own or inherited.
    pub labels: &'a str,
    pub has: Topics,
    partitions: Range<usize>,
}

impl<'a> Queue<'a> {
    /// The names that `queues` lists a second time.
    pub(super) fn repeated_names(&self) -> Option<&'a str> {
        self.has.policies.then(|| text(self.node, REPEATED)).flatten()
    }
}

pub(super) struct Tree<'a> {
    pub model: &'a Model,
    pub cluster: &'a Cluster<'a>,
    pub settings: &'a Node,
    /// Version 3.4 or later.
    pub modern: bool,
    pub legacy_mode: bool,
    /// The calculator compares all resources, not only memory.
    pub dominant: bool,
    /// Depth first, from the root.
    pub queues: Vec<Queue<'a>>,
    partitions: Vec<Partition<'a>>,
}

impl<'a> Tree<'a> {
    /// None for the empty model of an unreadable text.
    pub(super) fn new(model: &'a Model, cluster: &'a Cluster<'a>) -> Option<Self> {
        let count = model.nodes().len();
        let mut tree = Self {
            model,
            cluster,
            settings: model.nodes().first()?,
            modern: cluster.version >= V3_4,
            legacy_mode: true,
            dominant: false,
            queues: Vec::with_capacity(count),
            partitions: Vec::with_capacity(count),
        };
        tree.legacy_mode = !tree.modern || tree.setting(LEGACY_MODE).and_then(java::boolean).unwrap_or(true);
        tree.dominant = tree.setting(CALCULATOR).is_some_and(|class| class.contains("Dominant"));
        for node in model.queues() {
            tree.add(node);
        }
        Some(tree)
    }

    fn add(&mut self, node: &'a Node) {
        let (parent, digest) = (self.parent_of(node), digest(node));
        let Digest { managed, reservable, has, .. } = *digest;
        let (flexible, written) = (digest.flexible && self.modern, digest.written.each_ref().map(Option::as_deref));
        let stopped = digest.stopped.unwrap_or_else(|| parent.is_some_and(|parent| parent.stopped));
        let own_labels = (has.labels && !node.is_root()).then(|| text(node, LABELS)).flatten();
        let labels = own_labels.or(parent.map(|parent| parent.labels)).unwrap_or("*");
        let kind = match (managed, flexible || !node.children.is_empty() || node.is_root(), reservable) {
            (true, ..) => Kind::Managed,
            (_, true, _) => Kind::Parent,
            (.., true) => Kind::Plan,
            _ => Kind::Leaf,
        };

        let first = self.partitions.len();
        let parse = || Partition::parse("", written, node.is_root(), self.cluster);
        let amounts = if node.is_root() { parse() } else { digest.parsed.get(self.cluster, parse) };
        self.partitions.push(Partition::parsed("", written, amounts));
        if node.is_root() && self.modern {
            // ConfiguredNodeLabels gives the root every label that any key names.
            let keys = self
                .model
                .nodes()
                .iter()
                .filter(|node| self::digest(node).has.labels)
                .flat_map(texts)
                .map(|(key, _)| key);
            self.add_labels(
                node,
                keys.filter_map(|key| label_in(key)?.ok()).filter(|label| !label.is_empty()).collect(),
            );
        } else if has.labels {
            self.add_labels(node, labels_under(node, ""));
        }
        let partitions = first..self.partitions.len();
        for index in partitions.clone() {
            let own = &self.partitions[index];
            if own.ceiling.is_none() && !own.min.absolute.is_none() {
                let above = self.parent_of(node).and_then(|parent| self.partition(parent, own.label));
                self.partitions[index].ceiling = above.map_or(Amounts::NONE, |above| above.ceiling);
            }
        }
        self.queues.push(Queue { node, kind, flexible, stopped, labels, has, partitions });
    }

    fn add_labels(&mut self, node: &'a Node, labels: BTreeSet<&'a str>) {
        for label in labels {
            let written = [CAPACITY, MAXIMUM].map(|key| text(node, &label_field(label, key)));
            self.partitions.push(Partition::new(label, written, node.is_root(), self.cluster));
        }
    }

    /// The capacities that a managed parent gives the leaves it creates.
    pub(super) fn template(&self, queue: &Queue<'a>) -> Vec<Partition<'a>> {
        let partition = |label| {
            let written =
                [CAPACITY, MAXIMUM].map(|key| text(queue.node, &format!("{TEMPLATE}{}", label_field(label, key))));
            Partition::new(label, written, false, self.cluster)
        };
        std::iter::once("").chain(labels_under(queue.node, TEMPLATE)).map(partition).collect()
    }

    /// A global key. The file's value wins over that of `yarn-site.xml`.
    pub(super) fn setting(&self, field: &str) -> Option<&'a str> {
        let in_site = || match field.starts_with("yarn.") {
            true => self.cluster.site(field),
            false => self.cluster.site(&format!("{PREFIX}{field}")),
        };
        text(self.settings, field).or_else(in_site)
    }

    pub(super) fn queue(&self, node: &Node) -> &Queue<'a> {
        &self.queues[node.id - 1]
    }

    pub(super) fn find(&self, path: &str) -> Option<&Queue<'a>> {
        self.model.find(path).filter(|node| node.is_queue()).map(|node| self.queue(node))
    }

    pub(super) fn parent_of(&self, node: &Node) -> Option<&Queue<'a>> {
        self.queues.get(node.parent?.checked_sub(1)?)
    }

    pub(super) fn children(&self, queue: &Queue<'a>) -> impl Iterator<Item = &Queue<'a>> + Clone {
        queue.node.children.iter().map(|id| &self.queues[id - 1])
    }

    /// The children that `queues` lists a second time.
    pub(super) fn repeated(&self, queue: &Queue<'a>) -> impl Iterator<Item = &Queue<'a>> + Clone {
        let (node, names) = (queue.node, queue.repeated_names().unwrap_or_default());
        java::list(names).filter_map(move |name| self.find(&self.model.child_path(node, name)))
    }

    /// The default partition, then the labels that the queue has keys for, in order.
    pub(super) fn partitions(&self, queue: &Queue) -> &[Partition<'a>] {
        &self.partitions[queue.partitions.clone()]
    }

    pub(super) fn partition(&self, queue: &Queue, label: &str) -> Option<&Partition<'a>> {
        let partitions = self.partitions(queue);
        partitions.binary_search_by(|partition| partition.label.cmp(label)).ok().map(|index| &partitions[index])
    }

    pub(super) fn default_partition(&self, queue: &Queue) -> &Partition<'a> {
        &self.partitions[queue.partitions.start]
    }

    /// Whether the capacity puts a queue in absolute mode.
    pub(super) fn is_absolute(&self, partition: &Partition) -> bool {
        if self.modern { partition.min.looks_absolute } else { !partition.min.absolute.is_none() }
    }

    /// `ResourceCalculator.compare`. The dominant calculator compares shares of `total`, the largest first.
    pub(super) fn compare(&self, left: Amounts, right: Amounts, total: Amounts) -> Ordering {
        if !self.dominant {
            return left[MEMORY].cmp(&right[MEMORY]);
        }
        if total.is_none() {
            return right.fits_in(left).cmp(&left.fits_in(right));
        }
        let [left, right] = [left, right].map(|amounts| {
            let mut shares = shares_of(amounts, total);
            shares.sort_by(|a, b| b.total_cmp(a));
            shares
        });
        left.partial_cmp(&right).unwrap_or(Ordering::Equal)
    }

    /// `ResourceCalculator.divide`, with 0 for what has no finite answer.
    pub(super) fn divide(&self, part: Amounts, whole: Amounts) -> f32 {
        let largest = |amounts| shares_of(amounts, self.cluster.size).into_iter().fold(0.0, f64::max);
        let ratio = match self.dominant {
            true => (largest(part) / largest(whole)) as f32,
            false => part[MEMORY] as f32 / whole[MEMORY] as f32,
        };
        if ratio.is_finite() { ratio } else { 0.0 }
    }
}

fn shares_of(amounts: Amounts, total: Amounts) -> [f64; Amounts::TYPES] {
    std::array::from_fn(|index| if total[index] == 0 { 0.0 } else { amounts[index] as f64 / total[index] as f64 })
}

/// The label that a key names. It is an error if nothing follows the label.
pub(super) fn label_in(key: &str) -> Option<Result<&str, &str>> {
    let rest = (key.len() > LABELS.len()).then(|| key.split_once("accessible-node-labels."))??.1;
    Some(rest.split_once('.').map(|(label, _)| label).ok_or(rest))
}

fn labels_under<'a>(node: &'a Node, prefix: &str) -> BTreeSet<&'a str> {
    let keys = texts(node).filter_map(|(key, _)| key.strip_prefix(prefix)).filter(|key| key.starts_with(LABELS));
    keys.filter_map(|key| label_in(key)?.ok()).filter(|label| !label.is_empty()).collect()
}
