//! A cluster's approved constraints, as a document of its revisions. The console alone keeps it.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Constraint, ParseError};
use crate::{Documents, Edit, Model, hadoop::rebased, keyed};

/// The name of the library among a revision's documents.
pub const DOCUMENT: &str = "constraints";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConstraintLibrary))]
pub struct Library {
    /// What submitters fetch, by name.
    pub named: BTreeMap<String, Entry>,
    /// The admin constraints, by the queue's path. Each also holds for the queues below.
    pub queues: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConstraintEntry))]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// As in a YARN spec, after the tag and its number: `notin,node,web`.
    pub expression: String,
    /// The tag of the containers that it places; by default the constraint's name. An admin constraint has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tag: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
}

/// The entries that a change alters. Null removes one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConstraintAlterations))]
#[serde(default, deny_unknown_fields)]
pub struct Alterations {
    /// Each value is a `ConstraintEntry` or null.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub named: BTreeMap<String, Option<Entry>>,
    /// Each value is a `ConstraintEntry` or null.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub queues: BTreeMap<String, Option<Entry>>,
}

/// The key of an entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Named(String),
    Queue(String),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(f, "constraint {name}"),
            Self::Queue(path) => write!(f, "the admin constraint of {path}"),
        }
    }
}

impl Subject {
    pub fn key(&self) -> &str {
        let (Self::Named(key) | Self::Queue(key)) = self;
        key
    }
}

impl Entry {
    pub fn constraint(&self) -> Result<Constraint, ParseError> {
        self.expression.parse()
    }

    pub fn own_tag<'a>(&'a self, subject: &'a Subject) -> Option<&'a str> {
        match subject {
            Subject::Named(name) => Some(if self.tag.is_empty() { name } else { &self.tag }),
            Subject::Queue(_) => None,
        }
    }
}

impl Alterations {
    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.queues.is_empty()
    }

    pub fn insert(&mut self, subject: Subject, entry: Option<Entry>) {
        match subject {
            Subject::Named(name) => self.named.insert(name, entry),
            Subject::Queue(path) => self.queues.insert(path, entry),
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = (Subject, Option<&Entry>)> {
        let named = self.named.iter().map(|(name, entry)| (Subject::Named(name.clone()), entry.as_ref()));
        named.chain(self.queues.iter().map(|(path, entry)| (Subject::Queue(path.clone()), entry.as_ref())))
    }
}

impl Documents {
    pub fn constraints(&self) -> Library {
        serde_json::from_str(self.get(DOCUMENT)).unwrap_or_default()
    }

    /// Equal libraries have the same text.
    #[must_use]
    pub fn with_constraints(self, library: &Library) -> Self {
        self.with(
            DOCUMENT,
            if library.is_empty() { String::new() } else { format!("{:#}\n", serde_json::json!(library)) },
        )
    }
}

impl Library {
    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.queues.is_empty()
    }

    /// The named constraints first.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.named.keys().cloned().map(Subject::Named).chain(self.queues.keys().cloned().map(Subject::Queue))
    }

    pub fn get(&self, subject: &Subject) -> Option<&Entry> {
        match subject {
            Subject::Named(name) => self.named.get(name),
            Subject::Queue(path) => self.queues.get(path),
        }
    }

    #[must_use]
    pub fn altered(mut self, alterations: &Alterations) -> Self {
        keyed::alter(&mut self.named, &alterations.named);
        keyed::alter(&mut self.queues, &alterations.queues);
        self
    }

    /// What turns `base` into this.
    pub fn alterations_from(&self, base: &Self) -> Alterations {
        Alterations {
            named: keyed::alterations(&base.named, &self.named),
            queues: keyed::alterations(&base.queues, &self.queues),
        }
    }

    /// Admin constraints go with the queues that `edits` rename or move, and take the paths that `model` has for them.
    #[must_use]
    pub fn following(mut self, edits: &[Edit], model: &Model) -> Self {
        let mut moves = Vec::new();
        for edit in edits {
            match (edit, edit.queue().rsplit_once('.')) {
                (Edit::Rename { queue, name }, Some((parent, _))) => moves.push((queue, format!("{parent}.{name}"))),
                (Edit::Move { queue, parent }, Some((_, name))) => moves.push((queue, format!("{parent}.{name}"))),
                _ => {}
            }
        }
        let follow = |path: String, (from, to): &(&String, String)| rebased(&path, from, to).unwrap_or(path);
        // Where two end up at one path, the one that was not there before is the newer.
        let (stay, go): (Vec<_>, Vec<_>) = std::mem::take(&mut self.queues)
            .into_iter()
            .map(|(old, entry)| (spelling(model, &moves.iter().fold(old.clone(), follow)).to_owned(), old, entry))
            .partition(|(new, old, _)| new == old);
        self.queues = stay.into_iter().chain(go).map(|(path, _, entry)| (path, entry)).collect();
        self
    }

    /// The admin constraints that hold for a queue, with the paths that they stand on, from the root down.
    pub fn above<'a>(&'a self, model: &Model, queue: &str) -> Vec<(&'a str, Constraint)> {
        let ends = queue.match_indices('.').map(|(end, _)| end).chain([queue.len()]);
        let entries = ends.filter_map(|end| self.queues.get_key_value(spelling(model, &queue[..end])));
        entries.filter_map(|(path, entry)| Some((path.as_str(), entry.constraint().ok()?))).collect()
    }
}

fn spelling<'a>(model: &'a Model, path: &'a str) -> &'a str {
    model.find(path).map_or(path, |node| &node.path)
}
