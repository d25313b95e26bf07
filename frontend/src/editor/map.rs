//! How the cluster is divided, as an icicle: each queue below its parent, as wide as its guarantee.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{Model, Node, Share, resources::amount_text};

use super::{findings::Mark, state::editor};
use crate::ui::{Button, Empty, count, icons, percent};

/// Narrower queues are drawn together with their neighbours.
const NARROWEST: f64 = 0.004;
const LEVELS: usize = 5;
const LEVEL_HEIGHT: usize = 46;

#[derive(Clone, PartialEq)]
struct Cell {
    /// None for a run of queues too small to draw.
    path: Option<Arc<str>>,
    name: String,
    amount: i64,
    level: usize,
    left: f64,
    width: f64,
    /// Which child of the top queue it lies under.
    branch: usize,
}

/// A queue's guarantee, or what its children are guaranteed if that is more.
fn sizes(model: &Model, shares: &[Share], resource: &str) -> Vec<i64> {
    let mut sizes = vec![0_i64; model.nodes().len()];
    for node in model.nodes().iter().rev() {
        let children = node.children.iter().fold(0_i64, |sum, &child| sum.saturating_add(sizes[child]));
        sizes[node.id] =
            shares.get(node.id).and_then(|share| share.guaranteed.get(resource).copied()).unwrap_or(0).max(children);
    }
    sizes
}

fn lay_out(model: &Model, sizes: &[i64], node: &Node, scale: f64, place: &Cell, cells: &mut Vec<Cell>) {
    let amount = sizes[node.id];
    cells.push(Cell {
        path: Some(node.path.clone()),
        name: node.name.to_string(),
        amount,
        width: amount as f64 / scale,
        ..place.clone()
    });
    if place.level + 1 == LEVELS {
        return;
    }
    let mut next = Cell { level: place.level + 1, ..place.clone() };
    let drawn = model.children(node).filter(|child| sizes[child.id] > 0);
    let (wide, narrow): (Vec<_>, Vec<_>) = drawn.partition(|child| sizes[child.id] as f64 / scale >= NARROWEST);
    for child in wide {
        next.branch += usize::from(place.level == 0);
        lay_out(model, sizes, child, scale, &next, cells);
        next.left += sizes[child.id] as f64 / scale;
    }
    if !narrow.is_empty() {
        let amount = narrow.iter().fold(0_i64, |sum, child| sum.saturating_add(sizes[child.id]));
        cells.push(Cell {
            name: count(narrow.len(), "small queue"),
            amount,
            width: amount as f64 / scale,
            branch: 0,
            ..next
        });
    }
}

#[component]
pub fn MapView(resource: Memo<String>) -> impl IntoView {
    let (editor, top) = (editor(), RwSignal::new(None::<Arc<str>>));
    let base_shares =
        Memo::new(move |_| Arc::new(editor.scheduler.shares(editor.base.read().model(), &editor.environment.get())));
    let maps = move || {
        let (resource, documents) = (resource.get(), [editor.base.get(), editor.document.get()]);
        let sides = [(documents[0].model(), base_shares.get()), (documents[1].model(), editor.shares.get())].map(
            |(model, shares)| {
                let node = top.get().map_or_else(|| model.queues().next(), |path| model.find(&path));
                (model, node, sizes(model, &shares, &resource))
            },
        );
        // One scale for both, so that widths can be compared.
        let scale = sides.iter().filter_map(|(_, node, sizes)| Some(sizes[node.as_ref()?.id])).max().unwrap_or(0);
        if scale == 0 {
            return view! { <Empty icon=icons::LuChartNoAxesGantt title="Nothing is guaranteed" text="The map shows how guarantees of this resource divide the cluster." /> }
                .into_any();
        }
        let [before, after] = sides.map(|(model, node, sizes)| {
            let (mut cells, origin) = (
                Vec::new(),
                Cell { path: None, name: String::new(), amount: 0, level: 0, left: 0.0, width: 0.0, branch: 0 },
            );
            node.inspect(|node| lay_out(model, &sizes, node, scale as f64, &origin, &mut cells));
            cells
        });
        let draft = editor.draft.read().is_changed().then(|| icicle("With your draft", after, resource.clone(), top));
        (icicle("Live", before, resource, top), draft).into_any()
    };
    view! {
        <div class="map-view">
            {maps}
            <div class="row">
                <p class="hint">"Each queue is as wide as its guarantee. Double-click one to zoom in."</p>
                <Show when=move || top.read().is_some()>
                    <Button small=true on_press=move || top.set(None)>"Show the whole cluster"</Button>
                </Show>
            </div>
        </div>
    }
}

fn icicle(title: &'static str, cells: Vec<Cell>, resource: String, top: RwSignal<Option<Arc<str>>>) -> impl IntoView {
    let editor = editor();
    let height = cells.iter().map(|cell| cell.level + 1).max().unwrap_or(0) * LEVEL_HEIGHT;
    let draw = move |cell: Cell| {
        let amount = amount_text(&resource, cell.amount);
        let label = format!("{}: {amount}", cell.path.as_deref().unwrap_or(&cell.name));
        let path = StoredValue::new(cell.path);
        let node = path.get_value().and_then(|path| Some(editor.document.read_untracked().model().find(&path)?.id));
        view! {
            <button
                type="button"
                class="map-cell"
                class:selected=move || path.read_value().as_ref().is_some_and(|path| editor.selection.contains(path))
                class:changed=node.is_none_or(|node| editor.changes.read_untracked().mark(node) >= Mark::Changed) && path.read_value().is_some()
                data-branch=if cell.branch == 0 { 0 } else { (cell.branch - 1) % 6 + 1 }
                title=label.clone()
                aria-label=label
                style:left=percent(cell.left)
                style:width=percent(cell.width)
                style:top=format!("{}px", cell.level * LEVEL_HEIGHT)
                on:click=move |_| _ = path.get_value().map(|path| editor.selection.select(&path))
                on:dblclick=move |_| top.set(path.get_value())
            >
                <span>{cell.name}</span>
                <span>{amount}</span>
            </button>
        }
    };
    view! {
        <div role="group" aria-label=title>
            <h2>{title}</h2>
            <div class="icicle" style:height=format!("{height}px")>{cells.into_iter().map(draw).collect_view()}</div>
        </div>
    }
}
