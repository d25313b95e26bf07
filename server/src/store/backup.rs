//! Copies of the database, and putting one back.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use queuewright_schema::wire::{ChangeState, Role};
use sqlx::{ConnectOptions, Connection as _, sqlite::SqliteConnectOptions};
use tempfile::NamedTempFile;

use super::{Connection, DATABASE_FILE, Database, lock_for_server, sql::sql};
use crate::store::audit::{self, By, Subject};

/// Leaves the format as it is: the server that has the file open may be older than this program.
async fn inspect(path: &Path) -> Result<Connection> {
    Ok(SqliteConnectOptions::new().filename(path).connect().await?)
}

/// A consistent copy, in `folder` and for its owner alone. A running server goes on writing meanwhile.
pub async fn snapshot(data_dir: &Path, folder: &Path) -> Result<NamedTempFile> {
    let path = data_dir.join(DATABASE_FILE);
    ensure!(path.exists(), "there is no database in {}; name its folder with --data-dir", data_dir.display());
    let copy = tempfile::Builder::new().prefix(".queuewright-").tempfile_in(folder);
    let copy = copy.with_context(|| format!("cannot write to {}", folder.display()))?;
    let mut db = inspect(&path).await.with_context(|| format!("cannot open {}", path.display()))?;
    let name = copy.path().to_str().context("the path is not UTF-8")?;
    sql!("VACUUM INTO ?", name).run(&mut db).await.context("cannot copy the database")?;
    db.close().await?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

/// Replaces the database, once `backup` has proved whole. Returns the folder that keeps the one it replaced.
pub async fn restore(data_dir: &Path, backup: &mut (dyn Read + Send)) -> Result<Option<PathBuf>> {
    let _lock = lock_for_server(data_dir)?;
    let staging = tempfile::Builder::new().prefix(".restoring-").tempdir_in(data_dir)?;
    let staged = staging.path().join(DATABASE_FILE);
    let mut copy = NamedTempFile::new_in(&staging)?;
    io::copy(backup, &mut copy).context("cannot copy the backup")?;
    copy.persist(&staged)?.sync_all()?;
    require_whole(&staged).await.context("this is not a whole backup of Queuewright")?;
    prepare(staging.path()).await?;

    let mut replaced = None;
    if data_dir.join(DATABASE_FILE).exists() {
        let prefix = format!("replaced-{}-", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(data_dir)?.keep();
        // Moved, not copied: it may be the damage to it that calls for the restore.
        for name in database_files() {
            unless_missing(fs::rename(data_dir.join(&name), folder.join(&name)))?;
        }
        replaced = Some(folder);
    }
    // SQLite would play another database's log into this one.
    for name in database_files() {
        unless_missing(fs::remove_file(data_dir.join(name)))?;
    }
    fs::rename(staged, data_dir.join(DATABASE_FILE))?;
    fs::File::open(data_dir)?.sync_all()?;
    Ok(replaced)
}

fn database_files() -> [String; 3] {
    ["", "-wal", "-shm"].map(|suffix| format!("{DATABASE_FILE}{suffix}"))
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

async fn require_whole(path: &Path) -> Result<()> {
    let mut db = inspect(path).await?;
    let verdict: String = sql!("PRAGMA integrity_check(1)").one(&mut db).await?;
    ensure!(verdict == "ok", "{verdict}");
    let ours: bool = sql!("SELECT count(*) = 2 FROM sqlite_schema WHERE name IN ('_sqlx_migrations', 'revisions')")
        .one(&mut db)
        .await?;
    ensure!(ours, "it lacks Queuewright's tables");
    Ok(db.close().await?)
}

/// Brings the copy up to this version, and ends its sessions, which may have been ended since it was made.
async fn prepare(folder: &Path) -> Result<()> {
    let db = Database::open(folder).await?;
    let mut tx = db.write().await?;
    sql!("DELETE FROM credentials WHERE token_name IS NULL").run(&mut tx).await?;
    sql!("DELETE FROM invitations").run(&mut tx).await?;
    pause_applies(&mut tx).await?;
    audit::record(&mut tx, By::CONSOLE, Subject::User, "restored_from_backup", "").await?;
    tx.commit().await?;
    db.close().await;
    ensure!(!folder.join(&database_files()[1]).exists(), "cannot finish writing the database; is the disk full?");
    Ok(())
}

/// A change that was approved then may have been applied or withdrawn since. A pause bears a name: the first admin's.
async fn pause_applies(db: &mut Connection) -> Result<()> {
    let admin = sql!(
        "SELECT id FROM users WHERE role = ? AND EXISTS (SELECT 1 FROM changes WHERE state IN (?, ?, ?, ?))
         ORDER BY id LIMIT 1",
        Role::Admin,
        ChangeState::Approved,
        ChangeState::Waiting,
        ChangeState::Applying,
        ChangeState::Verifying,
    );
    let Some(admin) = admin.optional(db).await? else { return Ok(()) };
    let reason = "Restoring a backup did this. Check that the changes that were approved then are still wanted.";
    super::policy::start_pause(db, admin, reason).await
}
