//! The form, generated from the scheduler's JSON Schema.

use leptos::prelude::*;
use queuewright_schema::catalogue::{Field, Shape};

use super::{
    controls::control,
    extra::extra_members,
    notes::{earlier_value, origin, problem_notes},
    records::{optional_record, records},
    resources::{amounts, resource_table},
    slot::Slot,
};
use crate::ui::{Badge, Prose, Tone};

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
    /// How many fields are set or would have an effect.
    pub relevant: RwSignal<usize>,
    /// False where the same help stands just above.
    pub with_help: bool,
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
    if untrack(|| is_everyday() || (exists && slot.applies())) {
        *scope.relevant.write() += 1;
    }
    let pinned = Memo::new(move |shown: Option<&bool>| shown == Some(&true) || is_everyday());
    view! { <Show when=move || pinned.get() || (exists && scope.everything.get())>{untrack(|| any_field(slot, scope))}</Show> }.into_any()
}

pub fn any_field(slot: Slot, scope: Scope) -> AnyView {
    let inner = Scope { tab: None, ..scope };
    let Some(field) = slot.field else { return row(slot, scope, control(slot)) };
    if let Some((parts, is_readable)) = slot.unpacked() {
        return packed(slot, parts, is_readable, inner);
    }
    match (field.editor.as_deref(), field.shape) {
        (Some("resource-table"), _) => section(slot, resource_table(slot), None),
        (Some("resources"), _) => row(slot, scope, amounts(slot)),
        (_, Shape::Array) if field.others().is_some_and(|item| item.shape == Shape::Object) => {
            section(slot, records(slot, inner), None)
        }
        (_, Shape::Object) if scope.tab.is_none() => optional_record(slot, inner),
        (_, Shape::Object) => section(slot, members(slot, inner), None),
        _ => row(slot, scope, control(slot)),
    }
}

/// A text that packs several values is drawn as its parts, unless it cannot be read so or the user wants the text.
fn packed(slot: Slot, parts: Slot, is_readable: Memo<bool>, scope: Scope) -> AnyView {
    let wants_text = RwSignal::new(false);
    let as_parts = Memo::new(move |_| is_readable.get() && !wants_text.get());
    let toggle = view! {
        <Show when=move || is_readable.get()>
            <button type="button" class="link as-text" on:click=move |_| wants_text.update(|wants| *wants = !*wants)>
                {move || if wants_text.get() { "Edit as a form" } else { "Edit as text" }}
            </button>
        </Show>
    };
    let is_list = parts.field.is_some_and(|field| field.shape == Shape::Array);
    let content = move || {
        let as_parts = as_parts.get();
        untrack(|| match (is_list, as_parts) {
            (true, true) => (records(parts, scope), earlier_value(slot)).into_any(),
            (true, false) => {
                (control(slot), earlier_value(slot), problem_notes(move || slot.problems(true))).into_any()
            }
            (false, true) => (amounts(parts), move || slot.had_another_form().then(|| earlier_value(slot))).into_any(),
            (false, false) => (control(slot), earlier_value(slot)).into_any(),
        })
    };
    match is_list {
        true => section(slot, content.into_any(), Some(toggle.into_any())),
        false => labelled_row(slot, scope, content.into_any(), Some(toggle.into_any())),
    }
}

pub fn title(slot: Slot) -> String {
    let key = slot.key();
    let Some(holder) = slot.holder() else { return key };
    match (holder.named(&key), holder.child(&key)) {
        (Some(field), _) if !field.title.is_empty() => field.title.clone(),
        (None, Some(field)) => match field.variable_part(&key) {
            Some(part) => format!(
                "{}: {}",
                field.title,
                holder.named(part).filter(|_| field.is_template).map_or(part, |set| &set.definition().title)
            ),
            None => key,
        },
        _ => key,
    }
}

fn help(slot: Slot) -> Option<impl IntoView> {
    let text = slot.field.map(|field| field.help.clone()).filter(|help| !help.is_empty())?;
    Some(view! { <p class="hint"><Prose text /></p> })
}

fn row(slot: Slot, scope: Scope, control: AnyView) -> AnyView {
    let is_map = slot.field.is_some_and(|field| field.shape == Shape::Object);
    labelled_row(slot, scope, (control, (!is_map).then(|| earlier_value(slot))).into_any(), None)
}

fn labelled_row(slot: Slot, scope: Scope, control: AnyView, toggle: Option<AnyView>) -> AnyView {
    let (title, key) = (title(slot), slot.key());
    let no_effect = move || (!slot.applies()).then(|| view! { <Badge>"No effect here"</Badge> });
    // The names of a text's parts are not the scheduler's.
    let shows_key = !title.eq_ignore_ascii_case(&key) && !slot.is_part();
    view! {
        <div class="field" data-field=slot.name()>
            <div class="field-label">
                <span>{title}</span>
                {shows_key.then(|| view! { <span class="field-key">{key}</span> })}
                {slot.field.is_some_and(|field| field.needs_restart).then(|| view! { <Badge tone=Tone::Warning>"Needs restart"</Badge> })}
                {no_effect}
                {toggle}
            </div>
            <div class="field-control">
                {control}
                {problem_notes(move || slot.problems(true))}
                {origin(slot)}
                {help(slot).filter(|_| scope.with_help)}
            </div>
        </div>
    }
    .into_any()
}

fn section(slot: Slot, content: AnyView, toggle: Option<AnyView>) -> AnyView {
    let has_title = slot.field.is_some_and(|field| !field.title.is_empty());
    let heading = has_title.then(|| view! { <div><div class="row"><h3>{title(slot)}</h3><span class="spacer" />{toggle}</div>{help(slot)}</div> });
    view! { <div class="field-section" data-field=slot.name()>{heading} {content}</div> }.into_any()
}
