//! Saved examples of placement, and their replay under a change.

use axum::{extract::State, http::StatusCode};
use queuewright_schema::{
    Document,
    placement::replay::replay,
    wire::{ChangeId, Example, ExampleList, Replay, Role, SavedExample},
};

use super::{
    App,
    extract::{Json, OnCluster, Path},
};
use crate::{
    accounts::Actor,
    compute,
    error::{Error, Result, trimmed},
    store::{
        audit::{self, Subject},
        placement,
    },
    workflow,
};

const MOST_EXAMPLES: usize = 500;
/// Of an example in words.
const MOST_CHARACTERS: usize = 4000;

fn in_words(example: &Example) -> String {
    format!("{}: {}", example.job.words(), example.expected.as_deref().unwrap_or("rejected"))
}

/// List a cluster's saved examples of placement
#[utoipa::path(get, path = "/clusters/{name}/examples", tag = "clusters", responses((status = OK, body = ExampleList)))]
pub async fn list_examples(State(console): App, OnCluster(cluster, _): OnCluster) -> Result<Json<ExampleList>> {
    Ok(Json(ExampleList { items: placement::examples(&mut *console.db.read().await?, cluster.id).await? }))
}

/// Save where a job is meant to land
///
/// It replaces an example of the same job, and need not hold today.
#[utoipa::path(
    post, path = "/clusters/{name}/examples", tag = "clusters",
    request_body = Example, responses((status = CREATED, body = SavedExample))
)]
pub async fn save_example(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(example): Json<Example>,
) -> Result<(StatusCode, Json<SavedExample>)> {
    actor.require_on(&cluster.name, Role::Editor)?;
    trimmed("job's user", &example.job.user, 1..=256)?;
    let words = in_words(&example);
    if words.chars().count() > MOST_CHARACTERS {
        return Err(Error::invalid(format!("The example has more than {MOST_CHARACTERS} characters.")));
    }
    let mut tx = console.db.write().await?;
    let id = placement::save_example(&mut tx, cluster.id, actor.user.id, &example).await?;
    let all = placement::examples(&mut tx, cluster.id).await?;
    if all.len() > MOST_EXAMPLES {
        return Err(Error::conflict(format!(
            "{} has {MOST_EXAMPLES} examples already. Remove one first.",
            cluster.name
        )));
    }
    audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "example_saved", &words).await?;
    tx.commit().await?;
    let saved = all.into_iter().find(|saved| saved.id == id).ok_or_else(|| anyhow::anyhow!("example {id} is gone"))?;
    Ok((StatusCode::CREATED, Json(saved)))
}

/// Remove a saved example
#[utoipa::path(delete, path = "/clusters/{name}/examples/{id}", tag = "clusters", responses((status = NO_CONTENT)))]
pub async fn remove_example(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Path((_, id)): Path<(String, i64)>,
) -> Result<StatusCode> {
    actor.require_on(&cluster.name, Role::Editor)?;
    let mut tx = console.db.write().await?;
    let removed = placement::remove_example(&mut tx, cluster.id, id).await?;
    let removed = removed.ok_or_else(|| Error::not_found(format!("{} has no example {id}.", cluster.name)))?;
    audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "example_removed", &in_words(&removed)).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replay the saved examples and recent applications under a change
///
/// It uses what the console has gathered, and asks the scheduler nothing.
#[utoipa::path(get, path = "/changes/{id}/replay", tag = "changes", responses((status = OK, body = Replay)))]
pub async fn replay_change(State(console): App, _: Actor, Path(id): Path<ChangeId>) -> Result<Json<Replay>> {
    let mut view = console.db.read().await?;
    let (cluster, change) = workflow::find(&console, &mut view, id).await?;
    let examples: Vec<_> =
        placement::examples(&mut view, cluster.id).await?.into_iter().map(|saved| saved.example).collect();
    let (seen, environment) = (placement::seen(&mut view, cluster.id).await?, cluster.environment(&mut view).await?);
    drop(view);
    if examples.is_empty() && seen.is_empty() {
        return Ok(Json(Replay::default()));
    }
    let new = cluster.bundle(&console.db, &change.bundle).await?.queues;
    let old = cluster.bundle(&console.db, &change.replaced_bundle).await?.queues;
    let live = cluster.running();
    let placer = move |document: &Document| document.kind().placer(document.model(), &environment, &live.items);
    Ok(Json(compute(move || replay(&placer(&old), &placer(&new), &examples, &seen)).await))
}
