//! From proposal to live revision.

use queuewright_schema::limits::MAX_BYTES;
use serde_json::{Value, json};

use crate::support::*;

async fn submit(console: &Fixture, mut proposal: Value) -> Reply {
    proposal["title"] = json!("Resize");
    proposal["base"] = console.get("/clusters/main/config").await["revision"].clone();
    console.call("editor", "POST /clusters/main/changes", proposal).await
}

async fn new_version(console: &Fixture, user: &str, id: i64, base: i64, text: &str) -> Reply {
    console
        .call(user, &format!("POST /changes/{id}/versions"), json!({"title": "Resize", "base": base, "text": text}))
        .await
}

/// A maximum of nothing but zeros is dropped, which makes the queue unlimited.
fn dangerous() -> String {
    QUEUES.replace("{memory: 64Gi, vcore: 16}", "{memory: 0}")
}

#[tokio::test]
async fn an_approved_edit_is_written_and_recorded() {
    let console = Fixture::new().await;
    assert_eq!(console.get("/clusters/main/config").await, json!({"revision": 1, "text": QUEUES}));
    let edits = json!([{"op": "set", "queue": "root.batch", "field": "resources.max.memory", "value": "128Gi"}]);
    assert_eq!(
        submit(&console, json!({"edits": edits})).await.expect(201),
        json!({"id": 1, "version": 1, "state": "in_review"})
    );
    console.call("approver", "POST /changes/1/comments", json!({"text": "<b>Fine</b>"})).await.expect(201);
    console.apply().await;
    assert_eq!(console.file(), QUEUES);

    let change = console.settle(1, "approve").await;
    assert_state(&change, "live");
    assert_eq!(console.file(), resized(128));
    assert_eq!([&change["verification"], &change["revision"], &change["edits"]], [&json!("none"), &json!(2), &edits]);
    assert_eq!(column(&change["differences"], "field"), json!(["resources.max.memory"]));
    assert_eq!(
        column(&change["timeline"], "kind"),
        json!(["proposed", "commented", "approved", "apply_started", "went_live"])
    );
    assert_eq!(change["timeline"][1]["text"], "<b>Fine</b>");

    let revisions = &console.get("/clusters/main/revisions").await["items"];
    assert_eq!(column(revisions, "origin"), json!(["applied", "imported"]));
    assert_eq!(column(revisions, "author"), json!(["editor", null]));
    assert_eq!(column(revisions, "approvers"), json!([["approver"], []]));
    assert_eq!(column(revisions, "live"), json!([true, false]));
    assert_eq!(console.get("/clusters/main/revisions/1").await["text"], QUEUES);
    let entry = &console.get("/clusters/main/audit").await["items"][2];
    assert_eq!([&entry["action"], &entry["actor"], &entry["token"]], ["change.approved", "approver", "tests"]);
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
}

#[tokio::test]
async fn nobody_who_wrote_a_version_approves_and_a_new_version_voids_approvals() {
    let console = Fixture::with("approvals = 2").await;
    let id = console.propose(&resized(128)).await;
    assert_eq!(console.decide("approver", id, "approve").await.expect(200)["state"], "in_review");
    console.decide("approver", id, "approve").await.expect(409);

    new_version(&console, "second-approver", id, 1, &resized(96)).await.expect(201);
    new_version(&console, "editor", id, 1, &resized(100)).await.expect(201);
    assert_eq!(console.change(id).await["approvals"], json!([]));
    console.decide("second-approver", id, "approve").await.expect(403);
    console.call("approver", "POST /changes/1/approve", json!({"version": 1})).await.expect(409);
    let seen = console.call("second-approver", "GET /changes/1", Value::Null).await.expect(200);
    assert_mentions(&seen["actions"][0]["refusal"], "someone else has to approve");

    console.decide("admin", id, "approve").await.expect(200);
    assert_state(&console.settle(id, "approve").await, "live");
    assert_eq!(console.file(), resized(100));
}

#[tokio::test]
async fn authors_approve_only_where_the_entry_says_so() {
    let console = Fixture::with("authors_may_approve = true").await;
    let proposal = json!({"title": "Resize", "base": 1, "text": resized(128)});
    console.call("approver", "POST /clusters/main/changes", proposal).await.expect(201);
    assert_state(&console.settle(1, "approve").await, "live");
}

#[tokio::test]
async fn what_cannot_be_applied_is_not_submitted() {
    let console = Fixture::new().await;
    let broken = submit(&console, json!({"text": QUEUES.replace("64Gi", "64 gigs")})).await.expect(422);
    assert_eq!(broken["code"], "invalid_configuration");
    assert_eq!(
        [&broken["diagnostics"][0]["queue"], &broken["diagnostics"][0]["line"]],
        [&json!("root.batch"), &json!(10)]
    );

    let deadlock = json!({"text": QUEUES.replace("default", "other"), "accept_dangers": "I know"});
    assert_eq!(submit(&console, deadlock).await.expect(422)["code"], "invalid_configuration");
    let no_such_queue = json!({"edits": [{"op": "remove", "queue": "root.bacth"}]});
    assert_mentions(&submit(&console, no_such_queue).await.expect(422), "root.bacth");
    for proposal in [json!({}), json!({"text": QUEUES}), json!({"text": resized(1), "edits": []})] {
        submit(&console, proposal).await.expect(422);
    }
    assert_eq!(console.get("/changes").await["items"], json!([]));
}

#[tokio::test]
async fn a_new_danger_takes_a_reason_and_one_more_approval_and_then_holds_up_nothing() {
    let console = Fixture::new().await;
    assert_eq!(submit(&console, json!({"text": dangerous()})).await.expect(422)["code"], "dangers_not_accepted");
    submit(&console, json!({"text": dangerous(), "accept_dangers": "It is meant to be unlimited."})).await.expect(201);
    let change = console.settle(1, "approve").await;
    assert_state(&change, "in_review");
    assert_eq!(change["accepted_dangers"]["reason"], "It is meant to be unlimited.");
    console.decide("admin", 1, "approve").await.expect(200);
    console.apply().await;

    assert_state(&console.push(&dangerous().replace("adhoc", "reports")).await, "live");
}

#[tokio::test]
async fn of_conflicting_changes_one_is_written_and_the_others_can_be_rebased() {
    let console = Fixture::new().await;
    for size in 1..=20 {
        let id = console.propose(&resized(size)).await;
        console.decide("approver", id, "approve").await.expect(200);
    }
    console.apply().await;
    assert_eq!(console.file(), resized(1));
    let open = console.get("/changes?filter=open").await;
    assert_eq!(column(&open["items"], "state"), json!(vec!["needs_rebase"; 19]));

    console.decide("admin", 2, "approve").await.expect(409);
    assert_eq!(new_version(&console, "editor", 2, 1, &resized(2)).await.expect(201)["state"], "needs_rebase");
    assert_eq!(new_version(&console, "editor", 2, 2, &resized(2)).await.expect(201)["state"], "in_review");
    assert_state(&console.settle(2, "approve").await, "live");
}

#[tokio::test]
async fn lists_are_filtered_and_paged() {
    let console = Fixture::new().await;
    for size in 1..=5 {
        console.propose(&resized(size)).await;
    }
    console.decide("editor", 1, "withdraw").await.expect(200);
    console.decide("approver", 2, "reject").await.expect(200);
    console.decide("approver", 2, "approve").await.expect(409);
    console.decide("approver", 3, "approve").await.expect(200);
    for (query, ids, next) in [
        ("filter=closed", json!([2, 1]), Value::Null),
        ("filter=open&limit=2", json!([5, 4]), json!(4)),
        ("filter=open&limit=2&before=4", json!([3]), Value::Null),
        ("filter=waiting_for_me", json!([5, 4]), Value::Null),
    ] {
        let page = console.get(&format!("/clusters/main/changes?{query}")).await;
        assert_eq!((column(&page["items"], "id"), &page["next"]), (ids, &next), "{query}");
    }
    let cluster = console.get("/clusters/main").await;
    assert_eq!([&cluster["open_changes"], &cluster["waiting_for_me"]], [3, 2]);
}

#[tokio::test]
async fn a_text_at_the_size_limit_gets_through_and_one_beyond_it_does_not() {
    let console = Fixture::new().await;
    let text = format!("{}#{}", resized(128), "x".repeat(MAX_BYTES - resized(128).len() - 1));
    submit(&console, json!({"text": format!("{text}x")})).await.expect(413);
    submit(&console, json!({"text": text})).await.expect(201);
}

#[tokio::test]
async fn history_cannot_be_rewritten() {
    let console = Fixture::new().await;
    let mut tx = console.console.db.write().await.unwrap();
    let replace = "REPLACE INTO audit_log (id, at, subject, event, detail) VALUES (1, 0, '', '', '')";
    for statement in
        [replace, "DELETE FROM audit_log", "UPDATE audit_log SET detail = ''", "UPDATE revisions SET title = ''"]
    {
        let error = sqlx::query(statement).execute(&mut *tx).await.unwrap_err();
        assert!(error.to_string().contains("immutable"), "{error}");
    }
}

#[tokio::test]
async fn a_draft_is_kept_only_for_a_change_that_exists() {
    let console = Fixture::new().await;
    let save = async |change: i64| {
        let draft = json!({"base": 1, "serial": 0, "window": "one", "text": resized(1)});
        console.call("editor", &format!("PUT /clusters/main/draft?change={change}"), draft).await
    };
    save(0).await.expect(422);
    save(1).await.expect(422);
    save(console.propose(&resized(128)).await).await.expect(200);
}
