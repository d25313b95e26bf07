//! Who gains or loses capacity.

use std::cmp::Ordering;

use super::{Consequence, ImpactKind, Transition};
use crate::{
    Resources,
    resources::{VCORE, amount_text},
};

/// A kind of amount, and what it means for a resource to be missing from it.
struct Bound {
    missing: (i64, &'static str),
    down: ImpactKind,
    up: ImpactKind,
}

const GUARANTEE: Bound =
    Bound { missing: (0, "none"), down: ImpactKind::GuaranteeLost, up: ImpactKind::GuaranteeGained };
const MAXIMUM: Bound =
    Bound { missing: (i64::MAX, "unlimited"), down: ImpactKind::MaximumLowered, up: ImpactKind::MaximumRaised };

pub(super) fn consequences(transition: &Transition) -> Vec<Consequence> {
    let (mut found, nothing) = (Vec::new(), Resources::new());
    let mut compare = |queue: &str, bound: &Bound, was: &Resources, is: &Resources| {
        for (kind, direction) in [(bound.down, Ordering::Less), (bound.up, Ordering::Greater)] {
            found.extend(bound.moves(was, is, direction).map(|words| transition.consequence(kind, queue, words)));
        }
    };
    for queue in transition.new.queues() {
        let is = &transition.new_shares[queue.id];
        match transition.old.counterpart(queue).map(|before| &transition.old_shares[before.id]) {
            Some(was) if was == is => {}
            Some(was) => {
                compare(&queue.path, &GUARANTEE, &was.guaranteed, &is.guaranteed);
                compare(&queue.path, &MAXIMUM, &was.max, &is.max);
            }
            None => compare(&queue.path, &GUARANTEE, &nothing, &is.guaranteed),
        }
    }
    for gone in transition.old.queues().filter(|queue| transition.new.counterpart(queue).is_none()) {
        compare(&gone.path, &GUARANTEE, &transition.old_shares[gone.id].guaranteed, &nothing);
    }
    found
}

impl Bound {
    /// The resources that move in one direction: "memory 2 TiB → 3 TiB, CPU 8 cores → 12 cores".
    fn moves(&self, was: &Resources, is: &Resources, direction: Ordering) -> Option<String> {
        let names = was.keys().chain(is.keys().filter(|name| !was.contains_key(*name)));
        let words = |name: &String| {
            let [before, after] = [was, is].map(|side| side.get(name).copied().unwrap_or(self.missing.0));
            (after.cmp(&before) == direction).then(|| {
                let [before, after] = [before, after].map(|amount| match amount == self.missing.0 {
                    true => self.missing.1.to_owned(),
                    false => amount_text(name, amount),
                });
                format!("{} {before} → {after}", if name == VCORE { "CPU" } else { name })
            })
        };
        names.filter_map(words).reduce(|all, more| format!("{all}, {more}"))
    }
}

/// Each amount that moves, by queue and resource, without the rounding of the messages.
pub(super) fn exact_moves(transition: &Transition) -> Vec<(String, [Option<i64>; 2])> {
    let mut moves = Vec::new();
    for (was, is) in transition.kept() {
        let (before, after) = (&transition.old_shares[was.id], &transition.new_shares[is.id]);
        for sides in [[&before.guaranteed, &after.guaranteed], [&before.max, &after.max]] {
            let amounts =
                sides.iter().flat_map(|side| side.keys()).map(|name| sides.map(|side| side.get(name).copied()));
            moves.extend(amounts.filter(|[was, is]| was != is).map(|amounts| (is.path.to_string(), amounts)));
        }
    }
    moves
}
