//! The lines and comments around a node.

use std::ops::Range;

use super::tree::{Id, Kind, View};

const BREAKS: [char; 2] = ['\r', '\n'];

/// The start of the next token.
pub(super) fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b'#') => at = line_end(text, at),
            _ => return at,
        }
    }
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(BREAKS).map_or(text.len(), |length| at + length)
}

impl<'a> View<'a> {
    pub(super) fn line_start(self, at: usize) -> usize {
        self.text[..at].rfind(['\r', '\n', '\u{feff}']).map_or(0, |before| self.text.ceil_char_boundary(before + 1))
    }

    /// Before the line break.
    pub(super) fn line_end(self, at: usize) -> usize {
        line_end(self.text, at)
    }

    pub(super) fn column(self, at: usize) -> usize {
        at - self.line_start(at)
    }

    pub(super) fn begins_line(self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\r', '\n', '\u{feff}'])
    }

    /// Whether at most a comment follows on the line.
    pub(super) fn ends_line(self, at: usize) -> bool {
        self.text[at..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| "#\r\n".contains(next))
    }

    /// The end of the line above. New lines go in, and old ones out, together with the break *before* them, so a
    /// file without a last line break needs no special care.
    pub(super) fn end_above(self, at: usize) -> usize {
        let before = &self.text[..self.line_start(at)];
        let before = before.strip_suffix('\n').unwrap_or(before);
        before.strip_suffix('\r').unwrap_or(before).len()
    }

    pub(super) fn line_above(self, at: usize) -> Option<Range<usize>> {
        let end = self.end_above(at);
        (end < self.line_start(at)).then(|| self.line_start(end)..end)
    }

    pub(super) fn line_below(self, at: usize) -> Option<Range<usize>> {
        let end = self.line_end(at);
        let start = end + if self.text[end..].starts_with("\r\n") { 2 } else { 1 };
        (start < self.text.len()).then(|| start..self.line_end(start))
    }

    pub(super) fn is_blank(self, line: &Range<usize>) -> bool {
        self.slice(line.clone()).trim().is_empty()
    }

    /// The indentation of a line that holds only a comment.
    fn comment_column(self, line: &Range<usize>) -> Option<usize> {
        let line = self.slice(line.clone());
        line.find(|character| character != ' ' && character != '\t').filter(|&column| line[column..].starts_with('#'))
    }

    /// The end of an entry's last line, counting the comments below it that are indented as its content.
    pub(super) fn tail(self, entry: Id) -> usize {
        let column = self.column(self[entry].lead);
        let mut end = self.line_end(self[entry].end);
        while let Some(line) = self.line_below(end).filter(|line| self.comment_column(line) > Some(column)) {
            end = line.end;
        }
        end
    }

    /// The start of an entry's first line, counting the comments directly above it.
    pub(super) fn head(self, entry: Id) -> usize {
        let floor = self[entry].parent.map_or(0, |parent| {
            let siblings = &self[parent].children;
            match siblings.partition_point(|&sibling| sibling < entry).checked_sub(1) {
                Some(previous) => self.tail(siblings[previous]),
                None => self[parent].slot,
            }
        });
        let mut start = self.line_start(self[entry].lead);
        let belongs = |line: &Range<usize>| line.start > floor && self.comment_column(line).is_some();
        while let Some(line) = self.line_above(start).filter(belongs) {
            start = line.start;
        }
        start
    }

    /// The comma after an entry of a flow collection.
    pub(super) fn comma(self, entry: Id) -> Option<usize> {
        Some(skip_trivia(self.text, self[entry].end)).filter(|&at| self.text[at..].starts_with(','))
    }

    /// The end of an entry, with its comma if it has one.
    pub(super) fn after_comma(self, entry: Id) -> usize {
        self.comma(entry).map_or(self[entry].end, |comma| comma + 1)
    }

    /// Whether an entry shares its lines with no other.
    pub(super) fn has_own_lines(self, entry: Id) -> bool {
        self.begins_line(self[entry].lead) && (!self.in_flow(entry) || self.ends_line(self.after_comma(entry)))
    }

    /// A list item's lines with its comments, or the item alone where it shares a line.
    pub(super) fn extent(self, item: Id) -> Range<usize> {
        if self.has_own_lines(item) { self.head(item)..self.tail(item) } else { self[item].lead..self[item].end }
    }

    /// The comments that go when a list item does: those above, in and after it, or all of a flow list that it empties.
    pub(super) fn comments(self, item: Id) -> Vec<&'a str> {
        let emptied =
            self[item].parent.map(|list| self.node(list)).filter(|list| list.flow && list.children.len() == 1);
        let extent = emptied.map_or_else(|| self.extent(item), |list| list.start..list.end);
        let scalars = self.entry_ids(item).map(|id| self.node(id)).filter(|node| matches!(node.kind, Kind::Scalar(_)));
        let mut comments = Vec::new();
        let mut from = extent.start;
        for scalar in scalars.map(|node| node.start..node.end).chain(std::iter::once(extent.end..extent.end)) {
            let gap = self.slice(from..scalar.start);
            comments.extend(gap.split(BREAKS).filter_map(|line| Some(&line[line.find('#')?..])));
            from = scalar.end;
        }
        comments
    }

    /// Lines without their first `columns` of indentation, joined by `\n`.
    pub(super) fn dedented(self, range: Range<usize>, columns: usize) -> String {
        let dedent = |line: &'a str| &line[line.bytes().take(columns).take_while(|&byte| byte == b' ').count()..];
        self.slice(range).lines().flat_map(|line| line.split('\r')).map(dedent).collect::<Vec<_>>().join("\n")
    }
}
