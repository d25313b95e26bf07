//! Saved examples of placement, and the applications that schedulers have shown lately.

use anyhow::Result;
use jiff::SignedDuration;
use queuewright_schema::wire::{Example, SavedExample, SeenApplication, Timestamp, UserId};
use sqlx::sqlite::SqliteRow;

use super::{
    Connection,
    clusters::ClusterId,
    sql::{Record, column, record, sql},
};

/// For each cluster, the applications that are kept: so many, for so long.
pub const MOST_SEEN: u32 = 1000;
const SEEN_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

record!(Example { job, expected });
record!(SeenApplication { user, groups, name, queue });

impl Record for SavedExample {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        let (id, author, saved_at) = (column(row, "id")?, column(row, "author")?, column(row, "saved_at")?);
        Ok(Self { id, example: Example::from_row(row)?, author, saved_at })
    }
}

pub async fn examples(db: &mut Connection, cluster: ClusterId) -> Result<Vec<SavedExample>> {
    sql!(
        "SELECT e.*, u.name AS author FROM placement_examples e JOIN users u ON u.id = e.author_id
         WHERE e.cluster_id = ? ORDER BY e.id",
        cluster
    )
    .all(db)
    .await
}

/// Replaces any example of the same job. Returns its id.
pub async fn save_example(db: &mut Connection, cluster: ClusterId, author: UserId, example: &Example) -> Result<i64> {
    sql!(
        "INSERT INTO placement_examples (cluster_id, job, expected, author_id, saved_at) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET expected = ?3, author_id = ?4, saved_at = ?5 RETURNING id",
        cluster,
        example.job,
        example.expected,
        author,
        Timestamp::now(),
    )
    .one(db)
    .await
}

pub async fn remove_example(db: &mut Connection, cluster: ClusterId, id: i64) -> Result<Option<Example>> {
    sql!("DELETE FROM placement_examples WHERE cluster_id = ? AND id = ? RETURNING *", cluster, id).optional(db).await
}

pub async fn seen(db: &mut Connection, cluster: ClusterId) -> Result<Vec<SeenApplication>> {
    let since = Timestamp::now() - SEEN_FOR;
    sql!("SELECT * FROM seen_applications WHERE cluster_id = ? AND seen_at > ? ORDER BY queue, user", cluster, since)
        .all(db)
        .await
}

/// Also forgets the oldest, beyond what is kept.
pub async fn add_seen(db: &mut Connection, cluster: ClusterId, applications: &[SeenApplication]) -> Result<()> {
    let now = Timestamp::now();
    for SeenApplication { user, groups, name, queue } in applications {
        sql!(
            "INSERT OR REPLACE INTO seen_applications VALUES (?, ?, ?, ?, ?, ?)",
            cluster,
            user,
            queue,
            groups,
            name,
            now
        )
        .run(db)
        .await?;
    }
    sql!(
        "DELETE FROM seen_applications WHERE cluster_id = ?1 AND rowid NOT IN
             (SELECT rowid FROM seen_applications WHERE cluster_id = ?1 AND seen_at > ?2 ORDER BY seen_at DESC LIMIT ?3)",
        cluster,
        now - SEEN_FOR,
        MOST_SEEN,
    )
    .run(db)
    .await?;
    Ok(())
}
