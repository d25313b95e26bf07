//! The library's entries, to choose from.

use leptos::prelude::*;
use queuewright_schema::constraints::{Entry, Subject};

use super::{Desk, form};
use crate::ui::{Card, IconButton, icons, in_portions};

#[component]
pub fn List(desk: Desk, selected: Memo<Option<Subject>>) -> impl IntoView {
    let item = move |subject: &Subject| {
        let (key, subject) = (subject.key().to_owned(), StoredValue::new(subject.clone()));
        let is_shown = move || match desk.editing.get() {
            Some(editing) => editing.subject == subject.get_value(),
            None => selected.get() == Some(subject.get_value()),
        };
        view! {
            <button type="button" class="path" aria-current=move || is_shown().then_some("true") on:click=move |_| desk.select(&subject.get_value())>
                {key}
            </button>
        }
    };
    let part =
        move |title: &'static str, label: &'static str, hint: &'static str, new: Subject, subjects: Vec<Subject>| {
            let add = move || desk.edit(new.clone(), Some(Entry::default()));
            let add = move || view! { <IconButton icon=icons::LuPlus label refusal=form::refusal() on_press=add /> };
            view! {
                <Card title flush=true actions=add>
                    <div class="constraint-list">
                        {subjects.is_empty().then(|| view! { <p class="muted">{hint}</p> })}
                        {in_portions(subjects, 50, item)}
                    </div>
                </Card>
            }
        };
    let (named, queues) =
        desk.shelf.read_value().library.subjects().partition(|subject| matches!(subject, Subject::Named(_)));
    view! {
        <div class="stack">
            {part("Named", "Add a named constraint", "Submitters fetch these by name.", Subject::Named(String::new()), named)}
            {part("On queues", "Add an admin constraint", "A queue's admin constraint is added to whatever is fetched for it.", Subject::Queue(String::new()), queues)}
        </div>
    }
}
