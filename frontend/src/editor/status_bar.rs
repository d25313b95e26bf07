//! Below tree and inspector: all problems, all edits, undo, and the way to review.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic, Draft, Severity,
    wire::{Change, Role},
};

use super::{
    inspector::{Fixes, problem_key},
    review::ReviewDialog,
    state::editor,
    storage::{SaveState, Saving},
};
use crate::{
    components::{Differences, ProblemLine, problem_place, severity_look},
    deferred::{deferred, prefetch},
    session,
    ui::{Button, Icon, IconButton, Tone, Variant, aria, count, icons, toast},
};

const PORTION: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Drawer {
    Closed,
    Problems,
    Edits,
}

#[component]
pub fn StatusBar(saving: Saving, change: Option<Arc<Change>>) -> impl IntoView {
    let editor = editor();
    let (drawer, reviewing) = (RwSignal::new(Drawer::Problems), RwSignal::new(false));
    let toggle = move |own| drawer.update(|drawer| *drawer = if *drawer == own { Drawer::Closed } else { own });
    let changed = Memo::new(move |_| editor.draft.read().is_changed());
    Effect::new(move |_| changed.get().then(prefetch));
    let has_problems = Memo::new(move |_| !editor.problems.read().all.is_empty());
    let edits = move || match (editor.changes.read().all.len(), changed.get()) {
        (0, true) => "Text edited".to_owned(),
        (0, false) => "No edits".to_owned(),
        (edits, _) => count(edits, "edit"),
    };
    let unless = |possible: Signal<bool>, reason: &'static str| {
        Signal::derive(move || (!possible.get()).then(|| reason.to_owned()))
    };
    let discard = move || {
        editor.step(|draft| Ok(Draft::new(draft.base().clone())));
        toast(Tone::Neutral, "Draft discarded. Undo brings it back.");
    };
    let role = session::needs(Role::Editor);
    let cluster = session::cluster();
    let refusal = Signal::derive(move || {
        let blocking = editor.problems.read().all.iter().filter(|problem| problem.blocks()).count();
        role.get()
            .or_else(|| cluster.get().policy.observe_only.then(|| "This cluster is only observed.".to_owned()))
            .or_else(|| {
                (!changed.get() && editor.typing.read().is_empty())
                    .then(|| "There is nothing to submit yet.".to_owned())
            })
            .or_else(|| (blocking > 0).then(|| format!("Mend {} first.", count(blocking, "problem"))))
    });
    let review = move || {
        editor.finish_typing();
        reviewing.set(true);
    };
    view! {
        <Show when=move || drawer.get() == Drawer::Problems && has_problems.get()>
            <ProblemsDrawer />
        </Show>
        <Show when=move || drawer.get() == Drawer::Edits && changed.get()>
            <section class="drawer" aria-label="Edits" tabindex="0">
                {move || {
                    let revert = move |difference| _ = editor.step(|draft| draft.revert(&difference));
                    view! { <Differences differences=editor.changes.read().all.clone() on_revert=revert /> }
                }}
            </section>
        </Show>
        <section class="status-bar" aria-label="Draft">
            <button type="button" class="button quiet" aria-expanded=move || aria(drawer.get() == Drawer::Problems) on:click=move |_| toggle(Drawer::Problems)>
                <ProblemCounts />
            </button>
            <button type="button" class="button quiet" aria-expanded=move || aria(drawer.get() == Drawer::Edits) on:click=move |_| toggle(Drawer::Edits)>
                <Icon icon=icons::LuPencil />
                {edits}
            </button>
            <SaveNote saving changed />
            <span class="spacer" />
            <IconButton icon=icons::LuUndo2 label="Undo" refusal=unless(Signal::derive(move || !editor.past.read().is_empty()), "Nothing to undo.") on_press=move || editor.undo() />
            <IconButton icon=icons::LuRedo2 label="Redo" refusal=unless(Signal::derive(move || !editor.future.read().is_empty()), "Nothing to redo.") on_press=move || editor.redo() />
            <Button variant=Variant::Quiet refusal=unless(changed.into(), "There are no edits.") on_press=discard>"Discard"</Button>
            <Button variant=Variant::Primary refusal on_press=review>"Review and submit"</Button>
        </section>
        <Show when=move || reviewing.get()>
            {review_dialog(saving, change.clone(), reviewing)}
        </Show>
    }
}

fn review_dialog(saving: Saving, change: Option<Arc<Change>>, open: RwSignal<bool>) -> AnyView {
    deferred!(|(saving, change, open): (Saving, Option<Arc<Change>>, RwSignal<bool>)| {
        view! { <ReviewDialog saving change on_close=move || open.set(false) /> }
    })
    .open((saving, change, open))
}

#[component]
fn ProblemCounts() -> impl IntoView {
    let editor = editor();
    let counts = Memo::new(move |_| {
        let problems = editor.problems.read();
        [Severity::Error, Severity::Danger, Severity::Warning]
            .map(|severity| (severity, problems.all.iter().filter(|problem| problem.severity == severity).count()))
    });
    let part = |icon, tone: Tone, words: String| view! { <span class="tally" data-tone=tone.name()><Icon icon />{words}</span> };
    let parts = move || {
        let found = counts.get().into_iter().filter(|(_, number)| *number > 0).map(|(severity, number)| {
            let (icon, tone) = severity_look(severity);
            part(icon, tone, count(number, severity.as_str()))
        });
        let parts: Vec<_> = found.collect();
        if parts.is_empty() && editor.problems.read().are_known() {
            vec![part(icons::LuCircleCheck, Tone::Success, "No problems".to_owned())]
        } else {
            parts
        }
    };
    view! { <span class="row" aria-live="polite">{parts}</span> }
}

#[component]
fn SaveNote(saving: Saving, changed: Memo<bool>) -> impl IntoView {
    let editor = editor();
    let words = move || match saving.state.get() {
        SaveState::Saved | SaveState::NotKept if !changed.get() => format!("Revision {}", editor.base_revision.get()),
        SaveState::Saved => "Draft saved".to_owned(),
        SaveState::Saving => "Saving…".to_owned(),
        SaveState::Failed(reason, true) => format!("Kept in this browser only. {reason}"),
        SaveState::Failed(reason, false) => format!("Not saved. {reason}"),
        SaveState::Overtaken => "Not saved".to_owned(),
        SaveState::NotKept => "Viewers can try edits, which are not saved".to_owned(),
    };
    view! { <span class="muted ellipsis">{words}</span> }
}

#[component]
fn ProblemsDrawer() -> impl IntoView {
    let (editor, shown) = (editor(), RwSignal::new(PORTION));
    let line = move |problem: Diagnostic| {
        let (queue, field, fixes) = (problem.queue.clone(), problem.field.clone(), problem.fixes.clone());
        let go = move |_| match &queue {
            Some(queue) => editor.selection.reveal(queue, field.clone()),
            None => editor.view.set(Some("source".to_owned())),
        };
        let place =
            view! { <button type="button" class="problem-place link" on:click=go>{problem_place(&problem)}</button> }
                .into_any();
        view! { <ProblemLine problem place><Fixes fixes /></ProblemLine> }
    };
    let first = move || editor.problems.read().all.iter().take(shown.get()).cloned().enumerate().collect::<Vec<_>>();
    view! {
        <section class="drawer problems" aria-label="Problems" tabindex="0">
            <For each=first key=problem_key children=move |(_, problem)| line(problem) />
            <Show when=move || shown.get() < editor.problems.read().all.len()>
                <div class="pager"><Button small=true on_press=move || *shown.write() += PORTION * 4>"Show more"</Button></div>
            </Show>
        </section>
    }
}
