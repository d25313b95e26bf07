//! Users and API tokens.

use axum::{extract::State, http::StatusCode};
use queuewright_schema::wire::*;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Admin, Json, Path, Query},
};
use crate::{
    accounts::{Actor, invitations, require, sessions, users},
    error::Result,
    store::{self, credentials},
};

/// List the users
#[utoipa::path(get, path = "/users", tag = "users", responses((status = OK, body = List<User>)))]
pub async fn list_users(State(console): App, _: Admin) -> Result<Json<List<User>>> {
    Ok(Json(List { items: store::users::list(&mut *console.db.read().await?).await? }))
}

/// Invite a user
#[utoipa::path(post, path = "/users", tag = "users", request_body = NewUser, responses((status = CREATED, body = InvitationLink)))]
pub async fn invite_user(
    State(console): App,
    Admin(admin): Admin,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<InvitationLink>)> {
    Ok((StatusCode::CREATED, Json(invitations::invite(&console.db, admin.by(), &new.name, new.role).await?)))
}

/// Change a user's roles, or disable them
#[utoipa::path(patch, path = "/users/{id}", tag = "users", request_body = UserUpdate, responses((status = OK, body = User)))]
pub async fn update_user(
    State(console): App,
    Admin(admin): Admin,
    Path(id): Path<UserId>,
    Json(update): Json<UserUpdate>,
) -> Result<Json<User>> {
    users::update(&console, admin.by(), id, update).await.map(Json)
}

/// Make a one-time link with which a user sets a new password
#[utoipa::path(post, path = "/users/{id}/reset-link", tag = "users", responses((status = CREATED, body = InvitationLink)))]
pub async fn issue_reset_link(
    State(console): App,
    Admin(admin): Admin,
    Path(id): Path<UserId>,
) -> Result<(StatusCode, Json<InvitationLink>)> {
    Ok((StatusCode::CREATED, Json(invitations::reissue(&console.db, admin.by(), id).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Whose {
    /// Everyone's tokens, for an admin.
    #[serde(default)]
    everyone: bool,
}

/// List my API tokens
#[utoipa::path(get, path = "/tokens", tag = "users", params(Whose), responses((status = OK, body = List<Token>)))]
pub async fn list_tokens(State(console): App, actor: Actor, Query(whose): Query<Whose>) -> Result<Json<List<Token>>> {
    if whose.everyone {
        require(actor.user.role, Role::Admin)?;
    }
    let owner = (!whose.everyone).then_some(actor.user.id);
    Ok(Json(List { items: credentials::tokens(&mut *console.db.read().await?, owner).await? }))
}

/// Create an API token that acts as me
///
/// One that is made with a token expires no later than that token.
#[utoipa::path(post, path = "/tokens", tag = "users", request_body = NewToken, responses((status = CREATED, body = CreatedToken)))]
pub async fn create_token(
    State(console): App,
    actor: Actor,
    Json(new): Json<NewToken>,
) -> Result<(StatusCode, Json<CreatedToken>)> {
    Ok((StatusCode::CREATED, Json(sessions::create_token(&console.db, actor.by(), &actor.user.name, new).await?)))
}

/// Revoke one of my API tokens, or as an admin anyone's
#[utoipa::path(delete, path = "/tokens/{id}", tag = "users", responses((status = NO_CONTENT)))]
pub async fn revoke_token(State(console): App, actor: Actor, Path(id): Path<TokenId>) -> Result<StatusCode> {
    sessions::revoke_token(&console.db, &actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
