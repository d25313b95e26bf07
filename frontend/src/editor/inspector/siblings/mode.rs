//! The dialog that switches siblings, or the whole tree, between percentages, weights and absolute resources.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Environment, Resources, Share,
    form::{Mode, Refusal, Switch, Switched, switch_mode},
    resources::{MEMORY, VCORE, amount_text},
};

use crate::{
    editor::state::editor,
    ui::{Banner, Button, FormDialog, Prose, SelectField, TextField, Tone, count, icons, in_portions, options},
};

pub(super) fn switch_button(parent: Arc<str>, current: Signal<Option<Mode>>) -> Option<impl IntoView> {
    let (editor, open) = (editor(), RwSignal::new(false));
    let ask = move || {
        editor.finish_typing();
        open.set(true);
    };
    (!editor.scheduler.forms().modes().is_empty()).then(|| {
        view! {
            <Button small=true icon=icons::LuRepeat on_press=ask>"Switch mode…"</Button>
            <Show when=move || open.get()>{untrack(|| dialog(parent.clone(), current.get(), open))}</Show>
        }
    })
}

fn dialog(parent: Arc<str>, current: Option<Mode>, open: RwSignal<bool>) -> impl IntoView {
    let (editor, forms) = (editor(), editor().scheduler.forms());
    let modes: Vec<_> = forms.modes().iter().map(|mode| (mode.title().to_owned(), mode.title().to_owned())).collect();
    let other = forms.modes().iter().find(|mode| Some(**mode) != current);
    let (mode, scope) = (
        RwSignal::new(other.map(|mode| mode.title().to_owned()).unwrap_or_default()),
        RwSignal::new("children".to_owned()),
    );
    let scopes = options(&[
        ("children", &format!("The children of {parent}")),
        ("below", &format!("All queues below {parent}")),
        ("tree", "The whole tree"),
    ]);
    let (memory, cores) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let typed_size = move || -> Option<Resources> {
        let amount = |(resource, typed): (&str, RwSignal<String>)| {
            Some((resource.to_owned(), forms.typed_amount(resource, &typed.read())?))
        };
        [(MEMORY, memory), (VCORE, cores)].into_iter().map(amount).collect()
    };
    let outcome = Memo::new(move |_| {
        let (known, scope) = (editor.environment.get(), scope.get());
        let environment =
            Environment { size: typed_size().or_else(|| known.size.clone()), ..Environment::clone(&known) };
        let switch = Switch {
            parent: parent.split('.').next().filter(|_| scope == "tree").unwrap_or(&parent).to_owned(),
            mode: forms.modes().iter().copied().find(|known| known.title() == *mode.read()).unwrap_or(Mode::Percent),
            all_below: scope != "children",
        };
        switch_mode(&editor.document.read(), &environment, &switch)
    });
    let asks_size =
        Memo::new(move |asked: Option<&bool>| *outcome.read() == Err(Refusal::NeedsSize) || asked == Some(&true));
    let refusal = Signal::derive(move || match &*outcome.read() {
        Ok(switched) => switched.edits.is_empty().then(|| "These queues are in that mode already.".to_owned()),
        Err(refusal) => Some(refusal.to_string()),
    });
    let act = move || {
        if outcome.get_untracked().is_ok_and(|switched| editor.apply(&switched.edits)) {
            open.set(false);
        }
    };
    view! {
        <FormDialog title="Switch mode" submit="Switch" refusal on_submit=act on_close=move || open.set(false)>
            <SelectField label="Mode" options=modes value=mode />
            <SelectField label="Queues" options=scopes value=scope />
            <Show when=move || asks_size.get()>
                <div class="field-pair">
                    <TextField label="The cluster's memory" value=memory hint="Such as 4 TiB." optional=true />
                    <TextField label="The cluster's cores" value=cores hint="Such as 1200." optional=true />
                </div>
            </Show>
            {move || match (refusal.get(), outcome.get()) {
                (None, Ok(switched)) => effect(switched),
                (text, _) => view! { <Banner tone=Tone::Neutral><Prose text=text.unwrap_or_default() /></Banner> }.into_any(),
            }}
        </FormDialog>
    }
}

fn effect(Switched { edits, moved }: Switched) -> AnyView {
    let rewrites = format!("This rewrites {}.", count(edits.len(), "value"));
    if moved.is_empty() {
        return view! { <Banner tone=Tone::Success>{rewrites}" Every queue keeps its share."</Banner> }.into_any();
    }
    let line = |(path, old, new): &(String, Share, Share)| {
        let words = |amounts: &Resources| {
            amounts.iter().map(|(resource, amount)| amount_text(resource, *amount)).collect::<Vec<_>>().join(", ")
        };
        let (what, old, new) = if old.guaranteed == new.guaranteed {
            ("max", &old.max, &new.max)
        } else {
            ("guaranteed", &old.guaranteed, &new.guaranteed)
        };
        view! { <p><span class="path">{path.clone()}</span>{format!(": {what} {} → {}", words(old), words(new))}</p> }
    };
    let text = format!(
        "{rewrites} The share of {} changes, because this mode gives out all of a parent, and each resource in the same proportion.",
        count(moved.len(), "queue")
    );
    view! { <Banner tone=Tone::Warning>{text}</Banner><div class="stack tight">{in_portions(moved, 6, line)}</div> }
        .into_any()
}
