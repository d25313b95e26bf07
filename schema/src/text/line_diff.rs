//! The lines that differ between two texts.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

const MOST_SLID: usize = 200;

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

/// Each run of old lines that is replaced, with the run of new lines that replaces it.
pub(crate) fn replaced_lines(old: &[&str], new: &[&str]) -> Vec<[Range<usize>; 2]> {
    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    // The histogram algorithm takes quadratic time where every queue has an edit.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    // Sliding hunks to where they read best takes a pass over the text for each.
    if diff.hunks().nth(MOST_SLID).is_none() {
        diff.postprocess_lines(&input);
    }
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(|run| run.start as usize..run.end as usize)).collect()
}

/// Each run of changed lines, with `context` unchanged lines around it.
pub fn line_diff(old: &str, new: &str, context: usize) -> Vec<Vec<DiffLine>> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let line = |change, old_index: Option<usize>, new_index: Option<usize>| {
        let text = old_index.map(|index| old[index]).or(new_index.map(|index| new[index])).unwrap_or_default();
        let [old_number, new_number] = [old_index, new_index].map(|index| index.map(|index| index + 1));
        DiffLine { change, old_number, new_number, text: text.trim_end_matches(['\r', '\n']).to_owned() }
    };
    let same = |old_run: Range<usize>, new_start: usize| {
        old_run.zip(new_start..).map(|(old_index, new_index)| line(LineChange::Same, Some(old_index), Some(new_index)))
    };
    let hunk = |runs: &[[Range<usize>; 2]]| {
        let lead = context.min(runs[0][0].start);
        let (mut lines, mut next) = (Vec::new(), runs[0].clone().map(|run| run.start - lead));
        for [removed, added] in runs {
            lines.extend(same(next[0]..removed.start, next[1]));
            lines.extend(removed.clone().map(|index| line(LineChange::Removed, Some(index), None)));
            lines.extend(added.clone().map(|index| line(LineChange::Added, None, Some(index))));
            next = [removed.end, added.end];
        }
        lines.extend(same(next[0]..old.len().min(next[0] + context), next[1]));
        lines
    };
    replaced_lines(&old, &new).chunk_by(|[a, _], [b, _]| b.start - a.end <= 2 * context).map(hunk).collect()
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

    #[test]
    fn hunks_turn_the_old_text_into_the_new() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [old, new] = [(); 2].map(|()| {
                (0..rng.usize(..30)).map(|_| ["a\n", "  b\n", "\n", "    c\n"][rng.usize(..4)]).collect::<String>()
            });
            let mut lines: Vec<_> = old.lines().collect();
            let hunks = line_diff(&old, &new, rng.usize(..4));
            for line in hunks.iter().flatten() {
                // What follows an old line is still as it was.
                let old_place = line.old_number.map(|number| lines.len() + number - 1 - old.lines().count());
                match (old_place, line.new_number) {
                    (Some(place), Some(number)) => assert_eq!((place, lines[place]), (number - 1, &*line.text)),
                    (Some(place), None) => assert_eq!(lines.remove(place), line.text),
                    (None, number) => lines.insert(number.unwrap() - 1, &line.text),
                }
            }
            assert_eq!(lines, new.lines().collect::<Vec<_>>(), "{old:?}");
        }
    }
}
