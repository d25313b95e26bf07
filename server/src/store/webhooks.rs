//! What each webhook has been told, and its deliveries.

use anyhow::Result;
use queuewright_schema::wire::{ChangeId, ChangeState, Delivery, Page, Timestamp, WebhookMessage};

use super::{
    Connection, Window,
    changes::Purpose,
    health::DAY,
    sql::{record, sql},
};

const DELIVERIES_KEPT: i64 = 30 * DAY;

/// An entry of the audit log about a change, with that change's present state.
pub struct ChangeEntry {
    pub at: Timestamp,
    pub event: String,
    pub detail: String,
    pub cluster: String,
    pub change: ChangeId,
    pub state: ChangeState,
    pub purpose: Purpose,
    /// The first entry about its version, and that version is still the current one.
    pub opens_version: bool,
    pub title: String,
    pub author: String,
}

/// A check that has begun or ceased to fail.
pub struct Turn {
    id: i64,
    pub cluster: String,
    pub name: String,
    pub failing: bool,
    pub diagnosis: String,
}

record!(ChangeEntry { at, event, detail, cluster, change, state, purpose, opens_version, title, author });
record!(Turn { id, cluster, name, failing, diagnosis });
record!(Delivery { id, webhook, message, created_at, state, attempts, next_at, problem });

pub async fn is_unused(db: &mut Connection) -> Result<bool> {
    sql!("SELECT NOT EXISTS (SELECT 1 FROM webhooks)").one(db).await
}

/// Keeps exactly these webhooks. A new one is told nothing of earlier changes.
pub async fn register(db: &mut Connection, names: &Vec<&String>, at: Timestamp) -> Result<()> {
    for statement in [
        "DELETE FROM webhooks WHERE name NOT IN (SELECT value FROM json_each(?))",
        "INSERT OR IGNORE INTO webhooks SELECT value, (SELECT ifnull(max(id), 0) FROM audit_log) FROM json_each(?)",
        "UPDATE deliveries SET state = 'failed', next_at = NULL, problem = 'The webhook has been removed.'
         WHERE state = 'pending' AND webhook NOT IN (SELECT value FROM json_each(?))",
    ] {
        sql!(statement, names).run(db).await?;
    }
    sql!("DELETE FROM deliveries WHERE created_at < ?", at.as_millisecond() - DELIVERIES_KEPT).run(db).await?;
    Ok(())
}

/// Those that the webhook has not been given yet, oldest first.
pub async fn take_change_entries(db: &mut Connection, webhook: &str) -> Result<Vec<ChangeEntry>> {
    let entries = sql!(
        "SELECT a.at, a.event, a.detail, k.name AS cluster, c.id AS change, c.state, c.purpose, v.title, u.name AS author,
                a.version = c.version AND NOT EXISTS (
                    SELECT 1 FROM audit_log WHERE change_id = c.id AND version = a.version AND id < a.id) AS opens_version
         FROM audit_log a
         CROSS JOIN changes c ON c.id = a.change_id
         JOIN clusters k ON k.id = c.cluster_id
         JOIN change_versions v ON v.change_id = c.id AND v.number = a.version
         JOIN users u ON u.id = c.author_id
         WHERE a.id > (SELECT audit_id FROM webhooks WHERE name = ?) ORDER BY a.id",
        webhook,
    )
    .all(db)
    .await?;
    sql!("UPDATE webhooks SET audit_id = last FROM (SELECT max(id) AS last FROM audit_log) WHERE name = ? AND audit_id < last", webhook)
        .run(db)
        .await?;
    Ok(entries)
}

/// The checks whose state is no longer what the webhook was told. Only polls count, so a pause in them turns nothing.
///
/// A check fails once it has done so for `damping` milliseconds, or for the fifth time in ten such spans.
/// It recovers once it has passed for two.
pub async fn take_turns(db: &mut Connection, webhook: &str, damping: i64) -> Result<Vec<Turn>> {
    let turns: Vec<Turn> = sql!(
        "SELECT c.id, k.name AS cluster, c.name, a.check_id IS NULL AS failing,
                iif(a.check_id IS NULL, ifnull(c.diagnosis, ''), '') AS diagnosis
         FROM health_checks c JOIN clusters k ON k.id = c.cluster_id
         LEFT JOIN webhook_alerts a ON a.webhook = ?1 AND a.check_id = c.id
         WHERE CASE
            WHEN a.check_id IS NULL THEN c.status = 'failing' AND (
                EXISTS (SELECT 1 FROM incidents WHERE check_id = c.id AND until IS NULL AND since <= c.checked_at - ?2)
                OR (SELECT count(*) FROM incidents WHERE check_id = c.id AND until > c.checked_at - 10 * ?2) >= 4)
            ELSE c.retired OR c.status = 'ok'
                AND NOT EXISTS (SELECT 1 FROM incidents WHERE check_id = c.id AND until > c.checked_at - 2 * ?2)
         END ORDER BY c.id",
        webhook,
        damping,
    )
    .all(db)
    .await?;
    for turn in &turns {
        let statement = match turn.failing {
            true => "INSERT INTO webhook_alerts VALUES (?, ?)",
            false => "DELETE FROM webhook_alerts WHERE webhook = ? AND check_id = ?",
        };
        sql!(statement, webhook, turn.id).run(db).await?;
    }
    Ok(turns)
}

pub async fn enqueue(db: &mut Connection, webhook: &str, message: &WebhookMessage) -> Result<()> {
    sql!("INSERT INTO deliveries (webhook, message, created_at) VALUES (?, ?, ?)", webhook, message, Timestamp::now())
        .run(db)
        .await?;
    Ok(())
}

/// Ends the pause of whatever waits to be tried again.
pub async fn hasten(db: &mut Connection, webhook: &str) -> Result<()> {
    sql!("UPDATE deliveries SET next_at = NULL WHERE webhook = ? AND state = 'pending'", webhook).run(db).await?;
    Ok(())
}

pub async fn next_pending(db: &mut Connection, webhook: &str) -> Result<Option<Delivery>> {
    sql!("SELECT * FROM deliveries WHERE webhook = ? AND state = 'pending' ORDER BY id LIMIT 1", webhook)
        .optional(db)
        .await
}

pub async fn count_pending(db: &mut Connection, webhook: &str) -> Result<u32> {
    sql!("SELECT count(*) FROM deliveries WHERE webhook = ? AND state = 'pending'", webhook).one(db).await
}

pub async fn save(db: &mut Connection, delivery: &Delivery) -> Result<()> {
    let Delivery { id, state, attempts, next_at, problem, .. } = delivery;
    sql!(
        "UPDATE deliveries SET state = ?, attempts = ?, next_at = ?, problem = ? WHERE id = ?",
        state,
        attempts,
        next_at,
        problem,
        id
    )
    .run(db)
    .await?;
    Ok(())
}

pub async fn list(db: &mut Connection, window: Window) -> Result<Page<Delivery>> {
    let rows = sql!("SELECT * FROM deliveries WHERE id < ? ORDER BY id DESC LIMIT ?", window.before, window.rows());
    Ok(window.page(rows.all(db).await?, |delivery: &Delivery| delivery.id))
}
