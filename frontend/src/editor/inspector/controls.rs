//! The controls for single values: text, choices, lists of names and access lists.

use leptos::{ev::KeyboardEvent, prelude::*};
use queuewright_schema::{Origin, Severity, acl::Acl, catalogue::Shape, form::suggestions, value};
use serde_json::Value;
use web_sys::HtmlInputElement;

use super::slot::Slot;
use crate::ui::{Chips, Select, Suggestions, Tone, aria, options, toast, unique_id};

const MIXED: &str = "Mixed";

pub fn control(slot: Slot) -> AnyView {
    let Some(field) = slot.field else { return text_input(slot).into_any() };
    match (field.editor.as_deref(), field.shape) {
        (Some("acl"), _) => acl(slot).into_any(),
        (Some("list"), _) | (_, Shape::Array) => names(slot).into_any(),
        (Some("switch"), _) | (_, Shape::Boolean) => {
            choice(slot, options(&[("true", "Yes"), ("false", "No")])).into_any()
        }
        _ if !field.choices.is_empty() => choice(
            slot,
            field
                .choices
                .iter()
                .filter(|choice| !choice.is_empty())
                .map(|choice| (choice.clone(), choice.clone()))
                .collect(),
        )
        .into_any(),
        _ => text_input(slot).into_any(),
    }
}

/// Validates on each keystroke, and writes to the draft on Enter or when the field is left.
pub fn text_input(slot: Slot) -> impl IntoView {
    let editor = slot.subject.editor;
    // What was typed gives way to what was written, even where that is the value that it had.
    let (settled, is_typing) = (Trigger::new(), RwSignal::new(false));
    let refusal = StoredValue::new(None::<String>);
    let settle = move || {
        if is_typing.try_get_untracked() == Some(true) {
            if let Some(reason) = refusal.write_value().take() {
                toast(Tone::Danger, reason);
            }
            editor.finish_typing();
            is_typing.set(false);
            settled.notify();
        }
    };
    let on_input = move |event| {
        is_typing.set(true);
        let edits = slot.edits_for_typed(&event_target::<HtmlInputElement>(&event).value());
        refusal.set_value(edits.as_ref().err().map(ToString::to_string));
        editor.typing.set(edits.unwrap_or_default());
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" => settle(),
        "Escape" => {
            editor.typing.set(Vec::new());
            refusal.set_value(None);
            settle();
        }
        _ => {}
    };
    let reading = move || {
        let words = slot
            .value()
            .filter(|_| !is_typing.get())
            .map(|value| slot.in_words(&value))
            .filter(|words| *words != slot.text());
        let is_default = || {
            !is_typing.get() && !slot.is_set() && slot.effective().is_some_and(|found| found.origin == Origin::Default)
        };
        words.or_else(|| is_default().then(|| "default".to_owned())).or_else(|| slot.field?.unit.clone())
    };
    let in_effect = move || slot.effective().map_or_else(|| "Not set".to_owned(), |found| slot.in_words(&found.value));
    let is_invalid = move || slot.problems(true).iter().any(|problem| problem.severity == Severity::Error);
    let (list, offered, offer) = offers(slot);
    view! {
        <span class="input with-suffix" class:edited=move || slot.before().is_some()>
            <input
                aria-label=slot.label()
                aria-invalid=move || aria(is_invalid())
                spellcheck="false"
                autocomplete="off"
                list=list.clone()
                placeholder=move || if slot.is_mixed() { MIXED.to_owned() } else { in_effect() }
                prop:value=move || {
                    settled.track();
                    slot.text()
                }
                on:focus=move |_| offer()
                on:input=on_input
                on:blur=move |_| settle()
                on:keydown=on_key
            />
            <span class="unit">{reading}</span>
            {list.clone().map(|id| view! { <Suggestions id items=offered /> })}
        </span>
    }
}

type Offered = RwSignal<Vec<(String, String)>>;

/// The id of a field's list of suggestions if it has one, their signal, and what fills that once it is needed.
fn offers(slot: Slot) -> (Option<String>, Offered, impl Fn() + Copy) {
    let (editor, kind) = (slot.subject.editor, slot.field.and_then(|field| field.definition().suggests.as_deref()));
    let examples = slot.field.iter().flat_map(|field| &field.examples).map(|example| (example.clone(), String::new()));
    let offered = RwSignal::new(examples.collect::<Vec<_>>());
    let offer = move || {
        if let Some(kind) = kind {
            offered.set(suggestions(editor.scheduler, editor.document.read_untracked().model(), kind));
        }
    };
    ((kind.is_some() || !offered.read_untracked().is_empty()).then(unique_id), offered, offer)
}

/// The first option of a select: what happens if nothing is chosen.
fn unset_title(slot: Slot, title_of: impl Fn(&Value) -> String) -> String {
    match slot.effective() {
        Some(effective) if effective.origin == Origin::Default => format!("Default: {}", title_of(&effective.value)),
        Some(effective) => format!("Inherited: {}", title_of(&effective.value)),
        None => "Not set".to_owned(),
    }
}

fn choice(slot: Slot, choices: Vec<(String, String)>) -> impl IntoView {
    let current = Signal::derive(move || if slot.is_mixed() { MIXED.to_owned() } else { slot.text() });
    let all = Signal::derive(move || {
        let title_of = |value: &Value| {
            let text = value::to_text(value);
            choices.iter().find(|(choice, _)| *choice == text).map_or(text, |(_, title)| title.clone())
        };
        let mut all = vec![(String::new(), unset_title(slot, title_of))];
        all.extend(choices.iter().cloned());
        // A value that is not on offer, such as a class name or a mistake, must still show.
        let current = current.get();
        if !all.iter().any(|(choice, _)| *choice == current) {
            all.push((current.clone(), current));
        }
        all
    });
    let choose = move |chosen: String| slot.set((!chosen.is_empty()).then(|| chosen.into()));
    view! { <Select label=slot.label() options=all value=current on_select=choose class:edited=move || slot.before().is_some() /> }
}

/// A list, or one text with commas.
fn names(slot: Slot) -> impl IntoView {
    let split = |value: Value| -> Vec<String> {
        match value {
            Value::Array(items) => items.iter().map(value::to_text).collect(),
            text => value::to_text(&text)
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
        }
    };
    let is_list = slot.field.is_some_and(|field| field.shape == Shape::Array);
    let write = move |names: Vec<String>| {
        slot.set((!names.is_empty()).then(|| if is_list { names.into() } else { names.join(",").into() }))
    };
    let placeholder = Signal::derive(move || match (slot.is_mixed(), slot.effective()) {
        (true, _) => MIXED.to_owned(),
        (_, Some(effective)) => slot.in_words(&effective.value),
        _ => "Type a name and press Enter".to_owned(),
    });
    let (list, offered, offer) = offers(slot);
    view! {
        <Chips label=slot.label() items=Signal::derive(move || slot.value().map(split).unwrap_or_default()) on_change=write placeholder list=list.clone() on:focusin=move |_| offer() />
        {list.map(|id| view! { <Suggestions id items=offered /> })}
    }
}

fn acl(slot: Slot) -> impl IntoView {
    let list = Memo::new(move |_| Acl::parse(&slot.text()));
    // Chosen, but with nobody named yet.
    let naming = RwSignal::new(false);
    let kind_of = |acl: &Acl| match acl {
        Acl { everyone: true, .. } => "everyone",
        acl if *acl == Acl::default() => "nobody",
        _ => "named",
    };
    let kind = Memo::new(move |_| match (naming.get(), slot.is_mixed(), slot.is_set()) {
        (true, ..) => "named",
        (_, true, _) => MIXED,
        (_, _, false) => "",
        _ => kind_of(&list.read()),
    });
    let kinds = Signal::derive(move || {
        let unset = unset_title(slot, |value| match kind_of(&Acl::parse(&value::to_text(value))) {
            "named" => value::to_text(value),
            word => word.to_owned(),
        });
        let mut kinds = options(&[
            ("", &unset),
            ("named", "These users and groups"),
            ("everyone", "Everyone"),
            ("nobody", "Nobody"),
        ]);
        kinds.extend(slot.is_mixed().then(|| (MIXED.to_owned(), MIXED.to_owned())));
        kinds
    });
    let write = move |acl: Acl| slot.set(Some(acl.to_string().into()));
    let choose = move |chosen: String| {
        naming.set(chosen == "named");
        match chosen.as_str() {
            "" => slot.set(None),
            "everyone" | "nobody" => write(Acl { everyone: chosen == "everyone", ..Acl::default() }),
            _ => {}
        }
    };
    let side = move |title: &'static str, of: fn(&mut Acl) -> &mut Vec<String>| {
        let change = move |names| {
            let mut acl = Acl { everyone: false, ..list.get_untracked() };
            *of(&mut acl) = names;
            naming.set(acl == Acl::default());
            write(acl);
        };
        let items = Signal::derive(move || of(&mut list.get()).clone());
        view! {
            <div class="labelled">
                <span class="muted">{title}</span>
                <Chips label=format!("{} {}", slot.label(), title.to_lowercase()) items on_change=change separators=&[',', ' '] placeholder="Type a name and press Enter" />
            </div>
        }
    };
    view! {
        <Select label=slot.label() options=kinds value=Signal::derive(move || kind.get().to_owned()) on_select=choose class:edited=move || slot.before().is_some() />
        <Show when=move || kind.get() == "named">{side("Users", |acl| &mut acl.users)} {side("Groups", |acl| &mut acl.groups)}</Show>
    }
}
