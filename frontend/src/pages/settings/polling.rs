//! How the console polls a cluster.

use leptos::prelude::*;
use queuewright_schema::wire::{HealthSettings, HealthSettingsUpdate, Role};

use crate::{
    api,
    query::{Query, Request},
    session,
    ui::{Button, Card, ErrorBanner, Form, TextField, Tone, Variant, toast},
};

#[component]
pub fn PollingCard() -> impl IntoView {
    let name = session::cluster_name();
    let polling = Query::<HealthSettings>::once(move || api::of_cluster(&name.read_value(), "/health/settings"));
    let contrast = session::cluster()
        .get_untracked()
        .has_settings
        .then_some(" It is not how often the scheduler runs its own checks: that is its health check interval, below.");
    view! {
        <Card title="The console's polling">
            <p class="muted">"How often Queuewright asks this cluster how it is. It needs no review, and changes nothing in the cluster."{contrast}</p>
            {polling.show(polling_form)}
        </Card>
    }
}

fn polling_form(settings: &HealthSettings) -> impl IntoView + use<> {
    let (name, request) = (session::cluster_name(), Request::default());
    let [interval, timeout, retention] = [settings.interval_seconds, settings.timeout_seconds, settings.retention_days]
        .map(|number| RwSignal::new(number.to_string()));
    let save = move || {
        let [interval_seconds, timeout_seconds, retention_days] =
            [interval, timeout, retention].map(|text| text.read_untracked().parse().ok());
        let (path, update) = (
            api::of_cluster(&name.read_value(), "/health/settings"),
            HealthSettingsUpdate { interval_seconds, timeout_seconds, retention_days },
        );
        request.run(async move { api::patch::<HealthSettings>(&path, &update).await }, |_| {
            toast(Tone::Success, "Saved. It takes effect now.")
        });
    };
    view! {
        <Form on_submit=save>
            <div class="columns">
                <TextField label="Poll every (seconds)" kind="number" value=interval hint="0 turns polling off." />
                <TextField label="Time-out (seconds)" kind="number" value=timeout />
                <TextField label="Keep results (days)" kind="number" value=retention />
            </div>
            <ErrorBanner message=request.message() />
            <div><Button variant=Variant::Primary refusal=session::needs(Role::Admin) busy=request.busy>"Save"</Button></div>
        </Form>
    }
}
