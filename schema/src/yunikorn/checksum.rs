//! The checksum by which the scheduler tells configurations apart (`pkg/common/configs/config.go`).

use std::ops::Range;

use sha2::{Digest, Sha256};

/// What the scheduler loads when it is given no text.
pub const BUILT_IN_CONFIGURATION: &str = "
partitions:
  - name: default
    placementrules:
      - name: tag
        value: namespace
        create: true
    queues:
      - name: root
        submitacl: '*'
";

pub(super) const MARKER: &str = "checksum: ";
const HEX_DIGITS: usize = 64;

/// The `Checksum` that `/ws/v1/config` reports once this text is loaded.
pub fn checksum(text: &str) -> String {
    let text = if text.is_empty() { BUILT_IN_CONFIGURATION } else { text };
    let mut hasher = Sha256::new();
    let mut hashed = 0;
    if let Some(first) = unhashed(text) {
        let left_out = &text.as_bytes()[first];
        for (at, _) in text.match_indices(MARKER).filter(|(at, _)| text.as_bytes()[*at..].starts_with(left_out)) {
            hasher.update(&text.as_bytes()[hashed..at]);
            hashed = at + left_out.len();
        }
    }
    hasher.update(&text.as_bytes()[hashed..]);
    hasher.finalize().iter().map(|byte| format!("{byte:02X}")).collect()
}

/// The first bytes that the scheduler leaves out, taking them for an embedded checksum. They can end inside a character.
pub(super) fn unhashed(text: &str) -> Option<Range<usize>> {
    let start = memchr::memmem::find(text.as_bytes(), MARKER.as_bytes())?;
    let after = start + MARKER.len();
    let value = text[after..].split(MARKER).next().unwrap_or_default().trim_end_matches('\n');
    Some(start..after + value.len().min(HEX_DIGITS))
}
