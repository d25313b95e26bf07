//! Edits made outside the console.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn an_outside_edit_is_never_overwritten_and_can_be_adopted() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.edit_file(&resized(7));
    assert_state(&console.settle(id, "approve").await, "failed");
    assert_eq!(console.file(), resized(7));

    console.poll().await;
    assert_eq!(console.sync().await, "drifted");
    let edit = &console.get("/clusters/main/drift").await["outside_edit"];
    assert_eq!(column(&edit["differences"], "after"), json!(["7Gi"]));
    console.call("approver", "POST /clusters/main/drift/adopt", json!({"fingerprint": "another"})).await.expect(409);

    assert_eq!(console.settle_drift("adopt").await["origin"], "adopted");
    assert_state(&console.change(id).await, "needs_rebase");
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
    console.call("viewer", "GET /clusters/main/drift", Value::Null).await.expect(404);
}

#[tokio::test]
async fn a_reverted_edit_stays_in_history_and_the_failed_change_can_be_retried() {
    let console = Fixture::new().await;
    console.edit_file(&resized(7));
    assert_state(&console.push(&resized(128)).await, "failed");

    console.settle_drift("revert").await;
    assert_eq!(console.file(), QUEUES);
    assert_eq!(
        column(&console.get("/clusters/main/revisions").await["items"], "origin"),
        json!(["applied", "discarded", "imported"])
    );
    assert_eq!(console.get("/clusters/main/revisions/2").await["text"], resized(7));
    assert_state(&console.settle(1, "retry").await, "live");
}

#[tokio::test]
async fn a_revert_replaces_only_the_edit_that_was_looked_at() {
    let console = Fixture::new().await;
    console.edit_file(&resized(7));
    console.poll().await;
    let fingerprint = &console.get("/clusters/main/drift").await["outside_edit"]["fingerprint"];
    console.edit_file(&resized(8));
    console.call("approver", "POST /clusters/main/drift/revert", json!({"fingerprint": fingerprint})).await.expect(201);
    console.apply().await;
    assert_state(&console.change(1).await, "failed");
    assert_eq!(console.file(), resized(8));
}

#[tokio::test]
async fn a_broken_or_deleted_file_can_be_reverted() {
    let console = Fixture::new().await;
    // Renaming the partition hangs the scheduler, but naming it back is what a restart then needs.
    for broken in ["partitions: [", &QUEUES.replace("default", "other")] {
        console.edit_file(broken);
        console.settle_drift("revert").await;
        assert_eq!(console.file(), QUEUES);
    }
    fs::remove_file(console.path("queues.yaml")).unwrap();
    console.settle_drift("revert").await;
    assert_eq!(console.file(), QUEUES);
}

#[tokio::test]
async fn a_new_comment_is_no_drift_and_is_kept() {
    let console = Fixture::new().await;
    let commented = format!("# Ask before raising anything.\n{QUEUES}");
    console.edit_file(&commented);
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
    assert_eq!(console.get("/clusters/main/config").await, json!({"revision": 2, "text": commented}));
}
