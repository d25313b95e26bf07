//! Webhooks and their deliveries. Only `queuewright.toml` says where they go.

use axum::{extract::State, http::StatusCode};
use queuewright_schema::wire::{Delivery, List, Page, Webhook, WebhookEvent};

use super::{
    App,
    extract::{Admin, Json, Paging, Path, Query},
};
use crate::{
    error::{Error, Result},
    store::webhooks,
    webhooks::collect::message,
};

/// List the webhooks
#[utoipa::path(get, path = "/webhooks", tag = "webhooks", responses((status = OK, body = List<Webhook>)))]
pub async fn list_webhooks(State(console): App, _: Admin) -> Result<Json<List<Webhook>>> {
    let (db, mut items) = (&mut *console.db.read().await?, Vec::new());
    for (name, entry) in console.webhooks() {
        items.push(Webhook {
            host: entry.url().await.ok().and_then(|url| url.host_str().map(str::to_owned)),
            pending: webhooks::count_pending(db, &name).await?,
            name,
            format: entry.format,
            events: entry.events,
            clusters: entry.clusters,
        });
    }
    Ok(Json(List { items }))
}

/// Send a test message, after all that waits
#[utoipa::path(post, path = "/webhooks/{name}/test", tag = "webhooks", responses((status = NO_CONTENT)))]
pub async fn test_webhook(State(console): App, Admin(actor): Admin, Path(name): Path<String>) -> Result<StatusCode> {
    if !console.webhooks().contains_key(&name) {
        return Err(Error::not_found(format!("queuewright.toml declares no webhook named {name}.")));
    }
    let summary = format!("{} is testing the webhook {name} of Queuewright.", actor.user.name);
    let mut tx = console.db.write().await?;
    webhooks::enqueue(&mut tx, &name, &message(&console, WebhookEvent::Test, summary, "/webhooks")).await?;
    webhooks::hasten(&mut tx, &name).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the deliveries of the last 30 days
#[utoipa::path(get, path = "/deliveries", tag = "webhooks", params(Paging), responses((status = OK, body = Page<Delivery>)))]
pub async fn list_deliveries(
    State(console): App,
    _: Admin,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Delivery>>> {
    Ok(Json(webhooks::list(&mut *console.db.read().await?, paging.window()).await?))
}
