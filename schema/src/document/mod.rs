//! The operator's text together with what it means.

mod apply;
mod outline;

use std::{ops::Range, sync::Arc};

pub use self::outline::Outline;
use crate::{
    Diagnostic, Environment, Model, Node, Reading, Rollout, Rule, Scheduler, SchedulerKind,
    limits::{MAX_BYTES, MAX_DEPTH, MAX_QUEUES, too_many_queues},
    mark_preexisting,
    text::LineIndex,
};

/// Immutable, and cheap to clone.
#[derive(Clone)]
pub struct Document {
    kind: SchedulerKind,
    text: Arc<str>,
    reading: Arc<Reading>,
}

impl Document {
    pub const TOO_LARGE: Rule = Rule::error(
        "too-large",
        "The file is beyond what Queuewright reads: 32 MiB, 50,000 queues, or queues nested 64 deep.",
    );

    pub fn parse(kind: SchedulerKind, text: impl Into<Arc<str>>) -> Self {
        Self::read(kind, text.into(), &Model::default())
    }

    /// Parses a later state of this text. Unchanged queues keep their validation, and compare at once.
    pub fn reparse(&self, text: impl Into<Arc<str>>) -> Self {
        Self::read(self.kind, text.into(), self.model())
    }

    fn read(kind: SchedulerKind, text: Arc<str>, earlier: &Model) -> Self {
        let mut reading = read_within_limits(kind.scheduler(), &text).unwrap_or_else(|excess| Reading {
            model: Model::default(),
            problems: vec![Self::TOO_LARGE.report(excess).at(0)],
            source: None,
        });
        reading.model.share_fields(earlier);
        Self { kind, text, reading: Arc::new(reading) }
    }

    pub fn kind(&self) -> SchedulerKind {
        self.kind
    }

    pub fn scheduler(&self) -> &'static dyn Scheduler {
        self.kind.scheduler()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn model(&self) -> &Model {
        &self.reading.model
    }

    /// Why the text has no tree, if it has none.
    pub fn unreadable(&self) -> Option<Diagnostic> {
        let mut problem = self.reading.problems.first().filter(|_| self.reading.source.is_none())?.clone();
        self.place(std::slice::from_mut(&mut problem));
        Some(problem)
    }

    /// Every problem, the most severe first.
    pub fn check(&self, environment: &Environment) -> Vec<Diagnostic> {
        self.placed(self.check_model(self.model(), None, environment))
    }

    /// Also the problems of an apply from `base`. Those that `base` has too are marked.
    pub fn check_change(&self, base: &Self, environment: &Environment) -> Vec<Diagnostic> {
        self.check_from(base, environment, Rollout::Planned)
    }

    /// As [`Self::check_change`], but for a file that simply replaces `base`.
    pub fn check_reload(&self, base: &Self, environment: &Environment) -> Vec<Diagnostic> {
        self.check_from(base, environment, Rollout::OneReload)
    }

    fn check_from(&self, base: &Self, environment: &Environment, rollout: Rollout) -> Vec<Diagnostic> {
        let mut diagnostics = self.check_model(self.model(), Some((base.model(), rollout)), environment);
        if !diagnostics.is_empty() {
            mark_preexisting(&mut diagnostics, &base.check_model(base.model(), None, environment));
        }
        self.placed(diagnostics)
    }

    /// The problems of this document's model or of a [preview](Self::preview), without lines: the quick path for keystrokes.
    pub fn check_model(
        &self,
        model: &Model,
        base: Option<(&Model, Rollout)>,
        environment: &Environment,
    ) -> Vec<Diagnostic> {
        let mut diagnostics = self.reading.problems.clone();
        if self.reading.source.is_some() {
            diagnostics.extend(match base {
                Some((base, rollout)) => self.scheduler().check_change(base, model, environment, rollout),
                None => self.scheduler().check(model, environment),
            });
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.node));
        diagnostics
    }

    /// The bytes of a node, or of one of its fields.
    pub fn locate(&self, node: &Node, field: Option<&str>) -> Option<Range<usize>> {
        let path = field.map(|field| self.scheduler().catalogue().fields_of(node.kind).split(field));
        self.reading.source.as_ref()?.locate(&self.text, node, &path.unwrap_or_default())
    }

    /// The node that a line belongs to: the last one that starts, or has a field start, on or before it.
    pub fn node_at_line(&self, line: usize) -> Option<&Node> {
        let source = self.reading.source.as_ref()?;
        let end = self.text.match_indices('\n').nth(line.saturating_sub(1)).map_or(self.text.len(), |(at, _)| at);
        let last_start = |node: &Node| {
            let keys = node.fields().as_object().into_iter().flat_map(|fields| fields.keys().map(std::slice::from_ref));
            let starts = keys.chain([&[][..]]).filter_map(|path| Some(source.locate(&self.text, node, path)?.start));
            starts.filter(|&start| start <= end).max()
        };
        let candidates = self.model().nodes().iter().filter_map(|node| Some((last_start(node)?, node)));
        candidates.max_by_key(|(start, _)| *start).map(|(_, node)| node)
    }

    fn placed(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        self.place(&mut diagnostics);
        diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.offset));
        diagnostics
    }

    /// Gives lines and columns to problems of this document's model.
    pub fn place(&self, diagnostics: &mut [Diagnostic]) {
        if diagnostics.is_empty() {
            return;
        }
        // A text that is too large has its one problem at the start, and may have more lines than memory holds.
        let lines = LineIndex::new(if self.text.len() > MAX_BYTES { "" } else { &self.text });
        for diagnostic in diagnostics {
            let offset = diagnostic.offset.or_else(|| {
                // A transition can fault a queue that is gone; its nearest surviving ancestor stands in.
                let queue = diagnostic.queue.as_deref()?;
                let own =
                    diagnostic.node.and_then(|id| self.model().nodes().get(id)).filter(|node| *node.path == *queue);
                let node = own.or_else(|| self.model().nearest(queue))?;
                Some(self.locate(node, diagnostic.field.as_deref().filter(|_| *node.path == *queue))?.start)
            });
            let (line, column) = lines.position(offset.unwrap_or(0));
            (diagnostic.offset, diagnostic.line, diagnostic.column) = (offset, Some(line), Some(column));
        }
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Document({}, {:?})", self.kind, self.text)
    }
}

fn read_within_limits(scheduler: &dyn Scheduler, text: &str) -> Result<Reading, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("The file is larger than {} MiB, the most that is read.", MAX_BYTES >> 20));
    }
    let reading = scheduler.read(text);
    // The root is neither counted nor a level.
    if reading.model.queues().filter(|queue| !queue.is_root()).count() > MAX_QUEUES {
        return Err(too_many_queues());
    }
    if reading.model.queues().any(|queue| queue.depth - 1 > MAX_DEPTH) {
        return Err(format!("Queues are nested more than {MAX_DEPTH} deep."));
    }
    Ok(reading)
}
