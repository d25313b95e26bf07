//! Whose approval a change needs, and when it may go.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

fn in_milliseconds(milliseconds: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_millis(milliseconds)
}

#[track_caller]
fn assert_held(change: &Value, hold: &str) {
    assert_state(change, "waiting");
    assert_eq!(change["hold"], hold);
}

#[tokio::test]
async fn a_policy_that_goes_below_the_floor_or_could_not_work_is_refused() {
    let console = Fixture::with("approvals = 2").await;
    let freeze =
        |zone: &str| json!([{"reason": "Weekend", "from": "Friday 16:00", "until": "Monday 08:00", "time_zone": zone}]);
    for (policy, why) in [
        (json!({"approvals": 1}), "cannot be below 2"),
        (json!({"owners": [{"queue": "root.bacth", "groups": ["etl"]}]}), "no queue `root.bacth`"),
        (json!({"owners": [{"queue": "root.batch"}]}), "Name a user or a group"),
        (json!({"owners": [{"queue": "root.batch", "users": ["editor"]}]}), "needs the approver role"),
        (json!({"freezes": freeze("Mars/Olympus")}), "not a time zone"),
    ] {
        assert_mentions(&console.call("admin", "PUT /clusters/main/policy", policy).await.expect(422), why);
    }
    console.set_policy(json!({"approvals": 3, "freezes": freeze("Europe/Berlin")})).await;
    assert_eq!(console.get("/clusters/main").await["policy"]["approvals"], 3);
    assert_mentions(&console.get("/audit?action=cluster.policy").await["items"], "approvals: null → 3");
    console.declare(&format!("{FILE_CLUSTER}approvals = 4")).await;
    assert_eq!(console.get("/clusters/main").await["policy"]["approvals"], 4);
}

#[tokio::test]
async fn owners_approve_what_takes_effect_in_their_subtree_also_indirectly() {
    let console = Fixture::new().await;
    console.call("admin", "PATCH /users/4", json!({"groups": ["etl"]})).await.expect(200);
    console.set_policy(json!({"owners": [{"queue": "root.Batch", "groups": ["etl"]}]})).await;
    assert_state(&console.push(&format!("{QUEUES}            maxapplications: 5\n")).await, "live");

    let id = console
        .submit(json!({"edits": [{"op": "set", "queue": "root", "field": "submitacl", "value": "etl-bot"}]}))
        .await;
    let change = console.settle(id, "approve").await;
    assert_state(&change, "in_review");
    assert_eq!(
        change["owners"],
        json!([{"owners": {"queue": "root.batch", "users": [], "groups": ["etl"]}, "by": null}])
    );
    assert_eq!(change["waiting_for_me"], false);
    assert_eq!(console.decide("second-approver", id, "approve").await.expect(200)["state"], "approved");

    // Whoever has left the group by the time of the apply no longer speaks for it.
    console.call("admin", "PATCH /users/4", json!({"groups": []})).await.expect(200);
    console.apply().await;
    assert_state(&console.change(id).await, "in_review");
}

#[tokio::test]
async fn a_risky_change_needs_more_approvals_and_a_stricter_policy_reopens_a_review() {
    let console = Fixture::new().await;
    let removal = console.submit(json!({"edits": [{"op": "remove", "queue": "root.adhoc"}]})).await;
    console.decide("approver", removal, "approve").await.expect(200);
    console.set_policy(json!({"risky_approvals": 1})).await;
    let change = console.change(removal).await;
    assert_eq!(
        [&change["state"], &change["risky"], &change["approvals_needed"]],
        [&json!("in_review"), &json!(true), &json!(2)]
    );
    assert_state(&console.push(&resized(128)).await, "live");
}

#[tokio::test]
async fn a_reviewer_sends_a_change_back_until_there_is_a_new_version() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.decide("approver", id, "request-changes").await.expect(422);
    let request = json!({"version": 1, "comment": "96 will do."});
    assert_eq!(
        console.call("approver", "POST /changes/1/request-changes", request).await.expect(200)["state"],
        "draft"
    );
    console.decide("admin", id, "approve").await.expect(409);
    let version = json!({"title": "Less", "base": 1, "text": resized(96)});
    console.call("editor", "POST /changes/1/versions", version).await.expect(201);
    assert_state(&console.settle(id, "approve").await, "live");
}

#[tokio::test]
async fn a_change_is_applied_by_hand_or_at_its_time_and_lets_others_pass_meanwhile() {
    let console = Fixture::new().await;
    console.set_policy(json!({"apply_by_hand": true})).await;
    assert_held(&console.push(&resized(128)).await, "by_hand");
    let tomorrow = json!({"version": 1, "at": in_milliseconds(86_400_000)});
    console.call("approver", "POST /changes/1/apply", tomorrow).await.expect(200);
    let other = console.push(&format!("{QUEUES}          - name: reports\n")).await;
    assert_held(&other, "by_hand");
    assert_state(&console.settle(2, "apply").await, "live");
    assert_held(&console.change(1).await, "schedule");
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");

    console
        .call("approver", "POST /changes/1/apply", json!({"version": 1, "at": in_milliseconds(500)}))
        .await
        .expect(200);
    eventually("its time has come", async || {
        console.apply().await;
        console.change(1).await["state"] == "live"
    })
    .await;
    assert_eq!(console.file(), format!("{}          - name: reports\n", resized(128)));
}

#[tokio::test]
async fn a_freeze_holds_changes_but_no_repair_and_a_pause_holds_everything() {
    let console = Fixture::new().await;
    let freeze =
        json!({"reason": "Audit", "from": "2000-01-01T00:00", "until": "2999-01-01T00:00", "time_zone": "UTC"});
    console.set_policy(json!({"freezes": [freeze]})).await;
    let change = console.push(&resized(128)).await;
    assert_held(&change, "freeze");
    assert_mentions(&change["state_detail"], "until Tuesday, 2999-01-01 00:00 UTC: Audit");
    console.decide("approver", 1, "apply").await.expect(409);

    console.call("admin", "PUT /pause", json!({"reason": "Outage"})).await.expect(200);
    assert_mentions(&console.get("/clusters").await["notices"], "admin has paused all applies: Outage");
    console.edit_file(&resized(7));
    console.settle_drift("revert").await;
    assert_held(&console.change(2).await, "pause");
    console.call("admin", "DELETE /pause", Value::Null).await.expect(204);
    console.apply().await;
    assert_eq!(console.file(), QUEUES);

    console.set_policy(json!({})).await;
    console.apply().await;
    assert_eq!(console.file(), resized(128));
}

#[tokio::test]
async fn an_admin_overrides_only_where_the_entry_allows_it_and_with_a_reason() {
    let console = Fixture::new().await;
    console.set_policy(json!({"approvals": 3, "apply_by_hand": true})).await;
    console.propose(&resized(128)).await;
    let with = async |user: &str, reason: &str| {
        console.call(user, "POST /changes/1/override", json!({"version": 1, "comment": reason})).await
    };
    with("admin", "Payroll is stuck.").await.expect(403);
    console.declare(&format!("{FILE_CLUSTER}emergency_override = true")).await;
    with("approver", "Payroll is stuck.").await.expect(403);
    with("admin", " ").await.expect(422);
    with("admin", "Payroll is stuck.").await.expect(200);
    console.apply().await;

    let change = console.change(1).await;
    assert_state(&change, "live");
    assert_mentions(&change["notices"], "Payroll is stuck.");
    assert_eq!(column(&console.get("/clusters/main/revisions").await["items"], "overridden"), json!([true, false]));
    assert_eq!(column(&console.get("/audit?action=change.overridden").await["items"], "actor"), json!(["admin"]));
}

pub async fn let_a_day_pass(console: &Fixture) {
    let mut tx = console.console.db.write().await.unwrap();
    sqlx::query("UPDATE expiries SET at = at - 86400000").execute(&mut *tx).await.unwrap();
    tx.commit().await.unwrap();
    console.apply().await;
}

#[tokio::test]
async fn an_expired_change_is_undone_as_approved_unless_its_values_have_moved() {
    let console = Fixture::new().await;
    let set =
        |queue: &str, field: &str, value: &str| json!([{"op": "set", "queue": queue, "field": field, "value": value}]);
    let lend = async |edits: Value| {
        let id = console.submit(json!({"edits": edits, "expires_at": in_milliseconds(86_400_000)})).await;
        assert_state(&console.settle(id, "approve").await, "live");
    };
    lend(set("root.batch", "resources.max.memory", "128Gi")).await;
    let later = console.submit(json!({"edits": set("root.adhoc", "maxapplications", "5")})).await;
    console.settle(later, "approve").await;
    let_a_day_pass(&console).await;
    assert_state(&console.change(3).await, "live");
    assert_eq!(console.file(), format!("{QUEUES}            maxapplications: 5\n"));
    assert_eq!(console.change(1).await["timing"]["undone_by"], 3);
    assert_eq!(column(&console.change(3).await["approvals"], "by"), json!(["approver"]));

    lend(set("root.adhoc", "maxapplications", "9")).await;
    let raised = console.submit(json!({"edits": set("root.adhoc", "maxapplications", "20")})).await;
    console.settle(raised, "approve").await;
    let_a_day_pass(&console).await;
    assert_state(&console.change(6).await, "needs_rebase");
    assert!(console.file().contains("maxapplications: 20"));
}

#[tokio::test]
async fn an_undo_cancels_an_expiry_unless_it_is_edited_into_something_else() {
    let limit = json!([{"op": "set", "queue": "root.adhoc", "field": "maxapplications", "value": 5}]);
    for is_edited in [false, true] {
        let console = Fixture::new().await;
        let lent = console.submit(json!({"text": resized(128), "expires_at": in_milliseconds(86_400_000)})).await;
        console.settle(lent, "approve").await;
        let undo = console.submit(json!({"undo": lent})).await;
        if is_edited {
            let version = json!({"title": "Something else", "base": 2, "edits": limit});
            console.call("editor", &format!("POST /changes/{undo}/versions"), version).await.expect(201);
        }
        assert_state(&console.settle(undo, "approve").await, "live");
        let_a_day_pass(&console).await;
        assert!(console.file().starts_with(QUEUES), "{}", console.file());
        assert_eq!(console.change(lent).await["timing"]["undone_by"], undo + i64::from(is_edited));
    }
}

#[tokio::test]
async fn what_could_not_be_undone_in_time_cannot_expire() {
    let console = Fixture::new().await;
    let partition = format!("{QUEUES}  - name: gpu\n    queues: [{{name: root}}]\n");
    for (text, expires_at, why) in
        [(resized(128), -1000, "before it is applied"), (partition, 60_000, "cannot be undone")]
    {
        let proposal = json!({"title": "Lend", "base": 1, "text": text, "expires_at": in_milliseconds(expires_at), "accept_dangers": "Yes."});
        assert_mentions(&console.call("editor", "POST /clusters/main/changes", proposal).await.expect(422), why);
    }
}
