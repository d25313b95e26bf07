//! Writes out what anchors, aliases and merges share, so that an edit in one place shows in no other.
//!
//! Each step leaves the document's meaning as it is.

use std::{collections::HashSet, ops::RangeInclusive};

use super::{
    edit::{Detour, Step},
    tree::{Id, Kind, View},
};
use crate::text::Splice;

fn detour(splices: Vec<Splice>) -> Step {
    if splices.is_empty() { Ok(()) } else { Err(Detour(splices)) }
}

impl View<'_> {
    /// Makes sure that a collection stands in its own right, in one place only.
    pub(super) fn own(self, id: Id) -> Step {
        let node = self.node(id);
        match node.kind {
            Kind::Alias(_) => detour(self.written_out(id, "")),
            Kind::Map if node.flow && !self.text[node.start..].starts_with('{') => {
                detour(vec![Splice::insert(node.start, "{"), Splice::insert(node.end, "}")])
            }
            _ => detour(self.handed_over(id)),
        }
    }

    /// Makes sure that nothing outside these nodes needs an anchor among them.
    pub(super) fn release(self, ids: RangeInclusive<Id>) -> Step {
        self.release_before(ids, Id::MAX)
    }

    /// Makes sure that every alias still follows its anchor once an entry stands just before the node `next`.
    pub(super) fn prepare_move(self, entry: Id, next: Id) -> Step {
        let ids = self.entry_ids(entry);
        self.release_before(ids.clone(), next)?;
        let too_early =
            |&id: &Id| matches!(self[id].kind, Kind::Alias(target) if (next..*ids.start()).contains(&target));
        detour(ids.clone().filter(too_early).flat_map(|alias| self.written_out(alias, "")).collect())
    }

    /// Makes sure that no item of a list needs an anchor in another.
    pub(super) fn untangle(self, list: Id) -> Step {
        let crossing = self[list].children.iter().flat_map(|&item| {
            self.entry_ids(item)
                .filter(move |&id| matches!(self[id].kind, Kind::Alias(to) if (list..item).contains(&to)))
        });
        detour(crossing.flat_map(|alias| self.written_out(alias, "")).collect())
    }

    /// Replaces a map's `<<` with the members that it brings.
    pub(super) fn inline_merge(self, map: Id) -> Step {
        let Some(merge) = self.merge(map) else { return Ok(()) };
        self.release(self.entry_ids(merge))?;
        let children = &self[map].children;
        let mut seen: HashSet<_> = children.iter().map(|&value| self.key_of(value)).collect();
        let after = children.iter().copied().take_while(|&value| value != merge).last();
        let mut insertions = Vec::new();
        let mut pending = vec![map];
        while let Some(source) = pending.pop() {
            let brought = self[source].children.iter().filter(|&&value| seen.insert(self.key_of(value)));
            insertions.extend(brought.map(|&value| (after, self.copy_entry(value, self[map].flow, false))));
            pending.extend(self.merged_maps(source).collect::<Vec<_>>().into_iter().rev());
        }
        detour(self.rearrangement(map, &[merge], insertions))
    }

    fn release_before(self, ids: RangeInclusive<Id>, limit: Id) -> Step {
        let needed = |&id: &Id| self[id].aliases().iter().any(|alias| (*ids.end() + 1..limit).contains(alias));
        detour(ids.clone().filter(needed).flat_map(|id| self.handed_over(id)).collect())
    }

    /// Moves an anchor, with a copy of its node, to its first alias. The later aliases need no change.
    fn handed_over(self, id: Id) -> Vec<Splice> {
        let node = self.node(id);
        let (Some(anchor), Some(&heir)) = (&node.anchor, node.aliases().first()) else { return Vec::new() };
        let span = anchor.span.clone();
        let mut splices = self.written_out(heir, if anchor.aliases.len() > 1 { self.slice(span.clone()) } else { "" });
        let content_moves_up = self.is_blank(&(span.end..node.start))
            && node.start < node.end
            && (!self.ends_line(span.end)
                || (node.key.is_none() && self.column(span.start) == self.column(node.start)));
        splices.push(Splice::delete(match content_moves_up {
            true => span.start..node.start,
            false => self.text[..span.start].trim_end_matches(' ').len()..span.end,
        }));
        splices
    }

    fn written_out(self, alias: Id, anchor: &str) -> Vec<Splice> {
        let mut draft = self.copy(self.resolve(alias), self.in_flow(alias), false);
        if !anchor.is_empty() {
            draft.properties.insert_str(0, &format!(" {anchor}"));
        }
        self.replacement(alias, &draft)
    }
}
