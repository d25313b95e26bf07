//! Loads the draft, and hands it to the editor.

use leptos::prelude::*;
use queuewright_schema::wire::{HealthStatus, SyncState};

use crate::{
    editor::{self, Opening, QueueEditor},
    links::{self, Parameter},
    query::Request,
    session,
    ui::{Banner, Button, Empty, Skeleton, Tone, announce_page, icons},
};

#[component]
pub fn QueuesPage() -> impl IntoView {
    let (cluster, name, me) = (session::cluster(), session::cluster_name(), session::me());
    let title = format!("Queues of {}", name.read_value());
    announce_page(&title);
    let parameter = Parameter::new("change");
    let change = Memo::new(move |_| parameter.get().and_then(|id| id.parse().ok()));
    let has_revision = Memo::new(move |_| cluster.get().live.is_some());
    let (opening, request, again) = (RwSignal::new(None::<Opening>), Request::default(), Trigger::new());
    Effect::new(move |_| {
        again.track();
        // A memo that is only tracked, and never read, does not follow its sources.
        has_revision.get();
        opening.set(None);
        let open = editor::open(name.get_value(), cluster.get_untracked().scheduler, me.name.clone(), change.get());
        request.run(open, move |opened| opening.set(Some(opened)));
    });
    let drifted = Memo::new(move |_| cluster.get().sync.state == SyncState::Drifted);
    let unanswered = Memo::new(move |_| {
        let cluster = cluster.read();
        cluster.target.confirms && cluster.usage.is_none() && cluster.health.status == HealthStatus::Failing
    });
    view! {
        <div class="workspace">
            <h1 class="visually-hidden" tabindex="-1">{title}</h1>
            <Show when=move || drifted.get()>
                <Banner tone=Tone::Warning>
                    <span>"The cluster differs from its live revision. "<a href=links::drift(&name.read_value())>"See what has drifted"</a></span>
                </Banner>
            </Show>
            <Show when=move || unanswered.get()>
                <Banner tone=Tone::Warning>
                    <span>"The scheduler does not answer, so any use shown is old. "<a href=links::health(&name.read_value())>"See its health"</a></span>
                </Banner>
            </Show>
            {move || match (opening.get(), request.message().get()) {
                (Some(opening), _) => view! { <QueueEditor opening /> }.into_any(),
                (None, Some(text)) => view! {
                    <Empty icon=icons::LuCloudOff title="Could not load the queues" text tone=Tone::Danger>
                        <Button on_press=move || again.notify()>"Try again"</Button>
                    </Empty>
                }
                .into_any(),
                (None, None) => view! { <Skeleton /> }.into_any(),
            }}
        </div>
    }
}
