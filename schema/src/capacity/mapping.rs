//! The rules that map applications to queues, from either of their two formats.
//!
//! Mirrors `CapacitySchedulerConfiguration.getMappingRules` and `MappingRuleCreator`.

use std::cell::OnceCell;

use foldhash::{HashMap, HashMapExt};
use serde_json::Value;

use super::tree::Tree;
use crate::{Environment, Model, Node, hadoop::java, value};

pub(super) const MAPPINGS: &str = "queue-mappings";
pub(super) const NAME_MAPPINGS: &str = "yarn.scheduler.queue-placement-rules.app-name";
pub(super) const FORMAT: &str = "mapping-rule-format";
pub(super) const JSON: &str = "mapping-rule-json";

/// What can stand for a whole segment of a target.
pub const VARIABLES: [&str; 6] =
    ["%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MappingRule {
    /// The field of the settings that holds the rule, and its place there, from 0.
    pub field: &'static str,
    pub index: usize,
    pub matcher: Matcher,
    pub action: Action,
    pub fallback: Fallback,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Matcher {
    Everyone,
    User(String),
    Group(String),
    Application(String),
}

impl Matcher {
    pub(super) fn words(&self) -> String {
        match self {
            Self::Everyone => "everyone".to_owned(),
            Self::User(user) => format!("user {user}"),
            Self::Group(group) => format!("group {group}"),
            Self::Application(name) if name == "%application" => "every application".to_owned(),
            Self::Application(name) => format!("applications named `{name}`"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// `target` is a queue's path or short name, whose segments may be [`VARIABLES`].
    Place {
        target: String,
        create: bool,
    },
    SetDefault(String),
    Reject,
}

/// What happens when a rule matches but its target cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Skip,
    Reject,
    PlaceDefault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadRule {
    pub field: &'static str,
    pub message: String,
}

/// The rules in force, in the order in which they are tried.
pub fn mapping_rules(model: &Model, environment: &Environment) -> Vec<Result<MappingRule, BadRule>> {
    super::with_tree(model, environment, rules_of)
}

pub(super) fn rules_of(tree: &Tree) -> Vec<Result<MappingRule, BadRule>> {
    let enabled = tree.setting("yarn.scheduler.queue-placement-rules").unwrap_or("user-group");
    let legacy = |field| legacy_rules(field, tree.setting(field).unwrap_or_default());
    let fields = java::list(enabled).filter_map(|name| match name {
        "user-group" => Some(MAPPINGS),
        "app-name" => Some(NAME_MAPPINGS),
        _ => None,
    });
    match tree.setting(FORMAT) {
        _ if !tree.modern || fields.clone().next().is_none() => fields.flat_map(legacy).collect(),
        None | Some("legacy") => legacy(MAPPINGS).chain(legacy(NAME_MAPPINGS)).collect(),
        Some("json") => tree.setting(JSON).map(json_rules).unwrap_or_default(),
        Some(_) => Vec::new(),
    }
}

pub(super) fn legacy_rules(field: &'static str, text: &str) -> impl Iterator<Item = Result<MappingRule, BadRule>> {
    java::list(text).enumerate().map(move |(index, text)| legacy_rule(field, index, text))
}

fn legacy_rule(field: &'static str, index: usize, text: &str) -> Result<MappingRule, BadRule> {
    let parts: Vec<_> = text.split(':').map(java::trim).filter(|part| !part.is_empty()).collect();
    let (matcher, target) = match (field, &parts[..]) {
        (MAPPINGS, ["u", "%user", target]) => (Matcher::Everyone, target),
        (MAPPINGS, ["u", user, target]) => (Matcher::User((*user).to_owned()), target),
        (MAPPINGS, ["g", group, target]) => (Matcher::Group((*group).to_owned()), target),
        (NAME_MAPPINGS, [name, target]) => (Matcher::Application((*name).to_owned()), target),
        _ => {
            let forms = if field == MAPPINGS { "`u:user:queue` or `g:group:queue`" } else { "`name:queue`" };
            return Err(BadRule {
                field,
                message: format!("Rule {}, `{text}`, must have the form {forms}.", index + 1),
            });
        }
    };
    let action = Action::Place { target: (*target).to_owned(), create: true };
    Ok(MappingRule { field, index, matcher, action, fallback: Fallback::PlaceDefault })
}

/// Jackson reads one value and ignores what follows it.
pub(super) fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_str(text))
}

pub(super) fn json_rules(text: &str) -> Vec<Result<MappingRule, BadRule>> {
    let bad = |message| BadRule { field: JSON, message };
    match parse_json(text).as_ref().map(|json| json.as_object().map(|object| object.get("rules"))) {
        Err(error) => vec![Err(bad(format!("`{JSON}` is not JSON: {error} of the value.")))],
        Ok(Some(None)) => Vec::new(),
        Ok(Some(Some(Value::Array(rules)))) => {
            let read =
                |(index, rule)| json_rule(index, rule).map_err(|fault| bad(format!("Rule {} {fault}.", index + 1)));
            rules.iter().enumerate().map(read).collect()
        }
        Ok(_) => vec![Err(bad(format!("`{JSON}` must have the form `{{\"rules\": [...]}}`.")))],
    }
}

pub(super) const JSON_KEYS: [&str; 8] =
    ["type", "matches", "policy", "parentQueue", "fallbackResult", "create", "value", "customPlacement"];

fn json_rule(index: usize, rule: &Value) -> Result<MappingRule, String> {
    let optional = |key: &str| match rule.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::Array(_) | Value::Object(_)) => Err(format!("must have a single value for `{key}`")),
        Some(scalar) => Ok(Some(value::to_text(scalar))),
    };
    let required = |key: &str| optional(key)?.ok_or_else(|| format!("needs `{key}`"));
    let not_one_of = |key: &str, given: &str, known: &str| format!("has the `{key}` `{given}`. It must be {known}");

    let matcher = match (required("type")?.as_str(), required("matches")?) {
        (_, matches) if matches.is_empty() => return Err("has an empty `matches`".to_owned()),
        ("user", matches) if matches == "*" => Matcher::Everyone,
        ("group", matches) if matches == "*" => {
            return Err("matches the group `*`, which is refused. Match the user `*` instead".to_owned());
        }
        ("user", user) => Matcher::User(user),
        ("group", group) => Matcher::Group(group),
        ("application", name) => Matcher::Application(name),
        (other, _) => return Err(not_one_of("type", other, "`user`, `group` or `application`")),
    };
    let create = match optional("create")?.as_deref() {
        None | Some("") => true,
        Some(flag) => java::boolean(flag)
            .or_else(|| Some(rule["create"].as_i64()? != 0))
            .ok_or_else(|| not_one_of("create", flag, "`true` or `false`"))?,
    };
    let parent = optional("parentQueue")?.map(|parent| parent + ".").unwrap_or_default();
    let below_parent = |variables: &str| Action::Place { target: format!("{parent}{variables}"), create };
    let action = match required("policy")?.as_str() {
        "user" => below_parent("%user"),
        "primaryGroup" => below_parent("%primary_group"),
        "secondaryGroup" => below_parent("%secondary_group"),
        "primaryGroupUser" => below_parent("%primary_group.%user"),
        "secondaryGroupUser" => below_parent("%secondary_group.%user"),
        "applicationName" => below_parent("%application"),
        "specified" => Action::Place { target: "%specified".to_owned(), create },
        "defaultQueue" => Action::Place { target: "%default".to_owned(), create: false },
        "custom" => Action::Place { target: required("customPlacement")?, create },
        "setDefaultQueue" => Action::SetDefault(required("value")?),
        "reject" => Action::Reject,
        other => {
            let known = "one of `specified`, `user`, `primaryGroup`, `secondaryGroup`, `primaryGroupUser`, \
                `secondaryGroupUser`, `applicationName`, `defaultQueue`, `setDefaultQueue`, `custom` and `reject`";
            return Err(not_one_of("policy", other, known));
        }
    };
    let fallback = match optional("fallbackResult")?.as_deref() {
        None | Some("skip") => Fallback::Skip,
        Some("reject") => Fallback::Reject,
        Some("placeDefault") => Fallback::PlaceDefault,
        Some(other) => return Err(not_one_of("fallbackResult", other, "`skip`, `reject` or `placeDefault`")),
    };
    Ok(MappingRule { field: JSON, index, matcher, action, fallback })
}

/// The queues that a full path or a short name can mean. Only one of them makes it usable (`CSQueueStore`).
pub(super) struct Names<'a> {
    model: &'a Model,
    by_name: OnceCell<HashMap<&'a str, [Option<&'a Node>; 2]>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, by_name: OnceCell::new() }
    }

    /// The first two queues that the name fits.
    pub(super) fn candidates(&self, name: &str) -> [Option<&'a Node>; 2] {
        if name == "root" || name.contains('.') {
            return [self.model.find(name), None];
        }
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, [Option<&Node>; 2]>::with_capacity(self.model.nodes().len());
            for queue in self.model.queues() {
                let found = by_name.entry(&*queue.name).or_default();
                found[usize::from(found[0].is_some())].get_or_insert(queue);
            }
            by_name
        });
        by_name.get(name).copied().unwrap_or_default()
    }

    pub(super) fn only(&self, name: &str) -> Option<&'a Node> {
        let [first, second] = self.candidates(name);
        first.filter(|_| second.is_none())
    }

    /// A target with its first segment, if that is a short name, written out.
    pub(super) fn in_full(&self, target: &str) -> Option<String> {
        let (first, rest) = target.split_at(target.find('.').unwrap_or(target.len()));
        Some(format!("{}{rest}", self.only(first)?.path))
    }
}
