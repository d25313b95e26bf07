//! The Capacity Scheduler's rules and edits, on small files.

use queuewright_schema::{
    Diagnostic, Document, Edit, SchedulerKind, diff, edits_between,
    resources::{MEMORY, VCORE},
};
use serde_json::json;

use crate::support::{assert_fixes_work, sample, version};

const KIND: SchedulerKind = SchedulerKind::Capacity;
const TWO: &str = "root.queues=a,b; root.a.capacity=60; root.b.capacity=40";

/// A file from `key=value` pairs between semicolons. A later pair replaces an earlier one.
pub fn file(pairs: &str) -> Document {
    let pairs: serde_json::Map<_, _> = pairs
        .split("; ")
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.into(), value.into()))
        .collect();
    let lines = pairs.iter().map(|(key, value)| {
        format!(
            "  <property><name>yarn.scheduler.capacity.{key}</name><value>{}</value></property>\n",
            value.as_str().unwrap()
        )
    });
    Document::parse(KIND, format!("<configuration>\n{}</configuration>\n", lines.collect::<String>()))
}

fn two(more: &str) -> Document {
    file(&format!("{TWO}; {more}"))
}

fn rules(problems: &[Diagnostic]) -> String {
    problems.iter().map(|problem| problem.rule.as_str()).collect::<Vec<_>>().join(" ")
}

fn edited(document: &Document, edit: serde_json::Value) -> Document {
    document.apply(&[serde_json::from_value::<Edit>(edit).unwrap()]).unwrap()
}

#[test]
fn the_sample_has_no_problem_on_any_version() {
    for line in ["3.3", "3.4", "3.5"] {
        assert_eq!(sample(KIND).check(&version(line)), []);
    }
}

#[test]
fn each_mistake_gives_its_own_problem_and_no_other() {
    let absolute = "root.a.capacity=[memory=8192,vcores=8]; root.b.capacity=[memory=4096,vcores=4]";
    let managed = "root.a.auto-create-child-queue.enabled=true; root.a.leaf-queue-template.capacity=10";
    let cases = [
        ("3.4", "root.a.capacity=59.95".to_owned(), ""),
        ("3.4", "root.a.capacity=59.94".into(), "capacity-sum"),
        ("3.4", "root.a.capacity=60%".into(), "bad-capacity"),
        ("3.3", "root.a.capacity=1w; root.b.capacity=1w".into(), "bad-capacity bad-capacity"),
        ("3.4", "root.a.capacity=1w".into(), "mixed-modes"),
        ("3.4", "root.a.capacity=1w; legacy-queue-mode.enabled=false".into(), ""),
        ("3.4", "root.a.capacity=70; legacy-queue-mode.enabled=false".into(), "guarantees-overbooked"),
        ("3.4", "root.queues=a,b,a".into(), "capacity-sum queue-listed-twice"),
        ("3.4", "root.queues=a, ,b".into(), "blank-queue-name admits-no-applications"),
        ("3.3", "root.a.maximum-capacity=50".into(), "capacity-above-maximum"),
        ("3.4", "root.a.maximum-capacity=50".into(), "maximum-below-capacity"),
        ("3.4", format!("{absolute}; root.a.maximum-capacity=50"), "maximum-ignored"),
        ("3.4", format!("{absolute}; root.a.maximum-capacity=[memory=1024,vcores=1]"), "capacity-above-maximum"),
        ("3.4", format!("{absolute}; root.a.capacity=[memory=8GB,vcores=8]"), "capacity-reads-as-nothing admits-no-applications"),
        ("3.4", format!("{absolute}; root.a.capacity=[memory=8G,vcores=8]"), "odd-amount"),
        ("3.4", format!("{absolute}; root.a.queues=c; root.a.c.capacity=[memory=9000,vcores=1]"), "children-above-parent"),
        ("3.4", format!("{absolute}; root.a.auto-queue-creation-v2.enabled=true"), "mixed-modes"),
        ("3.4", "root.a.capacity=99.5; root.b.capacity=0.5".into(), "too-small-for-a-master"),
        ("3.4", "root.a.capacity=100; root.b.capacity=0".into(), "admits-no-applications"),
        ("3.3", "root.gone.accessible-node-labels.gpu.capacity=50".into(), "orphaned-key"),
        ("3.4", "root.gone.accessible-node-labels.gpu.capacity=50".into(), "capacity-sum orphaned-key"),
        ("3.4", "root.a.accessible-node-labels.gpu=50".into(), "bad-label-key unknown-key"),
        ("3.4", "root.a.accessible-node-labels=gpu; root.a.default-node-label-expression=ssd".into(), "label-not-accessible"),
        ("3.4", "root.a.accessible-node-labels= ; root.a.queues=c; root.a.c.capacity=100; root.a.c.accessible-node-labels=gpu".into(), "labels-beyond-parent"),
        ("3.4", "root.a.maximum_capacity=80".into(), "unknown-key"),
        ("3.3", "root.a.auto-queue-creation-v2.enabled=true".into(), "other-version"),
        ("3.4", "root.user-limit-factor=2".into(), "no-effect"),
        ("3.4", "root.a.disable_preemption=yes".into(), "bad-boolean"),
        ("3.4", "root.a.max-parallel-apps= 5".into(), "bad-number"),
        ("3.4", "root.a.maximum-applications=2147483648".into(), "bad-number"),
        ("3.3", "root.a.minimum-user-limit-percent=12.5".into(), "bad-number"),
        ("3.3", "root.a.user-limit-factor=-1".into(), "user-limit-admits-nobody"),
        ("3.4", "user.max-parallel-apps=few".into(), "bad-late-value"),
        ("3.4", "root.a.maximum-am-resource-percent=20".into(), "am-share-not-a-fraction"),
        ("3.4", "root.a.maximum-allocation-mb=16384".into(), "allocation-above-cluster"),
        ("3.4", "root.a.maximum-allocation=memory-mb=4096".into(), "no-container-fits"),
        ("3.4", "root.a.ordering-policy=utilization".into(), "bad-ordering-policy"),
        ("3.4", "root.state=STOPPED; root.a.state=RUNNING".into(), "running-below-stopped"),
        ("3.4", "root.maximum-application-lifetime=60; root.a.default-application-lifetime=61".into(), "lifetime-above-maximum"),
        ("3.4", "root.user-settings.etl.weight=2".into(), "user-weight-range"),
        ("3.4", "root.a.acl_application_max_priority=[user=etl]".into(), "bad-value"),
        ("3.4", "root.a.acl_submit_applications=etl".into(), "acl-open-above"),
        ("3.4", "root.a.acl_administer_queue=etl, ops".into(), "acl-spacing"),
        ("3.4", "root.auto-queue-creation-v2.enabled=true".into(), "auto-creation-fails"),
        ("3.4", format!("{managed}; root.a.queues=c; root.a.c.capacity=100"), "managed-parent-with-children"),
        ("3.3", format!("{managed}; queue-mappings=u:%user:a.%user"), ""),
        ("3.3", "queue-mappings=u:%user:root.%user".into(), "bad-mapping-target"),
        ("3.4", "queue-mappings=u:%user:root.%user".into(), ""),
        ("3.4", "queue-mappings=u:etl:b; root.a.queues=b; root.a.b.capacity=100".into(), "bad-mapping-target"),
        ("3.4", "queue-mappings=u:etl".into(), "bad-mapping-rule"),
        ("3.4", r#"mapping-rule-json={"rules": []}"#.into(), "mapping-ignored"),
        ("3.4", "root.a.capacity=${yarn.scheduler.capacity.root.b.capacity}".into(), "capacity-sum"),
        ("3.4", "root.a.capacity=${env.SHARE}".into(), "unresolved-variable"),
    ];
    for (line, more, expected) in cases {
        let document = two(&more);
        let problems = document.check(&version(line));
        let mut found: Vec<_> = rules(&problems).split(' ').map(str::to_owned).collect();
        found.sort_by_key(|rule| expected.find(rule.as_str()));
        assert_eq!(found.join(" "), expected, "{more} on {line}: {problems:#?}");
        assert_fixes_work(&document, None, &version(line));
    }
}

#[test]
fn a_plan_is_not_faulted_for_what_it_solves_by_steps() {
    let only_a = file("root.queues=a; root.a.capacity=100");
    let parent = two("root.a.queues=c; root.a.c.capacity=100");
    let cases = [
        (two(""), only_a.clone(), "queue-not-stopped", ""),
        (two("root.b.state=STOPPED"), only_a, "", ""),
        (two(""), two("root.a.queues=c; root.a.c.capacity=100"), "queue-not-stopped", ""),
        (two("root.a.state=STOPPED"), two(""), "stays-stopped", ""),
        (two(""), two("root.maximum-allocation-mb=4096"), "allocation-lowered", "allocation-lowered"),
        (two("root.a.maximum-allocation-mb=4096"), two(""), "allocation-raised", "allocation-raised"),
        (two("root.a.capacity=1w; root.b.capacity=1w"), two(""), "old-weight-lingers", "old-weight-lingers"),
        (
            parent.clone(),
            two("root.a.queues=c,b; root.a.c.capacity=50; root.a.b.capacity=50"),
            "short-name-lost",
            "short-name-lost",
        ),
        (parent, two("root.a.queues=c,a; root.a.c.capacity=50; root.a.a.capacity=50"), "", ""),
        (two(""), two("schedule-asynchronously.enable=true"), "needs-restart", "needs-restart"),
    ];
    for (base, target, at_once, planned) in cases {
        assert_eq!(rules(&target.check_reload(&base, &version("3.4"))), at_once, "{}", target.text());
        assert_eq!(rules(&target.check_change(&base, &version("3.4"))), planned, "{}", target.text());
    }
}

#[test]
fn shares_have_the_schedulers_rounding() {
    let off = "legacy-queue-mode.enabled=false";
    let cases = [
        ("", ["20", "70", "10"], [(20480, 20), (71679, 69), (10240, 10)]),
        ("", ["1w", "2w", "3w"], [(17066, 16), (34133, 33), (51200, 50)]),
        (off, ["[memory=2400,vcores=10]", "50", "1w"], [(2400, 10), (50000, 45), (50000, 45)]),
    ];
    for (mode, [a, b, c], expected) in cases {
        let document =
            file(&format!("root.queues=a,b,c; root.a.capacity={a}; root.b.capacity={b}; root.c.capacity={c}; {mode}"));
        let shares = document.scheduler().shares(document.model(), &version("3.4"));
        let found: Vec<_> =
            shares[2..].iter().map(|share| (share.guaranteed[MEMORY] >> 20, share.guaranteed[VCORE] / 1000)).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_message_that_rests_on_a_default_says_so() {
    let (document, mut environment) = (two("root.a.maximum-allocation-mb=16384"), version("3.4"));
    assert!(document.check(&environment)[0].message.contains("assumes the default"));
    environment.site.insert("yarn.scheduler.maximum-allocation-mb".into(), "32768".into());
    assert_eq!(document.check(&environment), []);
}

#[test]
fn spelling_and_order_make_no_difference() {
    let plain = two("root.a.acl_submit_applications=x,y g; root.a.state=RUNNING; root.a.disable_preemption=true");
    let other = file(
        "root.b.capacity=4e1; root.b.maximum-capacity=-1; root.a.capacity= 60.0 ; root.queues=b, a; root.capacity=100; \
         root.a.disable_preemption=TRUE; root.a.state=running; root.a.acl_submit_applications=y,x g",
    );
    assert_eq!(diff(&plain, &other), []);
    assert_eq!(diff(&two("root.a.acl_submit_applications=x"), &two("root.a.acl_submit_applications= x")).len(), 1);
    assert_eq!(diff(&two(""), &two("root.users.etl.capacity=2w")).len(), 1);
}

#[test]
fn keys_and_rules_follow_a_renamed_or_moved_queue() {
    let rules = |path: &str, name: &str| {
        format!(
            r#"queue-mappings=u:etl:{path}, g:ops:{name},u:x:a; mapping-rule-json={{"rules": [{{"parentQueue": "{path}"}}]}}"#
        )
    };
    let start = two(&rules("root.b", "b"));
    let renamed = edited(&start, json!({"op": "rename", "queue": "root.b", "name": "c"}));
    assert_eq!(
        renamed,
        file(&format!("root.queues=a,c; root.a.capacity=60; root.c.capacity=40; {}", rules("root.c", "c")))
    );
    let moved = edited(&start, json!({"op": "move", "queue": "root.b", "parent": "root.a"}));
    let expected = "root.queues=a; root.a.capacity=60; root.a.queues=b; root.a.b.capacity=40";
    assert_eq!(moved, file(&format!("{expected}; {}", rules("root.a.b", "b"))));
}

#[test]
fn a_new_queue_does_not_take_over_stale_keys() {
    let start = two("root.c.state=STOPPED; root.cd.state=STOPPED");
    let added = edited(&start, json!({"op": "add", "parent": "root", "name": "c", "fields": {"capacity": 0}}));
    assert_eq!(added, two("root.queues=a,b,c; root.c.capacity=0; root.cd.state=STOPPED"));
}

#[test]
fn taking_a_queue_off_its_list_can_be_replayed_as_edits() {
    let (listed, unlisted) = (two(""), two("root.queues=a"));
    for (from, to) in [(&listed, &unlisted), (&unlisted, &listed)] {
        let reached = from.apply(&edits_between(from.scheduler(), from.model(), to.model())).unwrap();
        assert_eq!(diff(&reached, to), []);
    }
}

#[test]
fn the_entry_that_counts_is_the_one_that_is_edited() {
    let entry = |value| {
        format!("<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>{value}</value></property>")
    };
    let with = |last| two("").text().replace("</configuration>", &format!("{}</configuration>", entry(last)));
    let document = Document::parse(KIND, with("60.0"));
    assert_eq!(rules(&document.check(&version("3.4"))), "duplicate-key");
    assert_eq!(
        edited(&document, json!({"op": "set", "queue": "root.a", "field": "capacity", "value": 5})).text(),
        with("5")
    );
}

#[test]
fn an_include_is_reported_and_not_followed() {
    let include = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/></configuration>"#;
    let document = Document::parse(KIND, two("").text().replace("</configuration>", include));
    assert_eq!(rules(&document.check(&version("3.4"))), "include-not-followed");
}

#[test]
fn mapping_rules_are_told_in_words_unless_one_is_refused() {
    let told = |pair: &str| diff(&file(TWO), &file(&format!("{TWO}; {pair}"))).remove(0).after_text.unwrap();
    assert_eq!(told("queue-mappings=u:bot:root.a,g:ml:b"), "user bot to root.a; group ml to b");
    assert_eq!(told("queue-mappings=u:bot:root.a,x:y"), "u:bot:root.a,x:y");
    let rules = json!({"rules": [
        {"type": "user", "matches": "*", "policy": "specified", "create": false},
        {"type": "group", "matches": "ml", "policy": "user", "parentQueue": "root.b", "fallbackResult": "reject"},
        {"type": "application", "matches": "miner", "policy": "reject"},
    ]});
    assert_eq!(
        told(&format!("mapping-rule-json={rules}")),
        "everyone to %specified if it exists; group ml to root.b.%user, or else reject; reject applications named miner"
    );
}
