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
