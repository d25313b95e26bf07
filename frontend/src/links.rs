//! Every address within the console.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{query_signal_with_options, use_navigate},
    location::Url,
};
use queuewright_schema::wire::{Change, ChangeId, RevisionId};

/// The path under which a proxy serves the console, which the server writes into the page. Mostly empty.
pub fn prefix() -> &'static str {
    static PREFIX: LazyLock<String> = LazyLock::new(|| {
        document().document_element().and_then(|page| page.get_attribute("data-prefix")).unwrap_or_default()
    });
    &PREFIX
}

/// Every address is made here, from a path that begins with a slash.
pub fn page(path: &str) -> String {
    format!("{}{path}", prefix())
}

/// What follows `/clusters/` in a path: the cluster at 0, its section at 1, and what is in that at 2.
pub fn cluster_part(path: &str, index: usize) -> Option<String> {
    Some(Url::unescape(path.strip_prefix(&page("/clusters/"))?.split('/').nth(index)?))
}

pub fn overview() -> String {
    page("/")
}

pub fn add_cluster() -> String {
    page("/add-cluster")
}

pub fn account() -> String {
    page("/account")
}

pub fn users() -> String {
    page("/users")
}

pub fn webhooks() -> String {
    page("/webhooks")
}

pub fn audit() -> String {
    page("/audit")
}

/// The pages of a cluster, as the last part of their address and their title.
pub const SECTIONS: &[(&str, &str)] = &[
    ("queues", "Queues"),
    ("placement", "Placement"),
    ("changes", "Changes"),
    ("history", "History"),
    ("health", "Health"),
    ("settings", "Settings"),
];

pub fn encode(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

pub fn section(cluster: &str, section: &str) -> String {
    page(&format!("/clusters/{}/{section}", encode(cluster)))
}

pub fn queues(cluster: &str) -> String {
    section(cluster, "queues")
}

/// How the scheduler's settings, whose path is empty, stand in an address.
pub const SETTINGS_NODE: &str = "settings";

pub fn queue(cluster: &str, path: &str) -> String {
    format!("{}?queue={}", queues(cluster), encode(if path.is_empty() { SETTINGS_NODE } else { path }))
}

/// A change of nothing but one constraint is edited in that constraint's form.
pub fn edit_change(change: &Change) -> String {
    let editor = if change.only_constraints() && change.differences.len() == 1 { constraints } else { queues };
    format!("{}?change={}", editor(&change.summary.cluster), change.summary.id)
}

pub fn propose_revision(cluster: &str, revision: RevisionId) -> String {
    format!("{}?from={revision}", queues(cluster))
}

pub fn convert(source: &str, target: &str) -> String {
    format!("{}?convert={}", queues(target), encode(source))
}

pub fn change(cluster: &str, change: ChangeId) -> String {
    format!("{}/{change}", section(cluster, "changes"))
}

pub fn revision(cluster: &str, revision: RevisionId) -> String {
    format!("{}/{revision}", section(cluster, "history"))
}

pub fn constraints(cluster: &str) -> String {
    section(cluster, "placement/constraints")
}

pub fn health(cluster: &str) -> String {
    section(cluster, "health")
}

pub fn drift(cluster: &str) -> String {
    section(cluster, "drift")
}

/// Addresses have the prefix already, and the router would add it again.
fn as_given() -> NavigateOptions {
    NavigateOptions { resolve: false, ..NavigateOptions::default() }
}

/// Goes to an address. Unlike the router's own function, it can be copied into event handlers.
pub fn navigator() -> Callback<String> {
    navigating(false)
}

/// As [`navigator`], but the page that is left does not stay in the browser's history.
pub fn redirector() -> Callback<String> {
    navigating(true)
}

fn navigating(replace: bool) -> Callback<String> {
    let navigate = StoredValue::new_local(use_navigate());
    Callback::new(move |address: String| {
        navigate.with_value(|navigate| navigate(&address, NavigateOptions { replace, ..as_given() }))
    })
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
        let options = NavigateOptions { replace: true, scroll: false, ..as_given() };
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
