//! Fields that no change may alter.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Diagnostic, Difference, NodeKind, Rule, SchedulerKind, keyed::is_within, settings};

pub const LOCKED: Rule = Rule::error("locked", "The change alters a field that `queuewright.toml` locks.");

/// Written `FIELD`, or `QUEUE FIELD` for one queue. A field includes its members, `*` is any field, and
/// `root.a.*` is every queue below `root.a`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Lock {
    queue: Option<String>,
    field: String,
}

impl From<String> for Lock {
    fn from(text: String) -> Self {
        match text.trim().rsplit_once(' ') {
            Some((queue, field)) => Self { queue: Some(queue.trim().to_owned()), field: field.to_owned() },
            None => Self { queue: None, field: text.trim().to_owned() },
        }
    }
}

impl From<Lock> for String {
    fn from(lock: Lock) -> Self {
        lock.to_string()
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.queue {
            Some(queue) => write!(f, "{queue} {}", self.field),
            None => f.write_str(&self.field),
        }
    }
}

impl Lock {
    /// A misspelt lock would protect nothing.
    pub fn names_a_field(&self, kind: SchedulerKind) -> bool {
        let in_queue_file = [NodeKind::Queue, NodeKind::Settings].into_iter().any(|node| {
            let fields = kind.scheduler().catalogue().fields_of(node);
            fields.descend(&fields.split(&self.field)).is_some()
        });
        let among_settings = kind.scheduler().settings().is_some_and(|guide| {
            settings::field(kind, &self.field).is_some()
                || guide.fields().members().any(|(key, _)| is_within(key, &self.field))
        });
        self.field == "*" || in_queue_file || among_settings && self.queue.is_none()
    }

    /// `queue` is empty for a setting.
    pub fn covers(&self, queue: &str, field: &str) -> bool {
        self.covers_queue(queue)
            && (self.field == "*" || is_within(field, &self.field) || is_within(&self.field, field))
    }

    fn covers_queue(&self, queue: &str) -> bool {
        self.queue.as_ref().is_none_or(|locked| {
            let [locked, queue] = [locked, queue].map(str::to_lowercase);
            locked.strip_suffix('*').map_or(locked == queue, |above| queue.starts_with(above))
        })
    }

    /// A queue that comes or goes alters each field that it sets.
    fn forbids(&self, difference: &Difference) -> bool {
        if let Some(field) = &difference.field {
            return self.covers(&difference.queue, field);
        }
        let fields = difference.before.as_ref().or(difference.after.as_ref());
        self.covers_queue(&difference.queue)
            && (self.field == "*" || fields.is_some_and(|fields| sets(fields, &self.field)))
    }
}

/// Whether `holder` has the field or a member of it. A key can itself have dots, as Capacity's do.
fn sets(holder: &Value, field: &str) -> bool {
    let has =
        |key: &str, member| is_within(key, field) || (is_within(field, key) && sets(member, &field[key.len() + 1..]));
    match holder {
        Value::Object(members) => members.iter().any(|(key, member)| has(key, member)),
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| has(&index.to_string(), item)),
        _ => false,
    }
}

/// An error for each difference that a lock forbids.
pub fn check(locks: &[Lock], differences: &[Difference]) -> Vec<Diagnostic> {
    let report = |difference: &Difference| {
        let lock = locks.iter().find(|lock| lock.forbids(difference))?;
        let field = difference.field.clone().unwrap_or_else(|| lock.field.clone());
        let place = if difference.queue.is_empty() { String::new() } else { format!(" of {}", difference.queue) };
        let message =
            format!("`{field}`{place} is locked. Only an edit of queuewright.toml can lift the lock `{lock}`.");
        Some(Diagnostic { queue: Some(difference.queue.clone()), ..LOCKED.report(message).field(field) })
    };
    differences.iter().filter_map(report).collect()
}
