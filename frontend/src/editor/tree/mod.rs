//! The queue tree. Only the rows in view exist in the page, so its size does not matter.

mod keyboard;
mod pointer;
mod row;
mod row_content;
mod rows;

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use memchr::memmem::Finder;
use queuewright_schema::{Node, has_capitals, mentions};

pub use self::row::{change_mark, problem_mark};
use self::{
    row_content::{RowContent, row_id},
    rows::{Flattener, Folds, Row, unconfigured},
};
use super::{
    findings::Mark,
    state::{Editor, editor},
};
use crate::{
    browser, session,
    ui::{Empty, Icon, IconButton, Select, icons, options},
};

/// In pixels, as in the style sheet.
const ROW_HEIGHT: usize = 30;
/// The least that the bars above and below the tree take of the window's height.
const BARS_HEIGHT: usize = 200;
/// Above and below those in view. Each row adds to the time of a search.
const SPARE_ROWS: usize = 2;

#[derive(Clone, Copy)]
struct Tree {
    editor: Editor,
    rows: Memo<Arc<Vec<Row>>>,
    folds: RwSignal<Folds>,
    /// Where a selection made with Shift starts.
    anchor: StoredValue<Option<Arc<str>>>,
    dragged: StoredValue<Option<Arc<str>>>,
    drop_target: RwSignal<Option<usize>>,
}

impl Tree {
    fn index_of(self, path: &str) -> Option<usize> {
        self.rows.read_untracked().iter().position(|row| *row.path == *path)
    }

    fn set_open(self, path: &Arc<str>, open: bool) {
        self.folds.write().each.insert(path.clone(), open);
    }

    fn select(self, path: &Arc<str>, extend: bool) {
        let selection = self.editor.selection;
        let anchor = self.anchor.get_value().filter(|_| !selection.several.read_untracked().is_empty());
        let anchor = anchor.unwrap_or_else(|| selection.current.get_untracked());
        match (extend, self.index_of(&anchor), self.index_of(path)) {
            (true, Some(from), Some(to)) => {
                let paths = self.rows.read_untracked()[from.min(to)..=from.max(to)]
                    .iter()
                    .map(|row| row.path.clone())
                    .collect();
                self.anchor.set_value(Some(anchor));
                selection.select_several(path, paths);
            }
            _ => selection.select(path),
        }
    }
}

#[component]
pub fn TreeView(resource: Memo<String>) -> impl IntoView {
    let (editor, folds) = (editor(), RwSignal::new(Folds::default()));
    let (search, show) = (RwSignal::new(String::new()), RwSignal::new("all".to_owned()));
    let rows = visible_rows(editor, folds, search, show);
    let tree = Tree {
        editor,
        rows,
        folds,
        anchor: StoredValue::new(None),
        dragged: StoredValue::new(None),
        drop_target: RwSignal::new(None),
    };

    let scroller = NodeRef::<html::Div>::new();
    let screen_rows = || {
        let height = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(1200.0) as usize;
        height.saturating_sub(BARS_HEIGHT) / ROW_HEIGHT + 2 * SPARE_ROWS
    };
    let (first, capacity) = (RwSignal::new(0), RwSignal::new(screen_rows()));
    let resizing = window_event_listener(ev::resize, move |_| capacity.set(screen_rows()));
    on_cleanup(move || resizing.remove());
    let window = Memo::new(move |_| {
        let total = rows.read().len();
        let start = first.get().min(total.saturating_sub(capacity.get()));
        start..(start + capacity.get()).min(total)
    });
    let on_scroll = move |event| {
        first.set(
            (event_target::<web_sys::Element>(&event).scroll_top() as usize / ROW_HEIGHT).saturating_sub(SPARE_ROWS),
        )
    };
    Effect::new(move |_| {
        let (path, scroller) = (editor.selection.current.get(), scroller.get()?);
        if tree.index_of(&path).is_none() {
            path.match_indices('.').for_each(|(dot, _)| tree.set_open(&path[..dot].into(), true));
        }
        let top = (tree.index_of(&path)? * ROW_HEIGHT) as i32;
        request_animation_frame(move || {
            scroller
                .set_scroll_top(scroller.scroll_top().min(top).max(top + ROW_HEIGHT as i32 - scroller.client_height()))
        });
        Some(())
    });
    // Matches are shown from the first, wherever the tree was scrolled to.
    Effect::new(move |_| {
        let (typed, show) = (search.get(), show.get());
        if (!typed.is_empty() || show != "all") && first.get_untracked() > 0 {
            first.set(0);
            scroller.get_untracked()?.set_scroll_top(0);
        }
        Some(())
    });
    let active = move || {
        let current = editor.selection.current.get();
        let rows = rows.read();
        window.get().find(|&index| rows[index].path == current).map(row_id)
    };
    let enter_results = move |event: ev::KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | "ArrowDown") {
            rows.get_untracked().iter().find(|row| !row.open).inspect(|row| editor.selection.select(&row.path));
            browser::focus_soon("[role=tree]");
        }
    };
    let in_view = Memo::new(move |_| RowContent::of(tree, window.get(), &resource.read()));
    let slot = move |place: usize| row::draw(tree.editor, in_view, place);
    let has_use = session::cluster().get_untracked().target.confirms;
    let filters = options(&[
        ("all", "All queues"),
        ("changed", "Changed"),
        ("problems", "With problems"),
        ("people", "By user or group"),
    ]);
    view! {
        <div class="toolbar">
            <label class="input search">
                <Icon icon=icons::LuSearch />
                <input
                    type="search"
                    aria-label="Search queues"
                    placeholder=move || if show.get() == "people" { "Name of a user or group" } else { "Search queues" }
                    spellcheck="false"
                    bind:value=search
                    on:keydown=enter_results
                />
            </label>
            <Select label="Filter" options=filters value=show on_select=move |chosen| show.set(chosen) />
            <IconButton icon=icons::LuChevronsUpDown label="Expand all" on_press=move || folds.set(Folds { all: Some(true), ..Folds::default() }) />
            <IconButton icon=icons::LuChevronsDownUp label="Collapse all" on_press=move || folds.set(Folds { all: Some(false), ..Folds::default() }) />
        </div>
        <div class="tree-head" class:with-use=has_use aria-hidden="true">
            <span>"Queue"</span>
            <span>"Guaranteed"</span>
            <span>"Max"</span>
            {has_use.then(|| view! { <span>"In use"</span> })}
        </div>
        <Show when=move || rows.read().is_empty()>
            <Empty icon=icons::LuSearchX title="No queue matches" text="Try another search or filter." />
        </Show>
        <div
            class="tree"
            class:with-use=has_use
            role="tree"
            aria-label="Queue tree"
            aria-multiselectable="true"
            aria-activedescendant=active
            tabindex="0"
            hidden=move || rows.read().is_empty()
            node_ref=scroller
            on:scroll=on_scroll
            on:click=move |event| tree.click(&event)
            on:dragstart=move |event| tree.pick_up(&event)
            on:dragover=move |event| tree.drag_over(&event)
            on:drop=move |event| tree.drop(&event)
            on:dragend=move |_| tree.end_drag()
            on:keydown=keyboard::handler(tree)
        >
            <div
                role="none"
                style:height=move || format!("{}px", rows.read().len() * ROW_HEIGHT)
                style:padding-top=move || format!("{}px", window.get().start * ROW_HEIGHT)
            >
                <For each=move || 0..capacity.get() key=|place| *place children=slot />
            </div>
        </div>
    }
}

fn visible_rows(
    editor: Editor,
    folds: RwSignal<Folds>,
    search: RwSignal<String>,
    show: RwSignal<String>,
) -> Memo<Arc<Vec<Row>>> {
    let unconfigured = Memo::new(move |_| unconfigured(editor.document.read().model(), &editor.live.read()));
    Memo::new(move |_| {
        let (document, typed, show) = (editor.document.get(), search.get(), show.get());
        let (name, lower_case) = (typed.trim(), typed.to_lowercase());
        let words: Vec<_> = lower_case.split_whitespace().map(Finder::new).collect();
        let changes = (show == "changed").then(|| editor.changes.get());
        let problems = (show == "problems").then(|| editor.problems.get());
        let matches = |path: &str, node: Option<&Node>| {
            if show == "people" {
                return node.is_some_and(|node| mentions(editor.scheduler, node, name));
            }
            contains_all(path, &words)
                && changes
                    .as_ref()
                    .is_none_or(|changes| node.is_some_and(|node| changes.mark(node.id) >= Mark::Changed))
                && problems
                    .as_ref()
                    .is_none_or(|problems| node.is_some_and(|node| problems.tally(node.id, false).count > 0))
        };
        let filtering = !name.is_empty() || changes.is_some() || problems.is_some();
        let flattener = Flattener {
            model: document.model(),
            unconfigured: &unconfigured.read(),
            folds: &folds.read(),
            filter: filtering.then_some(&matches),
        };
        Arc::new(flattener.rows())
    })
}

/// `words` are in lower case, as most paths already are.
fn contains_all(path: &str, words: &[Finder]) -> bool {
    let all_in = |path: &str| words.iter().all(|word| word.find(path.as_bytes()).is_some());
    all_in(path) || (has_capitals(path) && all_in(&path.to_lowercase()))
}
