//! The queue file of each ResourceManager: a path, or a pair of commands that read and write it.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::ensure;
use queuewright_schema::wire::{Mismatch, Notice, NoticeLevel};

use crate::{
    compute,
    config::{ClusterEntry, FileTarget},
    connector::{Fault, Stored, command, file, mismatch},
};

pub struct Files {
    targets: Vec<FileTarget>,
    reload: Option<String>,
    folder: PathBuf,
    timeout: Duration,
    last_seen: Mutex<LastSeen>,
}

#[derive(Default)]
struct LastSeen {
    /// The text when all copies were last the same.
    agreed: Option<String>,
    disagreement: Option<Mismatch>,
}

impl Files {
    pub fn new(entry: &ClusterEntry, folder: &Path, timeout: Duration) -> anyhow::Result<Self> {
        ensure!(entry.file.is_none() || entry.files.is_empty(), "give it `file` or `files`, not both");
        let targets: Vec<_> =
            entry.file.iter().cloned().map(FileTarget::Path).chain(entry.files.iter().cloned()).collect();
        ensure!(entry.reload.is_none() || !targets.is_empty(), "`reload` needs a `file` or `files`");
        Ok(Self {
            targets,
            reload: entry.reload.clone(),
            folder: folder.to_owned(),
            timeout,
            last_seen: Mutex::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// A command can hold a secret, so only its hash is shown. That is enough for an approval to be bound to it.
    fn name(&self, index: usize) -> String {
        match &self.targets[index] {
            FileTarget::Path(path) => path.display().to_string(),
            FileTarget::Commands(commands) => {
                format!("file {} (by command {})", index + 1, &crate::sha256(&commands.write)[..8])
            }
        }
    }

    pub fn address(&self) -> String {
        (0..self.targets.len()).map(|index| self.name(index)).collect::<Vec<_>>().join(" and ")
    }

    async fn within_time<T: Send + 'static>(
        &self,
        index: usize,
        work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let late =
            |_| Fault::Uncertain(format!("{} did not respond within {} s.", self.name(index), self.timeout.as_secs()));
        tokio::time::timeout(self.timeout, compute(work)).await.map_err(late)?
    }

    async fn read(&self, index: usize) -> Result<Option<String>, Fault> {
        let text = match self.targets[index].clone() {
            FileTarget::Path(path) => return self.within_time(index, move || file::read(&path)).await,
            FileTarget::Commands(commands) => command::read(&commands.read, &self.folder, self.timeout).await,
        };
        text.map(Some).map_err(|fault| Fault::Unavailable(format!("Cannot read {}. {fault}", self.name(index))))
    }

    /// Each copy's text, which is empty for a file that is missing.
    pub async fn copies(&self) -> Result<Vec<String>, Fault> {
        let mut copies = Vec::new();
        for index in 0..self.targets.len() {
            copies.push(self.read(index).await?.unwrap_or_default());
        }
        Ok(copies)
    }

    /// Of copies that differ, this is one that has changed, so that the edit shows as drift and can be settled.
    pub async fn stored(&self) -> Result<Stored, Fault> {
        let mut copies = self.copies().await?;
        let mut seen = self.last_seen.lock().unwrap();
        let odd = copies.iter().position(|copy| *copy != copies[0]);
        let changed = copies.iter().position(|copy| seen.agreed.as_ref().is_some_and(|agreed| copy != agreed));
        seen.disagreement =
            odd.map(|odd| mismatch("", &self.name(odd), &format!("the same as {}", self.name(0)), "different"));
        let text = copies.swap_remove(changed.unwrap_or(0));
        if odd.is_none() {
            seen.agreed = Some(text.clone());
        }
        let notices = odd.map(|odd| Notice {
            level: NoticeLevel::Warning,
            message: format!("{} and {} differ, so a failover would change the queues.", self.name(0), self.name(odd)),
        });
        Ok(Stored {
            missing: text.is_empty(),
            text,
            verbatim: true,
            notices: notices.into_iter().collect(),
            ..Stored::default()
        })
    }

    /// As of the last poll.
    pub fn disagreement(&self) -> Option<Mismatch> {
        self.last_seen.lock().unwrap().disagreement.clone()
    }

    async fn write_one(&self, index: usize, held: &str, text: &str) -> Result<(), Fault> {
        let commands = match self.targets[index].clone() {
            FileTarget::Commands(commands) => commands,
            FileTarget::Path(path) => {
                let (held, text) = (held.to_owned(), text.to_owned());
                return self.within_time(index, move || file::replace(&path, &held, &text)).await;
            }
        };
        let outcome = command::write(&commands.write, &self.folder, self.timeout, text).await;
        // Neither success nor failure of a command tells what the file holds now.
        match (self.read(index).await.map(Option::unwrap_or_default), outcome) {
            (Ok(now), _) if now == text => Ok(()),
            (Ok(now), Err(Fault::Refused(why))) if now == held => {
                Err(Fault::Refused(format!("Cannot write {}. {why}", self.name(index))))
            }
            (Ok(now), Ok(())) if now == held => {
                Err(Fault::Refused(format!("The command left {} as it was.", self.name(index))))
            }
            (Ok(_), outcome) => {
                let why = outcome.err().map(|fault| format!(" {fault}")).unwrap_or_default();
                Err(Fault::Stuck(format!("{} does not hold the new text, and may be damaged.{why}", self.name(index))))
            }
            (Err(fault), _) => Err(Fault::Uncertain(fault.to_string())),
        }
    }

    /// Gives each copy `text` in place of what it `held`, with a fresh modification time. True if any had to change.
    pub async fn write(&self, held: &[String], text: &str) -> Result<bool, Fault> {
        let mut reached: Vec<_> = (0..held.len()).filter(|&index| held[index] == text).collect();
        let changes = reached.len() < held.len();
        for index in (0..held.len()).filter(|&index| held[index] != text) {
            match self.write_one(index, &held[index], text).await {
                Ok(()) => reached.push(index),
                Err(fault) if reached.is_empty() => return Err(fault),
                Err(fault) => {
                    let names: Vec<_> = reached.into_iter().map(|index| self.name(index)).collect();
                    return Err(Fault::Stuck(format!("Only {} has the new text. {fault}", names.join(" and "))));
                }
            }
        }
        self.last_seen.lock().unwrap().agreed = Some(text.to_owned());
        Ok(changes)
    }

    /// Null if no copy is a path: a command cannot be tried without writing.
    pub async fn rehearse(&self) -> Option<Result<(), Fault>> {
        let targets = self.targets.clone();
        compute(move || {
            let tried = targets.iter().filter_map(|target| match target {
                FileTarget::Path(path) => Some(file::rehearse(path)),
                FileTarget::Commands(_) => None,
            });
            tried.reduce(Result::and)
        })
        .await
    }

    /// Runs the entry's `reload`, or else `default`. False if there is nothing to run.
    pub async fn reload(&self, default: &str) -> Result<bool, Fault> {
        match self.reload.as_deref().unwrap_or(default) {
            "" => Ok(false),
            line => command::run(line, &self.folder, self.timeout).await.map(|_| true),
        }
    }
}
