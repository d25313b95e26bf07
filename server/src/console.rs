//! What handlers and tasks share: the database, and the clusters that `queuewright.toml` declares.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, RwLock},
};

use anyhow::{Context, Result, bail, ensure};
use queuewright_schema::{
    Bundle, Document, Environment, SchedulerKind,
    locks::Lock,
    settings,
    wire::{HealthSettings, LiveQueues, Policy, Target},
};
use tokio::sync::Notify;

use crate::{
    accounts::{Throttle, sso},
    compute,
    config::{ClusterEntry, Config},
    connector::{self, Connector},
    error::Error,
    health::Pace,
    nodes::NodeCache,
    store::{
        Connection, Database, bundles,
        clusters::{self, ClusterId},
    },
    webhooks::WebhookEntry,
};

/// A merge takes the old base, the change and the live revision.
const BUNDLES_KEPT: usize = 3;

pub struct Console {
    pub db: Database,
    pub throttle: Throttle,
    pub config_file: PathBuf,
    declared: RwLock<Declared>,
}

#[derive(Default)]
struct Declared {
    /// The text that is in force.
    text: Option<String>,
    public_url: Option<String>,
    public_metrics: bool,
    webhooks: BTreeMap<String, WebhookEntry>,
    single_sign_on: Option<Arc<sso::Settings>>,
    clusters: BTreeMap<String, Arc<Cluster>>,
    /// Why the file as it stands is not in force.
    problem: Option<String>,
}

/// A cluster as declared. An edit of its entry replaces it with another.
pub struct Cluster {
    pub id: ClusterId,
    pub name: String,
    pub entry: ClusterEntry,
    pub policy: Policy,
    pub target: Target,
    pub connector: Box<dyn Connector>,
    pub queues: RwLock<Arc<LiveQueues>>,
    pub pace: Mutex<Pace>,
    pub(crate) nodes: NodeCache,
    pub poll_now: Notify,
    pub apply_now: Notify,
    /// The bundles that were used last, nearly always the live one and a change to it. The latest is first.
    parsed: Mutex<VecDeque<(String, Bundle)>>,
}

impl Console {
    pub async fn open(data_dir: &Path, config_file: &Path) -> Result<Arc<Self>> {
        let console = Self {
            db: Database::open(data_dir).await?,
            throttle: Throttle::default(),
            config_file: std::path::absolute(config_file)?,
            declared: RwLock::default(),
        };
        console.load().await.with_context(|| config_file.display().to_string())?;
        Ok(Arc::new(console))
    }

    /// Reads `queuewright.toml` again. If it is faulty, the clusters stay as they are.
    pub async fn reload(&self) {
        let problem = self.load().await.err().map(|error| format!("{error:#}"));
        let mut declared = self.declared.write().unwrap();
        if let Some(problem) = problem.as_ref().filter(|_| problem != declared.problem) {
            tracing::error!("{}: {problem}", self.config_file.display());
        }
        declared.problem = problem;
    }

    async fn load(&self) -> Result<()> {
        let text = tokio::fs::read_to_string(&self.config_file).await.context("cannot read it")?;
        if self.declared.read().unwrap().text.as_ref() == Some(&text) {
            return Ok(());
        }
        let folder = self.config_file.parent().context("it is not a file")?;
        let config = Config::parse(&text, folder)?;

        let mut tx = self.db.write().await?;
        let (mut clusters, mut addresses) = (BTreeMap::new(), HashMap::new());
        for (name, entry) in config.clusters {
            let cluster = match self.cluster(&name) {
                Ok(unchanged) if unchanged.entry == entry => unchanged,
                _ => Arc::new(
                    Cluster::register(&mut tx, &name, entry, folder)
                        .await
                        .with_context(|| format!("cluster {name}"))?,
                ),
            };
            if let Some(other) = addresses.insert(cluster.target.address.clone(), name.clone()) {
                bail!("clusters {other} and {name} are both {}", cluster.target.address);
            }
            clusters.insert(name, cluster);
        }
        if let Some(settings) = &config.oidc {
            sso::follow_mapping(&mut tx, settings).await?;
        }
        tx.commit().await?;
        tracing::info!(clusters = clusters.len(), "read {}", self.config_file.display());
        *self.declared.write().unwrap() = Declared {
            text: Some(text),
            public_url: config.public_url,
            public_metrics: config.public_metrics,
            webhooks: config.webhooks,
            single_sign_on: config.oidc.map(Arc::new),
            clusters,
            problem: None,
        };
        Ok(())
    }

    pub fn clusters(&self) -> Vec<Arc<Cluster>> {
        self.declared.read().unwrap().clusters.values().cloned().collect()
    }

    pub fn cluster(&self, name: &str) -> Result<Arc<Cluster>, Error> {
        let cluster = self.declared.read().unwrap().clusters.get(name).cloned();
        cluster.ok_or_else(|| Error::not_found(format!("queuewright.toml declares no cluster named {name}.")))
    }

    pub fn public_url(&self) -> Option<String> {
        self.declared.read().unwrap().public_url.clone()
    }

    pub fn has_public_metrics(&self) -> bool {
        self.declared.read().unwrap().public_metrics
    }

    pub fn webhooks(&self) -> BTreeMap<String, WebhookEntry> {
        self.declared.read().unwrap().webhooks.clone()
    }

    pub fn single_sign_on(&self) -> Option<Arc<sso::Settings>> {
        self.declared.read().unwrap().single_sign_on.clone()
    }

    pub fn config_problem(&self) -> Option<String> {
        self.declared.read().unwrap().problem.clone()
    }
}

impl Cluster {
    async fn register(db: &mut Connection, name: &str, entry: ClusterEntry, folder: &Path) -> Result<Self> {
        let connector = connector::for_entry(&entry, folder)?;
        let registration = clusters::register(db, name, entry.scheduler).await?;
        ensure!(
            registration.scheduler == entry.scheduler,
            "its history is that of a {} cluster; give the {} cluster another name",
            registration.scheduler,
            entry.scheduler
        );
        Ok(Self::new(registration.id, name, entry, connector))
    }

    pub fn new(id: ClusterId, name: &str, entry: ClusterEntry, connector: Box<dyn Connector>) -> Self {
        Self {
            id,
            name: name.to_owned(),
            policy: entry.policy(),
            target: connector.target(),
            entry,
            connector,
            queues: RwLock::default(),
            pace: Mutex::default(),
            nodes: NodeCache::default(),
            poll_now: Notify::new(),
            apply_now: Notify::new(),
            parsed: Mutex::default(),
        }
    }

    pub fn kind(&self) -> SchedulerKind {
        self.entry.scheduler
    }

    pub fn has_settings(&self) -> bool {
        self.connector.documents().contains(&settings::DOCUMENT)
    }

    /// Without those on settings that the cluster does not have.
    pub fn locks(&self) -> Vec<Lock> {
        let mut locks = self.entry.locks();
        locks.retain(|lock| self.has_settings() || settings::field(self.kind(), &lock.to_string()).is_none());
        locks
    }

    /// Empty for a change of nothing but what the console alone keeps.
    pub fn plan(&self, base: &Bundle, wanted: &Bundle) -> Vec<connector::PlannedStep> {
        let is_same = |name: &&str| base.documents.get(name) == wanted.documents.get(name);
        let stays_here =
            base != wanted && base.queues == wanted.queues && self.connector.documents().iter().all(is_same);
        if stays_here { Vec::new() } else { self.connector.plan(&base.queues, &wanted.queues) }
    }

    pub async fn environment(&self, db: &mut Connection) -> Result<Environment> {
        let told = clusters::sighting(db, self.id).await?.and_then(|seen| seen.environment);
        Ok(told.unwrap_or_else(|| self.entry.assumed_environment()))
    }

    pub async fn health_settings(&self, db: &mut Connection) -> Result<HealthSettings> {
        clusters::health_settings(db, self.id, self.connector.default_polling()).await
    }

    /// The scheduler's queues, as they were seen last.
    pub fn running(&self) -> Arc<LiveQueues> {
        self.queues.read().unwrap().clone()
    }

    pub async fn parse(&self, text: String) -> Document {
        // Most queues are as in any other of the cluster's documents, and need not be validated again.
        let (kind, other) = (self.kind(), self.parsed.lock().unwrap().front().map(|(_, other)| other.queues.clone()));
        compute(move || match other {
            Some(other) => other.reparse(text),
            None => Document::parse(kind, text),
        })
        .await
    }

    /// A stored bundle, by its hash.
    pub async fn bundle(&self, db: &Database, hash: &str) -> Result<Bundle> {
        if let Some(bundle) = self.known(hash) {
            return Ok(self.remember(hash, bundle));
        }
        let mut view = db.read().await?;
        let (text, documents) =
            (bundles::queues_text(&mut view, hash).await?, bundles::documents(&mut view, hash).await?);
        drop(view);
        Ok(self.remember(hash, Bundle { queues: self.parse(text).await, documents }))
    }

    /// A stored bundle's queue file, without the cost of parsing it.
    pub async fn queues_text(&self, db: &mut Connection, hash: &str) -> Result<String> {
        match self.known(hash) {
            Some(bundle) => Ok(bundle.queues.text().to_owned()),
            None => bundles::queues_text(db, hash).await,
        }
    }

    fn known(&self, hash: &str) -> Option<Bundle> {
        self.parsed.lock().unwrap().iter().find(|(parsed, _)| parsed == hash).map(|(_, bundle)| bundle.clone())
    }

    pub(crate) fn remember(&self, hash: &str, bundle: Bundle) -> Bundle {
        let mut parsed = self.parsed.lock().unwrap();
        parsed.retain(|(other, _)| other != hash);
        parsed.truncate(BUNDLES_KEPT - 1);
        parsed.push_front((hash.to_owned(), bundle.clone()));
        bundle
    }
}
