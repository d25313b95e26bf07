//! Work in progress on a document: the result, and the edits that led to it.

use std::sync::Arc;

use crate::{Difference, Document, Edit, EditError, diff};

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    base: Document,
    document: Document,
    /// None once the text has been edited by hand.
    edits: Option<Arc<[Edit]>>,
}

/// A draft's state without its parsed tree, small enough to keep many for undo.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    text: Arc<str>,
    edits: Option<Arc<[Edit]>>,
}

impl Draft {
    pub fn new(base: Document) -> Self {
        Self { document: base.clone(), base, edits: Some(Arc::default()) }
    }

    /// Finished work, with the `edits` that made it if they are known and do lead there.
    pub(crate) fn between(base: Document, document: Document, edits: Option<&[Edit]>) -> Self {
        if document == base {
            return Self::new(base);
        }
        let lead_there = |edits: &&[Edit]| base.preview(edits).is_ok_and(|model| model == *document.model());
        Self { edits: edits.filter(lead_there).map(Arc::from), base, document }
    }

    pub fn base(&self) -> &Document {
        &self.base
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What turns the base into the document, unless the text was edited by hand.
    pub fn edits(&self) -> Option<&[Edit]> {
        self.edits.as_deref()
    }

    pub fn is_changed(&self) -> bool {
        self.document != self.base
    }

    pub fn edit(&self, edits: &[Edit]) -> Result<Self, EditError> {
        let document = self.document.apply(edits)?;
        Ok(match &self.edits {
            // Edits that cancel out leave no trace in the text either.
            Some(_) if document.model() == self.base.model() => Self::new(self.base.clone()),
            _ if document == self.document => self.clone(),
            earlier => {
                let edits = earlier.as_ref().map(|earlier| [earlier, edits].concat().into());
                Self { base: self.base.clone(), document, edits }
            }
        })
    }

    /// Takes a text that was edited by hand.
    #[must_use]
    pub fn rewrite(&self, text: &str) -> Self {
        if text == self.document.text() {
            self.clone()
        } else if text == self.base.text() {
            Self::new(self.base.clone())
        } else {
            Self { base: self.base.clone(), document: self.base.reparse(text), edits: None }
        }
    }

    /// Takes back one of the differences from the base.
    pub fn revert(&self, difference: &Difference) -> Result<Self, EditError> {
        // Leaving out the edit that caused it restores the text exactly, comments included.
        let forgotten = self.edits().and_then(|edits| {
            let last = edits.iter().rposition(|edit| causes(edit, difference))?;
            let draft = Self::new(self.base.clone()).edit(&[&edits[..last], &edits[last + 1..]].concat()).ok()?;
            let same_place = |other: &Difference| other.queue == difference.queue && other.field == difference.field;
            (!diff(&draft.base, &draft.document).iter().any(same_place)).then_some(draft)
        });
        let inverse = || difference.clone().reversed().as_edit(self.document.model(), self.base.model());
        forgotten.map_or_else(|| self.edit(inverse().as_slice()), Ok)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { text: self.document.text().into(), edits: self.edits.clone() }
    }

    #[must_use]
    pub fn restore(&self, checkpoint: Checkpoint) -> Self {
        Self { base: self.base.clone(), document: self.base.reparse(checkpoint.text), edits: checkpoint.edits }
    }
}

fn causes(edit: &Edit, difference: &Difference) -> bool {
    let (parent, name) = difference.queue.rsplit_once('.').unwrap_or_default();
    let own = edit.queue() == difference.queue && edit.field() == difference.field.as_deref();
    match edit {
        Edit::Add { .. } => false,
        Edit::Rename { name: new, .. } => own || (difference.field.is_none() && new.eq_ignore_ascii_case(name)),
        Edit::Move { queue, parent: new } => {
            own || (difference.field.is_none() && new == parent && queue.ends_with(name))
        }
        _ => own,
    }
}
