//! Problems found in a configuration, and the rules that find them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Edit, Node, NodeId};

/// Ordered from the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The scheduler would refuse it: at validation, at reload or at its next start.
    Error,
    /// The scheduler would take it, and then hang, crash, lose work or do the opposite of what is written.
    Danger,
    /// Probably a mistake.
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Danger => "danger",
            Self::Warning => "warning",
        }
    }
}

/// One kind of problem. The rule reference is generated from these.
#[derive(Debug)]
pub struct Rule {
    /// In kebab case; also the rule's anchor in the reference.
    pub id: &'static str,
    pub severity: Severity,
    /// The scheduler would hang or crash, so nobody can accept the danger.
    pub fatal: bool,
    /// What the rule finds and what the scheduler does with it.
    pub explanation: &'static str,
    pub aftermath: Option<Aftermath>,
}

/// What a transition that breaks a rule leaves behind, for a change's impact and for rollbacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aftermath {
    /// The scheduler keeps an old value until it restarts. The problem's first fix, if it has one, avoids that.
    UntilRestart,
    /// Applications in the queue, or below it, get no more resources.
    StrandsWork,
}

impl Rule {
    pub const fn error(id: &'static str, explanation: &'static str) -> Self {
        Self { id, severity: Severity::Error, fatal: false, explanation, aftermath: None }
    }

    pub const fn danger(id: &'static str, explanation: &'static str) -> Self {
        Self { id, severity: Severity::Danger, fatal: false, explanation, aftermath: None }
    }

    pub const fn fatal(id: &'static str, explanation: &'static str) -> Self {
        Self { id, severity: Severity::Danger, fatal: true, explanation, aftermath: None }
    }

    pub const fn warning(id: &'static str, explanation: &'static str) -> Self {
        Self { id, severity: Severity::Warning, fatal: false, explanation, aftermath: None }
    }

    #[must_use]
    pub const fn leaving(self, aftermath: Aftermath) -> Self {
        Self { aftermath: Some(aftermath), ..self }
    }

    /// A problem of the file as a whole.
    pub fn report(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            rule: self.id.to_owned(),
            severity: self.severity,
            message: message.into(),
            queue: None,
            field: None,
            line: None,
            column: None,
            fixes: Vec::new(),
            fatal: self.fatal,
            preexisting: false,
            node: None,
            offset: None,
        }
    }

    /// A problem of one queue, or of the settings.
    pub fn on(&self, node: &Node, message: impl Into<String>) -> Diagnostic {
        Diagnostic { queue: Some(node.path.to_string()), node: Some(node.id), ..self.report(message) }
    }
}

/// A problem, addressed twice: by queue and field for the form, by line and column for the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnostic {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    /// Empty for the scheduler's own settings; null for the file as a whole.
    pub queue: Option<String>,
    pub field: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// In characters, counted from 1.
    pub column: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    /// The scheduler would hang or crash.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fatal: bool,
    /// The base of the change has the same problem.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preexisting: bool,
    /// Tells apart queues that share a path.
    #[serde(skip)]
    pub node: Option<NodeId>,
    /// The byte where the problem starts.
    #[serde(skip)]
    pub offset: Option<usize>,
}

/// A remedy, as ordinary edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Fix {
    /// An imperative that fits a button: "Raise analytics to 450 GiB".
    pub title: String,
    pub edits: Vec<Edit>,
}

impl Diagnostic {
    #[must_use]
    pub fn field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    #[must_use]
    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    #[must_use]
    pub fn fix(mut self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fixes.push(Fix { title: title.into(), edits: edits.into_iter().collect() });
        self
    }

    /// The fix that unsets the problem's own field.
    #[must_use]
    pub(crate) fn fix_by_unsetting(self, title: impl Into<String>) -> Self {
        match (self.queue.clone(), self.field.clone()) {
            (Some(queue), Some(field)) => self.fix(title, [Edit::Unset { queue, field }]),
            _ => self,
        }
    }

    /// A fix that can be offered only at times.
    #[must_use]
    pub(crate) fn fix_if(self, fix: Option<(impl Into<String>, Edit)>) -> Self {
        fix.into_iter().fold(self, |problem, (title, edit)| problem.fix(title, [edit]))
    }

    pub(crate) fn aftermath(&self, rules: &[&Rule]) -> Option<Aftermath> {
        rules.iter().find(|rule| rule.id == self.rule)?.aftermath
    }

    /// No change with this problem can be submitted.
    pub fn blocks(&self) -> bool {
        self.severity == Severity::Error || (self.fatal && !self.preexisting)
    }

    /// A change with this problem needs a reason and one more approval.
    pub fn needs_acceptance(&self) -> bool {
        self.severity == Severity::Danger && !self.fatal && !self.preexisting
    }
}

/// Marks the problems that the base of a change has too.
pub fn mark_preexisting(diagnostics: &mut [Diagnostic], of_base: &[Diagnostic]) {
    fn identity(diagnostic: &Diagnostic) -> (&str, Option<&str>, &str) {
        (&diagnostic.rule, diagnostic.queue.as_deref(), &diagnostic.message)
    }
    let known: HashSet<_> = of_base.iter().map(identity).collect();
    for diagnostic in diagnostics {
        diagnostic.preexisting = known.contains(&identity(diagnostic));
    }
}
