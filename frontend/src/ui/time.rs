//! Times and durations in words.

use std::time::Duration;

use leptos::prelude::*;
use queuewright_schema::wire::Timestamp;

use crate::browser;

#[derive(Clone, Copy)]
struct Clock(Trigger);

/// Keeps every [`Ago`] current with one timer.
pub fn provide_clock() {
    let tick = Trigger::new();
    set_interval(move || tick.notify(), Duration::from_secs(15));
    provide_context(Clock(tick));
}

#[component]
pub fn Ago(time: Timestamp) -> impl IntoView {
    let Clock(tick) = expect_context();
    let words = move || {
        tick.track();
        match browser::now().as_second() - time.as_second() {
            -59..60 => "just now".to_owned(),
            seconds @ 60..604_800 => format!("{} ago", rough_duration(seconds)),
            seconds @ -604_800..=-60 => format!("in {}", rough_duration(-seconds)),
            _ => browser::local_time(time, &[("dateStyle", "medium")]),
        }
    };
    view! { <time datetime=time.to_string() title=full_time(time)>{words}</time> }
}

pub fn full_time(time: Timestamp) -> String {
    browser::local_time(time, &[("dateStyle", "medium"), ("timeStyle", "medium")])
}

/// In its largest whole unit: "45 s", "12 min", "3 days".
pub fn rough_duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..86_400 => format!("{} h", seconds / 3600),
        _ => super::count((seconds / 86_400) as usize, "day"),
    }
}
