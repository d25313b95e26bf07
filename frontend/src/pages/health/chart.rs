//! The rows that share the health page's time axis.

use leptos::prelude::*;
use queuewright_schema::wire::{Bucket, Health, HealthCheck, HealthStatus, Timestamp};

use crate::{
    browser,
    components::health_status,
    ui::{full_time, percent, rough_duration},
};

const TICKS: i64 = 6;

fn span(health: &Health) -> i64 {
    (health.to.as_second() - health.from.as_second()).max(1)
}

fn after(health: &Health, seconds: i64) -> Timestamp {
    Timestamp::from_second(health.from.as_second() + seconds).unwrap_or(health.to)
}

/// The worst status in a bucket, with the seconds spent in it. None where the console was not polling.
fn worst(bucket: &Bucket) -> Option<(HealthStatus, f64)> {
    let statuses = [
        (HealthStatus::Failing, bucket.failing),
        (HealthStatus::Stale, bucket.stale),
        (HealthStatus::Unknown, bucket.unknown),
        (HealthStatus::Ok, bucket.ok),
    ];
    statuses.into_iter().find(|(_, seconds)| *seconds > 0.0)
}

pub fn strip(health: &Health, check: &HealthCheck) -> impl IntoView + use<> {
    let bar = |(index, bucket): (usize, &Bucket)| {
        let (start, status) = (after(health, (index as f64 * health.bucket_seconds) as i64), worst(bucket));
        // Worded on hover: formatting a thousand dates in advance would hold up the page.
        let explain = move |event: leptos::ev::PointerEvent| {
            let words = status.map_or_else(
                || "not polled".to_owned(),
                |(status, seconds)| {
                    format!("{} for {}", health_status(status).0.to_lowercase(), rough_duration(seconds.ceil() as i64))
                },
            );
            event_target::<web_sys::HtmlElement>(&event).set_title(&format!("From {}: {words}", full_time(start)));
        };
        // Filled as far as it was polled, so that a gap shorter than a bucket shows too. A failure always fills it.
        let polled = (bucket.ok + bucket.failing + bucket.stale + bucket.unknown) / health.bucket_seconds;
        let filled = if bucket.failing > 0.0 { 1.0 } else { polled.max(0.2) };
        view! { <span data-tone=status.map(|(status, _)| health_status(status).1.name()) prop:style=format!("--filled:{}", percent(filled)) on:pointerenter=explain /> }
    };
    let failed: f64 = check.buckets.iter().map(|bucket| bucket.failing).sum();
    let summary = if failed > 0.0 {
        format!("Failed for {}", rough_duration(failed.ceil() as i64))
    } else if check.uptime.is_none() {
        "No results".to_owned()
    } else {
        "Did not fail".to_owned()
    };
    view! { <div class="strip" role="img" aria-label=summary>{check.buckets.iter().enumerate().map(bar).collect_view()}</div> }
}

pub fn latency(health: &Health) -> impl IntoView + use<> {
    let highest = health.latency.iter().flatten().map(|latency| latency.mean_ms).fold(0.0, f64::max);
    let bars = health.latency.iter().map(|latency| {
        let title = latency.as_ref().map(|latency| format!("{:.0} ms on average, at most {:.0} ms", latency.mean_ms, latency.max_ms));
        view! { <span title=title style:height=percent(latency.as_ref().map_or(0.0, |latency| (latency.mean_ms / highest).max(0.04))) /> }
    });
    let words = format!("up to {highest:.0} ms");
    view! {
        <div class="health-row">
            <div>"Time to answer"</div>
            <div class="strip latency" role="img" aria-label=words.clone()>{bars.collect_view()}</div>
            <span class="health-note">{words}</span>
        </div>
    }
}

pub fn legend() -> impl IntoView {
    let key = |status| {
        let (word, tone) = health_status(status);
        view! { <li><i data-tone=tone.name() />{word}</li> }
    };
    let statuses = [HealthStatus::Ok, HealthStatus::Failing, HealthStatus::Stale, HealthStatus::Unknown];
    view! { <ul class="legend" aria-label="Legend">{statuses.map(key)}<li><i />"Not polled"</li></ul> }
}

pub fn axis(health: &Health) -> impl IntoView + use<> {
    let is_recent = browser::now().as_second() - health.from.as_second() <= 25 * 3600;
    let format: &[_] = match span(health) / TICKS {
        86_400.. => &[("month", "short"), ("day", "numeric")],
        _ if is_recent => &[("timeStyle", "short")],
        _ => &[("month", "short"), ("day", "numeric"), ("hour", "numeric"), ("minute", "numeric")],
    };
    let tick = |index: i64| {
        let words = browser::local_time(after(health, span(health) * index / TICKS), format);
        view! { <span style:left=percent(index as f64 / TICKS as f64)>{words}</span> }
    };
    view! { <div class="health-row" aria-hidden="true"><div /><div class="axis">{(0..=TICKS).map(tick).collect_view()}</div></div> }
}
