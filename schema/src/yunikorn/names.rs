//! Which names the scheduler takes (`pkg/common/configs/configvalidator.go`, `pkg/common/security/acl.go`).

use super::V1_6;
use crate::Version;

pub(crate) const LONGEST_QUEUE_NAME: usize = 64;

/// What a queue's name can have besides letters and digits.
pub(crate) fn queue_punctuation(version: Version) -> &'static str {
    if version < V1_6 { "_-" } else { "_-:#/@" }
}

pub(crate) fn is_queue_name(name: &str, version: Version) -> bool {
    (1..=LONGEST_QUEUE_NAME).contains(&name.len()) && has_only(name, queue_punctuation(version))
}

/// The two kinds of name in limits, filters and ACLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Principal {
    User,
    Group,
}

impl Principal {
    pub const BOTH: [Self; 2] = [Self::User, Self::Group];

    pub fn word(self) -> &'static str {
        if self == Self::User { "user" } else { "group" }
    }

    /// The key of a list of them.
    pub fn key(self) -> &'static str {
        if self == Self::User { "users" } else { "groups" }
    }

    /// In limits and filters.
    pub fn is_name(self, name: &str, version: Version) -> bool {
        match self {
            Self::User => is_account(name, if version < V1_6 { "_-.@:" } else { "_-.@:#/" }),
            Self::Group => is_identifier(name, "_-.:"),
        }
    }

    pub fn is_acl_name(self, name: &str) -> bool {
        match self {
            Self::User => is_account(name, "_-.@"),
            Self::Group => is_identifier(name, "_-"),
        }
    }
}

fn is_account(name: &str, punctuation: &str) -> bool {
    is_identifier(name.strip_suffix('$').unwrap_or(name), punctuation)
}

fn is_identifier(name: &str, punctuation: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && has_only(name, punctuation)
}

fn has_only(name: &str, punctuation: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.as_bytes().contains(&byte))
}
