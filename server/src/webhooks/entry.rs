//! One `[webhooks.NAME]` of `queuewright.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use queuewright_schema::wire::{WebhookEvent, WebhookFormat};
use reqwest::Url;
use serde::Deserialize;

use crate::config::parse_url;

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
        let kept = read(&self.url_file, &self.url_env).await?;
        parse_url(kept.as_ref().or(self.url.as_ref()).map_or("", String::as_str))
    }

    pub async fn secret(&self) -> Result<Option<String>> {
        read(&self.secret_file, &self.secret_env).await
    }
}

async fn read(file: &Option<PathBuf>, variable: &Option<String>) -> Result<Option<String>> {
    let (text, source) = match (file, variable) {
        (Some(path), _) => {
            let source = path.display().to_string();
            (tokio::fs::read_to_string(path).await.with_context(|| format!("cannot read {source}"))?, source)
        }
        (_, Some(name)) => (std::env::var(name).unwrap_or_default(), format!("the variable {name}")),
        (None, None) => return Ok(None),
    };
    let text = text.trim_start_matches('\u{feff}').trim();
    ensure!(!text.is_empty(), "{source} is empty");
    Ok(Some(text.to_owned()))
}
