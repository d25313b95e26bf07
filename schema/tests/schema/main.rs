//! Tests of the crate through its public interface: documents in, problems and edited text out.

mod corpus;
mod drafts;
mod properties;
mod random_edits;
mod support;
mod yunikorn_verdicts;
