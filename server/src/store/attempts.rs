//! Attempts to apply a change: stored step by step, so that one can be taken up after a crash.

use anyhow::Result;
use queuewright_schema::wire::{ApplyMark, ChangeState, Mismatch, Step, StepState, Timestamp, Verification};
use serde_json::Value;

use super::{
    Connection,
    changes::ChangeRecord,
    clusters::ClusterId,
    sql::{record, sql},
};
use crate::connector::{Effect, FieldOutcome, PlannedStep};

pub struct Attempt {
    pub id: i64,
    pub address: String,
    pub marker: String,
    /// Something may have been stored.
    pub written: bool,
    /// The scheduler was seen to match the base just before, so a mismatch is this attempt's doing.
    pub sound_before: bool,
    /// Set once it is being taken back.
    pub undo_reason: Option<String>,
    pub verification: Option<Verification>,
    pub mismatches: Vec<Mismatch>,
    pub memo: Value,
}

pub struct StoredStep {
    pub position: u32,
    pub title: String,
    pub effect: Effect,
    pub action: Value,
    pub undoes: bool,
    pub state: StepState,
}

record!(Attempt { id, address, marker, written, sound_before, undo_reason, verification, mismatches, memo });
record!(StoredStep { position, title, effect, action, undoes, state });
record!(Step { title, undoes, state, message, started_at, finished_at });
record!(FieldOutcome { queue, field, status });
record!(ApplyMark { change, title, at, outcome });

pub async fn insert(
    db: &mut Connection,
    change: &ChangeRecord,
    address: &str,
    marker: &str,
    sound_before: bool,
) -> Result<Attempt> {
    sql!(
        "INSERT INTO attempts (change_id, version, address, marker, sound_before, started_at)
         VALUES (?, ?, ?, ?, ?, ?) RETURNING *",
        change.id,
        change.version,
        address,
        marker,
        sound_before,
        Timestamp::now(),
    )
    .one(db)
    .await
}

/// The latest attempt at the change's current version.
pub async fn latest(db: &mut Connection, change: &ChangeRecord) -> Result<Option<Attempt>> {
    sql!(
        "SELECT * FROM attempts WHERE change_id = ? AND version = ? ORDER BY id DESC LIMIT 1",
        change.id,
        change.version
    )
    .optional(db)
    .await
}

/// Changes whenever an attempt starts on the cluster.
pub async fn latest_id(db: &mut Connection, cluster: ClusterId) -> Result<Option<i64>> {
    sql!("SELECT max(a.id) FROM attempts a JOIN changes c ON c.id = a.change_id WHERE c.cluster_id = ?", cluster)
        .one(db)
        .await
}

pub async fn save(db: &mut Connection, attempt: &Attempt) -> Result<()> {
    sql!(
        "UPDATE attempts SET written = ?, verification = ?, mismatches = ?, memo = ? WHERE id = ?",
        attempt.written,
        attempt.verification,
        attempt.mismatches,
        attempt.memo,
        attempt.id,
    )
    .run(db)
    .await?;
    Ok(())
}

/// The first reason stands.
pub async fn ask_undo(db: &mut Connection, attempt: i64, reason: &str) -> Result<()> {
    sql!("UPDATE attempts SET undo_reason = ifnull(undo_reason, ?) WHERE id = ?", reason, attempt).run(db).await?;
    Ok(())
}

/// Null takes the attempt up again.
pub async fn set_outcome(db: &mut Connection, attempt: i64, outcome: Option<ChangeState>) -> Result<()> {
    sql!(
        "UPDATE attempts SET outcome = ?, finished_at = ? WHERE id = ?",
        outcome,
        outcome.map(|_| Timestamp::now()),
        attempt
    )
    .run(db)
    .await?;
    Ok(())
}

pub async fn add_steps(db: &mut Connection, attempt: i64, steps: &[PlannedStep], undoes: bool) -> Result<()> {
    for step in steps {
        sql!(
            "INSERT INTO attempt_steps (attempt_id, position, title, effect, action, undoes, state)
             SELECT ?1, count(*), ?2, ?3, ?4, ?5, ?6 FROM attempt_steps WHERE attempt_id = ?1",
            attempt,
            step.title,
            step.effect,
            step.action,
            undoes,
            StepState::Pending,
        )
        .run(db)
        .await?;
    }
    Ok(())
}

pub async fn steps(db: &mut Connection, attempt: i64) -> Result<Vec<StoredStep>> {
    sql!("SELECT * FROM attempt_steps WHERE attempt_id = ? ORDER BY position", attempt).all(db).await
}

pub async fn progress(db: &mut Connection, attempt: i64) -> Result<Vec<Step>> {
    sql!("SELECT * FROM attempt_steps WHERE attempt_id = ? ORDER BY position", attempt).all(db).await
}

pub async fn set_step(
    db: &mut Connection,
    attempt: i64,
    position: u32,
    state: StepState,
    message: Option<&str>,
) -> Result<()> {
    let now = Timestamp::now();
    sql!(
        "UPDATE attempt_steps SET state = ?, message = ?, started_at = ifnull(started_at, ?), finished_at = ?
         WHERE attempt_id = ? AND position = ?",
        state,
        message,
        now,
        (state != StepState::Running).then_some(now),
        attempt,
        position,
    )
    .run(db)
    .await?;
    Ok(())
}

pub async fn skip_remaining_steps(db: &mut Connection, attempt: i64) -> Result<()> {
    sql!(
        "UPDATE attempt_steps SET state = ? WHERE attempt_id = ? AND state IN (?, ?)",
        StepState::Skipped,
        attempt,
        StepState::Pending,
        StepState::Running,
    )
    .run(db)
    .await?;
    Ok(())
}

pub async fn add_fields(db: &mut Connection, attempt: i64, fields: &Vec<FieldOutcome>) -> Result<()> {
    sql!(
        "INSERT INTO attempt_fields SELECT ?, value ->> 'queue', value ->> 'field', value ->> 'status' FROM json_each(?)",
        attempt, fields,
    )
    .run(db)
    .await?;
    Ok(())
}

/// A field that awaited a restart is left out once the scheduler has had one.
pub async fn fields(db: &mut Connection, attempt: i64) -> Result<Vec<FieldOutcome>> {
    sql!(
        "SELECT * FROM attempt_fields WHERE attempt_id = ?1 AND NOT (status = ?2 AND EXISTS (
            SELECT 1 FROM attempts a JOIN changes c ON c.id = a.change_id JOIN scheduler_starts s USING (cluster_id)
            WHERE a.id = ?1 AND s.at > a.started_at))
         ORDER BY rowid",
        attempt,
        crate::connector::FieldStatus::PendingRestart,
    )
    .all(db)
    .await
}

pub async fn between(
    db: &mut Connection,
    cluster: ClusterId,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<ApplyMark>> {
    sql!(
        "SELECT a.change_id AS change, v.title, a.started_at AS at, a.outcome
         FROM attempts a JOIN changes c ON c.id = a.change_id
         JOIN change_versions v ON v.change_id = a.change_id AND v.number = a.version
         WHERE c.cluster_id = ? AND a.started_at BETWEEN ? AND ? ORDER BY a.id DESC LIMIT 1000",
        cluster,
        from,
        to,
    )
    .all(db)
    .await
}
