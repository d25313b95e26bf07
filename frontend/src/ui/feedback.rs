//! Ways to show a state: badges, banners, meters, and what stands in for missing content.

use leptos::prelude::*;

use super::{Glyph, Icon, Prose, Tone, icons};

#[component]
pub fn Badge(#[prop(optional)] tone: Tone, #[prop(optional)] in_motion: bool, children: Children) -> impl IntoView {
    view! {
        <span class="badge" data-tone=tone.name()>
            {in_motion.then(|| view! { <Icon icon=icons::LuLoaderCircle spin=true /> })}
            {children()}
        </span>
    }
}

#[component]
pub fn Banner(tone: Tone, children: Children) -> impl IntoView {
    view! {
        <div class="banner" data-tone=tone.name() role=if tone == Tone::Danger { "alert" } else { "status" }>
            <Icon icon=tone.icon() />
            <div class="banner-body">{children()}</div>
        </div>
    }
}

#[component]
pub fn ErrorBanner(#[prop(into)] message: Signal<Option<String>>) -> impl IntoView {
    move || message.get().map(|text| view! { <Banner tone=Tone::Danger><Prose text /></Banner> })
}

#[component]
pub fn Empty(
    icon: Glyph,
    #[prop(into)] title: String,
    #[prop(into)] text: String,
    #[prop(optional)] tone: Tone,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty" data-tone=tone.name()>
            <span class="empty-icon"><Icon icon /></span>
            <p class="empty-title">{title}</p>
            <p class="muted"><Prose text /></p>
            {children.map(|children| children())}
        </div>
    }
}

#[component]
pub fn Skeleton() -> impl IntoView {
    view! { <div class="skeleton" role="status" aria-label="Loading"><div /><div /><div /></div> }
}

/// A bar filled to a fraction. It turns amber when nearly full.
#[component]
pub fn Meter(fraction: f64) -> impl IntoView {
    let tone = if fraction >= 0.9 { Tone::Warning } else { Tone::Info };
    view! {
        <span class="meter" data-tone=tone.name() aria-hidden="true">
            <span style:width=percent(fraction.clamp(0.0, 1.0)) />
        </span>
    }
}

/// A fraction as a CSS length.
pub fn percent(fraction: f64) -> String {
    format!("{:.3}%", fraction * 100.0)
}
