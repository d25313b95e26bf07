//! Changes: proposed, reviewed and applied.

use serde::{Deserialize, Serialize};

use super::{ChangeId, Hold, Mismatch, Notice, OwnerApproval, RevisionId, Timestamp, Timing};
use crate::{Diagnostic, Difference, Edit, SchedulerKind, settings::Alterations};

/// Where a change stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeState {
    /// Sent back by a reviewer who wants changes.
    Draft,
    InReview,
    Approved,
    Applying,
    Verifying,
    Live,
    Rejected,
    Withdrawn,
    /// Another revision has gone live, and the two do not merge.
    NeedsRebase,
    /// For its schedule, a person, a drain or a sync; other changes can apply meanwhile.
    Waiting,
    /// Nothing was written.
    Failed,
    /// Written, refused or not confirmed, and undone.
    RolledBack,
    /// Partly applied, or undoing it is not harmless.
    NeedsAttention,
}

impl ChangeState {
    /// Whether anything can still become of the change.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Live | Self::Rejected | Self::Withdrawn)
    }

    /// Whether the server moves it on by itself, so that a page should look again soon.
    pub fn is_in_motion(self) -> bool {
        matches!(self, Self::Approved | Self::Applying | Self::Verifying)
    }
}

/// `POST /clusters/{name}/changes` submits a change, and `POST /changes/{id}/versions` a new version of one,
/// which voids its approvals. Both answer 201 with a [`ChangeStatus`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub title: String,
    #[serde(default)]
    pub reason: String,
    pub base: RevisionId,
    /// The whole new text. Give this or `edits`, or neither to leave the queues as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What to do to the text of `base`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edits: Option<Vec<Edit>>,
    /// The scheduler's settings to alter; null removes one. The others keep their values.
    #[serde(
        default,
        skip_serializing_if = "Alterations::is_empty",
        deserialize_with = "crate::settings::read_alterations"
    )]
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, Option<String>>))]
    pub settings: Alterations,
    /// The placement constraints to alter; null removes one.
    #[serde(default, skip_serializing_if = "crate::constraints::Alterations::is_empty")]
    pub constraints: crate::constraints::Alterations,
    /// Why the dangers that the change brings are acceptable. It then needs one more approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accept_dangers: Option<String>,
    /// In place of a text: go back to the values of this revision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<RevisionId>,
    /// In place of a text: take back this live change alone. It is merged with whatever is live, regardless of `base`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<ChangeId>,
    /// In place of a text: make the edits of this change again, merged in the same way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<ChangeId>,
    /// Once approved, it waits until then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub apply_at: Option<Timestamp>,
    /// It is undone then, on the strength of the same approvals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

impl Proposal {
    /// One that does not change anything yet.
    pub fn new(title: String, base: RevisionId) -> Self {
        Self { title, base, ..Self::default() }
    }
}

/// The answer to whatever is done to a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangeStatus {
    pub id: ChangeId,
    pub version: u32,
    pub state: ChangeState,
}

/// The body of `POST /changes/{id}/` `approve`, `request-changes`, `reject`, `withdraw`, `apply`, `override`, `retry`,
/// `roll-back` and `accept`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The version that was looked at; any but the current one is 409.
    pub version: u32,
    #[serde(default)]
    pub comment: String,
    /// With `approve` and `apply`: not before then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
}

/// `POST /changes/{id}/comments`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    pub text: String,
}

/// The items of `GET /changes` and `GET /clusters/{name}/changes`, which are paged and take
/// `?filter=open`, `closed`, `waiting_for_me` or `all` (the default).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub cluster: String,
    pub title: String,
    pub author: String,
    pub version: u32,
    pub state: ChangeState,
    pub base: RevisionId,
    /// Those that count: of the current version, for the cluster's present address.
    pub approvals: Vec<Approval>,
    pub approvals_needed: u32,
    /// It removes a queue or does harm, and the policy asks for more approvals for that.
    pub risky: bool,
    /// An admin has put it through in an emergency.
    pub overridden: bool,
    /// What it is `waiting` for, unless its apply has begun.
    pub hold: Option<Hold>,
    /// It needs an approval that I can give, or an approver to apply it.
    pub waiting_for_me: bool,
    /// The revision that it became.
    pub revision: Option<RevisionId>,
    pub verification: Option<Verification>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Which changes to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeFilter {
    All,
    Open,
    Closed,
    WaitingForMe,
}

/// `GET /changes/{id}`: the current version, with all that a reviewer needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Change {
    #[serde(flatten)]
    pub summary: ChangeSummary,
    pub scheduler: SchedulerKind,
    pub reason: String,
    /// Why it is in its state, with the scheduler's own message where there is one.
    pub state_detail: Option<String>,
    /// While it is open.
    pub owners: Vec<OwnerApproval>,
    pub timing: Timing,
    /// Everyone who wrote a version of it.
    pub contributors: Vec<String>,
    /// Null if the whole text was sent.
    pub edits: Option<Vec<Edit>>,
    pub base_text: String,
    pub text: String,
    /// The scheduler's settings that it alters; null for one that it removes.
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, Option<String>>))]
    pub settings: Alterations,
    /// The placement constraints that it alters; null for one that it removes.
    pub constraints: crate::constraints::Alterations,
    pub differences: Vec<Difference>,
    /// All that was found in `text` when it was submitted, dangers that were live already included.
    pub diagnostics: Vec<Diagnostic>,
    pub accepted_dangers: Option<AcceptedDangers>,
    /// What to know before approving, such as that Helm values will stop applying.
    pub notices: Vec<Notice>,
    /// The plan, and how far the latest attempt has got.
    pub steps: Vec<Step>,
    /// What the scheduler showed at the latest attempt that was not as approved.
    pub mismatches: Vec<Mismatch>,
    /// Changed fields that the scheduler does not show, which make a verification `partial`.
    pub unconfirmed: Vec<String>,
    /// Oldest first.
    pub timeline: Vec<ChangeEvent>,
    /// The actions that its state offers.
    pub actions: Vec<OfferedAction>,
}

/// One person's approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Approval {
    pub by: String,
    pub at: Timestamp,
}

/// The dangers that a change brings, and why its author takes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AcceptedDangers {
    pub reason: String,
    pub dangers: Vec<Diagnostic>,
}

/// How much of a live change the running scheduler confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Full,
    Partial,
    /// Written, not confirmed.
    None,
}

/// One step of an apply, or of undoing it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Step {
    pub title: String,
    /// The step takes the change back.
    pub undoes: bool,
    pub state: StepState,
    pub message: Option<String>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

/// How far a [`Step`] has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Pending,
    Running,
    Done,
    Failed,
    Skipped,
}

/// An entry of a change's timeline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangeEvent {
    pub at: Timestamp,
    /// Null for what the console did by itself.
    pub actor: Option<String>,
    pub kind: EventKind,
    pub version: u32,
    /// The comment, or what happened.
    pub text: String,
}

/// What a [`ChangeEvent`] records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Proposed,
    Edited,
    Commented,
    Approved,
    ChangesRequested,
    /// An approver has said when to apply it.
    Released,
    Overridden,
    Rejected,
    Withdrawn,
    Retried,
    RollBackRequested,
    Accepted,
    /// The cluster's address or policy changed, so that the approvals no longer suffice.
    ReviewReopened,
    /// It was merged with a newer revision.
    Rebased,
    /// It could not be.
    BaseMoved,
    ApplyStarted,
    Waiting,
    WentLive,
    /// The settling period is over.
    Settled,
    /// The scheduler lost it in the settling period.
    Unsettled,
    Expired,
    /// Its time is up, and it cannot be undone.
    ExpiryFailed,
    Failed,
    RolledBack,
    NeedsAttention,
}

/// Something that a person does to a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Approve,
    /// Send it back to its author.
    RequestChanges,
    /// Let a change go that waits for a person or for its schedule.
    Apply,
    /// Apply it in an emergency, whatever approvals or time it waits for.
    Override,
    Reject,
    /// Submit a new version.
    Edit,
    Withdraw,
    Comment,
    Retry,
    RollBack,
    /// Take a change that needs attention as live, as it is.
    Accept,
}

impl Action {
    pub fn needs_comment(self) -> bool {
        matches!(self, Self::RequestChanges | Self::Override)
    }
}

/// An action, and whether I may take it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OfferedAction {
    pub action: Action,
    /// Why I may not; null if I may.
    pub refusal: Option<String>,
}
