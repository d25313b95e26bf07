//! Lists of records, such as rules and limits: a line for each, which opens for editing.

use leptos::prelude::*;
use queuewright_schema::{catalogue::Field, members_in_words};
use serde_json::{Map, Value};

use super::{
    form::{Scope, members, title},
    notes::problem_notes,
    slot::Slot,
};
use crate::{
    browser,
    ui::{Button, Icon, IconButton, aria, icons},
};

const PORTION: usize = 50;

pub fn records(list: Slot, scope: Scope) -> AnyView {
    let noun = list.field.and_then(Field::others).map_or("Item", |item| &item.definition().title);
    let length = Memo::new(move |_| list.value().as_ref().and_then(Value::as_array).map_or(0, Vec::len));
    // One at a time, so that the list stays a list.
    let (open, limit) = (RwSignal::new(None), RwSignal::new(PORTION));
    let add = move || {
        let index = length.get_untracked();
        let item = list.child(&index.to_string());
        item.set(Some(Map::new().into()));
        open.set(Some(index));
        browser::focus_soon(format!("[data-field='{}'] .field :is(input, select)", item.name()));
    };
    let shown = move || {
        (0..length.get()).filter(|index| *index < limit.get() || open.get() == Some(*index)).collect::<Vec<_>>()
    };
    let line = move |index: usize| entry(list, index, format!("{noun} {}", index + 1), length, open, scope);
    view! {
        <div class="records"><For each=shown key=|index| *index children=line /></div>
        {problem_notes(move || list.problems(false))}
        <Show when=move || !list.is_mixed() fallback=|| view! { <p class="muted">"The selected queues differ here. Edit them one by one."</p> }>
            <div class="row">
                <Button small=true icon=icons::LuPlus on_press=add>{format!("Add {}", noun.to_lowercase())}</Button>
                <Show when=move || { length.get() > limit.get() }>
                    <Button small=true on_press=move || *limit.write() += PORTION * 4>
                        {move || format!("Show more ({} left)", length.get().saturating_sub(limit.get()))}
                    </Button>
                </Show>
            </div>
        </Show>
    }
    .into_any()
}

fn entry(
    list: Slot,
    index: usize,
    title: String,
    length: Memo<usize>,
    open: RwSignal<Option<usize>>,
    scope: Scope,
) -> AnyView {
    let (item, is_open) = (list.child(&index.to_string()), Memo::new(move |_| open.get() == Some(index)));
    let shift = |icon, direction: &str, to: Option<usize>| {
        let refusal =
            Signal::derive(move || to.is_none_or(|to| to >= length.get()).then(|| "It can go no further.".to_owned()));
        let swap = move || {
            list.swap(index, to.unwrap_or(0));
            open.set(to.filter(|_| is_open.get_untracked()));
        };
        view! { <IconButton icon label=format!("Move {title} {direction}") refusal on_press=swap /> }
    };
    let buttons =
        (shift(icons::LuArrowUp, "up", index.checked_sub(1)), shift(icons::LuArrowDown, "down", Some(index + 1)));
    let remove = move || {
        open.set(None);
        item.set(None);
    };
    view! {
        <div class="record" role="group" aria-label=title.clone() data-field=item.name()>
            <div class="record-head">
                <button type="button" class="record-summary" aria-expanded=move || aria(is_open.get()) on:click=move |_| open.set((!is_open.get_untracked()).then_some(index))>
                    <Icon icon=icons::LuChevronRight />
                    <span class="strong">{title.clone()}</span>
                    {move || summary(item)}
                </button>
                {buttons}
                <IconButton icon=icons::LuTrash2 label=format!("Remove {title}") on_press=remove />
            </div>
            <Show when=move || is_open.get() fallback=move || problem_notes(move || item.problems(true))>
                <div class="record-body">{untrack(|| members(item, scope))}</div>
            </Show>
        </div>
    }
    .into_any()
}

fn summary(item: Slot) -> Option<impl IntoView> {
    let node = item.subject.nodes.read().0.first()?.clone();
    let words = members_in_words(item.subject.editor.scheduler, &node, &item.path.read_value(), &item.value()?);
    let whole = words.iter().map(|(label, text)| format!("{label} {text}")).collect::<Vec<_>>().join(", ");
    let pairs = words
        .into_iter()
        .map(|(label, text)| view! { <span class="pair"><span class="muted">{label}</span>" "{text}" "</span> });
    Some(view! { <span class="ellipsis" title=whole>{pairs.collect_view()}</span> })
}

/// Drawn only on request, which also ends a schema that holds itself, such as a rule's parent rule.
pub fn optional_record(slot: Slot, scope: Scope) -> AnyView {
    let (opened, title) = (RwSignal::new(false), StoredValue::new(title(slot)));
    let first_help = |object: Option<Field>| {
        object?.members().map(|(_, field)| field).find(|field| !field.structural).map(|field| &field.definition().help)
    };
    let scope = Scope { with_help: scope.with_help && first_help(slot.field) != first_help(slot.holder()), ..scope };
    let remove = move || {
        opened.set(false);
        slot.set(None);
    };
    let add = move || view! { <div class="field"><span /><div><Button small=true icon=icons::LuPlus on_press=move || opened.set(true)>{title.get_value()}</Button></div></div> };
    view! {
        <Show when=move || opened.get() || slot.is_set() fallback=add>
            <div class="subrecord" role="group" aria-label=title.get_value() data-field=slot.name()>
                <div class="row">
                    <span class="strong">{title.get_value()}</span>
                    <span class="spacer" />
                    <IconButton icon=icons::LuTrash2 label=format!("Remove {}", title.get_value()) on_press=remove />
                </div>
                {untrack(|| members(slot, scope))}
            </div>
        </Show>
    }
    .into_any()
}
