//! Does all that is due for a cluster's changes, and applies them one at a time.

use anyhow::Result;
use queuewright_schema::wire::{ChangeId, ChangeState, Timestamp};

use super::{Stop, attempt::Apply, settle};
use crate::{
    console::{Cluster, Console},
    store::{
        changes::{self, ChangeRecord},
        policy, revisions,
    },
    workflow::{gate, rebase, rules, undo},
};

pub async fn run(console: &Console, cluster: &Cluster, stop: &Stop) -> Result<()> {
    settle::run(console, cluster).await?;
    undo::expire(console, cluster).await?;
    let mut tried = Vec::new();
    while !stop.is_asked() {
        match next_due(console, cluster, &tried).await? {
            Some(change) => {
                tried.push(change.id);
                apply(console, cluster, change, stop).await?;
            }
            // Last and one by one, so that merging delays no apply, and is not done over for each.
            None if rebase_another(console, cluster).await? => {}
            None => break,
        }
    }
    Ok(())
}

/// The change that holds the cluster, or else the oldest that need not wait.
async fn next_due(console: &Console, cluster: &Cluster, tried: &[ChangeId]) -> Result<Option<ChangeRecord>> {
    let mut view = console.db.read().await?;
    let (open, pause) = (changes::open(&mut view, cluster.id).await?, policy::pause(&mut view).await?);
    drop(view);
    if let Some(holder) = open.iter().find(|change| rules::holds_cluster(change.state)) {
        return Ok((holder.state != ChangeState::NeedsAttention).then(|| holder.clone()));
    }
    for change in open.into_iter().rev() {
        if matches!(change.state, ChangeState::Approved | ChangeState::Waiting) && !tried.contains(&change.id) {
            match gate::delay(&change, pause.as_ref(), Timestamp::now()) {
                Some(delay) => gate::hold(console, &change, delay).await?,
                None => return Ok(Some(change)),
            }
        }
    }
    Ok(None)
}

async fn apply(console: &Console, cluster: &Cluster, mut change: ChangeRecord, stop: &Stop) -> Result<()> {
    if rules::is_ready(&change) {
        change = rebase::onto_live(console, cluster, change).await?;
        if !rules::is_ready(&change) || !gate::start(console, cluster, &change).await? {
            return Ok(());
        }
    }
    let mut apply = Apply::resume(console, cluster, change.id).await?;
    apply.carry_on(stop).await?;
    if apply.change.state != ChangeState::Waiting {
        cluster.poll_now.notify_one();
    }
    Ok(())
}

/// False if no open change rests on an older revision.
async fn rebase_another(console: &Console, cluster: &Cluster) -> Result<bool> {
    let mut view = console.db.read().await?;
    let (open, live) = (changes::open(&mut view, cluster.id).await?, revisions::live(&mut view, cluster.id).await?);
    drop(view);
    match open.into_iter().rfind(|change| live.as_ref().is_some_and(|live| rebase::is_due(change, live))) {
        Some(change) => rebase::onto_live(console, cluster, change).await.map(|_| true),
        None => Ok(false),
    }
}
