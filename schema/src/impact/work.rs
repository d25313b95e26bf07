//! What becomes of the applications that are running.

use std::collections::HashSet;

use super::{Consequence, ImpactKind, Transition};
use crate::{Aftermath, Diagnostic, Node, Share, lineage, resources::amount_text, wire::LiveQueue};

pub(super) fn consequences(
    transition: &Transition,
    problems: &[(Aftermath, Diagnostic)],
    running: &[LiveQueue],
) -> Vec<Consequence> {
    let strands = problems.iter().filter(|(aftermath, _)| *aftermath == Aftermath::StrandsWork);
    let stranded: HashSet<&str> = strands.filter_map(|(_, problem)| problem.queue.as_deref()).collect();
    let is_busy = |queue: &&LiveQueue| queue.applications > 0 || queue.used.values().any(|&amount| amount > 0);
    let mut found = Vec::new();
    for queue in running.iter().filter(is_busy) {
        let mut report = |kind, message: Option<String>| {
            found.extend(message.map(|message| transition.consequence(kind, &queue.path, message)));
        };
        let is_stranded = queue.leaf && lineage(&queue.path).any(|path| stranded.contains(path));
        // A queue that a rule made shares the fate of the configured one above it.
        let Some(was) = transition.old.nearest(&queue.path) else { continue };
        let (is, is_own) = (transition.new.counterpart(was), *was.path == *queue.path);
        let work = match queue.applications {
            1 => "1 application".to_owned(),
            0 => "Its work".to_owned(),
            count => format!("{count} applications"),
        };
        if is_stranded {
            report(ImpactKind::Starved, Some(format!("{work} would get no more resources.")));
        } else if queue.leaf && closes(transition, was, is) {
            report(ImpactKind::Drained, Some(format!("{work} would finish, and no new ones would be let in.")));
        } else if let Some(is) = is.filter(|_| is_own) {
            let (was, is) = (&transition.old_shares[was.id], &transition.new_shares[is.id]);
            report(ImpactKind::Starved, beyond_guarantee(queue, was, is).filter(|_| queue.leaf));
            report(ImpactKind::OverMaximum, beyond_maximum(queue, was, is));
        }
    }
    found
}

/// Whether the queue stops taking applications.
fn closes(transition: &Transition, was: &Node, is: Option<&Node>) -> bool {
    let scheduler = transition.scheduler;
    is.is_none_or(|is| {
        scheduler.is_parent(was) != scheduler.is_parent(is)
            || scheduler.is_stopped(transition.new, is) && !scheduler.is_stopped(transition.old, was)
    })
}

fn beyond_guarantee(queue: &LiveQueue, was: &Share, is: &Share) -> Option<String> {
    let exposed = was.guaranteed.iter().filter_map(|(name, &before)| {
        let [after, used, pending] =
            [&is.guaranteed, &queue.used, &queue.pending].map(|amounts| amounts.get(name).copied().unwrap_or(0));
        let wanted = used.saturating_add(pending);
        (after < before && wanted > after).then(|| {
            let [wanted, after] = [wanted, after].map(|amount| amount_text(name, amount));
            format!("It needs {wanted} of {name}, and would be guaranteed {after}.")
        })
    });
    exposed.reduce(|all, more| format!("{all} {more}"))
}

fn beyond_maximum(queue: &LiveQueue, was: &Share, is: &Share) -> Option<String> {
    let exceeded = is.max.iter().filter_map(|(name, &max)| {
        let used = *queue.used.get(name)?;
        (used > max && was.max.get(name).is_none_or(|&before| max < before)).then(|| {
            let [used, max] = [used, max].map(|amount| amount_text(name, amount));
            format!("It uses {used} of {name}, and could have {max}.")
        })
    });
    exceeded.reduce(|all, more| format!("{all} {more}"))
}
