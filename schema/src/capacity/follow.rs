//! The edits that go with adding, removing, renaming or moving a queue.

use super::{
    keys::{self, REPEATED},
    mapping::{JSON, MAPPINGS, NAME_MAPPINGS, Names},
};
use crate::{
    Edit, Model, Node,
    hadoop::{java, rebased, relocation, text, texts},
};

/// Clears what would make the text mean something else afterwards: stale keys at the new path, or a name listed twice.
pub(super) fn preparations(model: &Model, edit: &Edit) -> Vec<Edit> {
    let (leaving, new_path) = match edit {
        Edit::Add { parent, name, .. } => (None, Some(format!("{parent}.{name}"))),
        Edit::Remove { queue } => (model.find(queue), None),
        _ => relocation(model, edit).unzip(),
    };
    let listing = leaving.and_then(|queue| model.parent(queue)).filter(|parent| parent.field(REPEATED).is_some());
    let vacant = new_path.filter(|path| model.find(path).is_none());
    let stale = vacant.iter().flat_map(|path| unlisted_keys(model, path)).map(|(key, _)| Edit::unset(&model[0], key));
    listing.map(|parent| Edit::unset(parent, REPEATED)).into_iter().chain(stale).collect()
}

/// The keys at or below a path that belong to no listed queue.
fn unlisted_keys<'a>(model: &'a Model, path: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    texts(&model[0]).filter(move |(key, _)| key.strip_prefix(path).is_some_and(|rest| rest.starts_with('.')))
}

pub(super) fn consequences(model: &Model, edit: &Edit) -> Vec<Edit> {
    if let Edit::Remove { queue } = edit {
        return unlisted_keys(model, queue).map(|(key, _)| Edit::unset(&model[0], key)).collect();
    }
    let Some((queue, new_path)) = relocation(model, edit) else { return Vec::new() };
    let settings = &model[0];
    let mut edits = Vec::new();
    // Such keys set up the queues that the scheduler creates by itself.
    for (key, value) in unlisted_keys(model, &queue.path) {
        edits.push(Edit::unset(settings, key));
        let moved = rebased(key, &queue.path, &new_path).filter(|key| !key.ends_with(keys::QUEUES));
        edits.extend(moved.map(|key| Edit::set(settings, key, value)));
    }
    let retarget = Retarget { names: Names::new(model), queue, new_path: &new_path };
    for (field, rewrite) in [
        (MAPPINGS, Rewrite::Part(2)),
        (NAME_MAPPINGS, Rewrite::Part(1)),
        ("workflow-priority-mappings", Rewrite::Part(1)),
        (JSON, Rewrite::Json),
    ] {
        let Some(old) = text(settings, field) else { continue };
        let new = match rewrite {
            Rewrite::Part(part) => retarget.in_list(old, part),
            Rewrite::Json => retarget.in_json(old),
        };
        if new != old {
            edits.push(Edit::set(settings, field, new));
        }
    }
    edits
}

enum Rewrite {
    /// The queue is this part, between colons, of each item of a list.
    Part(usize),
    Json,
}

struct Retarget<'a> {
    names: Names<'a>,
    queue: &'a Node,
    new_path: &'a str,
}

impl Retarget<'_> {
    /// The target that means the same queue afterwards. A short name stays short where it can.
    fn target(&self, old: &str) -> Option<String> {
        let full = self.names.in_full(old)?;
        let first = old.split('.').next()?;
        let new_name = self.new_path.rsplit('.').next()?;
        let name_is_free = self.names.candidates(new_name)[0].is_none_or(|taken| taken.id == self.queue.id);
        match rebased(&full, &self.queue.path, self.new_path) {
            Some(_) if first == &*self.queue.name && name_is_free => rebased(old, first, new_name),
            Some(_) if first != &*self.queue.name && self.names.only(first)?.depth > self.queue.depth => None,
            Some(moved) => Some(moved),
            // The new name would make this short name ambiguous.
            None => (first == new_name && first != &*self.queue.name).then_some(full),
        }
    }

    fn in_list(&self, list: &str, part: usize) -> String {
        let rewrite = |item: &str| {
            let mut parts: Vec<_> = item.split(':').map(str::to_owned).collect();
            let old = java::trim(parts.get(part)?).trim_end_matches(',').trim_end().to_owned();
            parts[part] = parts[part].replacen(&old, &self.target(&old)?, 1);
            Some(parts.join(":"))
        };
        list.split_inclusive([',', '\n']).map(|item| rewrite(item).unwrap_or_else(|| item.to_owned())).collect()
    }

    /// Changes the strings where they stand, so that the JSON keeps its layout.
    fn in_json(&self, json: &str) -> String {
        let mut pieces: Vec<String> = json.split('"').map(str::to_owned).collect();
        for index in 2..pieces.len() {
            let names_a_queue = ["parentQueue", "customPlacement", "value"].contains(&pieces[index - 2].as_str());
            if let Some(new) = self.target(&pieces[index]).filter(|_| names_a_queue && pieces[index - 1].trim() == ":")
            {
                pieces[index] = new;
            }
        }
        pieces.join("\"")
    }
}
