//! Health history and polling.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use queuewright::{
    connector::Check,
    store::health,
    tasks::{self, Stop},
};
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
    let metrics = console.send(&[], "GET //metrics", Value::Null).await.expect(200);
    let line = r#"queuewright_health_check{cluster="main",check="Configuration readable",status="failing"} 1"#;
    assert!(metrics.as_str().unwrap().lines().any(|shown| shown == line), "{metrics}");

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
async fn repeats_fold_into_runs_and_a_pause_is_a_gap() {
    let console = Fixture::new().await;
    let (cluster, start) =
        (console.console.cluster("main").unwrap().id, "2020-01-01T00:00:00Z".parse::<Timestamp>().unwrap());
    let mut tx = console.console.db.write().await.unwrap();
    for poll in (0..30).chain(60..90) {
        let check =
            Check::ours("Probe", "", Some(if (10..25).contains(&poll) { Err("down".to_owned()) } else { Ok(()) }));
        health::record(&mut tx, cluster, &check, start + SignedDuration::from_secs(30 * poll), 30, poll != 60)
            .await
            .unwrap();
    }
    let runs: i64 =
        sqlx::query_scalar("SELECT count(*) FROM health_runs WHERE check_id = 3").fetch_one(&mut *tx).await.unwrap();
    assert_eq!(runs, 4);
    tx.commit().await.unwrap();

    let range = "/clusters/main/health?from=2020-01-01T00:00:00Z&to=2020-01-01T00:45:00Z";
    let health = console.get(range).await;
    let (probe, buckets) = (&health["checks"][2], column(&health["checks"][2]["buckets"], "ok"));
    assert_eq!([&buckets[9], &buckets[10], &buckets[29], &buckets[30], &buckets[60]], [30.0, 0.0, 30.0, 0.0, 30.0]);
    assert_eq!([&probe["uptime"], &probe["status"]], [&json!(0.75), &json!("unknown")]);
    let incident =
        json!({"check": "Probe", "start": "2020-01-01T00:05:00Z", "end": "2020-01-01T00:12:30Z", "diagnosis": "down"});
    assert_eq!(health["incidents"], json!([incident]));

    console.poll().await;
    assert_eq!(console.get(range).await["incidents"], json!([]), "it is past the retention");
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
