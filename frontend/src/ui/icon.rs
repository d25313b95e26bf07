//! Lucide's icons, drawn inline.

use leptos::prelude::*;

pub type Glyph = icondata_core::Icon;

/// Decoration only: the words beside it, or its button's label, carry the meaning.
#[component]
pub fn Icon(icon: Glyph, #[prop(optional)] spin: bool) -> impl IntoView {
    view! { <svg class="icon" class:spin=spin viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
}
