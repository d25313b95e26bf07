//! A row for each sibling: its lock, its part as a slider and as a number, and what that comes to.

use std::sync::Arc;

use leptos::{ev::KeyboardEvent, prelude::*};
use queuewright_schema::{Node, form::Unit, resources::MEMORY};

use super::Family;
use crate::ui::{Button, Icon, aria, icons};

const PORTION: usize = 12;

pub(super) fn table(family: Family) -> impl IntoView {
    let (filter, limit) = (RwSignal::new(String::new()), RwSignal::new(PORTION));
    let matching = Memo::new(move |_| {
        let (division, filter) = (family.division.read(), filter.read().trim().to_lowercase());
        let parts = division.parts.iter().enumerate().filter(|(_, part)| part.name.to_lowercase().contains(&filter));
        parts.map(|(index, part)| (index, part.path.clone())).collect::<Vec<_>>()
    });
    // The selected queue stays in sight, however far down it is.
    let rows = Memo::new(move |_| {
        let (matching, current) = (matching.read(), family.editor.selection.current.get());
        let (first, rest) = matching.split_at(limit.get().min(matching.len()));
        rest.iter().filter(|(_, path)| *path == current).chain(first).cloned().collect::<Vec<_>>()
    });
    let all_locked = Signal::derive(move || matching.read().iter().all(|(_, path)| family.locks.read().contains(path)));
    let lock_all = move || {
        let (lock, mut locks) = (!all_locked.get_untracked(), family.locks.write());
        for (_, path) in matching.get_untracked() {
            _ = if lock { locks.insert(path) } else { locks.remove(&path) };
        }
    };
    let has_fractions = move || family.division.read().unit != Unit::Percent;
    view! {
        <Show when=move || { family.division.read().parts.len() > PORTION }>
            <input class="input" type="search" aria-label="Find a sibling" placeholder="Find a sibling" bind:value=filter />
        </Show>
        <table class="division-table">
            <thead>
                <tr>
                    <th scope="col">{lock("Lock all".to_owned(), all_locked, lock_all)}</th>
                    <th scope="col">"Queue"</th>
                    <th scope="col"><span class="visually-hidden">"Slider"</span></th>
                    <th scope="col">{move || family.division.read().title.clone()}</th>
                    <th scope="col" class="figure">{move || if has_fractions() { "Share" } else { "Of cluster" }}</th>
                </tr>
            </thead>
            <tbody><For each=move || rows.get() key=Clone::clone children=move |(index, path)| row(family, index, path) /></tbody>
        </table>
        <Show when=move || { matching.read().len() > rows.read().len() }>
            <div>
                <Button small=true on_press=move || *limit.write() += PORTION * 8>
                    {move || format!("Show more ({} left)", matching.read().len() - rows.read().len())}
                </Button>
            </div>
        </Show>
    }
}

fn lock(label: String, is_locked: Signal<bool>, toggle: impl Fn() + 'static) -> impl IntoView {
    view! {
        <button type="button" class="lock" aria-label=label title="A locked queue keeps its share when others change" aria-pressed=move || aria(is_locked.get()) on:click=move |_| toggle()>
            {move || view! { <Icon icon=if is_locked.get() { icons::LuLock } else { icons::LuLockOpen } /> }}
        </button>
    }
}

fn row(family: Family, index: usize, path: Arc<str>) -> impl IntoView {
    let (editor, name, path) =
        (family.editor, path.rsplit('.').next().unwrap_or_default().to_owned(), StoredValue::new(path));
    // A value that was refused must spring back, though the amount never changed.
    let settled = Trigger::new();
    let is_locked = Signal::derive(move || family.locks.read().contains(&*path.read_value()));
    let toggle =
        move || family.locks.update(|locks| _ = locks.remove(&*path.read_value()) || locks.insert(path.get_value()));
    let words = move || {
        settled.track();
        family.division.read().words(family.amount(index))
    };
    let type_in =
        move |event| {
            let typed = event_target_value(&event);
            family.write(family.solve(|division, locked| {
                division.with(index, division.typed(editor.scheduler, index, &typed)?, locked)
            }));
            settled.notify();
        };
    let drag = move |event| {
        let fraction = event_target_value(&event).parse::<f64>().unwrap_or(0.0) / 100.0;
        let amounts =
            family.solve(|division, locked| division.with(index, division.at_fraction(index, fraction)?, locked).ok());
        if amounts.is_some() {
            family.dragged.set(amounts);
        }
    };
    let release = move |_| {
        if let Some(amounts) = family.dragged.get_untracked() {
            family.write(Ok(amounts));
        }
        settled.notify();
    };
    let can_slide = move || {
        family
            .division
            .with(|division| division.parts.len() > 1 && (division.whole.is_some() || division.unit == Unit::Weight))
    };
    let outcome = move || {
        if family.division.read().unit != Unit::Percent {
            return format!("{:.1}%", family.fraction(index) * 100.0);
        }
        // What a label's nodes hold is not known.
        let of_cluster = || {
            let (document, shares) = (editor.document.read(), editor.shares.read());
            let memory = |node: &Node| shares.get(node.id)?.guaranteed.get(MEMORY).map(|amount| *amount as f64);
            let whole = memory(document.model().queues().next()?).filter(|whole| *whole > 0.0)?;
            Some(memory(document.model().find(&path.read_value())?)? / whole)
        };
        let fraction = family.division.read().for_everyone.then(of_cluster).flatten();
        fraction.map_or_else(|| "–".to_owned(), |fraction| format!("{:.1}%", fraction * 100.0))
    };
    view! {
        <tr class:current=move || *editor.selection.current.read() == *path.read_value()>
            <td>{lock(format!("Lock {name}"), is_locked, toggle)}</td>
            <th scope="row"><button type="button" class="link ellipsis" on:click=move |_| editor.selection.select(&path.get_value())>{name.clone()}</button></th>
            <td>
                <input
                    type="range"
                    aria-label=format!("Percentage for {name}")
                    disabled=move || is_locked.get() || !can_slide()
                    prop:value=move || {
                        settled.track();
                        (family.fraction(index) * 100.0).round()
                    }
                    on:input=drag
                    on:change=release
                />
            </td>
            <td>
                <input
                    class="input"
                    aria-label=format!("Share of {name}")
                    spellcheck="false"
                    autocomplete="off"
                    prop:value=words
                    on:change=type_in
                    on:keydown=move |event: KeyboardEvent| if event.key() == "Escape" { settled.notify() }
                />
            </td>
            <td class="figure">{outcome}</td>
        </tr>
    }
}
