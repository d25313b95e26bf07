//! What the editor shows of placement: where queues can be created, and who can get into a queue.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    access::{Grant, Right},
    placement::Sites,
};

use super::state::{Editor, editor};
use crate::ui::Prose;

/// The inspector's tab that has the access lists.
pub const ACCESS_TAB: &str = "Access";

#[derive(Clone, Copy)]
struct CreationSites(Memo<Arc<Sites>>);

pub fn provide_creation_sites(editor: Editor) {
    let sites = move || editor.scheduler.creation_sites(editor.document.read().model(), &editor.environment.get());
    provide_context(CreationSites(Memo::new(move |_| Arc::new(sites()))));
}

/// What can be created below each queue, if anything.
pub fn creation_sites() -> Arc<Sites> {
    expect_context::<CreationSites>().0.get()
}

/// Who can submit to and administer a queue of the draft, and through which ancestor.
#[component]
pub fn WhoHasAccess(path: Arc<str>) -> impl IntoView {
    let (editor, CreationSites(sites)) = (editor(), expect_context());
    move || {
        let document = editor.document.get();
        let queue = document.model().find(&path).filter(|node| node.is_queue())?.id;
        let access = editor.scheduler.access(document.model(), &editor.environment.get());
        let list = |right: Right| {
            let title = format!("Who can {}", right.verb());
            let grants: Vec<_> = access.grants(queue, right).map(|grant| item(editor, grant, &path)).collect();
            let nobody = grants.is_empty().then(|| view! { <li>"Nobody"</li> });
            view! { <section aria-label=title.clone()><h3>{title.clone()}</h3><ul>{grants}{nobody}</ul></section> }
                .into_any()
        };
        let lists = Vec::from(Right::BOTH.map(list));
        let notes: Vec<String> = sites.read().get(&queue).cloned().into_iter().chain(access.note.clone()).collect();
        Some(view! {
            <div class="who-has-access">
                {lists}
                {notes.into_iter().map(|text| view! { <p class="muted small"><Prose text /></p> }).collect_view()}
            </div>
        })
    }
}

fn item(editor: Editor, grant: &Grant, shown: &str) -> AnyView {
    let (who, holder, text) = (grant.acl.words(), grant.queue.clone(), format!("through {}", grant.origin()));
    let go = (*holder != *shown).then(|| {
        let label = format!("Go to {holder}");
        view! { " "<button type="button" class="link small" aria-label=label on:click=move |_| editor.selection.select(&holder)>"Go there"</button> }
    });
    view! { <li><span class="strong">{who}</span>" "<span class="muted"><Prose text /></span>{go}</li> }.into_any()
}
