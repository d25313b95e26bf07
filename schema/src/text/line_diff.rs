//! The lines that differ between two texts.

use similar::{Algorithm, ChangeTag, TextDiff};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineChange {
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub change: LineChange,
    /// Counted from 1.
    pub old_number: Option<usize>,
    pub new_number: Option<usize>,
    /// Without its line ending.
    pub text: String,
}

/// Each run of changed lines, with `context` unchanged lines around it.
pub fn line_diff(old: &str, new: &str, context: usize) -> Vec<Vec<DiffLine>> {
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(old, new);
    let hunk = |operations: Vec<similar::DiffOp>| {
        let changes = operations.iter().flat_map(|operation| diff.iter_changes(operation));
        changes
            .map(|line| DiffLine {
                change: match line.tag() {
                    ChangeTag::Equal => LineChange::Same,
                    ChangeTag::Delete => LineChange::Removed,
                    ChangeTag::Insert => LineChange::Added,
                },
                old_number: line.old_index().map(|index| index + 1),
                new_number: line.new_index().map(|index| index + 1),
                text: line.value().trim_end_matches(['\r', '\n']).to_owned(),
            })
            .collect()
    };
    diff.grouped_ops(context).into_iter().map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_has_numbered_lines_and_context() {
        let hunks = line_diff("a\nb\nc\nd\n", "a\nb\nc\nD\n", 1);
        let lines: Vec<_> =
            hunks[0].iter().map(|line| (line.change, line.old_number, line.new_number, &*line.text)).collect();
        let expected = [
            (LineChange::Same, Some(3), Some(3), "c"),
            (LineChange::Removed, Some(4), None, "d"),
            (LineChange::Added, None, Some(4), "D"),
        ];
        assert_eq!((hunks.len(), &lines[..]), (1, &expected[..]));
    }
}
