//! What the server and its clients send each other. Each type names its route, under `/api/v1`.
//!
//! A browser signs in with a cookie, and must send the header [`CSRF_HEADER`] with every request
//! but `GET`. A request with nothing to return is answered 204, and every error with a [`Problem`].

mod account;
mod change;
mod cluster;
mod constraints;
mod diagnosis;
mod draft;
mod health;
mod history;
mod placement;
mod policy;
mod review;
mod webhook;

use std::{fmt, num::ParseIntError, str::FromStr};

pub use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    account::*, change::*, cluster::*, constraints::*, diagnosis::*, draft::*, health::*, history::*, placement::*,
    policy::*, review::*, webhook::*,
};
use crate::Diagnostic;

/// Any value will do: another site's page cannot set a header on a request to the console.
pub const CSRF_HEADER: &str = "x-queuewright-csrf";

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids! {
    /// Identifies a user for good.
    UserId,
    /// Identifies an API token.
    TokenId,
    /// Identifies a change, across all clusters.
    ChangeId,
    /// A revision's number within its cluster, from 1.
    RevisionId,
}

/// Part of a list, newest first. Paged routes take `?limit=` (default 50, at most 500) and `?before=`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `before` that gives the next page; null on the last one.
    pub next: Option<i64>,
}

/// A whole list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct List<T> {
    pub items: Vec<T>,
}

/// The body of every error, as `application/problem+json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    pub status: u16,
    pub title: String,
    pub code: ProblemCode,
    /// What is wrong and what to do, as sentences to show.
    pub detail: String,
    /// With `invalid_configuration` and `dangers_not_accepted`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

/// The kind of a [`Problem`], for programs to match on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ProblemCode {
    /// 400: the request cannot be read.
    BadRequest,
    /// 401: not signed in, or wrong credentials.
    Unauthenticated,
    /// 403
    Forbidden,
    /// 404
    NotFound,
    /// 405
    MethodNotAllowed,
    /// 409: things have moved on since the client looked.
    Conflict,
    /// 413
    TooLarge,
    /// 422: a value in the request is not acceptable.
    InvalidValue,
    /// 422: the configuration has errors, or would hang or crash the scheduler.
    InvalidConfiguration,
    /// 422: the change brings dangers, and came without a reason to accept them.
    DangersNotAccepted,
    /// 429
    TooManyAttempts,
    /// 500
    Internal,
    /// 503: it may work later, as when the cluster's configuration has not been read yet, or the disk is full.
    Unavailable,
}
