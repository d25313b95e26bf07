//! The operator's text: positions in it, replacements, and the parsers that keep track of both.

mod line_diff;
mod position;
mod splice;
pub(crate) mod xml;
pub(crate) mod yaml;

pub(crate) use line_diff::replaced_lines;
pub use line_diff::{DiffLine, LineChange, line_diff};
pub use position::{LineIndex, line_ending};
pub use splice::{Splice, apply_splices};
