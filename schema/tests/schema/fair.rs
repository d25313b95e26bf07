//! The Fair Scheduler's rules and edits, on small files.

use queuewright_schema::{Document, Edit, SchedulerKind, diff};
use serde_json::json;

use crate::support::{assert_fixes_work, sample, version};

const KIND: SchedulerKind = SchedulerKind::Fair;

fn file(body: &str) -> Document {
    Document::parse(KIND, format!("<allocations>{body}</allocations>"))
}

fn queue(body: &str) -> String {
    format!(r#"<queue name="a">{body}</queue>"#)
}

fn policy(rules: &str) -> String {
    format!("<queuePlacementPolicy>{rules}</queuePlacementPolicy>")
}

fn edited(text: &str, edit: serde_json::Value) -> String {
    file(text)
        .apply(&[serde_json::from_value::<Edit>(edit).unwrap()])
        .unwrap()
        .text()
        .replace("<allocations>", "")
        .replace("</allocations>", "")
}

#[test]
fn the_sample_has_no_problem_on_any_version() {
    for line in ["3.3", "3.4", "3.5"] {
        assert_eq!(sample(KIND).check(&version(line)), []);
    }
}

#[test]
fn each_mistake_gives_its_own_problem_and_no_other() {
    let cases = [
        (queue("<weight/>"), "bad-number"),
        (queue("<weight>2w</weight><weight>2</weight>"), "bad-number"),
        (queue("<weight>1</weight><weight>2</weight>"), "duplicate-key"),
        (queue("<weight>NaN</weight>"), "weight-not-a-number"),
        (queue("<weight>-1</weight>"), "odd-value"),
        (queue("<wieght>2</wieght>"), "unknown-key"),
        (queue("<type>parent</type>"), "unknown-key"),
        (queue(r#"<ueue name="b"/>"#), "stray-element"),
        (queue("<aclAdministerApps></aclAdministerApps>"), "bad-value"),
        (queue("<aclSubmitApps>etl</aclSubmitApps>"), "acl-open-above"),
        (queue("<allowPreemptionFrom>yes</allowPreemptionFrom>"), "reads-as-false"),
        (queue("<maxResources>10 gb, 2 vcores</maxResources>"), "bad-resources"),
        (queue("<maxResources>memory-mb=10240</maxResources>"), "maximum-without-cores"),
        (queue("<maxResources>512 mb, 1 vcores</maxResources>"), "too-small-for-a-master"),
        (queue("<minResources>10%</minResources>"), "percentage-discarded"),
        (
            queue("<minResources>4096 mb, 1 vcores</minResources><maxResources>2048 mb, 1 vcores</maxResources>"),
            "limits-conflict",
        ),
        (queue("<schedulingPolicy>drf</schedulingPolicy>"), "queue-not-created"),
        (queue(r#"<schedulingMode>fifo</schedulingMode><queue name="b"/>"#), "queue-not-created"),
        (queue(r#"<maxAMShare>0.1</maxAMShare><queue name="b"/>"#), "leaf-setting-on-parent"),
        (queue("") + &queue(""), "duplicate-queue"),
        (queue("") + r#"<queue name="root"/>"#, "queue-beside-root"),
        (r#"<queue name="ROOT"><queue name="a"/></queue>"#.into(), "root-misspelt"),
        (r#"<queue name="a.b"/>"#.into(), "bad-queue-name"),
        (queue("") + "<queueMaxAppsDefault>5</queueMaxAppsDefault>", "default-caps-root"),
        ("<defaultQueueSchedulingPolicy>FIFO</defaultQueueSchedulingPolicy>".into(), "bad-scheduling-policy"),
        (policy(" "), "placement-without-rules"),
        (policy(r#"<rule name="specified"/>"#), "placement-order"),
        (policy(r#"<rule name="user"/><rule name="reject"/>"#), "placement-order"),
        (policy(r#"<rule name="nestedUserQueue"/>"#), "bad-placement-rule"),
        (policy(r#"<rule name="default" queue="root"/>"#), "placement-target"),
    ];
    for (body, expected) in cases {
        let document = file(&body);
        let problems = document.check(&version("3.4"));
        assert_eq!(
            problems.iter().map(|problem| &problem.rule).collect::<Vec<_>>(),
            [expected],
            "{body}: {problems:#?}"
        );
        assert_fixes_work(&document, None, &version("3.4"));
    }
}

#[test]
fn spelling_and_order_make_no_difference() {
    let plain = file(
        &(queue("<maxResources>1024 mb, 2 vcores</maxResources><schedulingPolicy>fifo</schedulingPolicy>")
            + r#"<queue name="b"/>"#),
    );
    let other = file(
        r#"<queue name="root"><pool name="b"><weight>1.0</weight></pool><queue name=" a ">
        <schedulingMode>FIFO</schedulingMode><maxResources>vcores=2, memory-mb=1024</maxResources></queue></queue>"#,
    );
    assert_eq!(diff(&plain, &other), []);
}

#[test]
fn a_setting_on_an_implicit_root_writes_the_root_out() {
    let before = "\n\t<!-- A -->\n\t<queue name=\"a\"/>\n\t<queue name=\"b\"/>\n";
    let after = "\n\t<queue name=\"root\">\n\t\t<aclSubmitApps> </aclSubmitApps>\n\t\t<!-- A -->\n\t\t<queue name=\"a\"/>\n\t\t<queue name=\"b\"/>\n\t</queue>\n";
    assert_eq!(edited(before, json!({"op": "set", "queue": "root", "field": "aclSubmitApps", "value": " "})), after);
}

#[test]
fn a_rule_keeps_its_comment_when_it_moves() {
    let [first, second] = ["\n  <!-- own -->\n  <rule name='user' create='false'/>", "\n  <rule name='specified'/>"];
    let edit = json!({"op": "reorder", "queue": "", "field": "queuePlacementPolicy", "from": 0, "to": 1});
    assert_eq!(edited(&policy(&format!("{first}{second}\n")), edit), policy(&format!("{second}{first}\n")));
}

#[test]
fn the_default_rule_follows_its_queue() {
    let with = |name: &str| {
        format!(r#"<queue name="{name}"/>"#) + &policy(&format!(r#"<rule name="default" queue="{name}"/>"#))
    };
    assert_eq!(edited(&with("a"), json!({"op": "rename", "queue": "root.a", "name": "b"})), with("b"));
}

#[test]
fn a_doctype_and_endless_nesting_are_refused() {
    let deep = r#"<queue name="a">"#.repeat(20_000) + &"</queue>".repeat(20_000);
    assert_eq!(file(&deep).unreadable().unwrap().rule, "too-large");
    assert_eq!(Document::parse(KIND, "<!DOCTYPE allocations><allocations/>").unreadable().unwrap().rule, "xml-syntax");
}
