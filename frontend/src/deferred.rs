//! Code that is fetched when first needed, so that the queue tree does not wait for the other pages.

use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_split::{self, SplitLoaderError},
};

use crate::{
    query::RETRY,
    ui::{Button, Empty, Skeleton, Tone, icons},
};

/// `deferred!(|| view! { … })`, or with one argument `deferred!(value, |name: Type| view! { … })`.
///
/// The closure captures nothing. The build moves it, with all that only such closures use, to a file of its own.
macro_rules! deferred {
    (|| $view:expr) => {
        $crate::deferred::deferred!((), |_nothing: ()| $view)
    };
    ($value:expr, |$name:ident: $type:ty| $view:expr) => {{
        use leptos::{prelude::*, wasm_split};

        #[wasm_split::wasm_split(deferred, wasm_split_path = wasm_split, fallible)]
        fn load() -> Result<fn($type) -> AnyView, wasm_split::SplitLoaderError> {
            Ok(|$name| $view.into_any())
        }
        $crate::deferred::when_loaded(|| Box::pin(load()), $value)
    }};
}

pub(crate) use deferred;

type Loading<T> = std::pin::Pin<Box<dyn Future<Output = Result<fn(T) -> AnyView, SplitLoaderError>>>>;

pub fn when_loaded<T: Clone + Send + Sync + 'static>(load: fn() -> Loading<T>, value: T) -> AnyView {
    let (loaded, again) = (RwSignal::new(None), Trigger::new());
    Effect::new(move |_| {
        again.track();
        spawn_local(async move {
            let draw = load().await.ok();
            if loaded.try_set(Some(draw)).is_none() && draw.is_none() {
                set_timeout(move || again.notify(), RETRY);
            }
        });
    });
    let content = move || match loaded.get() {
        None => view! { <Skeleton /> }.into_any(),
        Some(Some(draw)) => untrack(|| draw(value.clone())),
        Some(None) => not_loaded(),
    };
    content.into_any()
}

fn not_loaded() -> AnyView {
    let text = "The server cannot be reached, or has been upgraded since this page was opened.";
    view! {
        <Empty icon=icons::LuCloudOff title="Could not load" text tone=Tone::Danger>
            <Button on_press=|| _ = location().reload()>"Reload"</Button>
        </Empty>
    }
    .into_any()
}

/// For when another page is likely to be asked for next.
pub fn prefetch() {
    #[wasm_split::wasm_split(deferred, wasm_split_path = wasm_split, fallible)]
    fn load() -> Result<(), SplitLoaderError> {
        Ok(())
    }
    spawn_local(async { _ = load().await });
}
