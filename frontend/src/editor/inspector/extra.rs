//! Members whose keys the user chooses: free ones, and those with a variable part such as a node label.

use leptos::prelude::*;
use queuewright_schema::{catalogue::Field, form::suggestions};

use super::{
    form::{Scope, any_field},
    slot::Slot,
};
use crate::{
    browser,
    editor::state::editor,
    ui::{Button, FormDialog, IconButton, SelectField, Suggestions, TextField, icons, in_portions, unique_id},
};

const FREE_KEY: &str = "<name>";

pub fn extra_members(holder: Slot, scope: Scope) -> AnyView {
    let Some(object) = holder.field else { return ().into_any() };
    // A key that was added has no value yet, so only the form knows of it.
    let added = RwSignal::new(Vec::<String>::new());
    let keys = Memo::new(move |shown: Option<&Vec<String>>| {
        let mut keys = shown.cloned().unwrap_or_default();
        let known: std::collections::HashSet<String> = keys.iter().cloned().collect();
        let is_extra =
            |key: &String| !known.contains(key) && object.named(key).is_none() && scope.includes(object.child(key));
        keys.extend(holder.keys().into_iter().filter(is_extra));
        let fresh: Vec<_> = added.get().into_iter().filter(|key| is_extra(key) && !keys.contains(key)).collect();
        [keys, fresh].concat()
    });
    let templates: Vec<(String, String)> = object
        .pattern_members()
        .filter(|field| field.key_template.is_some() && holder.could_have(*field))
        .chain(object.others())
        .filter(|field| {
            scope.includes(Some(*field)) && field.exists_in(holder.subject.editor.environment.read_untracked().version)
        })
        .map(template)
        .collect();
    let add = move |key: String| {
        let name = holder.path.with_value(|path| [path, &[key.clone()][..]].concat().join("."));
        added.write().push(key);
        holder.subject.editor.selection.wanted_field.set(Some(name));
    };
    let button = match &templates[..] {
        [(key, title)] if key != FREE_KEY => format!("Add {}", title.to_lowercase()),
        _ => "Add another setting".to_owned(),
    };
    view! {
        {move || in_portions(keys.get(), 100, move |key| any_field(holder.child(key), scope))}
        {(!templates.is_empty()).then(|| view! { <AddKey button templates on_add=add /> })}
    }
    .into_any()
}

fn template(field: Field) -> (String, String) {
    let key = field.key_template.clone().unwrap_or_else(|| FREE_KEY.to_owned());
    let title = if field.title.is_empty() { key.clone() } else { field.title.clone() };
    (key, title)
}

/// Asks for the parts of a key that stand in angle brackets.
#[component]
pub fn AddKey(
    #[prop(into)] button: String,
    /// Only an icon, for a place among inputs.
    #[prop(optional)]
    compact: bool,
    templates: Vec<(String, String)>,
    #[prop(into)] on_add: Callback<String>,
) -> impl IntoView {
    let (asking, chosen, templates) =
        (RwSignal::new(false), RwSignal::new(templates[0].0.clone()), StoredValue::new(templates));
    let variables = Memo::new(move |_| -> Vec<String> {
        chosen.read().split('<').skip(1).filter_map(|part| Some(part.split_once('>')?.0.to_owned())).collect()
    });
    let values: [RwSignal<String>; 3] = std::array::from_fn(|_| RwSignal::default());
    let add = move || {
        let filled = variables.get_untracked().into_iter().zip(values);
        on_add.run(filled.fold(chosen.get_untracked(), |key, (name, value)| {
            key.replacen(&format!("<{name}>"), value.read_untracked().trim(), 1)
        }));
        asking.set(false);
    };
    let field = move |(name, value): (String, RwSignal<String>)| {
        let label = format!("{}{}", name[..1].to_uppercase(), &name[1..]);
        let (id, editor) = (unique_id(), editor());
        let items = suggestions(editor.scheduler, editor.document.read_untracked().model(), &name);
        view! { <TextField label value list=id.clone() /><Suggestions id items /> }
    };
    let ask = move || {
        asking.set(true);
        browser::focus_soon("dialog[open] :is(input, select)");
    };
    let button = StoredValue::new(button);
    let opener = match compact {
        true => view! { <IconButton icon=icons::LuPlus label=button.get_value() on_press=ask /> }.into_any(),
        false => view! { <Button small=true icon=icons::LuPlus on_press=ask>{button.get_value()}</Button> }.into_any(),
    };
    view! {
        <div>{opener}</div>
        <Show when=move || asking.get()>
            <FormDialog title=button.get_value() submit="Add" on_submit=add on_close=move || asking.set(false)>
                {(templates.read_value().len() > 1).then(|| view! { <SelectField label="Setting" options=templates.get_value() value=chosen /> })}
                {move || variables.get().into_iter().zip(values).map(field).collect_view()}
            </FormDialog>
        </Show>
    }
}
