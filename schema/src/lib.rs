//! What a scheduler's queue configuration means.
//!
//! Pure: no I/O, clock or randomness, so the browser and the server give the same answers.
//! Start at [`Document`]; what differs between schedulers is behind [`Scheduler`].

pub mod access;
pub mod acl;
mod bundle;
pub mod capacity;
mod carry;
pub mod catalogue;
pub mod constraints;
pub mod convert;
mod diagnostic;
mod diff;
mod document;
mod draft;
mod edit;
mod environment;
pub mod fair;
pub mod form;
pub mod hadoop;
pub mod impact;
mod keyed;
pub mod limits;
pub mod locks;
mod mentions;
mod merge;
mod model;
pub mod placement;
pub mod resources;
mod rollback;
mod scheduler;
pub mod settings;
pub mod text;
pub mod unified;
pub mod value;
pub mod wire;
mod words;
pub mod wrapper;
pub mod yunikorn;

pub use bundle::{Bundle, Documents};
pub use diagnostic::{Aftermath, Diagnostic, Fix, Rule, Severity, mark_preexisting};
pub use diff::{Difference, DifferenceKind, diff, diff_models, edits_between};
pub use document::{Document, Outline};
pub use draft::{Checkpoint, Draft};
pub use edit::{Edit, EditError, NewQueue, Operation};
pub use environment::{Environment, Version};
pub use keyed::is_within;
pub use mentions::mentions;
pub use merge::{Conflict, MergeError, Side};
pub use model::{Fields, Model, ModelBuilder, Node, NodeId, NodeKind, lineage};
pub use resources::{Resources, Share};
pub use rollback::Rollback;
pub use scheduler::{Effective, Origin, Reading, Rollout, Scheduler, SchedulerKind, Source};
pub use words::{count, has_capitals, members_in_words, value_in_words};
