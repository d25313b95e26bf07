//! A change of the library: what differs, and how it merges with another.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Comparison, Constraint, Entry, Library, Subject, compare};
use crate::{Conflict, Difference, DifferenceKind};

/// A named constraint is the field `constraints.NAME` of no queue, and an admin constraint a field of its queue.
const NAMED_FIELD: &str = "constraints.";
const ADMIN_FIELD: &str = "admin-constraint";

impl Subject {
    pub(super) fn address(&self) -> (String, String) {
        match self {
            Self::Named(name) => (String::new(), format!("{NAMED_FIELD}{name}")),
            Self::Queue(path) => (path.clone(), ADMIN_FIELD.to_owned()),
        }
    }

    /// The entry that a difference or a problem is about, if any.
    pub fn at(queue: &str, field: Option<&str>) -> Option<Self> {
        match field? {
            ADMIN_FIELD => Some(Self::Queue(queue.to_owned())),
            field => {
                field.strip_prefix(NAMED_FIELD).filter(|_| queue.is_empty()).map(|name| Self::Named(name.to_owned()))
            }
        }
    }
}

/// One entry that comes, goes or changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub subject: Subject,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Update {
    pub fn of(difference: &Difference) -> Option<Self> {
        let subject = Subject::at(&difference.queue, difference.field.as_deref())?;
        let entry = |side: &Option<Value>| Entry::deserialize(side.as_ref()?).ok();
        Some(Self { subject, before: entry(&difference.before), after: entry(&difference.after) })
    }

    /// Null for a named constraint that comes or goes. A queue without an admin constraint takes every node.
    pub fn comparison(&self) -> Option<Comparison> {
        let meaning = |side: &Option<Entry>| match side {
            Some(entry) => entry.constraint().ok(),
            None => matches!(self.subject, Subject::Queue(_)).then_some(Constraint::ALWAYS),
        };
        Some(compare(&meaning(&self.before)?, &meaning(&self.after)?))
    }

    fn difference(&self) -> Difference {
        let (queue, field) = self.subject.address();
        let title = if queue.is_empty() { self.subject.key() } else { "Admin constraint" };
        let effect = self.comparison().map(|comparison| format!(" ({})", comparison.effect.as_str()));
        let words = |own: &Option<Entry>, other: &Option<Entry>| {
            let (own, other) = (own.as_ref()?, other.clone().unwrap_or_default());
            let mut words = own.expression.clone();
            if let Some(tag) = own.own_tag(&self.subject).filter(|_| own.tag != other.tag) {
                words += &format!(" for containers tagged {tag}");
            }
            if own.description != other.description && !own.description.is_empty() {
                words += &format!(" “{}”", own.description);
            }
            Some(words)
        };
        Difference {
            kind: DifferenceKind::Changed,
            label: Some(format!("{title}{}", effect.unwrap_or_default())),
            queue,
            field: Some(field),
            before: self.before.as_ref().map(|entry| json!(entry)),
            after: self.after.as_ref().map(|entry| json!(entry)),
            before_text: words(&self.before, &self.after),
            after_text: words(&self.after, &self.before),
        }
    }
}

pub fn diff(old: &Library, new: &Library) -> Vec<Difference> {
    let update = |(subject, after): (Subject, Option<&Entry>)| Update {
        before: old.get(&subject).cloned(),
        after: after.cloned(),
        subject,
    };
    new.alterations_from(old).iter().map(|alteration| update(alteration).difference()).collect()
}

/// The alterations of `mine` on top of `theirs`, and the entries that the two have altered differently.
pub fn merge([base, mine, theirs]: [Library; 3]) -> (Library, Vec<Conflict>) {
    let altered = mine.alterations_from(&base);
    let conflict = |(subject, entry): (Subject, Option<&Entry>)| {
        let ((queue, field), other) = (subject.address(), theirs.get(&subject));
        let [mine, theirs] = [entry, other].map(|side| side.map_or("not set", |entry| &entry.expression).to_owned());
        let is_contested = ![base.get(&subject), entry].contains(&other);
        is_contested.then_some(Conflict { queue, field: Some(field), mine, theirs, can_keep_mine: true })
    };
    let conflicts = altered.iter().filter_map(conflict).collect();
    (theirs.altered(&altered), conflicts)
}
