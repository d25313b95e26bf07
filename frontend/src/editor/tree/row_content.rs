//! What the rows in view show, apart from their problems.

use std::ops::Range;

use leptos::prelude::*;

use super::{Tree, rows::Row};
use crate::{
    components::node_title,
    editor::{access::creation_sites, findings::Mark},
    ui::aria,
};

pub fn row_id(index: usize) -> String {
    format!("row-{index}")
}

#[derive(PartialEq)]
pub(super) struct RowContent {
    index: usize,
    pub row: Row,
    pub name: String,
    pub is_settings: bool,
    selected: bool,
    current: bool,
    drop_target: bool,
    pub tag: Option<String>,
    pub creates: Option<String>,
    pub mark: Mark,
    pub resource: String,
    pub guaranteed: Option<i64>,
    pub max: Option<i64>,
    /// The amount in use, and its part of the most that the queue may use.
    pub used: Option<(i64, f64)>,
}

impl RowContent {
    pub fn of(tree: Tree, window: Range<usize>, resource: &str) -> Vec<Self> {
        let (editor, rows, drop_target) = (tree.editor, tree.rows.read(), tree.drop_target.get());
        let (document, shares, live) = (editor.document.read(), editor.shares.read(), editor.live.read());
        let (changes, environment, sites) = (editor.changes.read(), editor.environment.read(), creation_sites());
        let current = editor.selection.current.read();
        let content = |index: usize| {
            let row = rows[index].clone();
            let (node, live) = (row.node.and_then(|id| document.model().nodes().get(id)), live.get(&row.path));
            let amounts = match node {
                Some(node) => shares.get(node.id).map(|share| (&share.guaranteed, &share.max)),
                None => live.map(|live| (&live.guaranteed, &live.max)),
            };
            let max = amounts.and_then(|(_, max)| max.get(resource).copied());
            let used = live.map(|live| {
                let used = live.used.get(resource).copied().unwrap_or(0);
                let limit = max.or_else(|| environment.size.as_ref()?.get(resource).copied());
                (used, limit.filter(|limit| *limit > 0).map_or(0.0, |limit| used as f64 / limit as f64))
            });
            let tag = live.and_then(|live| match live.state.to_lowercase() {
                state if !matches!(state.as_str(), "active" | "running" | "") => Some(state),
                _ => node.is_none().then(|| if live.dynamic { "dynamic" } else { "removed" }.to_owned()),
            });
            let mark = node.map(|node| changes.mark(node.id));
            Self {
                index,
                name: match node {
                    Some(node) if node.is_queue() => node.name.to_string(),
                    _ => node_title(row.path.rsplit('.').next().unwrap_or_default()).to_owned(),
                },
                is_settings: node.is_some_and(|node| !node.is_queue()),
                selected: editor.selection.contains(&row.path),
                current: *current == row.path,
                drop_target: drop_target == Some(index),
                tag,
                creates: node.and_then(|node| Some(sites.get(&node.id)?.replace('`', ""))),
                mark: mark.filter(|mark| row.hides_children() || *mark >= Mark::Changed).unwrap_or_default(),
                guaranteed: amounts.and_then(|(guaranteed, _)| guaranteed.get(resource).copied()),
                max,
                used,
                resource: resource.to_owned(),
                row,
            }
        };
        window.map(content).collect()
    }

    pub fn attributes(&self) -> Vec<(&'static str, String)> {
        let row = &self.row;
        let classes = [
            ("tree-row", true),
            ("current", self.current),
            ("settings", self.is_settings),
            ("unconfigured", row.node.is_none()),
            ("drop-target", self.drop_target),
        ];
        let classes: Vec<_> = classes.into_iter().filter_map(|(class, holds)| holds.then_some(class)).collect();
        let mut attributes = vec![
            ("class", classes.join(" ")),
            ("role", "treeitem".to_owned()),
            ("id", row_id(self.index)),
            ("data-index", self.index.to_string()),
            ("aria-label", node_title(&row.path).to_owned()),
            ("aria-level", row.level.to_string()),
            ("aria-posinset", row.position.to_string()),
            ("aria-setsize", row.siblings.to_string()),
            ("aria-selected", aria(self.selected).to_owned()),
            ("draggable", aria(row.node.is_some() && row.level > 1).to_owned()),
        ];
        attributes.extend((row.children > 0).then(|| ("aria-expanded", aria(row.open).to_owned())));
        attributes
    }
}
