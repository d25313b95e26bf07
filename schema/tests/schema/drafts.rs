//! Drafts: reverting single edits, and carrying them over to a newer base.

use queuewright_schema::{Conflict, Document, Draft, Edit, MergeError, SchedulerKind, Side, diff, mentions};
use serde_json::{Value, json};

const BASE: &str = "partitions:
  - name: default
    queues:
      - name: root
        queues:
          # First.
          - name: a
            maxapplications: 10
            submitacl: etl-bot analysts
            limits:
              - {users: [one], maxapplications: 1}
              - {users: [two], maxapplications: 2}

          # Second.
          - name: b
            resources:
              max: {memory: 1Gi}
";

fn base() -> Document {
    Document::parse(SchedulerKind::Yunikorn, BASE)
}

fn draft(edits: Value) -> Draft {
    Draft::new(base()).edit(&serde_json::from_value::<Vec<Edit>>(edits).unwrap()).unwrap()
}

fn set(queue: &str, field: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set", "queue": queue, "field": field, "value": value.into()})
}

fn merged(mine: &Draft, theirs: Value, side: Option<Side>) -> Result<String, MergeError> {
    mine.rebase(draft(theirs).document(), |_| side).map(|draft| draft.document().text().to_owned())
}

fn conflicts(mine: Value, theirs: Value) -> Vec<(String, Option<String>, bool)> {
    let Err(MergeError::Conflicts(conflicts)) = merged(&draft(mine), theirs, None) else { return Vec::new() };
    conflicts.into_iter().map(|Conflict { queue, field, can_keep_mine, .. }| (queue, field, can_keep_mine)).collect()
}

#[test]
fn edits_that_cancel_out_leave_no_trace() {
    let there = draft(json!([{"op": "unset", "queue": "root.b", "field": "resources.max.memory"}]));
    let back = there.edit(&[serde_json::from_value(set("root.b", "resources.max.memory", "1Gi")).unwrap()]).unwrap();
    assert_eq!((back.document().text(), back.edits()), (BASE, Some(&[][..])));
}

#[test]
fn reverting_each_difference_gives_the_base_back() {
    let edited = draft(json!([
        set("root.a", "maxapplications", 11),
        set("root.a", "maxapplications", 12),
        {"op": "remove", "queue": "root.b"},
        {"op": "add", "parent": "root", "name": "c", "queues": [{"name": "d"}]},
    ]));
    let by_hand = Draft::new(base()).rewrite(edited.document().text());
    for (mut draft, exact) in [(edited, true), (by_hand, false)] {
        for _ in 0..3 {
            draft = draft.revert(&diff(draft.base(), draft.document())[0]).unwrap();
        }
        assert_eq!(diff(draft.base(), draft.document()), []);
        assert_eq!(draft.document().text() == BASE, exact);
    }
}

#[test]
fn different_fields_merge_and_a_rename_carries_their_edit() {
    let mine = draft(json!([set("root.a", "maxapplications", 11), {"op": "rename", "queue": "root.b", "name": "c"}]));
    let text = merged(&mine, json!([set("root.b", "resources.max.memory", "2Gi")]), None).unwrap();
    assert_eq!(text, BASE.replace(": 10", ": 11").replace("name: b", "name: c").replace("1Gi", "2Gi"));
}

#[test]
fn the_same_result_is_no_conflict() {
    let memory = |value| set("root.b", "resources.max.memory", value);
    let (add, remove) =
        (json!({"op": "add", "parent": "root", "name": "c"}), json!({"op": "remove", "queue": "root.a"}));
    assert_eq!(
        conflicts(json!([memory("3Gi"), memory("2048Mi"), add, remove]), json!([memory("2Gi"), add, remove])),
        []
    );
}

#[test]
fn a_conflict_names_both_values_and_either_side_can_win() {
    let (mine, theirs) =
        (draft(json!([set("root.a", "maxapplications", 11)])), json!([set("root.a", "maxapplications", 12)]));
    let Err(MergeError::Conflicts(found)) = merged(&mine, theirs.clone(), None) else { panic!("it merged") };
    assert_eq!((&*found[0].mine, &*found[0].theirs), ("11", "12"));
    assert_eq!(merged(&mine, theirs.clone(), Some(Side::Mine)).unwrap(), BASE.replace(": 10", ": 11"));
    assert_eq!(merged(&mine, theirs, Some(Side::Theirs)).unwrap(), BASE.replace(": 10", ": 12"));
}

#[test]
fn an_index_is_never_applied_to_a_list_that_has_shifted() {
    let theirs = json!([{"op": "unset", "queue": "root.a", "field": "limits.0"}]);
    let found = conflicts(json!([set("root.a", "limits.0.maxapplications", 5)]), theirs);
    assert_eq!(found, [("root.a".into(), Some("limits".into()), true)]);
}

#[test]
fn removing_and_editing_one_queue_conflict_both_ways() {
    let (edit, remove) = (json!([set("root.b", "maxapplications", 1)]), json!([{"op": "remove", "queue": "root.b"}]));
    assert_eq!(conflicts(edit.clone(), remove.clone()), [("root.b".into(), None, false)]);
    assert_eq!(conflicts(remove, edit), [("root.b".into(), None, true)]);
}

#[test]
fn comments_written_by_hand_survive_a_merge() {
    let mine = BASE.replace("# First.", "# Raised for the audit.").replace(": 10", ": 11");
    let text = merged(&Draft::new(base()).rewrite(&mine), json!([set("root.b", "resources.max.memory", "2Gi")]), None);
    assert_eq!(text.unwrap(), mine.replace("1Gi", "2Gi"));
}

#[test]
fn a_text_without_a_tree_is_not_merged() {
    let broken = Draft::new(base()).rewrite("partitions: [");
    assert!(matches!(merged(&broken, json!([]), None), Err(MergeError::Edit(_))));
}

#[test]
fn users_and_groups_are_found_in_access_lists_and_limits() {
    let document = base();
    let naming = |name| -> Vec<&str> {
        document
            .model()
            .queues()
            .filter(|queue| mentions(document.scheduler(), queue, name))
            .map(|queue| &*queue.path)
            .collect()
    };
    for name in ["etl", "analysts", "two"] {
        assert_eq!(naming(name), ["root.a"], "{name}");
    }
    assert_eq!(naming("1Gi"), [""; 0]);
}

#[test]
fn a_line_belongs_to_the_queue_that_it_describes() {
    let document = base();
    let paths = [4, 7, 12, 15, 17].map(|line| &*document.node_at_line(line).unwrap().path);
    assert_eq!(paths, ["root", "root.a", "root.a", "root.b", "root.b"]);
}
