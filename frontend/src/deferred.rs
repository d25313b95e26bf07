//! Code that is fetched when first needed, so that the queue tree does not wait for it.

use std::pin::Pin;

use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_split::{self, SplitLoaderError},
};

use crate::{
    query::RETRY,
    ui::{Button, Empty, Skeleton, Tone, icons, toast},
};

const NOT_LOADED: &str = "The server cannot be reached, or has been upgraded since this page was opened.";

/// `deferred!(|name: Type| …)`, or `deferred!(|| …)`. The closure captures nothing, and gives a view, if only `()`.
///
/// The build moves it, with all that only such closures use, to a file of its own.
macro_rules! deferred {
    (|| $view:expr) => {
        $crate::deferred::deferred!(|_nothing: ()| $view).show(())
    };
    (|$given:tt: $type:ty| $view:expr) => {{
        use leptos::{prelude::*, wasm_split};

        #[wasm_split::wasm_split(deferred, wasm_split_path = wasm_split, fallible)]
        fn load() -> Result<fn($type) -> AnyView, wasm_split::SplitLoaderError> {
            Ok(|$given| $view.into_any())
        }
        $crate::deferred::Deferred(|| Box::pin(load()))
    }};
}

pub(crate) use deferred;

type Loading<T> = Pin<Box<dyn Future<Output = Result<fn(T) -> AnyView, SplitLoaderError>>>>;

pub struct Deferred<T>(pub fn() -> Loading<T>);

impl<T: Clone + Send + Sync + 'static> Deferred<T> {
    /// As a part of the page.
    pub fn show(self, value: T) -> AnyView {
        self.draw(value, |failed| if failed { not_loaded() } else { view! { <Skeleton /> }.into_any() })
    }

    /// As a dialog, for which nothing stands in.
    pub fn open(self, value: T) -> AnyView {
        self.draw(value, |failed| failed.then(|| toast(Tone::Danger, NOT_LOADED)).into_any())
    }

    /// For its effect alone.
    pub fn run(self, value: T) {
        spawn_local(async move {
            match self.0().await {
                Ok(act) => drop(act(value)),
                Err(_) => toast(Tone::Danger, NOT_LOADED),
            }
        });
    }

    fn draw(self, value: T, stand_in: fn(bool) -> AnyView) -> AnyView {
        let (loaded, failed, again) = (RwSignal::new(None), RwSignal::new(false), Trigger::new());
        Effect::new(move |_| {
            again.track();
            spawn_local(async move {
                if let Ok(draw) = self.0().await {
                    loaded.try_set(Some(draw));
                } else if failed.try_maybe_update(|failed| (!std::mem::replace(failed, true), ())).is_some() {
                    set_timeout(move || again.notify(), RETRY);
                }
            });
        });
        let content = move || match loaded.get() {
            Some(draw) => untrack(|| draw(value.clone())),
            None => stand_in(failed.get()),
        };
        content.into_any()
    }
}

fn not_loaded() -> AnyView {
    view! {
        <Empty icon=icons::LuCloudOff title="Could not load" text=NOT_LOADED tone=Tone::Danger>
            <Button on_press=|| _ = location().reload()>"Reload"</Button>
        </Empty>
    }
    .into_any()
}

/// For when some of it is likely to be asked for next.
pub fn prefetch() {
    #[wasm_split::wasm_split(deferred, wasm_split_path = wasm_split, fallible)]
    fn load() -> Result<(), SplitLoaderError> {
        Ok(())
    }
    spawn_local(async { _ = load().await });
}
