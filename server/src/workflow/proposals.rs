//! Submitting a change, or a new version of one.

use std::time::Duration;

use queuewright_schema::{
    Bundle, Document, Documents, Environment, Rollback,
    impact::{Consequence, ImpactKind},
    limits::MAX_BYTES,
    wire::{
        Action, ChangeId, ChangeState, ChangeStatus, EventKind, ProblemCode, Proposal, RevisionId, Role, Timestamp,
    },
};

use super::{
    analysis::{analyse, way_back, with_departures},
    find, impact, live_revision, rebase, rules, undo,
};
use crate::{
    accounts::Actor,
    compute,
    console::{Cluster, Console},
    error::{Error, MAX_PROSE, Result, trimmed},
    store::{
        changes::{self, Cause, ChangeRecord, Cover},
        revisions,
    },
};

/// Reviewers should see the work that is running now, but a scheduler that hangs must not stop a submission.
const LOOK_TIMEOUT: Duration = Duration::from_secs(2);

pub async fn propose(console: &Console, cluster: &Cluster, actor: &Actor, proposal: Proposal) -> Result<ChangeStatus> {
    actor.require_on(&cluster.name, Role::Editor)?;
    rules::require_writable(cluster)?;
    submit(console, cluster, actor, None, proposal).await
}

pub async fn edit(console: &Console, actor: &Actor, id: ChangeId, proposal: Proposal) -> Result<ChangeStatus> {
    let (cluster, change) = find(console, &mut *console.db.read().await?, id).await?;
    rules::permit(&cluster, &change, actor, Action::Edit)?;
    submit(console, &cluster, actor, Some(id), proposal).await
}

/// Submits a new change, or a new version of an `existing` one.
async fn submit(
    console: &Console,
    cluster: &Cluster,
    actor: &Actor,
    existing: Option<ChangeId>,
    mut proposal: Proposal,
) -> Result<ChangeStatus> {
    let text = proposal.text.take();
    let title = trimmed("title", &proposal.title, 1..=200)?;
    let reason = trimmed("reason", &proposal.reason, 0..=MAX_PROSE)?;
    let danger_reason =
        trimmed("reason for the dangers", proposal.accept_dangers.as_deref().unwrap_or_default(), 0..=MAX_PROSE)?;
    check_times(proposal.apply_at, proposal.expires_at)?;
    live_revision(&mut *console.db.read().await?, cluster).await?;
    let environment = cluster.environment(&mut *console.db.read().await?).await?;

    let asked = Asked::by(console, cluster, &environment, text, &proposal).await?;
    impact::look(cluster, None, LOOK_TIMEOUT).await;
    let mut content = analyse(cluster, &asked.base, &asked.wanted, &environment).await?;
    if asked.wanted == asked.base {
        let why = with_departures("", &asked.departures);
        let detail = format!("The configuration is the same as that of revision {}. {why}", asked.base_number);
        return Err(Error::invalid(detail.trim_end()));
    }
    if let Some(first) = content.findings.new_dangers.first().filter(|_| danger_reason.is_empty()) {
        let detail = format!(
            "{} To submit it all the same, give a reason in `accept_dangers`; it then needs one more approval.",
            first.message
        );
        let diagnostics = content.findings.new_dangers;
        return Err(Error::Refused { code: ProblemCode::DangersNotAccepted, detail, diagnostics });
    }
    if proposal.expires_at.is_some() {
        asked.require_way_back(cluster, &environment).await?;
    }
    content.findings.edits = asked.edits;

    let mut tx = console.db.write().await?;
    let (id, event) = match existing {
        Some(id) => {
            // Its apply may have begun meanwhile.
            rules::permit(cluster, &changes::get(&mut tx, id).await?, actor, Action::Edit)?;
            changes::make_ordinary(&mut tx, id, proposal.undo).await?;
            (id, EventKind::Edited)
        }
        None => {
            let cause = Cause { undoes: proposal.undo, ..Cause::ORDINARY };
            (changes::insert(&mut tx, cluster.id, actor.user.id, cause).await?, EventKind::Proposed)
        }
    };
    let cover = Cover {
        author: actor.user.id,
        title,
        reason: &with_departures(reason, &asked.departures),
        base: asked.base_number,
        danger_reason,
        apply_at: proposal.apply_at,
        expires_at: proposal.expires_at,
    };
    let mut change = changes::add_version(&mut tx, id, cover, &content).await?;
    let state = rules::state_under_review(cluster, &change);
    if state == ChangeState::Approved {
        // Where no approval is asked for, the author's word stands for it.
        let consequences = impact::between(&asked.base, &asked.wanted, &environment, cluster.running()).await;
        changes::accept_harms(&mut tx, id, consequences.iter().filter_map(Consequence::harm)).await?;
    }
    changes::advance(&mut tx, &mut change, state, actor.by(), event, title).await?;
    tx.commit().await?;
    let change = rebase::onto_live(console, cluster, change).await?;
    cluster.apply_now.notify_one();
    Ok(change.status())
}

pub(super) fn check_times(apply_at: Option<Timestamp>, expires_at: Option<Timestamp>) -> Result<()> {
    let start = apply_at.unwrap_or_default().max(Timestamp::now());
    match expires_at {
        Some(end) if end <= start => Err(Error::invalid(format!("It would expire at {end:.0}, before it is applied."))),
        _ => Ok(()),
    }
}

/// What a proposal asks for, whichever way it says so.
struct Asked {
    base_number: RevisionId,
    base: Bundle,
    wanted: Bundle,
    edits: Option<Vec<queuewright_schema::Edit>>,
    departures: Vec<String>,
}

impl Asked {
    async fn by(
        console: &Console,
        cluster: &Cluster,
        environment: &Environment,
        text: Option<String>,
        proposal: &Proposal,
    ) -> Result<Self> {
        let Proposal { restore, undo, repeat, .. } = *proposal;
        let ways = [text.is_some(), proposal.edits.is_some(), restore.is_some(), undo.is_some(), repeat.is_some()];
        let given = ways.into_iter().filter(|&given| given).count();
        if given > 1 || given == 0 && proposal.settings.is_empty() && proposal.constraints.is_empty() {
            return Err(Error::invalid(
                "Give either the whole `text`, a list of `edits`, `restore`, `undo` or `repeat`, or only `settings` or `constraints`.",
            ));
        }
        let earlier = match undo.or(repeat) {
            Some(id) => Some(earlier_change(console, cluster, id).await?),
            None => None,
        };
        let base_number = match &earlier {
            Some(change) if undo.is_some() => {
                change.revision.filter(|_| change.state == ChangeState::Live).ok_or_else(|| {
                    Error::invalid(format!("Change {} is not live, so there is nothing to undo.", change.id))
                })?
            }
            Some(change) => change.base,
            None => proposal.base,
        };
        let base = revision(console, cluster, base_number).await?;
        let (mut edits, exactly) = (proposal.edits.clone(), |bundle| Rollback { bundle, departures: Vec::new() });
        let Rollback { bundle, departures } = match (earlier, restore) {
            (Some(change), _) if undo.is_some() => {
                way_back(cluster, &base, &cluster.bundle(&console.db, &change.replaced_bundle).await?, environment)
                    .await
            }
            (Some(change), _) => {
                edits = changes::findings(&mut *console.db.read().await?, &change).await?.edits;
                exactly(cluster.bundle(&console.db, &change.bundle).await?)
            }
            (_, Some(number)) => {
                way_back(cluster, &base, &revision(console, cluster, number).await?, environment).await
            }
            _ => exactly(Bundle {
                queues: proposed_queues(cluster, &base.queues, text, proposal).await?,
                ..base.clone()
            }),
        };
        let library = bundle.documents.constraints().altered(&proposal.constraints);
        let library = library.following(proposal.edits.as_deref().unwrap_or_default(), bundle.queues.model());
        let documents = proposed_documents(cluster, &bundle.documents, proposal)?.with_constraints(&library);
        let wanted = Bundle { documents, ..bundle };
        Ok(Self { base_number, base, wanted, edits, departures })
    }

    /// An expiry runs unattended, so it must be known now that it can.
    async fn require_way_back(&self, cluster: &Cluster, environment: &Environment) -> Result<()> {
        let consequences = impact::between(&self.base, &self.wanted, environment, Default::default()).await;
        let one_way = consequences.into_iter().find(|found| found.kind == ImpactKind::Irreversible);
        let why = match (one_way, undo::Plan::between(cluster, &self.wanted, &self.base, environment).await) {
            (_, Err(Error::Internal(error))) => return Err(error.into()),
            (Some(consequence), _) => Some(consequence.message),
            (_, Err(refusal)) => Some(refusal.to_string()),
            (_, Ok(plan)) => plan.danger().map(str::to_owned),
        };
        why.map_or(Ok(()), |why| {
            Err(Error::invalid(format!("It cannot expire, since it cannot be undone unattended. {why}")))
        })
    }
}

async fn revision(console: &Console, cluster: &Cluster, number: RevisionId) -> Result<Bundle> {
    let hash = revisions::bundle(&mut *console.db.read().await?, cluster.id, number).await?;
    let hash = hash.ok_or_else(|| Error::invalid(format!("{} has no revision {number}.", cluster.name)))?;
    Ok(cluster.bundle(&console.db, &hash).await?)
}

async fn earlier_change(console: &Console, cluster: &Cluster, id: ChangeId) -> Result<ChangeRecord> {
    let change = changes::find(&mut *console.db.read().await?, id).await?;
    let change = change.filter(|change| change.cluster_id == cluster.id);
    change.ok_or_else(|| Error::invalid(format!("{} has no change {id}.", cluster.name)))
}

/// Those that the proposal does not name stay as they are.
fn proposed_documents(cluster: &Cluster, base: &Documents, proposal: &Proposal) -> Result<Documents> {
    if !proposal.settings.is_empty() && !cluster.has_settings() {
        return Err(Error::invalid(format!("The console keeps only the queues of {}, and no settings.", cluster.name)));
    }
    Ok(base.clone().with_settings(&base.settings().altered(&proposal.settings)))
}

async fn proposed_queues(
    cluster: &Cluster,
    base: &Document,
    text: Option<String>,
    proposal: &Proposal,
) -> Result<Document> {
    match (text, proposal.edits.clone()) {
        (Some(text), _) if text.len() > MAX_BYTES => Err(Error::new(
            ProblemCode::TooLarge,
            format!("The text has {} bytes; the most is {MAX_BYTES}.", text.len()),
        )),
        (Some(text), _) => Ok(cluster.parse(text).await),
        (None, Some(edits)) => {
            let base = base.clone();
            compute(move || base.apply(&edits)).await.map_err(|error| Error::invalid(error.to_string()))
        }
        (None, None) => Ok(base.clone()),
    }
}
