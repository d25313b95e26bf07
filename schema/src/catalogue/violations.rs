//! Runs the JSON Schema on a node's fields, and words what it finds.

use jsonschema::{ValidationError, error::ValidationErrorKind};
use serde_json::Value;

use super::{Catalogue, Field, Shape};
use crate::{Diagnostic, Edit, Node, Rule, Version, value};

/// A departure from the JSON Schema. Each scheduler decides which rule it falls under, if any.
#[derive(Clone, Debug)]
pub struct Violation {
    pub kind: ViolationKind,
    pub path: Vec<String>,
    /// The offending field; for an unknown key, the object that holds it.
    pub field: Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViolationKind {
    UnknownKey,
    WrongType,
    /// Of the right type, but outside the pattern, choices or range.
    BadValue,
    /// Known only to other versions of the scheduler.
    OtherVersion,
}

impl Catalogue {
    /// Cached on the node, so that after an edit only the edited node is validated again.
    pub fn violations<'a>(&'static self, node: &'a Node, version: Version) -> impl Iterator<Item = &'a Violation> {
        node.violations(|| self.validate(node)).iter().filter(move |violation| {
            violation.kind != ViolationKind::OtherVersion || !violation.field.exists_in(version)
        })
    }

    fn validate(&'static self, node: &Node) -> Vec<Violation> {
        let top = self.fields_of(node.kind);
        let mut found = Vec::new();
        for error in (self.entry(node.kind).validator)(node.fields()).into_iter().flatten() {
            describe(top, &error, &mut found);
        }
        found.dedup_by(|later, first| later.path == first.path);
        find_versioned(top, node.fields(), &mut Vec::new(), &mut found);
        found
    }
}

fn describe(top: Field, error: &ValidationError<'_>, found: &mut Vec<Violation>) {
    let keys = error.instance_path().as_str().split('/').skip(1);
    let path: Vec<String> = keys.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    let field = top.descend(&path).unwrap_or(top);
    match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => found.extend(unexpected.iter().map(|key| {
            Violation { kind: ViolationKind::UnknownKey, path: path.iter().chain([key]).cloned().collect(), field }
        })),
        ValidationErrorKind::Type { .. } => found.push(Violation { kind: ViolationKind::WrongType, path, field }),
        _ => found.push(Violation { kind: ViolationKind::BadValue, path, field }),
    }
}

fn find_versioned<'a>(holder: Field, value: &'a Value, path: &mut Vec<&'a str>, found: &mut Vec<Violation>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        let Some(field) = holder.child(key) else { continue };
        path.push(key);
        if field.since.is_some() || field.until.is_some() {
            let path = path.iter().map(|key| (*key).to_owned()).collect();
            found.push(Violation { kind: ViolationKind::OtherVersion, path, field });
        }
        find_versioned(field, member, path, found);
        path.pop();
    }
}

impl Violation {
    /// The problem in words, with the remedies that the catalogue can tell.
    pub fn report(&self, rule: &Rule, node: &Node, version: Version) -> Diagnostic {
        let name = self.path.join(".");
        let given = value::get(node.fields(), &self.path).unwrap_or(&Value::Null);
        let problem = |message: String| rule.on(node, message).field(&name);
        let unset = Edit::unset(node, &name);
        match self.kind {
            ViolationKind::UnknownKey => {
                let (key, holder) = self.path.split_last().expect("an unknown key has a name");
                let known = self.field.members().filter(|(_, field)| !field.structural).map(|(key, _)| key);
                let Some(meant) = closest(key, known) else {
                    return problem(format!("`{name}` is not a known setting.")).fix("Remove it", [unset]);
                };
                let meant_path: Vec<&str> = holder.iter().map(String::as_str).chain([meant]).collect();
                let problem = problem(format!("`{name}` is not a known setting. Did you mean `{meant}`?"));
                if value::get(node.fields(), &meant_path).is_some() {
                    return problem.fix("Remove it", [unset]);
                }
                problem.fix(format!("Rename to {meant}"), [Edit::set(node, meant_path.join("."), given.clone()), unset])
            }
            ViolationKind::OtherVersion => {
                let range = match (self.field.since, self.field.until) {
                    (Some(since), _) if version < since => format!("came with {since}"),
                    (_, until) => format!("was last read by {}", until.unwrap_or(version)),
                };
                problem(format!("Version {version} does not know `{name}`, which {range}.")).fix("Remove it", [unset])
            }
            ViolationKind::WrongType | ViolationKind::BadValue => {
                let problem = problem(format!("`{name}` is {}. It must be {}.", self.quote(given), self.expectation()));
                let choice =
                    given.as_str().and_then(|text| closest(text, self.field.choices.iter().map(String::as_str)));
                let remedy = choice.map_or_else(|| self.field.coerce(given.clone()), Value::from);
                if remedy == *given {
                    return problem;
                }
                problem.fix(format!("Write {}", value::to_text(&remedy)), [Edit::set(node, &name, remedy)])
            }
        }
    }

    fn quote(&self, given: &Value) -> String {
        match given {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "a map".to_owned(),
            Value::String(text) if text.is_empty() => "empty".to_owned(),
            Value::String(text) if self.kind == ViolationKind::WrongType => format!("the text `{text}`"),
            scalar => format!("`{}`", value::to_text(scalar)),
        }
    }

    fn expectation(&self) -> String {
        if let Some(expects) = &self.field.expects {
            return expects.clone();
        }
        if !self.field.choices.is_empty() {
            return format!("one of `{}`", self.field.choices.join("`, `"));
        }
        match self.field.shape {
            Shape::String => "a single value",
            Shape::Integer => "a whole number",
            Shape::Number => "a number",
            Shape::Boolean => "`true` or `false`",
            Shape::Array => "a list",
            Shape::Object => "a map",
        }
        .to_owned()
    }
}

/// The known word that a misspelt one most likely stands for.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.trim().to_lowercase();
    let tolerance = (word.len() / 4).clamp(1, 3);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
