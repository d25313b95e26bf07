//! Carries a submitted change over to a newer base, where there is nobody to ask.

use crate::{Bundle, Conflict, Documents, Draft, Edit, MergeError, constraints};

impl Bundle {
    /// What `self` changes in `base`, on top of `theirs`, and the edits of the queues that lead there. `edits` are
    /// those that made `self`, where known; they tell a rename from a removal.
    pub fn carry_over(
        &self,
        base: &Self,
        edits: Option<&[Edit]>,
        theirs: &Self,
    ) -> Result<(Self, Option<Vec<Edit>>), MergeError> {
        let mine = Draft::between(base.queues.clone(), self.queues.clone(), edits);
        let merged = if base.queues == theirs.queues { mine } else { mine.rebase(&theirs.queues, |_| None)? };
        let documents = merge_documents(&base.documents, &self.documents, &theirs.documents)?;
        Ok((Self { queues: merged.document().clone(), documents }, merged.edits().map(<[Edit]>::to_vec)))
    }
}

/// Settings merge by key, and constraints by entry.
fn merge_documents(base: &Documents, mine: &Documents, theirs: &Documents) -> Result<Documents, MergeError> {
    let conflict = |field: &str, mine: Option<&str>, theirs: Option<&str>| Conflict {
        queue: String::new(),
        field: Some(field.to_owned()),
        mine: mine.unwrap_or("not set").to_owned(),
        theirs: theirs.unwrap_or("not set").to_owned(),
        can_keep_mine: true,
    };
    let [was, wanted, is] = [base, mine, theirs].map(Documents::settings);
    let altered = wanted.alterations_from(&was);
    let contested = altered.keys().filter(|key| ![was.get(key), wanted.get(key)].contains(&is.get(key)));
    let mut conflicts: Vec<_> = contested.map(|key| conflict(key, wanted.get(key), is.get(key))).collect();
    let (library, contested) = constraints::merge([base, mine, theirs].map(Documents::constraints));
    conflicts.extend(contested);
    let merged = theirs.clone().with_settings(&is.altered(&altered)).with_constraints(&library);
    if conflicts.is_empty() { Ok(merged) } else { Err(MergeError::Conflicts(conflicts)) }
}
