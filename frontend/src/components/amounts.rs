//! Amounts of resources: the value bright, its unit dim.

use leptos::prelude::*;
use queuewright_schema::resources::{MEMORY, VCORE, amount_parts};

pub fn amount(resource: &str, amount: Option<i64>) -> AnyView {
    let (number, unit) = amount.map_or((String::new(), "–"), |amount| amount_parts(resource, amount));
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
