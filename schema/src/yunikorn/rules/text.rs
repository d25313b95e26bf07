//! What only the text shows. The reader reports most of these as it meets them.

use crate::{
    Diagnostic, Rule,
    text::yaml::Yaml,
    yunikorn::checksum::{MARKER, unhashed},
};

pub const SYNTAX: Rule = Rule::error(
    "yaml-syntax",
    "The text is not YAML that the scheduler reads: bad syntax, an unknown anchor, a value that does not fit its tag, \
     or a `<<` that names no map.",
);
pub const DUPLICATE_KEY: Rule = Rule::error("duplicate-key", "A map has the same key twice.");
pub const EXCESSIVE_ALIASES: Rule =
    Rule::error("excessive-aliases", "Nearly all of the document comes from aliases, which the scheduler refuses.");
pub const QUEUES_MISSING: Rule = Rule::error("queues-missing", "A partition has no `queues`.");
pub const NUMBER_MISREAD: Rule = Rule::warning(
    "number-misread",
    "The scheduler reads a number other than the one that it looks like: `010` is 8, `5.7` is 5, and `0.5` is 0, \
     which is unlimited.",
);
const CHECKSUM_HIDES_EDITS: Rule = Rule::danger(
    "checksum-hides-edits",
    "The scheduler leaves the 64 bytes after `checksum: ` out of the file's checksum, even in a comment, and skips a \
     reload whose checksum is unchanged. Edits within those bytes are never applied.",
);
const CHECKSUM_IGNORED: Rule =
    Rule::warning("checksum-ignored", "The file holds a checksum, which the scheduler neither verifies nor keeps.");
const SECOND_DOCUMENT: Rule =
    Rule::warning("second-document", "The scheduler reads only the first YAML document of the file.");

pub(super) const RULES: &[&Rule] = &[
    &SYNTAX,
    &DUPLICATE_KEY,
    &EXCESSIVE_ALIASES,
    &QUEUES_MISSING,
    &NUMBER_MISREAD,
    &CHECKSUM_HIDES_EDITS,
    &CHECKSUM_IGNORED,
    &SECOND_DOCUMENT,
];

pub fn check(text: &str, yaml: &Yaml) -> impl Iterator<Item = Diagnostic> {
    let checksum = unhashed(text).map(|range| {
        let later_lines = text.as_bytes()[range.clone()].split(|&byte| byte == b'\n').skip(1);
        let problem = match later_lines.map(<[u8]>::trim_ascii).any(|line| !line.is_empty()) {
            true => CHECKSUM_HIDES_EDITS.report(format!(
                "YuniKorn will not notice edits in the 64 bytes after `{MARKER}`. Remove those words from the file."
            )),
            false => CHECKSUM_IGNORED.report("YuniKorn computes its own checksum and ignores this one. Remove it."),
        };
        problem.at(range.start)
    });
    let second = yaml.next_document.map(|offset| {
        SECOND_DOCUMENT.report("YuniKorn reads only the first document, and ignores all from here on.").at(offset)
    });
    checksum.into_iter().chain(second)
}
