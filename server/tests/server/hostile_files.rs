//! Files beyond the limits, and bombs, given to the program while its memory is capped.

use std::{fs, process::Command};

use queuewright_schema::limits::{MAX_BYTES, MAX_DEPTH, MAX_QUEUES};
use tempfile::TempDir;

const MEMORY_MIB: usize = 512;
const YUNIKORN: &str = "partitions:\n- name: default\n  queues:\n  - name: root\n    queues:";

/// The exit status of `check`, and all that it printed. A planted `secret.xml` lies beside the file.
fn check(scheduler: &str, text: &str) -> (Option<i32>, String) {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("file"), text).unwrap();
    fs::write(dir.path().join("secret.xml"), capacity(&property("root.queues", "planted"))).unwrap();
    let line = format!("ulimit -d {} && exec \"$0\" check file --scheduler {scheduler}", MEMORY_MIB << 10);
    let output = Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_queuewright")]).current_dir(&dir).output();
    let output = output.unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[track_caller]
fn assert_refused(scheduler: &str, text: &str, cause: &str) {
    let (status, printed) = check(scheduler, text);
    assert!(status == Some(1) && printed.contains(cause), "{scheduler}: {status:?} {printed:.400}");
}

fn property(key: &str, value: &str) -> String {
    format!("<property><name>yarn.scheduler.capacity.{key}</name><value>{value}</value></property>")
}

fn capacity(properties: &str) -> String {
    format!("<configuration>{properties}</configuration>")
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn wide(count: usize) -> [(&'static str, String); 3] {
    [
        ("yunikorn", YUNIKORN.to_owned() + &each(count, |n| format!("\n    - name: q{n}"))),
        ("capacity", capacity(&property("root.queues", &each(count, |n| format!("q{n},"))))),
        ("fair", format!("<allocations>{}</allocations>", each(count, |n| format!("<queue name='q{n}'/>")))),
    ]
}

fn deep(depth: usize) -> [(&'static str, String); 3] {
    let level = |n| property(&format!("root{}.queues", ".q".repeat(n)), "q");
    [
        ("yunikorn", format!("{YUNIKORN} {}[]{}", "[{name: q, queues: ".repeat(depth), "}]".repeat(depth))),
        ("capacity", capacity(&each(depth.min(2000), level))),
        (
            "fair",
            format!("<allocations>{}{}</allocations>", "<queue name='q'>".repeat(depth), "</queue>".repeat(depth)),
        ),
    ]
}

#[test]
fn too_many_queues_are_refused() {
    for (scheduler, text) in [MAX_QUEUES + 1, 1_200_000].into_iter().flat_map(wide) {
        assert_refused(scheduler, &text, "more than 50000 queues");
    }
}

#[test]
fn too_deep_a_tree_is_refused() {
    for (scheduler, text) in deep(MAX_DEPTH) {
        assert!(!check(scheduler, &text).1.contains("nested"), "{scheduler}");
    }
    for (scheduler, text) in [MAX_DEPTH + 1, 100_000].into_iter().flat_map(deep) {
        assert_refused(scheduler, &text, "nested");
    }
}

#[test]
fn too_large_a_file_is_refused() {
    for (scheduler, text) in wide(1) {
        assert_refused(scheduler, &(text + &"\n".repeat(MAX_BYTES)), "32 MiB");
    }
}

#[test]
fn alias_bombs_are_refused() {
    let fan_out =
        |level: fn(usize, String) -> String| each(12, |n| level(n + 1, vec![format!("*a{n}"); 10].join(", ")));
    let queues = fan_out(|n, below| format!("\n    - &a{n} {{name: q{n}, queues: [{below}]}}"));
    let merges = fan_out(|n, below| format!("\n    - &a{n} {{<<: [{below}], name: q{n}}}"));
    let text = format!("\n    - {{name: a, submitacl: &text {}}}", "x".repeat(1 << 20));
    let copies = text + &each(5000, |n| format!("\n    - {{name: q{n}, submitacl: *text}}"));
    for bomb in [queues, merges, copies] {
        assert_refused("yunikorn", &format!("{YUNIKORN}\n    - &a0 {{name: q0}}{bomb}"), "expand");
    }
}

#[test]
fn entity_bombs_are_refused() {
    let laughs = each(12, |n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10)));
    let bombs = [
        (format!("<!ENTITY e0 'ha'>{laughs}"), "&e12;".to_owned()),
        (format!("<!ENTITY e '{}'>", "x".repeat(1 << 20)), "&e;".repeat(100_000)),
    ];
    for (entities, uses) in bombs {
        let body = capacity(&property("root.queues", &uses));
        assert_refused("capacity", &format!("<!DOCTYPE configuration [{entities}]>{body}"), "entit");
        assert_refused(
            "fair",
            &format!("<!DOCTYPE allocations [{entities}]><allocations>{uses}</allocations>"),
            "DOCTYPE",
        );
    }
}

#[test]
fn no_other_file_is_ever_read() {
    let include = "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='secret.xml'/>";
    let entity = "[<!ENTITY secret SYSTEM 'secret.xml'>]";
    for (scheduler, text, cause) in [
        ("capacity", capacity(include), "include"),
        ("fair", format!("<allocations>{include}</allocations>"), "include"),
        ("capacity", format!("<!DOCTYPE configuration {entity}>{}", capacity("&secret;")), "entity"),
        ("fair", format!("<!DOCTYPE allocations {entity}><allocations>&secret;</allocations>"), "DOCTYPE"),
    ] {
        let (_, printed) = check(scheduler, &text);
        assert!(printed.contains(cause) && !printed.contains("planted"), "{scheduler}: {printed}");
    }
}
