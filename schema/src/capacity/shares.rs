//! What each queue really gets on the default partition, with the scheduler's own rounding.

use super::{
    amount::{Unit, Vector},
    tree::{Kind, Queue, Tree},
};
use crate::{
    Share,
    hadoop::{Amounts, Cluster, MEMORY},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Allotment {
    pub min: Amounts,
    pub max: Amounts,
    /// The guarantee and the maximum as fractions of the cluster.
    pub of_cluster: (f32, f32),
    /// It asked for more than its siblings left, so the outcome depends on the scheduler's own order of queues.
    pub cut_short: bool,
}

impl Allotment {
    pub(super) fn share(&self, cluster: &Cluster) -> Share {
        Share { guaranteed: cluster.resources(self.min), max: cluster.resources(self.max) }
    }
}

/// By node id.
pub(super) fn allot(tree: &Tree) -> Vec<Allotment> {
    let mut allotments = vec![Allotment::default(); tree.queues.len() + 1];
    for queue in &tree.queues {
        if queue.node.is_root() {
            let (size, max) = (tree.cluster.size, tree.default_partition(queue).max.fraction.max(0.0));
            allotments[queue.node.id] = Allotment { min: size, max: size, of_cluster: (1.0, max), cut_short: false };
        }
        match (queue.node.children.is_empty(), tree.legacy_mode) {
            (true, _) => {}
            (false, true) => divide_in_legacy_mode(tree, queue, &mut allotments),
            (false, false) => divide_by_vectors(tree, queue, &mut allotments),
        }
    }
    allotments
}

/// The sum of the children's weights, in the scheduler's precision.
pub(super) fn total_weight<'a>(tree: &Tree<'a>, parent: &Queue<'a>) -> f32 {
    tree.children(parent).filter_map(|child| tree.default_partition(child).min.weight).sum()
}

/// Mirrors `AbstractParentQueue.updateClusterResourceLegacyMode` and `AbstractCSQueue.updateEffectiveResources`.
fn divide_in_legacy_mode<'a>(tree: &Tree<'a>, parent: &Queue<'a>, allotments: &mut [Allotment]) {
    let (size, above) = (tree.cluster.size, allotments[parent.node.id]);
    let weights = total_weight(tree, parent);
    let asked: Amounts = tree.children(parent).map(|child| tree.default_partition(child).min.absolute).sum();
    let overbooked = tree.compare(above.min, asked, size).is_lt() && !(parent.node.is_root() && size.is_none());
    // ParentQueue of 3.3 falls back on the grandparent's maximum, and overwrites the root's.
    let ceiling = match (tree.default_partition(parent).ceiling, tree.parent_of(parent.node)) {
        (_, None) if !tree.modern => size,
        (Amounts::NONE, Some(grandparent)) if !tree.modern => allotments[grandparent.node.id].max,
        (Amounts::NONE, _) => above.max,
        (configured, _) => configured,
    };
    for child in tree.children(parent) {
        let own = tree.default_partition(child);
        allotments[child.node.id] = if tree.is_absolute(own) {
            let min = Amounts::from_fn(|index| match own.min.absolute[index] {
                amount if overbooked && asked[index] != 0 => {
                    (amount as f32 * (above.min[index] as f32 / asked[index] as f32)) as i64
                }
                amount => amount,
            });
            let lower = !own.ceiling.is_none() && tree.compare(own.ceiling, ceiling, size).is_le();
            let max = if lower { own.ceiling } else { ceiling };
            let of_cluster =
                (tree.divide(min, above.min) * above.of_cluster.0, tree.divide(max, above.max) * above.of_cluster.1);
            Allotment { min, max, of_cluster, cut_short: false }
        } else {
            let by_weight = own.min.weight.filter(|_| weights > 1e-6).map_or(0.0, |weight| weight / weights);
            let of_cluster =
                (own.min.fraction.max(by_weight) * above.of_cluster.0, own.max.fraction.max(0.0) * above.of_cluster.1);
            let part = |fraction: f32| Amounts::from_fn(|index| (size[index] as f64 * f64::from(fraction)) as i64);
            Allotment { min: part(of_cluster.0), max: part(of_cluster.1), of_cluster, cut_short: false }
        };
    }
}

/// Mirrors `ResourceCalculationDriver` and its three calculators.
fn divide_by_vectors<'a>(tree: &Tree<'a>, parent: &Queue<'a>, allotments: &mut [Allotment]) {
    let above = allotments[parent.node.id];
    let children: Vec<(usize, Vector, Vector)> = tree
        .children(parent)
        .filter_map(|child| {
            let own = tree.default_partition(child);
            // A reservable queue knows only percentages.
            let percent = |fraction: f32| Some(Vector([(f64::from(fraction * 100.0), Unit::Percent); Amounts::TYPES]));
            let [min, max] = if child.kind == Kind::Plan {
                [own.min.fraction, own.max.fraction].map(percent)
            } else {
                own.vectors(tree.cluster)
            };
            Some((child.node.id, min?, max.unwrap_or(Vector::ZERO)))
        })
        .collect();
    for index in 0..tree.cluster.types.len().min(Amounts::TYPES) {
        let [total, whole, ceiling] = [tree.cluster.size, above.min, above.max].map(|amounts| amounts[index] as f64);
        let of_unit = |unit| children.iter().filter(move |(_, min, _)| min.0[index].1 == unit);
        let sum = |unit| of_unit(unit).map(|(_, min, _)| min.0[index].0).sum::<f64>();
        let (asked, weights) = (sum(Unit::Absolute).floor(), sum(Unit::Weight));
        let fit =
            if whole < asked && parent.kind != Kind::Managed { f64::from(whole as f32 / asked as f32) } else { 1.0 };
        let mut left = whole;
        for unit in [Unit::Absolute, Unit::Percent, Unit::Weight] {
            let batch = left;
            for (id, min, max) in of_unit(unit) {
                let value = min.0[index].0;
                let mut min = match unit {
                    Unit::Absolute => (fit * (batch / whole) * value).floor(),
                    Unit::Percent => (total * (whole / total * (batch / whole) * value / 100.0)).floor(),
                    Unit::Weight if value == weights && value > 0.0 => batch,
                    Unit::Weight => (total * (whole / total * (batch / whole) * (value / weights))).round(),
                };
                let max = match max.0[index] {
                    (percent, Unit::Percent) => (total * (ceiling / total * percent / 100.0)).floor(),
                    (amount, _) => amount.floor(),
                };
                let allotment = &mut allotments[*id];
                if min.is_nan() || (index != MEMORY && allotment.min[MEMORY] == 0) {
                    min = 0.0;
                }
                let max = if max == 0.0 { ceiling } else { max.min(ceiling) };
                min = min.min(max);
                // Weights are rounded to the nearest, so the last of them can fall a little short.
                allotment.cut_short |= min > left && unit != Unit::Weight;
                min = min.min(left);
                left -= min;
                (allotment.min[index], allotment.max[index]) = (min as i64, max as i64);
            }
        }
    }
    for (id, ..) in children {
        let own = &mut allotments[id];
        own.of_cluster = (tree.divide(own.min, tree.cluster.size), tree.divide(own.max, tree.cluster.size));
    }
}
