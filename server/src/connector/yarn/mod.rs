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
use super::Connector;
use crate::config::ClusterEntry;

/// With 5,000 queues, one update takes a ResourceManager 24 s and one look at its queues 13 s.
const APPLY_TIMEOUT: Duration = Duration::from_secs(120);
const POLLING: HealthSettings = HealthSettings { interval_seconds: 30, timeout_seconds: 60, retention_days: 90 };

pub fn connector(entry: &ClusterEntry, folder: &Path) -> anyhow::Result<Box<dyn Connector>> {
    ensure!(!entry.names_kubernetes(), "`namespace`, `kubeconfig`, `context` and `policy_group` are for YuniKorn");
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

fn same_meaning(one: &Document, other: &Document) -> bool {
    one == other
        || (one.unreadable().is_none()
            && other.unreadable().is_none()
            && queuewright_schema::diff(one, other).is_empty())
}

fn now_in_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
