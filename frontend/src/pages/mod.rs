//! One module for each page. A page fetches its data and arranges components.

mod account;
mod add_cluster;
mod audit;
mod change;
mod changes;
mod constraints;
mod drift;
mod health;
mod history;
mod overview;
mod placement;
mod queues;
mod revision;
mod settings;
mod sign_in;
mod single_sign_on;
mod users;
mod webhooks;

use leptos::prelude::*;

pub use self::{
    account::AccountPage,
    add_cluster::AddClusterPage,
    audit::AuditPage,
    change::ChangePage,
    changes::ChangesPage,
    constraints::ConstraintsPage,
    drift::DriftPage,
    health::HealthPage,
    history::HistoryPage,
    overview::OverviewPage,
    placement::PlacementPage,
    queues::QueuesPage,
    revision::RevisionPage,
    settings::SettingsPage,
    sign_in::{SignInPage, WelcomePage},
    single_sign_on::SignedInPage,
    users::UsersPage,
    webhooks::WebhooksPage,
};

/// The change or revision in the address. One that is no number becomes 0, which the server does not know.
fn id_in_address() -> i64 {
    leptos_router::hooks::use_params_map().read_untracked().get("id").and_then(|id| id.parse().ok()).unwrap_or(0)
}
