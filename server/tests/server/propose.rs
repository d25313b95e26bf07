//! `queuewright propose`, against a running console.

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    program::{Server, add_admin},
    support::*,
};

#[tokio::test]
async fn a_pipeline_submits_a_file_and_learns_from_the_exit_status() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("queuewright.toml"), format!("{FILE_CLUSTER}approvals = 0")).unwrap();
    fs::write(dir.path().join("queues.yaml"), QUEUES).unwrap();
    let (token, server) = (add_admin(dir.path()), Server::start(dir.path()));
    eventually("it is imported", async || server.get(&token, "/clusters/main/config").await["revision"] == 1).await;
    let propose = |token: &str, text: &str, options: &str| {
        fs::write(dir.path().join("new.yaml"), text).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_queuewright"))
            .args(["propose", "new.yaml", "--url", &server.address, "--cluster", "main", "--title", "From CI"])
            .args(options.split_whitespace())
            .env("QUEUEWRIGHT_TOKEN", token)
            .current_dir(dir.path())
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };

    for (token, text, options, status, words) in [
        ("wrong", resized(128), "", 2, "The token is unknown"),
        (token.as_str(), QUEUES.to_owned(), "", 0, "Nothing was submitted"),
        (token.as_str(), QUEUES.replace("64Gi", "lots"), "", 1, "new.yaml:10:"),
        (token.as_str(), resized(128), "--wait", 0, "Change 1 (live)"),
        (token.as_str(), resized(96), "--base 1", 1, "They conflict in root.batch"),
    ] {
        let (found, printed) = propose(token, &text, options);
        assert!(found == status && printed.contains(words), "{found}: {printed}");
    }
    let (_, printed) = propose(&token, &resized(256), "--format json --apply-at 2999-01-01T00:00Z");
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["id"], 3);
    assert_eq!(fs::read_to_string(dir.path().join("queues.yaml")).unwrap(), resized(128));
}
