//! Reads and writes YuniKorn's ConfigMaps, with no more rights than `get`, `create` and `patch` on their names.

use std::{path::PathBuf, sync::Mutex, time::Duration};

use anyhow::{Context, ensure};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{
    Api, Client, Config,
    api::{Patch, PatchParams},
    config::{KubeConfigOptions, Kubeconfig, KubeconfigError},
};
use serde_json::json;

use super::maps::{CONFIGS, DEFAULTS, Maps, Slots};
use crate::{
    compute,
    config::ClusterEntry,
    connector::{Fault, root_cause},
};

const FIELD_MANAGER: &str = "queuewright";

pub struct Kubernetes {
    pub namespace: String,
    kubeconfig: Option<PathBuf>,
    context: Option<String>,
    timeout: Duration,
    /// Kept only while it works, so that renewed credentials are picked up.
    client: Mutex<Option<Client>>,
}

impl Kubernetes {
    pub fn new(entry: &ClusterEntry, timeout: Duration) -> anyhow::Result<Self> {
        let namespace = entry.namespace.clone().context("give it the `namespace` that YuniKorn runs in")?;
        let is_label = namespace.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        ensure!(is_label && !namespace.is_empty(), "`{namespace}` is not the name of a namespace");
        ensure!(entry.context.is_none() || entry.kubeconfig.is_some(), "a `context` needs a `kubeconfig`");
        Ok(Self {
            namespace,
            kubeconfig: entry.kubeconfig.clone(),
            context: entry.context.clone(),
            timeout,
            client: Mutex::default(),
        })
    }

    /// Which Kubernetes cluster this is, in words.
    pub fn route(&self) -> String {
        match (&self.kubeconfig, &self.context) {
            (None, _) => "in this cluster".to_owned(),
            (Some(path), None) => format!("by {}", path.display()),
            (Some(path), Some(context)) => format!("by context {context} of {}", path.display()),
        }
    }

    async fn config(&self) -> Result<Config, String> {
        let Some(path) = &self.kubeconfig else {
            return Config::incluster().map_err(|_| {
                "The console does not run in a pod, so the cluster's entry needs a `kubeconfig`.".to_owned()
            });
        };
        let unusable = |error| match error {
            // The parser's message quotes the file, which holds credentials.
            KubeconfigError::Parse(_) => format!("{} is not a valid kubeconfig.", path.display()),
            error => format!("Cannot use {}: {}.", path.display(), root_cause(&error)),
        };
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Config::from_custom_kubeconfig(Kubeconfig::read_from(path).map_err(unusable)?, &options).await.map_err(unusable)
    }

    async fn connect(&self) -> Result<Client, String> {
        let mut config = self.config().await?;
        config.default_retry = false;
        // This may run a credential plugin, whose output is not for showing.
        compute(move || Client::try_from(config)).await.map_err(|error| match error {
            kube::Error::Auth(_) => "The kubeconfig's credentials could not be obtained.".to_owned(),
            error => format!("Cannot set up the connection to Kubernetes: {}.", root_cause(&error)),
        })
    }

    /// The outer error is for a call that was never made. The inner is null for one that timed out.
    async fn call<T, F>(
        &self,
        request: impl FnOnce(Api<ConfigMap>) -> F,
    ) -> Result<Result<T, Option<kube::Error>>, Fault>
    where
        F: Future<Output = kube::Result<T>>,
    {
        let kept = self.client.lock().unwrap().take();
        let client = match kept {
            Some(client) => client,
            None => tokio::time::timeout(self.timeout, self.connect())
                .await
                .unwrap_or_else(|_| Err("Obtaining the kubeconfig's credentials took too long.".to_owned()))
                .map_err(Fault::Unavailable)?,
        };
        let result =
            tokio::time::timeout(self.timeout, request(Api::namespaced(client.clone(), &self.namespace))).await;
        let result = result.map_or(Err(None), |result| result.map_err(Some));
        *self.client.lock().unwrap() = result.is_ok().then_some(client);
        Ok(result)
    }

    fn explain(&self, error: Option<kube::Error>) -> String {
        match error {
            None => format!("The Kubernetes API did not answer within {} s.", self.timeout.as_secs()),
            // A proxy's message may repeat the credentials.
            Some(kube::Error::Api(status)) if status.code == 401 => "The Kubernetes API answered 401.".to_owned(),
            Some(kube::Error::Api(status)) => {
                format!("The Kubernetes API answered {}: {}.", status.code, status.message)
            }
            Some(kube::Error::Auth(_)) => "The kubeconfig's credentials could not be renewed.".to_owned(),
            Some(error) => format!("Cannot reach the Kubernetes API: {}.", root_cause(&error)),
        }
    }

    pub async fn read(&self) -> Result<Maps, Fault> {
        let both = async |api: Api<ConfigMap>| tokio::try_join!(api.get_opt(DEFAULTS), api.get_opt(CONFIGS));
        let (defaults, configs) = self.call(both).await?.map_err(|error| Fault::Unavailable(self.explain(error)))?;
        Ok(Maps { defaults, configs })
    }

    /// A dry run takes the same rights as a write, `create` too if the map is not there yet.
    pub async fn rehearse_write(&self) -> Result<(), Fault> {
        let patch = Patch::Apply(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": CONFIGS}}));
        let params = PatchParams::apply(FIELD_MANAGER).dry_run();
        let outcome = self.call(|api| async move { api.patch(CONFIGS, &params, &patch).await }).await?;
        outcome.map(drop).map_err(|error| Fault::Refused(self.explain(error)))
    }

    /// Sets the console's keys, provided that `yunikorn-configs` is still as in `seen`.
    pub async fn write(&self, seen: &Maps, key: &str, slots: &Slots) -> Result<(), Fault> {
        let patch = match &seen.configs {
            // Unlike an apply, a merge patch can remove a key that someone else wrote, and does not revive a deleted map.
            Some(configs) => {
                let mut patch = slots.merge_patch(key, &seen.settings());
                patch["metadata"] = json!({"resourceVersion": configs.metadata.resource_version});
                Patch::Merge(patch)
            }
            // Without `force`, this is a conflict if someone else has just stored the key.
            None => {
                let mut map = seen.with(key, slots).configs.unwrap_or_default();
                map.metadata.name = Some(CONFIGS.to_owned());
                Patch::Apply(json!(map))
            }
        };
        let params = PatchParams::apply(FIELD_MANAGER);
        let Err(error) = self.call(|api| async move { api.patch(CONFIGS, &params, &patch).await }).await? else {
            return Ok(());
        };
        let code = match &error {
            Some(kube::Error::Api(status)) => status.code,
            _ => 0,
        };
        Err(match code {
            401 | 404 | 409 | 429 => Fault::Unavailable(self.explain(error)),
            400..500 => Fault::Refused(self.explain(error)),
            _ => Fault::Uncertain(self.explain(error)),
        })
    }
}
