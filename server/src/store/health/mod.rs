//! Health history. Repeats cost nothing and old results are rolled up, so that its size does not grow with each poll.

pub mod checks;
pub mod events;
pub mod latency;
pub mod queue_use;

use anyhow::Result;
use queuewright_schema::wire::Timestamp;

use super::{Connection, clusters::ClusterId};

pub const HOUR: i64 = 3_600_000;
pub const DAY: i64 = 24 * HOUR;

/// For how long every change of a check's status is kept. Older ones are rolled up by the hour.
const KEPT_EXACTLY: i64 = 2 * DAY;

/// Rolls up what is old, and drops what is past the retention.
pub async fn tidy(db: &mut Connection, cluster: ClusterId, at: Timestamp, retention_days: u32) -> Result<()> {
    let now = at.as_millisecond();
    let (exact, kept) = (now - now % HOUR - KEPT_EXACTLY, now - i64::from(retention_days) * DAY);
    checks::tidy(db, cluster, exact, kept).await?;
    events::tidy(db, cluster, exact, kept).await?;
    latency::tidy(db, cluster, now, kept).await?;
    queue_use::tidy(db, cluster, now, kept).await
}
