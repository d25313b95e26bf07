//! What all schedulers share: field names, refused edits and the diff. YuniKorn stands in for them.

use queuewright_schema::{Document, Edit, EditError, NodeKind, SchedulerKind, diff};
use serde_json::{Value, json};

use crate::support::sample;

const KIND: SchedulerKind = SchedulerKind::Yunikorn;

fn apply(edits: Value) -> Result<Document, EditError> {
    sample(KIND).apply(&serde_json::from_value::<Vec<Edit>>(edits).unwrap())
}

#[test]
fn the_catalogue_splits_and_labels_field_names() {
    let queue = KIND.scheduler().catalogue().fields_of(NodeKind::Queue);
    let cases = [
        ("resources.max.memory", "resources|max|memory", "Max memory"),
        ("resources.max.nvidia.com/gpu", "resources|max|nvidia.com/gpu", "Max nvidia.com/gpu"),
        ("properties.application.sort.policy", "properties|application.sort.policy", "Sort policy"),
        (
            "childtemplate.resources.guaranteed.vcore",
            "childtemplate|resources|guaranteed|vcore",
            "Template guaranteed CPU",
        ),
        ("limits.1.users", "limits|1|users", "Limits 2 users"),
    ];
    for (name, keys, label) in cases {
        assert_eq!((&*queue.split(name).join("|"), &*queue.label(&queue.split(name))), (keys, label));
    }
}

#[test]
fn a_refused_edit_says_why() {
    let cases = [
        (
            json!({"op": "remove", "queue": "root.sandbx"}),
            "There is no queue `root.sandbx`. Did you mean `root.sandbox`?",
        ),
        (json!({"op": "remove", "queue": "vision"}), "Did you mean `root.ml.training.vision`?"),
        (json!({"op": "remove", "queue": "root"}), "Only queues below the root"),
        (json!({"op": "unset", "queue": "root.ml", "field": "resources.maxx"}), "Did you mean `resources.max`?"),
        (json!({"op": "set", "queue": "root.ml", "field": "queues", "value": []}), "`queues` is not a known setting."),
        (json!({"op": "set", "queue": "root.ml", "field": "limits.3.limit", "value": "x"}), "`limits` has no item 3."),
        (json!({"op": "add", "parent": "root", "name": "ML"}), "The queue `root.ml` exists already."),
        (json!({"op": "rename", "queue": "root.ml", "name": "a.b"}), "`a.b` cannot be a queue's name"),
        (json!({"op": "move", "queue": "root.ml", "parent": "root.ml.training"}), "cannot be moved below itself"),
    ];
    for (edit, reason) in cases {
        let error = apply(json!([edit])).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    let broken = Document::parse(KIND, "partitions: [");
    assert!(matches!(broken.apply(&[Edit::Remove { queue: "root.a".into() }]), Err(EditError::Unreadable(_))));
}

#[test]
fn a_diff_names_each_field_and_queue_and_no_inherited_effect() {
    let edited = apply(json!([
        {"op": "set", "queue": "root.ml", "field": "resources.max.memory", "value": "7Ti"},
        {"op": "set", "queue": "root.analytics", "field": "limits.1.maxapplications", "value": "25"},
        {"op": "unset", "queue": "root.ml.training", "field": "properties.preemption.delay"},
        {"op": "add", "parent": "root", "name": "new", "fields": {"submitacl": " ops"}},
        {"op": "remove", "queue": "root.research.risk"},
    ]));
    let lines: Vec<_> = diff(&sample(KIND), &edited.unwrap()).iter().map(ToString::to_string).collect();
    let expected = [
        "root.analytics: limits.1.maxapplications 20 → 25",
        "root.ml: resources.max.memory 6 TiB → 7 TiB",
        "root.ml.training: properties.preemption.delay 5m → not set",
        "root.new: added with submit ACL group ops",
        "root.research.risk: removed",
    ];
    assert_eq!(lines, expected);
}
