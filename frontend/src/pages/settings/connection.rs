//! What `queuewright.toml` says of a cluster.

use leptos::prelude::*;

use crate::{
    api,
    components::role_name,
    session,
    ui::{Card, Fact, Prose},
};

#[component]
pub fn ConnectionCard() -> impl IntoView {
    let cluster = session::cluster().get_untracked();
    let yes_no = |flag: bool| if flag { "Yes" } else { "No" };
    let scheduler = format!("{} {}", cluster.scheduler.scheduler().title(), cluster.environment.version);
    let (target, policy, role) = (cluster.target.clone(), cluster.policy.clone(), cluster.role);
    let locks = cluster.locks.iter().map(|lock| format!("`{lock}`")).collect::<Vec<_>>().join(", ");
    let schema = api::url(&format!("/schemas/{}.json", cluster.scheduler));
    view! {
        <Card title="Cluster">
            <dl class="facts wide">
                <Fact term="Scheduler">{scheduler}" · "<a href=schema rel="external">"JSON Schema"</a></Fact>
                <Fact term=target.kind><span class="path">{target.address}</span></Fact>
                <Fact term="Changes are verified">{yes_no(target.confirms)}</Fact>
                <Fact term="Authors may approve">{yes_no(policy.authors_may_approve)}</Fact>
                <Fact term="Emergency override">{yes_no(policy.emergency_override)}</Fact>
                <Fact term="Only observed">{yes_no(policy.observe_only)}</Fact>
                {(!locks.is_empty()).then(|| view! { <Fact term="Locked"><Prose text=locks /></Fact> })}
                <Fact term="Your role">{role_name(role)}</Fact>
            </dl>
            <p class="hint"><Prose text="Addresses and these limits come from `queuewright.toml`, which no browser can change." /></p>
        </Card>
    }
}
