//! Each check of a cluster over time, with incidents, applies, drift and restarts on the same axis.

mod chart;
mod marks;
mod range;

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;
use queuewright_schema::wire::{Health, HealthCheck, HealthStatus, Incident};

use self::{
    chart::{axis, latency, legend, strip},
    marks::Marks,
    range::{Range, RangeForm, RangeTabs, closer_look},
};
use crate::{
    api,
    components::HealthBadge,
    links::{self, Parameter},
    query::Query,
    session,
    ui::{Ago, Badge, Banner, Button, Card, Empty, Page, Prose, Table, Tone, full_time, icons, rough_duration},
};

const INCIDENTS_AT_FIRST: usize = 20;

#[component]
pub fn HealthPage() -> impl IntoView {
    let (name, parameter) = (session::cluster_name(), Parameter::new("range"));
    let range = Memo::new(move |_| Range::parse(parameter.get()));
    let path = move || api::of_cluster(&name.read_value(), &format!("/health?{}", range.get().query()));
    let query = Query::<Health>::polled(path, |health| {
        let interval = Some(health.settings.interval_seconds).filter(|seconds| *seconds > 0);
        Some(Duration::from_secs(interval.unwrap_or(15).clamp(2, 15).into()))
    });
    view! {
        <Page title="Health" actions=move || view! { <RangeTabs range parameter /> }>
            <RangeForm range parameter />
            {query.show_once(content)}
        </Page>
    }
}

fn content(health: Signal<Arc<Health>>) -> impl IntoView {
    let incidents = Memo::new(move |_| health.get().incidents.clone());
    let is_empty = Memo::new(move |_| health.get().checks.is_empty());
    let empty = || view! { <Empty icon=icons::LuActivity title="No results yet" text="The first ones arrive with the next poll." /> };
    view! {
        {polling(health)}
        <section class="card health" aria-label="Checks">
            <Show when=move || !is_empty.get() fallback=empty>
                <h2 class="health-group">"What happened"</h2>
                {move || axis(&health.get())}
                <Marks health />
                {move || group(&health.get(), false, "Queuewright's checks")}
                {move || latency(&health.get())}
                {move || group(&health.get(), true, "The scheduler's own checks")}
                {move || axis(&health.get())}
            </Show>
        </section>
        <Card title="Incidents" flush=true><Incidents incidents /></Card>
    }
}

fn polling(health: Signal<Arc<Health>>) -> impl IntoView {
    let (name, interval) = (session::cluster_name(), Memo::new(move |_| health.get().settings.interval_seconds));
    move || {
        let settings = links::section(&name.read_value(), "settings");
        let checked = move || health.get().checked_at.map(|time| view! { " Last checked "<Ago time />"." });
        match interval.get() {
            0 => view! { <Banner tone=Tone::Warning><span>"Polling is off for this cluster. "<a href=settings>"Change that"</a></span></Banner> }.into_any(),
            seconds => view! {
                <div class="health-summary">
                    <p class="muted">"The console polls "<a href=settings>{format!("every {}", rough_duration(seconds.into()))}</a>"."{checked}</p>
                    {legend()}
                </div>
            }
            .into_any(),
        }
    }
}

fn group(health: &Health, from_scheduler: bool, title: &'static str) -> impl IntoView + use<> {
    let checks = health.checks.iter().filter(|check| check.from_scheduler == from_scheduler);
    let rows: Vec<_> = checks.map(|check| row(health, check)).collect();
    (!rows.is_empty()).then(|| view! { <h2 class="health-group">{title}</h2>{rows} })
}

fn row(health: &Health, check: &HealthCheck) -> impl IntoView + use<> {
    // Rounded down, so that any outage shows.
    let uptime = check.uptime.map(|uptime| format!("{:.2}%", (uptime * 10_000.0).floor() / 100.0));
    // What all of the scheduler's checks have to say is said once.
    let said_before = |other: &HealthCheck| other.status == HealthStatus::Stale && other.diagnosis == check.diagnosis;
    let repeats = health.checks.iter().take_while(|other| other.name != check.name).any(said_before);
    let diagnosis = check.diagnosis.clone().filter(|_| check.status != HealthStatus::Ok && !repeats);
    view! {
        <div class="health-row" role="group" aria-label=check.name.clone()>
            <div title=check.description.clone()>{check.name.clone()}</div>
            {strip(health, check)}
            <span class="amount muted" title="Uptime">{uptime}</span>
            <span><HealthBadge status=check.status /></span>
            {diagnosis.map(|text| view! { <p class="hint"><Prose text /></p> })}
        </div>
    }
}

#[component]
fn Incidents(incidents: Memo<Vec<Incident>>) -> impl IntoView {
    let (name, shown) = (session::cluster_name(), RwSignal::new(INCIDENTS_AT_FIRST));
    let rows = move || {
        incidents
            .read()
            .iter()
            .take(shown.get())
            .map(|found| incident(&name.read_value(), found.clone()))
            .collect_view()
    };
    let none = || view! { <p class="muted padded">"No check failed in this range."</p> };
    view! {
        <Show when=move || !incidents.read().is_empty() fallback=none>
            <Table columns=&["Check", "Start", "End", "Lasted", "Diagnosis"]>{rows}</Table>
            <Show when=move || shown.get() < incidents.read().len()>
                <div class="pager"><Button small=true on_press=move || *shown.write() *= 5>"Show more"</Button></div>
            </Show>
        </Show>
    }
}

fn incident(cluster: &str, Incident { check, start, end, failures, diagnosis }: Incident) -> impl IntoView + use<> {
    let lasted = end.map(|end| rough_duration(end.as_second() - start.as_second()));
    view! {
        <tr>
            <td class="strong">{check}</td>
            <td><a href=closer_look(cluster, start, end.unwrap_or(start))>{full_time(start)}</a></td>
            <td>{end.map_or_else(|| view! { <Badge tone=Tone::Danger>"Ongoing"</Badge> }.into_any(), |end| full_time(end).into_any())}</td>
            <td>{lasted}{(failures > 1).then(|| format!(", in {failures} spells"))}</td>
            <td class="wide"><Prose text=diagnosis /></td>
        </tr>
    }
}
