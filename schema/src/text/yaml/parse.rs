//! Builds the span tree from the events of granit-parser, which no other module sees.
//!
//! Events do not say where dashes, colons, anchors and tags stand, so a cursor finds them in the gaps between events.

use std::{collections::HashMap, ops::Range};

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle};

use super::{
    dialect::check_characters,
    lines::skip_trivia,
    tree::{Anchor, Id, Kind, Node, Quoting, Tag, View, Yaml},
};
use crate::limits::{MAX_NODES, MAX_QUEUES, too_many_nodes, too_many_queues};

#[derive(Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    /// The text may be good YAML, but is more than is read. The message is then a whole sentence.
    pub too_large: bool,
}

impl SyntaxError {
    pub(super) fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), too_large: false }
    }

    fn too_large(offset: usize, message: impl Into<String>) -> Self {
        Self { too_large: true, ..Self::new(offset, message) }
    }
}

/// Reads the first document. No input makes it recurse.
pub fn parse(text: &str) -> Result<Yaml, SyntaxError> {
    check_characters(text)?;
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let shift = text.len() - body.len();
    let options = granit_parser::options! {
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
    };
    let mut events = Parser::new_from_str_with_options(body, options).map(|result| {
        let (event, span) = result?;
        let range = span.byte_range().unwrap_or_default();
        Ok((event, range.start + shift..range.end + shift))
    });
    // Nearly every node is a key, its value, or an item that holds several of both.
    let nodes = Vec::with_capacity((memchr::memchr_iter(b':', text.as_bytes()).count() * 9 / 4).min(MAX_NODES / 4));
    let mut builder = Builder { text, cursor: shift, nodes, ..Builder::default() };
    for result in events.by_ref() {
        let (event, span) = result.map_err(|error| syntax_error(&error, shift))?;
        if matches!(event, Event::DocumentEnd { .. }) {
            break;
        }
        builder.take(event, span)?;
    }
    // go-yaml scans the first two tokens of the next document, and no more.
    let starts_content = |(event, span): &(Event<'_>, Range<usize>)| event.is_node() && !span.is_empty();
    let mut next_document = None;
    for result in events.filter(|result| result.as_ref().map_or(true, starts_content)).take(2) {
        next_document.get_or_insert(match result {
            Ok((_, span)) => span.start,
            Err(error) if is_bad_token(error.kind()) => return Err(syntax_error(&error, shift)),
            Err(error) => syntax_error(&error, shift).offset,
        });
    }
    let yaml = Yaml { nodes: builder.nodes, next_document, ..Yaml::default() };
    View::new(text, &yaml).check_dialect(next_document.unwrap_or(text.len()))?;
    Ok(yaml)
}

fn is_bad_token(kind: &ErrorKind) -> bool {
    use ErrorKind::*;
    matches!(
        kind,
        UnexpectedCharacter { .. }
            | TabNotAllowed
            | TabInBlockIndentation
            | UnclosedQuotedScalar
            | UnknownQuotedScalarEscape
            | MappingValueNotAllowed
            | InvalidColonPlacement
            | BlockSequenceEntryNotAllowed
    )
}

fn syntax_error(error: &ScanError, shift: usize) -> SyntaxError {
    let offset = error.marker().byte_offset().unwrap_or(0) + shift;
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => SyntaxError::too_large(offset, "The file is nested too deep to be read."),
        _ => SyntaxError::new(offset, error.info()),
    }
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    /// The end of the last token.
    cursor: usize,
    /// Where the last search for a token ended, so that indentation is passed only once.
    ahead: usize,
    nodes: Vec<Node>,
    /// The collections being read, each with the key that awaits its value.
    open: Vec<(Id, Option<Id>)>,
    anchors: HashMap<usize, Id>,
    /// The items so far of all lists named `queues`.
    queues: usize,
}

impl Builder<'_> {
    // A browser optimises a function only between calls, and the loop around this one runs once.
    #[inline(never)]
    fn take(&mut self, event: Event<'_>, span: Range<usize>) -> Result<(), SyntaxError> {
        if event.is_node() {
            self.count(span.start)?;
        }
        match event {
            Event::DocumentStart { version: Some(version), .. } if (version.major, version.minor) != (1, 1) => {
                return Err(SyntaxError::new(0, "only `%YAML 1.1` is accepted as a version directive"));
            }
            Event::DocumentStart { explicit: true, .. } => self.cursor = span.end,
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let quoting = match style {
                    ScalarStyle::Plain { .. } => Quoting::Plain,
                    ScalarStyle::SingleQuoted { .. } => Quoting::Single,
                    ScalarStyle::DoubleQuoted { .. } => Quoting::Double,
                    _ => Quoting::Block,
                };
                let id = self.begin(Kind::Scalar(quoting), anchor_id, tag.as_deref());
                self.scalar(id, quoting, &value, span);
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                let id = self.begin(Kind::List, anchor_id, tag.as_deref());
                self.open(id, style, &span);
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                let id = self.begin(Kind::Map, anchor_id, tag.as_deref());
                self.open(id, style, &span);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(),
            _ => {}
        }
        Ok(())
    }

    /// Gives up early on a file that would take seconds and gigabytes to read, only to be refused.
    fn count(&mut self, offset: usize) -> Result<(), SyntaxError> {
        let list = self.open.last().map(|&(id, _)| &self.nodes[id]).filter(|holder| holder.kind == Kind::List);
        let key = list.and_then(|list| list.key).map(|key| &self.nodes[key]);
        self.queues += usize::from(
            key.is_some_and(|key| key.value.as_deref().unwrap_or(&self.text[key.start..key.end]) == "queues"),
        );
        // With room for the roots, which do not count. The exact number is checked on the model.
        if self.queues > MAX_QUEUES + MAX_QUEUES / 10 {
            return Err(SyntaxError::too_large(0, too_many_queues()));
        }
        if self.nodes.len() >= MAX_NODES {
            return Err(SyntaxError::too_large(offset, too_many_nodes()));
        }
        Ok(())
    }

    /// Passes what stands before a node's content, and adds the node to its collection.
    fn begin(&mut self, kind: Kind, anchor_id: usize, tag: Option<&granit_parser::Tag>) -> Id {
        let id = self.nodes.len();
        let (parent, key) = self.open.last().map_or((None, None), |&(parent, key)| (Some(parent), key));
        let lead = self.pass_indicator(parent, key);
        let slot = self.cursor;
        let outer = self.next_token();
        let (mut anchor_span, mut tag_span) = (None, None);
        for _ in 0..usize::from(anchor_id != 0) + usize::from(tag.is_some()) {
            let span = self.pass_property();
            let is_anchor = self.text[span.start..].starts_with('&');
            *if is_anchor { &mut anchor_span } else { &mut tag_span } = Some(span);
        }
        if anchor_id != 0 {
            self.anchors.insert(anchor_id, id);
        }
        if let Some((parent, awaiting)) = self.open.last_mut() {
            if self.nodes[*parent].kind == Kind::Map && awaiting.take().is_none() {
                *awaiting = Some(id);
            } else {
                self.nodes[*parent].children.push(id);
            }
        }
        self.nodes.push(Node {
            kind,
            children: Vec::new(),
            key,
            lead,
            slot,
            outer,
            start: self.cursor,
            end: self.cursor,
            parent,
            last: id,
            flow: false,
            value: None,
            tag: tag.map(|tag| {
                Box::new(Tag { span: tag_span.unwrap_or_default(), name: [tag.handle(), tag.suffix()].concat() })
            }),
            anchor: anchor_span.map(|span| Box::new(Anchor { span, aliases: Vec::new() })),
        });
        id
    }

    /// Passes a comma, dash, question mark or colon. Gives the start of the entry.
    fn pass_indicator(&mut self, parent: Option<Id>, key: Option<Id>) -> usize {
        if let Some(key) = key {
            self.pass(b':');
            return self.nodes[key].lead;
        }
        let holder = parent.map(|parent| (self.nodes[parent].kind, self.nodes[parent].flow));
        if holder.is_some_and(|(_, flow)| flow) {
            self.pass(b',');
        }
        let lead = self.next_token();
        let stands_alone = self.text.as_bytes().get(lead + 1).is_none_or(u8::is_ascii_whitespace);
        match holder {
            Some((Kind::List, false)) => self.pass(b'-'),
            Some((Kind::Map, _)) if stands_alone => self.pass(b'?'),
            _ => {}
        }
        lead
    }

    fn next_token(&mut self) -> usize {
        self.ahead = skip_trivia(self.text, self.cursor.max(self.ahead));
        self.ahead
    }

    fn pass(&mut self, token: u8) {
        let at = self.next_token();
        if self.text.as_bytes().get(at) == Some(&token) {
            self.cursor = at + 1;
        }
    }

    /// Passes an anchor or a tag.
    fn pass_property(&mut self) -> Range<usize> {
        let start = self.next_token();
        let rest = &self.text[start..];
        let length = match rest.starts_with("!<") {
            true => rest.find('>').map(|close| close + 1),
            false => rest.find([' ', '\t', '\r', '\n', ',', '[', ']', '{', '}']),
        };
        self.cursor = start + length.unwrap_or(rest.len());
        start..self.cursor
    }

    fn scalar(&mut self, id: Id, quoting: Quoting, value: &str, span: Range<usize>) {
        let written = self.text.get(span.clone()).unwrap_or_default();
        // A value that is left out comes as `~`, with the span of some token near it.
        let is_absent = value.is_empty() || (value == "~" && written != "~");
        let start = self.next_token();
        let node = &mut self.nodes[id];
        if quoting == Quoting::Plain && is_absent {
            node.outer = node.outer.min(node.start);
            return;
        }
        // A block scalar's span leaves out its header and takes in the blank lines after it.
        node.start = start;
        let through_span = self.text.get(node.start..span.end).unwrap_or_default();
        node.end = node.start + through_span.trim_end_matches([' ', '\t', '\r', '\n']).len();
        node.value = (self.text[node.start..node.end] != *value).then(|| value.into());
        self.cursor = node.end;
    }

    fn alias(&mut self, anchor_id: usize, span: Range<usize>) -> Result<(), SyntaxError> {
        let finished = |target: &Id| self.open.iter().all(|(open, _)| open != target);
        let target = self.anchors.get(&anchor_id).copied().filter(finished);
        let target = target.ok_or_else(|| SyntaxError::new(span.start, "this alias stands inside its own anchor"))?;
        let id = self.begin(Kind::Alias(target), 0, None);
        (self.nodes[id].start, self.nodes[id].end, self.cursor) = (span.start, span.end, span.end);
        if let Some(anchor) = &mut self.nodes[target].anchor {
            anchor.aliases.push(id);
        }
        Ok(())
    }

    fn open(&mut self, id: Id, style: StructureStyle, span: &Range<usize>) {
        let start = self.next_token();
        let node = &mut self.nodes[id];
        node.flow = style == StructureStyle::Flow;
        node.start = start;
        node.end = node.start;
        // The pair in `[key: value]` is a map without brackets.
        if node.flow && !span.is_empty() && self.text[node.start..].starts_with(['[', '{']) {
            node.end += 1;
            self.cursor = node.end;
        }
        self.open.push((id, None));
    }

    fn close(&mut self) {
        let Some((id, _)) = self.open.pop() else { return };
        if self.nodes[id].end > self.nodes[id].start {
            self.pass(b',');
            self.pass(if self.nodes[id].kind == Kind::List { b']' } else { b'}' });
        }
        self.nodes[id].end = self.cursor.max(self.nodes[id].start);
        self.nodes[id].last = self.nodes.len() - 1;
    }
}
