//! The revisions that hold a cluster's placement constraints.

use anyhow::Result;
use queuewright_schema::{
    constraints::{DOCUMENT, Library},
    wire::{Origin, RevisionId, Timestamp},
};

use super::{Connection, Window, bundles, clusters::ClusterId, revisions, sql::sql};

/// The revision that was live at a time.
pub async fn live_at(db: &mut Connection, cluster: ClusterId, time: Timestamp) -> Result<Option<RevisionId>> {
    sql!(
        "SELECT number FROM revisions WHERE cluster_id = ? AND created_at <= ? AND origin != ?
         ORDER BY number DESC LIMIT 1",
        cluster,
        time,
        Origin::Discarded,
    )
    .optional(db)
    .await
}

/// Those whose library differs from their parent's, newest first.
pub async fn altering(db: &mut Connection, cluster: ClusterId, window: Window) -> Result<Vec<RevisionId>> {
    sql!(
        "SELECT r.number FROM revisions r
         JOIN revisions p ON p.cluster_id = r.cluster_id AND p.number = r.parent
         LEFT JOIN bundle_documents now ON now.bundle = r.bundle AND now.name = ?1
         LEFT JOIN bundle_documents was ON was.bundle = p.bundle AND was.name = ?1
         WHERE r.cluster_id = ?2 AND r.number < ?3 AND now.document IS NOT was.document
         ORDER BY r.number DESC LIMIT ?4",
        DOCUMENT,
        cluster,
        window.before,
        window.rows(),
    )
    .all(db)
    .await
}

/// Null if there is no such revision.
pub async fn library(db: &mut Connection, cluster: ClusterId, number: RevisionId) -> Result<Option<Library>> {
    let Some(bundle) = revisions::bundle(db, cluster, number).await? else { return Ok(None) };
    Ok(Some(bundles::documents(db, &bundle).await?.constraints()))
}
