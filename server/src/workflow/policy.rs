//! What admins set: a cluster's review policy, and the pause.

use anyhow::Context;
use queuewright_schema::{
    Document,
    wire::{Owners, Pause, PolicySettings, ReviewPolicy, Role},
};
use serde_json::json;

use super::{freeze, gate, live_revision};
use crate::{
    accounts::{self, Actor},
    console::{Cluster, Console},
    error::{Error, Result, trimmed},
    store::{
        Connection,
        audit::{self, Subject},
        changes, policy,
    },
};

const MOST_APPROVALS: u8 = 10;
const LONGEST_SETTLING: u16 = 3600;

pub async fn show(db: &mut Connection, cluster: &Cluster) -> Result<PolicySettings> {
    Ok(PolicySettings { policy: policy::get(db, cluster.id).await?, floors: cluster.policy.clone() })
}

pub async fn set(console: &Console, cluster: &Cluster, actor: &Actor, mut new: ReviewPolicy) -> Result<PolicySettings> {
    actor.require_on(&cluster.name, Role::Admin)?;
    check_limits(cluster, &new)?;
    let live = live_revision(&mut *console.db.read().await?, cluster).await?;
    let live = cluster.bundle(&console.db, &live.bundle).await?.queues;

    let mut tx = console.db.write().await?;
    let old = policy::get(&mut tx, cluster.id).await?;
    // An entry that has gone stale since it was made must not stand in the way of another edit.
    for owners in new.owners.iter_mut().filter(|owners| !old.owners.contains(owners)) {
        resolve(&mut tx, cluster, &live, owners).await?;
    }
    if new != old {
        policy::set(&mut tx, cluster.id, &new).await?;
        audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "policy_changed", &changed(&old, &new))
            .await?;
        for mut change in changes::open(&mut tx, cluster.id).await? {
            gate::reopen_unless_approved(&mut tx, cluster, &mut change).await?;
        }
    }
    let settings = show(&mut tx, cluster).await?;
    tx.commit().await?;
    cluster.apply_now.notify_one();
    Ok(settings)
}

fn check_limits(cluster: &Cluster, policy: &ReviewPolicy) -> Result<()> {
    let floor = cluster.policy.approvals;
    if policy.approvals.is_some_and(|approvals| u32::from(approvals) < floor) {
        return Err(Error::invalid(format!(
            "The number of approvals cannot be below {floor}, which queuewright.toml sets."
        )));
    }
    if policy.approvals.unwrap_or(0).max(policy.risky_approvals) > MOST_APPROVALS {
        return Err(Error::invalid(format!("A policy can ask for at most {MOST_APPROVALS} approvals.")));
    }
    if policy.settling_seconds > LONGEST_SETTLING {
        return Err(Error::invalid(format!("The settling period can be at most {LONGEST_SETTLING} seconds.")));
    }
    for freeze in &policy.freezes {
        trimmed("reason for a freeze", &freeze.reason, 1..=200)?;
        freeze::check(freeze).map_err(Error::invalid)?;
    }
    Ok(())
}

/// Spells the queue and the users as the console does. A slip in either would protect nothing, or hold up everything.
async fn resolve(db: &mut Connection, cluster: &Cluster, live: &Document, owners: &mut Owners) -> Result<()> {
    let queue = live.model().find(owners.queue.trim()).filter(|node| node.is_queue()).ok_or_else(|| {
        Error::invalid(format!("The live revision has no queue `{}`. Give its full path, from root.", owners.queue))
    })?;
    owners.queue = queue.path.to_string();
    if owners.users.is_empty() && owners.groups.is_empty() {
        return Err(Error::invalid(format!("Name a user or a group as the owners of {}.", owners.queue)));
    }
    for name in &mut owners.users {
        let user = crate::store::users::named(db, name).await?;
        let user = user.ok_or_else(|| Error::invalid(format!("There is no user named {name}.")))?;
        if accounts::role_on(&user, &cluster.name) < Role::Approver {
            return Err(Error::invalid(format!("{name} needs the approver role on {} to own a queue.", cluster.name)));
        }
        *name = user.name;
    }
    Ok(())
}

fn changed(old: &ReviewPolicy, new: &ReviewPolicy) -> String {
    let (old, new) = (json!(old), json!(new));
    let settings = new.as_object().into_iter().flatten().filter(|(key, value)| old[key] != **value);
    settings.map(|(key, value)| format!("{key}: {} → {value}", old[key])).collect::<Vec<_>>().join("; ")
}

pub async fn pause(console: &Console, actor: &Actor, reason: &str) -> Result<Pause> {
    let reason = trimmed("reason", reason, 1..=500)?;
    let mut tx = console.db.write().await?;
    policy::start_pause(&mut tx, actor.user.id, reason).await?;
    audit::record(&mut tx, actor.by(), Subject::Console, "paused", reason).await?;
    let pause = policy::pause(&mut tx).await?.context("the pause is missing")?;
    tx.commit().await?;
    Ok(pause)
}

pub async fn resume(console: &Console, actor: &Actor) -> Result<()> {
    let mut tx = console.db.write().await?;
    if policy::end_pause(&mut tx).await? {
        audit::record(&mut tx, actor.by(), Subject::Console, "resumed", "").await?;
    }
    tx.commit().await?;
    console.clusters().iter().for_each(|cluster| cluster.apply_now.notify_one());
    Ok(())
}
