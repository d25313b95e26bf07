//! What can be told without a scheduler: how ConfigMaps merge, and what replies mean.

use std::time::Duration;

use k8s_openapi::ByteString;
use queuewright_schema::{
    Document, Environment, SchedulerKind, Version,
    wire::HealthStatus,
    yunikorn::{BUILT_IN_CONFIGURATION, checksum},
};
use serde_json::{Value, from_value, json};

use super::{
    health::{Replies, interpret},
    maps::Maps,
    rest::{Partition, Process, flatten},
};
use crate::{
    connector::{Observation, describe},
    store::bundles::gzip,
};

const KEY: &str = "queues.yaml";

fn maps(defaults: Value, configs: Value) -> Maps {
    Maps { defaults: from_value(defaults).unwrap(), configs: from_value(configs).unwrap() }
}

#[test]
fn the_last_source_of_a_key_wins() {
    let (helm, gzipped) = (json!({"data": {KEY: "helm"}}), ByteString(gzip("gzipped")));
    for (configs, text) in [
        (Value::Null, "helm"),
        (json!({"data": {"log.level": "warn"}}), "helm"),
        (json!({"data": {KEY: "plain"}}), "plain"),
        (json!({"data": {KEY: ""}}), BUILT_IN_CONFIGURATION),
        (json!({"data": {KEY: "plain"}, "binaryData": {"queues.yaml.gz": gzipped}}), "gzipped"),
        (json!({"data": {KEY: "plain"}, "binaryData": {"queues.yaml.gz": "AAAA"}}), "plain"),
        (json!({"data": {KEY: "plain"}, "binaryData": {"queues.yaml.zip": gzipped}}), BUILT_IN_CONFIGURATION),
    ] {
        assert_eq!(maps(helm.clone(), configs.clone()).text(KEY), text, "{configs}");
    }
}

#[test]
fn a_text_is_gzipped_when_the_map_as_a_whole_would_be_too_large() {
    let crowded = maps(Value::Null, json!({"data": {KEY: "old", "other": "x".repeat(1 << 19)}}));
    assert!(crowded.slots_for(KEY, "new", "marker").gzipped.is_none());
    let large = "y".repeat(1 << 19);
    let slots = crowded.slots_for(KEY, &large, "marker");
    assert_eq!(slots.plain, None);
    assert_eq!(crowded.with(KEY, &slots).text(KEY), large);
}

#[test]
fn a_tree_of_the_greatest_depth_is_read() {
    let tree = (0..=64).fold(String::new(), |child, _| format!(r#"{{"queuename": "q", "children": [{child}]}}"#));
    assert_eq!(flatten(tree.as_bytes()).unwrap().len(), 65);
}

fn observe(replies: &Value, text: &str, version: Version) -> Observation {
    let mut partitions: Vec<Partition> = from_value(replies["partitions"].clone()).unwrap();
    partitions[0].queues = flatten(replies["partition/default/queues"].to_string().as_bytes()).unwrap();
    partitions[0].rules = from_value(replies["partition/default/placementrules"].clone()).unwrap();
    let replies = Replies {
        latency: Duration::ZERO,
        loaded: from_value(replies["config"].clone()).unwrap(),
        process: Process::of(&replies["clusters"]),
        health: from_value(replies["scheduler/healthcheck"].clone()).unwrap(),
        partitions,
    };
    interpret(replies, Some(&Document::parse(SchedulerKind::Yunikorn, text)), Environment::new(version))
}

#[test]
fn a_queue_that_was_lost_is_found_out_although_the_checksum_is_right() {
    let text =
        "partitions: [{name: default, queues: [{name: root, queues: [{name: A, resources: {max: {vcore: 2}}}]}]}]";
    let queue = |status, managed, vcore| json!([{"queuename": "root.a", "status": status, "isLeaf": true, "isManaged": managed, "maxResource": {"vcore": vcore}}]);
    for (children, expected) in [
        (queue("Active", true, 2000), ""),
        (json!([]), "root.a: the queue is missing instead of active"),
        (queue("Draining", true, 2000), "root.a: the queue is draining instead of active"),
        (queue("Active", false, 2000), "root.a: the queue is dynamic instead of active"),
        (queue("Active", true, 1000), "root.a: resources.max is vcore 1 core instead of vcore 2 cores"),
    ] {
        let replies = json!({
            "config": {"Checksum": checksum(text)},
            "partitions": [{"name": "default"}],
            "partition/default/queues": {"queuename": "root", "status": "Active", "isManaged": true, "children": children},
        });
        assert_eq!(describe(&observe(&replies, text, Version::new(1, 5)).answer.unwrap().mismatches), expected);
    }
}

#[test]
fn recorded_replies_of_each_version_are_understood() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/corpus/yunikorn-rest-replies.json");
    let Ok(corpus) = std::fs::read_to_string(path) else { return println!("skipped: {path} is absent") };
    let corpus: Value = serde_json::from_str(&corpus).unwrap();
    // They were recorded after `old` had been removed, with work still in it.
    let first = corpus["first_config"].as_str().unwrap();
    let second = first.replace("          - name: old\n", "");
    for (version, replies) in corpus["replies"].as_object().unwrap() {
        let version = version.parse().unwrap();
        let Observation { checks, answer } = observe(replies, &second, version);
        let answer = answer.unwrap();
        assert_eq!((describe(&answer.mismatches), answer.notices), (String::new(), Vec::new()), "{version}");
        assert_eq!((answer.environment.version, answer.usage.nodes, answer.usage.used["vcore"]), (version, 2, 3000));
        let queues: Vec<_> =
            answer.queues.iter().map(|queue| (&queue.path[4..], &queue.state[..1], queue.dynamic)).collect();
        assert_eq!(
            queues,
            [
                ("", "A", false),
                (".batch", "A", false),
                (".old", "D", false),
                (".tenants", "A", false),
                (".tenants.team-a", "A", true)
            ]
        );
        let names: std::collections::HashSet<_> = checks.iter().map(|check| &check.name).collect();
        assert_eq!(names.len(), 13, "{version}");
        assert!(checks.iter().all(|check| check.status == HealthStatus::Ok), "{checks:?}");

        let other = first.replace("fair", "fifo").replace("8Gi", "9Gi").replace("value: namespace", "value: team");
        let mismatches = observe(replies, &other, version).answer.unwrap().mismatches;
        let fields: Vec<_> = mismatches.iter().map(|mismatch| mismatch.field.as_str()).collect();
        assert_eq!(
            fields[1..],
            ["the queue", "placementrules", "properties.application.sort.policy", "childtemplate.resources.max"],
            "{version}"
        );
    }
}
