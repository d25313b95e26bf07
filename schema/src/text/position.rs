//! Lines and columns.

/// Finds the line and column of a byte.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_mark = text.len() - text.trim_start_matches('\u{feff}').len();
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"));
        let starts = std::iter::once(after_mark).chain(ends.map(|at| at + 1)).collect();
        Self { text, starts }
    }

    /// Both count from 1; the column counts characters.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset).max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.text[self.starts[line - 1]..offset].chars().count() + 1;
        (line as u32, column as u32)
    }
}

/// The line ending for new lines: that of the text's first line.
pub fn line_ending(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_a_byte_order_mark() {
        let text = "\u{feff}a: é!\r\nb";
        let index = LineIndex::new(text);
        assert_eq!(index.position(0), (1, 1));
        assert_eq!(index.position(text.find('!').unwrap()), (1, 5));
        assert_eq!(index.position(text.find('b').unwrap()), (2, 1));
        assert_eq!(index.position(usize::MAX), (2, 2));
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        assert_eq!((LineIndex::new("a\rb").position(2), line_ending("a\rb")), ((2, 1), "\r"));
    }
}
