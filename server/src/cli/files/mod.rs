//! The commands that work on configuration files. Only `propose` needs a server.

mod check;
mod convert;
mod diff;
mod input;
mod output;
mod place;
mod propose;
mod set;
mod shares;

use std::process::ExitCode;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum FileCommand {
    /// Find what the scheduler would refuse, or take and regret
    Check(check::Check),
    /// Change one field, and leave the rest of the text as it is
    Set(set::Set),
    /// Show what differs in meaning between two files
    Diff(diff::Diff),
    /// Show where a job would land, and why
    Place(place::Place),
    /// Show what each queue is guaranteed and can use at most
    Shares(shares::Shares),
    /// Submit a file to a console for review
    Propose(Box<propose::Propose>),
    /// Write a file for another scheduler, or in the unified format
    Convert(convert::Convert),
}

/// The exit status. Of several, the worst counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Fine = 0,
    /// An error or a danger; for `diff`, a difference.
    Found = 1,
    CouldNotRun = 2,
}

impl FileCommand {
    pub fn run(self) -> ExitCode {
        let result = match self {
            Self::Check(check) => check.run(),
            Self::Propose(propose) => propose.run(),
            Self::Set(set) => set.run(),
            Self::Diff(diff) => diff.run(),
            Self::Place(place) => place.run(),
            Self::Shares(shares) => shares.run(),
            Self::Convert(convert) => convert.run(),
        };
        ExitCode::from(result.unwrap_or_else(|error| output::failure(&error)) as u8)
    }
}
