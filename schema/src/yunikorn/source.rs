//! Finds a model's nodes in their YAML, and carries out operations there.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{CATALOGUE, ROOT, fields::is_named_root, read::read_source};
use crate::{
    Model, NewQueue, Node, NodeId, NodeKind, Operation, Source,
    text::{
        Splice, apply_splices,
        yaml::{Detour, Editor, Id, View, WhenEmpty, Yaml},
    },
};

pub(super) const PARTITIONS: &str = "partitions";
pub(super) const QUEUES: &str = "queues";

/// Each costs a parse. Real files need a few at most.
const MOST_DETOURS: usize = 100;

pub(super) struct YamlSource {
    pub yaml: Yaml,
    /// Each node's list item, by node id. None for a root that the scheduler inserts.
    pub items: Vec<Option<Id>>,
}

impl Source for YamlSource {
    fn locate(&self, text: &str, node: &Node, field: &[String]) -> Option<Range<usize>> {
        let view = View::new(text, &self.yaml);
        Some(match *self.items.get(node.id)? {
            Some(item) if field.first().is_some_and(|key| view.member(item, key).is_some()) => view.locate(item, field),
            Some(item) => view.locate(item, &["name"]),
            None => view.locate((*self.items.get(node.parent?)?)?, &[QUEUES]),
        })
    }

    fn splice(&self, text: &str, model: &Model, operations: &[Operation]) -> Result<Vec<Splice>, String> {
        let each = operations.iter().map(|operation| self.splice_one(text, model, operation));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl YamlSource {
    fn splice_one(&self, text: &str, model: &Model, operation: &Operation) -> Result<Vec<Splice>, String> {
        let mut attempt = match self.attempt(text, model, operation) {
            Ok(splices) => return Ok(splices),
            detour => detour,
        };
        let mut edited = text.to_owned();
        for _ in 0..MOST_DETOURS {
            let done = attempt.is_ok();
            let Some(next) = apply_splices(&edited, attempt.unwrap_or_else(|Detour(splices)| splices)) else { break };
            edited = next;
            if done {
                return Ok(vec![Splice::between(text, &edited)]);
            }
            let same_tree = |(_, now, _): &(_, Model, _)| now.nodes().len() == model.nodes().len();
            let Some((source, now, _)) = read_source(&edited).ok().filter(same_tree) else { break };
            attempt = source.attempt(&edited, &now, operation);
        }
        Err("its YAML anchors cannot be written out without changing other queues. Make the edit in the source.".into())
    }

    fn attempt(&self, text: &str, model: &Model, operation: &Operation) -> Result<Vec<Splice>, Detour> {
        let mut editor = Editor::new(View::new(text, &self.yaml));
        let queue_field = CATALOGUE.fields_of(NodeKind::Queue);
        if let Some(settings) = self.root_to_write_out(model, operation) {
            let partition = self.enter(&editor, model, settings)?;
            editor.nest(partition, CATALOGUE.fields_of(NodeKind::Settings), QUEUES, named(ROOT))?;
            return Err(Detour(editor.finish()));
        }
        match operation {
            Operation::Fields { node, fields } => {
                let (map, node) = (self.enter(&editor, model, *node)?, &model[*node]);
                if let Some((old, new)) = node.fields().as_object().zip(fields.as_object()) {
                    editor.update_map(map, Some(CATALOGUE.fields_of(node.kind)), old, new)?;
                }
            }
            Operation::Rename { node, name } => {
                let map = self.enter(&editor, model, *node)?;
                editor.update_map(map, Some(queue_field), &named(&model[*node].name), &named(name))?;
            }
            Operation::Add { parent, queue } => {
                let map = self.enter(&editor, model, *parent)?;
                editor.append(map, queue_field, QUEUES, &as_written(queue))?;
            }
            Operation::Remove { node } => {
                let (item, when_empty) = self.reach_item(&editor, model, *node)?;
                editor.remove_item(item, when_empty)?;
            }
            Operation::Move { node, parent } => {
                let (item, when_empty) = self.reach_item(&editor, model, *node)?;
                let map = self.enter(&editor, model, *parent)?;
                editor.move_item(item, when_empty, map, queue_field, QUEUES)?;
            }
        }
        Ok(editor.finish())
    }

    /// The partition whose inserted root the operation needs in the text: to change it, or because a lone top queue
    /// named `root` would take its place.
    fn root_to_write_out(&self, model: &Model, operation: &Operation) -> Option<NodeId> {
        match operation {
            Operation::Fields { node, .. } | Operation::Rename { node, .. } if self.items[*node].is_none() => {
                return model[*node].parent;
            }
            Operation::Fields { .. } => return None,
            _ => {}
        }
        let mut inserted = model.trees().filter(|settings| self.items[settings.id + 1].is_none()).peekable();
        inserted.peek()?;
        let mut after = model.clone();
        operation.apply_to(&mut after);
        let is_displaced = |settings: &&Node| {
            let root = after.trees().find(|tree| tree.path == settings.path).map(|tree| &after[tree.id + 1]);
            root.is_some_and(|root| matches!(root.children[..], [only] if is_named_root(&after[only])))
        };
        inserted.find(is_displaced).map(|settings| settings.id)
    }

    /// The map that holds a node's fields and its `queues`. An inserted root has the partition's.
    fn enter(&self, editor: &Editor<'_>, model: &Model, id: NodeId) -> Result<Id, Detour> {
        let (item, _) = self.reach_item(editor, model, id)?;
        editor.enter(item)?;
        Ok(item)
    }

    fn reach_item(&self, editor: &Editor<'_>, model: &Model, id: NodeId) -> Result<(Id, WhenEmpty), Detour> {
        let parent = model[id].parent;
        let holder = parent.map_or(Ok(0), |parent| self.enter(editor, model, parent))?;
        editor.enter_member(holder, if parent.is_some() { QUEUES } else { PARTITIONS })?;
        // A partition without `queues` is refused.
        let below_a_queue = parent.is_some_and(|parent| model[parent].is_queue() && self.items[parent].is_some());
        Ok((self.items[id].unwrap_or(holder), if below_a_queue { WhenEmpty::RemoveKey } else { WhenEmpty::Keep }))
    }
}

fn named(name: &str) -> Map<String, Value> {
    Map::from_iter([("name".to_owned(), name.into())])
}

fn as_written(queue: &NewQueue) -> Value {
    let mut members = named(&queue.name);
    members.extend(queue.fields.clone());
    if !queue.queues.is_empty() {
        members.insert(QUEUES.to_owned(), queue.queues.iter().map(as_written).collect());
    }
    members.into()
}
