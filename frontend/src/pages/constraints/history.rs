//! The revisions that altered the library, and a way to see it as it was.

use leptos::prelude::*;
use queuewright_schema::wire::{ConstraintRevision, Timestamp};

use crate::{
    api,
    components::Differences,
    links::{self, Parameter},
    query::paged,
    session,
    ui::{Button, Card, MomentField, full_time},
};

#[component]
pub fn History(at: Parameter) -> impl IntoView {
    let name = session::cluster_name();
    let entry = move |ConstraintRevision { revision, differences }: ConstraintRevision| {
        view! {
            <p class="row constraint-revision">
                <a class="strong" href=links::revision(&name.read_value(), revision.revision)>{format!("Revision {}: {}", revision.revision, revision.title)}</a>
                <span class="muted">{format!("current from {}", full_time(revision.created_at))}</span>
            </p>
            <Differences differences brief=true />
        }
    };
    let entries = move |revisions: &[ConstraintRevision]| match revisions {
        [] => view! { <p class="muted padded">"No revision has altered a constraint."</p> }.into_any(),
        revisions => revisions.iter().cloned().map(entry).collect_view().into_any(),
    };
    let is_past = Memo::new(move |_| at.get().is_some());
    let returned = Memo::new(move |before: Option<&u32>| before.copied().unwrap_or(0) + u32::from(!is_past.get()));
    // Made afresh, and so emptied, when the page returns to the present.
    let field = move || {
        returned.get();
        let value = RwSignal::<Option<Timestamp>>::new(untrack(|| at.get()).and_then(|time| time.parse().ok()));
        Effect::watch(move || value.get(), move |time, _, _| at.set(time.map(|time| time.to_string())), false);
        untrack(|| view! { <MomentField label="Show the library as of" hint="In your time zone." value /> })
    };
    view! {
        <Card title="History" flush=true>
            <div class="row constraint-moment">
                {field}
                <Show when=move || is_past.get()><Button on_press=move || at.set(None)>"Back to now"</Button></Show>
            </div>
            {paged(move || api::of_cluster(&name.read_value(), "/constraint-history?limit=10"), entries)}
        </Card>
    }
}
