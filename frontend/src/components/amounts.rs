//! Amounts of resources: the value bright, its unit dim.

use leptos::prelude::*;
use queuewright_schema::resources::{MEMORY, VCORE, amount_parts};

/// The number and its unit.
pub fn amount_words(resource: &str, amount: Option<i64>) -> (String, &'static str) {
    amount.map_or((String::new(), "–"), |amount| amount_parts(resource, amount))
}

pub fn amount(resource: &str, amount: Option<i64>) -> AnyView {
    let (number, unit) = amount_words(resource, amount);
    draw(number.into_any(), unit.into_any())
}

/// For one that changes in place.
pub fn live_amount(words: ReadSignal<(String, &'static str)>) -> AnyView {
    draw((move || words.read().0.clone()).into_any(), (move || words.read().1).into_any())
}

fn draw(number: AnyView, unit: AnyView) -> AnyView {
    view! { <span class="amount">{number}" "<span class="unit">{unit}</span></span> }.into_any()
}

pub fn resource_title(resource: &str) -> &str {
    match resource {
        MEMORY => "Memory",
        VCORE => "CPU",
        other => other,
    }
}

/// Memory and CPU, then each other type once, in the order given.
pub fn resource_types<'a>(named: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut types = vec![MEMORY.to_owned(), VCORE.to_owned()];
    for name in named {
        if !types.iter().any(|known| known == name) {
            types.push(name.to_owned());
        }
    }
    types
}
