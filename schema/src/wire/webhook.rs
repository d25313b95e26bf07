//! What the console tells other systems.

use serde::{Deserialize, Serialize};

use super::{ChangeId, Timestamp};

/// The items of `GET /webhooks` (admin). `POST /webhooks/{name}/test` sends a test message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Webhook {
    pub name: String,
    pub format: WebhookFormat,
    /// The rest of its address may be a secret. Null if the address cannot be read.
    pub host: Option<String>,
    /// Null for all.
    pub events: Option<Vec<WebhookEvent>>,
    pub clusters: Option<Vec<String>>,
    /// How many messages wait to be sent.
    pub pending: u32,
}

/// How a message is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    /// A signed [`WebhookMessage`].
    #[default]
    Json,
    Slack,
}

/// What a message is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum WebhookEvent {
    HealthFailing,
    HealthRecovered,
    DriftSeen,
    DriftEnded,
    ReviewWanted,
    ApplySucceeded,
    /// It failed, was rolled back or needs attention.
    ApplyFailed,
    Test,
}

/// The body of a delivery in the `json` format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WebhookMessage {
    pub event: WebhookEvent,
    pub at: Timestamp,
    /// Null for a test.
    pub cluster: Option<String>,
    /// All of it, as plain text.
    pub summary: String,
    /// The page that tells more; null without a `public_url`.
    pub link: Option<String>,
    pub change: Option<ChangeId>,
    /// The checks that have begun or ceased to fail.
    pub checks: Vec<CheckDiagnosis>,
}

/// A check in a [`WebhookMessage`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CheckDiagnosis {
    pub name: String,
    /// Empty once it passes.
    pub diagnosis: String,
}

/// The items of `GET /deliveries` (admin), which is paged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Delivery {
    pub id: i64,
    pub webhook: String,
    pub message: WebhookMessage,
    pub created_at: Timestamp,
    pub state: DeliveryState,
    pub attempts: u32,
    /// When it is tried again.
    pub next_at: Option<Timestamp>,
    /// Why the last attempt failed.
    pub problem: Option<String>,
}

/// How far a [`Delivery`] has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Pending,
    Delivered,
    /// It has been given up.
    Failed,
}
