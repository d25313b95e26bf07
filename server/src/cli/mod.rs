//! The command line.

mod accounts;
mod backup;
mod doctor;
mod files;
mod serve;

use std::{
    path::PathBuf,
    process::{ExitCode, Termination},
};

use clap::{Args, Parser, Subcommand};

/// A web console for a batch scheduler's queues: edit, review, apply, and prove that the scheduler runs it.
#[derive(Parser)]
#[command(name = "queuewright", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the console
    Serve(serve::Serve),
    /// Add a user, or reset a password
    User {
        #[command(flatten)]
        data: DataDir,
        #[command(subcommand)]
        command: accounts::UserCommand,
    },
    /// Create an API token
    Token {
        #[command(flatten)]
        data: DataDir,
        #[command(subcommand)]
        command: accounts::TokenCommand,
    },
    /// Try each connection that queuewright.toml declares, and say how to mend those that fail
    Doctor(doctor::Doctor),
    /// Exit with 0 if the console on this host is well, and with 1 if not
    Healthcheck(Listen),
    /// Copy the database, even while the console runs
    Backup(backup::Archive),
    /// Put a backup in the database's place, while the console is stopped
    Restore(backup::Archive),
    #[command(flatten)]
    File(files::FileCommand),
}

#[derive(Args)]
struct DataDir {
    /// Where the database is kept
    #[arg(long, global = true, value_name = "DIR", env = "QUEUEWRIGHT_DATA_DIR", default_value = "data")]
    data_dir: PathBuf,
}

#[derive(Args)]
struct Files {
    #[command(flatten)]
    data: DataDir,
    /// The clusters [default: DIR/queuewright.toml, which `serve` writes with samples if it is missing]
    #[arg(long, value_name = "FILE", env = "QUEUEWRIGHT_CONFIG")]
    config: Option<PathBuf>,
}

impl Files {
    fn config(&self) -> PathBuf {
        self.config.clone().unwrap_or_else(|| self.data.data_dir.join("queuewright.toml"))
    }
}

#[derive(Args)]
struct Listen {
    /// The address and port that the console listens on
    #[arg(long, value_name = "ADDR", env = "QUEUEWRIGHT_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
}

pub fn main() -> ExitCode {
    use_huge_pages(false);
    match CommandLine::parse().command {
        Command::File(command) => {
            use_huge_pages(true);
            command.run()
        }
        Command::Serve(serve) => block_on(serve.run()),
        Command::Doctor(doctor) => block_on(doctor.run()),
        Command::Healthcheck(address) => block_on(doctor::healthcheck(address)),
        Command::Backup(archive) => block_on(archive.back_up()),
        Command::Restore(archive) => block_on(archive.restore()),
        Command::User { data, command } => block_on(command.run(&data.data_dir)),
        Command::Token { data, command } => block_on(command.run(&data.data_dir)),
    }
}

/// They speed up a command that reads one file, but would double what a server holds at rest.
fn use_huge_pages(_wanted: bool) {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(!_wanted).ok();
}

fn block_on(command: impl Future<Output = anyhow::Result<impl Termination>>) -> ExitCode {
    let result = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let result = runtime.block_on(command);
        // A read from a hung file system must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    match result {
        Ok(outcome) => outcome.report(),
        Err(error) => {
            eprintln!("queuewright: {error:#}");
            ExitCode::from(2)
        }
    }
}
