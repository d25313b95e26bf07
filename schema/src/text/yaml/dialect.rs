//! What YAML 1.2 allows and go-yaml v3 does not (`scannerc.go`, `readerc.go`).

use std::ops::Range;

use super::{
    parse::SyntaxError,
    tree::{Kind, Node, Quoting, View},
};

pub(super) fn is_printable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}

/// Without a branch, so that it passes many bytes at a time; and apart, so that a browser can optimise it between calls.
#[inline(never)]
fn is_plain_ascii(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |plain, byte| plain & matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~'))
}

pub(super) fn check_characters(text: &str) -> Result<(), SyntaxError> {
    if text.as_bytes().chunks(4096).all(is_plain_ascii) {
        return Ok(());
    }
    let Some((offset, character)) = text.char_indices().find(|(_, character)| !is_printable(*character)) else {
        return Ok(());
    };
    Err(SyntaxError::new(offset, format!("the control character U+{:04X} is not allowed", u32::from(character))))
}

impl View<'_> {
    /// `end` is that of the first document.
    pub(super) fn check_dialect(self, end: usize) -> Result<(), SyntaxError> {
        let text = self.slice(0..end);
        let fault = self.yaml.nodes.iter().find_map(|node| self.fault_of(node));
        fault.or_else(|| self.stray_tab(text)).or_else(|| self.hidden_line_break(text)).map_or(Ok(()), Err)
    }

    fn fault_of(self, node: &Node) -> Option<SyntaxError> {
        let fault = |offset, message| Some(SyntaxError::new(offset, message));
        let is_word = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if let Some(anchor) =
            node.anchor.as_ref().filter(|anchor| !is_word(self.slice(anchor.span.start + 1..anchor.span.end)))
        {
            return fault(anchor.span.start, "an anchor's name can have only letters, digits, `_` and `-`");
        }
        if node.key.is_some_and(|key| self[key].end <= node.lead) {
            return fault(node.lead, "a key is missing before this colon");
        }
        let parent = self.node(node.parent?);
        let written = self.slice(node.start..node.end);
        if parent.flow
            && node.kind == Kind::Scalar(Quoting::Plain)
            && (written.starts_with(':') || written.contains('?'))
        {
            return fault(node.start, "inside brackets or braces, a value with `?` or a leading `:` needs quotes");
        }
        let after_dash = parent.kind == Kind::List && !parent.flow;
        if after_dash && self.text[node.slot..].trim_start_matches(' ').starts_with('\t') {
            return fault(node.slot, "a tab cannot follow a dash; use a space");
        }
        None
    }

    /// A tab among the white space that starts a line, even a blank line or a comment's.
    fn stray_tab(self, text: &str) -> Option<SyntaxError> {
        let mut tabs = memchr::memchr_iter(b'\t', text.as_bytes()).peekable();
        tabs.peek()?;
        let mut tokens = self
            .yaml
            .nodes
            .iter()
            .filter(|node| !node.is_block() && !node.parent.is_some_and(|id| self[id].flow))
            .peekable();
        let mut previous = None;
        let is_first_on_line = |&at: &usize| !text[..at].trim_end_matches(' ').ends_with('\t') && self.begins_line(at);
        let stray = tabs.filter(is_first_on_line).find(|&at| {
            while let Some(node) = tokens.next_if(|node| node.start <= at) {
                previous = Some(node);
            }
            !previous.is_some_and(|node| at < node.end || self.passes_white_space(node, at))
                && !self.between_comments(at)
        })?;
        Some(SyntaxError::new(stray, "a line cannot start with a tab, even an empty one; use spaces"))
    }

    /// Looking for its next line, a scalar without quotes passes tabs that stand to the right of its key or dash.
    fn passes_white_space(self, node: &Node, tab: usize) -> bool {
        matches!(node.kind, Kind::Scalar(Quoting::Plain | Quoting::Block))
            && node.start < node.end
            && self.column(tab) > self.column(node.lead)
            && self.text[..tab].trim_ascii_end().len() == node.end
    }

    /// A run of comment lines is passed as one.
    fn between_comments(self, at: usize) -> bool {
        let above = self.text[..at].trim_ascii_end().len();
        [self.line_start(above), at].iter().all(|&start| self.text[start..].trim_ascii_start().starts_with('#'))
    }

    /// These end a line for go-yaml but not in an editor, so outside quotes the text is not what it seems.
    fn hidden_line_break(self, text: &str) -> Option<SyntaxError> {
        let unusual = Some(text).filter(|text| !text.is_ascii())?;
        let mut breaks = unusual.match_indices(['\u{85}', '\u{2028}', '\u{2029}']).peekable();
        breaks.peek()?;
        let quoted =
            self.yaml.nodes.iter().filter(|node| matches!(node.kind, Kind::Scalar(Quoting::Single | Quoting::Double)));
        let quoted: Vec<Range<usize>> = quoted.map(|node| node.start..node.end).collect();
        let in_quotes = |at: usize| {
            quoted.get(quoted.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
        };
        let (offset, _) = breaks.find(|(at, _)| !in_quotes(*at))?;
        Some(SyntaxError::new(offset, "an invisible Unicode line separator stands here; remove it"))
    }
}
