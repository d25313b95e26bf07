//! Where a change takes effect, which decides whose approval it needs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Transition, access};
use crate::{
    Difference, Document, Environment, Node, catalogue::Inheritance, constraints::Update, diff, lineage, value,
};

/// The queues for which anything in effect changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    queues: BTreeSet<String>,
    /// Each with all below it. The empty path stands for everything.
    subtrees: BTreeSet<String>,
}

impl Reach {
    pub fn everything() -> Self {
        Self { queues: BTreeSet::new(), subtrees: [String::new()].into() }
    }

    /// An admin constraint bears on its queue, and on all below it.
    #[must_use]
    pub fn with_admin_constraints(mut self, differences: &[Difference]) -> Self {
        let on_queues = differences.iter().filter(|difference| !difference.queue.is_empty());
        self.subtrees.extend(on_queues.filter_map(Update::of).map(|update| update.subject.key().to_owned()));
        self
    }

    /// Whether it takes in this queue, or any below it.
    pub fn touches(&self, queue: &str) -> bool {
        let below = format!("{queue}.");
        let within = |paths: &BTreeSet<String>| {
            paths.contains(queue) || paths.range(below.clone()..).next().is_some_and(|path| path.starts_with(&below))
        };
        within(&self.queues) || within(&self.subtrees) || self.covers(queue)
    }

    fn covers(&self, queue: &str) -> bool {
        let tree = queue.find(']').filter(|_| queue.starts_with('[')).map_or("", |end| &queue[..=end]);
        lineage(queue).chain([tree, ""]).any(|path| self.subtrees.contains(path))
    }
}

/// In doubt it reaches too far: the scheduler's settings bear on every queue, and a parent's limits on all below it.
pub fn reach(base: &Document, wanted: &Document, environment: &Environment) -> Reach {
    let Some(transition) = Transition::new(base, wanted, environment) else { return Reach::everything() };
    let mut reach = Reach::default();
    for difference in diff(base, wanted) {
        let (Some(field), Some(node)) = (&difference.field, transition.new.find(&difference.queue)) else {
            // Its parent may stop or start taking applications, and otherwise stays as it is.
            reach.queues.extend(changed_parent(&transition, &difference.queue));
            reach.queues.insert(difference.queue);
            continue;
        };
        let top = transition.scheduler.catalogue().fields_of(node.kind);
        let path = top.split(field);
        match top.descend(&path).filter(|_| node.is_queue()) {
            // Those whose access changes are found below.
            Some(field) if field.editor.as_deref() == Some("acl") => {}
            Some(field) if field.inheritance != Inheritance::None && !bounds_subtree(&transition, node) => {
                reach.queues.extend(heirs(&transition, node, &path));
            }
            _ => _ = reach.subtrees.insert(difference.queue.clone()),
        }
        reach.queues.insert(difference.queue);
    }
    let resized = transition.kept().filter(|(was, is)| transition.old_shares[was.id] != transition.new_shares[is.id]);
    reach.queues.extend(resized.map(|(_, is)| is.path.to_string()));
    reach.queues.extend(access::consequences(&transition).into_iter().map(|consequence| consequence.queue));
    reach.queues = reach.queues.iter().filter(|queue| !reach.covers(queue)).cloned().collect();
    reach
}

/// What a parent gets, its children share, whatever they set for themselves.
fn bounds_subtree(transition: &Transition, is: &Node) -> bool {
    transition.old.counterpart(is).is_some_and(|was| transition.old_shares[was.id] != transition.new_shares[is.id])
}

fn changed_parent(transition: &Transition, queue: &str) -> Option<String> {
    let (parent, _) = queue.rsplit_once('.')?;
    let (was, is) = (transition.old.find(parent)?, transition.new.find(parent)?);
    (transition.scheduler.is_parent(was) != transition.scheduler.is_parent(is)).then(|| parent.to_owned())
}

/// The queues below `holder` that take a field from it.
fn heirs(transition: &Transition, holder: &Node, field: &[String]) -> Vec<String> {
    let (mut heirs, mut pending) = (Vec::new(), vec![holder]);
    while let Some(node) = pending.pop() {
        for heir in transition.new.children(node).filter(|child| value::get(child.fields(), field).is_none()) {
            heirs.push(heir.path.to_string());
            pending.push(heir);
        }
    }
    heirs
}
