//! `queuewright backup` and `queuewright restore`

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::DataDir;
use crate::store::backup;

#[derive(Args)]
pub struct Archive {
    #[command(flatten)]
    data: DataDir,
    /// The backup, or `-` for standard input or output
    file: PathBuf,
}

impl Archive {
    fn is_stream(&self) -> bool {
        self.file == Path::new("-")
    }

    pub async fn back_up(self) -> Result<()> {
        let data_dir = &self.data.data_dir;
        if self.is_stream() {
            io::copy(&mut backup::snapshot(data_dir, data_dir).await?.reopen()?, &mut io::stdout())?;
            return Ok(());
        }
        let path = std::path::absolute(&self.file)?;
        ensure!(!path.exists(), "{} exists already; give the backup a new name", path.display());
        let folder = path.parent().unwrap_or(&path);
        let copy = backup::snapshot(data_dir, folder).await?;
        copy.persist_noclobber(&path).with_context(|| format!("cannot write {}", path.display()))?;
        File::open(folder)?.sync_all()?;
        println!("Wrote {}. It does not hold queuewright.toml, so keep that too.", path.display());
        Ok(())
    }

    pub async fn restore(self) -> Result<()> {
        let (data_dir, name) = (&self.data.data_dir, self.file.display());
        let replaced = match self.is_stream() {
            true => backup::restore(data_dir, &mut io::stdin()).await,
            false => {
                let mut file = File::open(&self.file).with_context(|| format!("cannot read {name}"))?;
                backup::restore(data_dir, &mut file).await
            }
        };
        let replaced = replaced.with_context(|| format!("cannot restore {name}"))?;
        println!("Restored. Users and tokens are as they were then, and everyone has to sign in again.");
        replaced.inspect(|folder| println!("The database that it replaced is in {}.", folder.display()));
        Ok(())
    }
}
