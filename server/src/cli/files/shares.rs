//! `queuewright shares`.

use std::{collections::BTreeSet, io, path::PathBuf};

use clap::Args;
use queuewright_schema::{
    Resources, Share,
    resources::{MEMORY, VCORE, amount_text},
};
use serde_json::{Map, Value, json};

use super::{
    Outcome,
    input::{MIB, Target},
    output::{self, BOLD, Format, Painter, printable},
};

#[derive(Args)]
pub struct Shares {
    /// The file to read; - is standard input
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Shares {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let (file, environment) = self.target.open(&self.file)?;
        let queues = file.document.scheduler().running_shares(file.document.model(), &environment);
        output::print(&match self.format {
            Format::Json => as_json(&queues),
            Format::Text => as_table(&queues),
        })?;
        Ok(file.print_errors(&environment))
    }
}

fn as_json(queues: &[(String, Share)]) -> String {
    let entries = queues.iter().map(|(queue, share)| {
        let (guaranteed, max) = (amounts(&share.guaranteed, Some(0)), amounts(&share.max, None));
        (queue.clone(), json!({"guaranteed": guaranteed, "max": max}))
    });
    format!("{}\n", json!({"queues": entries.collect::<Map<_, _>>()}))
}

/// `absent` stands for memory or cores that are not given: none guaranteed, or no maximum.
fn amounts(resources: &Resources, absent: Option<i64>) -> Value {
    let amount = |resource| resources.get(resource).copied().or(absent);
    let cores =
        |thousandths| if thousandths % 1000 == 0 { json!(thousandths / 1000) } else { json!(thousandths as f64 / 1e3) };
    let mut amounts = json!({"memory_mb": amount(MEMORY).map(|bytes| bytes / MIB), "vcores": amount(VCORE).map(cores)});
    for (resource, &amount) in resources.iter().filter(|(resource, _)| is_other(resource)) {
        amounts[resource] = amount.into();
    }
    amounts
}

fn is_other(resource: &str) -> bool {
    resource != MEMORY && resource != VCORE
}

fn as_table(queues: &[(String, Share)]) -> String {
    let named = queues.iter().flat_map(|(_, share)| share.guaranteed.keys().chain(share.max.keys()));
    let others: BTreeSet<&str> = named.map(String::as_str).filter(|resource| is_other(resource)).collect();
    let resources: Vec<&str> = [MEMORY, VCORE].into_iter().chain(others).collect();
    let titles =
        resources.iter().flat_map(|resource| [format!("guaranteed {}", printable(resource)), "max".to_owned()]);
    let mut rows: Vec<Vec<String>> = vec![["queue".to_owned()].into_iter().chain(titles).collect()];
    for (queue, share) in queues {
        let cells = resources.iter().flat_map(|&resource| {
            let cell =
                |amounts: &Resources| amounts.get(resource).map_or("-".into(), |&amount| amount_text(resource, amount));
            [cell(&share.guaranteed), cell(&share.max)]
        });
        rows.push([printable(queue)].into_iter().chain(cells).collect());
    }
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(widest).collect();
    let line = |row: &Vec<String>| -> String {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column == 0 { format!("{cell}{padding}") } else { format!("  {padding}{cell}") }
        });
        cells.collect()
    };
    let head = Painter::of(&io::stdout()).paint(BOLD, &line(&rows[0]));
    [head].into_iter().chain(rows[1..].iter().map(line)).map(|line| line + "\n").collect()
}
