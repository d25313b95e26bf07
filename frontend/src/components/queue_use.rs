//! What a queue has used and waited for, against its guarantee and its maximum.

use leptos::prelude::*;
use queuewright_schema::{
    DifferenceKind, Document, Share,
    resources::amount_text,
    wire::{Change, QueueUse, Timestamp, UseStep},
};

use super::{resource_title, resource_types};
use crate::{
    api, browser, links,
    query::Query,
    session,
    ui::{Card, Select, full_time, options, percent},
};

const RANGES: &[(&str, &str)] =
    &[("1", "Last day"), ("7", "Last week"), ("30", "Last 30 days"), ("90", "Last 90 days")];
const MOST_ON_A_CHANGE: usize = 4;
/// A limit that is more than this many times the highest use is named but not drawn, or it would flatten the bars.
const HIGHEST_LINE: i64 = 10;

/// A choice that holds from queue to queue.
fn remembered(key: &'static str, default: &str) -> RwSignal<String> {
    let choice = RwSignal::new(browser::recall(key).unwrap_or_else(|| default.to_owned()));
    Effect::watch(move || choice.get(), move |chosen, _, _| browser::remember(key, Some(chosen)), false);
    choice
}

/// For the edited queues whose guarantee or maximum an open change moves.
pub fn use_of_edited_queues(change: &Change) -> impl IntoView + use<> {
    let cluster = session::cluster().get_untracked();
    let mut edited: Vec<_> =
        change.differences.iter().filter(|edit| edit.kind == DifferenceKind::Changed).map(|edit| &edit.queue).collect();
    edited.dedup();
    edited.retain(|queue| !queue.is_empty());
    if !cluster.target.confirms || !change.summary.state.is_open() || edited.is_empty() {
        return None;
    }
    let [before, after] = [&change.base_text, &change.text].map(|text| {
        let document = Document::parse(change.scheduler, text.as_str());
        let shares = document.scheduler().shares(document.model(), &cluster.environment);
        move |queue: &str| shares.get(document.model().find(queue)?.id).cloned()
    });
    let moved = edited
        .into_iter()
        .filter_map(|queue| Some((queue.clone(), after(queue).filter(|share| before(queue).as_ref() != Some(share))?)));
    let chart = |(queue, share): (String, Share)| {
        view! { <h3 class="path"><a href=links::queue(&cluster.name, &queue)>{queue.clone()}</a></h3><UseChart queue=queue.clone() share /> }
    };
    let charts: Vec<_> = moved.take(MOST_ON_A_CHANGE).map(chart).collect();
    (!charts.is_empty()).then(|| view! { <Card title="Use against the proposed limits">{charts}</Card> })
}

#[component]
pub fn UseChart(queue: String, #[prop(into)] share: Signal<Share>) -> impl IntoView {
    let (name, days, chosen) = (session::cluster_name(), remembered("use-days", "1"), remembered("use-resource", ""));
    let (label, queue) = (format!("Use of {queue}"), links::encode(&queue));
    let query = Query::<QueueUse>::watched(move || {
        api::of_cluster(&name.read_value(), &format!("/queue-use?queue={queue}&days={}", days.get()))
    });
    let types = Memo::new(move |_| {
        resource_types(query.get().iter().flat_map(|found| found.resources.keys()).map(String::as_str))
    });
    let resource = Memo::new(move |_| {
        Some(chosen.get()).filter(|chosen| types.read().contains(chosen)).unwrap_or_else(|| types.read()[0].clone())
    });
    let choices = Signal::derive(move || {
        types.get().into_iter().map(|name| (name.clone(), resource_title(&name).to_owned())).collect()
    });
    let drawing = move || match (query.get(), query.error()) {
        (Some(found), _) => draw(&found, &resource.get(), &share.get()).into_any(),
        (None, error) => view! { <div class="use-plot hint">{error.map(|error| error.message)}</div> }.into_any(),
    };
    view! {
        <div class="use-chart" role="group" aria-label=label>
            <div class="use-choices">
                <Select label="Resource to chart" options=choices value=resource on_select=move |name| chosen.set(name) />
                <Select label="Range to chart" options=options(RANGES) value=days on_select=move |range| days.set(range) />
            </div>
            {drawing}
        </div>
    }
}

fn draw(found: &QueueUse, resource: &str, share: &Share) -> impl IntoView + use<> {
    let steps = found.resources.get(resource).cloned().unwrap_or_else(|| vec![UseStep::default(); found.sampled.len()]);
    let highest = |of: fn(&UseStep) -> i64| steps.iter().map(of).max().unwrap_or(0);
    let demand = highest(|step| step.peak.saturating_add(step.pending));
    let limits = [("guaranteed", "Guaranteed", &share.guaranteed), ("max", "Max", &share.max)];
    let limits: Vec<_> = limits
        .into_iter()
        .filter_map(|(class, title, amounts)| {
            Some((class, title, *amounts.get(resource).filter(|amount| **amount > 0)?))
        })
        .collect();
    let is_drawn = |amount: i64| demand == 0 || amount <= demand.saturating_mul(HIGHEST_LINE);
    let top =
        limits.iter().map(|limit| limit.2).filter(|&amount| is_drawn(amount)).fold(demand.max(1), i64::max) as f64;
    let height = |amount: i64| percent(amount as f64 / top);

    let bar = |(index, (&step, &sampled)): (usize, (&UseStep, &bool))| {
        let (start, resource) =
            (found.from.as_second() + index as i64 * i64::from(found.step_seconds), resource.to_owned());
        let explain = move |event: leptos::ev::PointerEvent| {
            let [mean, peak, pending] =
                [step.mean, step.peak, step.pending].map(|amount| amount_text(&resource, amount));
            let words = if sampled {
                format!("{mean} on average, {peak} at the peak, up to {pending} waiting")
            } else {
                "not polled".to_owned()
            };
            let start = full_time(Timestamp::from_second(start).unwrap_or_default());
            event_target::<web_sys::HtmlElement>(&event).set_title(&format!("From {start}: {words}"));
        };
        let ends = [("mean", step.mean), ("peak", step.peak), ("waiting", step.peak.saturating_add(step.pending))];
        let style: String = ends.map(|(part, amount)| format!("--{part}:{};", height(amount))).concat();
        view! { <span class:sampled=sampled prop:style=style on:pointerenter=explain /> }
    };
    let lines = limits
        .iter()
        .filter(|limit| is_drawn(limit.2))
        .map(|&(class, _, amount)| view! { <hr class=class style:bottom=height(amount) /> });

    let samples = found.sampled.iter().filter(|&&sampled| sampled).count();
    let mean = steps.iter().map(|step| step.mean as f64).sum::<f64>() / samples.max(1) as f64;
    let used = [
        ("mean", "Average", mean as i64),
        ("peak", "Peak", highest(|step| step.peak)),
        ("waiting", "Most waiting", highest(|step| step.pending)),
    ];
    let key = |(class, title, amount): (&'static str, &'static str, i64)| {
        let beyond = (!is_drawn(amount)).then_some(", off the chart");
        view! { <li><i class=class />{title}" "<span class="strong">{amount_text(resource, amount)}</span>{beyond}</li> }
    };
    let keys = used.into_iter().filter(|_| samples > 0).chain(limits.iter().copied()).map(key).collect_view();
    let since = browser::local_time(found.from, &[("dateStyle", "medium"), ("timeStyle", "short")]);
    view! {
        <div class="use-plot" aria-hidden="true">{steps.iter().zip(&found.sampled).enumerate().map(bar).collect_view()}{lines.collect_view()}</div>
        <p class="use-axis hint"><span>{since}</span>{(samples == 0).then(|| view! { <span>"The scheduler was not polled in this range."</span> })}<span>"now"</span></p>
        <ul class="legend">{keys}</ul>
    }
}
