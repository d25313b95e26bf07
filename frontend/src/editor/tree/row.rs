//! One row of the tree. The page keeps a fixed set of them, and scrolling or searching only changes what they show.

use leptos::{html, prelude::*};
use queuewright_schema::Severity;

use super::{Tree, rows::Row};
use crate::{
    components::{amount_words, live_amount, node_title, severity_look},
    editor::{
        access::creation_note,
        findings::{Mark, Tally},
    },
    ui::{Icon, Meter, aria, count, icons},
};

const INDENT: usize = 16;

pub fn row_id(index: usize) -> String {
    format!("row-{index}")
}

/// What a row shows, so that it is drawn again only when some of it changes.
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
            mark: mark.filter(|mark| row.hides_children() || *mark >= Mark::Changed).unwrap_or_default(),
            guaranteed: amounts.and_then(|(guaranteed, _)| guaranteed.get(&resource).copied()),
            max,
            used,
            resource,
            row,
        })
    }

    fn attributes(&self) -> Vec<(&'static str, String)> {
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

/// Each part changes by itself. Drawing the row anew would set every attribute again, which takes a frame for all rows.
pub(super) fn draw(tree: Tree, content: Memo<Option<RowContent>>) -> impl IntoView {
    fn part<T>(content: Memo<Option<RowContent>>, of: impl Fn(&RowContent) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: Clone + Default + PartialEq + Send + Sync + 'static,
    {
        // A row that is hidden is left as it was.
        Memo::new(move |last| content.read().as_ref().map(&of).or_else(|| last.cloned()).unwrap_or_default())
    }
    let is_settings = part(content, |row| row.is_settings);
    let hidden_children = part(content, |row| row.row.hides_children().then_some(row.row.children));
    let (tag, creates) = (part(content, |row| row.tag.clone()), part(content, |row| row.creates.clone()));
    let mark = part(content, |row| row.mark);
    // Not part of the content, or each keystroke would have every part of every row looked at.
    let tally = Memo::new(move |_| {
        let of = |RowContent { row, .. }: &RowContent| {
            Some(tree.editor.problems.read().tally(row.node?, row.hides_children()))
        };
        content.read().as_ref().and_then(of).unwrap_or_default()
    });
    let (level, name) = (part(content, |row| row.row.level), part(content, |row| row.name.clone()));
    let figure = move |of: fn(&RowContent) -> Option<i64>| {
        live_amount(part(content, move |row| amount_words(&row.resource, of(row))))
    };
    let fraction = part(content, |row| row.used.map(|(_, fraction)| fraction));
    let is_running = part(content, |row| row.used.is_some());

    let element = NodeRef::<html::Div>::new();
    Effect::new(move |shown: Option<Vec<(&str, String)>>| {
        let (Some(element), shown) = (element.get(), shown.unwrap_or_default()) else { return Vec::new() };
        let wanted = content.read().as_ref().map_or_else(|| vec![("hidden", String::new())], RowContent::attributes);
        for (name, _) in shown.iter().filter(|(name, _)| wanted.iter().all(|(kept, _)| kept != name)) {
            _ = element.remove_attribute(name);
        }
        for (name, value) in wanted.iter().filter(|attribute| !shown.contains(attribute)) {
            _ = element.set_attribute(name, value);
        }
        wanted
    });
    view! {
        <div node_ref=element>
            <span class="tree-name" style:padding-left=move || format!("{}px", level.get().saturating_sub(1) * INDENT)>
                <span class="twisty">
                    {move || view! { <Icon icon=if is_settings.get() { icons::LuSlidersHorizontal } else { icons::LuChevronRight } /> }}
                </span>
                <span class="ellipsis" class:path=move || !is_settings.get()>{name}</span>
                <span class="muted small" hidden=move || hidden_children.read().is_none()>{move || hidden_children.get().map(|children| children.to_string()).unwrap_or_default()}</span>
                {move || tag.get().map(|word| view! { <span class="tag">{word}</span> })}
                <span class="creates" role="img" hidden=move || creates.read().is_none() aria-label=creates title=creates>
                    <Icon icon=icons::LuFolderPlus />
                </span>
                {move || change_mark(mark.get())}
                {problem_mark(tally.into())}
            </span>
            <span class="tree-figure">{figure(|row| row.guaranteed)}</span>
            <span class="tree-figure">{figure(|row| row.max)}</span>
            <span class="tree-figure tree-use">
                {move || is_running.get().then(|| figure(|row| row.used.map(|(used, _)| used).filter(|used| *used != 0)))}
                {move || fraction.get().map(|fraction| view! { <Meter fraction /> })}
            </span>
        </div>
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

/// Always there, if hidden, since making one for each row of a search would take a third of a frame.
pub fn problem_mark(tally: Signal<Tally>) -> impl IntoView {
    let worst = Memo::new(move |last| tally.get().worst.or(last.copied()).unwrap_or(Severity::Warning));
    let (look, number) = (move || severity_look(worst.get()), move || tally.get().count);
    let words = move || count(number(), "problem");
    view! {
        <span class="tally small" hidden=move || number() == 0 data-tone=move || look().1.name() role="img" aria-label=words title=words>
            {move || view! { <Icon icon=look().0 /> }}
            {move || if number() == 0 { String::new() } else { number().to_string() }}
        </span>
    }
}
