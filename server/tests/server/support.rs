//! A console in a temporary folder, whose tasks a test runs by hand.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{HeaderMap, Request, header},
};
use queuewright::{
    accounts::{sessions, users},
    api,
    console::Console,
    store::audit::By,
    tasks::{Stop, apply, poll},
};
use queuewright_schema::wire::{NewToken, Role};
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

pub const PASSWORD: &str = "correct horse";

pub const QUEUES: &str = "\
# Owned by the platform team.
partitions:
  - name: default
    queues:
      - name: root
        submitacl: '*'
        queues:
          - name: batch # nightly jobs
            resources:
              max: {memory: 64Gi, vcore: 16}
          - name: adhoc
";

pub const FILE_CLUSTER: &str = "[clusters.main]\nscheduler = \"yunikorn\"\nfile = \"queues.yaml\"\n";

/// The queues with another maximum for `batch`.
pub fn resized(gibibytes: u32) -> String {
    QUEUES.replace("64Gi", &format!("{gibibytes}Gi"))
}

/// Has the cluster `main`, and users named `viewer`, `editor`, `approver`, `second-approver` and `admin`.
pub struct Fixture {
    pub dir: TempDir,
    pub console: Arc<Console>,
    router: Router,
    tokens: HashMap<&'static str, String>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        if status >= 400 {
            assert_eq!(self.headers[header::CONTENT_TYPE], "application/problem+json");
            assert_eq!(self.body["status"], status);
        }
        self.body
    }

    /// The cookie that it sets, as a browser would send it back.
    pub fn cookie(&self) -> String {
        self.headers[header::SET_COOKIE].to_str().unwrap().split(';').next().unwrap().to_owned()
    }
}

impl Fixture {
    pub async fn new() -> Self {
        Self::with("").await
    }

    /// `keys` are added to the entry of a file cluster.
    pub async fn with(keys: &str) -> Self {
        Self::declaring(&format!("{FILE_CLUSTER}{keys}")).await
    }

    pub async fn declaring(config: &str) -> Self {
        let fixture = Self::without_import(config).await;
        fixture.poll().await;
        fixture
    }

    pub async fn without_import(config: &str) -> Self {
        let mut fixture = Self::without_users(config).await;
        let db = &fixture.console.db;
        let people = [
            ("viewer", Role::Viewer),
            ("editor", Role::Editor),
            ("approver", Role::Approver),
            ("second-approver", Role::Approver),
            ("admin", Role::Admin),
        ];
        for (name, role) in people {
            users::add(db, name, role, PASSWORD.to_owned()).await.unwrap();
            let request = NewToken { name: "tests".to_owned(), expires_in_days: None };
            fixture.tokens.insert(name, sessions::create_token(db, By::CONSOLE, name, request).await.unwrap().secret);
        }
        fixture
    }

    pub async fn without_users(config: &str) -> Self {
        Self::within(TempDir::new().unwrap(), config).await
    }

    pub async fn within(dir: TempDir, config: &str) -> Self {
        fs::write(dir.path().join("queuewright.toml"), config).unwrap();
        fs::write(dir.path().join("queues.yaml"), QUEUES).unwrap();
        let console = Console::open(dir.path(), &dir.path().join("queuewright.toml")).await.unwrap();
        Self { router: api::router(console.clone()), dir, console, tokens: HashMap::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn file(&self) -> String {
        fs::read_to_string(self.path("queues.yaml")).unwrap()
    }

    pub fn edit_file(&self, text: &str) {
        fs::write(self.path("queues.yaml"), text).unwrap();
    }

    pub async fn declare(&self, config: &str) {
        fs::write(self.path("queuewright.toml"), config).unwrap();
        self.console.reload().await;
    }

    pub async fn poll(&self) {
        poll::run(&self.console, &self.console.cluster("main").unwrap()).await.unwrap();
    }

    pub async fn apply(&self) {
        let (_running, stop) = Stop::new();
        apply::run(&self.console, &self.console.cluster("main").unwrap(), &stop).await.unwrap();
    }

    /// `route` is a method and a path, which is under `/api/v1` unless it begins with `//`.
    pub async fn send(&self, headers: &[(&str, &str)], route: &str, body: Value) -> Reply {
        let (method, path) = route.split_once(' ').unwrap();
        let uri = path.strip_prefix("//").map_or_else(|| format!("/api/v1{path}"), |path| format!("/{path}"));
        let mut request = Request::builder().method(method).uri(uri).header(header::CONTENT_TYPE, "application/json");
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = self.router.clone().oneshot(request.body(Body::from(body.to_string())).unwrap()).await.unwrap();
        let (parts, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await.unwrap();
        let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| json!(String::from_utf8_lossy(&bytes)));
        Reply { status: parts.status.as_u16(), headers: parts.headers, body }
    }

    pub async fn call(&self, user: &str, route: &str, body: Value) -> Reply {
        self.send(&[("authorization", &format!("Bearer {}", self.tokens[user]))], route, body).await
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call("admin", &format!("GET {path}"), Value::Null).await.expect(200)
    }

    pub async fn change(&self, id: i64) -> Value {
        self.get(&format!("/changes/{id}")).await
    }

    pub async fn sync(&self) -> Value {
        self.get("/clusters/main").await["sync"]["state"].clone()
    }

    /// Proposes `text` on the live revision, as `editor`.
    pub async fn propose(&self, text: &str) -> i64 {
        self.submit(json!({"text": text})).await
    }

    /// Completes a proposal with a title and the live revision, and submits it as `editor`.
    pub async fn submit(&self, mut proposal: Value) -> i64 {
        proposal["title"] = json!("Resize");
        proposal["base"] = self.get("/clusters/main/config").await["revision"].clone();
        self.call("editor", "POST /clusters/main/changes", proposal).await.expect(201)["id"].as_i64().unwrap()
    }

    pub async fn set_policy(&self, policy: Value) {
        self.call("admin", "PUT /clusters/main/policy", policy).await.expect(200);
    }

    /// Takes an action on the change's current version.
    pub async fn decide(&self, user: &str, id: i64, action: &str) -> Reply {
        let version = &self.change(id).await["version"];
        self.call(user, &format!("POST /changes/{id}/{action}"), json!({"version": version})).await
    }

    /// Takes an action as `approver`, applies what is then due, and returns the change.
    pub async fn settle(&self, id: i64, action: &str) -> Value {
        self.decide("approver", id, action).await.expect(200);
        self.apply().await;
        self.change(id).await
    }

    /// Proposes, approves and applies `text`, and returns the change.
    pub async fn push(&self, text: &str) -> Value {
        self.settle(self.propose(text).await, "approve").await
    }

    /// Polls, and has `approver` adopt or revert the outside edit.
    pub async fn settle_drift(&self, decision: &str) -> Value {
        self.poll().await;
        let fingerprint = &self.get("/clusters/main/drift").await["outside_edit"]["fingerprint"];
        let route = format!("POST /clusters/main/drift/{decision}");
        let answer = self.call("approver", &route, json!({"fingerprint": fingerprint})).await.expect(201);
        self.apply().await;
        answer
    }

    pub async fn check(&self, name: &str) -> Value {
        let health = self.get("/clusters/main/health").await;
        let found = health["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
        found.unwrap_or_else(|| panic!("no check {name} among {}", column(&health["checks"], "name"))).clone()
    }
}

/// One member of each item of a list.
pub fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[track_caller]
pub fn assert_mentions(text: &Value, part: &str) {
    assert!(text.to_string().contains(part), "{text} does not mention {part}");
}

#[track_caller]
pub fn assert_state(change: &Value, state: &str) {
    assert_eq!(change["state"], state, "{} {}", change["state_detail"], change["steps"]);
}

pub async fn eventually(what: &str, condition: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !condition().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[track_caller]
pub fn assert_live(change: &Value, verification: &str) {
    assert_state(change, "live");
    assert_eq!(change["verification"], verification, "{}", change["unconfirmed"]);
}

pub async fn await_check(console: &Fixture, name: &str, status: &str) {
    eventually(&format!("{name} is {status}"), async || {
        console.poll().await;
        console.check(name).await["status"] == status
    })
    .await;
}

pub async fn push_accepting_dangers(console: &Fixture, text: &str) -> Value {
    let base = &console.get("/clusters/main/config").await["revision"];
    let proposal = json!({"title": "Risk it", "base": base, "text": text, "accept_dangers": "It is a test."});
    let id = console.call("editor", "POST /clusters/main/changes", proposal).await.expect(201)["id"].as_i64().unwrap();
    if console.change(id).await["approvals_needed"] == 2 {
        console.decide("admin", id, "approve").await.expect(200);
    }
    console.settle(id, "approve").await
}

/// Runs one command of a rig's script for the run in `dir`, and returns what it printed.
pub fn run_rig(script: &str, dir: &Path, command: &str, input: &str) -> String {
    let mut words = command.split(' ');
    let mut script = Command::new(script);
    script.args(words.next()).arg(dir).args(words).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = script.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() || std::thread::panicking(), "{command}: {printed}");
    printed
}
