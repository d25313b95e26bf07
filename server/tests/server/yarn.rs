//! The connectors against real ResourceManagers.
//!
//! `e2e/rig/isolated.sh cargo test -- --ignored`, after `e2e/rig/install-yarn.sh`. `QUEUEWRIGHT_HADOOP` picks the release.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicU16, Ordering},
};

use queuewright::connector::{PlannedStep, Progress, Push};
use queuewright_schema::{Document, Edit, SchedulerKind};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/rig/yarn.sh");

struct Rig {
    dir: TempDir,
    kind: SchedulerKind,
    port: u16,
}

impl Rig {
    /// Starts a ResourceManager with the scheduler's sample.
    fn up(kind: SchedulerKind, options: &str) -> Self {
        static PORT: AtomicU16 = AtomicU16::new(20_000);
        let rig = Self { dir: TempDir::new().unwrap(), kind, port: PORT.fetch_add(20, Ordering::Relaxed) };
        let sample = rig.dir.path().join("sample.xml");
        fs::write(&sample, kind.scheduler().sample()).unwrap();
        rig.run(format!("up {kind} {} --port {} {options}", sample.display(), rig.port).trim_end());
        rig
    }

    fn run(&self, command: &str) -> String {
        run_rig(SCRIPT, self.dir.path(), command, "")
    }

    fn file(&self, manager: &str) -> PathBuf {
        self.dir.path().join(manager).join(self.kind.scheduler().file_name())
    }

    fn reload(&self) -> String {
        format!("reload = '{SCRIPT} refresh {}'", self.dir.path().display())
    }

    async fn console(&self, keys: &str) -> Fixture {
        let ports = [self.port, self.port + 10].into_iter().take(if self.file("rm2").exists() { 2 } else { 1 });
        let urls: Vec<_> = ports.map(|port| format!("http://127.0.0.1:{port}")).collect();
        let entry = format!("[clusters.main]\nscheduler = '{}'\nurls = {urls:?}\nuser = 'yarn'\n{keys}", self.kind);
        let console = Fixture::declaring(&entry).await;
        assert_in_sync(&console).await;
        console
    }

    /// Asks the ResourceManager itself. Null for a queue that it does not have.
    fn queue(&self, name: &str) -> Value {
        fn find<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
            match value {
                Value::Object(_)
                    if value["queueName"].as_str().is_some_and(|own| own.rsplit('.').next() == Some(name)) =>
                {
                    Some(value)
                }
                Value::Object(members) => members.values().find_map(|member| find(member, name)),
                Value::Array(items) => items.iter().find_map(|item| find(item, name)),
                _ => None,
            }
        }
        find(&serde_json::from_str(&self.run("api GET scheduler")).unwrap(), name).cloned().unwrap_or_default()
    }

    /// The live revision with these edits.
    async fn edited(&self, console: &Fixture, edits: Value) -> String {
        let live = Document::parse(self.kind, console.get("/clusters/main/config").await["text"].as_str().unwrap());
        live.apply(&serde_json::from_value::<Vec<Edit>>(edits).unwrap()).unwrap().text().to_owned()
    }

    async fn push(&self, console: &Fixture, edits: Value) -> Value {
        push_accepting_dangers(console, &self.edited(console, edits).await).await
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.run("down");
    }
}

fn set(queue: &str, field: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set", "queue": queue, "field": field, "value": value.into()})
}

fn remove(queue: &str) -> Value {
    json!({"op": "remove", "queue": queue})
}

fn add(parent: &str, name: &str, fields: Value) -> Value {
    json!({"op": "add", "parent": parent, "name": name, "fields": fields})
}

fn add_audit() -> Value {
    json!([add("root.finance", "audit", json!({"capacity": "25"})), set("root.finance.close", "capacity", "35")])
}

fn remove_risk() -> Value {
    json!([remove("root.finance.risk"), set("root.finance.close", "capacity", "100")])
}

async fn assert_in_sync(console: &Fixture) {
    console.poll().await;
    let cluster = console.get("/clusters/main").await;
    assert_eq!([&cluster["sync"]["state"], &cluster["health"]["status"]], ["in_sync", "ok"], "{cluster}");
}

async fn await_state(console: &Fixture, change: &Value, state: &str) -> Value {
    let id = change["id"].as_i64().unwrap();
    eventually(state, async || {
        console.apply().await;
        console.change(id).await["state"] != "waiting"
    })
    .await;
    let change = console.change(id).await;
    assert_state(&change, state);
    change
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn capacity_queues_are_added_resized_stopped_and_started() {
    let rig = Rig::up(SchedulerKind::Capacity, "");
    let console = rig.console("").await;
    assert_eq!(
        console.get("/clusters/main").await["environment"]["site"]["yarn.scheduler.maximum-allocation-mb"],
        "8192"
    );
    assert_live(&rig.push(&console, add_audit()).await, "full");
    assert_eq!(rig.queue("audit")["minEffectiveCapacity"]["memory"], 1792);

    let limits = json!([
        set("root.default", "maximum-capacity", "25"),
        set("root.default", "user-limit-factor", "2"),
        set("root.default", "acl_submit_applications", " analysts"),
        set("root.default", "ordering-policy", "fair"),
        set("root.finance.risk", "acl_administer_queue", " "),
        set("root.ml.training", "user-limit-factor", Value::Null),
    ]);
    assert_live(&rig.push(&console, limits).await, "full");
    assert_eq!(rig.queue("default")["maxEffectiveCapacity"]["memory"], 25_600);
    assert_live(&rig.push(&console, json!([set("", "node-locality-delay", "20")])).await, "partial");

    // A refresh alone would leave all of them stopped.
    assert_live(&rig.push(&console, json!([set("root.finance", "state", "STOPPED")])).await, "full");
    assert_live(&rig.push(&console, json!([set("root.finance", "state", Value::Null)])).await, "full");
    assert_eq!(rig.queue("risk")["state"], "RUNNING");

    assert_live(
        &rig.push(&console, json!([add("root.finance.risk", "daily", json!({"capacity": "100"}))])).await,
        "full",
    );
    assert_eq!([&rig.queue("risk")["state"], &rig.queue("daily")["state"]], ["RUNNING", "RUNNING"]);
    assert_in_sync(&console).await;

    rig.run("node unhealthy");
    await_check(&console, "No unhealthy nodes", "failing").await;
    rig.run("stop-scheduler");
    await_check(&console, "Reachable", "failing").await;
    assert_eq!(console.sync().await, "unknown");
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn a_busy_capacity_queue_is_stopped_drained_and_only_then_removed() {
    let rig = Rig::up(SchedulerKind::Capacity, "");
    let console = rig.console("").await;
    assert_live(&rig.push(&console, json!([set("root.finance.risk", "state", "RUNNING")])).await, "full");
    rig.run("job var root.finance.risk");
    // Work that the console first sees after the approval is a new harm, which would hold the change for a person.
    eventually("the job has containers", async || rig.queue("risk")["numContainers"] != 0).await;
    console.poll().await;

    // Taken back while it waits, after another change has gone live around it.
    let waiting = rig.push(&console, remove_risk()).await;
    assert_state(&waiting, "waiting");
    assert_mentions(&waiting["steps"], "root.finance.risk still has 1 application");
    assert_live(&rig.push(&console, json!([set("root.default", "maximum-capacity", "25")])).await, "full");
    assert_eq!([&rig.queue("risk")["state"], &rig.queue("close")["state"]], ["DRAINING", "RUNNING"]);
    await_state(&console, &waiting, "needs_attention").await;
    assert_state(&console.settle(waiting["id"].as_i64().unwrap(), "roll-back").await, "rolled_back");
    assert_eq!(rig.queue("risk")["state"], "RUNNING");
    assert_in_sync(&console).await;

    let waiting = rig.push(&console, json!([remove("root.finance"), set("root.default", "capacity", "12")])).await;
    assert_state(&waiting, "waiting");
    rig.run("finish var");
    assert_live(&await_state(&console, &waiting, "live").await, "full");
    assert_eq!(rig.queue("finance"), Value::Null);
    assert_in_sync(&console).await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn a_half_applied_refusal_is_repaired() {
    let rig = Rig::up(SchedulerKind::Capacity, "");
    let console = rig.console("").await;
    // Only the ResourceManager can tell that this leads nowhere, and it finds out after changing its queues.
    let bad_rule = set("", "queue-mappings", "u:etl-bot:${env.NO_SUCH_QUEUE}");
    let mut edits = add_audit();
    edits.as_array_mut().unwrap().extend([set("root.ml", "state", "STOPPED"), bad_rule.clone()]);
    let refused = rig.push(&console, edits).await;
    assert_state(&refused, "failed");
    assert_mentions(&refused["state_detail"], "removed root.finance.audit");
    assert_eq!([&rig.queue("audit"), &rig.queue("training")["state"]], [&Value::Null, &json!("RUNNING")]);
    assert_in_sync(&console).await;

    let mut edits = remove_risk();
    edits.as_array_mut().unwrap().push(bad_rule.clone());
    assert_state(&rig.push(&console, edits).await, "rolled_back");
    assert_eq!(rig.queue("risk")["state"], "RUNNING");
    assert_in_sync(&console).await;

    assert_live(&rig.push(&console, add_audit()).await, "full");

    // A larger container cannot be lowered again, so it is stored, and shows as drift.
    assert_live(
        &rig.push(
            &console,
            json!([add("root.ml", "small", json!({"capacity": "0", "maximum-allocation-mb": "2048"}))]),
        )
        .await,
        "full",
    );
    let refused = rig.push(&console, json!([set("root.ml.small", "maximum-allocation-mb", "4096"), bad_rule])).await;
    assert_mentions(&refused["state_detail"], "stored the larger containers");
    console.settle_drift("adopt").await;
    assert_live(&rig.push(&console, json!([set("root.default", "maximum-capacity", "25")])).await, "full");
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn each_step_can_run_twice_and_a_whole_push_can_be_taken_back() {
    let rig = Rig::up(SchedulerKind::Capacity, "");
    let console = rig.console("").await;
    let edits = json!([
        remove("root.finance.risk"),
        add("root.finance", "audit", json!({"capacity": "40"})),
        set("root.ml", "state", "STOPPED")
    ]);
    let [base, wanted] = [rig.edited(&console, json!([])).await, rig.edited(&console, edits).await]
        .map(|text| Document::parse(rig.kind, text));
    let push = Push {
        base,
        wanted,
        base_documents: Default::default(),
        wanted_documents: Default::default(),
        environment: serde_json::from_value(console.get("/clusters/main").await["environment"].take()).unwrap(),
        marker: "twice".to_owned(),
        restores: false,
    };
    let cluster = console.console.cluster("main").unwrap();
    let run_twice = async |steps: Vec<PlannedStep>, memo: &mut Value| {
        for step in steps.iter().flat_map(|step| [step, step]) {
            let progress = cluster.connector.run(&step.action, &push, memo).await;
            assert!(
                matches!(progress, Ok(Progress::Done(_) | Progress::Confirmed(..))),
                "{}: {progress:?}",
                step.title
            );
        }
    };
    let (mut memo, states) =
        (Value::Null, || json!(["risk", "audit", "training"].map(|name| rig.queue(name)["state"].clone())));
    run_twice(cluster.connector.plan(&push.base, &push.wanted), &mut memo).await;
    assert_eq!(states(), json!([null, "RUNNING", "STOPPED"]));
    run_twice(cluster.connector.plan_undo(&push, &memo), &mut memo).await;
    assert_eq!(states(), json!(["RUNNING", null, "RUNNING"]));
    assert_in_sync(&console).await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn weights_created_queues_and_labels_are_no_drift() {
    let rig = Rig::up(SchedulerKind::Capacity, "");
    let console = rig.console("").await;
    let on_gpu =
        |queue| [set(queue, "accessible-node-labels", "gpu"), set(queue, "accessible-node-labels.gpu.capacity", "100")];
    let managed = json!({"capacity": "5", "auto-create-child-queue.enabled": "true", "leaf-queue-template.capacity": "50", "acl_submit_applications": "*"});
    let mut edits = vec![
        add("root", "people", managed),
        set("root.production", "capacity", "35"),
        set("", "queue-mappings", "u:analyst:root.people.%user"),
    ];
    edits.extend(["root.ml", "root.ml.training"].into_iter().flat_map(on_gpu));
    assert_live(&rig.push(&console, json!(edits)).await, "partial");
    rig.run("job query default analyst");
    assert_in_sync(&console).await;
    if console.get("/clusters/main").await["environment"]["version"] == "3.3" {
        return;
    }

    let capacities = |close: &str, risk: &str| {
        [set("root.finance.close", "capacity", close), set("root.finance.risk", "capacity", risk)]
    };
    let creating = [set("root.finance", "auto-queue-creation-v2.enabled", "true")];
    assert_live(&rig.push(&console, json!([&capacities("1w", "1w")[..], &creating].concat())).await, "partial");
    rig.run("job ledger root.finance.made");
    assert_live(&rig.push(&console, json!(capacities("3w", "1w"))).await, "full");
    assert_in_sync(&console).await;

    let analytics = |values: [&str; 3]| {
        json!(
            ["adhoc", "dashboards", "experiments"]
                .into_iter()
                .zip(values)
                .map(|(name, value)| set(&format!("root.analytics.{name}"), "capacity", value))
                .collect::<Vec<_>>()
        )
    };
    assert_live(&rig.push(&console, analytics(["1w", "1w", "2w"])).await, "full");
    let lingering = rig.push(&console, analytics(["10", "80", "10"])).await;
    assert_live(&lingering, "partial");
    assert_mentions(&lingering["unconfirmed"], "restart");
    assert_mentions(&lingering["state_detail"], "only when the scheduler restarts");
    assert_in_sync(&console).await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn with_the_file_store_the_operators_text_is_written_and_refreshed() {
    let rig = Rig::up(SchedulerKind::Capacity, "--store file");
    let console = rig.console(&format!("file = {:?}\n{}", rig.file("rm1"), rig.reload())).await;
    let without_risk = rig.edited(&console, remove_risk()).await;
    assert_live(&console.push(&without_risk).await, "full");
    assert_eq!((fs::read_to_string(rig.file("rm1")).unwrap(), rig.queue("risk")), (without_risk.clone(), Value::Null));

    let refused = rig.push(&console, json!([set("", "queue-mappings", "u:etl-bot:${env.NO_SUCH_QUEUE}")])).await;
    assert_state(&refused, "failed");
    assert_mentions(&refused["state_detail"], "NO_SUCH_QUEUE");
    assert_eq!(fs::read_to_string(rig.file("rm1")).unwrap(), without_risk);
    assert_in_sync(&console).await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn the_active_one_of_a_pair_is_followed_and_an_outside_edit_reverted() {
    let rig = Rig::up(SchedulerKind::Capacity, "--ha");
    let console = rig.console("").await;
    assert_live(&rig.push(&console, json!([set("root.default", "maximum-capacity", "25")])).await, "full");
    rig.run("fail-over");
    assert_live(&rig.push(&console, add_audit()).await, "full");
    assert_in_sync(&console).await;

    let entry = json!({"key": "yarn.scheduler.capacity.root.default.maximum-capacity", "value": "90"});
    run_rig(
        SCRIPT,
        rig.dir.path(),
        "api PUT scheduler-conf",
        &json!({"global-updates": [{"entry": [entry]}]}).to_string(),
    );
    console.settle_drift("revert").await;
    assert_eq!(rig.queue("default")["maxEffectiveCapacity"]["memory"], 25_600);
    assert_in_sync(&console).await;
}

#[tokio::test]
#[ignore = "needs a real scheduler"]
async fn fair_queues_are_added_resized_and_removed() {
    let rig = Rig::up(SchedulerKind::Fair, "");
    let file = format!("file = {:?}", rig.file("rm1"));
    let console = rig.console(&file).await;
    rig.run("job notebook default researcher");
    let audit = add("root.finance", "audit", json!({"weight": "3", "maxRunningApps": "4"}));
    assert_live(&rig.push(&console, json!([audit])).await, "full");
    assert_eq!(rig.queue("audit")["maxApps"], 4);

    // With a command, the scheduler loads the file at once.
    let entry = fs::read_to_string(console.path("queuewright.toml")).unwrap();
    console.declare(&format!("{entry}\n{}", rig.reload())).await;
    assert_live(
        &rig.push(&console, json!([set("root.finance.audit", "weight", "6"), set("root.ml", "maxResources", "50%")]))
            .await,
        "full",
    );
    assert_eq!(rig.queue("ml")["maxResources"]["memory"], 51_200);
    assert_live(&rig.push(&console, json!([set("root.ml", "aclSubmitApps", " scientists")])).await, "partial");

    let children = ["audit", "close", "risk"].map(|name| remove(&format!("root.finance.{name}")));
    assert_live(&rig.push(&console, json!(children)).await, "full");
    assert_eq!([&rig.queue("audit"), &rig.queue("finance")["numActiveApps"]], [&Value::Null, &json!(0)]);
    assert_live(&rig.push(&console, json!([remove("root.engineering.ci")])).await, "full");
    assert_in_sync(&console).await;
    let queues = console.get("/clusters/main/queues").await;
    let created: Vec<_> = queues["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|queue| queue["dynamic"] == true)
        .map(|queue| &queue["path"])
        .collect();
    assert_eq!(created, ["root.users.researcher"]);
}
