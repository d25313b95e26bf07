//! The command line.

mod accounts;
mod files;
mod serve;

use std::{path::PathBuf, process::ExitCode};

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
    #[command(flatten)]
    File(files::FileCommand),
}

#[derive(Args)]
struct DataDir {
    /// Where the database is kept
    #[arg(long, global = true, value_name = "DIR", env = "QUEUEWRIGHT_DATA_DIR", default_value = "data")]
    data_dir: PathBuf,
}

pub fn main() -> ExitCode {
    match CommandLine::parse().command {
        Command::File(command) => command.run(),
        Command::Serve(serve) => block_on(serve.run()),
        Command::User { data, command } => block_on(command.run(&data.data_dir)),
        Command::Token { data, command } => block_on(command.run(&data.data_dir)),
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<()>>) -> ExitCode {
    let result = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let result = runtime.block_on(command);
        // A read from a hung file system must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("queuewright: {error:#}");
            ExitCode::from(2)
        }
    }
}
