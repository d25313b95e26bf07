//! Signing in through an OpenID Connect provider.

use axum::{
    extract::State,
    http::{HeaderMap, HeaderName},
    response::AppendHeaders,
};
use jiff::SignedDuration;
use queuewright_schema::wire::{SsoDeparture, SsoReturn, User};

use super::{
    App,
    extract::Json,
    site::{SESSION_COOKIE, Site},
};
use crate::{
    accounts::{new_secret, sso},
    error::Result,
};

const TRIP_COOKIE: &str = "queuewright_sign_in";
const TRIP: SignedDuration = SignedDuration::from_mins(15);

type Cookies<const N: usize> = AppendHeaders<[(HeaderName, String); N]>;

/// Begin single sign-on: get a cookie, and the address to send the browser to
#[utoipa::path(post, path = "/sso/start", tag = "session", security(()), responses((status = OK, body = SsoDeparture)))]
pub async fn start_sso(State(console): App, headers: HeaderMap) -> Result<(Cookies<1>, Json<SsoDeparture>)> {
    let secret = new_secret();
    let url = sso::start(&console, &secret).await?;
    Ok((
        AppendHeaders([Site::of(&console).set_cookie(&headers, TRIP_COOKIE, &secret, TRIP)]),
        Json(SsoDeparture { url }),
    ))
}

/// Finish single sign-on with what the provider sent back, and get a session's cookie
#[utoipa::path(
    post, path = "/sso/finish", tag = "session", security(()),
    request_body = SsoReturn, responses((status = OK, body = User))
)]
pub async fn finish_sso(
    State(console): App,
    headers: HeaderMap,
    Json(answer): Json<SsoReturn>,
) -> Result<(Cookies<2>, Json<User>)> {
    let site = Site::of(&console);
    let session = sso::finish(&console, site.cookie(&headers, TRIP_COOKIE).as_deref(), answer).await?;
    let cookies = [
        site.set_cookie(&headers, SESSION_COOKIE, &session.secret, session.lifetime),
        site.set_cookie(&headers, TRIP_COOKIE, "", SignedDuration::ZERO),
    ];
    Ok((AppendHeaders(cookies), Json(session.user)))
}
