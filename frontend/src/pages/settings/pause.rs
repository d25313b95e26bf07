//! The switch that pauses the applies of all clusters.

use leptos::prelude::*;
use queuewright_schema::wire::{NewPause, Pause};

use crate::{
    api,
    query::{Query, Request},
    session,
    ui::{Ago, Button, Card, FormDialog, TextField, Variant, icons},
};

#[component]
pub fn PauseCard() -> impl IntoView {
    let (pause, clusters) = (Query::<Option<Pause>>::watched(|| "/pause".to_owned()), session::clusters());
    let (asking, reason, request) = (RwSignal::new(false), RwSignal::new(String::new()), Request::default());
    let resuming = Request::default();
    resuming.toast_errors();
    let done = move |()| {
        asking.set(false);
        pause.refresh();
        clusters.refresh();
    };
    let submit = move || {
        let new = NewPause { reason: reason.get_untracked() };
        request.run(async move { api::put::<Pause>("/pause", &new).await.map(drop) }, done);
    };
    let refusal = Signal::stored((!session::is_admin()).then(|| "This takes the admin role.".to_owned()));
    let state = move |pause: &Option<Pause>| {
        match pause.clone() {
        Some(Pause { by, since, reason }) => view! {
            <p class="user-text"><span class="strong">{by}</span>" paused all applies "<Ago time=since />": "{reason}</p>
            <div><Button variant=Variant::Primary icon=icons::LuPlay refusal on_press=move || resuming.run(api::delete("/pause"), done)>"Resume applies"</Button></div>
        }
        .into_any(),
        None => view! {
            <p class="muted">"One switch for all clusters. Reviews go on, and approved changes wait."</p>
            <div><Button icon=icons::LuPause refusal on_press=move || asking.set(true)>"Pause all applies"</Button></div>
        }
        .into_any(),
    }
    };
    view! {
        <Card title="Pause">{pause.show(state)}</Card>
        <Show when=move || asking.get()>
            <FormDialog title="Pause all applies?" submit="Pause" variant=Variant::Danger request on_submit=submit on_close=move || asking.set(false)>
                <p>"No apply starts on any cluster until an admin resumes. One that is writing now runs to its end."</p>
                <TextField label="Reason" value=reason autofocus=true />
            </FormDialog>
        </Show>
    }
}
