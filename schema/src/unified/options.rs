//! Reads the options of the scheduler, a queue or a record into the scheduler's own fields.

use roxmltree::Node as Element;
use serde_json::{Map, Value};

use super::{
    FORMAT, Written,
    names::{self, EMPTY, INHERITED, LOCAL, OPTION, Scope},
};
use crate::{
    Diagnostic, SchedulerKind,
    catalogue::{Field, Shape},
    hadoop::fields::DUPLICATE_KEY,
    text::xml,
};

/// YAML's limit for a key.
const LONGEST_KEY: usize = 1024;
/// A rule's `parent` can repeat without end in a dotted name, and the value would then be too deep for the stack.
const MOST_PARTS: usize = 6;

pub(super) fn is_rule(field: Field) -> bool {
    field.named("create").is_some()
}

pub(super) fn is_amounts(field: Field) -> bool {
    field.editor.as_deref() == Some("resources")
}

pub(super) fn tag<'text>(element: Element<'_, 'text>) -> &'text str {
    element.tag_name().name()
}

pub(super) fn fault(element: Element, message: impl Into<String>) -> Diagnostic {
    FORMAT.report(message).at(element.range().start)
}

/// One option, as the scheduler has it.
#[derive(Clone)]
pub(super) struct Setting {
    pub path: Vec<String>,
    pub value: Value,
    /// It is one item of a list.
    pub listed: bool,
    /// The option itself, then those within it. Their fields go on from the item's place in its list.
    pub written: Vec<Written>,
}

impl Setting {
    /// About the least that it takes in the scheduler's own file.
    pub fn bytes(&self) -> usize {
        8 + self.path.iter().map(String::len).sum::<usize>() + crate::value::to_text(&self.value).len()
    }
}

/// Fields as they are gathered, with their places.
#[derive(Default)]
pub(super) struct Gathered {
    pub fields: Map<String, Value>,
    pub written: Vec<Written>,
}

impl Gathered {
    pub fn has(&self, path: &[String]) -> bool {
        self.fields.get(&path[0]).is_some_and(|value| crate::value::get(value, &path[1..]).is_some())
    }

    pub fn add(&mut self, setting: Setting) {
        let Setting { path, value, listed, written } = setting;
        let mut slot = self.fields.entry(&path[0]).or_insert(Value::Null);
        for key in &path[1..] {
            if !slot.is_object() {
                *slot = Map::new().into();
            }
            slot = &mut slot[key];
        }
        let mut field = path.join(".");
        if listed {
            let mut items = if let Value::Array(items) = slot.take() { items } else { Vec::new() };
            field += &format!(".{}", items.len());
            items.push(value);
            *slot = items.into();
        } else {
            *slot = value;
        }
        self.written
            .extend(written.into_iter().map(|inner| Written { field: format!("{field}{}", inner.field), ..inner }));
    }
}

pub(super) struct OptionReader {
    pub kind: SchedulerKind,
    pub problems: Vec<Diagnostic>,
}

impl OptionReader {
    pub fn check_attributes(&mut self, element: Element) {
        for attribute in element.attributes().filter(|attribute| !matches!(attribute.name(), "name" | "type")) {
            let name = attribute.name();
            self.problems.push(fault(
                element,
                format!("`name` and `type` are the only attributes. Write `{name}` as an element, `<{name}>`."),
            ));
        }
    }

    /// Of two values the later one counts, as it does in YARN.
    pub fn gather(&mut self, into: &mut Gathered, setting: Setting) {
        if !setting.listed && into.has(&setting.path) {
            let Written { tag, start, .. } = &setting.written[0];
            self.problems.push(
                DUPLICATE_KEY.report(format!("`{tag}` is set a second time, and only this value counts.")).at(*start),
            );
        }
        into.add(setting);
    }

    pub fn read(&mut self, element: Element, scope: Scope, holder: Field) -> Option<Setting> {
        self.check_attributes(element);
        self.setting(element, scope, holder).map_err(|message| self.problems.push(fault(element, message))).ok()
    }

    fn setting(&mut self, element: Element, scope: Scope, holder: Field) -> Result<Setting, String> {
        let (tag, key) = match (tag(element), element.attribute("name")) {
            (OPTION, Some(name)) => (name, name),
            (OPTION, None) => return Err("`<option>` needs a `name`.".to_owned()),
            (tag, _) => (tag, names::own_field(self.kind, scope, tag).unwrap_or(tag)),
        };
        if self.kind == SchedulerKind::Fair && !xml::is_tag(key.trim_matches(['<', '>'])) {
            return Err(format!("The Fair Scheduler can have no option called `{key}`."));
        }
        let path = if self.kind == SchedulerKind::Yunikorn { split(holder, key)? } else { vec![key.to_owned()] };
        let field = holder.descend(&path);
        if field.is_some_and(|field| field.structural) && (scope != Scope::Record) {
            return Err(format!(
                "`<{tag}>` is not an option. Queues stand directly in one another, as `<queue name=\"…\">`."
            ));
        }
        let listed = field.is_some_and(|field| field.shape == Shape::Array);
        let item = if listed { field.and_then(Field::others) } else { field };
        let mut written = vec![Written { field: String::new(), tag: tag.to_owned(), start: element.range().start }];
        let value = match (element.attribute("type"), item) {
            (Some(EMPTY), _) => {
                return Ok(Setting {
                    path,
                    value: if listed { Value::Array(Vec::new()) } else { Map::new().into() },
                    listed: false,
                    written,
                });
            }
            (Some(other), _) if scope != Scope::Queue || !matches!(other, INHERITED | LOCAL) => {
                return Err(format!(
                    "`<{tag}>` cannot have the `type` `{other}`. A queue's options can be `{INHERITED}` or `{LOCAL}`."
                ));
            }
            (_, Some(record)) if record.shape == Shape::Object && (listed || is_rule(record)) => {
                self.record(element, record, &mut written)?
            }
            _ if xml::elements(element).next().is_some() => {
                return Err(format!(
                    "`<{tag}>` holds other elements, but the format has no grouping elements. Put them in its place."
                ));
            }
            (_, Some(field)) if is_amounts(field) => amounts(tag, &xml::text_of(element))?,
            (_, field) => {
                let text = names::in_other_sense(tag, key, xml::text_of(element)).into();
                if let Some(field) = field.filter(|field| !field.is_collection()) { field.coerce(text) } else { text }
            }
        };
        Ok(Setting { path, value, listed, written })
    }

    fn record(&mut self, element: Element, field: Field, written: &mut Vec<Written>) -> Result<Value, String> {
        if element.ancestors().nth(3 * crate::limits::MAX_DEPTH).is_some() {
            return Err("Rules are nested too deep to be read.".to_owned());
        }
        let mut record = Gathered::default();
        record.fields.extend(element.attribute("name").map(|name| ("name".to_owned(), name.into())));
        for member in xml::elements(element) {
            if let Some(setting) = self.read(member, Scope::Record, field) {
                self.gather(&mut record, setting);
            }
        }
        written.extend(record.written.into_iter().map(|inner| Written { field: format!(".{}", inner.field), ..inner }));
        Ok(record.fields.into())
    }
}

fn split(holder: Field, key: &str) -> Result<Vec<String>, String> {
    let path = (key.len() <= LONGEST_KEY).then(|| holder.split(key)).filter(|path| path.len() <= MOST_PARTS);
    path.ok_or_else(|| {
        format!("An option's name can have at most {LONGEST_KEY} bytes and go {MOST_PARTS} levels deep.")
    })
}

fn amounts(tag: &str, text: &str) -> Result<Value, String> {
    let pair =
        |pair: &str| pair.split_once('=').map(|(name, amount)| (name.trim().to_owned(), Value::from(amount.trim())));
    let pairs: Option<Map<_, _>> = text.split(',').map(pair).collect();
    pairs.map(Value::from).ok_or_else(|| format!("`{tag}` must have the form `memory=10Gi, vcore=4`."))
}
