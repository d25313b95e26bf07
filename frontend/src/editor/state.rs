//! The draft is the one source; everything else in the editor is derived from it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use leptos::prelude::*;
use queuewright_schema::{
    Checkpoint, Diagnostic, Document, Draft, Edit, EditError, Environment, Model, Rollout, Scheduler, Share,
    diff_models,
    locks::{self, Lock},
    mark_preexisting,
    wire::{LiveQueue, LiveQueues, RevisionId},
};

use super::{
    Opening,
    findings::{Changes, Problems},
    selection::Selection,
    structure::Task,
};
use crate::{
    api,
    links::Parameter,
    query::Query,
    session,
    ui::{Tone, toast},
};

const UNDO_STEPS: usize = 100;
const MANY_QUEUES: usize = 500;

pub type Live = HashMap<Arc<str>, LiveQueue>;

#[derive(Clone, Copy)]
pub struct Editor {
    pub scheduler: &'static dyn Scheduler,
    pub environment: Memo<Arc<Environment>>,
    pub base_revision: RwSignal<RevisionId>,
    pub draft: RwSignal<Draft>,
    /// What the focused field would do. It is validated at once, and written to the text when the field is left.
    pub typing: RwSignal<Vec<Edit>>,
    pub past: RwSignal<Vec<Checkpoint>>,
    pub future: RwSignal<Vec<Checkpoint>>,
    pub base: Memo<Document>,
    /// The draft's last state that had a tree.
    pub document: Memo<Document>,
    pub problems: Memo<Arc<Problems>>,
    pub changes: Memo<Arc<Changes>>,
    /// By node id of `document`.
    pub shares: Memo<Arc<Vec<Share>>>,
    pub live: Memo<Arc<Live>>,
    pub selection: Selection,
    pub view: Parameter,
    pub has_inspector: RwSignal<bool>,
    pub task: RwSignal<Option<Task>>,
    judge: Judge,
}

/// What a draft is judged by, besides the scheduler's rules.
#[derive(Clone, Copy)]
struct Judge {
    environment: Memo<Arc<Environment>>,
    locks: Memo<Vec<Lock>>,
    base_problems: Memo<Arc<Vec<Diagnostic>>>,
}

impl Judge {
    fn check(self, draft: &Draft, model: &Model) -> Vec<Diagnostic> {
        let (document, base) = (draft.document(), draft.base().model());
        let mut found = document.check_model(model, Some((base, Rollout::Planned)), &self.environment.get());
        if !found.is_empty() {
            mark_preexisting(&mut found, &self.base_problems.get());
        }
        let locks = self.locks.read();
        if !locks.is_empty() && document.unreadable().is_none() {
            found.splice(..0, locks::check(&locks, &diff_models(document.scheduler(), base, model)));
        }
        found
    }
}

pub fn editor() -> Editor {
    expect_context()
}

impl Editor {
    pub fn new(opening: &Opening) -> Self {
        let (cluster, name) = (session::cluster(), session::cluster_name());
        let scheduler = opening.draft.base().scheduler();
        let (draft, typing) = (RwSignal::new(opening.draft.clone()), RwSignal::new(Vec::new()));
        let environment = Memo::new(move |_| Arc::new(cluster.get().environment.clone()));
        let base = Memo::new(move |_| draft.read().base().clone());
        let document = Memo::new(move |last: Option<&Document>| match draft.read().document() {
            broken if broken.unreadable().is_some() => last.cloned().unwrap_or_else(|| base.get()),
            readable => readable.clone(),
        });
        let base_problems =
            Memo::new(move |_| Arc::new(base.with(|base| base.check_model(base.model(), None, &environment.get()))));
        let judge = Judge { environment, locks: Memo::new(move |_| cluster.get().locks.clone()), base_problems };
        let [validates, has_inspector] = stages(opening.draft.document());
        let problems = Memo::new(move |_| {
            if !validates.get() {
                return Arc::default();
            }
            let (draft, typing) = (draft.read(), typing.read());
            let preview = (!typing.is_empty()).then(|| draft.document().preview(&typing).ok()).flatten();
            let model = preview.as_ref().unwrap_or(draft.document().model());
            let mut found = judge.check(&draft, model);
            // Only problems without a queue need a line to be found by.
            found.iter_mut().filter(|problem| problem.queue.is_none()).take(20).for_each(|problem| {
                draft.document().place(std::slice::from_mut(problem));
            });
            Arc::new(Problems::new(found, model))
        });
        let queues = Query::<LiveQueues>::watched(move || api::of_cluster(&name.read_value(), "/queues"));
        let live = Memo::new(move |_| {
            Arc::new(queues.get().map(|queues| by_path(&queues.items, base.read().model())).unwrap_or_default())
        });
        Self {
            scheduler,
            environment,
            base_revision: RwSignal::new(opening.base),
            draft,
            typing,
            past: RwSignal::default(),
            future: RwSignal::default(),
            base,
            document,
            problems,
            changes: Memo::new(move |_| Arc::new(Changes::new(&base.read(), &document.read()))),
            shares: Memo::new(move |_| Arc::new(scheduler.shares(document.read().model(), &environment.get()))),
            live,
            selection: Selection::new(document, live),
            view: Parameter::new("view"),
            has_inspector,
            task: RwSignal::new(None),
            judge,
        }
    }

    /// The problems that the edits would add to the draft's.
    pub fn problems_with(self, edits: &[Edit]) -> Result<Vec<Diagnostic>, EditError> {
        let draft = self.draft.read();
        let model = draft.document().preview(edits)?;
        let mut found = self.judge.check(&draft, &model);
        mark_preexisting(&mut found, &self.problems.get().all);
        found.retain(|problem| !problem.preexisting);
        Ok(found)
    }

    /// Makes the edits as one step to undo. False if they were refused, which the user is then told.
    pub fn apply(self, edits: &[Edit]) -> bool {
        self.step(|draft| draft.edit(edits))
    }

    pub fn step(self, change: impl FnOnce(&Draft) -> Result<Draft, EditError>) -> bool {
        self.finish_typing();
        let before = self.draft.get_untracked();
        match change(&before) {
            Ok(after) if after == before => {}
            Ok(after) => {
                self.past.update(|past| {
                    past.drain(..past.len().saturating_sub(UNDO_STEPS - 1));
                    past.push(before.checkpoint());
                });
                self.future.write().clear();
                self.draft.set(after);
            }
            Err(error) => {
                toast(Tone::Danger, error.to_string());
                return false;
            }
        }
        true
    }

    pub fn finish_typing(self) {
        // A field also loses the focus when the editor is closed, by which time the signal is gone.
        if let Some(edits) = self.typing.try_get_untracked().filter(|edits| !edits.is_empty()) {
            self.typing.set(Vec::new());
            self.apply(&edits);
        }
    }

    pub fn undo(self) {
        self.travel(self.past, self.future);
    }

    pub fn redo(self) {
        self.travel(self.future, self.past);
    }

    fn travel(self, from: RwSignal<Vec<Checkpoint>>, to: RwSignal<Vec<Checkpoint>>) {
        self.finish_typing();
        let Some(checkpoint) = from.write().pop() else { return };
        let now = self.draft.get_untracked();
        to.write().push(now.checkpoint());
        self.draft.set(now.restore(checkpoint));
    }

    /// Starts over from a draft, perhaps on another base, where the earlier steps would mean something else.
    pub fn reset(self, base: RevisionId, draft: Draft) {
        self.typing.set(Vec::new());
        self.past.set(Vec::new());
        self.future.set(Vec::new());
        self.base_revision.set(base);
        self.draft.set(draft);
    }
}

/// With a large file, the first validation and then the inspector wait until the tree is on the screen. Each has a task
/// of its own, so that the tree takes input in between.
fn stages(document: &Document) -> [RwSignal<bool>; 2] {
    let is_small = document.model().nodes().len() < MANY_QUEUES;
    let stages = [is_small; 2].map(RwSignal::new);
    if !is_small {
        request_animation_frame(move || {
            for stage in stages {
                set_timeout(move || _ = stage.try_set(true), Duration::ZERO);
            }
        });
    }
    stages
}

fn by_path(queues: &[LiveQueue], model: &Model) -> Live {
    let entry = |queue: &LiveQueue| {
        let tree =
            queue.partition.as_ref().and_then(|name| model.trees().find(|tree| tree.name.eq_ignore_ascii_case(name)));
        (format!("{}{}", tree.map_or("", |tree| &tree.path), queue.path).into(), queue.clone())
    };
    queues.iter().map(entry).collect()
}
