//! Runs a command from `queuewright.toml`.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::Stdio,
    time::Duration,
};

use queuewright_schema::limits::MAX_BYTES;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use super::Fault;

/// How much of the end of its output is kept.
const OUTPUT_BYTES: u64 = 2000;

/// Runs `line` with `sh` in `folder`, and returns the end of what it printed.
pub async fn run(line: &str, folder: &Path, timeout: Duration) -> Result<String, Fault> {
    execute(line, folder, timeout, Task::Reload).await
}

/// All that the command prints on its standard output.
pub async fn read(line: &str, folder: &Path, timeout: Duration) -> Result<String, Fault> {
    let mut text = tempfile::tempfile().map_err(cannot_run)?;
    execute(line, folder, timeout, Task::Read(&text)).await?;
    let read = text.rewind().and_then(|()| io::read_to_string(text.take(2 * MAX_BYTES as u64)));
    read.map_err(|error| Fault::Refused(format!("What the command printed cannot be read: {error}.")))
}

/// Gives the command `text` as its standard input.
pub async fn write(line: &str, folder: &Path, timeout: Duration, text: &str) -> Result<(), Fault> {
    let mut input = tempfile::tempfile().map_err(cannot_run)?;
    input.write_all(text.as_bytes()).and_then(|()| input.rewind()).map_err(cannot_run)?;
    execute(line, folder, timeout, Task::Write(&input)).await.map(drop)
}

fn cannot_run(error: io::Error) -> Fault {
    Fault::Refused(format!("The command could not be run: {error}."))
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Reload,
    /// Its standard output goes here.
    Read(&'a File),
    /// This is its standard input.
    Write(&'a File),
}

/// A command that is killed with its whole process group, if it is dropped while it runs.
///
/// Killing only `sh` would leave a hung `ssh` behind at each poll, or let a write land after it was given up.
struct Running {
    child: Child,
    leads_group: bool,
}

impl Drop for Running {
    fn drop(&mut self) {
        // There is an id only until the child is collected, so it cannot be another process's.
        if let Some(group) = self.child.id().filter(|_| self.leads_group).and_then(|id| Pid::from_raw(id.cast_signed()))
        {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
}

async fn execute(line: &str, folder: &Path, timeout: Duration, task: Task<'_>) -> Result<String, Fault> {
    // Not a pipe, which a daemon that the command starts would hold open.
    let mut output = tempfile::tempfile().map_err(cannot_run)?;
    let share = |file: &File| file.try_clone().map_err(cannot_run);
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder).kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(share(&output)?).stderr(share(&output)?);
    match task {
        // It may have started the scheduler itself, which has to live on.
        Task::Reload => &mut command,
        Task::Read(text) => command.stdout(share(text)?).process_group(0),
        Task::Write(text) => command.stdin(share(text)?).process_group(0),
    };
    let mut running =
        Running { child: command.spawn().map_err(cannot_run)?, leads_group: !matches!(task, Task::Reload) };
    let Ok(status) = tokio::time::timeout(timeout, running.child.wait()).await else {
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

fn tail(file: &mut File) -> io::Result<String> {
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}
