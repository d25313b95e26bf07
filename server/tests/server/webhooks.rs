//! Webhooks, delivered to a receiver that each test starts on loopback.

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, Ordering},
    },
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use queuewright::{
    connector::Check,
    console::Console,
    store::health::checks::{self, Results},
    tasks::{self, Stop},
    webhooks::{collect, deliver},
};
use serde_json::{Value, json};

use crate::{policy::let_a_day_pass, support::*};

const SECRET: &str = "planted-secret";

struct Receiver {
    url: String,
    status: Arc<AtomicU16>,
    received: Arc<Mutex<Vec<(HeaderMap, String)>>>,
}

impl Receiver {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/planted-path", listener.local_addr().unwrap());
        let receiver = Self { url, status: Arc::new(AtomicU16::new(200)), received: Arc::default() };
        let (status, received) = (receiver.status.clone(), receiver.received.clone());
        let answer = async move |headers: HeaderMap, body: String| {
            received.lock().unwrap().push((headers, body));
            StatusCode::from_u16(status.load(Ordering::SeqCst)).unwrap()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        receiver
    }

    /// The bodies that have arrived since the last call.
    fn take(&self) -> Value {
        self.received.lock().unwrap().drain(..).map(|(_, body)| serde_json::from_str::<Value>(&body).unwrap()).collect()
    }

    /// A console whose webhook `ops` has these keys too.
    async fn console(&self, keys: &str) -> Fixture {
        let entry = format!("[webhooks.ops]\nurl = '{}'\nsecret_file = 'secret'\n{keys}", self.url);
        let console =
            Fixture::declaring(&format!("public_url = 'https://queues.example.org'\n{FILE_CLUSTER}{entry}")).await;
        fs::write(console.path("secret"), format!("{SECRET}\r\n")).unwrap();
        collect::run(&console.console).await.unwrap();
        console
    }
}

/// Runs the webhook's tasks as if it were `minutes` later.
async fn send(console: &Console, minutes: i64) {
    collect::run(console).await.unwrap();
    let clock = || Timestamp::now() + SignedDuration::from_mins(minutes);
    deliver::run(console, "ops", &console.webhooks()["ops"], clock).await.unwrap();
}

#[tokio::test]
async fn a_change_and_drift_are_told_once_and_signed() {
    let receiver = Receiver::start().await;
    let console = receiver.console("damping_seconds = 0").await;
    let id = console.propose(&resized(128)).await;
    send(&console.console, 0).await;
    let (headers, body) = receiver.received.lock().unwrap()[0].clone();
    let signed = format!("{}.{body}", headers["x-queuewright-timestamp"].to_str().unwrap());
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(signed).finalize();
    let expected: String = mac.into_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(headers["x-queuewright-signature"], format!("sha256={expected}"));
    let wanted = &receiver.take()[0];
    assert_eq!(wanted["summary"], "main: change 1 by editor, “Resize”, waits for review.");
    assert_eq!(wanted["link"], "https://queues.example.org/clusters/main/changes/1");

    console.settle(id, "approve").await;
    send(&console.console, 0).await;
    let id = console.propose(&resized(96)).await;
    console.edit_file(&resized(7));
    console.poll().await;
    send(&console.console, 0).await;
    console.settle_drift("revert").await;
    console.poll().await;
    send(&console.console, 0).await;
    console.edit_file(&resized(7));
    assert_state(&console.settle(id, "approve").await, "failed");
    send(&console.console, 0).await;
    send(&console.console, 0).await;
    assert_eq!(
        column(&receiver.take(), "event"),
        json!(["apply_succeeded", "drift_seen", "review_wanted", "drift_ended", "apply_succeeded", "apply_failed"])
    );
}

#[tokio::test]
async fn an_expiry_that_is_stuck_is_told() {
    let receiver = Receiver::start().await;
    let console = receiver.console("events = ['apply_failed']").await;
    let set = |value: &str| json!([{"op": "set", "queue": "root.adhoc", "field": "maxapplications", "value": value}]);
    let tomorrow = Timestamp::now() + SignedDuration::from_hours(24);
    for proposal in [json!({"edits": set("9"), "expires_at": tomorrow}), json!({"edits": set("20")})] {
        console.settle(console.submit(proposal).await, "approve").await;
    }
    let_a_day_pass(&console).await;
    send(&console.console, 0).await;
    assert_mentions(&receiver.take()[0]["summary"], "cannot go ahead");
}

#[tokio::test]
async fn an_expiry_that_has_become_impossible_is_told() {
    let receiver = Receiver::start().await;
    let console = receiver.console("events = ['apply_failed']").await;
    let tomorrow = Timestamp::now() + SignedDuration::from_hours(24);
    let lent = console.submit(json!({"text": resized(128), "expires_at": tomorrow})).await;
    console.settle(lent, "approve").await;
    let config = fs::read_to_string(console.path("queuewright.toml")).unwrap();
    console.declare(&config.replace(FILE_CLUSTER, &format!("{FILE_CLUSTER}locked = ['resources.max']\n"))).await;
    let_a_day_pass(&console).await;
    send(&console.console, 0).await;
    assert_mentions(&receiver.take()[0]["summary"], "stays live. It has expired, but cannot be undone.");
    assert_eq!(console.file(), resized(128));
}

#[tokio::test]
async fn a_merge_asks_for_review_only_if_it_makes_a_new_version() {
    let receiver = Receiver::start().await;
    let console = receiver.console("events = ['review_wanted']").await;
    let told = async || {
        send(&console.console, 0).await;
        column(&receiver.take(), "change")
    };
    let rename = json!([{"op": "rename", "queue": "root.batch", "name": "etl"}]);
    let renewed = console.submit(json!({"edits": rename})).await;
    let limit = json!([{"op": "set", "queue": "root.adhoc", "field": "maxapplications", "value": 5}]);
    let carried = console.submit(json!({"edits": limit})).await;
    assert_eq!(told().await, json!([renewed, carried]));

    console.push(&resized(128)).await;
    assert_eq!([&console.change(renewed).await["version"], &console.change(carried).await["version"]], [2, 1]);
    assert_eq!(told().await, json!([renewed]));

    let late = json!({"title": "On an old base", "base": 1, "edits": rename});
    let late = console.call("editor", "POST /clusters/main/changes", late).await.expect(201);
    assert_eq!((&late["version"], told().await), (&json!(2), json!([late["id"]])));
}

#[tokio::test]
async fn a_blip_is_not_told_and_flapping_is_told_once() {
    let receiver = Receiver::start().await;
    let console = receiver.console("").await;
    let (cluster, mut at) = (console.console.cluster("main").unwrap().id, Timestamp::now());
    let (failing, recovered) = ("health_failing", "health_recovered");
    // One poll every 30 seconds; `x` fails.
    for (polls, told) in [
        ("..xx....................", json!([])),
        ("xxx", json!([failing])),
        ("x..xx....", json!([])),
        (".", json!([recovered])),
        ("....................x.x.x.x.", json!([])),
        ("x.x.x.x.x.x.x.x.", json!([failing])),
        ("....", json!([recovered])),
    ] {
        for poll in polls.chars() {
            at += SignedDuration::from_secs(30);
            let verdict = || Some(if poll == 'x' { Err("Down.".to_owned()) } else { Ok(()) });
            let results = ["First", "Second"].map(|name| Check::ours(name, "", verdict()));
            let mut tx = console.console.db.write().await.unwrap();
            checks::record(&mut tx, cluster, Results { at, checks: &results, complete: true, continues: true })
                .await
                .unwrap();
            tx.commit().await.unwrap();
            send(&console.console, 0).await;
        }
        assert_eq!(column(&receiver.take(), "event"), told, "{polls}");
    }
}

#[tokio::test]
async fn deliveries_are_retried_in_order_after_a_restart_and_at_last_given_up() {
    let receiver = Receiver::start().await;
    let console = receiver.console("").await;
    receiver.status.store(503, Ordering::SeqCst);
    for size in [1, 2] {
        console.propose(&resized(size)).await;
        send(&console.console, 0).await;
    }
    assert_eq!(column(&receiver.take(), "change"), json!([1]), "it pauses, and the second waits behind it");
    assert_mentions(&console.get("/deliveries").await["items"][1]["problem"], "503");
    // This one has not even been collected when the console stops.
    console.propose(&resized(3)).await;

    receiver.status.store(200, Ordering::SeqCst);
    let restarted = Console::open(console.dir.path(), &console.path("queuewright.toml")).await.unwrap();
    send(&restarted, 1).await;
    assert_eq!(column(&receiver.take(), "change"), json!([1, 2, 3]));

    for (status, minutes, state) in [(400, 0, "failed"), (500, 25 * 60, "failed"), (302, 0, "pending")] {
        receiver.status.store(status, Ordering::SeqCst);
        console.call("admin", "POST /webhooks/ops/test", Value::Null).await.expect(204);
        send(&restarted, minutes).await;
        assert_eq!(console.get("/deliveries").await["items"][0]["state"], state, "{status}");
    }
    let shown = json!([console.get("/deliveries").await, console.get("/webhooks").await]).to_string();
    assert!(shown.contains("127.0.0.1") && !shown.contains("planted"), "{shown}");
}

#[tokio::test]
async fn a_title_stays_text_in_slack_and_only_the_chosen_events_are_sent() {
    let receiver = Receiver::start().await;
    let console = receiver.console("format = 'slack'\nevents = ['review_wanted']").await;
    let proposal = json!({"title": "<!channel> R&D <https://example.org|*here*>", "base": 1, "text": resized(1)});
    console.call("editor", "POST /clusters/main/changes", proposal).await.expect(201);
    send(&console.console, 0).await;
    console.settle(1, "approve").await;
    send(&console.console, 0).await;
    let sent = receiver.take();
    assert_mentions(&sent[0]["text"], "“&lt;!channel&gt; R&amp;D &lt;https://example.org|*here*&gt;”");
    assert_eq!(column(&sent, "mrkdwn"), json!([false]));
}

#[tokio::test]
async fn a_receiver_that_hangs_delays_no_other() {
    let (receiver, silent) = (Receiver::start().await, std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let console = receiver.console("[webhooks.hung]\nformat = 'slack'\nurl_file = 'url'").await;
    fs::write(console.path("url"), format!("http://{}\n", silent.local_addr().unwrap())).unwrap();
    console.propose(&resized(1)).await;
    let (running, stop) = Stop::new();
    let driver = tokio::spawn(tasks::drive(console.console.clone(), stop));
    eventually("it is delivered", async || console.get("/deliveries").await["items"][0]["state"] == "delivered").await;
    assert_eq!(column(&console.get("/webhooks").await["items"], "pending"), json!([1, 0]));
    drop(running);
    driver.await.unwrap();
}

#[tokio::test]
async fn a_faulty_entry_is_named() {
    let console = Fixture::new().await;
    for (keys, problem) in [
        ("format = 'slack'", "one of `url`"),
        ("url = 'http://127.0.0.1:1'", "to sign with"),
        ("format = 'slack'\nurl = 'ftp://127.0.0.1:1'", "begins with http"),
        ("format = 'slack'\nurl_env = 'A'\nclusters = ['other']", "no cluster named other"),
        ("format = 'slack'\nurl_env = 'A'\nevents = ['all']", "health_failing"),
    ] {
        console.declare(&format!("{FILE_CLUSTER}[webhooks.ops]\n{keys}")).await;
        assert_mentions(&console.get("/clusters").await["notices"], problem);
    }
}
