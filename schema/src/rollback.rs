//! Going back. The old text is often not enough, since a running scheduler remembers.

use crate::{Aftermath, Bundle, Diagnostic, Document, Edit, Environment, Rollout, value};

/// What restores earlier values, as far as the running scheduler allows.
pub struct Rollback {
    pub bundle: Bundle,
    /// Where and why it departs from the earlier text.
    pub departures: Vec<String>,
}

impl Rollback {
    pub fn plan(running: &Bundle, earlier: &Bundle, environment: &Environment, rollout: Rollout) -> Self {
        let (now, scheduler) = (&running.queues, running.queues.scheduler());
        let rules = scheduler.rules();
        let remedy = |problem: &Diagnostic| match problem.fixes.first() {
            Some(fix) if problem.aftermath(&rules) == Some(Aftermath::UntilRestart) => {
                Some((fix.edits.clone(), format!("{} {}.", problem.message, fix.title)))
            }
            _ if problem.blocks() => {
                Some((vec![keep(now, problem)?], format!("{} It stays as it is.", problem.message)))
            }
            _ => None,
        };
        let problems = scheduler.check_transition(now.model(), earlier.queues.model(), environment, rollout);
        let (edits, departures): (Vec<_>, Vec<_>) = problems.iter().filter_map(remedy).unzip();
        match earlier.queues.apply(&edits.concat()) {
            Ok(queues) => Self { bundle: Bundle { queues, documents: earlier.documents.clone() }, departures },
            // The problems stay, for whoever checks the plan to find.
            Err(_) => Self { bundle: earlier.clone(), departures: Vec::new() },
        }
    }
}

/// The edit that leaves the faulted field as it is running.
fn keep(running: &Document, problem: &Diagnostic) -> Option<Edit> {
    let (node, field) = (running.model().find(problem.queue.as_deref()?)?, problem.field.as_deref()?);
    let path = running.scheduler().catalogue().fields_of(node.kind).split(field);
    Some(match value::get(node.fields(), &path) {
        Some(value) => Edit::set(node, field, value.clone()),
        None => Edit::unset(node, field),
    })
}
