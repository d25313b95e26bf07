//! The revisions that changed one queue.

use leptos::prelude::*;
use queuewright_schema::wire::QueueRevision;

use crate::{
    api,
    components::Differences,
    links,
    query::paged,
    session,
    ui::{Ago, Empty, icons},
};

pub const HISTORY: &str = "History";

pub fn queue_history(path: &str) -> impl IntoView + use<> {
    let name = session::cluster_name();
    let route = api::of_cluster(&name.read_value(), &format!("/queue-history?limit=20&queue={}", links::encode(path)));
    let entry = move |QueueRevision { revision, differences }: QueueRevision| {
        let href = match revision.change {
            Some(change) => links::change(&name.read_value(), change),
            None => links::revision(&name.read_value(), revision.revision),
        };
        let author = revision.author.map(|author| format!(" by {author}"));
        let approvers =
            (!revision.approvers.is_empty()).then(|| format!(", approved by {}", revision.approvers.join(", ")));
        view! {
            <li>
                <a class="strong" href=href>{revision.title}</a>
                <p class="hint">{format!("Revision {}", revision.revision)}{author}{approvers}" · "<Ago time=revision.created_at /></p>
                <Differences differences />
            </li>
        }
    };
    let list = move |entries: &[QueueRevision]| {
        match entries {
        [] => view! { <Empty icon=icons::LuHistory title="No changes yet" text="Nothing has been changed here since the cluster was first read." /> }.into_any(),
        entries => view! { <ol class="queue-history">{entries.iter().cloned().map(entry).collect_view()}</ol> }.into_any(),
    }
    };
    paged(move || route.clone(), list)
}
