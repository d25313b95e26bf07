//! Making room for a queue that arrives among siblings, and handing on the share of one that leaves.

use std::collections::{BTreeMap, BTreeSet};

use super::{Division, ONE, Unit};
use crate::{Diagnostic, Document, Edit, Environment, Model, Scheduler, catalogue::uncapitalised, edit::preview};

/// What the user asks for, where the suggestion will not do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wishes {
    /// The arriving queue's amounts as typed, by the title of their division.
    pub amounts: BTreeMap<String, String>,
    /// The path of the one sibling that gives or takes the difference. Without it, all do so in proportion.
    pub partner: Option<String>,
}

/// A sibling whose part changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shift {
    pub queue: String,
    pub title: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Room {
    /// The given edits, then those that keep the siblings in balance.
    pub edits: Vec<Edit>,
    /// The title of each division in which the arriving queue can have a part, and the part that is suggested.
    pub claims: Vec<(String, String)>,
    /// The siblings that could be the partner.
    pub partners: BTreeSet<String>,
    pub shifts: Vec<Shift>,
    /// Each other error that the edits would have caused, with what is done about it.
    pub mended: Vec<String>,
}

/// Completes edits that add, move or remove queues, so that each parent is still divided as its scheduler demands.
pub fn with_room(
    document: &Document,
    environment: &Environment,
    edits: &[Edit],
    wishes: &Wishes,
) -> Result<Room, String> {
    let before = document.model();
    let model = document.preview(edits).map_err(|error| error.to_string())?;
    let room = Room { edits: edits.to_vec(), ..Room::default() };
    let mut work = Work { scheduler: document.scheduler(), environment, wishes, model, room };
    let parent_of = |queue: &str| Some(before.parent(before.find(queue)?)?.path.to_string());
    let left = edits.iter().filter(|edit| matches!(edit, Edit::Remove { .. } | Edit::Move { .. }));
    for parent in left.filter_map(|edit| parent_of(edit.queue())).collect::<BTreeSet<_>>() {
        work.each_division(&parent, Work::close_ranks)?;
    }
    for edit in edits {
        let (parent, name) = match edit {
            Edit::Add { parent, name, .. } => (parent, name.as_str()),
            Edit::Move { queue, parent } => (parent, before.find(queue).map_or("", |queue| &queue.name)),
            _ => continue,
        };
        let Some(path) = work.model.find(parent).map(|parent| work.model.child_path(parent, name)) else { continue };
        work.room.partners.clear();
        work.each_division(parent, |work, division| work.admit(division, &path))?;
        work.mend(&path)?;
    }
    Ok(work.room)
}

struct Work<'a> {
    scheduler: &'a dyn Scheduler,
    environment: &'a Environment,
    wishes: &'a Wishes,
    /// As the edits so far leave it.
    model: Model,
    room: Room,
}

impl Work<'_> {
    /// One after the other, since several divisions can share a field.
    fn each_division(
        &mut self,
        parent: &str,
        change: impl Fn(&mut Self, &Division) -> Result<Vec<Edit>, String>,
    ) -> Result<(), String> {
        let parent = self.model.find(parent);
        let divisions = parent.map(|parent| self.scheduler.forms().divisions(&self.model, self.environment, parent));
        divisions.iter().flatten().try_for_each(|division| {
            let edits = change(self, division)?;
            self.make(edits)
        })
    }

    fn make(&mut self, edits: Vec<Edit>) -> Result<(), String> {
        self.model = preview(self.scheduler, &self.model, &edits).map_err(|error| error.to_string())?;
        self.room.edits.extend(edits);
        Ok(())
    }

    /// With a partner among the parts, all others are locked.
    fn locks(&self, division: &Division) -> impl Fn(usize) -> bool + use<> {
        let partner = division.parts.iter().position(|part| Some(&*part.path) == self.wishes.partner.as_deref());
        let partner = partner.filter(|_| division.unit != Unit::Weight);
        move |index| partner.is_some_and(|partner| partner != index)
    }

    fn shift(&mut self, division: &Division, amounts: &[i64], but_for: &str) -> Vec<Edit> {
        for (part, &amount) in division.parts.iter().zip(amounts).filter(|(part, _)| &*part.path != but_for) {
            if division.whole.is_some() {
                self.room.partners.insert(part.path.to_string());
            }
            if part.amount != amount {
                let [before, after] = [part.amount, amount].map(|amount| division.words(amount));
                self.room.shifts.push(Shift {
                    queue: part.path.to_string(),
                    title: division.title.clone(),
                    before,
                    after,
                });
            }
        }
        division.edits(self.scheduler, &self.model, amounts)
    }

    /// Weights need nothing, and an amount goes back to the parent.
    fn close_ranks(&mut self, division: &Division) -> Result<Vec<Edit>, String> {
        if division.unit != Unit::Percent {
            return Ok(Vec::new());
        }
        Ok(self.shift(division, &division.filled(&self.locks(division)), ""))
    }

    fn admit(&mut self, division: &Division, path: &str) -> Result<Vec<Edit>, String> {
        let Some(index) = division.parts.iter().position(|part| &*part.path == path) else { return Ok(Vec::new()) };
        let locks = self.locks(division);
        let suggested = suggestion(division, index, &locks);
        self.room.claims.push((division.title.clone(), division.words(suggested)));
        let amounts = match self.wishes.amounts.get(&division.title).filter(|typed| !typed.trim().is_empty()) {
            Some(typed) => division.with(index, division.typed(self.scheduler, index, typed)?, &locks)?,
            // If there is no room to be had, the queue arrives as it is, and the problem says what is short.
            None => division.with(index, suggested, &locks).unwrap_or_else(|_| division.amounts()),
        };
        Ok(self.shift(division, &amounts, path))
    }

    /// Takes the fixes for what a queue must have where it arrives, and for what its parent must lose if that was a leaf.
    fn mend(&mut self, path: &str) -> Result<(), String> {
        let parent = self.model.find(path).and_then(|queue| self.model.parent(queue));
        let former_leaf = parent.filter(|parent| parent.children.len() == 1).map(|parent| parent.path.clone());
        for problem in self.scheduler.check(&self.model, self.environment).into_iter().filter(Diagnostic::blocks) {
            let (Some(queue), Some(fix)) = (problem.queue, problem.fixes.into_iter().next()) else { continue };
            let is_local = |edit: &Edit| match edit {
                Edit::Set { .. } => edit.queue() == queue && queue == path,
                _ => edit.queue() == queue && edit.field().is_some() && former_leaf.as_deref() == Some(&queue),
            };
            if fix.edits.iter().all(is_local) {
                self.room.mended.push(format!("{} Also done: {}.", problem.message, uncapitalised(&fix.title)));
                self.make(fix.edits)?;
            }
        }
        Ok(())
    }
}

/// What a queue brings along, as far as that fits; or else what its siblings have on average.
fn suggestion(division: &Division, index: usize, locked: &dyn Fn(usize) -> bool) -> i64 {
    let (part, count) = (&division.parts[index], division.parts.len() as i64);
    let (others, whole) = (division.sum() - part.amount, division.whole.unwrap_or(i64::MAX));
    let round = |amount: i64| amount - amount % division.grain(amount, 5);
    let wanted = match &division.unit {
        Unit::Percent if others == 0 && (count == 1 || part.amount > 0) => whole,
        Unit::Percent if part.amount > 0 => round((whole as f64 * part.amount as f64 / division.sum() as f64) as i64),
        _ if part.amount > 0 || !division.for_everyone => part.amount,
        Unit::Weight if others == 0 => ONE,
        Unit::Amount(_) if others == 0 => round(division.whole.unwrap_or(0) / count),
        Unit::Weight | Unit::Amount(_) if others < whole => round((others / (count - 1)).min(whole - others)),
        _ => round(whole / count),
    };
    // A sibling never gives more than half of what it could, unless the queue's own children need that.
    let most = match division.attainable(index, locked) {
        Some(most) if others > 0 && wanted > whole - others => {
            let unassigned = (whole - others).clamp(0, most);
            unassigned + round((most - unassigned) / 2)
        }
        most => most.unwrap_or(i64::MAX),
    };
    let own_most = if others == 0 && division.unit == Unit::Percent { i64::MAX } else { part.most };
    wanted.min(most).min(own_most).max(part.least)
}
