//! Carries out edits on `capacity-scheduler.xml`.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use serde_json::Value;

use super::keys::{PREFIX, QUEUES, REPEATED, key_of};
use crate::{
    Model, NewQueue, Node, NodeId, Operation, Source,
    hadoop::{
        java,
        properties::{Property, PropertyFile, Slot},
        texts,
    },
    text::{
        Splice,
        xml::{Writer, escape_attribute},
    },
};

pub(super) struct CapacitySource {
    pub file: PropertyFile,
    /// The indices of each node's properties, by node id, including those that the scheduler ignores.
    pub entries: Vec<Vec<usize>>,
}

impl CapacitySource {
    fn entries_of(&self, node: usize) -> impl DoubleEndedIterator<Item = &Property> {
        self.entries.get(node).into_iter().flatten().map(|&index| &self.file.properties[index])
    }

    /// The entry that decides a field, or else an empty one that is waiting for a value.
    fn entry(&self, node: &Node, field: &str) -> Option<&Property> {
        let key = key_of(node, field);
        let last = self.entries_of(node.id).rfind(|entry| entry.name == key)?;
        Some(last.decided_by.map_or(last, |winner| &self.file.properties[winner]))
    }
}

impl Source for CapacitySource {
    fn locate(&self, _text: &str, node: &Node, field: &[String]) -> Option<Range<usize>> {
        let field = field.first().map(|field| if field == REPEATED { QUEUES } else { field });
        if let Some(entry) = field.and_then(|field| self.entry(node, field)) {
            return Some(match &entry.value_slot {
                Some(Slot::Element(value)) => value.range(),
                _ => entry.span.range(),
            });
        }
        // A queue without keys of its own appears only in its parent's list.
        let list = format!("{PREFIX}{}.{QUEUES}", node.path.strip_suffix(&*node.name)?.trim_end_matches('.'));
        let listing = || self.entries_of(node.parent?).rfind(|entry| entry.name == list);
        let own = self.entries_of(node.id).next().or_else(listing);
        Some(own.map_or(self.file.root.start..self.file.root.opened, |entry| entry.span.range()))
    }

    fn splice(&self, text: &str, model: &Model, operations: &[Operation]) -> Result<Vec<Splice>, String> {
        let mut editor =
            Editor { source: self, model, writer: Writer::new(text, self.file.root), lists: BTreeMap::new() };
        operations.iter().try_for_each(|operation| editor.carry_out(operation))?;
        Ok(editor.finish())
    }
}

struct Editor<'a> {
    source: &'a CapacitySource,
    model: &'a Model,
    writer: Writer<'a>,
    /// The new `queues` of each parent. Siblings share it, so it is written once, at the end.
    lists: BTreeMap<NodeId, String>,
}

impl<'a> Editor<'a> {
    fn carry_out(&mut self, operation: &Operation) -> Result<(), String> {
        let (source, model) = (self.source, self.model);
        match operation {
            Operation::Fields { node, fields } => self.set_fields(&model[*node], fields)?,
            Operation::Add { parent, queue } => self.add(&model[*parent], queue)?,
            Operation::Remove { node } => {
                self.relist(&model[*node], None);
                for entry in model.subtree(&model[*node]).flat_map(|id| source.entries_of(id)) {
                    self.writer.remove(entry.span.block());
                }
            }
            Operation::Rename { node, name } => {
                let node = &model[*node];
                let parent = model.parent(node).filter(|parent| parent.is_queue());
                self.rekey(node, &model.child_path(parent.ok_or("the root is always called `root`.")?, name));
                self.relist(node, Some(name));
            }
            Operation::Move { node, parent } => {
                let (node, parent) = (&model[*node], &model[*parent]);
                self.rekey(node, &model.child_path(parent, &node.name));
                self.relist(node, None);
                self.list(parent, &node.name);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<Splice> {
        let (source, model) = (self.source, self.model);
        for (parent, list) in std::mem::take(&mut self.lists) {
            match source.entry(&model[parent], QUEUES) {
                Some(entry) if !list.is_empty() => self.set_value(entry, &list),
                _ => self.unset(&model[parent], QUEUES),
            }
        }
        self.writer.finish()
    }

    fn set_fields(&mut self, node: &Node, fields: &Value) -> Result<(), String> {
        for (field, _) in texts(node).filter(|(field, _)| fields.get(field).is_none()) {
            self.unset(node, field);
        }
        let mut new = Vec::new();
        for (field, value) in fields.as_object().into_iter().flatten() {
            if node.field(field) == Some(value) {
                continue;
            }
            let value = scalar(field, value)?;
            match self.source.entry(node, field) {
                Some(entry) => self.set_value(entry, value),
                None => new.push((key_of(node, field), value.to_owned())),
            }
        }
        self.insert(node, node.id..node.id + 1, &new);
        Ok(())
    }

    fn unset(&mut self, node: &Node, field: &str) {
        if field == REPEATED {
            let mut seen = HashSet::new();
            return self.edit_list(node, |items| items.retain(|item| seen.insert(java::trim(item).to_owned())));
        }
        let key = key_of(node, field);
        for entry in self.source.entries_of(node.id).filter(|entry| entry.name == key) {
            self.writer.remove(entry.span.start..entry.span.tail);
        }
    }

    fn set_value(&mut self, entry: &Property, value: &str) {
        match (&entry.value_slot, &entry.name_slot) {
            (Some(slot), _) => self.fill(slot, value),
            (None, Slot::Attribute(_)) => self.writer.set_attribute(entry.span, "value", None, Some(value)),
            (None, Slot::Element(name)) => {
                self.writer.insert_after(*name, |writer, _| vec![format!("<value>{}</value>", writer.escape(value))]);
            }
        }
    }

    fn fill(&mut self, slot: &Slot, text: &str) {
        match slot {
            Slot::Element(element) => self.writer.set_text(*element, text),
            Slot::Attribute(attribute) => self.writer.replace(attribute.value.clone(), escape_attribute(text)),
        }
    }

    /// Adds properties after the last one of the nodes `beside`, or else of the queue's nearest relatives.
    fn insert(&mut self, node: &Node, beside: Range<usize>, new: &[(String, String)]) {
        if new.is_empty() {
            return;
        }
        let source = self.source;
        let last_of = |nodes: Range<usize>| nodes.filter_map(|id| source.entries[id].last()).max().copied();
        let elders = || (1..node.id).rev().find_map(|id| source.entries[id].last().copied());
        let last = last_of(beside).or_else(elders).map(|index| &source.file.properties[index]);
        let sibling = last.or(source.file.properties.last());
        self.writer.append(source.file.root, sibling.map(|entry| entry.span), |writer, indent| {
            new.iter().map(|(key, value)| render(writer, sibling, indent, key, value)).collect()
        });
    }

    fn add(&mut self, parent: &Node, queue: &NewQueue) -> Result<(), String> {
        let mut new = Vec::new();
        match self.source.entry(parent, QUEUES) {
            Some(_) => self.list(parent, &queue.name),
            None => new.push((key_of(parent, QUEUES), queue.name.clone())),
        }
        flatten(&parent.path, queue, &mut new)?;
        self.insert(parent, self.model.subtree(parent), &new);
        Ok(())
    }

    /// Appends a name to a parent's `queues`, spaced as the others are.
    fn list(&mut self, parent: &Node, name: &str) {
        let Some(list) = self.list_of(parent) else {
            return self.insert(parent, parent.id..parent.id + 1, &[(key_of(parent, QUEUES), name.to_owned())]);
        };
        let (names, padding) = list.split_at(list.trim_end().len());
        let names = names.trim_end_matches(',');
        *list = match names.rsplit_once(',') {
            _ if names.is_empty() => name.to_owned(),
            Some((_, last)) => format!("{names},{}{name}{padding}", &last[..last.len() - last.trim_start().len()]),
            None => format!("{names},{name}{padding}"),
        };
    }

    fn list_of(&mut self, parent: &Node) -> Option<&mut String> {
        let entry = self.source.entry(parent, QUEUES)?;
        Some(self.lists.entry(parent.id).or_insert_with(|| entry.value.as_deref().unwrap_or_default().to_owned()))
    }

    /// Renames a queue in its parent's list, or takes it out.
    fn relist(&mut self, node: &Node, new_name: Option<&str>) {
        let Some(parent) = self.model.parent(node) else { return };
        self.edit_list(parent, |items| {
            let Some(index) = items.iter().position(|item| java::trim(item) == &*node.name) else { return };
            // At either end, the neighbour takes over the item's place, with the spaces around the whole list.
            match (new_name, items.len() - 1) {
                (Some(name), _) => items[index] = items[index].replacen(&*node.name, name, 1),
                (None, _) if node.name.is_empty() => drop(items.remove(index)),
                (None, 1..) if index == 0 => {
                    let first = items.remove(0);
                    items[0] = first[..first.len() - first.trim_start().len()].to_owned() + items[0].trim_start();
                }
                (None, last @ 1..) if index == last => {
                    let last = items.remove(index);
                    items[index - 1] = items[index - 1].trim_end().to_owned() + &last[last.trim_end().len()..];
                }
                (None, _) => drop(items.remove(index)),
            }
        });
    }

    fn edit_list(&mut self, parent: &Node, change: impl FnOnce(&mut Vec<String>)) {
        let Some(list) = self.list_of(parent) else { return };
        let mut items: Vec<_> = list.split(',').filter(|item| !item.is_empty()).map(str::to_owned).collect();
        change(&mut items);
        *list = items.join(",");
    }

    /// Gives all keys of a subtree their new path, where they stand.
    fn rekey(&mut self, node: &Node, new_path: &str) {
        let (old, new) = (format!("{PREFIX}{}", node.path), format!("{PREFIX}{new_path}"));
        let source = self.source;
        for entry in self.model.subtree(node).flat_map(|id| source.entries_of(id)) {
            let written = match &entry.name_slot {
                Slot::Element(name) => name.content(),
                Slot::Attribute(name) => name.value.clone(),
            };
            match self.writer.text[written.clone()].find(&old).map(|at| written.start + at) {
                Some(at) => self.writer.replace(at..at + old.len(), escape_attribute(&new)),
                None => self.fill(&entry.name_slot, &entry.name.replacen(&old, &new, 1)),
            }
        }
    }
}

fn scalar<'a>(field: &str, value: &'a Value) -> Result<&'a str, String> {
    match value.as_str() {
        _ if field == REPEATED => Err(format!("`{REPEATED}` only reports on the `queues` list, and cannot be set.")),
        Some("") => Err(format!("the scheduler ignores an empty value. Unset `{field}`, or give it a value.")),
        Some(text) => Ok(text),
        None => Err(format!("`{field}` takes a single value.")),
    }
}

fn flatten(parent: &str, queue: &NewQueue, into: &mut Vec<(String, String)>) -> Result<(), String> {
    let path = format!("{parent}.{}", queue.name);
    for (field, value) in &queue.fields {
        into.push((format!("{PREFIX}{path}.{field}"), scalar(field, value)?.to_owned()));
    }
    if !queue.queues.is_empty() {
        let names: Vec<_> = queue.queues.iter().map(|child| child.name.as_str()).collect();
        into.push((format!("{PREFIX}{path}.{QUEUES}"), names.join(",")));
    }
    queue.queues.iter().try_for_each(|child| flatten(&path, child, into))
}

/// A property laid out as its sibling is.
fn render(writer: &Writer, sibling: Option<&Property>, indent: &str, key: &str, value: &str) -> String {
    let parts = [format!("<name>{}</name>", writer.escape(key)), format!("<value>{}</value>", writer.escape(value))];
    match sibling.map(|sibling| (sibling.span, &sibling.name_slot, &sibling.value_slot)) {
        Some((_, Slot::Attribute(_), _)) => {
            format!(r#"<property name="{}" value="{}"/>"#, escape_attribute(key), escape_attribute(value))
        }
        Some((property, Slot::Element(name), Some(Slot::Element(value)))) => {
            let [first, second, last] = [name.start, value.start, property.closing].map(|at| writer.space_before(at));
            format!("<property>{first}{}{second}{}{last}</property>", parts[0], parts[1])
        }
        _ => writer.container("property", "", &parts, indent),
    }
}
