//! Amounts by resource type, with a column for each map: guaranteed beside max.

use leptos::prelude::*;
use queuewright_schema::catalogue::Field;

use super::{
    controls::text_input,
    extra::AddKey,
    notes::{earlier_value, origin, problem_notes},
    slot::Slot,
};
use crate::components::{resource_title, resource_types};

/// The resource types of some maps. A type stays once it has been shown.
#[derive(Clone, Copy)]
struct Types {
    maps: StoredValue<Vec<Slot>>,
    added: RwSignal<Vec<String>>,
    all: Memo<Vec<String>>,
}

impl Types {
    fn of(maps: Vec<Slot>) -> Self {
        let (maps, added) = (StoredValue::new(maps), RwSignal::new(Vec::<String>::new()));
        let all = Memo::new(move |shown: Option<&Vec<String>>| {
            let set = maps.get_value().into_iter().flat_map(Slot::keys);
            let all: Vec<String> =
                shown.cloned().unwrap_or_default().into_iter().chain(set).chain(added.get()).collect();
            resource_types(all.iter().map(String::as_str))
        });
        Self { maps, added, all }
    }

    fn add_button(self, compact: bool) -> impl IntoView {
        let add = move |resource: String| {
            if let Some(map) = self.maps.read_value().last() {
                map.subject.editor.selection.wanted_field.set(Some(format!("{}.{resource}", map.name())));
            }
            self.added.write().push(resource);
        };
        view! { <AddKey button="Add a resource type" compact templates=vec![("<resource>".to_owned(), String::new())] on_add=add /> }
    }
}

fn amount_input(slot: Slot) -> impl IntoView {
    (text_input(slot), earlier_value(slot))
}

/// One map, as the control of a row.
pub fn amounts(map: Slot) -> AnyView {
    let types = Types::of(vec![map]);
    let one = move |resource: String| {
        let slot = map.child(&resource);
        view! { <div data-field=slot.name()><span class="hint ellipsis">{resource_title(&resource).to_owned()}</span>{amount_input(slot)}</div> }
    };
    view! {
        <div class="amounts">
            <div class="field-pair"><For each=move || types.all.get() key=Clone::clone children=one /></div>
            {types.add_button(true)}
        </div>
    }
    .into_any()
}

/// The maps of an object, side by side.
pub fn resource_table(slot: Slot) -> AnyView {
    let types = Types::of(slot.field.into_iter().flat_map(Field::members).map(|(key, _)| slot.child(key)).collect());
    let columns = types.maps;
    let cell = |slot: Slot| view! { <td data-field=slot.name()>{amount_input(slot)} {origin(slot)}</td> };
    let row = move |resource: String| {
        view! {
            <tr>
                <th scope="row">{resource_title(&resource).to_owned()}</th>
                {columns.get_value().into_iter().map(|column| cell(column.child(&resource))).collect_view()}
            </tr>
        }
    };
    let heading = |column: Slot| view! { <th scope="col" title=column.field.map(|field| field.help.clone())>{column.field.map(|field| field.title.clone())}</th> };
    view! {
        <table class="resource-table">
            <thead><tr><td />{columns.get_value().into_iter().map(heading).collect_view()}</tr></thead>
            <tbody><For each=move || types.all.get() key=Clone::clone children=row /></tbody>
        </table>
        {problem_notes(move || slot.problems(true))}
        {types.add_button(false)}
    }
    .into_any()
}
