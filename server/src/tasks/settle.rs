//! Watches a change after it has gone live. YuniKorn has deleted configured queues ten seconds after loading them.
//!
//! The looking is the poll's, which is asked for at each run while a change settles.

use anyhow::Result;
use jiff::SignedDuration;
use queuewright_schema::wire::{EventKind, SyncState};

use crate::{
    connector::describe,
    console::{Cluster, Console},
    store::{
        Transaction,
        audit::By,
        changes::{self, Purpose},
        clusters::{self, Sighting},
        follow_ups::{self, Settling},
        revisions,
    },
    workflow::{rules, undo},
};

/// How far apart two polls have to find a mismatch. A scheduler that is just reloading shows one for a moment.
const CONFIRMATION: SignedDuration = SignedDuration::from_secs(1);

pub async fn run(console: &Console, cluster: &Cluster) -> Result<()> {
    let mut view = console.db.read().await?;
    let Some(settling) = follow_ups::settling(&mut view, cluster.id).await? else { return Ok(()) };
    let live = revisions::live(&mut view, cluster.id).await?.map(|live| live.number);
    let seen = clusters::sighting(&mut view, cluster.id).await?.filter(|seen| seen.revision == live);
    if rules::unsettled(&changes::open(&mut view, cluster.id).await?).is_some() {
        return Ok(());
    }
    drop(view);
    cluster.poll_now.notify_one();
    let Some(seen) = seen else { return Ok(()) };

    let watch = Watch { console, cluster, settling };
    let (is_over, suspected_at) = (seen.seen_at >= watch.settling.until, watch.settling.suspected_at);
    match seen.sync {
        _ if seen.outside_bundle.is_some() => watch.end("The cluster was edited outside the console meanwhile.").await,
        SyncState::Drifted => match suspected_at {
            None => watch.suspect(Some(&seen)).await,
            Some(first) if seen.seen_at >= first + CONFIRMATION => watch.fail(&seen).await,
            Some(_) => Ok(()),
        },
        SyncState::InSync if is_over => watch.end("The scheduler still runs it.").await,
        SyncState::Unknown if is_over => watch.end("The cluster could not be compared at the end.").await,
        _ if suspected_at.is_some() => watch.suspect(None).await,
        _ => Ok(()),
    }
}

struct Watch<'a> {
    console: &'a Console,
    cluster: &'a Cluster,
    settling: Settling,
}

impl Watch<'_> {
    /// Replaces the settling period in a transaction that is still to be committed, unless it has been ended meanwhile.
    async fn replace(&self, with: Option<Settling>) -> Result<Option<Transaction>> {
        let mut tx = self.console.db.write().await?;
        if follow_ups::settling(&mut tx, self.cluster.id).await?.as_ref() != Some(&self.settling) {
            return Ok(None);
        }
        follow_ups::set_settling(&mut tx, self.cluster.id, with).await?;
        Ok(Some(tx))
    }

    async fn suspect(&self, seen: Option<&Sighting>) -> Result<()> {
        let settling = Settling { suspected_at: seen.map(|seen| seen.seen_at), ..self.settling };
        let Some(tx) = self.replace(Some(settling)).await? else { return Ok(()) };
        Ok(tx.commit().await?)
    }

    async fn end(&self, text: &str) -> Result<()> {
        let Some(mut tx) = self.replace(None).await? else { return Ok(()) };
        let change = changes::get(&mut tx, self.settling.change_id).await?;
        changes::note(&mut tx, &change, EventKind::Settled, text).await?;
        Ok(tx.commit().await?)
    }

    /// The mismatch is confirmed, and the store still holds the change.
    async fn fail(&self, seen: &Sighting) -> Result<()> {
        let mut change = changes::get(&mut *self.console.db.read().await?, self.settling.change_id).await?;
        let plan = undo::harmless(self.console, self.cluster, &change).await?;
        let Some(mut tx) = self.replace(None).await? else { return Ok(()) };
        let found = format!("After the scheduler had confirmed change {}, {}.", change.id, describe(&seen.mismatches));
        let text = match plan {
            Ok(plan) => {
                let undo = plan.submit(&mut tx, self.cluster, &change, Purpose::Rollback, &found).await?;
                format!("{found} Change {undo} rolls it back.")
            }
            Err(why) => {
                format!("{found} It was not rolled back: {why} An approver can apply it again from the drift page.")
            }
        };
        let state = change.state;
        changes::advance(&mut tx, &mut change, state, By::CONSOLE, EventKind::Unsettled, &text).await?;
        Ok(tx.commit().await?)
    }
}
