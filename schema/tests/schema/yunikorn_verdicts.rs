//! Agreement with what real YuniKorn schedulers answered.

use queuewright_schema::{Document, SchedulerKind, Severity};

use crate::{
    corpus,
    support::{assert_fixes_work, newest, sample, version},
};

const KIND: SchedulerKind = SchedulerKind::Yunikorn;

#[test]
fn every_verdict_agrees() {
    let mut disagreements = Vec::new();
    for case in corpus::cases("yunikorn-verdicts") {
        let document = Document::parse(KIND, case["text"].as_str().unwrap());
        for (release, validates) in case["validates"].as_object().unwrap() {
            let problems = document.check_model(document.model(), None, &version(release));
            let has_error = problems.iter().any(|problem| problem.severity == Severity::Error);
            let agrees = match (validates == true, case["reload"].as_str().unwrap()) {
                (false, _) => has_error,
                (true, "ok") => !has_error,
                _ if release != "1.9" => true,
                (true, "hangs") => problems.iter().any(|problem| problem.blocks()),
                (true, _) => has_error,
            };
            if !agrees {
                disagreements.push(format!("{release}: {case}\nfound {problems:?}"));
            }
        }
    }
    corpus::assert_none(&disagreements);
}

#[test]
fn fixes_work_on_the_cases() {
    for case in corpus::cases("yunikorn-verdicts").iter().step_by(5) {
        let document = Document::parse(KIND, case["text"].as_str().unwrap());
        let problems = document.check(&newest(KIND));
        // A path cannot tell twins apart.
        if !problems.iter().any(|problem| problem.rule.starts_with("duplicate-")) {
            assert_fixes_work(&document, None, &newest(KIND));
        }
    }
}

#[test]
fn the_sample_has_no_problem_in_any_version() {
    for &release in KIND.scheduler().versions() {
        assert_eq!(sample(KIND).check(&version(&release.to_string())), []);
    }
}

#[test]
fn files_that_others_wrote_have_no_danger() {
    let Some(folder) = corpus::path("public/yunikorn") else { return };
    for entry in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let embedded = text.split_once("queues.yaml: |").map(|(_, rest)| {
            let lines = rest.lines().skip(1).take_while(|line| line.trim().is_empty() || line.starts_with("   "));
            lines.collect::<Vec<_>>().join("\n")
        });
        let document = Document::parse(KIND, embedded.unwrap_or(text));
        let problems = document.check(&newest(KIND));
        assert!(document.model().queues().count() > 0, "{problems:?}");
        assert!(problems.iter().all(|problem| problem.severity != Severity::Danger), "{problems:?}");
    }
}
