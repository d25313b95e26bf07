//! Turns a change of meaning into the smallest splices.

use serde_json::{Map, Value};

use super::{
    draft::{Draft, indented},
    entries::Insertion,
    matching::origins,
    scalar::quoted,
    tree::{Id, Kind, Quoting, View},
};
use crate::{catalogue::Field, text::Splice};

/// Splices that must be made first, such as writing out an alias. Make them, parse the result, and ask again.
#[derive(Debug)]
pub struct Detour(pub Vec<Splice>);

pub(super) type Step<T = ()> = Result<T, Detour>;

/// What becomes of a list that loses its last item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenEmpty {
    Keep,
    RemoveKey,
}

/// Gathers the splices of one edit. Reach a node through [`Self::enter`] and [`Self::enter_member`], from the top.
pub struct Editor<'a> {
    view: View<'a>,
    splices: Vec<Splice>,
}

impl<'a> Editor<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, splices: Vec::new() }
    }

    pub fn finish(self) -> Vec<Splice> {
        self.splices
    }

    /// Makes sure that an edit inside a node shows nowhere else.
    pub fn enter(&self, id: Id) -> Step {
        self.view.own(id)
    }

    pub fn enter_member(&self, map: Id, key: &str) -> Step<Option<Id>> {
        let member = self.view.own_member(map, key);
        match member {
            Some(member) => self.enter(member)?,
            None => self.unmerge(map, key)?,
        }
        Ok(member)
    }

    fn unmerge(&self, map: Id, key: &str) -> Step {
        self.view.merged_member(map, key).map_or(Ok(()), |_| self.view.inline_merge(map))
    }

    /// Changes a map that reads as `old` to read as `new`. Keys in neither are left alone.
    pub fn update_map(
        &mut self,
        map: Id,
        field: Option<Field>,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) -> Step {
        let view = self.view;
        let mut removed = Vec::new();
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            self.unmerge(map, key)?;
            removed.extend(view.own_member(map, key));
        }
        let mut insertions = Vec::new();
        for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            match view.own_member(map, key) {
                Some(id) => self.update(id, field.and_then(|field| field.child(key)), old.get(key), value)?,
                None => {
                    let entry = view.draft_member(key, value, field, view[map].flow);
                    insertions.push((self.place_for(map, field, key, &removed), entry));
                }
            }
        }
        self.rearrange(map, &removed, insertions)
    }

    fn update(&mut self, id: Id, field: Option<Field>, old: Option<&Value>, new: &Value) -> Step {
        let view = self.view;
        let has_entries = !view[id].children.is_empty();
        match (old, new) {
            (Some(old), _) if old == new => Ok(()),
            (Some(Value::Object(old)), Value::Object(new)) if has_entries => {
                self.enter(id)?;
                self.update_map(id, field, old, new)
            }
            (Some(Value::Array(old)), Value::Array(new)) if has_entries => {
                self.enter(id)?;
                self.update_list(id, field.and_then(Field::others), old, new)
            }
            _ => {
                let was = view.node(view.resolve(id));
                let flow = view.in_flow(id) || (was.flow && !was.children.is_empty());
                let draft = match (was.kind, new) {
                    (Kind::Scalar(quoting @ (Quoting::Single | Quoting::Double)), Value::String(text)) => {
                        Draft::inline(quoted(text, quoting))
                    }
                    _ if view[id].key.is_some() => view.draft_under_key(new, field, flow),
                    _ => view.draft(new, field, flow),
                };
                self.replace(id, &draft)
            }
        }
    }

    fn update_list(&mut self, list: Id, item_field: Option<Field>, old: &[Value], new: &[Value]) -> Step {
        let view = self.view;
        let items: Vec<Id> = view.items(list).collect();
        let origins = origins(old, new);
        let kept: Vec<Id> = origins.iter().flatten().map(|&origin| items[origin]).collect();
        if !kept.is_sorted() {
            view.untangle(list)?;
            return Err(Detour(view.permutation(&kept)));
        }
        let mut insertions = Vec::new();
        let mut previous = None;
        for (value, origin) in new.iter().zip(origins) {
            if let Some(origin) = origin {
                self.update(items[origin], item_field, Some(&old[origin]), value)?;
                previous = Some(items[origin]);
            } else {
                let draft = view.draft(value, item_field, self.has_flow_items(list));
                insertions.push((previous, view.item_entry(&draft, view[list].flow)));
            }
        }
        let removed: Vec<Id> = items.into_iter().filter(|item| kept.binary_search(item).is_err()).collect();
        self.rearrange(list, &removed, insertions)
    }

    /// Adds an item to the end of the list under a key, which need not exist yet.
    pub fn append(&mut self, map: Id, field: Field, key: &str, item: &Value) -> Step {
        let view = self.view;
        let flow_items = self.enter_member(map, key)?.is_some_and(|list| self.has_flow_items(list));
        let item_field = field.child(key).and_then(Field::others);
        self.append_entry(map, field, key, |flow| {
            view.item_entry(&view.draft(item, item_field, flow || flow_items), flow)
        })
    }

    /// Moves an item, with its comments, to the end of the list under a key.
    pub fn move_item(&mut self, item: Id, when_empty: WhenEmpty, map: Id, field: Field, key: &str) -> Step {
        let view = self.view;
        let follows = self.enter_member(map, key)?.or_else(|| self.place_for(map, Some(field), key, &[]));
        view.prepare_move(item, view[follows.unwrap_or(map)].last + 1)?;
        self.detach(item, when_empty)?;
        self.append_entry(map, field, key, |flow| {
            if !flow && !view.in_flow(item) && view.has_own_lines(item) {
                return view.dedented(view.extent(item), view.column(view[item].lead));
            }
            let comments = view.comments(item).into_iter().map(|comment| format!("{comment}\n"));
            comments.chain([view.copy_entry(item, flow, true)]).collect()
        })
    }

    pub fn remove_item(&mut self, item: Id, when_empty: WhenEmpty) -> Step {
        self.view.release(self.view.entry_ids(item))?;
        self.detach(item, when_empty)
    }

    /// Puts the list under `key` one level down: it becomes the `key` of a new, only item that starts as `head`.
    pub fn nest(&mut self, map: Id, field: Field, key: &str, head: Map<String, Value>) -> Step {
        let view = self.view;
        let Some(list) = self.enter_member(map, key)?.filter(|&list| self.is_filled_list(list)) else {
            return self.append(map, field, key, &head.into());
        };
        let (node, style) = (view.node(list), view.style());
        let head = head.iter().map(|(key, value)| view.draft_member(key, value, None, node.flow));
        let opening = view.member_entry(key, &Draft::inline(String::new()), node.flow);
        let entries: Vec<String> = head.chain([opening.trim_end().to_owned()]).collect();
        if node.flow {
            self.splices.push(Splice::insert(node.start, format!("[{{{} ", entries.join(", "))));
            self.splices.push(Splice::insert(node.end, "}]"));
            return Ok(());
        }
        let top = view.item_entry(&view.collection(Kind::Map, entries, false), false);
        let lines = view.line_end(node.slot)..view.tail(list);
        let lowered = indented(&view.dedented(lines.clone(), 0), style.dash_width + style.list_indent);
        let text = view.placed(&format!("\n{top}"), view.column(node.start)) + &view.placed(&lowered, 0);
        self.splices.push(Splice::replace(lines, text));
        Ok(())
    }

    /// `entry` drafts the item, given whether the list is a flow list.
    fn append_entry(&mut self, map: Id, field: Field, key: &str, entry: impl FnOnce(bool) -> String) -> Step {
        let view = self.view;
        let member = view.own_member(map, key);
        if let Some(list) = member.filter(|&list| self.is_filled_list(list)) {
            return self.rearrange(list, &[], vec![(view[list].children.last().copied(), entry(view[list].flow))]);
        }
        let flow = view[map].flow;
        let list = view.collection(Kind::List, vec![entry(flow)], flow);
        match member {
            Some(empty) => self.replace(empty, &list),
            None => {
                let insertion = (self.place_for(map, Some(field), key, &[]), view.member_entry(key, &list, flow));
                self.rearrange(map, &[], vec![insertion])
            }
        }
    }

    fn detach(&mut self, item: Id, when_empty: WhenEmpty) -> Step {
        let view = self.view;
        let Some(list) = view[item].parent else { return Ok(()) };
        let emptied = view[list].children.len() == 1 && when_empty == WhenEmpty::RemoveKey;
        // Without its own key, a map would get the merged list back.
        let holder = view[list].parent.zip(view.key_of(list));
        let holder = holder.filter(|&(map, key)| emptied && view.merged_member(map, key).is_none());
        self.splices.extend(match holder {
            // Comments between the key and the item are neither's, and stay.
            Some(_) if view[list].is_block() && view.has_own_lines(list) && view.has_own_lines(item) => {
                let key_line = view.end_above(view[list].lead)..view.line_end(view[list].slot);
                vec![Splice::delete(key_line), Splice::delete(view.lines_to_remove(item))]
            }
            Some((map, _)) => view.rearrangement(map, &[list], Vec::new()),
            None => view.rearrangement(list, &[item], Vec::new()),
        });
        Ok(())
    }

    fn replace(&mut self, id: Id, draft: &Draft) -> Step {
        self.view.release(id..=self.view[id].last)?;
        self.splices.extend(self.view.replacement(id, draft));
        Ok(())
    }

    fn rearrange(&mut self, collection: Id, removed: &[Id], insertions: Vec<Insertion>) -> Step {
        removed.iter().try_for_each(|&entry| self.view.release(self.view.entry_ids(entry)))?;
        self.splices.extend(self.view.rearrangement(collection, removed, insertions));
        Ok(())
    }

    /// The entry that a new key follows: the last that the catalogue lists before it, or else the last of all.
    fn place_for(&self, map: Id, field: Option<Field>, key: &str, removed: &[Id]) -> Option<Id> {
        let rank = |key: &str| field?.members().position(|(name, _)| name == key);
        let mut kept = self.view[map].children.iter().copied().filter(|entry| !removed.contains(entry));
        let precedes = |&entry: &Id| {
            let ranks = self.view.key_of(entry).and_then(rank).zip(rank(key));
            self.view.is_merge(entry) || rank(key).is_none() || ranks.is_some_and(|(own, new)| own < new)
        };
        kept.clone().rfind(precedes).or_else(|| kept.next_back())
    }

    fn is_filled_list(&self, id: Id) -> bool {
        self.view[id].kind == Kind::List && !self.view[id].children.is_empty()
    }

    fn has_flow_items(&self, list: Id) -> bool {
        let view = self.view;
        view[list].children.last().is_some_and(|&last| view[list].flow || view[last].flow)
    }
}
