//! Telling a file that is not meant to stand alone from one that is wrong.

use std::collections::HashSet;

use super::Form;
use crate::{Diagnostic, Document, Rule, SchedulerKind, limits::MAX_BYTES, text::LineIndex};

pub(super) const OVERLAY: Rule = Rule::error(
    "partial-overlay",
    "The file sets some keys over defaults that are kept elsewhere, and has no queue tree of its own. Check the file \
     that results.",
);
const TEMPLATE: Rule = Rule::error(
    "template",
    "The file has placeholders such as `{{ name }}` or `${NAME}`, which the scheduler would refuse. Check the file that \
     is rendered from it.",
);
pub(super) const NOT_FOUND: Rule = Rule::error(
    "no-queue-file",
    "A wrapper holds several queue files or only a compressed one, or its JSON cannot be read.",
);
const STACK: Rule = Rule::warning(
    "stack-definition",
    "The file is an Ambari stack definition: the defaults for new clusters, not what any cluster runs.",
);
pub const RULES: &[&Rule] = &[&OVERLAY, &TEMPLATE, &NOT_FOUND, &STACK];

/// Only a file that the scheduler would refuse is named, so that its verdict stays the same.
pub(super) fn name(form: Form, document: &Document, problems: &[Diagnostic]) -> Option<Diagnostic> {
    let faulty: HashSet<u32> =
        problems.iter().filter(|problem| problem.blocks()).map(|problem| problem.line.unwrap_or(1)).collect();
    if faulty.is_empty() || document.text().len() > MAX_BYTES {
        return None;
    }
    if let Some((at, placeholder)) = first_placeholder(document, &faulty) {
        let message =
            format!("This is a template, with placeholders such as `{placeholder}`. Render it, and use the result.");
        return Some(TEMPLATE.report(message).at(at));
    }
    let [settings, root] = document.model().nodes() else { return None };
    let keys: usize = [settings, root].iter().filter_map(|node| Some(node.fields().as_object()?.len())).sum();
    (keys > 0 && problems.iter().any(|problem| problem.rule == "no-queues")).then(|| {
        let holder = if form == Form::Bare { "it".to_owned() } else { format!("{} that", form.title()) };
        let message = format!(
            "This is a partial overlay: {holder} sets {} but no `yarn.scheduler.capacity.root.queues`. Use the \
             complete file, or name the root's queues.",
            crate::count(keys, "key")
        );
        OVERLAY.on(root, message).at(0)
    })
}

pub(super) fn stack_definition(document: &Document) -> Option<Diagnostic> {
    let text = (document.kind() == SchedulerKind::Capacity).then(|| document.text())?;
    let at = memchr::memmem::find(text.as_bytes(), b"<on-ambari-upgrade")?;
    let mut problem = STACK
        .report("This is an Ambari stack definition: a template for new clusters, not what any cluster runs.")
        .at(at);
    document.place(std::slice::from_mut(&mut problem));
    Some(problem)
}

/// The first placeholder on a line with an error; or, in a text without a tree, on any line but a comment.
fn first_placeholder<'a>(document: &'a Document, faulty: &HashSet<u32>) -> Option<(usize, &'a str)> {
    const LONGEST: usize = 200;
    let (text, is_unreadable) = (document.text(), document.unreadable().is_some());
    let lines = LineIndex::new(text);
    let first_of = |(open, close): (&str, &str)| {
        text.match_indices(open).find_map(|(at, _)| {
            let near = &text[at..text.floor_char_boundary(at + LONGEST)];
            let placeholder = &near[..near.lines().next()?.find(close)? + close.len()];
            let before = text[text.floor_char_boundary(at.saturating_sub(LONGEST))..at].rsplit('\n').next()?;
            let is_comment = before.trim_start().starts_with('#') || before.contains(" #") || before.contains("<!--");
            // Hadoop expands `${name}` itself, so that is no placeholder if the file defines it.
            let is_defined = || open == "${" && text.contains(&format!(">{}<", &placeholder[2..placeholder.len() - 1]));
            let counts = !is_comment && ((is_unreadable && open != "${") || faulty.contains(&lines.position(at).0));
            (counts && !is_defined()).then_some((at, placeholder))
        })
    };
    [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("${", "}")].into_iter().filter_map(first_of).min()
}
