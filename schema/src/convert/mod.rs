//! Moving a configuration from one scheduler to another.
//!
//! The source's own folder reads it into a [`Plan`](plan::Plan), which says what it does in no scheduler's words.
//! A target writes the plan out, and remarks on whatever it cannot do in the same way.

mod comparison;
pub(crate) mod plan;
mod report;
pub(crate) mod routes;
mod to_capacity;
mod to_yunikorn;
pub(crate) mod write;

pub use comparison::{AccessChange, Comparison, JobOutcome, ShareChange};
pub use report::{Fate, Note, QueueReport};

use crate::{
    Diagnostic, Document, Environment, Resources, SchedulerKind, Version, capacity, fair,
    hadoop::Cluster,
    resources::{MEMORY, VCORE},
};

/// Stands in for a size that does not matter: no amount in a file is scaled down to fit it.
const VAST: [(&str, i64); 2] = [(MEMORY, 1 << 50), (VCORE, 1000 << 30)];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ConvertError {
    #[error(
        "There is no conversion from {} to {}. Fair converts to Capacity and YuniKorn, and Capacity to YuniKorn.",
        .0.scheduler().title(), .1.scheduler().title()
    )]
    Unsupported(SchedulerKind, SchedulerKind),
    #[error("The scheduler would not load this file, so there is no behaviour to carry over. Mend its errors first.")]
    Invalid(Vec<Diagnostic>),
    /// With the reason.
    #[error("This conversion needs the cluster's size: {0}.")]
    NeedsSize(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conversion {
    pub text: String,
    /// The settings first, then each queue.
    pub queues: Vec<QueueReport>,
    source: Document,
    kind: SchedulerKind,
    /// The source's and the result's.
    environments: [Environment; 2],
}

pub fn can_convert(from: SchedulerKind, to: SchedulerKind) -> bool {
    use SchedulerKind::{Capacity, Fair, Yunikorn};
    matches!((from, to), (Fair, Capacity | Yunikorn) | (Capacity, Yunikorn))
}

/// The newest version that loads a file, or failing that the newest of all.
pub fn newest_that_loads(document: &Document, environment: &Environment) -> Version {
    let loads = |version: &Version| {
        let environment = Environment { version: *version, ..environment.clone() };
        !document.check_model(document.model(), None, &environment).iter().any(Diagnostic::blocks)
    };
    document.scheduler().versions().iter().copied().rfind(loads).unwrap_or_else(|| document.kind().newest_version())
}

/// `environment` is the source's, with the size of the cluster that the result is for.
pub fn convert(
    source: &Document,
    environment: &Environment,
    to: SchedulerKind,
    version: Version,
) -> Result<Conversion, ConvertError> {
    if !can_convert(source.kind(), to) {
        return Err(ConvertError::Unsupported(source.kind(), to));
    }
    let is_whole = |size: &Resources| [MEMORY, VCORE].iter().all(|resource| size.get(*resource) > Some(&0));
    let size = environment.size.clone().filter(is_whole);
    let (knows_size, mut before) = (size.is_some(), Environment { size, ..environment.clone() });
    let mut errors = source.check_model(source.model(), None, &before);
    // The scheduler starts with such a parent, though it refuses every refresh.
    errors.retain(|problem| problem.blocks() && problem.rule != "managed-parent-with-children");
    if !errors.is_empty() {
        source.place(&mut errors);
        return Err(ConvertError::Invalid(errors));
    }
    if !knows_size && to == SchedulerKind::Yunikorn {
        before.size = Some(VAST.map(|(resource, amount)| (resource.to_owned(), amount)).into());
    }

    let cluster = Cluster::new(&before);
    let mut plan = match source.kind() {
        SchedulerKind::Fair => fair::plan::plan(source.model(), &before, &cluster),
        _ => capacity::plan::plan(source.model(), &cluster),
    };
    let written = match to {
        SchedulerKind::Capacity if plan.has_amounts && !knows_size => {
            return Err(ConvertError::NeedsSize(
                "some queues have absolute resources, which have to be weighed against the whole",
            ));
        }
        SchedulerKind::Capacity => to_capacity::convert(&mut plan, version),
        _ if plan.has_proportions && !knows_size => {
            return Err(ConvertError::NeedsSize("YuniKorn has no weights or percentages, so they become amounts"));
        }
        _ => to_yunikorn::convert(&mut plan, version, knows_size),
    };
    let (text, queues) = (write::write(to, &written.model), report::report(&plan, source, to, &written));
    let after = Environment { version, ..before.clone() };
    Ok(Conversion { text, queues, source: source.clone(), kind: to, environments: [before, after] })
}

impl Conversion {
    /// Reads the result back, as its scheduler would, and sets it beside the source.
    pub fn compare(&self) -> Comparison {
        comparison::compare(self)
    }
}
