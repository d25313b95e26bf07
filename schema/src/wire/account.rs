//! Signing in, users, and API tokens.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Timestamp, TokenId, UserId};

/// The fewest characters that a password may have.
pub const MIN_PASSWORD_LENGTH: usize = 8;

/// How long an API token lasts unless its maker says otherwise, and at most.
pub const TOKEN_DAYS: u16 = 90;
pub const MAX_TOKEN_DAYS: u16 = 730;

/// What a user may do. Each role includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads everything about a cluster.
    Viewer,
    /// Proposes changes and comments on them.
    Editor,
    /// Approves and rejects changes, and settles drift.
    Approver,
    /// Manages users and settings.
    Admin,
}

/// `GET /session` (who am I; 401 if nobody), and the items of `GET /users` (admin).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub role: Role,
    /// By cluster name. Such a role replaces `role` on that cluster, unless the user is an admin.
    pub cluster_roles: BTreeMap<String, Role>,
    /// For owning queues together.
    pub groups: Vec<String>,
    pub disabled: bool,
    /// Has no password yet, because the invitation has not been accepted.
    pub invited: bool,
    /// Signs in through the OpenID Connect provider, which also sets the groups.
    pub single_sign_on: bool,
    pub created_at: Timestamp,
    pub last_sign_in: Option<Timestamp>,
}

/// `POST /session` signs in: it sets the cookie and returns the [`User`]. `DELETE /session` signs out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub name: String,
    pub password: String,
}

/// `GET /setup`, public: what the sign-in page needs to know.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Setup {
    /// Nobody can sign in yet: the link that the server printed creates the first admin.
    pub needs_first_admin: bool,
    /// What to call the OpenID Connect provider, if there is one.
    pub single_sign_on: Option<String>,
    /// Queuewright's version.
    pub version: String,
}

/// `POST /sso/start`, public.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SsoDeparture {
    /// At the provider, which sends the browser back to `/signed-in`.
    pub url: String,
}

/// `POST /sso/finish`, public, signs in and returns the [`User`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SsoReturn {
    pub code: String,
    pub state: String,
    /// The token of a one-time link, whose account then signs in this way.
    #[serde(default)]
    pub invitation: Option<String>,
}

/// `PUT /session/password` changes my password and signs me out everywhere else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewPassword {
    pub current: String,
    pub new: String,
}

/// `POST /invitations/lookup`, public, returns the [`Invitation`] behind `/welcome#TOKEN`, or 404.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct InvitationLookup {
    pub token: String,
}

/// What a one-time link is for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Invitation {
    pub purpose: InvitationPurpose,
    /// Null for the first admin, who chooses a name.
    pub name: Option<String>,
    pub role: Role,
}

/// Why a one-time link was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum InvitationPurpose {
    FirstAdmin,
    Join,
    ResetPassword,
}

/// `POST /invitations/accept`, public, sets the password, signs in and returns the [`User`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct InvitationAcceptance {
    pub token: String,
    /// For the first admin only.
    #[serde(default)]
    pub name: Option<String>,
    pub password: String,
}

/// `POST /users` (admin) invites someone and returns an [`InvitationLink`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: String,
    pub role: Role,
}

/// A one-time link, shown once. `POST /users/{id}/reset-link` (admin) makes a new one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InvitationLink {
    pub user: User,
    /// `/welcome#TOKEN`, to be put after the console's address.
    pub path: String,
    pub expires_at: Timestamp,
}

/// `PATCH /users/{id}` (admin) changes what it names and returns the [`User`]; 409 if no admin would be left.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct UserUpdate {
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    /// Replaces the user's groups.
    pub groups: Option<Vec<String>>,
    /// By cluster name; null takes the role away, and other clusters keep theirs.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub cluster_roles: BTreeMap<String, Option<Role>>,
}

/// The items of `GET /tokens`, which lists mine, or for an admin with `?everyone=true` all. `DELETE /tokens/{id}` revokes one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: TokenId,
    /// The name of the user whom it acts as.
    pub owner: String,
    pub name: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub last_used: Option<Timestamp>,
}

/// `POST /tokens` returns a [`CreatedToken`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: String,
    /// From 1 to 730; by default 90.
    #[serde(default)]
    pub expires_in_days: Option<u16>,
}

/// A new token with its secret, which is shown only this once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CreatedToken {
    pub token: Token,
    pub secret: String,
}
