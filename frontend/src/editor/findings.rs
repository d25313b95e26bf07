//! The draft's problems and changes, indexed so that a row or a field can look up its own.

use queuewright_schema::{Diagnostic, Difference, DifferenceKind, Document, Model, NodeId, Severity, diff};

/// The problems of one node, or of all below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub worst: Option<Severity>,
    pub count: usize,
}

impl Tally {
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        problems.into_iter().fold(Self::default(), |tally, problem| tally.with(problem.severity))
    }

    fn with(self, severity: Severity) -> Self {
        Self { worst: Some(self.worst.map_or(severity, |worst| worst.min(severity))), count: self.count + 1 }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Problems {
    pub all: Vec<Diagnostic>,
    own: Vec<Tally>,
    subtree: Vec<Tally>,
}

impl Problems {
    pub fn new(all: Vec<Diagnostic>, model: &Model) -> Self {
        let mut own = vec![Tally::default(); model.nodes().len()];
        let mut subtree = own.clone();
        for problem in &all {
            let Some(node) = problem.queue.as_deref().and_then(|path| model.nearest(path)) else { continue };
            own[node.id] = own[node.id].with(problem.severity);
            for holder in model.ancestors(node).chain([node]) {
                subtree[holder.id] = subtree[holder.id].with(problem.severity);
            }
        }
        Self { all, own, subtree }
    }

    /// False until the first validation has run.
    pub fn are_known(&self) -> bool {
        !self.own.is_empty() || !self.all.is_empty()
    }

    pub fn tally(&self, node: NodeId, with_subtree: bool) -> Tally {
        if with_subtree { &self.subtree } else { &self.own }.get(node).copied().unwrap_or_default()
    }

    pub fn of_queue<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Diagnostic> {
        self.all.iter().filter(move |problem| problem.queue.as_deref() == Some(path))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    #[default]
    Unchanged,
    ChangedBelow,
    Changed,
    Added,
}

#[derive(Debug, PartialEq)]
pub struct Changes {
    pub all: Vec<Difference>,
    marks: Vec<Mark>,
}

impl Changes {
    pub fn new(base: &Document, document: &Document) -> Self {
        let (all, model) = (diff(base, document), document.model());
        let mut marks = vec![Mark::Unchanged; model.nodes().len()];
        for difference in &all {
            let Some(node) = model.nearest(&difference.queue) else { continue };
            let mark = if difference.kind == DifferenceKind::Added { Mark::Added } else { Mark::Changed };
            marks[node.id] = marks[node.id].max(mark);
            for ancestor in model.ancestors(node) {
                marks[ancestor.id] = marks[ancestor.id].max(Mark::ChangedBelow);
            }
        }
        Self { all, marks }
    }

    pub fn mark(&self, node: NodeId) -> Mark {
        self.marks.get(node).copied().unwrap_or_default()
    }
}
