//! A table of changes.

use leptos::prelude::*;
use queuewright_schema::wire::{ChangeState, ChangeSummary};

use super::StateBadge;
use crate::{
    links,
    ui::{Ago, Badge, Table, Tone},
};

#[component]
pub fn ChangeTable(changes: Vec<ChangeSummary>, #[prop(optional)] with_cluster: bool) -> impl IntoView {
    let row = move |change: ChangeSummary| {
        let approvals = format!("{} of {}", change.approvals.len(), change.approvals_needed);
        let in_review = change.state == ChangeState::InReview;
        view! {
            <tr>
                <td class="wide">
                    <a class="strong" href=links::change(&change.cluster, change.id)>{change.title}</a>
                    <span class="muted">{format!(" #{}", change.id)}</span>
                    {with_cluster.then(|| view! { <span class="muted">{format!(" on {}", change.cluster)}</span> })}
                </td>
                <td>
                    <span class="row nowrap">
                        <StateBadge state=change.state />
                        {change.waiting_for_me.then(|| view! { <Badge tone=Tone::Warning>{if in_review { "Your review" } else { "Yours to apply" }}</Badge> })}
                        {change.overridden.then(|| view! { <Badge tone=Tone::Danger>"Override"</Badge> })}
                    </span>
                </td>
                <td>{change.author}</td>
                <td class:muted=!in_review>{approvals}</td>
                <td class="muted"><Ago time=change.updated_at /></td>
            </tr>
        }
    };
    view! {
        <Table columns=&["Change", "State", "Author", "Approvals", "Updated"]>{changes.into_iter().map(row).collect_view()}</Table>
    }
}
