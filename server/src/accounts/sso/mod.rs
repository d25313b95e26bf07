//! Single sign-on. An account belongs to the provider's issuer and subject, never to whoever has its name.

mod provider;
mod settings;

use queuewright_schema::wire::{ProblemCode, Role, SsoReturn, User, UserId, UserUpdate};

use self::provider::{Person, Trip};
pub use self::{provider::Provider, settings::Settings};
use super::{
    invitations,
    sessions::{self, Session},
    users,
};
use crate::{
    console::Console,
    error::{Error, Result},
    store::{
        self, Connection,
        audit::{self, By, Subject},
        credentials, identities,
    },
};

fn configured(console: &Console) -> Result<(std::sync::Arc<Settings>, String)> {
    let found = console.single_sign_on().zip(console.public_url());
    found.ok_or_else(|| Error::not_found("Single sign-on is not set up. It takes an [oidc] table in queuewright.toml."))
}

fn failed(code: ProblemCode) -> impl Fn(anyhow::Error) -> Error {
    move |error| {
        tracing::warn!("single sign-on failed: {error:#}");
        Error::new(code, format!("Single sign-on failed: {error:#}."))
    }
}

/// Where to send the browser that holds `secret`.
pub async fn start(console: &Console, secret: &str) -> Result<String> {
    let (settings, public_url) = configured(console)?;
    let provider = Provider::discover(&settings, &public_url).await;
    provider.and_then(|provider| provider.authorization_url(&Trip(secret))).map_err(failed(ProblemCode::Unavailable))
}

pub async fn finish(console: &Console, secret: Option<&str>, answer: SsoReturn) -> Result<Session> {
    let (settings, public_url) = configured(console)?;
    let trip = secret.map(Trip).filter(|trip| trip.state() == answer.state).ok_or_else(|| {
        Error::new(ProblemCode::Unauthenticated, "This sign-in was not begun in this browser, or took too long.")
    })?;
    let provider = Provider::discover(&settings, &public_url).await.map_err(failed(ProblemCode::Unavailable))?;
    let person = provider.identify(&trip, &answer.code).await.map_err(failed(ProblemCode::Unauthenticated))?;

    let mut tx = console.db.write().await?;
    let mut user = identities::find(&mut tx, &settings.issuer, &person.subject).await?;
    let Some(role) = settings.role(&person.groups) else {
        if let Some(id) = user {
            let user = users::get(&mut tx, id).await?;
            follow_groups(&mut tx, &settings, &user, &person.groups).await?;
            tx.commit().await?;
        }
        return Err(Error::forbidden(format!(
            "You are in no group that has a role here. The provider named {}.",
            if person.groups.is_empty() { "none".to_owned() } else { crate::some_of(person.groups.into_iter()) }
        )));
    };
    if let Some(link) = &answer.invitation {
        let invited = invitations::addressee(&mut tx, link).await?;
        let invited = invited.ok_or_else(|| Error::invalid("The first admin's link takes a password."))?;
        if user.is_some_and(|id| id != invited.id) {
            return Err(Error::conflict("You have another account here already. Sign in without the link."));
        }
        credentials::end_sessions(&mut tx, invited.id, None).await?;
        user = Some(tie(&mut tx, &settings, &person, &invited).await?);
    }
    let id = match user {
        Some(id) => id,
        None => {
            let name = free_name(&mut tx, &settings, &person).await?;
            let created = users::create(&mut tx, By::CONSOLE, name, role).await?;
            tie(&mut tx, &settings, &person, &created).await?
        }
    };
    let user = users::get(&mut tx, id).await?;
    if user.disabled {
        return Err(Error::forbidden("An admin has disabled your account."));
    }
    follow_groups(&mut tx, &settings, &user, &person.groups).await?;
    let session = sessions::begin(&mut tx, id, settings.session()).await?;
    tx.commit().await?;
    Ok(session)
}

async fn free_name<'a>(db: &mut Connection, settings: &Settings, person: &'a Person) -> Result<&'a str> {
    let name = person.names.iter().find(|name| users::is_name(name)).ok_or_else(|| {
        Error::forbidden(format!(
            "The provider sent no name that can be used here in `{}`. An admin can choose another `name_claim`.",
            settings.name_claims().join("` or `")
        ))
    })?;
    if store::users::named(db, name).await?.is_some() {
        return Err(Error::conflict(format!(
            "There is already an account named {name}. If it is yours, ask an admin for its one-time link, and \
             choose {} there.",
            settings.label()
        )));
    }
    Ok(name)
}

async fn tie(db: &mut Connection, settings: &Settings, person: &Person, user: &User) -> Result<UserId> {
    identities::tie(db, user.id, &settings.issuer, &person.subject).await?;
    audit::record(db, By::user(user.id), Subject::User, "single_sign_on_linked", &user.name).await?;
    Ok(user.id)
}

/// Gives the user these groups, and what follows from them.
async fn follow_groups(db: &mut Connection, settings: &Settings, user: &User, groups: &[String]) -> Result<()> {
    let role = settings.role(groups);
    let mut update = UserUpdate { groups: Some(groups.to_vec()), ..UserUpdate::default() };
    if settings.maps_roles() {
        update.role = Some(role.unwrap_or(Role::Viewer));
        update.cluster_roles = user.cluster_roles.keys().map(|cluster| (cluster.clone(), None)).collect();
        for (cluster, roles) in &settings.cluster_roles {
            // A group adds to what its members may do, and never takes away.
            let there = settings::highest(roles, groups).filter(|there| Some(*there) > role);
            update.cluster_roles.insert(cluster.clone(), there);
        }
    }
    users::apply(db, By::CONSOLE, user, update).await?;
    if role.is_none() && credentials::revoke_all(db, user.id).await? > 0 {
        audit::record(db, By::CONSOLE, Subject::User, "access_ended", &user.name).await?;
    }
    Ok(())
}

/// An edit of the mapping takes effect at once, by the groups that each user had at their last sign-in.
pub async fn follow_mapping(db: &mut Connection, settings: &Settings) -> Result<()> {
    for user in store::users::list(db).await? {
        if user.single_sign_on {
            follow_groups(db, settings, &user, &user.groups).await?;
        }
    }
    Ok(())
}

/// Refuses what the user's next sign-in would silently undo.
pub fn refuse_overruling(settings: &Settings, user: &User, update: &UserUpdate) -> Result<()> {
    let changes_roles = update.role.is_some_and(|role| role != user.role) || !update.cluster_roles.is_empty();
    let overrules =
        (changes_roles && settings.maps_roles()) || update.groups.as_ref().is_some_and(|groups| *groups != user.groups);
    if user.single_sign_on && overrules {
        return Err(Error::conflict(format!(
            "That follows from the groups that {} has at the provider. Change those, or [oidc] in queuewright.toml. \
             To stop them at once, disable the account.",
            user.name
        )));
    }
    Ok(())
}
