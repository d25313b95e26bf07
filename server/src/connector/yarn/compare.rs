//! Where the running queues differ from a file, and which of its fields they show at all.

use std::collections::{HashMap, HashSet};

use queuewright_schema::{
    Difference, Resources,
    resources::{MEMORY, VCORE, amount_text},
    wire::Mismatch,
};

use super::replies::Queue;
use crate::connector::{FieldOutcome, FieldStatus, changed_fields, mismatch};

/// The field of a mismatch in a queue's being there, or in its kind.
pub const THE_QUEUE: &str = "the queue";

#[derive(Default)]
pub struct Comparison {
    pub mismatches: Vec<Mismatch>,
    /// Differences that only a restart removes. They are no mismatches.
    pub until_restart: Vec<Mismatch>,
    /// By path, the fields that were compared.
    shown: HashMap<String, HashSet<String>>,
}

impl Comparison {
    /// `difference` is what was expected, and what was found instead.
    pub fn note(&mut self, path: &str, field: &str, difference: Option<(String, String)>) {
        self.mismatches.extend(difference.map(|(expected, found)| mismatch(path, field, &expected, &found)));
        self.shown.entry(path.to_owned()).or_default().insert(field.to_owned());
    }

    /// The queue, if it runs and is of the right kind.
    pub fn present<'a>(&mut self, path: &str, leaf: bool, found: Option<&'a Queue>) -> Option<&'a Queue> {
        let kind = |leaf| if leaf { "a leaf" } else { "a parent" };
        let is = found.map_or("missing", |queue| kind(queue.live.leaf));
        self.note(path, THE_QUEUE, unless_equal(kind(leaf), is));
        found.filter(|queue| queue.live.leaf == leaf)
    }

    pub fn absent(&self) -> Vec<Mismatch> {
        self.mismatches
            .iter()
            .filter(|mismatch| mismatch.field == THE_QUEUE && mismatch.expected != "removed")
            .cloned()
            .collect()
    }

    /// Drops the mismatches that were there, just so, before a change. They are drift, and not its fault.
    pub fn excuse(&mut self, known: &[Mismatch]) {
        let identity =
            |mismatch: &Mismatch| (mismatch.queue.clone(), mismatch.field.clone(), mismatch.expected.clone());
        let known: HashSet<_> = known.iter().map(identity).collect();
        for excused in self.mismatches.extract_if(.., |mismatch| known.contains(&identity(mismatch))) {
            self.shown.entry(excused.queue.unwrap_or_default()).or_default().remove(&excused.field);
        }
    }

    /// What became of each changed field, given that there are no mismatches.
    pub fn outcomes(
        &self,
        differences: &[Difference],
        needs_restart: impl Fn(&str, &str) -> bool,
    ) -> Vec<FieldOutcome> {
        let pending: HashSet<_> =
            self.until_restart.iter().map(|mismatch| (mismatch.queue.as_deref(), mismatch.field.as_str())).collect();
        let outcome = |path: &str, field: String| {
            let compared = if field == "name" || field == "type" { THE_QUEUE } else { &field };
            let status = if needs_restart(path, &field) || pending.contains(&(Some(path), compared)) {
                FieldStatus::PendingRestart
            } else if self.shown.get(path).is_some_and(|shown| shown.contains(compared)) {
                FieldStatus::Confirmed
            } else {
                FieldStatus::NotShown
            };
            FieldOutcome { queue: (!path.is_empty()).then(|| path.to_owned()), field, status }
        };
        let changed = differences
            .iter()
            .flat_map(|difference| changed_fields(difference).into_iter().map(|field| (&difference.queue, field)));
        changed.map(|(path, field)| outcome(path, field)).collect()
    }
}

pub fn unless_equal(expected: impl ToString, found: impl ToString) -> Option<(String, String)> {
    Some((expected.to_string(), found.to_string())).filter(|(expected, found)| expected != found)
}

/// Compares memory and cores, each within `slack` of YARN's own units.
pub fn unless_close(expected: &Resources, found: &Resources, slack: i64) -> Option<(String, String)> {
    [(MEMORY, 1 << 20), (VCORE, 1000)].into_iter().find_map(|(resource, unit)| {
        let (expected, found) = (*expected.get(resource)?, *found.get(resource)?);
        let [expected_text, found_text] = [expected, found].map(|amount| amount_text(resource, amount));
        let exactly = |amount| format!("{} MiB", amount / unit);
        let texts =
            if expected_text == found_text { (exactly(expected), exactly(found)) } else { (expected_text, found_text) };
        (expected.abs_diff(found) > (slack * unit).unsigned_abs()).then_some(texts)
    })
}
