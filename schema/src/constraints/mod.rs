//! Placement constraints: conditions on the node that a container goes to.
//!
//! Applications carry them, and no scheduler lets an admin set one. So the console keeps the approved ones in a
//! [`Library`], explains them, and hands them to submitters.

mod changes;
mod check;
mod compare;
mod export;
mod knowledge;
mod library;
mod lint;
mod nodes;
mod normal;
mod parse;
mod search;
mod words;

pub use self::{
    changes::{Update, diff, merge},
    check::check,
    compare::{Comparison, Effect, Example, compare},
    export::{Export, Format, Request, TAG_LABEL, export},
    library::{Alterations, DOCUMENT, Entry, Library, Subject},
    lint::{RULES, lint},
    nodes::{Answer, Application, NodeFacts, Verdict, judge},
    parse::{ParseError, SpecEntry, parse_spec},
};

/// YARN's "no maximum": Java's largest integer.
pub const UNBOUNDED: u32 = i32::MAX as u32;

/// The attribute that stands for a node's partition (`PlacementConstraints.java`).
pub const PARTITION: &str = "yarn_node_partition/";

/// What YARN puts before an attribute's name that has no prefix.
const DEFAULT_PREFIX: &str = "rm.yarn.io/";

/// Reads and prints as an expression of YARN's spec strings. An empty `And` always holds, and an empty `Or` never.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constraint {
    Attribute(Attribute),
    Count(Count),
    And(Vec<Self>),
    Or(Vec<Self>),
}

/// A test of a node's attribute. "Not equal" also holds where the node lacks it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attribute {
    pub name: String,
    pub equal: bool,
    pub value: String,
    /// Further values that were listed, and that YARN does not test.
    pub ignored: Vec<String>,
}

/// Bounds on a number of containers, as it is before the new one is added.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    pub counter: Counter,
    pub min: u32,
    pub max: u32,
}

/// Which containers are counted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counter {
    pub tag: String,
    pub scope: Scope,
    pub namespace: Namespace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Node,
    Rack,
}

/// Whose containers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Namespace {
    Own,
    Others,
    All,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Node, Self::Rack];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Rack => "rack",
        }
    }
}

impl Namespace {
    pub const ALL: [Self; 3] = [Self::Own, Self::Others, Self::All];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Own => "self",
            Self::Others => "not-self",
            Self::All => "all",
        }
    }
}

impl Attribute {
    pub fn new(name: &str, equal: bool, value: &str) -> Self {
        Self { name: short_name(name).to_owned(), equal, value: value.to_owned(), ignored: Vec::new() }
    }

    pub fn is_partition(&self) -> bool {
        self.name == PARTITION
    }
}

/// An attribute's name without the default prefix, so that each attribute has one name.
pub fn short_name(name: &str) -> &str {
    name.strip_prefix(DEFAULT_PREFIX).unwrap_or(name)
}

impl Count {
    pub fn new(tag: &str, scope: Scope, namespace: Namespace, min: u32, max: u32) -> Self {
        Self { counter: Counter { tag: tag.to_owned(), scope, namespace }, min, max }
    }

    /// Whether a container with this tag adds to the count once it is placed.
    fn includes(&self, own_tag: &str) -> bool {
        self.counter.tag == own_tag && self.counter.namespace != Namespace::Others
    }
}

impl Constraint {
    pub const ALWAYS: Self = Self::And(Vec::new());
    pub const NEVER: Self = Self::Or(Vec::new());

    pub fn children(&self) -> &[Self] {
        match self {
            Self::And(children) | Self::Or(children) => children,
            _ => &[],
        }
    }

    /// The counts and attribute tests, from left to right.
    pub fn tests(&self) -> Vec<&Self> {
        match self {
            Self::And(children) | Self::Or(children) => children.iter().flat_map(Self::tests).collect(),
            test => vec![test],
        }
    }

    /// The parts that must all hold.
    fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(children) => children.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// Holds exactly where this one does not.
    fn negated(&self) -> Self {
        match self {
            Self::Attribute(test) => Self::Attribute(Attribute { equal: !test.equal, ..test.clone() }),
            Self::Count(count) => {
                let below = count.min.checked_sub(1).map(|max| (0, max));
                let above = (count.max < UNBOUNDED).then(|| (count.max + 1, UNBOUNDED));
                let outside = |(min, max)| Self::Count(Count { min, max, ..count.clone() });
                Self::Or(below.into_iter().chain(above).map(outside).collect())
            }
            Self::And(children) => Self::Or(children.iter().map(Self::negated).collect()),
            Self::Or(children) => Self::And(children.iter().map(Self::negated).collect()),
        }
    }
}
