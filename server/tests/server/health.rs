//! Health history and polling.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use queuewright::{
    connector::Check,
    console::Console,
    store::health::{
        self,
        checks::{self, Results},
        queue_use,
    },
    tasks::{self, Stop},
};
use queuewright_schema::wire::LiveQueue;
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_failure_is_one_incident_until_it_ends() {
    let console = Fixture::new().await;
    fs::write(console.path("queues.yaml"), b"\xff\xfe").unwrap();
    console.poll().await;
    console.poll().await;
    let check = console.check("Configuration readable").await;
    assert_eq!(check["status"], "failing");
    assert_mentions(&check["diagnosis"], "UTF-8");
    assert_eq!(console.sync().await, "unknown");
    assert_eq!(column(&console.get("/clusters/main/health").await["incidents"], "end"), json!([null]));

    console.edit_file(QUEUES);
    console.push(&resized(128)).await;
    console.poll().await;
    let health = console.get("/clusters/main/health").await;
    assert!(health["incidents"][0]["end"].is_string());
    assert_eq!(column(&health["checks"], "status"), json!(["ok", "ok"]));
    assert_eq!(column(&health["applies"], "outcome"), json!(["live"]));
    assert!(health["latency"][89]["mean_ms"].is_number());
}

#[tokio::test]
async fn metrics_name_clusters_only_to_a_token_or_where_that_is_allowed() {
    let console = Fixture::new().await;
    let has = |metrics: &Value, line: &str| metrics.as_str().unwrap().lines().any(|shown| shown == line);
    let check = r#"queuewright_health_check{cluster="main",check="Configuration readable",status="ok"} 1"#;
    let anonymous = console.send(&[], "GET //metrics", Value::Null).await.expect(200);
    assert!(has(&anonymous, r#"queuewright_clusters_by_health{status="ok"} 1"#), "{anonymous}");
    assert!(!anonymous.to_string().contains("main"), "{anonymous}");
    assert!(has(&console.call("viewer", "GET //metrics", Value::Null).await.expect(200), check));
    console.send(&[("authorization", "Bearer expired")], "GET //metrics", Value::Null).await.expect(401);

    console.declare(&format!("public_metrics = true\n{FILE_CLUSTER}")).await;
    assert!(has(&console.send(&[], "GET //metrics", Value::Null).await.expect(200), check));
}

/// A whole hour, some days ago.
fn days_ago(days: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() / 3600 * 3600 - days * 86_400).unwrap()
}

/// Records the check `Probe` every 30 seconds: `.` passes, `x` fails, and a space is a poll that was not made.
async fn probe(console: &Fixture, start: Timestamp, polls: &str) {
    let (cluster, mut continues) = (console.console.cluster("main").unwrap().id, false);
    let mut tx = console.console.db.write().await.unwrap();
    for (index, poll) in (0..).zip(polls.chars()) {
        let results = [Check::ours("Probe", "", Some(if poll == 'x' { Err("down".to_owned()) } else { Ok(()) }))];
        let at = start + SignedDuration::from_secs(30 * index);
        if poll != ' ' {
            checks::record(&mut tx, cluster, Results { at, checks: &results, complete: true, continues })
                .await
                .unwrap();
        }
        continues = poll != ' ';
    }
    tx.commit().await.unwrap();
}

async fn history(console: &Fixture, from: Timestamp, minutes: i64) -> Value {
    console.get(&format!("/clusters/main/health?from={from}&to={}", from + SignedDuration::from_mins(minutes))).await
}

async fn rows(console: &Fixture, count: &'static str) -> i64 {
    sqlx::query_scalar(count).fetch_one(&mut *console.console.db.read().await.unwrap()).await.unwrap()
}

const POINTS: &str = "SELECT count(*) FROM health_points JOIN health_checks ON id = check_id WHERE name = 'Probe'";

#[tokio::test]
async fn repeats_cost_nothing_and_a_pause_is_a_gap() {
    let (console, start) = (Fixture::new().await, days_ago(1));
    let polls = [".".repeat(10), "x".repeat(15), ".".repeat(6), " ".repeat(29), ".".repeat(31)].concat();
    probe(&console, start, &polls).await;
    assert_eq!(rows(&console, POINTS).await, 5);

    let health = history(&console, start, 45).await;
    let (probe, buckets) = (&health["checks"][0], column(&health["checks"][0]["buckets"], "ok"));
    assert_eq!([&buckets[9], &buckets[10], &buckets[29], &buckets[30], &buckets[60]], [30.0, 0.0, 30.0, 0.0, 30.0]);
    assert_eq!([&probe["uptime"], &probe["status"]], [&json!(0.75), &json!("unknown")]);
    let [began, ended] = [300, 750].map(|seconds| start + SignedDuration::from_secs(seconds));
    assert_eq!(
        health["incidents"],
        json!([{"check": "Probe", "start": began, "end": ended, "failures": 1, "diagnosis": "down"}])
    );
}

#[tokio::test]
async fn old_flapping_is_rolled_up_with_the_same_uptime_and_at_last_dropped() {
    let (console, start) = (Fixture::new().await, days_ago(5));
    probe(&console, start, &format!("{}.", ".x..".repeat(60))).await;
    let keep = async |days: u32| {
        console
            .call("admin", "PATCH /clusters/main/health/settings", json!({"retention_days": days}))
            .await
            .expect(200);
        history(&console, start, 120).await
    };
    assert_eq!(rows(&console, POINTS).await, 121);
    let health = keep(90).await;
    assert_eq!(rows(&console, POINTS).await, 4);
    assert!((health["checks"][0]["uptime"].as_f64().unwrap() - 0.75).abs() < 1e-4, "{}", health["checks"][0]["uptime"]);
    assert_eq!(column(&health["incidents"], "failures"), json!([30, 30]));

    let health = keep(4).await;
    assert_eq!([&health["checks"][0]["uptime"], &health["incidents"]], [&Value::Null, &json!([])]);
    assert_eq!(rows(&console, POINTS).await, 1);
}

#[tokio::test]
async fn even_a_short_stop_of_the_console_is_a_gap() {
    let console = Fixture::new().await;
    console.poll().await;
    let stopped = Timestamp::now();
    let restarted = Console::open(console.dir.path(), &console.path("queuewright.toml")).await.unwrap();
    let range = format!("/clusters/main/health?from={stopped}&to={}", Timestamp::now());
    tasks::poll::run(&restarted, &restarted.cluster("main").unwrap()).await.unwrap();
    assert_eq!(column(&console.get(&range).await["checks"], "uptime"), json!([null, null]));
    assert_eq!(console.check("Configuration readable").await["uptime"], 1.0);
}

#[tokio::test]
async fn drift_is_marked_and_leads_to_the_outside_edit() {
    let console = Fixture::new().await;
    console.edit_file(&resized(7));
    console.poll().await;
    assert_eq!(column(&console.get("/clusters/main/health").await["drifts"], "end"), json!([null]));
    console.settle_drift("adopt").await;
    console.poll().await;
    assert_eq!(column(&console.get("/clusters/main/health").await["drifts"], "revision"), json!([2]));
}

#[tokio::test]
async fn use_is_summed_at_each_step_and_an_idle_queue_takes_no_room() {
    let console = Fixture::new().await;
    let (cluster, at) = (console.console.cluster("main").unwrap().id, days_ago(0));
    let queue = |path: &str, used: i64, pending: i64| {
        let [used, pending] = [used, pending].map(|amount| [("memory".to_owned(), amount)].into());
        LiveQueue { path: path.to_owned(), used, pending, ..LiveQueue::default() }
    };
    let mut tx = console.console.db.write().await.unwrap();
    for (used, pending) in [(60, 0), (30, 5), (0, 0)] {
        let queues = [queue("root.batch", used, pending), queue("root.adhoc", 0, 0)];
        queue_use::record(&mut tx, cluster, at, &queues).await.unwrap();
    }
    tx.commit().await.unwrap();
    assert_eq!(rows(&console, "SELECT count(*) FROM queue_use").await, 3);

    for (days, steps) in [(1, 96), (7, 84), (90, 90)] {
        let found = console.get(&format!("/clusters/main/queue-use?queue=root.batch&days={days}")).await;
        let sampled = found["sampled"].as_array().unwrap();
        let index = sampled.iter().position(|sampled| sampled == true).unwrap();
        assert_eq!(
            (sampled.len(), &found["resources"]["memory"][index]),
            (steps, &json!({"mean": 30, "peak": 60, "pending": 5}))
        );
    }
    let idle = console.get("/clusters/main/queue-use?queue=root.adhoc").await;
    assert!(idle["resources"] == json!({}) && idle["sampled"].to_string().contains("true"));
    console.call("admin", "GET /clusters/main/queue-use?queue=root&days=0", Value::Null).await.expect(422);

    let mut tx = console.console.db.write().await.unwrap();
    health::tidy(&mut tx, cluster, at + SignedDuration::from_hours(48), 90).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(rows(&console, "SELECT count(*) FROM queue_use").await, 2);
}

#[tokio::test]
async fn settings_change_only_what_is_named_and_off_is_not_green() {
    let console = Fixture::new().await;
    let patch = async |body| console.call("admin", "PATCH /clusters/main/health/settings", body).await;
    patch(json!({"retention_days": 7})).await.expect(200);
    patch(json!({"timeout_seconds": 0})).await.expect(422);
    patch(json!({"interval": 5})).await.expect(422);
    let settings = patch(json!({"interval_seconds": 0})).await.expect(200);
    assert_eq!(settings, json!({"interval_seconds": 0, "timeout_seconds": 10, "retention_days": 7}));
    let cluster = console.get("/clusters/main").await;
    assert_eq!([&cluster["health"]["status"], &cluster["sync"]["state"]], ["unknown", "unknown"]);
}

#[tokio::test]
async fn a_hung_cluster_delays_no_other() {
    let console = Fixture::new().await;
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    console
        .declare(&format!(
            "{FILE_CLUSTER}[clusters.hung]\nscheduler = 'yunikorn'\nurl = '{url}'\nnamespace = 'a'\nkubeconfig = 'none'"
        ))
        .await;
    console.call("admin", "PATCH /clusters/hung/health/settings", json!({"timeout_seconds": 300})).await.expect(200);
    let (running, stop) = Stop::new();
    let driver = tokio::spawn(tasks::drive(console.console.clone(), stop));

    let id = console.propose(&resized(128)).await;
    console.decide("approver", id, "approve").await.expect(200);
    eventually("the change is live", async || {
        console.change(id).await["state"] == "live" && console.sync().await == "in_sync"
    })
    .await;
    assert_eq!(console.get("/clusters/hung").await["health"]["status"], "unknown");
    drop(running);
    driver.await.unwrap();
}

#[tokio::test]
async fn a_step_of_latency_that_outlasts_the_range_fills_its_last_bucket_too() {
    let (console, from) = (Fixture::new().await, days_ago(10));
    let (cluster, mut tx) = (console.console.cluster("main").unwrap().id, console.console.db.write().await.unwrap());
    health::latency::record(&mut tx, cluster, from, std::time::Duration::from_secs(1)).await.unwrap();
    tx.commit().await.unwrap();
    let to = from + SignedDuration::from_mins(30);
    let shown = console.get(&format!("/clusters/main/health?from={from}&to={to}")).await;
    assert_eq!(column(&shown["latency"], "mean_ms"), json!(vec![1000.0; 90]));
}
