//! Texts that pack several values, edited part by part; and what created queues take from templates.

use queuewright_schema::{
    Document, Edit, EditError, Origin,
    SchedulerKind::{self, Capacity, Fair, Yunikorn},
    form::{Place, suggestions},
};
use serde_json::{Value, json};

use crate::support::{newest, sample};

fn with(kind: SchedulerKind, queue: &str, keys: &[(&str, &str)]) -> Document {
    let document = sample(kind);
    let edits = keys
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(key, text)| Edit::set(document.model().find(queue).unwrap(), *key, *text));
    document.apply(&edits.collect::<Vec<_>>()).unwrap()
}

fn at<T>(document: &Document, queue: &str, path: &[&str], work: impl FnOnce(Place) -> T) -> T {
    let path: Vec<String> = path.iter().map(|key| (*key).to_owned()).collect();
    work(Place { scheduler: document.scheduler(), node: document.model().find(queue).unwrap(), path: &path })
}

/// The text of the field `path[0]` once a part of `old` is set. Null removes the part.
fn edited(kind: SchedulerKind, queue: &str, old: &str, path: &[&str], new: Value) -> Result<String, EditError> {
    let document = with(kind, queue, &[(path[0], old)]);
    let edit = at(&document, queue, path, |place| place.set(Some(new).filter(|new| !new.is_null())))?;
    Ok(at(&document.apply(edit.as_slice())?, queue, &path[..1], |place| place.value())
        .map_or_else(String::new, |text| text.as_str().unwrap().to_owned()))
}

#[test]
fn amounts_are_taken_as_typed_and_the_rest_keeps_its_spelling() {
    let cases = [
        (Capacity, "capacity", "[memory=10Gi, vcores=8]", "vcore", "12 cores", "[memory=10Gi, vcores=12]"),
        (Capacity, "capacity", "[memory=10Gi, vcores=8]", "memory", "16 GB", "[memory=16384, vcores=8]"),
        (Capacity, "capacity", "[memory=50%,vcores=2w]", "yarn.io/gpu", "4", "[memory=50%,vcores=2w,yarn.io/gpu=4]"),
        (Capacity, "maximum-allocation", "", "memory", "1.5g", "memory-mb=1536"),
        (Capacity, "leaf-queue-template.maximum-allocation", "memory=8g,vcores=4", "vcore", "2", "memory=8g,vcores=2"),
        (Fair, "minResources", "2vcores,1024MB", "memory", "16 GB", "2vcores,16384MB"),
        (Fair, "maxResources", "60%", "vcore", "30 %", "60% memory, 30% cpu"),
        (Fair, "maxResources", "60% memory, 30% cpu", "vcore", "60%", "60%"),
        (Fair, "maxResources", "1024 mb, 2 vcores", "gpu", "1", "memory-mb=1024, vcores=2, gpu=1"),
        (Fair, "maxResources", "vcores=2,memory-mb=1024", "memory", "2 GiB", "vcores=2,memory-mb=2048"),
    ];
    for (kind, key, old, part, typed, expected) in cases {
        assert_eq!(edited(kind, "root.ml", old, &[key, part], typed.into()).unwrap(), expected);
    }
    assert_eq!(edited(Fair, "root.ml", "vcores=2", &["minResources", "vcore"], Value::Null).unwrap(), "");
}

#[test]
fn lists_keep_their_layout() {
    let old = "\n  u:a:ml,\n  g: b :default\n";
    let edit = |path: &[&str], new| edited(Capacity, "", old, &[&["queue-mappings"], path].concat(), new);
    assert_eq!(edit(&["0", "type"], "group".into()).unwrap(), "\n  g:a:ml,\n  g: b :default\n");
    assert_eq!(edit(&["0"], Value::Null).unwrap(), "\n  g: b :default\n");
    assert_eq!(edit(&["2"], json!({})).unwrap(), "\n  u:a:ml,\n  g: b :default,\n  u::\n");
    assert!(edit(&["0", "matches"], "a,b".into()).unwrap_err().to_string().contains("to separate its parts"));

    let document = with(Capacity, "", &[("queue-mappings", old)]);
    let swapped = at(&document, "", &["queue-mappings"], |place| place.swap(0, 1)).unwrap();
    assert_eq!(swapped, Some(Edit::set(&document.model()[0], "queue-mappings", "\n  g: b :default,\n  u:a:ml\n")));

    let grants = edited(
        Capacity,
        "root.default",
        "[user=a max_priority=5]",
        &["acl_application_max_priority", "0", "group"],
        "g,h".into(),
    );
    assert_eq!(grants.unwrap(), "[user=a max_priority=5 group=g,h]");
    assert_eq!(
        edited(Capacity, "", "w:ml:1", &["workflow-priority-mappings", "0", "priority"], "7".into()).unwrap(),
        "w:ml:7"
    );
}

#[test]
fn json_rules_keep_their_layout() {
    let old = "{\"rules\": [\n  {\n    \"type\": \"user\",\n    \"matches\": \"a,\\\"]\"\n  }\n]}";
    let edit =
        |old, path: &[&str], new| edited(Capacity, "", old, &[&["mapping-rule-json"], path].concat(), new).unwrap();
    assert_eq!(edit(old, &["0", "type"], "group".into()), old.replace("user", "group"));
    assert_eq!(edit(old, &["0", "create"], "false".into()), old.replace("\"\n  }", "\",\n    \"create\": false\n  }"));
    assert_eq!(edit("", &["0", "type"], "user".into()), r#"{"rules": [{"type": "user"}]}"#);
}

#[test]
fn a_text_that_does_not_parse_has_no_parts() {
    let cases = [
        (Capacity, "", "queue-mappings", "u:a"),
        (Capacity, "", "mapping-rule-json", "{"),
        (Capacity, "root.ml", "capacity", "2w"),
        (Fair, "root.ml", "maxResources", "lots"),
    ];
    for (kind, queue, key, text) in cases {
        assert_eq!(at(&with(kind, queue, &[(key, text)]), queue, &[key], |place| place.parts()), None, "{text}");
    }
}

#[test]
fn a_part_tells_its_origin_and_its_earlier_value() {
    let document = with(
        Fair,
        "root.ml",
        &[("maxContainerAllocation", "8192 mb, 4 vcores"), ("weight", "4.0"), ("maxResources", "70% memory, 50% cpu")],
    );
    let effective = at(&document, "root.ml.training", &["maxContainerAllocation", "memory"], |place| {
        place.effective(document.model(), &newest(Fair))
    })
    .unwrap();
    assert_eq!((effective.value, effective.origin), ("8 GiB".into(), Origin::Inherited("root.ml".into())));
    let earlier =
        |path: &[&str]| at(&document, "root.ml", path, |place| place.earlier(document.model(), sample(Fair).model()));
    assert_eq!([earlier(&["weight"]), earlier(&["maxResources", "memory"])], [None, None]);
    assert_eq!(earlier(&["maxResources", "vcore"]), Some(Some("70%".into())));

    let absolute = with(Capacity, "root.ml", &[("capacity", "[memory=1024,vcores=1]")]);
    let earlier = |path: &[&str]| {
        at(&absolute, "root.ml", path, |place| place.earlier(absolute.model(), sample(Capacity).model()))
    };
    assert_eq!([earlier(&["capacity"]), earlier(&["capacity", "memory"])], [Some(Some("18".into())), None]);
}

#[test]
fn labels_and_template_keys_are_offered() {
    let document = with(
        Capacity,
        "root.ml",
        &[("accessible-node-labels", "ssd, *"), ("accessible-node-labels.gpu.capacity", "0")],
    );
    let names = |kind| {
        suggestions(document.scheduler(), document.model(), kind).into_iter().map(|(name, _)| name).collect::<Vec<_>>()
    };
    assert_eq!(names("label"), ["gpu", "ssd"]);
    assert!(names("key").contains(&"user-limit-factor".to_owned()));
}

#[test]
fn a_created_queue_has_its_template() {
    let given = |document: &Document, path| -> Vec<String> {
        let bequests = document.scheduler().forms().template(document.model(), path, false).into_iter();
        bequests.map(|given| format!("{} {} {}", given.path.join("."), given.value, given.holder)).collect()
    };
    assert_eq!(given(&sample(Fair), "root.users.a"), [r#"maxResources "8192 mb, 8 vcores" root.users"#]);
    assert_eq!(given(&sample(Yunikorn), "root.analytics.notebooks.a")[2], "maxapplications 3 root.analytics.notebooks");
    let keys = [
        ("auto-queue-creation-v2.template.capacity", "1w"),
        ("auto-queue-creation-v2.leaf-template.capacity", "2w"),
        ("*.auto-queue-creation-v2.template.priority", "3"),
    ];
    let document = with(Capacity, "root.ml", &keys);
    assert_eq!(given(&document, "root.ml.a"), [r#"capacity "2w" root.ml"#]);
    assert_eq!(given(&document, "root.ml.a.b"), [r#"priority "3" root.ml"#]);
    let own = document.apply(&[Edit::set(&document.model()[0], "root.ml.a.capacity", "5w")]).unwrap();
    assert_eq!(given(&own, "root.ml.a"), [r#"capacity "5w" "#]);
}
