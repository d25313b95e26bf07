//! XML as a tree with byte ranges, and splices that follow the file's own style.

mod new;
mod span;
mod write;

pub(crate) use new::{NewXml, is_tag};
use roxmltree::{Document, Error, Node, ParsingOptions};
pub(crate) use span::{AttributeSpan, Span};
pub(crate) use write::{Writer, escape, escape_attribute};

use crate::{
    Diagnostic, Rule,
    limits::{MAX_BYTES, MAX_NODES, too_many_nodes},
};

pub(crate) const SYNTAX: Rule =
    Rule::error("xml-syntax", "The file is not well-formed XML, so none of it can be read.");

/// Whether the scheduler's parser takes a `<!DOCTYPE>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doctype {
    Allowed,
    Refused,
}

/// Nothing outside the text is ever read: an external entity is an error.
pub(crate) fn parse(text: &str, doctype: Doctype) -> Result<Document<'_>, Box<Diagnostic>> {
    if doctype == Doctype::Allowed {
        check_entities(text)?;
    }
    let options = ParsingOptions {
        allow_dtd: doctype == Doctype::Allowed,
        nodes_limit: MAX_NODES as u32,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text, options).map_err(|error| {
        let (message, offset) = match &error {
            Error::NodesLimitReached => return Box::new(crate::Document::TOO_LARGE.report(too_many_nodes()).at(0)),
            Error::NoRootNode => ("The file has no XML element.".to_owned(), 0),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                ("The file ends before its elements are closed.".to_owned(), text.trim_end().len())
            }
            Error::DtdDetected => (
                "The scheduler refuses a file with a `<!DOCTYPE>`. Remove it.".to_owned(),
                text.find("<!DOCTYPE").unwrap_or(0),
            ),
            other => {
                let cause = other.to_string().replace(&format!(" at {}", other.pos()), "");
                (format!("The XML is not well-formed: {cause}."), offset_of(text, other.pos()))
            }
        };
        Box::new(SYNTAX.report(message).at(offset))
    })
}

fn offset_of(text: &str, position: roxmltree::TextPos) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    line + text[line..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
}

/// Refuses entities that could outgrow the size limit, or that hold elements, which then have no place in the text.
fn check_entities(text: &str) -> Result<(), Box<Diagnostic>> {
    // roxmltree's own limit for the references inside one reference.
    const NESTED_REFERENCES: usize = 255;
    let Some(start) = text.find("<!DOCTYPE") else { return Ok(()) };
    let refusal = |message: &str| Err(Box::new(SYNTAX.report(message).at(start)));
    let (mut longest, mut fan_out) = (0, 1);
    for (at, _) in text.match_indices("<!ENTITY") {
        let declaration = &text[at + 1..];
        let Some(open) = declaration.find(['"', '\'', '<']).filter(|&open| &declaration[open..=open] != "<") else {
            continue;
        };
        let body = declaration[open + 1..].split(&declaration[open..=open]).next().unwrap_or_default();
        if body.contains('<') {
            return refusal("An entity holds elements, which Queuewright does not read. Write them out in place.");
        }
        longest = longest.max(body.len());
        if body.contains('&') {
            fan_out = NESTED_REFERENCES;
        }
    }
    if text.matches('&').count().saturating_mul(longest).saturating_mul(fan_out) > MAX_BYTES {
        return refusal("The file's entities could expand to more than Queuewright reads. Write them out in place.");
    }
    Ok(())
}

pub(crate) fn elements<'a, 'text>(parent: Node<'a, 'text>) -> impl DoubleEndedIterator<Item = Node<'a, 'text>> {
    parent.children().filter(Node::is_element)
}

/// The text before an element's first child element. A comment within it is cut out, as Hadoop does.
pub(crate) fn text_of(element: Node) -> String {
    let leading = element.children().take_while(|child| !child.is_element());
    leading.filter(Node::is_text).filter_map(|child| child.text()).collect()
}

/// The name of the outermost element, even of a text that is not well-formed.
pub(crate) fn root_name(text: &str) -> Option<&str> {
    let mut rest = text.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start().strip_prefix('<')?;
        rest = if rest.starts_with("!--") {
            rest.split_once("-->")?.1
        } else if let Some(doctype) = rest.strip_prefix("!DOCTYPE") {
            return doctype.split([' ', '\t', '\r', '\n', '[', '>']).find(|word| !word.is_empty());
        } else if rest.starts_with('?') {
            rest.split_once('>')?.1
        } else {
            return rest.split([' ', '\t', '\r', '\n', '/', '>']).next();
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &str) -> Diagnostic {
        *parse(text, Doctype::Allowed).unwrap_err()
    }

    #[test]
    fn a_syntax_error_has_its_place() {
        let text = "<a>\n  <é></b>\n</a>";
        assert_eq!(problem(text).offset, text.find("</b>"));
    }

    #[test]
    fn entities_cannot_outgrow_the_limit() {
        let text = format!("<!DOCTYPE a [<!ENTITY e '{}'>]><a>{}</a>", "x".repeat(100_000), "&e;".repeat(1000));
        assert!(problem(&text).message.contains("expand"));
    }

    #[test]
    fn an_external_entity_is_not_read() {
        assert!(problem("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]><a>&e;</a>").message.contains("entity"));
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        assert!(parse(&("<a>".repeat(100_000) + &"</a>".repeat(100_000)), Doctype::Refused).is_ok());
    }

    #[test]
    fn the_root_is_found_behind_the_prolog() {
        assert_eq!(root_name("\u{feff}<?xml version='1.0'?>\n<!-- <x> -->\n<allocations><oops"), Some("allocations"));
        assert_eq!(root_name("partitions: []"), None);
    }
}
