//! What holds for every scheduler, tried with seeded random input.
//!
//! The documents are each scheduler's sample and the files in `awkward/SCHEDULER/`, also as Windows editors save them.

use std::{fs, path::Path};

use fastrand::Rng;
use queuewright_schema::{
    Document, Edit, NewQueue, SchedulerKind, diff, edits_between,
    text::{LineChange, line_diff},
};

use crate::{
    corpus,
    random_edits::random_edit,
    support::{newest, sample},
};

/// `QUEUEWRIGHT_SEEDS=1000 cargo test` searches further.
fn seeds() -> impl Iterator<Item = Rng> {
    (0..std::env::var("QUEUEWRIGHT_SEEDS").map_or(6, |count| count.parse().unwrap())).map(Rng::with_seed)
}

fn as_saved_on_windows(document: &Document) -> Document {
    Document::parse(document.kind(), format!("\u{feff}{}", document.text().trim_end().replace('\n', "\r\n")))
}

fn clean_documents() -> Vec<Document> {
    let of_kind = |&kind: &SchedulerKind| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/schema/awkward").join(kind.as_str());
        let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()).collect();
        files.sort();
        let awkward = files.into_iter().map(move |file| Document::parse(kind, fs::read_to_string(file).unwrap()));
        awkward.chain([sample(kind)])
    };
    SchedulerKind::ALL.iter().flat_map(of_kind).collect()
}

fn documents() -> Vec<Document> {
    clean_documents().into_iter().flat_map(|document| [as_saved_on_windows(&document), document]).collect()
}

/// Makes runs of edits on each document, and shows each to `check` with the documents before and after it.
fn for_each_edit(documents: &[Document], run: usize, mut check: impl FnMut(&Document, &Edit, &Document)) {
    for mut rng in seeds() {
        for start in documents {
            let mut document = start.clone();
            for _ in 0..run {
                let edit = [random_edit(&mut rng, &document)];
                let Ok(previewed) = document.preview(&edit) else { continue };
                let edited =
                    document.apply(&edit).unwrap_or_else(|error| panic!("{error}\n{edit:?}\n{}", document.text()));
                assert!(*edited.model() == previewed, "{edit:?}\n{}", document.text());
                check(&document, &edit[0], &edited);
                document = edited;
            }
        }
    }
}

#[test]
fn queues_that_come_or_go_together_leave_the_text_that_they_would_one_by_one() {
    for mut rng in seeds() {
        // Which anchors have to be written out does depend on the order.
        for start in documents().into_iter().filter(|document| !document.text().contains(": &")) {
            let parents: Vec<_> = start.model().queues().collect();
            let add = |number| {
                let queue = NewQueue { name: format!("team-{number}"), ..NewQueue::default() };
                Edit::add(parents[rng.usize(..parents.len().min(3))], queue)
            };
            let additions: Vec<_> = (5..15).map(add).collect();
            let grown = start.apply(&additions).unwrap();
            let leaves = grown.model().queues().filter(|queue| queue.children.is_empty() && rng.u8(..3) > 0);
            let removals: Vec<_> = leaves.map(|leaf| Edit::Remove { queue: leaf.path.to_string() }).collect();
            for (before, edits) in [(&start, additions), (&grown, removals)] {
                let one_by_one = edits.chunks(1).fold(before.clone(), |document, edit| document.apply(edit).unwrap());
                assert_eq!(before.apply(&edits).unwrap().text(), one_by_one.text(), "{edits:?}");
            }
        }
    }
}

fn comments(document: &Document) -> Vec<&str> {
    let found = document.text().lines().filter_map(|line| line.split_once("# ").or_else(|| line.split_once("<!--")));
    let mut comments: Vec<_> = found.map(|(_, comment)| comment).collect();
    comments.sort_unstable();
    comments
}

#[test]
fn an_unedited_file_is_written_back_byte_for_byte() {
    for document in documents() {
        assert_eq!(document.unreadable(), None);
        let members = document.model().nodes().iter().flat_map(|node| {
            node.fields().as_object().unwrap().iter().map(move |(key, value)| Edit::set(node, key, value.clone()))
        });
        assert_eq!(document.apply(&members.collect::<Vec<_>>()).unwrap().text(), document.text());
    }
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    for document in clean_documents() {
        assert!(as_saved_on_windows(&document).model() == document.model(), "{}", document.text());
    }
}

#[test]
fn an_edit_has_the_meaning_and_problems_of_its_preview() {
    for_each_edit(&documents(), 6, |before, edit, after| {
        let (previewed, environment) = (before.preview(std::slice::from_ref(edit)).unwrap(), newest(before.kind()));
        let reread = Document::parse(after.kind(), after.text());
        let [expected, found] = [&previewed, reread.model()].map(|model| {
            let mut problems = after.scheduler().check(model, &environment);
            problems.sort_by_cached_key(|problem| (problem.node, problem.field.clone(), problem.message.clone()));
            problems
        });
        assert_eq!(expected, found, "{edit:?}\n{}", before.text());
    });
}

#[test]
fn an_edit_keeps_comments_and_line_ends() {
    for_each_edit(&documents(), 6, |before, edit, after| {
        let context = || format!("{edit:?}\n{}\n---\n{}", before.text(), after.text());
        if !matches!(edit, Edit::Remove { .. } | Edit::Unset { .. }) {
            let kept = comments(after);
            let parent_rule_goes = before.scheduler().consequences(before.model(), edit).len() > 1;
            assert!(parent_rule_goes || comments(before).iter().all(|comment| kept.contains(comment)), "{}", context());
        }
        let habits = |text: &str| (text.starts_with('\u{feff}'), text.ends_with('\n'));
        assert_eq!(habits(before.text()), habits(after.text()), "{}", context());
        if before.text().contains("\r\n") {
            assert_eq!(after.text().matches('\n').count(), after.text().matches("\r\n").count(), "{}", context());
        }
    });
}

#[test]
fn an_edit_changes_only_its_own_lines() {
    let samples: Vec<_> = SchedulerKind::ALL.iter().map(|&kind| sample(kind)).collect();
    for_each_edit(&samples, 20, |before, edit, after| {
        let lines: Vec<_> = line_diff(before.text(), after.text(), 0).into_iter().flatten().collect();
        let count = |change| lines.iter().filter(|line| line.change == change).count();
        // The one line is the value's own, or that of a list or an empty element.
        let strays = match edit {
            Edit::Set { .. } | Edit::Add { .. } => count(LineChange::Removed),
            Edit::Unset { .. } | Edit::Remove { .. } => count(LineChange::Added),
            _ => 0,
        };
        let followers = before.scheduler().consequences(before.model(), edit).len();
        assert!(strays <= 1 + followers, "{edit:?}\n{lines:#?}");
    });
}

#[test]
fn many_edits_at_once_and_a_diff_applied_to_its_base_both_reach_the_target() {
    for mut rng in seeds().take(200) {
        for base in clean_documents() {
            let mut edits = Vec::new();
            let mut target = base.clone();
            for _ in 0..5 {
                let edit = [random_edit(&mut rng, &target)];
                if let Ok(edited) = target.apply(&edit) {
                    edits.extend(edit);
                    target = edited;
                }
            }
            for edits in [edits, edits_between(base.scheduler(), base.model(), target.model())] {
                let reached = base.apply(&edits).unwrap_or_else(|error| panic!("{error}\n{edits:?}\n{}", base.text()));
                assert_eq!(diff(&reached, &target), [], "{edits:?}\n{}", base.text());
            }
        }
    }
}

#[test]
fn no_input_panics() {
    const PIECES: [&str; 28] = [
        "\n",
        "\r",
        " ",
        "\t",
        ": ",
        "- ",
        "? ",
        "[",
        "]",
        "{",
        "}",
        ",",
        "&a ",
        "*a",
        "<<: ",
        "!!int ",
        "|",
        "#",
        "'",
        "\"",
        "é",
        "\u{feff}",
        "---",
        "<",
        "/>",
        "<!--",
        "-1",
        "99999999999999999999",
    ];
    for mut rng in seeds() {
        for original in documents() {
            let mut text = original.text().to_owned();
            for _ in 0..4 {
                let start = text.floor_char_boundary(rng.usize(..text.len()));
                let end = text.floor_char_boundary(start + rng.usize(..6));
                text.replace_range(start..end, rng.choice(PIECES).unwrap());
                let document = Document::parse(original.kind(), text.as_str());
                let environment = newest(document.kind());
                assert!(document.check_reload(&original, &environment).iter().all(|problem| problem.line.is_some()));
                assert_eq!(
                    document.scheduler().shares(document.model(), &environment).len(),
                    document.model().nodes().len()
                );
                assert_eq!(diff(&original, &document).is_empty(), diff(&document, &original).is_empty());
                if document.model().queues().next().is_some() {
                    let edit = [random_edit(&mut rng, &document)];
                    if let Ok(edited) = document.apply(&edit) {
                        assert!(document.preview(&edit).unwrap() == *edited.model());
                    }
                }
            }
        }
    }
}

fn through_json(document: &Document) -> Document {
    let outline = serde_json::from_str(&serde_json::to_string(&document.outline()).unwrap()).unwrap();
    Document::outlined(document.kind(), document.text(), outline)
}

#[test]
fn a_document_from_its_outline_is_checked_and_edited_as_the_parsed_one() {
    let mut outlined = 0;
    for_each_edit(&documents(), 5, |before, edit, after| {
        let (sent, environment) = (through_json(before), newest(before.kind()));
        let paths =
            |document: &Document| document.model().nodes().iter().map(|node| node.path.clone()).collect::<Vec<_>>();
        assert!(sent.model() == before.model() && paths(&sent) == paths(before), "{}", before.text());
        assert_eq!(sent.check(&environment), before.check(&environment));
        assert_eq!(sent.apply(std::slice::from_ref(edit)).unwrap().text(), after.text());
        outlined += usize::from(before.outline().is_some());
    });
    assert!(outlined > 100, "{outlined}");
}

#[test]
fn public_files_keep_their_problems_through_an_outline() {
    for &kind in SchedulerKind::ALL {
        let Some(folder) = corpus::path(&format!("public/{kind}")) else { continue };
        let texts = folder.read_dir().unwrap().filter_map(|file| fs::read_to_string(file.unwrap().path()).ok());
        let outlined: Vec<_> =
            texts.map(|text| Document::parse(kind, text)).filter(|parsed| parsed.outline().is_some()).collect();
        assert!(!outlined.is_empty());
        for parsed in outlined {
            let sent = through_json(&parsed);
            assert!(sent.model() == parsed.model(), "{}", parsed.text());
            assert_eq!(sent.check(&newest(kind)), parsed.check(&newest(kind)));
        }
    }
}

#[test]
fn an_outline_keeps_the_problems_of_the_text_and_is_left_out_where_it_would_lose_something() {
    let with = |line: &str| {
        let text = format!("partitions:\n  - name: default\n    queues:\n      - name: root\n        {line}\n");
        Document::parse(SchedulerKind::Yunikorn, text)
    };
    let (twice, environment) = (with("name: again"), newest(SchedulerKind::Yunikorn));
    assert!(twice.outline().is_some() && twice.check(&environment)[0].line == Some(5));
    assert_eq!(through_json(&twice).check(&environment), twice.check(&environment));
    for line in ["other: 0.1", &format!("other: {}{}", "[".repeat(130), "]".repeat(130)), "]"] {
        assert_eq!(with(line).outline(), None, "{line}");
    }
}
