//! Clicks and drags. The tree listens for all its rows, and finds the one that was meant.

use leptos::{
    ev::{DragEvent, MouseEvent},
    prelude::*,
};
use web_sys::Element;

use super::{Tree, rows::Row};
use crate::editor::structure::Task;

fn is_inside(event: &MouseEvent, selector: &str) -> Option<Element> {
    event_target::<Element>(event).closest(selector).ok()?
}

impl Tree {
    fn row_under(self, event: &MouseEvent) -> Option<(usize, Row)> {
        let index: usize = is_inside(event, "[data-index]")?.get_attribute("data-index")?.parse().ok()?;
        Some((index, self.rows.read_untracked().get(index)?.clone()))
    }

    pub(super) fn click(self, event: &MouseEvent) {
        let Some((_, row)) = self.row_under(event) else { return };
        let on_twisty = is_inside(event, ".twisty").is_some();
        if row.children > 0 && (on_twisty || event.detail() == 2) {
            self.set_open(&row.path, !row.open);
        } else if event.ctrl_key() || event.meta_key() {
            self.editor.selection.toggle(row.path);
        } else {
            self.select(&row.path, event.shift_key());
        }
    }

    pub(super) fn pick_up(self, event: &DragEvent) {
        let path = self.row_under(event).map(|(_, row)| row.path);
        // Firefox starts no drag without data.
        event.data_transfer().map(|transfer| transfer.set_data("text/plain", path.as_deref().unwrap_or_default()));
        self.dragged.set_value(path);
    }

    pub(super) fn drag_over(self, event: &DragEvent) {
        let (document, dragged) = (self.editor.document.get_untracked(), self.dragged.get_value());
        let model = document.model();
        let target = self.row_under(event).filter(|(_, row)| {
            let (Some(target), Some(dragged)) = (row.node, dragged.as_ref().and_then(|path| model.find(path))) else {
                return false;
            };
            model[target].is_queue() && dragged.parent != Some(target) && !model.subtree(dragged).contains(&target)
        });
        if target.is_some() {
            event.prevent_default();
        }
        self.drop_target.set(target.map(|(index, _)| index));
    }

    pub(super) fn drop(self, event: &DragEvent) {
        event.prevent_default();
        let parent = self.row_under(event).map(|(_, row)| row.path);
        self.editor.task.set(self.dragged.get_value().map(|dragged| Task::Move(dragged, parent)));
        self.end_drag();
    }

    pub(super) fn end_drag(self) {
        self.dragged.set_value(None);
        self.drop_target.set(None);
    }
}
