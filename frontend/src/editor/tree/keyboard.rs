//! The tree's keys, after the ARIA tree pattern.

use leptos::{ev::KeyboardEvent, prelude::*};

use super::Tree;
use crate::{browser, editor::structure::Task};

const PAGE: usize = 15;
/// In milliseconds: letters typed closer together than this spell one name.
const TYPE_AHEAD_PAUSE: f64 = 700.0;

pub(super) fn handler(tree: Tree) -> impl FnMut(KeyboardEvent) {
    let (mut spelt, mut last_letter) = (String::new(), 0.0);
    move |event| {
        let (editor, rows, key) = (tree.editor, tree.rows.get_untracked(), event.key());
        let at = tree.index_of(&editor.selection.current.get_untracked()).unwrap_or(0);
        let Some(row) = rows.get(at) else { return };
        let go = |index: usize| tree.select(&rows[index.min(rows.len() - 1)].path, event.shift_key() && key.len() > 1);
        let start = |task: Task| editor.task.set(row.node.map(|_| task));
        match (key.as_str(), event.ctrl_key() || event.meta_key() || event.alt_key()) {
            ("a", true) => {
                editor.selection.select_several(&row.path, rows.iter().map(|row| row.path.clone()).collect())
            }
            (_, true) => return,
            ("ArrowDown", _) => go(at + 1),
            ("ArrowUp", _) => go(at.saturating_sub(1)),
            ("PageDown", _) => go(at + PAGE),
            ("PageUp", _) => go(at.saturating_sub(PAGE)),
            ("Home", _) => go(0),
            ("End", _) => go(usize::MAX),
            ("ArrowRight", _) if row.open => go(at + 1),
            ("ArrowRight", _) => tree.set_open(&row.path, true),
            ("ArrowLeft", _) if row.open => tree.set_open(&row.path, false),
            ("ArrowLeft", _) => go(rows[..at].iter().rposition(|above| above.level < row.level).unwrap_or(at)),
            ("Enter", _) => browser::focus_soon(".inspector [role=tabpanel] :is(input, select)"),
            ("Escape", _) => editor.selection.select(&row.path),
            ("/", _) => browser::focus_soon("input[type=search]"),
            ("+" | "Insert", _) => start(Task::AddBelow(row.path.clone())),
            ("F2", _) => start(Task::Rename(row.path.clone())),
            ("Delete", _) => start(Task::Delete(
                editor.selection.several.get_untracked().into_iter().chain([row.path.clone()]).collect(),
            )),
            (letter, _) if letter.chars().count() == 1 => {
                if event.time_stamp() - last_letter > TYPE_AHEAD_PAUSE {
                    spelt.clear();
                }
                last_letter = event.time_stamp();
                // A first letter looks on from the next row; further ones may still mean this row.
                let from = at + usize::from(spelt.is_empty());
                spelt.push_str(&letter.to_lowercase());
                let is_meant = |index: &usize| {
                    rows[*index].path.rsplit('.').next().is_some_and(|name| name.to_lowercase().starts_with(&spelt))
                };
                (from..rows.len()).chain(0..from).find(is_meant).map(go);
            }
            _ => return,
        }
        event.prevent_default();
    }
}
