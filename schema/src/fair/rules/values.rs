//! Each value by itself.

use serde_json::Value;

use crate::{
    Diagnostic, Edit, Environment, Model, ModelBuilder, Node, Rule,
    catalogue::{Violation, ViolationKind, closest},
    fair::{
        catalogue,
        digest::typed,
        read::TYPE,
        resources::Resource,
        tree::{DEFAULT_SCHEDULING, MIN, Policy, SCHEDULING, WEIGHT},
        words,
    },
    hadoop::{Cluster, V3_5, VCORES, acl, decimal, fields, java, texts},
    value,
};

const BAD_RESOURCES: Rule = Rule::error(
    "bad-resources",
    "Resources are not in one of the four forms: `10240 mb, 8 vcores`, `memory-mb=10240, vcores=8`, `50%` or \
     `50% memory, 25% cpu`, and `memory-mb=50%, vcores=25%`.",
);
const BAD_POLICY: Rule = Rule::error(
    "bad-scheduling-policy",
    "A scheduling policy must be `fair`, `drf`, `fifo` or a class. The default for all queues cannot be `fifo`.",
);
const READS_AS_FALSE: Rule =
    Rule::danger("reads-as-false", "A switch is false for any text but `true`, such as `yes` or `1`.");
const PERCENTAGE_DISCARDED: Rule = Rule::danger(
    "percentage-discarded",
    "`minResources` and `maxContainerAllocation` take a percentage, and then silently discard it.",
);
const NO_CORES: Rule = Rule::danger(
    "maximum-without-cores",
    "A maximum that names `memory-mb` but not `vcores` gets -1 cores, not unlimited ones, so applications are rejected.",
);
const WEIGHT_HANGS: Rule = Rule::fatal(
    "weight-not-a-number",
    "With a weight of `NaN`, the search for fair shares need never end, and the ResourceManager hangs in it.",
);
const ODD_VALUE: Rule = Rule::warning(
    "odd-value",
    "A value loads, but is cut to fit or ignored: a negative weight, a fraction above 1, or a `type` other than `parent`.",
);
pub(super) const RULES: &[&Rule] =
    &[&BAD_RESOURCES, &BAD_POLICY, &READS_AS_FALSE, &PERCENTAGE_DISCARDED, &NO_CORES, &WEIGHT_HANGS, &ODD_VALUE];

pub(super) fn check(model: &Model, cluster: &Cluster, problems: &mut Vec<Diagnostic>) {
    for node in model.nodes() {
        for violation in catalogue().violations(node, cluster.version) {
            problems
                .extend(rule_for(node, violation).map(|rule| fields::report(violation, rule, node, cluster.version)));
        }
        if !typed(node, cluster).is_sound {
            problems.extend(faults(node, cluster));
        }
    }
}

/// Those that the JSON Schema does not find.
pub(in crate::fair) fn faults(node: &Node, cluster: &Cluster) -> impl Iterator<Item = Diagnostic> {
    texts(node).filter(|(_, text)| !text.is_empty()).filter_map(|(key, text)| {
        check_value(node, key, text, cluster).filter(|_| catalogue().fields_of(node.kind).named(key).is_some())
    })
}

fn rule_for(node: &Node, violation: &Violation) -> Option<&'static Rule> {
    let is_empty = value::get(node.fields(), &violation.path).is_some_and(|text| text == "");
    match violation.kind {
        ViolationKind::UnknownKey => Some(&fields::UNKNOWN_KEY),
        _ if violation.path == [TYPE] => Some(&ODD_VALUE),
        _ if violation.field.editor.as_deref() == Some("switch") && !is_empty => Some(&READS_AS_FALSE),
        // The default's weaker alias is parsed only in its absence.
        _ if violation.path == ["fairSharePreemptionTimeout"]
            && !is_empty
            && node.field("defaultFairSharePreemptionTimeout").is_some()
            && !node.is_queue() =>
        {
            None
        }
        _ => Some(fields::refusal(violation.field)),
    }
}

fn check_value(node: &Node, key: &str, text: &str, cluster: &Cluster) -> Option<Diagnostic> {
    let problem = |rule: &Rule, outcome: &str| {
        Some(rule.on(node, format!("`{key}` is `{}`, {outcome}.", text.trim())).field(key))
    };
    match key {
        _ if words::holds_resources(key) => resources(node, key, text, cluster),
        _ if key.starts_with("acl") => acl::check_spacing(node, key, text),
        SCHEDULING | DEFAULT_SCHEDULING => match Policy::parse(text) {
            Some(Policy::Fifo) if key == DEFAULT_SCHEDULING && !text.contains('.') => Some(
                problem(&BAD_POLICY, "but only leaves can use that. Set it on each of them")?
                    .fix_by_unsetting("Remove it"),
            ),
            Some(_) => None,
            None if fields::is_class_name(text.trim()) => Some(fields::unknown_class(node, key, text.trim())),
            None => {
                let problem = problem(&BAD_POLICY, "but it must be `fair`, `drf` or `fifo`")?;
                let meant = closest(text, ["fair", "drf", "fifo"])
                    .map(|meant| (format!("Write {meant}"), Edit::set(node, key, meant)));
                Some(problem.fix_if(meant).fix_by_unsetting("Use the default"))
            }
        },
        WEIGHT => match java::float::<f64>(text)? {
            weight if weight.is_nan() => Some(
                problem(&WEIGHT_HANGS, "which can hang the ResourceManager")?.fix_by_unsetting("Use the default of 1"),
            ),
            weight if weight < 0.0 => Some(
                problem(&ODD_VALUE, "which counts as 0: the queue's share is only its minimum")?
                    .fix("Write 0", [Edit::set(node, key, "0")]),
            ),
            _ => None,
        },
        _ if key.contains("AMShare") || key.ends_with("Threshold") => {
            let meant = (java::float::<f32>(text).filter(|fraction| *fraction > 1.0)? / 100.0).to_string();
            Some(
                problem(&ODD_VALUE, "but it is a fraction, so it counts as 1")?
                    .fix(format!("Write {meant}"), [Edit::set(node, key, meant)]),
            )
        }
        _ => None,
    }
}

fn resources(node: &Node, key: &str, text: &str, cluster: &Cluster) -> Option<Diagnostic> {
    let problem =
        |rule: &Rule, outcome: &str| rule.on(node, format!("`{key}` is `{}`, {outcome}.", text.trim())).field(key);
    let rewrite =
        |problem: Diagnostic, meant: String| problem.fix(format!("Write {meant}"), [Edit::set(node, key, meant)]);
    match Resource::parse(text, words::unnamed(key), cluster) {
        Err(fault) => {
            let meant = words::respell(catalogue().fields_of(node.kind).named(key)?, key, text);
            Some(meant.into_iter().fold(problem(&BAD_RESOURCES, &fault), rewrite))
        }
        Ok(relative @ Resource::Relative(_)) if key == MIN || key == "maxContainerAllocation" => {
            let problem = problem(&PERCENTAGE_DISCARDED, "but a percentage is discarded here, as if nothing were set");
            let [memory, cores, ..] = relative.of(cluster.size).0;
            Some(if cluster.knows_size() {
                rewrite(problem, format!("{memory} mb, {cores} vcores"))
            } else {
                problem.fix_by_unsetting("Remove it")
            })
        }
        Ok(Resource::Absolute(amounts)) if amounts[VCORES] < 0 => {
            let problem = problem(&NO_CORES, "and without `vcores` it allows no cores at all");
            Some(rewrite(problem, format!("{}, vcores={}", text.trim().trim_end_matches(','), i32::MAX)))
        }
        Ok(Resource::Relative([memory, cores, ..])) if memory.max(cores) > 1.0 => Some(
            problem(&ODD_VALUE, &format!("but no queue gets {}% of the cluster", decimal(memory.max(cores) * 100.0)))
                .fix_by_unsetting("Remove it"),
        ),
        Ok(_) => None,
    }
}

/// The error, if any, of a value that a later one replaces. At the top, most are parsed only once all are read.
pub(in crate::fair) fn refusal_of_replaced(node: &Node, key: &str, value: &Value) -> Option<Diagnostic> {
    let text = value.as_str()?;
    if !node.is_queue() && !text.is_empty() && key != DEFAULT_SCHEDULING && key != "maxRunningApps" {
        return None;
    }
    let fields = || [(key.to_owned(), value.clone())].into_iter().collect();
    let mut alone = ModelBuilder::new(false);
    let settings = alone.settings("", true, if node.is_queue() { serde_json::Map::new() } else { fields() });
    if node.is_queue() || key == "maxRunningApps" {
        alone.queue(settings, "root", fields());
    }
    let mut problems = Vec::new();
    check(&alone.finish(), &Cluster::new(&Environment::new(V3_5)), &mut problems);
    // Which resource types the cluster has is not known while the text is read.
    let error = problems
        .into_iter()
        .find(|problem| problem.severity == crate::Severity::Error && !problem.message.contains("has no resource"))?;
    Some(Diagnostic { queue: Some(node.path.to_string()), node: Some(node.id), fixes: Vec::new(), ..error })
}
