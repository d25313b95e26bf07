//! One revision, compared with any other.

use leptos::prelude::*;
use queuewright_schema::{
    Bundle, Document,
    wire::{self, Revision, RevisionId, RevisionText},
};

use super::history::outcome;
use crate::{
    api, browser,
    components::{Again, Differences, ProposeAgain, text_diff},
    links::{self, Parameter},
    query::Query,
    session,
    ui::{Ago, Badge, Button, Card, Icon, Select, Tone, announce_page, icons},
};

#[component]
pub fn RevisionPage() -> impl IntoView {
    let id = super::id_in_address();
    announce_page(&format!("Revision {id}"));
    view! { <div class="page">{fetch(RevisionId(id)).show(|revision| content(revision.clone()))}</div> }
}

fn fetch(revision: RevisionId) -> Query<RevisionText> {
    let name = session::cluster_name();
    Query::once(move || api::queues_path(&name.read_value(), Some(revision)))
}

fn content(RevisionText { revision, text, tree, documents }: RevisionText) -> impl IntoView {
    let (name, kind, parameter) =
        (session::cluster_name(), session::cluster().get_untracked().scheduler, Parameter::new("against"));
    let (id, parent, file_name) = (revision.revision, revision.parent, kind.scheduler().file_name());
    let against = Memo::new(move |_| parameter.get().and_then(|other| other.parse().ok()).or(parent));
    let all = Query::<wire::Page<Revision>>::once(move || api::of_cluster(&name.read_value(), "/revisions?limit=500"));
    let choices = Signal::derive(move || {
        let page = all.get();
        let others = page.iter().flat_map(|page| &page.items).filter(|other| other.revision != id);
        let choices =
            others.map(|other| (other.revision.to_string(), format!("Against {}: {}", other.revision, other.title)));
        parent.is_none().then(|| (String::new(), "Compare with…".to_owned())).into_iter().chain(choices).collect()
    });
    let bundle = StoredValue::new(Bundle { queues: Document::outlined(kind, text, tree), documents });
    let comparison = move || {
        match against.get() {
        None => view! { <Card title=file_name flush=true>{text_diff("", bundle.read_value().queues.text())}</Card> }.into_any(),
        Some(other) => fetch(other)
            .show(move |other| {
                let old = Bundle { queues: Document::outlined(kind, other.text.as_str(), other.tree.clone()), documents: other.documents.clone() };
                let new = bundle.get_value();
                let (differences, lines) = (new.differences_from(&old), text_diff(old.queues.text(), new.queues.text()));
                view! {
                    <Card title=format!("From revision {} to {id}", other.revision.revision) flush=true><Differences differences /></Card>
                    <Card title=file_name flush=true>{lines}</Card>
                }
            })
            .into_any(),
    }
    };
    let by = super::history::settled_by(revision.origin).unwrap_or("by ");
    let people = [(by, revision.author.clone().unwrap_or_default()), ("approved by ", revision.approvers.join(", "))];
    let people = people
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(part, names)| format!(" · {part}{names}"))
        .collect::<String>();
    view! {
        <header class="page-head">
            <div>
                <h1 tabindex="-1">{format!("Revision {id}: {}", revision.title)}</h1>
                <p class="row muted">
                    {revision.live.then(|| view! { <Badge tone=Tone::Success>"Live"</Badge> })}
                    {outcome(&revision)}
                    {revision.overridden.then(|| view! { <Badge tone=Tone::Danger>"Emergency override"</Badge> })}
                    <span><Ago time=revision.created_at />{people}</span>
                    {revision.change.map(|change| view! { <a href=links::change(&name.read_value(), change)>{format!("Change #{change}")}</a> })}
                </p>
            </div>
            <div class="row">
                <Select
                    label="Compare with"
                    options=choices
                    value=Signal::derive(move || against.get().map(|other| other.to_string()).unwrap_or_default())
                    on_select=move |other| parameter.set(Some(other))
                />
                <Button icon=icons::LuDownload on_press=move || browser::download(file_name, bundle.read_value().queues.text())>"Download"</Button>
                {(!revision.live).then(|| view! {
                    <a class="button" href=links::propose_revision(&name.read_value(), id)><Icon icon=icons::LuPencil />"Open in the editor"</a>
                    <ProposeAgain again=Again::Restore(id) title=format!("Go back to revision {id}") />
                })}
            </div>
        </header>
        {comparison}
    }
}
