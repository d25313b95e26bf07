//! Changes, their versions and their approvals.

use std::collections::HashSet;

use anyhow::{Context, Result};
use queuewright_schema::{
    Diagnostic, Difference, Edit,
    impact::{Harm, Reach},
    wire::{
        ChangeId, ChangeState, ChangeStatus, EventKind, Hold, ReviewPolicy, RevisionId, Timestamp, UserId, Verification,
    },
};
use serde::{Deserialize, Serialize};

use super::{
    Connection, Window,
    audit::{self, By, Subject},
    bundles::{self, Packed},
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
    pub hold: Option<Hold>,
    pub purpose: Purpose,
    pub undoes: Option<ChangeId>,
    /// The outside edit that it replaces with the live revision.
    pub reverts: Option<RevisionId>,
    pub title: String,
    pub reason: String,
    /// The latest revision that the version has been carried over to.
    pub base: RevisionId,
    pub base_bundle: String,
    /// What the cluster must hold for the change to be written: its base, or the edit that it reverts.
    pub replaced_bundle: String,
    pub bundle: String,
    pub danger_reason: Option<String>,
    /// Empty once it is closed.
    pub reach: Reach,
    pub risky: bool,
    pub expires_at: Option<Timestamp>,
    /// The cluster's, as of now.
    pub policy: ReviewPolicy,
    pub clearance: Clearance,
    pub contributors: Vec<Contributor>,
    pub approvals: Vec<ApprovalRecord>,
    pub revision: Option<RevisionId>,
    pub verification: Option<Verification>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Why there is a change. The console writes all but the ordinary ones.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Ordinary,
    /// Puts the live revision back over an outside edit.
    Revert,
    /// Has the scheduler load the live revision once more.
    ApplyAgain,
    Expiry,
    /// Takes back a change that the scheduler did not keep.
    Rollback,
}

/// What has been decided about the current version, besides its approvals.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clearance {
    pub apply_at: Option<Timestamp>,
    /// An approver has said that it is to be applied.
    pub released: bool,
    /// The address for which it needs no more approvals.
    pub waived_for: Option<String>,
    pub override_reason: Option<String>,
    /// Someone has asked for its apply to be taken back, which waits for nothing.
    pub recalled: bool,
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
    pub groups: Vec<String>,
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
    pub reach: Reach,
    pub risky: bool,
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
    hold,
    purpose,
    undoes,
    reverts,
    title,
    reason,
    base,
    base_bundle,
    replaced_bundle,
    bundle,
    danger_reason,
    reach,
    risky,
    expires_at,
    policy,
    clearance,
    contributors,
    approvals,
    revision,
    verification,
    created_at,
    updated_at,
});
record!(Findings { edits, differences, diagnostics, new_dangers, plan, reach, risky });

impl ChangeRecord {
    /// Whether nothing that decides what becomes of it has happened since `earlier` was read.
    pub fn stands_as(&self, earlier: &Self) -> bool {
        let standing =
            |change: &Self| (change.version, change.base, change.state, change.hold, change.clearance.clone());
        standing(self) == standing(earlier)
    }

    pub fn status(&self) -> ChangeStatus {
        ChangeStatus { id: self.id, version: self.version, state: self.state }
    }
}

macro_rules! select_changes {
    ($rest:literal) => {
        concat!(
            "SELECT c.*, k.name AS cluster, k.policy, u.name AS author, v.title, v.reason, v.danger_reason, v.risky, v.expires_at,
                b.number AS base, ifnull(c.carried_bundle, v.bundle) AS bundle, iif(c.open, v.reach, '{}') AS reach,
                b.bundle AS base_bundle, ifnull(o.bundle, b.bundle) AS replaced_bundle, r.number AS revision, a.verification,
                (SELECT json_group_array(json_object('id', id, 'name', name)) FROM users
                 WHERE id IN (SELECT author_id FROM change_versions WHERE change_id = c.id)) AS contributors,
                (SELECT json_group_array(
                    json_object('user', user_id, 'name', name, 'groups', json(groups), 'address', address, 'at', at) ORDER BY at)
                 FROM approvals JOIN users ON users.id = user_id
                 WHERE change_id = c.id AND approvals.version = c.version) AS approvals
             FROM changes c
             JOIN clusters k ON k.id = c.cluster_id
             JOIN users u ON u.id = c.author_id
             JOIN change_versions v ON v.change_id = c.id AND v.number = c.version
             JOIN revisions b ON b.cluster_id = c.cluster_id AND b.number = ifnull(c.carried_base, v.base)
             LEFT JOIN revisions o ON o.cluster_id = c.cluster_id AND o.number = c.reverts
             LEFT JOIN attempts a ON a.change_id = c.id AND a.version = c.version AND a.outcome = 'live'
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

/// What a change is for, and what it takes back.
#[derive(Clone, Copy)]
pub struct Cause {
    pub purpose: Purpose,
    pub undoes: Option<ChangeId>,
    pub reverts: Option<RevisionId>,
}

impl Cause {
    pub const ORDINARY: Self = Self { purpose: Purpose::Ordinary, undoes: None, reverts: None };
}

/// Creates a draft without a version; [`add_version`] must follow in the same transaction.
pub async fn insert(db: &mut Connection, cluster: ClusterId, author: UserId, cause: Cause) -> Result<ChangeId> {
    sql!(
        "INSERT INTO changes (cluster_id, author_id, version, state, purpose, undoes, reverts, created_at, updated_at)
         VALUES (?1, ?2, 0, ?3, ?4, ?5, ?6, ?7, ?7) RETURNING id",
        cluster,
        author,
        ChangeState::Draft,
        cause.purpose,
        cause.undoes,
        cause.reverts,
        Timestamp::now(),
    )
    .one(db)
    .await
}

/// Once a person has edited a change, nothing is known of what it is for, unless the new version is an undo itself.
/// An expiry stays the end of its change, since no other will come.
pub async fn make_ordinary(db: &mut Connection, id: ChangeId, undoes: Option<ChangeId>) -> Result<()> {
    sql!(
        "UPDATE changes SET purpose = ?, undoes = coalesce(?, iif(purpose = ?, undoes, NULL)) WHERE id = ?",
        Purpose::Ordinary,
        undoes,
        Purpose::Expiry,
        id,
    )
    .run(db)
    .await?;
    Ok(())
}

/// The content of a version, ready to be stored.
pub struct Content {
    pub bundle: Packed,
    pub findings: Findings,
}

/// All else about a version.
#[derive(Default)]
pub struct Cover<'a> {
    pub author: UserId,
    pub title: &'a str,
    pub reason: &'a str,
    pub base: RevisionId,
    /// Kept only if there are new dangers.
    pub danger_reason: &'a str,
    pub apply_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
}

/// Nothing that was decided about an earlier version holds for it.
pub async fn add_version(
    db: &mut Connection,
    id: ChangeId,
    cover: Cover<'_>,
    content: &Content,
) -> Result<ChangeRecord> {
    let number: u32 = sql!(
        "UPDATE changes SET version = version + 1, carried_base = NULL, carried_bundle = NULL, accepted_harms = '[]', clearance = ?
         WHERE id = ? RETURNING version",
        Clearance { apply_at: cover.apply_at, ..Clearance::default() }, id,
    )
    .one(db)
    .await?;
    let Content { bundle, findings: found } = content;
    let danger_reason = (!found.new_dangers.is_empty()).then_some(cover.danger_reason);
    bundles::save(db, bundle).await?;
    sql!(
        "INSERT INTO change_versions (change_id, number, author_id, title, reason, base, bundle, danger_reason, created_at,
                                      expires_at, edits, differences, diagnostics, new_dangers, plan, reach, risky)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        id, number, cover.author, cover.title, cover.reason, cover.base, bundle.hash, danger_reason, Timestamp::now(),
        cover.expires_at, found.edits, found.differences, found.diagnostics, found.new_dangers, found.plan, found.reach,
        found.risky,
    )
    .run(db)
    .await?;
    get(db, id).await
}

/// Moves the current version to a newer base, on which it has the same effect.
pub async fn carry(db: &mut Connection, id: ChangeId, base: RevisionId, bundle: &Packed) -> Result<()> {
    bundles::save(db, bundle).await?;
    sql!("UPDATE changes SET carried_base = ?, carried_bundle = ? WHERE id = ?", base, bundle.hash, id).run(db).await?;
    Ok(())
}

/// The bundles of the current version and of its base, as it was submitted.
pub struct Submitted {
    pub base_bundle: String,
    pub bundle: String,
}

record!(Submitted { base_bundle, bundle });

pub async fn submitted(db: &mut Connection, change: &ChangeRecord) -> Result<Submitted> {
    sql!(
        "SELECT r.bundle AS base_bundle, v.bundle FROM change_versions v JOIN revisions r ON r.cluster_id = ? AND r.number = v.base
         WHERE v.change_id = ? AND v.number = ?",
        change.cluster_id, change.id, change.version,
    )
    .one(db)
    .await
}

pub async fn save_clearance(db: &mut Connection, change: &ChangeRecord) -> Result<()> {
    sql!("UPDATE changes SET clearance = ? WHERE id = ?", change.clearance, change.id).run(db).await?;
    Ok(())
}

/// The harms that someone who let the current version go ahead could see.
pub async fn accepted_harms(db: &mut Connection, id: ChangeId) -> Result<HashSet<Harm>> {
    let harms: Vec<Harm> = sql!("SELECT accepted_harms FROM changes WHERE id = ?", id).one(db).await?;
    Ok(harms.into_iter().collect())
}

pub async fn accept_harms(db: &mut Connection, id: ChangeId, harms: impl Iterator<Item = Harm>) -> Result<()> {
    let mut all = accepted_harms(db, id).await?;
    all.extend(harms);
    sql!("UPDATE changes SET accepted_harms = ? WHERE id = ?", Vec::from_iter(all), id).run(db).await?;
    Ok(())
}

/// The change that has undone the current version, or still may.
pub async fn undone_by(db: &mut Connection, change: &ChangeRecord) -> Result<Option<ChangeId>> {
    sql!(
        "SELECT max(id) FROM changes WHERE undoes = ?1 AND (open OR state = 'live')
            AND created_at >= (SELECT created_at FROM change_versions WHERE change_id = ?1 AND number = ?2)",
        change.id,
        change.version,
    )
    .one(db)
    .await
}

/// Gives `to` the approvals of `from`, for the record.
pub async fn copy_approvals(db: &mut Connection, from: &ChangeRecord, to: &ChangeRecord) -> Result<()> {
    sql!(
        "INSERT INTO approvals SELECT ?, ?, user_id, address, at FROM approvals WHERE change_id = ? AND version = ?",
        to.id,
        to.version,
        from.id,
        from.version,
    )
    .run(db)
    .await?;
    Ok(())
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

/// Adds to the timeline, and leaves the state and its detail alone.
pub async fn note(db: &mut Connection, change: &ChangeRecord, event: EventKind, text: &str) -> Result<()> {
    let subject = Subject::Change(change.cluster_id, change.id, change.version);
    audit::record(db, By::CONSOLE, subject, &crate::word(&event), text).await
}

/// Sets the state silently, for moves within one apply.
pub async fn set_state(db: &mut Connection, change: &mut ChangeRecord, state: ChangeState) -> Result<()> {
    change.state = state;
    change.hold = change.hold.filter(|_| state == ChangeState::Waiting);
    sql!(
        "UPDATE changes SET state = ?, state_detail = ?, hold = ?, updated_at = ? WHERE id = ?",
        state,
        change.state_detail,
        change.hold,
        Timestamp::now(),
        change.id,
    )
    .run(db)
    .await?;
    Ok(())
}
