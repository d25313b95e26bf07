//! The few things that are asked of the browser directly.

use js_sys::{Array, Date, Object, Reflect};
use leptos::{prelude::*, task::spawn_local, wasm_bindgen::JsCast};
use queuewright_schema::wire::Timestamp;
use wasm_bindgen::JsValue;
use web_sys::{Blob, HtmlAnchorElement, HtmlElement, HtmlInputElement, Storage, Url};

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// Consoles under different prefixes of one host share its storage.
fn own(key: &str) -> String {
    format!("{}{key}", crate::links::prefix())
}

pub fn recall(key: &str) -> Option<String> {
    storage()?.get_item(&own(key)).ok().flatten()
}

/// False if the browser has no room, or keeps nothing for this site.
pub fn remember(key: &str, value: Option<&str>) -> bool {
    storage().is_some_and(|storage| {
        value.map_or_else(|| storage.remove_item(&own(key)), |value| storage.set_item(&own(key), value)).is_ok()
    })
}

pub fn origin() -> String {
    location().origin().unwrap_or_default()
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// Waits a frame, so that what is to get the focus has been drawn.
pub fn focus_soon(selector: impl Into<String>) {
    let selector = selector.into();
    request_animation_frame(move || {
        if let Some(element) = find(&selector) {
            _ = element.focus();
        }
    });
}

/// Whether a key press belongs to a text field or a dialog, rather than to the page's shortcuts.
pub fn is_typing(event: &web_sys::KeyboardEvent) -> bool {
    let target = event_target::<web_sys::Element>(event);
    target
        .closest("input:not([type=checkbox], [type=range]), textarea, dialog, .source-editor")
        .ok()
        .flatten()
        .is_some()
}

pub fn download(file_name: &str, text: &str) {
    let save = || -> Result<(), JsValue> {
        let url = Url::create_object_url_with_blob(&Blob::new_with_str_sequence(&Array::of1(&text.into()))?)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&url);
        link.set_download(file_name);
        link.click();
        Url::revoke_object_url(&url)
    };
    _ = save();
}

/// Reads the file that was picked in an input, and clears the input so that it can be picked again.
pub fn read_picked_file(input: HtmlInputElement, done: impl FnOnce(Result<String, String>) + 'static) {
    let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
    spawn_local(async move {
        let bytes = wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await;
        input.set_value("");
        done(match bytes {
            Ok(bytes) => String::from_utf8(js_sys::Uint8Array::new(&bytes).to_vec())
                .map_err(|_| format!("{} is not UTF-8 text. Save it as UTF-8 and try again.", file.name())),
            Err(_) => Err(format!("{} could not be read.", file.name())),
        });
    });
}

pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Date::now() as i64).unwrap_or_default()
}

/// A time in the user's zone and language, with `Intl.DateTimeFormat`'s options.
pub fn local_time(time: Timestamp, options: &[(&str, &str)]) -> String {
    let object = Object::new();
    for (key, value) in options {
        _ = Reflect::set(&object, &(*key).into(), &(*value).into());
    }
    Date::new(&(time.as_millisecond() as f64).into()).to_locale_string("default", &object).into()
}
