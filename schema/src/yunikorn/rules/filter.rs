//! The filters of placement rules (`pkg/common/configs/configvalidator.go`, `pkg/scheduler/placement/filter.go`).

use serde_json::Value;

use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::{fields::Fields, names::Principal, placement::chains, regexp},
};

pub(super) const FILTER_TYPE: Rule = Rule::error("filter-type", "A filter's type is neither `allow` nor `deny`.");
const FILTER_ENTRY: Rule = Rule::error(
    "filter-entry",
    "A filter's only user or group is neither a valid name nor a regular expression in Go's syntax.",
);
const FILTER_ALLOWS: Rule = Rule::danger(
    "filter-allows",
    "A `deny` filter lets through those whom it names: its type has a capital letter, which makes it `allow`, or it \
     lists an invalid name, which is dropped.",
);
const FILTER_ENTRY_DROPPED: Rule = Rule::warning(
    "filter-entry-dropped",
    "In a list of several users or groups, an invalid name or a regular expression is dropped.",
);
const FILTER_UNANCHORED: Rule = Rule::warning(
    "filter-unanchored",
    "A filter's expression looks like a shell pattern. As a regular expression, `dev*` matches any name with `de` in it.",
);
const FILTER_DENIES_ALL: Rule = Rule::warning(
    "filter-denies-all",
    "A `deny` filter that lists nobody refuses everyone, so its rule never applies.",
);

pub(super) const RULES: &[&Rule] =
    &[&FILTER_TYPE, &FILTER_ENTRY, &FILTER_ALLOWS, &FILTER_ENTRY_DROPPED, &FILTER_UNANCHORED, &FILTER_DENIES_ALL];

/// A lone entry with one of these is a regular expression.
pub(in crate::yunikorn) const SPECIAL: [char; 11] = ['^', '$', '*', '+', '?', '(', ')', '[', '{', '}', '|'];

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    for settings in model.trees() {
        for link in chains(settings).flatten() {
            check_filter(settings, link.rule.at("filter"), &link.member("filter"), version, found);
        }
    }
}

fn check_filter(settings: &Node, filter: &Value, field: &str, version: Version, found: &mut Vec<Diagnostic>) {
    let kind = filter.text("type");
    let denies = kind.eq_ignore_ascii_case("deny");
    if denies && kind != "deny" {
        let problem = FILTER_ALLOWS.on(settings, format!("YuniKorn takes `{kind}` as `allow`. Only `deny` denies."));
        let field = format!("{field}.type");
        found.push(problem.field(&field).fix("Write deny", [Edit::set(settings, field, "deny")]));
    } else if denies && Principal::BOTH.iter().all(|principal| filter.list(principal.key()).is_empty()) {
        found.push(
            FILTER_DENIES_ALL
                .on(settings, "A deny filter that lists nobody refuses everyone.")
                .field(field)
                .fix_by_unsetting("Remove the filter"),
        );
    }
    for principal in Principal::BOTH {
        let (entries, word) = (filter.list(principal.key()), principal.word());
        for (index, entry) in entries.iter().enumerate() {
            let Some(entry) = entry.as_str().filter(|entry| !principal.is_name(entry, version)) else { continue };
            let field = format!("{field}.{}.{index}", principal.key());
            let problem = if entries.len() == 1 {
                lone_entry(settings, &field, word, entry)
            } else {
                let message =
                    format!("YuniKorn drops `{entry}`: it is no {word}'s name, and an expression must stand alone.");
                let problem = if denies { &FILTER_ALLOWS } else { &FILTER_ENTRY_DROPPED }.on(settings, message);
                Some(problem.fix_if((!denies).then(|| ("Remove it", Edit::unset(settings, &field)))))
            };
            found.extend(problem.map(|problem| problem.field(field)));
        }
    }
}

fn lone_entry(settings: &Node, field: &str, word: &str, entry: &str) -> Option<Diagnostic> {
    if !entry.contains(SPECIAL) {
        return Some(
            FILTER_ENTRY.on(settings, format!("`{entry}` is neither a {word}'s name nor a regular expression.")),
        );
    }
    let problem = match regexp::check(entry) {
        Err(reason) => Some(FILTER_ENTRY.on(settings, format!("`{entry}` is not a regular expression: {reason}."))),
        Ok(()) => None,
    };
    let is_shell_pattern =
        entry.chars().all(|character| character.is_ascii_alphanumeric() || "_-:@*".contains(character));
    if !is_shell_pattern {
        return problem;
    }
    let problem = problem.unwrap_or_else(|| {
        let message = format!("In `{entry}`, `*` repeats the character before it, and any part of a name can match.");
        FILTER_UNANCHORED.on(settings, message)
    });
    let meant = format!("^{}$", entry.replace('*', ".*"));
    Some(problem.fix(format!("Write {meant}"), [Edit::set(settings, field, meant)]))
}
