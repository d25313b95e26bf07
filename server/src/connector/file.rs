//! A cluster that is a plain file, with an optional command to run after each write.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use async_trait::async_trait;
use queuewright_schema::{Document, wire::Target};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{APPLY_TIMEOUT, Connector, Effect, Fault, PlannedStep, Progress, Push, Stored, command, recall};
use crate::{compute, config::ClusterEntry};

pub struct PlainFile {
    path: PathBuf,
    reload: Option<String>,
    folder: PathBuf,
    timeout: Duration,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Write,
    Reload,
    Restore,
    ReloadRestored,
}

impl PlainFile {
    pub fn new(entry: &ClusterEntry, folder: &Path) -> anyhow::Result<Self> {
        let path = entry.file.clone().context("give it a `file`, or a `url` for a running scheduler")?;
        ensure!(
            !entry.names_kubernetes() && entry.url.is_none(),
            "`url`, `namespace`, `kubeconfig`, `context` and `policy_group` are for a YuniKorn on Kubernetes, which takes no `file`"
        );
        let timeout = entry.apply_timeout().unwrap_or(APPLY_TIMEOUT);
        Ok(Self { path, reload: entry.reload.clone(), folder: folder.to_owned(), timeout })
    }

    fn steps(&self, write: (&str, Action), reload: Action) -> Vec<PlannedStep> {
        let write = PlannedStep::new(format!("{} {}", write.0, self.path.display()), Effect::Writes, write.1);
        let reload = self.reload.as_ref().map(|_| PlannedStep::new("Run the reload command", Effect::Writes, reload));
        std::iter::once(write).chain(reload).collect()
    }

    async fn replace(&self, old: &Document, new: &Document) -> Result<(), Fault> {
        let (path, old, new) = (self.path.clone(), old.clone(), new.clone());
        tokio::time::timeout(self.timeout, compute(move || replace(&path, old.text(), new.text()))).await.map_err(
            |_| {
                Fault::Stuck(format!(
                    "Writing {} did not end within {} s.",
                    self.path.display(),
                    self.timeout.as_secs()
                ))
            },
        )?
    }

    async fn reload(&self) -> Result<String, Fault> {
        match &self.reload {
            Some(line) => command::run(line, &self.folder, self.timeout).await,
            None => Ok("There is no reload command any more.".to_owned()),
        }
    }
}

#[async_trait]
impl Connector for PlainFile {
    fn target(&self) -> Target {
        Target { kind: "File".to_owned(), address: self.path.display().to_string(), confirms: false }
    }

    fn patience(&self) -> Duration {
        self.timeout
    }

    async fn read(&self) -> Result<Stored, Fault> {
        let path = self.path.clone();
        let text = compute(move || read(&path)).await?;
        Ok(Stored { missing: text.is_none(), text: text.unwrap_or_default(), verbatim: true, ..Stored::default() })
    }

    async fn rehearse_write(&self) -> Option<Result<(), Fault>> {
        let path = self.path.clone();
        Some(compute(move || rehearse(&path)).await)
    }

    fn plan(&self, _base: &Document, _wanted: &Document) -> Vec<PlannedStep> {
        self.steps(("Write", Action::Write), Action::Reload)
    }

    fn plan_undo(&self, _push: &Push, _memo: &Value) -> Vec<PlannedStep> {
        self.steps(("Restore", Action::Restore), Action::ReloadRestored)
    }

    async fn run(&self, action: &Value, push: &Push, _memo: &mut Value) -> Result<Progress, Fault> {
        Ok(Progress::Done(match recall(action)? {
            Action::Write => self.replace(&push.base, &push.wanted).await.map(|()| String::new())?,
            Action::Reload => self.reload().await?,
            Action::Restore => match self.replace(&push.wanted, &push.base).await {
                Err(Fault::Moved) => "Someone else has edited the file since, so it was left alone.".to_owned(),
                result => result.map(|()| String::new())?,
            },
            // The file is as it was, so a command that still fails is no fault of this change.
            Action::ReloadRestored => self.reload().await.unwrap_or_else(|fault| fault.to_string()),
        }))
    }
}

/// Null if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>, Fault> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Fault::Unavailable(format!("Cannot read {}: {error}.", path.display()))),
    }
}

/// Puts `new` in place at one stroke, if the file holds `old`. A link to the file stays a link.
pub(crate) fn replace(path: &Path, old: &str, new: &str) -> Result<(), Fault> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    let cannot_write = |error: io::Error| Fault::Refused(format!("Cannot write {}: {error}.", path.display()));
    let draft = draft(&path, folder, new).map_err(cannot_write)?;
    // As late as can be, since nothing locks other writers out.
    match read(&path)?.unwrap_or_default() {
        held if held == new => {}
        held if held == old => drop(draft.persist(&path).map_err(|error| cannot_write(error.error))?),
        _ => return Err(Fault::Moved),
    }
    let flushed = fs::File::open(folder).and_then(|folder| folder.sync_all());
    flushed.map_err(|error| Fault::Uncertain(format!("Cannot flush {} to disk: {error}.", folder.display())))
}

/// Whether [`replace`] could put its draft beside the file.
pub(crate) fn rehearse(path: &Path) -> Result<(), Fault> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    let draft = draft(&path, folder, "\n").map(drop);
    draft.map_err(|error| Fault::Refused(format!("Cannot write to {}: {error}.", folder.display())))
}

/// A file beside `path` with its mode, and its group and owner as far as this process may give them.
fn draft(path: &Path, folder: &Path, text: &str) -> io::Result<tempfile::NamedTempFile> {
    let mut draft = tempfile::Builder::new().prefix(".queuewright-").tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    let file = draft.as_file();
    match fs::metadata(path) {
        Ok(old) => {
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid()))).ok();
            file.set_permissions(old.permissions())?;
        }
        Err(_) => file.set_permissions(Permissions::from_mode(0o644))?,
    }
    file.sync_all()?;
    Ok(draft)
}
