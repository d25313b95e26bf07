//! Each cluster's review policy, and the switch that pauses all applies.

use anyhow::Result;
use queuewright_schema::wire::{Pause, ReviewPolicy, Timestamp, UserId};

use super::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

record!(Pause { by, since, reason });

pub async fn get(db: &mut Connection, cluster: ClusterId) -> Result<ReviewPolicy> {
    sql!("SELECT policy FROM clusters WHERE id = ?", cluster).one(db).await
}

pub async fn set(db: &mut Connection, cluster: ClusterId, policy: &ReviewPolicy) -> Result<()> {
    sql!("UPDATE clusters SET policy = ? WHERE id = ?", policy, cluster).run(db).await?;
    Ok(())
}

pub async fn pause(db: &mut Connection) -> Result<Option<Pause>> {
    sql!("SELECT name AS \"by\", since, reason FROM pause JOIN users ON users.id = user_id").optional(db).await
}

pub async fn start_pause(db: &mut Connection, by: UserId, reason: &str) -> Result<()> {
    sql!("REPLACE INTO pause VALUES (1, ?, ?, ?)", by, Timestamp::now(), reason).run(db).await?;
    Ok(())
}

/// False if there was none.
pub async fn end_pause(db: &mut Connection) -> Result<bool> {
    Ok(sql!("DELETE FROM pause").run(db).await? > 0)
}
