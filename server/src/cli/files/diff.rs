//! `queuewright diff`.

use std::{io, panic::resume_unwind, path::PathBuf, thread};

use clap::{Args, builder::styling::AnsiColor};
use queuewright_schema::{Difference, DifferenceKind, diff};
use serde_json::json;

use super::{
    Outcome,
    input::{QueueFile, Target, stdin_at_most_once},
    output::{self, Format, Painter},
};

#[derive(Args)]
pub struct Diff {
    /// The file before; - is standard input
    old: PathBuf,
    /// The file after
    new: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Diff {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        stdin_at_most_once([&self.old, &self.new])?;
        let (old, new) = thread::scope(|scope| {
            let old = scope.spawn(|| QueueFile::read(&self.old, self.target.scheduler));
            let new = QueueFile::read(&self.new, self.target.scheduler);
            anyhow::Ok((old.join().unwrap_or_else(|panic| resume_unwind(panic))?, new?))
        })?;
        old.same_scheduler_as(&new)?;
        let (old, new) = (old.readable()?, new.readable()?);
        let changes = diff(&old.document, &new.document);
        [old, new].into_iter().for_each(QueueFile::close);
        let painter = Painter::of(&io::stdout());
        output::print(&match self.format {
            Format::Json => format!("{}\n", json!({"changes": changes})),
            Format::Text => changes.iter().map(|change| line(painter, change)).collect(),
        })?;
        Ok(if changes.is_empty() { Outcome::Fine } else { Outcome::Found })
    }
}

fn line(painter: Painter, change: &Difference) -> String {
    let (sign, colour) = match change.kind {
        DifferenceKind::Added => ('+', AnsiColor::Green),
        DifferenceKind::Removed => ('-', AnsiColor::Red),
        DifferenceKind::Changed => ('~', AnsiColor::Yellow),
    };
    painter.paint(colour.on_default(), &format!("{sign} {change}")) + "\n"
}
