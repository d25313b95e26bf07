//! Queuewright's pages. They hold no scheduler rule: whatever a configuration means comes from `queuewright_schema`.
//!
//! Three layers: `ui` knows no domain, `components` and `editor` know the domain, and `pages` fetch and arrange.

mod api;
mod app;
mod browser;
mod components;
mod deferred;
mod editor;
mod links;
mod pages;
mod query;
mod session;
mod ui;

fn main() {
    // Otherwise the memory grows by thousands of small steps while a large file is read, and each is slow.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(64 << 20)));
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(app::App);
}
