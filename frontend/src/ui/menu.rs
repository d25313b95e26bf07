//! A button that opens a list of actions.

use leptos::{ev::KeyboardEvent, html, prelude::*, wasm_bindgen::JsCast};
use web_sys::HtmlElement;

use super::{Glyph, Icon, aria, unique_id};
use crate::browser;

const WIDTH: f64 = 256.0;

#[component]
pub fn Menu(
    #[prop(into)] label: String,
    #[prop(into)] trigger: ViewFnOnce,
    #[prop(default = "button icon-only")] class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let id = StoredValue::new(unique_id());
    let (button, list) = (NodeRef::<html::Button>::new(), NodeRef::<html::Div>::new());
    let (open, corner) = (RwSignal::new(false), RwSignal::new((0.0, 0.0)));
    let before_toggle = move |_: web_sys::Event| {
        let (Some(button), Some(list)) = (button.get_untracked(), list.get_untracked()) else { return };
        let opening = !list.matches(":popover-open").unwrap_or(false);
        let anchor = button.get_bounding_client_rect();
        let room = window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or(f64::MAX);
        let left = if anchor.left() + WIDTH < room * 0.6 { anchor.left() } else { anchor.right() - WIDTH };
        corner.set((left.max(8.0), anchor.bottom() + 4.0));
        open.set(opening);
        if opening {
            browser::focus_soon(format!("#{} [role^=menuitem]", id.get_value()));
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowDown" => 1,
            "ArrowUp" => -1,
            _ => return,
        };
        event.prevent_default();
        let Some(Ok(items)) = list.get_untracked().map(|list| list.query_selector_all("[role^=menuitem]")) else {
            return;
        };
        let focused = document().active_element().map(Into::into);
        let at = (0..items.length()).position(|index| items.get(index) == focused).unwrap_or(0) as i32;
        if let Some(next) = items.get((at + step).rem_euclid(items.length().max(1) as i32) as u32) {
            _ = next.unchecked_into::<HtmlElement>().focus();
        }
    };
    view! {
        <button
            type="button"
            class=class
            node_ref=button
            aria-label=label.clone()
            aria-haspopup="menu"
            aria-expanded=move || aria(open.get())
            popovertarget=id.get_value()
        >
            {trigger.run()}
        </button>
        <div
            class="menu"
            id=id.get_value()
            popover="auto"
            role="menu"
            aria-label=label
            node_ref=list
            style:left=move || format!("{}px", corner.get().0)
            style:top=move || format!("{}px", corner.get().1)
            on:beforetoggle=before_toggle
            on:click=move |_| _ = list.try_get_untracked().flatten().map(|list| list.hide_popover())
            on:keydown=on_key
        >
            {move || children()}
        </div>
    }
}

#[component]
pub fn MenuItem(
    icon: Glyph,
    #[prop(optional)] danger: bool,
    #[prop(optional, into)] checked: Option<Signal<bool>>,
    #[prop(into)] on_press: Callback<()>,
    children: Children,
) -> impl IntoView {
    view! {
        <button
            type="button"
            role=if checked.is_some() { "menuitemradio" } else { "menuitem" }
            aria-checked=move || checked.map(|checked| aria(checked.get()))
            class:danger=danger
            on:click=move |_| on_press.run(())
        >
            <Icon icon />
            {children()}
        </button>
    }
}

#[component]
pub fn MenuLink(icon: Glyph, #[prop(into)] href: String, children: Children) -> impl IntoView {
    view! { <a role="menuitem" href=href><Icon icon />{children()}</a> }
}
