//! Short messages that go away by themselves.

use std::{sync::LazyLock, time::Duration};

use leptos::{html, prelude::*};

use super::{Icon, IconButton, Prose, Tone, icons, unique_id};

#[derive(Clone)]
struct Toast {
    id: String,
    tone: Tone,
    text: String,
}

static TOASTS: LazyLock<ArcRwSignal<Vec<Toast>>> = LazyLock::new(ArcRwSignal::default);

pub fn toast(tone: Tone, text: impl Into<String>) {
    let (id, text) = (unique_id(), text.into());
    TOASTS.update(|toasts| {
        toasts.retain(|toast| toast.text != text);
        toasts.push(Toast { id: id.clone(), tone, text });
    });
    set_timeout(move || dismiss(&id), Duration::from_secs(if tone == Tone::Danger { 15 } else { 5 }));
}

fn dismiss(id: &str) {
    TOASTS.write().retain(|toast| toast.id != id);
}

#[component]
pub fn Toasts() -> impl IntoView {
    let stack = NodeRef::<html::Div>::new();
    // Showing it again puts it above any dialog that has opened since.
    Effect::new(move |_| {
        TOASTS.track();
        stack.get().map(|stack| stack.hide_popover().and_then(|()| stack.show_popover()))
    });
    view! {
        <div class="toasts" popover="manual" node_ref=stack aria-live="polite">
            <For each=|| TOASTS.get() key=|toast| toast.id.clone() let:toast>
                <div class="toast" data-tone=toast.tone.name()>
                    <Icon icon=toast.tone.icon() />
                    <Prose text=toast.text />
                    <IconButton icon=icons::LuX label="Dismiss" on_press=move || dismiss(&toast.id) />
                </div>
            </For>
        </div>
    }
}
