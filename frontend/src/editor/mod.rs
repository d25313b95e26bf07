//! The queue editor: tree, inspector and problems around one draft.

mod access;
mod conversion;
mod files;
mod findings;
mod inspector;
mod map;
mod rebase;
mod review;
mod room;
mod selection;
mod source;
mod state;
mod status_bar;
mod storage;
mod structure;
mod tree;

use leptos::{ev, prelude::*};
pub use storage::{Opening, open};

use self::{
    files::FileMenu, inspector::Inspector, map::MapView, rebase::Rebase, source::SourceView, state::Editor,
    status_bar::StatusBar, structure::StructureDialogs, tree::TreeView,
};
use crate::{
    browser,
    components::{EDITED_TREE, resource_title, resource_types},
    deferred::deferred,
    links::Parameter,
    ui::{Select, Tabs, options},
};

#[component]
pub fn QueueEditor(opening: Opening) -> impl IntoView {
    let editor = Editor::new(&opening);
    provide_context(editor);
    access::provide_creation_sites(editor);
    let saving = storage::keep_saved(editor, &opening);
    Effect::new(move |_| EDITED_TREE.set(Some(editor.document.get())));
    let shortcuts = window_event_listener(ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && !browser::is_typing(&event) {
            match (event.key().to_lowercase().as_str(), event.shift_key()) {
                ("z", false) => editor.undo(),
                ("z", true) | ("y", false) => editor.redo(),
                _ => return,
            }
            event.prevent_default();
        }
    });
    on_cleanup(move || {
        shortcuts.remove();
        EDITED_TREE.set(None);
    });

    let view = editor.view.or("tree");
    let resource = Parameter::new("resource");
    let shown_resource = resource.or(queuewright_schema::resources::MEMORY);
    let resources = Memo::new(move |_| {
        let shares = editor.shares.get();
        let named = shares.iter().flat_map(|share| share.guaranteed.keys().chain(share.max.keys()));
        resource_types(named.map(String::as_str))
            .iter()
            .map(|name| (name.clone(), resource_title(name).to_owned()))
            .collect::<Vec<_>>()
    });
    view! {
        <div class="editor">
            <div class="editor-notices">
                <Rebase saving />
                {opening.notice()}
            </div>
            <section class="pane" aria-label="Queues">
                <div class="toolbar">
                    <Tabs
                        label="View"
                        segmented=true
                        tabs=options(&[("tree", "Tree"), ("map", "Map"), ("source", "Source")])
                        selected=view
                        on_select=move |view| editor.view.set(Some(view))
                    />
                    <span class="spacer" />
                    <Show when=move || view.get() != "source">
                        <Select label="Resource" options=resources value=shown_resource on_select=move |name| resource.set(Some(name)) />
                    </Show>
                    <FileMenu />
                </div>
                {move || match view.get().as_str() {
                    "map" => deferred!(|resource: Memo<String>| view! { <MapView resource /> }).show(shown_resource),
                    "source" => view! { <SourceView /> }.into_any(),
                    _ => view! { <TreeView resource=shown_resource /> }.into_any(),
                }}
            </section>
            <Show when=move || editor.has_inspector.get() fallback=|| view! { <div class="pane" /> }><Inspector /></Show>
            <StatusBar saving change=opening.change.clone() />
            <StructureDialogs />
        </div>
    }
}
