//! The change's impact, kept current while it is open.

use leptos::prelude::*;
use queuewright_schema::wire::{ChangeId, Impact};

use crate::{
    components::Consequences,
    query::{AT_REST, Query},
    ui::{Ago, Card},
};

#[component]
pub fn ImpactCard(id: ChangeId, open: bool) -> impl IntoView {
    let query = Query::<Impact>::polled(move || format!("/changes/{id}/impact"), move |_| open.then_some(AT_REST));
    // Redrawn only when they differ, so that what was unfolded stays so.
    let consequences = Memo::new(move |_| query.get().map(|impact| impact.consequences.clone()).unwrap_or_default());
    let age = move || {
        let seen_at = query.get().filter(|_| open)?.seen_at;
        Some(match seen_at {
            Some(time) => view! { <span class="hint">"Running work as seen "<Ago time /></span> }.into_any(),
            None => view! { <span class="hint">"Running work is not known"</span> }.into_any(),
        })
    };
    view! {
        <Card title="Impact" flush=true actions=move || age>
            {query.show_once(move |_| move || view! { <Consequences consequences=consequences.get() /> })}
        </Card>
    }
}
