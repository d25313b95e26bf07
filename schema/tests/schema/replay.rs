//! What a change does to saved examples and to recent applications.

use queuewright_schema::{
    Document, SchedulerKind,
    placement::replay::replay,
    wire::{Example, Replay, SeenApplication, Shift},
};
use serde_json::json;

use crate::{
    placement::{YUNIKORN, job},
    support::newest,
};

fn replayed(from: &str, to: &str, examples: &[Example], seen: &[SeenApplication]) -> Replay {
    assert!(YUNIKORN.contains(from));
    let kind = SchedulerKind::Yunikorn;
    let placer = |text: &str| kind.placer(Document::parse(kind, text).model(), &newest(kind), &[]);
    replay(&placer(YUNIKORN), &placer(&YUNIKORN.replace(from, to)), examples, seen)
}

fn seen(user: &str, group: Option<&str>, queue: &str) -> SeenApplication {
    SeenApplication {
        user: user.into(),
        groups: group.map(|group| vec![group.into()]),
        name: None,
        queue: queue.into(),
    }
}

#[test]
fn an_example_breaks_mends_or_holds() {
    let example = |of, expected: Option<&str>| Example { job: job(of), expected: expected.map(str::to_owned) };
    let examples = [
        example(json!({"user": "trainer", "groups": ["ml"]}), Some("root.ml.training")),
        example(json!({"user": "tuner", "groups": ["ml"]}), Some("root.ml.tiny")),
        example(json!({"user": "web"}), None),
        example(json!({"user": "shop"}), Some("root.shop")),
    ];
    let replay = replayed("value: root.ml.training", "value: root.ml.tiny", &examples, &[]);
    let shifts: Vec<_> = replay.examples.iter().map(|example| example.shift).collect();
    assert_eq!(shifts, [Shift::Breaks, Shift::Mends, Shift::Stays, Shift::StillBroken]);
    assert_eq!(replay.examples[0].reason, "Rule 2: The fixed value gives root.ml.tiny.");
}

#[test]
fn an_application_has_an_answer_only_if_what_is_hidden_cannot_matter() {
    let applications =
        [seen("trainer", Some("ml"), "root.ml.training"), seen("web", Some("shop"), "root.tenants.shop")];
    let shifts = |from, to| {
        let replay = replayed(from, to, &[], &applications);
        assert_eq!(replay.unaffected + replay.applications.len(), 2);
        replay.applications.into_iter().map(|listed| (listed.job.user, listed.shift, listed.after)).collect::<Vec<_>>()
    };
    assert_eq!(shifts("maxapplications: 50", "maxapplications: 60"), []);
    assert_eq!(shifts("submitacl: '*'", "submitacl: ' ml'"), [("web".into(), Shift::Rejected, None)]);
    let renamed = shifts("tenants", "teams");
    assert_eq!(renamed, [("web".into(), Shift::Moves, Some("root.teams.shop".into()))]);
    // It may have asked for its queue, and would then stay.
    assert_eq!(shifts("value: root.ml.training", "value: root.ml.tiny"), [("trainer".into(), Shift::Unknown, None)]);
    assert_eq!(shifts("value: namespace", "value: team"), [("web".into(), Shift::Unknown, None)]);
}

#[test]
fn hidden_groups_matter_only_where_the_change_touches_them() {
    let applications = [seen("trainer", None, "root.ml.tiny")];
    assert_eq!(replayed("' ml'", "' ml,research'", &[], &applications).unaffected, 1);
    let narrowed = replayed("' ml'", "' research'", &[], &applications).applications.remove(0);
    assert_eq!(narrowed.shift, Shift::Unknown);
    assert!(narrowed.reason.contains("the user's groups"), "{}", narrowed.reason);
}

#[test]
fn a_group_taken_from_a_long_access_list_is_noticed() {
    let kind = SchedulerKind::Yunikorn;
    let placer = |(on_root, on_leaf): (usize, usize)| {
        let acl = |name, count| (0..count).map(|index| format!("{name}{index:03}")).collect::<Vec<_>>().join(",");
        let (root, leaf) = (acl("staff", on_root), acl("team", on_leaf));
        let text = format!(
            "partitions: [{{name: default, queues: [{{name: root, submitacl: ' {root}', \
             queues: [{{name: default}}, {{name: a, submitacl: ' {leaf}'}}]}}]}}]"
        );
        kind.placer(Document::parse(kind, text).model(), &newest(kind), &[])
    };
    let shift = |old, new| {
        let replay = replay(&placer(old), &placer(new), &[], &[seen("web", None, "root.a")]);
        replay.applications.first().map(|listed| listed.shift)
    };
    assert_eq!(shift((1, 300), (1, 299)), Some(Shift::Unknown));
    assert_eq!(shift((300, 2), (300, 1)), Some(Shift::Unknown));
    assert_eq!(shift((1, 300), (1, 300)), None);
}
