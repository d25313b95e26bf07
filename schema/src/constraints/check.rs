//! What is wrong with a change of the library.

use super::{
    Constraint, Entry, Library, Subject, lint,
    lint::{CONTRADICTION, contradiction},
    parse::is_word_character,
    search::impossible,
};
use crate::{Diagnostic, Model, Rule};

pub(super) const INVALID: Rule = Rule::error(
    "constraint-invalid",
    "A constraint's name, tag or expression cannot be read, or YARN would misread it.",
);
pub(super) const CLASH: Rule = Rule::warning(
    "constraint-clash",
    "A named constraint contradicts a queue's admin constraint, and so cannot be fetched for that queue.",
);
pub(super) const NO_QUEUE: Rule =
    Rule::warning("constraint-no-queue", "An admin constraint stands on a queue that the configuration does not have.");

const MOST_ENTRIES: usize = 1000;
const LONGEST_NAME: usize = 63;
const LONGEST_TEXT: usize = 4000;

impl Subject {
    fn own(&self, diagnostic: Diagnostic) -> Diagnostic {
        let (queue, field) = self.address();
        Diagnostic { queue: Some(queue), ..diagnostic.field(field) }
    }
}

/// The problems that going from `base` to `wanted` brings. Each comes with the queues of its revision.
pub fn check((base, old): (&Library, &Model), (wanted, model): (&Library, &Model)) -> Vec<Diagnostic> {
    let entries = wanted.named.len() + wanted.queues.len();
    if entries > MOST_ENTRIES {
        return vec![
            INVALID.report(format!("The library would have {entries} constraints; the most is {MOST_ENTRIES}.")),
        ];
    }
    let (altered, mut found) = (wanted.alterations_from(base), Vec::new());
    for (subject, entry) in altered.iter().filter_map(|(subject, entry)| Some((subject, entry?))) {
        let mut problems = entry.problems(&subject);
        let earlier = base.get(&subject).map(|entry| entry.problems(&subject)).unwrap_or_default();
        crate::mark_preexisting(&mut problems, &earlier);
        found.extend(problems.into_iter().map(|problem| subject.own(problem)));
    }
    let named = wanted.named.iter().filter_map(|(name, entry)| Some((name, entry.constraint().ok()?)));
    let named: Vec<_> = named.filter(|(_, constraint)| !impossible(&[constraint])).collect();
    for path in wanted.queues.keys() {
        let mut report = |problem| found.push(Subject::Queue(path.clone()).own(problem));
        let is_missing = |model: &Model| model.find(path).is_none_or(|node| !node.is_queue());
        if is_missing(model) && (altered.queues.contains_key(path) || !is_missing(old)) {
            let message =
                "The configuration has no such queue, so its admin constraint holds only if the scheduler creates it.";
            report(NO_QUEUE.report(message));
        }
        let (paths, chain): (Vec<_>, Vec<_>) = wanted.above(model, path).into_iter().unzip();
        let is_new = paths.iter().any(|path| altered.queues.contains_key(*path));
        let all = Constraint::And(chain);
        if !impossible(&[&all]) {
            let clashing = named.iter().filter(|(name, constraint)| {
                (is_new || altered.named.contains_key(*name)) && impossible(&[&all, constraint])
            });
            let names: Vec<_> = clashing.map(|(name, _)| format!("`{name}`")).collect();
            if !names.is_empty() {
                report(CLASH.report(format!("Its admin constraint rules out {} for this queue.", names.join(", "))));
            }
        } else if is_new && paths.len() > 1 {
            let (paths, why) = (paths.join(" and "), contradiction(&all));
            report(CONTRADICTION.report(format!("The admin constraints of {paths} all hold here. {why}")));
        }
    }
    found
}

impl Entry {
    /// What is wrong with it, leaving the rest of the library aside.
    pub fn problems(&self, subject: &Subject) -> Vec<Diagnostic> {
        let constraint = self.flaw(subject).map_or_else(|| self.constraint().map_err(|error| format!("{error}.")), Err);
        match constraint {
            Ok(constraint) => lint(&constraint, self.own_tag(subject)),
            Err(message) => vec![INVALID.report(message)],
        }
    }

    fn flaw(&self, subject: &Subject) -> Option<String> {
        let is_name = |name: &str| {
            name.len() <= LONGEST_NAME
                && name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        Some(match subject {
            _ if self.expression.chars().count().max(self.description.chars().count()) > LONGEST_TEXT => {
                format!("An expression or a description can have at most {LONGEST_TEXT} characters.")
            }
            Subject::Named(name) if !is_name(name) => {
                format!(
                    "A name begins with a letter or digit, and has up to {LONGEST_NAME} of those, `-`, `_` and `.`."
                )
            }
            Subject::Named(_) if !self.tag.chars().all(|c| is_word_character(c) && c != '/') => {
                "A tag has only letters, digits, `-`, `_`, `.`, `+` and `@`.".to_owned()
            }
            Subject::Queue(path) if !is_full_path(path) => "Give the queue's full path, from root.".to_owned(),
            Subject::Queue(_) if !self.tag.is_empty() => {
                "An admin constraint holds for all containers, and takes no tag.".to_owned()
            }
            _ => return None,
        })
    }
}

/// The root of any tree but the main one has that tree's name before it: `[gpu]root`.
pub(super) fn is_full_path(path: &str) -> bool {
    let top = path.split('.').next().and_then(|top| top.rsplit(']').next());
    top.is_some_and(|top| top.eq_ignore_ascii_case("root"))
        && path.split('.').all(|name| !name.is_empty() && name == name.trim())
}
