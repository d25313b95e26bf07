//! What a queue that the scheduler created takes from the templates in the file.

use leptos::prelude::*;
use queuewright_schema::{NodeKind, form::Bequest, value_in_words};

use crate::{components::node_title, editor::state::editor};

pub fn from_templates(path: std::sync::Arc<str>, is_parent: bool) -> impl IntoView {
    let editor = editor();
    let top = editor.scheduler.catalogue().fields_of(NodeKind::Queue);
    move || {
        let document = editor.document.get();
        let row = |Bequest { path, value, holder, holder_field }: Bequest| {
            let words = value_in_words(editor.scheduler, document.model().queues().next()?, &path, &value);
            let title = node_title(&holder).to_owned();
            let go = move |_| editor.selection.reveal(&holder, Some(holder_field.clone()));
            Some(view! {
                <div class="field">
                    <div class="field-label">{top.label(&path)}</div>
                    <div class="field-value">
                        {words}
                        <p class="hint">"From the template of "<button type="button" class="link" on:click=go>{title}</button></p>
                    </div>
                </div>
            })
        };
        let rows: Vec<_> =
            editor.scheduler.forms().template(document.model(), &path, is_parent).into_iter().filter_map(row).collect();
        let text = match rows.is_empty() {
            true => "This queue is not in the file, and no template applies to it, so it has the defaults.",
            false => {
                "This queue is not in the file. The draft's templates give these values to a queue that is created here."
            }
        };
        view! { <div class="inspector-form"><div><h3>"Made by a placement rule"</h3><p class="hint">{text}</p></div>{rows}</div> }
    }
}
