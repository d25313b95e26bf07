//! Who may do what to a change, and when. Pure: the same answers guard the API and explain its buttons.

use queuewright_schema::wire::{Action, ChangeState, Role};

use crate::{
    accounts::Actor,
    console::Cluster,
    error::{Error, Result},
    store::changes::{ApprovalRecord, ChangeRecord},
    word,
};

/// The ways out of a state. One can comment in any.
fn ways_out(state: ChangeState) -> &'static [Action] {
    use Action::*;
    match state {
        ChangeState::InReview => &[Approve, Reject, Edit, Withdraw],
        ChangeState::Approved => &[Reject, Edit, Withdraw],
        ChangeState::Draft | ChangeState::NeedsRebase | ChangeState::RolledBack => &[Edit, Withdraw],
        ChangeState::Failed => &[Retry, Edit, Withdraw],
        ChangeState::Waiting => &[RollBack],
        ChangeState::NeedsAttention => &[Retry, RollBack, Accept],
        ChangeState::Applying
        | ChangeState::Verifying
        | ChangeState::Live
        | ChangeState::Rejected
        | ChangeState::Withdrawn => &[],
    }
}

pub fn offered(change: &ChangeRecord) -> impl Iterator<Item = Action> {
    // A revert needs no review because its text is the live revision's, so that text must stay.
    let ways = ways_out(change.state).iter().filter(|&&action| action != Action::Edit || change.reverts.is_none());
    ways.copied().chain([Action::Comment])
}

/// While a change is in such a state, the store may hold neither revision, and nothing else is written.
pub fn holds_cluster(state: ChangeState) -> bool {
    matches!(state, ChangeState::Applying | ChangeState::Verifying | ChangeState::NeedsAttention)
}

/// The change that may have left its mark in the store.
pub fn unsettled(open: &[ChangeRecord]) -> Option<&ChangeRecord> {
    open.iter().find(|change| holds_cluster(change.state) || change.state == ChangeState::Waiting)
}

pub fn approvals_needed(cluster: &Cluster, change: &ChangeRecord) -> u32 {
    if change.reverts.is_some() { 1 } else { cluster.policy.approvals + u32::from(change.danger_reason.is_some()) }
}

/// The approvals that count under the cluster's present address and policy.
pub fn approvals<'a>(cluster: &Cluster, change: &'a ChangeRecord) -> Vec<&'a ApprovalRecord> {
    let counts = |approval: &&ApprovalRecord| {
        let own = change.contributors.iter().any(|contributor| contributor.id == approval.user);
        approval.address == cluster.target.address && (!own || own_approval_counts(cluster, change))
    };
    change.approvals.iter().filter(counts).collect()
}

fn own_approval_counts(cluster: &Cluster, change: &ChangeRecord) -> bool {
    cluster.policy.authors_may_approve || change.reverts.is_some()
}

pub fn is_approved(cluster: &Cluster, change: &ChangeRecord) -> bool {
    approvals(cluster, change).len() >= approvals_needed(cluster, change) as usize
}

pub fn require_writable(cluster: &Cluster) -> Result<()> {
    if cluster.policy.observe_only {
        return Err(Error::forbidden(format!(
            "queuewright.toml has {} as observe-only, so nothing is written to it.",
            cluster.name
        )));
    }
    Ok(())
}

pub fn permit(cluster: &Cluster, change: &ChangeRecord, actor: &Actor, action: Action) -> Result<()> {
    let contributed = change.contributors.iter().any(|contributor| contributor.id == actor.user.id);
    let needed = match action {
        Action::Comment | Action::Edit => Role::Editor,
        Action::Withdraw | Action::Retry if contributed && change.state != ChangeState::NeedsAttention => Role::Editor,
        _ => Role::Approver,
    };
    actor.require_on(&cluster.name, needed)?;
    if action == Action::Approve && contributed && !own_approval_counts(cluster, change) {
        return Err(Error::forbidden("You wrote this change, so someone else has to approve it."));
    }
    if matches!(action, Action::Approve | Action::Edit | Action::Retry | Action::RollBack) {
        require_writable(cluster)?;
    }
    if !offered(change).any(|offered| offered == action) {
        let [state, action] = [word(&change.state), word(&action)].map(|word| word.replace('_', " "));
        let detail = change.state_detail.as_deref().unwrap_or_default();
        return Err(Error::conflict(
            format!("The state of change {} is “{state}”, so you cannot {action} it. {detail}", change.id).trim_end(),
        ));
    }
    // Once the policy asks for fewer, approving again is what starts the apply.
    let approved_already = approvals(cluster, change).iter().any(|approval| approval.user == actor.user.id);
    if action == Action::Approve && approved_already && !is_approved(cluster, change) {
        return Err(Error::conflict("You have approved this version already."));
    }
    Ok(())
}
