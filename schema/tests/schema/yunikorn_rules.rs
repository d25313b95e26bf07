//! Each YuniKorn rule, by a document that breaks it and nothing else.

use queuewright_schema::{Diagnostic, Document, SchedulerKind};

use crate::support::{assert_fixes_work, version};

const KIND: SchedulerKind = SchedulerKind::Yunikorn;

fn partition(settings: &str, root: &str) -> String {
    format!("partitions:\n- {{name: default, {settings} queues: [{{name: root, {root}}}]}}\n")
}

/// A file with these children of a root that admits one user.
fn queues(children: &str) -> String {
    partition("", &format!("adminacl: admin, queues: [{children}]"))
}

fn queue(fields: &str) -> String {
    queues(&format!("{{name: a, {fields}}}"))
}

fn settings(fields: &str) -> String {
    partition(
        &format!("{fields},"),
        "adminacl: admin, queues: [{name: a}, {name: Big}, {name: p, queues: [{name: c}]}]",
    )
}

fn rule(fields: &str) -> String {
    settings(&format!("placementrules: [{{{fields}}}]"))
}

fn filter(fields: &str) -> String {
    rule(&format!("name: user, filter: {{{fields}}}"))
}

fn limits(items: &str) -> String {
    queue(&format!("limits: [{items}]"))
}

fn limits_below(above: &str, own: &str) -> String {
    queue(&format!("limits: [{above}], queues: [{{name: b, limits: [{own}]}}]"))
}

/// The rule that is broken, if any; the versions, by their last digit; the document.
#[rustfmt::skip]
fn cases() -> Vec<(&'static str, &'static str, String)> {
    const ALL: &str = "56789";
    let gpu_partition = "- {name: gpu, queues: []}\n";
    let bomb = (1..9).fold("&l0 [x]".to_owned(), |text, level| format!("{text}, &l{level} [{}]", format!("*l{}, ", level - 1).repeat(9)));
    vec![
        ("yaml-syntax", ALL, "partitions: [".into()),
        ("yaml-syntax", ALL, queue("maxapplications: *nowhere")),
        ("yaml-syntax", ALL, "partitions: &all [*all]".into()),
        ("yaml-syntax", ALL, queue("<<: 5")),
        ("yaml-syntax", ALL, queue("properties: {preemption.delay: !!int 5s}")),
        ("yaml-syntax", ALL, format!("%YAML 1.2\n---\n{}", queue(""))),
        ("yaml-syntax", ALL, format!("{}\t\n", queue(""))),
        ("yaml-syntax", ALL, format!("{}\t# note\n", queue(""))),
        ("yaml-syntax", ALL, format!("# one\u{2028}two\n{}", queue(""))),
        ("yaml-syntax", ALL, format!("# \u{1b}\n{}", queue(""))),
        ("yaml-syntax", ALL, format!("{}: 1\n", queue(""))),
        ("yaml-syntax", ALL, queue("submitacl: &a.b editor")),
        ("yaml-syntax", ALL, filter("users: [^dev?$]")),
        ("", ALL, format!("# one\n\t# two\n{}", queue("submitacl:\teditor"))),
        ("", ALL, "{\n\t\"partitions\": [{\n\t\t\"queues\": [{\"name\": \"root\", \"submitacl\": \"*\"}]}]}".into()),
        ("too-large", ALL, "[".repeat(100_000)),
        ("too-large", ALL, queues(&format!("{}{}", "{name: a, queues: [".repeat(65), "]}".repeat(65)))),
        ("excessive-aliases", ALL, queue(&format!("limits: [{bomb}]"))),
        ("duplicate-key", ALL, queue("parent: true, 'parent': true")),
        ("queues-missing", ALL, "partitions:\n- name: default\n  queues:\n".into()),
        ("number-misread", ALL, queue("maxapplications: 0.5")),
        ("number-misread", ALL, queue("maxapplications: 010")),
        ("", ALL, queue("maxapplications: 1_000, parent: 'yes', submitacl: ~, ~: 1, limits: [~]")),
        ("checksum-hides-edits", ALL, format!("checksum: 1\n{}", queue(""))),
        ("checksum-ignored", ALL, format!("checksum: {}\n{}", "A".repeat(64), queue(""))),
        ("second-document", ALL, format!("{}---\nother: 1\n", queue(""))),
        ("", ALL, format!("---\n{}---\n", queue(""))),
        ("unknown-key", ALL, queue("submitACL: editor")),
        ("unknown-key", ALL, queue("max: {vcore: 1}")),
        ("unknown-key", ALL, queue("queue: [{name: b}]")),
        ("unknown-key", ALL, queue("colour:")),
        ("unknown-key", ALL, queue("").replace("partitions", "partition")),
        ("unknown-key", ALL, "kind: ConfigMap\ndata:\n  queues.yaml: x".into()),
        ("unknown-key", ALL, limits("{user: [editor], maxapplications: 1}")),
        ("unknown-key", ALL, format!("{}x-anchors: 1", queue(""))),
        ("unknown-key", "567", settings("usergroupresolver: ~")),
        ("", "89", settings("usergroupresolver: {type: ldap}, preemption: {quotapreemptionenabled: true}")),
        ("wrong-type", ALL, queue("maxapplications: '5'")),
        ("wrong-type", ALL, queue("maxapplications: -1")),
        ("wrong-type", ALL, queue("parent: 'true'")),
        ("wrong-type", ALL, queue("queues: {name: b}")),
        ("wrong-type", ALL, queues("a")),
        ("wrong-type", ALL, limits("{users: editor, maxapplications: 1}")),
        ("node-sort-policy", ALL, settings("nodesortpolicy: {type: Fair}")),
        ("node-sort-policy", ALL, settings("nodesortpolicy: {resourceweights: {vcore: -0.5}}")),
        ("default-partition-missing", ALL, "# nothing\n".into()),
        ("default-partition-missing", ALL, queue("").replace("default", "prod")),
        ("", ALL, queue("").replace("default", "DEFAULT")),
        ("duplicate-partition", ALL, queue("") + "- {queues: []}"),
        ("unused-partition", ALL, queue("") + gpu_partition),
        ("root-spelling", ALL, queue("").replace("root", "Root")),
        ("root-resources", ALL, partition("", "adminacl: admin, resources: {max: {}}")),
        ("nested-root", ALL, queues("{name: root}")),
        ("nested-root-quota", ALL, queues("{name: root, resources: {max: {vcore: 1}}}")),
        ("queue-name", ALL, queues("{name: team.a}")),
        ("queue-name", ALL, queues("{parent: true}")),
        ("queue-name", "5", queues("{name: a@b}")),
        ("", "6789", queues("{name: a@b}")),
        ("duplicate-queue", ALL, queues("{name: a}, {name: b}, {name: A}")),
        ("parent-false", ALL, queue("parent: false, queues: [{name: b}]")),
        ("invalid-quantity", ALL, queue("resources: {max: {memory: 1.5Gi}}")),
        ("invalid-quantity", ALL, queue("resources: {max: {cpu: 500m}}")),
        ("invalid-quantity", ALL, queue("resources: {max: {vcore: 10P}}")),
        ("invalid-quantity", ALL, queue("resources: {max: {vcore: ~}}")),
        ("invalid-quantity", "6789", queue("parent: true, childtemplate: {resources: {max: {memory: 1GB}}}")),
        ("template-quantity-skipped", "5", queue("parent: true, childtemplate: {resources: {max: {memory: 1GB}}}")),
        ("", ALL, queue("parent: true, childtemplate: {resources: {max: {memory: ''}}}")),
        ("zero-max", ALL, queue("resources: {max: {nvidia.com/gpu: 0}}")),
        ("", ALL, queue("resources: {max: {nvidia.com/gpu: 0, vcore: 1}}")),
        ("resource-misnamed", ALL, queue("resources: {max: {cpu: 4}}")),
        ("resource-unknown", ALL, queue("resources: {max: {gpu: 4}}")),
        ("memory-without-unit", ALL, queue("resources: {max: {memory: 512}}")),
        ("guaranteed-over-max", ALL, queue("resources: {guaranteed: {vcore: 2}, max: {vcore: 1999m}}")),
        ("max-over-parent", ALL, queue("resources: {max: {vcore: 1}}, queues: [{name: b, queues: [{name: c, resources: {max: {vcore: 2}}}]}]")),
        ("children-over-guaranteed", ALL, queue("resources: {guaranteed: {vcore: 3}}, queues: [{name: b, resources: &two {guaranteed: {vcore: 2}}}, {name: c, resources: *two}]")),
        ("children-over-max", ALL, queue("resources: {max: {vcore: 1}}, queues: [{name: b, queues: [{name: c, resources: {guaranteed: {vcore: 2}}}]}]")),
        ("applications-over-parent", ALL, queue("maxapplications: 1, queues: [{name: b, maxapplications: 2}]")),
        ("applications-unset", ALL, queue("maxapplications: 1, queues: [{name: b}]")),
        ("limits-differ", ALL, partition("limits: [{users: [u], maxapplications: 1}],", "adminacl: admin, limits: [{users: [u], groups: [], maxapplications: 1}]")),
        ("limit-without-names", ALL, limits("{maxapplications: 1}")),
        ("limit-name", ALL, limits("{groups: [a@b], maxapplications: 1}")),
        ("limit-name", "5", limits("{users: [a/b], maxapplications: 1}")),
        ("limit-duplicate", ALL, limits("{users: [u], maxapplications: 1}, {users: [u], maxapplications: 2}")),
        ("limit-after-wildcard", ALL, limits("{users: ['*', u], maxapplications: 1}")),
        ("limit-after-wildcard", ALL, limits("{groups: ['*'], maxapplications: 1}, {groups: [g], maxapplications: 2}")),
        ("limit-wildcard-group", ALL, limits("{groups: ['*'], maxapplications: 1}")),
        ("limit-without-cap", ALL, limits("{users: [u]}")),
        ("limit-without-cap", ALL, limits("{users: [u], maxapplications: 1, maxresources: {vcore: 0}}")),
        ("limit-over-queue", ALL, queue("maxapplications: 1, limits: [{users: [u], maxapplications: 2}]")),
        ("limit-over-queue", ALL, queue("resources: {max: {vcore: 1}}, limits: [{users: [u], maxresources: {vcore: 2}}]")),
        ("limits-on-capitals", ALL, queues("{name: A, queues: [{name: B, limits: [{users: [u], maxapplications: 1}]}]}")),
        ("limits-replaced", ALL, limits("{users: [u], maxapplications: 1}") + gpu_partition),
        ("limit-over-ancestor", ALL, limits_below("{users: ['*'], maxresources: {vcore: 1}}", "{users: [u], maxresources: {vcore: 2}}")),
        ("limit-over-ancestor", ALL, limits_below("{groups: [g], maxapplications: 1}", "{groups: [g], maxresources: {vcore: 2}}")),
        ("", ALL, limits_below("{users: [u], maxapplications: 9}, {users: ['*'], maxapplications: 1}", "{users: [u], maxapplications: 5}")),
        ("acl-spaces", ALL, queue("submitacl: ' * '")),
        ("acl-spaces", ALL, queue("submitacl: 'editor, viewer ops'")),
        ("acl-name-dropped", ALL, queue("submitacl: 'system:serviceaccount:ns:x'")),
        ("acl-name-dropped", ALL, queue("submitacl: 'editor,*'")),
        ("acl-comma-space", ALL, queue("submitacl: 'editor, viewer'")),
        ("acl-void", ALL, queue("submitacl: '*', queues: [{name: b, submitacl: editor}]")),
        ("no-acl", ALL, partition("", "")),
        ("property-unknown", ALL, queue("properties: {application.sort.polcy: fair}")),
        ("property-unknown", "5678", queue("properties: {quota.preemption.delay: 0s}")),
        ("property-unknown", "9", queue("properties: {preemption.quota.delay: 0s}")),
        ("property-value", ALL, queue("properties: {application.sort.policy: Fair}")),
        ("property-value", ALL, queue("properties: {preemption.delay: 1d}")),
        ("property-value", "6789", queue("properties: {application.sort.policy: stateaware}")),
        ("", ALL, queue("properties: {preemption.policy: Fence, preemption.delay: 1.5h, priority.offset: -5}")),
        ("quota-preemption-off", "9", queue("properties: {quota.preemption.delay: 1m}")),
        ("template-on-leaf", ALL, queue("childtemplate: {resources: {max: {memory: bad}}}")),
        ("template-not-kept", ALL, queue("childtemplate: {maxapplications: 1}, queues: [{name: b, parent: true}]")),
        ("template-over-max", ALL, queue("parent: true, childtemplate: {resources: {guaranteed: {vcore: 2}, max: {vcore: 1}}}")),
        ("rule-kind", ALL, rule("name: usr")),
        ("rule-kind", ALL, rule("name: user, parent: {name: recovery}")),
        ("rule-value", ALL, rule("name: tag")),
        ("rule-value", ALL, rule("name: fixed, value: Root.a, create: true, parent: {name: user}")),
        ("rule-value", "6789", rule("name: fixed, value: a b, create: true")),
        ("rule-target", ALL, rule("name: fixed, value: missing")),
        ("rule-target", ALL, rule("name: fixed, value: Big")),
        ("rule-target", ALL, rule("name: fixed, value: a.b, create: true")),
        ("rule-target", ALL, rule("name: user, parent: {name: fixed, value: p}")),
        ("rule-target-parent", ALL, rule("name: fixed, value: root.p")),
        ("rule-crashes", ALL, rule("name: fixed, value: rooted, create: true")),
        ("rule-below-root-twice", ALL, rule("name: user, parent: {name: fixed, value: root}")),
        ("rule-test", ALL, rule("name: test")),
        ("filter-type", ALL, filter("type: block")),
        ("filter-entry", ALL, filter("users: ['a b']")),
        ("filter-entry", ALL, filter("users: ['*']")),
        ("filter-entry", ALL, filter("users: ['(?=a)']")),
        ("filter-entry", ALL, filter("groups: ['(a{40}){40}']")),
        ("filter-entry", ALL, filter("groups: ['[z-a]']")),
        ("", ALL, filter(r"users: ['\Q(\E{'], groups: ['^(?i)[]\p{greek}[:digit:]]+$']")),
        ("filter-allows", ALL, filter("type: Deny, users: [u]")),
        ("filter-allows", ALL, filter("type: deny, users: [u, 'svc-.*']")),
        ("filter-entry-dropped", ALL, filter("users: [u, 'svc-.*']")),
        ("filter-unanchored", ALL, filter("users: ['dev*']")),
        ("filter-denies-all", ALL, filter("type: deny")),
    ]
}

/// As [`cases`], with the base before the document.
#[rustfmt::skip]
fn transitions() -> Vec<(&'static str, &'static str, String, String)> {
    const ALL: &str = "56789";
    let sorted = |policy: &str, more: &str| queue(&format!("properties: {{application.sort.policy: {policy}}}, {more}"));
    let (child, fair_child) = ("queues: [{name: b}]", "queues: [{name: b, properties: {application.sort.policy: fair}}]");
    vec![
        ("partition-removed", ALL, queue("") + "- {name: gpu, queues: []}", queue("")),
        ("default-partition-missing", ALL, queue(""), queue("").replace("default", "prod")),
        ("queue-drains", ALL, queue(child), queues("")),
        ("leaf-becomes-parent", ALL, queue(""), queue(child)),
        ("parent-becomes-leaf", ALL, queue("parent: true"), queue("")),
        ("property-removed", ALL, sorted("fair", ""), queue("")),
        ("", ALL, sorted("fifo", ""), queue("")),
        ("property-removed", "5678", sorted("fifo", fair_child), sorted("fifo", child)),
        ("", "9", sorted("fifo", fair_child), sorted("fifo", child)),
        ("inherited-property-changed", "5678", sorted("fifo", child), sorted("fair", child)),
        ("", "9", sorted("fifo", child), sorted("fair", child)),
        ("wildcard-limit-removed", ALL, limits("{users: [u, '*'], maxapplications: 1}"), limits("{users: [u], maxapplications: 1}")),
        ("needs-restart", ALL, partition("", "adminacl: u"), partition("", "adminacl: u, maxapplications: 5")),
        ("needs-restart", "5", queue(""), queue("maxapplications: 5")),
        ("", "6789", queue(""), queue("maxapplications: 5")),
    ]
}

/// The rules that are broken, but for those that cannot help coming with the expected one.
fn broken<'a>(problems: &'a [Diagnostic], expected: &str) -> String {
    let companion = [("limits-replaced", "unused-partition"), ("queues-missing", "no-acl")];
    let rules = problems.iter().map(|problem| problem.rule.as_str());
    rules.filter(|&rule| !companion.contains(&(expected, rule))).collect::<Vec<&'a str>>().join(" ")
}

#[test]
fn each_document_breaks_its_rule_once_and_each_fix_mends_it() {
    let plain = cases().into_iter().map(|(rule, versions, text)| (rule, versions, None, text));
    let changes = transitions().into_iter().map(|(rule, versions, base, text)| (rule, versions, Some(base), text));
    let mut wrong = Vec::new();
    for (expected, versions, base, text) in plain.chain(changes) {
        let (base, document) = (base.map(|base| Document::parse(KIND, base)), Document::parse(KIND, text));
        for environment in versions.chars().map(|minor| version(&format!("1.{minor}"))) {
            let problems = match &base {
                Some(base) => document.check_reload(base, &environment),
                None => document.check(&environment),
            };
            if broken(&problems, expected) != expected {
                wrong.push(format!("wanted `{expected}` of {:.300}\nfound {problems:?}", document.text()));
                break;
            }
            assert_fixes_work(&document, base.as_ref(), &environment);
        }
    }
    crate::corpus::assert_none(&wrong);
}

#[test]
fn every_rule_has_a_document() {
    let tried: Vec<_> = cases().iter().map(|case| case.0).chain(transitions().iter().map(|case| case.0)).collect();
    let untried: Vec<_> =
        KIND.scheduler().rules().iter().map(|rule| rule.id).filter(|id| !tried.contains(id)).collect();
    assert_eq!(untried, [""; 0]);
}

#[test]
fn a_no_break_space_is_named_as_the_cause() {
    let problem = Document::parse(KIND, "partitions:\n- name:\u{a0}default\n  queues: []").unreadable().unwrap();
    assert!(problem.message.contains("Line 2 has a no-break space"), "{}", problem.message);
}

#[test]
fn a_nested_root_escapes_the_limits_above_it_before_1_9() {
    let limit = |count| format!("limits: [{{users: [u], maxapplications: {count}}}]");
    let text = partition("", &format!("{}, queues: [{{name: root}}, {{name: later, {}}}]", limit(1), limit(5)));
    let blocked =
        |release| Document::parse(KIND, text.as_str()).check(&version(release)).iter().any(Diagnostic::blocks);
    assert_eq!((blocked("1.8"), blocked("1.9")), (false, true));
}

#[test]
fn a_problem_has_its_queue_field_line_numbers_and_fixes() {
    let text = "\
partitions:
  - queues:
      - name: analytics
        submitacl: '*'
        resources:
          guaranteed:
            memory: 400Gi
        queues:
          - {name: adhoc, resources: {guaranteed: {memory: 100Gi}}}
          - {name: etl, resources: {guaranteed: {memory: 358400Mi}}}
";
    let [problem] = &Document::parse(KIND, text).check(&version("1.9"))[..] else { panic!("one problem was expected") };
    assert_eq!(
        problem.message,
        "The children of analytics would be guaranteed 450 GiB of memory, but analytics itself only 400 GiB of memory."
    );
    assert_eq!(problem.queue.as_deref(), Some("root.analytics"));
    assert_eq!(problem.field.as_deref(), Some("resources.guaranteed.memory"));
    assert_eq!((problem.line, problem.column), (Some(7), Some(13)));
    let titles: Vec<_> = problem.fixes.iter().map(|fix| fix.title.as_str()).collect();
    assert_eq!(titles, ["Raise analytics to 450 GiB", "Lower etl to 300 GiB"]);
}
