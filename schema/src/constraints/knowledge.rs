//! What is known of one node, and what follows from that for a constraint (`PlacementConstraintsUtil.java`).

use std::collections::BTreeMap;

use super::{Attribute, Constraint, Count, Counter, Namespace, Scope, UNBOUNDED};

#[derive(Clone, Default)]
pub struct Knowledge<'a> {
    tags: BTreeMap<&'a str, Tally>,
    attributes: BTreeMap<&'a str, Value<'a>>,
}

#[derive(Clone)]
enum Value<'a> {
    /// Null if the node lacks the attribute.
    Is(Option<&'a str>),
    NoneOf(Vec<&'a str>),
}

impl<'a> Knowledge<'a> {
    /// Null while it could go either way.
    pub fn decides(&self, constraint: &Constraint) -> Option<bool> {
        match constraint {
            Constraint::Attribute(Attribute { name, equal, value, .. }) => match self.attributes.get(name.as_str())? {
                Value::Is(known) => Some((*known == Some(value)) == *equal),
                Value::NoneOf(excluded) => excluded.contains(&value.as_str()).then_some(!equal),
            },
            Constraint::Count(Count { counter, min, max }) => {
                let (least, most) = self.range(counter);
                let possible = least.max(*min) <= most.min(*max);
                (!possible || (*min <= least && most <= *max)).then_some(possible)
            }
            Constraint::And(children) | Constraint::Or(children) => {
                let decisive = matches!(constraint, Constraint::Or(_));
                let mut outcome = Some(!decisive);
                for child in children {
                    match self.decides(child) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
        }
    }

    pub fn range(&self, counter: &Counter) -> (u32, u32) {
        self.tags
            .get(counter.tag.as_str())
            .map_or((0, UNBOUNDED), |tally| tally.range(counter.scope, counter.namespace))
    }

    /// The bounds must overlap the counter's [`Self::range`].
    pub fn bound(&mut self, tag: &'a str, scope: Scope, namespace: Namespace, (min, max): (u32, u32)) {
        self.tags.entry(tag).or_insert_with(Tally::new).bound(scope, namespace, min, max);
    }

    /// The outer option is null while the value is open.
    pub fn value(&self, name: &str) -> Option<Option<&'a str>> {
        match self.attributes.get(name)? {
            Value::Is(value) => Some(*value),
            Value::NoneOf(_) => None,
        }
    }

    pub fn set(&mut self, name: &'a str, value: Option<&'a str>) {
        self.attributes.insert(name, Value::Is(value));
    }

    pub fn exclude(&mut self, name: &'a str, value: &'a str) {
        if let Value::NoneOf(excluded) = self.attributes.entry(name).or_insert(Value::NoneOf(Vec::new())) {
            excluded.push(value);
        }
    }
}

/// The six counts of one tag, which are linked: a node's are part of its rack's, and `all` is `self` plus `not-self`.
///
/// Each is the difference of two of five unknowns, so `self.0[i][j]`, the most that unknown `i` can exceed unknown `j`
/// by, holds all that is known, and shortest paths draw every conclusion.
#[derive(Clone)]
struct Tally([[i64; 5]; 5]);

const ZERO: usize = 0;
const NO_LIMIT: i64 = i64::MAX / 4;

/// The unknowns after `ZERO` are, for the node and then the rack, `self` and the negative of `not-self`.
fn unknowns(scope: Scope, namespace: Namespace) -> (usize, usize) {
    let (own, others) = if scope == Scope::Node { (1, 2) } else { (3, 4) };
    match namespace {
        Namespace::Own => (own, ZERO),
        Namespace::Others => (ZERO, others),
        Namespace::All => (own, others),
    }
}

impl Tally {
    fn new() -> Self {
        let mut tally = Self(std::array::from_fn(|i| std::array::from_fn(|j| if i == j { 0 } else { NO_LIMIT })));
        let [(node_own, node_others), (rack_own, rack_others)] =
            Scope::ALL.map(|scope| unknowns(scope, Namespace::All));
        for pair in [rack_others, node_others, ZERO, node_own, rack_own].windows(2) {
            tally.limit(pair[0], pair[1], 0);
        }
        tally
    }

    fn limit(&mut self, from: usize, to: usize, most: i64) {
        let known = self.0;
        for (i, j) in (0..5).flat_map(|i| (0..5).map(move |j| (i, j))) {
            self.0[i][j] = known[i][j].min(known[i][from] + most + known[to][j]);
        }
    }

    fn bound(&mut self, scope: Scope, namespace: Namespace, min: u32, max: u32) {
        let (plus, minus) = unknowns(scope, namespace);
        self.limit(minus, plus, -i64::from(min));
        if max < UNBOUNDED {
            self.limit(plus, minus, max.into());
        }
    }

    fn range(&self, scope: Scope, namespace: Namespace) -> (u32, u32) {
        let (plus, minus) = unknowns(scope, namespace);
        let within = |count: i64| count.clamp(0, UNBOUNDED.into()) as u32;
        (within(-self.0[minus][plus]), within(self.0[plus][minus]))
    }
}
