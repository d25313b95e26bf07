//! The SQLite database. Every function takes a connection, so that callers choose what commits together.

pub mod attempts;
pub mod audit;
pub mod backup;
pub mod bundles;
pub mod changes;
pub mod clusters;
pub mod constraints;
pub mod credentials;
pub mod drafts;
pub mod follow_ups;
pub mod health;
pub mod identities;
pub mod overview;
pub mod placement;
pub mod policy;
pub mod revisions;
mod sql;
pub mod users;
pub mod webhooks;

use std::{
    fs,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use queuewright_schema::wire::Page;
use sqlx::{
    Sqlite, SqlitePool,
    migrate::MigrateError,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

const DATABASE_FILE: &str = "queuewright.db";

pub type Connection = sqlx::SqliteConnection;
pub type Transaction = sqlx::Transaction<'static, Sqlite>;

pub struct Database {
    readers: SqlitePool,
    /// One connection, so that writers queue here and not in SQLite's busy loop.
    writer: SqlitePool,
}

impl Database {
    /// Opens the database in `data_dir`, creating both where they are missing.
    pub async fn open(data_dir: &Path) -> Result<Self> {
        create_data_dir(data_dir)?;
        // A command and a server that start together would otherwise both migrate.
        let folder = fs::File::open(data_dir)?;
        folder.lock()?;

        let path = data_dir.join(DATABASE_FILE);
        // For a folder that was there already, and that others can read. SQLite reports any failure.
        fs::File::options().write(true).create_new(true).mode(0o600).open(&path).ok();
        let options = SqliteConnectOptions::new()
            .filename(&path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(20));
        let writer = SqlitePoolOptions::new()
            .max_connections(1)
            .connect_with(options.clone())
            .await
            .with_context(|| format!("cannot open {}", path.display()))?;
        match sqlx::migrate!("../migrations").run(&writer).await {
            Err(MigrateError::VersionMissing(_)) => {
                bail!("{} was written by a newer Queuewright; run that version, or restore a backup", path.display())
            }
            result => result.with_context(|| format!("cannot set up {}", path.display()))?,
        }
        // Each holds a thread and a megabyte. Being used in turn, none would ever time out as idle.
        let readers = SqlitePoolOptions::new().max_connections(8).max_lifetime(Duration::from_secs(30));
        let readers = readers.connect_lazy_with(options.pragma("query_only", "on"));
        Ok(Self { readers, writer })
    }

    /// A consistent view of the database.
    pub async fn read(&self) -> Result<Transaction> {
        Ok(self.readers.begin().await?)
    }

    /// The one write transaction. Never hold it across a call to a scheduler.
    pub async fn write(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// Only its owner may look inside, since it holds password hashes.
pub fn create_data_dir(data_dir: &Path) -> Result<()> {
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(data_dir)
        .with_context(|| format!("cannot create {}", data_dir.display()))
}

/// Two servers on one database would apply each change twice. The lock ends with the process.
pub fn lock_for_server(data_dir: &Path) -> Result<fs::File> {
    create_data_dir(data_dir)?;
    let path = data_dir.join("server.lock");
    let file = fs::File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => bail!("another server is already using {}", data_dir.display()),
        result => result.map(|()| file).with_context(|| format!("cannot lock {}", path.display())),
    }
}

/// SQLite's `SQLITE_FULL`, and `SQLITE_IOERR_SHMSIZE` for a log's index that cannot grow.
pub fn disk_is_full(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<sqlx::Error>().and_then(|error| error.as_database_error()?.code());
    matches!(code.as_deref(), Some("13" | "4874"))
}

/// A window on a list that is ordered by a falling key.
#[derive(Clone, Copy)]
pub struct Window {
    pub before: i64,
    pub limit: u32,
}

impl Window {
    pub const ALL: Self = Self { before: i64::MAX, limit: u32::MAX - 1 };

    /// One row more than is shown, which tells whether there is a next page.
    fn rows(self) -> u32 {
        self.limit + 1
    }

    pub fn page<T>(self, mut items: Vec<T>, key: impl Fn(&T) -> i64) -> Page<T> {
        let more = items.len() > self.limit as usize;
        items.truncate(self.limit as usize);
        Page { next: items.last().filter(|_| more).map(key), items }
    }
}
