//! A cluster's nodes. They are read only when someone asks, and in the background, so that nobody waits for them.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use queuewright_schema::wire::{Nodes, Timestamp};

use crate::console::Cluster;

/// However many people look, a scheduler is asked no more often.
const REST: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct NodeCache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    nodes: Nodes,
    rests_until: Option<Instant>,
}

/// What was last seen. If that is old, it is read again.
pub fn last_seen(cluster: &Arc<Cluster>) -> Nodes {
    let mut cached = cluster.nodes.0.lock().unwrap();
    if !cached.nodes.reading.refreshing && cached.rests_until.is_none_or(|until| until <= Instant::now()) {
        cached.nodes.reading.refreshing = true;
        tokio::spawn(refresh(cluster.clone()));
    }
    cached.nodes.clone()
}

async fn refresh(cluster: Arc<Cluster>) {
    let started = Instant::now();
    let answer = cluster.connector.nodes(TIMEOUT).await;
    let mut cached = cluster.nodes.0.lock().unwrap();
    cached.rests_until = Some(Instant::now() + REST.max(started.elapsed()));
    cached.nodes.reading.refreshing = false;
    cached.nodes.reading.problem = answer.as_ref().err().map(ToString::to_string);
    if let Ok(mut items) = answer {
        items.sort_by(|a, b| a.name.cmp(&b.name));
        (cached.nodes.items, cached.nodes.reading.seen_at) = (items.into(), Some(Timestamp::now()));
    }
}
