//! The exact text that edits give in YAML.

use queuewright_schema::{Document, Edit, SchedulerKind};
use serde_json::{Value, json};

const HEAD: &str = "partitions:\n- queues:\n  - name: root\n    queues:\n";

fn edited(text: &str, edit: Value) -> String {
    let edit: Edit = serde_json::from_value(edit).unwrap();
    Document::parse(SchedulerKind::Yunikorn, text).apply(&[edit]).unwrap().text().to_owned()
}

/// Takes the root's children, with `-` before each line that the edit removes and `+` before each that it adds.
#[track_caller]
fn check(edit: Value, patch: &str) {
    let side = |skipped: char| {
        let lines = patch.lines().skip(1).filter(|line| !line.starts_with(skipped));
        let lines = lines.map(|line| format!("    {}", line.get(2..).unwrap_or_default()).trim_end().to_owned() + "\n");
        HEAD.to_owned() + lines.collect::<String>().trim_end() + "\n"
    };
    let result = edited(&side('+'), edit);
    assert!(result == side('-'), "got\n{result}");
}

fn set(queue: &str, field: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set", "queue": queue, "field": field, "value": value.into()})
}

fn unset(queue: &str, field: &str) -> Value {
    json!({"op": "unset", "queue": queue, "field": field})
}

#[test]
fn a_value_keeps_its_quotes_and_comment() {
    check(
        set("root.a", "resources.max.memory", "2Gi"),
        r#"
  - name: a
    resources:
      max:
-       memory: "1Gi"   # agreed
+       memory: "2Gi"   # agreed
"#,
    );
}

#[test]
fn a_new_field_goes_before_the_children() {
    check(
        set("root.a", "resources.max.nvidia.com/gpu", 4),
        "
  - name: a # team
+   resources:
+     max:
+       nvidia.com/gpu: 4
    queues:
    - name: b
",
    );
}

#[test]
fn an_unset_field_takes_its_emptied_holders_along() {
    check(
        unset("root.a", "resources.max.vcore"),
        "
  - name: a
    # quota
-   resources:
-     max: {vcore: 1}
    parent: true
",
    );
    check(
        unset("root.a", "parent"),
        "
- - parent: true
-   name: a
+ - name: a
",
    );
}

#[test]
fn text_is_quoted_only_where_it_must_be() {
    let spellings = [
        ("editor,viewer ops", "editor,viewer ops"),
        ("42", "42"),
        ("*", "'*'"),
        (" ops", "' ops'"),
        ("", "''"),
        ("yes", "'yes'"),
        ("null", "'null'"),
        ("010", "'010'"),
        ("a: b", "'a: b'"),
        ("it's #1", "'it''s #1'"),
        ("two\nlines\u{7}\u{2028}", r#""two\nlines\u0007\u2028""#),
    ];
    for (text, spelt) in spellings {
        check(set("root.a", "submitacl", text), &format!("\n  - name: a\n+   submitacl: {spelt}"));
    }
    check(set("root.a", "submitacl", "a,b"), "\n- - {name: a}\n+ - {name: a, submitacl: 'a,b'}");
}

#[test]
fn a_removed_queue_takes_its_comments_and_one_blank_line() {
    check(
        json!({"op": "remove", "queue": "root.b"}),
        "
  - name: a
    # maxapplications: 5
-
- # Owner: finance
- - name: b # old
-   # parent: true

  # Owner: research
  - name: c
",
    );
}

#[test]
fn a_moved_queue_keeps_its_text() {
    check(
        json!({"op": "move", "queue": "root.a.x", "parent": "root"}),
        "
  - name: a
-   queues:
-   # Owner: finance
-   - name:   x # odd spacing
-     parent: yes
  - name: b
+ # Owner: finance
+ - name:   x # odd spacing
+   parent: yes
",
    );
}

#[test]
fn list_items_keep_their_comments() {
    check(
        json!({"op": "reorder", "queue": "root.a", "field": "limits", "from": 0, "to": 1}),
        "
  - name: a
    limits:
-   # the rest
-   - users: ['*'] # each
    # one
    - users: [editor]
+   # the rest
+   - users: ['*'] # each
",
    );
    check(
        set("root.a", "limits", json!([{"users": ["new"]}, {"users": ["editor"], "maxapplications": 2}])),
        "
  - name: a
    limits:
+   - users: [new]
    # one
    - users: [editor] # kept
-     maxapplications: 1
+     maxapplications: 2
",
    );
}

#[test]
fn a_flow_list_on_many_lines_keeps_its_layout() {
    check(
        json!({"op": "add", "parent": "root.a", "name": "c"}),
        "
  - name: a
    queues: [
-     {name: b} # first
+     {name: b}, # first
+     {name: c}
    ]
",
    );
}

#[test]
fn an_edit_through_an_alias_or_merge_stays_local() {
    check(
        set("root.b", "resources.max.vcore", 2),
        "
  - name: a
    resources: &small
      max: {vcore: 1}
  - name: b
-   resources: *small # as a
+   resources: # as a
+     max: {vcore: 2}
",
    );
    check(
        set("root.b", "maxapplications", 2),
        "
  - &team {name: a, maxapplications: 1}
  - <<: *team
    name: b
+   maxapplications: 2
",
    );
    check(
        unset("root.b", "maxapplications"),
        "
  - &team {name: a, maxapplications: 1, parent: true}
- - <<: *team
+ - parent: true
    name: b
",
    );
}

#[test]
fn an_edited_anchor_moves_to_its_first_alias() {
    check(
        set("root.a", "maxapplications", 9),
        "
  - name: a
-   maxapplications: &few 1
+   maxapplications: 9
  - name: b
-   maxapplications: *few
+   maxapplications: &few 1
  - name: c
    maxapplications: *few
",
    );
}

#[test]
fn an_inserted_root_is_written_out_when_it_gets_a_field() {
    assert_eq!(
        edited("partitions:\n  - queues:\n      # first\n      - name: a", set("root", "submitacl", "*")),
        "partitions:\n  - queues:\n      - name: root\n        submitacl: '*'\n        queues:\n          # first\n          - name: a"
    );
    assert_eq!(
        edited("partitions:\n- queues:\n  - name: a\n", json!({"op": "remove", "queue": "root.a"})),
        "partitions:\n- queues: []\n"
    );
}

#[test]
fn any_line_ending_is_kept() {
    let text = format!("{HEAD}    - name: a\n      parent: true\n    - name: b");
    let edit = json!({"op": "move", "queue": "root.a", "parent": "root.b"});
    for ending in ["\r\n", "\r"] {
        assert_eq!(
            edited(&text.replace('\n', ending), edit.clone()),
            edited(&text, edit.clone()).replace('\n', ending)
        );
    }
}

#[test]
fn json_stays_json() {
    let text = include_str!("awkward/yunikorn/json.yaml");
    let result: Value = serde_json::from_str(&edited(text, set("root.a", "resources.max.vcore", 2))).unwrap();
    assert_eq!(
        result["partitions"][0]["queues"][0]["queues"][0]["resources"]["max"],
        json!({"memory": "1Gi", "vcore": "2"})
    );
}
