//! Where a job would land, where a user may submit, and what queues get in a cluster of another size: under the live
//! revision and under my draft.

mod answer;
mod examples;
mod job;
mod rules;
mod user;
mod what_if;

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Document, Environment,
    placement::{Job, Placement, Placer},
    wire::{ExampleList, LiveQueues},
};

use self::{answer::Answers, examples::Examples, job::JobFields, rules::Rules, user::UserQueues, what_if::WhatIf};
use crate::{
    api,
    editor::{self, Opening},
    links::{self, Parameter},
    query::{Query, Request, placeholder},
    session,
    ui::{Banner, Button, Card, Page, Table, Tabs, Tone, options},
};

/// One configuration that questions are put to.
#[derive(Clone, Copy)]
struct Side {
    title: &'static str,
    document: Memo<Document>,
    placer: Memo<Placer>,
    /// Of the job in the form, once that has a user.
    placement: Memo<Option<Placement>>,
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Bench {
    job: RwSignal<Job>,
    environment: Memo<Arc<Environment>>,
    live: Side,
    /// Absent while I have no edits.
    draft: Option<Side>,
    /// Which of the two is shown where there is room for one.
    shown: Parameter,
    examples: Query<ExampleList>,
}

impl Bench {
    fn sides(self) -> impl Iterator<Item = Side> {
        [self.live].into_iter().chain(self.draft)
    }

    fn shown(self) -> Side {
        self.draft.filter(|_| self.shown.get().as_deref() != Some("live")).unwrap_or(self.live)
    }

    fn switch(self) -> impl IntoView {
        let tabs = options(&[("live", "Live"), ("draft", "My draft")]);
        let (selected, on_select) = (self.shown.or("draft"), move |side: String| self.shown.set(Some(side)));
        self.draft.map(move |_| view! { <Tabs label="Configuration" segmented=true tabs selected on_select /> })
    }
}

#[component]
pub fn PlacementPage() -> impl IntoView {
    let (cluster, name, me) = (session::cluster(), session::cluster_name(), session::me());
    let revision = Memo::new(move |_| cluster.get().live.as_ref().map(|live| live.revision));
    let (sides, request, again) = (RwSignal::new(None), Request::default(), Trigger::new());
    Effect::new(move |_| {
        again.track();
        revision.get();
        let open = editor::open(name.get_value(), cluster.get_untracked().scheduler, me.name.clone(), None);
        request.run(open, move |Opening { live, draft, .. }| {
            sides.set(Some((live, draft.is_changed().then(|| draft.document().clone()))));
        });
    });
    let content = move || match (sides.get(), request.error.get()) {
        (Some((live, draft)), None) => untrack(|| questions(live, draft)).into_any(),
        (_, error) => placeholder(false, error, again),
    };
    view! {
        <Page title="Placement" intro="Where a job would land and why, who may submit, and what each queue gets. Nothing is submitted.">
            {content}
        </Page>
    }
}

fn questions(live: Document, draft: Option<Document>) -> impl IntoView {
    let (cluster, name, job) = (session::cluster(), session::cluster_name(), job::in_address());
    let environment = Memo::new(move |_| Arc::new(cluster.get().environment.clone()));
    let queues = Query::<LiveQueues>::once(move || api::of_cluster(&name.read_value(), "/queues"));
    let side = move |title, document: Memo<Document>| {
        let placer = Memo::new(move |_| {
            let (document, queues) = (document.get(), queues.get().unwrap_or_default());
            document.kind().placer(document.model(), &environment.get(), &queues.items)
        });
        let placement = Memo::new(move |_| job.with(|job| (!job.user.is_empty()).then(|| placer.read().place(job))));
        Side { title, document, placer, placement }
    };
    let has_errors = draft.as_ref().is_some_and(|draft| {
        draft.check_model(draft.model(), None, &environment.get_untracked()).iter().any(|problem| problem.blocks())
    });
    let bench = Bench {
        job,
        environment,
        live: side("Live", Memo::new(move |_| live.clone())),
        draft: draft.map(|draft| side("My draft", Memo::new(move |_| draft.clone()))),
        shown: Parameter::new("side"),
        examples: Query::once(move || api::of_cluster(&name.read_value(), "/examples")),
    };
    let parameter = Parameter::new("tab");
    let tab = parameter.or("job");
    let panel = move || match tab.get().as_str() {
        "user" => view! { <UserQueues bench /> }.into_any(),
        "size" => view! { <WhatIf bench /> }.into_any(),
        _ => view! {
            <div class="placement">
                <Rules bench />
                <Card title="Where would this job go?">
                    <div class="stack">
                        <JobFields bench whole=true />
                        <Answers bench />
                    </div>
                </Card>
            </div>
            <Examples bench />
        }
        .into_any(),
    };
    view! {
        {has_errors.then(|| view! { <Banner tone=Tone::Warning>"Your draft has errors, so the scheduler would not run it as it is."</Banner> })}
        <PlacementTabs selected=tab on_question=move |tab| parameter.set(Some(tab)) />
        {panel}
    }
}

/// The section's tabs. The constraints have a page of their own.
#[component]
pub fn PlacementTabs(
    #[prop(into)] selected: Signal<String>,
    #[prop(into)] on_question: Callback<String>,
) -> impl IntoView {
    let (name, go) = (session::cluster_name(), links::navigator());
    let tabs = options(&[
        ("job", "A job"),
        ("user", "A user's queues"),
        ("size", "Another cluster size"),
        ("constraints", "Constraints"),
    ]);
    let on_select = move |tab: String| match tab.as_str() {
        "constraints" => go.run(links::constraints(&name.read_value())),
        _ => on_question.run(tab),
    };
    view! { <Tabs label="Question" tabs selected on_select /> }
}

/// A table whose rows are drawn a portion at a time, so that thousands do not stall the page.
fn long_table(
    columns: &'static [&'static str],
    rows: usize,
    draw: impl Fn(usize) -> AnyView + Send + Sync + Clone + 'static,
) -> AnyView {
    const PORTION: usize = 100;
    let shown = RwSignal::new(PORTION);
    let more = move || {
        let left = rows.saturating_sub(shown.get());
        let on_press = move || *shown.write() += PORTION * 4;
        (left > 0).then(|| view! { <div class="pager"><Button small=true on_press>{format!("Show more ({left} left)")}</Button></div> })
    };
    view! {
        <Table columns><For each=move || 0..shown.get().min(rows) key=|index| *index children=draw /></Table>
        {more}
    }
    .into_any()
}
