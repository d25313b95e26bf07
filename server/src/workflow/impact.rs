//! A change's impact on the cluster as it is running.

use std::{sync::Arc, time::Duration};

use queuewright_schema::{
    Bundle, Document, Environment,
    impact::{Consequence, impact},
    wire::{ChangeId, ChangeState, Impact, LiveQueues, Timestamp},
};

use super::{find, rules};
use crate::{
    compute,
    connector::Question,
    console::{Cluster, Console},
    error::Result,
    store::changes::ChangeRecord,
};

/// Asks the scheduler what is running now. With `expected`, it also tells whether the scheduler matches that.
pub async fn look(cluster: &Cluster, expected: Option<&Document>, timeout: Duration) -> bool {
    let question = Question { live: expected, assumed: cluster.entry.assumed_environment(), timeout };
    let observation = tokio::time::timeout(timeout, cluster.connector.observe(question)).await;
    let Some(answer) = observation.ok().flatten().and_then(|observation| observation.answer) else { return false };
    *cluster.queues.write().unwrap() = Arc::new(LiveQueues { seen_at: Some(Timestamp::now()), items: answer.queues });
    answer.mismatches.is_empty()
}

pub async fn between(
    base: &Bundle,
    wanted: &Bundle,
    environment: &Environment,
    running: Arc<LiveQueues>,
) -> Vec<Consequence> {
    let (base, wanted, environment) = (base.clone(), wanted.clone(), environment.clone());
    compute(move || impact(&base, &wanted, &environment, &running.items)).await
}

/// Against the work that was last seen running, if the change is still to be applied.
pub async fn of(console: &Console, cluster: &Cluster, change: &ChangeRecord) -> anyhow::Result<Impact> {
    let environment = cluster.environment(&mut *console.db.read().await?).await?;
    let base = cluster.bundle(&console.db, &change.replaced_bundle).await?;
    let wanted = cluster.bundle(&console.db, &change.bundle).await?;
    let is_ahead = rules::is_unwritten(change) || matches!(change.state, ChangeState::Draft | ChangeState::Waiting);
    let running = if is_ahead { cluster.running() } else { Arc::default() };
    Ok(Impact { seen_at: running.seen_at, consequences: between(&base, &wanted, &environment, running).await })
}

pub async fn show(console: &Console, id: ChangeId) -> Result<Impact> {
    let (cluster, change) = find(console, &mut *console.db.read().await?, id).await?;
    Ok(of(console, &cluster, &change).await?)
}

/// Consequences as a sentence's worth of text.
pub fn describe<'a>(consequences: impl Iterator<Item = &'a Consequence>) -> String {
    let words = |Consequence { kind, queue, message, .. }: &Consequence| {
        let place = if queue.is_empty() { String::new() } else { format!("in {queue}, ") };
        format!("{place}{} ({})", kind.title().to_lowercase(), message.trim_end_matches('.'))
    };
    crate::some_of(consequences.collect::<Vec<_>>().into_iter().map(words))
}
