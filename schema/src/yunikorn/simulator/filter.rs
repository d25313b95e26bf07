//! Whose jobs a rule looks at (`pkg/scheduler/placement/filter.go`).

use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use super::is_in_group;
use crate::{
    Version,
    placement::Trial,
    yunikorn::{fields::Fields, names::Principal, rules::filter::SPECIAL},
};

enum Names {
    Listed(Vec<String>),
    /// As written, and compiled if that is possible here.
    Pattern(String, Option<Regex>),
}

#[derive(Default)]
pub(super) struct Filter {
    denies: bool,
    /// Only the lists that have entries.
    lists: Vec<(Principal, Names)>,
}

impl Filter {
    pub fn new(filter: &Value, version: Version) -> Self {
        let list = |principal: Principal| {
            let entries: Vec<_> = filter.list(principal.key()).iter().filter_map(Value::as_str).collect();
            let names = match entries[..] {
                [] => return None,
                [only] if only.contains(SPECIAL) => Names::Pattern(only.to_owned(), compile(only)),
                _ => Names::Listed(
                    entries.into_iter().filter(|name| principal.is_name(name, version)).map(str::to_owned).collect(),
                ),
            };
            Some((principal, names))
        };
        Self { denies: filter.text("type") == "deny", lists: Principal::BOTH.into_iter().filter_map(list).collect() }
    }

    pub fn unreadable(&self) -> Option<&str> {
        self.lists
            .iter()
            .find_map(|(_, names)| if let Names::Pattern(pattern, None) = names { Some(&**pattern) } else { None })
    }

    /// Whom it lets through. None for everyone.
    pub fn words(&self) -> Option<String> {
        let lists = self.lists.iter().map(|(principal, names)| match names {
            Names::Pattern(pattern, _) => format!("{} matching `{pattern}`", principal.key()),
            Names::Listed(names) if names.is_empty() => format!("no {}", principal.word()),
            Names::Listed(names) => {
                format!("{} {}", if names.len() == 1 { principal.word() } else { principal.key() }, names.join(", "))
            }
        });
        match (self.denies, lists.reduce(|users, groups| format!("{users} and {groups}"))) {
            (true, Some(named)) => Some(format!("everyone but {named}")),
            (true, None) => Some("nobody".to_owned()),
            (false, named) => named,
        }
    }

    pub fn judge(&self, trial: &mut Trial) -> Result<(), String> {
        let user = trial.user();
        let is_named = |(principal, names): &(Principal, Names)| match (principal, names) {
            (Principal::User, Names::Listed(names)) => names.iter().any(|name| name == user),
            (Principal::Group, Names::Listed(names)) => names.iter().any(|name| is_in_group(trial, name)),
            (_, Names::Pattern(_, regex)) => {
                let matches = |name: &str| regex.as_ref().is_some_and(|regex| regex.is_match(name.as_bytes()));
                match (*principal == Principal::Group).then(|| trial.groups()) {
                    None | Some([]) => matches(user),
                    Some(groups) => groups.iter().any(|group| matches(group)),
                }
            }
        };
        match self.words() {
            Some(words) if (self.lists.is_empty() || self.lists.iter().any(is_named)) == self.denies => {
                Err(format!("Its filter is for {words}, which leaves out {user}."))
            }
            _ => Ok(()),
        }
    }
}

/// Go's classes are ASCII. It also takes `\Q..\E`, a bare `{`, and `[`, `&` and `~` in a class, for plain text.
fn compile(pattern: &str) -> Option<Regex> {
    let (mut written, mut rest, mut class_start) = (String::new(), pattern, None);
    while let Some(character) = rest.chars().next() {
        let in_class = class_start.is_some();
        let (taken, literal) = match character {
            '\\' if rest.starts_with("\\Q") => {
                let (quoted, after) = rest[2..].split_once("\\E").unwrap_or((&rest[2..], ""));
                written += &regex::escape(quoted);
                rest = after;
                continue;
            }
            '\\' => (1 + rest[1..].chars().next().map_or(0, char::len_utf8), false),
            '[' if in_class => {
                rest.find(":]").filter(|_| rest.starts_with("[:")).map_or((1, true), |end| (end + 2, false))
            }
            '[' => {
                let opening = if rest.starts_with("[^") { 2 } else { 1 };
                class_start = Some(rest.len() - opening);
                (opening, false)
            }
            ']' if class_start != Some(rest.len()) => (1, class_start.take().is_none()),
            '{' if !in_class => {
                let counts = rest[1..].split_once('}').map_or("", |(counts, _)| counts);
                let is_repeat = counts.starts_with(|first: char| first.is_ascii_digit())
                    && counts.replacen(',', "", 1).bytes().all(|byte| byte.is_ascii_digit());
                (1, !is_repeat)
            }
            other => (other.len_utf8(), "]&~".contains(other)),
        };
        written.extend(literal.then_some('\\'));
        written += &rest[..taken];
        rest = &rest[taken..];
    }
    RegexBuilder::new(&written).unicode(false).build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_gos() {
        let cases = [
            ("dev*", "code", true),
            (r"^svc_\w+$", "svc_etl", true),
            ("(?i)^ETL", "etl-bot", true),
            (r"^\Qa.b\E$", "a-b", false),
            (r"^\Qa.b\E$", "a.b", true),
            ("^a{2}$", "aa", true),
            ("^a{b", "a{b", true),
            ("^[[:lower:]]+[0-9]$", "etl2", true),
            ("^[a&&b]$", "a", true),
            ("^[^]a]$", "b", true),
        ];
        for (pattern, name, matches) in cases {
            assert_eq!(compile(pattern).unwrap().is_match(name.as_bytes()), matches, "{pattern} on {name}");
        }
    }
}
