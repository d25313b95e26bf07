//! Siblings together: rebalancing, making room, and switching modes.

use fastrand::Rng;
use queuewright_schema::{
    Document, Edit, Environment, NewQueue, SchedulerKind, Severity,
    form::{Division, Mode, Refusal, Switch, Wishes, switch_mode, with_room},
    resources::{MEMORY, VCORE},
};

use crate::support::{newest, sample, version};

const CAPACITY: SchedulerKind = SchedulerKind::Capacity;

fn sized(mut environment: Environment) -> Environment {
    environment.size = Some([(MEMORY.to_owned(), 16 << 40), (VCORE.to_owned(), 40_000_000)].into());
    environment
}

fn capacity(keys: &[(&str, &str)]) -> Document {
    let property = |(key, value): &(&str, &str)| {
        format!("<property><name>yarn.scheduler.capacity.{key}</name><value>{value}</value></property>\n")
    };
    Document::parse(
        CAPACITY,
        format!("<configuration>\n{}</configuration>", keys.iter().map(property).collect::<String>()),
    )
}

fn divisions(document: &Document, parent: &str) -> Vec<Division> {
    let model = document.model();
    document.scheduler().forms().divisions(model, &newest(document.kind()), model.find(parent).unwrap())
}

fn words(division: &Division, amounts: &[i64]) -> Vec<String> {
    amounts.iter().map(|amount| division.words(*amount)).collect()
}

fn set(
    document: &Document,
    division: &Division,
    index: usize,
    typed: &str,
    locked: &[usize],
) -> Result<Vec<i64>, String> {
    division.with(index, division.typed(document.scheduler(), index, typed)?, &|index| locked.contains(&index))
}

#[track_caller]
fn assert_sound(document: &Document, environment: &Environment, context: &str) {
    let mut problems = document.check(environment);
    problems.retain(|problem| problem.severity != Severity::Warning);
    assert_eq!(problems.first().map(|problem| &problem.message), None, "after {context} in\n{}", document.text());
}

fn switch(document: &Document, environment: &Environment, parent: &str, mode: Mode) -> Result<Document, Refusal> {
    let switched =
        switch_mode(document, environment, &Switch { parent: parent.into(), mode, all_below: parent == "root" })?;
    assert_eq!(switched.moved, [], "to {mode:?} in\n{}", document.text());
    Ok(document.apply(&switched.edits).unwrap())
}

#[test]
fn percentages_land_on_a_hundred_around_the_locks() {
    let document = sample(CAPACITY);
    let division = &divisions(&document, "root.ml")[0];
    assert_eq!(words(division, &set(&document, division, 0, "56", &[]).unwrap()), ["56%", "20%", "12%", "12%"]);
    assert_eq!(words(division, &set(&document, division, 0, "55 %", &[1]).unwrap()), ["55%", "25%", "10%", "10%"]);
    assert!(set(&document, division, 0, "80", &[1]).unwrap_err().starts_with("training can have at most 75%"));
    assert!(set(&document, division, 0, "40", &[1, 2, 3]).unwrap_err().contains("remaining 5%"));
    assert_eq!(set(&document, division, 0, "lots", &[]).unwrap_err(), "`lots` is not a percentage such as 25.");
    assert_eq!(words(division, &division.evened(&|index| index == 0)), ["45%", "18.334%", "18.333%", "18.333%"]);
}

#[test]
fn seven_hundred_siblings_still_add_up() {
    let names: Vec<_> = (0..700).map(|index| format!("q{index}")).collect();
    let document = capacity(&[("root.queues", &names.join(","))]);
    let division = &divisions(&document, "root")[0];
    let document =
        document.apply(&division.edits(document.scheduler(), document.model(), &division.evened(&|_| false))).unwrap();
    let division = &divisions(&document, "root")[0];
    let amounts = set(&document, division, 5, "33.3333", &[]).unwrap();
    let document = document.apply(&division.edits(document.scheduler(), document.model(), &amounts)).unwrap();
    assert_eq!(divisions(&document, "root")[0].balance(), ("All 100% assigned.".to_owned(), true));
    assert_sound(&document, &newest(CAPACITY), "rebalancing");
}

#[test]
fn a_weight_can_be_given_as_a_share_and_a_lock_keeps_one() {
    let document = sample(SchedulerKind::Fair);
    let division = &divisions(&document, "root.ml")[0];
    assert_eq!(words(division, &set(&document, division, 0, "75%", &[]).unwrap()), ["12", "2", "1", "1"]);
    assert_eq!(words(division, &set(&document, division, 0, "5", &[1]).unwrap()), ["5", "2", "0.5", "0.5"]);
}

#[test]
fn guarantees_use_what_is_unassigned_before_they_take_from_siblings() {
    let document = sample(SchedulerKind::Yunikorn);
    let division = &divisions(&document, "root.platform")[0];
    assert_eq!(division.balance().0, "128 GiB of 512 GiB unassigned.");
    assert_eq!(
        words(division, &set(&document, division, 2, "100 GiB", &[]).unwrap()),
        ["256 GiB", "128 GiB", "100 GiB"]
    );
    assert_eq!(words(division, &set(&document, division, 1, "300Gi", &[]).unwrap()), ["212 GiB", "300 GiB", "0 B"]);
}

#[test]
fn each_label_is_divided_by_itself() {
    let document = capacity(&[
        ("root.queues", "a,b"),
        ("root.a.capacity", "50"),
        ("root.b.capacity", "50"),
        ("root.a.accessible-node-labels.gpu.capacity", "100"),
    ]);
    let titles: Vec<_> = divisions(&document, "root").into_iter().map(|division| division.title).collect();
    assert_eq!(titles, ["Capacity", "Capacity on gpu"]);
    let environment = newest(CAPACITY);
    let room =
        with_room(&document, &environment, &[Edit::Remove { queue: "root.a".into() }], &Wishes::default()).unwrap();
    assert_sound(&document.apply(&room.edits).unwrap(), &environment, "the removal");
    let weights = switch(&document, &environment, "root", Mode::Weight).unwrap();
    assert!(weights.text().contains("gpu.capacity</name><value>100w<"));
}

#[test]
fn one_sibling_can_give_all_the_room() {
    let (document, environment) = (sample(CAPACITY), newest(CAPACITY));
    let add = Edit::add(document.model().find("root").unwrap(), NewQueue { name: "new".into(), ..NewQueue::default() });
    let wishes = Wishes { amounts: [("Capacity".into(), "8".into())].into(), partner: Some("root.ml".into()) };
    let room = with_room(&document, &environment, &[add], &wishes).unwrap();
    let shifts: Vec<_> = room.shifts.iter().map(|shift| [&*shift.queue, &shift.before, &shift.after]).collect();
    assert_eq!(shifts, [["root.ml", "18%", "10%"]]);
}

#[test]
fn adding_duplicating_moving_and_deleting_leave_a_sound_file() {
    let in_mode = |mode| switch(&sample(CAPACITY), &sized(newest(CAPACITY)), "root", mode).unwrap();
    let documents =
        SchedulerKind::ALL.iter().map(|kind| sample(*kind)).chain([Mode::Weight, Mode::Absolute].map(in_mode));
    for document in documents {
        let (model, environment) = (document.model(), sized(newest(document.kind())));
        let had: Vec<_> = document.check(&environment).into_iter().map(|problem| problem.rule).collect();
        let sums =
            ["capacity-sum", "mixed-modes", "children-above-parent", "children-over-guaranteed", "children-over-max"];
        for queue in model.queues().filter(|queue| !queue.is_root()) {
            let (path, parent) = (queue.path.to_string(), model.parent(queue).unwrap());
            let mut edits = vec![
                Edit::add(queue, NewQueue { name: "new".into(), ..NewQueue::default() }),
                Edit::Remove { queue: path.clone() },
            ];
            if queue.children.is_empty() {
                edits.push(Edit::add(parent, NewQueue { name: "copy".into(), ..NewQueue::copy_of(model, queue) }));
                edits.extend((queue.depth > 2).then(|| Edit::Move { queue: path, parent: "root".into() }));
            }
            for edit in edits {
                let room = with_room(&document, &environment, std::slice::from_ref(&edit), &Wishes::default()).unwrap();
                let edited = document.apply(&room.edits).unwrap();
                let is_add = matches!(edit, Edit::Add { ref name, .. } if name == "new");
                let faults = edited
                    .check(&environment)
                    .into_iter()
                    .filter(|problem| problem.blocks() && !had.contains(&problem.rule));
                // A mapping that names the queue is another matter.
                let mut faults = faults.filter(|problem| {
                    sums.contains(&&*problem.rule) || (is_add && problem.queue.as_deref() != Some(""))
                });
                assert_eq!(faults.next().map(|problem| problem.message), None, "after {:?}", room.edits);
            }
        }
    }
}

fn random_tree(rng: &mut Rng) -> Document {
    let (mut keys, mut pending) = (Vec::new(), vec!["root".to_owned()]);
    while let Some(path) = pending.pop() {
        let names: Vec<_> = (0..rng.usize(1..6)).map(|index| format!("q{index}")).collect();
        keys.push((format!("{path}.queues"), names.join(",")));
        for name in names {
            keys.push((format!("{path}.{name}.capacity"), format!("{}w", rng.u8(1..8))));
            if rng.u8(..4) == 0 {
                keys.push((format!("{path}.{name}.maximum-capacity"), rng.u8(88..=100).to_string()));
            }
            pending.extend((path.len() < 10 && rng.bool()).then(|| format!("{path}.{name}")));
        }
    }
    capacity(&keys.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect::<Vec<_>>())
}

#[test]
fn a_switch_of_mode_keeps_the_shares_and_passes_the_check() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let environment = sized(version(["3.4", "3.5"][rng.usize(..2)]));
        let mut document = random_tree(&mut rng);
        if document.check(&environment).iter().any(|problem| problem.severity != Severity::Warning) {
            continue;
        }
        let shares = |document: &Document| document.scheduler().shares(document.model(), &environment);
        let original = shares(&document);
        for _ in 0..4 {
            let mode = [Mode::Percent, Mode::Weight, Mode::Absolute][rng.usize(..3)];
            document =
                switch(&document, &environment, "root", mode).unwrap_or_else(|refusal| panic!("{seed}: {refusal}"));
            assert_sound(&document, &environment, &format!("seed {seed}"));
            assert_eq!(divisions(&document, "root")[0].mode(), mode);
            for (old, new) in original.iter().zip(shares(&document)).skip(1) {
                assert!((old.guaranteed[MEMORY] - new.guaranteed[MEMORY]).abs() < 100 << 20, "{seed}: {old:?} {new:?}");
            }
        }
    }
}

#[test]
fn a_switch_says_why_it_is_unavailable() {
    let (document, modern) = (sample(CAPACITY), newest(CAPACITY));
    let reason = |document: &Document, environment: &Environment, parent, mode| {
        switch(document, environment, parent, mode).unwrap_err().to_string()
    };
    assert!(reason(&document, &version("3.3"), "root", Mode::Weight).starts_with("Weights came with version 3.4"));
    assert!(reason(&document, &modern, "root.ml", Mode::Absolute).ends_with("Switch the whole tree."));
    assert_eq!(switch(&document, &modern, "root", Mode::Absolute), Err(Refusal::NeedsSize));
    let weights = switch(&document, &modern, "root.ml", Mode::Weight).unwrap();
    let creating = weights
        .apply(&[Edit::set(weights.model().find("root.ml").unwrap(), "auto-queue-creation-v2.enabled", "true")])
        .unwrap();
    assert!(reason(&creating, &modern, "root.ml", Mode::Percent).contains("creates queues on demand"));
}

#[test]
fn what_absolute_resources_leave_unassigned_is_reported() {
    let document = capacity(&[("root.queues", "a"), ("root.a.capacity", "[memory=1024,vcores=1]")]);
    let request = Switch { parent: "root".into(), mode: Mode::Percent, all_below: true };
    let moved = switch_mode(&document, &sized(newest(CAPACITY)), &request).unwrap().moved;
    assert_eq!(moved.iter().map(|(path, ..)| path).collect::<Vec<_>>(), ["root.a"]);
}

#[test]
fn a_share_that_no_weight_gives_is_refused() {
    let document = capacity(&[("root.queues", "a"), ("root.a.capacity", "2w")]);
    let refusal = set(&document, &divisions(&document, "root")[0], 0, "25%", &[]).unwrap_err();
    assert!(refusal.ends_with("Type the weight itself."), "{refusal}");
}

#[test]
fn locked_percentages_above_a_hundred_are_named() {
    let document = capacity(&[("root.queues", "a,b,c"), ("root.b.capacity", "60"), ("root.c.capacity", "60.5")]);
    let refusal = set(&document, &divisions(&document, "root")[0], 0, "0", &[1, 2]).unwrap_err();
    assert_eq!(refusal, "The locked queues have 20.5% too much. Unlock one first.");
}

#[test]
fn many_huge_weights_do_not_overflow() {
    let queues: String =
        (0..10_000).map(|index| format!("<queue name='q{index}'><weight>1e9</weight></queue>")).collect();
    let document = Document::parse(SchedulerKind::Fair, format!("<allocations>{queues}</allocations>"));
    assert!(set(&document, &divisions(&document, "root")[0], 0, "1", &[1]).is_ok());
}
