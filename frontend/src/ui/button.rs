//! Buttons.

use leptos::prelude::*;

use super::{Glyph, Icon, Tone, icons, toast};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Plain,
    Primary,
    Danger,
    Quiet,
}

/// One that is unavailable stays focusable, and says why.
#[component]
pub fn Button(
    #[prop(optional)] variant: Variant,
    #[prop(optional)] small: bool,
    #[prop(optional)] icon: Option<Glyph>,
    /// Names a button that has only an icon.
    #[prop(optional, into)]
    label: Option<String>,
    #[prop(optional, into)] refusal: Signal<Option<String>>,
    #[prop(optional, into)] busy: Signal<bool>,
    /// Without it, the button submits its form.
    #[prop(optional, into)]
    on_press: Option<Callback<()>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let press = move |event: leptos::ev::MouseEvent| match (refusal.get(), on_press) {
        (Some(reason), _) => {
            event.prevent_default();
            toast(Tone::Neutral, reason);
        }
        (None, Some(on_press)) => on_press.run(()),
        (None, None) => {}
    };
    let (title, icon_only) = (label.clone(), children.is_none());
    view! {
        <button
            type=if on_press.is_some() { "button" } else { "submit" }
            class="button"
            class:primary=variant == Variant::Primary
            class:danger=variant == Variant::Danger
            class:quiet=variant == Variant::Quiet
            class:small=small
            class:icon-only=icon_only
            aria-label=label
            title=move || refusal.get().or_else(|| title.clone())
            aria-disabled=move || refusal.get().map(|_| "true")
            on:click=press
        >
            {move || match busy.get() {
                true => Some(view! { <Icon icon=icons::LuLoaderCircle spin=true /> }),
                false => icon.map(|icon| view! { <Icon icon spin=false /> }),
            }}
            {children.map(|children| children())}
        </button>
    }
}

/// A small button with only an icon.
#[component]
pub fn IconButton(
    icon: Glyph,
    #[prop(into)] label: String,
    #[prop(optional, into)] refusal: Signal<Option<String>>,
    #[prop(into)] on_press: Callback<()>,
) -> impl IntoView {
    view! { <Button variant=Variant::Quiet small=true icon label refusal on_press /> }
}
