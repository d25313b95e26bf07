//! What a change does to each queue and to the work in it, also where nothing was edited.

mod access;
mod lasting;
mod reach;
mod shares;
mod work;

use serde::{Deserialize, Serialize};

pub use self::reach::{Reach, reach};
use crate::{
    Bundle, Difference, Document, Effective, Environment, Model, Node, Scheduler, Share, value, wire::LiveQueue,
};

/// In the order in which a reviewer should read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ImpactKind {
    /// Running applications would not get what they get today.
    Starved,
    /// Running applications finish, and no new ones are let in.
    Drained,
    /// More is in use than the new maximum allows.
    OverMaximum,
    Irreversible,
    GuaranteeLost,
    AccessLost,
    NeedsRestart,
    MaximumLowered,
    AccessGained,
    GuaranteeGained,
    MaximumRaised,
}

impl ImpactKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Starved => "Running work is starved",
            Self::Drained => "Running work is drained",
            Self::OverMaximum => "Running work is over the new maximum",
            Self::Irreversible => "Cannot be undone",
            Self::GuaranteeLost => "Less is guaranteed",
            Self::AccessLost => "Access is lost",
            Self::NeedsRestart => "Needs a restart",
            Self::MaximumLowered => "The maximum is lower",
            Self::AccessGained => "Access is gained",
            Self::GuaranteeGained => "More is guaranteed",
            Self::MaximumRaised => "The maximum is higher",
        }
    }

    /// The kinds that depend on what is running.
    pub fn harms_running_work(self) -> bool {
        matches!(self, Self::Starved | Self::Drained | Self::OverMaximum)
    }

    pub fn is_harm(self) -> bool {
        self.harms_running_work() || matches!(self, Self::Irreversible | Self::GuaranteeLost | Self::AccessLost)
    }
}

/// One thing that a change does to one queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Consequence {
    pub kind: ImpactKind,
    /// Empty for the scheduler as a whole.
    pub queue: String,
    /// The queue itself is not edited.
    pub indirect: bool,
    pub message: String,
}

/// What tells one harm from another. Its amounts may move without making it a new one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Harm {
    pub kind: ImpactKind,
    pub queue: String,
}

impl Consequence {
    pub fn harm(&self) -> Option<Harm> {
        self.kind.is_harm().then(|| Harm { kind: self.kind, queue: self.queue.clone() })
    }
}

/// The consequences of going from `base` to `wanted` while `running` are the scheduler's queues, by kind and then
/// in the tree's order.
pub fn impact(base: &Bundle, wanted: &Bundle, environment: &Environment, running: &[LiveQueue]) -> Vec<Consequence> {
    let Some(transition) = Transition::new(&base.queues, &wanted.queues, environment) else { return Vec::new() };
    let problems = lasting::problems(&transition);
    let mut found = shares::consequences(&transition);
    found.extend(access::consequences(&transition));
    found.extend(work::consequences(&transition, &problems, running));
    found.extend(lasting::consequences(&transition, &problems));
    found.extend(lasting::of_settings(base, wanted));
    found.sort_by_key(|consequence| consequence.kind);
    found
}

/// Whether two changes, each as `(base, wanted)`, affect the same values, from the same before to the same after.
pub fn same_effect(a: (&Bundle, &Bundle), b: (&Bundle, &Bundle), environment: &Environment) -> bool {
    let footprint = |(base, wanted): (&Bundle, &Bundle)| {
        let differences = wanted.differences_from(base);
        let in_effect: Vec<_> = differences
            .iter()
            .map(|difference| [base, wanted].map(|side| inherited(&side.queues, environment, difference)))
            .collect();
        let amounts = Transition::new(&base.queues, &wanted.queues, environment).map(|both| shares::exact_moves(&both));
        (
            differences,
            in_effect,
            amounts,
            reach(&base.queues, &wanted.queues, environment),
            impact(base, wanted, environment, &[]),
        )
    };
    footprint(a) == footprint(b)
}

/// What holds on a side of a difference where the field is not set.
fn inherited(side: &Document, environment: &Environment, difference: &Difference) -> Option<Effective> {
    let (scheduler, node) = (side.scheduler(), side.model().find(&difference.queue)?);
    let path = scheduler.catalogue().fields_of(node.kind).split(difference.field.as_deref()?);
    value::get(node.fields(), &path).is_none().then(|| scheduler.effective(side.model(), environment, node, &path))?
}

/// Both sides of a change, with what each queue gets on them.
struct Transition<'a> {
    scheduler: &'static dyn Scheduler,
    environment: &'a Environment,
    old: &'a Model,
    new: &'a Model,
    old_shares: Vec<Share>,
    new_shares: Vec<Share>,
}

impl<'a> Transition<'a> {
    /// Null if either text has no tree.
    fn new(base: &'a Document, wanted: &'a Document, environment: &'a Environment) -> Option<Self> {
        let (scheduler, old, new) = (wanted.scheduler(), base.model(), wanted.model());
        let shares = |document: &Document| {
            let mut shares = scheduler.shares(document.model(), environment);
            shares.resize(document.model().nodes().len(), Share::default());
            document.unreadable().is_none().then_some(shares)
        };
        Some(Self { scheduler, environment, old, new, old_shares: shares(base)?, new_shares: shares(wanted)? })
    }

    /// The queues that both sides have, before and after.
    fn kept(&self) -> impl Iterator<Item = (&'a Node, &'a Node)> {
        let old = self.old;
        self.new.queues().filter_map(move |is| Some((old.counterpart(is)?, is)))
    }

    fn consequence(&self, kind: ImpactKind, queue: &str, message: String) -> Consequence {
        let indirect = match (self.old.find(queue), self.new.find(queue)) {
            (Some(was), Some(is)) => was.same_fields(is),
            (was, is) => was.or(is).is_none(),
        };
        Consequence { kind, queue: queue.to_owned(), indirect, message }
    }
}
