//! What can be told without a ResourceManager: recorded replies of each version, and the plans.

use std::{path::Path, time::Duration};

use queuewright_schema::{Document, Environment, SchedulerKind, wire::HealthStatus};
use serde_json::{Value, json};

use super::{
    capacity, fair,
    health::{Compare, Replies, interpret},
    replies::{Info, Running, stored_keys},
};
use crate::connector::{Answer, Check, describe};

/// By scheduler and version. None where the corpus is absent.
fn recordings() -> Vec<(SchedulerKind, String, Value)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/yarn-rest-replies.json");
    let Ok(text) = std::fs::read_to_string(&path) else {
        eprintln!("skipped: {} is absent", path.display());
        return Vec::new();
    };
    let all: Value = serde_json::from_str(&text).unwrap();
    let of = |kind: SchedulerKind| {
        all[kind.as_str()]
            .as_object()
            .unwrap()
            .iter()
            .map(move |(version, replies)| (kind, version.clone(), replies.clone()))
    };
    [SchedulerKind::Capacity, SchedulerKind::Fair].into_iter().flat_map(of).collect()
}

fn observed(kind: SchedulerKind, recorded: &Value, text: &str, silence: u64) -> (Vec<Check>, Answer) {
    let body = |key: &str| recorded[key].to_string().into_bytes();
    let running = Running::parse(kind, &body("scheduler")).unwrap();
    let replies = Replies {
        latency: Duration::ZERO,
        info: Info::parse(&body("info")).unwrap(),
        metrics: recorded["metrics"]["clusterMetrics"].clone(),
        silence: running.last_run.map(|_| Duration::from_secs(silence)),
        running,
        site: Default::default(),
    };
    let compare: Compare = if kind == SchedulerKind::Fair { fair::facts::compare } else { capacity::facts::compare };
    interpret(kind, replies, Some(&Document::parse(kind, text)), Environment::new(kind.newest_version()), compare)
}

fn failing(checks: &[Check]) -> Vec<&str> {
    checks.iter().filter(|check| check.status != HealthStatus::Ok).map(|check| check.name.as_str()).collect()
}

#[test]
fn each_version_is_found_healthy_and_in_sync_with_its_own_file() {
    for (kind, version, recorded) in recordings() {
        let (checks, answer) = observed(kind, &recorded, recorded["config"].as_str().unwrap(), 0);
        assert_eq!((failing(&checks), describe(&answer.mismatches)), (vec![], String::new()), "{kind} {version}");
        assert_eq!(answer.environment.version.to_string(), version);
        assert_eq!(json!(answer.environment.size), json!({"memory": 100_i64 << 30, "vcore": 100_000}));
        assert_eq!((answer.usage.nodes, answer.usage.applications, answer.usage.used["memory"]), (2, 1, 10 << 30));
        let busy: Vec<_> = answer
            .queues
            .iter()
            .filter(|queue| queue.used["memory"] == 10 << 30)
            .map(|queue| (&*queue.path, queue.leaf))
            .collect();
        assert_eq!(busy, [("root", false), ("root.eng", false), ("root.eng.etl", true)], "{kind} {version}");
    }
}

#[test]
fn each_version_shows_where_it_differs_from_another_file() {
    for (kind, version, recorded) in recordings() {
        let text = recorded["config"].as_str().unwrap();
        let resized = text.replace(">60<", ">50<").replace("61440 mb", "51200 mb");
        let differences = describe(&observed(kind, &recorded, &resized, 0).1.mismatches);
        assert!(
            differences.starts_with("root.ops: max") && differences.ends_with("is 60 GiB instead of 50 GiB"),
            "{version}: {differences}"
        );
        assert_eq!(
            failing(&observed(kind, &recorded, &text.replace("adhoc", "other"), 0).0),
            ["Configured queues present"]
        );
    }
}

#[test]
fn the_stored_keys_of_each_version_mean_what_its_file_does() {
    for (kind, _, recorded) in recordings().into_iter().filter(|(kind, ..)| *kind == SchedulerKind::Capacity) {
        let keys = stored_keys(recorded["scheduler-conf"].to_string().as_bytes()).unwrap();
        let stored = Document::parse(kind, queuewright_schema::hadoop::write_properties(&keys));
        assert_eq!(queuewright_schema::diff(&Document::parse(kind, recorded["config"].as_str().unwrap()), &stored), []);
    }
}

#[test]
fn a_silent_scheduler_and_bad_nodes_fail_their_checks() {
    for (kind, _, mut recorded) in recordings().into_iter().filter(|(kind, ..)| *kind == SchedulerKind::Capacity) {
        recorded["metrics"]["clusterMetrics"]["lostNodes"] = json!("1");
        let (checks, _) = observed(kind, &recorded, recorded["config"].as_str().unwrap(), 61);
        assert_eq!(failing(&checks), ["No lost nodes", "Scheduler running"]);
    }
}

#[test]
fn deep_trees_and_loose_json_are_read() {
    let nested = (0..64).fold(
        r#"{"queueName": "q", "numActiveApplications": 0, "numApplications": "2", "queues": {}}"#.to_owned(),
        |inner, _| format!(r#"{{"type": "capacityScheduler", "queueName": "q", "queues": {{"queue": [{inner}]}}}}"#),
    );
    let body = format!(r#"{{"scheduler": {{"schedulerInfo": {nested}}}}}"#);
    let running = Running::parse(SchedulerKind::Capacity, body.as_bytes()).unwrap();
    assert_eq!((running.queues.len(), running.queues[0].live.applications), (65, 2));
    assert!(
        Running::parse(SchedulerKind::Fair, body.as_bytes()).err().unwrap().contains("it runs the capacityScheduler")
    );
}
