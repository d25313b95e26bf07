//! Steady fair shares. Mirrors `ComputeFairShares`.

use super::tree::{Policy, Queue};
use crate::{
    Share,
    hadoop::{Amounts, Cluster},
    resources::MEMORY,
};

/// In the order of `queues`. A `fair` parent divides only memory, so its children are guaranteed nothing else.
pub(super) fn steady_amounts(queues: &[Queue], cluster: &Cluster) -> Vec<Amounts> {
    let mut children = vec![Vec::new(); queues.len()];
    for (index, queue) in queues.iter().enumerate().filter(|(_, queue)| queue.exists) {
        if let Some(parent) = queue.parent {
            children[parent].push(index);
        }
    }
    let mut steady = vec![Amounts::NONE; queues.len()];
    for (index, queue) in queues.iter().enumerate() {
        if queue.parent.is_none() {
            steady[index] = cluster.size;
        }
        let divided = if queue.policy == Policy::Drf { cluster.types.len().min(Amounts::TYPES) } else { 1 };
        for resource in (0..divided).filter(|_| !children[index].is_empty()) {
            let claims: Vec<_> = children[index].iter().map(|&child| Claim::of(&queues[child], resource)).collect();
            let ratio = ratio(&claims, steady[index][resource]);
            for (&child, claim) in children[index].iter().zip(&claims) {
                steady[child][resource] = claim.fixed().unwrap_or_else(|| claim.at(ratio));
            }
        }
    }
    steady
}

pub(super) fn steady_shares(queues: &[Queue], cluster: &Cluster) -> Vec<Share> {
    let share = |(queue, steady): (&Queue, Amounts)| {
        let mut guaranteed = cluster.resources(steady);
        if queue.parent.is_some_and(|parent| queues[parent].policy != Policy::Drf) {
            guaranteed.retain(|resource, _| resource == MEMORY);
        }
        let max = if queue.exists { queue.effective_max().each(cluster.size, i64::min) } else { Amounts::NONE };
        Share { guaranteed, max: cluster.resources(max) }
    };
    queues.iter().zip(steady_amounts(queues, cluster)).map(share).collect()
}

struct Claim {
    weight: f64,
    min: i64,
    max: i64,
}

impl Claim {
    fn of(queue: &Queue, resource: usize) -> Self {
        Self { weight: queue.weight.into(), min: queue.min[resource], max: queue.effective_max()[resource] }
    }

    fn fixed(&self) -> Option<i64> {
        if self.max <= 0 { Some(0) } else { (self.weight <= 0.0).then_some(self.min) }
    }

    fn at(&self, ratio: f64) -> i64 {
        (self.weight * ratio).clamp(self.min as f64, self.max as f64) as i64
    }
}

/// How much of a resource one unit of weight gets.
fn ratio(claims: &[Claim], total: i64) -> f64 {
    const ITERATIONS: usize = 25;
    let flexible = || claims.iter().filter(|claim| claim.fixed().is_none());
    let taken = claims.iter().filter_map(Claim::fixed).fold(0, i64::saturating_add);
    let total = (total - taken).clamp(0, flexible().map(|claim| claim.max).fold(0, i64::saturating_add));
    let used = |ratio| flexible().map(|claim| claim.at(ratio)).fold(0, i64::saturating_add);
    let (mut low, mut high) = (0.0, 1.0_f64);
    while used(high) < total && high.is_finite() {
        high *= 2.0;
    }
    for _ in 0..ITERATIONS {
        let middle = (low + high) / 2.0;
        match used(middle).cmp(&total) {
            std::cmp::Ordering::Equal => return middle,
            std::cmp::Ordering::Less => low = middle,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    high
}
