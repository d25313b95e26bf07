//! `queuewright.toml`: the only source of addresses, paths, commands and credentials.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use queuewright_schema::{Environment, SchedulerKind, Version, locks::Lock, wire::Policy};
use reqwest::Url;
use serde::Deserialize;

use crate::webhooks::WebhookEntry;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// Where people reach the console, if that is not where it listens.
    pub public_url: Option<String>,
    /// `/metrics` names clusters and checks even without a token.
    #[serde(default)]
    pub public_metrics: bool,
    pub oidc: Option<crate::accounts::sso::Settings>,
    #[serde(default)]
    pub clusters: BTreeMap<String, ClusterEntry>,
    #[serde(default)]
    pub webhooks: BTreeMap<String, WebhookEntry>,
}

/// One `[clusters.NAME]`. Each connector takes the keys that it needs.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClusterEntry {
    pub scheduler: SchedulerKind,
    /// Used where the scheduler does not tell.
    pub version: Option<Version>,
    approvals: Option<u8>,
    #[serde(default)]
    authors_may_approve: bool,
    #[serde(default)]
    observe_only: bool,
    #[serde(default)]
    emergency_override: bool,
    /// Besides those that the scheduler has locked by default.
    #[serde(default)]
    locked: Vec<Lock>,
    /// Lifts default locks.
    #[serde(default)]
    unlocked: Vec<Lock>,
    apply_timeout_seconds: Option<std::num::NonZeroU16>,

    pub file: Option<PathBuf>,
    pub reload: Option<String>,

    pub url: Option<String>,
    /// Trusted for the scheduler's address, in place of the system's authorities.
    pub ca_file: Option<PathBuf>,
    pub namespace: Option<String>,
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub policy_group: Option<String>,

    #[serde(default)]
    pub urls: Vec<String>,
    pub user: Option<String>,
    pub password_file: Option<PathBuf>,
    pub password_env: Option<String>,
    /// `user` is then the principal, if the keytab's first is not the one.
    #[serde(default)]
    pub kerberos: bool,
    #[serde(default)]
    pub files: Vec<FileTarget>,
}

/// Where one ResourceManager reads its queues.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a path, or a table with the commands `read` and `write`")]
pub enum FileTarget {
    Path(PathBuf),
    Commands(FileCommands),
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileCommands {
    /// Prints the file.
    pub read: String,
    /// Stores its standard input as the file.
    pub write: String,
}

impl ClusterEntry {
    pub fn policy(&self) -> Policy {
        Policy {
            approvals: self.approvals.unwrap_or(1).into(),
            authors_may_approve: self.authors_may_approve,
            observe_only: self.observe_only,
            emergency_override: self.emergency_override,
        }
    }

    pub fn locks(&self) -> Vec<Lock> {
        let defaults = self.scheduler.scheduler().settings().into_iter().flat_map(|guide| guide.locked);
        let defaults = defaults.map(|&key| Lock::from(key.to_owned())).filter(|lock| !self.unlocked.contains(lock));
        defaults.chain(self.locked.iter().cloned()).collect()
    }

    /// What to judge by until a scheduler tells more.
    pub fn assumed_environment(&self) -> Environment {
        Environment::new(self.version.unwrap_or_else(|| self.scheduler.newest_version()))
    }

    pub fn names_kubernetes(&self) -> bool {
        self.kubeconfig.is_some()
            || [&self.namespace, &self.context, &self.policy_group].into_iter().any(Option::is_some)
    }

    /// How long one step of an apply may take, where the entry says.
    pub fn apply_timeout(&self) -> Option<Duration> {
        self.apply_timeout_seconds.map(|seconds| Duration::from_secs(seconds.get().into()))
    }
}

impl Config {
    /// Relative paths are taken from `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        // The parser's own report quotes the line, which may hold a secret and is shown in the browser.
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow::anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        if let Some(url) = &mut config.public_url {
            *url = public_url(url).context("public_url")?;
        }
        if let Some(oidc) = &mut config.oidc {
            ensure!(config.public_url.is_some(), "[oidc] needs `public_url`, to which the provider sends people back");
            oidc.complete(folder).context("oidc")?;
            for name in oidc.cluster_roles.keys() {
                ensure!(config.clusters.contains_key(name), "oidc.cluster_roles: there is no cluster named {name}");
            }
        }
        for (name, entry) in &mut config.clusters {
            let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            ensure!(
                plain && name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphanumeric()),
                "`{name}` cannot be a cluster's name: use up to 64 letters, digits, `-`, `_` and `.`, beginning with a letter or a digit"
            );
            for lock in entry.locked.iter().chain(&entry.unlocked) {
                ensure!(
                    lock.names_a_field(entry.scheduler),
                    "cluster {name}: the lock `{lock}` names no field or setting"
                );
            }
            let files = entry.files.iter_mut().filter_map(|target| match target {
                FileTarget::Path(path) => Some(path),
                FileTarget::Commands(_) => None,
            });
            let others = [&mut entry.file, &mut entry.kubeconfig, &mut entry.ca_file, &mut entry.password_file];
            for path in others.into_iter().flatten().chain(files) {
                *path = folder.join(&path);
            }
        }
        for (name, entry) in &mut config.webhooks {
            entry
                .settle(folder, |cluster| config.clusters.contains_key(cluster))
                .with_context(|| format!("webhook {name}"))?;
        }
        Ok(config)
    }
}

/// Without a slash at its end. The path goes into pages and cookies as it is.
fn public_url(text: &str) -> Result<String> {
    let url = parse_url(text)?;
    let plain = url.path().chars().all(|c| c.is_ascii_alphanumeric() || "-_.~/".contains(c));
    ensure!(
        plain && !url.path().contains("//") && url.query().is_none() && url.fragment().is_none(),
        "its path takes letters, digits, `-`, `_`, `.`, `~` and single slashes, and nothing may follow it"
    );
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

/// Addresses are shown and stored, so they must not hold credentials.
pub fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.context("an address begins with http:// or https:// and a host")?;
    ensure!(url.username().is_empty() && url.password().is_none(), "an address cannot hold a name or a password");
    Ok(url)
}

/// The secret in `file`, or else in `variable`; null if neither is given. Read it at each use, so that it can be rotated.
///
/// Spaces stay, since a password may begin or end with one.
pub async fn read_secret(file: Option<&Path>, variable: Option<&str>) -> Result<Option<String>> {
    let (text, source) = match (file, variable) {
        (Some(path), _) => {
            let source = path.display().to_string();
            (tokio::fs::read_to_string(path).await.with_context(|| format!("cannot read {source}"))?, source)
        }
        (None, Some(name)) => {
            let source = format!("the variable {name}");
            // The error for a value that is not UTF-8 would quote it.
            (std::env::var(name).ok().with_context(|| format!("{source} is not set"))?, source)
        }
        (None, None) => return Ok(None),
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    ensure!(!text.trim().is_empty(), "{source} is empty");
    Ok(Some(text.to_owned()))
}
