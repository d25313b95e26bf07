//! Every address within the console.

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{query_signal_with_options, use_navigate},
};
use queuewright_schema::wire::{ChangeId, RevisionId};

pub const OVERVIEW: &str = "/";
pub const ADD_CLUSTER: &str = "/add-cluster";
pub const ACCOUNT: &str = "/account";
pub const USERS: &str = "/users";
pub const AUDIT: &str = "/audit";

/// The pages of a cluster, as the last part of their address and their title.
pub const SECTIONS: &[(&str, &str)] = &[
    ("queues", "Queues"),
    ("changes", "Changes"),
    ("history", "History"),
    ("health", "Health"),
    ("settings", "Settings"),
];

pub fn encode(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

pub fn section(cluster: &str, section: &str) -> String {
    format!("/clusters/{}/{section}", encode(cluster))
}

pub fn queues(cluster: &str) -> String {
    section(cluster, "queues")
}

/// How the scheduler's settings, whose path is empty, stand in an address.
pub const SETTINGS_NODE: &str = "settings";

pub fn queue(cluster: &str, path: &str) -> String {
    format!("{}?queue={}", queues(cluster), encode(if path.is_empty() { SETTINGS_NODE } else { path }))
}

pub fn edit_change(cluster: &str, change: ChangeId) -> String {
    format!("{}?change={change}", queues(cluster))
}

pub fn propose_revision(cluster: &str, revision: RevisionId) -> String {
    format!("{}?from={revision}", queues(cluster))
}

pub fn change(cluster: &str, change: ChangeId) -> String {
    format!("{}/{change}", section(cluster, "changes"))
}

pub fn revision(cluster: &str, revision: RevisionId) -> String {
    format!("{}/{revision}", section(cluster, "history"))
}

pub fn health(cluster: &str) -> String {
    section(cluster, "health")
}

pub fn drift(cluster: &str) -> String {
    section(cluster, "drift")
}

/// Goes to an address. Unlike the router's own function, it can be copied into event handlers.
pub fn navigator() -> Callback<String> {
    let navigate = StoredValue::new_local(use_navigate());
    Callback::new(move |address: String| navigate.with_value(|navigate| navigate(&address, NavigateOptions::default())))
}

/// One parameter of the address, as a value that can be read and set.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// Runs ahead of the address, which follows a frame later.
    value: RwSignal<Option<String>>,
    write: SignalSetter<Option<String>>,
}

impl Parameter {
    pub fn new(name: &'static str) -> Self {
        // In place: moving through a tree should not fill the browser's history.
        let options = NavigateOptions { replace: true, scroll: false, ..NavigateOptions::default() };
        let (address, write) = query_signal_with_options::<String>(name, options);
        let value = RwSignal::new(address.get_untracked());
        Effect::watch(move || address.get(), move |given, _, _| value.set(given.clone()), false);
        Self { value, write }
    }

    pub fn get(self) -> Option<String> {
        self.value.get()
    }

    pub fn or(self, default: &'static str) -> Memo<String> {
        Memo::new(move |_| self.get().unwrap_or_else(|| default.to_owned()))
    }

    pub fn set(self, value: Option<String>) {
        self.write.set(value.clone());
        self.value.set(value);
    }
}
