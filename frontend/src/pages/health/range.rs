//! The range of time that the health page shows, as it stands in the address.

use leptos::prelude::*;
use queuewright_schema::wire::Timestamp;

use crate::{
    browser, links,
    ui::{Button, ErrorBanner, Form, Tabs, TextField, options},
};

const CHOSEN: &str = "chosen";
const TABS: &[(&str, &str)] =
    &[("3600", "Hour"), ("86400", "Day"), ("604800", "Week"), ("7776000", "90 days"), (CHOSEN, "Choose")];

/// In seconds. Written `3600`, or `1700000000-1700003600`.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Last(i64),
    Between(i64, i64),
}

impl Range {
    pub fn parse(text: Option<String>) -> Self {
        let numbers: Vec<u32> =
            text.iter().flat_map(|text| text.split('-')).map_while(|part| part.parse().ok()).collect();
        match numbers[..] {
            [seconds] if seconds > 0 => Self::Last(seconds.into()),
            [from, to] if from < to => Self::Between(from.into(), to.into()),
            _ => Self::Last(3600),
        }
    }

    fn ends(self) -> [Timestamp; 2] {
        let now = browser::now().as_second();
        let ends = match self {
            Self::Last(seconds) => [now - seconds, now],
            Self::Between(from, to) => [from, to],
        };
        ends.map(|end| Timestamp::from_second(end).unwrap_or_default())
    }

    /// "Now" is left to the server.
    pub fn query(self) -> String {
        match (self, self.ends()) {
            (Self::Last(_), [from, _]) => format!("from={from}"),
            (Self::Between(..), [from, to]) => format!("from={from}&to={to}"),
        }
    }
}

/// The health page for a time, with some room on either side.
pub fn closer_look(cluster: &str, start: Timestamp, end: Timestamp) -> String {
    let margin = ((end.as_second() - start.as_second()) / 2).max(300);
    format!("{}?range={}-{}", links::health(cluster), start.as_second() - margin, end.as_second() + margin)
}

#[component]
pub fn RangeTabs(range: Memo<Range>, parameter: links::Parameter) -> impl IntoView {
    let selected = Signal::derive(move || match range.get() {
        Range::Last(seconds) => seconds.to_string(),
        Range::Between(..) => CHOSEN.to_owned(),
    });
    let choose = move |tab: String| {
        let [from, to] = range.get_untracked().ends().map(Timestamp::as_second);
        parameter.set(Some(if tab == CHOSEN { format!("{from}-{to}") } else { tab }));
    };
    view! { <Tabs label="Range" segmented=true tabs=options(TABS) selected on_select=choose /> }
}

#[component]
pub fn RangeForm(range: Memo<Range>, parameter: links::Parameter) -> impl IntoView {
    let (ends, problem) = ([(); 2].map(|()| RwSignal::new(String::new())), RwSignal::new(None));
    Effect::new(move |_| ends.iter().zip(range.get().ends()).for_each(|(text, time)| text.set(as_typed(time))));
    let show = move || {
        let [from, to] = ends.map(|text| (js_sys::Date::parse(&text.read_untracked()) / 1000.0) as i64);
        problem.set((from >= to).then(|| "The range has to begin before it ends.".to_owned()));
        if from < to {
            parameter.set(Some(format!("{from}-{to}")));
        }
    };
    view! {
        <Show when=move || matches!(range.get(), Range::Between(..))>
            <Form on_submit=show>
                <div class="range-form">
                    <TextField label="From" kind="datetime-local" value=ends[0] />
                    <TextField label="To" kind="datetime-local" value=ends[1] />
                    <Button>"Show"</Button>
                </div>
                <ErrorBanner message=problem />
            </Form>
        </Show>
    }
}

/// As a `datetime-local` input holds it: in the user's zone, to the minute.
fn as_typed(time: Timestamp) -> String {
    let behind_utc = js_sys::Date::new(&(time.as_millisecond() as f64).into()).get_timezone_offset() as i64 * 60;
    Timestamp::from_second(time.as_second() - behind_utc).unwrap_or(time).to_string().chars().take(16).collect()
}
