//! When the change applies, settles and ends, and the changes that it is tied to.

use leptos::prelude::*;
use queuewright_schema::wire::{ChangeId, Timestamp, Timing};

use crate::{
    links, session,
    ui::{Card, Fact, full_time},
};

#[component]
pub fn TimingCard(timing: Timing) -> impl IntoView {
    let name = session::cluster_name();
    let time =
        |term: &'static str, time: Option<Timestamp>| time.map(|time| view! { <Fact term>{full_time(time)}</Fact> });
    let link = move |term: &'static str, change: Option<ChangeId>| {
        change.map(|id| view! { <Fact term><a href=links::change(&name.read_value(), id)>{format!("Change #{id}")}</a></Fact> })
    };
    (timing != Timing::default()).then(|| {
        view! {
            <Card title="Timing">
                <dl class="facts">
                    {time("Not before", timing.apply_at)}
                    {time("Watched until", timing.settles_at)}
                    {time("Expires", timing.expires_at)}
                    {link("Undoes", timing.undoes)}
                    {link("Undone by", timing.undone_by)}
                </dl>
            </Card>
        }
    })
}
