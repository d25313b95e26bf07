//! `queuewright serve`

use std::{
    fs::{File, TryLockError},
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    time::{sleep, timeout},
};
use tracing_subscriber::EnvFilter;

use super::DataDir;
use crate::{
    accounts::invitations,
    api,
    console::Console,
    first_run,
    store::{clusters, create_data_dir},
    tasks::{self, Stop},
};

/// How long the first requests wait for new clusters to be read.
const FIRST_POLL: Duration = Duration::from_secs(2);
/// How long requests and steps get to finish. One that is cut short is resumed at the next start.
const GRACE: Duration = Duration::from_secs(8);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    data: DataDir,
    /// The clusters [default: DIR/queuewright.toml, written with samples if it is missing]
    #[arg(long, value_name = "FILE", env = "QUEUEWRIGHT_CONFIG")]
    config: Option<PathBuf>,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", env = "QUEUEWRIGHT_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// How to write the log to standard error; RUST_LOG sets its level
    #[arg(long, value_name = "FORMAT", env = "QUEUEWRIGHT_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        start_log(self.log_format);
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let data_dir = &self.data.data_dir;
        let _lock = lock(data_dir)?;
        let listener =
            TcpListener::bind(&self.listen).await.with_context(|| format!("cannot listen on {}", self.listen))?;
        let config = self.config.clone().unwrap_or_else(|| data_dir.join("queuewright.toml"));
        if self.config.is_none() && !config.exists() {
            first_run::write_configuration(&config)?;
        }
        let console = Console::open(data_dir, &config).await?;

        let (running, stop) = Stop::new();
        let tasks = tokio::spawn(tasks::drive(console.clone(), stop.clone()));
        timeout(FIRST_POLL, first_polls(&console)).await.unwrap_or(Ok(()))?;
        greet(&console, &listener).await?;
        let server = axum::serve(listener, api::router(console.clone()))
            .with_graceful_shutdown(async move { stop.asked().await });
        let server = tokio::spawn(server.into_future());

        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        drop(running);
        let finished = async {
            let _ = tokio::join!(server, tasks);
            console.db.close().await;
        };
        if timeout(GRACE, finished).await.is_err() {
            tracing::warn!("stopped with work in progress, which the next start takes up");
        }
        Ok(())
    }
}

fn start_log(format: LogFormat) {
    // The Kubernetes client logs each failure that we report anyway.
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,queuewright=info,kube_client=off"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
}

/// Two servers on one database would apply each change twice. The lock ends with the process.
fn lock(data_dir: &Path) -> Result<File> {
    create_data_dir(data_dir)?;
    let path = data_dir.join("server.lock");
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another server is already using {}", data_dir.display()),
        result => result.map(|()| file).with_context(|| format!("cannot lock {}", path.display())),
    }
}

async fn first_polls(console: &Console) -> Result<()> {
    for cluster in console.clusters() {
        while clusters::sighting(&mut *console.db.read().await?, cluster.id).await?.is_none() {
            sleep(Duration::from_millis(10)).await;
        }
    }
    Ok(())
}

async fn greet(console: &Console, listener: &TcpListener) -> Result<()> {
    let local = listener.local_addr()?;
    let local = if local.ip().is_unspecified() { format!("localhost:{}", local.port()) } else { local.to_string() };
    println!("Queuewright is running at http://{local}");
    let address = console.public_url().inspect(|address| println!("People reach it at {address}"));
    let address = address.unwrap_or_else(|| format!("http://{local}"));
    if let Some(path) = invitations::invite_first_admin(&console.db).await? {
        println!("Create the first admin with this link, which works once:\n\n    {address}{path}\n");
    }
    Ok(())
}
