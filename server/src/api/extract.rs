//! What handlers take from a request. Each extractor fails with a problem like any other.

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::{FromRequest, FromRequestParts},
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
use queuewright_schema::wire::{CSRF_HEADER, ProblemCode, Role};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::site::{SESSION_COOKIE, Site};
use crate::{
    accounts::{self, Actor, sessions},
    console::{Cluster, Console},
    error::{Error, Result},
    store::Window,
};

#[derive(FromRequest)]
#[from_request(via(axum::Json), rejection(Error))]
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(Error))]
pub struct Path<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(Error))]
pub struct Query<T>(pub T);

impl FromRequestParts<Arc<Console>> for Actor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, console: &Arc<Console>) -> Result<Self> {
        let unauthenticated = |detail| Error::new(ProblemCode::Unauthenticated, detail);
        let authorization =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        // Any other scheme is meant for a proxy in front of the console.
        if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            let actor = sessions::authenticate(&console.db, token.trim()).await?;
            return actor.ok_or_else(|| unauthenticated("The token is unknown, has expired or has been revoked."));
        }
        let cookie = Site::of(console)
            .cookie(&parts.headers, SESSION_COOKIE)
            .ok_or_else(|| unauthenticated("Sign in, or send an API token as `Authorization: Bearer`."))?;
        let actor = sessions::authenticate(&console.db, &cookie).await?;
        let actor = actor.ok_or_else(|| unauthenticated("Your session has ended. Sign in again."))?;
        if !parts.method.is_safe() && !parts.headers.contains_key(CSRF_HEADER) {
            return Err(Error::forbidden(format!(
                "A request that is signed by a cookie needs the header {CSRF_HEADER}."
            )));
        }
        Ok(actor)
    }
}

pub struct Admin(pub Actor);

impl FromRequestParts<Arc<Console>> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, console: &Arc<Console>) -> Result<Self> {
        let actor = Actor::from_request_parts(parts, console).await?;
        accounts::require(actor.user.role, Role::Admin)?;
        Ok(Self(actor))
    }
}

/// The cluster that the path names, and who asks.
pub struct OnCluster(pub Arc<Cluster>, pub Actor);

impl FromRequestParts<Arc<Console>> for OnCluster {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, console: &Arc<Console>) -> Result<Self> {
        let actor = Actor::from_request_parts(parts, console).await?;
        let Path(names) = Path::<HashMap<String, String>>::from_request_parts(parts, console).await?;
        Ok(Self(console.cluster(&names["name"])?, actor))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    before: Option<i64>,
    /// By default 50, and never more than 500.
    limit: Option<u32>,
}

impl Paging {
    pub fn window(&self) -> Window {
        Window { before: self.before.unwrap_or(i64::MAX), limit: self.limit.unwrap_or(50).clamp(1, 500) }
    }
}
