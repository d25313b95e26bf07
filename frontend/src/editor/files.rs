//! Files in and out of the draft.

use std::sync::Arc;

use leptos::{html, prelude::*};
use queuewright_schema::{
    wire::RevisionText,
    wrapper::{Form, Wrapped, wrap},
};

use super::{
    conversion::Converter,
    state::{Editor, editor},
};
use crate::{
    api, browser,
    deferred::deferred,
    links::Parameter,
    query::Request,
    session,
    ui::{Icon, Menu, MenuItem, Tone, icons, toast},
};

/// The last file that was imported, if the draft can go back inside it.
#[derive(Clone)]
struct Wrapper {
    name: String,
    rewrap: Arc<Rewrap>,
}

type Rewrap = dyn Fn(&str) -> Result<String, String> + Send + Sync;

#[derive(Clone)]
struct Picked {
    editor: Editor,
    converter: Converter,
    wrapper: RwSignal<Option<Wrapper>>,
    name: String,
    text: String,
}

impl Picked {
    fn open(self) {
        let Self { editor, converter, wrapper, name, text } = self;
        if wrapper.is_disposed() || converter.takes(editor, &name, &text) {
            return;
        }
        match import(editor, &text) {
            Ok(wrapped) if wrapped.form() == Form::Bare || !wrapped.is_writable() => wrapper.set(None),
            Ok(wrapped) => wrapper.set(Some(Wrapper { name, rewrap: Arc::new(move |text| wrapped.rewrap(text)) })),
            Err(reason) => toast(Tone::Danger, reason),
        }
    }
}

#[component]
pub fn FileMenu() -> impl IntoView {
    let (editor, picker) = (editor(), NodeRef::<html::Input>::new());
    load_revision_in_address(editor);
    let kind = editor.base.read_untracked().kind();
    let wrapper = RwSignal::new(None::<Wrapper>);
    let converter = Converter::from_address();
    let picked = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let name = input.files().and_then(|files| files.get(0)).map(|file| file.name()).unwrap_or_default();
        browser::read_picked_file(input, move |text| match text {
            Ok(text) => deferred!(|file: Picked| file.open()).run(Picked { editor, converter, wrapper, name, text }),
            Err(reason) => toast(Tone::Danger, reason),
        });
    };
    let in_new = move |form: Form, name: &'static str| {
        wrap(form, kind, "")?;
        let save = move || download(editor, name, |text| Ok(wrap(form, kind, text).unwrap_or_default()));
        Some(view! { <MenuItem icon=icons::LuPackage on_press=save>{format!("Save as {}", form.title())}</MenuItem> })
    };
    let in_imported = move || {
        let Wrapper { name, rewrap } = wrapper.get()?;
        let title = format!("Save inside {name}");
        let save = move || download(editor, &name, |text| rewrap(text));
        Some(
            view! { <MenuItem icon=icons::LuPackageCheck on_press=save><span class="ellipsis">{title}</span></MenuItem> },
        )
    };
    let file_name = editor.scheduler.file_name();
    view! {
        <Menu label="File" trigger=|| view! { <Icon icon=icons::LuEllipsis /> }>
            <MenuItem icon=icons::LuUpload on_press=move || _ = picker.get_untracked().map(|picker| picker.click())>"Import a file…"</MenuItem>
            {converter.import_item()}
            <hr />
            <MenuItem icon=icons::LuDownload on_press=move || download(editor, file_name, |text| Ok(text.to_owned()))>
                <span class="ellipsis">{format!("Download {file_name}")}</span>
            </MenuItem>
            {in_new(Form::ConfigMap, "configmap.yaml")}
            {in_new(Form::HelmValues, "values.yaml")}
            {in_imported}
            {Converter::export_items(editor)}
        </Menu>
        {converter.dialogs()}
        <input type="file" hidden aria-label="File to import" node_ref=picker on:change=picked />
    }
}

pub(super) fn download(editor: Editor, name: &str, dress: impl FnOnce(&str) -> Result<String, String>) {
    editor.finish_typing();
    match dress(editor.draft.read_untracked().document().text()) {
        Ok(text) => browser::download(name, &text),
        Err(reason) => toast(Tone::Danger, reason),
    }
}

fn import(editor: Editor, text: &str) -> Result<Wrapped, String> {
    let own = editor.base.read_untracked().kind();
    let wrapped = Wrapped::open(text, Some(own));
    if let Some(kind) = wrapped.kind().filter(|kind| *kind != own) {
        return Err(format!(
            "That file is for {}, and this cluster runs {}.",
            kind.scheduler().title(),
            editor.scheduler.title()
        ));
    }
    let document = wrapped.parse(own);
    if let Some(problem) = wrapped.incomplete(&document, &document.check(&editor.environment.get_untracked())) {
        return Err(format!("{} Your draft is as it was.", problem.message));
    }
    let origin = match wrapped.form() {
        Form::Bare => "the file".to_owned(),
        form => format!("the queue file in {}", form.title()),
    };
    replace_text(editor, wrapped.text(), &origin);
    Ok(wrapped)
}

pub(super) fn replace_text(editor: Editor, text: &str, origin: &str) {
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
