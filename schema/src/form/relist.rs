//! Rewriting a list inside a text so that the items that stay, and the spacing between them, keep their bytes.

use std::ops::Range;

use crate::text::line_ending;

/// The items of a text, each with what it was read as.
pub(crate) struct Listing<'a, T> {
    text: &'a str,
    /// Where the first item goes if there is none.
    start: usize,
    spans: Vec<Range<usize>>,
    pub items: Vec<T>,
}

impl<'a, T: PartialEq> Listing<'a, T> {
    /// Cuts `within` at each `separator`. Blank pieces are no items. None if `read` refuses one.
    pub(crate) fn read(
        text: &'a str,
        within: Range<usize>,
        mut separator: impl FnMut(char) -> bool,
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<Self> {
        let mut listing = Self { text, start: within.start, spans: Vec::new(), items: Vec::new() };
        let cuts = text[within.clone()].char_indices().filter(|(_, letter)| separator(*letter));
        let mut start = within.start;
        for (end, width) in cuts.map(|(at, letter)| (within.start + at, letter.len_utf8())).chain([(within.end, 0)]) {
            let (piece, item) = (&text[start..end], text[start..end].trim());
            if !item.is_empty() {
                let at = end - piece.trim_start().len();
                listing.spans.push(at..at + item.len());
                listing.items.push(read(item)?);
            }
            start = end + width;
        }
        Some(listing)
    }

    /// The text with these items. `write` also gets the text of the item that had the place, or else of the last.
    pub(crate) fn rewrite(&self, items: &[T], separator: &str, write: impl Fn(&T, Option<&str>) -> String) -> String {
        let (text, spans) = (self.text, &self.spans);
        let mut result = text[..spans.first().map_or(self.start, |span| span.start)].to_owned();
        // An only item that has its own line shows that the next ones should too.
        let own_line = result.rfind('\n').filter(|&at| spans.len() == 1 && result[at..].trim().is_empty());
        let on_next_line = own_line.map(|at| [separator.trim_end(), line_ending(text), &result[at + 1..]].concat());
        let separator = on_next_line.as_deref().filter(|_| !separator.trim().is_empty()).unwrap_or(separator);
        for (index, item) in items.iter().enumerate() {
            let nearest = index.min(spans.len().saturating_sub(1));
            if index > 0 {
                result += if nearest > 0 { &text[spans[nearest - 1].end..spans[nearest].start] } else { separator };
            }
            // One edit adds, removes or moves one item, which shifts the others by one place at most.
            let same =
                [index, index + 1, index.wrapping_sub(1)].into_iter().find(|&at| self.items.get(at) == Some(item));
            match same {
                Some(at) => result += &text[spans[at].clone()],
                None => result += &write(item, spans.get(nearest).map(|span| &text[span.clone()])),
            }
        }
        result + &text[spans.last().map_or(self.start, |span| span.end)..]
    }
}
