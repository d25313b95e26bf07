//! YARN's ResourceManager, with the Capacity Scheduler or the Fair Scheduler.

mod applications;
mod capacity;
mod compare;
mod fair;
mod files;
mod health;
mod kerberos;
mod nodes;
mod replies;
mod rest;
#[cfg(test)]
mod tests;

use std::{path::Path, time::Duration};

use anyhow::ensure;
use queuewright_schema::{
    Document, SchedulerKind,
    wire::{HealthSettings, Target},
};

use self::{files::Files, health::Watch, rest::Rest};
use super::{Connector, Fault, Progress};
use crate::config::ClusterEntry;

/// With 5,000 queues, one update takes a ResourceManager 24 s and one look at its queues 13 s.
const APPLY_TIMEOUT: Duration = Duration::from_secs(120);
const POLLING: HealthSettings = HealthSettings { interval_seconds: 30, timeout_seconds: 60, retention_days: 90 };

pub fn connector(entry: &ClusterEntry, folder: &Path) -> anyhow::Result<Box<dyn Connector>> {
    let for_kubernetes = [&entry.namespace, &entry.context, &entry.policy_group].into_iter().any(Option::is_some);
    ensure!(
        !for_kubernetes && entry.kubeconfig.is_none(),
        "`namespace`, `kubeconfig`, `context` and `policy_group` are for YuniKorn"
    );
    let timeout = entry.apply_timeout().unwrap_or(APPLY_TIMEOUT);
    let yarn =
        Yarn { rest: Rest::new(entry)?, files: Files::new(entry, folder, timeout)?, watch: Watch::default(), timeout };
    if entry.scheduler == SchedulerKind::Capacity {
        return Ok(Box::new(capacity::Capacity::new(yarn)));
    }
    ensure!(!yarn.files.is_empty(), "the Fair Scheduler has no API for its queues, so it also needs `file` or `files`");
    Ok(Box::new(fair::Fair(yarn)))
}

/// What the two connectors share.
struct Yarn {
    rest: Rest,
    files: Files,
    watch: Watch,
    timeout: Duration,
}

impl Yarn {
    fn target(&self) -> Target {
        let (kind, address) = match self.files.is_empty() {
            true => ("ResourceManager", self.rest.address()),
            false => ("File", format!("{}, for {}", self.files.address(), self.rest.address())),
        };
        Target { kind: kind.to_owned(), address, confirms: true }
    }
}

fn done(message: impl Into<String>) -> Result<Progress, Fault> {
    Ok(Progress::Done(message.into()))
}

fn same_meaning(one: &Document, other: &Document) -> bool {
    one == other
        || (one.unreadable().is_none()
            && other.unreadable().is_none()
            && queuewright_schema::diff(one, other).is_empty())
}

fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A path, then those of the queues above it.
fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0))
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn now_in_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
