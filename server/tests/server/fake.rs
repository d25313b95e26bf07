//! A stand-in for YuniKorn and its Kubernetes API, for the faults that a real one does not show on demand.
//!
//! It differs from the real ones: it loads a file at once, validates nothing, and shows only a queue's resources.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::{
    Json, Router,
    extract::State,
    http::{Method, StatusCode, Uri},
};
use queuewright_schema::{
    Document, Model, Node, SchedulerKind,
    yunikorn::{checksum, resources_in_effect},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{net::TcpListener, sync::oneshot};

use crate::support::*;

const KEY: &str = "queues.yaml";

/// What goes wrong with one request.
pub enum Trip {
    /// Tells the test, and then hangs without having had its effect.
    Before(oneshot::Sender<()>),
    After(oneshot::Sender<()>),
    LoseReply,
}

#[derive(Default)]
pub struct World {
    data: Value,
    version: u32,
    loaded: String,
    /// The manager that has set the queues.
    pub owner: Option<&'static str>,
    /// It keeps its old queues if a file has this in it.
    pub refuses: Option<&'static str>,
    /// It loads a file that has this in it, but does not create `root.adhoc`.
    pub mangles: Option<&'static str>,
    /// `root.adhoc` is gone until a file with another checksum is loaded.
    pub dropped: bool,
    /// The GiB that one application uses in `root.batch`.
    pub used: i64,
    pub writes: u32,
    pub requests: Vec<String>,
    /// With the number of the request that it is for.
    pub trip: Option<(usize, Trip)>,
}

pub struct Fake {
    world: Arc<Mutex<World>>,
    address: String,
    dir: TempDir,
}

impl Fake {
    pub async fn start() -> Self {
        let world = Arc::new(Mutex::new(World::default()));
        world.lock().unwrap().store(QUEUES);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, dir) = (format!("http://{}", listener.local_addr().unwrap()), TempDir::new().unwrap());
        let kubeconfig = json!({
            "current-context": "fake",
            "clusters": [{"name": "fake", "cluster": {"server": address}}],
            "contexts": [{"name": "fake", "context": {"cluster": "fake"}}],
        });
        std::fs::write(dir.path().join("kubeconfig"), kubeconfig.to_string()).unwrap();
        tokio::spawn(axum::serve(listener, Router::new().fallback(serve).with_state(world.clone())).into_future());
        Self { world, address, dir }
    }

    /// The entry of the cluster `main`.
    pub fn entry(&self, keys: &str) -> String {
        let (url, kubeconfig) = (&self.address, self.dir.path().join("kubeconfig"));
        format!(
            "[clusters.main]\nscheduler = 'yunikorn'\nversion = '1.6'\nurl = '{url}'\nnamespace = 'yunikorn'\nkubeconfig = {kubeconfig:?}\n{keys}"
        )
    }

    pub async fn with_console(keys: &str) -> (Self, Fixture) {
        let fake = Self::start().await;
        let console = Fixture::declaring(&fake.entry(keys)).await;
        (fake, console)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

async fn serve(
    State(world): State<Arc<Mutex<World>>>,
    method: Method,
    uri: Uri,
    body: String,
) -> (StatusCode, Json<Value>) {
    let (trip, reply) = {
        let mut world = world.lock().unwrap();
        let (number, request) = (world.requests.len(), format!("{method} {}", uri.path().rsplit('/').next().unwrap()));
        let trip = world.trip.take_if(|(at, _)| *at == number).map(|(_, trip)| trip);
        let reply = if matches!(trip, Some(Trip::Before(_))) { None } else { Some(world.answer(&request, &body)) };
        world.requests.push(request);
        (trip, reply)
    };
    match trip {
        None => reply.map(|(status, body)| (status, Json(body))).unwrap(),
        // Unwinding ends the connection's task, and so the connection.
        Some(Trip::LoseReply) => std::panic::resume_unwind(Box::new(())),
        Some(Trip::Before(test) | Trip::After(test)) => {
            test.send(()).unwrap();
            std::future::pending().await
        }
    }
}

impl World {
    pub fn stored(&self) -> String {
        self.data[KEY].as_str().unwrap().to_owned()
    }

    /// As someone other than the console would.
    pub fn store(&mut self, text: &str) {
        self.data[KEY] = json!(text);
        self.reload();
    }

    fn reload(&mut self) {
        self.version += 1;
        let text = self.stored();
        if text != self.loaded && self.refuses.is_none_or(|part| !text.contains(part)) {
            (self.dropped, self.loaded) = (self.mangles.is_some_and(|part| text.contains(part)), text);
        }
    }

    fn answer(&mut self, request: &str, body: &str) -> (StatusCode, Value) {
        let failure =
            |code: StatusCode, reason| (code, json!({"status": "Failure", "reason": reason, "code": code.as_u16()}));
        let reply = match request {
            "PATCH yunikorn-configs" => {
                let patch: Value = serde_json::from_str(body).unwrap();
                if patch["metadata"]["resourceVersion"] != self.map()["metadata"]["resourceVersion"] {
                    return failure(StatusCode::CONFLICT, "Conflict");
                }
                let data = self.data.as_object_mut().unwrap();
                data.extend(patch["data"].as_object().unwrap().clone());
                data.retain(|_, value| !value.is_null());
                self.writes += 1;
                self.reload();
                self.map()
            }
            "GET yunikorn-configs" => self.map(),
            "GET config" => json!({"Checksum": checksum(&self.loaded), "Extra": self.data}),
            "POST validate-conf" => json!({"allowed": true}),
            "GET partitions" => json!([{"name": "default"}]),
            "GET queues" => {
                let document = Document::parse(SchedulerKind::Yunikorn, self.loaded.as_str());
                self.tree(document.model(), document.model().find("root").unwrap())
            }
            _ => return failure(StatusCode::NOT_FOUND, "NotFound"),
        };
        (StatusCode::OK, reply)
    }

    fn map(&self) -> Value {
        let managers =
            self.owner.map(|manager| json!([{"manager": manager, "fieldsV1": {"f:data": {"f:queues.yaml": {}}}}]));
        let metadata =
            json!({"name": "yunikorn-configs", "resourceVersion": self.version.to_string(), "managedFields": managers});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": self.data})
    }

    fn tree(&self, model: &Model, queue: &Node) -> Value {
        let children = model.children(queue).filter(|child| !self.dropped || &*child.path != "root.adhoc");
        let used = if &*queue.path == "root.batch" { self.used } else { 0 };
        json!({
            "queuename": &*queue.path,
            "status": "Active",
            "isManaged": true,
            "isLeaf": queue.children.is_empty(),
            "maxResource": resources_in_effect(&queue.fields()["resources"]["max"]),
            "allocatedResource": {"memory": used << 30},
            "runningApps": used.min(1),
            "children": children.map(|child| self.tree(model, child)).collect::<Vec<_>>(),
        })
    }
}
