//! The queues that a user may submit to, and the limits that hold for them there.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_schema::{
    Node, NodeId,
    access::{Grant, Right},
    placement::Setting,
};

use super::{Bench, JobFields, long_table};
use crate::{
    components::memory_and_cores,
    links, session,
    ui::{Card, Empty, Prose, count, icons},
};

struct Open {
    node: NodeId,
    through: String,
    administers: bool,
    /// A parent, which is listed because a job can create a queue below it.
    creates: bool,
}

#[component]
pub(super) fn UserQueues(bench: Bench) -> impl IntoView {
    let facts = Memo::new(move |_| {
        let (document, environment) = (bench.shown().document.get(), bench.environment.get());
        let (scheduler, model) = (document.scheduler(), document.model());
        Arc::new((
            scheduler.access(model, &environment),
            scheduler.creation_sites(model, &environment),
            scheduler.shares(model, &environment),
        ))
    });
    let cluster = session::cluster_name();
    let content = move || {
        let (job, side, facts) = (bench.job.get(), bench.shown(), facts.get());
        if job.user.is_empty() {
            return view! { <Empty icon=icons::LuUser title="Name a user" text="Add their groups too: the scheduler does not tell them." /> }.into_any();
        }
        let (document, placer, (access, sites, _)) = (side.document.get(), side.placer.get(), &*facts);
        let [submits, administers] = Right::BOTH.map(|right| access.of_user(&job.user, &job.groups, right));
        let open = |queue: &Node| {
            let creates = document.scheduler().is_parent(queue);
            let through = submits[queue.id].filter(|_| !creates || sites.contains_key(&queue.id)).map(Grant::origin)?;
            Some(Open { node: queue.id, through, administers: administers[queue.id].is_some(), creates })
        };
        let open: Arc<[Open]> = document.model().queues().filter_map(open).collect();
        if open.is_empty() {
            return view! { <Empty icon=icons::LuLock title="No queue admits them" text="No access list names this user or one of these groups." /> }.into_any();
        }
        let summary = format!("{} may submit to {}.", job.user, count(open.len(), "queue"));
        let (rows, facts) = (open.len(), facts.clone());
        let draw = move |index: usize| {
            let Open { node, through, administers, creates } = &open[index];
            let (path, share) =
                (document.model()[*node].path.to_string(), facts.2.get(*node).cloned().unwrap_or_default());
            let (href, text, limits) =
                (links::queue(&cluster.read_value(), &path), through.clone(), placer.user_limits(*node, &job));
            view! {
                <tr>
                    <td>
                        <a class="path" href=href>{path}</a>
                        {creates.then(|| view! { " "<span class="tag">"new queues below"</span> })}
                        {administers.then(|| view! { " "<span class="tag" data-tone="info">"administers"</span> })}
                    </td>
                    <td class="wraps"><Prose text /></td>
                    <td>{memory_and_cores(&share.guaranteed)}</td>
                    <td>{memory_and_cores(&share.max)}</td>
                    <td class="wraps">{limits.into_iter().map(limit).collect_view()}</td>
                </tr>
            }
            .into_any()
        };
        view! {
            <p class="table-lead" role="status">{summary}</p>
            {long_table(&["Queue", "Through", "Guaranteed", "Maximum", "Limits on them"], rows, draw)}
        }
        .into_any()
    };
    view! {
        <Card title="A user's queues and limits" flush=true actions=move || bench.switch()>
            <div class="table-lead"><JobFields bench whole=false /></div>
            {content}
        </Card>
    }
}

fn limit(limit: Setting) -> AnyView {
    let origin = limit.from.is_some().then(|| limit.origin());
    view! { <div><span class="muted">{limit.name}": "</span>{limit.value}" "<span class="muted small">{origin}</span></div> }.into_any()
}
