//! Who has approved, and what I can do about the change.

use leptos::prelude::*;
use queuewright_schema::wire::{
    Action, Approval, Change, ChangeState, ChangeStatus, ChangeSummary, Decision, OfferedAction, OwnerApproval,
};

use crate::{
    api, links,
    query::{Query, Request},
    ui::{Ago, Button, Card, ErrorBanner, FormDialog, Glyph, Icon, MomentField, TextArea, Variant, count, icons},
};

#[derive(Clone, Copy)]
struct Look {
    action: Action,
    title: &'static str,
    route: &'static str,
    icon: Glyph,
    /// What to say first, for an action that is not taken at one click.
    warning: Option<&'static str>,
}

fn look(action: Action) -> Option<Look> {
    const CLOSES: &str = "The change is closed and cannot be approved afterwards.";
    let (title, route, icon, warning) = match action {
        Action::Approve => ("Approve", "approve", icons::LuCheck, ""),
        Action::Apply => ("Apply", "apply", icons::LuSend, "You accept the impact as this page shows it now."),
        Action::Retry => ("Retry", "retry", icons::LuRedo2, ""),
        Action::Edit => ("Edit", "", icons::LuPencil, ""),
        Action::RequestChanges => (
            "Request changes",
            "request-changes",
            icons::LuMessageSquareReply,
            "It goes back to its author, and cannot be approved until there is a new version.",
        ),
        Action::Reject => ("Reject", "reject", icons::LuX, CLOSES),
        Action::Withdraw => ("Withdraw", "withdraw", icons::LuUndo2, CLOSES),
        Action::RollBack => {
            ("Roll back", "roll-back", icons::LuRotateCcw, "The values from before the change are put back.")
        }
        Action::Accept => (
            "Accept as it is",
            "accept",
            icons::LuCheck,
            "The change counts as live, although the scheduler did not confirm all of it.",
        ),
        Action::Override => (
            "Emergency override",
            "override",
            icons::LuSiren,
            "It is applied now, whatever approvals, schedule or freeze it waits for. Your name and reason stay on the \
             change, in the history and in the audit log.",
        ),
        Action::Comment => return None,
    };
    Some(Look { action, title, route, icon, warning: Some(warning).filter(|warning| !warning.is_empty()) })
}

#[component]
pub fn Decisions(
    query: Query<Change>,
    summary: ChangeSummary,
    owners: Vec<OwnerApproval>,
    actions: Vec<OfferedAction>,
) -> impl IntoView {
    let (request, asking) = (Request::default(), RwSignal::new(None::<Look>));
    let (comment, at) = (RwSignal::new(String::new()), RwSignal::new(None));
    let (id, version, go) = (summary.id, summary.version, links::navigator());
    let decide = move |look: Look| {
        let at = at.get_untracked().filter(|_| look.action == Action::Apply);
        let decision = Decision { version, comment: comment.get_untracked(), at };
        let call = async move {
            let answer = api::post::<ChangeStatus>(&format!("/changes/{id}/{}", look.route), &decision).await;
            // Also after a refusal, which usually means that the change has moved on.
            query.refresh();
            answer
        };
        request.run(call, move |_| asking.set(None));
    };
    let first_refusal =
        actions.iter().find(|offer| offer.action == Action::Approve).and_then(|offer| offer.refusal.clone());
    let button = move |offer: OfferedAction| {
        let look = look(offer.action)?;
        let press = move || match (offer.action, look.warning) {
            (Action::Edit, _) => query.get().into_iter().for_each(|change| go.run(links::edit_change(&change))),
            (_, Some(_)) => asking.set(Some(look)),
            (_, None) => decide(look),
        };
        let is_main = matches!(offer.action, Action::Approve | Action::Apply | Action::Retry);
        let variant = if is_main { Variant::Primary } else { Variant::Plain };
        Some(view! { <Button variant icon=look.icon refusal=offer.refusal on_press=press>{look.title}</Button> })
    };
    let confirm = move |look: Look| {
        let is_gentle = matches!(look.action, Action::Apply | Action::RequestChanges);
        let close = move || {
            comment.set(String::new());
            asking.set(None);
        };
        view! {
            <FormDialog
                title=format!("{}: change #{id}", look.title)
                submit=look.title
                variant=if is_gentle { Variant::Primary } else { Variant::Danger }
                request
                on_submit=move || decide(look)
                on_close=close
            >
                <p>{look.warning}</p>
                {(look.action == Action::Apply).then(|| view! { <MomentField label="When" hint="Leave it empty to apply now." value=at /> })}
                <TextArea label=if look.action == Action::Override { "Reason" } else { "Comment" } value=comment optional=!look.action.needs_comment() />
            </FormDialog>
        }
    };
    let became = summary.revision.map(|revision| {
        view! { <p>"It became "<a href=links::revision(&summary.cluster, revision)>{format!("revision {revision}")}</a>"."</p> }
    });
    let approvals = approvals(&summary, owners);
    view! {
        <Card title="Review">
            {approvals}
            {became}
            <div class="decisions">{actions.into_iter().filter_map(button).collect_view()}</div>
            {first_refusal.map(|reason| view! { <p class="hint">{reason}</p> })}
            <Show when=move || asking.read().is_none()><ErrorBanner message=request.message() /></Show>
        </Card>
        {move || asking.get().map(confirm)}
    }
}

fn approvals(summary: &ChangeSummary, owners: Vec<OwnerApproval>) -> impl IntoView + use<> {
    let approval = |approval: Approval| {
        view! { <li data-tone="success"><Icon icon=icons::LuCircleCheck /><span><span class="strong">{approval.by}</span>" approved "<Ago time=approval.at /></span></li> }
    };
    let owner = |OwnerApproval { owners, by }: OwnerApproval| {
        let (tone, icon) =
            if by.is_some() { ("success", icons::LuCircleCheck) } else { ("neutral", icons::LuCircleDashed) };
        let groups = owners.groups.iter().map(|group| format!("anyone in {group}"));
        let who = owners.users.iter().cloned().chain(groups).collect::<Vec<_>>().join(" or ");
        let start = if by.is_some() { "An owner of " } else { "Needs an owner of " };
        let end = by.map_or_else(|| format!(": {who}"), |by| format!(" approved: {by}"));
        view! { <li data-tone=tone><Icon icon /><span>{start}<span class="path">{owners.queue}</span>{end}</span></li> }
    };
    let missing = (summary.approvals_needed as usize).saturating_sub(summary.approvals.len());
    let lack = (missing > 0).then(|| match (summary.state, summary.risky) {
        (ChangeState::InReview, true) => format!("Needs {}, as a risky change", count(missing, "more approval")),
        (ChangeState::InReview, false) => format!("Needs {}", count(missing, "more approval")),
        _ => "Not approved".to_owned(),
    });
    view! {
        <ul class="checklist">
            {summary.approvals.iter().cloned().map(approval).collect_view()}
            {lack.map(|words| view! { <li data-tone="neutral"><Icon icon=icons::LuCircleDashed />{words}</li> })}
            {owners.into_iter().map(owner).collect_view()}
            {summary.overridden.then(|| view! { <li data-tone="danger"><Icon icon=icons::LuSiren />"Review was overridden"</li> })}
        </ul>
    }
}
