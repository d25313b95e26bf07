//! YuniKorn's values: how they are read, shown and compared, and what follows from them.

use std::time::Duration;

use queuewright_schema::{
    Document, Edit, Origin, Resources, SchedulerKind, Version, diff, value,
    yunikorn::{BUILT_IN_CONFIGURATION, checksum, duration, properties, quantity},
};
use serde_json::{Value, json};

use crate::support::{newest, sample};

const KIND: SchedulerKind = SchedulerKind::Yunikorn;

fn path(field: &str) -> Vec<String> {
    KIND.scheduler().catalogue().fields_of(queuewright_schema::NodeKind::Queue).split(field)
}

fn queue(fields: &str) -> Document {
    Document::parse(KIND, format!("partitions: [{{queues: [{{name: a, {fields}}}]}}]"))
}

#[test]
fn checksums_are_the_schedulers() {
    const BUILT_IN: &str = "FD5D3726DF0F02416E02F3919D78F61B15D14425A34142D93B24C137ED056946";
    assert_eq!([checksum(BUILT_IN_CONFIGURATION), checksum("")], [BUILT_IN; 2]);
    assert_eq!(checksum(&format!("checksum: {BUILT_IN}{BUILT_IN_CONFIGURATION}")), BUILT_IN);
    assert_eq!(checksum("checksum: 1\na: 1"), checksum("checksum: 1\na: 2"));
}

#[test]
fn quantities_and_durations_are_read_as_go_reads_them() {
    assert_eq!(quantity::parse("memory", " 010 Ki "), Ok(10_240));
    assert_eq!(quantity::parse("vcore", "2k"), Ok(2_000_000));
    assert_eq!(quantity::parse("memory", "8Ei"), Err(quantity::QuantityError::TooLarge));
    for text in ["", "1.5", "-1", "1e3", "1GB", "1K", "1m"] {
        assert_eq!(quantity::parse("memory", text), Err(quantity::QuantityError::Malformed), "{text}");
    }
    for (text, millis) in [("0", 0), ("1h30m", 5_400_000), ("-1.5s", -1500), (".5s250ms", 750)] {
        assert_eq!(duration::parse(text), Some(millis * 1_000_000), "{text}");
    }
    for text in ["", "5", "1d", "s", ".s", "1.2.3s", "1 s", "2562048h"] {
        assert_eq!(duration::parse(text), None, "{text}");
    }
}

#[test]
fn typed_values_are_respelt_and_shown_exactly() {
    let document = queue("");
    let (scheduler, node) = (document.scheduler(), document.model().find("root.a").unwrap());
    let cases = [
        ("resources.max.memory", "0.5G", "500M", "500 MB"),
        ("resources.max.memory", "16 GB", "16G", "16 GB"),
        ("resources.max.memory", "16 GiB", "16Gi", "16 GiB"),
        ("resources.max.memory", "1.5ti", "1536Gi", "1.5 TiB"),
        ("resources.max.memory", "1.2 GiB", "1229Mi", "1229 MiB"),
        ("limits.0.maxresources.vcore", "1.5", "1500m", "1.5 cores"),
        ("resources.max.vcore", "2 cores", "2", "2 cores"),
        ("properties.preemption.delay", "2 days", "48h", "48h"),
    ];
    assert_eq!(scheduler.respell(node, &path("parent"), "Yes").as_deref(), Some("true"));
    for (field, typed, spelt, shown) in cases {
        assert_eq!(scheduler.respell(node, &path(field), typed).as_deref(), Some(spelt));
        assert_eq!(scheduler.display(node, &path(field), &spelt.into()).as_deref().unwrap_or(spelt), shown);
    }
    for (field, typed) in [("memory", "1024Mi"), ("memory", "1,5G"), ("vcore", "0.0001"), ("nvidia.com/gpu", "0.5")] {
        assert_eq!(scheduler.respell(node, &path(&format!("resources.max.{field}")), typed), None, "{typed}");
    }
}

#[test]
fn other_spellings_are_no_difference() {
    let alike = [
        ("resources: {max: {memory: 1Gi, vcore: 2}}", "resources: {max: {vcore: 2000m, memory: 1024Mi}}"),
        ("", "maxapplications: 0, parent: no, submitacl: '', limits: [], resources: {max: {}}"),
        ("", "properties: {application.sort.policy: fifo, preemption.delay: 0.5m}"),
        ("submitacl: 'a,b g'", "submitacl: 'b,a,a g'"),
        ("queues: [{name: b}, {name: c}]", "parent: true, queues: [{name: c}, {name: b}]"),
        ("limits: [{users: [a, b]}]", "limits: [{users: [b, a], groups: []}]"),
    ];
    for (one, other) in alike {
        assert_eq!(diff(&queue(one), &queue(other)), [], "{other}");
    }
    let below_fair = |fields| format!("properties: {{application.sort.policy: fair}}, queues: [{{name: b, {fields}}}]");
    let unlike = [
        (below_fair(""), below_fair("properties: {application.sort.policy: fifo}")),
        ("resources: {max: {memory: 1Gi}}".into(), "resources: {max: {memory: 1G}}".into()),
        ("submitacl: a".into(), "submitacl: ' a'".into()),
        ("limits: [{groups: [a, b]}]".into(), "limits: [{groups: [b, a]}]".into()),
        ("parent: true, queues: [{name: b}]".into(), "parent: true, maxapplications: 0".into()),
    ];
    for (one, other) in unlike {
        assert_eq!(diff(&queue(&one), &queue(&other)).len(), 1, "{other}");
    }
}

#[test]
fn a_diff_shows_what_only_looks_alike() {
    let filter =
        |kind| Document::parse(KIND, format!("partitions: [{{placementrules: [{{filter: {{type: {kind}}}}}]}}]"));
    assert_eq!([diff(&filter("allow"), &filter("ALLOW")).len(), diff(&filter("deny"), &filter("DENY")).len()], [0, 1]);
    let quoted = diff(&queue("maxapplications: 5"), &queue("maxapplications: '5'"));
    assert_eq!(quoted[0].to_string(), "root.a: maxapplications 5 → “5”");
}

#[test]
fn maxima_and_properties_pass_down() {
    let document = sample(KIND);
    let (scheduler, model, environment) = (document.scheduler(), document.model(), newest(KIND));
    let vision = model.find("root.ml.training.vision").unwrap();
    let max = [("memory", 4 << 40), ("nvidia.com/gpu", 48), ("vcore", 800_000)];
    assert_eq!(
        scheduler.shares(model, &environment)[vision.id].max,
        Resources::from(max.map(|(key, n)| (key.into(), n)))
    );
    let effective =
        |field| scheduler.effective(model, &environment, vision, &path(field)).map(|it| (it.value, it.origin));
    assert_eq!(effective("resources.max.memory"), Some((json!("4Ti"), Origin::Inherited("root.ml.training".into()))));
    assert_eq!(effective("properties.preemption.policy"), Some((json!("default"), Origin::Default)));
    assert_eq!(effective("childtemplate.properties.preemption.delay"), Some((json!("30s"), Origin::Default)));

    let in_effect = |path| properties::in_effect(model, model.find(path).unwrap(), Version::new(1, 9));
    assert_eq!(in_effect("root.ml.training.vision").preemption_delay, Duration::from_secs(300));
    assert_eq!((in_effect("root.ml").preemption_fence, in_effect("root.ml.training").preemption_fence), (true, false));
    let (platform, ci) = (in_effect("root.platform"), in_effect("root.platform.ci"));
    assert_eq!((platform.priority_offset, &*platform.sort_policy), (1000, "fair"));
    assert_eq!((ci.priority_offset, &*ci.sort_policy, ci.preemption_enabled), (0, "fifo", false));
}

#[test]
fn fixed_rules_follow_their_queue() {
    let text = "partitions:
- placementrules:
  - {name: fixed, value: a.x}
  - {name: fixed, value: x, parent: {name: fixed, value: root.a}}
  - {name: fixed, value: ab}
  queues: [{name: a, queues: [{name: x}]}, {name: ab}]";
    let values = |edit: Edit| -> Value {
        let edited = Document::parse(KIND, text).apply(&[edit]).unwrap();
        let paths = [&["0", "value"][..], &["1", "value"], &["1", "parent", "value"], &["2", "value"]];
        let rules = edited.model()[0].field("placementrules").unwrap();
        paths.iter().map(|path| json!(value::get(rules, path))).collect()
    };
    assert_eq!(values(Edit::Rename { queue: "root.a".into(), name: "c".into() }), json!(["c.x", "x", "root.c", "ab"]));
    assert_eq!(values(Edit::Rename { queue: "root.ab".into(), name: "roots".into() })[3], "root.roots");
    let moved = values(Edit::Move { queue: "root.a.x".into(), parent: "root.ab".into() });
    assert_eq!(moved, json!(["ab.x", "root.ab.x", null, "ab"]));
}

#[test]
fn the_json_schema_suits_an_editor() {
    let validator =
        jsonschema::validator_for(&serde_json::from_str(KIND.scheduler().catalogue().json()).unwrap()).unwrap();
    let file =
        |child: Value| json!({"partitions": [{"name": "default", "queues": [{"name": "root", "queues": [child]}]}]});
    let good = json!({"name": "a", "resources": {"max": {"vcore": 4, "memory": "1Gi"}}, "limits": [{"limit": null}]});
    assert!(validator.is_valid(&file(good)));
    for bad in [json!({}), json!({"name": "a.b"}), json!({"name": "a", "resources": {"max": {"memory": "1GB"}}})] {
        assert!(!validator.is_valid(&file(bad.clone())), "{bad}");
    }
}
