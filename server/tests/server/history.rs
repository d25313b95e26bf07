//! Going back, one queue's history, and the audit log.

use serde_json::{Value, json};

use crate::support::*;

fn with_offset(text: &str, offset: &str) -> String {
    format!("{text}            properties: {{priority.offset: '{offset}'}}\n")
}

#[tokio::test]
async fn one_change_is_undone_alone_and_then_proposed_again() {
    let console = Fixture::new().await;
    console.push(&resized(128)).await;
    console.push(&resized(128).replace("vcore: 16", "vcore: 32")).await;
    for (proposal, memory) in [(json!({"undo": 1}), 64), (json!({"repeat": 1}), 128)] {
        assert_state(&console.settle(console.submit(proposal).await, "approve").await, "live");
        assert_eq!(console.file(), resized(memory).replace("vcore: 16", "vcore: 32"));
    }
    console.settle(console.submit(json!({"restore": 1})).await, "approve").await;
    assert_eq!(console.file(), QUEUES);

    let history = console.get("/clusters/main/queue-history?queue=root.batch&limit=4").await;
    assert_eq!((column(&history["items"], "revision"), &history["next"]), (json!([6, 5, 4, 3]), &json!(3)));
    assert_eq!(column(&history["items"][0]["differences"], "after_text"), json!(["64 GiB", "16 cores"]));
    assert_eq!(console.get("/clusters/main/queue-history?queue=root.adhoc").await["items"], json!([]));
}

#[tokio::test]
async fn going_back_writes_out_a_property_that_would_otherwise_stay_in_force() {
    let console = Fixture::new().await;
    console.push(&with_offset(QUEUES, "5")).await;
    let change = console.settle(console.submit(json!({"restore": 1})).await, "approve").await;
    assert_mentions(&change["reason"], "keeps `5` until YuniKorn restarts");
    assert_eq!(column(&change["differences"], "after"), json!(["0"]));

    console.edit_file(&QUEUES.replace(
        "          - name: adhoc\n",
        "          - name: adhoc\n            properties: {preemption.policy: fence}\n",
    ));
    console.settle_drift("revert").await;
    assert!(console.file().contains("preemption.policy: default"), "{}", console.file());
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");
}

#[tokio::test]
async fn the_audit_log_is_filtered_and_its_export_holds_no_formula() {
    let console = Fixture::new().await;
    console.propose(&resized(128)).await;
    let comments = ["=SUM(A1:A9)", "+1", "-1", "@all", "Two lines;=1,\r\n\"quoted\", größer"];
    for text in comments {
        console.call("approver", "POST /changes/1/comments", json!({"text": text})).await.expect(201);
    }
    for (query, count) in [
        ("actor=Appr&action=change.", 5),
        ("change=1", 6),
        ("text=sum(", 1),
        ("text=%25", 0),
        ("change=1&until=2000-01-01T00:00Z", 0),
        ("change=1&from=2000-01-01T00:00Z", 6),
    ] {
        assert_eq!(console.get(&format!("/audit?{query}")).await["items"].as_array().unwrap().len(), count, "{query}");
    }
    console.call("admin", "GET /audit?from=yesterday", Value::Null).await.expect(400);

    let export = console.get("/clusters/main/audit.csv?action=change.commented").await;
    let mut reader = csv::Reader::from_reader(export.as_str().unwrap().strip_prefix('\u{feff}').unwrap().as_bytes());
    let details: Vec<_> = reader.records().map(|row| row.unwrap()[7].to_owned()).collect();
    assert_eq!(details, [comments[4], "'@all", "'-1", "'+1", "'=SUM(A1:A9)"]);
}

#[tokio::test]
async fn a_revision_comes_with_its_tree_only_if_asked() {
    let console = Fixture::new().await;
    console.push(&resized(128)).await;
    for (path, memory) in [("config", "128Gi"), ("revisions/1", "64Gi")] {
        assert_eq!(console.get(&format!("/clusters/main/{path}")).await.get("tree"), None);
        let nodes = &console.get(&format!("/clusters/main/{path}?tree=true")).await["tree"]["nodes"];
        assert_eq!(column(nodes, "name"), json!(["default", "root", "batch", "adhoc"]));
        assert_eq!(nodes[2]["fields"]["resources"]["max"]["memory"], memory);
    }
}
