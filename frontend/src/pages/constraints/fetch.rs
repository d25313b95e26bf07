//! A named constraint as a submitter gets it.

use leptos::prelude::*;
use queuewright_schema::{
    SchedulerKind,
    constraints::{Format, Request, export},
};

use super::Desk;
use crate::{
    api, links, session,
    ui::{Banner, Card, CopyBlock, Prose, Tabs, TextField, Tone, options},
};

const FORMATS: [(&str, &str); 3] = [("spec", "YARN spec"), ("services", "YARN Services"), ("kubernetes", "Kubernetes")];

#[component]
pub fn Fetch(desk: Desk, constraint: String, queue: RwSignal<String>) -> impl IntoView {
    let (cluster, constraint) = (session::cluster_name(), StoredValue::new(constraint));
    let on_kubernetes = session::cluster().get_untracked().scheduler == SchedulerKind::Yunikorn;
    let format = RwSignal::new(if on_kubernetes { "kubernetes" } else { "spec" }.to_owned());
    let (containers, rack_label) = (RwSignal::new("1".to_owned()), RwSignal::new(String::new()));
    let request = Memo::new(move |_| {
        let given = |text: RwSignal<String>| Some(text.get().trim().to_owned()).filter(|text| !text.is_empty());
        let format: Format = serde_json::from_value(format.get().into()).unwrap_or_default();
        Request {
            format,
            queue: given(queue),
            containers: given(containers).filter(|_| format == Format::Spec).map(|text| text.parse().unwrap_or(0)),
            rack_label: given(rack_label).filter(|_| format == Format::Kubernetes),
        }
    });
    let address = move || {
        let Request { queue, containers, rack_label, .. } = request.get();
        let given = [
            ("queue", queue),
            ("containers", containers.map(|number| number.to_string())),
            ("rack_label", rack_label),
            ("at", desk.at.get()),
        ];
        let query: String = given
            .iter()
            .filter_map(|(key, value)| Some(format!("&{key}={}", links::encode(value.as_ref()?))))
            .collect();
        let path = format!("/constraints/{}?format={}{query}", constraint.read_value(), format.get());
        api::url(&api::of_cluster(&cluster.read_value(), &path))
    };
    let result = move || {
        let shelf = desk.shelf.read_value();
        match export(&shelf.library, shelf.queues.model(), &constraint.read_value(), &request.get()) {
            Err(text) => {
                view! { <Banner tone=Tone::Warning><span>"Refused. "<Prose text /></span></Banner> }.into_any()
            }
            Ok(export) => {
                let added = export
                    .admin_constraints
                    .iter()
                    .map(|path| format!("The admin constraint of `{path}` is part of it."));
                let notes =
                    added.chain(export.notes).map(|text| view! { <p class="muted"><Prose text /></p> }).collect_view();
                view! { <CopyBlock text=export.text label="Fetched constraint" />{notes} }.into_any()
            }
        }
    };
    let switch = move || view! { <Tabs label="Format" segmented=true tabs=options(&FORMATS) selected=format on_select=move |chosen| format.set(chosen) /> };
    view! {
        <Card title="Fetch" actions=switch>
            <div class="constraint-fields">
                <TextField label="For queue" value=queue optional=true hint="Its full path. Its admin constraints are added." />
                <Show when=move || format.get() == "spec"><TextField label="Containers" kind="number" value=containers /></Show>
                <Show when=move || format.get() == "kubernetes">
                    <TextField label="Rack label" value=rack_label optional=true hint="The node label that names a rack." />
                </Show>
            </div>
            {result}
            <p class="muted constraint-address">
                {format!("From revision {}. Scripts get it at ", desk.shelf.read_value().revision)}<code>{address}</code>
            </p>
        </Card>
    }
}
