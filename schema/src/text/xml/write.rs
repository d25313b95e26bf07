//! Splices that copy the file's indentation, blank lines and line ends, and keep its comments.

use std::ops::Range;

use super::{AttributeSpan, Span, span::starts_line};
use crate::text::{Splice, line_ending};

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Gathers the splices of one pass over the text.
pub(crate) struct Writer<'a> {
    pub text: &'a str,
    pub newline: &'static str,
    /// One level of indentation.
    pub step: &'a str,
    splices: Vec<Splice>,
    removals: Vec<Range<usize>>,
}

impl<'a> Writer<'a> {
    /// `root` is the outermost element, whose first indented child shows the file's step.
    pub(crate) fn new(text: &'a str, root: Span) -> Self {
        let lines = text[root.content()].lines().skip(1).take(200);
        let tags = lines.filter(|line| line.trim_start().starts_with('<') && !line.trim_start().starts_with("<!"));
        let step = tags.map(leading_space).find(|indent| !indent.is_empty()).unwrap_or("  ");
        Self { text, newline: line_ending(text), step, splices: Vec::new(), removals: Vec::new() }
    }

    pub(crate) fn finish(mut self) -> Vec<Splice> {
        self.removals.sort_by_key(|range| range.start);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for range in &self.removals {
            match runs.last_mut() {
                Some(run) if range.start <= run.end || self.text[run.end..range.start].trim().is_empty() => {
                    run.end = run.end.max(range.end);
                }
                _ => runs.push(range.clone()),
            }
        }
        let deletions: Vec<_> = runs.into_iter().map(|run| Splice::delete(self.with_its_space(run))).collect();
        self.splices.extend(deletions);
        self.splices
    }

    /// Takes the space before a range along, but leaves a blank line that still has something to set apart.
    fn with_its_space(&self, range: Range<usize>) -> Range<usize> {
        let before = self.space_before(range.start);
        let next = self.text[range.end..].trim_start_matches(SPACE);
        let after = &self.text[range.end..self.text.len() - next.len()];
        let line_ends = |space: &str| space.matches('\n').count();
        let taken = match before.rfind(self.newline) {
            _ if line_ends(after) >= line_ends(before) => before.len(),
            _ if line_ends(after) == 0 => 0,
            Some(last) if !next.starts_with("</") => before.len() - last,
            _ => before.len(),
        };
        range.start - taken..range.end
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        self.removals.push(range);
    }

    pub(crate) fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push(Splice::replace(range, text));
    }

    pub(crate) fn space_before(&self, at: usize) -> &'a str {
        &self.text[self.text[..at].trim_end_matches(SPACE).len()..at]
    }

    /// The indentation of the line on which an element starts.
    pub(crate) fn indent_of(&self, element: Span) -> &'a str {
        leading_space(&self.text[self.text[..element.start].rfind('\n').map_or(0, |at| at + 1)..])
    }

    pub(crate) fn escape(&self, value: &str) -> String {
        escape(value).replace('\n', self.newline)
    }

    /// Replaces an element's text. Comments within it stay, as does a CDATA section.
    pub(crate) fn set_text(&mut self, element: Span, value: &str) {
        if element.is_self_closing() {
            return self.open_up(element, &self.escape(value));
        }
        let old = &self.text[element.content()];
        let new = if old.contains("<![CDATA[") && !value.contains("]]>") && !value.contains('\r') {
            format!("<![CDATA[{}]]>", value.replace('\n', self.newline))
        } else {
            let comments = old.split("<!--").skip(1).filter_map(|rest| Some(rest.split_once("-->")?.0));
            comments.fold(self.escape(value), |text, comment| text + "<!--" + comment + "-->")
        };
        let (Splice { range, text }, start) = (Splice::between(old, &new), element.opened);
        self.replace(start + range.start..start + range.end, text);
    }

    /// Turns `<a/>` into `<a>content</a>`.
    fn open_up(&mut self, element: Span, content: &str) {
        let tag = self.text[element.start + 1..].split([' ', '\t', '\r', '\n', '/']).next().unwrap_or_default();
        self.replace(self.end_of_attributes(element)..element.end, format!(">{content}</{tag}>"));
    }

    fn end_of_attributes(&self, element: Span) -> usize {
        let bracket = element.opened - if element.is_self_closing() { 2 } else { 1 };
        bracket - self.space_before(bracket).len()
    }

    /// Adds, changes or removes an attribute.
    pub(crate) fn set_attribute(&mut self, element: Span, name: &str, old: Option<&AttributeSpan>, new: Option<&str>) {
        match (old, new) {
            (Some(old), Some(new)) => self.replace(old.value.clone(), escape_attribute(new)),
            (Some(old), None) => {
                self.replace(old.range.start - self.space_before(old.range.start).len()..old.range.end, "");
            }
            (None, Some(new)) => {
                let end = self.end_of_attributes(element);
                let quote = if self.text[..end].ends_with('\'') { '\'' } else { '"' };
                self.replace(end..end, format!(" {name}={quote}{}{quote}", escape_attribute(new)));
            }
            (None, None) => {}
        }
    }

    /// Adds elements after a sibling, spaced as that one is. `render` gets their indentation.
    pub(crate) fn insert_after(&mut self, sibling: Span, render: impl FnOnce(&Self, &str) -> Vec<String>) {
        let space = self.space_before(sibling.lead);
        let text: String = render(self, self.indent_of(sibling)).iter().flat_map(|new| [space, new]).collect();
        self.replace(sibling.tail..sibling.tail, text);
    }

    /// Adds elements before all of a container's children, of which `first` is the first.
    pub(crate) fn insert_first(
        &mut self,
        container: Span,
        first: Option<Span>,
        render: impl FnOnce(&Self, &str) -> Vec<String>,
    ) {
        let outer = self.indent_of(container);
        let own_line = first.filter(|first| starts_line(self.text, first.start));
        let indent = own_line.map_or_else(|| format!("{outer}{}", self.step), |first| self.indent_of(first).to_owned());
        let lines: String = render(self, &indent).iter().flat_map(|new| [self.newline, &indent, new]).collect();
        if lines.is_empty() {
            return;
        }
        let last_line = format!("{}{outer}", self.newline);
        if container.is_self_closing() {
            return self.open_up(container, &(lines + &last_line));
        }
        let next = first.map_or(container.closing, |first| first.lead);
        let at = next - self.space_before(next).len();
        let closes_on_its_line = first.is_some() || starts_line(self.text, container.closing);
        self.replace(at..at, if closes_on_its_line { lines } else { lines + &last_line });
    }

    /// Adds elements after `sibling`, or into a container that has no child.
    pub(crate) fn append(
        &mut self,
        container: Span,
        sibling: Option<Span>,
        render: impl FnOnce(&Self, &str) -> Vec<String>,
    ) {
        match sibling {
            Some(sibling) => self.insert_after(sibling, render),
            None => self.insert_first(container, None, render),
        }
    }

    /// An element with its comments, for a place with another indentation. Lines within a value stay as they are.
    pub(crate) fn relocated(&self, element: Span, indent: &str) -> String {
        let old = self.indent_of(element);
        let mut moved = String::new();
        for line in self.text[element.block()].split_inclusive('\n') {
            let between_tags = moved.trim_end().ends_with('>') && line.trim_start().starts_with('<');
            match line.strip_prefix(old).filter(|_| between_tags) {
                Some(rest) => moved.extend([indent, rest]),
                None => moved.push_str(line),
            }
        }
        moved
    }

    /// `<tag attributes>` around children that are indented one step more than `indent`.
    pub(crate) fn container(&self, tag: &str, attributes: &str, children: &[String], indent: &str) -> String {
        if children.is_empty() {
            return format!("<{tag}{attributes}/>");
        }
        let lines: String = children.iter().flat_map(|child| [self.newline, indent, self.step, child]).collect();
        format!("<{tag}{attributes}>{lines}{}{indent}</{tag}>", self.newline)
    }
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(crate) fn escape(value: &str) -> String {
    value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\r', "&#13;")
}

pub(crate) fn escape_attribute(value: &str) -> String {
    escape(value).replace('"', "&quot;").replace('\'', "&apos;").replace('\n', "&#10;").replace('\t', "&#9;")
}
