//! `queuewright convert`.

use std::{io, path::PathBuf, str::FromStr};

use anyhow::{anyhow, bail};
use clap::Args;
use queuewright_schema::{
    Diagnostic, Document, Environment, SchedulerKind, Severity, Version,
    convert::{self, Comparison, Conversion, ConvertError, Fate},
    resources::{MEMORY, VCORE, amount_text},
    unified,
};
use serde_json::json;

use super::{
    Outcome,
    input::{Target, supported},
    output::{self, Format, Painter, printable},
};

#[derive(Clone, Copy)]
enum To {
    Scheduler(SchedulerKind),
    Unified,
}

impl FromStr for To {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "unified" {
            Ok(Self::Unified)
        } else {
            text.parse().map(Self::Scheduler).map_err(|known| known + ", unified")
        }
    }
}

#[derive(Args)]
pub struct Convert {
    /// The file to convert; - is standard input
    file: PathBuf,
    /// yunikorn, capacity, fair or unified
    #[arg(long, value_name = "NAME")]
    to: To,
    /// The version that is to run the result [default: the newest]
    #[arg(long, value_name = "VERSION")]
    to_version: Option<Version>,
    /// Of the report on standard error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Convert {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let (file, mut environment) = self.target.open(&self.file)?;
        let (source, kind) = (&file.document, file.document.kind());
        if self.target.scheduler_version.is_none() {
            environment.version = convert::newest_that_loads(source, &environment);
        }
        let report = |problems| self.problems(&file.name, &file.report(problems));
        let to = match self.to {
            To::Scheduler(to) if to != kind => to,
            same_scheduler => {
                environment.version = supported(kind, self.to_version.unwrap_or(environment.version))?;
                output::print(&respelt(source, same_scheduler)?)?;
                return Ok(report(errors(source, &environment)));
            }
        };
        match convert::convert(
            source,
            &environment,
            to,
            supported(to, self.to_version.unwrap_or_else(|| to.newest_version()))?,
        ) {
            Ok(conversion) => self.print(&conversion),
            Err(ConvertError::Invalid(errors)) => Ok(report(errors)),
            Err(error @ ConvertError::NeedsSize(_)) => bail!("{error} Give it with --memory-mb and --vcores."),
            Err(error) => Err(error.into()),
        }
    }

    fn problems(&self, name: &str, problems: &[Diagnostic]) -> Outcome {
        output::print_aside(&match self.format {
            Format::Json => format!("{}\n", json!({"diagnostics": problems})),
            Format::Text => Painter::of(&io::stderr()).problems(name, problems),
        });
        output::outcome(problems)
    }

    fn print(&self, conversion: &Conversion) -> anyhow::Result<Outcome> {
        output::print(&conversion.text)?;
        let mut comparison = conversion.compare();
        comparison.problems.retain(|problem| problem.severity != Severity::Warning);
        let differences = differences(&comparison);
        if self.format == Format::Json {
            output::print_aside(&format!(
                "{}\n",
                json!({"queues": conversion.queues, "differences": differences, "diagnostics": comparison.problems})
            ));
            return Ok(output::outcome(&comparison.problems));
        }
        let lines = losses(conversion).chain(differences).chain([summary(conversion, &comparison)]);
        output::print_aside(&lines.map(|line| printable(&line) + "\n").collect::<String>());
        Ok(self.problems("result", &comparison.problems))
    }
}

/// The same scheduler's configuration, in its own format or the unified one.
fn respelt(source: &Document, to: To) -> anyhow::Result<String> {
    match to {
        To::Unified => unified::export(source).map_err(|reason| anyhow!(reason)),
        To::Scheduler(_) => Ok(source.text().to_owned()),
    }
}

/// Also the includes, since what they hold is not in the result.
fn errors(source: &Document, environment: &Environment) -> Vec<Diagnostic> {
    source
        .check(environment)
        .into_iter()
        .filter(|problem| problem.blocks() || problem.rule == "include-not-followed")
        .collect()
}

fn losses(conversion: &Conversion) -> impl Iterator<Item = String> {
    conversion.queues.iter().flat_map(|queue| {
        let place = if queue.path.is_empty() { "settings" } else { &queue.path };
        queue.notes.iter().filter(|note| note.fate != Fate::Carried).map(move |note| {
            let setting: String = note.setting.iter().map(|key| format!(" `{key}`")).collect();
            format!("{place}: {}{setting}: {}", note.fate.words(), note.detail)
        })
    })
}

fn differences(comparison: &Comparison) -> Vec<String> {
    let shares = comparison.shares.iter().filter(|share| share.differs()).map(|share| {
        let [before, after] = [&share.before, &share.after].map(|share| {
            let [guaranteed, max] =
                [(&share.guaranteed, "nothing"), (&share.max, "no limit")].map(|(amounts, absent)| {
                    let words = [MEMORY, VCORE]
                        .into_iter()
                        .filter_map(|resource| Some(amount_text(resource, *amounts.get(resource)?)));
                    words.reduce(|memory, cores| format!("{memory} and {cores}")).unwrap_or_else(|| absent.to_owned())
                });
            format!("{guaranteed}, up to {max}")
        });
        format!("{}: share: was {before}; is {after}", share.queue)
    });
    let access = comparison.access.iter().map(|change| {
        format!(
            "{}: who may {}: was {}; is {}",
            change.queue,
            change.right.verb(),
            change.before.words(),
            change.after.words()
        )
    });
    let jobs = comparison.jobs.iter().filter(|outcome| outcome.differs).map(|outcome| {
        let [before, after] = [&outcome.before, &outcome.after].map(|end| end.as_deref().unwrap_or("rejected"));
        format!("a job of {}: was {before}; is {after}", outcome.job.words())
    });
    shares.chain(access).chain(jobs).collect()
}

fn summary(conversion: &Conversion, comparison: &Comparison) -> String {
    let tallies = Fate::ALL.map(|fate| {
        let total = conversion.queues.iter().flat_map(|queue| &queue.notes).filter(|note| note.fate == fate).count();
        format!("{total} {}", fate.words())
    });
    let (shares, jobs) = (&comparison.shares, &comparison.jobs);
    format!(
        "{}. {} of {} queues keep their share{}, and {} of {} sample jobs end as before.",
        tallies.join(", "),
        shares.iter().filter(|share| !share.differs()).count(),
        shares.len(),
        if comparison.assumes_size { " of a cluster of the default size" } else { "" },
        jobs.iter().filter(|outcome| !outcome.differs).count(),
        jobs.len(),
    )
}
