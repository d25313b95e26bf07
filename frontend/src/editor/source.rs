//! The draft's text in CodeMirror, in step with the tree in both directions. The script loads when first needed.

use leptos::{html, prelude::*, task::spawn_local};
use queuewright_schema::text::LineIndex;
use wasm_bindgen::prelude::*;

use super::state::{Editor, editor};
use crate::ui::ErrorBanner;

// Implemented in `source-editor/editor.ts`, and loaded by `assets/start.js`.
#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type SourceEditor;

    #[wasm_bindgen(js_name = mountSourceEditor, catch)]
    async fn mount(
        host: &web_sys::Element,
        file_name: &str,
        on_change: JsValue,
        on_cursor: JsValue,
    ) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &SourceEditor, text: &str);

    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &SourceEditor, json: &str);

    #[wasm_bindgen(method)]
    fn reveal(this: &SourceEditor, line: u32);

    #[wasm_bindgen(method)]
    fn destroy(this: &SourceEditor);
}

const MOST_MARKS: usize = 500;

#[component]
pub fn SourceView() -> impl IntoView {
    let (editor, host) = (editor(), NodeRef::<html::Div>::new());
    let (view, error) = (RwSignal::new_local(None::<SourceEditor>), RwSignal::new(None));
    // The queue that the cursor itself selected, which must not move the cursor in turn.
    let under_cursor = StoredValue::new(None);
    let on_change = move |text: String| {
        if !view.is_disposed() {
            editor.step(|draft| Ok(draft.rewrite(&text)));
        }
    };
    let on_cursor = move |line: usize| {
        let document = editor.draft.try_with_untracked(|draft| draft.document().clone());
        if let Some(node) = document.as_ref().and_then(|document| document.node_at_line(line)) {
            under_cursor.try_set_value(Some(node.path.clone()));
            editor.selection.select(&node.path);
        }
    };
    host.on_load(move |host| {
        let (on_change, on_cursor) =
            (Closure::<dyn Fn(String)>::new(on_change), Closure::<dyn Fn(usize)>::new(on_cursor));
        spawn_local(async move {
            match mount(&host, editor.scheduler.file_name(), on_change.into_js_value(), on_cursor.into_js_value()).await
            {
                Ok(mounted) => {
                    _ = view.try_set(Some(mounted.unchecked_into())).flatten().map(|unwanted| unwanted.destroy())
                }
                Err(_) => _ = error.try_set(Some("The source editor could not be loaded. Reload the page.".to_owned())),
            }
        });
    });
    on_cleanup(move || _ = view.try_get_untracked().flatten().map(|view| view.destroy()));

    Effect::new(move |_| view.get().map(|view| show_draft(editor, &view)));
    Effect::new(move |_| {
        let (view, path) = (view.get()?, editor.selection.current.get());
        let document = editor.draft.read_untracked().document().clone();
        let line = match document.unreadable() {
            _ if under_cursor.get_value().as_ref() == Some(&path) => return None,
            Some(problem) => problem.line?,
            None => {
                LineIndex::new(document.text()).position(document.locate(document.model().find(&path)?, None)?.start).0
            }
        };
        under_cursor.set_value(None);
        view.reveal(line);
        Some(())
    });
    view! {
        <ErrorBanner message=error />
        <div class="source-editor" node_ref=host />
    }
}

fn show_draft(editor: Editor, view: &SourceEditor) {
    let document = editor.draft.read().document().clone();
    let mut problems: Vec<_> = editor.problems.get().all.iter().take(MOST_MARKS).cloned().collect();
    document.place(&mut problems);
    view.set_text(document.text());
    view.set_problems(&serde_json::to_string(&problems).unwrap_or_default());
}
