//! YAML as a tree of spans, and the splices that edit it in its own style.
//!
//! It follows go-yaml v3 where parsers differ, and knows nothing of queues.

mod dialect;
mod draft;
mod edit;
mod entries;
mod lines;
mod matching;
mod parse;
mod scalar;
mod sharing;
mod style;
mod tree;

pub use draft::new_file;
pub use edit::{Detour, Editor, WhenEmpty};
pub use parse::{SyntaxError, parse};
pub use scalar::{Typed, older_boolean};
pub use tree::{Id, Kind, View, Yaml};
