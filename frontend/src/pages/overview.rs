//! Every cluster at a glance, and what waits for me.

use leptos::prelude::*;
use queuewright_schema::{
    resources::{MEMORY, VCORE},
    wire::{self, ChangeSummary, Cluster, SyncState, Usage},
};

use crate::{
    components::{ChangeTable, HealthBadge, Notices, SyncBadge, amount, resource_title},
    links,
    query::Query,
    session,
    ui::{Ago, Card, Empty, Fact, Icon, Meter, Page, count, icons},
};

#[component]
pub fn OverviewPage() -> impl IntoView {
    let open = Query::<wire::Page<ChangeSummary>>::watched(|| "/changes?filter=open".to_owned());
    let add = || view! { <a class="button" href=links::add_cluster()><Icon icon=icons::LuPlus />"Add a cluster"</a> };
    view! {
        <Page title="Overview" actions=add>
            {session::clusters().show(|list| {
                view! {
                    <Notices notices=list.notices.clone() />
                    {list.items.is_empty().then(|| view! {
                        <Empty icon=icons::LuServer title="No clusters yet" text="Clusters are declared in `queuewright.toml`." />
                    })}
                    <div class="cluster-grid">{list.items.iter().cloned().map(cluster_card).collect_view()}</div>
                }
            })}
            <Card title="Open changes" flush=true>
                {open.show(|page| {
                    let mut changes = page.items.clone();
                    changes.sort_by_key(|change| !change.waiting_for_me);
                    match changes.is_empty() {
                        true => view! { <Empty icon=icons::LuInbox title="Nothing is waiting" text="Changes appear here from their submission until they are live." /> }.into_any(),
                        false => view! { <ChangeTable changes with_cluster=true /> }.into_any(),
                    }
                })}
            </Card>
        </Page>
    }
}

fn cluster_card(cluster: Cluster) -> impl IntoView {
    let name = StoredValue::new(cluster.name.clone());
    let link = move |to: fn(&str) -> String| to(&name.read_value());
    let sync = view! { <SyncBadge state=cluster.sync.state /> };
    let sync = match cluster.sync.state {
        SyncState::Drifted => view! { <a href=link(links::drift)>{sync}</a> }.into_any(),
        _ => view! { <span title=cluster.sync.detail>{sync}</span> }.into_any(),
    };
    let live = cluster.live.map_or_else(
        || view! { <span class="muted">"Not read yet"</span> }.into_any(),
        |live| {
            let href = links::revision(&name.read_value(), live.revision);
            view! { <a href=href>{format!("Revision {}", live.revision)}</a><span class="muted">" · "<Ago time=live.since /></span> }.into_any()
        },
    );
    let failing = cluster.health.failing.join(", ");
    let waiting = (cluster.waiting_for_me > 0).then(|| format!(", {} for you", cluster.waiting_for_me));
    view! {
        <section class="card cluster-card" aria-label=cluster.name.clone()>
            <header>
                <div class="ellipsis">
                    <h2><a href=link(links::queues)>{cluster.name.clone()}</a></h2>
                    <p class="muted">{format!("{} {}", cluster.scheduler.scheduler().title(), cluster.environment.version)}</p>
                </div>
                <div class="row nowrap">{sync}<a href=link(links::health)><HealthBadge status=cluster.health.status /></a></div>
            </header>
            <dl class="facts">
                <Fact term="Live">{live}</Fact>
                <Fact term="Changes">
                    <a href=link(|name| links::section(name, "changes"))>{format!("{} open", cluster.open_changes)}{waiting}</a>
                </Fact>
                {(!failing.is_empty()).then(|| view! { <Fact term="Failing"><a href=link(links::health)>{failing}</a></Fact> })}
                {match cluster.usage {
                    Some(usage) => usage_facts(usage).into_any(),
                    None => view! { <Fact term=cluster.target.kind><span class="path muted ellipsis" title=cluster.target.address.clone()>{cluster.target.address.clone()}</span></Fact> }.into_any(),
                }}
            </dl>
            <footer><a class="button" href=link(links::queues)><Icon icon=icons::LuListTree />"Edit queues"</a></footer>
        </section>
    }
}

fn usage_facts(usage: Usage) -> impl IntoView {
    let resource = |resource: &'static str| {
        let [used, capacity] =
            [&usage.used, &usage.capacity].map(|amounts| amounts.get(resource).copied().unwrap_or(0));
        view! {
            <Fact term=resource_title(resource)>
                <span class="usage">
                    <Meter fraction=used as f64 / capacity.max(1) as f64 />
                    <span>{amount(resource, Some(used))}<span class="muted">" of "</span>{amount(resource, Some(capacity))}</span>
                </span>
            </Fact>
        }
    };
    let running =
        format!("{} on {}", count(usage.applications as usize, "application"), count(usage.nodes as usize, "node"));
    view! { {resource(MEMORY)} {resource(VCORE)} <Fact term="Running">{running}</Fact> }
}
