//! What a real ResourceManager cannot be made to do: sit behind Knox, lose a reply, or ignore a request.
//!
//! The stand-in has one leaf and no nodes, and takes any key without judging it.

use std::{
    collections::BTreeMap,
    fs,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use serde_json::{Value, json};

use crate::support::*;

const KEY: &str = "yarn.scheduler.capacity.";

#[derive(Default)]
struct Manager {
    is_fair: bool,
    keys: BTreeMap<String, String>,
    ignores_updates: bool,
    fails_after_storing: bool,
    /// Each request's method, address and `Authorization`.
    requests: Vec<String>,
    updates: Vec<Value>,
}

type Shared = Arc<Mutex<Manager>>;

async fn answer(
    State(manager): State<Shared>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, String) {
    let mut manager = manager.lock().unwrap();
    let authorization = headers.get("authorization").map_or("", |value| value.to_str().unwrap());
    manager.requests.push(format!("{method} {uri} {authorization}"));
    let largest = json!({"memory": 8192, "vCores": 4});
    let reply = match (method.as_str(), uri.path().rsplit('/').next().unwrap()) {
        ("GET", "info") => {
            json!({"clusterInfo": {"haState": "ACTIVE", "resourceManagerVersion": "3.4.1", "startedOn": 1}})
        }
        ("GET", "metrics") => json!({"clusterMetrics": {"activeNodes": 0}}),
        ("GET", "scheduler") if manager.is_fair => {
            let root =
                json!({"queueName": "root", "maxApps": i32::MAX, "schedulingPolicy": "fair", "preemptable": true});
            json!({"scheduler": {"schedulerInfo": {"type": "fairScheduler", "rootQueue": root}}})
        }
        ("GET", "scheduler") => {
            let leaf = json!({"queueName": "a", "numActiveApplications": 0, "maximumAllocation": largest});
            let root = json!({"type": "capacityScheduler", "queueName": "root", "maximumAllocation": largest, "queues": {"queue": [leaf]}});
            json!({"scheduler": {"schedulerInfo": root}})
        }
        ("GET", "scheduler-conf") => {
            json!({"property": manager.keys.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Vec<_>>()})
        }
        ("PUT", "scheduler-conf") => {
            let entries = serde_json::from_str::<Value>(&body).unwrap()["global-updates"][0]["entry"].clone();
            if !manager.ignores_updates {
                let pairs = entries.as_array().into_iter().flatten().map(|entry| [&entry["key"], &entry["value"]]);
                manager.keys.extend(
                    pairs
                        .map(|pair| pair.map(|text| text.as_str().unwrap().to_owned()).into())
                        .collect::<Vec<(_, _)>>(),
                );
            }
            manager.updates.push(entries);
            let status =
                if std::mem::take(&mut manager.fails_after_storing) { StatusCode::BAD_GATEWAY } else { StatusCode::OK };
            return (status, String::new());
        }
        _ => return (StatusCode::NOT_FOUND, String::new()),
    };
    (StatusCode::OK, reply.to_string())
}

async fn serve(manager: Manager) -> (Shared, String) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (shared, address) = (Arc::new(Mutex::new(manager)), format!("http://{}", listener.local_addr().unwrap()));
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer).with_state(shared.clone())).into_future());
    (shared, address)
}

async fn capacity(path: &str, keys: &str) -> (Shared, Fixture) {
    let stored = [("root.queues", "a"), ("root.a.capacity", "100")]
        .map(|(key, value)| (format!("{KEY}{key}"), value.to_owned()));
    let (manager, address) = serve(Manager { keys: stored.into(), ..Manager::default() }).await;
    let entry = format!("[clusters.main]\nscheduler = 'capacity'\nurls = ['{address}{path}']\nuser = 'yarn'\n{keys}");
    (manager, Fixture::declaring(&entry).await)
}

async fn push_key(console: &Fixture, key: &str) -> Value {
    let property = format!("<!-- Why --><property><name>{key}</name><value>20</value></property></configuration>");
    let live = console.get("/clusters/main/config").await;
    console.push(&live["text"].as_str().unwrap().replace("</configuration>", &property)).await
}

#[tokio::test]
async fn behind_knox_only_the_changed_key_is_sent_with_basic_authentication() {
    let (manager, console) = capacity("/gateway/default/resourcemanager", "password_file = 'password'").await;
    assert_mentions(&console.check("Reachable").await, "Cannot read the password");
    fs::write(console.path("password"), "secret\n").unwrap();
    console.poll().await;
    let key = format!("{KEY}node-locality-delay");
    assert_state(&push_key(&console, &key).await, "live");

    // The store keeps no comment, and that is no drift.
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
    assert_mentions(&console.get("/clusters/main/config").await["text"], "<!-- Why -->");
    let manager = manager.lock().unwrap();
    assert_eq!(manager.updates, [json!([{"key": key, "value": "20"}])]);
    let expected = ["GET info", "GET metrics", "GET scheduler", "GET scheduler-conf", "PUT scheduler-conf"]
        .map(|call| call.replace(' ', " /gateway/default/resourcemanager/v1/cluster/") + " Basic eWFybjpzZWNyZXQ=");
    assert!(manager.requests.iter().all(|request| expected.contains(request)), "{:?}", manager.requests);
}

#[tokio::test]
async fn a_password_keeps_its_spaces_and_an_empty_one_is_never_sent() {
    let (manager, console) = capacity("", "password_file = 'password'").await;
    fs::write(console.path("password"), "\n").unwrap();
    console.poll().await;
    assert_mentions(&console.check("Reachable").await, "password is empty");
    assert_eq!(manager.lock().unwrap().requests, [""; 0]);

    fs::write(console.path("password"), "\u{feff} a \r\n").unwrap();
    console.poll().await;
    assert_eq!(manager.lock().unwrap().requests[0], "GET /ws/v1/cluster/info Basic eWFybjogYSA=");
}

#[tokio::test]
async fn the_store_and_not_the_status_tells_whether_an_update_worked() {
    let (manager, console) = capacity("", "").await;
    manager.lock().unwrap().ignores_updates = true;
    let ignored = push_key(&console, &format!("{KEY}node-locality-delay")).await;
    assert_state(&ignored, "failed");
    assert_mentions(&ignored["state_detail"], "stored none of it");

    manager.lock().unwrap().ignores_updates = false;
    manager.lock().unwrap().fails_after_storing = true;
    assert_state(&console.settle(ignored["id"].as_i64().unwrap(), "retry").await, "live");
}

#[tokio::test]
async fn a_key_outside_the_scheduler_is_never_sent() {
    let (manager, console) = capacity("", "").await;
    let refused = push_key(&console, "yarn.admin.acl").await;
    assert_state(&refused, "failed");
    assert_mentions(&refused["state_detail"], "not a key of the scheduler");
    assert_eq!(manager.lock().unwrap().updates, [Value::Null; 0]);
}

#[tokio::test]
async fn a_write_that_reaches_only_one_file_needs_attention() {
    const BEFORE: &str = "<allocations/>";
    const AFTER: &str = "<allocations><userMaxAppsDefault>5</userMaxAppsDefault></allocations>";
    let (_manager, address) = serve(Manager { is_fair: true, ..Manager::default() }).await;
    let files = "['one.xml', {read = 'cat two.xml', write = 'test -e up && cat >two.xml'}]";
    let console = Fixture::declaring(&format!(
        "[clusters.main]\nscheduler = 'fair'\nurls = ['{address}']\nfiles = {files}\nreload = 'true'"
    ))
    .await;
    let copies = || ["one.xml", "two.xml"].map(|name| fs::read_to_string(console.path(name)).unwrap());
    ["one.xml", "two.xml"].iter().for_each(|name| fs::write(console.path(name), BEFORE).unwrap());
    console.poll().await;

    let partial = console.push(AFTER).await;
    assert_state(&partial, "needs_attention");
    assert_mentions(&partial["state_detail"], "one.xml has the new text");
    assert_eq!(copies(), [AFTER, BEFORE]);
    fs::write(console.path("up"), "").unwrap();
    assert_state(&console.settle(partial["id"].as_i64().unwrap(), "retry").await, "live");
    assert_eq!(copies(), [AFTER, AFTER]);

    fs::write(console.path("two.xml"), BEFORE).unwrap();
    console.settle_drift("revert").await;
    assert_eq!(copies(), [AFTER, AFTER]);
}

#[tokio::test]
async fn a_file_command_that_is_given_up_leaves_nothing_running() {
    let (_manager, address) = serve(Manager { is_fair: true, ..Manager::default() }).await;
    let files = "[{read = '(sleep 2; touch survived) | cat', write = 'true'}]";
    let console = Fixture::declaring(&format!(
        "[clusters.main]\nscheduler = 'fair'\nurls = ['{address}']\nfiles = {files}\napply_timeout_seconds = 1"
    ))
    .await;
    assert_mentions(&console.check("Configuration readable").await, "did not end within 1 s");
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert!(!console.path("survived").exists());
}
