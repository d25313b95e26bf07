//! Clusters, their revisions and their drift. Nothing here waits for a scheduler.

use std::sync::Arc;

use anyhow::Context;
use axum::{extract::State, http::StatusCode};
use queuewright_schema::{Outline, SchedulerKind, wire::*};
use serde_json::Value;

use super::{
    App,
    extract::{Json, OnCluster, Paging, Path, Query},
};
use crate::{
    accounts::Actor,
    compute,
    console::{self, Console},
    error::{Error, Result},
    store::{bundles, revisions},
    workflow::{drift, live_revision, views},
};

/// A scheduler's JSON Schema, such as `yunikorn.json`
#[utoipa::path(get, path = "/schemas/{file}", tag = "clusters", security(()), responses((status = OK, body = Object)))]
pub async fn get_schema(Path(file): Path<String>) -> Result<Json<Value>> {
    let kind: SchedulerKind = file.trim_end_matches(".json").parse().map_err(Error::not_found)?;
    Ok(Json(serde_json::from_str(kind.scheduler().catalogue().json()).map_err(anyhow::Error::from)?))
}

/// List the clusters
#[utoipa::path(get, path = "/clusters", tag = "clusters", responses((status = OK, body = ClusterList)))]
pub async fn list_clusters(State(console): App, actor: Actor) -> Result<Json<ClusterList>> {
    let mut view = console.db.read().await?;
    let items = views::clusters(&mut view, &console.clusters(), &actor).await?;
    let notice = console.config_problem().map(|problem| Notice {
        level: NoticeLevel::Error,
        message: format!("The last edit of queuewright.toml is not in force: {problem}."),
    });
    let notices = notice.into_iter().chain(views::pause_notice(&mut view).await?).collect();
    let config_file = (actor.user.role == Role::Admin).then(|| console.config_file.display().to_string());
    Ok(Json(ClusterList { items, notices, config_file }))
}

/// Show a cluster
#[utoipa::path(get, path = "/clusters/{name}", tag = "clusters", responses((status = OK, body = Cluster)))]
pub async fn get_cluster(State(console): App, OnCluster(cluster, actor): OnCluster) -> Result<Json<Cluster>> {
    let only = views::clusters(&mut *console.db.read().await?, &[cluster], &actor).await?.pop();
    Ok(Json(only.context("the cluster is missing from the database")?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Detail {
    /// Adds the queues as the console reads them.
    #[serde(default)]
    tree: bool,
}

impl Detail {
    async fn queues(
        self,
        console: &Console,
        cluster: &console::Cluster,
        bundle: &str,
    ) -> Result<(String, Option<Outline>)> {
        if !self.tree {
            return Ok((cluster.queues_text(&mut *console.db.read().await?, bundle).await?, None));
        }
        let queues = cluster.bundle(&console.db, bundle).await?.queues;
        Ok(compute(move || (queues.text().to_owned(), queues.outline())).await)
    }
}

/// The live revision's text
#[utoipa::path(
    get, path = "/clusters/{name}/config", tag = "clusters",
    params(Detail), responses((status = OK, body = Config))
)]
pub async fn get_config(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(detail): Query<Detail>,
) -> Result<Json<Config>> {
    let live = live_revision(&mut *console.db.read().await?, &cluster).await?;
    let (text, tree) = detail.queues(&console, &cluster, &live.bundle).await?;
    Ok(Json(Config { revision: live.number, text, tree }))
}

/// The running scheduler's queues, as of the last poll
#[utoipa::path(get, path = "/clusters/{name}/queues", tag = "clusters", responses((status = OK, body = LiveQueues)))]
pub async fn list_live_queues(OnCluster(cluster, _): OnCluster) -> Json<Arc<LiveQueues>> {
    Json(cluster.running())
}

/// Ask for a poll now
#[utoipa::path(post, path = "/clusters/{name}/refresh", tag = "clusters", responses((status = NO_CONTENT)))]
pub async fn refresh_cluster(OnCluster(cluster, actor): OnCluster) -> Result<StatusCode> {
    actor.require_on(&cluster.name, Role::Editor)?;
    cluster.poll_now.notify_one();
    Ok(StatusCode::NO_CONTENT)
}

/// Try each of the cluster's connections, without changing anything
#[utoipa::path(post, path = "/clusters/{name}/connection-check", tag = "clusters", responses((status = OK, body = List<Trial>)))]
pub async fn check_connection(OnCluster(cluster, actor): OnCluster) -> Result<Json<List<Trial>>> {
    actor.require_on(&cluster.name, Role::Editor)?;
    Ok(Json(List { items: crate::doctor::cluster(&cluster.entry, &*cluster.connector).await }))
}

/// List what was imported, applied or adopted
#[utoipa::path(
    get, path = "/clusters/{name}/revisions", tag = "clusters",
    params(Paging), responses((status = OK, body = Page<Revision>))
)]
pub async fn list_revisions(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Revision>>> {
    Ok(Json(revisions::list(&mut *console.db.read().await?, cluster.id, paging.window()).await?))
}

/// Show a revision with its text
#[utoipa::path(
    get, path = "/clusters/{name}/revisions/{revision}", tag = "clusters",
    params(Detail), responses((status = OK, body = RevisionText))
)]
pub async fn get_revision(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Path((_, number)): Path<(String, RevisionId)>,
    Query(detail): Query<Detail>,
) -> Result<Json<RevisionText>> {
    let mut view = console.db.read().await?;
    let found = revisions::get(&mut view, cluster.id, number)
        .await?
        .zip(revisions::bundle(&mut view, cluster.id, number).await?);
    let (revision, bundle) =
        found.ok_or_else(|| Error::not_found(format!("{} has no revision {number}.", cluster.name)))?;
    let documents = bundles::documents(&mut view, &bundle).await?;
    drop(view);
    let (text, tree) = detail.queues(&console, &cluster, &bundle).await?;
    Ok(Json(RevisionText { revision, text, tree, documents }))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfQueue {
    /// A full path, or empty for the scheduler's settings.
    queue: String,
}

/// List the revisions that changed one queue
#[utoipa::path(
    get, path = "/clusters/{name}/queue-history", tag = "clusters",
    params(OfQueue, Paging), responses((status = OK, body = Page<QueueRevision>))
)]
pub async fn list_queue_history(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(OfQueue { queue }): Query<OfQueue>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<QueueRevision>>> {
    Ok(Json(revisions::of_queue(&mut *console.db.read().await?, cluster.id, &queue, paging.window()).await?))
}

/// How the cluster differs from its live revision
#[utoipa::path(get, path = "/clusters/{name}/drift", tag = "clusters", responses((status = OK, body = Drift)))]
pub async fn get_drift(State(console): App, OnCluster(cluster, _): OnCluster) -> Result<Json<Drift>> {
    drift::show(&console, &cluster).await.map(Json)
}

/// Make an outside edit the live revision
#[utoipa::path(
    post, path = "/clusters/{name}/drift/adopt", tag = "clusters",
    request_body = DriftDecision, responses((status = CREATED, body = Revision))
)]
pub async fn adopt_drift(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(decision): Json<DriftDecision>,
) -> Result<(StatusCode, Json<Revision>)> {
    Ok((StatusCode::CREATED, Json(drift::adopt(&console, &cluster, &actor, decision).await?)))
}

/// Write the live revision over an outside edit
#[utoipa::path(
    post, path = "/clusters/{name}/drift/revert", tag = "clusters",
    request_body = DriftDecision, responses((status = CREATED, body = ChangeStatus))
)]
pub async fn revert_drift(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(decision): Json<DriftDecision>,
) -> Result<(StatusCode, Json<ChangeStatus>)> {
    Ok((StatusCode::CREATED, Json(drift::revert(&console, &cluster, &actor, decision).await?)))
}

/// Have the scheduler load the live revision once more
#[utoipa::path(
    post, path = "/clusters/{name}/drift/apply-again", tag = "clusters",
    request_body = Reapplication, responses((status = CREATED, body = ChangeStatus))
)]
pub async fn apply_again(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(decision): Json<Reapplication>,
) -> Result<(StatusCode, Json<ChangeStatus>)> {
    Ok((StatusCode::CREATED, Json(drift::apply_again(&console, &cluster, &actor, decision).await?)))
}
