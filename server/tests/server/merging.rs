//! Many changes on one base.

use std::sync::Arc;

use queuewright::tasks::{Stop, drive};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::support::*;

fn set(queue: &str, field: &str, value: &str) -> Value {
    json!({"edits": [{"op": "set", "queue": queue, "field": field, "value": value}]})
}

#[tokio::test(flavor = "multi_thread")]
async fn of_twenty_approved_changes_racing_on_one_base_none_is_lost_and_none_overwrites_another() {
    let console = Arc::new(Fixture::new().await);
    let (_running, stop) = Stop::new();
    tokio::spawn(drive(console.console.clone(), stop));
    let mut racers = JoinSet::new();
    for racer in 0..20 {
        let console = console.clone();
        racers.spawn(async move {
            // Two want the same value. Of the others, half send edits and half a whole text.
            let mut proposal = match racer {
                0 | 1 => json!({"text": resized(100 + racer)}),
                _ if racer % 2 == 0 => {
                    json!({"edits": [{"op": "add", "parent": "root", "name": format!("team-{racer}")}]})
                }
                _ => json!({"text": format!("{QUEUES}          - name: team-{racer}\n")}),
            };
            (proposal["title"], proposal["base"]) = (json!("Race"), json!(1));
            let id = &console.call("editor", "POST /clusters/main/changes", proposal).await.expect(201)["id"];
            let approval =
                console.call("approver", &format!("POST /changes/{id}/approve"), json!({"version": 1})).await;
            assert!(approval.status == 200 || racer < 2, "{}", approval.body);
        });
    }
    racers.join_all().await;
    let open = async || console.get("/changes?filter=open").await["items"].clone();
    eventually("only the conflict is left", async || column(&open().await, "state") == json!(["needs_rebase"])).await;

    let (file, loser) = (console.file(), console.change(open().await[0]["id"].as_i64().unwrap()).await);
    assert!((2..20).all(|racer| file.matches(&format!("name: team-{racer}\n")).count() == 1), "{file}");
    assert_ne!(file.contains("100Gi"), loser["text"].as_str().unwrap().contains("100Gi"));
    assert_mentions(&loser["state_detail"], "They conflict in root.batch resources.max.memory");
    assert_eq!(console.get("/clusters/main/config").await, json!({"revision": 20, "text": file}));
}

#[tokio::test]
async fn approvals_carry_over_only_while_all_affected_values_are_the_same() {
    let console = Fixture::with("approvals = 2").await;
    let land = async |proposal: Value| {
        let id = console.submit(proposal).await;
        console.decide("admin", id, "approve").await.expect(200);
        assert_state(&console.settle(id, "approve").await, "live");
    };
    land(json!({"edits": [{"op": "add", "parent": "root", "name": "ml", "queues": [{"name": "training"}]}]})).await;
    let id = console.submit(set("root.ml.training", "resources.max.memory", "32Gi")).await;
    console.decide("approver", id, "approve").await.expect(200);
    let standing = async || {
        let change = console.change(id).await;
        json!([change["state"], change["version"], change["base"], column(&change["approvals"], "by")])
    };

    land(set("root.batch", "resources.max.vcore", "32")).await;
    assert_eq!(standing().await, json!(["in_review", 1, 3, ["approver"]]));
    assert!(console.change(id).await["text"].as_str().unwrap().contains("vcore: 32"));

    // The queue's maximum was unlimited before the change, and is now its parent's.
    land(set("root.ml", "resources.max.memory", "48Gi")).await;
    assert_eq!(standing().await, json!(["in_review", 2, 4, []]));

    land(set("root.ml", "resources.max.memory", "16Gi")).await;
    let change = console.change(id).await;
    assert_state(&change, "needs_rebase");
    assert_mentions(&change["state_detail"], "not into something valid");
}

#[tokio::test]
async fn a_rename_takes_along_what_has_been_set_on_the_queue_since() {
    let console = Fixture::new().await;
    let rename = console.submit(json!({"edits": [{"op": "rename", "queue": "root.batch", "name": "etl"}]})).await;
    console.push(&resized(128)).await;
    assert_eq!(console.settle(rename, "approve").await["version"], 2);
    assert_eq!(console.file(), resized(128).replace("batch", "etl"));
}
