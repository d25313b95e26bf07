//! What a reload does with the queues that are already there.

use crate::{Diagnostic, Edit, Model, Node, Rollout, Rule, fair::tree::is_parent, hadoop::report_some};

const REMOVED: Rule = Rule::warning(
    "removed-queue-lingers",
    "A removed queue lives on without its limits until its applications end, and a placement rule that may create \
     queues can bring it back.",
);
const DEFERRED: Rule = Rule::warning(
    "conversion-waits",
    "A leaf becomes a parent, or the reverse, only once it has no applications. Putting the old file back does not \
     cancel that.",
);
const RELOAD_BREAKS: Rule = Rule::danger(
    "reload-breaks-off",
    "If a parent loses its children and becomes a leaf in one reload, the reload fails half-way and is not tried again. \
     An apply from the console takes two steps.",
);
pub(super) const RULES: &[&Rule] = &[&REMOVED, &DEFERRED, &RELOAD_BREAKS];

pub(in crate::fair) fn check(base: &Model, model: &Model, rollout: Rollout) -> Vec<Diagnostic> {
    let counterpart = |node: &Node| model.counterpart(node);
    let mut problems = Vec::new();
    let mut removed = Vec::new();
    for was in base.queues() {
        match counterpart(was) {
            None if base.parent(was).and_then(counterpart).is_some() => removed.push(was),
            Some(is) if !was.children.is_empty() && !is_parent(is) && rollout == Rollout::OneReload => {
                let problem = RELOAD_BREAKS
                    .on(is, "The queue loses its children and becomes a leaf at once, which breaks the reload.");
                problems.push(problem.fix("Keep it a parent for now", [Edit::set(is, "type", "parent")]));
            }
            Some(is) if is_parent(was) != is_parent(is) => {
                let kind = if is_parent(is) { "parent" } else { "leaf" };
                problems.push(DEFERRED.on(is, format!("The queue becomes a {kind} only once it has no applications.")));
            }
            _ => {}
        }
    }
    report_some(&mut problems, removed, |node| {
        let problem =
            REMOVED.on(node, format!("Applications that are in {} keep running, without its limits.", node.path));
        Diagnostic { node: None, ..problem }
    });
    problems
}
