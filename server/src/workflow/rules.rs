//! Who may do what to a change, and when. Pure: the same answers guard the API and explain its buttons.

use queuewright_schema::wire::{Action, ChangeState, Hold, OwnerApproval, Owners, Policy, ReviewPolicy, Role};

use crate::{
    accounts::Actor,
    console::Cluster,
    error::{Error, Result},
    store::changes::{ApprovalRecord, ChangeRecord, Purpose},
    word,
};

/// The ways out of a change's state. One can comment in any.
fn ways_out(change: &ChangeRecord) -> &'static [Action] {
    use Action::*;
    match (change.state, change.hold) {
        (ChangeState::InReview, _) => &[Approve, RequestChanges, Reject, Edit, Withdraw, Override],
        (ChangeState::Approved, _) | (_, Some(Hold::Pause)) => &[RequestChanges, Reject, Edit, Withdraw],
        (_, Some(Hold::Freeze)) => &[RequestChanges, Reject, Edit, Withdraw, Override],
        (_, Some(_)) => &[Apply, RequestChanges, Reject, Edit, Withdraw],
        (ChangeState::Draft | ChangeState::NeedsRebase | ChangeState::RolledBack, _) => &[Edit, Withdraw],
        (ChangeState::Failed, _) => &[Retry, Edit, Withdraw],
        (ChangeState::Waiting, _) => &[RollBack],
        (ChangeState::NeedsAttention, _) => &[Retry, RollBack, Accept],
        (
            ChangeState::Applying
            | ChangeState::Verifying
            | ChangeState::Live
            | ChangeState::Rejected
            | ChangeState::Withdrawn,
            _,
        ) => &[],
    }
}

pub fn offered(cluster: &Cluster, change: &ChangeRecord) -> impl Iterator<Item = Action> {
    let applies = |action: &Action| match action {
        Action::Edit | Action::RequestChanges => !restores(change),
        Action::Override => cluster.policy.emergency_override,
        _ => true,
    };
    ways_out(change).iter().copied().filter(applies).chain([Action::Comment])
}

/// It has the live revision's values, so one approver's word is enough, and its text must stay.
pub fn restores(change: &ChangeRecord) -> bool {
    matches!(change.purpose, Purpose::Revert | Purpose::ApplyAgain)
}

/// It is approved, and its apply has not begun.
pub fn is_ready(change: &ChangeRecord) -> bool {
    change.state == ChangeState::Approved || change.hold.is_some()
}

/// It may still be applied as it is, and nothing of it is in the store.
pub fn is_unwritten(change: &ChangeRecord) -> bool {
    is_ready(change) || matches!(change.state, ChangeState::InReview | ChangeState::Failed)
}

/// While a change is in such a state, the store may hold neither revision, and nothing else is written.
pub fn holds_cluster(state: ChangeState) -> bool {
    matches!(state, ChangeState::Applying | ChangeState::Verifying | ChangeState::NeedsAttention)
}

/// The change that may have left its mark in the store.
pub fn unsettled(open: &[ChangeRecord]) -> Option<&ChangeRecord> {
    open.iter()
        .find(|change| holds_cluster(change.state) || change.state == ChangeState::Waiting && change.hold.is_none())
}

/// The floors of `queuewright.toml`, raised by what an admin has set.
pub fn in_force(floors: &Policy, policy: &ReviewPolicy) -> Policy {
    Policy {
        approvals: floors.approvals.max(policy.approvals.unwrap_or(0).into()),
        authors_may_approve: floors.authors_may_approve && !policy.forbid_own_approval,
        ..floors.clone()
    }
}

pub fn approvals_needed(cluster: &Cluster, change: &ChangeRecord) -> u32 {
    if restores(change) {
        return 1;
    }
    let for_risk = if change.risky { change.policy.risky_approvals.into() } else { 0 };
    in_force(&cluster.policy, &change.policy).approvals + for_risk + u32::from(change.danger_reason.is_some())
}

/// The owners of whatever the change reaches.
pub fn owners(cluster: &Cluster, change: &ChangeRecord) -> Vec<OwnerApproval> {
    let given = approvals(cluster, change);
    let reached = change.policy.owners.iter().filter(|owners| !restores(change) && change.reach.touches(&owners.queue));
    let approval = |owners: &Owners| {
        let by = given.iter().find(|approval| owners.include(&approval.name, &approval.groups));
        OwnerApproval { owners: owners.clone(), by: by.map(|approval| approval.name.clone()) }
    };
    reached.map(approval).collect()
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
    in_force(&cluster.policy, &change.policy).authors_may_approve || restores(change)
}

/// By an override, or because it takes back a change as that was approved.
pub fn is_waived(cluster: &Cluster, change: &ChangeRecord) -> bool {
    change.clearance.waived_for.as_ref() == Some(&cluster.target.address)
}

fn has_enough_approvals(cluster: &Cluster, change: &ChangeRecord) -> bool {
    approvals(cluster, change).len() >= approvals_needed(cluster, change) as usize
}

pub fn is_approved(cluster: &Cluster, change: &ChangeRecord) -> bool {
    is_waived(cluster, change)
        || has_enough_approvals(cluster, change) && owners(cluster, change).iter().all(|owners| owners.by.is_some())
}

pub fn state_under_review(cluster: &Cluster, change: &ChangeRecord) -> ChangeState {
    if is_approved(cluster, change) { ChangeState::Approved } else { ChangeState::InReview }
}

/// Whether the change cannot go on without something that this user can do.
pub fn waits_for(cluster: &Cluster, change: &ChangeRecord, actor: &Actor) -> bool {
    if matches!(change.hold, Some(Hold::ByHand | Hold::NewHarm)) {
        return permit(cluster, change, actor, Action::Apply).is_ok();
    }
    let missing: Vec<_> = owners(cluster, change).into_iter().filter(|owners| owners.by.is_none()).collect();
    let helps = missing.is_empty()
        || !has_enough_approvals(cluster, change)
        || missing.iter().any(|missing| missing.owners.include(&actor.user.name, &actor.user.groups));
    helps && permit(cluster, change, actor, Action::Approve).is_ok()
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
        Action::Override => Role::Admin,
        _ => Role::Approver,
    };
    actor.require_on(&cluster.name, needed)?;
    let approves = action == Action::Approve || action == Action::Apply && change.hold == Some(Hold::NewHarm);
    if approves && contributed && !own_approval_counts(cluster, change) {
        return Err(Error::forbidden("You wrote this change, so someone else has to approve it."));
    }
    if action == Action::Override && !cluster.policy.emergency_override {
        return Err(Error::forbidden(format!("queuewright.toml allows no emergency override on {}.", cluster.name)));
    }
    if matches!(
        action,
        Action::Approve | Action::Apply | Action::Override | Action::Edit | Action::Retry | Action::RollBack
    ) {
        require_writable(cluster)?;
    }
    if !offered(cluster, change).any(|offered| offered == action) {
        let [state, action] = [word(&change.state), word(&action)].map(|word| word.replace('_', " "));
        let detail = change.state_detail.as_deref().unwrap_or_default();
        return Err(Error::conflict(
            format!("The state of change {} is “{state}”, so you cannot {action} now. {detail}", change.id).trim_end(),
        ));
    }
    // Once the policy asks for fewer, approving again is what starts the apply.
    let approved_already = approvals(cluster, change).iter().any(|approval| approval.user == actor.user.id);
    if action == Action::Approve && approved_already && !is_approved(cluster, change) {
        return Err(Error::conflict("You have approved this version already."));
    }
    Ok(())
}
