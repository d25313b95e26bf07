//! The fuzzer's invariants, on the samples and on the texts in `fuzzed/` that once broke one.

use std::{fs, path::Path};

use queuewright_schema::SchedulerKind;

use crate::invariants;

#[test]
fn the_samples_and_what_fuzzing_found_keep_the_invariants() {
    let found = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/schema/fuzzed")).into_iter().flatten();
    let found = found.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    for text in SchedulerKind::ALL.iter().map(|kind| kind.scheduler().sample().to_owned()).chain(found) {
        invariants::read(&text);
        invariants::edit(&text);
    }
}

#[test]
fn a_field_of_endless_depth_is_refused() {
    use queuewright_schema::{Edit, EditError, SchedulerKind};
    let document = crate::support::sample(SchedulerKind::Yunikorn);
    let edit = Edit::set(&document.model()[0], format!("placementrules.0.{}name", "parent.".repeat(15_000)), "user");
    assert!(matches!(document.apply(&[edit]), Err(EditError::NoSuchField { .. })));
}
