//! Where an element and its parts lie in the text.

use std::ops::Range;

use roxmltree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    /// The start of the comments that stand directly above the element, or else of the element.
    pub lead: usize,
    pub start: usize,
    /// Just after the start tag.
    pub opened: usize,
    /// The start of the end tag. For `<a/>` it is `end`, as is `opened`.
    pub closing: usize,
    pub end: usize,
    /// The end of a comment that follows on the same line, or else of the element.
    pub tail: usize,
}

impl Span {
    pub(crate) fn of(element: Node) -> Self {
        let text = element.document().input_text();
        let Range { start, end } = element.range();
        let after_attributes = element.attributes().next_back().map_or(start, |attribute| attribute.range().end);
        let opened = text[after_attributes..end].find('>').map_or(end, |at| after_attributes + at + 1);
        let closing = if opened == end { end } else { text[..end].rfind('<').unwrap_or(end) };

        let mut lead = start;
        for comment in element.prev_siblings().skip(1).filter(|node| !node.is_text()).take_while(Node::is_comment) {
            let Range { start, end } = comment.range();
            // An element that is commented out says nothing about the next one.
            let is_prose = !text[start + 1..end].contains('<');
            let gap = &text[end..lead];
            if !is_prose || !starts_line(text, start) || !gap.trim().is_empty() || gap.matches('\n').count() > 1 {
                break;
            }
            lead = start;
        }
        let next = element.next_siblings().skip(1).find(|node| !node.is_text());
        let remark = next.filter(Node::is_comment).map(|comment| comment.range());
        let remark = remark.filter(|comment| text[end..comment.start].trim_matches([' ', '\t']).is_empty());
        Self { lead, start, opened, closing, end, tail: remark.map_or(end, |comment| comment.end) }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The element with its comments.
    pub(crate) fn block(self) -> Range<usize> {
        self.lead..self.tail
    }

    pub(crate) fn content(self) -> Range<usize> {
        self.opened..self.closing
    }

    pub(crate) fn is_self_closing(self) -> bool {
        self.opened == self.end
    }
}

pub(super) fn starts_line(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches([' ', '\t']).ends_with('\n')
}

#[derive(Clone, Debug)]
pub(crate) struct AttributeSpan {
    pub range: Range<usize>,
    /// Between the quotes.
    pub value: Range<usize>,
}

impl AttributeSpan {
    pub(crate) fn of(element: Node, name: &str) -> Option<Self> {
        let attribute = element.attributes().find(|attribute| attribute.name() == name)?;
        Some(Self { range: attribute.range(), value: attribute.range_value() })
    }
}
