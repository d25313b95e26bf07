//! A list of short names, edited as chips.

use leptos::{ev::KeyboardEvent, prelude::*};
use web_sys::HtmlInputElement;

use super::{Icon, icons};

#[component]
pub fn Chips(
    #[prop(into)] label: String,
    #[prop(into)] items: Signal<Vec<String>>,
    #[prop(into)] on_change: Callback<Vec<String>>,
    #[prop(optional, into)] placeholder: Signal<String>,
    /// What ends a name, besides Enter.
    #[prop(default = &[','])]
    separators: &'static [char],
    /// The id of its [`Suggestions`](super::Suggestions).
    #[prop(default = None)]
    list: Option<String>,
) -> impl IntoView {
    let take = move |input: HtmlInputElement| {
        let typed = input.value();
        input.set_value("");
        let mut all = items.get_untracked();
        let before = all.len();
        for name in typed.split(separators).map(str::trim).filter(|name| !name.is_empty()) {
            if !all.iter().any(|known| known == name) {
                all.push(name.to_owned());
            }
        }
        if all.len() > before {
            on_change.run(all);
        }
    };
    let remove = move |index: usize| {
        let mut all = items.get_untracked();
        all.remove(index);
        on_change.run(all);
    };
    let on_key = move |event: KeyboardEvent| {
        let (input, key) = (event_target::<HtmlInputElement>(&event), event.key());
        if key == "Enter" || (key.len() == 1 && key.starts_with(separators)) {
            event.prevent_default();
            take(input);
        } else if key == "Backspace" && input.value().is_empty() && !event.repeat() {
            items.get_untracked().len().checked_sub(1).map(remove);
        }
    };
    let chip = move |(index, name): (usize, String)| {
        view! {
            <span class="chip">
                {name.clone()}
                <button type="button" aria-label=format!("Remove {name}") on:click=move |_| remove(index)>
                    <Icon icon=icons::LuX />
                </button>
            </span>
        }
    };
    view! {
        <div class="input chips">
            <For each=move || items.get().into_iter().enumerate() key=Clone::clone children=chip />
            <input
                aria-label=label
                placeholder=move || items.with(Vec::is_empty).then(|| placeholder.get())
                list=list
                spellcheck="false"
                on:keydown=on_key
                on:change=move |event| take(event_target(&event))
            />
        </div>
    }
}
