//! Review policies, and the pause.

use axum::{extract::State, http::StatusCode};
use queuewright_schema::wire::*;

use super::{
    App,
    extract::{Admin, Json, OnCluster},
};
use crate::{accounts::Actor, error::Result, store, workflow::policy};

/// A cluster's review policy, with the floors of `queuewright.toml`
#[utoipa::path(get, path = "/clusters/{name}/policy", tag = "policy", responses((status = OK, body = PolicySettings)))]
pub async fn get_policy(State(console): App, OnCluster(cluster, _): OnCluster) -> Result<Json<PolicySettings>> {
    policy::show(&mut *console.db.read().await?, &cluster).await.map(Json)
}

/// Replace a cluster's review policy
#[utoipa::path(
    put, path = "/clusters/{name}/policy", tag = "policy",
    request_body = ReviewPolicy, responses((status = OK, body = PolicySettings))
)]
pub async fn set_policy(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(new): Json<ReviewPolicy>,
) -> Result<Json<PolicySettings>> {
    policy::set(&console, &cluster, &actor, new).await.map(Json)
}

/// Who has paused all applies; null if nobody has
#[utoipa::path(get, path = "/pause", tag = "policy", responses((status = OK, body = Option<Pause>)))]
pub async fn get_pause(State(console): App, _: Actor) -> Result<Json<Option<Pause>>> {
    Ok(Json(store::policy::pause(&mut *console.db.read().await?).await?))
}

/// Pause the applies of all clusters
#[utoipa::path(put, path = "/pause", tag = "policy", request_body = NewPause, responses((status = OK, body = Pause)))]
pub async fn pause(State(console): App, Admin(actor): Admin, Json(new): Json<NewPause>) -> Result<Json<Pause>> {
    policy::pause(&console, &actor, &new.reason).await.map(Json)
}

/// Let applies go on
#[utoipa::path(delete, path = "/pause", tag = "policy", responses((status = NO_CONTENT)))]
pub async fn resume(State(console): App, Admin(actor): Admin) -> Result<StatusCode> {
    policy::resume(&console, &actor).await?;
    Ok(StatusCode::NO_CONTENT)
}
