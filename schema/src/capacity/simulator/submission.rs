//! What follows the mapping rules: the queue is looked up or created, and its access lists, state and limits checked.

use super::{DEFAULT, Mapped, ResourceManager};
use crate::{
    capacity::tree::{Kind, MANAGED},
    lineage,
    placement::{Known, Trial},
};

impl ResourceManager {
    pub(super) fn submit(&self, trial: &mut Trial, mapped: Option<Mapped>) -> Option<String> {
        let name = self.submitted_name(trial, mapped.as_ref());
        let path = match self.find(&name) {
            Some(queue) => {
                self.check_access(trial, &queue.path, queue)?;
                self.use_existing(trial, queue, &name, mapped.as_ref())?
            }
            None => self.create(trial, &name, mapped)?,
        };
        let above: Vec<_> = lineage(&path).filter_map(|path| self.queues.get(path)).collect();
        if let Some(stopped) = above.iter().rfind(|queue| queue.closed) {
            return trial.check("State").reject(format!("{} is stopped, and takes no new applications.", stopped.path));
        }
        // Each parent on the way up takes a job that names it for one that was sent to it.
        if let Some(parent) = above.iter().find(|queue| !queue.leaf && queue.name() == name) {
            return trial
                .check("Queue")
                .reject(format!("`{name}` is also the name of the parent {}, which refuses the job.", parent.path));
        }
        Some(path)
    }

    /// The name that the queue is looked up by. Of a mapped queue, 3.3 passes on only the short name, in the spelling
    /// that the job asks for (`copyPlacementQueueToSubmissionContext`).
    fn submitted_name(&self, trial: &mut Trial, mapped: Option<&Mapped>) -> String {
        let requested = trial.requested().unwrap_or(DEFAULT);
        match mapped {
            Some(mapped) if self.modern => mapped.path(),
            Some(mapped) if requested.eq_ignore_ascii_case(&mapped.leaf) => requested.to_owned(),
            Some(mapped) => mapped.leaf.clone(),
            None => {
                let reason = match trial.requested() {
                    Some(queue) => format!("The job goes to `{queue}`, which it asks for."),
                    None => format!("The job asks for no queue, which means `{DEFAULT}`."),
                };
                trial.check("Requested queue").matched(reason);
                requested.to_owned()
            }
        }
    }

    fn use_existing(&self, trial: &mut Trial, queue: &Known, name: &str, mapped: Option<&Mapped>) -> Option<String> {
        let path = &*queue.path;
        let is_plan = !queue.leaf && self.declared(queue).is_some_and(|declared| declared.kind == Kind::Plan);
        if let Some(own) = is_plan.then(|| self.find(&format!("{name}-{DEFAULT}"))).flatten() {
            trial
                .check("Queue")
                .allow(format!("{path} is reservable, so a job without a reservation runs in {}.", own.path));
            return Some(own.path.to_string());
        }
        let by_name = mapped.filter(|mapped| mapped.path() != path && mapped.parent.is_some());
        let lead = by_name
            .map(|_| format!("The queue is looked up by its short name, `{name}`, which is {path}. "))
            .unwrap_or_default();
        if !queue.leaf {
            return trial.check("Queue").reject(format!("{lead}{path} is a parent, which takes no applications."));
        }
        let managed = self.parent(queue).filter(|parent| self.is_managed(parent));
        if let Some(parent) = managed {
            let named = mapped.and_then(|mapped| mapped.parent.as_deref());
            if !named.is_some_and(|named| named == &*parent.path || named == parent.name()) {
                let reason = format!(
                    "{lead}{} has `{MANAGED}`, so only a mapping rule for that parent can send a job to {path}.",
                    parent.path
                );
                return trial.check("Queue").reject(reason);
            }
        }
        if !lead.is_empty() {
            trial.check("Queue").allow(lead.trim_end());
        }
        if !queue.dynamic && !queue.closed {
            self.check_room(trial, queue)?;
        }
        Some(path.to_owned())
    }
}
