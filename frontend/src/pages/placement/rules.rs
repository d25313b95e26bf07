//! The rules in order, each with what it did to the job in the form.

use leptos::prelude::*;
use queuewright_schema::placement::RuleSummary;

use super::{Bench, Side, answer::outcome_badge, long_table};
use crate::{
    links, session,
    ui::{Banner, Card, Prose, Tone},
};

#[component]
pub(super) fn Rules(bench: Bench) -> impl IntoView {
    let settings = links::queue(&session::cluster_name().read_value(), "");
    let actions = move || view! { {bench.switch()} <a class="button small" href=settings>"Edit"</a> };
    let content = move || {
        let side = bench.shown();
        let placer = side.placer.get();
        let rules = StoredValue::new(placer.rules());
        let count = rules.read_value().len();
        let draw = move |index: usize| row(side, index + 1, rules.read_value()[index].clone());
        view! {
            {(count > 0).then(|| long_table(&["#", "Rule", "Places in", "This job"], count, draw))}
            <div class="rule-notes">
                {placer.blind_spot().map(|text| view! { <Banner tone=Tone::Warning><Prose text /></Banner> })}
                {(count == 0).then(|| view! { <p>"There are no rules."</p> })}
                {placer.notes().into_iter().map(|text| view! { <p class="muted small"><Prose text /></p> }).collect_view()}
            </div>
        }
    };
    view! { <Card title="Rules, in order" flush=true actions>{content}</Card> }
}

fn row(side: Side, number: usize, rule: RuleSummary) -> AnyView {
    let outcome = move || {
        let placement = side.placement.read();
        placement.as_ref()?.steps.iter().find(|step| step.rule == Some(number)).map(|step| outcome_badge(step.outcome))
    };
    let RuleSummary { title, applies_to, target, creates, otherwise } = rule;
    let remarks = creates
        .then(|| "may create it".to_owned())
        .into_iter()
        .chain(otherwise.map(|fate| format!("failing that: {fate}")));
    let remarks = remarks.collect::<Vec<_>>().join("; ");
    view! {
        <tr>
            <td class="muted">{number}</td>
            <td class="wraps"><div class="path">{title}</div><div class="muted small">"for "<Prose text=applies_to /></div></td>
            <td class="wraps"><div class="path">{target}</div><div class="muted small">{remarks}</div></td>
            <td>{outcome}</td>
        </tr>
    }
    .into_any()
}
