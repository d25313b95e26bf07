//! Forms and their labelled controls.

use leptos::prelude::*;

use super::{Prose, unique_id};

#[component]
pub fn Form(#[prop(into)] on_submit: Callback<()>, children: Children) -> impl IntoView {
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        on_submit.run(());
    };
    view! { <form class="stack" on:submit=submit>{children()}</form> }
}

fn labelled(id: &str, label: String, hint: Option<String>, control: AnyView) -> impl IntoView + use<> {
    let hint_id = format!("{id}-hint");
    view! {
        <div class="form-field">
            <label for=id.to_owned()>{label}</label>
            {control}
            <p class="hint" id=hint_id>{hint.map(|text| view! { <Prose text /> })}</p>
        </div>
    }
}

/// Required unless marked `optional`.
#[component]
pub fn TextField(
    #[prop(into)] label: String,
    value: RwSignal<String>,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional, into)] hint: Option<String>,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] optional: bool,
    #[prop(optional)] autofocus: bool,
    /// The id of its [`Suggestions`].
    #[prop(optional)]
    list: Option<String>,
) -> impl IntoView {
    let id = unique_id();
    if autofocus {
        crate::browser::focus_soon(format!("#{id}"));
    }
    let input = view! {
        <input
            class="input"
            id=id.clone()
            type=kind
            min=(kind == "number").then_some(0)
            required=!optional
            autofocus=autofocus
            autocomplete=autocomplete
            list=list
            aria-describedby=format!("{id}-hint")
            bind:value=value
        />
    };
    labelled(&id, label, hint, input.into_any())
}

#[component]
pub fn TextArea(
    #[prop(into)] label: String,
    value: RwSignal<String>,
    #[prop(optional, into)] hint: Option<String>,
    #[prop(optional)] optional: bool,
) -> impl IntoView {
    let id = unique_id();
    let area = view! {
        <textarea class="input" id=id.clone() rows="3" required=!optional aria-describedby=format!("{id}-hint") bind:value=value />
    };
    labelled(&id, label, hint, area.into_any())
}

#[component]
pub fn SelectField(
    #[prop(into)] label: String,
    options: Vec<(String, String)>,
    value: RwSignal<String>,
    #[prop(optional, into)] hint: Option<String>,
) -> impl IntoView {
    let id = unique_id();
    let select = view! { <Select attr:id=id.clone() label=label.clone() options value on_select=move |chosen| value.set(chosen) /> };
    labelled(&id, label, hint, select.into_any())
}

/// A choice among `(value, title)` pairs, without a visible label.
#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_select: Callback<String>,
) -> impl IntoView {
    // A choice that was refused must spring back, though `value` never changed.
    let chosen = Trigger::new();
    let option = move |(own, title): (String, String)| {
        let is_current = {
            let own = own.clone();
            move || {
                chosen.track();
                value.get() == own
            }
        };
        view! { <option value=own prop:selected=is_current>{title}</option> }
    };
    let choose = move |event| {
        on_select.run(event_target_value(&event));
        chosen.notify();
    };
    view! {
        <select class="input" aria-label=label on:change=choose>
            <For each=move || options.get() key=Clone::clone children=option />
        </select>
    }
}

/// What an input with this `id` as its `list` offers while it is typed in, as `(value, title)`.
#[component]
pub fn Suggestions(id: String, #[prop(into)] items: Signal<Vec<(String, String)>>) -> impl IntoView {
    let option = |(value, title): (String, String)| view! { <option value=value>{title}</option> };
    view! { <datalist id=id>{move || items.get().into_iter().map(option).collect_view()}</datalist> }
}
