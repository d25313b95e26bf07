//! The job that is asked about: its fields, and its place in the address.

use leptos::prelude::*;
use queuewright_schema::placement::{Input, Job};

use super::Bench;
use crate::{
    links::Parameter,
    ui::{Chips, unique_id},
};

pub fn filled(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// Read from the address once, and written back as it changes.
pub fn in_address() -> RwSignal<Job> {
    let parameters = ["user", "groups", "queue", "tags", "name"].map(Parameter::new);
    let [user, groups, queue, tags, app_name] = parameters.map(|parameter| untrack(|| parameter.get()));
    let pair = |tag: &str| tag.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
    let job = RwSignal::new(Job {
        user: user.unwrap_or_default(),
        groups: groups.unwrap_or_default().split(',').filter_map(filled).collect(),
        queue,
        tags: tags.unwrap_or_default().split(',').filter_map(pair).collect(),
        app_name,
    });
    let write = move |job: &Job| {
        let tags: Vec<_> = job.tags.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let values = [
            filled(&job.user),
            filled(&job.groups.join(",")),
            job.queue.clone(),
            filled(&tags.join(",")),
            job.app_name.clone(),
        ];
        for (parameter, value) in parameters.into_iter().zip(values) {
            parameter.set(value);
        }
    };
    Effect::watch(move || job.get(), move |job, _, _| write(job), false);
    job
}

pub fn field(
    label: String,
    placeholder: String,
    value: Signal<String>,
    on_input: impl Fn(String) + Send + 'static,
) -> AnyView {
    let id = unique_id();
    view! {
        <div class="form-field">
            <label for=id.clone()>{label}</label>
            <input
                class="input"
                id=id
                placeholder=placeholder
                autocomplete="off"
                spellcheck="false"
                prop:value=move || value.get()
                on:input=move |event| on_input(event_target_value(&event))
            />
        </div>
    }
    .into_any()
}

/// The user and their groups, and if `whole`, all else that the scheduler places by.
#[component]
pub(super) fn JobFields(bench: Bench, whole: bool) -> impl IntoView {
    let job = bench.job;
    let inputs = Memo::new(move |_| {
        let mut inputs: Vec<_> = bench.sides().flat_map(|side| side.placer.read().inputs()).collect();
        inputs.extend(job.read().tags.keys().map(|tag| Input::Tag(tag.to_lowercase())));
        inputs.retain(|input| whole || *input == Input::Groups);
        inputs.sort();
        inputs.dedup();
        inputs
    });
    let text = move |label: &str, get: fn(&Job) -> Option<String>, set: fn(&mut Job, Option<String>)| {
        let value = Signal::derive(move || job.with(get).unwrap_or_default());
        field(label.to_owned(), String::new(), value, move |typed| job.update(|job| set(job, filled(&typed))))
    };
    let set_groups = move |groups: Vec<String>| job.update(|job| job.groups = groups);
    let control = move |input: Input| match input {
        Input::Queue => text("Requested queue", |job| job.queue.clone(), |job, queue| job.queue = queue),
        Input::AppName => text("Application name", |job| job.app_name.clone(), |job, name| job.app_name = name),
        Input::Groups => view! {
            <div class="form-field">
                <span class="label">"Groups"</span>
                <Chips
                    label="Groups"
                    items=Signal::derive(move || job.read().groups.clone())
                    on_change=set_groups
                    placeholder="primary first".to_owned()
                />
            </div>
        }
        .into_any(),
        Input::Tag(tag) => {
            let (label, name) = (format!("Tag {tag}"), tag.clone());
            let value = Signal::derive(move || job.read().tags.get(&name).cloned().unwrap_or_default());
            let set = move |typed: String| {
                job.update(|job| {
                    job.tags.remove(&tag);
                    job.tags.extend(filled(&typed).map(|value| (tag.clone(), value)));
                });
            };
            field(label, String::new(), value, set)
        }
    };
    view! {
        <div class="job-fields">
            {text("User", |job| Some(job.user.clone()), |job, user| job.user = user.unwrap_or_default())}
            <For each=move || inputs.get() key=|input| format!("{input:?}") children=control />
        </div>
    }
}
