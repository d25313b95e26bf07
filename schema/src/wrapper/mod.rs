//! Queue files inside other files: a ConfigMap, Helm values, and the JSON and key lists that hold YARN's keys.

mod embedded;
mod incomplete;
mod keys;

use std::sync::Arc;

use embedded::Embedded;
pub use incomplete::RULES;

use crate::{
    Diagnostic, Document, SchedulerKind,
    limits::MAX_BYTES,
    text::LineIndex,
    unified::{self, Unified},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bare,
    ConfigMap,
    HelmValues,
    SchedulerConf,
    Emr,
    Ambari,
    KeyValue,
    Unified,
}

impl Form {
    pub fn title(self) -> &'static str {
        match self {
            Self::Bare => "a plain file",
            Self::ConfigMap => "a ConfigMap",
            Self::HelmValues => "Helm values",
            Self::SchedulerConf => "`scheduler-conf` JSON",
            Self::Emr => "an EMR classification",
            Self::Ambari => "Ambari's JSON",
            Self::Unified => "a unified file",
            Self::KeyValue => "a list of keys and values",
        }
    }
}

/// A file as it was given, and the scheduler's own file within it.
#[derive(Clone, Debug)]
pub struct Wrapped {
    outer: Arc<str>,
    found: Found,
    unified: Option<Unified>,
}

#[derive(Clone, Debug)]
struct Found {
    form: Form,
    kind: Option<SchedulerKind>,
    text: Arc<str>,
    /// For each line of `text`, the byte of the outer file where it stands. Empty for a bare file.
    line_starts: Vec<usize>,
    /// Where an edited text goes back, if it can.
    embedded: Option<Embedded>,
    /// Why the wrapper holds no queue file.
    lack: Option<Diagnostic>,
}

impl Found {
    fn new(form: Form, kind: Option<SchedulerKind>, text: impl Into<Arc<str>>) -> Self {
        Self { form, kind, text: text.into(), line_starts: Vec::new(), embedded: None, lack: None }
    }

    fn lacking(form: Form, kind: SchedulerKind, problem: Diagnostic) -> Self {
        Self { lack: Some(problem.at(0)), ..Self::new(form, Some(kind), String::new()) }
    }
}

impl Wrapped {
    /// `wanted` chooses among the files of several schedulers in one ConfigMap, by default YuniKorn's.
    /// Any other text is a bare file.
    pub fn open(text: &str, wanted: Option<SchedulerKind>) -> Self {
        let outer: Arc<str> = text.into();
        if text.len() > MAX_BYTES {
            // Not searched for a wrapper: the reader refuses it by its size alone.
            let found = Found::new(Form::Bare, wanted.or_else(|| SchedulerKind::detect(text)), outer.clone());
            return Self { outer, found, unified: None };
        }
        if unified::recognises(text) {
            let unified = Unified::read(text);
            let found = Found::new(Form::Unified, Some(unified.document().kind()), unified.document().text());
            return Self { outer, found, unified: Some(unified) };
        }
        let is_xml = text.trim_start_matches('\u{feff}').trim_start().starts_with('<');
        let found = (!is_xml).then(|| embedded::find(text, wanted).or_else(|| keys::find(text))).flatten();
        let bare = || Found::new(Form::Bare, SchedulerKind::detect(text), outer.clone());
        Self { found: found.unwrap_or_else(bare), outer, unified: None }
    }

    pub fn form(&self) -> Form {
        self.found.form
    }

    /// The scheduler that the content is for.
    pub fn kind(&self) -> Option<SchedulerKind> {
        self.found.kind
    }

    pub fn outer(&self) -> &str {
        &self.outer
    }

    /// The scheduler's own file.
    pub fn text(&self) -> &str {
        &self.found.text
    }

    pub fn parse(&self, kind: SchedulerKind) -> Document {
        Document::parse(kind, self.found.text.clone())
    }

    /// Whether [`Self::rewrap`] can succeed.
    pub fn is_writable(&self) -> bool {
        self.form() == Form::Bare || self.found.embedded.is_some()
    }

    /// The outer file with `text` in place of the scheduler's file, and no other byte changed.
    pub fn rewrap(&self, text: &str) -> Result<String, String> {
        match &self.found.embedded {
            _ if text == self.text() => Ok(self.outer.to_string()),
            _ if self.form() == Form::Bare => Ok(text.to_owned()),
            Some(embedded) => {
                let reads_back = |outer: &String| {
                    Self::open(outer, self.kind()).text().trim_end().lines().eq(text.trim_end().lines())
                };
                let written = embedded.rewritings(&self.outer, &self.found, text).find(reads_back);
                written
                    .ok_or_else(|| "The edited text cannot be put back without changing the file around it.".to_owned())
            }
            None => Err(format!("This is {}, which Queuewright reads but does not write.", self.form().title())),
        }
    }

    /// The one problem of a template, an overlay or an empty wrapper, given the problems that its document has.
    pub fn incomplete(&self, document: &Document, problems: &[Diagnostic]) -> Option<Diagnostic> {
        if let Some(unified) = &self.unified {
            return unified.unreadable();
        }
        let mut problem = self.found.lack.clone().or_else(|| incomplete::name(self.form(), document, problems))?;
        document.place(std::slice::from_mut(&mut problem));
        self.relocate(std::slice::from_mut(&mut problem));
        Some(problem)
    }

    /// A document's problems as they are told of the outer file.
    pub fn report(&self, document: &Document, mut problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
        if let Some(unified) = &self.unified {
            return unified.report(problems);
        }
        if let Some(problem) = self.incomplete(document, &problems) {
            return vec![problem];
        }
        problems.extend(incomplete::stack_definition(document));
        self.relocate(&mut problems);
        problems
    }

    /// Turns lines and columns of the scheduler's file into those of the outer file.
    pub fn relocate(&self, problems: &mut [Diagnostic]) {
        let Some(last) = self.found.line_starts.last() else { return };
        let lines = LineIndex::new(&self.outer);
        let position =
            |line: u32| lines.position(*self.found.line_starts.get(line.saturating_sub(1) as usize).unwrap_or(last));
        let is_verbatim = self.found.embedded.as_ref().is_some_and(Embedded::is_verbatim);
        for problem in problems {
            let (line, column) = position(problem.line.unwrap_or(1));
            let along = if is_verbatim { problem.column.unwrap_or(1) - 1 } else { 0 };
            (problem.line, problem.column, problem.offset) = (Some(line), Some(column + along), None);
            if let Some((before, rest)) = problem.message.split_once(" on line ") {
                let (number, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
                if let Ok(number) = number.parse() {
                    problem.message = format!("{before} on line {}{after}", position(number).0);
                }
            }
        }
    }
}

/// A new wrapper around a scheduler's file. None if the scheduler has no use for that form.
pub fn wrap(form: Form, kind: SchedulerKind, text: &str) -> Option<String> {
    let head = match (form, kind) {
        (Form::ConfigMap, SchedulerKind::Yunikorn) => {
            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: yunikorn-configs\ndata:\n".to_owned()
        }
        (Form::ConfigMap, _) => {
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {kind}-scheduler\ndata:\n")
        }
        (Form::HelmValues, SchedulerKind::Yunikorn) => "yunikornDefaults:\n".to_owned(),
        _ => return None,
    };
    let text = text.trim_start_matches('\u{feff}');
    // YAML takes a block's indentation from its first line, unless the header states it.
    let indentation = if text.trim_start_matches(['\r', '\n']).starts_with([' ', '\t']) { "2" } else { "" };
    let lines: String =
        text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect();
    Some(format!("{head}  {}: |{indentation}\n{lines}", kind.scheduler().file_name()))
}
