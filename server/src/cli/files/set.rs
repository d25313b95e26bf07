//! `queuewright set`.

use std::{io, path::PathBuf};

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use queuewright_schema::{Document, Edit, wrapper::Wrapped};
use serde_json::json;

use super::{
    Outcome,
    input::{QueueFile, Target, is_stdin},
    output::{self, Format, Painter},
};
use crate::connector::{Fault, replace_file};

#[derive(Args)]
pub struct Set {
    /// The file to edit; - is standard input
    file: PathBuf,
    /// The queue's full path, or '' for the scheduler's own settings
    queue: String,
    /// The scheduler's own name for it: resources.max.memory, limits.0.users, capacity, weight
    field: String,
    /// Amounts can be written as people do (16 GiB, 1.5). A list takes a,b or JSON, a map JSON
    #[arg(required_unless_present = "unset", allow_negative_numbers = true)]
    value: Option<String>,
    /// Remove the field instead
    #[arg(long, conflicts_with = "value")]
    unset: bool,
    /// Rewrite the file instead of printing the result
    #[arg(long)]
    write: bool,
    /// The format of new problems, which go to standard error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Set {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        ensure!(!(self.write && is_stdin(&self.file)), "--write needs a file, not standard input.");
        let (file, environment) = self.target.open(&self.file)?;
        let QueueFile { name, wrapped, document } = file;
        let kind = document.kind();
        let edited = document.apply(&[self.edit(&document)])?;
        let text = wrapped.rewrap(edited.text()).map_err(|reason| anyhow!("{name}: {reason}"))?;
        if !self.write {
            output::print(&text)?;
        } else if edited != document {
            match replace_file(&self.file, wrapped.outer(), &text) {
                Err(Fault::Moved) => bail!("{name} changed while it was being edited. Nothing was written."),
                result => result?,
            }
        }
        let mut problems = edited.check_reload(&document, &environment);
        problems.retain(|problem| !problem.preexisting);
        Wrapped::open(&text, Some(kind)).relocate(&mut problems);
        output::print_aside(&match self.format {
            Format::Json if !problems.is_empty() => {
                format!("{}\n", json!({"file": name, "scheduler": kind, "diagnostics": problems}))
            }
            _ => Painter::of(&io::stderr()).problems(&name, &problems),
        });
        Ok(output::outcome(&problems))
    }

    fn edit(&self, document: &Document) -> Edit {
        let (queue, field) = (self.queue.clone(), self.field.clone());
        let Some(typed) = &self.value else { return Edit::Unset { queue, field } };
        let scheduler = document.scheduler();
        let respelt = document
            .model()
            .find(&queue)
            .and_then(|node| scheduler.respell(node, &scheduler.catalogue().fields_of(node.kind).split(&field), typed));
        Edit::Set { queue, field, value: respelt.unwrap_or_else(|| typed.clone()).into() }
    }
}
