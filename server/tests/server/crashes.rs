//! The built program, killed at the worst moments.

use std::{fs, path::Path, sync::Mutex};

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::oneshot;

use crate::{
    fake::{Fake, Trip},
    program::{Server, add_admin},
    support::*,
};

#[derive(Clone, Copy, Debug)]
enum Mishap {
    KilledBefore,
    KilledAfter,
    ReplyLost,
}

/// Applies one change with a mishap at one request, and returns how it ended and the requests that it took.
#[tokio::main(flavor = "current_thread")]
async fn apply(accounts: &Path, token: &str, refused: bool, mishap: Option<(usize, Mishap)>) -> (Value, Vec<String>) {
    let (fake, dir) = (Fake::start().await, TempDir::new().unwrap());
    for file in fs::read_dir(accounts).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), dir.path().join(file.file_name())).unwrap();
    }
    fs::write(dir.path().join("queuewright.toml"), fake.entry("authors_may_approve = true")).unwrap();
    fake.world().refuses = refused.then_some("128Gi");
    let mut server = Server::start(dir.path());
    eventually("the first poll is over", async || {
        server.get(token, "/clusters/main").await["sync"]["state"] == "in_sync"
    })
    .await;

    let (tripped, has_tripped) = oneshot::channel();
    fake.world().requests.clear();
    fake.world().trip = mishap.map(|(at, mishap)| match mishap {
        Mishap::KilledBefore => (at, Trip::Before(tripped)),
        Mishap::KilledAfter => (at, Trip::After(tripped)),
        Mishap::ReplyLost => (at, Trip::LoseReply),
    });
    server.approve_own_change(token, "main", &resized(128)).await;
    if has_tripped.await.is_ok() {
        drop(server);
        server = Server::start(dir.path());
    }
    let state = async || server.get(token, "/changes/1").await["state"].clone();
    eventually("the apply has ended", async || {
        !["approved", "applying", "verifying"].map(Value::from).contains(&state().await)
    })
    .await;

    let (change, revisions) =
        (server.get(token, "/changes/1").await, server.get(token, "/clusters/main/revisions").await);
    let world = fake.world();
    assert!(world.trip.is_none(), "{mishap:?} never happened");
    let ending = json!({
        "state": change["state"],
        "verification": change["verification"],
        "timeline": column(&change["timeline"], "kind"),
        "steps": column(&change["steps"], "state"),
        "revisions": column(&revisions["items"], "origin"),
        "stored": world.stored(),
        "writes": world.writes,
    });
    (ending, world.requests.clone())
}

/// Each step talks to the cluster, so a kill before each request, and after each write, is one around each step.
fn survives_every_mishap(refused: bool) -> Value {
    let accounts = TempDir::new().unwrap();
    let token = add_admin(accounts.path());
    let (expected, requests) = apply(accounts.path(), &token, refused, None);
    let position = |request: &str| requests.iter().position(|made| made == request).unwrap();
    let first = if refused { position("PATCH yunikorn-configs") } else { position("POST validate-conf") - 1 };
    // The last step ends with the first look at the placement rules that follows the last write.
    let last_write = requests.iter().rposition(|made| made.starts_with("PATCH")).unwrap();
    let last = last_write + requests[last_write..].iter().position(|made| made == "GET placementrules").unwrap();

    let check = |mishap: Mishap, at: usize| {
        let (ending, _) = apply(accounts.path(), &token, refused, Some((at, mishap)));
        assert_eq!(ending, expected, "{mishap:?} at request {at}, {}", requests[at]);
    };
    let ends_a_step_unseen = |&at: &usize| requests[at].starts_with("PATCH") || at == last;
    std::thread::scope(|scope| {
        scope.spawn(|| (first..=last).for_each(|at| check(Mishap::KilledBefore, at)));
        scope.spawn(|| (first..=last).filter(ends_a_step_unseen).for_each(|at| check(Mishap::KilledAfter, at)));
        scope.spawn(|| (first..=last).for_each(|at| check(Mishap::ReplyLost, at)));
    });
    expected
}

#[test]
fn an_apply_ends_the_same_whichever_step_a_kill_or_a_lost_reply_hits() {
    let ending = survives_every_mishap(false);
    assert_eq!(
        [&ending["state"], &ending["writes"], &ending["stored"]],
        [&json!("live"), &json!(1), &json!(resized(128))]
    );
}

#[test]
fn a_rollback_ends_the_same_whichever_step_a_kill_or_a_lost_reply_hits() {
    let ending = survives_every_mishap(true);
    assert_eq!(
        [&ending["state"], &ending["writes"], &ending["stored"]],
        [&json!("rolled_back"), &json!(2), &json!(QUEUES)]
    );
}

#[tokio::test]
async fn a_hundred_kills_under_writes_lose_nothing_that_was_acknowledged() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("queuewright.toml"), format!("{FILE_CLUSTER}authors_may_approve = true")).unwrap();
    fs::write(dir.path().join("queues.yaml"), QUEUES).unwrap();
    let token = &add_admin(dir.path());
    // The change and the action of each write that was answered with success.
    let acknowledged = Mutex::new(Vec::new());

    for round in 0..100 {
        let server = Server::start(dir.path());
        let enough = acknowledged.lock().unwrap().len() + 1 + round % 4;
        let write = async |path: &str, body: Value, action: &'static str| {
            let answer = server.call(token, Method::POST, path, body).await;
            let id = answer["id"].as_i64().unwrap_or_else(|| panic!("{answer}"));
            let mut acknowledged = acknowledged.lock().unwrap();
            acknowledged.push((id, action));
            (acknowledged.len() < enough).then_some(id)
        };
        let writer = async |writer: &str| {
            for number in 0.. {
                let name = format!("{writer}-{round}-{number}");
                let proposal =
                    json!({"title": name, "base": 1, "edits": [{"op": "add", "parent": "root", "name": name}]});
                let id = write("/clusters/main/changes", proposal, "proposed").await?;
                write(&format!("/changes/{id}/approve"), json!({"version": 1}), "approved").await?;
                write(&format!("/changes/{id}/comments"), json!({"text": "Noted."}), "commented").await?;
            }
            Some(())
        };
        // The kill finds the other writer, and often an apply, in the middle of a write.
        tokio::select! { _ = writer("a") => {}, _ = writer("b") => {} }
    }

    let server = Server::start(dir.path());
    let states = async || column(&server.get(token, "/changes?filter=open&limit=500").await["items"], "state");
    eventually("all that is approved is live", async || {
        states().await.as_array().unwrap().iter().all(|state| state == "in_review")
    })
    .await;
    let file = fs::read_to_string(dir.path().join("queues.yaml")).unwrap();
    assert_eq!(server.get(token, "/clusters/main/config").await["text"], file);
    let acknowledged = acknowledged.into_inner().unwrap();
    assert!(acknowledged.iter().filter(|(_, action)| *action == "approved").count() >= 25);
    for (id, action) in acknowledged {
        let change = server.get(token, &format!("/changes/{id}")).await;
        assert_mentions(&column(&change["timeline"], "kind"), action);
        if action == "approved" {
            assert_eq!(
                file.matches(&format!("name: {}\n", change["title"].as_str().unwrap())).count(),
                1,
                "change {id}"
            );
        }
    }
}
