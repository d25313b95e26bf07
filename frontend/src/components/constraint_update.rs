//! What an update of a placement constraint does, with a node to show it.

use leptos::prelude::*;
use queuewright_schema::constraints::{Comparison, Effect, Example};

use crate::ui::{Badge, Prose, Tone};

#[component]
pub fn ConstraintEffect(comparison: Comparison) -> impl IntoView {
    let (word, tone, meaning) = match comparison.effect {
        Effect::Equivalent => ("Equivalent", Tone::Neutral, "The same nodes pass."),
        Effect::Relaxation => ("Relaxation", Tone::Info, "Every node that passed still does, and more."),
        Effect::Tightening => ("Tightening", Tone::Warning, "Some nodes no longer pass."),
        Effect::Mixed => ("Mixed", Tone::Warning, "Some nodes newly pass, and others no longer do."),
        Effect::Undecided => ("Undecided", Tone::Warning, "There are too many alternatives to tell which nodes pass."),
    };
    let example = |lead: &'static str, example: Option<Example>| {
        example.map(|example| view! { <p><span class="strong">{lead}</span><Prose text=format!(" {}.", example.in_words()) /></p> })
    };
    view! {
        <div class="constraint-effect">
            <p class="row"><Badge tone>{word}</Badge>{meaning}</p>
            {example("Newly passes, for example:", comparison.gained)}
            {example("No longer passes, for example:", comparison.lost)}
            <p class="muted">"It holds for containers placed with the new revision. Those that run stay where they are."</p>
        </div>
    }
}
