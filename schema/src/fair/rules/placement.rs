//! The placement policy. Mirrors `QueuePlacementPolicy.fromXml`.

use serde_json::{Value, json};

use crate::{
    Diagnostic, Edit, Model, Rule,
    fair::{
        placement::{NESTED, POLICY, PlacementRule, RuleKind, is_usable},
        tree::is_parent,
    },
};

const BAD_RULE: Rule = Rule::error(
    "bad-placement-rule",
    "A rule has no name, or a nested rule where it cannot have one. `nestedUserQueue` needs one, and it cannot be \
     `reject`, `nestedUserQueue` or of the outer rule's kind.",
);
const ORDER: Rule = Rule::error(
    "placement-order",
    "The last rule, and only the last, must always decide: `reject`, or `user`, `primaryGroup` or `default` where they \
     may create the queue.",
);
const NO_RULES: Rule = Rule::danger(
    "placement-without-rules",
    "A policy that holds only spaces loads, but keeps the rules that were there before. After a restart there are none.",
);
const BAD_TARGET: Rule = Rule::warning(
    "placement-target",
    "A `default` rule names a queue that cannot take its applications, so they are rejected or go elsewhere.",
);
pub(super) const RULES: &[&Rule] = &[&BAD_RULE, &ORDER, &NO_RULES, &BAD_TARGET];

pub(super) fn check(model: &Model, problems: &mut Vec<Diagnostic>) {
    let settings = &model[0];
    let Some(written) = settings.field(POLICY).and_then(Value::as_array) else { return };
    if written.is_empty() {
        let problem =
            NO_RULES.on(settings, "The policy has no rules, so the ones before it stay in force.").field(POLICY);
        problems.push(problem.fix("Remove the policy", [Edit::unset(settings, POLICY)]));
    }
    for (index, value) in written.iter().enumerate() {
        let problem = |rule: &Rule, fault: &str| {
            rule.on(settings, format!("Rule {} {fault}.", index + 1)).field(format!("{POLICY}.{index}"))
        };
        if let Some(fault) = shape_fault(value) {
            problems.push(problem(&BAD_RULE, &fault).fix_by_unsetting("Remove the rule"));
            continue;
        }
        let Some(rule) = PlacementRule::parse(value) else { continue };
        let is_last = index + 1 == written.len();
        if is_last && !rule.is_terminal() {
            let end_with = |name| [Edit::set(settings, format!("{POLICY}.{}", written.len()), json!({ "name": name }))];
            let problem = problem(&ORDER, "is the last, but does not always decide");
            problems.push(
                problem
                    .fix("Send the rest to the default queue", end_with("default"))
                    .fix("Reject the rest", end_with("reject")),
            );
        } else if !is_last && rule.is_terminal() {
            let problem = problem(&ORDER, "always decides, so the rules after it can never be reached");
            let last =
                Edit::Reorder { queue: String::new(), field: POLICY.to_owned(), from: index, to: written.len() - 1 };
            problems.push(match rule.kind {
                RuleKind::Reject => problem.fix("Move it to the end", [last]),
                _ => problem.fix(
                    "Let it use only declared queues",
                    [Edit::set(settings, format!("{POLICY}.{index}.create"), "false")],
                ),
            });
        }
        let nested = rule.parent.as_deref().and_then(|parent| target_fault(model, parent, &value[NESTED], true));
        problems.extend(target_fault(model, &rule, value, false).or(nested).map(|fault| problem(&BAD_TARGET, &fault)));
    }
}

fn shape_fault(rule: &Value) -> Option<String> {
    let Some(name) = rule["name"].as_str() else { return Some("has no `name`".to_owned()) };
    let Some(nested) = rule.get(NESTED) else {
        return (name == "nestedUserQueue")
            .then(|| "is `nestedUserQueue`, which needs a nested rule for the parent".to_owned());
    };
    match (name, nested["name"].as_str()) {
        (_, None) => Some("has a nested rule without a `name`".to_owned()),
        ("specified" | "default" | "reject", _) => Some(format!("is `{name}`, which cannot have a nested rule")),
        (_, Some(inner))
            if matches!(inner, "reject" | "nestedUserQueue")
                || inner == name
                || (name, inner) == ("nestedUserQueue", "user") =>
        {
            Some(format!("is `{name}`, which cannot have `{inner}` nested in it"))
        }
        _ => None,
    }
}

fn target_fault(model: &Model, rule: &PlacementRule, written: &Value, gives_parent: bool) -> Option<String> {
    let RuleKind::Default(path) = &rule.kind else { return None };
    if let Some(name) = written["queue"].as_str().filter(|name| !name.is_empty() && !is_usable(name)) {
        return Some(format!("names the queue `{name}`, which is not a valid path, so root.default is used"));
    }
    let nearest = model.nearest(path)?;
    match (*nearest.path == **path, is_parent(nearest)) {
        (true, true) if !gives_parent => Some(format!("leads to {path}, a parent, so its applications are rejected")),
        (true, false) if gives_parent => {
            Some(format!("takes {path} as a parent, but it is a leaf, so the rule never applies"))
        }
        (false, _) if !rule.create => {
            Some(format!("may not create {path}, which is not declared, so the rule never applies"))
        }
        (false, false) => {
            Some(format!("leads to {path}, below the leaf {}, so its applications are rejected", nearest.path))
        }
        _ => None,
    }
}
