//! The normal form: flat, sorted, with bounds on one count joined and nothing said twice.

use super::{Attribute, Constraint, Count, search::impossible};

impl Constraint {
    /// Has the same meaning. It is [`Self::ALWAYS`] or [`Self::NEVER`] where that is the meaning.
    #[must_use]
    pub fn normalised(&self) -> Self {
        let simpler = self.simplified();
        if simpler == *self { simpler } else { simpler.normalised() }
    }

    fn simplified(&self) -> Self {
        match self {
            _ if impossible(&[self]) => Self::NEVER,
            _ if impossible(&[&self.negated()]) => Self::ALWAYS,
            Self::Attribute(test) => Self::Attribute(Attribute { ignored: Vec::new(), ..test.clone() }),
            Self::Count(_) => self.clone(),
            Self::And(children) => group(true, children),
            Self::Or(children) => group(false, children),
        }
    }
}

fn group(all: bool, children: &[Constraint]) -> Constraint {
    let mut parts = Vec::new();
    for child in children.iter().map(Constraint::simplified) {
        match (all, child) {
            (true, Constraint::And(inner)) | (false, Constraint::Or(inner)) => parts.extend(inner),
            (_, other) => parts.push(other),
        }
    }
    parts.sort();
    parts.dedup_by(|next, kept| match (kept, next) {
        (Constraint::Count(kept), Constraint::Count(next)) => join(all, kept, next),
        _ => false,
    });
    let whole = if all { Constraint::And } else { Constraint::Or };
    for index in (0..parts.len()).rev() {
        let part = parts.remove(index);
        let rest = whole(parts.clone());
        let (stronger, weaker) = if all { (&rest, &part) } else { (&part, &rest) };
        if !impossible(&[stronger, &weaker.negated()]) {
            parts.insert(index, part);
        }
    }
    if parts.len() == 1 { parts.remove(0) } else { whole(parts) }
}

/// Makes `kept` stand for both, if one range can. `next` does not begin lower.
fn join(all: bool, kept: &mut Count, next: &Count) -> bool {
    let joins = kept.counter == next.counter && (all || next.min <= kept.max + 1);
    if joins {
        (kept.min, kept.max) =
            if all { (next.min, kept.max.min(next.max)) } else { (kept.min, kept.max.max(next.max)) };
    }
    joins
}
