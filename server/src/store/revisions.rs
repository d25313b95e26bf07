//! Revisions, and which of them is live.

use anyhow::{Context, Result};
use queuewright_schema::{
    Difference,
    wire::{Origin, Page, QueueRevision, Revision, RevisionId, Timestamp, UserId},
};

use super::{
    Connection, Window,
    clusters::ClusterId,
    sql::{record, sql},
};

record!(Revision {
    revision,
    parent,
    title,
    origin,
    author,
    approvers,
    overridden,
    change,
    verification,
    live,
    created_at
});

/// A cluster's live revision.
#[derive(Clone, PartialEq)]
pub struct Live {
    pub number: RevisionId,
    pub bundle: String,
    pub title: String,
    pub created_at: Timestamp,
}

record!(Live { number, bundle, title, created_at });

pub struct NewRevision<'a> {
    pub bundle: &'a str,
    pub title: &'a str,
    pub origin: Origin,
    pub author: Option<UserId>,
    pub attempt: Option<i64>,
}

pub async fn live(db: &mut Connection, cluster: ClusterId) -> Result<Option<Live>> {
    sql!(
        "SELECT r.* FROM clusters c JOIN revisions r ON r.cluster_id = c.id AND r.number = c.live_revision WHERE c.id = ?",
        cluster,
    )
    .optional(db)
    .await
}

/// Its parent is the live revision.
pub async fn insert(db: &mut Connection, cluster: ClusterId, new: NewRevision<'_>) -> Result<RevisionId> {
    sql!(
        "INSERT INTO revisions (cluster_id, number, parent, bundle, title, origin, author_id, attempt_id, created_at)
         SELECT id, 1 + (SELECT ifnull(max(number), 0) FROM revisions WHERE cluster_id = clusters.id), live_revision,
                ?, ?, ?, ?, ?, ?
         FROM clusters WHERE id = ? RETURNING number",
        new.bundle,
        new.title,
        new.origin,
        new.author,
        new.attempt,
        Timestamp::now(),
        cluster,
    )
    .one(db)
    .await
}

pub async fn set_live(db: &mut Connection, cluster: ClusterId, number: RevisionId) -> Result<()> {
    sql!("UPDATE clusters SET live_revision = ? WHERE id = ?", number, cluster).run(db).await?;
    Ok(())
}

pub async fn bundle(db: &mut Connection, cluster: ClusterId, number: RevisionId) -> Result<Option<String>> {
    sql!("SELECT bundle FROM revisions WHERE cluster_id = ? AND number = ?", cluster, number).optional(db).await
}

pub async fn list(db: &mut Connection, cluster: ClusterId, window: Window) -> Result<Page<Revision>> {
    let revisions = sql!(
        "SELECT r.number AS revision, r.parent, r.title, r.origin, r.created_at, u.name AS author,
                a.change_id AS change, a.verification, r.number = c.live_revision AS live,
                EXISTS (SELECT 1 FROM audit_log l
                        WHERE (l.change_id, l.version, l.event) = (a.change_id, a.version, 'overridden')) AS overridden,
                (SELECT json_group_array(u.name ORDER BY p.at) FROM approvals p JOIN users u ON u.id = p.user_id
                 WHERE (p.change_id, p.version, p.address) = (a.change_id, a.version, a.address)) AS approvers
         FROM revisions r
         JOIN clusters c ON c.id = r.cluster_id
         LEFT JOIN users u ON u.id = r.author_id
         LEFT JOIN attempts a ON a.id = r.attempt_id
         WHERE r.cluster_id = ? AND r.number < ? ORDER BY r.number DESC LIMIT ?",
        cluster,
        window.before,
        window.rows(),
    );
    Ok(window.page(revisions.all(db).await?, |item: &Revision| item.revision.0))
}

pub async fn get(db: &mut Connection, cluster: ClusterId, number: RevisionId) -> Result<Option<Revision>> {
    let page = list(db, cluster, Window { before: number.0.saturating_add(1), limit: 1 }).await?;
    Ok(page.items.into_iter().find(|item| item.revision == number))
}

/// Files a revision's differences under their queues.
pub async fn index(
    db: &mut Connection,
    cluster: ClusterId,
    number: RevisionId,
    differences: &Vec<Difference>,
) -> Result<()> {
    sql!(
        "INSERT INTO queue_history
         SELECT ?, value ->> 'queue' AS queue, ?, json_group_array(json(value) ORDER BY key) FROM json_each(?) GROUP BY queue",
        cluster, number, differences,
    )
    .run(db)
    .await?;
    Ok(())
}

struct Indexed {
    revision: RevisionId,
    differences: Vec<Difference>,
}

record!(Indexed { revision, differences });

pub async fn of_queue(
    db: &mut Connection,
    cluster: ClusterId,
    queue: &str,
    window: Window,
) -> Result<Page<QueueRevision>> {
    let rows: Vec<Indexed> = sql!(
        "SELECT * FROM queue_history WHERE cluster_id = ? AND queue = ? AND revision < ? ORDER BY revision DESC LIMIT ?",
        cluster, queue, window.before, window.rows(),
    )
    .all(db)
    .await?;
    let mut items = Vec::new();
    for Indexed { revision, differences } in rows {
        let revision = get(db, cluster, revision).await?.context("a revision is missing")?;
        items.push(QueueRevision { revision, differences });
    }
    Ok(window.page(items, |item| item.revision.revision.0))
}
