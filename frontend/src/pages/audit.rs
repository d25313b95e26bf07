//! Who did what, and when.

use leptos::prelude::*;
use queuewright_schema::wire::AuditEntry;

use crate::{
    links,
    query::paged,
    ui::{Empty, Page, Table, full_time, icons},
};

#[component]
pub fn AuditPage() -> impl IntoView {
    view! { <Page title="Audit log"><div class="card">{audit_log("/audit".to_owned())}</div></Page> }
}

pub fn audit_log(path: String) -> impl IntoView {
    let row = |entry: AuditEntry| {
        let change = entry.cluster.as_ref().zip(entry.change).map(|(cluster, change)| {
            view! { " "<a href=links::change(cluster, change)>{format!("#{change}")}</a> }
        });
        view! {
            <tr>
                <td class="muted">{full_time(entry.at)}</td>
                <td>
                    {entry.actor.unwrap_or_else(|| "Queuewright".to_owned())}
                    {entry.token.map(|token| view! { <span class="muted">{format!(" with token {token}")}</span> })}
                </td>
                <td><code>{entry.action}</code></td>
                <td>{entry.cluster}{change}</td>
                <td class="wide">{entry.detail}</td>
            </tr>
        }
    };
    paged(
        move || path.clone(),
        move |entries: &[AuditEntry]| {
            match entries {
        [] => view! { <Empty icon=icons::LuScrollText title="Nothing is recorded" text="Everything that people and the console do appears here." /> }.into_any(),
        entries => {
            let rows = entries.iter().cloned().map(row).collect_view();
            view! { <Table columns=&["When", "Who", "What", "Where", "Detail"]>{rows}</Table> }.into_any()
        }
    }
        },
    )
}
