//! `queuewright check`.

use std::{
    io,
    path::{Path, PathBuf},
};

use clap::Args;
use queuewright_schema::{Diagnostic, Severity};
use serde_json::json;

use super::{
    Outcome,
    input::{Cluster, QueueFile, Target, stdin_at_most_once},
    output::{self, Format, Painter, printable},
};

#[derive(Args)]
pub struct Check {
    /// The files to check; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also check going from this file to each FILE in one reload
    #[arg(long, value_name = "OLD")]
    base: Option<PathBuf>,
    /// With json, one line for each file
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Check {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        stdin_at_most_once(self.files.iter().chain(&self.base).chain(&self.target.site))?;
        let cluster = self.target.cluster()?;
        let base =
            self.base.as_deref().map(|base| QueueFile::read(base, self.target.scheduler)?.readable()).transpose()?;
        // A file that cannot be read does not keep the others from being checked.
        let outcomes = self.files.iter().map(|path| self.check(path, base.as_ref(), &cluster));
        Ok(outcomes.map(|result| result.unwrap_or_else(|error| output::failure(&error))).fold(Outcome::Fine, Ord::max))
    }

    fn check(&self, path: &Path, base: Option<&QueueFile>, cluster: &Cluster) -> anyhow::Result<Outcome> {
        let file = QueueFile::read(path, base.map(|base| base.document.kind()).or(self.target.scheduler))?;
        let kind = file.document.kind();
        let environment = cluster.environment(kind)?;
        let problems = file.report(match base {
            Some(base) => file.document.check_reload(&base.same_scheduler_as(&file)?.document, &environment),
            None => file.document.check(&environment),
        });
        output::print(&match self.format {
            Format::Json => format!("{}\n", json!({"file": file.name, "scheduler": kind, "diagnostics": problems})),
            Format::Text => format!(
                "{}{}: {} for {} {}\n",
                Painter::of(&io::stdout()).problems(&file.name, &problems),
                printable(&file.name),
                tally(&problems),
                kind.scheduler().title(),
                environment.version,
            ),
        })?;
        file.close();
        Ok(output::outcome(&problems))
    }
}

/// "1 error, 2 warnings".
fn tally(problems: &[Diagnostic]) -> String {
    let counts = [Severity::Error, Severity::Danger, Severity::Warning].into_iter().filter_map(|severity| {
        let count = problems.iter().filter(|problem| problem.severity == severity).count();
        (count > 0).then(|| queuewright_schema::count(count, severity.as_str()))
    });
    if problems.is_empty() { "no problems".to_owned() } else { counts.collect::<Vec<_>>().join(", ") }
}
