//! The `[oidc]` table of `queuewright.toml`.

use std::{
    collections::BTreeMap,
    num::NonZeroU16,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use queuewright_schema::wire::Role;
use reqwest::Url;
use serde::Deserialize;

use crate::config::{parse_url, read_secret};

/// By the name of a group.
type Roles = BTreeMap<String, Role>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub issuer: String,
    pub client_id: String,
    client_secret_file: Option<PathBuf>,
    client_secret_env: Option<String>,
    pub ca_file: Option<PathBuf>,
    label: Option<String>,
    pub scopes: Option<Vec<String>>,
    name_claim: Option<String>,
    groups_claim: Option<String>,
    session_hours: Option<NonZeroU16>,
    /// For someone in none of the groups. Without it, they cannot sign in.
    default_role: Option<Role>,
    #[serde(default)]
    roles: Roles,
    /// By the name of a cluster.
    #[serde(default)]
    pub cluster_roles: BTreeMap<String, Roles>,
}

impl Settings {
    /// Checks what was read, and makes paths start from `folder`.
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        protected(&self.issuer).context("issuer")?;
        ensure!(
            self.client_secret_file.is_none() || self.client_secret_env.is_none(),
            "give either `client_secret_file` or `client_secret_env`"
        );
        ensure!(
            self.default_role.is_some() || self.maps_roles(),
            "nobody could sign in: give a `default_role`, or map groups to roles under [oidc.roles]"
        );
        for path in [&mut self.client_secret_file, &mut self.ca_file].into_iter().flatten() {
            *path = folder.join(&path);
        }
        Ok(())
    }

    /// Null for a public client.
    pub async fn client_secret(&self) -> Result<Option<String>> {
        let secret = read_secret(self.client_secret_file.as_deref(), self.client_secret_env.as_deref()).await?;
        Ok(secret.map(|secret| secret.trim().to_owned()))
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or("single sign-on")
    }

    /// The first that holds a usable name is taken.
    pub fn name_claims(&self) -> Vec<&str> {
        self.name_claim.as_deref().map_or_else(|| vec!["preferred_username", "email"], |claim| vec![claim])
    }

    pub fn groups_claim(&self) -> &str {
        self.groups_claim.as_deref().unwrap_or("groups")
    }

    /// Short, because groups are learnt only at sign-in.
    pub fn session(&self) -> SignedDuration {
        SignedDuration::from_hours(self.session_hours.map_or(12, NonZeroU16::get).into())
    }

    /// If not, admins give roles in the browser.
    pub fn maps_roles(&self) -> bool {
        !self.roles.is_empty() || !self.cluster_roles.is_empty()
    }

    /// Null for someone who has no business here.
    pub fn role(&self, groups: &[String]) -> Option<Role> {
        let on_some_cluster = self.cluster_roles.values().any(|roles| highest(roles, groups).is_some());
        highest(&self.roles, groups).or(self.default_role).or(on_some_cluster.then_some(Role::Viewer))
    }
}

pub fn highest(roles: &Roles, groups: &[String]) -> Option<Role> {
    groups.iter().filter_map(|group| roles.get(group)).max().copied()
}

/// An address that secrets may be sent to.
pub fn protected(address: &str) -> Result<Url> {
    let url = parse_url(address)?;
    let on_this_host = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    ensure!(url.scheme() == "https" || on_this_host, "{address} must begin with https://, unless it is on this host");
    Ok(url)
}
