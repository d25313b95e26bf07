//! The nodes of a YAML document, each with its place in the text.

use std::{
    ops::{Index, Range, RangeInclusive},
    sync::OnceLock,
};

use super::style::Style;

/// Nodes are numbered in the order of the text, so all that a node holds follows it.
pub type Id = usize;

#[derive(Debug, Default)]
pub struct Yaml {
    pub(super) nodes: Vec<Node>,
    pub(super) style: OnceLock<Style>,
    /// Where the content of a second document starts.
    pub next_document: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar(Quoting),
    List,
    Map,
    Alias(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Single,
    Double,
    Block,
}

/// In `key: &anchor value`, `lead` is before the key, `slot` after the colon, `outer` before the anchor, and
/// `start..end` the value. A list item's `lead` and `slot` are around its dash.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    /// A list's items, or a map's values.
    pub children: Vec<Id>,
    /// For a value in a map.
    pub key: Option<Id>,
    pub lead: usize,
    pub start: usize,
    pub end: usize,
    pub(super) slot: usize,
    pub(super) outer: usize,
    pub(super) parent: Option<Id>,
    /// The last node that this one holds.
    pub(super) last: Id,
    pub(super) flow: bool,
    /// A scalar's value, where that is not its text.
    pub(super) value: Option<Box<str>>,
    pub(super) tag: Option<Box<Tag>>,
    pub(super) anchor: Option<Box<Anchor>>,
}

#[derive(Debug)]
pub(super) struct Tag {
    pub span: Range<usize>,
    /// In full: `tag:yaml.org,2002:int`.
    pub name: String,
}

#[derive(Debug)]
pub(super) struct Anchor {
    pub span: Range<usize>,
    pub aliases: Vec<Id>,
}

impl Node {
    pub(super) fn is_collection(&self) -> bool {
        matches!(self.kind, Kind::List | Kind::Map)
    }

    pub(super) fn is_block(&self) -> bool {
        self.is_collection() && !self.flow
    }

    pub(super) fn aliases(&self) -> &[Id] {
        self.anchor.as_ref().map_or(&[], |anchor| &anchor.aliases)
    }
}

/// A tree together with the text that it was parsed from.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) text: &'a str,
    pub(super) yaml: &'a Yaml,
}

impl Index<Id> for View<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        self.node(id)
    }
}

impl<'a> View<'a> {
    pub fn new(text: &'a str, yaml: &'a Yaml) -> Self {
        Self { text, yaml }
    }

    pub fn root(self) -> Option<Id> {
        (!self.yaml.nodes.is_empty()).then_some(0)
    }

    pub fn node(self, id: Id) -> &'a Node {
        &self.yaml.nodes[id]
    }

    /// The node that an alias stands for, or any other node itself.
    pub fn resolve(self, id: Id) -> Id {
        if let Kind::Alias(target) = self[id].kind { target } else { id }
    }

    /// A scalar's value, with quotes and escapes undone.
    pub fn scalar(self, id: Id) -> Option<&'a str> {
        let node = self.node(self.resolve(id));
        matches!(node.kind, Kind::Scalar(_))
            .then(|| node.value.as_deref().unwrap_or_else(|| self.slice(node.start..node.end)))
    }

    /// The key that a map's value stands under.
    pub fn key_of(self, value: Id) -> Option<&'a str> {
        self.scalar(self[value].key?)
    }

    /// Whether a map's value stands under `<<`.
    pub fn is_merge(self, value: Id) -> bool {
        self.key_of(value) == Some("<<")
            && self[value].key.is_some_and(|key| match self.tag(key) {
                Some(tag) => tag == "merge",
                None => self[key].kind == Kind::Scalar(Quoting::Plain),
            })
    }

    /// What a merge names, in order of precedence.
    pub fn merge_sources(self, merge: Id) -> Vec<Id> {
        if self[merge].kind == Kind::List { self[merge].children.clone() } else { vec![merge] }
    }

    /// The value under a key, whether the map's own or merged in.
    pub fn member(self, map: Id, key: &str) -> Option<Id> {
        self.own_member(map, key).or_else(|| self.merged_member(map, key))
    }

    pub(super) fn own_member(self, map: Id, key: &str) -> Option<Id> {
        let mut values = self.node(self.resolve(map)).children.iter().copied();
        values.find(|&value| self.key_of(value) == Some(key) && !self.is_merge(value))
    }

    pub(super) fn merged_member(self, map: Id, key: &str) -> Option<Id> {
        self.merged_maps(map).find_map(|source| self.member(source, key))
    }

    pub(super) fn merge(self, map: Id) -> Option<Id> {
        self[self.resolve(map)].children.iter().copied().find(|&value| self.is_merge(value))
    }

    pub(super) fn merged_maps(self, map: Id) -> impl Iterator<Item = Id> {
        let sources = self.merge(map).into_iter().flat_map(move |merge| self.merge_sources(merge));
        sources.map(move |source| self.resolve(source)).filter(move |&source| self[source].kind == Kind::Map)
    }

    /// A list's items without the null ones, which a reader drops.
    pub fn items(self, list: Id) -> impl Iterator<Item = Id> {
        self.node(self.resolve(list)).children.iter().copied().filter(move |&item| !self.is_null(item))
    }

    /// The bytes to point at for the value at a path, or for the nearest thing that holds it.
    pub fn locate(self, from: Id, path: &[impl AsRef<str>]) -> Range<usize> {
        let mut id = from;
        for key in path.iter().map(AsRef::as_ref) {
            let inner = match self[self.resolve(id)].kind {
                Kind::Map => self.member(id, key),
                Kind::List => key.parse().ok().and_then(|index| self.items(id).nth(index)),
                _ => None,
            };
            let Some(inner) = inner else { break };
            id = inner;
        }
        let node = self.node(id);
        let start = if node.key.is_some() { node.lead } else { node.start };
        start..if node.is_block() { self.line_end(start) } else { node.end }
    }

    /// A node with its key and all that it holds.
    pub(super) fn entry_ids(self, id: Id) -> RangeInclusive<Id> {
        self[id].key.unwrap_or(id)..=self[id].last
    }

    pub(super) fn in_flow(self, id: Id) -> bool {
        self[id].parent.is_some_and(|parent| self[parent].flow)
    }

    /// A standard tag by its short name, any other in full.
    pub(super) fn tag(self, id: Id) -> Option<&'a str> {
        let name = self.node(id).tag.as_ref().map(|tag| tag.name.as_str()).filter(|name| *name != "!")?;
        Some(name.strip_prefix("tag:yaml.org,2002:").unwrap_or(name))
    }

    pub(super) fn slice(self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }
}
