//! Drafts, which only their author sees.

use axum::extract::State;
use queuewright_schema::wire::{ChangeId, Role, SavedDraft};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Json, OnCluster, Query},
};
use crate::{
    error::{Error, Result},
    store::{
        changes,
        drafts::{self, Key},
        revisions,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Which {
    /// The change that the draft is a new version of. Without it, the draft of a new change.
    change: Option<ChangeId>,
}

/// My draft for a cluster, or null
#[utoipa::path(get, path = "/clusters/{name}/draft", tag = "changes", params(Which), responses((status = OK, body = Option<SavedDraft>)))]
pub async fn get_draft(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Query(Which { change }): Query<Which>,
) -> Result<Json<Option<SavedDraft>>> {
    let key = Key { user: actor.user.id, cluster: cluster.id, change };
    Ok(Json(drafts::get(&mut *console.db.read().await?, key).await?))
}

/// Save my draft for a cluster
///
/// It need not be valid. Returns the serial for the next save; 409 if another window has saved since `serial`.
#[utoipa::path(
    put, path = "/clusters/{name}/draft", tag = "changes", params(Which),
    request_body = SavedDraft, responses((status = OK, body = u32, content_type = "application/json"))
)]
pub async fn save_draft(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Query(Which { change }): Query<Which>,
    Json(draft): Json<SavedDraft>,
) -> Result<Json<u32>> {
    actor.require_on(&cluster.name, Role::Editor)?;
    let mut tx = console.db.write().await?;
    if revisions::bundle(&mut tx, cluster.id, draft.base).await?.is_none() {
        return Err(Error::invalid(format!("{} has no revision {}.", cluster.name, draft.base)));
    }
    if let Some(id) = change
        && changes::find(&mut tx, id).await?.is_none_or(|change| change.cluster_id != cluster.id)
    {
        return Err(Error::invalid(format!("{} has no change {id}.", cluster.name)));
    }
    let serial = drafts::save(&mut tx, Key { user: actor.user.id, cluster: cluster.id, change }, &draft).await?;
    tx.commit().await?;
    serial.map(Json).ok_or_else(|| Error::conflict("This draft has been saved from another window since."))
}
