//! One field of the catalogue: what its JSON Schema says, in a form that is quick to walk.

use std::{ops::Deref, sync::OnceLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::Catalogue;
use crate::{Version, limits::MAX_FIELD_DEPTH};

/// From the first entry of `type`. Later entries only help editors, which read `100` in YAML as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Inheritance {
    #[default]
    None,
    All,
    /// Only these values pass down.
    Only(Vec<String>),
}

/// The queues on which a field has an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AppliesTo {
    #[default]
    All,
    Leaf,
    Parent,
    NonRoot,
}

/// A subschema's keywords, laid over those of the one that it refers to.
#[derive(Debug, Default)]
pub struct Definition {
    pub shape: Shape,
    pub title: String,
    /// `description`.
    pub help: String,
    pub default: Option<Value>,
    /// `enum`, or `x-choices` where the scheduler takes other spellings too.
    pub choices: Vec<String>,
    /// `examples`.
    pub examples: Vec<String>,
    /// `x-expect`: ends the sentence "It must be …".
    pub expects: Option<String>,
    /// `x-rule`: the rule that a bad value, or an unknown key in this object, falls under.
    pub rule: Option<String>,
    /// `x-unit`.
    pub unit: Option<String>,
    /// `x-editor`: the control to use where the shape does not tell: `acl`, `switch`, `list`, `resources`.
    pub editor: Option<String>,
    /// `x-group`: the inspector's tab. Members take their holder's unless they name one.
    pub group: Option<String>,
    /// `x-key`: for a pattern property, its key with the variable parts in angle brackets.
    pub key_template: Option<String>,
    /// `x-inherit`: true, or a list of values.
    pub inheritance: Inheritance,
    /// `x-applies`.
    pub applies_to: AppliesTo,
    /// `x-restart`: a change takes effect only after a restart.
    pub needs_restart: bool,
    /// `x-since` and `x-until`: the first and last version that know the field.
    pub since: Option<Version>,
    pub until: Option<Version>,
    /// `x-structural`: part of the tree (a name, the children) and so not among a node's fields.
    pub structural: bool,
    /// `x-advanced`: rarely needed, so a form shows it only on request or when set.
    pub advanced: bool,
    /// `x-suggest`: the names to offer while it is typed: `queue` or `label`.
    pub suggests: Option<String>,
    /// `x-template`: the `<key>` that ends its key is a key of the same object, and tells what the value is.
    pub is_template: bool,
    /// `contentSchema`: the parts that a text packs.
    pub(super) content: Option<usize>,
    pub(super) members: Vec<(String, usize)>,
    pub(super) patterns: Vec<(String, OnceLock<Regex>, usize)>,
    /// `items`, or `additionalProperties`.
    pub(super) others: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Field {
    catalogue: &'static Catalogue,
    index: usize,
}

impl Deref for Field {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        self.definition()
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.definition(), other.definition())
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Field({})", self.title)
    }
}

impl Field {
    pub(super) fn new(catalogue: &'static Catalogue, index: usize) -> Self {
        Self { catalogue, index }
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn definition(self) -> &'static Definition {
        &self.catalogue.definitions[self.index]
    }

    /// The members that an object names, in the schema's order.
    pub fn members(self) -> impl Iterator<Item = (&'static str, Field)> {
        self.definition().members.iter().map(move |(key, index)| (key.as_str(), self.at(*index)))
    }

    /// The members whose keys have variable parts.
    pub fn pattern_members(self) -> impl Iterator<Item = Field> {
        self.definition().patterns.iter().map(move |(_, _, index)| self.at(*index))
    }

    /// A list's items, or the members of an object that takes any key.
    pub fn others(self) -> Option<Field> {
        self.others.map(|index| self.at(index))
    }

    pub fn named(self, key: &str) -> Option<Field> {
        self.members().find(|(name, _)| *name == key).map(|(_, field)| field)
    }

    /// The field under a key or index.
    pub fn child(self, key: &str) -> Option<Field> {
        let matching = || {
            self.patterns.iter().find_map(|(pattern, regex, index)| {
                let regex = regex.get_or_init(|| Regex::new(pattern).expect("a built-in pattern is valid"));
                regex.is_match(key).then(|| self.at(*index))
            })
        };
        self.named(key).or_else(matching).or_else(|| self.others())
    }

    pub fn descend(self, path: &[impl AsRef<str>]) -> Option<Field> {
        path.iter().try_fold(self, |field, key| field.child(key.as_ref()))
    }

    /// The parts that the field's text packs, if it does.
    pub fn content(self) -> Option<Field> {
        self.content.map(|index| self.at(index))
    }

    /// What holds the field's members, whether they are packed or not.
    pub fn unpacked(self) -> Field {
        self.content().unwrap_or(self)
    }

    /// The field as a form draws it: the path can lead into packed text, and a template's key is the key that it sets.
    pub fn drawn(self, path: &[impl AsRef<str>]) -> Option<Field> {
        path.iter().map(AsRef::as_ref).try_fold(self, |holder, key| {
            let field = holder.unpacked().child(key)?;
            let meant = || holder.child(key.split_once("template.")?.1).filter(|_| field.is_template);
            meant().or(Some(field))
        })
    }

    /// What stands for the variable parts of the field's `x-key` in this key: "gpu" in that for a label's capacity.
    pub fn variable_part(self, key: &str) -> Option<&str> {
        let template = self.definition().key_template.as_deref()?;
        key.strip_prefix(template.split_once('<')?.0)?.strip_suffix(template.rsplit_once('>')?.1)
    }

    pub fn is_collection(self) -> bool {
        matches!(self.shape, Shape::Array | Shape::Object)
    }

    pub fn exists_in(self, version: Version) -> bool {
        self.since.is_none_or(|since| since <= version) && self.until.is_none_or(|until| version <= until)
    }

    /// Splits a field's name into keys. Keys hold dots too (`resources.max.nvidia.com/gpu`), so the schema decides.
    pub fn split(self, name: &str) -> Vec<String> {
        let mut path = Vec::new();
        let (mut field, mut rest) = (self, name);
        while let Some((key, inner, tail)) = field.split_first(rest).filter(|_| path.len() < MAX_FIELD_DEPTH) {
            path.push(key.to_owned());
            (field, rest) = (inner, tail);
        }
        path.push(rest.to_owned());
        path
    }

    fn split_first(self, name: &str) -> Option<(&str, Field, &str)> {
        if self.named(name).is_some() {
            return None;
        }
        name.match_indices('.').find_map(|(dot, _)| {
            let (key, tail) = (&name[..dot], &name[dot + 1..]);
            let inner = self.child(key).filter(|inner| inner.is_collection())?;
            // A key of the user's choice runs on until what follows is something that its object knows.
            let key_ends = self.shape == Shape::Array
                || self.named(key).is_some()
                || inner.child(tail).is_some()
                || inner.split_first(tail).is_some();
            key_ends.then_some((key, inner, tail))
        })
    }

    /// Gives a value the field's type where that is only a matter of spelling, as for text from a form or a command
    /// line. What cannot be converted stays, for validation to report.
    pub fn coerce(self, given: Value) -> Value {
        let inner = |key: &str, given| match self.child(key) {
            Some(field) => field.coerce(given),
            None => given,
        };
        match (self.shape, given) {
            (Shape::String, scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string().into(),
            (Shape::Integer | Shape::Number, Value::String(text)) => match text.trim().parse::<serde_json::Number>() {
                Ok(number) if self.shape == Shape::Number || !number.is_f64() => number.into(),
                _ => text.into(),
            },
            (Shape::Boolean, Value::String(text)) => {
                text.trim().parse::<bool>().map_or(Value::String(text), Value::Bool)
            }
            (Shape::Array | Shape::Object, Value::String(text)) => match serde_json::from_str(&text) {
                Ok(parsed @ (Value::Array(_) | Value::Object(_))) => self.coerce(parsed),
                _ if self.shape == Shape::Array => {
                    self.coerce(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
                }
                _ => text.into(),
            },
            (_, Value::Array(items)) => {
                items.into_iter().filter(|item| !item.is_null()).map(|item| inner("0", item)).collect()
            }
            (_, Value::Object(members)) => members
                .into_iter()
                .filter(|(_, member)| !member.is_null())
                .map(|(key, member)| {
                    let member = inner(&key, member);
                    (key, member)
                })
                .collect(),
            (_, other) => other,
        }
    }

    /// A field's name in words: "Max memory", "Limits 2 users".
    pub fn label(self, path: &[impl AsRef<str>]) -> String {
        let mut words: Vec<String> = Vec::new();
        let mut holder = Some(self);
        for key in path.iter().map(AsRef::as_ref) {
            let named = holder.and_then(|holder| holder.named(key));
            let word = match (named, key.parse::<usize>()) {
                (Some(field), _) => field.title.clone(),
                (None, Ok(index)) if holder.is_some_and(|holder| holder.shape == Shape::Array) => {
                    (index + 1).to_string()
                }
                (None, _) => key.to_owned(),
            };
            // An object without a title only groups its members, and adds nothing to their names.
            if !word.is_empty() {
                words.push(if words.is_empty() || named.is_none() { word } else { uncapitalised(&word) });
            }
            holder = holder.and_then(|holder| Some(holder.drawn(&[key])?.unpacked()));
        }
        if words.is_empty() {
            path.last().map(|key| key.as_ref().to_owned()).unwrap_or_default()
        } else {
            words.join(" ")
        }
    }
}

/// Lower-cases a title's first letter, unless it starts with an abbreviation.
pub(crate) fn uncapitalised(title: &str) -> String {
    let mut letters = title.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), Some(second)) if !second.is_uppercase() => first.to_lowercase().chain(letters).collect(),
        _ => title.to_owned(),
    }
}
