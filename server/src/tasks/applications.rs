//! Takes a sample of a scheduler's applications now and then, so that a change can be replayed without asking it.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use queuewright_schema::wire::{LiveQueues, Timestamp};
use tokio::time::sleep;

use super::{Stop, guarded};
use crate::{
    connector::Sample,
    console::{Cluster, Console},
    store::placement,
};

/// It follows the polls that reach the scheduler, and so stops when they are off or fail.
const POLLS_FOR_ONE_SAMPLE: usize = 5;
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) async fn keep_sampling(console: &Arc<Console>, cluster: &Arc<Cluster>, stop: &Stop) {
    let (mut polls, mut last_poll, mut since) = (0_usize, None, None);
    while stop.or(sleep(LOOK_INTERVAL)).await.is_some() {
        let queues = cluster.running();
        if std::mem::replace(&mut last_poll, queues.seen_at) == queues.seen_at {
            continue;
        }
        if polls.is_multiple_of(POLLS_FOR_ONE_SAMPLE) {
            let (console, sampled, halt, started) = (console.clone(), cluster.clone(), stop.clone(), Timestamp::now());
            let round = polls / POLLS_FOR_ONE_SAMPLE;
            let sample =
                async move { halt.or(run(&console, &sampled, &queues, round, since)).await.unwrap_or(Ok(false)) };
            if guarded(cluster, "applications", sample).await == Some(true) {
                since = Some(started);
            }
        }
        polls += 1;
    }
}

/// False if the scheduler did not answer, which the health checks report.
async fn run(
    console: &Console,
    cluster: &Cluster,
    queues: &LiveQueues,
    round: usize,
    since: Option<Timestamp>,
) -> Result<bool> {
    let settings = cluster.health_settings(&mut *console.db.read().await?).await?;
    let timeout = Duration::from_secs(settings.timeout_seconds.into());
    let answer = cluster.connector.applications(Sample { queues: &queues.items, round, since, timeout }).await;
    let Ok(mut applications) = answer.inspect_err(|fault| tracing::warn!("cannot list applications: {fault}")) else {
        return Ok(false);
    };
    applications.sort_by(|one, other| (&one.user, &one.queue).cmp(&(&other.user, &other.queue)));
    applications.dedup_by(|one, other| one.user == other.user && one.queue == other.queue);
    applications.truncate(placement::MOST_SEEN as usize);
    if !applications.is_empty() {
        let mut tx = console.db.write().await?;
        placement::add_seen(&mut tx, cluster.id, &applications).await?;
        tx.commit().await?;
    }
    Ok(true)
}
