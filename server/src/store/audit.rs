//! The audit log, which is also each change's timeline.

use anyhow::Result;
use queuewright_schema::wire::{AuditEntry, ChangeEvent, ChangeId, Page, Timestamp, TokenId, UserId};

use super::{
    Connection, Window,
    clusters::ClusterId,
    sql::{record, sql},
};

/// Who did something.
#[derive(Clone, Copy)]
pub struct By {
    pub user: Option<UserId>,
    pub token: Option<TokenId>,
}

impl By {
    /// The console by itself, or its command line.
    pub const CONSOLE: Self = Self { user: None, token: None };

    pub fn user(id: UserId) -> Self {
        Self { user: Some(id), token: None }
    }
}

/// What something was done to.
#[derive(Clone, Copy)]
pub enum Subject {
    User,
    Token,
    Console,
    Cluster(ClusterId),
    Change(ClusterId, ChangeId, u32),
}

record!(AuditEntry { id, at, actor, token, action, cluster, change, detail });
record!(ChangeEvent { at, actor, kind, version, text });

pub async fn record(db: &mut Connection, by: By, subject: Subject, event: &str, detail: &str) -> Result<()> {
    let (subject, cluster, change, version) = match subject {
        Subject::User => ("user", None, None, None),
        Subject::Token => ("token", None, None, None),
        Subject::Console => ("console", None, None, None),
        Subject::Cluster(cluster) => ("cluster", Some(cluster), None, None),
        Subject::Change(cluster, change, version) => ("change", Some(cluster), Some(change), Some(version)),
    };
    tracing::info!(user = by.user.map(|id| id.0), change = change.map(|id| id.0), "{subject}.{event}");
    sql!(
        "INSERT INTO audit_log (at, user_id, token_id, subject, event, cluster_id, change_id, version, detail)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        Timestamp::now(),
        by.user,
        by.token,
        subject,
        event,
        cluster,
        change,
        version,
        detail,
    )
    .run(db)
    .await?;
    Ok(())
}

/// An entry has to match all that is given.
#[derive(Default, serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// The start of a user's name.
    actor: Option<String>,
    /// An action or its start: `change.approved`, `user.`.
    action: Option<String>,
    change: Option<ChangeId>,
    /// A part of the detail, in any case.
    text: Option<String>,
    from: Option<Timestamp>,
    /// Exclusive.
    until: Option<Timestamp>,
}

macro_rules! select_entries {
    ($of_cluster:literal) => {
        concat!(
            "SELECT a.id, a.at, u.name AS actor, t.token_name AS token, a.subject || '.' || a.event AS action,
                    c.name AS cluster, a.change_id AS change, a.detail
             FROM audit_log a
             LEFT JOIN users u ON u.id = a.user_id
             LEFT JOIN credentials t ON t.id = a.token_id
             LEFT JOIN clusters c ON c.id = a.cluster_id
             WHERE ",
            $of_cluster,
            " AND a.id < ?2
               AND (?4 IS NULL OR instr(lower(u.name), lower(?4)) = 1)
               AND (?5 IS NULL OR instr(a.subject || '.' || a.event, ?5) = 1)
               AND (?6 IS NULL OR a.change_id = ?6) AND (?7 IS NULL OR instr(lower(a.detail), lower(?7)) > 0)
               AND (?8 IS NULL OR a.at >= ?8) AND (?9 IS NULL OR a.at < ?9)
             ORDER BY a.id DESC LIMIT ?3"
        )
    };
}

pub async fn list(
    db: &mut Connection,
    cluster: Option<ClusterId>,
    filter: &Filter,
    window: Window,
) -> Result<Page<AuditEntry>> {
    // Joined by OR, the two would keep SQLite from the index.
    let query = if cluster.is_some() { select_entries!("a.cluster_id = ?1") } else { select_entries!("?1 IS NULL") };
    let entries = sql!(
        query,
        cluster,
        window.before,
        window.rows(),
        filter.actor,
        filter.action,
        filter.change,
        filter.text,
        filter.from,
        filter.until,
    );
    Ok(window.page(entries.all(db).await?, |entry: &AuditEntry| entry.id))
}

pub async fn timeline(db: &mut Connection, change: ChangeId) -> Result<Vec<ChangeEvent>> {
    sql!(
        "SELECT a.at, u.name AS actor, a.event AS kind, a.version, a.detail AS text
         FROM audit_log a LEFT JOIN users u ON u.id = a.user_id WHERE a.change_id = ? ORDER BY a.id",
        change,
    )
    .all(db)
    .await
}
