//! Which account belongs to whom at an OpenID Connect provider.

use anyhow::Result;
use queuewright_schema::wire::UserId;

use super::{Connection, sql::sql};

pub async fn find(db: &mut Connection, issuer: &str, subject: &str) -> Result<Option<UserId>> {
    sql!("SELECT id FROM users WHERE issuer = ? AND subject = ?", issuer, subject).optional(db).await
}

/// The password goes, or it would still work after the provider has shut its owner out.
pub async fn tie(db: &mut Connection, user: UserId, issuer: &str, subject: &str) -> Result<()> {
    sql!("UPDATE users SET issuer = ?, subject = ?, password_hash = NULL WHERE id = ?", issuer, subject, user)
        .run(db)
        .await?;
    Ok(())
}
