//! Carries a draft over to a newer base, by queue and field.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Document, Draft, Edit, EditError, Model, NewQueue, Node, Operation, Scheduler,
    catalogue::Shape,
    diff,
    edit::{edit_model, preview, resolve},
    edits_between, value, value_in_words,
};

/// A place that both sides changed, differently.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Conflict {
    pub queue: String,
    /// Null where the queue as a whole is at stake.
    pub field: Option<String>,
    /// What each side has there, in words.
    pub mine: String,
    pub theirs: String,
    /// False where the draft's edit has nothing left to act on.
    pub can_keep_mine: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Mine,
    Theirs,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MergeError {
    #[error("{} of the edits conflict with the newer revision.", .0.len())]
    Conflicts(Vec<Conflict>),
    #[error(transparent)]
    Edit(#[from] EditError),
}

impl Draft {
    /// The same work on top of `theirs`. The result is not validated: edits that merge can still break a rule together.
    pub fn rebase(&self, theirs: &Document, choose: impl Fn(&Conflict) -> Option<Side>) -> Result<Self, MergeError> {
        let (base, mine) = (self.base(), self.document());
        // Fails if the text has no tree, which would otherwise read as "remove everything".
        mine.preview(&[])?;
        let scheduler = base.scheduler();
        let mut merge = Merge {
            scheduler,
            choose: &choose,
            origin: base.model(),
            goal: mine.model(),
            mine: base.model().clone(),
            theirs: theirs.model().clone(),
            edits: Vec::new(),
            open: Vec::new(),
            known: HashSet::new(),
        };
        let edits = self.edits().map_or_else(|| edits_between(scheduler, base.model(), mine.model()), <[Edit]>::to_vec);
        let is_uncontested = |edit: &Edit| {
            let both = base.model().find(edit.queue()).zip(theirs.model().find(edit.queue()));
            edit.field().is_some() && both.is_some_and(|(was, is)| was.same_fields(is))
        };
        if edits.iter().all(is_uncontested) {
            merge.edits = edits;
        } else {
            edits.iter().try_for_each(|edit| merge.replay(edit))?;
        }
        if !merge.open.is_empty() {
            return Err(MergeError::Conflicts(merge.open));
        }
        let merged = Self::new(theirs.clone()).edit(&merge.edits)?;
        // Comments written by hand are in no edit. A merge of lines keeps them, and is taken if it means the same.
        let by_lines =
            self.edits().is_none().then(|| diffy::merge(base.text(), mine.text(), theirs.text()).ok()).flatten();
        let agrees = |draft: &Self| {
            draft.document().unreadable().is_none() && diff(draft.document(), merged.document()).is_empty()
        };
        Ok(by_lines.map(|text| merged.rewrite(&text)).filter(agrees).unwrap_or(merged))
    }
}

/// Replays the draft's edits on both the old base and the new one, and compares the two before each.
struct Merge<'a> {
    scheduler: &'static dyn Scheduler,
    choose: &'a dyn Fn(&Conflict) -> Option<Side>,
    origin: &'a Model,
    goal: &'a Model,
    mine: Model,
    theirs: Model,
    edits: Vec<Edit>,
    open: Vec<Conflict>,
    known: HashSet<Conflict>,
}

impl Merge<'_> {
    fn replay(&mut self, edit: &Edit) -> Result<(), EditError> {
        let both = self.mine.find(edit.queue()).cloned().map(|node| (self.theirs.find(&node.path).cloned(), node));
        let edits = match (both, edit.field()) {
            (Some((Some(theirs), node)), Some(field)) => self.replay_field(edit, field, &node, &theirs)?,
            (Some((Some(theirs), node)), None) => self.replay_structure(edit, &node, &theirs)?,
            (Some((None, node)), _) if !matches!(edit, Edit::Remove { .. }) => {
                self.settle(whole_queue(&node.path, "edited", "removed"), None)
            }
            _ => Vec::new(),
        };
        edit_model(self.scheduler, &mut self.mine, std::slice::from_ref(edit))?;
        edit_model(self.scheduler, &mut self.theirs, &edits)?;
        self.edits.extend(edits);
        Ok(())
    }

    fn replay_field(&mut self, edit: &Edit, field: &str, node: &Node, theirs: &Node) -> Result<Vec<Edit>, EditError> {
        if node.same_fields(theirs) {
            return Ok(vec![edit.clone()]);
        }
        // Indices shift when items come and go, so a list is merged as one value.
        let top = self.scheduler.catalogue().fields_of(node.kind);
        let mut path = top.split(field);
        let in_list =
            (1..path.len()).find(|&end| top.descend(&path[..end]).is_some_and(|field| field.shape == Shape::Array));
        path.truncate(in_list.unwrap_or(path.len()));

        let meaning = |model: &Model| {
            let node = model.find(&node.path)?;
            Some(value::get(&self.scheduler.meaning(model, node), &path).cloned())
        };
        let (now, wanted) = (meaning(&self.theirs), meaning(self.goal));
        if now == meaning(&self.mine) {
            return Ok(vec![edit.clone()]);
        }
        if wanted.is_some() && (wanted == now || wanted == meaning(self.origin)) {
            return Ok(Vec::new());
        }
        let Operation::Fields { fields: next, .. } = resolve(self.scheduler, &self.mine, edit)? else {
            unreachable!("the edit names a field")
        };
        let last = self.goal.find(&node.path).map_or(&*next, Node::fields);
        let words = |fields: &Value| match value::get(fields, &path) {
            Some(value) => value_in_words(self.scheduler, node, &path, value),
            None => "not set".to_owned(),
        };
        let conflict =
            Conflict { field: Some(path.join(".")), ..whole_queue(&node.path, &words(last), &words(theirs.fields())) };
        let value = value::get(&next, &path).cloned().unwrap_or(Value::Null);
        Ok(self.settle(conflict, Some(vec![Edit::set(node, path.join("."), value)])))
    }

    fn replay_structure(&mut self, edit: &Edit, node: &Node, theirs: &Node) -> Result<Vec<Edit>, EditError> {
        let next = &preview(self.scheduler, &self.mine, std::slice::from_ref(edit))?;
        let copy = |model: &Model, path: &str| model.find(path).map(|node| NewQueue::copy_of(model, node));
        Ok(match (edit, preview(self.scheduler, &self.theirs, std::slice::from_ref(edit))) {
            (Edit::Remove { .. }, _) if copy(&self.mine, &node.path) != copy(&self.theirs, &theirs.path) => {
                self.settle(whole_queue(&node.path, "removed", "edited"), Some(vec![edit.clone()]))
            }
            (_, Ok(_)) => vec![edit.clone()],
            (Edit::Add { .. }, Err(EditError::QueueExists(path))) if copy(next, &path) == copy(&self.theirs, &path) => {
                Vec::new()
            }
            (_, Err(EditError::QueueExists(queue))) => {
                let conflict = whole_queue(&queue, "added", "added, with other settings");
                self.settle(conflict, Some(vec![Edit::Remove { queue }, edit.clone()]))
            }
            (_, Err(error)) => self.settle(whole_queue(&node.path, "moved", &error.to_string()), None),
        })
    }

    fn settle(&mut self, conflict: Conflict, keeping_mine: Option<Vec<Edit>>) -> Vec<Edit> {
        let conflict = Conflict { can_keep_mine: keeping_mine.is_some(), ..conflict };
        match ((self.choose)(&conflict), keeping_mine) {
            (Some(Side::Mine), Some(edits)) => return edits,
            (Some(Side::Theirs), _) => {}
            _ => self.open.extend(self.known.insert(conflict.clone()).then_some(conflict)),
        }
        Vec::new()
    }
}

fn whole_queue(queue: &str, mine: &str, theirs: &str) -> Conflict {
    Conflict {
        queue: queue.to_owned(),
        field: None,
        mine: mine.to_owned(),
        theirs: theirs.to_owned(),
        can_keep_mine: false,
    }
}
