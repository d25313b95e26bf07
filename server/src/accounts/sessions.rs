//! Signing in, and the cookies and API tokens that stand for a user afterwards.

use std::time::Instant;

use jiff::SignedDuration;
use queuewright_schema::wire::{
    CreatedToken, MAX_TOKEN_DAYS, NewPassword, NewToken, ProblemCode, Role, SignIn, TOKEN_DAYS, Timestamp, TokenId,
    User, UserId,
};

use super::{Actor, Throttle, days_from_now, new_secret, passwords, users};
use crate::{
    error::{Error, Result, trimmed},
    sha256,
    store::{
        self, Connection, Database,
        audit::{self, By, Subject},
        credentials,
    },
};

pub(super) const AFTER_PASSWORD: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Session {
    pub user: User,
    pub secret: String,
    pub lifetime: SignedDuration,
}

/// Null for a secret that is unknown, expired or revoked, or whose user is disabled.
pub async fn authenticate(db: &Database, secret: &str) -> Result<Option<Actor>> {
    let mut view = db.read().await?;
    let Some(credential) = credentials::find_valid(&mut view, &sha256(secret)).await? else { return Ok(None) };
    let user = users::get(&mut view, credential.user_id).await?;
    drop(view);
    if user.disabled {
        return Ok(None);
    }
    let recently = Timestamp::now() - SignedDuration::from_mins(5);
    if credential.is_token && credential.last_used.is_none_or(|time| time < recently) {
        // On a full disk, scripts can still read.
        if let Err(error) = note_use(db, credential.id).await {
            tracing::warn!("cannot note a token's use: {error:#}");
        }
    }
    Ok(Some(Actor { user, credential: credential.id, by_token: credential.is_token }))
}

async fn note_use(db: &Database, token: TokenId) -> anyhow::Result<()> {
    let mut tx = db.write().await?;
    credentials::note_use(&mut tx, token).await?;
    Ok(tx.commit().await?)
}

/// The stored hash, if the password is right.
async fn verified_hash(db: &Database, throttle: &Throttle, name: &str, password: String) -> Result<Option<String>> {
    throttle.admit(name, Instant::now()).map_err(|wait| {
        let detail = format!("Too many wrong passwords. Try again in {} seconds.", wait.as_secs() + 1);
        Error::new(ProblemCode::TooManyAttempts, detail)
    })?;
    let hash = store::users::password_hash(&mut *db.read().await?, name).await?;
    let right = passwords::matches(password, hash.clone()).await;
    if right {
        throttle.forgive(name);
    } else {
        // Without the name, which is often a password typed in the wrong field.
        tracing::warn!("a wrong name or password was given");
    }
    Ok(hash.filter(|_| right))
}

/// Hashing takes a while, in which the password may have been reset or the user disabled.
async fn still_holds(db: &mut Connection, name: &str, verified: String) -> Result<bool> {
    Ok(store::users::password_hash(db, name).await? == Some(verified))
}

pub async fn sign_in(db: &Database, throttle: &Throttle, request: SignIn) -> Result<Session> {
    let name = request.name.trim();
    let wrong = || Error::new(ProblemCode::Unauthenticated, "The name or the password is wrong.");
    let verified = verified_hash(db, throttle, name, request.password).await?.ok_or_else(wrong)?;
    let mut tx = db.write().await?;
    if !still_holds(&mut tx, name, verified).await? {
        return Err(wrong());
    }
    let user = users::named(&mut tx, name).await?;
    let session = begin(&mut tx, user.id, AFTER_PASSWORD).await?;
    tx.commit().await?;
    Ok(session)
}

pub(super) async fn begin(db: &mut Connection, user: UserId, lifetime: SignedDuration) -> Result<Session> {
    let secret = new_secret();
    credentials::insert_cookie(db, user, &sha256(&secret), Timestamp::now() + lifetime).await?;
    store::users::note_sign_in(db, user).await?;
    audit::record(db, By::user(user), Subject::User, "signed_in", "").await?;
    Ok(Session { user: users::get(db, user).await?, secret, lifetime })
}

/// An API token is left as it is.
pub async fn sign_out(db: &Database, actor: &Actor) -> Result<()> {
    if !actor.by_token {
        let mut tx = db.write().await?;
        credentials::revoke(&mut tx, actor.credential).await?;
        tx.commit().await?;
    }
    Ok(())
}

pub async fn change_password(db: &Database, throttle: &Throttle, actor: &Actor, request: NewPassword) -> Result<()> {
    let wrong = || Error::invalid("The current password is wrong.");
    let verified = verified_hash(db, throttle, &actor.user.name, request.current).await?.ok_or_else(wrong)?;
    let hash = passwords::hash(request.new).await?;
    let mut tx = db.write().await?;
    if !still_holds(&mut tx, &actor.user.name, verified).await? {
        return Err(wrong());
    }
    users::set_password(&mut tx, actor.by(), &actor.user, &hash, Some(actor.credential)).await?;
    Ok(tx.commit().await?)
}

/// One that a token makes expires no later than that token, or a leaked one could renew itself for ever.
pub async fn create_token(db: &Database, by: By, owner: &str, request: NewToken) -> Result<CreatedToken> {
    let name = trimmed("token's name", &request.name, 1..=100)?;
    let days = request.expires_in_days.unwrap_or(TOKEN_DAYS);
    if !(1..=MAX_TOKEN_DAYS).contains(&days) {
        return Err(Error::invalid(format!("A token lasts from 1 to {MAX_TOKEN_DAYS} days.")));
    }
    // The prefix lets secret scanners know it.
    let secret = format!("qw_{}", new_secret());
    let mut tx = db.write().await?;
    let owner = users::named(&mut tx, owner).await?;
    users::require_enabled(&owner)?;
    let mut expires_at = days_from_now(days);
    if let Some(maker) = by.token {
        expires_at = expires_at.min(credentials::expiry(&mut tx, maker).await?);
    }
    let token = credentials::insert_token(&mut tx, owner.id, &sha256(&secret), name, expires_at).await?;
    audit::record(&mut tx, by, Subject::Token, "created", &format!("{name}, for {}", owner.name)).await?;
    tx.commit().await?;
    Ok(CreatedToken { token, secret })
}

/// An admin can revoke anyone's.
pub async fn revoke_token(db: &Database, actor: &Actor, id: TokenId) -> Result<()> {
    let mut tx = db.write().await?;
    let tokens = credentials::tokens(&mut tx, (actor.user.role < Role::Admin).then_some(actor.user.id)).await?;
    let token = tokens
        .iter()
        .find(|token| token.id == id)
        .ok_or_else(|| Error::not_found(format!("You have no token {id}.")))?;
    credentials::revoke(&mut tx, id).await?;
    audit::record(&mut tx, actor.by(), Subject::Token, "revoked", &format!("{}, of {}", token.name, token.owner))
        .await?;
    Ok(tx.commit().await?)
}
