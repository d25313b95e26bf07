//! Carries the project's types into queries and out of rows.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use queuewright_schema::{Environment, SchedulerKind, impact::Reach, wire::*};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::{
    Column as _, Row, Sqlite, ValueRef,
    sqlite::{SqliteArguments, SqliteRow},
};

use super::{
    Connection,
    changes::{Clearance, Purpose},
    clusters::ClusterId,
};
use crate::connector::{Effect, FieldStatus};

type Query = sqlx::query::Query<'static, Sqlite, SqliteArguments>;

/// `sql!("SELECT ... WHERE id = ?", id)`
macro_rules! sql {
    ($text:expr $(, $param:expr)* $(,)?) => {
        $crate::store::sql::Sql::new($text)$(.with(&$param))*
    };
}

/// Reads a struct from the columns that are named like its fields.
macro_rules! record {
    ($type:ident { $($field:ident),* $(,)? }) => {
        impl $crate::store::sql::Record for $type {
            fn from_row(row: &sqlx::sqlite::SqliteRow) -> anyhow::Result<Self> {
                Ok(Self { $($field: $crate::store::sql::column(row, stringify!($field))?),* })
            }
        }
    };
}

pub(super) use {record, sql};

pub struct Sql(Query);

impl Sql {
    pub fn new(text: &'static str) -> Self {
        Self(sqlx::query(text))
    }

    pub fn with(self, param: &(impl Param + ?Sized)) -> Self {
        Self(param.bind(self.0))
    }

    /// Returns the number of rows affected.
    pub async fn run(self, db: &mut Connection) -> Result<u64> {
        Ok(self.0.execute(db).await?.rows_affected())
    }

    pub async fn all<T: Record>(self, db: &mut Connection) -> Result<Vec<T>> {
        self.0.fetch_all(db).await?.iter().map(T::from_row).collect()
    }

    pub async fn optional<T: Record>(self, db: &mut Connection) -> Result<Option<T>> {
        Ok(self.all(db).await?.pop())
    }

    pub async fn one<T: Record>(self, db: &mut Connection) -> Result<T> {
        self.optional(db).await?.context("a row is missing from the database")
    }
}

pub trait Param {
    fn bind(&self, query: Query) -> Query;
}

pub trait Column: Sized {
    fn read(row: &SqliteRow, index: usize) -> Result<Self>;
}

pub trait Record: Sized {
    fn from_row(row: &SqliteRow) -> Result<Self>;
}

impl<T: Column> Record for T {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        T::read(row, 0)
    }
}

pub fn column<T: Column>(row: &SqliteRow, name: &str) -> Result<T> {
    T::read(row, row.try_column(name)?.ordinal()).with_context(|| format!("cannot read column {name}"))
}

impl<T: Param + ?Sized> Param for &T {
    fn bind(&self, query: Query) -> Query {
        (**self).bind(query)
    }
}

impl Param for str {
    fn bind(&self, query: Query) -> Query {
        query.bind(self)
    }
}

impl<T: Param> Param for Option<T> {
    fn bind(&self, query: Query) -> Query {
        match self {
            Some(value) => value.bind(query),
            None => query.bind(None::<i64>),
        }
    }
}

impl<T: Column> Column for Option<T> {
    fn read(row: &SqliteRow, index: usize) -> Result<Self> {
        if row.try_get_raw(index)?.is_null() { Ok(None) } else { T::read(row, index).map(Some) }
    }
}

/// Stores each of the types as `$raw`, by a function there and a function back.
macro_rules! stored {
    ($($type:ty),+ => $raw:ty, $there:expr, $back:expr) => {$(
        impl Param for $type {
            fn bind(&self, query: Query) -> Query {
                let there: fn(&Self) -> $raw = $there;
                query.bind(there(self))
            }
        }

        impl Column for $type {
            fn read(row: &SqliteRow, index: usize) -> Result<Self> {
                let back: fn($raw) -> Result<Self> = $back;
                back(row.try_get(index)?)
            }
        }
    )+};
}

/// Bytes, as opposed to a list.
pub struct Blob(pub Vec<u8>);

stored!(i64, u32, f64, bool, String => Self, Self::clone, Ok);
stored!(queuewright_schema::placement::Job => String, to_json, from_json);
stored!(Blob => Vec<u8>, |blob| blob.0.clone(), |bytes| Ok(Self(bytes)));
stored!(UserId, TokenId, ChangeId, RevisionId, ClusterId => i64, |id| id.0, |id| Ok(Self(id)));
stored!(Timestamp => i64, |time| time.as_millisecond(), |time| Ok(Self::from_millisecond(time)?));
stored!(
    Role, SchedulerKind, Origin, ChangeState, EventKind, StepState, Verification, SyncState, HealthStatus, Effect, FieldStatus,
    DeliveryState => String, crate::word, |word| Ok(serde_json::from_value(Value::String(word))?)
);
stored!(Value, WebhookMessage, Environment, Usage, BTreeMap<String, Role> => String, to_json, from_json);

stored!(Hold, Purpose => String, crate::word, |word| Ok(serde_json::from_value(Value::String(word))?));
stored!(ReviewPolicy, Reach, Clearance => String, to_json, from_json);

impl<T: Serialize> Param for Vec<T> {
    fn bind(&self, query: Query) -> Query {
        query.bind(to_json(self))
    }
}

impl<T: DeserializeOwned> Column for Vec<T> {
    fn read(row: &SqliteRow, index: usize) -> Result<Self> {
        from_json(row.try_get(index)?)
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string keys")
}

fn from_json<T: DeserializeOwned>(text: String) -> Result<T> {
    Ok(serde_json::from_str(&text)?)
}
