//! Background work. Each cluster has tasks of its own, so that one that hangs delays no other.
//!
//! A task wakes on a timer or a nudge, reads from the database what there is to do, and is safe to run twice.

mod applications;
pub mod apply;
mod attempt;
pub mod poll;
mod settle;

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::{
    sync::watch,
    task::JoinHandle,
    time::{Instant, sleep, sleep_until},
};

use crate::console::{Cluster, Console};

const CONFIG_INTERVAL: Duration = Duration::from_secs(1);
/// How soon work is tried again that waits, or that failed for a fault of our own.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Tells a task to stop at the next safe place. It also does so when its sender is dropped.
#[derive(Clone)]
pub struct Stop(watch::Receiver<()>);

impl Stop {
    pub fn new() -> (watch::Sender<()>, Self) {
        let (sender, receiver) = watch::channel(());
        (sender, Self(receiver))
    }

    pub fn is_asked(&self) -> bool {
        self.0.has_changed().unwrap_or(true)
    }

    pub async fn asked(&self) {
        self.0.clone().changed().await.ok();
    }

    /// Null if told to stop first.
    pub(crate) async fn or<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.asked() => None,
            result = work => Some(result),
        }
    }
}

/// The tasks of the cluster with one name.
struct Worker {
    /// Null once they have been told to stop.
    serving: Option<(Arc<Cluster>, watch::Sender<()>)>,
    task: JoinHandle<()>,
}

/// Keeps tasks running for the clusters that `queuewright.toml` declares, until told to stop.
pub async fn drive(console: Arc<Console>, stop: Stop) {
    let mut workers: HashMap<String, Worker> = HashMap::new();
    let webhooks = tokio::spawn(crate::webhooks::drive(console.clone(), stop.clone()));
    loop {
        let clusters = console.clusters();
        for worker in workers.values_mut() {
            worker.serving.take_if(|(served, _)| !clusters.iter().any(|cluster| Arc::ptr_eq(cluster, served)));
        }
        for cluster in clusters {
            if workers.get(&cluster.name).is_none_or(|worker| worker.serving.is_none()) {
                let (sender, stop) = Stop::new();
                let previous = workers.remove(&cluster.name).map(|worker| worker.task);
                let task = tokio::spawn(serve(console.clone(), cluster.clone(), previous, stop));
                workers.insert(cluster.name.clone(), Worker { serving: Some((cluster, sender)), task });
            }
        }
        if stop.or(sleep(CONFIG_INTERVAL)).await.is_none() {
            break;
        }
        console.reload().await;
    }
    let tasks: Vec<_> = workers.into_values().map(|worker| worker.task).chain([webhooks]).collect();
    for task in tasks {
        task.await.ok();
    }
}

async fn serve(console: Arc<Console>, cluster: Arc<Cluster>, previous: Option<JoinHandle<()>>, stop: Stop) {
    // Two applies must never overlap, not even across an edit of the cluster's entry.
    if let Some(previous) = previous {
        previous.await.ok();
    }
    tokio::join!(
        keep_polling(&console, &cluster, &stop),
        keep_applying(&console, &cluster, &stop),
        applications::keep_sampling(&console, &cluster, &stop)
    );
}

async fn keep_polling(console: &Arc<Console>, cluster: &Arc<Cluster>, stop: &Stop) {
    loop {
        let started = Instant::now();
        let (console, polled, halt) = (console.clone(), cluster.clone(), stop.clone());
        let run = async move { halt.or(poll::run(&console, &polled)).await.unwrap_or(Ok(None)) };
        let interval = guarded(cluster, "poll", run).await.unwrap_or(Some(RETRY_INTERVAL));
        let timer = async {
            match interval {
                // A slow scheduler gets at least as long a rest as it took to answer.
                Some(interval) => sleep_until(started + interval.max(started.elapsed() * 2)).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = stop.asked() => return,
            () = cluster.poll_now.notified() => {}
            () = timer => {}
        }
    }
}

async fn keep_applying(console: &Arc<Console>, cluster: &Arc<Cluster>, stop: &Stop) {
    while !stop.is_asked() {
        let (console, applied, halt) = (console.clone(), cluster.clone(), stop.clone());
        guarded(cluster, "apply", async move { apply::run(&console, &applied, &halt).await }).await;
        stop.or(tokio::time::timeout(RETRY_INTERVAL, cluster.apply_now.notified())).await;
    }
}

/// Runs a task once. An error or a panic is logged, and ends only that run.
async fn guarded<T: Send + 'static>(
    cluster: &Cluster,
    task: &str,
    run: impl Future<Output = anyhow::Result<T>> + Send + 'static,
) -> Option<T> {
    let span = tracing::info_span!("task", task, cluster = cluster.name);
    let result = tokio::spawn(tracing::Instrument::instrument(run, span.clone()))
        .await
        .unwrap_or_else(|panic| Err(panic.into()));
    result.inspect_err(|error| tracing::error!(parent: &span, "{error:#}")).ok()
}
