//! Random placement constraints, judged against every small node by a plain evaluator.

use std::collections::BTreeMap;

use fastrand::Rng;
use queuewright_schema::constraints::*;

/// The largest bound in a constraint. Counts up to one more tell all such constraints apart.
const LARGEST: u32 = 2;
const VALUES: [&str; 2] = ["8", "11"];

/// One attribute, and one tag's containers: own and others' on the node, then on the rest of its rack.
#[derive(Clone, Copy, Debug)]
struct World {
    java: Option<&'static str>,
    containers: [u32; 4],
}

impl World {
    fn all() -> Vec<Self> {
        let size = LARGEST + 2;
        let containers = (0..size.pow(4)).map(|number| [0, 1, 2, 3].map(|digit| number / size.pow(digit) % size));
        containers.flat_map(|containers| [None, Some("8"), Some("11")].map(|java| Self { java, containers })).collect()
    }

    fn count(&self, counter: &Counter) -> u32 {
        let [own, others, own_nearby, others_nearby] = self.containers;
        let [own, others] =
            if counter.scope == Scope::Node { [own, others] } else { [own + own_nearby, others + others_nearby] };
        match counter.namespace {
            Namespace::Own => own,
            Namespace::Others => others,
            Namespace::All => own + others,
        }
    }

    fn meets(&self, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::Attribute(test) => (self.java == Some(&test.value)) == test.equal,
            Constraint::Count(count) => (count.min..=count.max).contains(&self.count(&count.counter)),
            Constraint::And(children) => children.iter().all(|child| self.meets(child)),
            Constraint::Or(children) => children.iter().any(|child| self.meets(child)),
        }
    }

    fn fits(&self, example: &Example) -> bool {
        example.attributes.values().all(|value| value.as_deref() == self.java)
            && example.counts.iter().all(|(counter, &count)| self.count(counter) == count)
    }
}

fn random(rng: &mut Rng, depth: u32) -> Constraint {
    match rng.u32(..if depth == 0 { 4 } else { 9 }) {
        0 => Constraint::Attribute(Attribute::new("java", rng.bool(), VALUES[rng.usize(..2)])),
        1..4 => {
            let (scope, namespace) = (Scope::ALL[rng.usize(..2)], Namespace::ALL[rng.usize(..3)]);
            let max = if rng.u32(..3) == 0 { UNBOUNDED } else { rng.u32(..=LARGEST) };
            Constraint::Count(Count::new("web", scope, namespace, rng.u32(..=max.saturating_add(1).min(LARGEST)), max))
        }
        kind => {
            let children = (0..rng.u32(2..4)).map(|_| random(rng, depth - 1)).collect();
            if kind % 2 == 0 { Constraint::And(children) } else { Constraint::Or(children) }
        }
    }
}

fn for_each_seed(check: impl Fn(&mut Rng, &[World])) {
    let worlds = World::all();
    (0..300).for_each(|seed| check(&mut Rng::with_seed(seed), &worlds));
}

#[test]
fn what_is_printed_reads_back() {
    for_each_seed(|rng, _| {
        let constraint = random(rng, 3);
        assert_eq!(constraint.to_string().parse(), Ok(constraint));
    });
}

#[test]
fn the_normal_form_keeps_the_meaning_and_ignores_order() {
    for_each_seed(|rng, worlds| {
        let constraint = random(rng, 3);
        let normal = constraint.normalised();
        assert!(
            worlds.iter().all(|world| world.meets(&constraint) == world.meets(&normal)),
            "{constraint} to {normal}"
        );
        assert!(normal.tests().len() <= constraint.tests().len());
        let other = random(rng, 1);
        let [one_way, other_way] =
            [[&constraint, &other], [&other, &constraint]].map(|parts| Constraint::And(parts.map(Clone::clone).into()));
        assert_eq!(one_way.normalised(), other_way.normalised());
    });
}

#[test]
fn lint_finds_exactly_what_never_holds_or_never_starts() {
    for_each_seed(|rng, worlds| {
        let constraint = random(rng, 2);
        let finds = |rule| lint(&constraint, Some("web")).iter().any(|problem| problem.rule == rule);
        let meeting: Vec<_> = worlds.iter().filter(|world| world.meets(&constraint)).collect();
        let starts = meeting.iter().any(|world| world.containers[0] + world.containers[2] == 0);
        assert_eq!(finds("constraint-contradiction"), meeting.is_empty(), "{constraint}");
        assert_eq!(finds("constraint-always-holds"), meeting.len() == worlds.len(), "{constraint}");
        assert_eq!(finds("constraint-never-starts"), !meeting.is_empty() && !starts, "{constraint}");
    });
}

#[test]
fn a_comparison_has_a_true_example_exactly_where_there_is_one() {
    for_each_seed(|rng, worlds| {
        let (before, after) = (random(rng, 2), random(rng, 2));
        let Comparison { effect, gained, lost } = compare(&before, &after);
        assert_ne!(effect, Effect::Undecided);
        for (example, passes, fails) in [(gained, &after, &before), (lost, &before, &after)] {
            let mut showing = worlds.iter().filter(|world| world.meets(passes) && !world.meets(fails));
            match example {
                Some(example) => assert!(showing.any(|world| world.fits(&example)), "{before} to {after}: {example:?}"),
                None => assert_eq!(showing.count(), 0, "{before} to {after}"),
            }
        }
    });
}

#[test]
fn a_node_is_unknown_exactly_where_what_is_hidden_matters() {
    for_each_seed(|rng, worlds| {
        let (constraint, here, nearby) = (random(rng, 2), rng.u32(..=LARGEST + 1), rng.u32(..=LARGEST + 1));
        let (shows_rack, shows_attributes) = (rng.bool(), rng.bool());
        let application = if rng.bool() { Application::New } else { Application::Running };
        let nodes = [here, nearby].map(|count| NodeFacts {
            name: "node".to_owned(),
            closed: false,
            rack: shows_rack.then(|| "/rack".to_owned()),
            attributes: shows_attributes.then(|| BTreeMap::from([("java".to_owned(), "8".to_owned())])),
            tags: BTreeMap::from([("web".to_owned(), count)]),
        });
        let possible =
            worlds.iter().filter(|&&World { java, containers: [own, others, own_nearby, others_nearby] }| {
                (!shows_attributes || java == Some("8"))
                    && own + others == here
                    && (if shows_rack { nearby } else { 0 }..=nearby).contains(&(own_nearby + others_nearby))
                    && (application == Application::Running || own + own_nearby == 0)
            });
        let outcomes: Vec<_> = possible.map(|world| world.meets(&constraint)).collect();
        let expected = match (outcomes.contains(&true), outcomes.contains(&false)) {
            (true, true) => Answer::Unknown,
            (true, false) => Answer::Yes,
            (false, _) => Answer::No,
        };
        let verdict = &judge(&constraint, &nodes, application)[0];
        assert_eq!(verdict.answer, expected, "{constraint} on {nodes:?} for {application:?}");
        assert_eq!(verdict.reasons.is_empty(), expected == Answer::Yes);
    });
}
