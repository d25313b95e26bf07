//! What differs in meaning between two configurations, by queue and field.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Document, Edit, Model, NewQueue, Node, Scheduler, value};

/// Stands as the field where only the spelling of a name changed.
const NAME: &str = "name";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    /// A queue was added.
    Added,
    /// A queue was removed.
    Removed,
    /// A field was set, changed or unset.
    Changed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Difference {
    pub kind: DifferenceKind,
    /// Empty for the scheduler's own settings.
    pub queue: String,
    /// Null for a whole queue, whose fields are then in `before` or `after`.
    pub field: Option<String>,
    /// As written.
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The field in words: "Max memory".
    pub label: Option<String>,
    /// The values in words: "2 TiB".
    pub before_text: Option<String>,
    pub after_text: Option<String>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let queue = if self.queue.is_empty() { "settings" } else { &self.queue };
        let [before, after] = [&self.before_text, &self.after_text].map(|text| text.as_deref().unwrap_or("not set"));
        match self.kind {
            DifferenceKind::Added if after.is_empty() => write!(f, "{queue}: added"),
            DifferenceKind::Added => write!(f, "{queue}: added with {after}"),
            DifferenceKind::Removed => write!(f, "{queue}: removed"),
            DifferenceKind::Changed => {
                write!(f, "{queue}: {} {before} → {after}", self.field.as_deref().unwrap_or_default())
            }
        }
    }
}

/// The edits that give `old` the meaning of `new`.
pub fn edits_between(scheduler: &dyn Scheduler, old: &Model, new: &Model) -> Vec<Edit> {
    let differences = diff_models(scheduler, old, new);
    let mut edits: Vec<_> = differences.iter().filter_map(|difference| difference.as_edit(old, new)).collect();
    // The settings can hold what a removed queue leaves behind, so they change last.
    edits.sort_by_key(|edit| edit.queue().is_empty());
    edits
}

impl Difference {
    /// The same difference, seen from the new side.
    pub(crate) fn reversed(self) -> Self {
        let kind = match self.kind {
            DifferenceKind::Added => DifferenceKind::Removed,
            DifferenceKind::Removed => DifferenceKind::Added,
            DifferenceKind::Changed => DifferenceKind::Changed,
        };
        Self {
            kind,
            before: self.after,
            after: self.before,
            before_text: self.after_text,
            after_text: self.before_text,
            ..self
        }
    }

    /// None for a queue that comes or goes with its parent.
    pub(crate) fn as_edit(&self, old: &Model, new: &Model) -> Option<Edit> {
        let queue = self.queue.clone();
        let parent_in =
            |own: &Model, other: &Model| Some(other.counterpart(own.parent(own.find(&self.queue)?)?)?.path.to_string());
        Some(match (self.kind, self.field.clone(), self.after.clone()) {
            (DifferenceKind::Added, ..) => {
                let NewQueue { name, fields, queues } = NewQueue::copy_of(new, new.find(&queue)?);
                Edit::Add { parent: parent_in(new, old)?, name, fields, queues }
            }
            (DifferenceKind::Removed, ..) => parent_in(old, new).map(|_| Edit::Remove { queue })?,
            (_, Some(field), Some(name)) if field == NAME => Edit::Rename { queue, name: value::to_text(&name) },
            (_, field, Some(value)) => Edit::Set { queue, field: field?, value },
            (_, field, None) => Edit::Unset { queue, field: field? },
        })
    }
}

/// Empty when the meaning is the same. Effects that a queue only inherits are left out.
pub fn diff(old: &Document, new: &Document) -> Vec<Difference> {
    diff_models(new.scheduler(), old.model(), new.model())
}

pub fn diff_models(scheduler: &dyn Scheduler, old: &Model, new: &Model) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut kept = vec![false; old.nodes().len()];
    for node in new.nodes() {
        let Some(before) = old.counterpart(node) else {
            differences.push(difference(scheduler, DifferenceKind::Added, node, &[], None, Some(node.fields())));
            continue;
        };
        kept[before.id] = true;
        if before.name != node.name {
            let [was, is] = [before, node].map(|node| Value::from(&*node.name));
            differences.push(difference(
                scheduler,
                DifferenceKind::Changed,
                node,
                &[NAME.to_owned()],
                Some(&was),
                Some(&is),
            ));
        }
        if !before.same_fields(node) {
            let (was, is) = (scheduler.meaning(old, before), scheduler.meaning(new, node));
            compare(Some(&was), Some(&is), &mut Vec::new(), &mut |path, was, is| {
                let (was, is) = (value::get(before.fields(), path).or(was), value::get(node.fields(), path).or(is));
                // Written alike, it only means something else through a change elsewhere.
                if was == is {
                    return;
                }
                differences.push(difference(scheduler, DifferenceKind::Changed, node, path, was, is));
            });
        }
    }
    for node in old.nodes().iter().filter(|node| !kept[node.id]) {
        differences.push(difference(scheduler, DifferenceKind::Removed, node, &[], Some(node.fields()), None));
    }
    differences
}

type Report<'a> = dyn FnMut(&[String], Option<&Value>, Option<&Value>) + 'a;

fn compare(was: Option<&Value>, is: Option<&Value>, path: &mut Vec<String>, report: &mut Report<'_>) {
    if was == is {
        return;
    }
    let keys: Vec<String> = match (was, is) {
        (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None) => {
            let keys_of = |side: Option<&Value>| {
                side.and_then(Value::as_object).into_iter().flat_map(|map| map.keys().cloned()).collect::<Vec<_>>()
            };
            let added = keys_of(is).into_iter().filter(|key| was.is_none_or(|was| value::child(was, key).is_none()));
            keys_of(was).into_iter().chain(added).collect()
        }
        // With one record edited in place its fields can be named. Otherwise the list is one value.
        (Some(Value::Array(was)), Some(Value::Array(is))) if was.len() == is.len() => {
            let differing: Vec<usize> = (0..was.len()).filter(|&index| was[index] != is[index]).collect();
            match differing[..] {
                [index] if was[index].is_object() => vec![index.to_string()],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    };
    if keys.is_empty() {
        return report(path, was, is);
    }
    for key in keys {
        let [was, is] = [was, is].map(|side| side.and_then(|side| value::child(side, &key)));
        path.push(key);
        compare(was, is, path, report);
        path.pop();
    }
}

fn difference(
    scheduler: &dyn Scheduler,
    kind: DifferenceKind,
    node: &Node,
    path: &[String],
    before: Option<&Value>,
    after: Option<&Value>,
) -> Difference {
    let is_field = kind == DifferenceKind::Changed;
    Difference {
        kind,
        queue: node.path.to_string(),
        field: is_field.then(|| path.join(".")),
        before: before.cloned(),
        after: after.cloned(),
        label: is_field.then(|| scheduler.catalogue().fields_of(node.kind).label(path)),
        before_text: before.map(|value| crate::words::value_in_words(scheduler, node, path, value)),
        after_text: after.map(|value| crate::words::value_in_words(scheduler, node, path, value)),
    }
}
