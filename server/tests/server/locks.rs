//! Locked fields, by every way in.

use serde_json::{Value, json};

use crate::support::*;

const LOCK: &str = "locked = ['root.batch resources.max']\n";

#[tokio::test]
async fn no_proposal_new_version_or_adoption_alters_a_locked_field() {
    let console = Fixture::with(LOCK).await;
    console.propose(&format!("{QUEUES}            maxapplications: 5\n")).await;
    for (key, value) in [
        ("text", json!(resized(128))),
        ("edits", json!([{"op": "unset", "queue": "root.batch", "field": "resources"}])),
        ("edits", json!([{"op": "remove", "queue": "root.batch"}])),
        ("edits", json!([{"op": "rename", "queue": "root.batch", "name": "other"}])),
    ] {
        for route in ["POST /clusters/main/changes", "POST /changes/1/versions"] {
            let proposal = json!({"title": "Try", "base": 1, key: value, "accept_dangers": "Anyway."});
            assert_eq!(console.call("admin", route, proposal).await.expect(422)["diagnostics"][0]["rule"], "locked");
        }
    }

    console.edit_file(&resized(7));
    console.poll().await;
    let decision = json!({"fingerprint": console.get("/clusters/main/drift").await["outside_edit"]["fingerprint"]});
    let refusal = console.call("admin", "POST /clusters/main/drift/adopt", decision).await.expect(409);
    assert_mentions(&refusal["detail"], "is locked");
    console.settle_drift("revert").await;
    assert_eq!(console.file(), QUEUES);
}

#[tokio::test]
async fn a_lock_stops_a_change_that_was_proposed_before_it() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.declare(&format!("{FILE_CLUSTER}{LOCK}")).await;
    assert_mentions(&console.settle(id, "approve").await["state_detail"], "is locked");
    assert_eq!(console.file(), QUEUES);
}

#[tokio::test]
async fn a_misspelt_lock_and_settings_for_a_plain_file_are_refused() {
    let console = Fixture::new().await;
    console.declare(&format!("{FILE_CLUSTER}locked = ['submitACL']")).await;
    assert_mentions(&console.get("/clusters").await["notices"], "`submitACL` names no field");

    let proposal = json!({"title": "Quieter", "base": 1, "settings": {"log.level": "warn"}});
    assert_mentions(&console.call("editor", "POST /clusters/main/changes", proposal).await.expect(422), "no settings");
    console.call("viewer", "GET /clusters/main/settings", Value::Null).await.expect(404);
}
