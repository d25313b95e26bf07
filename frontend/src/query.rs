//! Server data and requests as signals.

use std::{future::Future, sync::Arc, time::Duration};

use leptos::{prelude::*, task::spawn_local};
use queuewright_schema::wire::{Page, ProblemCode};
use serde::de::DeserializeOwned;

use crate::{
    api::{self, ApiError, ApiResult},
    ui::{Banner, Button, Empty, Skeleton, Tone, icons, toast},
};

/// How often to look again while the server is moving something along, and otherwise.
pub const IN_MOTION: Duration = Duration::from_millis(500);
pub const AT_REST: Duration = Duration::from_secs(10);
/// How soon to ask again for what could not be fetched.
pub const RETRY: Duration = Duration::from_secs(3);

pub trait Data: DeserializeOwned + PartialEq + Send + Sync + 'static {}
impl<T: DeserializeOwned + PartialEq + Send + Sync + 'static> Data for T {}

/// The answer to a `GET`, fetched again when its path changes. The last good answer outlives a failed refresh.
pub struct Query<T> {
    data: RwSignal<Option<Arc<T>>>,
    error: RwSignal<Option<ApiError>>,
    again: Trigger,
}

impl<T> Clone for Query<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Query<T> {}

impl<T: Data> Query<T> {
    pub fn once(path: impl Fn() -> String + 'static) -> Self {
        Self::polled(path, |_| None)
    }

    pub fn watched(path: impl Fn() -> String + 'static) -> Self {
        Self::polled(path, |_| Some(AT_REST))
    }

    pub fn polled(
        path: impl Fn() -> String + 'static,
        pause: impl Fn(&T) -> Option<Duration> + Copy + 'static,
    ) -> Self {
        let query = Self { data: RwSignal::new(None), error: RwSignal::new(None), again: Trigger::new() };
        let latest = StoredValue::new(0_u32);
        Effect::new(move |_| {
            query.again.track();
            let path = path();
            latest.update_value(|request| *request += 1);
            let request = latest.get_value();
            let is_latest = move || latest.try_get_value() == Some(request);
            spawn_local(async move {
                let answer = api::get::<T>(&path).await;
                let pause = answer.as_ref().map_or(Some(RETRY), pause);
                if is_latest() {
                    query.take(answer);
                }
                if let Some(pause) = pause {
                    set_timeout(
                        move || {
                            if is_latest() {
                                query.refresh()
                            }
                        },
                        pause,
                    );
                }
            });
        });
        query
    }

    fn take(self, answer: ApiResult<T>) {
        let error = answer.as_ref().err().cloned();
        if self.error.with_untracked(|shown| *shown != error) {
            self.error.set(error);
        }
        if let Some(data) = answer.ok().filter(|data| self.data.with_untracked(|shown| shown.as_deref() != Some(data)))
        {
            self.data.set(Some(Arc::new(data)));
        }
    }

    pub fn refresh(self) {
        self.again.notify();
    }

    pub fn get(self) -> Option<Arc<T>> {
        self.data.get()
    }

    pub fn error(self) -> Option<ApiError> {
        self.error.get()
    }

    /// Draws the data afresh whenever it changes.
    pub fn show<V: IntoView + 'static>(self, draw: impl Fn(&T) -> V + Send + Sync + 'static) -> impl IntoView {
        self.frame(move || self.get().map(|data| untrack(|| draw(&data)).into_any()))
    }

    /// Draws once, when the data first arrives, so that focus and input survive later answers.
    pub fn show_once<V: IntoView + 'static>(
        self,
        draw: impl Fn(Signal<Arc<T>>) -> V + Send + Sync + 'static,
    ) -> impl IntoView {
        let arrived = Memo::new(move |_| self.data.with(Option::is_some));
        let data = Signal::derive(move || self.get().expect("data that has arrived stays"));
        self.frame(move || arrived.get().then(|| untrack(|| draw(data)).into_any()))
    }

    fn frame(self, content: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> impl IntoView {
        let arrived = Memo::new(move |_| self.data.with(Option::is_some));
        let again = self.again;
        view! {
            {move || placeholder(arrived.get(), self.error(), again)}
            {content}
        }
    }
}

/// What stands in for data that has not arrived, or above data that could not be refreshed.
pub fn placeholder(arrived: bool, error: Option<ApiError>, again: Trigger) -> AnyView {
    match (arrived, error) {
        (true, None) => ().into_any(),
        (true, Some(error)) => {
            view! { <Banner tone=Tone::Warning>"This may be out of date. " {error.message}</Banner> }.into_any()
        }
        (false, None) => view! { <Skeleton /> }.into_any(),
        (false, Some(error)) if error.is(ProblemCode::NotFound) => {
            view! { <Empty icon=icons::LuSearchX title="Not found" text=error.message /> }.into_any()
        }
        (false, Some(error)) => view! {
            <Empty icon=icons::LuCloudOff title="Could not load" text=error.message tone=Tone::Danger>
                <Button on_press=move || again.notify()>"Try again"</Button>
            </Empty>
        }
        .into_any(),
    }
}

/// A paged list, newest first, with buttons for older and newer pages.
pub fn paged<T: Data, V: IntoView + 'static>(
    path: impl Fn() -> String + 'static,
    draw: impl Fn(&[T]) -> V + Send + Sync + 'static,
) -> impl IntoView {
    let cursors = RwSignal::new(Vec::<i64>::new());
    let query = Query::<Page<T>>::watched(move || {
        let path = path();
        let separator = if path.contains('?') { '&' } else { '?' };
        cursors.with(|cursors| {
            cursors.last().map_or_else(|| path.clone(), |before| format!("{path}{separator}before={before}"))
        })
    });
    query.show(move |page| {
        let newer = cursors.with(|cursors| !cursors.is_empty()).then(|| {
            view! { <Button on_press=move || cursors.update(|cursors| cursors.truncate(cursors.len() - 1))>"Newer"</Button> }
        });
        let older = page.next.map(|next| view! { <Button on_press=move || cursors.write().push(next)>"Older"</Button> });
        view! {
            {draw(&page.items)}
            <div class="pager">{newer} {older}</div>
        }
    })
}

/// A request that the user starts. Only one runs at a time, and its error stays until the next.
#[derive(Clone, Copy, Default)]
pub struct Request {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<ApiError>>,
}

impl Request {
    pub fn run<T: 'static>(self, call: impl Future<Output = ApiResult<T>> + 'static, done: impl FnOnce(T) + 'static) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            let answer = call.await;
            // The page that asked may be gone by now.
            if self.busy.try_set(false).is_none() {
                match answer {
                    Ok(answer) => done(answer),
                    Err(error) => self.error.set(Some(error)),
                }
            }
        });
    }

    /// For a request that has no form to show its error in.
    pub fn toast_errors(self) {
        Effect::new(move |_| self.message().get().map(|message| toast(Tone::Danger, message)));
    }

    pub fn message(self) -> Signal<Option<String>> {
        Signal::derive(move || self.error.get().map(|error| error.message))
    }
}
