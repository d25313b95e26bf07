//! Who gains or loses access.

use std::collections::HashMap;

use super::{Consequence, ImpactKind, Transition};
use crate::{
    Node,
    access::{Access, Right},
    acl::Acl,
};

/// The most names that are spelt out in one message.
const NAMED: usize = 20;

type Moves = Vec<(ImpactKind, String)>;

pub(super) fn consequences(transition: &Transition) -> Vec<Consequence> {
    let [old, new] =
        [transition.old, transition.new].map(|model| transition.scheduler.access(model, transition.environment));
    // Queues without a list of their own fare like the ancestor that has one, which is worked out once.
    let mut known: HashMap<[Option<&str>; 2], Moves> = HashMap::new();
    let mut found = Vec::new();
    for (was, is) in transition.kept().filter(|(was, is)| lists(&old, was).ne(lists(&new, is))) {
        let moves = known
            .entry([holder(&old, was), holder(&new, is)])
            .or_insert_with(|| moves(|right| (old.admitted(was.id, right), new.admitted(is.id, right))));
        found.extend(moves.iter().map(|(kind, words)| transition.consequence(*kind, &is.path, words.clone())));
    }
    found
}

fn lists<'a>(access: &'a Access, queue: &Node) -> impl Iterator<Item = (Right, &'a Acl)> {
    access.grants(queue.id, Right::Submit).map(|grant| (grant.right, &grant.acl))
}

fn holder<'a>(access: &'a Access, queue: &Node) -> Option<&'a str> {
    access.grants(queue.id, Right::Submit).next().map(|grant| &*grant.queue)
}

fn moves(admitted: impl Fn(Right) -> (Acl, Acl)) -> Moves {
    let (mut lost, mut gained) = (Vec::new(), Vec::new());
    for right in Right::BOTH {
        let ((before, after), verb) = (admitted(right), right.verb());
        lost.extend(only_in(&before, &after).map(|who| format!("May no longer {verb}: {who}.")));
        gained.extend(only_in(&after, &before).map(|who| format!("May now {verb}: {who}.")));
    }
    let both = [(ImpactKind::AccessLost, lost), (ImpactKind::AccessGained, gained)];
    both.into_iter().filter(|(_, words)| !words.is_empty()).map(|(kind, words)| (kind, words.join(" "))).collect()
}

/// Those whom `acl` admits and `other` does not name. The names of both are sorted.
fn only_in(acl: &Acl, other: &Acl) -> Option<String> {
    match (acl.everyone, other.everyone) {
        (_, true) => None,
        (true, _) => Some(match names(other, &Acl::default()) {
            Some(kept) => format!("everyone but {kept}"),
            None => "everyone".to_owned(),
        }),
        _ => names(acl, other),
    }
}

fn names(acl: &Acl, without: &Acl) -> Option<String> {
    let users = acl.users.iter().filter(|user| without.users.binary_search(user).is_err()).cloned();
    let groups = acl.groups.iter().filter(|group| without.groups.binary_search(group).is_err());
    let mut all: Vec<_> = users.chain(groups.map(|group| format!("group {group}"))).collect();
    if all.len() > NAMED {
        let more = all.drain(NAMED..).count();
        all.push(format!("and {more} more"));
    }
    (!all.is_empty()).then(|| all.join(", "))
}
