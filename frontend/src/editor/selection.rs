//! Which queues the inspector shows.

use std::{collections::BTreeSet, sync::Arc};

use leptos::prelude::*;
use queuewright_schema::Document;

use super::state::Live;
use crate::links::{Parameter, SETTINGS_NODE};

#[derive(Clone, Copy)]
pub struct Selection {
    /// Always a node of the draft, or a queue that only the scheduler has.
    pub current: Memo<Arc<str>>,
    /// All that are selected, when there are several.
    pub several: RwSignal<BTreeSet<Arc<str>>>,
    /// A field that the inspector is to show and focus.
    pub wanted_field: RwSignal<Option<String>>,
    parameter: Parameter,
}

impl Selection {
    pub fn new(document: Memo<Document>, live: Memo<Arc<Live>>) -> Self {
        let parameter = Parameter::new("queue");
        let current = Memo::new(move |_| {
            let wanted = parameter.get().map(|path| if path == SETTINGS_NODE { String::new() } else { path });
            if let Some(path) = wanted.as_deref().filter(|path| live.read().contains_key(*path)) {
                return path.into();
            }
            let document = document.read();
            let model = document.model();
            let node = wanted.and_then(|path| model.nearest(&path)).or_else(|| model.queues().next());
            node.map(|node| node.path.clone()).unwrap_or_default()
        });
        Self { current, several: RwSignal::default(), wanted_field: RwSignal::new(None), parameter }
    }

    pub fn select(self, path: &str) {
        self.select_several(path, BTreeSet::new());
    }

    pub fn select_several(self, current: &str, mut paths: BTreeSet<Arc<str>>) {
        let only = (paths.len() == 1).then(|| paths.pop_first()).flatten();
        let current = only.as_deref().unwrap_or(current);
        self.parameter.set(Some(if current.is_empty() { SETTINGS_NODE } else { current }.to_owned()));
        if self.several.with_untracked(|several| *several != paths) {
            self.several.set(paths);
        }
    }

    pub fn toggle(self, path: Arc<str>) {
        let mut paths = self.several.get_untracked();
        if paths.is_empty() {
            paths.insert(self.current.get_untracked());
        }
        if !paths.remove(&path) {
            paths.insert(path.clone());
        }
        self.select_several(&path, paths);
    }

    pub fn contains(self, path: &str) -> bool {
        self.several
            .with(|several| if several.is_empty() { **self.current.read() == *path } else { several.contains(path) })
    }

    pub fn reveal(self, path: &str, field: Option<String>) {
        self.select(path);
        self.wanted_field.set(field);
    }
}
