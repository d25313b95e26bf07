//! Runs a command from `queuewright.toml`.

use std::{
    io::{self, Read, Seek, Write},
    path::Path,
    process::Stdio,
    time::Duration,
};

use queuewright_schema::limits::MAX_BYTES;
use tokio::process::Command;

use super::Fault;

/// How much of the end of its output is kept.
const OUTPUT_BYTES: u64 = 2000;

/// Runs `line` with `sh` in `folder`, and returns the end of what it printed.
pub async fn run(line: &str, folder: &Path, timeout: Duration) -> Result<String, Fault> {
    execute(line, folder, timeout, Stdio::null(), None).await
}

/// All that the command prints on its standard output.
pub async fn read(line: &str, folder: &Path, timeout: Duration) -> Result<String, Fault> {
    let mut text = tempfile::tempfile().map_err(cannot_run)?;
    execute(line, folder, timeout, Stdio::null(), Some(&text)).await?;
    let read = text.rewind().and_then(|()| io::read_to_string(text.take(2 * MAX_BYTES as u64)));
    read.map_err(|error| Fault::Refused(format!("What the command printed cannot be read: {error}.")))
}

/// Gives the command `text` as its standard input.
pub async fn write(line: &str, folder: &Path, timeout: Duration, text: &str) -> Result<(), Fault> {
    let mut input = tempfile::tempfile().map_err(cannot_run)?;
    input.write_all(text.as_bytes()).and_then(|()| input.rewind()).map_err(cannot_run)?;
    execute(line, folder, timeout, input.into(), None).await.map(drop)
}

fn cannot_run(error: io::Error) -> Fault {
    Fault::Refused(format!("The command could not be run: {error}."))
}

async fn execute(
    line: &str,
    folder: &Path,
    timeout: Duration,
    input: Stdio,
    stdout: Option<&std::fs::File>,
) -> Result<String, Fault> {
    // Not a pipe, which a daemon that the command starts would hold open.
    let mut output = tempfile::tempfile().map_err(cannot_run)?;
    let status = Command::new("sh")
        .args(["-c", line])
        .current_dir(folder)
        .stdin(input)
        .stdout(stdout.unwrap_or(&output).try_clone().map_err(cannot_run)?)
        .stderr(output.try_clone().map_err(cannot_run)?)
        .kill_on_drop(true)
        .status();
    let Ok(status) = tokio::time::timeout(timeout, status).await else {
        return Err(Fault::Stuck(format!("The command did not end within {} s.", timeout.as_secs())));
    };
    let status = status.map_err(cannot_run)?;
    let printed = tail(&mut output).unwrap_or_default();
    if status.success() {
        Ok(printed)
    } else {
        Err(Fault::Refused(format!("The command failed ({status}). {printed}").trim_end().to_owned()))
    }
}

fn tail(file: &mut std::fs::File) -> io::Result<String> {
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}
