//! A sample of the running applications. The list of all has no paging and holds every pod, so a few queues take turns.

use queuewright_schema::wire::SeenApplication;
use serde::Deserialize;

use super::rest::Rest;
use crate::connector::{Fault, Sample};

const QUEUES_IN_ONE_SAMPLE: usize = 20;
/// The only one that the Kubernetes shim uses.
const PARTITION: &str = "default";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Application {
    user: String,
    groups: Option<Vec<String>>,
}

pub async fn sample(rest: &Rest, sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
    let busy = sample.queues.iter().filter(|queue| queue.leaf && queue.applications > 0);
    let busy: Vec<_> = busy.filter(|queue| queue.partition.as_deref().is_none_or(|name| name == PARTITION)).collect();
    let mut seen = Vec::new();
    let turn = sample.round % busy.len().div_ceil(QUEUES_IN_ONE_SAMPLE).max(1);
    for queue in busy.iter().skip(turn * QUEUES_IN_ONE_SAMPLE).take(QUEUES_IN_ONE_SAMPLE) {
        // The scheduler decodes a queue's path twice.
        let path = ["partition", PARTITION, "queue", &queue.path.replace('/', "%2F"), "applications"];
        let applications: Option<Option<Vec<Application>>> = rest.get(&path, sample.timeout).await?;
        seen.extend(applications.flatten().into_iter().flatten().map(|Application { user, groups }| SeenApplication {
            user,
            groups: Some(groups.unwrap_or_default()),
            name: None,
            queue: queue.path.clone(),
        }));
    }
    Ok(seen)
}
