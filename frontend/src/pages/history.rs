//! A cluster's revisions, and who did what.

use leptos::prelude::*;
use queuewright_schema::wire::{Origin, Revision};

use super::audit::audit_log;
use crate::{
    api,
    components::VerificationBadge,
    links::{self, Parameter},
    query::paged,
    session,
    ui::{Ago, Badge, Empty, Page, Table, Tabs, Tone, icons, options},
};

#[component]
pub fn HistoryPage() -> impl IntoView {
    let (name, parameter) = (session::cluster_name(), Parameter::new("show"));
    let show = parameter.or("revisions");
    let revisions = move |revisions: &[Revision]| {
        match revisions {
        [] => view! { <Empty icon=icons::LuHistory title="No revisions yet" text="The cluster's configuration becomes the first revision once it can be read." /> }.into_any(),
        revisions => {
            let rows = revisions.iter().cloned().map(|revision| row(&name.read_value(), revision)).collect_view();
            view! { <Table columns=&["Revision", "Title", "Author", "Approved by", "Outcome", "When"]>{rows}</Table> }.into_any()
        }
    }
    };
    view! {
        <Page title="History">
            <div class="card">
                <Tabs
                    label="History to show"
                    tabs=options(&[("revisions", "Revisions"), ("audit", "Audit log")])
                    selected=show
                    on_select=move |chosen| parameter.set(Some(chosen))
                />
                {move || match show.get().as_str() {
                    "audit" => audit_log(api::of_cluster(&name.read_value(), "/audit")).into_any(),
                    _ => paged(move || api::of_cluster(&name.read_value(), "/revisions"), revisions).into_any(),
                }}
            </div>
        </Page>
    }
}

/// Who made an outside edit is not known; its revision names the approver who settled it.
pub fn settled_by(origin: Origin) -> Option<&'static str> {
    match origin {
        Origin::Adopted => Some("adopted by "),
        Origin::Discarded => Some("reverted by "),
        _ => None,
    }
}

fn row(cluster: &str, revision: Revision) -> impl IntoView + use<> {
    let (href, outcome) = (links::revision(cluster, revision.revision), outcome(&revision));
    let author = revision.author.map(|name| format!("{}{name}", settled_by(revision.origin).unwrap_or_default()));
    let change = revision
        .change
        .map(|change| view! { " "<a class="muted" href=links::change(cluster, change)>{format!("#{change}")}</a> });
    view! {
        <tr>
            <td><span class="row nowrap">{revision.revision.to_string()}{revision.live.then(|| view! { <Badge tone=Tone::Success>"Live"</Badge> })}</span></td>
            <td class="wide"><a class="strong" href=href>{revision.title}</a>{change}</td>
            <td>{author.unwrap_or_else(|| "–".to_owned())}</td>
            <td>
                {if revision.approvers.is_empty() && !revision.overridden { "–".to_owned() } else { revision.approvers.join(", ") }}
                {revision.overridden.then(|| view! { " "<Badge tone=Tone::Danger>"Emergency override"</Badge> })}
            </td>
            <td>{outcome}</td>
            <td class="muted"><Ago time=revision.created_at /></td>
        </tr>
    }
}

pub fn outcome(revision: &Revision) -> AnyView {
    let (word, tone) = match (revision.origin, revision.verification) {
        (Origin::Applied, Some(verification)) => return view! { <VerificationBadge verification /> }.into_any(),
        (Origin::Applied, None) => ("Applied", Tone::Neutral),
        (Origin::Imported, _) => ("Imported", Tone::Neutral),
        (Origin::Adopted, _) => ("Outside edit, adopted", Tone::Warning),
        (Origin::Reformatted, _) => ("Reformatted outside", Tone::Neutral),
        (Origin::Discarded, _) => ("Outside edit, reverted", Tone::Warning),
    };
    view! { <Badge tone>{word}</Badge> }.into_any()
}
