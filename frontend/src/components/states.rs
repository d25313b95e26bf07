//! The one map from each state to its word and tone.

use leptos::prelude::*;
use queuewright_schema::wire::{ChangeState, HealthStatus, Notice, NoticeLevel, Role, SyncState, Verification};

use crate::ui::{Badge, Banner, Prose, Tone};

pub fn change_state(state: ChangeState) -> (&'static str, Tone) {
    match state {
        ChangeState::Draft => ("Changes requested", Tone::Warning),
        ChangeState::InReview => ("In review", Tone::Info),
        ChangeState::Approved => ("Approved", Tone::Info),
        ChangeState::Applying => ("Applying", Tone::Info),
        ChangeState::Verifying => ("Verifying", Tone::Info),
        ChangeState::Live => ("Live", Tone::Success),
        ChangeState::Rejected => ("Rejected", Tone::Neutral),
        ChangeState::Withdrawn => ("Withdrawn", Tone::Neutral),
        ChangeState::NeedsRebase => ("Needs rebase", Tone::Warning),
        ChangeState::Waiting => ("Waiting", Tone::Info),
        ChangeState::Failed => ("Failed", Tone::Danger),
        ChangeState::RolledBack => ("Rolled back", Tone::Danger),
        ChangeState::NeedsAttention => ("Needs attention", Tone::Danger),
    }
}

#[component]
pub fn StateBadge(state: ChangeState) -> impl IntoView {
    let (word, tone) = change_state(state);
    view! { <Badge tone in_motion=state.is_in_motion()>{word}</Badge> }
}

#[component]
pub fn VerificationBadge(verification: Verification) -> impl IntoView {
    let (word, tone) = match verification {
        Verification::Full => ("Verified", Tone::Success),
        Verification::Partial => ("Partly verified", Tone::Success),
        Verification::None => ("Written, not confirmed", Tone::Neutral),
    };
    view! { <Badge tone>{word}</Badge> }
}

#[component]
pub fn SyncBadge(state: SyncState) -> impl IntoView {
    let (word, tone) = match state {
        SyncState::InSync => ("In sync", Tone::Success),
        SyncState::Drifted => ("Drifted", Tone::Warning),
        SyncState::Unknown => ("Sync unknown", Tone::Neutral),
    };
    view! { <Badge tone>{word}</Badge> }
}

pub fn health_status(status: HealthStatus) -> (&'static str, Tone) {
    match status {
        HealthStatus::Ok => ("Healthy", Tone::Success),
        HealthStatus::Failing => ("Failing", Tone::Danger),
        HealthStatus::Stale => ("Stale", Tone::Warning),
        HealthStatus::Unknown => ("Unknown", Tone::Neutral),
    }
}

#[component]
pub fn HealthBadge(status: HealthStatus) -> impl IntoView {
    let (word, tone) = health_status(status);
    view! { <Badge tone>{word}</Badge> }
}

pub const ROLES: [Role; 4] = [Role::Viewer, Role::Editor, Role::Approver, Role::Admin];

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Viewer => "viewer",
        Role::Editor => "editor",
        Role::Approver => "approver",
        Role::Admin => "admin",
    }
}

#[component]
pub fn Notices(notices: Vec<Notice>) -> impl IntoView {
    let banner = |notice: Notice| {
        let tone = match notice.level {
            NoticeLevel::Info => Tone::Info,
            NoticeLevel::Warning => Tone::Warning,
            NoticeLevel::Error => Tone::Danger,
        };
        view! { <Banner tone><Prose text=notice.message /></Banner> }
    };
    notices.into_iter().map(banner).collect_view()
}
