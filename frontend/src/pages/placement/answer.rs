//! Where the job lands on each side, and the steps that take it there.

use leptos::prelude::*;
use queuewright_schema::{
    placement::{Flag, Outcome, Placement, Setting, Step},
    wire::{Example, Role, SavedExample},
};

use super::{Bench, Side};
use crate::{
    api,
    components::destination,
    query::Request,
    session,
    ui::{Badge, Banner, Button, Empty, Fact, Icon, Prose, Tone, icons, toast},
};

pub fn outcome_badge(outcome: Outcome) -> AnyView {
    let tone = match outcome {
        Outcome::Matched | Outcome::Allowed => Tone::Success,
        Outcome::Passed => Tone::Neutral,
        Outcome::Rejected => Tone::Danger,
    };
    view! { <Badge tone>{outcome.as_str()}</Badge> }.into_any()
}

#[component]
pub(super) fn Answers(bench: Bench) -> impl IntoView {
    let has_user = Memo::new(move |_| !bench.job.read().user.is_empty());
    let queue = |side: Side| side.placement.read().as_ref().map(|placement| placement.queue.clone());
    let differs = Memo::new(move |_| bench.draft.is_some_and(|draft| queue(draft) != queue(bench.live)));
    move || {
        match has_user.get() {
        false => view! { <Empty icon=icons::LuSignpost title="Name a user" text="The answer follows as you type." /> }.into_any(),
        true => view! {
            {move || differs.get().then(|| view! { <Banner tone=Tone::Warning>"Your draft changes what becomes of this job."</Banner> })}
            <div class="answers">{bench.sides().map(|side| answer(bench, side)).collect_view()}</div>
        }
        .into_any(),
    }
    }
}

fn answer(bench: Bench, side: Side) -> AnyView {
    let (name, request) = (session::cluster_name(), Request::default());
    request.toast_errors();
    let save = move || {
        let expected = side.placement.get_untracked().and_then(|placement| placement.queue);
        let (path, example) =
            (api::of_cluster(&name.read_value(), "/examples"), Example { job: bench.job.get_untracked(), expected });
        request.run(async move { api::post::<SavedExample>(&path, &example).await }, move |_| {
            bench.examples.refresh();
            toast(Tone::Success, "Saved. A change that breaks it will say so to its reviewers.");
        });
    };
    view! {
        <section class="answer" aria-label=side.title>
            <header class="row">
                <h3>{side.title}</h3>
                <span class="spacer" />
                <Button small=true icon=icons::LuBookmarkPlus refusal=session::needs(Role::Editor) busy=request.busy on_press=save>"Save as example"</Button>
            </header>
            {move || side.placement.get().map(explanation)}
        </section>
    }
    .into_any()
}

fn explanation(placement: Placement) -> AnyView {
    let Placement { queue, steps, creation } = placement;
    let tone = if queue.is_some() { Tone::Success } else { Tone::Danger };
    let limit = |limit: Setting| {
        let (origin, Setting { name, value, .. }) = (limit.origin(), limit);
        view! { <Fact term=name>{value}" "<span class="muted">{origin}</span></Fact> }
    };
    let is_new = creation.is_some();
    let limits = creation.map(|creation| match creation.limits.is_empty() {
        true => view! { <p class="muted small">"The new queue has no template, so only its ancestors limit it."</p> }.into_any(),
        false => view! { <h4>"The new queue gets"</h4><dl class="facts">{creation.limits.into_iter().map(limit).collect_view()}</dl> }.into_any(),
    });
    view! {
        <p class="verdict" data-tone=tone.name() role="status">
            <Icon icon=tone.icon() />
            {destination(queue)}
            {is_new.then(|| view! { <span class="tag" data-tone="info">"new queue"</span> })}
        </p>
        <ol class="placement-steps">{steps.into_iter().map(step).collect_view()}</ol>
        {limits}
    }
    .into_any()
}

fn step(step: Step) -> AnyView {
    let title = step.rule.map_or_else(|| step.title.clone(), |number| format!("Rule {number}: {}", step.title));
    let flag = step.decided_by.map(|flag| match flag {
        Flag::Rule => "the rule's flag decided",
        Flag::Queue => "the queue's flag decided",
    });
    view! {
        <li>
            <div class="row">
                <span class="strong">{title}</span>
                {outcome_badge(step.outcome)}
                {flag.map(|flag| view! { <span class="tag">{flag}</span> })}
            </div>
            <p class="muted"><Prose text=step.reason /></p>
        </li>
    }
    .into_any()
}
