//! What is still to be done for a live change: watching it settle, and undoing it when it expires.

use anyhow::Result;
use queuewright_schema::wire::{ChangeId, Timestamp};

use super::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

/// A cluster has at most one, for the change that went live last.
#[derive(PartialEq)]
pub struct Settling {
    pub change_id: ChangeId,
    pub until: Timestamp,
    /// The poll that first found a mismatch.
    pub suspected_at: Option<Timestamp>,
}

record!(Settling { change_id, until, suspected_at });

pub async fn settling(db: &mut Connection, cluster: ClusterId) -> Result<Option<Settling>> {
    sql!("SELECT * FROM settlings WHERE cluster_id = ?", cluster).optional(db).await
}

pub async fn set_settling(db: &mut Connection, cluster: ClusterId, settling: Option<Settling>) -> Result<()> {
    let query = match settling {
        Some(Settling { change_id, until, suspected_at }) => {
            sql!("REPLACE INTO settlings VALUES (?, ?, ?, ?)", cluster, change_id, until, suspected_at)
        }
        None => sql!("DELETE FROM settlings WHERE cluster_id = ?", cluster),
    };
    query.run(db).await?;
    Ok(())
}

pub async fn add_expiry(db: &mut Connection, cluster: ClusterId, change: ChangeId, at: Timestamp) -> Result<()> {
    sql!("REPLACE INTO expiries VALUES (?, ?, ?)", change, cluster, at).run(db).await?;
    Ok(())
}

/// False if there was none.
pub async fn remove_expiry(db: &mut Connection, change: ChangeId) -> Result<bool> {
    Ok(sql!("DELETE FROM expiries WHERE change_id = ?", change).run(db).await? > 0)
}

/// The newest first, which is the order in which changes that build on each other come apart.
pub async fn expired(db: &mut Connection, cluster: ClusterId, now: Timestamp) -> Result<Vec<ChangeId>> {
    sql!("SELECT change_id FROM expiries WHERE cluster_id = ? AND at <= ? ORDER BY change_id DESC", cluster, now)
        .all(db)
        .await
}
