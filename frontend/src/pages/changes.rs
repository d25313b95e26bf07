//! A cluster's changes.

use leptos::prelude::*;
use queuewright_schema::wire::ChangeSummary;

use crate::{
    api,
    components::ChangeTable,
    links::{self, Parameter},
    query::paged,
    session,
    ui::{Empty, Icon, Page, Tabs, icons, options},
};

#[component]
pub fn ChangesPage() -> impl IntoView {
    let (name, parameter) = (session::cluster_name(), Parameter::new("show"));
    let filter = parameter.or("open");
    let propose = move || view! { <a class="button primary" href=links::queues(&name.read_value())><Icon icon=icons::LuPencil />"Edit queues"</a> };
    let list = move || {
        let path = api::of_cluster(&name.read_value(), &format!("/changes?filter={}", links::encode(&filter.get())));
        let title = match filter.read().as_str() {
            "open" => "No open changes",
            "waiting_for_me" => "Nothing waits for you",
            "closed" => "No closed changes",
            _ => "No changes yet",
        };
        let text = "A change starts as edits to the queue tree, submitted for review.";
        let draw = move |changes: &[ChangeSummary]| match changes {
            [] => view! { <Empty icon=icons::LuInbox title text /> }.into_any(),
            changes => view! { <ChangeTable changes=changes.to_vec() /> }.into_any(),
        };
        paged(move || path.clone(), draw)
    };
    view! {
        <Page title="Changes" actions=propose>
            <div class="card">
                <Tabs
                    label="Changes to show"
                    tabs=options(&[("open", "Open"), ("waiting_for_me", "Waiting for me"), ("closed", "Closed"), ("all", "All")])
                    selected=filter
                    on_select=move |chosen| parameter.set(Some(chosen))
                />
                {list}
            </div>
        </Page>
    }
}
