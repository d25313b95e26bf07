//! One entry: what it means, how to fetch it, and the nodes that meet it.

use leptos::prelude::*;
use queuewright_schema::{
    Diagnostic,
    constraints::{Constraint, Subject},
};

use super::{Desk, fetch::Fetch, form, nodes::NodesCard};
use crate::{
    components::ProblemLine,
    ui::{Button, Card, Fact, Prose, Variant, icons},
};

#[component]
pub fn Detail(desk: Desk, subject: Subject) -> impl IntoView {
    let entry = desk.shelf.read_value().library.get(&subject).cloned().unwrap_or_default();
    let (own, problems) = (entry.constraint().unwrap_or(Constraint::ALWAYS), entry.problems(&subject));
    let (key, tag) = (subject.key().to_owned(), entry.own_tag(&subject).map(str::to_owned));
    let queue = RwSignal::new(if tag.is_some() { String::new() } else { key.clone() });
    let fetch = tag.is_some().then(|| view! { <Fetch desk constraint=key.clone() queue /> });
    let meaning = view! { <Meaning constraint=own.clone() /> };
    let combined = Memo::new(move |_| {
        let (shelf, queue) = (desk.shelf.read_value(), queue.get());
        let queue = Some(queue.trim()).filter(|queue| !queue.is_empty());
        shelf.library.combined(own.clone(), shelf.queues.model(), queue).ok().map(|(all, _)| all.normalised())
    });
    let (description, expression) = (entry.description.clone(), entry.expression.clone());
    let target = StoredValue::new((subject, entry));
    let edit = move |keep: bool| {
        let (subject, entry) = target.get_value();
        desk.edit(subject, keep.then_some(entry));
    };
    let is_past = move || desk.at.get().is_some();
    let actions = move || {
        view! {
            <Button small=true icon=icons::LuPencil refusal=form::refusal() on_press=move || edit(true)>
                {move || if is_past() { "Propose again" } else { "Edit" }}
            </Button>
            <Show when=move || !is_past()>
                <Button small=true variant=Variant::Quiet icon=icons::LuTrash2 refusal=form::refusal() on_press=move || edit(false)>"Remove"</Button>
            </Show>
        }
    };
    view! {
        <div class="stack">
            <Card title=key actions>
                {(!description.is_empty()).then(|| view! { <p class="user-text">{description}</p> })}
                {meaning}
                <dl class="facts constraint-facts">
                    <Fact term="Expression"><code>{expression}</code></Fact>
                    <Fact term="Holds for">
                        <Prose text=tag.map_or_else(|| "whatever is fetched for this queue, or for one below it".to_owned(), |tag| format!("containers tagged `{tag}`")) />
                    </Fact>
                </dl>
                {findings(problems)}
            </Card>
            {fetch}
            <NodesCard constraint=combined />
        </div>
    }
}

#[component]
pub fn Meaning(constraint: Constraint) -> impl IntoView {
    view! { <p class="constraint-meaning"><Prose text=format!("A container is placed only if {}.", constraint.in_words()) /></p> }
}

pub fn findings(problems: Vec<Diagnostic>) -> impl IntoView {
    view! { <div class="stack tight">{problems.into_iter().map(|problem| view! { <ProblemLine problem /> }).collect_view()}</div> }
}
