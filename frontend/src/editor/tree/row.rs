//! One row of the tree. The page keeps a fixed set of them, and scrolling or searching only changes what they show.

use leptos::{attr::custom::custom_attribute, prelude::*};

use super::{Tree, rows::Row};
use crate::{
    components::{amount, node_title, severity_look},
    editor::{
        access::creation_note,
        findings::{Mark, Tally},
    },
    links,
    ui::{Icon, Meter, aria, count, icons},
};

const INDENT: usize = 16;

pub fn row_id(path: &str) -> String {
    format!("row-{}", links::encode(path))
}

/// All that a row shows, so that it is drawn again only when some of it changes.
#[derive(Clone, PartialEq)]
pub(super) struct RowContent {
    index: usize,
    row: Row,
    name: String,
    is_settings: bool,
    selected: bool,
    current: bool,
    drop_target: bool,
    tag: Option<String>,
    creates: Option<String>,
    mark: Mark,
    tally: Tally,
    resource: String,
    guaranteed: Option<i64>,
    max: Option<i64>,
    /// The amount in use, and its part of the most that the queue may use.
    used: Option<(i64, f64)>,
}

impl RowContent {
    pub(super) fn at(tree: Tree, index: usize, resource: String) -> Option<Self> {
        let (editor, row) = (tree.editor, tree.rows.read().get(index)?.clone());
        let (document, shares, live) = (editor.document.read(), editor.shares.read(), editor.live.read());
        let (node, live) = (row.node.and_then(|id| document.model().nodes().get(id)), live.get(&row.path));
        let hides_children = row.children > 0 && !row.open;
        let amounts = match node {
            Some(node) => shares.get(node.id).map(|share| (&share.guaranteed, &share.max)),
            None => live.map(|live| (&live.guaranteed, &live.max)),
        };
        let max = amounts.and_then(|(_, max)| max.get(&resource).copied());
        let used = live.map(|live| {
            let used = live.used.get(&resource).copied().unwrap_or(0);
            let limit = max.or_else(|| editor.environment.read().size.as_ref()?.get(&resource).copied());
            (used, limit.filter(|limit| *limit > 0).map_or(0.0, |limit| used as f64 / limit as f64))
        });
        let tag = live.and_then(|live| match live.state.to_lowercase() {
            state if !matches!(state.as_str(), "active" | "running" | "") => Some(state),
            _ => node.is_none().then(|| if live.dynamic { "dynamic" } else { "removed" }.to_owned()),
        });
        let mark = node.map(|node| editor.changes.read().mark(node.id));
        Some(Self {
            index,
            name: match node {
                Some(node) if node.is_queue() => node.name.to_string(),
                _ => node_title(row.path.rsplit('.').next().unwrap_or_default()).to_owned(),
            },
            is_settings: node.is_some_and(|node| !node.is_queue()),
            selected: editor.selection.contains(&row.path),
            current: *editor.selection.current.read() == row.path,
            drop_target: tree.drop_target.get() == Some(index),
            tag,
            creates: node.and_then(|node| creation_note(node.id)),
            mark: mark.filter(|mark| hides_children || *mark >= Mark::Changed).unwrap_or_default(),
            tally: node.map(|node| editor.problems.read().tally(node.id, hides_children)).unwrap_or_default(),
            guaranteed: amounts.and_then(|(guaranteed, _)| guaranteed.get(&resource).copied()),
            max,
            used,
            resource,
            row,
        })
    }

    pub(super) fn draw(self) -> impl IntoView {
        let Self { row, resource, .. } = self;
        let glyph = if self.is_settings { icons::LuSlidersHorizontal } else { icons::LuChevronRight };
        let in_use = |(used, fraction): (i64, f64)| {
            view! { {amount(&resource, Some(used).filter(|used| *used != 0))} <Meter fraction /> }
        };
        view! {
            <div
                class="tree-row"
                class:current=self.current
                class:settings=self.is_settings
                class:unconfigured=row.node.is_none()
                class:drop-target=self.drop_target
                role="treeitem"
                id=row_id(&row.path)
                data-index=self.index
                aria-label=node_title(&row.path).to_owned()
                {..custom_attribute("aria-level", row.level)}
                aria-posinset=row.position
                aria-setsize=row.siblings
                aria-expanded=(row.children > 0).then(|| aria(row.open))
                aria-selected=aria(self.selected)
                draggable=aria(row.node.is_some() && row.level > 1)
            >
                <span class="tree-name" style:padding-left=format!("{}px", (row.level - 1) * INDENT)>
                    <span class="twisty"><Icon icon=glyph /></span>
                    <span class="ellipsis" class:path=!self.is_settings>{self.name}</span>
                    {(row.children > 0 && !row.open).then(|| view! { <span class="muted small">{row.children}</span> })}
                    {self.tag.map(|word| view! { <span class="tag">{word}</span> })}
                    {self.creates.map(|words| view! {
                        <span class="creates" role="img" aria-label=words.clone() title=words><Icon icon=icons::LuFolderPlus /></span>
                    })}
                    {change_mark(self.mark)}
                    {problem_mark(self.tally)}
                </span>
                <span class="tree-figure">{amount(&resource, self.guaranteed)}</span>
                <span class="tree-figure">{amount(&resource, self.max)}</span>
                <span class="tree-figure tree-use">{self.used.map(in_use)}</span>
            </div>
        }
    }
}

pub fn change_mark(mark: Mark) -> AnyView {
    match mark {
        Mark::Unchanged => ().into_any(),
        Mark::ChangedBelow => {
            view! { <span class="dot hollow" role="img" aria-label="Changes below" title="Changes below" /> }.into_any()
        }
        Mark::Changed => view! { <span class="dot" role="img" aria-label="Changed" title="Changed" /> }.into_any(),
        Mark::Added => view! { <span class="tag" data-tone="success">"new"</span> }.into_any(),
    }
}

pub fn problem_mark(tally: Tally) -> Option<impl IntoView> {
    let (glyph, tone) = severity_look(tally.worst?);
    let words = count(tally.count, "problem");
    Some(
        view! { <span class="tally small" data-tone=tone.name() role="img" aria-label=words.clone() title=words><Icon icon=glyph />{tally.count}</span> },
    )
}
