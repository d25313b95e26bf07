//! Placement constraints: reading, lint, updates, the library and its exports.

use queuewright_schema::{Document, Edit, SchedulerKind, constraints::*};
use serde_json::{Value, json};

fn parsed(text: &str) -> Constraint {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn queues() -> Document {
    let tree = "[{name: root, queues: [{name: ml, queues: [{name: train}]}, {name: batch}]}]";
    Document::parse(SchedulerKind::Yunikorn, format!("partitions: [{{name: default, queues: {tree}}}]"))
}

fn library(named: &[(&str, &str)], queues: &[(&str, &str)]) -> Library {
    let entry =
        |(key, text): &(&str, &str)| (key.to_string(), Entry { expression: text.to_string(), ..Entry::default() });
    Library { named: named.iter().map(entry).collect(), queues: queues.iter().map(entry).collect() }
}

fn exported(expression: &str, format: Format) -> Result<Value, String> {
    let request = Request { format, rack_label: Some("example.org/rack".to_owned()), ..Request::default() };
    let export = export(&library(&[("web", expression)], &[]), queues().model(), "web", &request)?;
    Ok(serde_json::from_str(&export.text).unwrap())
}

#[test]
fn a_spec_is_read_and_normalised() {
    let spec =
        parse_spec("zk(3),NOTIN,NODE,zk:hbase(5),AND(IN,RACK,all/zk:CARDINALITY,NODE,hbase,0,1):web(2)").unwrap();
    let entries: Vec<_> =
        spec.iter().map(|entry| format!("{} {} {}", entry.tag, entry.containers, entry.constraint)).collect();
    assert_eq!(
        entries,
        ["zk 3 notin,node,zk", "hbase 5 and(in,rack,all/zk:cardinality,node,hbase,0,1)", "web 2 and()"]
    );
    for (text, normal) in [
        ("\u{feff}and(\r\n  os=linux :\r\n  notin, node, self/a, b\r\n)", "and(os=linux:notin,node,a:notin,node,b)"),
        ("and(cardinality,node,a,0,5:cardinality,node,a,2,9)", "cardinality,node,a,2,5"),
        ("or(notin,node,a:cardinality,node,a,1,3)", "cardinality,node,a,0,3"),
        ("and(notin,node,a:notin,rack,all/a)", "notin,rack,all/a"),
        ("and(rm.yarn.io/java=8:java!=11:or(java=8:os=linux))", "java=8"),
    ] {
        assert_eq!(parsed(text).normalised().to_string(), normal);
    }
}

#[test]
fn what_yarn_would_misread_is_refused_with_its_place() {
    for (text, position, part) in [
        ("java>=8", 5, "as text"),
        ("java = 8", 5, "spaces"),
        ("java=8,os=linux", 8, "and(a=1:b=2)"),
        ("zk=3,NOTIN,NODE,zk", 1, "`zk(3)`"),
        ("in,node", 8, "a tag"),
        ("in,host,é", 4, "`node` or `rack`"),
        ("in,node,é;in,node,y", 10, "`;`"),
        ("in,node,x:in,node,y", 10, "and(…)"),
        ("in,node,app-id/application_1_0001/x", 9, "Java API"),
        ("cardinality,node,x,0,-1", 22, "whole number"),
        ("cardinality,node,0,1", 21, "a minimum"),
        ("ANDROID(in,rack,h)junk", 1, "none of"),
        ("AND()", 5, "a condition"),
        ("yarn_node_partition/!=gpu", 1, "reads `!=`"),
        ("", 1, "the text ends"),
        (&"or(".repeat(5000), 25, "nested"),
    ] {
        let error = text.parse::<Constraint>().unwrap_err();
        assert!(error.position == position && error.message.contains(part), "{text}: {error}");
    }
}

/// As Hadoop 3.4.1's `PlacementConstraintsUtil` judges them.
#[test]
fn nodes_are_judged_as_yarn_does() {
    let node = json!({"name": "one", "rack": "/r", "attributes": {"java": "8"}, "tags": {"a": 2, "b": 1}});
    let nodes = [serde_json::from_value(node).unwrap()];
    let verdict = |text| judge(&parsed(text), &nodes, Application::New).remove(0);
    for text in
        ["cardinality,node,all/a,all/b,0,2", "notin,node,all/c", "notin,rack,a", "java=8,9", "java!=8,11", "os!=l"]
    {
        assert_eq!(verdict(text).answer, Answer::Yes, "{text}");
    }
    for text in ["cardinality,node,all/a,all/b,2,9", "in,node,all/a,all/c", "java=8,11", "nm.yarn.io/java=8"] {
        assert_eq!(verdict(text).answer, Answer::No, "{text}");
    }
    assert_eq!(
        verdict("and(java=8:or(os=l:notin,node,all/a))").reasons,
        [
            "`os=l` fails: `os` is not set.",
            "`notin,node,all/a` fails: the node has 2 `a` containers of any application."
        ]
    );
}

#[test]
fn lint_names_the_mistake() {
    for (text, rule, part) in [
        ("and(os=l:in,node,a:notin,rack,all/a)", "contradiction", "meet `in,node,a` and `notin,rack,all/a` at once"),
        ("cardinality,node,a,5,2", "contradiction", "minimum is above"),
        ("in,rack,web", "never-starts", "the first is never placed"),
        ("in,rack,all/web", "needs-a-first", "another application"),
        ("cardinality,node,web,0,3", "one-more", "admits 4 `web` containers on a node"),
        ("java=8,11", "ignored-values", "only `11`. Write `or(java=11:java=8)`"),
        ("or(os=l:os!=l)", "always-holds", "nothing"),
        ("or(os=l:and(java=8:java=11))", "dead-alternative", "`java=8` and `java=11`"),
        ("and(yarn_node_partition/=gpu:os=l)", "nested-partition", "`gpu`"),
    ] {
        let found = lint(&parsed(text), Some("web"));
        assert!(
            matches!(&found[..], [one] if one.rule.ends_with(rule) && one.message.contains(part)),
            "{text}: {found:?}"
        );
    }
    for text in ["notin,node,web", "cardinality,node,db,not-self/web,0,3", "or(in,rack,web:os=l)"] {
        assert_eq!(lint(&parsed(text), Some("web")), []);
    }
}

#[test]
fn an_update_is_classed_with_an_example() {
    let effect = |before: &str, after: &str| compare(&parsed(before), &parsed(after)).effect;
    assert_eq!(effect("notin,node,all/a", "notin,node,a,not-self/a"), Effect::Equivalent);
    assert_eq!(effect("notin,node,a", "notin,rack,a"), Effect::Tightening);
    assert_eq!(effect("java=8", "java=11"), Effect::Mixed);
    let relaxed = compare(&parsed("notin,node,a"), &parsed("cardinality,node,a,0,2"));
    assert_eq!(relaxed.effect, Effect::Relaxation);
    assert_eq!(relaxed.gained.unwrap().in_words(), "the node has 1 `a` container of the same application");
    for (outer, inner, dropping_one) in [("and", "or", Effect::Relaxation), ("or", "and", Effect::Tightening)] {
        let wide = |size| {
            format!(
                "{outer}({})",
                (0..size).map(|n| format!("{inner}(a{n}=1:in,node,t{n})")).collect::<Vec<_>>().join(":")
            )
        };
        assert_eq!(effect(&wide(32), &wide(31)), dropping_one);
    }
}

#[test]
fn admin_constraints_are_added_from_the_root_down() {
    let library =
        library(&[("web", "notin,node,web"), ("old", "os=bsd")], &[("root", "os=linux"), ("root.ml", "gpu=yes")]);
    let fetch = |name, queue: &str| {
        let request = Request { queue: Some(queue.to_owned()), containers: Some(3), ..Request::default() };
        export(&library, queues().model(), name, &request).map(|export| export.text)
    };
    assert_eq!(fetch("web", "root.batch").unwrap(), "web(3),and(os=linux:notin,node,web)");
    for queue in ["root.ml", "root.ML.train", "root.Ml.created"] {
        assert_eq!(fetch("web", queue).unwrap(), "web(3),and(gpu=yes:os=linux:notin,node,web)");
    }
    assert!(fetch("web", "train").unwrap_err().contains("full path"));
    assert!(fetch("old", "root.ml").unwrap_err().contains("`os=bsd` and `os=linux`"));
}

#[test]
fn a_change_is_checked_against_the_rest_of_the_library() {
    let (queues, base) = (queues(), library(&[("old", "os=bsd")], &[("root.ml.train", "gpu=no")]));
    let rules = |wanted: &Library, after: &Document| -> Vec<_> {
        check((&base, queues.model()), (wanted, after.model())).into_iter().map(|problem| problem.rule).collect()
    };
    let adding = |named, admin| base.clone().altered(&library(named, admin).alterations_from(&Library::default()));
    assert_eq!(rules(&adding(&[], &[("root.ml", "gpu=yes")]), &queues), ["constraint-contradiction"]);
    assert_eq!(rules(&adding(&[], &[("root.batch", "os=linux")]), &queues), ["constraint-clash"]);
    assert_eq!(rules(&adding(&[], &[("root.btach", "gpu=no")]), &queues), ["constraint-no-queue"]);
    assert_eq!(rules(&adding(&[("a b", "gpu=no")], &[]), &queues), ["constraint-invalid"]);

    let rename = [Edit::Rename { queue: "root.ml".to_owned(), name: "AI".to_owned() }];
    let renamed = queues.apply(&rename).unwrap();
    assert_eq!(rules(&base, &renamed), ["constraint-no-queue"]);
    assert_eq!(Vec::from_iter(base.clone().following(&rename, renamed.model()).queues.into_keys()), ["root.ai.train"]);
}

#[test]
fn services_get_an_entry_for_each_test() {
    assert_eq!(
        exported("and(os!=bsd:cardinality,rack,db,1,2:notin,node,web)", Format::Services).unwrap()["placement_policy"]
            ["constraints"],
        json!([
            {"type": "ANTI_AFFINITY", "scope": "NODE", "node_attributes": {"os": ["bsd"]}},
            {"type": "AFFINITY_WITH_CARDINALITY", "scope": "RACK", "target_tags": ["db"], "min_cardinality": 1, "max_cardinality": 2},
            {"type": "ANTI_AFFINITY", "scope": "NODE", "target_tags": ["web"]},
        ])
    );
}

#[test]
fn kubernetes_gets_affinity_and_spread() {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let pod = exported(
        "and(os=linux:or(java=8:java=11):notin,node,web:in,rack,all/db:cardinality,rack,web,0,2)",
        Format::Kubernetes,
    )
    .unwrap();
    assert_eq!(pod["metadata"]["labels"], json!({"allocation-tag/web": "true"}));
    let (affinity, spread) = (&pod["spec"]["affinity"], &pod["spec"]["topologySpreadConstraints"][0]);
    let term = |java| json!({"matchExpressions": [{"key": "os", "operator": "In", "values": ["linux"]}, {"key": "java", "operator": "In", "values": [java]}]});
    assert_eq!(affinity["nodeAffinity"][REQUIRED]["nodeSelectorTerms"], json!([term("11"), term("8")]));
    assert_eq!(affinity["podAntiAffinity"][REQUIRED][0]["matchLabelKeys"], json!(["applicationId"]));
    assert_eq!(affinity["podAffinity"][REQUIRED][0]["namespaceSelector"], json!({}));
    assert_eq!((&spread["maxSkew"], &spread["topologyKey"]), (&json!(3), &json!("example.org/rack")));
}

#[test]
fn a_form_that_would_change_the_meaning_is_refused() {
    for (text, format, reason) in [
        ("or(java=8:java=11)", Format::Services, "no `or`"),
        ("notin,node,all/web", Format::Services, "own containers"),
        ("notin,node,db", Format::Kubernetes, "both ways"),
        ("in,node,all/web", Format::Kubernetes, "first pod"),
        ("in,node,db,cache", Format::Kubernetes, "one single pod"),
        ("cardinality,node,db,2,5", Format::Kubernetes, "more than one"),
        ("cardinality,node,all/db,0,5", Format::Kubernetes, "one namespace"),
        ("cardinality,node,db,web,0,5", Format::Kubernetes, "only one maximum"),
        ("or(java=8:notin,node,web)", Format::Kubernetes, "no `or`"),
        ("yarn_node_partition/=gpu", Format::Kubernetes, "no node partitions"),
        ("java=8+", Format::Kubernetes, "`8+` cannot"),
    ] {
        let refusal = exported(text, format).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}
