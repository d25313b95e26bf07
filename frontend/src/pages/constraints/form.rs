//! Adds, changes or removes one entry, and submits that for review.

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic,
    constraints::{self, Alterations, Constraint, Entry, SpecEntry, Subject, Update, parse_spec},
    wire::{ChangeStatus, Proposal, Role},
};

use super::{
    Desk, Editing,
    builder::{Builder, blank},
    detail::{Meaning, findings},
    nodes::NodesCard,
};
use crate::{
    api,
    components::ConstraintEffect,
    links,
    query::Request,
    session,
    ui::{Button, Card, ErrorBanner, Form, Prose, TextArea, TextField, Variant},
};

/// Why I cannot propose a change here, if I cannot.
pub fn refusal() -> Signal<Option<String>> {
    session::needs(Role::Editor)
}

/// The entry as it is being typed.
#[derive(Clone, Copy)]
struct Fields {
    key: RwSignal<String>,
    tag: RwSignal<String>,
    description: RwSignal<String>,
    expression: RwSignal<String>,
}

#[component]
pub fn ConstraintForm(desk: Desk, editing: Editing) -> impl IntoView {
    let Editing { subject, entry, change } = editing;
    let (is_new, is_named, removes) = (subject.key().is_empty(), matches!(subject, Subject::Named(_)), entry.is_none());
    let Entry { expression, tag, description } = entry.unwrap_or_default();
    let [key, tag, description, expression] =
        [subject.key().to_owned(), tag, description, expression].map(RwSignal::new);
    let fields = Fields { key, tag, description, expression };
    let update = Memo::new(move |_| {
        let [key, tag, description, expression] =
            [key, tag, description, expression].map(|text| text.get().trim().to_owned());
        let subject = if is_named { Subject::Named(key) } else { Subject::Queue(key) };
        let before = desk.shelf.read_value().library.get(&subject).cloned();
        Update { subject, before, after: (!removes).then_some(Entry { expression, tag, description }) }
    });
    let others = StoredValue::new(change.as_ref().map(|change| change.constraints.clone()).unwrap_or_default());
    let alterations = move || {
        let (mut all, Update { subject, after, .. }): (Alterations, _) = (others.get_value(), update.get());
        all.insert(subject, after);
        all
    };
    let is_begun = move || removes || [key, expression].iter().all(|text| !text.read().trim().is_empty());
    let problems = Memo::new(move |_| {
        let shelf = desk.shelf.read_value();
        let (wanted, model) = (shelf.library.clone().altered(&alterations()), shelf.queues.model());
        if is_begun() { constraints::check((&shelf.library, model), (&wanted, model)) } else { Vec::new() }
    });
    let constraint = Memo::new(move |_| expression.read().parse::<Constraint>().ok());
    let has_dangers = Memo::new(move |_| problems.read().iter().any(Diagnostic::needs_acceptance));
    let refusal = Signal::derive(move || {
        let Update { subject, before, after } = update.get();
        match problems.read().iter().find(|problem| problem.blocks()) {
            Some(problem) => Some(problem.message.clone()),
            None if is_new && before.is_some() => Some(format!("There is already {subject}. Edit that instead.")),
            None => (before == after).then(|| "Nothing has changed yet.".to_owned()),
        }
    });

    let verb = if removes {
        "Remove"
    } else if is_new {
        "Add"
    } else {
        "Change"
    };
    let heading = match (is_new, is_named) {
        (true, true) => "New constraint".to_owned(),
        (true, false) => "New admin constraint".to_owned(),
        (false, _) => format!("{verb} {subject}"),
    };
    let reason = RwSignal::new(change.as_ref().map(|change| change.reason.clone()).unwrap_or_default());
    let (acceptance, request) = (RwSignal::new(String::new()), Request::default());
    let (cluster, go) = (session::cluster_name(), links::navigator());
    let submit = move || {
        let title = format!("{verb} {}", update.get().subject);
        let mut proposal = Proposal {
            reason: reason.get(),
            constraints: alterations(),
            accept_dangers: has_dangers.get().then(|| acceptance.get()),
            ..Proposal::new(title, desk.shelf.read_value().revision)
        };
        let mut path = api::of_cluster(&cluster.read_value(), "/changes");
        if let Some(change) = &change {
            path = format!("/changes/{}/versions", change.summary.id);
            proposal.title.clone_from(&change.summary.title);
            (proposal.apply_at, proposal.expires_at) = (change.timing.apply_at, change.timing.expires_at);
        }
        request.run(async move { api::post::<ChangeStatus>(&path, &proposal).await }, move |status| {
            go.run(links::change(&cluster.read_value(), status.id));
        });
    };
    let comparison = Memo::new(move |_| update.read().comparison());
    view! {
        <div class="stack">
            <Card title=heading>
                <Form on_submit=submit>
                    {(!removes).then(|| inputs(fields, constraint, is_new, is_named))}
                    {(removes && is_named).then(|| view! { <p>"Submitters can no longer fetch it. Applications that carry it are not affected."</p> })}
                    {move || constraint.get().map(|constraint| view! { <Meaning constraint /> })}
                    {move || findings(problems.get())}
                    {move || comparison.get().map(|comparison| view! { <ConstraintEffect comparison /> })}
                    <TextArea label="Reason" value=reason optional=true hint="Tell your reviewers why." />
                    <Show when=move || has_dangers.get()>
                        <TextArea label="Why are the dangers acceptable?" value=acceptance hint="Accepting a danger takes one more approval." />
                    </Show>
                    <ErrorBanner message=request.message() />
                    <div class="dialog-actions">
                        <Button on_press=move || desk.editing.set(None)>"Cancel"</Button>
                        <Button variant=Variant::Primary refusal busy=request.busy>"Submit for review"</Button>
                    </div>
                </Form>
            </Card>
            {(!removes).then(|| view! { <NodesCard constraint /> })}
        </div>
    }
}

fn inputs(fields: Fields, constraint: Memo<Option<Constraint>>, is_new: bool, is_named: bool) -> AnyView {
    let Fields { key, tag, description, expression } = fields;
    let as_group = |constraint: Constraint| {
        if constraint.children().is_empty() { Constraint::And(vec![constraint]) } else { constraint }
    };
    // The text is what is submitted. The tree also holds conditions that are half filled in, which no text can.
    let tree = RwSignal::new(as_group(constraint.get_untracked().unwrap_or_else(blank)));
    let follow = move |text: &String, _: Option<&String>, _| {
        if let Some(typed) = constraint.get_untracked().filter(|_| *text != tree.get_untracked().to_string()) {
            tree.set(as_group(typed));
        }
    };
    Effect::watch(move || expression.get(), follow, false);
    let build = move |built: Constraint| {
        expression.set(built.to_string());
        tree.set(built);
    };
    let take = move |entry: SpecEntry| {
        let label = format!("Take the part for {}", entry.tag);
        let take = move || {
            expression.set(entry.constraint.to_string());
            if is_named {
                if key.read().is_empty() {
                    key.set(entry.tag.clone());
                }
                tag.set(entry.tag.clone());
            }
        };
        view! { <Button small=true on_press=take>{label}</Button> }
    };
    let pasted = move || {
        let entries =
            parse_spec(&expression.read()).ok()?.into_iter().filter(|entry| entry.constraint != Constraint::ALWAYS);
        Some(
            view! { <p class="row">"This is a whole spec, with tags and numbers." {entries.map(take).collect_view()}</p> },
        )
    };
    let normal = move || {
        let normal = constraint.get()?.normalised();
        let text =
            Some(normal.to_string()).filter(|text| !normal.tests().is_empty() && text != expression.read().trim())?;
        let shown = format!("In normal form: `{text}`");
        Some(
            view! { <p class="row muted"><Prose text=shown /><Button small=true on_press=move || expression.set(text.clone())>"Normalise"</Button></p> },
        )
    };
    view! {
        <div class="constraint-fields">
            {(is_new && is_named).then(|| view! { <TextField label="Name" value=key autofocus=true hint="Submitters fetch it by this." /> })}
            {(is_new && !is_named).then(|| view! { <TextField label="Queue" value=key autofocus=true hint="Its full path. The queues below are included." /> })}
            {is_named.then(|| view! { <TextField label="Containers' tag" value=tag optional=true hint="By default the name." /> })}
            <TextField label="Description" value=description optional=true />
        </div>
        <Builder tree on_change=build />
        <div class="constraint-text">
            <TextArea label="Expression" value=expression hint="The same as text, such as `and(os=linux:notin,node,web)`. You can paste a YARN spec." />
        </div>
        {pasted}
        {normal}
    }
    .into_any()
}
