//! What follows from a field's entry in the JSON Schema alone: its spellings, its words and its rule.

use serde_json::Value;

use super::{Cluster, acl, acl::Acl, decimal, java, typed};
use crate::{
    Diagnostic, Edit, Node, Rule, Version,
    catalogue::{Field, Violation},
    value,
};

pub(crate) const BAD_NUMBER: Rule =
    Rule::error("bad-number", "A number is not written as Java reads it, so the scheduler refuses the file.");
pub(crate) const BAD_VALUE: Rule =
    Rule::error("bad-value", "A setting has a value that the scheduler does not take, so it refuses the file.");
pub(crate) const UNKNOWN_KEY: Rule =
    Rule::warning("unknown-key", "The scheduler ignores a setting that it does not know. It is probably misspelt.");
pub(crate) const DUPLICATE_KEY: Rule =
    Rule::warning("duplicate-key", "A setting is given more than once, and only one of the values counts.");
pub(crate) const UNKNOWN_CLASS: Rule = Rule::warning(
    "unknown-class",
    "A setting names a Java class that Hadoop does not ship. The scheduler refuses the file unless the class is on its \
     class path.",
);

fn is_number(field: Field) -> bool {
    field.rule.as_deref() == Some(BAD_NUMBER.id)
}

/// One spelling for the values of a field that mean the same.
pub(crate) fn canonical(field: Field, text: &str) -> String {
    let number =
        || java::integer(text).map(|whole| whole.to_string()).or_else(|| Some(java::float::<f32>(text)?.to_string()));
    let known = match field.editor.as_deref() {
        Some("acl") => Some(acl::canonical_acl(text)),
        Some("list") => Some(acl::sorted_list(text)),
        Some("switch") => java::boolean(text).map(|flag| flag.to_string()),
        _ if is_number(field) => number(),
        _ => None,
    };
    known.unwrap_or_else(|| java::trim(text).to_owned())
}

pub(crate) fn is_default(field: Field, canonical_text: &str) -> bool {
    field.default.as_ref().and_then(Value::as_str).is_some_and(|default| canonical(field, default) == canonical_text)
}

pub(crate) fn display(field: Field, text: &str) -> Option<String> {
    if field.editor.as_deref() == Some("acl") {
        return Some(Acl::parse(text).words());
    }
    let share = || java::float::<f64>(text).filter(|number| *number >= 0.0);
    match field.unit.as_deref()? {
        "MiB" => java::integer(text).filter(|mib| *mib >= 0).map(Cluster::memory_words),
        "seconds" => typed::duration_words(java::integer(text)?),
        "%" => Some(format!("{}%", decimal(share()?))),
        "fraction" => Some(format!("{}%", decimal(share()? * 100.0))),
        _ => None,
    }
}

pub(crate) fn respell(field: Field, typed: &str) -> Option<String> {
    // An empty ACL is ignored by one scheduler and refused by the other. One space is nobody.
    if field.editor.as_deref() == Some("acl") {
        return typed.is_empty().then(|| " ".to_owned());
    }
    match field.unit.as_deref()? {
        "MiB" => typed::mebibytes(typed).map(|mib| mib.to_string()),
        "seconds" => typed::seconds(typed).map(|seconds| seconds.to_string()),
        "%" => typed::percent(typed).map(decimal),
        "fraction" => typed::percent(typed).map(|percent| ((percent / 100.0) as f32).to_string()),
        _ => None,
    }
}

/// The rule for a value that the scheduler reads and cannot take.
pub(crate) fn refusal(field: Field) -> &'static Rule {
    if is_number(field) { &BAD_NUMBER } else { &BAD_VALUE }
}

/// A violation in words. A value with a unit or stray spaces gets the fix that drops them.
pub(crate) fn report(violation: &Violation, rule: &Rule, node: &Node, version: Version) -> Diagnostic {
    let mut problem = violation.report(rule, node, version);
    let Some(text) = value::get(node.fields(), &violation.path).and_then(Value::as_str) else { return problem };
    let trimmed =
        Some(java::trim(text)).filter(|trimmed| trimmed.len() < text.len() && java::integer(trimmed).is_some());
    if let Some(meant) = respell(violation.field, text).or(trimmed.map(str::to_owned))
        && problem.fixes.is_empty()
    {
        let title = format!("Write {}", if meant == " " { "one space, for nobody" } else { &meant });
        problem = problem.fix(title, [Edit::set(node, violation.path.join("."), meant)]);
    }
    problem
}

/// Whether a value is shaped like the full name of a Java class.
pub(crate) fn is_class_name(text: &str) -> bool {
    text.contains('.') && text.split('.').all(|part| part.starts_with(char::is_alphabetic) && !part.contains(' '))
}

pub(crate) fn unknown_class(node: &Node, key: &str, class: &str) -> Diagnostic {
    let message = format!("`{class}` is not part of Hadoop. It must be on the ResourceManager's class path.");
    UNKNOWN_CLASS.on(node, message).field(key)
}
