//! The ResourceManager's REST API, 3.3 to 3.5, alone or as an HA pair.
//!
//! `scheduler-conf/validate` and `scheduler-conf/format` are never called: both change the live ResourceManager.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, ensure};
use queuewright_schema::{SchedulerKind, constraints::NodeFacts};
use reqwest::{Client, Method, RequestBuilder, StatusCode, Url, header};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::replies::{Info, Running};
use crate::{
    compute,
    config::{ClusterEntry, parse_url, read_secret},
    connector::{Fault, root_cause},
};

/// Even a busy ResourceManager tells its state at once, and one that hangs must not hold up its peer.
const STATE_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_QUOTE: usize = 600;

pub struct Rest {
    managers: Vec<Url>,
    client: Client,
    scheduler: SchedulerKind,
    user: Option<String>,
    password_file: Option<PathBuf>,
    password_env: Option<String>,
    kerberos: bool,
    last_active: AtomicUsize,
    /// Listing the queues is costly, so the ResourceManager then rests for as long as that took.
    rests_until: Mutex<Instant>,
    /// The site's settings change only with a restart.
    site: Mutex<Option<(Active, BTreeMap<String, String>)>>,
}

/// The ResourceManager that was found active.
#[derive(Clone, PartialEq)]
pub struct Active {
    index: usize,
    pub info: Info,
}

impl Rest {
    pub fn new(entry: &ClusterEntry) -> anyhow::Result<Self> {
        let managers: Vec<Url> =
            entry.url.iter().chain(&entry.urls).map(|url| parse_url(url)).collect::<Result<_, _>>().context("urls")?;
        ensure!(
            entry.password_file.is_none() || entry.password_env.is_none(),
            "give it `password_file` or `password_env`, not both"
        );
        let has_password = entry.password_file.is_some() || entry.password_env.is_some();
        ensure!(!has_password || entry.user.is_some(), "a password needs a `user`");
        ensure!(!has_password || !entry.kerberos, "give it a password or `kerberos`, not both");
        Ok(Self {
            client: crate::http::client(&managers, entry.ca_file.as_deref())?,
            managers,
            scheduler: entry.scheduler,
            user: entry.user.clone(),
            password_file: entry.password_file.clone(),
            password_env: entry.password_env.clone(),
            kerberos: entry.kerberos,
            last_active: AtomicUsize::new(0),
            rests_until: Mutex::new(Instant::now()),
            site: Mutex::default(),
        })
    }

    pub fn address(&self) -> String {
        (0..self.managers.len()).map(|index| self.name(index)).collect::<Vec<_>>().join(" and ")
    }

    pub fn name(&self, index: usize) -> &str {
        self.managers[index].as_str().trim_end_matches('/')
    }

    /// Knox serves the API at `…/resourcemanager/v1`, and nothing beside it.
    fn is_behind_knox(&self, index: usize) -> bool {
        self.name(index).ends_with("/resourcemanager")
    }

    async fn request(&self, method: Method, index: usize, path: &str) -> Result<RequestBuilder, Fault> {
        let request = self.client.request(method, format!("{}/{path}", self.name(index)));
        let request = request.header(header::ACCEPT, "application/json").header("X-XSRF-Header", "queuewright");
        if self.kerberos {
            let ticket = super::kerberos::authorization(self.user.clone(), &self.managers[index]).await?;
            return Ok(request.header(header::AUTHORIZATION, ticket));
        }
        let Some(user) = &self.user else { return Ok(request) };
        match read_secret(self.password_file.as_deref(), self.password_env.as_deref()).await {
            Ok(None) => Ok(request.query(&[("user.name", user)])),
            Ok(password) => Ok(request.basic_auth(user, password)),
            Err(error) => Err(Fault::Unavailable(format!("Cannot read the password: {error:#}."))),
        }
    }

    async fn api(&self, method: Method, index: usize, endpoint: &str) -> Result<RequestBuilder, Fault> {
        let root = if self.is_behind_knox(index) { "v1" } else { "ws/v1" };
        self.request(method, index, &format!("{root}/cluster/{endpoint}")).await
    }

    /// A request that got through but was not answered is `Uncertain`.
    async fn send(
        &self,
        index: usize,
        request: RequestBuilder,
        timeout: Duration,
    ) -> Result<(StatusCode, Vec<u8>), Fault> {
        let failed = |error: reqwest::Error| match (error.is_connect(), error.is_timeout()) {
            (true, _) => Fault::Unavailable(format!("Cannot reach {}: {}.", self.name(index), root_cause(&error))),
            (_, true) => {
                Fault::Uncertain(format!("{} did not answer within {} s.", self.name(index), timeout.as_secs()))
            }
            _ => Fault::Uncertain(format!("The reply of {} broke off: {}.", self.name(index), root_cause(&error))),
        };
        let response = request.timeout(timeout).send().await.map_err(failed)?;
        Ok((response.status(), response.bytes().await.map_err(failed)?.into()))
    }

    async fn fetch(&self, index: usize, endpoint: &str, timeout: Duration) -> Result<(StatusCode, Vec<u8>), Fault> {
        let reply = self.send(index, self.api(Method::GET, index, endpoint).await?, timeout).await;
        reply.map_err(|fault| Fault::Unavailable(fault.to_string()))
    }

    fn rejection(&self, index: usize, status: StatusCode, body: &[u8]) -> String {
        let advice = match status {
            // What comes with it may repeat the credentials.
            StatusCode::UNAUTHORIZED => {
                return format!("{} answered {status}. Check `user` and the password.", self.name(index));
            }
            StatusCode::FORBIDDEN => " `user` must be in the ResourceManager's `yarn.admin.acl`.",
            status if status.is_redirection() => " It is not the active ResourceManager, or wants a login.",
            _ => "",
        };
        format!("{} answered {status}.{advice} {}", self.name(index), reason(body)).trim_end().to_owned()
    }

    async fn parse<T: Send + 'static>(
        &self,
        index: usize,
        (status, body): (StatusCode, Vec<u8>),
        parse: impl FnOnce(&[u8]) -> Result<T, String> + Send + 'static,
    ) -> Result<T, Fault> {
        if !status.is_success() {
            return Err(Fault::Unavailable(self.rejection(index, status, &body)));
        }
        let parsed = compute(move || parse(&body)).await;
        parsed.map_err(|why| Fault::Unavailable(format!("{} did not answer as expected: {why}.", self.name(index))))
    }

    async fn state_of(&self, index: usize, timeout: Duration) -> Result<Info, Fault> {
        self.parse(index, self.fetch(index, "info", timeout.min(STATE_TIMEOUT)).await?, Info::parse).await
    }

    /// Each ResourceManager's own word on its state. A standby gives that itself.
    pub async fn survey(&self, timeout: Duration) -> Vec<Result<Info, Fault>> {
        let mut states = Vec::new();
        for index in 0..self.managers.len() {
            states.push(self.state_of(index, timeout).await);
        }
        states
    }

    pub fn only_active(&self, states: &[Result<Info, Fault>]) -> Result<Active, Fault> {
        let answers = states
            .iter()
            .enumerate()
            .filter_map(|(index, state)| Some(Active { index, info: state.as_ref().ok()?.clone() }));
        let active: Vec<_> = answers.filter(|answer| answer.info.is_active()).collect();
        // Two addresses of a gateway can lead to one ResourceManager.
        if let Some(first) = active.first().filter(|first| active.iter().all(|other| other.info == first.info)) {
            self.last_active.store(first.index, Ordering::Relaxed);
            return Ok(first.clone());
        }
        let each = states.iter().enumerate().map(|(index, state)| match state {
            Ok(info) => format!("{} is {}.", self.name(index), info.ha_state.to_lowercase()),
            Err(fault) => fault.to_string(),
        });
        let verdict = match (active.len(), states) {
            (0, [Err(_)]) => "",
            (0, _) => "No ResourceManager is active. ",
            _ => "More than one ResourceManager is active. ",
        };
        Err(Fault::Unavailable(format!("{verdict}{}", each.collect::<Vec<_>>().join(" "))))
    }

    pub async fn active(&self, timeout: Duration) -> Result<Active, Fault> {
        let index = self.last_active.load(Ordering::Relaxed);
        match self.state_of(index, timeout).await {
            Ok(info) if info.is_active() => Ok(Active { index, info }),
            state if self.managers.len() == 1 => self.only_active(&[state]),
            _ => self.only_active(&self.survey(timeout).await),
        }
    }

    pub async fn metrics(&self, active: &Active, timeout: Duration) -> Result<Value, Fault> {
        let reply = self.fetch(active.index, "metrics", timeout).await?;
        self.parse(active.index, reply, |body| Ok(json_of(body)?["clusterMetrics"].take())).await
    }

    pub async fn applications(&self, query: &str, timeout: Duration) -> Result<Value, Fault> {
        let active = self.active(timeout).await?;
        let reply = self.fetch(active.index, &format!("apps?{query}"), timeout).await?;
        self.parse(active.index, reply, |body| Ok(json_of(body)?["apps"]["app"].take())).await
    }

    pub async fn nodes(&self, timeout: Duration) -> Result<Vec<NodeFacts>, Fault> {
        let active = self.active(timeout).await?;
        let reply = self.fetch(active.index, super::nodes::ENDPOINT, timeout).await?;
        self.parse(active.index, reply, super::nodes::parse).await
    }

    pub async fn queues(&self, active: &Active, timeout: Duration) -> Result<Running, Fault> {
        let rested = *self.rests_until.lock().unwrap();
        tokio::time::sleep_until(rested).await;
        let (started, scheduler) = (Instant::now(), self.scheduler);
        let reply = self.fetch(active.index, "scheduler", timeout).await;
        *self.rests_until.lock().unwrap() = Instant::now() + started.elapsed();
        self.parse(active.index, reply?, move |body| Running::parse(scheduler, body)).await
    }

    /// The queues of whichever ResourceManager is active.
    pub async fn running(&self, timeout: Duration) -> Result<Running, Fault> {
        self.queues(&self.active(timeout).await?, timeout).await
    }

    /// Those settings of `yarn-site.xml` that verdicts rest on. Empty where they cannot be read, as behind Knox.
    pub async fn site(&self, active: &Active, timeout: Duration) -> Result<BTreeMap<String, String>, Fault> {
        let known = self.site.lock().unwrap().clone().filter(|(of, _)| of == active);
        if known.is_some() || self.is_behind_knox(active.index) {
            return Ok(known.map(|(_, site)| site).unwrap_or_default());
        }
        let reply = self.send(active.index, self.request(Method::GET, active.index, "conf").await?, timeout).await?;
        let site = self.parse(active.index, reply, super::replies::site).await.unwrap_or_default();
        *self.site.lock().unwrap() = Some((active.clone(), site.clone())).filter(|_| !site.is_empty());
        Ok(site)
    }

    /// The Capacity Scheduler's stored keys, or none if it reads a file instead.
    pub async fn stored_keys(&self, timeout: Duration) -> Result<Option<BTreeMap<String, String>>, Fault> {
        let index = self.active(timeout).await?.index;
        let reply = self.fetch(index, "scheduler-conf", timeout).await?;
        if reply.0 == StatusCode::BAD_REQUEST && reason(&reply.1).contains("mutable-conf") {
            return Ok(None);
        }
        self.parse(index, reply, super::replies::stored_keys).await.map(Some)
    }

    /// Sets and unsets keys in one refresh. `global-updates` takes any key, with none of the other parts' side effects.
    pub async fn update(&self, changes: &BTreeMap<String, Option<String>>, timeout: Duration) -> Result<(), Fault> {
        let entry = |(key, value): (&String, &Option<String>)| match value {
            Some(value) => json!({"key": key, "value": value}),
            None => json!({"key": key}),
        };
        let body = match changes.is_empty() {
            true => json!({}),
            false => json!({"global-updates": [{"entry": changes.iter().map(entry).collect::<Vec<_>>()}]}),
        };
        let index = self.active(timeout).await?.index;
        let (status, reply) =
            self.send(index, self.api(Method::PUT, index, "scheduler-conf").await?.json(&body), timeout).await?;
        match status {
            StatusCode::OK => Ok(()),
            StatusCode::BAD_REQUEST => Err(Fault::Refused(format!(
                "The ResourceManager refused the change: {}.",
                reason(&reply).trim_end_matches('.')
            ))),
            status if status.is_client_error() => Err(Fault::Refused(self.rejection(index, status, &reply))),
            status if status.is_redirection() => Err(Fault::Unavailable(self.rejection(index, status, &reply))),
            status => Err(Fault::Uncertain(self.rejection(index, status, &reply))),
        }
    }
}

pub fn json_of(body: &[u8]) -> Result<Value, String> {
    serde_json::from_slice(body).map_err(|error| error.to_string())
}

/// An error's text, which is plain or a `RemoteException`, whatever its content type says. A web page has none.
fn reason(body: &[u8]) -> String {
    let text = match json_of(body) {
        Ok(json) => json["RemoteException"]["message"].as_str().unwrap_or_default().to_owned(),
        Err(_) => String::from_utf8_lossy(body).into_owned(),
    };
    if text.trim_start().starts_with('<') { String::new() } else { text.trim().chars().take(LONGEST_QUOTE).collect() }
}
