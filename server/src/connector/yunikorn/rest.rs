//! YuniKorn's REST API, 1.5 to 1.9 (core's `pkg/webservice/dao`). Empty and zero fields are mostly left out of replies.

use std::{collections::BTreeMap, path::Path, time::Duration};

use queuewright_schema::{Resources, wire::Timestamp};
use reqwest::{Client, RequestBuilder, StatusCode, Url, header};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::nodes::Node;
use crate::{
    compute,
    connector::{Fault, root_cause},
};

pub struct Rest {
    base: Url,
    client: Client,
}

#[derive(Debug, thiserror::Error)]
pub enum RestError {
    #[error("The scheduler did not answer within {} s.", .0.as_secs())]
    TimedOut(Duration),
    #[error("{0}")]
    Other(String),
}

impl From<RestError> for Fault {
    fn from(error: RestError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// The last file that the scheduler accepted.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Loaded {
    /// Absent until the shim has registered.
    pub checksum: Option<String>,
    /// Every other key of the ConfigMaps.
    #[serde(default)]
    pub extra: BTreeMap<String, String>,
}

/// The scheduler's process.
pub struct Process {
    /// As the build names it, which may be empty or `latest`.
    pub version: Option<String>,
    pub started_at: Option<Timestamp>,
}

impl Process {
    /// Reads the reply to `clusters`.
    pub fn of(clusters: &serde_json::Value) -> Self {
        Self {
            version: clusters[0]["rmBuildInformation"][0]["buildVersion"].as_str().map(str::to_owned),
            started_at: clusters[0]["startTime"]
                .as_i64()
                .and_then(|nanos| Timestamp::from_millisecond(nanos / 1_000_000).ok()),
        }
    }
}

#[derive(Deserialize)]
pub struct Verdict {
    pub allowed: bool,
    #[serde(default)]
    pub reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Partition {
    pub name: String,
    pub capacity: Capacity,
    pub total_nodes: u32,
    pub applications: BTreeMap<String, u32>,
    pub node_sorting_policy: BTreeMap<String, serde_json::Value>,
    pub preemption_enabled: Option<bool>,
    pub quota_preemption_enabled: Option<bool>,
    /// Parents before their children, and siblings by name.
    #[serde(skip)]
    pub queues: Vec<Queue>,
    /// Null before 1.6.
    #[serde(skip)]
    pub rules: Option<Vec<Rule>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capacity {
    pub capacity: Resources,
    pub used_capacity: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Queue {
    pub queuename: String,
    pub status: String,
    pub is_leaf: bool,
    pub is_managed: bool,
    pub max_resource: Resources,
    pub guaranteed_resource: Resources,
    pub allocated_resource: Resources,
    pub pending_resource: Resources,
    pub max_running_apps: u64,
    pub running_apps: u32,
    pub properties: BTreeMap<String, String>,
    pub template: Option<Template>,
    // The values in effect, from 1.7.
    pub sorting_policy: Option<String>,
    pub priority_sorting: bool,
    pub priority_offset: i32,
    pub is_priority_fence: bool,
    pub preemption_enabled: bool,
    pub is_preemption_fence: bool,
    pub preemption_delay: Option<String>,
    pub quota_preemption_delay: Option<String>,
    /// Unparsed, because 64 levels of queues are more than the JSON parser nests.
    children: Option<Vec<Box<RawValue>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Template {
    pub max_applications: u64,
    pub max_resource: Resources,
    pub guaranteed_resource: Resources,
    pub properties: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rule {
    pub name: String,
    pub parameters: BTreeMap<String, String>,
    pub parent_rule: Option<Box<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct HealthReport {
    pub health_checks: Vec<HealthCheck>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct HealthCheck {
    pub name: String,
    pub succeeded: bool,
    pub description: String,
    pub diagnosis_message: String,
}

impl Rest {
    pub fn new(base: Url, ca_file: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self { client: crate::http::client(std::slice::from_ref(&base), ca_file)?, base })
    }

    pub fn address(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP address has a path").pop_if_empty().extend(["ws", "v1"]).extend(path);
        url
    }

    /// Null for 404.
    async fn send<T: Send + 'static>(
        &self,
        request: RequestBuilder,
        timeout: Duration,
        parse: fn(&[u8]) -> serde_json::Result<T>,
    ) -> Result<Option<T>, RestError> {
        let failed = |error: reqwest::Error| match error.is_timeout() {
            true => RestError::TimedOut(timeout),
            false => {
                RestError::Other(format!("Cannot reach the scheduler at {}: {}.", self.address(), root_cause(&error)))
            }
        };
        // `config` answers in YAML unless this header is exactly so.
        let response =
            request.header(header::ACCEPT, "application/json").timeout(timeout).send().await.map_err(failed)?;
        let url = response.url().clone();
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status if !status.is_success() => return Err(RestError::Other(format!("{url} answered {status}."))),
            _ => {}
        }
        let body = response.bytes().await.map_err(failed)?;
        let parsed = compute(move || parse(&body)).await;
        parsed.map(Some).map_err(|error| RestError::Other(format!("{url} did not answer as YuniKorn does: {error}.")))
    }

    pub(super) async fn get<T: DeserializeOwned + Send + 'static>(
        &self,
        path: &[&str],
        timeout: Duration,
    ) -> Result<Option<T>, RestError> {
        self.send(self.client.get(self.url(path)), timeout, |body| serde_json::from_slice(body)).await
    }

    fn found<T>(&self, reply: Option<T>) -> Result<T, RestError> {
        reply.ok_or_else(|| RestError::Other(format!("{} answered 404. Is it YuniKorn's REST API?", self.address())))
    }

    pub async fn loaded(&self, timeout: Duration) -> Result<Loaded, RestError> {
        self.found(self.get(&["config"], timeout).await?)
    }

    pub async fn validate(&self, text: &str, timeout: Duration) -> Result<Verdict, RestError> {
        let request = self.client.post(self.url(&["validate-conf"])).body(text.to_owned());
        self.found(self.send(request, timeout, |body| serde_json::from_slice(body)).await?)
    }

    pub async fn process(&self, timeout: Duration) -> Result<Process, RestError> {
        Ok(Process::of(&self.get(&["clusters"], timeout).await?.unwrap_or_default()))
    }

    /// Null if no check has run yet.
    pub async fn health(&self, timeout: Duration) -> Result<Option<HealthReport>, RestError> {
        self.get(&["scheduler", "healthcheck"], timeout).await
    }

    /// Kubernetes' nodes all belong to the default partition.
    pub async fn nodes(&self, timeout: Duration) -> Result<Vec<Node>, RestError> {
        let nodes: Option<Vec<Node>> = self.found(self.get(&["partition", "default", "nodes"], timeout).await?)?;
        Ok(nodes.unwrap_or_default())
    }

    /// Each with its queues and rules.
    pub async fn partitions(&self, timeout: Duration) -> Result<Vec<Partition>, RestError> {
        let partitions: Option<Vec<Partition>> = self.found(self.get(&["partitions"], timeout).await?)?;
        let mut partitions = partitions.unwrap_or_default();
        partitions.sort_by(|a, b| a.name.cmp(&b.name));
        for partition in &mut partitions {
            let queues = self.client.get(self.url(&["partition", &partition.name, "queues"]));
            partition.queues = self.send(queues, timeout, flatten).await?.unwrap_or_default();
            partition.rules = self.get(&["partition", &partition.name, "placementrules"], timeout).await?;
        }
        Ok(partitions)
    }
}

pub fn flatten(root: &[u8]) -> serde_json::Result<Vec<Queue>> {
    let (mut queues, mut pending) = (Vec::new(), vec![serde_json::from_slice::<Queue>(root)?]);
    while let Some(mut queue) = pending.pop() {
        let first_child = pending.len();
        for child in queue.children.take().unwrap_or_default() {
            pending.push(serde_json::from_str(child.get())?);
        }
        pending[first_child..].sort_by(|a, b| b.queuename.cmp(&a.queuename));
        queues.push(queue);
    }
    Ok(queues)
}
