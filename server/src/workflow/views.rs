//! Changes and clusters as one user sees them.

use std::sync::Arc;

use queuewright_schema::wire::{self, *};

use super::{review, rules};
use crate::{
    accounts::Actor,
    connector::{FieldOutcome, FieldStatus},
    console::{Cluster, Console},
    error::Result,
    health,
    store::{
        Connection, Window, attempts, audit, bundles,
        changes::{self, ChangeRecord},
        clusters::{self, Sighting},
        revisions::{self, Live},
    },
};

fn waits_for(cluster: &Cluster, change: &ChangeRecord, actor: &Actor) -> bool {
    rules::permit(cluster, change, actor, Action::Approve).is_ok()
}

fn summary(cluster: &Cluster, change: &ChangeRecord, actor: &Actor) -> ChangeSummary {
    // A closed change keeps the approvals that it had, whatever the policy is today.
    let counted =
        if change.state.is_open() { rules::approvals(cluster, change) } else { change.approvals.iter().collect() };
    let needed =
        if change.state == ChangeState::Live { counted.len() as u32 } else { rules::approvals_needed(cluster, change) };
    ChangeSummary {
        id: change.id,
        cluster: change.cluster.clone(),
        title: change.title.clone(),
        author: change.author.clone(),
        version: change.version,
        state: change.state,
        base: change.base,
        approvals: counted.iter().map(|approval| Approval { by: approval.name.clone(), at: approval.at }).collect(),
        approvals_needed: needed,
        waiting_for_me: waits_for(cluster, change, actor),
        revision: change.revision,
        verification: change.verification,
        created_at: change.created_at,
        updated_at: change.updated_at,
    }
}

pub async fn change_list(
    db: &mut Connection,
    clusters: &[Arc<Cluster>],
    actor: &Actor,
    filter: ChangeFilter,
    window: Window,
) -> Result<Page<ChangeSummary>> {
    let ids: Vec<_> = clusters.iter().map(|cluster| cluster.id).collect();
    let (open, rows) = match filter {
        ChangeFilter::All => (None, window),
        ChangeFilter::Open => (Some(true), window),
        ChangeFilter::Closed => (Some(false), window),
        ChangeFilter::WaitingForMe => (Some(true), Window { before: window.before, ..Window::ALL }),
    };
    let summaries = changes::list(db, &ids, open, rows)
        .await?
        .iter()
        .filter_map(|change| {
            Some(summary(clusters.iter().find(|cluster| cluster.id == change.cluster_id)?, change, actor))
        })
        .filter(|summary| summary.waiting_for_me || filter != ChangeFilter::WaitingForMe)
        .collect();
    Ok(window.page(summaries, |summary| summary.id.0))
}

pub async fn change(console: &Console, actor: &Actor, id: ChangeId) -> Result<Change> {
    let db = &mut *console.db.read().await?;
    let (cluster, change) = review::find(console, db, id).await?;
    let findings = changes::findings(db, &change).await?;
    let (steps, fields, mismatches) = match attempts::latest(db, &change).await? {
        Some(attempt) => {
            (attempts::progress(db, attempt.id).await?, attempts::fields(db, attempt.id).await?, attempt.mismatches)
        }
        None => (findings.plan.into_iter().map(planned_step).collect(), Vec::new(), Vec::new()),
    };
    let before = bundles::documents(db, &change.replaced_bundle).await?;
    let settings = bundles::documents(db, &change.bundle).await?.settings().alterations_from(&before.settings());
    let offer = |action| OfferedAction {
        action,
        refusal: rules::permit(&cluster, &change, actor, action).err().map(|error| error.to_string()),
    };
    Ok(Change {
        summary: summary(&cluster, &change, actor),
        scheduler: cluster.kind(),
        contributors: change.contributors.iter().map(|contributor| contributor.name.clone()).collect(),
        edits: findings.edits,
        base_text: bundles::queues_text(db, &change.replaced_bundle).await?,
        text: bundles::queues_text(db, &change.bundle).await?,
        settings,
        differences: findings.differences,
        diagnostics: findings.diagnostics,
        notices: notices_before_apply(db, &cluster, &change).await?,
        steps,
        mismatches,
        unconfirmed: fields.iter().filter_map(unconfirmed).collect(),
        timeline: audit::timeline(db, id).await?,
        actions: rules::offered(&change).map(offer).collect(),
        accepted_dangers: change.danger_reason.map(|reason| AcceptedDangers { reason, dangers: findings.new_dangers }),
        reason: change.reason,
        state_detail: change.state_detail,
    })
}

fn planned_step(title: String) -> Step {
    Step { title, undoes: false, state: StepState::Pending, message: None, started_at: None, finished_at: None }
}

fn unconfirmed(outcome: &FieldOutcome) -> Option<String> {
    let why = match outcome.status {
        FieldStatus::Confirmed => return None,
        FieldStatus::PendingRestart => "takes effect when the scheduler restarts",
        FieldStatus::NotShown => "is loaded, but the scheduler does not show its effect",
    };
    let queue = outcome.queue.as_ref().map(|queue| format!("{queue}: ")).unwrap_or_default();
    Some(format!("{queue}{} {why}", outcome.field))
}

async fn notices_before_apply(db: &mut Connection, cluster: &Cluster, change: &ChangeRecord) -> Result<Vec<Notice>> {
    if !matches!(change.state, ChangeState::InReview | ChangeState::Approved | ChangeState::Failed) {
        return Ok(Vec::new());
    }
    let seen = clusters::sighting(db, cluster.id).await?;
    let edited_outside = seen.as_ref().is_some_and(|seen| seen.outside_bundle.is_some()) && change.reverts.is_none();
    let mut notices = seen.map(|seen| seen.notices).unwrap_or_default();
    let mut warn = |message| notices.push(Notice { level: NoticeLevel::Warning, message });
    if edited_outside {
        warn("The cluster has been edited outside the console. Nothing is written until an approver adopts or reverts that edit.".to_owned());
    }
    if let Some(other) =
        changes::open(db, cluster.id).await?.iter().find(|other| other.state == ChangeState::NeedsAttention)
    {
        warn(format!("Change {} needs attention. Nothing else is written until it is settled.", other.id));
    }
    Ok(notices)
}

/// The last poll's verdict, unless something has happened since that makes it void.
pub async fn sync(db: &mut Connection, cluster: &Cluster) -> anyhow::Result<SyncStatus> {
    let (live, seen) = (revisions::live(db, cluster.id).await?, clusters::sighting(db, cluster.id).await?);
    let open = changes::open(db, cluster.id).await?;
    Ok(sync_status(live.as_ref(), seen.as_ref(), &open, &cluster.health_settings(db).await?))
}

fn sync_status(
    live: Option<&Live>,
    seen: Option<&Sighting>,
    open: &[ChangeRecord],
    settings: &HealthSettings,
) -> SyncStatus {
    let checked_at = seen.map(|seen| seen.seen_at);
    let unknown = |detail: String| SyncStatus { state: SyncState::Unknown, checked_at, detail: Some(detail) };
    match (rules::unsettled(open), seen.filter(|seen| seen.revision == live.map(|live| live.number))) {
        (Some(change), _) if change.state == ChangeState::NeedsAttention => {
            unknown(format!("Change {} needs attention.", change.id))
        }
        (Some(change), _) => unknown(format!("Change {} is being applied.", change.id)),
        (None, None) => unknown("It is being checked.".to_owned()),
        (None, Some(seen)) if seen.sync == SyncState::InSync && !health::is_recent(seen.seen_at, settings) => {
            unknown("It was in sync when last checked, but is not being polled.".to_owned())
        }
        (None, Some(seen)) => SyncStatus { state: seen.sync, checked_at, detail: seen.detail.clone() },
    }
}

pub async fn cluster(db: &mut Connection, cluster: &Cluster, actor: &Actor) -> Result<wire::Cluster> {
    let (live, seen) = (revisions::live(db, cluster.id).await?, clusters::sighting(db, cluster.id).await?);
    let (open, settings) = (changes::open(db, cluster.id).await?, cluster.health_settings(db).await?);
    let sync = sync_status(live.as_ref(), seen.as_ref(), &open, &settings);
    let (environment, usage, notices) =
        seen.map(|seen| (seen.environment, seen.usage, seen.notices)).unwrap_or_default();
    Ok(wire::Cluster {
        name: cluster.name.clone(),
        scheduler: cluster.kind(),
        environment: environment.unwrap_or_else(|| cluster.assumed_environment()),
        target: cluster.target.clone(),
        role: actor.role_on(&cluster.name),
        policy: cluster.policy.clone(),
        sync,
        health: health::summary(db, cluster, &settings).await?,
        live: live.map(|live| LiveRevision { revision: live.number, title: live.title, since: live.created_at }),
        usage,
        open_changes: open.len() as u32,
        waiting_for_me: open.iter().filter(|change| waits_for(cluster, change, actor)).count() as u32,
        notices,
    })
}
