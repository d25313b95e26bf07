//! One poll of a running YuniKorn.

use std::time::Duration;

use queuewright_schema::{
    Document, Environment, Resources, SchedulerKind, Version, settings,
    wire::{HealthStatus, LiveQueue, Mismatch, Notice, NoticeLevel, Usage},
    yunikorn::{BUILT_IN_CONFIGURATION, checksum, duration, settings::CHECK_INTERVAL},
};
use tokio::time::Instant;

use super::{
    compare::compare,
    rest::{HealthReport, Loaded, Partition, Process, Rest, RestError},
};
use crate::{
    compute,
    connector::{Answer, Check, Observation, Question, describe},
};

type Verdict = Option<Result<(), String>>;

/// All that one poll asks for.
pub struct Replies {
    pub latency: Duration,
    pub loaded: Loaded,
    pub process: Process,
    pub health: Option<HealthReport>,
    pub partitions: Vec<Partition>,
}

pub async fn observe(rest: &Rest, question: Question<'_>) -> Observation {
    let error = match ask(rest, question.timeout).await {
        Ok(replies) => {
            let live = question.live.cloned();
            return compute(move || interpret(replies, live.as_ref(), question.assumed)).await;
        }
        Err(error) => error,
    };
    // Validation takes no lock, so it alone still answers in a deadlock.
    let deadlocked = matches!(error, RestError::TimedOut(_))
        && rest.validate(BUILT_IN_CONFIGURATION, question.timeout).await.is_ok();
    let deadlock =
        "It validates files, but does not answer what needs its lock. If this lasts, it has to be restarted.";
    Observation {
        checks: our_checks([Some(Err(error.to_string())), deadlocked.then(|| Err(deadlock.to_owned())), None, None]),
        answer: None,
    }
}

async fn ask(rest: &Rest, timeout: Duration) -> Result<Replies, RestError> {
    let started = Instant::now();
    let health = rest.health(timeout).await?;
    let latency = started.elapsed();
    let (loaded, process, partitions) =
        tokio::try_join!(rest.loaded(timeout), rest.process(timeout), rest.partitions(timeout))?;
    if loaded.checksum.is_none() {
        return Err(RestError::Other("The scheduler answers, but has not loaded a configuration yet.".to_owned()));
    }
    Ok(Replies { latency, loaded, process, health, partitions })
}

fn our_checks([reachable, unlocked, present, rules]: [Verdict; 4]) -> Vec<Check> {
    vec![
        Check::ours("Reachable", "The scheduler's REST API answers.", reachable),
        Check::ours("Not deadlocked", "Calls that need the scheduler's lock return.", unlocked),
        Check::ours("Configured queues present", "Every configured queue is running, managed and active.", present),
        Check::ours("Placement rules loaded", "The scheduler has the configured placement rules.", rules),
    ]
}

pub fn interpret(replies: Replies, live: Option<&Document>, assumed: Environment) -> Observation {
    let usage = usage(&replies.partitions);
    let version: Option<Version> = replies.process.version.and_then(|version| version.parse().ok());
    let size = (!usage.capacity.is_empty()).then(|| usage.capacity.clone());
    let mut site = replies.loaded.extra.clone();
    site.retain(|key, _| settings::field(SchedulerKind::Yunikorn, key).is_some());
    let environment = Environment { version: version.unwrap_or(assumed.version), size, site };

    let (mut mismatches, mut notices, mut present, mut rules) = (Vec::new(), Vec::new(), None, None);
    if let Some(live) = live {
        let verdict =
            |found: &[Mismatch]| Some(if found.is_empty() { Ok(()) } else { Err(format!("{}.", describe(found))) });
        let comparison = compare(live, &environment, &replies.partitions);
        (present, rules) = (verdict(&comparison.absent), verdict(&comparison.rules));
        let (expected, found) = (checksum(live.text()), replies.loaded.checksum.clone().unwrap_or_default());
        if expected != found {
            let [expected, found] = [expected, found].map(|checksum| checksum.chars().take(12).collect());
            mismatches.push(Mismatch {
                queue: None,
                field: "the checksum of the loaded file".to_owned(),
                expected,
                found,
            });
        }
        mismatches.extend(comparison.mismatches());
        if !comparison.until_restart.is_empty() {
            let message = format!("Until the scheduler is restarted, {}.", describe(&comparison.until_restart));
            notices.push(Notice { level: NoticeLevel::Warning, message });
        }
    }

    let mut checks = our_checks([Some(Ok(())), Some(Ok(())), present, rules]);
    // Before 1.6 the scheduler does not show its rules.
    if replies.partitions.iter().all(|partition| partition.rules.is_none()) {
        checks.pop();
    }
    checks.extend(replies.health.iter().flat_map(|report| scheduler_checks(report, &replies.loaded)));
    let queues = live_queues(replies.partitions);
    Observation {
        checks,
        answer: Some(Answer {
            latency: replies.latency,
            started_at: replies.process.started_at,
            environment,
            usage,
            queues,
            mismatches,
            notices,
        }),
    }
}

/// The report is cached and has no time. With the checker off it is served for ever (core's `health_checker.go`).
fn scheduler_checks(report: &HealthReport, loaded: &Loaded) -> Vec<Check> {
    let stale =
        loaded.extra.get(CHECK_INTERVAL).and_then(|interval| duration::parse(interval)).is_some_and(|nanos| nanos <= 0);
    let checks = report.health_checks.iter().map(|check| {
        let (status, diagnosis) = match check.succeeded {
            _ if stale => {
                (HealthStatus::Stale, "health.checkInterval is off, so the scheduler repeats its last result.")
            }
            true => (HealthStatus::Ok, check.diagnosis_message.as_str()),
            false => (HealthStatus::Failing, check.diagnosis_message.as_str()),
        };
        let repeated = report.health_checks.iter().filter(|other| other.name == check.name).count() > 1;
        let name =
            if repeated { format!("{}: {}", check.name, distinction(&check.description)) } else { check.name.clone() };
        Check {
            name,
            description: check.description.clone(),
            from_scheduler: true,
            status,
            diagnosis: Some(diagnosis.to_owned()),
        }
    });
    checks.collect()
}

/// Names repeat, and only the descriptions tell those checks apart.
fn distinction(description: &str) -> &str {
    match description {
        "Check for negative resources in the partitions"
        | "Check if total partition resource == sum of the node resources from the partition" => "partitions",
        "Check for negative resources in the nodes"
        | "Check if node total resource = allocated resource + occupied resource + available resource" => "nodes",
        other => other.trim_start_matches("Check if "),
    }
}

fn usage(partitions: &[Partition]) -> Usage {
    let add = |total: &mut Resources, more: &Resources| {
        for (name, &amount) in more {
            let sum = total.entry(name.clone()).or_default();
            *sum = sum.saturating_add(amount);
        }
    };
    let mut usage = Usage::default();
    for partition in partitions {
        add(&mut usage.capacity, &partition.capacity.capacity);
        add(&mut usage.used, &partition.capacity.used_capacity);
        usage.nodes += partition.total_nodes;
        usage.applications += partition.applications.get("total").unwrap_or(&0);
    }
    usage
}

fn live_queues(partitions: Vec<Partition>) -> Vec<LiveQueue> {
    let several = partitions.len() > 1;
    let of_partition = |Partition { name, queues, .. }| {
        let prefix = if several && name != "default" { format!("[{name}]") } else { String::new() };
        queues.into_iter().map(move |queue| LiveQueue {
            path: format!("{prefix}{}", queue.queuename),
            partition: Some(name.clone()),
            state: queue.status,
            leaf: queue.is_leaf,
            dynamic: !queue.is_managed,
            guaranteed: queue.guaranteed_resource,
            max: queue.max_resource,
            used: queue.allocated_resource,
            pending: queue.pending_resource,
            applications: queue.running_apps,
        })
    };
    partitions.into_iter().flat_map(of_partition).collect()
}
