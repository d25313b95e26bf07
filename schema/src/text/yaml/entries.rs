//! The splices that replace a value, and that add, remove and reorder the entries of a collection.

use std::ops::Range;

use super::{
    draft::Draft,
    tree::{Id, Kind, View},
};
use crate::text::Splice;

/// A drafted entry, and the one that it is to follow. None puts it first.
pub(super) type Insertion = (Option<Id>, String);

impl View<'_> {
    /// Puts a draft in a node's place. A comment on the line of its key stays.
    pub(super) fn replacement(self, id: Id, draft: &Draft) -> Vec<Splice> {
        let node = self.node(id);
        let column = self.column(node.lead);
        if draft.block.is_none() && !node.is_block() && node.start < node.end {
            let from = if node.tag.is_some() || !draft.properties.is_empty() { node.outer } else { node.start };
            return vec![Splice::replace(from..node.end, self.placed(&draft.whole(), column + 2))];
        }
        let (first_end, last_end) = (self.line_end(node.slot), self.line_end(node.end));
        let mut text = if node.key.is_some() { self.after_colon(draft) } else { self.after_dash(draft) };
        if node.key.is_some() && !self.text[..node.slot].ends_with(':') {
            text.insert(0, ':');
        }
        let below = match text.find('\n').filter(|_| node.key.is_some() && draft.block.is_some()) {
            Some(line_break) => self.placed(&text.split_off(line_break), column),
            None => String::new(),
        };
        let text = self.placed(&text, column);
        if node.start <= first_end {
            return vec![Splice::replace(node.slot..node.end, text), Splice::insert(last_end, below)];
        }
        let anchor_end = node.anchor.iter().map(|anchor| anchor.span.end);
        let properties_end = anchor_end.chain(node.tag.iter().map(|tag| tag.span.end)).max().unwrap_or(node.slot);
        vec![
            Splice::replace(node.slot..properties_end.min(first_end), text),
            Splice::replace(first_end..last_end, below),
        ]
    }

    /// Removes and adds entries. Insertions must follow entries that stay, and be drafted in the collection's style.
    pub(super) fn rearrangement(self, collection: Id, removed: &[Id], insertions: Vec<Insertion>) -> Vec<Splice> {
        let node = self.node(collection);
        if removed.is_empty() && insertions.is_empty() {
            return Vec::new();
        }
        if removed.len() == node.children.len() && (node.flow || insertions.is_empty()) {
            let entries = insertions.into_iter().map(|(_, entry)| entry).collect();
            return self.replacement(collection, &self.collection(node.kind, entries, node.flow));
        }
        let mut plan: Vec<_> = node.children.iter().map(|&id| Planned { id, stays: true, then: Vec::new() }).collect();
        let position = |id: Id| node.children.partition_point(|&child| child < id);
        let mut first = Vec::new();
        for &id in removed {
            plan[position(id)].stays = false;
        }
        for (after, entry) in insertions {
            after.map_or(&mut first, |after| &mut plan[position(after)].then).push(entry);
        }
        if node.flow { self.flow_splices(&first, &plan) } else { self.block_splices(collection, &first, &plan) }
    }

    fn block_splices(self, collection: Id, first: &[String], plan: &[Planned]) -> Vec<Splice> {
        let is_list = self[collection].kind == Kind::List;
        let opening = self.node(plan[0].id);
        let column = self.column(opening.lead);
        // Items that blank lines set apart get a new neighbour that is set apart too.
        let spaced = is_list && plan.len() > 1 && self.blank_above(plan[plan.len() - 1].id).is_some();
        let gap = if spaced { "\n\n" } else { "\n" };
        let first = first.join(gap);
        let mut splices = Vec::new();
        let mut done = 0;
        if self.begins_line(opening.lead) {
            if !first.is_empty() {
                let top = if is_list { self.head(plan[0].id) } else { opening.lead };
                splices
                    .push(Splice::insert(self.end_above(top), self.placed(&format!("\n{first}{}", &gap[1..]), column)));
            }
        } else if plan[0].stays {
            if !first.is_empty() {
                let indentation = [self.style().line_ending, &" ".repeat(column)].concat();
                splices.push(Splice::insert(opening.lead, self.placed(&first, column) + &indentation));
            }
        } else {
            // The first entry shares the line of a dash, which must stay.
            let end = self.line_end(opening.end);
            let heir = plan.get(1).filter(|next| next.stays).map(|next| self[next.id].lead);
            splices.push(match heir.filter(|&lead| self.is_blank(&(end..lead))) {
                _ if !first.is_empty() => Splice::replace(opening.lead..end, self.placed(&first, column)),
                Some(lead) => Splice::delete(opening.lead..lead),
                None => Splice::delete(self.text[..opening.lead].trim_end_matches(' ').len()..end),
            });
            done = 1;
        }
        for entry in &plan[done..] {
            if !entry.stays {
                splices.push(Splice::delete(self.lines_to_remove(entry.id)));
            } else if !entry.then.is_empty() {
                let text = format!("{gap}{}", entry.then.join(gap));
                splices.push(Splice::insert(self.tail(entry.id), self.placed(&text, column)));
            }
        }
        splices
    }

    fn blank_above(self, item: Id) -> Option<Range<usize>> {
        self.line_above(self.head(item)).filter(|line| self.is_blank(line))
    }

    /// A list item takes its comments along, and a blank line that it would leave doubled or dangling.
    pub(super) fn lines_to_remove(self, entry: Id) -> Range<usize> {
        let node = self.node(entry);
        if node.key.is_some() {
            return self.end_above(node.lead)..self.line_end(node.end);
        }
        let (head, tail) = (self.head(entry), self.tail(entry));
        let is_last = node.parent.is_some_and(|list| self[list].children.last() == Some(&entry));
        let needless = is_last || self.line_below(tail).is_some_and(|line| self.is_blank(&line));
        self.end_above(self.blank_above(entry).filter(|_| needless).map_or(head, |blank| blank.start))..tail
    }

    fn flow_splices(self, first: &[String], plan: &[Planned]) -> Vec<Splice> {
        let trailing_comma = plan.last().is_some_and(|last| self.comma(last.id).is_some());
        let first_kept = plan.iter().position(|entry| entry.stays).unwrap_or(0);
        let last_kept = plan.iter().rposition(|entry| entry.stays).unwrap_or(0);
        let mut splices = Vec::new();
        for (index, entry) in plan.iter().enumerate() {
            if !entry.stays {
                splices.push(Splice::delete(self.flow_entry_to_remove(entry.id, index < last_kept)));
                continue;
            }
            let node = self.node(entry.id);
            let own_lines = self.has_own_lines(entry.id);
            let placed = |text: String| self.placed(&text, self.column(node.lead));
            if index == first_kept && !first.is_empty() {
                splices.push(match own_lines {
                    true => Splice::insert(
                        self.end_above(self.head(plan[0].id)),
                        placed(format!("\n{},", first.join(",\n"))),
                    ),
                    false => Splice::insert(node.lead, placed(first.join(", ") + ", ")),
                });
            }
            let more_follows = index < last_kept || trailing_comma;
            let on_new_lines = own_lines && !entry.then.is_empty();
            if !own_lines && !entry.then.is_empty() {
                splices.push(Splice::insert(node.end, placed(format!(", {}", entry.then.join(", ")))));
            }
            match (self.comma(entry.id), more_follows || on_new_lines) {
                (Some(comma), false) => splices.push(Splice::delete(comma..comma + 1)),
                (None, true) => splices.push(Splice::insert(node.end, ",")),
                _ => {}
            }
            if on_new_lines {
                let text = format!("\n{}{}", entry.then.join(",\n"), if more_follows { "," } else { "" });
                splices.push(Splice::insert(self.line_end(self.after_comma(entry.id)), placed(text)));
            }
        }
        splices
    }

    fn flow_entry_to_remove(self, entry: Id, before_a_kept_one: bool) -> Range<usize> {
        let (lead, end) = (self[entry].lead, self.after_comma(entry));
        if self.has_own_lines(entry) {
            let lines = self.lines_to_remove(entry);
            lines.start..lines.end.max(end)
        } else if before_a_kept_one && !self.ends_line(end) {
            lead..self.text.len() - self.text[end..].trim_start_matches(' ').len()
        } else if before_a_kept_one || self.begins_line(lead) {
            lead..end
        } else {
            self.text[..lead].trim_end_matches(' ').len()..end
        }
    }

    /// Puts items, with their comments, in the places that they hold among themselves, in the order given.
    pub(super) fn permutation(self, order: &[Id]) -> Vec<Splice> {
        let mut places = order.to_vec();
        places.sort_unstable();
        let by_lines = order.iter().all(|&item| self.has_own_lines(item));
        let moves = places.into_iter().zip(order.iter().copied()).filter(|(place, item)| place != item);
        let splices = moves.map(|(place, item)| {
            if !by_lines {
                return Splice::replace(self[place].lead..self[place].end, self.slice(self[item].lead..self[item].end));
            }
            // A comma belongs to the place, not to the item.
            let (extent, end) = (self.extent(item), self[item].end);
            let comma = if self.comma(place).is_some() { "," } else { "" };
            let parts = [self.slice(extent.start..end), comma, self.slice(self.after_comma(item)..extent.end)];
            Splice::replace(self.extent(place), parts.concat())
        });
        splices.collect()
    }
}

struct Planned {
    id: Id,
    stays: bool,
    /// The new entries that follow it.
    then: Vec<String>,
}
