//! Writing a file, and the ways out when that goes wrong.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::json;

use crate::support::*;

/// A console whose change 1 is written, and whose reload command has hung for want of the file `ready`.
async fn stuck() -> Fixture {
    let console = Fixture::with("reload = 'test -e ready || exec sleep 60'\napply_timeout_seconds = 2").await;
    assert_state(&console.push(&resized(128)).await, "needs_attention");
    assert_eq!(console.file(), resized(128));
    fs::write(console.path("ready"), "").unwrap();
    console
}

#[tokio::test]
async fn the_write_keeps_the_mode_the_link_and_every_byte() {
    let console = Fixture::new().await;
    fs::rename(console.path("queues.yaml"), console.path("real.yaml")).unwrap();
    symlink("real.yaml", console.path("queues.yaml")).unwrap();
    fs::set_permissions(console.path("real.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    let as_saved_on_windows = format!("\u{feff}{}", resized(128).replace('\n', "\r\n").trim_end());

    assert_state(&console.push(&as_saved_on_windows).await, "live");
    assert_eq!(console.file(), as_saved_on_windows);
    assert!(console.path("queues.yaml").is_symlink());
    assert_eq!(fs::metadata(console.path("real.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(
        fs::read_dir(console.path("")).unwrap().all(|entry| !entry
            .unwrap()
            .file_name()
            .to_string_lossy()
            .starts_with('.'))
    );
}

#[tokio::test]
async fn a_write_that_the_reload_command_refuses_is_taken_back() {
    let console = Fixture::with(
        "reload = 'if grep -q 128Gi queues.yaml; then echo too much >&2; exit 3; fi; cp queues.yaml loaded'",
    )
    .await;
    let change = console.push(&resized(128)).await;
    assert_state(&change, "rolled_back");
    assert_mentions(&change["state_detail"], "too much");
    assert_eq!(column(&change["steps"], "state"), json!(["done", "failed", "done", "done"]));
    assert_eq!(console.file(), QUEUES);

    console
        .call("editor", "POST /changes/1/versions", json!({"title": "Less", "base": 1, "text": resized(96)}))
        .await
        .expect(201);
    assert_state(&console.settle(1, "approve").await, "live");
    assert_eq!(fs::read_to_string(console.path("loaded")).unwrap(), resized(96));
}

#[tokio::test]
async fn a_change_that_needs_attention_holds_back_the_others_until_it_is_rolled_back() {
    let console = stuck().await;
    console.poll().await;
    assert_eq!(console.sync().await, "unknown");
    assert_state(&console.push(&resized(96)).await, "approved");
    console.decide("editor", 1, "withdraw").await.expect(403);
    console.decide("approver", 1, "withdraw").await.expect(409);

    assert_state(&console.settle(1, "roll-back").await, "rolled_back");
    assert_state(&console.change(2).await, "live");
    assert_eq!(console.file(), resized(96));
}

#[tokio::test]
async fn a_change_that_needs_attention_can_be_retried_or_accepted() {
    for action in ["retry", "accept"] {
        let console = stuck().await;
        assert_state(&console.settle(1, action).await, "live");
        assert_eq!(console.get("/clusters/main/config").await, json!({"revision": 2, "text": resized(128)}));
    }
}

#[tokio::test]
async fn a_roll_back_leaves_a_later_outside_edit_alone() {
    let console = stuck().await;
    console.edit_file(&resized(7));
    assert_state(&console.settle(1, "roll-back").await, "rolled_back");
    assert_eq!(console.file(), resized(7));
    console.poll().await;
    assert_eq!(console.sync().await, "drifted");
}

#[tokio::test]
async fn an_approval_is_for_one_address() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.decide("approver", id, "approve").await.expect(200);
    fs::write(console.path("other.yaml"), QUEUES).unwrap();
    console.declare(&FILE_CLUSTER.replace("queues.yaml", "other.yaml")).await;
    console.apply().await;
    assert_state(&console.change(id).await, "in_review");
    assert_eq!(fs::read_to_string(console.path("other.yaml")).unwrap(), QUEUES);
    assert_state(&console.settle(id, "approve").await, "live");
}

#[tokio::test]
async fn nothing_is_written_to_a_cluster_that_is_only_observed() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.decide("approver", id, "approve").await.expect(200);
    console.declare(&format!("{FILE_CLUSTER}observe_only = true")).await;
    console.apply().await;
    assert_state(&console.change(id).await, "failed");
    assert_eq!(console.file(), QUEUES);
    console
        .call("admin", "POST /clusters/main/changes", json!({"title": "Resize", "base": 1, "text": resized(1)}))
        .await
        .expect(403);
}
