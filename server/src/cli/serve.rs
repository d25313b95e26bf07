//! `queuewright serve`

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use clap::{Args, ValueEnum};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    time::{sleep, timeout},
};
use tracing_subscriber::EnvFilter;

use super::{Files, Listen};
use crate::{
    accounts::invitations,
    api,
    console::Console,
    first_run,
    store::{clusters, lock_for_server},
    tasks::{self, Stop},
};

/// How long the first requests wait for new clusters to be read.
const FIRST_POLL: Duration = Duration::from_secs(2);
/// How long requests and steps get to finish. One that is cut short is resumed at the next start.
const GRACE: Duration = Duration::from_secs(8);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    address: Listen,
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
        let data_dir = &self.files.data.data_dir;
        let _lock = lock_for_server(data_dir)?;
        let listener = TcpListener::bind(&self.address.listen)
            .await
            .with_context(|| format!("cannot listen on {}", self.address.listen))?;
        let config = self.files.config();
        if self.files.config.is_none() && !config.exists() {
            first_run::write_configuration(&config)?;
        }
        let console = Console::open(data_dir, &config).await?;

        tokio::spawn(return_memory());
        let (running, stop) = Stop::new();
        let tasks = tokio::spawn(tasks::drive(console.clone(), stop.clone()));
        timeout(FIRST_POLL, first_polls(&console)).await.unwrap_or(Ok(()))?;
        greet(&console, &listener).await?;
        // Or the last piece of a compressed answer would wait for the client's delayed acknowledgement.
        let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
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

/// The allocator hands freed memory back only in the course of later allocations, of which an idle server makes few.
async fn return_memory() {
    loop {
        sleep(Duration::from_secs(10)).await;
        mimalloc::collect(true);
    }
}

fn start_log(format: LogFormat) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,queuewright=info"));
    // The Kubernetes client logs whole replies, which may repeat a credential. We report its failures anyway.
    let filter = filter.add_directive("kube_client=off".parse().expect("the directive is valid"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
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
