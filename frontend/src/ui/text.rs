//! Text with a little structure. All of it stays text: nothing here is read as markup.

use leptos::prelude::*;
pub use queuewright_schema::count;

use super::{Button, Tone, icons, toast};

/// Sets what stands between backticks as code.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    view! { <span>{text.split('`').enumerate().map(part).collect_view()}</span> }
}

#[component]
pub fn CopyBlock(#[prop(into)] text: String, label: &'static str) -> impl IntoView {
    let copied = text.clone();
    let copy = move || {
        // Browsers offer the clipboard only to pages served over HTTPS or from this machine.
        if window().is_secure_context() {
            _ = window().navigator().clipboard().write_text(&copied);
            toast(Tone::Success, "Copied.");
        } else {
            toast(Tone::Neutral, "This browser lets only HTTPS pages copy. Select the text instead.");
        }
    };
    view! {
        <div class="copy-block">
            <pre role="group" aria-label=label>{text}</pre>
            <Button small=true icon=icons::LuCopy on_press=copy>"Copy"</Button>
        </div>
    }
}

/// The first items of a long list, with a button for more, so that thousands do not stall the page.
pub fn in_portions<T: Send + Sync + 'static, V: IntoView + 'static>(
    items: Vec<T>,
    portion: usize,
    draw: impl Fn(&T) -> V + Send + Sync + 'static,
) -> impl IntoView {
    let (shown, total) = (RwSignal::new(portion), items.len());
    let draw = std::sync::Arc::new(move |index: usize| draw(&items[index]));
    view! {
        <For each=move || 0..shown.get().min(total) key=|index| *index children=move |index| draw(index) />
        <Show when=move || shown.get() < total>
            <div class="pager">
                <Button small=true on_press=move || *shown.write() += portion * 4>
                    {move || format!("Show more ({} left)", total.saturating_sub(shown.get()))}
                </Button>
            </div>
        </Show>
    }
}
