//! One-time links: for the first admin, for a new user, and for a lost password.

use queuewright_schema::wire::{
    Invitation, InvitationAcceptance, InvitationLink, InvitationPurpose, Role, Timestamp, User, UserId,
};

use super::{
    days_from_now, new_secret, passwords,
    sessions::{self, Session},
    users,
};
use crate::{
    error::{Error, Result},
    sha256,
    store::{
        self, Connection, Database,
        audit::{self, By, Subject},
        credentials,
    },
};

const LINK_DAYS: u16 = 7;

/// The secret follows a `#`, which browsers keep out of requests and so out of logs.
async fn issue(db: &mut Connection, user: Option<UserId>) -> Result<(String, Timestamp)> {
    let (secret, expires_at) = (new_secret(), days_from_now(LINK_DAYS));
    credentials::insert_invitation(db, user, &sha256(&secret), expires_at).await?;
    Ok((format!("/welcome#{secret}"), expires_at))
}

async fn link_for(db: &mut Connection, by: By, user: User) -> Result<InvitationLink> {
    users::require_enabled(&user)?;
    let (path, expires_at) = issue(db, Some(user.id)).await?;
    let event = if user.invited { "invited" } else { "reset_link_issued" };
    audit::record(db, by, Subject::User, event, &user.name).await?;
    Ok(InvitationLink { user, path, expires_at })
}

/// The path of a new link, unless there is an admin already.
pub async fn invite_first_admin(db: &Database) -> Result<Option<String>> {
    let mut tx = db.write().await?;
    if store::users::has_admin(&mut tx).await? {
        return Ok(None);
    }
    let (path, _) = issue(&mut tx, None).await?;
    tx.commit().await?;
    Ok(Some(path))
}

pub async fn invite(db: &Database, by: By, name: &str, role: Role) -> Result<InvitationLink> {
    let mut tx = db.write().await?;
    let user = users::create(&mut tx, by, name, role).await?;
    let link = link_for(&mut tx, by, user).await?;
    tx.commit().await?;
    Ok(link)
}

pub async fn reissue(db: &Database, by: By, id: UserId) -> Result<InvitationLink> {
    let mut tx = db.write().await?;
    let user = users::get(&mut tx, id).await?;
    let link = link_for(&mut tx, by, user).await?;
    tx.commit().await?;
    Ok(link)
}

/// The user whom the link is for; null for the first admin.
pub(super) async fn addressee(db: &mut Connection, secret: &str) -> Result<Option<User>> {
    match credentials::find_invitation(db, &sha256(secret)).await?.map(|invited| invited.user_id) {
        Some(Some(id)) => Ok(Some(users::get(db, id).await?)),
        Some(None) if !store::users::has_admin(db).await? => Ok(None),
        _ => Err(Error::not_found(
            "This link has been used, has expired or has been replaced by a newer one. Ask an admin for another.",
        )),
    }
}

pub async fn look_up(db: &Database, secret: &str) -> Result<Invitation> {
    Ok(match addressee(&mut *db.read().await?, secret).await? {
        None => Invitation { purpose: InvitationPurpose::FirstAdmin, name: None, role: Role::Admin },
        Some(user) => Invitation {
            purpose: if user.invited { InvitationPurpose::Join } else { InvitationPurpose::ResetPassword },
            name: Some(user.name),
            role: user.role,
        },
    })
}

pub async fn accept(db: &Database, request: InvitationAcceptance) -> Result<Session> {
    look_up(db, &request.token).await?;
    let hash = passwords::hash(request.password).await?;
    let mut tx = db.write().await?;
    let user = match addressee(&mut tx, &request.token).await? {
        Some(user) => user,
        None => {
            credentials::void_invitations(&mut tx, None).await?;
            users::create(&mut tx, By::CONSOLE, request.name.as_deref().unwrap_or_default(), Role::Admin).await?
        }
    };
    users::set_password(&mut tx, By::user(user.id), &user, &hash, None).await?;
    let session = sessions::begin(&mut tx, user.id, sessions::AFTER_PASSWORD).await?;
    tx.commit().await?;
    Ok(session)
}
