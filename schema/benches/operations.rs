//! Times what is done to a parsed file, for each file in the folder `BENCH_TREES`. `make bench` fills that folder.
//!
//! Words after `--` narrow the run: one that is an operation's name to it, and any other to the files that have it.

use std::{env, fs, hint::black_box, time::Instant};

use queuewright_schema::{
    Bundle, Document, Draft, Edit, Environment, Node, Rollout, SchedulerKind, convert::convert, diff, impact::impact,
    wire::LiveQueue,
};

#[cfg(not(target_arch = "wasm32"))]
#[global_allocator]
static AS_IN_THE_PROGRAM: mimalloc::MiMalloc = mimalloc::MiMalloc;

const OPERATIONS: [&str; 8] = ["parse", "keystroke", "bulk-edit", "bulk-delete", "diff", "merge", "impact", "convert"];
const DELETED: usize = 50;

/// A tree, and two changes to it that meet nowhere: one of every leaf but the last, and one of the last.
struct Case {
    base: Document,
    environment: Environment,
    bulk: Vec<Edit>,
    single: Vec<Edit>,
    deletions: Vec<Edit>,
    mine: Draft,
    theirs: Document,
    running: Vec<LiveQueue>,
}

impl Case {
    fn new(text: &str) -> Self {
        let kind = SchedulerKind::detect(text).expect("a tree is for a scheduler");
        let base = Document::parse(kind, text);
        let (field, value) = match kind {
            SchedulerKind::Yunikorn => ("resources.max.memory", "32Gi"),
            SchedulerKind::Capacity => ("maximum-capacity", "99"),
            SchedulerKind::Fair => ("maxResources", "16384 mb, 8 vcores"),
        };
        let leaves = || base.model().queues().filter(|queue| queue.children.is_empty());
        let mut bulk: Vec<_> = leaves().map(|leaf| Edit::set(leaf, field, value)).collect();
        let single = bulk.split_off(bulk.len() - 1);
        let busy = |queue: &Node| LiveQueue {
            path: queue.path.to_string(),
            leaf: queue.children.is_empty(),
            applications: 1,
            used: [("memory".to_owned(), 3 << 40)].into(),
            ..LiveQueue::default()
        };
        let size = [("memory".to_owned(), 1 << 50), ("vcore".to_owned(), 500_000_000)];
        Self {
            environment: Environment { size: Some(size.into()), ..Environment::new(kind.newest_version()) },
            mine: Draft::new(base.clone()).edit(&bulk).expect("the edits fit"),
            theirs: base.apply(&single).expect("the edit fits"),
            running: base.model().queues().map(busy).collect(),
            deletions: leaves().take(DELETED).map(|leaf| Edit::Remove { queue: leaf.path.to_string() }).collect(),
            bulk,
            single,
            base,
        }
    }

    /// False where the scheduler has no such operation.
    fn run(&self, operation: &str) -> bool {
        let Self { base, environment, mine, .. } = self;
        let bundle = |queues: &Document| Bundle { queues: queues.clone(), documents: Default::default() };
        match operation {
            "parse" => keep(Document::parse(base.kind(), base.text())),
            "keystroke" => {
                let model = base.preview(&self.single).expect("the edit fits");
                keep(base.check_model(&model, Some((base.model(), Rollout::Planned)), environment))
            }
            "bulk-edit" => keep(base.apply(&self.bulk).expect("the edits fit")),
            "bulk-delete" => keep(base.apply(&self.deletions).expect("the edits fit")),
            "diff" => keep(diff(base, mine.document())),
            "merge" => keep(mine.rebase(&self.theirs, |_| None).expect("the edits meet nowhere")),
            "impact" => keep(impact(&bundle(base), &bundle(mine.document()), environment, &self.running)),
            _ => {
                let to = SchedulerKind::Yunikorn;
                base.kind() != to && keep(convert(base, environment, to, to.newest_version()).expect("it converts"))
            }
        }
    }

    fn median_milliseconds(&self, operation: &str) -> Option<f64> {
        let (began, mut times) = (Instant::now(), Vec::new());
        while times.len() < 3 || began.elapsed().as_millis() < 300 {
            let start = Instant::now();
            self.run(operation).then(|| times.push(start.elapsed()))?;
        }
        times.sort();
        Some(times[times.len() / 2].as_secs_f64() * 1000.0)
    }
}

fn keep<T>(result: T) -> bool {
    black_box(result);
    true
}

fn main() {
    let (mut operations, parts): (Vec<_>, Vec<_>) =
        env::args().skip(1).filter(|word| word != "--bench").partition(|word| OPERATIONS.contains(&word.as_str()));
    if operations.is_empty() {
        operations.extend(OPERATIONS.map(str::to_owned));
    }
    let folder = fs::read_dir(env::var("BENCH_TREES").expect("BENCH_TREES is set")).expect("BENCH_TREES is a folder");
    let mut files: Vec<_> = folder.map(|entry| entry.expect("the folder can be read")).collect();
    files.sort_by_key(fs::DirEntry::file_name);
    println!("| File | {} |", operations.join(" | "));
    for file in files {
        let name = file.file_name().to_string_lossy().into_owned();
        if parts.iter().all(|part| name.contains(part)) {
            let case = Case::new(&fs::read_to_string(file.path()).expect("a tree is text"));
            let figure = |operation| case.median_milliseconds(operation).map(|time| format!("{time:.1}"));
            let figures: Vec<_> = operations.iter().map(|operation| figure(operation).unwrap_or_default()).collect();
            println!("| {name} | {} |", figures.join(" | "));
        }
    }
}
