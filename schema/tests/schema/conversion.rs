//! Conversions load in their target, keep shares, access and placements, and tell what they do not keep.

use queuewright_schema::{
    Document, Environment,
    SchedulerKind::{self, Capacity, Fair, Yunikorn},
    Severity, Version,
    convert::{Conversion, ConvertError, Fate, can_convert, convert},
    placement::Job,
    resources::{MEMORY, VCORE},
    unified::Unified,
};
use serde_json::{Value, json};

use crate::{
    corpus,
    support::{newest, sample, version},
};

fn sized(environment: Environment) -> Environment {
    Environment { size: Some([(MEMORY.to_owned(), 102_400 << 20), (VCORE.to_owned(), 100_000)].into()), ..environment }
}

fn converted(source: &Document, to: SchedulerKind) -> Conversion {
    convert(source, &sized(newest(source.kind())), to, to.newest_version()).unwrap()
}

fn fair(content: &str) -> Document {
    Document::parse(Fair, format!("<allocations>{content}</allocations>"))
}

fn field(conversion: &Conversion, to: SchedulerKind, queue: &str, key: &str) -> Value {
    Document::parse(to, conversion.text.as_str()).model().find(queue).unwrap().field(key).cloned().unwrap_or_default()
}

fn fate(conversion: &Conversion, queue: &str, setting: &str) -> Fate {
    let notes = &conversion.queues.iter().find(|report| report.path == queue).unwrap().notes;
    notes.iter().find(|note| note.setting.as_deref() == Some(setting)).unwrap().fate
}

fn targets(from: SchedulerKind) -> impl Iterator<Item = (SchedulerKind, Version)> {
    let kinds = SchedulerKind::ALL.iter().copied().filter(move |to| can_convert(from, *to));
    kinds.flat_map(|to| to.scheduler().versions().iter().map(move |version| (to, *version)))
}

/// The errors of a file's conversions, and the dangers that it did not have.
fn faults(
    source: &Document,
    environment: &Environment,
    targets: impl Iterator<Item = (SchedulerKind, Version)>,
) -> Vec<String> {
    let is_known = |rule: &str| source.check(environment).iter().any(|problem| problem.rule == rule);
    let fault = |(to, version)| {
        let text = convert(source, environment, to, version)
            .unwrap_or_else(|error| panic!("{error:?}\n{}", source.text()))
            .text;
        let problems = Document::parse(to, text.as_str()).check(&Environment { version, ..environment.clone() });
        let problem = problems
            .into_iter()
            .find(|problem| problem.blocks() || (problem.severity == Severity::Danger && !is_known(&problem.rule)))?;
        Some(format!("{to} {version}: {:?} {}\n{}\n{text}", problem.queue, problem.message, source.text()))
    };
    targets.filter_map(fault).take(1).collect()
}

#[test]
fn the_samples_and_awkward_trees_convert_for_every_version() {
    let wide: String =
        (0..700).map(|index| format!(r#"<queue name="q{index}"><weight>{}</weight></queue>"#, index % 7)).collect();
    let awkward = [
        "",
        r#"<queue name="only" type="parent"/>"#,
        r#"<queue name="a,b"/><queue name="A B"/><queue name="a-b"><queue name="root"><maxResources>0 mb, 0 vcores</maxResources></queue></queue>"#,
        r#"<queue name="a"><weight>1e9</weight></queue><queue name="b"><weight>-1</weight><queue name="c"><weight>0</weight></queue></queue>"#,
        &wide,
    ];
    let sources = awkward.map(fair).into_iter().chain([sample(Fair), sample(Capacity)]);
    corpus::assert_none(
        &sources
            .flat_map(|source| faults(&source, &sized(newest(source.kind())), targets(source.kind())))
            .collect::<Vec<_>>(),
    );
}

/// The target versions take turns, to keep this quick.
#[test]
fn every_loadable_file_of_the_corpus_converts() {
    let mut found = Vec::new();
    for kind in [Fair, Capacity] {
        for (index, case) in corpus::cases(&format!("{kind}-verdicts")).iter().enumerate() {
            let loads = |name: &&str| case["loads"][name] == true;
            if let Some(name) = ["3.5", "3.4", "3.3"].into_iter().find(loads) {
                let in_turn = targets(kind).skip(index % 5).step_by(5);
                found.extend(faults(
                    &Document::parse(kind, case["text"].as_str().unwrap()),
                    &sized(version(name)),
                    in_turn,
                ));
            }
        }
    }
    corpus::assert_none(&found);
}

#[test]
fn nine_in_ten_jobs_of_the_corpus_land_under_capacity_as_they_did_under_fair() {
    let cases = corpus::cases("fair-placements");
    let environment = sized(version("3.4"));
    let lands_alike = |case: &&Value| {
        let source = Document::parse(Fair, case["text"].as_str().unwrap());
        let result =
            Document::parse(Capacity, convert(&source, &environment, Capacity, environment.version).unwrap().text);
        let job: Job = serde_json::from_value(case["job"].clone()).unwrap();
        json!(result.kind().placer(result.model(), &environment, &[]).place(&job).queue) == case["placed"]["3.4"]
    };
    let alike = cases.iter().filter(lands_alike).count();
    assert!(alike * 10 >= cases.len() * 9, "{alike} of {} jobs land alike", cases.len());
}

#[test]
fn the_samples_keep_their_shares_and_access() {
    for (from, to) in [(Fair, Capacity), (Fair, Yunikorn), (Capacity, Yunikorn)] {
        let comparison = converted(&sample(from), to).compare();
        assert!(comparison.shares.len() > 5 && comparison.jobs.len() > 5);
        assert_eq!(comparison.shares.iter().find(|share| share.differs()), None, "{from} to {to}");
        assert_eq!(comparison.access, [], "{from} to {to}");
    }
}

#[test]
fn fractional_weights_and_maximums_are_kept() {
    let source = fair(
        r#"<queue name="a"><weight>1.5</weight><maxResources>80%</maxResources><queue name="b"><maxResources>60%</maxResources></queue></queue><queue name="c"/>"#,
    );
    let conversion = convert(&source, &newest(Fair), Capacity, Version::new(3, 4)).unwrap();
    assert_eq!(field(&conversion, Capacity, "root.a", "capacity"), "1.5w");
    assert_eq!(field(&conversion, Capacity, "root.a.b", "maximum-capacity"), "75");
    assert_eq!(fate(&conversion, "root.a", "maxResources"), Fate::Carried);
    let older = convert(&source, &newest(Fair), Capacity, Version::new(3, 3)).unwrap();
    assert_eq!(["root.a", "root.c"].map(|queue| field(&older, Capacity, queue, "capacity")), ["60", "40"]);
}

#[test]
fn a_minimum_becomes_a_weight_and_needs_the_clusters_size() {
    let source = fair(
        r#"<queue name="a"><minResources>76800 mb, 1 vcores</minResources><minSharePreemptionTimeout>5</minSharePreemptionTimeout></queue>
        <queue name="b"><maxResources>51200 mb, 8 vcores</maxResources></queue>"#,
    );
    for (to, version) in targets(Fair) {
        assert!(matches!(convert(&source, &newest(Fair), to, version), Err(ConvertError::NeedsSize(_))));
    }
    let conversion = converted(&source, Capacity);
    assert_eq!(["root.a", "root.b"].map(|queue| field(&conversion, Capacity, queue, "capacity")), ["3w", "1w"]);
    assert_eq!(field(&conversion, Capacity, "root.b", "maximum-capacity"), "[memory=51200,vcores=8]");
    assert_eq!(fate(&conversion, "root.a", "minResources"), Fate::Approximated);
    assert_eq!(fate(&conversion, "root.a", "minSharePreemptionTimeout"), Fate::Dropped);
}

#[test]
fn queues_are_created_only_where_a_rule_creates_them() {
    let source = fair(
        r#"<queue name="users" type="parent"><maxChildResources>10%</maxChildResources></queue><queue name="ml"><queue name="train"/></queue>
        <queuePlacementPolicy><rule name="specified" create="false"/><rule name="nestedUserQueue"><rule name="default" queue="users"/></rule></queuePlacementPolicy>"#,
    );
    let conversion = converted(&source, Capacity);
    let creates = ["root", "root.ml", "root.users"]
        .map(|queue| field(&conversion, Capacity, queue, "auto-queue-creation-v2.enabled"));
    assert_eq!(creates, [Value::Null, Value::Null, json!("true")]);
    assert_eq!(field(&conversion, Capacity, "root.users", "auto-queue-creation-v2.template.maximum-capacity"), "10");
    for to in [Capacity, Yunikorn] {
        let jobs = converted(&source, to).compare().jobs;
        assert_eq!(jobs[0].after.as_deref(), Ok("root.users.someone"));
        assert_eq!(jobs.iter().find(|outcome| outcome.differs), None);
    }
}

#[test]
fn the_comparison_shows_what_changes() {
    let source = fair(
        r#"<queue name="root"><aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps>
        <queue name="Data Science"><aclSubmitApps> data.science</aclSubmitApps></queue></queue>"#,
    );
    let conversion = converted(&source, Yunikorn);
    assert_eq!(conversion.queues[2].converted.as_deref(), Some("root.data-science"));
    assert_eq!(fate(&conversion, "root.Data Science", "aclSubmitApps"), Fate::Approximated);
    let comparison = conversion.compare();
    assert_eq!(
        [&comparison.access[0].before, &comparison.access[0].after].map(|acl| acl.words()),
        ["group data.science", "nobody"]
    );
    assert!(comparison.jobs.iter().any(|outcome| outcome.differs && outcome.before.is_ok() && outcome.after.is_err()));
}

#[test]
fn a_single_fifo_queue_runs_everywhere_without_a_size() {
    for text in [r#"<scheduler type="fifo"/>"#, r#"<scheduler><queue name="default"/></scheduler>"#] {
        let unified = Unified::read(text);
        assert_eq!(unified.check(&newest(Fair)), []);
        for (to, version) in targets(Fair) {
            let conversion = convert(unified.document(), &newest(Fair), to, version).unwrap();
            let comparison = conversion.compare();
            assert_eq!(comparison.problems, [], "{}", conversion.text);
            assert!(
                comparison.jobs.iter().all(|outcome| outcome.after.as_deref() == Ok("root.default")),
                "{}",
                conversion.text
            );
        }
    }
}

#[test]
fn a_file_that_does_not_load_is_not_converted() {
    let source = fair(r#"<queue name="a"><weight>x</weight></queue>"#);
    assert!(
        matches!(convert(&source, &newest(Fair), Capacity, Version::new(3, 4)), Err(ConvertError::Invalid(errors)) if errors[0].line == Some(1))
    );
    assert_eq!(
        convert(&sample(Yunikorn), &newest(Yunikorn), Fair, Version::new(3, 4)),
        Err(ConvertError::Unsupported(Yunikorn, Fair))
    );
}

#[test]
fn preemption_that_is_allowed_again_far_below_a_protected_queue_is_reported() {
    let source = Unified::read(
        "<scheduler type='capacity'><queue name='a'><preemptable>false</preemptable>\
         <queue name='b'><queue name='c'><preemptable>true</preemptable></queue></queue></queue></scheduler>",
    );
    assert_eq!(fate(&converted(source.document(), Yunikorn), "root.a.b.c", "disable_preemption"), Fate::Dropped);
}

#[test]
fn a_fallback_that_rejects_is_reported_as_lost() {
    let rule = json!({"type": "user", "matches": "*", "policy": "user", "fallbackResult": "reject"});
    let properties = [
        ("root.queues", "default".to_owned()),
        ("root.default.capacity", "100".to_owned()),
        ("mapping-rule-format", "json".to_owned()),
        ("mapping-rule-json", json!({"rules": [rule]}).to_string()),
    ];
    let properties = properties.map(|(name, value)| {
        format!("<property><name>yarn.scheduler.capacity.{name}</name><value>{value}</value></property>")
    });
    let source = Document::parse(Capacity, format!("<configuration>{}</configuration>", properties.concat()));
    let report = format!("{:?}", converted(&source, Yunikorn));
    assert!(report.contains("Rule 1 rejects jobs"), "{report}");
}

#[test]
fn names_that_all_mend_alike_are_numbered() {
    let queues: String = ('一'..).take(3000).map(|name| format!("<queue name='q{name}'/>")).collect();
    let result = Document::parse(Yunikorn, converted(&fair(&queues), Yunikorn).text);
    let exists = |name| result.model().find(&format!("root.{name}")).is_some();
    assert_eq!(["q-", "q--2", "q--3000", "q--3001"].map(exists), [true, true, true, false]);
}
