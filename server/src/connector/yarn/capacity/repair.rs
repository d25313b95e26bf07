//! Putting the running queues back, after a refusal or when a push is taken back.

use queuewright_schema::{
    Document, Edit,
    capacity::expectations,
    is_within,
    resources::{MEMORY, VCORE},
};

use super::{
    Capacity,
    apply::Memo,
    facts,
    plan::{Direction, Transition},
    states::{RUNNING, STOPPED},
    store::Held,
};
use crate::connector::{Fault, Push, yarn::replies::Running};

impl Capacity {
    /// A refusal counts as "nothing was written", so it is reported as one only once that is true again.
    pub(super) async fn repaired(&self, fault: Fault, push: &Push, memo: &Memo) -> Fault {
        let Fault::Refused(why) = fault else { return fault };
        match self.restore(push, memo, true).await {
            Ok(repairs) => Fault::Refused(format!("{why} {repairs}").trim_end().to_owned()),
            Err(fault) => {
                Fault::Stuck(format!("{why} Part of it may be live all the same, and could not be taken back. {fault}"))
            }
        }
    }

    /// Brings the running queues back to what is stored, and lifts this push's own states. A refusal can come after
    /// the live queues have changed, and what it leaves behind makes every later refresh fail.
    pub(super) async fn restore(&self, push: &Push, memo: &Memo, after_refusal: bool) -> Result<String, Fault> {
        let (held, running) = (self.held().await?, self.yarn.rest.running(self.yarn.timeout).await?);
        let (own, stored) = (push.marker.as_str(), held.layered());
        let is_base = held.is_among(&[&push.base]).await;
        let meant = if is_base { &push.base } else { &stored.meant };
        let raised = raised_containers(meant, push, &running);
        let meant = &meant.apply(&raised).map_err(|error| Fault::Stuck(error.to_string()))?;
        let settled = stored.for_others(meant, own);

        let (mut repairing, mut repairs) = (settled.clone(), Vec::new());
        let (is, wanted) =
            (expectations(meant.model(), &push.environment), expectations(push.wanted.model(), &push.environment));
        let drained: Vec<_> = Transition::of(push, Direction::Forward).to_drain();
        for queue in running.queues.iter().filter(|queue| !queue.live.dynamic) {
            let path = queue.live.path.as_str();
            let (in_store, in_push) = (meant.model().find(path), push.wanted.model().find(path));
            let stopped_by_push = || {
                in_push.is_some_and(|node| wanted[node.id].stopped)
                    || drained.iter().any(|top| is_within(path, &top.path))
            };
            match in_store {
                None if in_push.is_some() && queue.live.applications > 0 => {
                    return Err(Fault::Stuck(format!("{path} is live but not stored, and already has applications.")));
                }
                None if in_push.is_some() => {
                    repairing.set(path, STOPPED, own);
                    repairs.push(format!("removed {path}"));
                }
                Some(node)
                    if !queue.is_running()
                        && !is[node.id].stopped
                        && stopped_by_push()
                        && !memo.stopped_before.contains(path)
                        && !settled.is_held_by_another(path, own) =>
                {
                    repairing.set(path, RUNNING, own);
                    repairs.push(format!("started {path}"));
                }
                _ => {}
            }
        }
        if !raised.is_empty() {
            repairs.push("stored the larger containers that went live, which only a restart can lower".to_owned());
        }
        let is_clean = repairs.is_empty() && stored.states == settled.states;
        let held = match (is_clean, after_refusal) {
            (true, false) => return Ok(String::new()),
            // The live queues may have the refused capacities and ACLs, which any refresh puts right.
            (true, true) => return self.refresh_after_refusal(&held, push, memo, running).await,
            _ => self.commit(&held, &repairing, stored).await?,
        };
        if repairing.states != settled.states {
            self.commit(&held, &settled, &repairing).await?;
        }
        Ok(if repairs.is_empty() {
            String::new()
        } else {
            format!("To put things back, the console {}.", crate::some_of(repairs.into_iter()))
        })
    }

    async fn refresh_after_refusal(
        &self,
        held: &Held,
        push: &Push,
        memo: &Memo,
        running: Running,
    ) -> Result<String, Fault> {
        let mut comparison = facts::compare(&held.layered().flattened()?, &push.environment, &running);
        comparison.excuse(&memo.drift);
        match self.commit(held, held.layered(), held.layered()).await {
            // Whatever refuses every request has let none of this one through.
            Err(Fault::Refused(_)) if comparison.mismatches.is_empty() => Ok(String::new()),
            Ok(_) if !comparison.mismatches.is_empty() => {
                Ok("Part of it had gone live, and was taken back.".to_owned())
            }
            refreshed => refreshed.map(|_| String::new()),
        }
    }
}

/// The edits that store what a refused push has raised. Until then, every refresh fails for lowering it.
fn raised_containers(stored: &Document, push: &Push, running: &Running) -> Vec<Edit> {
    let (is, wanted) =
        (expectations(stored.model(), &push.environment), expectations(push.wanted.model(), &push.environment));
    let mut edits = Vec::new();
    for node in stored.model().queues().filter(|node| is[node.id].leaf) {
        let (Some(queue), Some(asked)) = (running.get(&node.path), push.wanted.model().find(&node.path)) else {
            continue;
        };
        let (live, before, asked) =
            (&queue.largest_container, &is[node.id].largest_container, &wanted[asked.id].largest_container);
        if [MEMORY, VCORE]
            .into_iter()
            .any(|resource| live[resource] > before[resource] && asked[resource] > before[resource])
        {
            edits.push(Edit::unset(node, "maximum-allocation"));
            edits.push(Edit::set(node, "maximum-allocation-mb", live[MEMORY] >> 20));
            edits.push(Edit::set(node, "maximum-allocation-vcores", live[VCORE] / 1000));
        }
    }
    edits
}
