//! The form, generated from the scheduler's JSON Schema.

use leptos::prelude::*;
use queuewright_schema::{
    Edit,
    catalogue::{Field, Shape},
};
use serde_json::{Map, Value};

use super::{
    controls::control,
    extra::extra_members,
    notes::{earlier_value, origin, problem_notes},
    resources::resource_table,
    slot::Slot,
};
use crate::ui::{Badge, Button, IconButton, Prose, Tone, icons};

/// The tab of fields that name none, and of keys that the scheduler does not know.
pub const OTHER: &str = "Other";

/// What part of an object is being drawn.
#[derive(Clone, Copy)]
pub struct Scope {
    /// Only members of this tab, if any; inside a record all belong together.
    pub tab: Option<&'static str>,
    /// The tab of members that name none.
    pub inherited: &'static str,
    /// Whether rarely needed fields are shown.
    pub everything: RwSignal<bool>,
    /// How many fields wait for that.
    pub held_back: RwSignal<usize>,
}

impl Scope {
    pub fn includes(self, field: Option<Field>) -> bool {
        self.tab.is_none_or(|tab| tab == tab_of(field, self.inherited))
    }
}

fn tab_of(field: Option<Field>, inherited: &'static str) -> &'static str {
    field.and_then(|field| field.definition().group.as_deref()).unwrap_or(inherited)
}

/// An object that only groups its members; they are drawn as if they stood in its place.
fn is_transparent(field: Field) -> bool {
    field.shape == Shape::Object && field.title.is_empty() && field.editor.is_none()
}

/// In the schema's order.
pub fn tabs(holder: Field, inherited: &'static str, found: &mut Vec<&'static str>) {
    for field in
        holder.members().map(|(_, field)| field).chain(holder.pattern_members()).filter(|field| !field.structural)
    {
        let tab = tab_of(Some(field), inherited);
        if is_transparent(field) {
            tabs(field, tab, found);
        } else if !found.contains(&tab) {
            found.push(tab);
        }
    }
}

/// The tab on which a field is drawn.
pub fn tab_of_field(top: Field, name: &str) -> &'static str {
    let (mut holder, mut tab) = (Some(top), OTHER);
    for key in top.split(name) {
        let field = holder.and_then(|holder| holder.child(&key));
        tab = tab_of(field, tab);
        holder = field.filter(|field| is_transparent(*field));
    }
    tab
}

pub fn members(holder: Slot, scope: Scope) -> AnyView {
    let named = holder.field.into_iter().flat_map(Field::members).filter(|(_, field)| !field.structural);
    let rows = named.filter_map(|(key, field)| match is_transparent(field) {
        true => Some(members(holder.child(key), Scope { inherited: tab_of(Some(field), scope.inherited), ..scope })),
        false => scope.includes(Some(field)).then(|| when_wanted(holder.child(key), field, scope)),
    });
    let own_problems = (scope.includes(None) && !holder.path.read_value().is_empty())
        .then(|| problem_notes(move || holder.problems(false)));
    (own_problems, rows.collect_view(), extra_members(holder, scope)).into_any()
}

/// A field that is set always shows, and stays once it has.
fn when_wanted(slot: Slot, field: Field, scope: Scope) -> AnyView {
    let exists = field.exists_in(slot.subject.editor.environment.read_untracked().version);
    let is_everyday =
        move || slot.is_set() || !slot.problems(true).is_empty() || (exists && !field.advanced && slot.applies());
    if exists && !untrack(is_everyday) {
        *scope.held_back.write() += 1;
    }
    let pinned = Memo::new(move |shown: Option<&bool>| shown == Some(&true) || is_everyday());
    view! { <Show when=move || pinned.get() || (exists && scope.everything.get())>{untrack(|| any_field(slot, scope))}</Show> }.into_any()
}

pub fn any_field(slot: Slot, scope: Scope) -> AnyView {
    let inner = Scope { tab: None, ..scope };
    let Some(field) = slot.field else { return row(slot) };
    match (field.editor.as_deref(), field.shape) {
        (Some("resource-table" | "resources"), _) => section(slot, resource_table(slot)),
        (_, Shape::Array) if field.others().is_some_and(|item| item.shape == Shape::Object) => {
            section(slot, records(slot, inner))
        }
        // Drawn only on request, which also ends a schema that holds itself, such as a rule's parent rule.
        (_, Shape::Object) if scope.tab.is_none() => optional_record(slot, inner),
        (_, Shape::Object) => section(slot, members(slot, inner)),
        _ => row(slot),
    }
}

fn title(slot: Slot) -> String {
    let is_named = slot.field.is_some_and(|field| !field.title.is_empty() && field.key_template.is_none());
    let holder = slot.path.with_value(|path| slot.subject.top.descend(&path[..path.len() - 1]));
    match slot.field.filter(|_| is_named && holder.is_some_and(|holder| holder.named(&slot.key()).is_some())) {
        Some(field) => field.title.clone(),
        None => slot.key(),
    }
}

fn help(slot: Slot) -> Option<impl IntoView> {
    let text = slot.field.map(|field| field.help.clone()).filter(|help| !help.is_empty())?;
    Some(view! { <p class="hint"><Prose text /></p> })
}

fn row(slot: Slot) -> AnyView {
    let (title, key) = (title(slot), slot.key());
    let no_effect = move || (!slot.applies()).then(|| view! { <Badge>"No effect here"</Badge> });
    view! {
        <div class="field" data-field=slot.name()>
            <div class="field-label">
                <span>{title.clone()}</span>
                {(!title.eq_ignore_ascii_case(&key)).then(|| view! { <span class="field-key">{key}</span> })}
                {slot.field.is_some_and(|field| field.needs_restart).then(|| view! { <Badge tone=Tone::Warning>"Needs restart"</Badge> })}
                {no_effect}
            </div>
            <div class="field-control">
                {control(slot)}
                {earlier_value(slot)}
                {problem_notes(move || slot.problems(true))}
                {origin(slot)}
                {help(slot)}
            </div>
        </div>
    }
    .into_any()
}

fn section(slot: Slot, content: AnyView) -> AnyView {
    let heading = slot
        .field
        .map(|field| field.title.clone())
        .filter(|title| !title.is_empty())
        .map(|_| view! { <h3>{title(slot)}</h3> });
    view! { <div class="field-section" data-field=slot.name()>{heading} {help(slot)} {content}</div> }.into_any()
}

fn optional_record(slot: Slot, scope: Scope) -> AnyView {
    let opened = RwSignal::new(false);
    let remove = move || {
        opened.set(false);
        slot.set(None);
    };
    let add = move || view! { <div><Button small=true icon=icons::LuPlus on_press=move || opened.set(true)>{title(slot)}</Button></div> };
    view! {
        <Show when=move || opened.get() || slot.is_set() fallback=add>
            {untrack(|| record(slot, title(slot), scope, ().into_any(), Callback::new(move |()| remove())))}
        </Show>
    }
    .into_any()
}

fn record(slot: Slot, title: String, scope: Scope, buttons: AnyView, remove: Callback<()>) -> AnyView {
    view! {
        <div class="record" role="group" aria-label=title.clone() data-field=slot.name()>
            <div class="record-head">
                <span class="strong">{title.clone()}</span>
                <span class="spacer" />
                {buttons}
                <IconButton icon=icons::LuTrash2 label=format!("Remove {title}") on_press=remove />
            </div>
            {members(slot, scope)}
        </div>
    }
    .into_any()
}

fn records(list: Slot, scope: Scope) -> AnyView {
    let noun = list.field.and_then(Field::others).map_or("Item", |item| &item.definition().title);
    let length = Memo::new(move |_| list.value().as_ref().and_then(Value::as_array).map_or(0, Vec::len));
    let card = move |index: usize| {
        let (item, title) = (list.child(&index.to_string()), format!("{noun} {}", index + 1));
        let shift = |icon, direction: &str, to: Option<usize>| {
            let refusal = Signal::derive(move || {
                to.is_none_or(|to| to >= length.get()).then(|| "It can go no further.".to_owned())
            });
            let reorder = move || {
                let edit = |path: &str| Edit::Reorder {
                    queue: path.to_owned(),
                    field: list.name(),
                    from: index,
                    to: to.unwrap_or(0),
                };
                list.subject.editor.apply(
                    &list.subject.nodes.get_untracked().0.iter().map(|node| edit(&node.path)).collect::<Vec<_>>(),
                );
            };
            view! { <IconButton icon label=format!("Move {title} {direction}") refusal on_press=reorder /> }
        };
        let buttons =
            (shift(icons::LuArrowUp, "up", index.checked_sub(1)), shift(icons::LuArrowDown, "down", Some(index + 1)))
                .into_any();
        record(item, title, scope, buttons, Callback::new(move |()| item.set(None)))
    };
    let add = move || {
        let item = list.child(&length.get_untracked().to_string());
        item.set(Some(Map::new().into()));
        crate::browser::focus_soon(format!("[data-field='{}'] .field :is(input, select)", item.name()));
    };
    view! {
        {problem_notes(move || list.problems(false))}
        <For each=move || 0..length.get() key=|index| *index children=card />
        <Show when=move || !list.is_mixed() fallback=|| view! { <p class="muted">"The selected queues differ here. Edit them one by one."</p> }>
            <div><Button small=true icon=icons::LuPlus on_press=add>{format!("Add {}", noun.to_lowercase())}</Button></div>
        </Show>
    }
    .into_any()
}
