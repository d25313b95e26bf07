//! Looks at a cluster: what its store holds, what its scheduler runs, and how healthy that is.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use queuewright_schema::{
    Bundle, Diagnostic, Document, Environment, diff,
    wire::{ChangeId, HealthSettings, LiveQueues, Origin, SyncState, Timestamp},
};
use tokio::time::Instant;

use crate::{
    compute,
    connector::{Check, Observation, Question, Stored, describe},
    console::{Cluster, Console},
    health::{self, Polled},
    store::{
        Connection, attempts,
        audit::{self, By, Subject},
        bundles::{self, Packed},
        changes,
        clusters::{self, Sighting},
        health::events::IN_SYNC,
        revisions::{self, Live, NewRevision},
    },
    workflow::{promote, rules},
};

/// How often a cluster without a revision is tried, even with polling off.
const IMPORT_INTERVAL: Duration = Duration::from_secs(5);

/// What a poll compares against. If it changes meanwhile, what was seen may be our own write, and is dropped.
#[derive(PartialEq)]
struct Footing {
    live: Option<Live>,
    attempt: Option<i64>,
    unsettled: Option<ChangeId>,
}

impl Footing {
    async fn read(db: &mut Connection, cluster: &Cluster) -> Result<Self> {
        Ok(Self {
            live: revisions::live(db, cluster.id).await?,
            attempt: attempts::latest_id(db, cluster.id).await?,
            unsettled: rules::unsettled(&changes::open(db, cluster.id).await?).map(|change| change.id),
        })
    }
}

/// How the store's text stands to the live revision.
enum Standing {
    Same,
    /// It becomes the live revision unasked.
    Taken(Packed, Origin),
    Edited(Packed),
}

/// Polls once, and returns when to do so again. Whatever changes the footing also asks for another poll.
pub async fn run(console: &Console, cluster: &Cluster) -> Result<Option<Duration>> {
    let mut view = console.db.read().await?;
    let (mut footing, settings) = (Footing::read(&mut view, cluster).await?, cluster.health_settings(&mut view).await?);
    let environment = cluster.environment(&mut view).await?;
    drop(view);
    let timeout = Duration::from_secs(settings.timeout_seconds.into());
    let interval = (settings.interval_seconds > 0).then(|| Duration::from_secs(settings.interval_seconds.into()));

    let started = Instant::now();
    let stored = read_store(cluster, timeout, footing.live.is_some()).await;
    let store_latency = started.elapsed();
    let mut outside = None;
    if let (Ok(stored), None) = (&stored, footing.unsettled) {
        match standing(console, cluster, stored, footing.live.as_ref(), environment).await? {
            Standing::Same => {}
            Standing::Edited(bundle) => outside = Some(bundle),
            Standing::Taken(bundle, origin) => take(console, cluster, &mut footing, &bundle, origin).await?,
        }
    }

    let live = match footing.live.as_ref().filter(|_| footing.unsettled.is_none()) {
        Some(live) => Some(cluster.bundle(&console.db, &live.bundle).await?.queues),
        None => None,
    };
    let question = Question { live: live.as_ref(), assumed: cluster.entry.assumed_environment(), timeout };
    let observation = cluster.connector.observe(question).await;

    let mut tx = console.db.write().await?;
    if Footing::read(&mut tx, cluster).await? == footing {
        Poll { cluster, footing: &footing, stored, store_latency, outside, observation }
            .record(&mut tx, &settings)
            .await?;
        tx.commit().await?;
    }
    Ok(if footing.live.is_some() { interval } else { Some(interval.unwrap_or(IMPORT_INTERVAL).min(IMPORT_INTERVAL)) })
}

/// A store that has gone missing is an outside edit like any other, but there is no importing one.
async fn read_store(cluster: &Cluster, timeout: Duration, imported: bool) -> Result<Stored, String> {
    match tokio::time::timeout(timeout, cluster.connector.read()).await {
        Ok(Ok(stored)) if stored.missing && !imported => Err(format!("{} does not exist.", cluster.target.address)),
        Ok(result) => result.map_err(|fault| fault.to_string()),
        Err(_) => Err(format!("The stored configuration could not be read within {} s.", timeout.as_secs())),
    }
}

async fn standing(
    console: &Console,
    cluster: &Cluster,
    stored: &Stored,
    live: Option<&Live>,
    environment: Environment,
) -> Result<Standing> {
    let approved = match live {
        Some(live) => Some(cluster.bundle(&console.db, &live.bundle).await?),
        None => None,
    };
    // What the console alone keeps is in no store, and so stays.
    let kept = approved.as_ref().map(|approved| approved.documents.clone()).unwrap_or_default();
    let documents =
        cluster.connector.documents().iter().fold(kept, |all, name| all.with(name, stored.documents.get(name)));
    let queues = match approved.as_ref().filter(|approved| approved.queues.text() == stored.text) {
        Some(approved) if approved.documents == documents => return Ok(Standing::Same),
        Some(approved) => approved.queues.clone(),
        None => cluster.parse(stored.text.clone()).await,
    };
    let (found, verbatim) = (Bundle { queues, documents }, stored.verbatim);
    let standing = compute(move || match approved {
        None => Standing::Taken(Packed::of(&found), Origin::Imported),
        Some(approved)
            if approved.documents != found.documents
                || !same_meaning(&approved.queues, &found.queues, &environment) =>
        {
            Standing::Edited(Packed::of(&found))
        }
        // Kept, or the next push would wipe out someone's comments.
        Some(_) if verbatim => Standing::Taken(Packed::of(&found), Origin::Reformatted),
        Some(_) => Standing::Same,
    });
    Ok(standing.await)
}

fn same_meaning(approved: &Document, found: &Document, environment: &Environment) -> bool {
    let worsens =
        |diagnostic: &Diagnostic| !diagnostic.preexisting && (diagnostic.blocks() || diagnostic.needs_acceptance());
    found.unreadable().is_none()
        && diff(approved, found).is_empty()
        && !found.check_reload(approved, environment).iter().any(worsens)
}

async fn take(
    console: &Console,
    cluster: &Cluster,
    footing: &mut Footing,
    bundle: &Packed,
    origin: Origin,
) -> Result<()> {
    let mut tx = console.db.write().await?;
    if Footing::read(&mut tx, cluster).await? != *footing {
        return Ok(());
    }
    let title = if origin == Origin::Imported {
        "Imported from the cluster"
    } else {
        "Comments or layout edited outside the console"
    };
    bundles::save(&mut tx, bundle).await?;
    let number =
        promote(&mut tx, cluster, NewRevision { bundle: &bundle.hash, title, origin, author: None, attempt: None })
            .await?;
    audit::record(
        &mut tx,
        By::CONSOLE,
        Subject::Cluster(cluster.id),
        &crate::word(&origin),
        &format!("As revision {number}."),
    )
    .await?;
    *footing = Footing::read(&mut tx, cluster).await?;
    Ok(tx.commit().await?)
}

/// What one poll found.
struct Poll<'a> {
    cluster: &'a Cluster,
    footing: &'a Footing,
    stored: Result<Stored, String>,
    store_latency: Duration,
    outside: Option<Packed>,
    observation: Option<Observation>,
}

impl Poll<'_> {
    fn sync(&self) -> (SyncState, Option<String>) {
        let answer = self.observation.as_ref().map(|observation| observation.answer.as_ref());
        let (state, detail) = match (&self.stored, answer) {
            (Err(why), _) => (SyncState::Unknown, why.clone()),
            _ if self.footing.unsettled.is_some() => (SyncState::Unknown, "A change is being applied.".to_owned()),
            (Ok(stored), _) if stored.missing => {
                (SyncState::Drifted, "The stored configuration has been deleted.".to_owned())
            }
            _ if self.outside.is_some() => {
                (SyncState::Drifted, "The stored configuration has been edited outside the console.".to_owned())
            }
            (_, Some(None)) => {
                (SyncState::Unknown, "The stored configuration is right, but the scheduler does not answer.".to_owned())
            }
            (_, Some(Some(answer))) if !answer.mismatches.is_empty() => {
                (SyncState::Drifted, format!("The running scheduler differs: {}.", describe(&answer.mismatches)))
            }
            _ => return (SyncState::InSync, None),
        };
        (state, Some(detail))
    }

    async fn record(self, db: &mut Connection, settings: &HealthSettings) -> Result<()> {
        let (id, now) = (self.cluster.id, Timestamp::now());
        let (sync, detail) = self.sync();
        let before = clusters::sighting(db, id).await?;
        let outside_bundle = self.outside.as_ref().map(|bundle| bundle.hash.clone());
        if let Some(bundle) = &self.outside
            && before.as_ref().is_none_or(|before| before.outside_bundle != outside_bundle)
        {
            bundles::save(db, bundle).await?;
            audit::record(db, By::CONSOLE, Subject::Cluster(id), "drift_seen", detail.as_deref().unwrap_or_default())
                .await?;
        }

        let readable = Some(self.stored.as_ref().map(drop).map_err(Clone::clone));
        let in_sync = (sync != SyncState::Unknown).then(|| detail.clone().map_or(Ok(()), Err));
        let mut checks = vec![
            Check::ours("Configuration readable", "The stored configuration can be read.", readable),
            Check::ours(IN_SYNC, "The cluster has the live revision.", in_sync),
        ];
        let mut seen = Sighting {
            seen_at: now,
            revision: self.footing.live.as_ref().map(|live| live.number),
            sync,
            detail,
            outside_bundle,
            mismatches: Vec::new(),
            environment: None,
            usage: None,
            notices: Vec::new(),
        };
        let mut latency = self.stored.is_ok().then_some(self.store_latency);
        let stored_settings = self.stored.as_ref().ok().map(|stored| stored.documents.settings());
        seen.notices = self.stored.map(|stored| stored.notices).unwrap_or_default();
        let (mut complete, mut queues) = (true, None);
        if let Some(observation) = self.observation {
            checks.extend(observation.checks);
            (complete, latency) =
                (observation.answer.is_some(), observation.answer.as_ref().map(|answer| answer.latency));
            seen.environment = before.and_then(|before| before.environment);
            if let Some(answer) = observation.answer {
                (seen.environment, seen.usage, seen.mismatches) =
                    (Some(answer.environment), Some(answer.usage), answer.mismatches);
                seen.notices.extend(answer.notices);
                if let Some((started_at, stored_settings)) = answer.started_at.zip(stored_settings) {
                    health::settings::note_start(db, self.cluster, started_at, stored_settings).await?;
                }
                let live = Arc::new(LiveQueues { seen_at: Some(now), items: answer.queues });
                *self.cluster.queues.write().unwrap() = live.clone();
                queues = Some(live);
            }
        }
        if let Some(live) = self.footing.live.as_ref().filter(|_| self.cluster.has_settings()) {
            seen.notices.extend(health::settings::pending_notice(db, self.cluster, live).await?);
        }
        clusters::save_sighting(db, id, &seen).await?;

        let queues = queues.as_ref().map(|queues| &queues.items[..]);
        health::record(db, self.cluster, settings, Polled { at: now, checks: &checks, complete, latency, queues }).await
    }
}
