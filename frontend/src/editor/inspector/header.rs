//! The top of the inspector: which queue, what it really gets, and what can be done to it.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Node, Resources, Share,
    resources::{MEMORY, amount_text},
};

use crate::{
    components::{amount, node_title, resource_title, resource_types},
    editor::{findings::Mark, state::editor, structure::Task},
    ui::{Badge, Button, Icon, Menu, MenuItem, Tone, count, icons},
};

#[component]
pub fn Breadcrumb(path: Arc<str>) -> impl IntoView {
    let editor = editor();
    let (parents, name) = path.rsplit_once('.').unwrap_or(("", node_title(&path)));
    let ends = path.match_indices('.').map(|(dot, _)| dot);
    let link = |(part, end): (&str, usize)| {
        let ancestor = path[..end].to_owned();
        view! { <button type="button" class="link" on:click=move |_| editor.selection.select(&ancestor)>{part.to_owned()}</button>"." }
    };
    view! {
        <h2 class="breadcrumb" class:path=!path.is_empty() aria-label=node_title(&path).to_owned()>
            <span class="muted">{parents.split('.').zip(ends).map(link).collect_view()}</span>
            {name.to_owned()}
        </h2>
    }
}

#[component]
pub fn QueueHeader(node: Node) -> impl IntoView {
    let (editor, path, is_root) = (editor(), StoredValue::new(node.path.clone()), node.is_root());
    let current = move || editor.document.read().model().find(&path.read_value()).cloned();
    let start = move |task: fn(Arc<str>) -> Task| move || editor.task.set(Some(task(path.get_value())));
    let select_below = move |only_parents: bool| {
        move || {
            let Some(top) = current() else { return };
            let document = editor.document.get();
            let below = document.model().nodes()[document.model().subtree(&top)].iter();
            let paths = below
                .filter(|queue| !only_parents || editor.scheduler.is_parent(queue))
                .map(|queue| queue.path.clone());
            editor.selection.select_several(&top.path, paths.collect());
        }
    };
    let badges = move || {
        let node = current()?;
        let kind = if editor.scheduler.is_parent(&node) { "Parent" } else { "Leaf" };
        let applications =
            editor.live.read().get(&node.path).map(|live| live.applications).filter(|number| *number > 0);
        Some(view! {
            <Badge>{kind}</Badge>
            {(editor.changes.read().mark(node.id) == Mark::Added).then(|| view! { <Badge tone=Tone::Success>"New"</Badge> })}
            {applications.map(|number| view! { <Badge tone=Tone::Info>{count(number as usize, "application")}</Badge> })}
        })
    };
    let assumed_size = move || {
        let root = editor.document.read().model().queues().next()?.id;
        let memory = *editor
            .shares
            .read()
            .get(root)?
            .guaranteed
            .get(MEMORY)
            .filter(|_| editor.environment.read().size.is_none())?;
        let text = format!("For a cluster of {}, since the real size is not known.", amount_text(MEMORY, memory));
        Some(view! { <p class="hint assumed-size">{text}</p> })
    };
    let share = move || editor.shares.read().get(current()?.id).cloned();
    view! {
        <header class="inspector-head">
            <Breadcrumb path=path.get_value() />
            {badges}
            <span class="spacer" />
            <Button icon=icons::LuPlus on_press=start(Task::AddBelow)>"Add queue"</Button>
            <Menu label="Queue actions" trigger=|| view! { <Icon icon=icons::LuEllipsis /> }>
                <Show when=move || !is_root>
                    <MenuItem icon=icons::LuPencil on_press=start(Task::Rename)>"Rename…"</MenuItem>
                    <MenuItem icon=icons::LuCopy on_press=start(Task::Duplicate)>"Duplicate…"</MenuItem>
                    <MenuItem icon=icons::LuFolderInput on_press=start(|path| Task::Move(path, None))>"Move…"</MenuItem>
                    <hr />
                </Show>
                <MenuItem icon=icons::LuListChecks on_press=select_below(false)>"Select with all below"</MenuItem>
                <MenuItem icon=icons::LuListChecks on_press=select_below(true)>"Select with all parents below"</MenuItem>
                <Show when=move || !is_root>
                    <hr />
                    <MenuItem icon=icons::LuTrash2 danger=true on_press=start(|path| Task::Delete(vec![path]))>"Delete…"</MenuItem>
                </Show>
            </Menu>
        </header>
        {move || share().map(|share| view! { <InEffect path=path.get_value() share /> })}
        {assumed_size}
    }
}

/// What the queue gets once its ancestors and siblings are counted, beside what it uses.
#[component]
pub fn InEffect(path: Arc<str>, share: Share) -> impl IntoView {
    let editor = editor();
    move || {
        let live = editor.live.read().get(&path).cloned();
        let mut columns: Vec<(&str, &Resources)> =
            vec![("Guaranteed", &share.guaranteed), ("Max in effect", &share.max)];
        columns.extend(live.iter().flat_map(|live| [("In use", &live.used), ("Waiting", &live.pending)]));
        let types = resource_types(share.guaranteed.keys().chain(share.max.keys()).map(String::as_str));
        let figure = |(title, amounts): (&'static str, &Resources)| {
            let line = |resource: &String| {
                let value = amounts.get(resource).copied().filter(|value| *value != 0 || title == "Max in effect")?;
                let name = if resource == "pods" && value == 1 { "pod" } else { resource };
                let name = (resource_title(resource) == resource).then(|| name.to_owned());
                Some(
                    view! { <dd>{amount(resource, Some(value))} {name.map(|name| view! { <span class="unit">{name}</span> })}</dd> },
                )
            };
            let lines: Vec<_> = types.iter().filter_map(line).collect();
            let none = lines.is_empty().then(
                || view! { <dd class="unit">{if title == "Max in effect" { "No limit" } else { "Nothing" }}</dd> },
            );
            view! { <div><dt>{title}</dt>{lines}{none}</div> }
        };
        view! { <dl class="in-effect">{columns.into_iter().map(figure).collect_view()}</dl> }
    }
}
