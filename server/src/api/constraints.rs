//! Placement constraints, to read and to fetch. They are changed like everything else, by a proposal.

use anyhow::Context;
use axum::extract::State;
use queuewright_schema::{
    Bundle,
    constraints::{self, Application, Request},
    wire::*,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Json, OnCluster, Paging, Path, Query},
};
use crate::{
    compute,
    console::{Cluster, Console},
    error::{Error, Result},
    nodes,
    store::{self, revisions},
    workflow::live_revision,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct When {
    /// By default the live one.
    revision: Option<RevisionId>,
    /// Picks the revision that was live at this time, such as `2027-03-01T14:00:00Z`.
    at: Option<Timestamp>,
}

impl When {
    async fn find(self, console: &Console, cluster: &Cluster) -> Result<(RevisionId, Bundle)> {
        let mut view = console.db.read().await?;
        let number = match (self.revision, self.at) {
            (Some(_), Some(_)) => return Err(Error::invalid("Give either `revision` or `at`.")),
            (Some(number), None) => number,
            (None, Some(time)) => store::constraints::live_at(&mut view, cluster.id, time)
                .await?
                .ok_or_else(|| Error::not_found(format!("{} had no revision yet at {time}.", cluster.name)))?,
            (None, None) => live_revision(&mut view, cluster).await?.number,
        };
        let hash = revisions::bundle(&mut view, cluster.id, number).await?;
        let hash = hash.ok_or_else(|| Error::not_found(format!("{} has no revision {number}.", cluster.name)))?;
        drop(view);
        Ok((number, cluster.bundle(&console.db, &hash).await?))
    }
}

fn unknown(name: &str, revision: RevisionId) -> Error {
    Error::not_found(format!("Revision {revision} has no constraint named {name}."))
}

/// List the named constraints and the queues' admin constraints
#[utoipa::path(
    get, path = "/clusters/{name}/constraints", tag = "constraints",
    params(When), responses((status = OK, body = Constraints))
)]
pub async fn list_constraints(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(when): Query<When>,
) -> Result<Json<Constraints>> {
    let (revision, bundle) = when.find(&console, &cluster).await?;
    Ok(Json(Constraints { revision, library: bundle.documents.constraints() }))
}

/// Fetch a constraint for an application to carry
///
/// A format that would change its meaning is refused with 422 and the reason.
#[utoipa::path(
    get, path = "/clusters/{name}/constraints/{constraint}", tag = "constraints",
    params(Request, When), responses((status = OK, body = FetchedConstraint))
)]
pub async fn fetch_constraint(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Path((_, name)): Path<(String, String)>,
    Query(when): Query<When>,
    Query(request): Query<Request>,
) -> Result<Json<FetchedConstraint>> {
    let (revision, bundle) = when.find(&console, &cluster).await?;
    compute(move || {
        let library = bundle.documents.constraints();
        library.named.get(&name).ok_or_else(|| unknown(&name, revision))?;
        let export = constraints::export(&library, bundle.queues.model(), &name, &request).map_err(Error::invalid)?;
        Ok(Json(FetchedConstraint { name, revision, export }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Asker {
    /// The full path of a queue whose admin constraints are added.
    queue: Option<String>,
    /// By default `new`.
    #[param(inline)]
    application: Option<Application>,
}

/// Tell which nodes meet a constraint, and why not
#[utoipa::path(
    get, path = "/clusters/{name}/constraints/{constraint}/nodes", tag = "constraints",
    params(Asker, When), responses((status = OK, body = NodeVerdicts))
)]
pub async fn judge_nodes(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Path((_, name)): Path<(String, String)>,
    Query(when): Query<When>,
    Query(asker): Query<Asker>,
) -> Result<Json<NodeVerdicts>> {
    let (revision, bundle) = when.find(&console, &cluster).await?;
    let Nodes { reading, items } = nodes::last_seen(&cluster);
    compute(move || {
        let library = bundle.documents.constraints();
        let entry = library.named.get(&name).ok_or_else(|| unknown(&name, revision))?;
        let own = entry.constraint().context("a stored constraint cannot be read")?;
        let (all, _) = library.combined(own, bundle.queues.model(), asker.queue.as_deref()).map_err(Error::invalid)?;
        let items = constraints::judge(&all, &items, asker.application.unwrap_or_default());
        Ok(Json(NodeVerdicts { revision, reading, items }))
    })
    .await
}

/// The nodes as last seen, which has them read again if that is long ago
#[utoipa::path(get, path = "/clusters/{name}/nodes", tag = "constraints", responses((status = OK, body = Nodes)))]
pub async fn list_nodes(OnCluster(cluster, _): OnCluster) -> Json<Nodes> {
    Json(nodes::last_seen(&cluster))
}

/// List the revisions that altered a constraint
#[utoipa::path(
    get, path = "/clusters/{name}/constraint-history", tag = "constraints",
    params(Paging), responses((status = OK, body = Page<ConstraintRevision>))
)]
pub async fn list_constraint_history(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ConstraintRevision>>> {
    let (db, mut items) = (&mut *console.db.read().await?, Vec::new());
    for number in store::constraints::altering(db, cluster.id, paging.window()).await? {
        let revision = revisions::get(db, cluster.id, number).await?.context("the revision is missing")?;
        let parent = revision.parent.context("the revision has no parent")?;
        let before = store::constraints::library(db, cluster.id, parent).await?.unwrap_or_default();
        let after = store::constraints::library(db, cluster.id, number).await?.unwrap_or_default();
        items.push(ConstraintRevision {
            revision,
            differences: compute(move || constraints::diff(&before, &after)).await,
        });
    }
    Ok(Json(paging.window().page(items, |item| item.revision.revision.0)))
}
