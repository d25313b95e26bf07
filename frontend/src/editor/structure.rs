//! Dialogs that add, duplicate, rename, move and delete queues. Each shows what it would cause before it acts.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Edit, NewQueue, Node,
    form::{Room, Wishes, with_room},
};

use super::{room::room_fields, state::editor};
use crate::{
    browser,
    components::ProblemList,
    ui::{Banner, FormDialog, Prose, SelectField, Suggestions, TextField, Tone, Variant, count, unique_id},
};

/// Each names the queue that it acts on.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    AddBelow(Arc<str>),
    Duplicate(Arc<str>),
    Rename(Arc<str>),
    /// With the new parent, if it was dropped on one.
    Move(Arc<str>, Option<Arc<str>>),
    Delete(Vec<Arc<str>>),
}

/// What a dialog would do as it is filled in now, and the queue to show afterwards.
#[derive(Clone, PartialEq)]
struct Plan {
    edits: Vec<Edit>,
    /// None while the plan rests on a stand-in for what is still to be typed.
    then_select: Option<String>,
}

/// Lets the dialog show the room that a queue would get before it has a name.
const STAND_IN: &str = "queue-without-a-name";
const MOST_LISTED: usize = 100;

#[component]
pub fn StructureDialogs() -> impl IntoView {
    let editor = editor();
    let dialog = move |task: Task| {
        editor.finish_typing();
        let document = editor.document.get();
        let model = document.model();
        let node = |path: &str| model.find(path).cloned();
        Some(match task {
            Task::AddBelow(parent) => add(node(&parent)?, None).into_any(),
            Task::Duplicate(path) => {
                let original = node(&path)?;
                add(model.parent(&original)?.clone(), Some(NewQueue::copy_of(model, &original))).into_any()
            }
            Task::Rename(path) => rename(node(&path)?).into_any(),
            Task::Move(path, parent) => relocate(node(&path)?, parent).into_any(),
            Task::Delete(paths) => delete(paths.iter().filter_map(|path| node(path)).collect())?.into_any(),
        })
    };
    move || editor.task.get().and_then(|task| untrack(|| dialog(task)))
}

fn add(parent: Node, original: Option<NewQueue>) -> impl IntoView {
    let editor = editor();
    let name = RwSignal::new(original.as_ref().map(|original| format!("{}-copy", original.name)).unwrap_or_default());
    let (title, submit) = match &original {
        Some(original) => (format!("Duplicate {}", original.name), "Duplicate"),
        None => (format!("Add a queue under {}", parent.path), "Add queue"),
    };
    let plan = move || {
        let typed = Some(name.get().trim().to_owned()).filter(|name| !name.is_empty());
        let then_select = typed.as_ref().map(|name| editor.document.read().model().child_path(&parent, name));
        let name = typed.unwrap_or_else(|| STAND_IN.to_owned());
        Some(Plan {
            edits: vec![Edit::add(&parent, NewQueue { name, ..original.clone().unwrap_or_default() })],
            then_select,
        })
    };
    view! { <PlanDialog title submit plan><TextField label="Name" value=name autofocus=true /></PlanDialog> }
}

fn rename(node: Node) -> impl IntoView {
    let (editor, name, title) = (editor(), RwSignal::new(node.name.to_string()), format!("Rename {}", node.path));
    let note = seen_as_delete_and_add(&node, "rename");
    let plan = move || {
        let name = Some(name.get().trim().to_owned()).filter(|name| !name.is_empty() && **name != *node.name)?;
        let then_select =
            editor.document.with(|document| Some(document.model().child_path(document.model().parent(&node)?, &name)));
        Some(Plan { edits: vec![Edit::Rename { queue: node.path.to_string(), name }], then_select })
    };
    view! { <PlanDialog title submit="Rename" plan><TextField label="Name" value=name autofocus=true />{note}</PlanDialog> }
}

fn relocate(node: Node, dropped_on: Option<Arc<str>>) -> impl IntoView {
    let (editor, title) = (editor(), format!("Move {}", node.path));
    let document = editor.document.get_untracked();
    let own = document.model().subtree(&node);
    let parents = document.model().queues().filter(|queue| !own.contains(&queue.id) && Some(queue.id) != node.parent);
    let parent = RwSignal::new(dropped_on.as_deref().unwrap_or_default().to_owned());
    let field = parent_field(parents.map(|queue| queue.path.clone()).collect(), parent);
    let note = seen_as_delete_and_add(&node, "move");
    let plan = move || {
        let parent = document.model().find(parent.read().trim()).filter(|parent| parent.is_queue())?;
        let edit = Edit::Move { queue: node.path.to_string(), parent: parent.path.to_string() };
        Some(Plan { edits: vec![edit], then_select: Some(document.model().child_path(parent, &node.name)) })
    };
    view! { <PlanDialog title submit="Move" plan>{field}{note}</PlanDialog> }
}

/// A list to pick from, or where that would be too long, a field that suggests the shortest paths that match.
fn parent_field(mut paths: Vec<Arc<str>>, value: RwSignal<String>) -> AnyView {
    let option = |path: &Arc<str>| (path.to_string(), path.to_string());
    if paths.len() <= MOST_LISTED {
        let options =
            [(String::new(), "Choose a queue".to_owned())].into_iter().chain(paths.iter().map(option)).collect();
        return view! { <SelectField label="New parent" options value /> }.into_any();
    }
    paths.sort_by_key(|path| path.len());
    let items = Memo::new(move |_| {
        let typed = value.read().trim().to_lowercase();
        paths
            .iter()
            .filter(|path| path.to_lowercase().contains(&typed))
            .take(MOST_LISTED)
            .map(option)
            .collect::<Vec<_>>()
    });
    let id = unique_id();
    view! {
        <TextField label="New parent" value list=id.clone() autofocus=true hint="Type any part of its path, and pick it." />
        <Suggestions id items />
        <Show when=move || items.read().is_empty()><p class="muted">"No queue that could take it has such a path."</p></Show>
    }
    .into_any()
}

fn delete(mut nodes: Vec<Node>) -> Option<impl IntoView> {
    let (document, live) = (editor().document.get_untracked(), editor().live.get_untracked());
    let model = document.model();
    nodes.retain(|node| node.depth > 1);
    nodes.sort_by_key(|node| node.id);
    nodes.dedup_by(|inner, outer| model.subtree(outer).contains(&inner.id));
    let below: usize = nodes.iter().map(|node| model.subtree(node).len() - 1).sum();
    let applications: u32 = nodes.iter().filter_map(|node| Some(live.get(&node.path)?.applications)).sum();
    let title = match &nodes[..] {
        [only] => format!("Delete {}?", only.path),
        several => format!("Delete {}?", count(several.len(), "queue")),
    };
    let edits = nodes.iter().map(|node| Edit::Remove { queue: node.path.to_string() }).collect();
    let plan = Plan { edits, then_select: Some(model.parent(nodes.first()?)?.path.to_string()) };
    Some(view! {
        <PlanDialog title submit="Delete" variant=Variant::Danger plan=move || Some(plan.clone())>
            <p>
                {(below > 0).then(|| format!("That also deletes {} below. ", count(below, "queue")))}
                "The scheduler is not touched until the change is approved."
            </p>
            {(applications > 0).then(|| view! {
                <Banner tone=Tone::Warning>{format!("It holds {} now.", count(applications as usize, "application"))}</Banner>
            })}
        </PlanDialog>
    })
}

fn seen_as_delete_and_add(node: &Node, action: &'static str) -> Option<impl IntoView + use<>> {
    let editor = editor();
    editor.base.read_untracked().model().find(&node.path)?;
    let text = format!(
        "{} has no {action}: it will see `{}` deleted and a new queue added. Running applications do not follow, and jobs that ask for the old path no longer find it.",
        editor.scheduler.title(),
        node.path
    );
    Some(view! { <Banner tone=Tone::Warning><Prose text /></Banner> })
}

#[component]
fn PlanDialog(
    title: String,
    submit: &'static str,
    #[prop(default = Variant::Primary)] variant: Variant,
    plan: impl Fn() -> Option<Plan> + Send + Sync + 'static,
    children: Children,
) -> impl IntoView {
    let (editor, plan) = (editor(), Memo::new(move |_| plan()));
    let wishes = RwSignal::new(Wishes::default());
    let completed = Memo::new(move |_| {
        Some(with_room(&editor.document.read(), &editor.environment.get(), &plan.get()?.edits, &wishes.read()))
    });
    let room = Memo::new(move |last: Option<&Room>| match completed.get() {
        Some(Err(_)) => Room { shifts: Vec::new(), ..last.cloned().unwrap_or_default() },
        found => found.and_then(Result::ok).unwrap_or_default(),
    });
    let outcome = Memo::new(move |_| match (completed.get()?, plan.get()?.then_select) {
        (Ok(room), Some(_)) => Some(editor.problems_with(&room.edits).map_err(|error| error.to_string())),
        (room, _) => room.err().map(Err),
    });
    let refusal =
        Signal::derive(move || outcome.get().map_or_else(|| Some("Fill in the form first.".to_owned()), Result::err));
    let act = move || {
        let next = plan.get_untracked().and_then(|plan| plan.then_select).filter(|_| refusal.get_untracked().is_none());
        if let Some(next) = next.filter(|_| editor.apply(&room.get_untracked().edits)) {
            editor.selection.select(&next);
            editor.task.set(None);
            browser::focus_soon("[role=tree]");
        }
    };
    let followers = move || {
        let document = editor.document.read();
        let following: usize =
            plan.get()?.edits.iter().map(|edit| editor.scheduler.consequences(document.model(), edit).len()).sum();
        (following > 0).then(|| view! { <p class="muted">{format!("This also updates {} to match.", count(following, "related setting"))}</p> })
    };
    view! {
        <FormDialog title submit variant refusal on_submit=act on_close=move || editor.task.set(None)>
            {children()}
            {room_fields(room, wishes)}
            {followers}
            {move || outcome.get().map(|outcome| match outcome {
                Ok(problems) => view! { <ProblemList problems /> }.into_any(),
                Err(error) => view! { <Banner tone=Tone::Danger><Prose text=error /></Banner> }.into_any(),
            })}
        </FormDialog>
    }
}
