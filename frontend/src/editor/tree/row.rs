//! One row of the tree.

use leptos::{
    attr::custom::custom_attribute,
    ev::{DragEvent, MouseEvent},
    prelude::*,
};
use queuewright_schema::{Resources, Share, wire::LiveQueue};

use super::{Tree, rows::Row};
use crate::{
    components::{amount, node_title, severity_look},
    editor::{
        access::CreationMark,
        findings::{Mark, Tally},
        structure::Task,
    },
    links,
    ui::{Icon, Meter, aria, count, icons},
};

const INDENT: usize = 16;

pub fn row_id(path: &str) -> String {
    format!("row-{}", links::encode(path))
}

#[component]
pub(super) fn TreeRow(tree: Tree, row: Row, resource: Memo<String>, has_use: bool) -> impl IntoView {
    let (editor, path, node) = (tree.editor, StoredValue::new(row.path.clone()), row.node);
    let configured = node.and_then(|id| editor.document.read_untracked().model().nodes().get(id).cloned());
    let is_settings = configured.as_ref().is_some_and(|node| !node.is_queue());
    let name = match &configured {
        Some(node) if is_settings => node_title(&node.path).to_owned(),
        Some(node) => node.name.to_string(),
        None => row.path.rsplit('.').next().unwrap_or_default().to_owned(),
    };
    let hides_children = row.children > 0 && !row.open;
    let tally = Memo::new(move |_| node.map(|id| editor.problems.read().tally(id, hides_children)).unwrap_or_default());
    let mark =
        move || node.map(|id| editor.changes.read().mark(id)).filter(|mark| hides_children || *mark >= Mark::Changed);
    let live = Memo::new(move |_| editor.live.read().get(&*path.read_value()).cloned());
    let figure = move |of_draft: fn(&Share) -> &Resources, of_live: fn(&LiveQueue) -> &Resources| match node {
        Some(id) => editor.shares.read().get(id).and_then(|share| of_draft(share).get(&*resource.read()).copied()),
        None => live.read().as_ref().and_then(|live| of_live(live).get(&*resource.read()).copied()),
    };
    let max = move || figure(|share| &share.max, |live| &live.max);
    let in_use = move || {
        let used = live.read().as_ref()?.used.get(&*resource.read()).copied().unwrap_or(0);
        let limit = max().or_else(|| editor.environment.read().size.as_ref()?.get(&*resource.read()).copied());
        let fraction = limit.filter(|limit| *limit > 0).map_or(0.0, |limit| used as f64 / limit as f64);
        Some(view! { {amount(&resource.read(), Some(used).filter(|used| *used != 0))} <Meter fraction /> })
    };
    let tag = move || {
        let live = live.get()?;
        let word = match (node, live.dynamic) {
            _ if !matches!(live.state.to_lowercase().as_str(), "active" | "running" | "") => live.state.to_lowercase(),
            (None, true) => "dynamic".to_owned(),
            (None, false) => "removed".to_owned(),
            (Some(_), _) => return None,
        };
        Some(view! { <span class="tag">{word}</span> })
    };

    let choose = move |event: MouseEvent| match event.ctrl_key() || event.meta_key() {
        true => editor.selection.toggle(path.get_value()),
        false => tree.select(&path.get_value(), event.shift_key()),
    };
    let fold = move |event: MouseEvent| {
        event.stop_propagation();
        tree.set_open(&path.get_value(), !row.open);
    };
    let (is_movable, takes_queues) = (node.is_some() && row.level > 1, node.is_some() && !is_settings);
    let hovered = RwSignal::new(false);
    let pick_up = move |event: DragEvent| {
        event.data_transfer().map(|transfer| transfer.set_data("text/plain", &path.read_value()));
        tree.dragged.set(Some(path.get_value()));
    };
    let drag_over = move |event: DragEvent| {
        if takes_queues && tree.dragged.get_untracked().is_some_and(|dragged| dragged != path.get_value()) {
            event.prevent_default();
            hovered.set(true);
        }
    };
    let drop = move |event: DragEvent| {
        event.prevent_default();
        hovered.set(false);
        editor.task.set(tree.dragged.get_untracked().map(|dragged| Task::Move(dragged, Some(path.get_value()))));
    };
    view! {
        <div
            class="tree-row"
            class:current=move || *editor.selection.current.read() == *path.read_value()
            class:unconfigured=node.is_none()
            class:drop-target=hovered
            role="treeitem"
            id=row_id(&row.path)
            aria-label=node_title(&row.path).to_owned()
            {..custom_attribute("aria-level", row.level)}
            aria-posinset=row.position
            aria-setsize=row.siblings
            aria-expanded=(row.children > 0).then(|| aria(row.open))
            aria-selected=move || aria(editor.selection.contains(&path.read_value()))
            draggable=aria(is_movable)
            on:click=choose
            on:dblclick=fold
            on:dragstart=pick_up
            on:dragend=move |_| tree.dragged.set(None)
            on:dragover=drag_over
            on:dragleave=move |_| hovered.set(false)
            on:drop=drop
        >
            <span class="tree-name" style:padding-left=format!("{}px", (row.level - 1) * INDENT)>
                {match (is_settings, row.children) {
                    (true, _) => view! { <span class="twisty"><Icon icon=icons::LuSlidersHorizontal /></span> }.into_any(),
                    (_, 0) => view! { <span class="twisty" /> }.into_any(),
                    _ => view! {
                        <span class="twisty" class:open=row.open on:click=fold on:dblclick=|event| event.stop_propagation()>
                            <Icon icon=icons::LuChevronRight />
                        </span>
                    }
                    .into_any(),
                }}
                <span class="ellipsis" class:path=!is_settings>{name}</span>
                {hides_children.then(|| view! { <span class="muted small">{row.children}</span> })}
                <CreationMark node />
                {tag}
                {move || mark().map(change_mark)}
                {move || problem_mark(tally.get())}
            </span>
            {(!is_settings).then(|| view! {
                <span>{move || amount(&resource.get(), figure(|share| &share.guaranteed, |live| &live.guaranteed))}</span>
                <span>{move || amount(&resource.get(), max())}</span>
                {has_use.then(|| view! { <span class="tree-use">{in_use}</span> })}
            })}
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

pub fn problem_mark(tally: Tally) -> Option<impl IntoView> {
    let (icon, tone) = severity_look(tally.worst?);
    let words = count(tally.count, "problem");
    Some(
        view! { <span class="tally small" data-tone=tone.name() role="img" aria-label=words.clone() title=words><Icon icon />{tally.count}</span> },
    )
}
