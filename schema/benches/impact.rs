//! Times a change's impact at 5,000 and 50,000 queues: `cargo bench -p queuewright-schema --bench impact`.

use std::{hint::black_box, time::Instant};

use queuewright_schema::{
    Bundle, Document, Environment, SchedulerKind,
    impact::{impact, reach},
    wire::LiveQueue,
};

const TEAMS_PER_UNIT: usize = 50;

/// Units of teams. `size` is that of every other unit, so that a change of it moves every queue's share.
fn text(kind: SchedulerKind, units: usize, size: usize) -> String {
    let each = |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<String>();
    let size = |unit: usize| if unit.is_multiple_of(2) { size } else { 1 };
    match kind {
        SchedulerKind::Yunikorn => {
            let teams = each(TEAMS_PER_UNIT, &|team| format!("    - {{name: t{team}, submitacl: ' g{team}'}}\n"));
            let unit = |unit| {
                let size = size(unit);
                format!(
                    "  - name: u{unit}\n    submitacl: a{size}\n    resources: {{max: {{memory: {size}Ti}}}}\n    queues:\n{teams}"
                )
            };
            let root = format!("- name: root\n  queues:\n{}", each(units, &unit));
            format!(
                "partitions:\n- name: default\n  queues:\n{}",
                root.lines().flat_map(|line| ["  ", line, "\n"]).collect::<String>()
            )
        }
        SchedulerKind::Capacity => {
            let key = |key: &str, value: &str| {
                format!("<property><name>yarn.scheduler.capacity.root.{key}</name><value>{value}</value></property>\n")
            };
            let list = |count, prefix: &str| {
                (0..count).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(",")
            };
            let unit = |unit| {
                key(&format!("u{unit}.capacity"), &format!("{}w", size(unit)))
                    + &key(&format!("u{unit}.queues"), &list(TEAMS_PER_UNIT, "t"))
                    + &each(TEAMS_PER_UNIT, &|team| key(&format!("u{unit}.t{team}.capacity"), "1w"))
            };
            format!("<configuration>{}{}</configuration>", key("queues", &list(units, "u")), each(units, &unit))
        }
        SchedulerKind::Fair => {
            let teams = each(TEAMS_PER_UNIT, &|team| format!("<queue name=\"t{team}\"/>\n"));
            let unit = |unit| format!("<queue name=\"u{unit}\"><weight>{}</weight>{teams}</queue>", size(unit));
            format!("<allocations>{}</allocations>", each(units, &unit))
        }
    }
}

fn median_milliseconds<T>(work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let mut times: Vec<_> = (0..9).map(time).collect();
    times.sort();
    times[4].as_secs_f64() * 1000.0
}

fn main() {
    for (&kind, units) in SchedulerKind::ALL.iter().flat_map(|kind| [(kind, 98), (kind, 980)]) {
        let [base, wanted] = [4, 2].map(|size| Bundle {
            queues: Document::parse(kind, text(kind, units, size)),
            documents: Default::default(),
        });
        let size = [("memory".to_owned(), 1 << 50), ("vcore".to_owned(), 500_000_000)];
        let environment = Environment { size: Some(size.into()), ..Environment::new(kind.newest_version()) };
        let busy = |queue: &queuewright_schema::Node| LiveQueue {
            path: queue.path.to_string(),
            leaf: queue.children.is_empty(),
            applications: 1,
            used: [("memory".to_owned(), 3 << 40)].into(),
            ..LiveQueue::default()
        };
        let running: Vec<_> = base.queues.model().queues().map(busy).collect();
        println!(
            "{kind}, {} queues, {} consequences: impact {:.1} ms, reach {:.1} ms",
            running.len(),
            impact(&base, &wanted, &environment, &running).len(),
            median_milliseconds(|| impact(&base, &wanted, &environment, &running)),
            median_milliseconds(|| reach(&base.queues, &wanted.queues, &environment)),
        );
    }
}
