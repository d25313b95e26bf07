//! The frames that pages are made of.

use leptos::{ev::KeyboardEvent, prelude::*};

use super::aria;
use crate::browser;

/// Names the browser's tab, and moves the focus so that a screen reader announces the page.
pub fn announce_page(title: &str) {
    document().set_title(&format!("{title} · Queuewright"));
    browser::focus_soon("h1");
}

#[component]
pub fn Page(
    #[prop(into)] title: String,
    #[prop(optional, into)] intro: Option<String>,
    #[prop(optional, into)] actions: Option<ViewFnOnce>,
    #[prop(optional)] narrow: bool,
    children: Children,
) -> impl IntoView {
    announce_page(&title);
    view! {
        <div class="page" class:narrow=narrow>
            <header class="page-head">
                <div>
                    <h1 tabindex="-1">{title}</h1>
                    {intro.map(|text| view! { <p class="muted"><super::Prose text /></p> })}
                </div>
                <div class="row">{actions.map(ViewFnOnce::run)}</div>
            </header>
            {children()}
        </div>
    }
}

#[component]
pub fn Card(
    #[prop(into)] title: String,
    #[prop(optional, into)] actions: Option<ViewFnOnce>,
    /// For tables and lists, which run to the card's edges.
    #[prop(optional)]
    flush: bool,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="card" aria-label=title.clone()>
            <header class="card-head">
                <h2>{title.clone()}</h2>
                <div class="row">{actions.map(ViewFnOnce::run)}</div>
            </header>
            <div class="card-body" class:flush=flush>{children()}</div>
        </section>
    }
}

#[component]
pub fn Table(columns: &'static [&'static str], children: Children) -> impl IntoView {
    // A column of buttons has no visible heading.
    let heading = |title: &&'static str| view! { <th scope="col"><span class:visually-hidden=*title == "Actions">{*title}</span></th> };
    view! {
        <div class="table-scroll">
            <table class="table">
                <thead><tr>{columns.iter().map(heading).collect_view()}</tr></thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}

/// A term and its value, inside a `<dl class="facts">`.
#[component]
pub fn Fact(#[prop(into)] term: String, children: Children) -> impl IntoView {
    view! { <div><dt>{term}</dt><dd>{children()}</dd></div> }
}

/// One choice among a few, as `(value, title)`.
#[component]
pub fn Tabs(
    label: &'static str,
    tabs: Vec<(String, String)>,
    #[prop(into)] selected: Signal<String>,
    #[prop(into)] on_select: Callback<String>,
    /// Drawn as a compact switch rather than underlined.
    #[prop(optional)]
    segmented: bool,
    /// What to show after a tab's title.
    #[prop(optional, into)]
    mark: Option<Callback<String, AnyView>>,
) -> impl IntoView {
    let values: Vec<String> = tabs.iter().map(|(value, _)| value.clone()).collect();
    let on_key = move |event: KeyboardEvent| {
        let at = values.iter().position(|value| *value == selected.get()).unwrap_or(0);
        let next = match event.key().as_str() {
            "ArrowRight" => at + 1,
            "ArrowLeft" => at + values.len() - 1,
            _ => return,
        };
        on_select.run(values[next % values.len()].clone());
        browser::focus_soon(format!("[role=tablist][aria-label='{label}'] [aria-selected=true]"));
    };
    let tab = move |(value, title): (String, String)| {
        let value = StoredValue::new(value);
        let is_selected = move || value.with_value(|value| *value == selected.get());
        view! {
            <button
                type="button"
                role="tab"
                aria-selected=move || aria(is_selected())
                tabindex=move || if is_selected() { 0 } else { -1 }
                on:click=move |_| on_select.run(value.get_value())
            >
                {title}
                {mark.map(|mark| move || mark.run(value.get_value()))}
            </button>
        }
    };
    view! {
        <div role="tablist" aria-label=label class=if segmented { "segmented" } else { "tabs" } on:keydown=on_key>
            {tabs.into_iter().map(tab).collect_view()}
        </div>
    }
}

/// Owned `(value, title)` pairs, for [`Tabs`] and selects.
pub fn options(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(value, title)| ((*value).to_owned(), (*title).to_owned())).collect()
}
