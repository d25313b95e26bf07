//! Signing in and out, and one-time links.

use axum::{
    extract::State,
    http::{HeaderMap, HeaderName, StatusCode},
};
use jiff::SignedDuration;
use queuewright_schema::wire::{Invitation, InvitationAcceptance, InvitationLookup, NewPassword, Setup, SignIn, User};

use super::{
    App,
    extract::Json,
    site::{SESSION_COOKIE, Site},
};
use crate::{
    accounts::{
        Actor, invitations,
        sessions::{self, Session},
    },
    console::Console,
    error::Result,
    store::users,
};

type SetCookie = [(HeaderName, String); 1];

fn signed_in(console: &Console, request: &HeaderMap, session: Session) -> (SetCookie, Json<User>) {
    ([Site::of(console).set_cookie(request, SESSION_COOKIE, &session.secret, session.lifetime)], Json(session.user))
}

/// Whether the console has an admin yet
#[utoipa::path(get, path = "/setup", tag = "session", security(()), responses((status = OK, body = Setup)))]
pub async fn get_setup(State(console): App) -> Result<Json<Setup>> {
    let needs_first_admin = !users::has_admin(&mut *console.db.read().await?).await?;
    let single_sign_on = console.single_sign_on().map(|settings| settings.label().to_owned());
    Ok(Json(Setup { needs_first_admin, single_sign_on, version: env!("CARGO_PKG_VERSION").to_owned() }))
}

/// Who I am
#[utoipa::path(get, path = "/session", tag = "session", responses((status = OK, body = User)))]
pub async fn who_am_i(actor: Actor) -> Json<User> {
    Json(actor.user)
}

/// Sign in, and get a cookie
#[utoipa::path(post, path = "/session", tag = "session", security(()), request_body = SignIn, responses((status = OK, body = User)))]
pub async fn sign_in(
    State(console): App,
    headers: HeaderMap,
    Json(request): Json<SignIn>,
) -> Result<(SetCookie, Json<User>)> {
    Ok(signed_in(&console, &headers, sessions::sign_in(&console.db, &console.throttle, request).await?))
}

/// Sign out
#[utoipa::path(delete, path = "/session", tag = "session", responses((status = NO_CONTENT)))]
pub async fn sign_out(State(console): App, actor: Actor, headers: HeaderMap) -> Result<(StatusCode, SetCookie)> {
    sessions::sign_out(&console.db, &actor).await?;
    Ok((StatusCode::NO_CONTENT, [Site::of(&console).set_cookie(&headers, SESSION_COOKIE, "", SignedDuration::ZERO)]))
}

/// Change my password, and end my other sessions
#[utoipa::path(put, path = "/session/password", tag = "session", request_body = NewPassword, responses((status = NO_CONTENT)))]
pub async fn change_password(
    State(console): App,
    actor: Actor,
    Json(request): Json<NewPassword>,
) -> Result<StatusCode> {
    sessions::change_password(&console.db, &console.throttle, &actor, request).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// What a one-time link is for
#[utoipa::path(
    post, path = "/invitations/lookup", tag = "session", security(()),
    request_body = InvitationLookup, responses((status = OK, body = Invitation))
)]
pub async fn look_up_invitation(
    State(console): App,
    Json(request): Json<InvitationLookup>,
) -> Result<Json<Invitation>> {
    invitations::look_up(&console.db, &request.token).await.map(Json)
}

/// Use a one-time link to set a password, and sign in
#[utoipa::path(
    post, path = "/invitations/accept", tag = "session", security(()),
    request_body = InvitationAcceptance, responses((status = OK, body = User))
)]
pub async fn accept_invitation(
    State(console): App,
    headers: HeaderMap,
    Json(request): Json<InvitationAcceptance>,
) -> Result<(SetCookie, Json<User>)> {
    Ok(signed_in(&console, &headers, invitations::accept(&console.db, request).await?))
}
