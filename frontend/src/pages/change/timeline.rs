//! What has happened to a change, and what people say of it.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::wire::{Action, Change, ChangeEvent, EventKind, NewComment};
use serde::de::IgnoredAny;

use crate::{
    api,
    query::{Query, Request},
    ui::{Ago, Button, Card, ErrorBanner, Form, Glyph, Icon, TextArea, Tone, icons},
};

fn look(kind: EventKind) -> (&'static str, Glyph, Tone) {
    match kind {
        EventKind::Proposed => ("submitted it", icons::LuGitPullRequestArrow, Tone::Neutral),
        EventKind::Edited => ("submitted a new version", icons::LuPencil, Tone::Neutral),
        EventKind::Commented => ("commented", icons::LuMessageSquare, Tone::Neutral),
        EventKind::Approved => ("approved it", icons::LuCheck, Tone::Success),
        EventKind::ChangesRequested => ("asked for changes", icons::LuMessageSquareReply, Tone::Warning),
        EventKind::Released => ("released it to be applied", icons::LuSend, Tone::Neutral),
        EventKind::Overridden => ("overrode the review in an emergency", icons::LuSiren, Tone::Danger),
        EventKind::Rebased => ("merged it with a newer revision", icons::LuGitMerge, Tone::Neutral),
        EventKind::Settled => ("ended the settling period", icons::LuEye, Tone::Neutral),
        EventKind::Unsettled => ("found that it did not last", icons::LuTriangleAlert, Tone::Danger),
        EventKind::Expired => ("found its time up", icons::LuTimerOff, Tone::Neutral),
        EventKind::ExpiryFailed => ("found its time up, and no way back", icons::LuTimerOff, Tone::Danger),
        EventKind::Rejected => ("rejected it", icons::LuX, Tone::Danger),
        EventKind::Withdrawn => ("withdrew it", icons::LuUndo2, Tone::Neutral),
        EventKind::Retried => ("asked for another try", icons::LuRedo2, Tone::Neutral),
        EventKind::RollBackRequested => ("asked to roll it back", icons::LuRotateCcw, Tone::Warning),
        EventKind::Accepted => ("accepted it as it is", icons::LuCheck, Tone::Warning),
        EventKind::ReviewReopened => ("reopened the review", icons::LuRotateCcw, Tone::Warning),
        EventKind::BaseMoved => ("found a newer revision live", icons::LuHistory, Tone::Warning),
        EventKind::ApplyStarted => ("started the apply", icons::LuSend, Tone::Info),
        EventKind::Waiting => ("is waiting", icons::LuClock, Tone::Info),
        EventKind::WentLive => ("made it live", icons::LuCircleCheck, Tone::Success),
        EventKind::Failed => ("could not apply it", icons::LuCircleX, Tone::Danger),
        EventKind::RolledBack => ("rolled it back", icons::LuRotateCcw, Tone::Danger),
        EventKind::NeedsAttention => ("needs a person to decide", icons::LuTriangleAlert, Tone::Danger),
    }
}

#[component]
pub fn Discussion(query: Query<Change>, change: Signal<Arc<Change>>) -> impl IntoView {
    let (text, request) = (RwSignal::new(String::new()), Request::default());
    let send = move || {
        let (id, comment) = (change.get_untracked().summary.id, NewComment { text: text.get_untracked() });
        request.run(
            async move { api::post::<IgnoredAny>(&format!("/changes/{id}/comments"), &comment).await },
            move |_| {
                text.set(String::new());
                query.refresh();
            },
        );
    };
    let refusal = Signal::derive(move || {
        change.get().actions.iter().find(|offer| offer.action == Action::Comment)?.refusal.clone()
    });
    let entry = |(_, event): (usize, ChangeEvent)| {
        let (words, icon, tone) = look(event.kind);
        let is_spoken = event.actor.is_some();
        view! {
            <li data-tone=tone.name()>
                <span class="timeline-icon"><Icon icon /></span>
                <div>
                    <p>
                        <span class="strong">{event.actor.unwrap_or_else(|| "Queuewright".to_owned())}</span>
                        " "{words}<span class="muted">" · "<Ago time=event.at /></span>
                    </p>
                    {(!event.text.is_empty()).then(|| view! { <p class=if is_spoken { "user-text comment" } else { "user-text muted" }>{event.text}</p> })}
                </div>
            </li>
        }
    };
    view! {
        <Card title="Discussion">
            <ol class="timeline">
                <For each=move || change.get().timeline.clone().into_iter().enumerate() key=|(index, _)| *index children=entry />
            </ol>
            <Form on_submit=send>
                <TextArea label="Add a comment" value=text />
                <ErrorBanner message=request.message() />
                <div><Button refusal busy=request.busy>"Comment"</Button></div>
            </Form>
        </Card>
    }
}
