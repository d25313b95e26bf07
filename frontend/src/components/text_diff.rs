//! The lines that differ between two texts.

use leptos::prelude::*;
use queuewright_schema::text::{DiffLine, LineChange, line_diff};

use crate::ui::in_portions;

pub fn text_diff(old: &str, new: &str) -> AnyView {
    let hunks = line_diff(old, new, 3);
    if hunks.is_empty() {
        return view! { <p class="muted padded">"The texts are the same."</p> }.into_any();
    }
    // None stands for the unchanged lines between two hunks.
    let lines: Vec<Option<DiffLine>> =
        hunks.into_iter().flat_map(|hunk| std::iter::once(None).chain(hunk.into_iter().map(Some))).skip(1).collect();
    let line = |line: &Option<DiffLine>| {
        let Some(line) = line else { return view! { <div class="diff-gap">"⋯"</div> }.into_any() };
        let (class, sign) = match line.change {
            LineChange::Same => ("diff-line", " "),
            LineChange::Removed => ("diff-line removed", "−"),
            LineChange::Added => ("diff-line added", "+"),
        };
        view! {
            <div class=class>
                <span class="diff-number">{line.old_number}</span>
                <span class="diff-number">{line.new_number}</span>
                <span class="diff-sign">{sign}</span>
                <span>{line.text.clone()}</span>
            </div>
        }
        .into_any()
    };
    view! { <div class="diff" role="group" aria-label="Text diff" tabindex="0"><div>{in_portions(lines, 200, line)}</div></div> }
        .into_any()
}
