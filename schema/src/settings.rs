//! A scheduler's flat settings from outside its queue file, such as the other keys of YuniKorn's ConfigMap.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Diagnostic, Difference, DifferenceKind, ModelBuilder, Node, NodeKind, Rule, SchedulerKind, Version,
    catalogue::{Catalogue, Field},
    keyed, value,
};

/// The name of the settings among a revision's documents.
pub const DOCUMENT: &str = "settings";

/// The settings that a change alters, each with its new value. Null removes one.
pub type Alterations = BTreeMap<String, Option<String>>;

/// What a scheduler knows of its settings.
pub struct Guide {
    /// Its `$defs.settings` lists them.
    pub catalogue: Catalogue,
    /// Those that are locked unless `queuewright.toml` says otherwise.
    pub locked: &'static [&'static str],
    pub rules: &'static [&'static Rule],
    /// The problems of the node's fields, given which of them are being altered.
    pub check: fn(&Node, &Alterations, Version) -> Vec<Diagnostic>,
}

impl Guide {
    pub fn fields(&'static self) -> Field {
        self.catalogue.fields_of(NodeKind::Settings)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(transparent)]
pub struct Settings(pub BTreeMap<String, String>);

impl Settings {
    /// Reads what [`Self::text`] wrote.
    pub fn parse(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    /// Equal settings have the same text.
    pub fn text(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!("{:#}\n", serde_json::json!(self)) }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    #[must_use]
    pub fn altered(mut self, alterations: &Alterations) -> Self {
        keyed::alter(&mut self.0, alterations);
        self
    }

    /// What turns `base` into these.
    pub fn alterations_from(&self, base: &Self) -> Alterations {
        keyed::alterations(&base.0, &self.0)
    }
}

/// Null for a key that the scheduler does not know.
pub fn field(kind: SchedulerKind, key: &str) -> Option<Field> {
    kind.scheduler().settings()?.fields().child(key)
}

pub fn needs_restart(kind: SchedulerKind, key: &str) -> bool {
    field(kind, key).is_some_and(|field| field.needs_restart)
}

pub fn diff(kind: SchedulerKind, old: &Settings, new: &Settings) -> Vec<Difference> {
    let difference = |(key, after): (String, Option<String>)| {
        let before = old.0.get(&key).cloned();
        let in_words =
            |text: &Option<String>| text.as_deref().map(|text| if text.is_empty() { "empty" } else { text }.to_owned());
        let restart = if needs_restart(kind, &key) { " (after a restart)" } else { "" };
        Difference {
            kind: DifferenceKind::Changed,
            queue: String::new(),
            label: Some(format!("{key}{restart}")),
            field: Some(key),
            before_text: in_words(&before),
            after_text: in_words(&after),
            before: before.map(Value::from),
            after: after.map(Value::from),
        }
    };
    new.alterations_from(old).into_iter().map(difference).collect()
}

/// The problems of going from `base` to `wanted`. They have no fixes, since an edit is one of the queue file.
pub fn check(kind: SchedulerKind, base: &Settings, wanted: &Settings, version: Version) -> Vec<Diagnostic> {
    let Some(guide) = kind.scheduler().settings() else { return Vec::new() };
    let mut builder = ModelBuilder::new(false);
    let id =
        builder.settings("", true, wanted.0.iter().map(|(key, text)| (key.clone(), text.as_str().into())).collect());
    let altered = wanted.alterations_from(base);
    let mut found = (guide.check)(&builder.nodes()[id], &altered, version);
    for diagnostic in &mut found {
        diagnostic.preexisting = diagnostic.field.as_ref().is_some_and(|key| !altered.contains_key(key));
        (diagnostic.node, diagnostic.fixes) = (None, Vec::new());
    }
    found
}

/// Reads [`Alterations`] in which a number or a boolean may stand without quotes.
pub(crate) fn read_alterations<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Alterations, D::Error> {
    let as_text = |(key, given): (String, Value)| match given {
        Value::Array(_) | Value::Object(_) => Err(serde::de::Error::custom(format!("`{key}` must be a single value"))),
        Value::Null => Ok((key, None)),
        scalar => Ok((key, Some(value::to_text(&scalar)))),
    };
    BTreeMap::<String, Value>::deserialize(deserializer)?.into_iter().map(as_text).collect()
}
