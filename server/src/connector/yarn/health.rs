//! One poll of a ResourceManager. It has no verdict on its own health, so the checks are derived.

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use queuewright_schema::{
    Document, Environment, Resources, SchedulerKind, Version, count,
    resources::{MEMORY, VCORE},
    wire::{Notice, NoticeLevel, Usage},
};
use serde_json::Value;
use tokio::time::Instant;

use super::{
    Yarn,
    compare::Comparison,
    replies::{Info, Running, number},
    rest::Active,
};
use crate::{
    compute,
    connector::{Answer, Check, Fault, Observation, Question, describe},
};

/// Nodes send a heartbeat every second.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LONGEST_BACKLOG: u32 = 10_000;

type Verdict = Option<Result<(), String>>;
pub type Compare = fn(&Document, &Environment, &Running) -> Comparison;

/// When the scheduler's last run was first seen, so that the two clocks need not agree.
#[derive(Default)]
pub struct Watch(Mutex<Option<(i64, Instant)>>);

impl Watch {
    fn silence(&self, last_run: i64) -> Duration {
        let mut seen = self.0.lock().unwrap();
        seen.take_if(|(known, _)| *known != last_run);
        seen.get_or_insert((last_run, Instant::now())).1.elapsed()
    }
}

/// All that one poll asks of the active ResourceManager.
pub struct Replies {
    pub latency: Duration,
    pub info: Info,
    pub metrics: Value,
    pub running: Running,
    pub site: BTreeMap<String, String>,
    /// For how long the scheduler has not run, where it tells.
    pub silence: Option<Duration>,
}

impl Yarn {
    pub(super) async fn observe(&self, kind: SchedulerKind, question: Question<'_>, compare: Compare) -> Observation {
        let states = self.rest.survey(question.timeout).await;
        let silent: Vec<_> = states.iter().filter_map(|state| Some(state.as_ref().err()?.to_string())).collect();
        let active = self.rest.only_active(&states);
        let any_answers = silent.len() < states.len();
        let one_active = any_answers.then(|| active.as_ref().map(drop).map_err(Fault::to_string));
        let replies = match active {
            Ok(active) => Some(self.ask(&active, question.timeout).await),
            Err(_) => None,
        };
        let reachable = match &replies {
            Some(Err(fault)) => Err(fault.to_string()),
            None if !any_answers => Err(silent.join(" ")),
            _ => Ok(()),
        };
        let mut checks = vec![
            Check::ours("Reachable", "The ResourceManager's REST API answers.", Some(reachable)),
            Check::ours("One active ResourceManager", "Exactly one ResourceManager is active.", one_active),
        ];
        if states.len() > 1 {
            let all_answer = any_answers.then(|| if silent.is_empty() { Ok(()) } else { Err(silent.join(" ")) });
            checks.push(Check::ours(
                "Standby ready",
                "Each ResourceManager answers, so one can take over.",
                all_answer,
            ));
        }
        let Some(Ok(replies)) = replies else { return Observation { checks, answer: None } };
        let (live, assumed) = (question.live.cloned(), question.assumed);
        let is_settled = live.is_some();
        let (derived, mut answer) = compute(move || interpret(kind, replies, live.as_ref(), assumed, compare)).await;
        checks.extend(derived);
        answer.mismatches.extend(self.files.disagreement().filter(|_| is_settled));
        Observation { checks, answer: Some(answer) }
    }

    async fn ask(&self, active: &Active, timeout: Duration) -> Result<Replies, Fault> {
        let started = Instant::now();
        let metrics = self.rest.metrics(active, timeout).await?;
        let latency = started.elapsed();
        let site = self.rest.site(active, timeout).await?;
        let running = self.rest.queues(active, timeout).await?;
        let silence = running.last_run.map(|last_run| self.watch.silence(last_run));
        Ok(Replies { latency, info: active.info.clone(), metrics, running, site, silence })
    }
}

pub fn interpret(
    kind: SchedulerKind,
    replies: Replies,
    live: Option<&Document>,
    assumed: Environment,
    compare: Compare,
) -> (Vec<Check>, Answer) {
    let Replies { latency, info, metrics, running, mut site, silence } = replies;
    let metric = |key: &str| number(&metrics[key]).map(|count| count as u32);
    let mut notices = Vec::new();

    let versions = kind.scheduler().versions();
    let told = info.version.parse::<Version>().unwrap_or(assumed.version);
    let version = told.clamp(versions[0], kind.newest_version());
    if version != told {
        let message = format!(
            "The ResourceManager is version {told}, which is not supported. Its files are judged as for {version}."
        );
        notices.push(Notice { level: NoticeLevel::Warning, message });
    }
    if site.is_empty() {
        // Unless the root lowers it, the root's largest container is the cluster's.
        let largest = &running.queues[0].largest_container;
        site.insert("yarn.scheduler.maximum-allocation-mb".to_owned(), (largest[MEMORY] >> 20).to_string());
        site.insert("yarn.scheduler.maximum-allocation-vcores".to_owned(), (largest[VCORE] / 1000).to_string());
        let message =
            "The ResourceManager's /conf cannot be read, so the checks assume defaults for most of yarn-site.xml.";
        notices.push(Notice { level: NoticeLevel::Info, message: message.to_owned() });
    }
    let environment = Environment { version, site, size: Some(running.size.clone()) };
    let comparison = live.map(|live| compare(live, &environment, &running));
    if let Some(lingering) =
        comparison.as_ref().map(|comparison| &comparison.until_restart).filter(|list| !list.is_empty())
    {
        let message = format!("Until the ResourceManager restarts, {}.", describe(lingering));
        notices.push(Notice { level: NoticeLevel::Warning, message });
    }

    let nodes = metric("activeNodes").unwrap_or(0);
    let none_of = |key: &str, state: &str| -> Verdict {
        metric(key).map(|bad| {
            if bad == 0 {
                Ok(())
            } else {
                Err(format!("The ResourceManager counts {} as {state}, and {nodes} as active.", count(bad, "node")))
            }
        })
    };
    let present = comparison
        .as_ref()
        .map(Comparison::absent)
        .map(|absent| if absent.is_empty() { Ok(()) } else { Err(describe(&absent) + ".") });
    let has_nodes = if nodes > 0 { Ok(()) } else { Err("No node is active, so nothing can run.".to_owned()) };
    let mut checks = vec![
        Check::ours("Nodes active", "At least one node takes containers.", Some(has_nodes)),
        Check::ours("No unhealthy nodes", "No node reports itself unhealthy.", none_of("unhealthyNodes", "unhealthy")),
        Check::ours("No lost nodes", "No node has stopped sending heartbeats.", none_of("lostNodes", "lost")),
        Check::ours("Configured queues present", "Every configured queue is in the scheduler.", present),
    ];
    // The Fair Scheduler of 3.3 shows neither sign of life.
    let backlog = metric("schedulerEventQueueSize");
    if silence.is_some() || backlog.is_some() {
        let verdict = (nodes > 0).then(|| keeps_up(silence, backlog));
        checks.push(Check::ours("Scheduler running", "The scheduler keeps up with the nodes' heartbeats.", verdict));
    }

    let total = |memory: &str, cores: &str| {
        let amount = |key: &str| number(&metrics[key]).unwrap_or(0.0) as i64;
        Resources::from([(MEMORY.to_owned(), amount(memory) << 20), (VCORE.to_owned(), amount(cores) * 1000)])
    };
    let usage = Usage {
        capacity: running.size.clone(),
        used: running.queues[0]
            .live
            .used
            .clone()
            .into_iter()
            .chain(total("allocatedMB", "allocatedVirtualCores"))
            .collect(),
        nodes,
        applications: running.queues[0].live.applications,
    };
    let mut queues: Vec<_> = running.queues.into_iter().map(|queue| queue.live).collect();
    if let Some(live) = live.filter(|_| kind == SchedulerKind::Fair) {
        queues.iter_mut().for_each(|queue| queue.dynamic = live.model().find(&queue.path).is_none());
    }
    let mismatches = comparison.map(|comparison| comparison.mismatches).unwrap_or_default();
    (checks, Answer { latency, environment, usage, queues, mismatches, notices, started_at: info.started_at() })
}

fn keeps_up(silence: Option<Duration>, backlog: Option<u32>) -> Result<(), String> {
    match (silence, backlog) {
        (Some(silence), _) if silence > LONGEST_SILENCE => {
            Err(format!("It has handled no heartbeat for {} s.", silence.as_secs()))
        }
        (_, Some(backlog)) if backlog > LONGEST_BACKLOG => Err(format!("{backlog} events are waiting for it.")),
        _ => Ok(()),
    }
}
