//! The unified format: the way there and back keeps the meaning, options pass down, and problems have their own lines.

use fastrand::Rng;
use queuewright_schema::{
    Document, SchedulerKind, diff,
    unified::{Unified, export},
};
use serde_json::json;

use crate::{
    corpus,
    random_edits::random_edit,
    support::{newest, sample},
};

/// How a document differs from itself after the round trip, if it does.
fn loss(document: &Document) -> Option<String> {
    let text = export(document).unwrap();
    let unified = Unified::read(&text);
    let (back, environment) = (unified.document(), newest(document.kind()));
    let running = |document: &Document| document.scheduler().running_shares(document.model(), &environment);
    let differences = diff(document, back);
    let same = back.kind() == document.kind()
        && differences.is_empty()
        && back.model() == document.model()
        && running(back) == running(document);
    (!same || unified.unreadable().is_some())
        .then(|| format!("{differences:?} {:?}\n{}\n{text}", unified.unreadable(), document.text()))
}

#[test]
fn edited_samples_come_back_the_same() {
    for &kind in SchedulerKind::ALL {
        let (mut rng, mut document) = (Rng::with_seed(2986), sample(kind));
        for _ in 0..60 {
            assert_eq!(loss(&document), None);
            document = document.apply(&[random_edit(&mut rng, &document)]).unwrap_or(document);
        }
    }
}

#[test]
fn every_valid_file_of_the_corpus_comes_back_the_same() {
    let documents = SchedulerKind::ALL.iter().flat_map(|&kind| {
        corpus::cases(&format!("{kind}-verdicts"))
            .into_iter()
            .map(move |case| Document::parse(kind, case["text"].as_str().unwrap()))
    });
    let valid =
        documents.filter(|document| !document.check(&newest(document.kind())).iter().any(|problem| problem.blocks()));
    corpus::assert_none(&valid.filter_map(|document| loss(&document)).collect::<Vec<_>>());
}

#[test]
fn awkward_keys_and_several_partitions_survive() {
    let yunikorn = "partitions:\n- {name: gpu, queues: [{name: a}]}\n- name: default\n  placementrules:\n  - {name: user, parent: {name: fixed, value: a}, filter: {users: ['a{1,2}'], groups: []}}\n  \
        queues:\n  - {name: a, parent: true, properties: {'x/y z': ' 1 '}, resources: {max: {nvidia.com/gpu: 1}}}\n";
    let capacity = "<configuration><property><name>yarn.scheduler.capacity.root.queues</name><value>a</value></property>\
        <property><name>size</name><value>&lt;1</value></property>\
        <property><name>yarn.scheduler.capacity.root.user-limit-factor</name><value>2</value></property>\
        <property><name>yarn.scheduler.capacity.root.a.acl-submit</name><value>x</value></property>\
        <property><name>yarn.scheduler.capacity.root.a.disable_preemption</name><value>true</value></property></configuration>";
    assert_eq!(loss(&Document::parse(SchedulerKind::Yunikorn, yunikorn)), None);
    assert_eq!(loss(&Document::parse(SchedulerKind::Capacity, capacity)), None);
}

#[test]
fn a_shared_option_has_one_name() {
    for (kind, field) in [("capacity", "acl_submit_applications"), ("fair", "aclSubmitApps"), ("yunikorn", "submitacl")]
    {
        let text =
            format!(r#"<scheduler type="{kind}"><queue name="a"><acl-submit> ops</acl-submit></queue></scheduler>"#);
        let unified = Unified::read(&text);
        assert_eq!(unified.document().model().find("root.a").unwrap().field(field), Some(&json!(" ops")));
        assert!(export(unified.document()).unwrap().contains("<acl-submit> ops</acl-submit>"));
        assert!(!unified.check(&newest(kind.parse().unwrap())).iter().any(|problem| problem.blocks()));
    }
}

#[test]
fn options_pass_down_until_a_queue_sets_its_own() {
    let text = r#"<scheduler><queue name="a">
        <capacity>100</capacity>
        <user-limit-factor>2</user-limit-factor>
        <maximum-applications type="local">7</maximum-applications>
        <max-running-apps type="inherited">5</max-running-apps>
        <queue name="b"><capacity>50</capacity><queue name="c"/></queue>
        <queue name="d"><capacity>50</capacity><user-limit-factor>3</user-limit-factor></queue>
    </queue></scheduler>"#;
    let unified = Unified::read(text);
    let fields = |path| unified.document().model().find(path).unwrap().fields().clone();
    assert_eq!(fields("root.a"), json!({"capacity": "100", "maximum-applications": "7", "max-parallel-apps": "5"}));
    assert_eq!(fields("root.a.b"), json!({"capacity": "50", "max-parallel-apps": "5"}));
    assert_eq!(fields("root.a.b.c"), json!({"capacity": "100", "user-limit-factor": "2", "max-parallel-apps": "5"}));
    assert_eq!(fields("root.a.d")["user-limit-factor"], "3");
}

#[test]
fn problems_have_the_unified_files_lines_and_names() {
    let text = "<scheduler type=\"fair\">\n<queue name=\"a\">\n  <max-running-apps>many</max-running-apps>\n</queue>\n\
        <queue name=\"b\" weight=\"2\">\n  <queues><queue name=\"c\"/></queues>\n</queue>\n<queue name=\"a\"/>\n<rule name=\"nobody\"/></scheduler>";
    let problems = Unified::read(text).check(&newest(SchedulerKind::Fair));
    let places: Vec<_> = problems.iter().map(|problem| (problem.line.unwrap(), problem.column.unwrap())).collect();
    assert_eq!(places, [(3, 3), (5, 1), (6, 3), (8, 1), (9, 1)], "{problems:#?}");
    assert!(problems[0].message.contains("`max-running-apps`"), "{}", problems[0].message);
    assert_eq!(Unified::read("<scheduler>\n<queue></scheduler>").unreadable().unwrap().line, Some(2));
}

#[test]
fn a_dotted_name_cannot_nest_without_end() {
    let name = format!("placementrules.0.{}name", "parent.".repeat(20_000));
    let text = format!("<scheduler type='yunikorn'><option name='{name}'>user</option></scheduler>");
    assert_eq!(Unified::read(&text).unreadable().unwrap().rule, "unified-format");
}

#[test]
fn inheritance_cannot_outgrow_the_largest_file() {
    let queues: String = (0..5000).map(|index| format!("<queue name='q{index}'/>")).collect();
    let acl = format!("<acl-submit type='inherited'>{}</acl-submit>", "a".repeat(1 << 20));
    let text = format!("<scheduler type='fair'><queue name='root'>{acl}{queues}</queue></scheduler>");
    assert_eq!(Unified::read(&text).unreadable().unwrap().rule, "too-large");
}
