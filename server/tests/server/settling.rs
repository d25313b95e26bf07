//! A running scheduler that does not do as it was told, and work that comes after the approval.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{fake::Fake, support::*};

/// Runs the tasks until the change's timeline has this event, and returns the change.
async fn watch(console: &Fixture, id: i64, event: &str) -> Value {
    eventually(event, async || {
        console.poll().await;
        console.apply().await;
        column(&console.change(id).await["timeline"], "kind").to_string().contains(&format!("\"{event}\""))
    })
    .await;
    console.change(id).await
}

#[tokio::test]
async fn queues_that_are_dropped_ten_seconds_after_a_clean_load_are_caught_and_the_change_is_rolled_back() {
    let (fake, console) = Fake::with_console("").await;
    let change = console.push(&resized(128)).await;
    assert_eq!([&change["state"], &change["verification"]], ["live", "full"]);
    let ten_seconds_later = Timestamp::now() + SignedDuration::from_secs(10);
    while Timestamp::now() < ten_seconds_later {
        console.poll().await;
        console.apply().await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    assert!(console.change(1).await["timing"]["settles_at"].is_string());

    fake.world().dropped = true;
    let change = watch(&console, 1, "unsettled").await;
    assert_state(&change, "rolled_back");
    assert_mentions(&change["state_detail"], "root.adhoc: the queue is missing");
    let undo = console.change(2).await;
    assert_eq!(
        [&undo["state"], &undo["verification"], &undo["timing"]["undoes"]],
        [&json!("live"), &json!("full"), &json!(1)]
    );
    assert_eq!(fake.world().stored(), QUEUES);
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
}

#[tokio::test]
async fn where_a_rollback_would_harm_work_a_person_applies_the_change_again() {
    let (fake, console) = Fake::with_console("").await;
    let again = async |revision: i64| {
        console.call("approver", "POST /clusters/main/drift/apply-again", json!({"revision": revision})).await
    };
    again(1).await.expect(409);
    // Going back would remove `root.batch`, which is in use.
    let without = QUEUES.replace("batch", "other");
    assert_state(&console.push(&without).await, "live");
    assert_state(&console.push(QUEUES).await, "live");
    fake.world().used = 8;
    fake.world().dropped = true;
    let change = watch(&console, 2, "unsettled").await;
    assert_state(&change, "live");
    assert_mentions(&change["state_detail"], "not rolled back: in root.batch, running work is drained");
    assert_eq!(console.sync().await, "drifted");

    for revision in [3, 4] {
        again(revision - 1).await.expect(409);
        let id = again(revision).await.expect(201)["id"].as_i64().unwrap();
        console.apply().await;
        assert_state(&console.change(id).await, "live");
        assert_eq!(fake.world().stored(), format!("{QUEUES}# Queuewright: applied again after revision {revision}\n"));
        console.poll().await;
        assert_eq!(console.sync().await, "in_sync");
        fake.world().dropped = true;
        console.poll().await;
    }
}

#[tokio::test]
async fn a_change_that_lasts_is_noted_as_settled() {
    let (_fake, console) = Fake::with_console("").await;
    console.set_policy(json!({"settling_seconds": 1})).await;
    console.push(&resized(128)).await;
    let change = watch(&console, 1, "settled").await;
    assert_eq!([&change["state"], &change["timing"]["settles_at"]], [&json!("live"), &Value::Null]);
}

#[tokio::test]
async fn a_mismatch_at_verification_is_rolled_back_only_if_it_is_the_changes_doing() {
    let (fake, console) = Fake::with_console("apply_timeout_seconds = 2").await;
    fake.world().mangles = Some("128Gi");
    let change = console.push(&resized(128)).await;
    assert_state(&change, "rolled_back");
    assert_mentions(&change["steps"], "It runs the previous file, and its queues match.");
    assert_eq!(fake.world().stored(), QUEUES);

    fake.world().dropped = true;
    let change = console.push(&resized(128)).await;
    assert_state(&change, "needs_attention");
    assert_mentions(&change["state_detail"], "not seen to match before");
}

#[tokio::test]
async fn a_new_kind_of_harm_since_the_approval_waits_for_a_person() {
    let (fake, console) = Fake::with_console("").await;
    let id = console.propose(&resized(16)).await;
    let kinds = async |id: i64| column(&console.get(&format!("/changes/{id}/impact")).await["consequences"], "kind");
    assert_eq!(kinds(id).await, json!(["maximum_lowered"]));
    console.decide("approver", id, "approve").await.expect(200);
    fake.world().used = 40;
    console.apply().await;
    let change = console.change(id).await;
    assert_eq!(
        [&change["state"], &change["hold"], &change["waiting_for_me"]],
        [&json!("waiting"), &json!("new_harm"), &json!(true)]
    );
    assert_mentions(&change["state_detail"], "It uses 40 GiB of memory, and could have 16 GiB");
    assert_eq!(kinds(id).await, json!(["over_maximum", "maximum_lowered"]));
    assert_eq!(fake.world().writes, 0);
    assert_state(&console.settle(id, "apply").await, "live");

    // More of a harm that the approver saw is no new one.
    let id = console.propose(&resized(8)).await;
    console.decide("approver", id, "approve").await.expect(200);
    fake.world().used = 50;
    console.apply().await;
    assert_state(&console.change(id).await, "live");
}

#[tokio::test]
async fn a_config_map_of_argo_cd_is_not_written_and_the_files_arrival_is_verified() {
    let (fake, console) = Fake::with_console("").await;
    fake.world().owner = Some("argocd-controller");
    console.poll().await;
    assert_mentions(&console.get("/clusters/main").await["notices"], "Argo CD owns queues.yaml");

    assert_state(&console.push(&resized(96)).await, "waiting");
    assert_state(&console.settle(1, "roll-back").await, "failed");
    let change = console.push(&resized(128)).await;
    assert_mentions(&change["state_detail"], "Download the approved file");
    fake.world().store(change["text"].as_str().unwrap());
    console.apply().await;
    let change = console.change(2).await;
    assert_eq!([&change["state"], &change["verification"]], ["live", "full"]);
    assert_eq!(fake.world().writes, 0);
}
