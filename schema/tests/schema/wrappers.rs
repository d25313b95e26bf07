//! Queue files inside other files, and files that are not meant to stand alone.

use queuewright_schema::{
    Diagnostic, Document, Edit, SchedulerKind,
    wrapper::{Form, Wrapped, wrap},
};
use serde_json::json;

use crate::{corpus, support::newest};

const QUEUES: &str =
    "partitions:\n- name: default\n  queues:\n  - name: root\n    submitacl: '*'\n    maxapplications: 5\n";

fn open(text: &str) -> (Wrapped, Document) {
    let wrapped = Wrapped::open(text, None);
    let document = Document::parse(wrapped.kind().unwrap(), wrapped.text());
    (wrapped, document)
}

fn report(text: &str) -> Vec<Diagnostic> {
    let (wrapped, document) = open(text);
    wrapped.report(&document, document.check(&newest(document.kind())))
}

fn rules(text: &str) -> Vec<String> {
    report(text).into_iter().map(|problem| problem.rule).collect()
}

fn config_map(queues: &str) -> String {
    wrap(Form::ConfigMap, SchedulerKind::Yunikorn, queues).unwrap()
}

#[test]
fn an_edit_changes_no_other_byte_of_the_wrapper() {
    let plain = config_map(QUEUES);
    let object = json!({"kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"queues.yaml": QUEUES}});
    let wrappers = [
        format!("# Ours.\nkind: Namespace\n---\n{plain}  log.level: INFO # loud\n---\nkind: Secret\n"),
        format!("{}---\n{plain}", config_map("partitions: []").replace("-configs", "-defaults")),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace(": |", ": |- # stripped").replace("  queues:\n", "  queues:\n  \n"),
        plain.trim_end().to_owned(),
        format!("kind: ConfigMap\ndata:\n  queues.yaml: {}\n", json!(QUEUES)),
        format!("{:#}", json!({"kind": "List", "items": [object]})),
        format!("{object:#}").replace("\n  ", "\n\t"),
        wrap(Form::HelmValues, SchedulerKind::Yunikorn, QUEUES).unwrap() + "embedAdmissionController: false\n",
    ];
    for outer in wrappers {
        let (wrapped, document) = open(&outer);
        assert_ne!(wrapped.form(), Form::Bare, "{outer}");
        let edited = document.apply(&[Edit::set(&document.model()[1], "maxapplications", 77)]).unwrap();
        assert_eq!(wrapped.rewrap(edited.text()).unwrap(), outer.replace("ions: 5", "ions: 77"));
        let longer = document.apply(&[Edit::set(&document.model()[1], "adminacl", "ops")]).unwrap();
        assert_eq!(open(&wrapped.rewrap(longer.text()).unwrap()).1.model(), longer.model());
    }
}

#[test]
fn problems_have_the_lines_of_the_outer_file() {
    let place = |text: &str| {
        report(text)
            .iter()
            .find(|problem| problem.blocks())
            .map(|problem| (problem.line.unwrap(), problem.column.unwrap()))
    };
    assert_eq!(place(&config_map(&QUEUES.replace(": 5", ": x"))), Some((12, 9)));
    let keys = "# Ours.\nyarn.scheduler.capacity.root.queues=a\nyarn.scheduler.capacity.root.a.capacity=lots\n";
    assert_eq!(place(keys), Some((3, 1)));
    assert_eq!(rules(&keys.replace('\n', "\r")), ["bad-capacity"]);
    assert_eq!(place("{\"yarn.scheduler.capacity.root.queues\": \"a\",\n}"), Some((2, 1)));
}

#[test]
fn yarn_keys_are_read_in_each_form() {
    let keys = json!({"yarn.scheduler.capacity.root.queues": "a", "yarn.scheduler.capacity.root.a.capacity": "100", "yarn.scheduler.capacity.root.a.acl_submit_applications": " <g>"});
    let pairs = || keys.as_object().unwrap().iter();
    let forms = [
        (Form::SchedulerConf, json!({"property": pairs().map(|(name, value)| json!({"name": name, "value": value})).collect::<Vec<_>>()}).to_string()),
        (Form::Emr, json!([{"Classification": "spark"}, {"Classification": "capacity-scheduler", "Properties": keys}]).to_string()),
        (Form::Ambari, json!({"items": [{"properties": keys, "properties_attributes": {"final": {"yarn.scheduler.capacity.root.queues": "true"}}}]}).to_string()),
        (Form::KeyValue, pairs().map(|(name, value)| format!("{name}={}\r\n", value.as_str().unwrap())).collect()),
    ];
    for (form, text) in forms {
        let (wrapped, document) = open(&text);
        assert_eq!(wrapped.form(), form);
        assert_eq!(
            document.model().find("root.a").unwrap().fields(),
            &json!({"capacity": "100", "acl_submit_applications": " <g>"})
        );
        assert!(wrapped.rewrap("<configuration/>").unwrap_err().contains("does not write"));
    }
}

#[test]
fn each_sample_survives_a_config_map() {
    for &kind in SchedulerKind::ALL {
        let (wrapped, document) = open(&wrap(Form::ConfigMap, kind, kind.scheduler().sample()).unwrap());
        assert_eq!((document.kind(), wrapped.text()), (kind, kind.scheduler().sample()));
    }
}

#[test]
fn a_template_or_an_overlay_is_named_in_one_message() {
    let templates = [
        QUEUES.replace(": 5", ": ${LIMIT}"),
        QUEUES.replace(": 5", ": {{ .Values.limit }}"),
        config_map(QUEUES) + "{{- end }}\n",
        SchedulerKind::Fair.scheduler().sample().replace(">2<", ">{{ weight }}<"),
        SchedulerKind::Capacity.scheduler().sample().replace(">20<", ">{{ share }}<"),
    ];
    for text in templates {
        assert_eq!(rules(&text), ["template"], "{text}");
    }
    let overlays = [
        "kind: ConfigMap\ndata:\n  log.level: INFO\n",
        "yarn.scheduler.capacity.root.a.capacity=5",
        r#"{"update-queue": []}"#,
    ];
    for text in overlays {
        assert_eq!(rules(text), ["partial-overlay"], "{text}");
    }
    assert!(!rules(&format!("# As {{{{ x }}}} is.\n{QUEUES}  ]")).contains(&"template".to_owned()));
    assert_eq!(rules(&(config_map(QUEUES) + "---\n").replace("yunikorn-configs", "a").repeat(2)), ["no-queue-file"]);
}

#[test]
fn no_file_of_the_verdicts_is_taken_for_a_wrapper() {
    for &kind in SchedulerKind::ALL {
        for case in corpus::cases(&format!("{kind}-verdicts")) {
            let text = case["text"].as_str().unwrap();
            assert_eq!(Wrapped::open(text, Some(kind)).form(), Form::Bare, "{text}");
        }
    }
}
