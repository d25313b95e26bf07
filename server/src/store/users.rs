//! Users and their roles.

use anyhow::Result;
use queuewright_schema::wire::{Role, Timestamp, User, UserId};

use super::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

record!(User { id, name, role, cluster_roles, groups, disabled, invited, single_sign_on, created_at, last_sign_in });

macro_rules! select_users {
    ($rest:literal) => {
        concat!(
            "SELECT u.*, coalesce(u.password_hash, u.subject) IS NULL AS invited, u.subject NOT NULL AS single_sign_on,
                (SELECT json_group_object(c.name, r.role) FROM cluster_roles r JOIN clusters c ON c.id = r.cluster_id
                 WHERE r.user_id = u.id) AS cluster_roles
             FROM users u ",
            $rest
        )
    };
}

pub async fn list(db: &mut Connection) -> Result<Vec<User>> {
    sql!(select_users!("ORDER BY name")).all(db).await
}

pub async fn get(db: &mut Connection, id: UserId) -> Result<Option<User>> {
    sql!(select_users!("WHERE id = ?"), id).optional(db).await
}

pub async fn named(db: &mut Connection, name: &str) -> Result<Option<User>> {
    sql!(select_users!("WHERE name = ?"), name).optional(db).await
}

pub async fn insert(db: &mut Connection, name: &str, role: Role) -> Result<UserId> {
    sql!("INSERT INTO users (name, role, created_at) VALUES (?, ?, ?) RETURNING id", name, role, Timestamp::now())
        .one(db)
        .await
}

/// Whether some admin can sign in.
pub async fn has_admin(db: &mut Connection) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT 1 FROM users WHERE role = ? AND NOT disabled AND coalesce(password_hash, subject) NOT NULL)", Role::Admin)
        .one(db)
        .await
}

/// Null for a user who cannot sign in.
pub async fn password_hash(db: &mut Connection, name: &str) -> Result<Option<String>> {
    sql!("SELECT password_hash FROM users WHERE name = ? AND NOT disabled AND password_hash NOT NULL", name)
        .optional(db)
        .await
}

/// A user has one way to sign in, so this ends single sign-on.
pub async fn set_password_hash(db: &mut Connection, id: UserId, hash: &str) -> Result<()> {
    sql!("UPDATE users SET password_hash = ?, issuer = NULL, subject = NULL WHERE id = ?", hash, id).run(db).await?;
    Ok(())
}

pub async fn set_standing(db: &mut Connection, id: UserId, role: Role, disabled: bool) -> Result<()> {
    sql!("UPDATE users SET role = ?, disabled = ? WHERE id = ?", role, disabled, id).run(db).await?;
    Ok(())
}

pub async fn set_groups(db: &mut Connection, id: UserId, groups: &Vec<String>) -> Result<()> {
    sql!("UPDATE users SET groups = ? WHERE id = ?", groups, id).run(db).await?;
    Ok(())
}

pub async fn set_cluster_role(db: &mut Connection, id: UserId, cluster: ClusterId, role: Option<Role>) -> Result<()> {
    let query = match role {
        Some(role) => sql!("REPLACE INTO cluster_roles VALUES (?, ?, ?)", id, cluster, role),
        None => sql!("DELETE FROM cluster_roles WHERE user_id = ? AND cluster_id = ?", id, cluster),
    };
    query.run(db).await?;
    Ok(())
}

pub async fn note_sign_in(db: &mut Connection, id: UserId) -> Result<()> {
    sql!("UPDATE users SET last_sign_in = ? WHERE id = ?", Timestamp::now(), id).run(db).await?;
    Ok(())
}
