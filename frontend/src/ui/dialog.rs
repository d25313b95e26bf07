//! Modal dialogs, on the browser's own element, which traps and restores the focus.

use leptos::{html, prelude::*};

use super::{Button, ErrorBanner, Form, IconButton, Variant, icons};
use crate::query::Request;

/// Open for as long as it is mounted.
#[component]
pub fn Modal(
    #[prop(into)] label: String,
    class: &'static str,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let opener = document().active_element().map(leptos::wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>);
    let opener = StoredValue::new_local(opener);
    dialog.on_load(|dialog| _ = dialog.show_modal());
    // The browser restores the focus only when a dialog is closed, not when it is removed.
    on_cleanup(move || {
        if let Some(opener) = opener.try_get_value().flatten() {
            request_animation_frame(move || {
                if document().active_element() == document().body().map(Into::into) {
                    _ = opener.focus();
                }
            });
        }
    });
    view! { <dialog class=class aria-label=label node_ref=dialog on:close=move |_| _ = on_close.try_run(())>{children()}</dialog> }
}

#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(optional)] wide: bool,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    view! {
        <Modal label=title.clone() class=if wide { "dialog wide" } else { "dialog" } on_close>
            <h2>{title}</h2>
            <div class="stack">{children()}</div>
            <div class="dialog-close"><IconButton icon=icons::LuX label="Close" on_press=on_close /></div>
        </Modal>
    }
}

/// A dialog that asks for something, or for a confirmation, and then acts.
#[component]
pub fn FormDialog(
    #[prop(into)] title: String,
    #[prop(into)] submit: String,
    #[prop(default = Variant::Primary)] variant: Variant,
    #[prop(optional)] wide: bool,
    #[prop(optional)] request: Request,
    #[prop(optional, into)] refusal: Signal<Option<String>>,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    view! {
        <Dialog title wide on_close>
            <Form on_submit>
                {children()}
                <ErrorBanner message=request.message() />
                <div class="dialog-actions">
                    <Button on_press=on_close>"Cancel"</Button>
                    <Button variant refusal busy=request.busy>{submit}</Button>
                </div>
            </Form>
        </Dialog>
    }
}
