//! What stands between an approval and the apply.

use anyhow::{Context, Result};
use queuewright_schema::{
    impact::Consequence,
    wire::{ChangeState, EventKind, Hold, Pause, Timestamp},
};

use super::{blockers, freeze, impact, rules};
use crate::{
    accounts::new_secret,
    console::{Cluster, Console},
    store::{
        Connection, attempts,
        audit::By,
        changes::{self, ChangeRecord, Purpose},
        policy, revisions,
    },
};

/// Why a change has to wait, and that in words.
pub type Delay = (Hold, String);

pub fn paused(pause: &Pause) -> String {
    format!("{} has paused all applies: {}", pause.by, pause.reason)
}

/// What keeps an approved change from starting, or one that waits mid-apply from going on.
pub fn delay(change: &ChangeRecord, pause: Option<&Pause>, now: Timestamp) -> Option<Delay> {
    let (clearance, has_begun) = (&change.clearance, !rules::is_ready(change));
    if clearance.recalled && has_begun {
        return None;
    }
    if change.hold == Some(Hold::NewHarm) {
        return Some((Hold::NewHarm, change.state_detail.clone().unwrap_or_default()));
    }
    let is_routine =
        clearance.override_reason.is_none() && matches!(change.purpose, Purpose::Ordinary | Purpose::Expiry);
    let by_hand =
        change.policy.apply_by_hand && change.purpose == Purpose::Ordinary && !clearance.released && !has_begun;
    let own = match clearance.apply_at.filter(|&at| at > now) {
        _ if by_hand => Some((Hold::ByHand, "It is approved, and waits for an approver to apply it.".to_owned())),
        Some(at) => Some((Hold::Schedule, format!("It is scheduled for {}.", at.strftime("%Y-%m-%d %H:%M UTC")))),
        None => frozen(change, now).map(|why| (Hold::Freeze, why)),
    };
    own.filter(|_| is_routine).or_else(|| Some((Hold::Pause, paused(pause?))))
}

fn frozen(change: &ChangeRecord, now: Timestamp) -> Option<String> {
    change.policy.freezes.iter().find_map(|freeze| match freeze::end(freeze, now) {
        Ok(end) => {
            Some(format!("The cluster is frozen until {}: {}", end?.strftime("%A, %Y-%m-%d %H:%M %Q"), freeze.reason))
        }
        // Such as after a move to a host without that time zone. Applying all the same would be the greater harm.
        Err(why) => Some(format!("It cannot be told whether a freeze holds. {why}")),
    })
}

/// Has a change that is ready wait, unless it has moved on or does so already.
pub async fn hold(console: &Console, found: &ChangeRecord, delay: Delay) -> Result<()> {
    if !rules::is_ready(found) || (found.hold, found.state_detail.as_ref()) == (Some(delay.0), Some(&delay.1)) {
        return Ok(());
    }
    let mut tx = console.db.write().await?;
    let mut change = changes::get(&mut tx, found.id).await?;
    if change.stands_as(found) {
        wait(&mut tx, &mut change, delay).await?;
    }
    Ok(tx.commit().await?)
}

async fn wait(db: &mut Connection, change: &mut ChangeRecord, (hold, why): Delay) -> Result<()> {
    change.hold = Some(hold);
    changes::advance(db, change, ChangeState::Waiting, By::CONSOLE, EventKind::Waiting, &why).await
}

/// Returns whether the review was reopened.
pub async fn reopen_unless_approved(db: &mut Connection, cluster: &Cluster, change: &mut ChangeRecord) -> Result<bool> {
    let reopens = rules::is_ready(change) && !rules::is_approved(cluster, change);
    if reopens {
        let text = "The cluster's address or policy has changed since the approval, so it has to be approved again.";
        changes::advance(db, change, ChangeState::InReview, By::CONSOLE, EventKind::ReviewReopened, text).await?;
    }
    Ok(reopens)
}

/// Checks once more all that the approval rested on, and begins an attempt. If not, the change is moved on.
pub async fn start(console: &Console, cluster: &Cluster, found: &ChangeRecord) -> Result<bool> {
    let base = cluster.bundle(&console.db, &found.replaced_bundle).await?;
    let wanted = cluster.bundle(&console.db, &found.bundle).await?;
    let environment = cluster.environment(&mut *console.db.read().await?).await?;
    let (mut obstacle, mut consequences, mut sound) = (None, Vec::new(), false);
    let plan = cluster.plan(&base, &wanted);
    if !rules::restores(found) {
        // The scheduler may have been upgraded since the review, and work has come and gone.
        obstacle = blockers(cluster, &base, &wanted, &environment).await.into_iter().next().map(|found| found.message);
        sound = !plan.is_empty() && impact::look(cluster, Some(&base.queues), cluster.connector.patience()).await;
        // An expiry is meant to take back what is in use.
        if found.purpose != Purpose::Expiry && found.clearance.override_reason.is_none() {
            consequences = impact::between(&base, &wanted, &environment, cluster.running()).await;
        }
    }

    let mut tx = console.db.write().await?;
    let mut change = changes::get(&mut tx, found.id).await?;
    let live = revisions::live(&mut tx, cluster.id).await?.context("the cluster has no live revision")?;
    if !change.stands_as(found) || live.bundle != change.base_bundle {
        return Ok(false);
    }
    let starts = passes(&mut tx, cluster, &mut change, obstacle, &consequences).await?;
    if starts {
        let marker = format!("change-{}-{}", change.id, &new_secret()[..12]);
        let attempt = attempts::insert(&mut tx, &change, &cluster.target.address, &marker, sound).await?;
        attempts::add_steps(&mut tx, attempt.id, &plan, false).await?;
        changes::advance(&mut tx, &mut change, ChangeState::Applying, By::CONSOLE, EventKind::ApplyStarted, "").await?;
    }
    tx.commit().await?;
    Ok(starts)
}

async fn passes(
    db: &mut Connection,
    cluster: &Cluster,
    change: &mut ChangeRecord,
    obstacle: Option<String>,
    consequences: &[Consequence],
) -> Result<bool> {
    if reopen_unless_approved(db, cluster, change).await? {
        return Ok(false);
    }
    let now = Timestamp::now();
    let expired =
        change.expires_at.filter(|&at| at <= now).map(|_| "It expired before it could be applied.".to_owned());
    if let Some(why) = rules::require_writable(cluster).err().map(|error| error.to_string()).or(obstacle).or(expired) {
        let text = format!("Nothing was written. {why}");
        changes::advance(db, change, ChangeState::Failed, By::CONSOLE, EventKind::Failed, &text).await?;
        return Ok(false);
    }
    let accepted = changes::accepted_harms(db, change.id).await?;
    let new = consequences.iter().filter(|found| found.harm().is_some_and(|harm| !accepted.contains(&harm)));
    let new_harm = Some(impact::describe(new)).filter(|words| !words.is_empty()).map(|words| {
        (
            Hold::NewHarm,
            format!("It would now do harm that its approvers did not see: {words}. An approver has to decide."),
        )
    });
    match delay(change, policy::pause(db).await?.as_ref(), now).or(new_harm) {
        Some(delay) => wait(db, change, delay).await.map(|()| false),
        None => Ok(true),
    }
}
