//! A constraint as YARN reads it, and as people do. Names stand between backticks.

use std::fmt;

use super::{Attribute, Constraint, Count, Counter, Namespace, PARTITION, UNBOUNDED};

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Attribute(Attribute { name, equal, value, ignored }) => {
                write!(f, "{name}{}{value}", if *equal { "=" } else { "!=" })?;
                ignored.iter().try_for_each(|value| write!(f, ",{value}"))
            }
            Self::Count(Count { counter: Counter { tag, scope, namespace }, min, max }) => {
                let target = match namespace {
                    Namespace::Own => format!("{},{tag}", scope.as_str()),
                    other => format!("{},{}/{tag}", scope.as_str(), other.as_str()),
                };
                match (*min, *max) {
                    (0, 0) => write!(f, "notin,{target}"),
                    (1, UNBOUNDED) => write!(f, "in,{target}"),
                    _ => write!(f, "cardinality,{target},{min},{max}"),
                }
            }
            Self::And(children) | Self::Or(children) if children.len() == 1 => children[0].fmt(f),
            Self::And(children) | Self::Or(children) => {
                let parts: Vec<_> = children.iter().map(Self::to_string).collect();
                write!(f, "{}({})", if matches!(self, Self::And(_)) { "and" } else { "or" }, parts.join(":"))
            }
        }
    }
}

impl Constraint {
    /// A clause that completes "A container is placed only where…".
    pub fn in_words(&self) -> String {
        match self {
            Self::Attribute(test) if test.equal => attribute_in_words(&test.name, Some(&test.value)),
            Self::Attribute(test) => format!("`{}` is not `{}`", test.name, test.value),
            Self::Count(count) => count.counter.in_words(count.min, count.max),
            Self::And(children) | Self::Or(children) => {
                let part = |child: &Self| match children.len() > 1 && child.tests().len() > 1 {
                    true => format!("({})", child.in_words()),
                    false => child.in_words(),
                };
                let joint = if matches!(self, Self::And(_)) { " and " } else { " or " };
                children.iter().map(part).collect::<Vec<_>>().join(joint)
            }
        }
    }
}

impl Namespace {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Own => "of the same application",
            Self::Others => "of other applications",
            Self::All => "of any application",
        }
    }
}

impl Counter {
    /// "the node has at most 2 `web` containers of the same application"
    pub(super) fn in_words(&self, min: u32, max: u32) -> String {
        let (amount, last) = match (min, max) {
            (0, 0) => ("no".to_owned(), 1),
            (0, UNBOUNDED) => ("any number of".to_owned(), max),
            (0, _) => (format!("at most {max}"), max),
            (_, UNBOUNDED) => (format!("at least {min}"), min),
            _ if min == max => (min.to_string(), min),
            _ => (format!("{min} to {max}"), max),
        };
        let noun = if last == 1 { "container" } else { "containers" };
        format!("the {} has {amount} `{}` {noun} {}", self.scope.as_str(), self.tag, self.namespace.in_words())
    }
}

pub(super) fn attribute_in_words(name: &str, value: Option<&str>) -> String {
    match (name, value) {
        (PARTITION, Some(partition)) => format!("the node is in partition `{partition}`"),
        (PARTITION, None) => "the node is in the default partition".to_owned(),
        (_, Some(value)) => format!("`{name}` is `{value}`"),
        (_, None) => format!("`{name}` is not set"),
    }
}
