//! The database: backups, other versions' files, and a full disk.

use std::{fs, os::unix::fs::MetadataExt, path::Path, process::Command};

use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{ConnectOptions, sqlite::SqliteConnectOptions};
use tempfile::TempDir;

use crate::{program::*, support::*};

fn declare_cluster(dir: &Path) {
    fs::write(dir.join("queuewright.toml"), format!("{FILE_CLUSTER}authors_may_approve = true")).unwrap();
    fs::write(dir.join("queues.yaml"), QUEUES).unwrap();
}

/// Returns the token of an admin who may approve their own changes.
fn set_up(dir: &Path) -> String {
    declare_cluster(dir);
    add_admin(dir)
}

async fn propose(server: &Server, token: &str, text: &str) -> Value {
    let base = &server.get(token, "/clusters/main/config").await["revision"];
    server
        .call(token, Method::POST, "/clusters/main/changes", json!({"title": "Try", "base": base, "text": text}))
        .await
}

#[track_caller]
fn assert_refused(dir: &Path, arguments: &str, cause: &str) {
    let output = run(dir, arguments, "");
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&json!(String::from_utf8_lossy(&output.stderr)), cause);
}

#[tokio::test]
async fn a_backup_of_a_running_console_is_restored_and_what_it_replaces_is_kept() {
    let (dir, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (dir, backup) = (dir.path(), elsewhere.path().join("backup.db"));
    let [back_up, restore] = ["backup", "restore"].map(|verb| format!("{verb} {}", backup.display()));
    assert_refused(dir, &back_up, "there is no database");
    let token = set_up(dir);
    let server = Server::start(dir);
    server.approve_own_change(&token, "main", &resized(128)).await;
    server.await_live(&token).await;

    assert!(run(dir, &back_up, "").status.success());
    assert_eq!(fs::metadata(&backup).unwrap().mode() & 0o777, 0o600);
    assert_refused(dir, &back_up, "exists already");
    assert_eq!(propose(&server, &token, &resized(256)).await["id"], 2);
    let streamed = run(dir, "backup -", "").stdout;
    assert_refused(dir, &restore, "already using");
    drop(server);

    for (name, bytes) in [("cut", &streamed[..streamed.len() / 2]), ("text", QUEUES.as_bytes()), ("empty", &[])] {
        fs::write(elsewhere.path().join(name), bytes).unwrap();
        assert_refused(dir, &format!("restore {}/{name}", elsewhere.path().display()), "not a whole backup");
    }
    let printed = String::from_utf8(run(dir, &restore, "").stdout).unwrap();
    let server = Server::start(dir);
    assert_eq!(server.get(&token, "/clusters/main/config").await["text"], resized(128));
    assert_eq!(column(&server.get(&token, "/changes?filter=all").await["items"], "id"), json!([1]));

    let replaced = Path::new(printed.rsplit(' ').next().unwrap().trim_end_matches(".\n"));
    declare_cluster(replaced);
    assert_state(&Server::start(replaced).get(&token, "/changes/2").await, "in_review");
}

#[tokio::test]
async fn what_was_approved_at_the_time_of_a_backup_is_not_applied_unasked() {
    let (console, dir) = (Fixture::new().await, TempDir::new().unwrap());
    let id = console.propose(&resized(128)).await;
    console.decide("approver", id, "approve").await.expect(200);
    let backup = console.path("backup.db").display().to_string();
    assert!(run(console.dir.path(), &format!("backup {backup}"), "").status.success());
    assert!(run(dir.path(), &format!("restore {backup}"), "").status.success());

    let entry = FILE_CLUSTER.replace("queues.yaml", console.path("queues.yaml").to_str().unwrap());
    let restored = Fixture::within(dir, &entry).await;
    restored.apply().await;
    assert_eq!(console.file(), QUEUES);
    let cookie = restored.send(&[], "POST /session", json!({"name": "admin", "password": PASSWORD})).await.cookie();
    assert_mentions(&restored.send(&[("cookie", &cookie)], "GET /pause", Value::Null).await.expect(200), "backup");
}

#[tokio::test]
async fn a_newer_versions_database_is_refused_and_left_as_it_is() {
    let (dir, other) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    set_up(dir.path());
    let path = dir.path().join("queuewright.db");
    let mut db = SqliteConnectOptions::new().filename(&path).connect().await.unwrap();
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', 1, x'00', 0)";
    sqlx::query(later).execute(&mut db).await.unwrap();
    sqlx::Connection::close(db).await.unwrap();

    let before = fs::read(&path).unwrap();
    assert_refused(dir.path(), "serve --listen 127.0.0.1:0", "written by a newer Queuewright");
    assert_refused(other.path(), &format!("restore {}", path.display()), "written by a newer Queuewright");
    assert!(fs::read(&path).unwrap() == before && !other.path().join("queuewright.db").exists());
}

#[tokio::test]
#[ignore = "mounts a small file system, under e2e/rig/isolated.sh"]
async fn a_full_disk_gives_an_error_and_loses_nothing() {
    assert!(std::env::var_os("QUEUEWRIGHT_ISOLATED").is_some(), "run this under e2e/rig/isolated.sh");
    let folder = TempDir::new().unwrap();
    let dir = folder.path();
    assert!(Command::new("mount").args(["-t", "tmpfs", "-o", "size=8m", "small"]).arg(dir).status().unwrap().success());
    let token = set_up(dir);
    let server = Server::start(dir);
    assert_eq!(propose(&server, &token, &resized(128)).await["id"], 1);

    fs::write(dir.join("ballast"), vec![0; 8 << 20]).unwrap_err();
    let refusal = propose(&server, &token, &resized(256)).await;
    assert_eq!(refusal["status"], 503, "{refusal}");
    assert_mentions(&refusal["detail"], "disk is full");
    assert_eq!(server.call(&token, Method::POST, "/changes/1/approve", json!({"version": 1})).await["status"], 503);
    assert_refused(dir, &format!("backup {}/backup.db", dir.display()), "disk is full");
    assert!(!dir.join("backup.db").exists());

    // A crash now is the worst case.
    drop(server);
    let server = Server::start(dir);
    assert_state(&server.get(&token, "/changes/1").await, "in_review");
    assert_eq!(fs::read_to_string(dir.join("queues.yaml")).unwrap(), QUEUES);

    fs::remove_file(dir.join("ballast")).unwrap();
    server.call(&token, Method::POST, "/changes/1/approve", json!({"version": 1})).await;
    server.await_live(&token).await;
    assert_eq!(fs::read_to_string(dir.join("queues.yaml")).unwrap(), resized(128));
    drop(server);
    assert!(Command::new("umount").arg(dir).status().unwrap().success());
}

#[tokio::test]
async fn a_step_that_is_under_way_is_finished_before_the_server_stops() {
    let dir = TempDir::new().unwrap();
    let token = set_up(dir.path());
    let reload = "reload = 'kill -TERM $PPID; sleep 0.3; echo run >> reloads'\nauthors_may_approve = true";
    fs::write(dir.path().join("queuewright.toml"), format!("{FILE_CLUSTER}{reload}")).unwrap();
    let mut server = Server::start(dir.path());
    server.approve_own_change(&token, "main", &resized(128)).await;
    assert!(server.process.wait().unwrap().success());

    Server::start(dir.path()).await_live(&token).await;
    assert_eq!(fs::read_to_string(dir.path().join("reloads")).unwrap(), "run\n");
}
