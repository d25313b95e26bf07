//! A cluster's connection and policy, and how the console polls it.

use leptos::prelude::*;
use queuewright_schema::wire::{HealthSettings, HealthSettingsUpdate, Role};

use crate::{
    api,
    components::{Notices, role_name},
    query::{Query, Request},
    session,
    ui::{Button, Card, ErrorBanner, Fact, Form, Page, Prose, TextField, Tone, Variant, toast},
};

#[component]
pub fn SettingsPage() -> impl IntoView {
    let (cluster, name) = (session::cluster().get_untracked(), session::cluster_name());
    let polling = Query::<HealthSettings>::once(move || api::of_cluster(&name.read_value(), "/health/settings"));
    let yes_no = |flag: bool| if flag { "Yes" } else { "No" };
    let scheduler = format!("{} {}", cluster.scheduler.scheduler().title(), cluster.environment.version);
    let (target, policy, role, notices) =
        (cluster.target.clone(), cluster.policy.clone(), cluster.role, cluster.notices.clone());
    let schema = api::url(&format!("/schemas/{}.json", cluster.scheduler));
    view! {
        <Page title="Settings" narrow=true>
            <Notices notices />
            <Card title="Cluster">
                <dl class="facts wide">
                    <Fact term="Scheduler">{scheduler}" · "<a href=schema rel="external">"JSON Schema"</a></Fact>
                    <Fact term=target.kind><span class="path">{target.address}</span></Fact>
                    <Fact term="Changes are verified">{yes_no(target.confirms)}</Fact>
                    <Fact term="Approvals needed">{policy.approvals}</Fact>
                    <Fact term="Authors may approve">{yes_no(policy.authors_may_approve)}</Fact>
                    <Fact term="Only observed">{yes_no(policy.observe_only)}</Fact>
                    <Fact term="Your role">{role_name(role)}</Fact>
                </dl>
                <p class="hint"><Prose text="Addresses and these limits come from `queuewright.toml`, which no browser can change." /></p>
            </Card>
            <Card title="The console's polling">{polling.show(polling_form)}</Card>
        </Page>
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
