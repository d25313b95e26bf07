//! Rewriting capacities in another mode, so that each queue keeps what it gets.

use super::division::{labels, mode_of, modes_in_use, number};
use crate::{
    Edit,
    capacity::{
        amount::absolute_text,
        shares::{Allotment, allot},
        tree::{CAPACITY, Kind, MAXIMUM, Queue, TEMPLATE, Tree, label_field},
    },
    form::{HUNDRED, Mode, ONE, Refusal, Switch, apportion, scaled, unscaled},
    hadoop::{Amounts, MEMORY},
};

/// Percentages are written to four decimals, which is all that the scheduler's single precision holds.
const STEP: i64 = ONE / 10_000;

pub(super) fn switch<'a>(tree: &Tree<'a>, top: &Queue<'a>, switch: &Switch) -> Result<Vec<Edit>, Refusal> {
    let ids = if switch.all_below { tree.model.subtree(top.node) } else { top.node.id..top.node.id + 1 };
    let queues = tree.model.nodes()[ids].iter().map(|node| tree.queue(node));
    let parents: Vec<_> = queues.clone().filter(|queue| !queue.node.children.is_empty()).collect();
    let resizes = |parent: &Queue<'a>| match modes_in_use(tree, parent, "")[..] {
        [Some(mode)] if mode == switch.mode => false,
        [] | [Some(Mode::Percent | Mode::Weight)] => switch.mode == Mode::Absolute,
        _ => true,
    };
    let resized = parents.iter().any(|parent| resizes(parent));
    if let Some(reason) = obstacle(tree, &parents, switch, resized) {
        return Err(Refusal::Unavailable(reason));
    }
    if resized && !(tree.cluster.knows_size() && tree.cluster.size[MEMORY] > 0) {
        return Err(Refusal::NeedsSize);
    }
    let old = allot(tree);
    let mut work = Work { tree, mode: switch.mode, new: old.clone(), old, edits: Vec::new() };
    for parent in parents {
        match (resizes(parent), switch.mode) {
            (false, Mode::Absolute) => {}
            (false, _) => labels(tree, parent).into_iter().for_each(|label| work.restate(parent, label)),
            (true, Mode::Absolute) => work.make_absolute(parent),
            (true, _) => work.make_relative(parent),
        }
    }
    for managed in queues.filter(|queue| resized && queue.kind == Kind::Managed) {
        work.template(managed);
    }
    Ok(work.edits)
}

/// The edits that turn a parent's percentages into weights, in time that grows with its own children alone.
pub(in crate::capacity) fn as_weights<'a>(tree: &Tree<'a>, parent: &Queue<'a>) -> Option<Vec<Edit>> {
    let labels = labels(tree, parent);
    labels
        .iter()
        .all(|label| matches!(modes_in_use(tree, parent, label)[..], [] | [Some(Mode::Percent)]))
        .then(|| {
            let mut work = Work { tree, mode: Mode::Weight, old: Vec::new(), new: Vec::new(), edits: Vec::new() };
            labels.iter().for_each(|label| work.restate(parent, label));
            work.edits
        })
        .filter(|edits| !edits.is_empty())
}

fn obstacle<'a>(tree: &Tree<'a>, parents: &[&Queue<'a>], switch: &Switch, resized: bool) -> Option<String> {
    let find =
        |test: &dyn Fn(&Queue<'a>) -> bool| parents.iter().find(|parent| test(parent)).map(|parent| &parent.node.path);
    let is_unclear = |parent: &Queue<'a>| {
        labels(tree, parent).into_iter().any(|label| !matches!(modes_in_use(tree, parent, label)[..], [] | [Some(_)]))
    };
    if switch.mode == Mode::Weight && !tree.modern {
        Some(format!("Weights came with version 3.4, and this cluster runs {}.", tree.cluster.version))
    } else if let Some(path) = find(&|parent| tree.legacy_mode && is_unclear(parent)) {
        Some(format!("The children of {path} do not all have capacities of one form. Mend those first."))
    } else if let Some(path) = find(&|parent| tree.legacy_mode && parent.flexible && switch.mode != Mode::Weight) {
        Some(format!("{path} creates queues on demand, which needs weights among its children."))
    } else if resized && tree.legacy_mode && !(switch.parent == "root" && switch.all_below) {
        Some(
            "In legacy queue mode, either all queues have absolute resources or none has. Switch the whole tree."
                .to_owned(),
        )
    } else {
        let path = find(&|parent| resized && labels(tree, parent).len() > 1)?;
        Some(format!("{path} is divided on node labels too, and how much each label's nodes hold is not known."))
    }
}

struct Work<'t, 'a> {
    tree: &'t Tree<'a>,
    mode: Mode,
    /// By node id: what each queue gets now, and what it will get.
    old: Vec<Allotment>,
    new: Vec<Allotment>,
    edits: Vec<Edit>,
}

impl<'a> Work<'_, 'a> {
    /// Writes these shares, which are percentages of the parent, in the new mode.
    fn write(&mut self, parent: &Queue<'a>, label: &str, shares: &[i64]) {
        for (child, share) in self.tree.children(parent).zip(shares) {
            let has_one = self.tree.partition(child, label).is_some_and(|own| own.written[0].is_some());
            if has_one || (label.is_empty() && self.mode == Mode::Weight) {
                let text = unscaled(*share) + if self.mode == Mode::Weight { "w" } else { "" };
                self.edits.push(Edit::set(child.node, label_field(label, CAPACITY), text));
            }
        }
    }

    /// Between percentages and weights, where the cluster's size plays no part.
    fn restate(&mut self, parent: &Queue<'a>, label: &str) {
        let tree = self.tree;
        let [Some(from @ (Mode::Percent | Mode::Weight))] = modes_in_use(tree, parent, label)[..] else { return };
        let numbers: Vec<_> = tree.children(parent).map(|child| number(tree, child, label, from)).collect();
        match (from, self.mode) {
            (Mode::Percent, Mode::Weight) => self.write(parent, label, &numbers),
            (Mode::Weight, Mode::Percent) => self.write(parent, label, &percentages(HUNDRED, &numbers)),
            _ => {}
        }
    }

    fn make_absolute(&mut self, parent: &Queue<'a>) {
        let (tree, above) = (self.tree, self.new[parent.node.id]);
        let ids = &parent.node.children;
        for index in 0..Amounts::TYPES {
            // Each child's share was rounded by itself, so together they can be a little more than their parent.
            let amounts: Vec<_> = ids.iter().map(|&id| self.old[id].min[index]).collect();
            let total = amounts.iter().sum::<i64>().min(above.min[index]);
            for (&id, amount) in ids.iter().zip(apportion(total, &amounts)) {
                self.new[id].min[index] = amount;
            }
        }
        for child in tree.children(parent) {
            let (own, new) = (tree.default_partition(child), &mut self.new[child.node.id]);
            new.max = new.max.each(new.min, i64::max).each(above.max, i64::min);
            self.edits.push(Edit::set(child.node, CAPACITY, absolute_text(new.min, tree.cluster)));
            if own.written[1].is_some() && (own.max.fraction < 1.0 || !tree.legacy_mode) {
                self.edits.push(Edit::set(child.node, MAXIMUM, absolute_text(new.max, tree.cluster)));
            }
        }
    }

    /// By memory, since one number must stand for all resources.
    fn make_relative(&mut self, parent: &Queue<'a>) {
        let (tree, above) = (self.tree, self.new[parent.node.id].of_cluster);
        let amounts: Vec<_> = parent.node.children.iter().map(|&id| self.old[id].min[MEMORY]).collect();
        let assigned = amounts.iter().sum::<i64>() as f64 / self.old[parent.node.id].min[MEMORY].max(1) as f64;
        let shares = percentages(if tree.legacy_mode { HUNDRED } else { scaled(assigned * 100.0) }, &amounts);
        self.write(parent, "", &shares);
        for (child, share) in tree.children(parent).zip(shares) {
            let min = f64::from(above.0) * share as f64 / HUNDRED as f64;
            let mut max = 1.0;
            if tree.default_partition(child).written[1].is_some() {
                let had = self.old[child.node.id].max[MEMORY] as f64 / tree.cluster.size[MEMORY] as f64;
                max = ((had.max(min * 1.000_01) / f64::from(above.1) * 1e5 - 0.05).ceil() / 1e5).min(1.0);
                self.edits.push(Edit::set(child.node, MAXIMUM, unscaled(scaled(max * 100.0))));
            }
            self.new[child.node.id].of_cluster = (min as f32, above.1 * max as f32);
        }
    }

    /// The leaves of a managed parent must follow it to or from absolute resources.
    fn template(&mut self, parent: &Queue<'a>) {
        let (own, above) = (self.tree.template(parent)[0], self.new[parent.node.id]);
        if (mode_of(&own) == Some(Mode::Absolute)) == (self.mode == Mode::Absolute) {
            return;
        }
        let keys = [(CAPACITY, own.min, above.min), (MAXIMUM, own.max, above.max)];
        for ((key, amount, whole), _) in keys.into_iter().zip(own.written).filter(|(_, written)| written.is_some()) {
            let part = Amounts::from_fn(|index| (whole[index] as f32 * amount.fraction).round() as i64);
            let percent = (amount.absolute[MEMORY] as f64 / whole[MEMORY].max(1) as f64 * 100.0).min(100.0);
            let text = match self.mode {
                Mode::Absolute => absolute_text(part, self.tree.cluster),
                _ => unscaled(scaled(percent) / STEP * STEP),
            };
            self.edits.push(Edit::set(parent.node, format!("{TEMPLATE}{key}"), text));
        }
    }
}

/// Adding up to exactly `total`, unless there is nothing to divide.
fn percentages(total: i64, amounts: &[i64]) -> Vec<i64> {
    let total = if amounts.iter().any(|amount| *amount > 0) { total } else { 0 };
    apportion(total / STEP, amounts).into_iter().map(|steps| steps * STEP).collect()
}
