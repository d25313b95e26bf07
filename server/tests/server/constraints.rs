//! Placement constraints on their way through review, and as submitters fetch them.

use queuewright_schema::wire::Timestamp;
use serde_json::{Value, json};

use crate::support::*;

fn named(name: &str, expression: &str) -> Value {
    json!({"constraints": {"named": {name: {"expression": expression}}}})
}

async fn submit(console: &Fixture, mut proposal: Value) -> Reply {
    proposal["title"] = json!("Constrain");
    proposal["base"] = console.get("/clusters/main/config").await["revision"].take();
    console.call("editor", "POST /clusters/main/changes", proposal).await
}

async fn propose(console: &Fixture, proposal: Value) -> i64 {
    submit(console, proposal).await.expect(201)["id"].as_i64().unwrap()
}

async fn make_live(console: &Fixture, proposal: Value) -> Value {
    let change = console.settle(propose(console, proposal).await, "approve").await;
    assert_state(&change, "live");
    change
}

async fn fetch(console: &Fixture, rest: &str) -> Reply {
    console.call("viewer", &format!("GET /clusters/main/constraints/{rest}"), Value::Null).await
}

#[tokio::test]
async fn a_constraint_goes_live_without_a_push_and_outlasts_outside_edits() {
    let console = Fixture::with("reload = \"false\"\n").await;
    let change = make_live(&console, named("web", "NOTIN,NODE,web")).await;
    assert_eq!((&change["steps"], &change["verification"]), (&json!([]), &Value::Null));
    console.poll().await;
    assert_eq!(console.sync().await, "in_sync");

    console.edit_file(&resized(32));
    console.settle_drift("adopt").await;
    let fetched = fetch(&console, "web?containers=3").await.expect(200);
    assert_eq!((&fetched["text"], &fetched["revision"]), (&json!("web(3),notin,node,web"), &json!(3)));
}

#[tokio::test]
async fn history_tells_which_revision_was_current() {
    let console = Fixture::new().await;
    make_live(&console, named("web", "notin,node,web")).await;
    console.push(&resized(128)).await;
    let between = Timestamp::now();
    let change = make_live(&console, named("web", "notin,rack,web")).await;
    assert_eq!(change["differences"][0]["label"], "web (tightening)");

    let then = fetch(&console, &format!("web?at={between}")).await.expect(200);
    assert_eq!((&then["expression"], &then["revision"]), (&json!("notin,node,web"), &json!(3)));
    assert_mentions(&fetch(&console, "web?revision=1").await.expect(404), "Revision 1 has no constraint");
    assert_mentions(&fetch(&console, "web?at=2001-01-01T00:00:00Z").await.expect(404), "no revision yet");
    assert_eq!(column(&console.get("/clusters/main/constraint-history").await["items"], "revision"), json!([4, 2]));

    make_live(&console, json!({"undo": change["id"]})).await;
    assert_eq!(fetch(&console, "web").await.expect(200)["expression"], "notin,node,web");
}

#[tokio::test]
async fn changes_merge_by_entry() {
    let console = Fixture::new().await;
    let other = propose(&console, named("db", "notin,node,db")).await;
    let rival = propose(&console, named("web", "notin,rack,web")).await;
    make_live(&console, named("web", "notin,node,web")).await;
    assert_state(&console.change(rival).await, "needs_rebase");
    assert_state(&console.settle(other, "approve").await, "live");
    let library = console.get("/clusters/main/constraints").await;
    assert_eq!(
        library["named"],
        json!({"db": {"expression": "notin,node,db"}, "web": {"expression": "notin,node,web"}})
    );
}

#[tokio::test]
async fn an_admin_constraint_is_added_and_follows_its_queue() {
    let console = Fixture::new().await;
    let mut proposal = named("web", "notin,node,web");
    proposal["constraints"]["queues"] = json!({"root.Batch": {"expression": "or(os=linux:os=bsd)"}});
    make_live(&console, proposal).await;
    make_live(&console, json!({"edits": [{"op": "rename", "queue": "root.batch", "name": "nightly"}]})).await;

    let fetched = fetch(&console, "web?queue=root.nightly").await.expect(200);
    assert_eq!(fetched["text"], "web(1),and(notin,node,web:or(os=bsd:os=linux))");
    assert_eq!(fetched["admin_constraints"], json!(["root.nightly"]));
    assert_mentions(&fetch(&console, "web?queue=root.nightly&format=services").await.expect(422), "no `or`");
    fetch(&console, "web?queue=root.adhoc&format=services").await.expect(200);
}

#[tokio::test]
async fn a_faulty_constraint_is_refused_and_a_file_has_no_nodes() {
    let console = Fixture::new().await;
    for (expression, code, rule) in [
        ("java>=8", "invalid_configuration", "constraint-invalid"),
        ("and(java=8:java=11)", "invalid_configuration", "constraint-contradiction"),
        ("in,node,web", "dangers_not_accepted", "constraint-never-starts"),
    ] {
        let problem = submit(&console, named("web", expression)).await.expect(422);
        assert_eq!((&problem["code"], &problem["diagnostics"][0]["rule"]), (&json!(code), &json!(rule)));
    }
    eventually("the nodes were asked for", async || console.get("/clusters/main/nodes").await["refreshing"] == false)
        .await;
    assert_mentions(&console.get("/clusters/main/nodes").await["problem"], "only as a file");
}
