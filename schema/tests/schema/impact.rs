//! What a change does to queues and to running work, whom it reaches, and the way back from it.

use queuewright_schema::{
    Bundle, Document, Edit, Environment, Rollback, Rollout, SchedulerKind,
    impact::{impact, reach, same_effect},
    wire::LiveQueue,
};
use serde_json::{Value, json};

use crate::support::{newest, sample};

const YUNIKORN: &str = "
partitions:
  - name: default
    queues:
      - name: root
        queues:
          - name: ml
            submitacl: 'etl-bot ml'
            resources: {max: {memory: 100Gi}}
            queues:
              - {name: training, resources: {guaranteed: {memory: 40Gi}}}
              - {name: serving, submitacl: ' ml', properties: {preemption.delay: 5s}}
          - name: mlops
";

const FAIR: &str = r#"<allocations><queue name="a"><weight>1</weight></queue><queue name="b"/></allocations>"#;

fn bundle(kind: SchedulerKind, text: &str) -> Bundle {
    Bundle { queues: Document::parse(kind, text), documents: Default::default() }
}

fn capacity() -> Bundle {
    let pairs = [
        ("root.queues", "a,b"),
        ("root.a.capacity", "1w"),
        ("root.b.capacity", "1w"),
        ("root.a.maximum-allocation-mb", "2048"),
    ];
    let keys = pairs.map(|(key, value)| {
        format!("<property><name>yarn.scheduler.capacity.{key}</name><value>{value}</value></property>")
    });
    bundle(SchedulerKind::Capacity, &format!("<configuration>{}</configuration>", keys.concat()))
}

fn environment(bundle: &Bundle) -> Environment {
    let size = [("memory".to_owned(), 400 << 30), ("vcore".to_owned(), 400_000)];
    Environment { size: Some(size.into()), ..newest(bundle.queues.kind()) }
}

fn edited(base: &Bundle, edit: Value) -> Bundle {
    Bundle { queues: base.queues.apply(&[serde_json::from_value::<Edit>(edit).unwrap()]).unwrap(), ..base.clone() }
}

fn set(queue: &str, field: &str, value: &str) -> Value {
    json!({"op": "set", "queue": queue, "field": field, "value": value})
}

/// A line for each consequence, while two applications use 30 GiB in each of the `busy` queues.
fn lines(base: &Bundle, edit: Value, busy: &[&str]) -> Vec<String> {
    let running = |path: &&str| LiveQueue {
        path: (*path).to_owned(),
        leaf: true,
        applications: 2,
        used: [("memory".to_owned(), 30 << 30)].into(),
        ..LiveQueue::default()
    };
    let found = impact(base, &edited(base, edit), &environment(base), &busy.iter().map(running).collect::<Vec<_>>());
    let mark = |indirect| if indirect { "*" } else { "" };
    found
        .iter()
        .map(|found| format!("{:?} {}{}: {}", found.kind, found.queue, mark(found.indirect), found.message))
        .collect()
}

#[test]
fn a_weight_takes_from_a_sibling_that_was_not_edited() {
    for (base, edit) in [
        (capacity(), set("root.a", "capacity", "3w")),
        (bundle(SchedulerKind::Fair, FAIR), set("root.a", "weight", "3")),
    ] {
        let found = lines(&base, edit.clone(), &[]);
        assert!(found.iter().any(|line| line.starts_with("GuaranteeLost root.b*: memory")), "{found:?}");
        assert!(found.iter().any(|line| line.starts_with("GuaranteeGained root.a: memory")), "{found:?}");
        assert!(reach(&base.queues, &edited(&base, edit).queues, &environment(&base)).touches("root.b"));
    }
}

#[test]
fn running_work_is_starved_drained_or_over_the_maximum() {
    let (base, training) = (bundle(SchedulerKind::Yunikorn, YUNIKORN), "root.ml.training");
    assert_eq!(
        lines(&base, set(training, "resources.guaranteed.memory", "10Gi"), &[training]),
        [
            "Starved root.ml.training: It needs 30 GiB of memory, and would be guaranteed 10 GiB.",
            "GuaranteeLost root.ml.training: memory 40 GiB → 10 GiB"
        ]
    );
    assert_eq!(lines(&base, set(training, "resources.guaranteed.memory", "30Gi"), &[training]).len(), 1);
    assert_eq!(
        lines(&base, set("root.ml", "resources.max.memory", "20Gi"), &[training])[0],
        "OverMaximum root.ml.training*: It uses 30 GiB of memory, and could have 20 GiB."
    );
    assert_eq!(
        lines(&base, json!({"op": "add", "parent": "root.mlops", "name": "ci"}), &["root.mlops"]),
        ["Starved root.mlops*: 2 applications would get no more resources."]
    );
    let drained = |base: &Bundle, edit, queue| lines(base, edit, &[queue])[0].starts_with(&format!("Drained {queue}"));
    assert!(drained(&base, json!({"op": "remove", "queue": "root.ml"}), "root.ml.made-by-a-rule"));
    assert!(drained(&capacity(), set("root.a", "state", "STOPPED"), "root.a"));
    assert!(drained(&bundle(SchedulerKind::Fair, FAIR), json!({"op": "remove", "queue": "root.b"}), "root.b"));
}

#[test]
fn access_is_lost_only_where_no_other_list_gives_it() {
    let base = bundle(SchedulerKind::Yunikorn, YUNIKORN);
    assert_eq!(
        lines(&base, set("root.ml", "submitacl", "etl-bot"), &[]),
        [
            "AccessLost root.ml: May no longer submit: group ml.",
            "AccessLost root.ml.training*: May no longer submit: group ml."
        ]
    );
    assert_eq!(
        lines(&base, set("root.mlops", "adminacl", "*"), &[]),
        ["AccessGained root.mlops: May now submit: everyone. May now administer: everyone."]
    );
}

#[test]
fn what_needs_a_restart_and_what_cannot_be_undone_is_told() {
    let base = bundle(SchedulerKind::Yunikorn, YUNIKORN);
    assert!(lines(&base, set("root", "maxapplications", "9"), &[])[0].starts_with("NeedsRestart root:"));
    let raised = lines(&capacity(), set("root.a", "maximum-allocation-mb", "4096"), &[]);
    assert!(raised[0].starts_with("Irreversible root.a:"), "{raised:?}");
}

#[test]
fn a_change_reaches_the_queues_that_inherit_it_and_no_namesake() {
    let base = bundle(SchedulerKind::Yunikorn, YUNIKORN);
    let reached = |edit| {
        let reach = reach(&base.queues, &edited(&base, edit).queues, &environment(&base));
        ["root", "root.ml", "root.ml.training", "root.ml.serving", "root.mlops"]
            .map(|queue| u8::from(reach.touches(queue)))
    };
    assert_eq!(reached(set("root.mlops", "maxapplications", "5")), [1, 0, 0, 0, 1]);
    assert_eq!(reached(set("root.ml", "maxapplications", "5")), [1, 1, 1, 1, 0]);
    assert_eq!(reached(set("root.ml", "properties.preemption.delay", "9s")), [1, 1, 1, 0, 0]);
    assert_eq!(reached(set("root.ml", "submitacl", "etl-bot")), [1, 1, 1, 0, 0]);
    assert_eq!(reached(json!({"op": "add", "parent": "root", "name": "new"})), [1, 0, 0, 0, 0]);
    assert_eq!(reached(set("", "nodesortpolicy.type", "binpacking")), [1; 5]);
}

#[test]
fn no_change_has_no_impact() {
    for &kind in SchedulerKind::ALL {
        let same = bundle(kind, sample(kind).text());
        assert_eq!(impact(&same, &same, &environment(&same), &[]), []);
        assert!(!reach(&same.queues, &same.queues, &environment(&same)).touches("root"));
    }
}

#[test]
fn a_rollback_keeps_an_allocation_that_yarn_will_not_lower_and_restores_the_rest() {
    let earlier = capacity();
    let raised = edited(&earlier, set("root.a", "maximum-allocation-mb", "4096"));
    let running = edited(&raised, set("root.b", "capacity", "5w"));
    let plan = Rollback::plan(&running, &earlier, &environment(&earlier), Rollout::Planned);
    assert_eq!((plan.bundle.queues, plan.departures.len()), (raised.queues, 1));
}

#[test]
fn an_effect_is_the_same_only_if_every_amount_that_it_moves_is() {
    let base = bundle(SchedulerKind::Yunikorn, YUNIKORN);
    let cap = |base: &Bundle| edited(base, set("root.ml.serving", "resources.max.memory", "50Gi"));
    let is_same_after = |edit| {
        let newer = edited(&base, edit);
        same_effect((&base, &cap(&base)), (&newer, &cap(&newer)), &environment(&base))
    };
    assert!(is_same_after(set("root.ml.serving", "resources.max.vcore", "4")));
    assert!(!is_same_after(set("root.ml", "resources.max.memory", "102401Mi")));

    // Half of the cluster, and a little less, read the same when rounded.
    let (base, more) = (bundle(SchedulerKind::Fair, FAIR), set("root.a", "weight", "3"));
    let newer = edited(&base, set("root.b", "weight", "1.00002"));
    assert!(!same_effect((&base, &edited(&base, more.clone())), (&newer, &edited(&newer, more)), &environment(&base)));
}
