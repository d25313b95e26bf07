//! A tree as the server has read it, so that a browser need not parse a text that it may never edit.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Document;
use crate::{Diagnostic, Model, ModelBuilder, Node, NodeId, Operation, Reading, SchedulerKind, Source, text::Splice};

/// Well within what JSON parsers take.
const MOST_NESTING: usize = 32;

/// The queues of a text, as the console reads them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Outline {
    /// Depth first. One without a parent holds the settings of a tree, and its child is that tree's root queue.
    nodes: Vec<OutlineNode>,
    /// The place of the settings whose queues' paths have no prefix.
    #[cfg_attr(feature = "openapi", schema(value_type = usize))]
    main: NodeId,
    /// Whether the scheduler lower-cases queue names.
    folds_case: bool,
    /// Only those that the tree does not show, such as a key given twice.
    problems: Vec<TextProblem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct TextProblem {
    problem: Diagnostic,
    /// Its queue's place in `nodes`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<usize>))]
    node: Option<NodeId>,
    /// In bytes of the text.
    offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct OutlineNode {
    name: String,
    /// Its place in `nodes`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<usize>))]
    parent: Option<NodeId>,
    /// By the scheduler's own names.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    fields: Map<String, Value>,
}

impl Document {
    /// None if the text has no tree, or holds what JSON might alter.
    pub fn outline(&self) -> Option<Outline> {
        let model = self.model();
        let outlined = |node: &Node| {
            let fields = node.fields().as_object().filter(|_| survives_json(node.fields(), MOST_NESTING))?;
            Some(OutlineNode { name: node.name.to_string(), parent: node.parent, fields: fields.clone() })
        };
        let main = model.trees().find(|tree| tree.path.is_empty()).filter(|_| self.reading.source.is_some())?.id;
        let nodes = model.nodes().iter().map(outlined).collect::<Option<_>>()?;
        let problems = self.reading.problems.iter().cloned();
        let problems =
            problems.map(|problem| TextProblem { node: problem.node, offset: problem.offset, problem }).collect();
        Some(Outline { nodes, main, folds_case: model.folds_case(), problems })
    }

    /// As [`Self::parse`]. With the text's own outline, the parse waits until a place in the text is asked for.
    pub fn outlined(kind: SchedulerKind, text: impl Into<Arc<str>>, outline: Option<Outline>) -> Self {
        match outline.and_then(|outline| outline.into_reading(kind)) {
            Some(reading) => Self { kind, text: text.into(), reading: Arc::new(reading) },
            None => Self::parse(kind, text),
        }
    }
}

impl Outline {
    fn into_reading(self, kind: SchedulerKind) -> Option<Reading> {
        let mut builder = ModelBuilder::new(self.folds_case);
        for (id, OutlineNode { name, parent, fields }) in self.nodes.into_iter().enumerate() {
            match parent {
                Some(parent) if parent < id => builder.queue(parent, &name, fields),
                Some(_) => return None,
                None => builder.settings(&name, id == self.main, fields),
            };
        }
        let placed = |TextProblem { problem, node, offset }| Diagnostic { node, offset, ..problem };
        Some(Reading {
            model: builder.finish(),
            problems: self.problems.into_iter().map(placed).collect(),
            source: Some(Box::new(Unread { kind, source: OnceLock::new() })),
        })
    }
}

/// A fraction can come back with another last digit.
fn survives_json(value: &Value, levels: usize) -> bool {
    let inner = |value| levels > 0 && survives_json(value, levels - 1);
    match value {
        Value::Number(number) => !number.is_f64(),
        Value::Array(items) => items.iter().all(inner),
        Value::Object(members) => members.values().all(inner),
        _ => true,
    }
}

struct Unread {
    kind: SchedulerKind,
    source: OnceLock<Option<Box<dyn Source>>>,
}

impl Unread {
    fn read(&self, text: &str) -> Option<&dyn Source> {
        self.source.get_or_init(|| self.kind.scheduler().read(text).source).as_deref()
    }
}

impl Source for Unread {
    fn locate(&self, text: &str, node: &Node, field: &[String]) -> Option<Range<usize>> {
        self.read(text)?.locate(text, node, field)
    }

    fn splice(&self, text: &str, model: &Model, operations: &[Operation]) -> Result<Vec<Splice>, String> {
        self.read(text).ok_or("the text cannot be read. Reload the page.")?.splice(text, model, operations)
    }
}
