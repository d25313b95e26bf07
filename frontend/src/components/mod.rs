//! Pieces that know the domain, and that several pages share.

mod amounts;
mod changes;
mod constraint_update;
mod differences;
mod impact;
mod palette;
mod placement;
mod problem;
mod propose_again;
mod queue_use;
mod states;
mod text_diff;
mod top_bar;

pub use self::{
    amounts::*, changes::*, constraint_update::*, differences::*, impact::*, palette::*, placement::*, problem::*,
    propose_again::*, queue_use::*, states::*, text_diff::*, top_bar::*,
};
