//! Who may submit to and administer each queue, and through which ancestor.
//!
//! In all three schedulers access is only ever added on the way down the tree, and whoever may administer a queue
//! may also submit to it.

use std::{collections::BTreeSet, sync::Arc};

use crate::{Model, Node, NodeId, acl::Acl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Right {
    Submit,
    Administer,
}

impl Right {
    pub const BOTH: [Self; 2] = [Self::Submit, Self::Administer];

    pub fn verb(self) -> &'static str {
        if self == Self::Submit { "submit" } else { "administer" }
    }
}

/// One access list that admits somebody. It holds on its queue and on all below.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    /// The path of the queue that has it.
    pub queue: Arc<str>,
    pub right: Right,
    /// The queue's field, or the cluster's setting, that it comes from.
    pub field: &'static str,
    /// Without the names that the scheduler drops.
    pub acl: Acl,
    pub source: GrantSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrantSource {
    Written,
    /// The field is not set, which on YARN's root admits everyone.
    Default,
    /// The cluster does not enforce access lists.
    Unenforced,
}

impl Grant {
    pub fn gives(&self, right: Right) -> bool {
        self.right >= right
    }

    /// Where it stands, to follow "through": "`submitacl` of root.ml".
    pub fn origin(&self) -> String {
        let Self { queue, field, .. } = self;
        match self.source {
            GrantSource::Written => format!("`{field}` of {queue}"),
            GrantSource::Default => format!("`{field}` of {queue}, which is not set"),
            GrantSource::Unenforced => format!("`{field}`, which is off"),
        }
    }
}

/// The access lists of a whole model. Building it takes one pass, and a question about a queue one walk to the root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Access {
    /// Each grant, with the index of the next one on the way to the root.
    grants: Vec<(Grant, Option<usize>)>,
    /// By node id, the first grant on that way.
    nearest: Vec<Option<usize>>,
    /// What else an operator must know to read the lists, in a sentence.
    pub note: Option<String>,
}

impl Access {
    /// `own` gives a queue's field for a right, and whom that admits.
    pub(crate) fn new(model: &Model, own: impl Fn(&Node, Right) -> Option<(&'static str, Acl, GrantSource)>) -> Self {
        let mut access = Self { nearest: vec![None; model.nodes().len()], ..Self::default() };
        for queue in model.queues() {
            let mut next = queue.parent.and_then(|parent| access.nearest[parent]);
            for right in [Right::Administer, Right::Submit] {
                if let Some((field, acl, source)) = own(queue, right).filter(|(_, acl, _)| !acl.is_nobody()) {
                    access.grants.push((Grant { queue: queue.path.clone(), right, field, acl, source }, next));
                    next = Some(access.grants.len() - 1);
                }
            }
            access.nearest[queue.id] = next;
        }
        access
    }

    /// The grants that give a right on a queue: its own, then each ancestor's.
    pub fn grants(&self, queue: NodeId, right: Right) -> impl Iterator<Item = &Grant> + Clone {
        let first = self.nearest.get(queue).copied().flatten();
        let chain = std::iter::successors(first, |&index| self.grants[index].1);
        chain.map(|index| &self.grants[index].0).filter(move |grant| grant.gives(right))
    }

    /// Everybody who has a right on a queue, with the names sorted.
    pub fn admitted(&self, queue: NodeId, right: Right) -> Acl {
        let acls = self.grants(queue, right).map(|grant| &grant.acl);
        if acls.clone().any(|acl| acl.everyone) {
            return Acl::EVERYONE;
        }
        let union = |names: fn(&Acl) -> &Vec<String>| {
            acls.clone().flat_map(names).collect::<BTreeSet<_>>().into_iter().cloned().collect()
        };
        Acl { everyone: false, users: union(|acl| &acl.users), groups: union(|acl| &acl.groups) }
    }

    /// By node id, the nearest grant that gives a user a right.
    pub fn of_user(&self, user: &str, groups: &[String], right: Right) -> Vec<Option<&Grant>> {
        let mut deciding: Vec<Option<&Grant>> = Vec::with_capacity(self.grants.len());
        for (grant, next) in &self.grants {
            let own = Some(grant).filter(|grant| grant.gives(right) && grant.acl.admits(user, groups));
            deciding.push(own.or_else(|| deciding[(*next)?]));
        }
        self.nearest.iter().map(|nearest| deciding[(*nearest)?]).collect()
    }
}
