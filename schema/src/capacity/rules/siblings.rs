//! How a parent's children divide it. Mirrors `setChildQueues` of `ParentQueue` (3.3) and `AbstractParentQueue`.

use super::sizes::is_known;
use crate::{
    Diagnostic, Edit, NewQueue, Rule,
    capacity::{
        amount::absolute_text,
        keys::{QUEUES, REPEATED},
        tree::{CAPACITY, Kind, Partition, Queue, Tree, label_in},
    },
    hadoop::{Amounts, V3_5, decimal, java, text, texts},
};

const NO_QUEUES: Rule = Rule::error("no-queues", "The root has no children, and creates none by itself.");
const SUM: Rule = Rule::error(
    "capacity-sum",
    "The percentages of a parent's children must add up to 100, within 0.05, on each of its partitions. Under a parent \
     with no capacity they must add up to 0. From 3.4, the root has every label that any key names.",
);
const MIXED_MODES: Rule = Rule::error(
    "mixed-modes",
    "Siblings must all use percentages, all weights or all absolute resources. Below the root, a parent and its \
     children use absolute resources together or not at all. With legacy mode off, any mix is allowed.",
);
const ABOVE_PARENT: Rule =
    Rule::error("children-above-parent", "The absolute capacities of a parent's children add up to more than its own.");
const LISTED_TWICE: Rule =
    Rule::warning("queue-listed-twice", "A `queues` list names a queue twice, and its capacity then counts twice.");
const BLANK_NAME: Rule = Rule::warning(
    "blank-queue-name",
    "An item of a `queues` list that is only spaces, often after a last comma, makes a queue without a name.",
);
pub(super) const RULES: &[&Rule] = &[&BLANK_NAME, &NO_QUEUES, &SUM, &MIXED_MODES, &ABOVE_PARENT, &LISTED_TWICE];

pub(super) const ALLOW_ZERO: &str = "allow-zero-capacity-sum";
const PRECISION: f32 = 0.0005;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Percent,
    Weight,
    Absolute,
}

impl Mode {
    fn words(self) -> &'static str {
        match self {
            Self::Percent => "a percentage",
            Self::Weight => "a weight",
            Self::Absolute => "absolute resources",
        }
    }
}

pub(super) fn allows_zero(tree: &Tree, queue: &Queue) -> bool {
    tree.modern && queue.has.policies && text(queue.node, ALLOW_ZERO).and_then(java::boolean) == Some(true)
}

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    for parent in tree.queues.iter().filter(|queue| matches!(queue.kind, Kind::Parent | Kind::Managed)) {
        let node = parent.node;
        if let Some(names) = parent.repeated_names() {
            let problem = LISTED_TWICE.on(node, format!("`queues` lists `{names}` more than once.")).field(REPEATED);
            problems.push(problem.fix("List each once", [Edit::unset(node, REPEATED)]));
        }
        for blank in tree.model.children(node).filter(|child| child.name.is_empty()) {
            let problem =
                BLANK_NAME.on(node, "`queues` has a blank item, which makes a queue without a name.").field(QUEUES);
            problems.push(problem.fix("Remove it", [Edit::Remove { queue: blank.path.to_string() }]));
        }
        let creates = tree.modern && (parent.flexible || parent.kind == Kind::Managed);
        if node.is_root() && node.children.is_empty() && !creates {
            let message = "`yarn.scheduler.capacity.root.queues` must name at least one queue.";
            problems.push(NO_QUEUES.on(node, message).field(QUEUES).fix(
                "Add the queue default",
                [Edit::add(
                    node,
                    NewQueue {
                        name: "default".to_owned(),
                        fields: [(CAPACITY.to_owned(), "100".into())].into_iter().collect(),
                        queues: Vec::new(),
                    },
                )],
            ));
        } else if parent.kind == Kind::Parent || !node.children.is_empty() {
            problems.extend(division(tree, parent, allows_zero(tree, parent)));
        }
    }
}

/// The problems of how one parent is divided.
pub(super) fn division<'a>(tree: &Tree<'a>, parent: &Queue<'a>, allow_zero: bool) -> Vec<Diagnostic> {
    if !tree.legacy_mode || !is_known(tree, parent) || !tree.children(parent).all(|child| is_known(tree, child)) {
        return Vec::new();
    }
    let family = Family { tree, parent, allow_zero };
    let (own, children) = match family.modes() {
        Ok(modes) => modes,
        Err(mixed) => return vec![*mixed],
    };
    let by_partition = |partition| {
        let listed = || tree.children(parent).chain(tree.repeated(parent));
        let once = || family.sum(partition, own, tree.children(parent)).filter(|_| tree.modern);
        let sum = (children == Mode::Percent).then(|| family.sum(partition, own, listed()).or_else(once)).flatten();
        sum.or_else(|| family.absolute_sum(partition, listed()))
    };
    tree.partitions(parent).iter().filter_map(by_partition).collect()
}

struct Family<'t, 'a> {
    tree: &'t Tree<'a>,
    parent: &'t Queue<'a>,
    allow_zero: bool,
}

impl<'t, 'a> Family<'t, 'a> {
    /// The first of the queues to use each mode on the parent's partitions.
    fn first_in_each_mode(
        &self,
        queues: impl Iterator<Item = &'t Queue<'a>>,
    ) -> Vec<(Mode, &'t Queue<'a>, &'t Partition<'a>)> {
        let mut found: Vec<(Mode, _, _)> = Vec::new();
        for queue in queues {
            let shared = self.tree.partitions(queue).iter();
            for own in shared.filter(|own| self.tree.partition(self.parent, own.label).is_some()) {
                let absolute = if self.tree.cluster.version >= V3_5 {
                    own.min.looks_absolute
                } else {
                    !own.min.absolute.is_none()
                };
                let uses = [
                    (Mode::Weight, own.min.weight.is_some()),
                    (Mode::Absolute, absolute),
                    (Mode::Percent, own.min.fraction > 0.0),
                ];
                for (mode, used) in uses {
                    if used && found.iter().all(|(known, ..)| *known != mode) {
                        found.push((mode, queue, own));
                    }
                }
            }
        }
        found
    }

    /// The parent's mode, and its children's.
    fn modes(&self) -> Result<(Mode, Mode), Box<Diagnostic>> {
        let (tree, node) = (self.tree, self.parent.node);
        let own = self.first_in_each_mode(std::iter::once(self.parent));
        let children = self.first_in_each_mode(tree.children(self.parent));
        let strongest = |found: &[(Mode, &Queue, &Partition)]| {
            let used = |mode: &Mode| found.iter().any(|(used, ..)| used == mode);
            [Mode::Weight, Mode::Absolute].into_iter().find(used).unwrap_or(Mode::Percent)
        };
        let (own_mode, mode) =
            (strongest(&own), if node.children.is_empty() { Mode::Weight } else { strongest(&children) });
        let conflicts = [Some(&children), Some(&own).filter(|_| !node.is_root())];
        if let Some(found) = conflicts.into_iter().flatten().find(|found| tree.modern && found.len() > 1) {
            let [first, second] = [found[0], found[1]].map(|(mode, queue, partition)| {
                let on = if partition.label.is_empty() { String::new() } else { format!(" on `{}`", partition.label) };
                format!("{} has {}{on}", queue.node.name, mode.words())
            });
            let (_, queue, partition) = found[1];
            let message = format!("Under {}, {first} and {second}. They must use the same form.", node.path);
            let mut problem = MIXED_MODES.on(queue.node, message).field(partition.field(CAPACITY));
            if std::ptr::eq(found, &children) && found.iter().all(|(mode, ..)| *mode != Mode::Absolute) {
                let all = tree
                    .children(self.parent)
                    .flat_map(|child| tree.partitions(child).iter().map(move |own| (child.node, own)));
                let as_weight = |(child, own): (_, &Partition)| {
                    Edit::set(child, own.field(CAPACITY), decimal(own.min.fraction * 100.0) + "w")
                };
                problem = problem.fix(
                    "Write the percentages as weights",
                    all.filter(|(_, own)| own.min.fraction > 0.0).map(as_weight),
                );
            }
            return Err(Box::new(problem));
        }
        let own_absolute = own_mode == Mode::Absolute;
        let odd_child =
            tree.children(self.parent).find(|child| tree.is_absolute(tree.default_partition(child)) != own_absolute);
        let mismatch = if tree.modern { (mode == Mode::Absolute) != own_absolute } else { odd_child.is_some() };
        if mismatch && !node.is_root() {
            let message = match (own_absolute, node.children.is_empty()) {
                (true, true) => {
                    "A queue with absolute resources cannot create queues by `auto-queue-creation-v2`.".to_owned()
                }
                (true, false) => format!("{} has absolute resources, so its children must have them too.", node.path),
                (false, _) => format!("Children of {} can have absolute resources only if it has them too.", node.path),
            };
            return Err(Box::new(MIXED_MODES.on(odd_child.map_or(node, |child| child.node), message).field(CAPACITY)));
        }
        // On 3.3, absolute resources on a label alone do not turn the sums off.
        let on_default = |child| !tree.default_partition(child).min.absolute.is_none();
        Ok(match tree.modern {
            true => (own_mode, mode),
            false if tree.children(self.parent).any(on_default) => (Mode::Percent, Mode::Absolute),
            false => (Mode::Percent, Mode::Percent),
        })
    }

    fn sum(
        &self,
        own: &Partition,
        own_mode: Mode,
        children: impl Iterator<Item = &'t Queue<'a>> + Clone,
    ) -> Option<Diagnostic> {
        let (tree, node) = (self.tree, self.parent.node);
        let fractions =
            children.map(|child| (child, tree.partition(child, own.label).map_or(0.0, |own| own.min.fraction)));
        let sum = fractions.clone().fold(0.0, |sum, (_, fraction)| sum + fraction);
        let (incomplete, nothing) = ((1.0 - sum).abs() > PRECISION, sum.abs() <= PRECISION);
        let strict = own_mode == Mode::Percent && !self.allow_zero;
        let (wrong_total, without_capacity) = match tree.modern {
            true => (
                incomplete && (!nothing || (strict && own.min.fraction > PRECISION)),
                !incomplete && strict && own.min.fraction <= 0.0,
            ),
            false => (incomplete && own.min.fraction > 0.0, own.min.fraction == 0.0 && sum > 0.0),
        };
        if !wrong_total && !without_capacity {
            return None;
        }
        let on = if own.label.is_empty() { String::new() } else { format!(" on `{}`", own.label) };
        let total = format!("The children of {} add up to {}%{on}", node.path, decimal(sum * 100.0));
        let mut problem = if without_capacity {
            SUM.on(node, format!("{total}, but it has no capacity to divide.")).field(own.field(CAPACITY))
        } else if nothing && !own.label.is_empty() {
            self.unused_label(own.label, &total)
        } else if let Some(names) = self.parent.repeated_names() {
            SUM.on(node, format!("{total}, not 100%. `queues` lists `{names}` more than once.")).field(QUEUES)
        } else {
            let problem = SUM.on(node, format!("{total}. They must add up to 100%.")).field(QUEUES);
            rebalance(problem, &own.field(CAPACITY), &fractions.collect::<Vec<_>>(), sum)
        };
        if tree.modern && (nothing || without_capacity) {
            problem = problem.fix("Allow a sum of zero", [Edit::set(node, ALLOW_ZERO, "true")]);
        }
        Some(problem)
    }

    fn unused_label(&self, label: &str, total: &str) -> Diagnostic {
        let (model, node) = (self.tree.model, self.parent.node);
        let holders = &model.nodes()
            [if node.is_root() && self.tree.modern { 0..model.nodes().len() } else { node.id..node.id + 1 }];
        let keys = holders.iter().flat_map(|holder| texts(holder).map(move |(key, _)| (holder, key)));
        let keys: Vec<_> = keys.filter(|(_, key)| label_in(key) == Some(Ok(label))).collect();
        let cause = keys.first().map(|(holder, key)| format!("{}.{key}", holder.path)).unwrap_or_default();
        let message =
            format!("{total}, but must add up to 100%, because `{}` names that label.", cause.trim_start_matches('.'));
        let edits = keys.iter().map(|(holder, key)| Edit::unset(holder, *key));
        SUM.on(node, message).field(QUEUES).fix(format!("Remove the keys for {label}"), edits)
    }

    fn absolute_sum(&self, own: &Partition, children: impl Iterator<Item = &'t Queue<'a>>) -> Option<Diagnostic> {
        let (tree, node, cluster) = (self.tree, self.parent.node, self.tree.cluster);
        let limit = Some(own.min.absolute).filter(|limit| !limit.is_none())?;
        let sum: Amounts =
            children.filter_map(|child| tree.partition(child, own.label)).map(|own| own.min.absolute).sum();
        let total = if own.label.is_empty() { cluster.size } else { Amounts::NONE };
        tree.compare(limit, sum, total).is_lt().then(|| {
            let caveat = if tree.dominant { cluster.size_caveat() } else { String::new() };
            let message = format!(
                "The children of {} are guaranteed {}, but it has only {}.{caveat}",
                node.path,
                cluster.words(sum),
                cluster.words(limit)
            );
            let enough = limit.each(sum, i64::max);
            let edit = Edit::set(node, own.field(CAPACITY), absolute_text(enough, cluster));
            ABOVE_PARENT
                .on(node, message)
                .field(own.field(CAPACITY))
                .fix(format!("Raise {} to {}", node.name, cluster.words(enough)), [edit])
        })
    }
}

/// Offers to let the largest child make up the difference, or to scale all.
fn rebalance(mut problem: Diagnostic, key: &str, children: &[(&Queue, f32)], sum: f32) -> Diagnostic {
    const MOST_TO_SCALE: usize = 200;
    let Some(&(largest, fraction)) = children.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return problem };
    let unset = children.iter().find(|(_, fraction)| *fraction == 0.0 && sum < 1.0);
    for &(child, fraction) in
        unset.filter(|(child, _)| child.node.id != largest.node.id).into_iter().chain([&(largest, fraction)])
    {
        if fraction + 1.0 - sum > 0.0 {
            let percent = decimal((fraction + 1.0 - sum) * 100.0);
            problem =
                problem.fix(format!("Set {} to {percent}%", child.node.name), [Edit::set(child.node, key, percent)]);
        }
    }
    if sum > 0.0 && (2..=MOST_TO_SCALE).contains(&children.len()) {
        let hundredths = |fraction: f32| (f64::from(fraction / sum) * 10_000.0).round();
        let remainder = 10_000.0 - children.iter().map(|(_, fraction)| hundredths(*fraction)).sum::<f64>();
        let edits = children.iter().filter(|(_, fraction)| *fraction > 0.0).map(|(child, fraction)| {
            let extra = if child.node.id == largest.node.id { remainder } else { 0.0 };
            Edit::set(child.node, key, decimal((hundredths(*fraction) + extra) / 100.0))
        });
        problem = problem.fix("Scale them all to 100%", edits);
    }
    problem
}
