//! `queuewright place`.

use std::{io, path::PathBuf};

use clap::{
    Args,
    builder::{NonEmptyStringValueParser, styling::AnsiColor},
};
use queuewright_schema::placement::{self, Job, Placement};

use super::{
    Outcome,
    input::Target,
    output::{self, BOLD, Format, Painter, printable},
};

#[derive(Args)]
pub struct Place {
    /// The file to read; - is standard input
    file: PathBuf,
    /// Who submits the job
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    user: String,
    /// One of the user's groups; give the primary group first
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<String>,
    /// The queue that the job asks for
    #[arg(long)]
    queue: Option<String>,
    /// A tag of a YuniKorn application, such as namespace=ml
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = tag)]
    tags: Vec<(String, String)>,
    /// The name of a YARN application
    #[arg(long, value_name = "NAME")]
    app_name: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

fn tag(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("a tag has the form KEY=VALUE, such as namespace=ml")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Place {
    /// A rejected job is an answer like any other. The status tells only whether the scheduler would run the file.
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let (file, environment) = self.target.open(&self.file)?;
        let Self { user, groups, queue, tags, app_name, .. } = self;
        let job = Job { user, groups, queue, tags: tags.into_iter().collect(), app_name };
        let placer = file.document.kind().placer(file.document.model(), &environment, &[]);
        let placement = placer.place(&job);
        output::print(&match self.format {
            Format::Json => serde_json::to_string(&placement)? + "\n",
            Format::Text => as_text(&placement),
        })?;
        if let Some(caveat) = placer.blind_spot() {
            output::print_aside(&format!("{}\n", printable(&caveat)));
        }
        Ok(file.print_errors(&environment))
    }
}

fn as_text(placement: &Placement) -> String {
    let painter = Painter::of(&io::stdout());
    let mut text = painter.paint(BOLD, placement.queue.as_deref().unwrap_or("rejected")) + "\n";
    for step in &placement.steps {
        let colour = match step.outcome {
            placement::Outcome::Matched | placement::Outcome::Allowed => AnsiColor::Green,
            placement::Outcome::Passed => AnsiColor::BrightBlack,
            placement::Outcome::Rejected => AnsiColor::Red,
        };
        let outcome = painter.paint(colour.on_default(), &format!("{:8}", step.outcome.as_str()));
        let title = step.rule.map_or_else(|| step.title.clone(), |number| format!("Rule {number} ({})", step.title));
        text += &format!("  {outcome}  {}\n", printable(&format!("{title}: {}", step.reason)));
    }
    for limit in placement.creation.iter().flat_map(|creation| &creation.limits) {
        text += &format!(
            "  {:8}  {}\n",
            "gets",
            printable(&format!("{} {} ({})", limit.name, limit.value, limit.origin()))
        );
    }
    text
}
