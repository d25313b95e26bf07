//! What changed, in words, queue by queue.

use leptos::prelude::*;
use queuewright_schema::{
    Difference, DifferenceKind,
    constraints::{Subject, Update},
    wire::Mismatch,
};

use super::ConstraintEffect;
use crate::ui::{Badge, Icon, IconButton, Table, Tone, icons, in_portions};

pub fn node_title(path: &str) -> &str {
    if path.is_empty() { "Scheduler settings" } else { path }
}

/// A queue's path, which wraps at its dots.
pub fn queue_path(path: &str) -> AnyView {
    let parts = node_title(path).split_inclusive('.').map(|part| view! { {part.to_owned()}<wbr /> });
    view! { <span class="path">{parts.collect_view()}</span> }.into_any()
}

/// Like [`node_title`], but it tells a named constraint from the scheduler's settings.
pub fn place_title<'a>(path: &'a str, field: Option<&str>) -> &'a str {
    if matches!(Subject::at(path, field), Some(Subject::Named(_))) { "Named constraints" } else { node_title(path) }
}

fn title(difference: &Difference) -> &str {
    place_title(&difference.queue, difference.field.as_deref())
}

#[component]
pub fn Differences(
    differences: Vec<Difference>,
    /// Leaves out the example nodes of a constraint's update.
    #[prop(optional)]
    brief: bool,
    #[prop(optional, into)] on_revert: Option<Callback<Difference>>,
) -> impl IntoView {
    if differences.is_empty() {
        return view! { <p class="muted padded">"The meaning is the same: only comments or layout differ."</p> }
            .into_any();
    }
    let by_queue: Vec<Vec<Difference>> = differences.chunk_by(|a, b| title(a) == title(b)).map(<[_]>::to_vec).collect();
    let queue = move |differences: &Vec<Difference>| {
        view! {
            <div class="difference-queue">
                {queue_path(title(&differences[0]))}
                <ul>{differences.iter().map(|difference| line(difference.clone(), brief, on_revert)).collect_view()}</ul>
            </div>
        }
    };
    view! { <div class="differences">{in_portions(by_queue, 50, queue)}</div> }.into_any()
}

fn line(difference: Difference, brief: bool, on_revert: Option<Callback<Difference>>) -> impl IntoView {
    let unset = || view! { <span class="muted">"not set"</span> }.into_any();
    let words = match difference.kind {
        DifferenceKind::Added => view! {
            <span><Badge tone=Tone::Success>"+ Added"</Badge></span>
            <span>{difference.after_text.clone()}</span>
        }
        .into_any(),
        DifferenceKind::Removed => view! {
            <span><Badge tone=Tone::Danger>"− Removed"</Badge></span>
            <span class="muted">{difference.before_text.clone()}</span>
        }
        .into_any(),
        DifferenceKind::Changed => view! {
            <span title=difference.field.clone()>{difference.label.clone()}</span>
            <span class="difference-values">
                {difference.before_text.clone().map_or_else(unset, |text| view! { <del>{text}</del> }.into_any())}
                <Icon icon=icons::LuArrowRight />
                <span class="visually-hidden">" to "</span>
                {difference.after_text.clone().map_or_else(unset, |text| view! { <ins>{text}</ins> }.into_any())}
            </span>
        }
        .into_any(),
    };
    let comparison = Update::of(&difference).filter(|_| !brief).and_then(|update| update.comparison());
    let label = format!("Revert {} {}", node_title(&difference.queue), difference.label.as_deref().unwrap_or_default());
    let revert = on_revert.map(|on_revert| {
        view! { <IconButton icon=icons::LuRotateCcw label=label.trim() on_press=move || on_revert.run(difference.clone()) /> }
    });
    view! { <li class="difference">{words} {revert} {comparison.map(|comparison| view! { <ConstraintEffect comparison /> })}</li> }
}

/// Where a running scheduler is not as configured.
#[component]
pub fn Mismatches(mismatches: Vec<Mismatch>) -> impl IntoView {
    let row = |mismatch: Mismatch| {
        view! {
            <tr>
                <td>{queue_path(&mismatch.queue.unwrap_or_default())}</td>
                <td>{mismatch.field}</td>
                <td>{mismatch.expected}</td>
                <td>{mismatch.found}</td>
            </tr>
        }
    };
    view! {
        <Table columns=&["Queue", "Field", "Configured", "Running"]>{mismatches.into_iter().take(200).map(row).collect_view()}</Table>
    }
}
