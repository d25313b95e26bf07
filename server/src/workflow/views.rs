//! Changes and clusters as one user sees them.

use std::sync::Arc;

use queuewright_schema::wire::{self, *};

use super::{find, review, rules};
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
        follow_ups,
        overview::{self, Overview},
        policy,
        revisions::{self, Live},
    },
};

fn summary(cluster: &Cluster, change: &ChangeRecord, actor: &Actor) -> ChangeSummary {
    // A closed change keeps the approvals that it had, whatever the policy is today.
    let counted =
        if change.state.is_open() { rules::approvals(cluster, change) } else { change.approvals.iter().collect() };
    let waived = rules::is_waived(cluster, change);
    let needed = if change.state == ChangeState::Live || waived {
        counted.len() as u32
    } else {
        rules::approvals_needed(cluster, change)
    };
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
        risky: change.risky && change.policy.risky_approvals > 0,
        overridden: change.clearance.override_reason.is_some(),
        hold: change.hold,
        waiting_for_me: rules::waits_for(cluster, change, actor),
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
    let (cluster, change) = find(console, db, id).await?;
    let findings = changes::findings(db, &change).await?;
    let (steps, fields, mismatches) = match attempts::latest(db, &change).await? {
        Some(attempt) => {
            (attempts::progress(db, attempt.id).await?, attempts::fields(db, attempt.id).await?, attempt.mismatches)
        }
        None => (findings.plan.into_iter().map(planned_step).collect(), Vec::new(), Vec::new()),
    };
    let before = bundles::documents(db, &change.replaced_bundle).await?;
    let after = bundles::documents(db, &change.bundle).await?;
    let mut actions = Vec::new();
    for action in rules::offered(&cluster, &change) {
        let permitted = rules::permit(&cluster, &change, actor, action);
        let refusal = permitted.and(review::require_live_base(db, &cluster, &change, action).await).err();
        actions.push(OfferedAction { action, refusal: refusal.map(|error| error.to_string()) });
    }
    Ok(Change {
        summary: summary(&cluster, &change, actor),
        scheduler: cluster.kind(),
        owners: if rules::is_waived(&cluster, &change) { Vec::new() } else { rules::owners(&cluster, &change) },
        timing: timing(db, &change).await?,
        contributors: change.contributors.iter().map(|contributor| contributor.name.clone()).collect(),
        edits: findings.edits,
        base_text: cluster.queues_text(db, &change.replaced_bundle).await?,
        text: cluster.queues_text(db, &change.bundle).await?,
        settings: after.settings().alterations_from(&before.settings()),
        constraints: after.constraints().alterations_from(&before.constraints()),
        differences: findings.differences,
        diagnostics: findings.diagnostics,
        notices: [Vec::from_iter(override_notice(&change)), notices_before_apply(db, &cluster, &change).await?]
            .concat(),
        steps,
        mismatches,
        unconfirmed: fields.iter().filter_map(unconfirmed).collect(),
        timeline: audit::timeline(db, id).await?,
        actions,
        accepted_dangers: change.danger_reason.map(|reason| AcceptedDangers { reason, dangers: findings.new_dangers }),
        reason: change.reason,
        state_detail: change.state_detail,
    })
}

async fn timing(db: &mut Connection, change: &ChangeRecord) -> Result<Timing> {
    let settling = follow_ups::settling(db, change.cluster_id).await?;
    Ok(Timing {
        apply_at: change.clearance.apply_at,
        settles_at: settling.filter(|settling| settling.change_id == change.id).map(|settling| settling.until),
        expires_at: change.expires_at,
        undoes: change.undoes,
        undone_by: changes::undone_by(db, change).await?,
    })
}

fn override_notice(change: &ChangeRecord) -> Option<Notice> {
    let message = format!("An admin has overridden the review: {}", change.clearance.override_reason.as_ref()?);
    Some(Notice { level: NoticeLevel::Error, message })
}

pub async fn pause_notice(db: &mut Connection) -> Result<Option<Notice>> {
    let pause = policy::pause(db).await?;
    Ok(pause.map(|pause| Notice { level: NoticeLevel::Warning, message: super::gate::paused(&pause) }))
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
    if !rules::is_unwritten(change) {
        return Ok(Vec::new());
    }
    let seen = clusters::sighting(db, cluster.id).await?;
    let edited_outside = seen.as_ref().is_some_and(|seen| seen.outside_bundle.is_some()) && change.reverts.is_none();
    let mut notices = seen.map(|seen| seen.notices).unwrap_or_default();
    notices.extend(pause_notice(db).await?.filter(|_| change.hold != Some(Hold::Pause)));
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

/// In two queries, however many there are: every open page asks for all of them every few seconds.
pub async fn clusters(db: &mut Connection, clusters: &[Arc<Cluster>], actor: &Actor) -> Result<Vec<wire::Cluster>> {
    let ids: Vec<_> = clusters.iter().map(|cluster| cluster.id).collect();
    let mut open = changes::list(db, &ids, Some(true), Window::ALL).await?;
    let view = |(cluster, overview): (&Arc<Cluster>, Overview)| {
        let open: Vec<_> = open.extract_if(.., |change| change.cluster_id == cluster.id).collect();
        self::cluster(cluster, overview, &open, actor)
    };
    Ok(clusters.iter().zip(overview::of(db, &ids).await?).map(view).collect())
}

fn cluster(cluster: &Cluster, overview: Overview, open: &[ChangeRecord], actor: &Actor) -> wire::Cluster {
    let Overview { live, seen, polling, policy, checks } = overview;
    let settings = polling.or(cluster.connector.default_polling());
    let sync = sync_status(live.as_ref(), seen.as_ref(), open, &settings);
    let (environment, usage, notices) =
        seen.map(|seen| (seen.environment, seen.usage, seen.notices)).unwrap_or_default();
    wire::Cluster {
        name: cluster.name.clone(),
        scheduler: cluster.kind(),
        environment: environment.unwrap_or_else(|| cluster.entry.assumed_environment()),
        target: cluster.target.clone(),
        role: actor.role_on(&cluster.name),
        policy: rules::in_force(&cluster.policy, &policy),
        locks: cluster.locks(),
        has_settings: cluster.has_settings(),
        sync,
        health: health::summarise(checks, &settings),
        live: live.map(|live| LiveRevision { revision: live.number, title: live.title, since: live.created_at }),
        usage,
        open_changes: open.len() as u32,
        waiting_for_me: open.iter().filter(|change| rules::waits_for(cluster, change, actor)).count() as u32,
        notices,
    }
}
