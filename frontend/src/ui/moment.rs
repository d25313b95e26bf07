//! A field for a point in time.

use js_sys::Date;
use leptos::prelude::*;
use queuewright_schema::wire::Timestamp;

use super::TextField;

/// Optional, and in the user's time zone.
#[component]
pub fn MomentField(label: &'static str, hint: &'static str, value: RwSignal<Option<Timestamp>>) -> impl IntoView {
    let text = RwSignal::new(value.get_untracked().map(as_typed).unwrap_or_default());
    let typed = move |text: &String| {
        let milliseconds = Some(Date::parse(text)).filter(|parsed| parsed.is_finite())?;
        Timestamp::from_millisecond(milliseconds as i64).ok()
    };
    Effect::watch(move || text.get(), move |text, _, _| value.set(typed(text)), false);
    view! { <TextField label kind="datetime-local" value=text optional=true hint /> }
}

fn as_typed(time: Timestamp) -> String {
    let date = Date::new(&(time.as_millisecond() as f64).into());
    let (year, month, day) = (date.get_full_year(), date.get_month() + 1, date.get_date());
    format!("{year:04}-{month:02}-{day:02}T{:02}:{:02}", date.get_hours(), date.get_minutes())
}
