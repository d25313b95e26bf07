//! Creating and changing users.

use queuewright_schema::wire::{Role, TokenId, User, UserId, UserUpdate};

use super::{passwords, sso};
use crate::{
    console::Console,
    error::{Error, Result, trimmed},
    store::{
        Connection, Database,
        audit::{self, By, Subject},
        clusters, credentials, users,
    },
    word,
};

pub(super) async fn get(db: &mut Connection, id: UserId) -> Result<User> {
    users::get(db, id).await?.ok_or_else(|| Error::not_found(format!("There is no user {id}.")))
}

pub async fn named(db: &mut Connection, name: &str) -> Result<User> {
    users::named(db, name).await?.ok_or_else(|| Error::not_found(format!("There is no user named {name}.")))
}

pub(super) fn require_enabled(user: &User) -> Result<()> {
    if user.disabled { Err(Error::conflict(format!("{} is disabled.", user.name))) } else { Ok(()) }
}

/// Names are ASCII, so that nobody can pass for someone else by a letter that looks the same.
pub(super) fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@+".contains(c))
}

pub(super) async fn create(db: &mut Connection, by: By, name: &str, role: Role) -> Result<User> {
    let name = name.trim();
    if !is_name(name) {
        return Err(Error::invalid("A user's name has 1 to 64 characters out of A-Z, a-z, 0-9 and . _ - @ +"));
    }
    if let Some(taken) = users::named(db, name).await? {
        return Err(Error::conflict(format!("There is already a user named {}.", taken.name)));
    }
    let id = users::insert(db, name, role).await?;
    audit::record(db, by, Subject::User, "created", &format!("{name}, as {}", word(&role))).await?;
    get(db, id).await
}

/// Also ends the user's sessions, but for `keep`.
pub(super) async fn set_password(
    db: &mut Connection,
    by: By,
    user: &User,
    hash: &str,
    keep: Option<TokenId>,
) -> Result<()> {
    users::set_password_hash(db, user.id, hash).await?;
    credentials::end_sessions(db, user.id, keep).await?;
    Ok(audit::record(db, by, Subject::User, "password_set", &user.name).await?)
}

/// For the command line.
pub async fn add(db: &Database, name: &str, role: Role, password: String) -> Result<()> {
    let hash = passwords::hash(password).await?;
    let mut tx = db.write().await?;
    let user = create(&mut tx, By::CONSOLE, name, role).await?;
    set_password(&mut tx, By::CONSOLE, &user, &hash, None).await?;
    Ok(tx.commit().await?)
}

/// For the command line.
pub async fn reset_password(db: &Database, name: &str, password: String) -> Result<()> {
    let hash = passwords::hash(password).await?;
    let mut tx = db.write().await?;
    let user = named(&mut tx, name).await?;
    require_enabled(&user)?;
    set_password(&mut tx, By::CONSOLE, &user, &hash, None).await?;
    Ok(tx.commit().await?)
}

/// Replaces the user's groups.
async fn set_groups(db: &mut Connection, by: By, user: &User, groups: &[String]) -> Result<()> {
    let names = groups.iter().map(|name| trimmed("name of a group", name, 1..=256).map(str::to_owned));
    let groups = Vec::from_iter(names.collect::<Result<std::collections::BTreeSet<_>>>()?);
    if groups != user.groups {
        users::set_groups(db, user.id, &groups).await?;
        let detail = format!("{}: [{}] to [{}]", user.name, user.groups.join(", "), groups.join(", "));
        audit::record(db, by, Subject::User, "groups_changed", &detail).await?;
    }
    Ok(())
}

pub async fn update(console: &Console, by: By, id: UserId, update: UserUpdate) -> Result<User> {
    let mut tx = console.db.write().await?;
    let user = get(&mut tx, id).await?;
    if let Some(settings) = console.single_sign_on() {
        sso::refuse_overruling(&settings, &user, &update)?;
    }
    apply(&mut tx, by, &user, update).await?;
    if !users::has_admin(&mut tx).await? {
        return Err(Error::conflict(format!(
            "{} is the only admin who can sign in. Make someone else an admin first.",
            user.name
        )));
    }
    let user = get(&mut tx, id).await?;
    tx.commit().await?;
    Ok(user)
}

pub(super) async fn apply(db: &mut Connection, by: By, user: &User, update: UserUpdate) -> Result<()> {
    let (id, role, disabled) = (user.id, update.role.unwrap_or(user.role), update.disabled.unwrap_or(user.disabled));
    if (role, disabled) != (user.role, user.disabled) {
        users::set_standing(db, id, role, disabled).await?;
    }
    if role != user.role {
        let detail = format!("{}: {} to {}", user.name, word(&user.role), word(&role));
        audit::record(db, by, Subject::User, "role_changed", &detail).await?;
    }
    if disabled != user.disabled {
        credentials::end_sessions(db, id, None).await?;
        audit::record(db, by, Subject::User, if disabled { "disabled" } else { "enabled" }, &user.name).await?;
    }
    if let Some(groups) = &update.groups {
        set_groups(db, by, user, groups).await?;
    }
    for (name, role) in update.cluster_roles {
        let cluster = clusters::id_of(db, &name).await?;
        let cluster = cluster.ok_or_else(|| Error::invalid(format!("There is no cluster named {name}.")))?;
        if user.cluster_roles.get(&name) != role.as_ref() {
            users::set_cluster_role(db, id, cluster, role).await?;
            let detail = format!("{}: {}", user.name, role.as_ref().map_or("as elsewhere".to_owned(), word));
            audit::record(db, by, Subject::Cluster(cluster), "role_changed", &detail).await?;
        }
    }
    Ok(())
}
