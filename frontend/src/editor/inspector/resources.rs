//! Amounts by resource type, with a column for each map: guaranteed beside max.

use leptos::prelude::*;
use queuewright_schema::catalogue::Field;

use super::{
    controls::text_input,
    extra::AddKey,
    notes::{earlier_value, problem_notes},
    slot::Slot,
};
use crate::components::{resource_title, resource_types};

pub fn resource_table(slot: Slot) -> AnyView {
    let is_table = slot.field.is_some_and(|field| field.editor.as_deref() == Some("resource-table"));
    let columns: Vec<Slot> = match is_table {
        true => slot.field.into_iter().flat_map(Field::members).map(|(key, _)| slot.child(key)).collect(),
        false => vec![slot],
    };
    let (columns, added) = (StoredValue::new(columns), RwSignal::new(Vec::<String>::new()));
    let types = Memo::new(move |shown: Option<&Vec<String>>| {
        let set = columns.get_value().into_iter().flat_map(Slot::keys);
        let all: Vec<String> = shown.cloned().unwrap_or_default().into_iter().chain(set).chain(added.get()).collect();
        resource_types(all.iter().map(String::as_str))
    });
    let cell = |slot: Slot| {
        let placeholder = move || {
            Some(slot.effective().map_or_else(|| "Not set".to_owned(), |effective| slot.in_words(&effective.value)))
        };
        view! { <td data-field=slot.name()>{text_input(slot, placeholder)} {earlier_value(slot)}</td> }
    };
    let row = move |resource: String| {
        view! {
            <tr>
                <th scope="row">{resource_title(&resource).to_owned()}</th>
                {columns.get_value().into_iter().map(|column| cell(column.child(&resource))).collect_view()}
            </tr>
        }
    };
    let heading = |column: Slot| view! { <th scope="col" title=column.field.map(|field| field.help.clone())>{column.field.map(|field| field.title.clone())}</th> };
    let add = move |resource: String| {
        let first = columns.read_value().last().map(|column| format!("{}.{resource}", column.name()));
        added.write().push(resource);
        slot.subject.editor.selection.wanted_field.set(first);
    };
    view! {
        <table class="resource-table">
            {is_table.then(|| view! { <thead><tr><td />{columns.get_value().into_iter().map(heading).collect_view()}</tr></thead> })}
            <tbody><For each=move || types.get() key=Clone::clone children=row /></tbody>
        </table>
        {problem_notes(move || slot.problems(true))}
        <AddKey button="Add a resource type" templates=vec![("<resource>".to_owned(), String::new())] on_add=add />
    }
    .into_any()
}
