//! The webhooks that `queuewright.toml` declares, and what has been sent to them.

use leptos::prelude::*;
use queuewright_schema::{
    value,
    wire::{Delivery, DeliveryState, List, Webhook, WebhookEvent, WebhookFormat},
};

use crate::{
    api, links,
    query::{Query, Request, paged},
    ui::{Badge, Button, Card, CopyBlock, Empty, Page, Table, Tone, count, full_time, icons, toast},
};

const EXAMPLE: &str = "[webhooks.platform-team]\nformat = \"slack\"\nurl_env = \"SLACK_WEBHOOK_URL\"";

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let (webhooks, sent) = (Query::<List<Webhook>>::watched(|| "/webhooks".to_owned()), Trigger::new());
    let list = move |list: &List<Webhook>| match list.items.is_empty() {
        true => view! {
            <Empty icon=icons::LuWebhook title="No webhooks yet" text="Add an entry like this to `queuewright.toml`.">
                <CopyBlock text=EXAMPLE label="Entry for queuewright.toml" />
            </Empty>
        }
        .into_any(),
        false => {
            let rows = list.items.iter().map(|item| webhook(item.clone(), sent)).collect_view();
            view! { <Table columns=&["Name", "Format", "Host", "Events", "Clusters", "Waiting", "Actions"]>{rows}</Table> }.into_any()
        }
    };
    let deliveries = |items: &[Delivery]| match items {
        [] => view! { <p class="muted padded">"Nothing has been sent in the last 30 days."</p> }.into_any(),
        items => {
            let rows = items.iter().cloned().map(delivery).collect_view();
            view! { <Table columns=&["When", "Webhook", "Outcome", "Message"]>{rows}</Table> }.into_any()
        }
    };
    let path = move || {
        sent.track();
        "/deliveries".to_owned()
    };
    view! {
        <Page title="Webhooks" intro="They tell of health, drift, reviews and applies. Only `queuewright.toml` says where they go.">
            <div class="card">{webhooks.show(list)}</div>
            <Card title="Deliveries" flush=true>{paged(path, deliveries)}</Card>
        </Page>
    }
}

fn webhook(webhook: Webhook, sent: Trigger) -> impl IntoView {
    let (request, path) = (Request::default(), format!("/webhooks/{}/test", links::encode(&webhook.name)));
    request.toast_errors();
    let test = move || {
        let path = path.clone();
        request.run(async move { api::post::<()>(&path, &()).await }, move |()| {
            toast(Tone::Success, "A test message is on its way.");
            sent.notify();
        });
    };
    let listed = |names: Option<Vec<String>>| names.map_or_else(|| "All".to_owned(), |names| names.join(", "));
    let word = |event: &WebhookEvent| value::to_text(&serde_json::json!(event));
    view! {
        <tr>
            <td class="strong">{webhook.name}</td>
            <td>{if webhook.format == WebhookFormat::Slack { "Slack" } else { "Signed JSON" }}</td>
            <td>{webhook.host.unwrap_or_else(|| "Its address cannot be read".to_owned())}</td>
            <td class="wide">{listed(webhook.events.map(|events| events.iter().map(word).collect()))}</td>
            <td>{listed(webhook.clusters)}</td>
            <td>{webhook.pending}</td>
            <td><Button small=true busy=request.busy on_press=test>"Send a test"</Button></td>
        </tr>
    }
}

fn delivery(delivery: Delivery) -> impl IntoView {
    let (word, tone) = match (delivery.state, delivery.attempts) {
        (DeliveryState::Delivered, _) => ("Delivered", Tone::Success),
        (DeliveryState::Pending, 0) => ("Waiting", Tone::Info),
        (DeliveryState::Pending, _) => ("Retrying", Tone::Warning),
        (DeliveryState::Failed, _) => ("Given up", Tone::Danger),
    };
    let next = delivery.next_at.map(|time| format!(" The next is at {}.", full_time(time)));
    let tries = count(delivery.attempts as usize, "attempt");
    view! {
        <tr>
            <td class="muted">{full_time(delivery.created_at)}</td>
            <td>{delivery.webhook}</td>
            <td><Badge tone>{word}</Badge></td>
            <td class="wide">
                {delivery.message.summary}
                {delivery.problem.map(|problem| view! { <p class="hint">{format!("{problem} {tries} so far.")}{next}</p> })}
            </td>
        </tr>
    }
}
