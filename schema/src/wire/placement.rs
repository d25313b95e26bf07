//! Saved examples of placement, and what a change does to them and to recent applications.

use serde::{Deserialize, Serialize};

use super::Timestamp;
use crate::placement::Job;

/// `GET /clusters/{name}/examples`, oldest first. `DELETE /clusters/{name}/examples/{id}` removes one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExampleList {
    pub items: Vec<SavedExample>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedExample {
    pub id: i64,
    pub example: Example,
    pub author: String,
    pub saved_at: Timestamp,
}

/// `POST /clusters/{name}/examples` (editor): where a job is meant to land. It replaces an example of the same job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub job: Job,
    /// Null if it is meant to be rejected.
    #[serde(deserialize_with = "Option::deserialize")]
    pub expected: Option<String>,
}

/// What a scheduler's API shows of an application that it placed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SeenApplication {
    pub user: String,
    /// Null where the API does not show them.
    pub groups: Option<Vec<String>>,
    pub name: Option<String>,
    /// The full path of the queue that it ran in.
    pub queue: String,
}

/// `GET /changes/{id}/replay`: the saved examples and recent applications under the change's rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Replay {
    /// All of them. `before` is where each is meant to land.
    pub examples: Vec<Replayed>,
    /// Those that would not simply stay, the worst first.
    pub applications: Vec<Replayed>,
    /// How many applications would stay where they are.
    pub unaffected: usize,
    /// How many more would not, beyond those listed.
    pub unlisted: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Replayed {
    pub job: Job,
    /// Null for a rejection.
    pub before: Option<String>,
    /// Null for a rejection, or where it is unknown.
    pub after: Option<String>,
    pub shift: Shift,
    pub reason: String,
}

/// Ordered from the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    /// An example that holds today would no longer hold.
    Breaks,
    Rejected,
    Moves,
    /// It depends on something that the scheduler's API does not show.
    Unknown,
    /// An example that holds neither today nor after the change.
    StillBroken,
    /// An example that does not hold today would hold.
    Mends,
    Stays,
}
