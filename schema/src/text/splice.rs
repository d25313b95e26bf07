//! Replacing ranges of a text and nothing else.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }

    /// The one splice that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        let same = |(a, b): &(char, char)| a == b;
        let length = |(character, _): (char, char)| character.len_utf8();
        let start: usize = old.chars().zip(new.chars()).take_while(same).map(length).sum();
        let kept: usize = old[start..].chars().rev().zip(new[start..].chars().rev()).take_while(same).map(length).sum();
        Self::replace(start..old.len() - kept, &new[start..new.len() - kept])
    }
}

/// Insertions at one place keep their order. None if the ranges overlap or do not fit the text.
pub fn apply_splices(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut result = String::with_capacity(text.len() + splices.iter().map(|splice| splice.text.len()).sum::<usize>());
    let mut copied = 0;
    for splice in splices {
        result.push_str(text.get(copied..splice.range.start)?);
        result.push_str(&splice.text);
        copied = splice.range.end;
    }
    result.push_str(text.get(copied..)?);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splices_apply_in_text_order() {
        let splices =
            vec![Splice::delete(2..4), Splice::insert(2, "x"), Splice::insert(2, "y"), Splice::replace(0..1, "A")];
        assert_eq!(apply_splices("abcde", splices).as_deref(), Some("Abxye"));
    }

    #[test]
    fn overlapping_splices_are_refused() {
        assert_eq!(apply_splices("abcde", vec![Splice::delete(0..3), Splice::delete(2..4)]), None);
    }
}
