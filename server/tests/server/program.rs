//! The built program, as an operator runs it.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Output, Stdio},
};

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

fn command(dir: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_queuewright"));
    command.args(arguments.split(' ')).arg("--data-dir").arg(dir).stdout(Stdio::piped());
    command
}

pub fn run(dir: &Path, arguments: &str, input: &str) -> Output {
    let mut child = command(dir, arguments).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub fn add_admin(dir: &Path) -> String {
    assert!(run(dir, "user add admin --role admin --password-stdin", &format!("{PASSWORD}\n")).status.success());
    String::from_utf8(run(dir, "token create admin", "").stdout).unwrap().strip_suffix('\n').unwrap().to_owned()
}

pub struct Server {
    pub process: Child,
    output: Lines<BufReader<ChildStdout>>,
    pub address: String,
}

impl Server {
    pub fn start(dir: &Path) -> Self {
        let mut process = command(dir, "serve --listen 127.0.0.1:0").env("RUST_LOG", "warn").spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let address = output.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
        Self { process, output, address }
    }

    pub async fn call(&self, token: &str, method: Method, path: &str, body: Value) -> Value {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.request(method, format!("{}/api/v1{path}", self.address)).bearer_auth(token).json(&body);
        request.send().await.unwrap().json().await.unwrap()
    }

    pub async fn get(&self, token: &str, path: &str) -> Value {
        self.call(token, Method::GET, path, Value::Null).await
    }

    pub async fn approve_own_change(&self, token: &str, cluster: &str, text: &str) {
        self.call(
            token,
            Method::POST,
            &format!("/clusters/{cluster}/changes"),
            json!({"title": "Try", "base": 1, "text": text}),
        )
        .await;
        assert_state(&self.call(token, Method::POST, "/changes/1/approve", json!({"version": 1})).await, "approved");
    }

    pub async fn await_live(&self, token: &str) {
        eventually("the change is live", async || self.get(token, "/changes/1").await["state"] == "live").await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[tokio::test]
async fn with_no_configuration_one_person_can_try_everything() {
    let parent = TempDir::new().unwrap();
    let dir = parent.path().join("data");
    let mut server = Server::start(&dir);
    let link = server.output.find_map(|line| Some(line.unwrap().split_once("/welcome#")?.1.to_owned())).unwrap();
    assert_eq!(
        server.call("", Method::POST, "/invitations/lookup", json!({"token": link})).await["purpose"],
        "first_admin"
    );

    let healthcheck = |address: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queuewright"));
        command.arg("healthcheck").env("QUEUEWRIGHT_LISTEN", address.replace("http://127.0.0.1", "0.0.0.0"));
        command.output().unwrap().status.code()
    };
    assert_eq!(healthcheck(&server.address), Some(0));
    let second = run(&dir, "serve --listen 127.0.0.1:0", "");
    assert_eq!(second.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another server is already using"));

    let token = add_admin(&dir);
    let sample = server.get(&token, "/clusters/sample/config").await;
    let text = format!("{}# Tried.\n", sample["text"].as_str().unwrap());
    server.approve_own_change(&token, "sample", &text).await;
    server.await_live(&token).await;
    assert_eq!(fs::read_to_string(dir.join("samples/queues.yaml")).unwrap(), text);

    fs::write(dir.join("queuewright.toml"), "").unwrap();
    eventually("the edit is read", async || server.get(&token, "/clusters").await["items"] == json!([])).await;
    assert!(Command::new("sh").args(["-c", &format!("kill {}", server.process.id())]).status().unwrap().success());
    assert!(server.process.wait().unwrap().success());
    assert_eq!(healthcheck(&server.address), Some(1));
}

#[tokio::test]
async fn an_apply_that_a_crash_cut_short_is_resumed() {
    let dir = TempDir::new().unwrap();
    let reload = "reload = 'test -e crashed || { touch crashed; kill -KILL $PPID; }'\nauthors_may_approve = true";
    fs::write(dir.path().join("queuewright.toml"), format!("{FILE_CLUSTER}{reload}")).unwrap();
    fs::write(dir.path().join("queues.yaml"), QUEUES).unwrap();
    let token = add_admin(dir.path());

    let mut server = Server::start(dir.path());
    server.approve_own_change(&token, "main", &resized(128)).await;
    assert!(!server.process.wait().unwrap().success());
    let server = Server::start(dir.path());
    server.await_live(&token).await;
    assert_eq!(
        column(&server.get(&token, "/clusters/main/revisions").await["items"], "origin"),
        json!(["applied", "imported"])
    );
    assert_eq!(fs::read_to_string(dir.path().join("queues.yaml")).unwrap(), resized(128));
}

#[tokio::test]
async fn a_lost_password_is_reset_from_the_command_line() {
    let dir = TempDir::new().unwrap();
    add_admin(dir.path());
    assert_eq!(run(dir.path(), "user add admin --role viewer --password-stdin", PASSWORD).status.code(), Some(2));
    assert_eq!(run(dir.path(), "token create nobody", "").status.code(), Some(2));
    assert!(run(dir.path(), "user password admin", "").stdout.starts_with(b"/welcome#"));
    assert!(run(dir.path(), "user password admin --password-stdin", "a new password\r\n").status.success());

    let server = Server::start(dir.path());
    let signed_in =
        server.call("", Method::POST, "/session", json!({"name": "admin", "password": "a new password"})).await;
    assert_eq!(signed_in["role"], "admin");
}
