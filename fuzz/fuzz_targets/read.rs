//! See `invariants::read`.
#![no_main]
#![allow(dead_code)]

#[path = "../../schema/tests/schema/invariants.rs"]
mod invariants;
#[path = "../../schema/tests/schema/random_edits.rs"]
mod random_edits;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::read(text));
