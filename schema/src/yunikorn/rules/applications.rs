//! `maxapplications` down the tree (`checkQueueMaxApplications` in `pkg/common/configs/configvalidator.go`).

use super::{applications, digest::digest};
use crate::{Diagnostic, Edit, Model, Rule, Version};

const APPLICATIONS_OVER_PARENT: Rule =
    Rule::error("applications-over-parent", "A queue may run more applications than its parent.");
const APPLICATIONS_UNSET: Rule =
    Rule::error("applications-unset", "A queue has no `maxapplications`, or 0, while its parent has one.");

pub(super) const RULES: &[&Rule] = &[&APPLICATIONS_OVER_PARENT, &APPLICATIONS_UNSET];

const FIELD: &str = "maxapplications";

pub(super) fn check(model: &Model, _: Version, found: &mut Vec<Diagnostic>) {
    for parent in model.queues().filter(|queue| !queue.children.is_empty()) {
        let Some(bound @ 1..) = digest(parent).max_applications else { continue };
        for child in model.children(parent) {
            let (name, above) = (&child.name, &parent.name);
            let set_to_bound = || [Edit::set(child, FIELD, bound)];
            let problem = match digest(child).max_applications {
                Some(0) => APPLICATIONS_UNSET
                    .on(
                        child,
                        format!(
                            "{above} runs at most {}, so {name} needs a limit of 1 to {bound}.",
                            applications(bound)
                        ),
                    )
                    .fix(format!("Set it to {bound}"), set_to_bound()),
                Some(own) if own > bound => APPLICATIONS_OVER_PARENT
                    .on(child, format!("{name} may run {}, but its parent {above} only {bound}.", applications(own)))
                    .fix(format!("Lower {name} to {bound}"), set_to_bound())
                    .fix(format!("Raise {above} to {own}"), [Edit::set(parent, FIELD, own)]),
                _ => continue,
            };
            found.push(problem.field(FIELD));
        }
    }
}
