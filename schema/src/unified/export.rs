//! A scheduler's file in the unified format.

use serde_json::{Map, Value};

use super::names::{self, EMPTY, LOCAL, OPTION, PARTITION, QUEUE, Reach, Scope};
use crate::{
    Document, Model, Node, SchedulerKind,
    catalogue::Field,
    text::xml::{NewXml, is_tag},
    value::{is_empty_collection, to_text},
};

/// Every setting is kept. Comments are not. The error says why the file has no unified form.
pub fn export(document: &Document) -> Result<String, String> {
    let (kind, model) = (document.kind(), document.model());
    let mut trees = model.trees();
    let first = trees.next().ok_or("The file has no queues.")?;
    let exporter = Exporter { kind, model };
    let name = Some(&*first.name).filter(|name| !matches!(*name, "" | "default"));
    let text = NewXml::file("scheduler", &[("type", Some(kind.as_str())), ("name", name)], |xml| {
        exporter.content(xml, first);
        trees.for_each(|tree| xml.element(PARTITION, &[("name", Some(&tree.name))], |xml| exporter.content(xml, tree)));
    });
    match text
        .chars()
        .find(|&letter| (letter < ' ' && !"\t\n".contains(letter)) || matches!(letter, '\u{fffe}' | '\u{ffff}'))
    {
        Some(letter) => Err(format!("The file has the character U+{:04X}, which XML cannot hold.", u32::from(letter))),
        None => Ok(text),
    }
}

struct Exporter<'a> {
    kind: SchedulerKind,
    model: &'a Model,
}

impl Exporter<'_> {
    fn content(&self, xml: &mut NewXml, node: &Node) {
        let holder = self.kind.scheduler().catalogue().fields_of(node.kind);
        for (key, value) in node.fields().as_object().into_iter().flatten() {
            if !(node.is_queue() && self.marks_parent(key, value)) {
                self.option(xml, node.kind.into(), key, holder.child(key), value, self.stays_local(node, key, value));
            }
        }
        if super::import::gets_whole_parent(
            self.kind,
            self.model.parent(node).map(|parent| (parent.depth, parent.children.len())),
            node.fields(),
        ) {
            xml.value("capacity", &[], "");
        }
        for child in self.model.children(node) {
            let mut fields = child.fields().as_object().into_iter().flatten();
            let kind = fields.any(|(key, value)| self.marks_parent(key, value)).then_some("parent");
            xml.element(QUEUE, &[("name", Some(&child.name)), ("type", kind)], |xml| self.content(xml, child));
        }
    }

    fn marks_parent(&self, key: &str, value: &Value) -> bool {
        super::import::parent_mark(self.kind).is_some_and(|mark| mark.0 == key && mark.1 == *value)
    }

    /// Whether reading it back would give the option to queues that do not have it.
    fn stays_local(&self, node: &Node, key: &str, value: &Value) -> bool {
        let is_parent = node.is_queue() && !node.children.is_empty();
        is_parent
            && match names::reach(self.kind, key, value) {
                Reach::Own => false,
                Reach::Leaves => true,
                Reach::Subtree => {
                    self.model.nodes()[self.model.subtree(node)].iter().any(|below| below.field(key).is_none())
                }
            }
    }

    fn option(&self, xml: &mut NewXml, scope: Scope, key: &str, field: Option<Field>, value: &Value, local: bool) {
        let is_taken =
            || matches!(key, OPTION | QUEUE | PARTITION | "type") || names::own_field(self.kind, scope, key).is_some();
        let (tag, name) = match names::shared_tag(self.kind, scope, key) {
            Some(tag) => (tag, None),
            None if is_tag(key) && !is_taken() => (key, None),
            None => (OPTION, Some(key)),
        };
        let mut write = |text| {
            xml.value(tag, &[("name", name), ("type", local.then_some(LOCAL))], &names::in_other_sense(tag, key, text))
        };
        match value {
            Value::Null => {}
            _ if is_empty_collection(value) => xml.element(tag, &[("name", name), ("type", Some(EMPTY))], |_| {}),
            Value::Array(items) => {
                for item in items {
                    match item {
                        Value::Object(members) => self.record(xml, tag, field.and_then(Field::others), members),
                        scalar => self.option(xml, scope, key, None, scalar, false),
                    }
                }
            }
            Value::Object(members) if field.is_some_and(super::options::is_rule) => {
                self.record(xml, tag, field, members)
            }
            Value::Object(members) => {
                match field.filter(|field| super::options::is_amounts(*field)).and_then(|_| amounts(members)) {
                    Some(text) => write(text),
                    None => {
                        for (inner, member) in members {
                            self.option(
                                xml,
                                scope,
                                &format!("{key}.{inner}"),
                                field.and_then(|field| field.child(inner)),
                                member,
                                false,
                            );
                        }
                    }
                }
            }
            scalar => write(to_text(scalar)),
        }
    }

    fn record(&self, xml: &mut NewXml, tag: &str, field: Option<Field>, members: &Map<String, Value>) {
        xml.element(tag, &[("name", members.get("name").and_then(Value::as_str))], |xml| {
            for (key, value) in members.iter().filter(|(key, _)| *key != "name") {
                self.option(xml, Scope::Record, key, field.and_then(|field| field.child(key)), value, false);
            }
        });
    }
}

/// `memory=10Gi, vcore=4`, if that reads back the same.
fn amounts(members: &Map<String, Value>) -> Option<String> {
    let is_plain = |text: &str| !text.is_empty() && text == text.trim() && !text.contains([',', '=']);
    let pair = |(name, amount): (&String, &Value)| {
        Some(format!("{name}={}", amount.as_str().filter(|amount| is_plain(name) && is_plain(amount))?))
    };
    Some(members.iter().map(pair).collect::<Option<Vec<_>>>()?.join(", "))
}
