//! A field of the selected queues: its value, and the edits that change it.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic, Edit, Effective, Node, NodeKind,
    catalogue::{AppliesTo, Field},
    value, value_in_words,
};
use serde_json::Value;

use crate::editor::{findings::is_within, state::Editor};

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
        Slot::new(self, Vec::new())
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
}

impl Slot {
    fn new(subject: Subject, path: Vec<String>) -> Self {
        let (field, own) = (subject.top.descend(&path), path.clone());
        let content = Memo::new(move |_| {
            let nodes = subject.nodes.read();
            let mut values = nodes.0.iter().map(|node| value::get(node.fields(), &own));
            let first = values.next().flatten();
            if values.all(|other| other == first) {
                first.cloned().map_or(Content::Unset, Content::Set)
            } else {
                Content::Mixed
            }
        });
        Self { subject, path: StoredValue::new(path), field, content }
    }

    pub fn child(self, key: &str) -> Self {
        Self::new(
            self.subject,
            self.path.with_value(|path| path.iter().map(String::as_str).chain([key]).map(str::to_owned).collect()),
        )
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
        let (nodes, mut seen) = (self.subject.nodes.get(), std::collections::HashSet::new());
        let objects = nodes.0.iter().filter_map(|node| value::get(node.fields(), &self.path.read_value())?.as_object());
        objects.flat_map(|object| object.keys()).filter(|key| seen.insert(*key)).cloned().collect()
    }

    /// Whether the field has an effect on any of the queues.
    pub fn applies(self) -> bool {
        self.subject.nodes.read().0.iter().any(|node| self.applies_to(node))
    }

    fn applies_to(self, node: &Node) -> bool {
        let (path, scheduler) = (self.path.read_value(), self.subject.editor.scheduler);
        (1..=path.len()).filter_map(|end| self.subject.top.descend(&path[..end])).all(|field| match field.applies_to {
            AppliesTo::All => true,
            AppliesTo::Leaf => !scheduler.is_parent(node),
            AppliesTo::Parent => scheduler.is_parent(node),
            AppliesTo::NonRoot => !node.is_root(),
        })
    }

    /// One edit for each queue. Among several, those on which the value would have no effect are passed over.
    pub fn edits(self, value: impl Fn(&Node) -> Option<Value>) -> Vec<Edit> {
        let (nodes, name) = (self.subject.nodes.get_untracked().0, self.name());
        let edit = |node: &Node| match value(node) {
            Some(value) => (nodes.len() == 1 || self.applies_to(node)).then(|| Edit::set(node, &name, value)),
            None => value::get(node.fields(), &self.path.read_value()).map(|_| Edit::unset(node, &name)),
        };
        nodes.iter().filter_map(edit).collect()
    }

    /// The edits for text as a person typed it. Nothing unsets the field.
    pub fn edits_for_typed(self, typed: &str) -> Vec<Edit> {
        let (typed, scheduler) = (typed.trim(), self.subject.editor.scheduler);
        let spelt =
            |node: &Node| scheduler.respell(node, &self.path.read_value(), typed).unwrap_or_else(|| typed.to_owned());
        self.edits(|node| (!typed.is_empty()).then(|| spelt(node).into()))
    }

    pub fn set(self, value: Option<Value>) {
        self.subject.editor.apply(&self.edits(|_| value.clone()));
    }

    pub fn problems(self, with_inner: bool) -> Vec<Diagnostic> {
        let name = self.name();
        let is_own = |problem: &&Diagnostic| match with_inner {
            true => is_within(problem.field.as_deref(), &name),
            false => problem.field.as_ref() == Some(&name),
        };
        self.subject.problems.read().iter().filter(is_own).cloned().collect()
    }

    /// What holds while the field is not set.
    pub fn effective(self) -> Option<Effective> {
        let (editor, node) = (self.subject.editor, self.subject.only()?);
        let document = editor.document.read();
        editor.scheduler.effective(
            document.model(),
            &editor.environment.read(),
            document.model().counterpart(&node)?,
            &self.path.read_value(),
        )
    }

    /// The live revision's value, if the draft has another.
    pub fn before(self) -> Option<Option<Value>> {
        let (node, base) = (self.subject.only()?, self.subject.editor.base.read());
        let before = value::get(base.model().find(&node.path)?.fields(), &self.path.read_value()).cloned();
        (before != self.value()).then_some(before)
    }

    pub fn in_words(self, value: &Value) -> String {
        let nodes = self.subject.nodes.read();
        let words = |node| value_in_words(self.subject.editor.scheduler, node, &self.path.read_value(), value);
        nodes.0.first().map(words).unwrap_or_default()
    }
}
