//! What needs a restart, and what cannot be undone.

use super::{Consequence, ImpactKind, Transition};
use crate::{Aftermath, Bundle, Diagnostic, Rollout, settings};

/// The problems of the transition whose rules have an aftermath.
pub(super) fn problems(transition: &Transition) -> Vec<(Aftermath, Diagnostic)> {
    let Transition { scheduler, old, new, environment, .. } = *transition;
    let rules = scheduler.rules();
    let found = scheduler.check_transition(old, new, environment, Rollout::Planned);
    found.into_iter().filter_map(|problem| Some((problem.aftermath(&rules)?, problem))).collect()
}

pub(super) fn consequences(transition: &Transition, problems: &[(Aftermath, Diagnostic)]) -> Vec<Consequence> {
    let Transition { scheduler, old, new, environment, .. } = *transition;
    let about = |kind, problem: &Diagnostic, message| {
        transition.consequence(kind, problem.queue.as_deref().unwrap_or_default(), message)
    };
    let restarts = problems
        .iter()
        .filter(|(aftermath, _)| *aftermath == Aftermath::UntilRestart)
        .map(|(_, problem)| about(ImpactKind::NeedsRestart, problem, problem.message.clone()));
    let way_back = scheduler.check_transition(new, old, environment, Rollout::Planned);
    let one_way = way_back
        .iter()
        .filter(|problem| problem.blocks())
        .map(|problem| about(ImpactKind::Irreversible, problem, format!("On the way back: {}", problem.message)));
    restarts.chain(one_way).collect()
}

pub(super) fn of_settings(base: &Bundle, wanted: &Bundle) -> impl Iterator<Item = Consequence> {
    let altered = wanted.documents.settings().alterations_from(&base.documents.settings());
    altered.into_keys().filter(|key| settings::needs_restart(wanted.queues.kind(), key)).map(|key| Consequence {
        kind: ImpactKind::NeedsRestart,
        queue: String::new(),
        indirect: false,
        message: format!("`{key}` takes effect when the scheduler restarts."),
    })
}
