//! Adds a poll to a cluster's history.

use std::time::Duration;

use anyhow::Result;
use queuewright_schema::wire::{HealthSettings, LiveQueue, Timestamp};

use super::allowed_silence;
use crate::{
    connector::Check,
    console::Cluster,
    store::{
        Connection,
        health::{
            self, HOUR,
            checks::{self, Results},
            latency, queue_use,
        },
    },
};

/// Few busy queues are sampled at each poll, and 5,000 every five minutes.
const SAMPLE_PAUSE_PER_QUEUE: i64 = 60;

/// When things are next due, in milliseconds. It is kept in memory, so that a console which has just started
/// claims nothing for the time before.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    polling_until: i64,
    next_sample: i64,
    next_tidying: i64,
}

impl Pace {
    pub fn is_polling(&self, at: Timestamp) -> bool {
        at.as_millisecond() <= self.polling_until
    }
}

/// What a poll found that history keeps.
pub struct Polled<'a> {
    pub at: Timestamp,
    pub checks: &'a [Check],
    /// The scheduler answered, or there is none to ask.
    pub complete: bool,
    pub latency: Option<Duration>,
    pub queues: Option<&'a [LiveQueue]>,
}

pub async fn record(db: &mut Connection, cluster: &Cluster, settings: &HealthSettings, poll: Polled<'_>) -> Result<()> {
    let (mut pace, Polled { at, checks, complete, .. }) = (*cluster.pace.lock().unwrap(), &poll);
    let (at, now, continues) = (*at, at.as_millisecond(), pace.is_polling(*at));
    pace.polling_until = 0;
    if settings.interval_seconds > 0 {
        pace.polling_until = now + allowed_silence(settings);
        checks::record(db, cluster.id, Results { at, checks, complete: *complete, continues }).await?;
        if let Some(took) = poll.latency {
            latency::record(db, cluster.id, at, took).await?;
        }
        if let Some(queues) = poll.queues.filter(|_| now >= pace.next_sample) {
            let busy = queue_use::record(db, cluster.id, at, queues).await?;
            pace.next_sample = now + busy as i64 * SAMPLE_PAUSE_PER_QUEUE;
        }
    }
    if now >= pace.next_tidying {
        health::tidy(db, cluster.id, at, settings.retention_days).await?;
        pace.next_tidying = now + HOUR;
    }
    *cluster.pace.lock().unwrap() = pace;
    Ok(())
}
