//! A cluster's placement constraints: the library, and one of its entries to read or to change.

mod builder;
mod detail;
mod fetch;
mod form;
mod history;
mod list;
mod nodes;

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Document,
    constraints::{Entry, Library, Subject},
    wire::{Change, Constraints, RevisionId, RevisionText},
};

use self::{detail::Detail, form::ConstraintForm, history::History, list::List};
use super::placement::PlacementTabs;
use crate::{
    api,
    links::{self, Parameter},
    query::Query,
    session,
    ui::{Banner, Button, Empty, Page, Tone, full_time, icons},
};

const INTRO: &str = "No scheduler lets an admin set a placement constraint: applications carry them. Queuewright \
    keeps the approved ones and explains them. Nothing here holds until a submitter fetches it.";

/// The revision that is shown.
struct Shelf {
    revision: RevisionId,
    library: Library,
    queues: Document,
}

/// What the form starts from. An empty key is that of a new entry.
#[derive(Clone)]
struct Editing {
    subject: Subject,
    /// Null to propose its removal.
    entry: Option<Entry>,
    /// The open change that gets a new version.
    change: Option<Arc<Change>>,
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Desk {
    shelf: StoredValue<Shelf>,
    /// A constraint's name, or `@` and the path of a queue.
    chosen: Parameter,
    editing: RwSignal<Option<Editing>>,
    at: Parameter,
}

impl Desk {
    /// The entry in the address, or else the first.
    fn selected(self) -> Option<Subject> {
        let library = &self.shelf.read_value().library;
        let named = |key: String| match key.strip_prefix('@') {
            Some(path) => Subject::Queue(path.to_owned()),
            None => Subject::Named(key),
        };
        let chosen = self.chosen.get().map(named).filter(|subject| library.get(subject).is_some());
        chosen.or_else(|| library.subjects().next())
    }

    fn select(self, subject: &Subject) {
        self.editing.set(None);
        self.chosen.set(Some(match subject {
            Subject::Named(name) => name.clone(),
            Subject::Queue(path) => format!("@{path}"),
        }));
    }

    fn edit(self, subject: Subject, entry: Option<Entry>) {
        self.at.set(None);
        self.editing.set(Some(Editing { subject, entry, change: None }));
    }
}

#[component]
pub fn ConstraintsPage() -> impl IntoView {
    let (cluster, name) = (session::cluster(), session::cluster_name());
    let (chosen, at, editing) = (Parameter::new("constraint"), Parameter::new("at"), RwSignal::new(None));
    let time = Memo::new(move |_| at.get());
    let current = Query::<Constraints>::once(move || {
        let at = time.get().map(|time| format!("?at={}", links::encode(&time)));
        api::of_cluster(&name.read_value(), &format!("/constraints{}", at.unwrap_or_default()))
    });
    // A form in use keeps its base. The server merges what is submitted.
    let live = Memo::new(move |_| {
        cluster.get().live.as_ref().filter(|_| editing.with(Option::is_none)).map(|live| live.revision)
    });
    Effect::watch(move || live.get(), move |live, _, _| live.map(|_| current.refresh()), false);
    resume_change(editing);

    let content = move |current: &Constraints| {
        let path = api::queues_path(&name.read_value(), Some(current.revision));
        Query::<RevisionText>::once(move || path.clone()).show(move |text| {
            let queues = Document::outlined(cluster.get_untracked().scheduler, text.text.as_str(), text.tree.clone());
            let shelf = Shelf { revision: text.revision.revision, library: text.documents.constraints(), queues };
            library(Desk { shelf: StoredValue::new(shelf), chosen, editing, at })
        })
    };
    let go = links::navigator();
    let leave = move |tab: String| go.run(format!("{}?tab={tab}", links::section(&name.read_value(), "placement")));
    view! {
        <Page title="Placement" intro="Which nodes an application's containers may go to.">
            <PlacementTabs selected="constraints".to_owned() on_question=leave />
            <p class="muted">{INTRO}</p>
            {move || match current.error().filter(|_| time.get().is_some()) {
                Some(error) => view! { <Banner tone=Tone::Warning>{error.message}</Banner> }.into_any(),
                None => current.show(content).into_any(),
            }}
            <History at />
        </Page>
    }
}

/// Opens the form on the change in the address, if there is one.
fn resume_change(editing: RwSignal<Option<Editing>>) {
    let Some(id) = untrack(|| Parameter::new("change").get()) else { return };
    let query = Query::<Change>::once(move || format!("/changes/{}", links::encode(&id)));
    Effect::new(move |_| {
        let change = query.get()?;
        let (subject, entry) = change.constraints.iter().next()?;
        editing.set(Some(Editing { subject, entry: entry.cloned(), change: Some(change.clone()) }));
        Some(())
    });
}

fn library(desk: Desk) -> impl IntoView {
    let selected = Memo::new(move |_| desk.selected());
    let past = move || {
        let text = format!(
            "Revision {} was current on {}.",
            desk.shelf.read_value().revision,
            full_time(desk.at.get()?.parse().ok()?)
        );
        Some(view! { <Banner tone=Tone::Info>{text}</Banner> })
    };
    view! {
        {past}
        <div class="constraints">
            <List desk selected />
            {move || match desk.editing.get() {
                Some(editing) => untrack(|| view! { <ConstraintForm desk editing /> }.into_any()),
                None => selected.get().map_or_else(|| nothing_yet(desk), |subject| view! { <Detail desk subject /> }.into_any()),
            }}
        </div>
    }
}

fn nothing_yet(desk: Desk) -> AnyView {
    let add = move || desk.edit(Subject::Named(String::new()), Some(Entry::default()));
    view! {
        <div class="card">
            <Empty icon=icons::LuWaypoints title="No constraints" text="Keep one here, such as “at most one broker on a node”, and submitters can fetch it by name.">
                <Button icon=icons::LuPlus refusal=form::refusal() on_press=add>"New constraint"</Button>
            </Empty>
        </div>
    }
    .into_any()
}
