//! The queue that a chain of `fixed` rules leads to (`checkPlacementRules` in `pkg/common/configs/configvalidator.go`).

use super::tree::rename;
use crate::{
    Diagnostic, Edit, Model, Node, Rule,
    yunikorn::{
        ROOT,
        fields::{Fields, has_parent_flag},
        placement::{FIXED, Link},
    },
};

pub(super) const RULE_TARGET: Rule = Rule::error(
    "rule-target",
    "A `fixed` rule names a queue that neither exists nor can be created, or one of the wrong kind. Validation goes by \
     `parent: true` and not by children, and does not find a queue that has capitals in its name.",
);
pub(super) const RULE_TARGET_PARENT: Rule = Rule::warning(
    "rule-target-parent",
    "A `fixed` rule names a queue with children. That passes validation, but the rule never places an application.",
);

pub(super) fn check(model: &Model, settings: &Node, chain: &[Link<'_>], title: &str) -> Option<Diagnostic> {
    let fixed = &chain[..chain.iter().take_while(|link| link.name() == FIXED).count()];
    let (rule, last_fixed) = (chain.last()?, fixed.last()?);
    let values = fixed.iter().map(Link::value);
    let prefix = (!fixed[0].value().starts_with(ROOT)).then_some(ROOT);
    let path = prefix.into_iter().chain(values).collect::<Vec<_>>().join(".").to_lowercase();
    let problem = |rule: &Rule, fault: String| {
        rule.on(settings, format!("{title} leads to {path}, {fault}.")).field(last_fixed.member("value"))
    };
    let make_parent = |problem: Diagnostic, queue: &Node| {
        problem.fix(format!("Mark {} as a parent", queue.name), [Edit::set(queue, "parent", true)])
    };

    let mut queue = settings;
    for part in path.split('.') {
        if queue.children.is_empty() && !has_parent_flag(queue) {
            let problem = problem(&RULE_TARGET, format!("which cannot be created below the leaf {}", queue.name));
            return Some(if rule.rule.flag("create") { make_parent(problem, queue) } else { problem });
        }
        queue = match model.find(&model.child_path(queue, part)) {
            Some(child) if &*child.name == part || child.is_root() => child,
            _ if rule.rule.flag("create") => return None,
            Some(child) => {
                let problem = problem(&RULE_TARGET, format!("but validation misses `{}` for its capitals", child.name));
                return Some(problem.fix(format!("Rename {} to {part}", child.name), [rename(child, part)]));
            }
            None => {
                let problem = problem(&RULE_TARGET, "which does not exist".to_owned());
                let create = Edit::set(settings, rule.member("create"), true);
                return Some(if queue.is_queue() { problem.fix("Let the rule create it", [create]) } else { problem });
            }
        };
    }
    match (fixed.len() < chain.len(), has_parent_flag(queue)) {
        (true, false) => {
            Some(make_parent(problem(&RULE_TARGET, "which needs `parent: true` to hold queues".into()), queue))
        }
        (false, true) => Some(problem(&RULE_TARGET, "which is a parent and runs no applications".into())),
        (false, false) if !queue.children.is_empty() => {
            Some(problem(&RULE_TARGET_PARENT, "which has children, so the rule never places an application".into()))
        }
        _ => None,
    }
}
