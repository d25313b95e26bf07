//! What each queue would be guaranteed and capped at in a cluster of another size.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Environment, Resources,
    placement::{Fit, QueueAtSize, at_size},
    resources::{MEMORY, VCORE, amount_text},
};

use super::{
    Bench,
    job::{field, filled},
    long_table,
};
use crate::{
    components::memory_and_cores,
    links::Parameter,
    ui::{Badge, Banner, Card, Empty, Tone, count, icons},
};

/// Each resource that is asked for, and how much of it one typed unit is.
const UNITS: [(&str, f64); 2] = [(MEMORY, 1_073_741_824.0), (VCORE, 1000.0)];

/// Two fields for memory and cores, on top of `usual`. The amounts are an error if a field holds no number.
fn amounts(
    names: [&'static str; 2],
    labels: [&'static str; 2],
    usual: Resources,
) -> (Vec<AnyView>, Memo<Result<Resources, String>>) {
    let typed = names
        .map(Parameter::new)
        .map(|parameter| (parameter, RwSignal::new(untrack(|| parameter.get()).unwrap_or_default())));
    let fields = (0..2).map(|index| {
        let ((parameter, text), (resource, unit)) = (typed[index], UNITS[index]);
        let placeholder = usual.get(resource).map(|amount| format!("{:.0}", *amount as f64 / unit)).unwrap_or_default();
        field(labels[index].to_owned(), placeholder, text.into(), move |value| {
            parameter.set(filled(&value));
            text.set(value);
        })
    });
    let fields = fields.collect();
    let amounts = Memo::new(move |_| {
        let mut amounts = usual.clone();
        for (((_, text), (resource, unit)), label) in typed.into_iter().zip(UNITS).zip(labels) {
            if let Some(text) = filled(text.read().trim()) {
                let number = text.parse::<f64>().ok().filter(|number| (0.0..=1e9).contains(number));
                let number =
                    number.ok_or_else(|| format!("{label} must be a number from 0 to a billion, such as 64."))?;
                amounts.insert(resource.to_owned(), (number * unit) as i64);
            }
        }
        Ok(amounts)
    });
    (fields, amounts)
}

#[component]
pub(super) fn WhatIf(bench: Bench) -> impl IntoView {
    let today = bench.environment.get_untracked().size.clone();
    let one_of_each = UNITS.iter().map(|(resource, unit)| ((*resource).to_owned(), *unit as i64)).collect();
    let (size_fields, size) =
        amounts(["memory", "cores"], ["Cluster memory in GiB", "Cluster cores"], today.clone().unwrap_or_default());
    let (job_fields, container) =
        amounts(["job-memory", "job-cores"], ["GiB to start a job", "Cores to start a job"], one_of_each);
    let content = move || {
        let (size, container) = match (size.get(), container.get()) {
            (Ok(size), Ok(container)) => (size, container),
            (Err(fault), _) | (_, Err(fault)) => {
                return view! { <div class="table-lead"><Banner tone=Tone::Danger>{fault}</Banner></div> }.into_any();
            }
        };
        if UNITS.iter().any(|(resource, _)| !size.contains_key(*resource)) {
            return view! { <Empty icon=icons::LuScaling title="Give a size" text="Enter both memory and cores. No scheduler has told this cluster's own size." /> }.into_any();
        }
        let document = bench.shown().document.get();
        let at = |size: &Resources| {
            let environment = Environment { size: Some(size.clone()), ..Environment::clone(&bench.environment.get()) };
            at_size(&document, &environment, &container)
        };
        let before = today.as_ref().filter(|today| **today != size).map(at).unwrap_or_default();
        let mut before = before.into_iter();
        let mut queues: Vec<_> = at(&size).into_iter().map(|queue| (queue, before.next())).collect();
        queues.sort_by_key(|(queue, _)| (!is_too_small(queue), queue.fit == Fit::Fits));
        let (banner, rows, queues) = (summary(&size, &queues), queues.len(), Arc::new(queues));
        let draw = move |index: usize| {
            let (queue, before) = &queues[index];
            row(document.model()[queue.node].path.to_string(), queue, before.as_ref())
        };
        view! {
            <div class="table-lead">{banner}</div>
            {long_table(&["Queue", "Guaranteed", "Maximum", "Starting a job"], rows, draw)}
        }
        .into_any()
    };
    view! {
        <Card title="What if the cluster had another size?" flush=true actions=move || bench.switch()>
            <div class="table-lead job-fields">{size_fields} {job_fields}</div>
            {content}
        </Card>
    }
}

fn is_too_small(queue: &QueueAtSize) -> bool {
    matches!(queue.fit, Fit::TooSmall(_))
}

fn summary(size: &Resources, queues: &[(QueueAtSize, Option<QueueAtSize>)]) -> AnyView {
    let small = queues.iter().filter(|(queue, _)| is_too_small(queue));
    let already = small.clone().filter(|(_, before)| before.as_ref().is_some_and(is_too_small)).count();
    let [memory, cores] = UNITS.map(|(resource, _)| amount_text(resource, size[resource]));
    let (tone, outcome) = match (small.count(), already) {
        (0, _) => (Tone::Success, "a job can start in every queue".to_owned()),
        (small, 0) => (Tone::Warning, format!("{} would be too small to start a job", count(small, "queue"))),
        (small, _) => (
            Tone::Warning,
            format!("{} would be too small to start a job, against {already} today", count(small, "queue")),
        ),
    };
    view! { <Banner tone>{format!("With {memory} and {cores}, {outcome}.")}</Banner> }.into_any()
}

fn row(path: String, queue: &QueueAtSize, before: Option<&QueueAtSize>) -> AnyView {
    let cell = |of: fn(&QueueAtSize) -> &Resources| {
        let today = before.map(of).filter(|today| *today != of(queue)).map(memory_and_cores);
        let now = memory_and_cores(of(queue));
        view! { <td>{now}{today.map(|today| view! { <div class="today small">"today "{today}</div> })}</td> }.into_any()
    };
    let (guaranteed, max) = (cell(|queue| &queue.share.guaranteed), cell(|queue| &queue.share.max));
    let verdict = match queue.fit.clone() {
        Fit::Fits => None,
        Fit::Borrows(reason) => Some((Tone::Warning, "only when others leave room", reason)),
        Fit::TooSmall(reason) => Some((Tone::Danger, "too small", reason)),
    };
    view! {
        <tr>
            <td class="path">{path}</td>
            {guaranteed}
            {max}
            <td class="wide">{verdict.map(|(tone, word, reason)| view! { <Badge tone>{word}</Badge>" "<span class="muted">{reason}</span> })}</td>
        </tr>
    }
    .into_any()
}
