//! Queue states that an apply sets only for a while: `STOPPED` to drain a queue, `RUNNING` to start one.
//!
//! They are listed in a key of the configuration itself. So they are found again after a crash, another change can
//! apply around them, and they are never taken for a queue that someone has stopped on purpose.

use std::collections::BTreeMap;

use queuewright_schema::{Document, Edit, lineage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::connector::Fault;

const LIST: &str = "queuewright.temporary-states";
const STATE: &str = "state";
pub const STOPPED: &str = "STOPPED";
pub const RUNNING: &str = "RUNNING";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Temporary {
    /// The marker of the push that set it.
    pub by: String,
    pub state: String,
    /// What the queue's own key says underneath.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<String>,
}

/// A configuration as it is meant, and the states that are laid over it, by queue.
#[derive(Clone)]
pub struct Layered {
    pub meant: Document,
    pub states: BTreeMap<String, Temporary>,
}

/// The node and field that hold a queue's state. For a queue that is not listed, that is a key of the settings.
fn place(document: &Document, path: &str) -> (String, String) {
    match document.model().find(path) {
        Some(_) => (path.to_owned(), STATE.to_owned()),
        None => (String::new(), format!("{path}.{STATE}")),
    }
}

fn set_state(document: &Document, path: &str, state: Option<&str>) -> Edit {
    let (queue, field) = place(document, path);
    Edit::Set { queue, field, value: state.into() }
}

fn edited(document: &Document, edits: impl Iterator<Item = Edit>, list: Value) -> Result<Document, Fault> {
    let edits: Vec<_> =
        edits.chain([Edit::Set { queue: String::new(), field: LIST.to_owned(), value: list }]).collect();
    document.apply(&edits).map_err(|error| Fault::Refused(format!("The queues' states cannot be set. {error}")))
}

impl Layered {
    pub fn of(stored: Document) -> Result<Self, Fault> {
        let list = stored.model().find("").and_then(|settings| settings.field(LIST)?.as_str());
        let Some(states) = list.and_then(|list| serde_json::from_str::<BTreeMap<String, Temporary>>(list).ok()) else {
            return Ok(Self { meant: stored, states: BTreeMap::new() });
        };
        let edits = states.iter().map(|(path, temporary)| set_state(&stored, path, temporary.was.as_deref()));
        Ok(Self { meant: edited(&stored, edits, Value::Null)?, states })
    }

    /// `meant` under those of these states that other pushes have set, and that still have a queue.
    pub fn for_others(&self, meant: &Document, own: &str) -> Self {
        let others =
            self.states.iter().filter(|(path, temporary)| temporary.by != own && meant.model().find(path).is_some());
        let mut layered = Self { meant: meant.clone(), states: BTreeMap::new() };
        others.for_each(|(path, temporary)| layered.set(path, &temporary.state, &temporary.by));
        layered
    }

    pub fn set(&mut self, path: &str, state: &str, by: &str) {
        let (queue, field) = place(&self.meant, path);
        let was = self.meant.model().find(&queue).and_then(|node| node.field(&field)?.as_str()).map(str::to_owned);
        self.states.insert(path.to_owned(), Temporary { by: by.to_owned(), state: state.to_owned(), was });
    }

    /// Whether a push other than `own` keeps this queue stopped.
    pub fn is_held_by_another(&self, path: &str, own: &str) -> bool {
        let held =
            |path| self.states.get(path).is_some_and(|temporary| temporary.by != own && temporary.state == STOPPED);
        lineage(path).any(held)
    }

    /// What the store is to hold.
    pub fn flattened(&self) -> Result<Document, Fault> {
        if self.states.is_empty() {
            return Ok(self.meant.clone());
        }
        let edits = self.states.iter().map(|(path, temporary)| set_state(&self.meant, path, Some(&temporary.state)));
        edited(&self.meant, edits, serde_json::json!(self.states).to_string().into())
    }
}
