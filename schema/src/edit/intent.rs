//! What an edit is meant to do, worked out on the model alone. The edited text must read back as exactly this.

use serde_json::{Map, Value};

use super::{Edit, EditError, NewQueue, Operation};
use crate::{
    Fields, Model, ModelBuilder, Node, NodeId, NodeKind, Scheduler,
    catalogue::{Catalogue, Field, Shape, closest},
    value,
};

pub(crate) fn preview(scheduler: &dyn Scheduler, model: &Model, edits: &[Edit]) -> Result<Model, EditError> {
    let mut model = model.clone();
    edit_model(scheduler, &mut model, edits)?;
    Ok(model)
}

/// After an error, some of the edits may have been made.
pub(crate) fn edit_model(scheduler: &dyn Scheduler, model: &mut Model, edits: &[Edit]) -> Result<(), EditError> {
    for_each_operation(scheduler, model, edits, |model, operation| {
        operation.apply_to(model);
        Ok(())
    })
}

/// The edit by itself, without its preparations and consequences.
pub(crate) fn resolve(scheduler: &dyn Scheduler, model: &Model, edit: &Edit) -> Result<Operation, EditError> {
    Intent { model, catalogue: scheduler.catalogue() }.resolve(edit)
}

/// Resolves each edit, between its preparations and its consequences, against the model as `carry_out` has left it.
pub(crate) fn for_each_operation(
    scheduler: &dyn Scheduler,
    model: &mut Model,
    edits: &[Edit],
    mut carry_out: impl FnMut(&mut Model, Operation) -> Result<(), EditError>,
) -> Result<(), EditError> {
    for edit in edits {
        let (preparations, consequences) = (scheduler.preparations(model, edit), scheduler.consequences(model, edit));
        for edit in preparations.iter().chain([edit]).chain(&consequences) {
            let operation = resolve(scheduler, model, edit)?;
            carry_out(model, operation)?;
        }
    }
    Ok(())
}

struct Intent<'a> {
    model: &'a Model,
    catalogue: &'static Catalogue,
}

impl<'a> Intent<'a> {
    fn resolve(&self, edit: &Edit) -> Result<Operation, EditError> {
        match edit {
            Edit::Set { queue, field, value: Value::Null } | Edit::Unset { queue, field } => {
                self.edit_fields(queue, field, |top, fields, path| {
                    // Unsetting what is not set is fine, but a misspelt name must not pass for that.
                    if value::remove(fields, path) { Ok(()) } else { known_field(top, path).map(drop) }
                })
            }
            Edit::Set { queue, field, value } => self.edit_fields(queue, field, |top, fields, path| {
                let present = value::get(fields, path).is_some();
                let value = match known_field(top, path) {
                    Ok(field) => field.coerce(value.clone()),
                    Err(_) if present => value.clone(),
                    Err(error) => return Err(error),
                };
                *slot(top, fields, path)? = value;
                Ok(())
            }),
            Edit::Reorder { queue, field, from, to } => self.edit_fields(queue, field, |_, fields, path| {
                let last = *from.max(to);
                let items =
                    value::get_mut(fields, path).and_then(Value::as_array_mut).filter(|items| last < items.len());
                let items =
                    items.ok_or_else(|| EditError::NoSuchItem { field: field.clone(), index: last.to_string() })?;
                let item = items.remove(*from);
                items.insert(*to, item);
                Ok(())
            }),
            Edit::Add { parent, name, fields, queues } => {
                let parent = self.queue(parent)?;
                self.vacant(parent, name, None)?;
                Ok(Operation::Add { parent: parent.id, queue: self.typed(name, fields, queues)? })
            }
            Edit::Remove { queue } => Ok(Operation::Remove { node: self.below_root(queue)?.id }),
            Edit::Rename { queue, name } => {
                let node = self.node(queue)?;
                // The root's spelling can be mended, but it stays the root.
                let parent =
                    self.model.parent(node).filter(|_| !node.is_root() || name.eq_ignore_ascii_case(&node.name));
                self.vacant(parent.ok_or(EditError::Root)?, valid_name(name)?, Some(node))?;
                Ok(Operation::Rename { node: node.id, name: name.clone() })
            }
            Edit::Move { queue, parent } => {
                let (node, parent) = (self.below_root(queue)?, self.queue(parent)?);
                if self.model.subtree(node).contains(&parent.id) {
                    return Err(EditError::MoveBelowItself(queue.clone()));
                }
                self.vacant(parent, &node.name, None)?;
                Ok(Operation::Move { node: node.id, parent: parent.id })
            }
        }
    }

    fn edit_fields(
        &self,
        queue: &str,
        field: &str,
        change: impl FnOnce(Field, &mut Value, &[String]) -> Result<(), EditError>,
    ) -> Result<Operation, EditError> {
        let node = self.node(queue)?;
        let top = self.catalogue.fields_of(node.kind);
        let mut fields = node.fields().clone();
        change(top, &mut fields, &top.split(field))?;
        Ok(Operation::Fields { node: node.id, fields: Fields::new(fields) })
    }

    fn node(&self, path: &str) -> Result<&'a Node, EditError> {
        self.model.find(path).ok_or_else(|| {
            let paths = self.model.queues().map(|queue| &*queue.path);
            let full = || {
                self.model.queues().find(|queue| queue.path.ends_with(&format!(".{path}"))).map(|queue| &*queue.path)
            };
            EditError::NoSuchQueue {
                path: path.to_owned(),
                closest: closest(path, paths).or_else(full).map(str::to_owned),
            }
        })
    }

    fn queue(&self, path: &str) -> Result<&'a Node, EditError> {
        Some(self.node(path)?).filter(|node| node.is_queue()).ok_or(EditError::Root)
    }

    fn below_root(&self, path: &str) -> Result<&'a Node, EditError> {
        Some(self.queue(path)?).filter(|node| !node.is_root()).ok_or(EditError::Root)
    }

    fn vacant(&self, parent: &Node, name: &str, but_for: Option<&Node>) -> Result<(), EditError> {
        match self.model.find(&self.model.child_path(parent, name)) {
            Some(taken) if but_for.is_none_or(|own| own.id != taken.id) => {
                Err(EditError::QueueExists(taken.path.to_string()))
            }
            _ => Ok(()),
        }
    }

    fn typed(&self, name: &str, given: &Map<String, Value>, queues: &[NewQueue]) -> Result<NewQueue, EditError> {
        let top = self.catalogue.fields_of(NodeKind::Queue);
        let mut fields = Value::Object(Map::new());
        for (field, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let path = top.split(field);
            *slot(top, &mut fields, &path)? = known_field(top, &path)?.coerce(value.clone());
        }
        Ok(NewQueue {
            name: valid_name(name)?.to_owned(),
            fields: fields.as_object_mut().map(std::mem::take).unwrap_or_default(),
            queues: queues
                .iter()
                .map(|child| self.typed(&child.name, &child.fields, &child.queues))
                .collect::<Result<_, _>>()?,
        })
    }
}

/// Refuses what no path could address. Each scheduler's own rules for names are reported as problems instead.
fn valid_name(name: &str) -> Result<&str, EditError> {
    let valid = !name.is_empty() && name == name.trim() && !name.contains(['.', ',']);
    if valid { Ok(name) } else { Err(EditError::BadName(name.to_owned())) }
}

fn known_field(top: Field, path: &[String]) -> Result<Field, EditError> {
    path.iter().enumerate().try_fold(top, |holder, (depth, key)| {
        holder.child(key).filter(|field| !field.structural).ok_or_else(|| {
            let known = holder.members().filter(|(_, field)| !field.structural).map(|(key, _)| key);
            let full =
                |meant: &str| path[..depth].iter().map(String::as_str).chain([meant]).collect::<Vec<_>>().join(".");
            EditError::NoSuchField { field: path.join("."), closest: closest(key, known).map(full) }
        })
    })
}

/// The place for a field's value, making the objects and lists on the way to it.
pub(crate) fn slot<'v>(top: Field, fields: &'v mut Value, path: &[String]) -> Result<&'v mut Value, EditError> {
    let mut holder = Some(top);
    path.iter().enumerate().try_fold(fields, |value, (depth, key)| {
        let is_list = holder.map_or(value.is_array(), |holder| holder.shape == Shape::Array);
        holder = holder.and_then(|holder| holder.child(key));
        if !is_list {
            if !value.is_object() {
                *value = Map::new().into();
            }
            return Ok(&mut value[key]);
        }
        if !value.is_array() {
            *value = Value::Array(Vec::new());
        }
        let (items, index) = (value.as_array_mut().expect("made a list above"), key.parse::<usize>().ok());
        if index == Some(items.len()) {
            items.push(Value::Null);
        }
        let missing = || EditError::NoSuchItem { field: path[..depth].join("."), index: key.clone() };
        index.and_then(|index| items.get_mut(index)).ok_or_else(missing)
    })
}

impl Operation {
    pub(crate) fn apply_to(&self, model: &mut Model) {
        match self {
            Self::Fields { node, fields } => model.set_fields(*node, fields.clone()),
            Self::Add { parent, queue } => model.restructure(|tree| attach(tree, *parent, queue)),
            Self::Remove { node } => model.restructure(|tree| detach(tree, *node)),
            Self::Rename { node, name } => model.restructure(|tree| tree.node_mut(*node).name = name.as_str().into()),
            Self::Move { node, parent } => model.restructure(|tree| {
                detach(tree, *node);
                tree.node_mut(*parent).children.push(*node);
            }),
        }
    }
}

fn attach(tree: &mut ModelBuilder, parent: NodeId, queue: &NewQueue) {
    let id = tree.queue(parent, &queue.name, queue.fields.clone());
    for child in &queue.queues {
        attach(tree, id, child);
    }
}

fn detach(tree: &mut ModelBuilder, node: NodeId) {
    if let Some(parent) = tree.nodes()[node].parent {
        tree.node_mut(parent).children.retain(|&child| child != node);
    }
}
