//! Saved examples, their replay under a change, and `queuewright place`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const PLACED: &str = "\
partitions:
  - name: default
    placementrules:
      - {name: fixed, value: root.training, filter: {groups: [ml]}}
      - {name: tag, value: namespace, create: true}
    queues:
      - name: root
        submitacl: '*'
        queues: [{name: batch}, {name: training}]
";

#[tokio::test]
async fn a_change_that_breaks_an_example_says_so() {
    let console = Fixture::new().await;
    console.push(PLACED).await;
    let save = async |example: Value| console.call("editor", "POST /clusters/main/examples", example).await;
    let trainer = json!({"user": "trainer", "groups": ["ml"]});
    save(json!({"job": trainer, "expected": "root.batch"})).await.expect(201);
    let saved = save(json!({"job": trainer, "expected": "root.training"})).await.expect(201);
    save(json!({"job": {"user": "web"}, "expected": null})).await.expect(201);
    assert_eq!(column(&console.get("/clusters/main/examples").await["items"], "author"), json!(["editor", "editor"]));
    for faulty in [json!({"job": {"user": " "}, "expected": null}), json!({"job": {"user": "web"}})] {
        assert!([400, 422].contains(&save(faulty).await.status));
    }

    let replay = format!("/changes/{}/replay", console.propose(&PLACED.replace("root.training", "root.batch")).await);
    let examples = &console.get(&replay).await["examples"];
    assert_eq!(column(examples, "shift"), json!(["breaks", "stays"]));
    assert_eq!([&examples[0]["before"], &examples[0]["after"]], ["root.training", "root.batch"]);

    let removal = format!("DELETE /clusters/main/examples/{}", saved["id"]);
    console.call("editor", &removal, Value::Null).await.expect(204);
    console.call("editor", &removal, Value::Null).await.expect(404);
    assert_eq!(column(&console.get(&replay).await["examples"], "shift"), json!(["stays"]));
    let logged = &console.get("/clusters/main/audit").await["items"][0];
    assert_eq!(
        [&logged["action"], &logged["detail"]],
        ["cluster.example_removed", "trainer, in group ml: root.training"]
    );
}

#[test]
fn place_prints_the_queue_and_the_steps() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("queues.yaml"), PLACED).unwrap();
    let place = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queuewright"));
        let output =
            command.current_dir(&folder).args(["place", "queues.yaml"]).args(words.split(' ')).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let answer = |words: &str| {
        let (status, output) = place(&format!("{words} --format json"));
        assert_eq!(status, 0);
        serde_json::from_str::<Value>(&output).unwrap()
    };
    assert_eq!(answer("--user trainer --group web --group ml")["queue"], "root.training");
    let created = answer("--user web --tag namespace=shop");
    assert_eq!([&created["queue"], &created["creation"]["decided_by"]], ["root.shop", "rule"]);
    let rejected = answer("--user web");
    assert_eq!(rejected["queue"], Value::Null);
    assert_eq!(column(&rejected["steps"], "outcome"), json!(["passed", "passed", "rejected"]));
    assert!(place("--user trainer --group ml").1.starts_with("root.training\n  matched   Rule 1 (fixed): "));
    assert_eq!(place("--user web --tag shop").0, 2);
}
