//! Tests of the crate through its public interface: documents in, problems and edited text out.

mod access;
mod capacity;
mod corpus;
mod divisions;
mod drafts;
mod fair;
mod fuzzed;
mod impact;
mod invariants;
mod packed_values;
mod placement;
mod placement_corpus;
mod properties;
mod random_edits;
mod reference;
mod replay;
mod settings;
mod shared_core;
mod support;
mod wrappers;
mod yaml_edits;
mod yarn_verdicts;
mod yunikorn_rules;
mod yunikorn_values;
mod yunikorn_verdicts;
