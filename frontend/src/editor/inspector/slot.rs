//! A field of the selected queues: its value, and the edits that change it.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic, Edit, EditError, Effective, Node, NodeKind,
    catalogue::{AppliesTo, Field},
    form::Place,
    is_within, value, value_in_words,
};
use serde_json::Value;

use crate::{
    editor::state::Editor,
    ui::{Tone, toast},
};

/// The nodes that a form edits, all of one kind.
#[derive(Clone, Copy)]
pub struct Subject {
    pub editor: Editor,
    pub nodes: Memo<Nodes>,
    /// Those of a single node. With several, problems are found in the list below.
    pub problems: Memo<Vec<Diagnostic>>,
    pub top: Field,
}

#[derive(Clone)]
pub struct Nodes(pub Arc<[Node]>);

impl PartialEq for Nodes {
    fn eq(&self, other: &Self) -> bool {
        let same =
            |(a, b): (&Node, &Node)| a.id == b.id && a.name == b.name && a.children == b.children && a.same_fields(b);
        self.0.len() == other.0.len() && self.0.iter().zip(other.0.iter()).all(same)
    }
}

impl Subject {
    pub fn new(editor: Editor, paths: Vec<Arc<str>>, kind: NodeKind) -> Self {
        let only = (paths.len() == 1).then(|| paths[0].clone());
        Self {
            editor,
            nodes: Memo::new(move |_| {
                let document = editor.document.read();
                Nodes(paths.iter().filter_map(|path| document.model().find(path).cloned()).collect())
            }),
            problems: Memo::new(move |_| {
                only.as_ref().map(|path| editor.problems.read().of_queue(path).cloned().collect()).unwrap_or_default()
            }),
            top: editor.scheduler.catalogue().fields_of(kind),
        }
    }

    pub fn only(self) -> Option<Node> {
        self.nodes.with(|nodes| (nodes.0.len() == 1).then(|| nodes.0[0].clone()))
    }

    pub fn root(self) -> Slot {
        Slot::new(self, Vec::new(), None)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Unset,
    Set(Value),
    /// The selected queues differ.
    Mixed,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub subject: Subject,
    pub path: StoredValue<Vec<String>>,
    /// None for a key that the scheduler does not know.
    pub field: Option<Field>,
    pub content: Memo<Content>,
    /// Within a packed field: its parts on each of the queues, unpacked once for all slots inside it.
    parts: Option<Parts>,
}

type Parts = Memo<Vec<Option<Value>>>;

/// Visits the value at `path` on each of the queues.
fn each_value(subject: Subject, parts: Option<Parts>, path: &[String], mut visit: impl FnMut(Option<&Value>)) {
    match parts {
        Some(parts) => {
            parts.read().iter().for_each(|parts| visit(parts.as_ref().and_then(|parts| value::get(parts, &path[1..]))))
        }
        None => subject.nodes.read().0.iter().for_each(|node| visit(value::get(node.fields(), path))),
    }
}

impl Slot {
    fn new(subject: Subject, path: Vec<String>, parts: Option<Parts>) -> Self {
        let field = subject.top.drawn(&path).map(|field| if parts.is_some() { field.unpacked() } else { field });
        let own = path.clone();
        let content = Memo::new(move |_| {
            let (mut first, mut mixed) = (None, false);
            each_value(subject, parts, &own, |value| {
                mixed |= first.get_or_insert_with(|| value.cloned()).as_ref() != value
            });
            if mixed { Content::Mixed } else { first.flatten().map_or(Content::Unset, Content::Set) }
        });
        Self { subject, path: StoredValue::new(path), field, content, parts }
    }

    pub fn child(self, key: &str) -> Self {
        let path =
            self.path.with_value(|path| path.iter().map(String::as_str).chain([key]).map(str::to_owned).collect());
        Self::new(self.subject, path, self.parts)
    }

    /// The same field as the parts that its text packs, and whether all of the queues' texts have that form.
    pub fn unpacked(self) -> Option<(Self, Memo<bool>)> {
        self.field?.content()?;
        let parts: Parts = Memo::new(move |_| {
            self.subject.nodes.read().0.iter().map(|node| self.on(node, |place| place.parts())).collect()
        });
        let is_readable = Memo::new(move |_| parts.read().iter().all(Option::is_some));
        Some((Self::new(self.subject, self.path.get_value(), Some(parts)), is_readable))
    }

    pub fn is_part(self) -> bool {
        self.parts.is_some()
    }

    fn on<T>(self, node: &Node, work: impl FnOnce(Place) -> T) -> T {
        work(Place { scheduler: self.subject.editor.scheduler, node, path: &self.path.read_value() })
    }

    /// The object or list that the field is in.
    pub fn holder(self) -> Option<Field> {
        self.path.with_value(|path| Some(self.subject.top.drawn(path.split_last()?.1)?.unpacked()))
    }

    /// As the scheduler names it.
    pub fn name(self) -> String {
        self.path.read_value().join(".")
    }

    pub fn key(self) -> String {
        self.path.read_value().last().cloned().unwrap_or_default()
    }

    /// In full, so that it is unique within the form: "Max memory".
    pub fn label(self) -> String {
        self.subject.top.label(&self.path.read_value())
    }

    pub fn value(self) -> Option<Value> {
        self.content.with(|content| if let Content::Set(value) = content { Some(value.clone()) } else { None })
    }

    pub fn text(self) -> String {
        self.value().as_ref().map(value::to_text).unwrap_or_default()
    }

    pub fn is_set(self) -> bool {
        *self.content.read() != Content::Unset
    }

    pub fn is_mixed(self) -> bool {
        *self.content.read() == Content::Mixed
    }

    /// The keys that any of the queues has in this object.
    pub fn keys(self) -> Vec<String> {
        let (mut keys, mut seen) = (Vec::new(), std::collections::HashSet::new());
        each_value(self.subject, self.parts, &self.path.read_value(), |value| {
            let own = value.and_then(Value::as_object).into_iter().flat_map(|object| object.keys());
            keys.extend(own.filter(|key| seen.insert((*key).clone())).cloned());
        });
        keys
    }

    /// Whether the field has an effect on any of the queues.
    pub fn applies(self) -> bool {
        self.subject.nodes.read().0.iter().any(|node| self.applies_to(node))
    }

    /// Whether a member of this object would have an effect on any of the queues.
    pub fn could_have(self, member: Field) -> bool {
        self.subject.nodes.read_untracked().0.iter().any(|node| self.has_effect(member, node))
    }

    fn has_effect(self, field: Field, node: &Node) -> bool {
        match field.applies_to {
            AppliesTo::All => true,
            AppliesTo::Leaf => !self.subject.editor.scheduler.is_parent(node),
            AppliesTo::Parent => self.subject.editor.scheduler.is_parent(node),
            AppliesTo::NonRoot => !node.is_root(),
        }
    }

    fn applies_to(self, node: &Node) -> bool {
        let path = self.path.read_value();
        (1..=path.len())
            .filter_map(|end| self.subject.top.descend(&path[..end]))
            .all(|field| self.has_effect(field, node))
    }

    /// One edit for each queue. Among several, those on which the value would have no effect are passed over.
    fn edits(self, value: impl Fn(&Node) -> Option<Value>) -> Result<Vec<Edit>, EditError> {
        let nodes = self.subject.nodes.get_untracked().0;
        let wanted = nodes.iter().map(|node| (node, value(node)));
        let wanted = wanted.filter(|(node, value)| value.is_none() || nodes.len() == 1 || self.applies_to(node));
        wanted.filter_map(|(node, value)| self.on(node, |place| place.set(value)).transpose()).collect()
    }

    /// The edits for text as a person typed it. Nothing unsets the field.
    pub fn edits_for_typed(self, typed: &str) -> Result<Vec<Edit>, EditError> {
        let (typed, scheduler) = (typed.trim(), self.subject.editor.scheduler);
        let spelt =
            |node: &Node| scheduler.respell(node, &self.path.read_value(), typed).unwrap_or_else(|| typed.to_owned());
        self.edits(|node| (!typed.is_empty()).then(|| spelt(node).into()))
    }

    pub fn set(self, value: Option<Value>) {
        self.apply(|| self.edits(|_| value.clone()));
    }

    /// Swaps two neighbours in this list.
    pub fn swap(self, from: usize, to: usize) {
        let edit = |node: &Node| self.on(node, |place| place.swap(from, to)).transpose();
        self.apply(|| self.subject.nodes.get_untracked().0.iter().filter_map(edit).collect());
    }

    /// An edit of a part rewrites the whole text, so it must start from what has been typed elsewhere in it.
    fn apply(self, edits: impl FnOnce() -> Result<Vec<Edit>, EditError>) {
        self.subject.editor.finish_typing();
        match edits() {
            Ok(edits) => _ = self.subject.editor.apply(&edits),
            Err(error) => toast(Tone::Danger, error.to_string()),
        }
    }

    pub fn problems(self, with_inner: bool) -> Vec<Diagnostic> {
        let name = self.name();
        let is_own = |problem: &&Diagnostic| match with_inner {
            true => problem.field.as_deref().is_some_and(|field| is_within(field, &name)),
            false => problem.field.as_ref() == Some(&name),
        };
        self.subject.problems.read().iter().filter(is_own).cloned().collect()
    }

    /// What holds while the field is not set.
    pub fn effective(self) -> Option<Effective> {
        let (editor, node) = (self.subject.editor, self.subject.only()?);
        let document = editor.document.read();
        self.on(document.model().counterpart(&node)?, |place| {
            place.effective(document.model(), &editor.environment.read())
        })
    }

    /// The live revision's value, if the draft's means something else.
    pub fn before(self) -> Option<Option<Value>> {
        let (editor, node) = (self.subject.editor, self.subject.only()?);
        let (document, base) = (editor.document.read(), editor.base.read());
        self.on(document.model().counterpart(&node)?, |place| place.earlier(document.model(), base.model()))
    }

    /// Whether the live revision has a text here that cannot be shown as parts.
    pub fn had_another_form(self) -> bool {
        let (forms, key) = (self.subject.editor.scheduler.forms(), self.key());
        self.before()
            .flatten()
            .zip(self.subject.only())
            .is_some_and(|(old, node)| forms.unpack(&node, &key, old.as_str()).is_none())
    }

    pub fn in_words(self, value: &Value) -> String {
        let nodes = self.subject.nodes.read();
        let words = |node| value_in_words(self.subject.editor.scheduler, node, &self.path.read_value(), value);
        nodes.0.first().map(words).unwrap_or_default()
    }
}
