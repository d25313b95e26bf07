//! What stands under a control: its problems with their fixes, its earlier value, and where its value comes from.

use leptos::prelude::*;
use queuewright_schema::{Diagnostic, Fix, Origin};

use super::slot::Slot;
use crate::{
    components::{ProblemLine, node_title},
    editor::state::editor,
    ui::{Button, Icon, icons},
};

/// Equal for a problem that has not changed, so that a fix's button survives the blur that a click on it causes.
pub fn problem_key((index, problem): &(usize, Diagnostic)) -> (usize, String) {
    (
        *index,
        serde_json::to_string(&(&problem.queue, &problem.message, &problem.fixes, problem.preexisting))
            .unwrap_or_default(),
    )
}

#[component]
pub fn Fixes(fixes: Vec<Fix>) -> impl IntoView {
    let editor = editor();
    let button = move |fix: Fix| view! { <Button small=true icon=icons::LuWrench on_press=move || _ = editor.apply(&fix.edits)>{fix.title}</Button> };
    (!fixes.is_empty()).then(|| view! { <div class="row fixes">{fixes.into_iter().map(button).collect_view()}</div> })
}

pub fn problem_notes(problems: impl Fn() -> Vec<Diagnostic> + Send + Sync + 'static) -> impl IntoView {
    let line = |(_, problem): (usize, Diagnostic)| {
        let fixes = problem.fixes.clone();
        view! { <ProblemLine problem><Fixes fixes /></ProblemLine> }
    };
    view! { <div class="notes"><For each=move || problems().into_iter().enumerate() key=problem_key children=line /></div> }
}

pub fn earlier_value(slot: Slot) -> impl IntoView {
    move || {
        let before = slot.before()?;
        let words = before.as_ref().map_or_else(|| "not set".to_owned(), |value| slot.in_words(value));
        Some(view! {
            <button type="button" class="was" title="Revert" aria-label=format!("Revert {}, which was {words}", slot.label()) on:click=move |_| slot.set(before.clone())>
                <Icon icon=icons::LuRotateCcw />
                <span class="ellipsis">{format!("was {words}")}</span>
            </button>
        })
    }
}

pub fn origin(slot: Slot) -> impl IntoView {
    move || {
        let Origin::Inherited(from) = slot.effective().filter(|_| !slot.is_set())?.origin else { return None };
        let title = node_title(&from).to_owned();
        let go = move |_| slot.subject.editor.selection.reveal(&from, Some(slot.name()));
        Some(
            view! { <p class="hint">"Inherited from "<button type="button" class="link" on:click=go>{title}</button></p> },
        )
    }
}
