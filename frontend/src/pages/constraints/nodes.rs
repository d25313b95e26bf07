//! The live cluster's nodes that meet a constraint, and why the others do not.

use leptos::prelude::*;
use queuewright_schema::{
    constraints::{Answer, Application, Constraint, Verdict, judge},
    wire::Nodes,
};

use crate::{
    api,
    query::{AT_REST, IN_MOTION, Query},
    session,
    ui::{Ago, Badge, Banner, Card, Prose, Select, Skeleton, Tone, count, in_portions, options},
};

const ANSWERS: [(Answer, &str, Tone); 3] = [
    (Answer::Yes, "Yes", Tone::Success),
    (Answer::No, "No", Tone::Danger),
    (Answer::Unknown, "Unknown", Tone::Neutral),
];

#[component]
pub fn NodesCard(constraint: Memo<Option<Constraint>>) -> impl IntoView {
    let name = session::cluster_name();
    let pause = |nodes: &Nodes| Some(if nodes.reading.refreshing { IN_MOTION } else { AT_REST * 3 });
    let query = Query::<Nodes>::polled(move || api::of_cluster(&name.read_value(), "/nodes"), pause);
    let application = RwSignal::new("new".to_owned());
    let items = Memo::new(move |_| {
        query.get().filter(|nodes| nodes.reading.seen_at.is_some()).map(|nodes| nodes.items.clone())
    });
    let verdicts = Memo::new(move |_| {
        let application = if application.get() == "new" { Application::New } else { Application::Running };
        Some(judge(&constraint.get()?, &items.get()?, application))
    });
    let actions = move || {
        let seen =
            move || query.get()?.reading.seen_at.map(|time| view! { <span class="muted">"Seen "<Ago time /></span> });
        let options = options(&[("new", "For a new application"), ("running", "For a running application")]);
        view! { {seen} <Select label="Application" options value=application on_select=move |chosen| application.set(chosen) /> }
    };
    let problem =
        Memo::new(move |_| query.error().map(|error| error.message).or_else(|| query.get()?.reading.problem.clone()));
    view! {
        <Card title="Nodes that satisfy it" actions>
            {move || problem.get().map(|text| view! { <Banner tone=Tone::Neutral><Prose text /></Banner> })}
            {move || match verdicts.get() {
                Some(verdicts) => answers(&verdicts).into_any(),
                None if problem.get().is_some() => ().into_any(),
                None if items.get().is_some() => view! { <p class="muted">"There is no constraint to test yet."</p> }.into_any(),
                None => view! { <Skeleton /> }.into_any(),
            }}
        </Card>
    }
}

fn answers(verdicts: &[Verdict]) -> impl IntoView + use<> {
    let groups = ANSWERS.map(|(answer, word, tone)| {
        (verdicts.iter().filter(|verdict| verdict.answer == answer).cloned().collect::<Vec<_>>(), word, tone)
    });
    let summary = format!(
        "{} of {}, {} unknown. Free resources and the queue's limits are not considered.",
        groups[0].0.len(),
        count(verdicts.len(), "node"),
        groups[2].0.len()
    );
    let group = |(verdicts, word, tone): (Vec<Verdict>, &'static str, Tone)| {
        in_portions(verdicts, 10, move |verdict| {
            let reasons =
                verdict.reasons.iter().map(|text| view! { <p><Prose text=text.clone() /></p> }).collect_view();
            view! {
                <div class="constraint-node" role="group" aria-label=verdict.node.clone()>
                    <span class="path">{verdict.node.clone()}</span>
                    <span><Badge tone>{word}</Badge></span>
                    <div>{reasons}</div>
                </div>
            }
        })
    };
    view! { <p>{summary}</p><div>{groups.map(group).collect_view()}</div> }
}
