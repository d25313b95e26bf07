//! A sample of a ResourceManager's applications. It shows neither a user's groups nor the queue that was asked for.

use std::collections::HashMap;

use queuewright_schema::wire::{LiveQueue, SeenApplication};
use serde_json::Value;

use super::{Yarn, replies::items};
use crate::connector::{Fault, Sample};

const MOST_IN_ONE_SAMPLE: usize = 500;

impl Yarn {
    pub(super) async fn applications(&self, sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
        // A rejected application is listed too, as failed, in the queue that refused it.
        let states = "ACCEPTED,RUNNING,FINISHED";
        let since = sample.since.map_or(0, |time| time.as_millisecond());
        let query =
            format!("states={states}&startedTimeBegin={since}&limit={MOST_IN_ONE_SAMPLE}&deSelects=resourceRequests");
        Ok(seen(&self.rest.applications(&query, sample.timeout).await?, sample.queues))
    }
}

fn seen(list: &Value, queues: &[LiveQueue]) -> Vec<SeenApplication> {
    // Capacity 3.3 keeps the queue's name as it was submitted, which may be a short one.
    let mut by_name = HashMap::<&str, Option<&str>>::new();
    for queue in queues.iter().filter(|queue| queue.leaf) {
        let name = queue.path.rsplit('.').next().unwrap_or_default();
        by_name.entry(name).and_modify(|only| *only = None).or_insert(Some(&queue.path));
    }
    let application = |reply: &Value| {
        let queue = reply["queue"].as_str()?;
        let queue = if queue.starts_with("root.") { queue } else { (*by_name.get(queue)?)? };
        let (user, name) = (reply["user"].as_str()?.to_owned(), reply["name"].as_str().map(str::to_owned));
        Some(SeenApplication { user, groups: None, name, queue: queue.to_owned() })
    };
    items(list).iter().filter_map(application).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_short_name_counts_only_if_one_leaf_has_it() {
        let leaf = |path: &str| LiveQueue { path: path.to_owned(), leaf: true, ..LiveQueue::default() };
        let list = ["etl", "adhoc", "root.gone"].map(|queue| json!({"user": "etl-bot", "queue": queue}));
        let seen = seen(&json!(list), &["root.a.etl", "root.a.adhoc", "root.b.adhoc"].map(leaf));
        assert_eq!(
            seen.into_iter().map(|application| application.queue).collect::<Vec<_>>(),
            ["root.a.etl", "root.gone"]
        );
    }
}
