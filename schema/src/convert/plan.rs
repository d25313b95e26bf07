//! What a configuration does, in no scheduler's words.

use std::collections::{HashMap, HashSet};

use super::{Fate, routes::Route};
use crate::{
    Model, NodeId,
    hadoop::{Amounts, Cluster, java},
};

/// The index of the root among a plan's queues.
pub(crate) const ROOT: usize = 0;

/// A limit on applications as YARN writes it. The largest number stands for none.
pub(crate) fn count(text: Option<&str>) -> Option<i64> {
    java::integer(text?).filter(|count| *count < i32::MAX.into()).map(|count| count.max(0))
}

/// The most of one resource that a queue may use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Cap {
    #[default]
    None,
    /// Of the whole cluster.
    Fraction(f64),
    Amount(i64),
}

pub(crate) type Caps = [Cap; Amounts::TYPES];

impl Cap {
    pub fn at(self, size: i64) -> i64 {
        match self {
            Self::None => i64::MAX,
            Self::Fraction(fraction) => (size as f64 * fraction) as i64,
            Self::Amount(amount) => amount,
        }
    }

    /// The tighter of the two.
    pub fn within(self, above: Self, size: i64) -> Self {
        match (self, above) {
            (Self::Fraction(own), Self::Fraction(above)) => Self::Fraction(own.min(above)),
            _ if self.at(size) < above.at(size) => self,
            _ => above,
        }
    }
}

/// What a setting is about. A source tells this of each key, and a target which of them it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Queue,
    Share,
    Minimum,
    Maximum,
    ChildMaximum,
    Applications,
    UserLimits,
    Submit,
    Administer,
    Order,
    Priority,
    Protection,
    Preemption,
    MasterShare,
    Container,
    Reservation,
    State,
    Creation,
    Placement,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Order {
    #[default]
    Fifo,
    Fair,
}

impl Order {
    pub fn name(self) -> &'static str {
        if self == Self::Fifo { "fifo" } else { "fair" }
    }
}

/// What a leaf has, and what a parent gives the leaves that it creates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub caps: Caps,
    pub applications: Option<i64>,
    pub order: Order,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Queue {
    pub path: String,
    /// None for a queue that is not in the source.
    pub node: Option<NodeId>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub is_parent: bool,
    pub guaranteed: Amounts,
    /// For memory and for cores, the weight that gives it this guarantee among its siblings.
    pub weights: [f32; 2],
    pub written_weight: f32,
    pub has_minimum: bool,
    pub limits: Limits,
    /// Present if queues are created below it.
    pub template: Option<Limits>,
    /// Who may submit, then who may administer.
    pub acls: [Option<String>; 2],
    /// The most that one user may take.
    pub per_user: Option<Amounts>,
    pub priority: i64,
    pub protected: bool,
    pub stopped: bool,
    /// In seconds.
    pub preemption_delay: Option<i64>,
    pub master_share: Option<f32>,
    /// In memory and cores.
    pub container: Option<[i64; 2]>,
    pub reservable: bool,
    /// Who may submit, list and administer reservations.
    pub reservation_acls: [Option<String>; 3],
}

impl Queue {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

/// How one aspect of a queue, or with None of the settings, falls short of being carried over.
pub(crate) struct Remark {
    pub queue: Option<usize>,
    pub aspect: Aspect,
    pub fate: Fate,
    pub detail: String,
}

pub(crate) struct Plan<'a> {
    pub cluster: &'a Cluster<'a>,
    /// What a key of the source is about.
    pub aspect_of: fn(&str) -> Option<Aspect>,
    /// A parent stands before its children.
    pub queues: Vec<Queue>,
    pub routes: Vec<Route>,
    /// For queues without values of their own.
    pub defaults: Limits,
    pub master_share: f32,
    /// The running applications of named users, and of each other user.
    pub user_applications: (Vec<(String, i64)>, Option<i64>),
    pub preempts: bool,
    /// Resources other than memory count when queues are compared.
    pub counts_cores: bool,
    pub has_amounts: bool,
    pub has_proportions: bool,
    /// The queues of the source that its scheduler does not run.
    pub absent: Vec<NodeId>,
    pub remarks: Vec<Remark>,
    by_path: HashMap<String, usize>,
}

/// A target's model, the path that each of the plan's queues has in it, and the aspects that it cannot express.
pub(super) struct Written {
    pub model: Model,
    pub paths: Vec<String>,
    pub lacks: &'static [Aspect],
}

impl<'a> Plan<'a> {
    pub fn new(cluster: &'a Cluster<'a>, aspect_of: fn(&str) -> Option<Aspect>) -> Self {
        Self {
            cluster,
            aspect_of,
            queues: Vec::new(),
            routes: Vec::new(),
            defaults: Limits::default(),
            master_share: 1.0,
            user_applications: Default::default(),
            preempts: false,
            counts_cores: false,
            has_amounts: false,
            has_proportions: false,
            absent: Vec::new(),
            remarks: Vec::new(),
            by_path: HashMap::new(),
        }
    }

    pub fn add(&mut self, queue: Queue) -> usize {
        let index = self.queues.len();
        if let Some(parent) = queue.parent {
            self.queues[parent].children.push(index);
        }
        self.by_path.insert(queue.path.clone(), index);
        self.queues.push(queue);
        index
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The queue or its nearest ancestor, and the names that lead on from there.
    pub fn nearest<'p>(&self, path: &'p str) -> (usize, Vec<&'p str>) {
        let found = crate::lineage(path).find_map(|above| Some((self.find(above)?, above.len())));
        let (index, length) = found.unwrap_or((ROOT, path.len()));
        (index, path[length..].split('.').skip(1).collect())
    }

    /// Adds a queue that the source would create on demand, with those above it.
    pub fn declare(&mut self, path: &str, is_parent: bool, reason: &str) -> usize {
        let (mut index, missing) = self.nearest(path);
        for (level, name) in missing.iter().enumerate() {
            let (parent, is_parent) = (&self.queues[index], is_parent || level + 1 < missing.len());
            let limits = parent.template.as_ref().unwrap_or(&self.defaults).clone();
            let template = Some(self.defaults.clone()).filter(|_| is_parent);
            let path = format!("{}.{name}", parent.path);
            index = self.add(Queue {
                path,
                parent: Some(index),
                is_parent,
                weights: [1.0; 2],
                written_weight: 1.0,
                limits,
                template,
                ..Queue::default()
            });
            self.approximated(index, Aspect::Queue, reason);
        }
        index
    }

    pub fn approximated(&mut self, queue: impl Into<Option<usize>>, aspect: Aspect, detail: impl Into<String>) {
        self.remarks.push(Remark { queue: queue.into(), aspect, fate: Fate::Approximated, detail: detail.into() });
    }

    pub fn dropped(&mut self, queue: impl Into<Option<usize>>, aspect: Aspect, detail: impl Into<String>) {
        self.remarks.push(Remark { queue: queue.into(), aspect, fate: Fate::Dropped, detail: detail.into() });
    }

    /// The indexes in the order of a model: each queue directly before those below it.
    pub fn depth_first(&self) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::with_capacity(self.queues.len()), vec![ROOT]);
        while let Some(index) = pending.pop() {
            order.push(index);
            pending.extend(self.queues[index].children.iter().rev());
        }
        order
    }

    /// By index, the tightest caps on the way from the root.
    pub fn binding_caps(&self) -> Vec<Caps> {
        let mut binding: Vec<Caps> = Vec::with_capacity(self.queues.len());
        for queue in &self.queues {
            binding
                .push(self.tighter(queue.limits.caps, queue.parent.map(|parent| binding[parent]).unwrap_or_default()));
        }
        binding
    }

    pub fn tighter(&self, own: Caps, above: Caps) -> Caps {
        std::array::from_fn(|resource| own[resource].within(above[resource], self.cluster.size[resource]))
    }

    /// By index, the paths with names that the target takes. A name that needs no mending keeps its claim.
    pub fn mended_paths(&mut self, mend: impl Fn(&str) -> String, rule: &str) -> Vec<String> {
        let mut paths = vec!["root".to_owned(); self.queues.len()];
        let mut renamed = Vec::new();
        for (index, parent) in self.queues.iter().enumerate().filter(|(_, queue)| !queue.children.is_empty()) {
            let names: Vec<_> = parent
                .children
                .iter()
                .map(|&child| (child, self.queues[child].name()))
                .map(|(child, name)| (child, name, mend(name)))
                .collect();
            let mut taken: HashSet<_> =
                names.iter().filter(|(_, name, mended)| name == mended).map(|(.., name)| name.clone()).collect();
            // Each stem counts on from its last number, since thousands of names can mend to the same one.
            let mut numbers = HashMap::new();
            for (child, name, mut mended) in names {
                if name != mended {
                    let stem: String = mended.chars().take(56).collect();
                    let numbers = numbers.entry(stem.clone()).or_insert(2_usize..);
                    let mut candidates = [mended].into_iter().chain(numbers.map(|number| format!("{stem}-{number}")));
                    mended = candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default();
                    renamed.push((child, format!("Renamed to `{mended}`: {rule}.")));
                }
                paths[child] = format!("{}.{mended}", paths[index]);
            }
        }
        for (index, detail) in renamed {
            self.approximated(index, Aspect::Queue, detail);
        }
        paths
    }

    /// A path of the source, which may have variables, among the mended ones.
    pub fn mended_path(&self, paths: &[String], path: &str, mend: impl Fn(&str) -> String) -> String {
        if path.starts_with('%') {
            return path.to_owned();
        }
        let (index, rest) = self.nearest(path);
        let rest =
            rest.into_iter().map(|name| if super::routes::is_variable(name) { name.to_owned() } else { mend(name) });
        rest.fold(paths[index].clone(), |path, name| path + "." + &name)
    }
}
