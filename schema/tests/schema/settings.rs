//! The scheduler's settings, and locks.

use queuewright_schema::{
    Document, SchedulerKind, Version, diff,
    locks::{self, Lock},
    settings::{self, Settings},
};

const KIND: SchedulerKind = SchedulerKind::Yunikorn;

fn one(key: &str, value: &str) -> Settings {
    Settings([(key.to_owned(), value.to_owned())].into())
}

fn rules(base: &Settings, wanted: &Settings) -> String {
    settings::check(KIND, base, wanted, Version::new(1, 8)).into_iter().map(|problem| problem.rule).collect()
}

#[test]
fn each_value_is_judged_as_the_scheduler_parses_it() {
    for (key, value, when_new, when_live) in [
        ("health.checkInterval", "1m30s", "", ""),
        ("health.checkInterval", "0", "", ""),
        ("health.checkInterval", "30", "setting-value", "setting-ignored"),
        ("health.checkinterval", "30s", "setting-ignored", "setting-ignored"),
        ("log.core.scheduler.level", "-1", "", ""),
        ("log.level", "loud", "setting-value", "setting-ignored"),
        ("event.maxStreams", "-1", "setting-value", "setting-ignored"),
        ("kubernetes.qps", "2147483647", "", ""),
        ("kubernetes.qps", "2147483648", "setting-unparsable", "setting-unparsable"),
        ("service.disableGangScheduling", "T", "", ""),
        ("service.disableGangScheduling", "yes", "setting-unparsable", "setting-unparsable"),
        ("service.dispatchTimeout", "", "setting-unparsable", "setting-unparsable"),
        ("service.placeholderRunAsUser", "1000", "setting-ignored", "setting-ignored"),
        ("service.enableConfigHotRefresh", "False", "setting-cuts-off", ""),
        ("service.policyGroup", "other", "setting-cuts-off", ""),
        ("admissionController.filtering.bypassNamespaces", "^a$, (b", "setting-value", "setting-ignored"),
        ("queues.yaml", "partitions: []", "setting-key", "setting-key"),
        ("queuewright.push", "x", "setting-key", "setting-key"),
        ("a b", "x", "setting-key", "setting-key"),
    ] {
        let wanted = one(key, value);
        assert_eq!(
            [rules(&Settings::default(), &wanted), rules(&wanted, &wanted)],
            [when_new, when_live],
            "{key}: {value}"
        );
    }
}

#[test]
fn every_default_is_a_valid_value() {
    for (key, field) in KIND.scheduler().settings().unwrap().fields().members() {
        let Some(default) = &field.default else { continue };
        let settings = one(key, default.as_str().unwrap());
        assert_eq!(rules(&settings, &settings), "", "{key}");
    }
}

#[test]
fn a_lock_forbids_what_it_names_and_nothing_else() {
    let parse = |below_a: &str| {
        let text =
            format!("partitions: [{{name: default, queues: [{{name: root, queues: [{{name: A, {below_a}}}]}}]}}]");
        Document::parse(KIND, text)
    };
    let resized = diff(&parse("resources: {max: {vcore: 1}}"), &parse("resources: {max: {vcore: 2}}"));
    let added = diff(&parse("parent: true"), &parse("parent: true, queues: [{name: b, submitacl: ops}]"));
    let logging = settings::diff(KIND, &Settings::default(), &one("log.level", "warn"));
    for (lock, forbids) in [
        ("resources", [true, false, false]),
        ("resources.max.memory", [false, false, false]),
        ("root.A resources.max.vcore", [true, false, false]),
        ("root resources", [false, false, false]),
        ("root.a.* *", [false, true, false]),
        ("submitacl", [false, true, false]),
        ("adminacl", [false, false, false]),
        ("log", [false, false, true]),
    ] {
        let locks = [Lock::from(lock.to_owned())];
        assert!(locks[0].names_a_field(KIND), "{lock}");
        let found = [&resized, &added, &logging].map(|differences| !locks::check(&locks, differences).is_empty());
        assert_eq!(found, forbids, "{lock}");
    }
}

#[test]
fn a_lock_covers_the_dotted_members_of_a_queue_that_comes_or_goes() {
    let kind = SchedulerKind::Capacity;
    let parse = |properties: &str| Document::parse(kind, format!("<configuration>{properties}</configuration>"));
    let with = parse(
        "<property name='yarn.scheduler.capacity.root.queues' value='a'/>\
         <property name='yarn.scheduler.capacity.root.a.accessible-node-labels.gpu.capacity' value='100'/>",
    );
    for differences in [diff(&parse(""), &with), diff(&with, &parse(""))] {
        let forbidden = |lock: &str| locks::check(&[Lock::from(lock.to_owned())], &differences).len();
        assert_eq!(["accessible-node-labels", "capacity"].map(forbidden), [1, 0]);
    }
}
