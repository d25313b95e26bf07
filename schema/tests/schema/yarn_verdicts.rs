//! Verdicts, shares and transitions against those of real ResourceManagers.

use std::collections::BTreeMap;

use queuewright_schema::{
    Diagnostic, Document, SchedulerKind, Severity,
    resources::{MEMORY, VCORE},
};
use serde_json::Value;

use crate::{
    corpus::{assert_none, cases, path},
    support::{assert_fixes_work, newest, version},
};

fn document(kind: SchedulerKind, case: &Value, key: &str) -> Document {
    Document::parse(kind, case[key].as_str().unwrap())
}

fn disagreement(case: &Value, version: &str, accepted: &Value, problems: &[Diagnostic]) -> Option<String> {
    let error = problems.iter().find(|problem| problem.severity == Severity::Error);
    (error.is_none() != accepted.as_bool().unwrap())
        .then(|| format!("case {} on {version}: it said {}, we say {error:?}", case["id"], case["reason"][version]))
}

fn wrong_shares(document: &Document, case: &Value, line: &str) -> Option<String> {
    let expected: BTreeMap<String, [i64; 4]> = serde_json::from_value(case["shares"].get(line)?.clone()).unwrap();
    let shares = document.scheduler().running_shares(document.model(), &version(line));
    let found: BTreeMap<_, _> = shares
        .into_iter()
        .map(|(path, share)| {
            let numbers =
                [share.guaranteed, share.max].map(|side| [side[MEMORY] >> 20, side.get(VCORE).unwrap_or(&0) / 1000]);
            (path, numbers.concat())
        })
        .collect();
    let tolerance = case["tolerance"].as_i64().unwrap_or(0);
    let close = expected.values().flatten().zip(found.values().flatten()).all(|(a, b)| (a - b).abs() <= tolerance);
    (!close || !expected.keys().eq(found.keys()))
        .then(|| format!("case {} on {line}:\n{expected:?}\n{found:?}", case["id"]))
}

fn assert_verdicts(kind: SchedulerKind) {
    let mut disagreements = Vec::new();
    for case in cases(&format!("{kind}-verdicts")) {
        let document = document(kind, &case, "text");
        assert_eq!(SchedulerKind::detect(document.text()), Some(kind));
        for (line, loads) in case["loads"].as_object().unwrap() {
            disagreements.extend(disagreement(&case, line, loads, &document.check(&version(line))));
            disagreements.extend(wrong_shares(&document, &case, line));
        }
    }
    assert_none(&disagreements);
}

#[test]
fn capacity_verdicts_and_shares_are_the_real_ones() {
    assert_verdicts(SchedulerKind::Capacity);
}

#[test]
fn fair_verdicts_and_shares_are_the_real_ones() {
    assert_verdicts(SchedulerKind::Fair);
}

#[test]
fn capacity_transitions_are_the_real_ones() {
    let mut disagreements = Vec::new();
    for case in cases("capacity-transitions") {
        let [base, target] = ["base", "text"].map(|key| document(SchedulerKind::Capacity, &case, key));
        for (line, refreshes) in case["refreshes"].as_object().unwrap() {
            disagreements.extend(disagreement(&case, line, refreshes, &target.check_reload(&base, &version(line))));
        }
    }
    assert_none(&disagreements);
}

#[test]
fn the_fixes_for_the_corpus_work() {
    for kind in [SchedulerKind::Capacity, SchedulerKind::Fair] {
        for (case, line) in
            cases(&format!("{kind}-verdicts")).iter().step_by(4).zip(["3.3", "3.4", "3.5"].iter().cycle())
        {
            assert_fixes_work(&document(kind, case, "text"), None, &version(line));
        }
    }
}

#[test]
fn other_peoples_files_have_only_warnings() {
    for kind in [SchedulerKind::Capacity, SchedulerKind::Fair] {
        let files = path(&format!("public/{kind}")).into_iter().flat_map(|folder| folder.read_dir().unwrap());
        for file in files.map(|file| file.unwrap().path()).filter(|file| file.extension().unwrap() == "xml") {
            let problems = Document::parse(kind, std::fs::read_to_string(&file).unwrap()).check(&newest(kind));
            // One file has a managed root with children, with which the ResourceManager starts but cannot refresh.
            let is_mild = |problem: &Diagnostic| {
                problem.severity == Severity::Warning || problem.rule == "managed-parent-with-children"
            };
            assert!(problems.iter().all(is_mild), "{file:?}: {problems:#?}");
        }
    }
}
