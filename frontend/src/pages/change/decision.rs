//! Who has approved, and what I can do about the change.

use leptos::prelude::*;
use queuewright_schema::wire::{
    Action, Approval, Change, ChangeState, ChangeStatus, ChangeSummary, Decision, OfferedAction,
};

use crate::{
    api, links,
    query::{Query, Request},
    ui::{Ago, Button, Card, ErrorBanner, FormDialog, Glyph, Icon, TextArea, Variant, count, icons},
};

#[derive(Clone, Copy)]
struct Look {
    title: &'static str,
    route: &'static str,
    icon: Glyph,
    variant: Variant,
    /// What to ask first, for an action that is not taken at one click.
    warning: Option<&'static str>,
}

fn look(action: Action) -> Option<Look> {
    let look = |title, route, icon, variant, warning| Some(Look { title, route, icon, variant, warning });
    match action {
        Action::Approve => look("Approve", "approve", icons::LuCheck, Variant::Primary, None),
        Action::Retry => look("Retry", "retry", icons::LuRedo2, Variant::Primary, None),
        Action::Edit => look("Edit", "", icons::LuPencil, Variant::Plain, None),
        Action::Reject => look(
            "Reject",
            "reject",
            icons::LuX,
            Variant::Plain,
            Some("The change is closed and cannot be approved afterwards."),
        ),
        Action::Withdraw => look(
            "Withdraw",
            "withdraw",
            icons::LuUndo2,
            Variant::Plain,
            Some("The change is closed and cannot be approved afterwards."),
        ),
        Action::RollBack => look(
            "Roll back",
            "roll-back",
            icons::LuRotateCcw,
            Variant::Plain,
            Some("The configuration from before the change is put back."),
        ),
        Action::Accept => look(
            "Accept as it is",
            "accept",
            icons::LuCheck,
            Variant::Plain,
            Some("The change counts as live, although the scheduler did not confirm all of it."),
        ),
        Action::Comment => None,
    }
}

#[component]
pub fn Decisions(query: Query<Change>, summary: ChangeSummary, actions: Vec<OfferedAction>) -> impl IntoView {
    let (request, comment, asking) = (Request::default(), RwSignal::new(String::new()), RwSignal::new(None::<Look>));
    let (id, version, go) = (summary.id, summary.version, links::navigator());
    let decide = move |look: Look| {
        let decision = Decision { version, comment: comment.get_untracked() };
        let call = async move {
            let answer = api::post::<ChangeStatus>(&format!("/changes/{id}/{}", look.route), &decision).await;
            // Also after a refusal, which usually means that the change has moved on.
            query.refresh();
            answer
        };
        request.run(call, move |_| asking.set(None));
    };
    let editor = StoredValue::new(links::edit_change(&summary.cluster, id));
    let first_refusal =
        actions.iter().find(|offer| offer.action == Action::Approve).and_then(|offer| offer.refusal.clone());
    let button = move |offer: OfferedAction| {
        let look = look(offer.action)?;
        let press = move || match (offer.action, look.warning) {
            (Action::Edit, _) => go.run(editor.get_value()),
            (_, Some(_)) => asking.set(Some(look)),
            (_, None) => decide(look),
        };
        Some(
            view! { <Button variant=look.variant icon=look.icon refusal=offer.refusal on_press=press>{look.title}</Button> },
        )
    };
    let approval = |approval: Approval| {
        view! { <li data-tone="success"><Icon icon=icons::LuCircleCheck /><span><span class="strong">{approval.by}</span>" approved "<Ago time=approval.at /></span></li> }
    };
    let missing = (summary.approvals_needed as usize).saturating_sub(summary.approvals.len());
    let confirm = move |look: Look| {
        view! {
            <FormDialog title=format!("{} change #{id}?", look.title) submit=look.title variant=Variant::Danger request on_submit=move || decide(look) on_close=move || asking.set(None)>
                <p>{look.warning}</p>
                <TextArea label="Comment" value=comment optional=true />
            </FormDialog>
        }
    };
    let became = summary.revision.map(|revision| {
        view! { <p>"It became "<a href=links::revision(&summary.cluster, revision)>{format!("revision {revision}")}</a>"."</p> }
    });
    view! {
        <Card title="Review">
            <ul class="checklist">
                {summary.approvals.into_iter().map(approval).collect_view()}
                {(missing > 0).then(|| view! {
                    <li data-tone="neutral">
                        <Icon icon=icons::LuCircleDashed />
                        {if summary.state == ChangeState::InReview { format!("Needs {}", count(missing, "more approval")) } else { "Not approved".to_owned() }}
                    </li>
                })}
            </ul>
            {became}
            <div class="decisions">{actions.into_iter().filter_map(button).collect_view()}</div>
            {first_refusal.map(|reason| view! { <p class="hint">{reason}</p> })}
            <Show when=move || asking.read().is_none()><ErrorBanner message=request.message() /></Show>
        </Card>
        {move || asking.get().map(confirm)}
    }
}
