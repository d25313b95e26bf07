//! The connector against a real YuniKorn, with no more rights than the documented Role.
//!
//! `e2e/rig/isolated.sh cargo test -- --ignored`, after `e2e/rig/install-yunikorn.sh`.

use std::{fmt::Write as _, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use queuewright::{
    connector::{Fault, Progress, Push, yunikorn::kubernetes::Kubernetes},
    store::bundles::gzip,
};
use queuewright_schema::{Document, Environment, SchedulerKind, Version, yunikorn::BUILT_IN_CONFIGURATION};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::{Mutex, MutexGuard};

use crate::support::*;

const MAPS: &str = "/api/v1/namespaces/yunikorn/configmaps";

/// The scheduler's port is fixed.
static TURN: Mutex<()> = Mutex::const_new(());

struct Rig {
    dir: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    /// Starts a scheduler that finds these ConfigMaps, by name.
    async fn up(maps: Value) -> Self {
        let rig = Self { dir: TempDir::new().unwrap(), _turn: TURN.lock().await };
        rig.run("up", "");
        rig.run("stop-scheduler", "");
        for (name, map) in maps.as_object().unwrap() {
            let mut map = map.clone();
            map["metadata"] = json!({"name": name});
            rig.run(&format!("api POST {MAPS}"), &map.to_string());
        }
        rig.run("start-scheduler", "");
        rig
    }

    async fn with_queues() -> Self {
        Self::up(json!({"yunikorn-configs": {"data": {"queues.yaml": QUEUES}}})).await
    }

    fn run(&self, command: &str, input: &str) -> String {
        run_rig(concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/rig/yunikorn.sh"), self.dir.path(), command, input)
    }

    fn map(&self) -> Value {
        serde_json::from_str(&self.run(&format!("api GET {MAPS}/yunikorn-configs"), "")).unwrap()
    }

    fn set(&self, key: &str, value: Value) {
        self.run(&format!("api PATCH {MAPS}/yunikorn-configs"), &json!({"data": {key: value}}).to_string());
    }

    async fn console(&self, keys: &str) -> Fixture {
        let kubeconfig = self.dir.path().join("console.kubeconfig");
        let entry = "scheduler = 'yunikorn'\nurl = 'http://127.0.0.1:9080'\nnamespace = 'yunikorn'";
        Fixture::declaring(&format!("[clusters.main]\n{entry}\nkubeconfig = {kubeconfig:?}\n{keys}")).await
    }

    /// Asks the scheduler itself.
    async fn batch_gibibytes(&self) -> i64 {
        let reply = reqwest::get("http://127.0.0.1:9080/ws/v1/partition/default/queue/root.batch").await.unwrap();
        reply.json::<Value>().await.unwrap()["maxResource"]["memory"].as_i64().unwrap_or(0) >> 30
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.run("down", "");
    }
}

async fn await_sync(console: &Fixture, state: &str) {
    eventually(state, async || {
        console.poll().await;
        console.sync().await == state
    })
    .await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn without_config_maps_the_built_in_queues_are_imported_and_the_map_is_created() {
    let rig = Rig::up(json!({})).await;
    let console = rig.console("version = '1.5'").await;
    assert_eq!(console.get("/clusters/main/config").await["text"], BUILT_IN_CONFIGURATION);
    let cluster = console.get("/clusters/main").await;
    assert_eq!(
        [&cluster["sync"]["state"], &cluster["health"]["status"], &cluster["environment"]["version"]],
        ["in_sync", "ok", "1.9"]
    );

    assert_live(&console.push(QUEUES).await, "full");
    assert_eq!((rig.run("get-config", ""), rig.batch_gibibytes().await), (QUEUES.to_owned(), 64));
    rig.run("job nightly root.batch 2 4Gi", "");
    eventually("the job shows", async || {
        console.poll().await;
        console.get("/clusters/main/queues").await["items"][2]["used"]["vcore"] == 2000
    })
    .await;

    // The sample has one of nearly everything.
    assert_live(&push_accepting_dangers(&console, SchedulerKind::Yunikorn.scheduler().sample()).await, "partial");
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn helms_queues_are_taken_over_under_their_policy_group_and_other_keys_stay() {
    let defaults = json!({"data": {"service.policyGroup": "teams", "teams.yaml": QUEUES}});
    let others = json!({"data": {"log.level": "warn", "queues.yaml": "unused"}, "binaryData": {"logo.png": "AAAA"}});
    let rig = Rig::up(json!({"yunikorn-defaults": defaults, "yunikorn-configs": others})).await;
    let console = rig.console("").await;
    let id = console.propose(&resized(128)).await;
    assert_mentions(&console.change(id).await["notices"], "queue values in Helm will stop applying");

    assert_live(&console.settle(id, "approve").await, "full");
    assert_eq!(rig.batch_gibibytes().await, 128);
    let mut map = rig.map();
    assert_eq!(map["data"]["teams.yaml"], resized(128));
    map["data"].as_object_mut().unwrap().retain(|key, _| key != "teams.yaml" && key != "queuewright.push");
    assert_eq!(json!({"data": map["data"], "binaryData": map["binaryData"]}), others);
    console.poll().await;
    assert_eq!(console.get("/clusters/main").await["notices"], json!([]));
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn gzip_is_kept_where_it_is_found_and_used_where_the_file_would_not_fit() {
    let gzipped = |text: &str| json!({"queues.yaml.gz": STANDARD.encode(gzip(text))});
    let rig =
        Rig::up(json!({"yunikorn-configs": {"data": {"queues.yaml": resized(1)}, "binaryData": gzipped(QUEUES)}}))
            .await;
    let console = rig.console("").await;
    assert_eq!(console.get("/clusters/main/config").await["text"], QUEUES);
    assert_live(&console.push(&resized(128)).await, "full");
    assert_eq!((&rig.map()["binaryData"], rig.batch_gibibytes().await), (&gzipped(&resized(128)), 128));

    rig.run(&format!("api PATCH {MAPS}/yunikorn-configs"), r#"{"binaryData": null}"#);
    console.settle_drift("adopt").await;
    let mut large = resized(96);
    for team in 0..5000 {
        writeln!(
            large,
            "          - {{name: team-{team}, resources: {{max: {{memory: 8Gi, vcore: 0}}}}}} # {}",
            "-".repeat(150)
        )
        .unwrap();
    }
    assert_live(&console.push(&large).await, "full");
    let map = rig.map();
    assert!(map["data"]["queues.yaml"].is_null() && map["binaryData"] == gzipped(&large));
    assert_eq!(rig.batch_gibibytes().await, 96);
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn an_outside_edit_is_not_overwritten_and_can_be_reverted_even_if_it_stops_the_scheduler() {
    let rig = Rig::with_queues().await;
    let console = rig.console("apply_timeout_seconds = 3").await;
    rig.run("put-config -", &resized(7));
    assert_state(&console.push(&resized(128)).await, "failed");
    assert_eq!(rig.run("get-config", ""), resized(7));
    console.settle_drift("revert").await;
    assert_live(&console.change(2).await, "full");
    assert_eq!(rig.batch_gibibytes().await, 64);

    rig.run("put-config -", "partitions: [");
    rig.run("stop-scheduler", "");
    console.settle_drift("revert").await;
    assert_state(&console.change(3).await, "needs_attention");
    rig.run("start-scheduler", "");
    assert_state(&console.settle(3, "retry").await, "live");
    await_sync(&console, "in_sync").await;
}

/// The console's own rules would not let such files through, so this drives the connector by itself.
#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn files_that_validation_or_a_reload_refuses_are_told_apart_and_steps_can_be_repeated() {
    let rig = Rig::with_queues().await;
    let cluster = rig.console("").await.console.cluster("main").unwrap();
    let (connector, before) = (&cluster.connector, rig.map()["data"].clone());
    let document = |text: &str| Document::parse(SchedulerKind::Yunikorn, text);

    for (text, refused_at) in [(QUEUES.replace("64Gi", "lots"), 0), (QUEUES.replace("'*'", "'a  b'"), 3)] {
        let environment = Environment::new(Version::new(1, 9));
        let push = Push {
            base: document(QUEUES),
            wanted: document(&text),
            base_documents: Default::default(),
            wanted_documents: Default::default(),
            environment,
            marker: "test".to_owned(),
            restores: false,
        };
        let (plan, mut memo) = (connector.plan(&push.base, &push.wanted), Value::Null);
        for step in plan[..refused_at].iter().flat_map(|step| [step, step]) {
            connector.run(&step.action, &push, &mut memo).await.unwrap();
        }
        let mut result = Ok(Progress::NotYet(String::new(), Vec::new()));
        while matches!(result, Ok(Progress::NotYet(..))) {
            result = connector.run(&plan[refused_at].action, &push, &mut memo).await;
        }
        assert!(matches!(result, Err(Fault::Refused(_))), "{result:?}");
        if refused_at > 0 {
            for step in connector.plan_undo(&push, &memo).iter().flat_map(|step| [step, step]) {
                connector.run(&step.action, &push, &mut memo).await.unwrap();
            }
        }
        assert_eq!(rig.map()["data"], before);
    }
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn a_push_that_the_scheduler_does_not_take_is_removed_again() {
    let rig = Rig::up(json!({"yunikorn-defaults": {"data": {"queues.yaml": QUEUES}}})).await;
    // It sees the update, but goes on reading the key of the group that it was started with.
    let console = rig.console("policy_group = 'other'").await;
    let change = console.push(&resized(128)).await;
    assert_state(&change, "rolled_back");
    assert_mentions(&change["state_detail"], "kept its old queues");
    assert_eq!((&rig.map()["data"], rig.batch_gibibytes().await), (&Value::Null, 64));
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn an_update_that_never_arrives_needs_attention() {
    let rig = Rig::up(
        json!({"yunikorn-configs": {"data": {"queues.yaml": QUEUES, "service.enableConfigHotRefresh": "false"}}}),
    )
    .await;
    let console = rig.console("apply_timeout_seconds = 3").await;
    assert_mentions(&console.get("/clusters/main").await["notices"], "enableConfigHotRefresh is off");
    let change = console.push(&resized(128)).await;
    assert_state(&change, "needs_attention");
    assert_mentions(&change["state_detail"], "has not seen it");

    assert_live(&console.settle(1, "accept").await, "none");
    await_sync(&console, "drifted").await;
    rig.run("stop-scheduler", "");
    rig.run("start-scheduler", "");
    await_sync(&console, "in_sync").await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn a_removed_property_is_pending_until_a_restart() {
    let rig = Rig::with_queues().await;
    let console = rig.console("").await;
    let properties = "{application.sort.policy: fair, priority.offset: '5', preemption.delay: 90s, preemption.policy: Fence, quota.preemption.delay: 1h}";
    assert_live(&console.push(&format!("{QUEUES}            properties: {properties}\n")).await, "full");

    let change = push_accepting_dangers(&console, QUEUES).await;
    assert_live(&change, "partial");
    assert_mentions(
        &change["unconfirmed"],
        "root.adhoc: properties.priority.offset takes effect when the scheduler restarts",
    );
    console.poll().await;
    assert_mentions(&console.get("/clusters/main").await["notices"], "Until the scheduler is restarted");
    assert_eq!(console.sync().await, "in_sync");
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn health_shows_an_outage_a_failing_check_a_stale_one_and_a_deadlock() {
    let rig = Rig::with_queues().await;
    let console = rig.console("").await;
    rig.run("stop-scheduler", "");
    await_check(&console, "Reachable", "failing").await;
    assert_eq!([console.sync().await, console.check("Failed nodes").await["status"].clone()], ["unknown", "unknown"]);
    assert_state(&console.push(&resized(128)).await, "failed");
    assert_eq!(rig.run("get-config", ""), QUEUES);

    rig.run("start-scheduler", "");
    assert_live(&console.settle(1, "retry").await, "full");
    await_check(&console, "Reachable", "ok").await;
    let incidents = &console.get("/clusters/main/health").await["incidents"];
    assert!(column(incidents, "check") == json!(["Reachable"]) && incidents[0]["end"].is_string(), "{incidents}");

    rig.set("health.checkInterval", json!("1s"));
    let container = json!({"name": "c", "image": "none", "resources": {"requests": {"cpu": "100"}}});
    let overcommit = json!({"metadata": {"name": "huge"}, "spec": {"nodeName": "node-1", "containers": [container]}});
    rig.run("api POST /api/v1/namespaces/jobs/pods", &overcommit.to_string());
    await_check(&console, "Negative resources: nodes", "failing").await;
    rig.set("health.checkInterval", json!("0"));
    await_check(&console, "Failed nodes", "stale").await;

    console.call("admin", "PATCH /clusters/main/health/settings", json!({"timeout_seconds": 2})).await.expect(200);
    rig.run("put-config -", &QUEUES.replace("default", "other"));
    await_check(&console, "Not deadlocked", "failing").await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn settings_are_pushed_alone_await_a_restart_and_drift() {
    let held = json!({"log.level": "warn", "event.maxStreams": "7"});
    let helm = json!({"queues.yaml": QUEUES, "event.maxStreams": "9"});
    let rig = Rig::up(json!({"yunikorn-defaults": {"data": helm}, "yunikorn-configs": {"data": held}})).await;
    let console = rig.console("").await;
    let propose = async |base: i64, settings: Value| {
        let proposal = json!({"title": "Tune", "base": base, "settings": settings, "accept_dangers": "Anyway."});
        console.call("editor", "POST /clusters/main/changes", proposal).await
    };
    let shown = async || {
        console.poll().await;
        console.get("/clusters/main/settings").await
    };
    for (settings, rule) in [
        (json!({"service.policyGroup": "other"}), "locked"),
        (json!({"service.enableConfigHotRefresh": false}), "locked"),
        (json!({"kubernetes.qps": "many"}), "setting-unparsable"),
    ] {
        assert_eq!(propose(1, settings).await.expect(422)["diagnostics"][0]["rule"], rule);
    }

    propose(1, json!({"health.checkInterval": 0, "event.maxStreams": null})).await.expect(201);
    assert_live(&console.settle(1, "approve").await, "full");
    let mut data = rig.map()["data"].clone();
    data.as_object_mut().unwrap().remove("queuewright.push");
    assert_eq!(data, json!({"health.checkInterval": "0", "log.level": "warn"}), "the queues stay with Helm");
    assert_eq!(shown().await["inherited"], json!({"event.maxStreams": "9"}));
    assert_eq!(console.check("Failed nodes").await["status"], "stale");

    propose(2, json!({"service.clusterId": "renamed"})).await.expect(201);
    assert_live(&console.settle(2, "approve").await, "partial");
    assert_eq!(shown().await["pending"], json!({"service.clusterId": null}));
    assert_mentions(&console.get("/clusters/main").await["notices"], "Pending until the scheduler is restarted");
    rig.run("stop-scheduler", "");
    rig.run("start-scheduler", "");
    eventually("nothing is pending", async || shown().await["pending"] == json!({})).await;
    assert_eq!(console.get("/clusters/main/health").await["restarts"].as_array().unwrap().len(), 2);
    assert_eq!(console.change(2).await["unconfirmed"], json!([]));

    rig.set("log.level", json!("debug"));
    await_sync(&console, "drifted").await;
    let differences = &console.get("/clusters/main/drift").await["outside_edit"]["differences"];
    assert_eq!(column(differences, "field"), json!(["log.level"]));
    console.settle_drift("revert").await;
    assert_live(&console.change(3).await, "full");
    assert_eq!(rig.map()["data"]["log.level"], "warn");
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn a_write_loses_to_one_that_came_after_its_read() {
    let rig = Rig::up(json!({})).await;
    let cluster = rig.console("").await.console.cluster("main").unwrap();
    let kubernetes = Kubernetes::new(&cluster.entry, Duration::from_secs(30)).unwrap();
    // First the other writer creates the map, then it changes it.
    for theirs in [resized(1), resized(2)] {
        let seen = kubernetes.read().await.unwrap();
        rig.run("put-config -", &theirs);
        let result = kubernetes.write(&seen, "queues.yaml", &seen.slots_for("queues.yaml", QUEUES, "test")).await;
        assert!(matches!(&result, Err(Fault::Unavailable(why)) if why.contains("409")), "{result:?}");
        assert_eq!(rig.map()["data"], json!({"queues.yaml": theirs}));
    }
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn drift_is_adopted_or_reverted_a_rollback_restores_what_is_in_effect_and_gitops_is_left_to_write() {
    let rig = Rig::with_queues().await;
    let console = rig.console("").await;
    let offset = async || {
        let reply = reqwest::get("http://127.0.0.1:9080/ws/v1/partition/default/queue/root.adhoc").await.unwrap();
        reply.json::<Value>().await.unwrap()["priorityOffset"].as_i64().unwrap_or(0)
    };
    let edited = format!("{}            properties: {{priority.offset: '5'}}\n", resized(7));
    for (decision, in_effect) in [("revert", (64, 0)), ("adopt", (7, 5))] {
        rig.run("put-config -", &edited);
        eventually("the edit is in effect", async || offset().await == 5).await;
        await_sync(&console, "drifted").await;
        console.settle_drift(decision).await;
        assert_eq!((rig.batch_gibibytes().await, offset().await), in_effect, "{decision}");
        await_sync(&console, "in_sync").await;
    }

    assert_live(&console.settle(console.submit(json!({"restore": 1})).await, "approve").await, "full");
    assert_eq!((rig.batch_gibibytes().await, offset().await), (64, 0));

    let restored = rig.run("get-config", "");
    let sync = |gibibytes: &str| {
        let patch = json!({"data": {"queues.yaml": restored.replace("64Gi", gibibytes)}});
        rig.run(&format!("api PATCH {MAPS}/yunikorn-configs?fieldManager=kustomize-controller"), &patch.to_string());
    };
    sync("32Gi");
    console.settle_drift("adopt").await;
    let change = console.push(&restored.replace("64Gi", "48Gi")).await;
    assert_mentions(&change["state_detail"], "Flux owns queues.yaml");
    assert_eq!(rig.batch_gibibytes().await, 32);
    sync("48Gi");
    console.apply().await;
    assert_live(&console.change(change["id"].as_i64().unwrap()).await, "full");
    assert_eq!(rig.batch_gibibytes().await, 48);
}
