//! Takes a live change back, by another change that is checked, applied and verified like any.

use anyhow::Context;
use queuewright_schema::{
    Bundle, Environment, Rollback,
    impact::Consequence,
    wire::{ChangeId, EventKind, Timestamp},
};

use super::{
    analysis::{analyse, way_back, with_departures},
    impact, rules,
};
use crate::{
    console::{Cluster, Console},
    error::{Error, Result},
    store::{
        Connection, attempts,
        audit::By,
        changes::{self, Cause, ChangeRecord, Content, Cover, Purpose},
        follow_ups,
    },
};

/// The way back from a change, on top of the change itself.
pub struct Plan {
    content: Content,
    pub departures: Vec<String>,
    consequences: Vec<Consequence>,
}

impl Plan {
    /// Refused if the scheduler could not go back.
    pub async fn between(
        cluster: &Cluster,
        after: &Bundle,
        before: &Bundle,
        environment: &Environment,
    ) -> Result<Self> {
        let Rollback { bundle, departures } = way_back(cluster, after, before, environment).await;
        let content = analyse(cluster, after, &bundle, environment).await?;
        let consequences = impact::between(after, &bundle, environment, cluster.running()).await;
        Ok(Self { content, departures, consequences })
    }

    pub async fn of(console: &Console, cluster: &Cluster, change: &ChangeRecord) -> Result<Self> {
        let environment = cluster.environment(&mut *console.db.read().await?).await?;
        let before = cluster.bundle(&console.db, &change.replaced_bundle).await?;
        let after = cluster.bundle(&console.db, &change.bundle).await?;
        Self::between(cluster, &after, &before, &environment).await
    }

    pub fn danger(&self) -> Option<&str> {
        self.content.findings.new_dangers.first().map(|danger| danger.message.as_str())
    }

    /// Submits it. Unless it brings a danger, the approvals of the change that it undoes are enough.
    pub async fn submit(
        self,
        db: &mut Connection,
        cluster: &Cluster,
        undone: &ChangeRecord,
        purpose: Purpose,
        reason: &str,
    ) -> anyhow::Result<ChangeId> {
        let cause = Cause { purpose, undoes: Some(undone.id), reverts: None };
        let id = changes::insert(db, cluster.id, undone.author_id, cause).await?;
        let title = format!("{} “{}”", if purpose == Purpose::Expiry { "End" } else { "Roll back" }, undone.title);
        let cover = Cover {
            author: undone.author_id,
            title: &title,
            reason: &with_departures(reason, &self.departures),
            base: undone.revision.context("the change is not live")?,
            danger_reason: reason,
            ..Cover::default()
        };
        let mut change = changes::add_version(db, id, cover, &self.content).await?;
        if self.danger().is_none() {
            change.clearance.waived_for = attempts::latest(db, undone).await?.map(|attempt| attempt.address);
            changes::save_clearance(db, &change).await?;
            changes::copy_approvals(db, undone, &change).await?;
            changes::accept_harms(db, id, self.consequences.iter().filter_map(Consequence::harm)).await?;
        }
        let state = rules::state_under_review(cluster, &change);
        changes::advance(db, &mut change, state, By::CONSOLE, EventKind::Proposed, "").await?;
        Ok(id)
    }
}

/// The way back if the console may take it unasked, or else the end of a sentence that says why not.
pub async fn harmless(
    console: &Console,
    cluster: &Cluster,
    change: &ChangeRecord,
) -> anyhow::Result<std::result::Result<Plan, String>> {
    if change.purpose != Purpose::Ordinary {
        return Ok(Err("it puts something back itself.".to_owned()));
    }
    impact::look(cluster, None, cluster.connector.patience()).await;
    let plan = match Plan::of(console, cluster, change).await {
        Ok(plan) => plan,
        Err(Error::Internal(error)) => return Err(error),
        Err(refusal) => return Ok(Err(format!("the scheduler could not go back. {refusal}"))),
    };
    let harm = impact::describe(plan.consequences.iter().filter(|found| found.kind.harms_running_work()));
    Ok(match plan.danger() {
        Some(danger) => Err(format!("going back is dangerous. {danger}")),
        None if !harm.is_empty() => Err(format!("{harm}.")),
        None => Ok(plan),
    })
}

/// Submits the undoing of each change whose time is up.
pub async fn expire(console: &Console, cluster: &Cluster) -> anyhow::Result<()> {
    let due = follow_ups::expired(&mut *console.db.read().await?, cluster.id, Timestamp::now()).await?;
    for id in due {
        let mut change = changes::get(&mut *console.db.read().await?, id).await?;
        let plan = Plan::of(console, cluster, &change).await;
        let mut tx = console.db.write().await?;
        if !follow_ups::remove_expiry(&mut tx, id).await? {
            continue;
        }
        let (event, text) = match plan {
            Ok(plan) => {
                let reason = format!("Change {id} has expired.");
                let undo = plan.submit(&mut tx, cluster, &change, Purpose::Expiry, &reason).await?;
                (EventKind::Expired, format!("It has expired, and change {undo} undoes it."))
            }
            Err(Error::Internal(error)) => return Err(error),
            Err(refusal) => (EventKind::ExpiryFailed, format!("It has expired, but cannot be undone. {refusal}")),
        };
        let state = change.state;
        changes::advance(&mut tx, &mut change, state, By::CONSOLE, event, &text).await?;
        tx.commit().await?;
    }
    Ok(())
}
