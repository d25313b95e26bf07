//! Each user's work in progress. It is no part of history, and each save replaces the last.

use anyhow::Result;
use queuewright_schema::wire::{ChangeId, SavedDraft, UserId};

use super::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

#[derive(Clone, Copy)]
pub struct Key {
    pub user: UserId,
    pub cluster: ClusterId,
    /// The change that it is a new version of.
    pub change: Option<ChangeId>,
}

impl Key {
    /// A primary key cannot hold null.
    fn change_or_zero(self) -> ChangeId {
        self.change.unwrap_or(ChangeId(0))
    }
}

record!(SavedDraft { base, text, edits, serial, window });

pub async fn get(db: &mut Connection, key: Key) -> Result<Option<SavedDraft>> {
    sql!(
        "SELECT * FROM drafts WHERE user_id = ? AND cluster_id = ? AND change_id = ?",
        key.user,
        key.cluster,
        key.change_or_zero()
    )
    .optional(db)
    .await
}

/// Returns the new serial. Null if another window has saved something since `draft` was loaded, which is then kept.
pub async fn save(db: &mut Connection, key: Key, draft: &SavedDraft) -> Result<Option<u32>> {
    sql!(
        "INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5, ?6, 1, ?7)
         ON CONFLICT DO UPDATE SET base = ?4, text = ?5, edits = ?6, serial = serial + 1, window = ?7
         WHERE serial = ?8 OR window = ?7 OR (text IS NULL AND edits = '[]')
         RETURNING serial",
        key.user,
        key.cluster,
        key.change_or_zero(),
        draft.base,
        draft.text,
        draft.edits,
        draft.window,
        draft.serial,
    )
    .optional(db)
    .await
}
