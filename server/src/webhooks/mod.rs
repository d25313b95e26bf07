//! Tells other systems what happens. Messages are drawn from the audit log and from incidents, stored, and then sent.

pub mod collect;
pub mod deliver;
mod entry;

use std::{collections::HashMap, sync::Arc, time::Duration};

use queuewright_schema::wire::Timestamp;
use tokio::task::JoinHandle;

pub use self::entry::WebhookEntry;
use crate::{console::Console, tasks::Stop};

const INTERVAL: Duration = Duration::from_secs(1);

/// Runs until told to stop. Each webhook sends by itself, so that a receiver which hangs delays no other.
pub async fn drive(console: Arc<Console>, stop: Stop) {
    let mut senders: HashMap<String, JoinHandle<()>> = HashMap::new();
    loop {
        if let Err(error) = collect::run(&console).await {
            tracing::error!(task = "webhooks", "{error:#}");
        }
        senders.retain(|_, sender| !sender.is_finished());
        for (name, entry) in console.webhooks() {
            let (console, stop) = (console.clone(), stop.clone());
            senders.entry(name.clone()).or_insert_with(|| {
                tokio::spawn(async move {
                    if let Some(Err(error)) = stop.or(deliver::run(&console, &name, &entry, Timestamp::now)).await {
                        tracing::error!(task = "webhooks", webhook = name, "{error:#}");
                    }
                })
            });
        }
        if stop.or(tokio::time::sleep(INTERVAL)).await.is_none() {
            return;
        }
    }
}
