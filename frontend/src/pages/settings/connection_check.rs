//! Tries the cluster's connections when asked, as `queuewright doctor` does.

use leptos::prelude::*;
use queuewright_schema::wire::{List, Role, Trial};

use crate::{
    api,
    query::Request,
    session,
    ui::{Badge, Button, Card, ErrorBanner, Prose, Tone, icons},
};

#[component]
pub fn ConnectionCheckCard() -> impl IntoView {
    let (name, request, trials) = (session::cluster_name(), Request::default(), RwSignal::new(Vec::<Trial>::new()));
    let refusal = session::needs(Role::Editor);
    let check = move || {
        let path = api::of_cluster(&name.read_value(), "/connection-check");
        trials.set(Vec::new());
        request.run(async move { api::post::<List<Trial>>(&path, &()).await }, move |list| trials.set(list.items));
    };
    let actions = move || {
        view! { <Button small=true icon=icons::LuStethoscope refusal busy=request.busy on_press=check>"Check now"</Button> }
    };
    view! {
        <Card title="Connection check" actions>
            <ErrorBanner message=request.message() />
            <div aria-live="polite">
                {move || match trials.get() {
                    trials if trials.is_empty() => {
                        view! { <p class="muted">"Tries all that a change needs to reach this cluster, and changes nothing."</p> }.into_any()
                    }
                    trials => view! { <ul class="trials">{trials.into_iter().map(row).collect_view()}</ul> }.into_any(),
                }}
            </div>
        </Card>
    }
}

fn row(Trial { title, works, detail, advice }: Trial) -> impl IntoView {
    let (tone, word) = if works { (Tone::Success, "Works") } else { (Tone::Danger, "Fails") };
    view! {
        <li>
            <Badge tone>{word}</Badge>
            <div>
                <p class="strong">{title}</p>
                <p class="muted">{detail}</p>
                {advice.map(|text| view! { <p><Prose text /></p> })}
            </div>
        </li>
    }
}
