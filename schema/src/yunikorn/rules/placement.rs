//! Placement rules that the scheduler cannot build, or that harm it (`pkg/scheduler/placement/`).

use super::placement_target::{self, RULE_TARGET, RULE_TARGET_PARENT};
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    catalogue::closest,
    yunikorn::{
        ROOT, V1_6,
        fields::Fields,
        names::is_queue_name,
        placement::{FIXED, Link, chains},
    },
};

const RULE_KIND: Rule = Rule::error(
    "rule-kind",
    "A placement rule's name is not `provided`, `user`, `tag` or `fixed`. Validation can pass, but the reload is \
     refused, and at its next start the scheduler has no rules, rejects every application and fails running pods.",
);
const RULE_VALUE: Rule = Rule::error(
    "rule-value",
    "A `tag` or `fixed` rule has no value, a `fixed` value is no queue's path, or it starts with `root` and the rule \
     has a parent rule too. The outcome is that of `rule-kind`.",
);
const RULE_CRASHES: Rule = Rule::fatal(
    "rule-crashes",
    "A `fixed` value such as `rooted` or `root-jobs.a` is taken for a full path that has no root. With `create`, the \
     scheduler crashes on the first application that reaches the rule.",
);
const RULE_BELOW_ROOT_TWICE: Rule = Rule::danger(
    "rule-below-root-twice",
    "A parent rule that is `fixed` to `root` gives `root.root`, so applications land outside their queues' quotas.",
);
const RULE_TEST: Rule = Rule::warning("rule-test", "The rule `test` is a stub for the scheduler's own tests.");

pub(super) const RULES: &[&Rule] =
    &[&RULE_KIND, &RULE_VALUE, &RULE_TARGET, &RULE_TARGET_PARENT, &RULE_CRASHES, &RULE_BELOW_ROOT_TWICE, &RULE_TEST];

const KINDS: [&str; 4] = ["provided", "user", "tag", FIXED];

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    for settings in model.trees() {
        for (index, chain) in chains(settings).enumerate() {
            let title = format!("Rule {}", index + 1);
            let links = chain.iter().enumerate();
            let problems: Vec<_> = links
                .filter_map(|(depth, link)| {
                    let child = chain.get(depth + 1);
                    let title = if child.is_some() { format!("A parent of rule {}", index + 1) } else { title.clone() };
                    kind(settings, link, &title)
                        .or_else(|| value(settings, link, depth > 0, &title, version))
                        .or_else(|| misread_root(settings, link, child, &title))
                })
                .collect();
            if !problems.iter().any(|problem| problem.severity == crate::Severity::Error) {
                found.extend(placement_target::check(model, settings, &chain, &title));
            }
            found.extend(problems);
        }
    }
}

fn kind(settings: &Node, link: &Link<'_>, title: &str) -> Option<Diagnostic> {
    let field = link.member("name");
    if KINDS.iter().any(|kind| link.is(kind)) {
        return None;
    }
    if link.is("test") {
        return Some(
            RULE_TEST
                .on(settings, format!("{title} is a stub for YuniKorn's own tests."))
                .field(field)
                .fix("Remove it", [Edit::unset(settings, &link.field)]),
        );
    }
    let fault = if link.name().is_empty() { "has no name".to_owned() } else { format!("is named `{}`", link.name()) };
    let problem = RULE_KIND.on(settings, format!("{title} {fault}. It must be one of `{}`.", KINDS.join("`, `")));
    Some(match closest(link.name(), KINDS) {
        Some(meant) => problem.field(&field).fix(format!("Write {meant}"), [Edit::set(settings, field, meant)]),
        None => problem.field(field),
    })
}

fn value(settings: &Node, link: &Link<'_>, has_parent: bool, title: &str, version: Version) -> Option<Diagnostic> {
    let (value, field) = (link.value(), link.member("value"));
    let problem = |fault: String| RULE_VALUE.on(settings, format!("{title} {fault}.")).field(&field);
    if link.is("tag") && value.is_empty() {
        let fix = Edit::set(settings, &field, "namespace");
        return Some(problem("needs the tag's name as its value".to_owned()).fix("Use the namespace", [fix]));
    }
    let bad_part = value.split('.').find(|part| !is_queue_name(part, version));
    match bad_part {
        _ if !link.is(FIXED) => None,
        _ if value.is_empty() => Some(problem("needs a queue as its value".to_owned())),
        Some(part) if version >= V1_6 => {
            Some(problem(format!("names `{value}`, but `{part}` cannot be a queue's name")))
        }
        _ if link.is_qualified() && has_parent => Some(
            problem(format!("names `{value}`, which starts with `root`, so it cannot have a parent rule"))
                .fix("Remove the parent rule", [Edit::unset(settings, link.member("parent"))]),
        ),
        _ => None,
    }
}

/// The scheduler tells a full path by its first four letters in one place, and by `root.` in another.
fn misread_root(settings: &Node, link: &Link<'_>, child: Option<&Link<'_>>, title: &str) -> Option<Diagnostic> {
    let (value, field) = (link.value(), link.member("value"));
    let after_root = value.get(ROOT.len()..).filter(|_| link.is(FIXED) && link.is_qualified())?;
    match child {
        Some(child) if after_root.is_empty() => Some(
            RULE_BELOW_ROOT_TWICE
                .on(settings, format!("{title} is fixed to `root`, which puts its queues below `root.root`."))
                .field(field)
                .fix("Remove the parent rule", [Edit::unset(settings, child.member("parent"))]),
        ),
        None if link.rule.flag("create") && !after_root.is_empty() && !after_root.starts_with('.') => Some(
            RULE_CRASHES
                .on(settings, format!("{title} crashes YuniKorn, which takes `{value}` for a full path."))
                .field(&field)
                .fix(format!("Write root.{value}"), [Edit::set(settings, field, format!("root.{value}"))]),
        ),
        _ => None,
    }
}
