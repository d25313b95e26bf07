//! Cookies, API tokens and one-time links, each known only by the hash of its secret.

use anyhow::Result;
use queuewright_schema::wire::{Timestamp, Token, TokenId, UserId};

use super::{
    Connection,
    sql::{record, sql},
};

pub struct Credential {
    pub id: TokenId,
    pub user_id: UserId,
    pub is_token: bool,
    pub last_used: Option<Timestamp>,
}

record!(Credential { id, user_id, is_token, last_used });
record!(Token { id, owner, name, created_at, expires_at, last_used });

pub async fn insert_cookie(db: &mut Connection, user: UserId, hash: &str, expires_at: Timestamp) -> Result<()> {
    let now = Timestamp::now();
    sql!("DELETE FROM credentials WHERE token_name IS NULL AND (revoked OR expires_at < ?)", now).run(db).await?;
    sql!(
        "INSERT INTO credentials (user_id, secret_hash, created_at, expires_at) VALUES (?, ?, ?, ?)",
        user,
        hash,
        now,
        expires_at
    )
    .run(db)
    .await?;
    Ok(())
}

pub async fn insert_token(
    db: &mut Connection,
    user: UserId,
    hash: &str,
    name: &str,
    expires_at: Timestamp,
) -> Result<Token> {
    sql!(
        "INSERT INTO credentials (user_id, secret_hash, token_name, created_at, expires_at) VALUES (?, ?, ?, ?, ?)
         RETURNING *, token_name AS name, (SELECT u.name FROM users u WHERE u.id = user_id) AS owner",
        user,
        hash,
        name,
        Timestamp::now(),
        expires_at,
    )
    .one(db)
    .await
}

pub async fn find_valid(db: &mut Connection, hash: &str) -> Result<Option<Credential>> {
    sql!(
        "SELECT *, token_name NOT NULL AS is_token FROM credentials
         WHERE secret_hash = ? AND NOT revoked AND expires_at > ?",
        hash,
        Timestamp::now(),
    )
    .optional(db)
    .await
}

pub async fn expiry(db: &mut Connection, id: TokenId) -> Result<Timestamp> {
    sql!("SELECT expires_at FROM credentials WHERE id = ?", id).one(db).await
}

pub async fn note_use(db: &mut Connection, id: TokenId) -> Result<()> {
    sql!("UPDATE credentials SET last_used = ? WHERE id = ?", Timestamp::now(), id).run(db).await?;
    Ok(())
}

/// Of one user, or of all.
pub async fn tokens(db: &mut Connection, user: Option<UserId>) -> Result<Vec<Token>> {
    sql!(
        "SELECT c.*, token_name AS name, u.name AS owner FROM credentials c JOIN users u ON u.id = user_id
         WHERE user_id = coalesce(?, user_id) AND token_name NOT NULL AND NOT revoked ORDER BY c.id DESC",
        user,
    )
    .all(db)
    .await
}

pub async fn revoke(db: &mut Connection, id: TokenId) -> Result<()> {
    sql!("UPDATE credentials SET revoked = 1 WHERE id = ?", id).run(db).await?;
    Ok(())
}

/// Cookies and API tokens alike. Returns how many there were.
pub async fn revoke_all(db: &mut Connection, user: UserId) -> Result<u64> {
    sql!("UPDATE credentials SET revoked = 1 WHERE user_id = ? AND NOT revoked", user).run(db).await
}

/// Ends the user's sessions, but for `keep`, and voids their one-time links.
pub async fn end_sessions(db: &mut Connection, user: UserId, keep: Option<TokenId>) -> Result<()> {
    sql!("DELETE FROM credentials WHERE user_id = ? AND token_name IS NULL AND id IS NOT ?", user, keep)
        .run(db)
        .await?;
    void_invitations(db, Some(user)).await
}

pub struct Invited {
    /// Null for the first admin.
    pub user_id: Option<UserId>,
}

record!(Invited { user_id });

/// Replaces any earlier link for the same user.
pub async fn insert_invitation(
    db: &mut Connection,
    user: Option<UserId>,
    hash: &str,
    expires_at: Timestamp,
) -> Result<()> {
    void_invitations(db, user).await?;
    sql!("INSERT INTO invitations VALUES (?, ?, ?)", hash, user, expires_at).run(db).await?;
    Ok(())
}

pub async fn find_invitation(db: &mut Connection, hash: &str) -> Result<Option<Invited>> {
    sql!("SELECT user_id FROM invitations WHERE secret_hash = ? AND expires_at > ?", hash, Timestamp::now())
        .optional(db)
        .await
}

pub async fn void_invitations(db: &mut Connection, user: Option<UserId>) -> Result<()> {
    sql!("DELETE FROM invitations WHERE user_id IS ?", user).run(db).await?;
    Ok(())
}
