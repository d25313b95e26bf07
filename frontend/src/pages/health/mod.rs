//! Each check of a cluster over time, with incidents and applies on the same axis.

mod chart;

use std::time::Duration;

use leptos::prelude::*;
use queuewright_schema::wire::{Health, HealthCheck, Incident, Timestamp};

use self::chart::{applies, axis, latency, strip};
use crate::{
    api, browser,
    components::HealthBadge,
    links::{self, Parameter},
    query::Query,
    session,
    ui::{Ago, Badge, Banner, Card, Empty, Page, Prose, Table, Tabs, Tone, full_time, icons, options, rough_duration},
};

const RANGES: &[(&str, &str)] = &[("3600", "Hour"), ("86400", "Day"), ("604800", "Week"), ("7776000", "90 days")];

#[component]
pub fn HealthPage() -> impl IntoView {
    let (name, parameter) = (session::cluster_name(), Parameter::new("range"));
    let range = parameter.or(RANGES[0].0);
    let path = move || {
        let from = Timestamp::from_second(browser::now().as_second() - range.get().parse().unwrap_or(3600))
            .unwrap_or_default();
        api::of_cluster(&name.read_value(), &format!("/health?from={from}"))
    };
    let query = Query::<Health>::polled(path, |health| {
        Some(Duration::from_secs(health.settings.interval_seconds.clamp(2, 15).into()))
    });
    let ranges = move || view! { <Tabs label="Range" segmented=true tabs=options(RANGES) selected=range on_select=move |chosen| parameter.set(Some(chosen)) /> };
    view! { <Page title="Health" actions=ranges>{query.show(move |health| content(&name.read_value(), health))}</Page> }
}

fn content(cluster: &str, health: &Health) -> impl IntoView + use<> {
    let (interval, settings) = (health.settings.interval_seconds, links::section(cluster, "settings"));
    let checked = health.checked_at.map(|time| view! { "Checked "<Ago time />", " });
    let polling = match interval {
        0 => view! { <Banner tone=Tone::Warning><span>"Polling is off for this cluster. "<a href=settings>"Change that"</a></span></Banner> }.into_any(),
        _ => view! { <p class="muted">{checked}<a href=settings>{format!("every {}", rough_duration(interval.into()))}</a></p> }.into_any(),
    };
    let group = |from_scheduler: bool, title: &'static str| {
        let checks: Vec<_> = health
            .checks
            .iter()
            .filter(|check| check.from_scheduler == from_scheduler)
            .map(|check| row(health, check))
            .collect();
        (!checks.is_empty()).then(|| view! { <h2 class="health-group">{title}</h2>{checks} })
    };
    let checks = match health.checks.is_empty() {
        true => view! { <Empty icon=icons::LuActivity title="No results yet" text="The first ones arrive with the next poll." /> }.into_any(),
        false => view! {
            {group(false, "Queuewright's checks")}
            {group(true, "The scheduler's own checks")}
            <h2 class="health-group">"On the same axis"</h2>
            {latency(health)}
            {applies(cluster, health)}
            {axis(health)}
        }
        .into_any(),
    };
    let incidents = match &health.incidents[..] {
        [] => view! { <p class="muted padded">"No check failed in this range."</p> }.into_any(),
        incidents => {
            let rows = incidents.iter().cloned().map(incident).collect_view();
            view! { <Table columns=&["Check", "Start", "Lasted", "Diagnosis"]>{rows}</Table> }.into_any()
        }
    };
    view! {
        {polling}
        <section class="card health" aria-label="Checks">{checks}</section>
        <Card title="Incidents" flush=true>{incidents}</Card>
    }
}

fn row(health: &Health, check: &HealthCheck) -> impl IntoView + use<> {
    // Rounded down, so that any outage shows.
    let uptime = check.uptime.map(|uptime| format!("{:.2}%", (uptime * 10_000.0).floor() / 100.0));
    view! {
        <div class="health-row" role="group" aria-label=check.name.clone()>
            <div title=check.description.clone()>{check.name.clone()}</div>
            {strip(health, check)}
            <span class="amount muted" title="Uptime">{uptime}</span>
            <span><HealthBadge status=check.status /></span>
            {check.diagnosis.clone().map(|text| view! { <p class="hint"><Prose text /></p> })}
        </div>
    }
}

fn incident(incident: Incident) -> impl IntoView {
    let lasted = incident.end.map(|end| rough_duration(end.as_second() - incident.start.as_second()));
    view! {
        <tr>
            <td class="strong">{incident.check}</td>
            <td>{full_time(incident.start)}</td>
            <td>{lasted.map_or_else(|| view! { <Badge tone=Tone::Danger>"Ongoing"</Badge> }.into_any(), IntoAny::into_any)}</td>
            <td class="wide"><Prose text=incident.diagnosis /></td>
        </tr>
    }
}
