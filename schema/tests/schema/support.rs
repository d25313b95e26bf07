//! What the tests of all schedulers share.

use queuewright_schema::{Diagnostic, Document, Environment, Rollout, SchedulerKind};

pub fn newest(kind: SchedulerKind) -> Environment {
    Environment::new(kind.newest_version())
}

pub fn version(version: &str) -> Environment {
    Environment::new(version.parse().unwrap())
}

pub fn sample(kind: SchedulerKind) -> Document {
    Document::parse(kind, kind.scheduler().sample())
}

/// Asserts that each fix on offer can be made, and makes its problem go away.
#[track_caller]
pub fn assert_fixes_work(document: &Document, base: Option<&Document>, environment: &Environment) {
    let check = |document: &Document| {
        document.check_model(document.model(), base.map(|base| (base.model(), Rollout::OneReload)), environment)
    };
    let problems = check(document);
    for problem in &problems {
        let is_same = |other: &&Diagnostic| (&other.rule, &other.message) == (&problem.rule, &problem.message);
        for fix in &problem.fixes {
            let context = || format!("`{}` for `{}` in\n{}", fix.title, problem.message, document.text());
            let fixed = document.apply(&fix.edits).unwrap_or_else(|error| panic!("{error}: {}", context()));
            let [before, after] = [&problems, &check(&fixed)].map(|problems| problems.iter().filter(is_same).count());
            assert!(after < before, "the problem outlives {}", context());
        }
    }
}
