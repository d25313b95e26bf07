//! Primitives that know nothing of queues. Their look is in `styles/`.

mod button;
mod chips;
mod dialog;
mod feedback;
mod form;
mod icon;
mod layout;
mod menu;
mod moment;
mod text;
mod time;
mod toast;

pub use icondata_lu as icons;

pub use self::{
    button::*, chips::*, dialog::*, feedback::*, form::*, icon::*, layout::*, menu::*, moment::*, text::*, time::*,
    toast::*,
};

/// Colour means state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Neutral,
    Info,
    Success,
    Warning,
    Danger,
}

impl Tone {
    /// The value of `data-tone`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Info => "info",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Danger => "danger",
        }
    }

    pub fn icon(self) -> Glyph {
        match self {
            Self::Neutral | Self::Info => icons::LuInfo,
            Self::Success => icons::LuCircleCheck,
            Self::Warning => icons::LuTriangleAlert,
            Self::Danger => icons::LuCircleX,
        }
    }
}

/// For tying a label to its control.
pub fn unique_id() -> String {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// ARIA wants the words, where HTML's own flags are present or absent.
pub fn aria(flag: bool) -> &'static str {
    if flag { "true" } else { "false" }
}
