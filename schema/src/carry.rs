//! Carries a submitted change over to a newer base, where there is nobody to ask.

use std::collections::BTreeSet;

use crate::{Bundle, Conflict, Documents, Draft, Edit, MergeError, settings};

impl Bundle {
    /// What `self` changes in `base`, on top of `theirs`, and the edits of the queues that lead there. `edits` are
    /// those that made `self`, where known; they tell a rename from a removal.
    pub fn carry_over(
        &self,
        base: &Self,
        edits: Option<&[Edit]>,
        theirs: &Self,
    ) -> Result<(Self, Option<Vec<Edit>>), MergeError> {
        let start = Draft::new(base.queues.clone());
        let replayed = edits.and_then(|edits| start.edit(edits).ok()).filter(|draft| *draft.document() == self.queues);
        let mine = replayed.unwrap_or_else(|| start.rewrite(self.queues.text()));
        let merged = if base.queues == theirs.queues { mine } else { mine.rebase(&theirs.queues, |_| None)? };
        let documents = merge_documents(&base.documents, &self.documents, &theirs.documents)?;
        Ok((Self { queues: merged.document().clone(), documents }, merged.edits().map(<[Edit]>::to_vec)))
    }
}

/// Settings merge by key, and any other document as a whole.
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
    let mut merged = theirs.clone().with_settings(&is.altered(&altered));

    let names: BTreeSet<&str> = base.iter().chain(mine.iter()).map(|(name, _)| name).collect();
    for name in names.into_iter().filter(|&name| name != settings::DOCUMENT && base.get(name) != mine.get(name)) {
        if [base.get(name), mine.get(name)].contains(&theirs.get(name)) {
            merged = merged.with(name, mine.get(name));
        } else {
            conflicts.push(conflict(name, Some("edited"), Some("edited otherwise")));
        }
    }
    if conflicts.is_empty() { Ok(merged) } else { Err(MergeError::Conflicts(conflicts)) }
}
