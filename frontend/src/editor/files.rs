//! Files in and out of the draft.

use leptos::{html, prelude::*};
use queuewright_schema::{SchedulerKind, wire::RevisionText};

use super::state::{Editor, editor};
use crate::{
    api, browser,
    links::Parameter,
    query::Request,
    session,
    ui::{Icon, Menu, MenuItem, Tone, icons, toast},
};

#[component]
pub fn FileMenu() -> impl IntoView {
    let (editor, picker) = (editor(), NodeRef::<html::Input>::new());
    load_revision_in_address(editor);
    let picked = move |event| {
        browser::read_picked_file(event_target(&event), move |text| {
            if let Err(reason) = text.and_then(|text| import(editor, &text)) {
                toast(Tone::Danger, reason);
            }
        });
    };
    let download = move || {
        editor.finish_typing();
        browser::download(editor.scheduler.file_name(), editor.draft.read_untracked().document().text());
    };
    view! {
        <Menu label="File" trigger=|| view! { <Icon icon=icons::LuEllipsis /> }>
            <MenuItem icon=icons::LuUpload on_press=move || _ = picker.get_untracked().map(|picker| picker.click())>"Import a file…"</MenuItem>
            <MenuItem icon=icons::LuDownload on_press=download>{format!("Download {}", editor.scheduler.file_name())}</MenuItem>
        </Menu>
        <input type="file" hidden aria-label="File to import" node_ref=picker on:change=picked />
    }
}

fn import(editor: Editor, text: &str) -> Result<(), String> {
    match SchedulerKind::detect(text) {
        Some(kind) if kind != editor.base.read_untracked().kind() => Err(format!(
            "That file is for {}, and this cluster runs {}.",
            kind.scheduler().title(),
            editor.scheduler.title()
        )),
        _ => {
            replace_text(editor, text, "the file");
            Ok(())
        }
    }
}

fn replace_text(editor: Editor, text: &str, origin: &str) {
    editor.step(|draft| Ok(draft.rewrite(text)));
    toast(Tone::Info, format!("Your draft now has the text of {origin}. Undo brings back what it had."));
}

/// `?from=` proposes an old revision again.
fn load_revision_in_address(editor: Editor) {
    let from = Parameter::new("from");
    let Some(revision) = untrack(|| from.get()).and_then(|revision| revision.parse::<i64>().ok()) else { return };
    let path = api::of_cluster(&session::cluster_name().read_value(), &format!("/revisions/{revision}"));
    let request = Request::default();
    request.toast_errors();
    request.run(async move { api::get::<RevisionText>(&path).await }, move |old| {
        replace_text(editor, &old.text, &format!("revision {revision}"));
        from.set(None);
    });
}
