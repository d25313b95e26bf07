//! The apply: a plan before approval, and step by step once it runs.

use leptos::prelude::*;
use queuewright_schema::wire::{Step, StepState};

use crate::ui::{Card, Icon, Prose, Tone, count, icons};

#[component]
pub fn Steps(steps: Vec<Step>, unconfirmed: Vec<String>) -> impl IntoView {
    let title = if steps.iter().all(|step| step.state == StepState::Pending) { "Apply plan" } else { "Apply" };
    let line = |step: Step| {
        let (icon, tone, word) = match step.state {
            StepState::Pending => (icons::LuCircleDashed, Tone::Neutral, "To do"),
            StepState::Running => (icons::LuLoaderCircle, Tone::Info, "Running"),
            StepState::Done => (icons::LuCircleCheck, Tone::Success, "Done"),
            StepState::Failed => (icons::LuCircleX, Tone::Danger, "Failed"),
            StepState::Skipped => (icons::LuCircleMinus, Tone::Neutral, "Skipped"),
        };
        view! {
            <li data-tone=tone.name()>
                <Icon icon spin=step.state == StepState::Running />
                <div>
                    <p><span class="visually-hidden">{word}": "</span><Prose text=step.title /></p>
                    {step.message.map(|text| view! { <p class="hint"><Prose text /></p> })}
                </div>
            </li>
        }
    };
    let hidden = (!unconfirmed.is_empty()).then(|| {
        view! {
            <details>
                <summary>{format!("{} not confirmed", count(unconfirmed.len(), "field"))}</summary>
                <ul class="hint">{unconfirmed.into_iter().take(100).map(|field| view! { <li>{field}</li> }).collect_view()}</ul>
            </details>
        }
    });
    (!steps.is_empty()).then(
        || view! { <Card title><ol class="checklist">{steps.into_iter().map(line).collect_view()}</ol>{hidden}</Card> },
    )
}
