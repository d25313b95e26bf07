//! What a conversion keeps and loses, with shares, access and placements before and after.

use leptos::prelude::*;
use queuewright_schema::{
    Resources, Severity,
    convert::{AccessChange, Comparison, Fate, JobOutcome, Note, QueueReport, ShareChange},
    resources::{MEMORY, VCORE},
};

use crate::{
    components::{ProblemList, amount, node_title, queue_path},
    ui::{Badge, Banner, Prose, Table, Tabs, Tone, count, in_portions, options},
};

const PORTION: usize = 50;

fn tone(fate: Fate) -> Tone {
    match fate {
        Fate::Carried => Tone::Success,
        Fate::Approximated => Tone::Warning,
        Fate::Dropped => Tone::Danger,
    }
}

/// In each list, what differs comes first.
#[component]
pub fn Report(mut queues: Vec<QueueReport>, comparison: Comparison) -> impl IntoView {
    let Comparison { mut problems, mut shares, access, mut jobs, assumes_size } = comparison;
    problems.retain(|problem| problem.severity != Severity::Warning);
    queues.retain(|queue| !(queue.path.is_empty() && queue.notes.is_empty()));
    queues.sort_by_key(|queue| (!queue.path.is_empty(), queue.fate()));
    shares.sort_by_cached_key(|share| !share.differs());
    jobs.sort_by_key(|job| !job.differs);
    let tallies = Fate::ALL.map(|fate| {
        let total = queues.iter().flat_map(|queue| &queue.notes).filter(|note| note.fate == fate).count();
        let tone = if total > 0 { tone(fate) } else { Tone::Neutral };
        view! { <Badge tone>{total}" "{fate.words()}</Badge> }
    });
    let (moved, misplaced) =
        (shares.iter().filter(|share| share.differs()).count(), jobs.iter().filter(|job| job.differs).count());
    let differing = [("shares", moved), ("access", access.len()), ("jobs", misplaced)];
    let mark = move |tab: String| {
        let total = differing.iter().find(|(name, total)| *name == tab && *total > 0);
        total.map(|(_, total)| view! { <span class="count">{*total}<span class="visually-hidden">" differ"</span></span> }).into_any()
    };
    let tab = RwSignal::new("queues".to_owned());
    let panel = move || match tab.get().as_str() {
        "shares" => {
            let caveat =
                if assumes_size { " The cluster's size is not known, so these are for a default one." } else { "" };
            let summary = format!(
                "{} of {} keep their guarantee and maximum.{caveat}",
                shares.len() - moved,
                count(shares.len(), "queue")
            );
            table(
                summary,
                &["Queue", "Guaranteed before", "Guaranteed after", "Maximum before", "Maximum after"],
                shares.clone(),
                share_row,
            )
        }
        "access" if access.is_empty() => {
            view! { <Banner tone=Tone::Success>"On every queue, the same people may submit and administer."</Banner> }
                .into_any()
        }
        "access" => table(
            "Access changes on these queues, and so on those below them.".to_owned(),
            &["Queue", "Right", "Before", "After"],
            access.clone(),
            access_row,
        ),
        "jobs" => {
            let summary = format!(
                "{} of {} end as before. They are made up from the names in the source.",
                jobs.len() - misplaced,
                count(jobs.len(), "sample job")
            );
            table(summary, &["Job", "Before", "After"], jobs.clone(), job_row)
        }
        _ => view! { <div class="conversion-queues">{in_portions(queues.clone(), PORTION, queue_entry)}</div> }
            .into_any(),
    };
    view! {
        <div class="row">{tallies.collect_view()}</div>
        {(!problems.is_empty()).then(|| view! { <ProblemList problems /> })}
        <Tabs
            label="Report"
            tabs=options(&[("queues", "Queues"), ("shares", "Shares"), ("access", "Access"), ("jobs", "Placements")])
            selected=tab
            on_select=move |chosen| tab.set(chosen)
            mark=Callback::new(mark)
        />
        <div class="conversion-panel stack" role="tabpanel" aria-label="Report" tabindex="0">{panel}</div>
    }
}

fn table<T: Send + Sync + 'static>(
    summary: String,
    columns: &'static [&'static str],
    rows: Vec<T>,
    row: fn(&T) -> AnyView,
) -> AnyView {
    view! { <p class="muted">{summary}</p> <Table columns>{in_portions(rows, PORTION, row)}</Table> }.into_any()
}

fn queue_entry(queue: &QueueReport) -> AnyView {
    let (carried, others): (Vec<_>, Vec<_>) = queue.notes.iter().partition(|note| note.fate == Fate::Carried);
    let carried: Vec<_> = carried.iter().filter_map(|note| Some(format!("`{}`", note.setting.as_ref()?))).collect();
    let line =
        |fate: Fate, text: String| view! { <li><Badge tone=tone(fate)>{fate.words()}</Badge><Prose text /></li> };
    let note = |note: &Note| {
        line(note.fate, note.setting.iter().map(|key| format!("`{key}`: ")).collect::<String>() + &note.detail)
    };
    let rest = (others.is_empty() || !carried.is_empty()).then(|| line(Fate::Carried, carried.join(", ")));
    let title = node_title(&queue.path).to_owned();
    view! {
        <div role="group" aria-label=title.clone()>
            {if queue.path.is_empty() { view! { <span>{title.clone()}</span> }.into_any() } else { queue_path(&queue.path) }}
            <ul>{others.into_iter().map(note).collect_view()}{rest}</ul>
        </div>
    }
    .into_any()
}

fn row(differs: bool, cells: Vec<AnyView>) -> AnyView {
    let mut mark = differs.then(|| view! { " "<Badge tone=Tone::Warning>"differs"</Badge> });
    view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}{mark.take()}</td> }).collect_view()}</tr> }.into_any()
}

fn share_row(share: &ShareChange) -> AnyView {
    let cell = |amounts: &Resources| {
        let [memory, cores] =
            [MEMORY, VCORE].map(|resource| amounts.get(resource).map(|known| amount(resource, Some(*known))));
        let between = (memory.is_some() && cores.is_some()).then_some(", ");
        let neither = (memory.is_none() && cores.is_none()).then(|| amount(MEMORY, None));
        view! { {memory}{between}{cores}{neither} }.into_any()
    };
    let ShareChange { queue, before, after } = share;
    row(
        share.differs(),
        vec![queue_path(queue), cell(&before.guaranteed), cell(&after.guaranteed), cell(&before.max), cell(&after.max)],
    )
}

fn access_row(change: &AccessChange) -> AnyView {
    row(
        false,
        vec![
            queue_path(&change.queue),
            change.right.verb().into_any(),
            change.before.words().into_any(),
            change.after.words().into_any(),
        ],
    )
}

fn job_row(outcome: &JobOutcome) -> AnyView {
    let cell = |end: &Result<String, String>| match end {
        Ok(queue) => queue_path(queue),
        Err(reason) if outcome.differs => view! { <Prose text=format!("Rejected. {reason}") /> }.into_any(),
        Err(_) => "Rejected".into_any(),
    };
    row(outcome.differs, vec![outcome.job.words().into_any(), cell(&outcome.before), cell(&outcome.after)])
}
