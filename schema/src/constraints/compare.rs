//! What an update of a constraint does, with a node to show it.

use std::collections::BTreeMap;

use super::{
    Constraint, Counter,
    knowledge::Knowledge,
    search::{Outcome, search},
    words::attribute_in_words,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Equivalent,
    /// Every node that passed still does, and more.
    Relaxation,
    /// No node is gained, and some are lost.
    Tightening,
    Mixed,
    /// The constraints have too many alternatives to tell.
    Undecided,
}

impl Effect {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Equivalent => "equivalent",
            Self::Relaxation => "relaxation",
            Self::Tightening => "tightening",
            Self::Mixed => "mixed",
            Self::Undecided => "too intricate to compare",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub effect: Effect,
    /// A node that passes only afterwards.
    pub gained: Option<Example>,
    /// A node that passed only before.
    pub lost: Option<Example>,
}

/// A node that could exist, described by all that the two constraints look at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    pub attributes: BTreeMap<String, Option<String>>,
    pub counts: BTreeMap<Counter, u32>,
}

pub fn compare(before: &Constraint, after: &Constraint) -> Comparison {
    let mut decided = true;
    let [gained, lost] = [(after, before), (before, after)].map(|(passes, fails)| {
        let negated = fails.negated();
        match search(Knowledge::default(), &[passes, &negated]) {
            Outcome::Found(known) => Some(Example::emptiest(known, [before.tests(), after.tests()].concat())),
            Outcome::Impossible => None,
            Outcome::GaveUp => {
                decided = false;
                None
            }
        }
    });
    let effect = match (&gained, &lost) {
        _ if !decided => Effect::Undecided,
        (None, None) => Effect::Equivalent,
        (Some(_), None) => Effect::Relaxation,
        (None, Some(_)) => Effect::Tightening,
        (Some(_), Some(_)) => Effect::Mixed,
    };
    Comparison { effect, gained, lost }
}

impl Example {
    fn emptiest<'a>(mut known: Knowledge<'a>, tests: Vec<&'a Constraint>) -> Self {
        let mut example = Self::default();
        for test in tests {
            if let Constraint::Attribute(test) = test {
                example.attributes.insert(test.name.clone(), known.value(&test.name).flatten().map(str::to_owned));
            } else if let Constraint::Count(count) = test {
                let (counter, (least, _)) = (&count.counter, known.range(&count.counter));
                known.bound(&counter.tag, counter.scope, counter.namespace, (least, least));
                example.counts.insert(counter.clone(), least);
            }
        }
        example
    }

    pub fn in_words(&self) -> String {
        let attributes = self.attributes.iter().map(|(name, value)| attribute_in_words(name, value.as_deref()));
        let counts = self.counts.iter().map(|(counter, &count)| counter.in_words(count, count));
        attributes.chain(counts).collect::<Vec<_>>().join(", ")
    }
}
