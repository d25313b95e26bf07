//! Changes, their versions and their approvals.

use anyhow::{Context, Result};
use queuewright_schema::{
    Diagnostic, Difference, Edit,
    wire::{ChangeId, ChangeState, ChangeStatus, EventKind, RevisionId, Timestamp, UserId, Verification},
};
use serde::Deserialize;

use super::{
    Connection, Window,
    audit::{self, By, Subject},
    clusters::ClusterId,
    sql::{record, sql},
};

/// A change at its current version.
#[derive(Clone)]
pub struct ChangeRecord {
    pub id: ChangeId,
    pub cluster_id: ClusterId,
    pub cluster: String,
    pub author_id: UserId,
    pub author: String,
    pub version: u32,
    pub state: ChangeState,
    pub state_detail: Option<String>,
    /// The outside edit that it replaces with the live revision.
    pub reverts: Option<RevisionId>,
    pub title: String,
    pub reason: String,
    pub base: RevisionId,
    pub base_bundle: String,
    /// What the cluster must hold for the change to be written: its base, or the edit that it reverts.
    pub replaced_bundle: String,
    pub bundle: String,
    pub danger_reason: Option<String>,
    pub contributors: Vec<Contributor>,
    pub approvals: Vec<ApprovalRecord>,
    pub revision: Option<RevisionId>,
    pub verification: Option<Verification>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Deserialize)]
pub struct Contributor {
    pub id: UserId,
    pub name: String,
}

#[derive(Clone, Deserialize)]
pub struct ApprovalRecord {
    pub user: UserId,
    pub name: String,
    pub address: String,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub at: Timestamp,
}

/// What was worked out about a version when it was submitted.
pub struct Findings {
    pub edits: Option<Vec<Edit>>,
    pub differences: Vec<Difference>,
    pub diagnostics: Vec<Diagnostic>,
    pub new_dangers: Vec<Diagnostic>,
    /// The titles of the steps that would apply it.
    pub plan: Vec<String>,
}

record!(ChangeRecord {
    id,
    cluster_id,
    cluster,
    author_id,
    author,
    version,
    state,
    state_detail,
    reverts,
    title,
    reason,
    base,
    base_bundle,
    replaced_bundle,
    bundle,
    danger_reason,
    contributors,
    approvals,
    revision,
    verification,
    created_at,
    updated_at,
});
record!(Findings { edits, differences, diagnostics, new_dangers, plan });

impl ChangeRecord {
    pub fn status(&self) -> ChangeStatus {
        ChangeStatus { id: self.id, version: self.version, state: self.state }
    }
}

macro_rules! select_changes {
    ($rest:literal) => {
        concat!(
            "SELECT c.*, k.name AS cluster, u.name AS author, v.title, v.reason, v.base, v.bundle, v.danger_reason,
                b.bundle AS base_bundle, ifnull(o.bundle, b.bundle) AS replaced_bundle, r.number AS revision, a.verification,
                (SELECT json_group_array(json_object('id', id, 'name', name)) FROM users
                 WHERE id IN (SELECT author_id FROM change_versions WHERE change_id = c.id)) AS contributors,
                (SELECT json_group_array(json_object('user', user_id, 'name', name, 'address', address, 'at', at) ORDER BY at)
                 FROM approvals JOIN users ON users.id = user_id
                 WHERE change_id = c.id AND approvals.version = c.version) AS approvals
             FROM changes c
             JOIN clusters k ON k.id = c.cluster_id
             JOIN users u ON u.id = c.author_id
             JOIN change_versions v ON v.change_id = c.id AND v.number = c.version
             JOIN revisions b ON b.cluster_id = c.cluster_id AND b.number = v.base
             LEFT JOIN revisions o ON o.cluster_id = c.cluster_id AND o.number = c.reverts
             LEFT JOIN attempts a ON a.change_id = c.id AND a.outcome = 'live'
             LEFT JOIN revisions r ON r.attempt_id = a.id ",
            $rest
        )
    };
}

pub async fn find(db: &mut Connection, id: ChangeId) -> Result<Option<ChangeRecord>> {
    sql!(select_changes!("WHERE c.id = ?"), id).optional(db).await
}

pub async fn get(db: &mut Connection, id: ChangeId) -> Result<ChangeRecord> {
    find(db, id).await?.with_context(|| format!("change {id} is missing"))
}

/// Newest first, with one row more than the window's limit if there is one.
pub async fn list(
    db: &mut Connection,
    clusters: &[ClusterId],
    open: Option<bool>,
    window: Window,
) -> Result<Vec<ChangeRecord>> {
    let clusters: Vec<i64> = clusters.iter().map(|id| id.0).collect();
    let openness = open.map_or(vec![0, 1], |open| vec![i64::from(open)]);
    sql!(
        select_changes!(
            "WHERE c.id IN (SELECT id FROM changes
                WHERE cluster_id IN (SELECT value FROM json_each(?)) AND open IN (SELECT value FROM json_each(?)) AND id < ?
                ORDER BY id DESC LIMIT ?)
             ORDER BY c.id DESC"
        ),
        clusters, openness, window.before, window.rows(),
    )
    .all(db)
    .await
}

pub async fn open(db: &mut Connection, cluster: ClusterId) -> Result<Vec<ChangeRecord>> {
    list(db, &[cluster], Some(true), Window::ALL).await
}

/// Creates a draft without a version; [`add_version`] must follow in the same transaction.
pub async fn insert(
    db: &mut Connection,
    cluster: ClusterId,
    author: UserId,
    reverts: Option<RevisionId>,
) -> Result<ChangeId> {
    sql!(
        "INSERT INTO changes (cluster_id, author_id, version, state, reverts, created_at, updated_at)
         VALUES (?1, ?2, 0, ?3, ?4, ?5, ?5) RETURNING id",
        cluster,
        author,
        ChangeState::Draft,
        reverts,
        Timestamp::now(),
    )
    .one(db)
    .await
}

pub struct NewVersion<'a> {
    pub author: UserId,
    pub title: &'a str,
    pub reason: &'a str,
    pub base: RevisionId,
    pub bundle: &'a str,
    pub danger_reason: Option<&'a str>,
    pub findings: &'a Findings,
}

pub async fn add_version(db: &mut Connection, id: ChangeId, new: NewVersion<'_>) -> Result<ChangeRecord> {
    let number: u32 =
        sql!("UPDATE changes SET version = version + 1 WHERE id = ? RETURNING version", id).one(db).await?;
    let found = new.findings;
    sql!(
        "INSERT INTO change_versions (change_id, number, author_id, title, reason, base, bundle, danger_reason, created_at,
                                      edits, differences, diagnostics, new_dangers, plan)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        id, number, new.author, new.title, new.reason, new.base, new.bundle, new.danger_reason, Timestamp::now(),
        found.edits, found.differences, found.diagnostics, found.new_dangers, found.plan,
    )
    .run(db)
    .await?;
    get(db, id).await
}

pub async fn findings(db: &mut Connection, change: &ChangeRecord) -> Result<Findings> {
    sql!("SELECT * FROM change_versions WHERE change_id = ? AND number = ?", change.id, change.version).one(db).await
}

/// Returns the change with the approval.
pub async fn approve(db: &mut Connection, change: &ChangeRecord, user: UserId, address: &str) -> Result<ChangeRecord> {
    sql!(
        "INSERT OR IGNORE INTO approvals VALUES (?, ?, ?, ?, ?)",
        change.id,
        change.version,
        user,
        address,
        Timestamp::now()
    )
    .run(db)
    .await?;
    get(db, change.id).await
}

/// Sets the state, with an entry in the timeline. What the console has to say is also kept as the state's detail.
pub async fn advance(
    db: &mut Connection,
    change: &mut ChangeRecord,
    state: ChangeState,
    by: By,
    event: EventKind,
    text: &str,
) -> Result<()> {
    if by.user.is_none() {
        change.state_detail = (!text.is_empty()).then(|| text.to_owned());
    } else if state != change.state {
        change.state_detail = None;
    }
    set_state(db, change, state).await?;
    audit::record(db, by, Subject::Change(change.cluster_id, change.id, change.version), &crate::word(&event), text)
        .await
}

/// Sets the state silently, for moves within one apply.
pub async fn set_state(db: &mut Connection, change: &mut ChangeRecord, state: ChangeState) -> Result<()> {
    change.state = state;
    sql!(
        "UPDATE changes SET state = ?, state_detail = ?, updated_at = ? WHERE id = ?",
        state,
        change.state_detail,
        Timestamp::now(),
        change.id,
    )
    .run(db)
    .await?;
    Ok(())
}
