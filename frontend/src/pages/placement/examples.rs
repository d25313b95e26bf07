//! The saved examples, and whether each holds.

use leptos::prelude::*;
use queuewright_schema::wire::{Example, ExampleList, Role, SavedExample};

use super::{Bench, Side, long_table};
use crate::{
    api, browser,
    components::destination,
    query::Request,
    session,
    ui::{Badge, Button, Card, Empty, IconButton, Tone, icons},
};

#[component]
pub(super) fn Examples(bench: Bench) -> impl IntoView {
    let request = Request::default();
    request.toast_errors();
    let columns: &'static [&'static str] = match bench.draft {
        Some(_) => &["Job", "Should land in", "Live", "My draft", "Saved by", "Actions"],
        None => &["Job", "Should land in", "Live", "Saved by", "Actions"],
    };
    let list = move |list: &ExampleList| {
        let items = StoredValue::new(list.items.clone());
        match list.items.len() {
            0 => view! {
                <Empty icon=icons::LuBookmark title="No examples yet" text="Save where a job lands, and a change that sends it elsewhere says so to its reviewers." />
            }
            .into_any(),
            count => long_table(columns, count, move |index| row(bench, request, items.read_value()[index].clone())),
        }
    };
    view! { <Card title="Saved examples" flush=true>{bench.examples.show(list)}</Card> }
}

fn row(bench: Bench, request: Request, saved: SavedExample) -> AnyView {
    let SavedExample { id, example, author, .. } = saved;
    let (words, expected, example) = (example.job.words(), example.expected.clone(), StoredValue::new(example));
    let name = session::cluster_name();
    let open = move || {
        bench.job.set(example.get_value().job);
        browser::focus_soon(".job-fields input");
    };
    let remove = move || {
        let path = api::of_cluster(&name.read_value(), &format!("/examples/{id}"));
        request.run(async move { api::delete(&path).await }, move |()| bench.examples.refresh());
    };
    view! {
        <tr>
            <td class="wide">{words}</td>
            <td>{destination(expected)}</td>
            {bench.sides().map(|side| view! { <td>{move || verdict(side, &example.read_value())}</td> }).collect_view()}
            <td class="muted">{author}</td>
            <td>
                <Button small=true on_press=open>"Explain"</Button>
                " "
                <IconButton icon=icons::LuTrash2 label="Remove the example" refusal=session::needs(Role::Editor) on_press=remove />
            </td>
        </tr>
    }
    .into_any()
}

fn verdict(side: Side, example: &Example) -> AnyView {
    match side.placer.read().place(&example.job).queue {
        queue if queue == example.expected => view! { <Badge tone=Tone::Success>"holds"</Badge> }.into_any(),
        queue => view! { <Badge tone=Tone::Danger>"broken"</Badge>" "{destination(queue)} }.into_any(),
    }
}
