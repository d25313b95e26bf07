//! Printing results: plain in a pipe, in colour on a terminal.

use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use clap::{
    ValueEnum,
    builder::styling::{AnsiColor, Style},
};
use queuewright_schema::{Diagnostic, Severity};

use super::Outcome;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// A reader that has left, as `head` does, changes neither the result nor the exit status.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("Cannot write to standard output"),
    }
}

pub fn print_aside(text: &str) {
    // There is nowhere left to report a failure to.
    io::stderr().write_all(text.as_bytes()).ok();
}

pub fn failure(error: &anyhow::Error) -> Outcome {
    print_aside(&format!("queuewright: {}\n", printable(&format!("{error:#}"))));
    Outcome::CouldNotRun
}

/// Text from a file must not steer the terminal or forge a line of output.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut shown, character| {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
        shown
    })
}

pub fn position(file: &str, problem: &Diagnostic) -> String {
    format!("{file}:{}:{}", problem.line.unwrap_or(1), problem.column.unwrap_or(1))
}

pub fn outcome(problems: &[Diagnostic]) -> Outcome {
    if problems.iter().all(|problem| problem.severity == Severity::Warning) { Outcome::Fine } else { Outcome::Found }
}

#[derive(Clone, Copy)]
pub struct Painter {
    colour: bool,
}

impl Painter {
    pub fn of(stream: &impl IsTerminal) -> Self {
        Self { colour: stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }

    /// A line for each problem, in the form that editors and CI systems link, and below it one for its fixes.
    pub fn problems(self, file: &str, problems: &[Diagnostic]) -> String {
        problems.iter().map(|problem| self.problem(file, problem)).collect()
    }

    fn problem(self, file: &str, problem: &Diagnostic) -> String {
        let colour = match problem.severity {
            Severity::Error => AnsiColor::Red,
            Severity::Danger => AnsiColor::Magenta,
            Severity::Warning => AnsiColor::Yellow,
        };
        let queue = problem.queue.iter().filter(|queue| !queue.is_empty()).map(|queue| format!("{queue}: "));
        let mut text = format!(
            "{}: {}: {} {}\n",
            self.paint(BOLD, &position(file, problem)),
            self.paint(colour.on_default().bold(), problem.severity.as_str()),
            printable(&(queue.collect::<String>() + &problem.message)),
            self.paint(
                DIM,
                &format!("[{}{}]", problem.rule, if problem.preexisting { ", also in the base" } else { "" })
            ),
        );
        for fix in &problem.fixes {
            text += &format!("    {} {}\n", self.paint(DIM, "fix:"), printable(&fix.title));
        }
        text
    }
}
