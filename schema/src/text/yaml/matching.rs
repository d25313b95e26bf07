//! Tells which items of an edited list are which of the old one, so that each keeps its comments.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

/// Beyond this many pairs, items are not compared for likeness.
const MOST_COMPARISONS: usize = 10_000;

/// For each new item, the index of the old item that it is or was edited from.
pub(super) fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut origins = vec![None; new.len()];
    let mut taken = vec![false; old.len()];
    let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let pairs_from_end = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
    let suffix = pairs_from_end.take_while(|(old, new)| old == new).count();

    let mut equals: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, item) in old.iter().enumerate().take(old.len() - suffix).skip(prefix) {
        equals.entry(item.to_string()).or_default().push_back(index);
    }
    for (index, origin) in origins.iter_mut().enumerate() {
        *origin = match new.len() - index {
            _ if index < prefix => Some(index),
            from_end if from_end <= suffix => Some(old.len() - from_end),
            _ => equals.get_mut(&new[index].to_string()).and_then(VecDeque::pop_front),
        };
        origin.iter().for_each(|&origin| taken[origin] = true);
    }

    let lost: Vec<usize> = (0..old.len()).filter(|&index| !taken[index]).collect();
    let gained: Vec<usize> = (0..new.len()).filter(|&index| origins[index].is_none()).collect();
    let mut candidates = Vec::new();
    if lost.len() * gained.len() <= MOST_COMPARISONS {
        for (&from, &to) in lost.iter().flat_map(|from| gained.iter().map(move |to| (from, to))) {
            let likeness = shared_members(&old[from], &new[to]);
            if likeness > 0 || (from == to && old.len() == new.len()) {
                candidates.push((std::cmp::Reverse(likeness), from.abs_diff(to), from, to));
            }
        }
    }
    candidates.sort_unstable();
    for (_, _, from, to) in candidates {
        if !taken[from] && origins[to].is_none() {
            (taken[from], origins[to]) = (true, Some(from));
        }
    }
    origins
}

fn shared_members(old: &Value, new: &Value) -> usize {
    old.as_object().into_iter().flatten().filter(|(key, member)| new.get(key) == Some(member)).count()
}
