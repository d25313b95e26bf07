//! Proposing, reviewing and following changes.

use axum::{extract::State, http::StatusCode};
use queuewright_schema::wire::*;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Json, OnCluster, Paging, Path, Query},
};
use crate::{
    accounts::Actor,
    error::Result,
    workflow::{impact, proposals, review, views},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    filter: Option<ChangeFilter>,
}

impl Filter {
    fn or_all(&self) -> ChangeFilter {
        self.filter.unwrap_or(ChangeFilter::All)
    }
}

/// List the changes of all clusters
#[utoipa::path(get, path = "/changes", tag = "changes", params(Filter, Paging), responses((status = OK, body = Page<ChangeSummary>)))]
pub async fn list_changes(
    State(console): App,
    actor: Actor,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ChangeSummary>>> {
    let mut view = console.db.read().await?;
    views::change_list(&mut view, &console.clusters(), &actor, filter.or_all(), paging.window()).await.map(Json)
}

/// List a cluster's changes
#[utoipa::path(
    get, path = "/clusters/{name}/changes", tag = "changes",
    params(Filter, Paging), responses((status = OK, body = Page<ChangeSummary>))
)]
pub async fn list_cluster_changes(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ChangeSummary>>> {
    let mut view = console.db.read().await?;
    views::change_list(&mut view, &[cluster], &actor, filter.or_all(), paging.window()).await.map(Json)
}

/// Submit a change for review
///
/// A configuration with errors is answered 422, with the diagnostics.
#[utoipa::path(
    post, path = "/clusters/{name}/changes", tag = "changes",
    request_body = Proposal, responses((status = CREATED, body = ChangeStatus))
)]
pub async fn propose_change(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(proposal): Json<Proposal>,
) -> Result<(StatusCode, Json<ChangeStatus>)> {
    Ok((StatusCode::CREATED, Json(proposals::propose(&console, &cluster, &actor, proposal).await?)))
}

/// Submit a new version, which voids the approvals
#[utoipa::path(
    post, path = "/changes/{id}/versions", tag = "changes",
    request_body = Proposal, responses((status = CREATED, body = ChangeStatus))
)]
pub async fn edit_change(
    State(console): App,
    actor: Actor,
    Path(id): Path<ChangeId>,
    Json(proposal): Json<Proposal>,
) -> Result<(StatusCode, Json<ChangeStatus>)> {
    Ok((StatusCode::CREATED, Json(proposals::edit(&console, &actor, id, proposal).await?)))
}

/// Show a change
#[utoipa::path(get, path = "/changes/{id}", tag = "changes", responses((status = OK, body = Change)))]
pub async fn get_change(State(console): App, actor: Actor, Path(id): Path<ChangeId>) -> Result<Json<Change>> {
    views::change(&console, &actor, id).await.map(Json)
}

/// What a change does to each queue, and to the work that is running now
#[utoipa::path(get, path = "/changes/{id}/impact", tag = "changes", responses((status = OK, body = Impact)))]
pub async fn get_impact(State(console): App, _: Actor, Path(id): Path<ChangeId>) -> Result<Json<Impact>> {
    impact::show(&console, id).await.map(Json)
}

/// Comment on a change
#[utoipa::path(
    post, path = "/changes/{id}/comments", tag = "changes",
    request_body = NewComment, responses((status = CREATED, body = ChangeStatus))
)]
pub async fn comment_on_change(
    State(console): App,
    actor: Actor,
    Path(id): Path<ChangeId>,
    Json(comment): Json<NewComment>,
) -> Result<(StatusCode, Json<ChangeStatus>)> {
    Ok((StatusCode::CREATED, Json(review::comment(&console, &actor, id, &comment.text).await?)))
}

macro_rules! decisions {
    ($($handler:ident, $path:literal, $action:ident, $summary:literal;)*) => {$(
        #[utoipa::path(
            post, path = $path, tag = "changes", summary = $summary,
            request_body = Decision, responses((status = OK, body = ChangeStatus))
        )]
        pub async fn $handler(
            State(console): App,
            actor: Actor,
            Path(id): Path<ChangeId>,
            Json(decision): Json<Decision>,
        ) -> Result<Json<ChangeStatus>> {
            review::decide(&console, &actor, id, Action::$action, decision).await.map(Json)
        }
    )*};
}

decisions! {
    approve_change, "/changes/{id}/approve", Approve, "Approve a version; the last approval starts the apply";
    request_changes, "/changes/{id}/request-changes", RequestChanges, "Send a change back to its author";
    apply_change, "/changes/{id}/apply", Apply, "Apply a change that waits for a person or its schedule, now or at a time";
    override_change, "/changes/{id}/override", Override, "Apply a change in an emergency, with a reason as the comment";
    reject_change, "/changes/{id}/reject", Reject, "Reject a change";
    withdraw_change, "/changes/{id}/withdraw", Withdraw, "Withdraw a change";
    retry_change, "/changes/{id}/retry", Retry, "Try again a change that failed or needs attention";
    roll_back_change, "/changes/{id}/roll-back", RollBack, "Take back a change that waits or needs attention";
    accept_change, "/changes/{id}/accept", Accept, "Take a change that needs attention as live";
}
