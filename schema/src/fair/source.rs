//! Where each queue and field lies in an allocation file, and edits to them.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{
    placement::{NESTED, POLICY},
    read::{RESERVATION, TYPE, USERS},
};
use crate::{
    Model, NewQueue, Node, Operation, Source,
    text::{
        Splice,
        xml::{AttributeSpan, Span, Writer, escape_attribute},
    },
    value::to_text,
};

/// The places of a queue, the settings, a user or a rule.
#[derive(Default)]
pub(super) struct Record {
    /// None for a root that is not written out; several for a queue that is declared twice.
    pub elements: Vec<Span>,
    pub attributes: Vec<(String, AttributeSpan)>,
    pub fields: Vec<(String, Span)>,
    /// The items of lists, and a nested rule, each under its key.
    pub items: Vec<(String, Record)>,
    /// The elements of a queue's children.
    pub children: Vec<Span>,
}

impl Record {
    fn attribute(&self, key: &str) -> Option<&AttributeSpan> {
        self.attributes.iter().rfind(|(name, _)| name == key).map(|(_, span)| span)
    }

    fn spans<'a>(&'a self, key: &'a str) -> impl DoubleEndedIterator<Item = Span> {
        self.fields.iter().filter(move |(name, _)| name == key).map(|(_, span)| *span)
    }

    fn list(&self, key: &str) -> Vec<&Self> {
        self.items.iter().filter(|(name, _)| name == key).map(|(_, item)| item).collect()
    }

    fn locate(&self, path: &[String]) -> Option<Range<usize>> {
        let inner = path.split_first().and_then(|(key, rest)| {
            let index = rest.first().and_then(|index| index.parse().ok());
            let item = self.list(key).get(index.unwrap_or(0)).copied().filter(|_| index.is_some() || key != POLICY);
            item.and_then(|item| item.locate(&rest[usize::from(index.is_some())..]))
                .or_else(|| self.spans(key).next_back().map(Span::range))
                .or_else(|| self.attribute(key).map(|attribute| attribute.range.clone()))
        });
        inner.or_else(|| self.elements.first().map(|element| element.start..element.opened))
    }
}

pub(super) struct FairSource {
    pub top: Span,
    /// By node id.
    pub records: Vec<Record>,
}

impl Source for FairSource {
    fn locate(&self, _text: &str, node: &Node, field: &[String]) -> Option<Range<usize>> {
        self.records.get(node.id)?.locate(field).or(Some(self.top.start..self.top.opened))
    }

    fn splice(&self, text: &str, model: &Model, operations: &[Operation]) -> Result<Vec<Splice>, String> {
        let mut editor = Editor { source: self, writer: Writer::new(text, self.top) };
        for operation in operations {
            self.carry_out(&mut editor, model, operation);
        }
        Ok(editor.writer.finish())
    }
}

impl FairSource {
    fn carry_out(&self, editor: &mut Editor, model: &Model, operation: &Operation) {
        let text = editor.writer.text;
        match operation {
            Operation::Fields { node, fields } if self.records[*node].elements.is_empty() => {
                editor.write_out_root(&self.records[*node], members(fields));
            }
            Operation::Fields { node, fields } => {
                let kind = if model[*node].is_queue() { Kind::Queue } else { Kind::Settings };
                editor.patch(kind, &self.records[*node], model[*node].fields(), fields);
            }
            Operation::Add { parent, queue } => {
                let sibling = self.records[*parent].children.last();
                let tag = if sibling.is_some_and(|sibling| text[sibling.start..].starts_with("<pool")) {
                    "pool"
                } else {
                    "queue"
                };
                editor.add_children(&self.records[*parent], |writer, indent| {
                    vec![render_queue(writer, tag, queue, indent)]
                });
            }
            Operation::Remove { node } => editor.remove(&self.records[*node]),
            Operation::Rename { node, name } => {
                let record = &self.records[*node];
                for element in &record.elements {
                    let own = record.attributes.iter().find(|(key, span)| {
                        key == "name" && (element.start..element.opened).contains(&span.range.start)
                    });
                    editor.writer.set_attribute(*element, "name", own.map(|(_, span)| span), Some(name));
                }
            }
            Operation::Move { node, parent } => {
                let moved = &self.records[*node];
                editor.remove(moved);
                editor.add_children(&self.records[*parent], |writer, indent| {
                    moved.elements.iter().map(|element| writer.relocated(*element, indent)).collect()
                });
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Settings,
    Queue,
    User,
    Rule,
}

impl Kind {
    fn is_attribute(self, key: &str) -> bool {
        match self {
            Self::Settings => false,
            Self::Queue => key == TYPE,
            Self::User => key == "name",
            Self::Rule => key != NESTED,
        }
    }
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> + Clone {
    value.as_object().into_iter().flat_map(Map::iter)
}

fn items(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

struct Editor<'a> {
    source: &'a FairSource,
    writer: Writer<'a>,
}

impl Editor<'_> {
    fn remove(&mut self, record: &Record) {
        record.elements.iter().for_each(|element| self.writer.remove(element.block()));
    }

    fn add_children(&mut self, parent: &Record, render: impl FnOnce(&Writer, &str) -> Vec<String>) {
        let container = parent.elements.last().copied().unwrap_or(self.source.top);
        let inside = |span: &Span| container.range().contains(&span.start);
        let last_field = parent.fields.last().map(|(_, span)| *span).filter(inside);
        match parent.children.last().copied().filter(inside).or(last_field) {
            Some(sibling) => self.writer.insert_after(sibling, render),
            None => self.writer.insert_first(container, self.first_child(parent, container), render),
        }
    }

    /// The earliest element within a container.
    fn first_child(&self, record: &Record, container: Span) -> Option<Span> {
        let at_top = container == self.source.top;
        let records = if at_top { &self.source.records[..2] } else { std::slice::from_ref(record) };
        let spans = records.iter().flat_map(|record| {
            let items = record.items.iter().flat_map(|(_, item)| &item.elements);
            record
                .fields
                .iter()
                .map(|(_, span)| span)
                .chain(items)
                .chain(&record.elements)
                .chain(record.children.first())
        });
        spans.copied().filter(|span| container.content().contains(&span.start)).min_by_key(|span| span.start)
    }

    /// Only a root that is written out can have settings, so the queues at the top move into one.
    fn write_out_root<'v>(&mut self, root: &Record, fields: impl Iterator<Item = (&'v String, &'v Value)> + Clone) {
        let render = |writer: &Writer, indent: &str| {
            let inner = format!("{indent}{}", writer.step);
            let children = root.children.iter().map(|child| writer.relocated(*child, &inner)).collect();
            render_record(writer, Kind::Queue, "queue", r#" name="root""#, fields, children, indent)
        };
        let Some((first, others)) = root.children.split_first() else {
            return self.add_children(root, |writer, indent| vec![render(writer, indent)]);
        };
        self.writer.replace(first.block(), render(&self.writer, self.writer.indent_of(*first)));
        others.iter().for_each(|child| self.writer.remove(child.block()));
    }

    /// Makes an element's fields `new`, touching only those that differ from `old`.
    fn patch(&mut self, kind: Kind, record: &Record, old: &Value, new: &Value) {
        let Some(&element) = record.elements.last() else { return };
        let removed = members(old).filter(|(key, _)| new.get(key).is_none()).map(|(key, _)| (key, None));
        let changed =
            members(new).filter(|(key, value)| old.get(key) != Some(value)).map(|(key, value)| (key, Some(value)));
        let mut added = Vec::new();
        for (key, value) in removed.chain(changed) {
            let (listed, span) = (record.list(key), record.spans(key).next_back());
            match (kind, key.as_str(), value) {
                _ if kind.is_attribute(key) => {
                    self.writer.set_attribute(element, key, record.attribute(key), value.map(to_text).as_deref());
                }
                (Kind::Settings, USERS, _) if !listed.is_empty() => {
                    self.patch_list(Kind::User, &listed, items(old.get(key)), items(value))
                }
                (Kind::Settings, POLICY, Some(_)) if !listed.is_empty() => {
                    self.patch_list(Kind::Rule, &listed, items(old.get(key)), items(value))
                }
                (Kind::Settings, POLICY, Some(rules)) if span.is_some() => {
                    let policy = span.unwrap_or(element);
                    self.writer.insert_first(policy, None, |writer, indent| {
                        render_items(writer, Kind::Rule, items(Some(rules)), indent)
                    });
                }
                (Kind::Rule, _, Some(rule)) if !listed.is_empty() => self.patch(kind, listed[0], &old[key], rule),
                (Kind::Rule, _, None) => listed.iter().for_each(|nested| self.remove(nested)),
                (_, _, None) => record.spans(key).for_each(|span| self.writer.remove(span.start..span.tail)),
                (_, _, Some(value)) => match span {
                    Some(span) => self.writer.set_text(span, &to_text(value)),
                    None => added.push((key, value)),
                },
            }
        }
        if added.is_empty() {
            return;
        }
        let render = |writer: &Writer, indent: &str| render_fields(writer, kind, added.iter().copied(), indent);
        let last_field =
            record.fields.iter().rfind(|(key, span)| key != POLICY && element.range().contains(&span.start));
        // Users and the placement policy usually follow the queues.
        let lists_only = added.iter().all(|(_, value)| value.is_array());
        let root = &self.source.records[1];
        let last_queue = root.elements.last().or(root.children.last()).filter(|_| kind == Kind::Settings && lists_only);
        match last_queue.or(last_field.map(|(_, span)| span)) {
            Some(sibling) => self.writer.insert_after(*sibling, render),
            None => self.writer.insert_first(element, self.first_child(record, element), render),
        }
    }

    /// An item that stays keeps its text and its comments, wherever it moves.
    fn patch_list(&mut self, kind: Kind, records: &[&Record], old: &[Value], new: &[Value]) {
        let same = |(old, new): &(&Value, &Value)| old == new;
        let head = old.iter().zip(new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        let (slots, wanted) = (head..old.len() - tail, &new[head..new.len() - tail]);
        let render =
            |writer: &Writer, value: &Value, indent: &str| match slots.clone().find(|&index| old[index] == *value) {
                Some(index) => writer.relocated(records[index].elements[0], indent),
                None => render_items(writer, kind, std::slice::from_ref(value), indent).concat(),
            };
        for (offset, index) in slots.clone().enumerate() {
            let element = records[index].elements[0];
            match wanted.get(offset) {
                None => self.writer.remove(element.block()),
                Some(value) if !wanted.contains(&old[index]) && !old[slots.clone()].contains(value) => {
                    self.patch(kind, records[index], &old[index], value);
                }
                Some(value) => {
                    self.writer.replace(element.block(), render(&self.writer, value, self.writer.indent_of(element)))
                }
            }
        }
        let extra = wanted.get(slots.len()..).unwrap_or_default();
        let render_extra =
            |writer: &Writer, indent: &str| extra.iter().map(|value| render(writer, value, indent)).collect::<Vec<_>>();
        match slots.end.checked_sub(1) {
            Some(last) => self.writer.insert_after(records[last].elements[0], render_extra),
            None => {
                let first = records[0].elements[0];
                let space = self.writer.space_before(first.lead);
                let text: String = render_extra(&self.writer, self.writer.indent_of(first))
                    .iter()
                    .flat_map(|new| [new, space])
                    .collect();
                self.writer.replace(first.lead..first.lead, text);
            }
        }
    }
}

fn render_queue(writer: &Writer, tag: &str, queue: &NewQueue, indent: &str) -> String {
    let inner = format!("{indent}{}", writer.step);
    let children = queue.queues.iter().map(|child| render_queue(writer, tag, child, &inner)).collect();
    let name = format!(r#" name="{}""#, escape_attribute(&queue.name));
    render_record(writer, Kind::Queue, tag, &name, queue.fields.iter(), children, indent)
}

fn render_record<'v>(
    writer: &Writer,
    kind: Kind,
    tag: &str,
    name: &str,
    fields: impl Iterator<Item = (&'v String, &'v Value)> + Clone,
    children: Vec<String>,
    indent: &str,
) -> String {
    let attributes = fields.clone().filter(|(key, _)| kind.is_attribute(key));
    let attributes = attributes
        .fold(name.to_owned(), |text, (key, value)| format!(r#"{text} {key}="{}""#, escape_attribute(&to_text(value))));
    let elements = fields.filter(|(key, _)| !kind.is_attribute(key));
    let inner = [render_fields(writer, kind, elements, &format!("{indent}{}", writer.step)), children].concat();
    writer.container(tag, &attributes, &inner, indent)
}

fn render_items(writer: &Writer, kind: Kind, values: &[Value], indent: &str) -> Vec<String> {
    let tag = if kind == Kind::User { USERS } else { NESTED };
    values.iter().map(|value| render_record(writer, kind, tag, "", members(value), Vec::new(), indent)).collect()
}

fn render_fields<'v>(
    writer: &Writer,
    kind: Kind,
    fields: impl Iterator<Item = (&'v String, &'v Value)>,
    indent: &str,
) -> Vec<String> {
    let render = |(key, value): (&String, &Value)| match (kind, key.as_str()) {
        (Kind::Settings, USERS) => render_items(writer, Kind::User, items(Some(value)), indent),
        (Kind::Settings, POLICY) => {
            let rules = render_items(writer, Kind::Rule, items(Some(value)), &format!("{indent}{}", writer.step));
            vec![writer.container(POLICY, "", &rules, indent)]
        }
        (Kind::Rule, _) => render_items(writer, kind, std::slice::from_ref(value), indent),
        (_, RESERVATION) => vec![format!("<{RESERVATION}/>")],
        _ => vec![format!("<{key}>{}</{key}>", writer.escape(&to_text(value)))],
    };
    fields.flat_map(render).collect()
}
