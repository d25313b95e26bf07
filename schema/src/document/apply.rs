//! Making edits in the text. Each pass costs a parse, so edits share one where they can.

use std::mem::discriminant;

use super::Document;
use crate::{
    Edit, EditError, Model, Operation,
    edit::{for_each_operation, preview, resolve},
    text::{Splice, apply_splices},
};

impl Document {
    /// The model that the edits would give, without touching the text.
    pub fn preview(&self, edits: &[Edit]) -> Result<Model, EditError> {
        preview(self.scheduler(), self.editable_model()?, edits)
    }

    /// Makes the edits in turn, changing as little of the text as it can. All are made, or none.
    pub fn apply(&self, edits: &[Edit]) -> Result<Self, EditError> {
        self.editable_model()?;
        let alike = |a: &Edit, b: &Edit| a.field().and(b.field()).is_some() || discriminant(a) == discriminant(b);
        edits.chunk_by(alike).try_fold(self.clone(), |document, run| document.apply_run(run))
    }

    fn apply_run(&self, run: &[Edit]) -> Result<Self, EditError> {
        let [Edit::Add { .. } | Edit::Remove { .. }, _, ..] = run else { return self.apply_in_turn(run) };
        let intended = self.preview(run)?;
        let in_halves = || {
            let (first, rest) = run.split_at(run.len() / 2);
            self.apply_run(first)?.apply_run(rest)
        };
        let quickly = match self.now_and_later(run) {
            (_, later) if later.is_empty() => self.splice_together(run, &intended),
            (now, _) if now.is_empty() => None,
            (now, later) => self.apply_run(&now).and_then(|document| document.apply_run(&later)).ok(),
        };
        quickly.filter(|document| *document.model() == intended).map_or_else(in_halves, Ok)
    }

    /// The first child brings the list of children with it, and the last one takes it away. Neither shares a pass with
    /// a sibling, nor a queue with the parent that it comes with.
    fn now_and_later(&self, run: &[Edit]) -> (Vec<Edit>, Vec<Edit>) {
        let (model, mut edits_below) = (self.model(), vec![0; self.model().nodes().len()]);
        run.iter().cloned().partition(|edit| {
            let (named, adds) = (model.find(edit.queue()), matches!(edit, Edit::Add { .. }));
            let Some(parent) = named.and_then(|node| if adds { Some(node) } else { model.parent(node) }) else {
                return false;
            };
            edits_below[parent.id] += 1;
            let (count, children) = (edits_below[parent.id], parent.children.len());
            count == 1 || if adds { children > 0 } else { count < children }
        })
    }

    /// None if the edits get in each other's way.
    fn splice_together(&self, edits: &[Edit], intended: &Model) -> Option<Self> {
        let (source, model) = (self.reading.source.as_ref()?, self.model());
        let operations: Option<Vec<_>> = edits.iter().map(|edit| resolve(self.scheduler(), model, edit).ok()).collect();
        self.spliced(source.splice(&self.text, model, &operations?).ok()?, intended).ok()
    }

    fn apply_in_turn(&self, edits: &[Edit]) -> Result<Self, EditError> {
        let mut document = self.clone();
        let mut intended = self.editable_model()?.clone();
        // Edits of fields gather in `intended`, so that a run of them costs one parse.
        for_each_operation(self.scheduler(), &mut intended, edits, |intended, operation| {
            if matches!(operation, Operation::Fields { .. }) {
                operation.apply_to(intended);
                return Ok(());
            }
            document = document.write_fields(intended)?.write(&[operation])?;
            *intended = document.model().clone();
            Ok(())
        })?;
        document.write_fields(&intended)
    }

    fn editable_model(&self) -> Result<&Model, EditError> {
        match self.unreadable() {
            Some(problem) => {
                Err(EditError::Unreadable(format!("line {}: {}", problem.line.unwrap_or(1), problem.message)))
            }
            None => Ok(self.model()),
        }
    }

    fn write_fields(&self, intended: &Model) -> Result<Self, EditError> {
        // Deepest first: where a child and its parent both insert at one place, the child's lines must come first.
        let changed = intended.nodes().iter().rev().filter(|node| !node.same_fields(&self.model()[node.id]));
        let operations: Vec<_> =
            changed.map(|node| Operation::Fields { node: node.id, fields: node.fields.clone() }).collect();
        self.write_together(&operations)
    }

    /// Nodes that share text, as through an anchor, cannot be spliced in one pass; halving sets them apart.
    fn write_together(&self, operations: &[Operation]) -> Result<Self, EditError> {
        match (self.write(operations), operations.split_at(operations.len() / 2)) {
            (Err(_), (first, rest)) if !first.is_empty() => self.write_together(first)?.write_together(rest),
            (result, _) => result,
        }
    }

    fn write(&self, operations: &[Operation]) -> Result<Self, EditError> {
        let Some(source) = self.reading.source.as_ref().filter(|_| !operations.is_empty()) else {
            return Ok(self.clone());
        };
        let mut intended = self.model().clone();
        operations.iter().for_each(|operation| operation.apply_to(&mut intended));
        self.spliced(source.splice(&self.text, self.model(), operations).map_err(EditError::Unsafe)?, &intended)
    }

    fn spliced(&self, splices: Vec<Splice>, intended: &Model) -> Result<Self, EditError> {
        let refusal =
            || EditError::Unsafe("the text would not mean what was intended. Make the edit in the source.".to_owned());
        let edited = Self::read(self.kind, apply_splices(&self.text, splices).ok_or_else(refusal)?.into(), intended);
        let errors = |document: &Self| document.reading.problems.iter().filter(|problem| problem.blocks()).count();
        match edited.unreadable() {
            Some(problem) => Err(EditError::Unsafe(problem.message)),
            None if edited.model() == intended && errors(&edited) <= errors(self) => Ok(edited),
            None => Err(refusal()),
        }
    }
}
