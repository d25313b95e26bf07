//! The tree as a flat list of the rows that are not folded away or filtered out.

use std::{collections::HashMap, sync::Arc};

use queuewright_schema::{Model, Node, NodeId};

use crate::editor::state::Live;

/// A small tree opens whole; a larger one shows the root's children.
const OPEN_UP_TO: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub path: Arc<str>,
    /// None for a queue that only the running scheduler has.
    pub node: Option<NodeId>,
    pub level: usize,
    /// Among its siblings, from 1.
    pub position: usize,
    pub siblings: usize,
    pub children: usize,
    pub open: bool,
}

impl Row {
    pub fn hides_children(&self) -> bool {
        self.children > 0 && !self.open
    }
}

#[derive(Clone, Debug, Default)]
pub struct Folds {
    pub all: Option<bool>,
    pub each: HashMap<Arc<str>, bool>,
}

/// The queues that are not in the draft, by their parent's path.
pub type Unconfigured = HashMap<Arc<str>, Vec<Arc<str>>>;

pub fn unconfigured(model: &Model, live: &Live) -> Unconfigured {
    let mut by_parent = Unconfigured::new();
    for path in live.keys().filter(|path| model.find(path).is_none()) {
        if let Some((parent, _)) = path.rsplit_once('.') {
            by_parent.entry(parent.into()).or_default().push(path.clone());
        }
    }
    by_parent.values_mut().for_each(|paths| paths.sort());
    by_parent
}

/// Given a row's path, and its node if it has one.
pub type Filter<'a> = &'a dyn Fn(&str, Option<&Node>) -> bool;

pub struct Flattener<'a> {
    pub model: &'a Model,
    pub unconfigured: &'a Unconfigured,
    pub folds: &'a Folds,
    /// Matches are shown with their ancestors, whatever is folded.
    pub filter: Option<Filter<'a>>,
}

impl Flattener<'_> {
    pub fn rows(&self) -> Vec<Row> {
        // The settings stand beside their root rather than above it, which saves every queue a level of indent.
        let top = self.model.trees().flat_map(|tree| std::iter::once(tree).chain(self.model.children(tree)));
        let mut rows = Vec::with_capacity(self.model.nodes().len());
        self.visit(&mut top.map(|node| (&node.path, Some(node))), 1, &mut rows, &mut Vec::new());
        rows
    }

    /// `kept` is a stack of the rows that have yet to be told how many siblings they have.
    fn visit(
        &self,
        siblings: &mut dyn Iterator<Item = (&Arc<str>, Option<&Node>)>,
        level: usize,
        rows: &mut Vec<Row>,
        kept: &mut Vec<usize>,
    ) {
        let first = kept.len();
        for (path, node) in siblings {
            let configured = node.filter(|node| node.is_queue()).map_or(&[][..], |node| &node.children);
            let others = if self.unconfigured.is_empty() { None } else { self.unconfigured.get(path) };
            let children = configured.len() + others.map_or(0, Vec::len);
            if children == 0 && self.filter.is_some_and(|matches| !matches(path, node)) {
                continue;
            }
            let open = children > 0 && (self.filter.is_some() || self.is_open(path, level, configured.len()));
            let at = rows.len();
            rows.push(Row {
                path: path.clone(),
                node: node.map(|node| node.id),
                level,
                position: kept.len() - first + 1,
                siblings: 0,
                children,
                open,
            });
            if open {
                let configured = configured.iter().map(|&id| (&self.model[id].path, Some(&self.model[id])));
                self.visit(
                    &mut configured.chain(others.into_iter().flatten().map(|path| (path, None))),
                    level + 1,
                    rows,
                    kept,
                );
                rows[at].open = rows.len() > at + 1;
            }
            if children == 0 || rows[at].open || self.filter.is_none_or(|matches| matches(path, node)) {
                kept.push(at);
            } else {
                rows.pop();
            }
        }
        let count = kept.len() - first;
        for at in kept.drain(first..) {
            rows[at].siblings = count;
        }
    }

    fn is_open(&self, path: &str, level: usize, configured_children: usize) -> bool {
        let by_default = || level == 1 || (configured_children > 0 && self.model.nodes().len() <= OPEN_UP_TO);
        self.folds.each.get(path).copied().or(self.folds.all.map(|all| all || level == 1)).unwrap_or_else(by_default)
    }
}
