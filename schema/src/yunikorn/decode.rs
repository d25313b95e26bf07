//! YAML nodes to field values, typed by the catalogue as go-yaml v3 types them by Go's structures (`decode.go`).
//!
//! Unknown keys and values of the wrong type are kept, for the JSON Schema to report.

use std::{borrow::Cow, collections::HashSet};

use serde_json::{Map, Number, Value};

use super::rules::text::{DUPLICATE_KEY, EXCESSIVE_ALIASES, NUMBER_MISREAD, SYNTAX};
use crate::{
    Diagnostic, Document,
    catalogue::{Field, Shape},
    limits::MAX_BYTES,
    text::yaml::{Id, Kind, Typed, View, older_boolean},
};

/// Aliases can nest what the parser's own limit would refuse.
const MAX_NESTING: usize = 260;

/// Fails with the problem that ends the reading.
pub(super) type Decoded<T> = Result<T, Box<Diagnostic>>;

/// A node, and the way that led to it.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub id: Id,
    nesting: usize,
    through_alias: bool,
}

impl Visit {
    pub fn top(id: Id) -> Self {
        Self { id, nesting: 0, through_alias: false }
    }

    pub fn inner(self, id: Id) -> Self {
        Self { id, nesting: self.nesting + 1, ..self }
    }
}

pub(super) type Member<'a> = (Cow<'a, str>, Visit);

pub(super) struct Decoder<'a> {
    pub view: View<'a>,
    pub problems: Vec<Diagnostic>,
    nodes: usize,
    aliased_nodes: usize,
    bytes: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, problems: Vec::new(), nodes: 0, aliased_nodes: 0, bytes: 0 }
    }

    pub fn report(&mut self, id: Id, problem: Diagnostic) {
        let node = self.view.node(id);
        self.problems.push(problem.at(if node.key.is_some() { node.lead } else { node.start }));
    }

    /// Counts a node against the limits, and resolves it if it is an alias.
    pub fn enter(&mut self, visit: Visit) -> Decoded<Visit> {
        self.nodes += 1;
        self.aliased_nodes += usize::from(visit.through_alias);
        let start = self.view[visit.id].start;
        let slide = ((self.nodes as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        if self.nodes > 1000 && self.aliased_nodes as f64 / self.nodes as f64 > 0.99 - 0.89 * slide {
            return Err(EXCESSIVE_ALIASES
                .report("The aliases expand to far more than the file holds.")
                .at(start)
                .into());
        }
        if visit.nesting > MAX_NESTING {
            return Err(Document::TOO_LARGE.report("The file is nested too deep to be read.").at(start).into());
        }
        if let Kind::Alias(id) = self.view[visit.id].kind {
            return self.enter(Visit { id, through_alias: true, ..visit });
        }
        self.spend(self.view.scalar(visit.id).map_or(0, str::len))?;
        Ok(visit)
    }

    /// Bounds the memory that a model takes, which aliases and long paths multiply.
    pub fn spend(&mut self, bytes: usize) -> Decoded<()> {
        self.bytes += bytes;
        match self.bytes > 8 * MAX_BYTES {
            true => Err(Document::TOO_LARGE.report("The file expands to more than can be read.").at(0).into()),
            false => Ok(()),
        }
    }

    /// The members of an entered map: its own, then those that `<<` adds.
    pub fn members(&mut self, map: Visit) -> Decoded<Vec<Member<'a>>> {
        let mut members: Vec<Member<'a>> = Vec::new();
        let mut merge = None;
        let mut written = Seen::default();
        for &value in &self.view.node(map.id).children {
            let Some(key) = self.view[value].key else { continue };
            let key = self.enter(map.inner(key))?.id;
            let Some(text) = self.view.scalar(key) else {
                self.report(value, SYNTAX.report("A key must be a single word, not a list or a map."));
                continue;
            };
            if !written.insert(text.into()) {
                self.report(value, DUPLICATE_KEY.report(format!("`{text}` is given twice. Keep one of them.")));
            } else if self.view.is_merge(value) {
                merge = Some(value);
            } else if let Some(key) = self.text(key) {
                members.push((key, map.inner(value)));
            }
        }
        if let Some(merge) = merge {
            self.merge(map, merge, &mut members)?;
        }
        Ok(members)
    }

    fn merge(&mut self, map: Visit, merge: Id, members: &mut Vec<Member<'a>>) -> Decoded<()> {
        let mut taken = Seen::Many(members.iter().map(|(key, _)| key.clone()).collect());
        for source in self.view.merge_sources(merge) {
            let source = self.enter(map.inner(source))?;
            if self.view[source.id].kind == Kind::Map {
                members.extend(self.members(source)?.into_iter().filter(|(key, _)| taken.insert(key.clone())));
            } else {
                self.report(merge, SYNTAX.report("`<<` takes a map, or a list of maps."));
            }
        }
        Ok(())
    }

    /// The members of an object. A null is the zero value, which for most fields is the same as none.
    pub fn fields(&mut self, holder: Option<Field>, members: Vec<Member<'a>>) -> Decoded<Map<String, Value>> {
        let mut fields = Map::with_capacity(members.len());
        for (key, visit) in members {
            let field = holder.and_then(|holder| holder.child(&key));
            let keeps_key = |field: Field| field.since.is_some() || holder.is_some_and(|map| map.others().is_some());
            let value = match (self.value(field, visit)?, field) {
                (Value::Null, Some(field)) if keeps_key(field) => zero(field.shape),
                (Value::Null, Some(_)) => continue,
                (value, _) => value,
            };
            fields.insert(key.into_owned(), value);
        }
        Ok(fields)
    }

    pub fn value(&mut self, field: Option<Field>, visit: Visit) -> Decoded<Value> {
        let visit = self.enter(visit)?;
        let fitting = |shape| field.filter(|field| field.shape == shape);
        Ok(match self.view[visit.id].kind {
            Kind::Map => {
                let members = self.members(visit)?;
                self.fields(fitting(Shape::Object), members)?.into()
            }
            Kind::List => {
                let item_field = fitting(Shape::Array).and_then(Field::others);
                let items = self.view.items(visit.id).map(|item| self.value(item_field, visit.inner(item)));
                items.collect::<Decoded<_>>()?
            }
            _ if fitting(Shape::String).is_some() => self.text(visit.id).map_or(Value::Null, Value::from),
            _ => self.scalar(field.map(|field| field.shape), visit.id),
        })
    }

    /// Any scalar but null is its own text, however much it looks like a number.
    fn text(&mut self, id: Id) -> Option<Cow<'a, str>> {
        match self.typed(id) {
            Typed::Null => None,
            Typed::Text(text) => Some(text),
            _ => self.view.scalar(id).map(Cow::from),
        }
    }

    fn typed(&mut self, id: Id) -> Typed<'a> {
        self.view.typed(id).unwrap_or_else(|misfit| {
            self.report(id, SYNTAX.report(misfit));
            Typed::Text(self.view.scalar(id).unwrap_or_default().into())
        })
    }

    fn scalar(&mut self, shape: Option<Shape>, id: Id) -> Value {
        let written = self.view.scalar(id).unwrap_or_default();
        let (number, as_written): (Option<Number>, bool) = match (self.typed(id), shape) {
            (Typed::Null, _) => return Value::Null,
            (Typed::Bool(flag), _) => return flag.into(),
            (Typed::Text(text), Some(Shape::Boolean)) => return older_boolean(&text).map_or(text.into(), Value::from),
            (Typed::Text(text), _) => return text.into(),
            (Typed::Integer(number), _) => {
                (Number::from_i128(number), written.parse().ok().is_none_or(|decimal: i128| decimal == number))
            }
            (Typed::Float(number), Some(Shape::Integer)) => {
                // Go truncates, and wraps a negative number around.
                let whole = if number < 0.0 { number as i64 as u64 } else { number as u64 };
                ((number <= u64::MAX as f64).then(|| whole.into()), whole as f64 == number)
            }
            (Typed::Float(number), _) => {
                let finite = if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) };
                (Number::from_f64(finite), number.is_finite())
            }
        };
        let Some(number) = number else { return written.into() };
        let message = match shape {
            _ if as_written => return number.into(),
            Some(Shape::Integer) => format!("YuniKorn reads `{written}` as {number}. Write a plain whole number."),
            Some(Shape::Number) => format!("YuniKorn takes `{written}`, but not as an ordinary number."),
            _ => return number.into(),
        };
        self.report(id, NUMBER_MISREAD.report(message));
        number.into()
    }
}

fn zero(shape: Shape) -> Value {
    match shape {
        Shape::String => "".into(),
        Shape::Integer | Shape::Number => 0.into(),
        Shape::Boolean => false.into(),
        Shape::Array => Value::Array(Vec::new()),
        Shape::Object => Map::new().into(),
    }
}

/// A set of keys that hashes only where there are many.
enum Seen<'a> {
    Few(Vec<Cow<'a, str>>),
    Many(HashSet<Cow<'a, str>>),
}

impl Default for Seen<'_> {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

impl<'a> Seen<'a> {
    fn insert(&mut self, key: Cow<'a, str>) -> bool {
        match self {
            Self::Many(keys) => return keys.insert(key),
            Self::Few(keys) if keys.contains(&key) => return false,
            Self::Few(keys) if keys.len() < 16 => keys.push(key),
            Self::Few(keys) => *self = Self::Many(keys.drain(..).chain([key]).collect()),
        }
        true
    }
}
