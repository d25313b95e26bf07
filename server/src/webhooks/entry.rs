//! One `[webhooks.NAME]` of `queuewright.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use queuewright_schema::wire::{WebhookEvent, WebhookFormat};
use reqwest::Url;
use serde::Deserialize;

use crate::config::{parse_url, read_secret};

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WebhookEntry {
    #[serde(default)]
    pub format: WebhookFormat,
    url: Option<String>,
    /// Slack's addresses are secrets themselves.
    url_file: Option<PathBuf>,
    url_env: Option<String>,
    secret_file: Option<PathBuf>,
    secret_env: Option<String>,
    pub ca_file: Option<PathBuf>,
    /// All if left out.
    pub events: Option<Vec<WebhookEvent>>,
    pub clusters: Option<Vec<String>>,
    /// For how long a check has to fail before that is told.
    #[serde(default = "a_minute")]
    pub damping_seconds: u32,
}

fn a_minute() -> u32 {
    60
}

impl WebhookEntry {
    /// Checks the entry, and makes its paths start from `folder`.
    pub fn settle(&mut self, folder: &Path, is_cluster: impl Fn(&str) -> bool) -> Result<()> {
        let given = |keys: &[bool]| keys.iter().filter(|&&given| given).count();
        let urls = given(&[self.url.is_some(), self.url_file.is_some(), self.url_env.is_some()]);
        ensure!(urls == 1, "give it one of `url`, `url_file` and `url_env`");
        let secrets = given(&[self.secret_file.is_some(), self.secret_env.is_some()]);
        ensure!(
            secrets == 1 || secrets == 0 && self.format == WebhookFormat::Slack,
            "give it either a `secret_file` or a `secret_env` to sign with"
        );
        self.url.as_deref().map(parse_url).transpose().context("url")?;
        for cluster in self.clusters.iter().flatten() {
            ensure!(is_cluster(cluster), "there is no cluster named {cluster}");
        }
        for path in [&mut self.url_file, &mut self.secret_file, &mut self.ca_file].into_iter().flatten() {
            *path = folder.join(&path);
        }
        Ok(())
    }

    pub fn wants(&self, event: WebhookEvent, cluster: &str) -> bool {
        self.events.as_ref().is_none_or(|events| events.contains(&event))
            && self.clusters.as_ref().is_none_or(|clusters| clusters.iter().any(|name| name == cluster))
    }

    /// Read at each use, like the secret, so that either can be replaced without a restart.
    pub async fn url(&self) -> Result<Url> {
        let kept = read_secret(self.url_file.as_deref(), self.url_env.as_deref()).await?;
        parse_url(kept.as_ref().or(self.url.as_ref()).map_or("", |url| url.trim()))
    }

    pub async fn secret(&self) -> Result<Option<String>> {
        let secret = read_secret(self.secret_file.as_deref(), self.secret_env.as_deref()).await?;
        Ok(secret.map(|secret| secret.trim().to_owned()))
    }
}
