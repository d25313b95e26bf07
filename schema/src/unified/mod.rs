//! One hierarchical format for all schedulers, after the proposal in YARN-2986.
//!
//! A unified file is another spelling of one scheduler's file. It is read by writing that file, so every rule holds
//! for it, and each problem is then moved to the unified file's own line.

mod export;
mod import;
mod names;
mod options;

pub use export::export;

use crate::{
    Diagnostic, Document, Environment, Rule,
    keyed::is_within,
    text::{LineIndex, xml},
};

const FORMAT: Rule = Rule::error(
    "unified-format",
    "A unified file has an attribute other than `name` and `type`, an element that groups others, or a queue twice.",
);
pub const RULES: &[&Rule] = &[&FORMAT];

pub fn recognises(text: &str) -> bool {
    xml::root_name(text) == Some("scheduler")
}

/// Where a queue, or the settings, and each of its options stand in the unified file.
#[derive(Clone, Debug, Default)]
struct Place {
    start: usize,
    options: Vec<Written>,
}

#[derive(Clone, Debug)]
struct Written {
    /// The scheduler's name for it.
    field: String,
    tag: String,
    start: usize,
}

/// A unified file, and the scheduler's own file that it stands for.
#[derive(Clone, Debug)]
pub struct Unified {
    text: String,
    document: Document,
    /// By node id. Empty if the text has no tree.
    places: Vec<Place>,
    problems: Vec<Diagnostic>,
}

impl Unified {
    pub fn read(text: &str) -> Self {
        import::read(text)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The first fault of the format itself. With one, [`Self::document`] is not what the file means.
    pub fn unreadable(&self) -> Option<Diagnostic> {
        self.report(Vec::new()).into_iter().find(Diagnostic::blocks)
    }

    pub fn check(&self, environment: &Environment) -> Vec<Diagnostic> {
        self.report(self.document.check(environment))
    }

    /// The document's problems with the lines and names of the unified file, and that file's own problems.
    pub fn report(&self, mut problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
        problems.retain(|_| !self.places.is_empty());
        problems.iter_mut().for_each(|problem| self.relocate(problem));
        problems.extend(self.problems.iter().cloned());
        let lines = LineIndex::new(&self.text);
        for problem in &mut problems {
            let (line, column) = lines.position(problem.offset.unwrap_or(0));
            (problem.line, problem.column) = (Some(line), Some(column));
        }
        problems.sort_by_key(|problem| (problem.severity, problem.offset));
        problems
    }

    fn relocate(&self, problem: &mut Diagnostic) {
        let model = self.document.model();
        let node = problem.queue.as_deref().and_then(|path| model.find(path));
        let place = node.and_then(|node| self.places.get(node.id)).unwrap_or(&self.places[0]);
        let field = problem.field.as_deref().unwrap_or_default();
        let around = place
            .options
            .iter()
            .filter(|option| is_within(field, &option.field))
            .max_by_key(|option| option.field.len());
        let option = around.or_else(|| place.options.iter().find(|option| is_within(&option.field, field)));
        if let Some(Written { field, tag, .. }) = option {
            problem.message = problem.message.replace(&format!("`{field}`"), &format!("`{tag}`"));
        }
        problem.offset = Some(option.map_or(place.start, |option| option.start));
    }
}
