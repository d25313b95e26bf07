//! What a verdict depends on besides the file: the scheduler's version and the cluster around it.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Resources;

/// A scheduler's release line, such as 1.9 or 3.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = String;

    /// Also takes a full release name, such as `v1.9.0-0`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().trim_start_matches('v').split(['.', '-']);
        let mut number = || parts.next()?.parse().ok();
        match (number(), number()) {
            (Some(major), Some(minor)) => Ok(Self { major, minor }),
            _ => Err(format!("`{text}` is not a version such as 1.9 or 3.4")),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

/// The cluster that a configuration is judged for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Environment {
    #[cfg_attr(feature = "openapi", schema(value_type = String, example = "1.9"))]
    pub version: Version,
    /// Settings from outside the queue file, such as those of `yarn-site.xml`.
    #[serde(default)]
    pub site: BTreeMap<String, String>,
    /// The cluster's total resources, where known.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<BTreeMap<String, i64>>))]
    pub size: Option<Resources>,
}

impl Environment {
    pub fn new(version: Version) -> Self {
        Self { version, site: BTreeMap::new(), size: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn release_names_give_their_line() {
        for text in ["1.9", "1.9.0", "v1.9.0-0", " 1.9-SNAPSHOT"] {
            assert_eq!(text.parse(), Ok(Version::new(1, 9)), "{text}");
        }
        for text in ["", "latest", "1", "1.x"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
