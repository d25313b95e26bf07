//! Who someone is, and what they may do.

pub mod invitations;
mod passwords;
pub mod sessions;
pub mod sso;
mod throttle;
pub mod users;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::SignedDuration;
use queuewright_schema::wire::{Role, Timestamp, TokenId, User};

pub use self::throttle::Throttle;
use crate::{
    error::{Error, Result},
    store::audit::By,
    word,
};

/// The user behind a request.
pub struct Actor {
    pub user: User,
    pub credential: TokenId,
    pub by_token: bool,
}

impl Actor {
    pub fn by(&self) -> By {
        By { user: Some(self.user.id), token: self.by_token.then_some(self.credential) }
    }

    pub fn role_on(&self, cluster: &str) -> Role {
        role_on(&self.user, cluster)
    }

    pub fn require_on(&self, cluster: &str, needed: Role) -> Result<()> {
        require(self.role_on(cluster), needed)
    }
}

pub fn role_on(user: &User, cluster: &str) -> Role {
    match user.role {
        Role::Admin => Role::Admin,
        role => user.cluster_roles.get(cluster).copied().unwrap_or(role),
    }
}

pub fn require(held: Role, needed: Role) -> Result<()> {
    if held >= needed {
        return Ok(());
    }
    Err(Error::forbidden(format!("This takes the {} role, and yours is {}.", word(&needed), word(&held))))
}

/// 256 random bits, fit for a URL.
pub fn new_secret() -> String {
    URL_SAFE_NO_PAD.encode(random::<32>())
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has random numbers");
    bytes
}

fn days_from_now(days: u16) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(24 * i64::from(days))
}
