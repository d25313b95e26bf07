//! Reading and exporting the audit log.

use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use queuewright_schema::wire::*;

use super::{
    App,
    extract::{Admin, Json, OnCluster, Paging, Query},
};
use crate::{
    console::Console,
    error::Result,
    store::{
        Window,
        audit::{self, Filter},
        clusters::ClusterId,
    },
};

/// Read the whole audit log
#[utoipa::path(get, path = "/audit", tag = "audit", params(Filter, Paging), responses((status = OK, body = Page<AuditEntry>)))]
pub async fn list_audit(
    State(console): App,
    _: Admin,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<AuditEntry>>> {
    Ok(Json(audit::list(&mut *console.db.read().await?, None, &filter, paging.window()).await?))
}

/// Read a cluster's part of the audit log
#[utoipa::path(
    get, path = "/clusters/{name}/audit", tag = "audit",
    params(Filter, Paging), responses((status = OK, body = Page<AuditEntry>))
)]
pub async fn list_cluster_audit(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<AuditEntry>>> {
    Ok(Json(audit::list(&mut *console.db.read().await?, Some(cluster.id), &filter, paging.window()).await?))
}

/// Export the whole audit log
#[utoipa::path(
    get, path = "/audit.csv", tag = "audit",
    params(Filter), responses((status = OK, body = String, content_type = "text/csv"))
)]
pub async fn export_audit(State(console): App, _: Admin, Query(filter): Query<Filter>) -> Result<Response> {
    Ok(export(&console, None, &filter).await?)
}

/// Export a cluster's part of the audit log
#[utoipa::path(
    get, path = "/clusters/{name}/audit.csv", tag = "audit",
    params(Filter), responses((status = OK, body = String, content_type = "text/csv"))
)]
pub async fn export_cluster_audit(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    Ok(export(&console, Some(cluster.id), &filter).await?)
}

async fn export(console: &Console, cluster: Option<ClusterId>, filter: &Filter) -> anyhow::Result<Response> {
    // Without the byte-order mark, Excel takes the file for another encoding. With every cell quoted, a spreadsheet
    // that also splits at semicolons or tabs finds no cell of a user's making.
    let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::from("\u{feff}"));
    csv.write_record(["id", "time", "actor", "token", "action", "cluster", "change", "detail"])?;
    let (mut view, mut next) = (console.db.read().await?, Some(i64::MAX));
    while let Some(before) = next {
        let page = audit::list(&mut view, cluster, filter, Window { before, limit: 2000 }).await?;
        for AuditEntry { id, at, actor, token, action, cluster, change, detail } in page.items {
            let (id, at, change) = (id.to_string(), at.to_string(), change.map(|id| id.to_string()));
            let cells = [Some(id), Some(at), actor, token, Some(action), cluster, change, Some(detail)];
            csv.write_record(cells.map(|cell| as_text(cell.unwrap_or_default())))?;
        }
        next = page.next;
    }
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"audit.csv\""),
    ];
    Ok((headers, csv.into_inner()?).into_response())
}

/// A spreadsheet runs a cell that begins like a formula, quoted or not, unless an apostrophe comes first.
fn as_text(cell: String) -> String {
    match cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        true => format!("'{cell}"),
        false => cell,
    }
}
