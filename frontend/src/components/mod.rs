//! Pieces that know the domain, and that several pages share.

mod amounts;
mod changes;
mod differences;
mod palette;
mod problem;
mod states;
mod text_diff;
mod top_bar;

pub use self::{amounts::*, changes::*, differences::*, palette::*, problem::*, states::*, text_diff::*, top_bar::*};
