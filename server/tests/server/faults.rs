//! What becomes of an apply after each answer that a connector can give. The connector here only follows a script.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use queuewright::{
    connector::{Connector, Effect, Fault, PlannedStep, Progress, Push, Stored},
    console::Cluster,
    tasks::{Stop, apply},
};
use queuewright_schema::{
    Document,
    hadoop::write_properties,
    wire::{Mismatch, Target},
};
use serde_json::{Value, json};

use crate::support::*;

/// The step that has to come, and its answer.
type Line = (&'static str, Result<Progress, Fault>);
type Script = Vec<Line>;

struct Scripted {
    target: Target,
    patience: Duration,
    script: Arc<Mutex<VecDeque<Line>>>,
}

#[async_trait]
impl Connector for Scripted {
    fn target(&self) -> Target {
        self.target.clone()
    }

    fn patience(&self) -> Duration {
        self.patience
    }

    async fn read(&self) -> Result<Stored, Fault> {
        unreachable!("an apply only takes steps")
    }

    fn plan(&self, _base: &Document, _wanted: &Document) -> Vec<PlannedStep> {
        [("write", Effect::Writes), ("verify", Effect::Verifies)]
            .map(|(name, effect)| PlannedStep::new(name, effect, name))
            .into()
    }

    fn plan_undo(&self, _push: &Push, memo: &Value) -> Vec<PlannedStep> {
        assert_eq!(memo, "noted", "the memo outlives the run that made it");
        vec![PlannedStep::new("undo", Effect::Writes, "undo")]
    }

    async fn run(&self, action: &Value, _push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        *memo = json!("noted");
        let (expected, answer) = self.script.lock().unwrap().pop_front().expect("a step too many was run");
        assert_eq!(action, expected);
        answer
    }
}

/// Runs the apply task, which has to take exactly these steps, and returns change 1.
async fn play(console: &Fixture, patience: Duration, script: Script) -> Value {
    let real = console.console.cluster("main").unwrap();
    let script = Arc::new(Mutex::new(VecDeque::from(script)));
    let connector = Scripted { target: real.target.clone(), patience, script: script.clone() };
    let cluster = Cluster::new(real.id, "main", real.entry.clone(), Box::new(connector));
    let (_running, stop) = Stop::new();
    apply::run(&console.console, &cluster, &stop).await.unwrap();
    assert_eq!(script.lock().unwrap().len(), 0, "steps were left over");
    console.change(1).await
}

async fn approved() -> Fixture {
    let console = Fixture::new().await;
    console.decide("approver", console.propose(&resized(128)).await, "approve").await.expect(200);
    console
}

fn done() -> Result<Progress, Fault> {
    Ok(Progress::Done(String::new()))
}

fn why() -> String {
    "Because.".to_owned()
}

#[tokio::test]
async fn the_outcome_says_whether_anything_may_have_been_written() {
    let refused = || Err(Fault::Refused(why()));
    let cases: [(Script, &str); 8] = [
        (vec![("write", Err(Fault::Unavailable(why())))], "failed"),
        (vec![("write", refused())], "failed"),
        (vec![("write", Err(Fault::Moved))], "failed"),
        (vec![("write", Err(Fault::Uncertain(why())))], "needs_attention"),
        (vec![("write", done()), ("verify", Err(Fault::Unavailable(why())))], "needs_attention"),
        (vec![("write", done()), ("verify", Err(Fault::Moved))], "needs_attention"),
        (vec![("write", done()), ("verify", refused()), ("undo", done())], "rolled_back"),
        (vec![("write", done()), ("verify", refused()), ("undo", refused())], "needs_attention"),
    ];
    for (script, state) in cases {
        let console = approved().await;
        assert_state(&play(&console, Duration::ZERO, script).await, state);
        assert_eq!(console.get("/clusters/main/config").await["revision"], 1);
    }
}

#[tokio::test]
async fn a_lost_reply_and_a_slow_scheduler_are_waited_out() {
    let script = vec![
        ("write", Err(Fault::Uncertain(why()))),
        ("write", done()),
        ("verify", Ok(Progress::NotYet(why(), Vec::new()))),
        ("verify", Ok(Progress::Confirmed(String::new(), Vec::new()))),
    ];
    let change = play(&approved().await, Duration::MAX, script).await;
    assert_eq!([&change["state"], &change["verification"]], ["live", "full"]);
}

#[tokio::test]
async fn a_refusal_after_a_lost_reply_is_taken_back_all_the_same() {
    let script = vec![("write", Err(Fault::Uncertain(why()))), ("write", Err(Fault::Refused(why()))), ("undo", done())];
    assert_state(&play(&approved().await, Duration::MAX, script).await, "rolled_back");
}

#[tokio::test]
async fn a_lasting_mismatch_is_shown_and_a_retry_repeats_only_the_step_that_failed() {
    let console = approved().await;
    let mismatch = Mismatch { queue: None, field: "max".to_owned(), expected: "2".to_owned(), found: "1".to_owned() };
    let script = vec![("write", done()), ("verify", Ok(Progress::NotYet(why(), vec![mismatch.clone()])))];
    assert_eq!(play(&console, Duration::ZERO, script).await["mismatches"], json!([mismatch]));

    console.decide("approver", 1, "retry").await.expect(200);
    let change = play(&console, Duration::ZERO, vec![("verify", done())]).await;
    assert_eq!([&change["state"], &change["mismatches"]], [&json!("live"), &json!([])]);
}

async fn waiting() -> Fixture {
    let console = approved().await;
    let wait = || ("verify", Ok(Progress::Waiting(why())));
    play(&console, Duration::ZERO, vec![("write", done()), wait()]).await;
    let change = play(&console, Duration::ZERO, vec![wait()]).await;
    assert_eq!(column(&change["timeline"], "kind"), json!(["proposed", "approved", "apply_started", "waiting"]));
    console
}

#[tokio::test]
async fn a_waiting_change_goes_on_or_is_rolled_back() {
    assert_state(&play(&waiting().await, Duration::ZERO, vec![("verify", done())]).await, "live");

    let console = waiting().await;
    console.decide("approver", 1, "roll-back").await.expect(200);
    let change = play(&console, Duration::ZERO, vec![("undo", done())]).await;
    assert_state(&change, "rolled_back");
    assert_eq!(column(&change["steps"], "state"), json!(["done", "skipped", "done"]));
}

/// Has `text` go live while change 1 waits, and returns change 1.
async fn overtake(console: &Fixture, text: &str) -> Value {
    console.decide("approver", console.propose(text).await, "approve").await.expect(200);
    let script = vec![("verify", Ok(Progress::Waiting(why()))), ("write", done()), ("verify", done())];
    play(console, Duration::ZERO, script).await;
    assert_state(&console.change(2).await, "live");
    console.edit_file(text);

    let change = play(console, Duration::ZERO, Vec::new()).await;
    assert_state(&change, "needs_attention");
    change
}

#[tokio::test]
async fn a_waiting_change_lets_another_pass_and_never_overwrites_it() {
    let (console, other) = (waiting().await, format!("{QUEUES}          - name: reports\n"));
    assert_mentions(&overtake(&console, &other).await["state_detail"], "Choose “Roll back”");
    let overtaken = "Another revision has gone live meanwhile, so it can only be rolled back.";
    assert_eq!(column(&console.change(1).await["actions"], "refusal"), json!([overtaken, null, overtaken, null]));
    console.decide("approver", 1, "accept").await.expect(409);
    console.decide("approver", 1, "retry").await.expect(409);
    assert_state(&console.settle(1, "roll-back").await, "rolled_back");
    assert_eq!(console.file(), other);

    let again = json!({"title": "Resize", "base": 1, "text": resized(128)});
    console.call("editor", "POST /changes/1/versions", again).await.expect(201);
    assert_state(&console.settle(1, "approve").await, "live");
    assert_eq!(console.file(), other.replace("64Gi", "128Gi"));
}

#[tokio::test]
async fn rolling_back_a_change_leaves_its_twin_live() {
    let console = waiting().await;
    overtake(&console, &resized(128)).await;
    assert_state(&console.settle(1, "roll-back").await, "rolled_back");
    assert_eq!(console.file(), resized(128));
}

#[tokio::test]
async fn an_overtaken_change_is_rolled_back_even_if_it_would_have_been_irreversible() {
    let queues = |largest: u32, applications: u32| {
        let keys = [
            ("queues", "a".to_owned()),
            ("a.capacity", "100".to_owned()),
            ("a.maximum-allocation-mb", largest.to_string()),
            ("a.maximum-applications", applications.to_string()),
        ];
        write_properties(&keys.map(|(key, value)| (format!("yarn.scheduler.capacity.root.{key}"), value)).into())
    };
    let console = Fixture::without_import(&FILE_CLUSTER.replace("yunikorn", "capacity")).await;
    console.edit_file(&queues(2048, 10));
    console.poll().await;
    console.decide("approver", console.propose(&queues(4096, 10)).await, "approve").await.expect(200);
    play(&console, Duration::ZERO, vec![("write", done()), ("verify", Ok(Progress::Waiting(why())))]).await;
    assert_mentions(&console.decide("approver", 1, "roll-back").await.expect(409), "cannot be rolled back safely");

    overtake(&console, &queues(2048, 20)).await;
    assert_state(&console.settle(1, "roll-back").await, "rolled_back");
    assert_eq!(console.file(), queues(2048, 20));
}
