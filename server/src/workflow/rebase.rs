//! Keeps open changes on the live revision.

use anyhow::Result;
use queuewright_schema::{
    Bundle, Conflict, Diagnostic, MergeError,
    impact::same_effect,
    wire::{ChangeState, EventKind},
};

use super::{analysis::analyse, rules};
use crate::{
    compute,
    console::{Cluster, Console},
    error::Error,
    store::{
        audit::By,
        changes::{self, ChangeRecord, Content, Cover},
        revisions::{self, Live},
    },
};

enum Merged {
    /// Every value that it affects is the same before and after, so it is still the version that was reviewed.
    Alike(Content),
    Otherwise(Content),
    /// Why a person has to do it.
    Not(String),
}

pub fn is_due(change: &ChangeRecord, live: &Live) -> bool {
    rules::is_unwritten(change) && change.base_bundle != live.bundle
}

/// Returns the change as it stands afterwards. If things move meanwhile it is left as it is, for the next call.
pub async fn onto_live(console: &Console, cluster: &Cluster, found: ChangeRecord) -> Result<ChangeRecord> {
    let live = revisions::live(&mut *console.db.read().await?, cluster.id).await?;
    let Some(live) = live.filter(|live| is_due(&found, live)) else { return Ok(found) };
    let merged = merge(console, cluster, &found, &live).await?;

    let mut tx = console.db.write().await?;
    let (mut change, number) = (changes::get(&mut tx, found.id).await?, live.number);
    let is_same = (change.version, change.base) == (found.version, found.base) && rules::is_unwritten(&change);
    if !is_same || revisions::live(&mut tx, cluster.id).await? != Some(live) {
        return Ok(change);
    }
    match merged {
        Merged::Alike(content) => {
            changes::carry(&mut tx, change.id, number, &content.bundle).await?;
            let text = format!("It has the same effect on revision {number}, so any approvals stand.");
            changes::note(&mut tx, &change, EventKind::Rebased, &text).await?;
        }
        Merged::Otherwise(content) => {
            let cover = Cover {
                author: change.author_id,
                title: &found.title,
                reason: &found.reason,
                base: number,
                danger_reason: found.danger_reason.as_deref().unwrap_or_default(),
                apply_at: change.clearance.apply_at,
                expires_at: change.expires_at,
            };
            change = changes::add_version(&mut tx, change.id, cover, &content).await?;
            let state = if found.state == ChangeState::Failed && rules::is_approved(cluster, &change) {
                ChangeState::Failed
            } else {
                rules::state_under_review(cluster, &change)
            };
            let text = format!(
                "It merges with revision {number}, but the values that it affects differ there. Version {} needs its own approvals.",
                change.version
            );
            changes::advance(&mut tx, &mut change, state, By::CONSOLE, EventKind::Rebased, &text).await?;
        }
        Merged::Not(why) => {
            let text = format!("Revision {number} has gone live, and nothing of this change was written. {why}");
            changes::advance(&mut tx, &mut change, ChangeState::NeedsRebase, By::CONSOLE, EventKind::BaseMoved, &text)
                .await?;
        }
    }
    let change = changes::get(&mut tx, change.id).await?;
    tx.commit().await?;
    Ok(change)
}

/// Always from the version as it was submitted, so that small differences cannot add up unseen.
async fn merge(console: &Console, cluster: &Cluster, change: &ChangeRecord, live: &Live) -> Result<Merged> {
    if rules::restores(change) {
        return Ok(Merged::Not("Withdraw it, and look at the drift again.".to_owned()));
    }
    let mut view = console.db.read().await?;
    let (submitted, findings) =
        (changes::submitted(&mut view, change).await?, changes::findings(&mut view, change).await?);
    let environment = cluster.environment(&mut view).await?;
    drop(view);
    let base = cluster.bundle(&console.db, &submitted.base_bundle).await?;
    let mine = cluster.bundle(&console.db, &submitted.bundle).await?;
    let theirs = cluster.bundle(&console.db, &live.bundle).await?;

    let (onto, judged_for, edits) = (theirs.clone(), environment.clone(), findings.edits);
    let merged = compute(move || {
        let (merged, edits): (Bundle, _) = mine.carry_over(&base, edits.as_deref(), &onto)?;
        let alike = same_effect((&base, &mine), (&onto, &merged), &judged_for);
        Ok((merged, edits, alike))
    });
    let (merged, edits, alike) = match merged.await {
        Ok((merged, ..)) if merged == theirs => {
            return Ok(Merged::Not("That revision already has all that this change would set.".to_owned()));
        }
        Ok(merged) => merged,
        Err(MergeError::Conflicts(conflicts)) => {
            let conflicts = crate::some_of(conflicts.iter().map(in_words));
            return Ok(Merged::Not(format!("They conflict in {conflicts}. Edit the change to choose.")));
        }
        Err(error) => return Ok(Merged::Not(error.to_string())),
    };
    let mut content = match analyse(cluster, &theirs, &merged, &environment).await {
        Ok(content) => content,
        Err(Error::Internal(error)) => return Err(error),
        Err(refusal) => return Ok(Merged::Not(format!("The two merge, but not into something valid. {refusal}"))),
    };
    content.findings.edits = edits;
    let was_accepted = |danger: &Diagnostic| {
        findings.new_dangers.iter().any(|old| (&old.rule, &old.queue) == (&danger.rule, &danger.queue))
    };
    Ok(match content.findings.new_dangers.iter().find(|danger| !was_accepted(danger)) {
        Some(danger) => Merged::Not(format!("The two merge, but together they bring a danger. {}", danger.message)),
        None if alike => Merged::Alike(content),
        None => Merged::Otherwise(content),
    })
}

fn in_words(Conflict { queue, field, mine, theirs, .. }: &Conflict) -> String {
    let place = format!("{queue} {}", field.as_deref().unwrap_or_default());
    format!("{} ({mine} here, {theirs} live)", place.trim())
}
