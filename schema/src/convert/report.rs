//! What became of each setting of each queue. One that nothing claims is reported as dropped, so none is lost unseen.

use super::plan::{Aspect, Plan, Remark, Written};
use crate::{Document, Node, SchedulerKind};

/// From the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Dropped,
    Approximated,
    Carried,
}

impl Fate {
    pub const ALL: [Self; 3] = [Self::Carried, Self::Approximated, Self::Dropped];

    pub fn words(self) -> &'static str {
        match self {
            Self::Dropped => "dropped",
            Self::Approximated => "approximated",
            Self::Carried => "carried over",
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Note {
    pub fate: Fate,
    /// The source's key, if the note is about one that is written.
    pub setting: Option<String>,
    /// Empty for what is carried over.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct QueueReport {
    /// In the source. Empty for the settings.
    pub path: String,
    /// In the result, if it is there.
    pub converted: Option<String>,
    /// The worst first.
    pub notes: Vec<Note>,
}

impl QueueReport {
    pub fn fate(&self) -> Fate {
        self.notes.first().map_or(Fate::Carried, |note| note.fate)
    }
}

pub(super) fn report(plan: &Plan, source: &Document, to: SchedulerKind, written: &Written) -> Vec<QueueReport> {
    let model = source.model();
    let mut remarks = vec![Vec::new(); plan.queues.len() + 1];
    for remark in &plan.remarks {
        remarks[remark.queue.map_or(0, |index| index + 1)].push(remark);
    }
    let reporter = Reporter { plan, source, to, written };
    let mut settings = reporter.notes(Some(&model[0]), &remarks[0]);
    if source.text().contains(":include") {
        let detail = "Included files are on the ResourceManager's host, and their keys were not read.".to_owned();
        settings.insert(0, Note { fate: Fate::Dropped, setting: None, detail });
    }
    let queues = plan.depth_first().into_iter().map(|index| {
        let queue = &plan.queues[index];
        let notes = reporter.notes(queue.node.map(|id| &model[id]), &remarks[index + 1]);
        QueueReport { path: queue.path.clone(), converted: Some(written.paths[index].clone()), notes }
    });
    let absent = plan.absent.iter().map(|&id| {
        let detail = format!(
            "{} does not create this queue, so no job runs in it today. Check the source to see why.",
            source.scheduler().title()
        );
        QueueReport {
            path: model[id].path.to_string(),
            converted: None,
            notes: vec![Note { fate: Fate::Dropped, setting: None, detail }],
        }
    });
    [QueueReport { path: String::new(), converted: Some(String::new()), notes: settings }]
        .into_iter()
        .chain(queues)
        .chain(absent)
        .collect()
}

struct Reporter<'a> {
    plan: &'a Plan<'a>,
    source: &'a Document,
    to: SchedulerKind,
    written: &'a Written,
}

impl Reporter<'_> {
    fn notes(&self, node: Option<&Node>, remarks: &[&Remark]) -> Vec<Note> {
        let keys = node.and_then(|node| node.fields().as_object()).into_iter().flat_map(|fields| fields.keys());
        let keys: Vec<_> = keys.map(|key| (key, (self.plan.aspect_of)(key))).collect();
        let key_for = |aspect| {
            keys.iter().find(|(_, own)| *own == Some(aspect) && aspect != Aspect::Queue).map(|(key, _)| (*key).clone())
        };
        let mut notes: Vec<_> = remarks
            .iter()
            .map(|remark| Note { fate: remark.fate, setting: key_for(remark.aspect), detail: remark.detail.clone() })
            .collect();
        notes.dedup();
        for (key, aspect) in &keys {
            let setting = Some((*key).clone());
            match (aspect, node) {
                (Some(aspect), _) if remarks.iter().any(|remark| remark.aspect == *aspect) => {}
                (Some(aspect), _) if !self.written.lacks.contains(aspect) => {
                    notes.push(Note { fate: Fate::Carried, setting, detail: String::new() })
                }
                (_, Some(node)) => {
                    notes.push(Note { fate: Fate::Dropped, setting, detail: self.why_dropped(node, key) })
                }
                (_, None) => {}
            }
        }
        notes.sort_by_key(|note| note.fate);
        notes
    }

    fn why_dropped(&self, node: &Node, key: &str) -> String {
        let (from, to) = (self.source.scheduler(), self.to.scheduler().title());
        match (from.catalogue().fields_of(node.kind).child(key), key) {
            (None, _) => format!("{} ignores it too.", from.title()),
            _ if key.contains("label") => {
                format!("{to} has no node labels in its queues. Pods choose nodes by selectors and taints.")
            }
            _ => format!("{to} has no such setting."),
        }
    }
}
