//! The commands that work on files, run as a script would run them.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    process::{Command, Stdio},
};

use queuewright_schema::SchedulerKind;
use serde_json::{Value, json};
use tempfile::TempDir;

const GOOD: &str = "\
partitions:
  - name: default
    queues:
      - name: root
        submitacl: '*'
        queues:
          - name: batch # nightly
            resources:
              guaranteed: {memory: 1Gi, vcore: 500m}
              max: {memory: 4Gi}
";

struct Folder(TempDir);

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Run {
    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    /// With `good.yaml`, and `bad.yaml` whose max is below its guarantee.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("good.yaml", GOOD);
        folder.write("bad.yaml", GOOD.replace("4Gi", "512Mi"));
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queuewright"));
        command.args(line.split(' ')).current_dir(&self.0).stdin(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, input: &str, line: &str) -> Run {
        let mut child = self.command(line).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), out, err }
    }

    fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }
}

#[test]
fn check_gives_places_fixes_and_a_tally() {
    let run = Folder::new().run("check good.yaml bad.yaml");
    let expected = "\
good.yaml: no problems for YuniKorn 1.9
bad.yaml:9:28: error: root.batch: batch is guaranteed 1 GiB of memory, but its max is 512 MiB of memory. [guaranteed-over-max]
    fix: Raise the max to 1 GiB
    fix: Lower the guarantee to 512 MiB
bad.yaml: 1 error for YuniKorn 1.9
";
    assert_eq!((run.status, &*run.out), (1, expected));
}

#[test]
fn check_goes_on_after_a_file_that_it_cannot_read() {
    let run = Folder::new().pipe(GOOD, "check missing.yaml - bad.yaml --format json");
    let lines = run.json();
    assert_eq!((run.status, &lines[0]), (2, &json!({"file": "-", "scheduler": "yunikorn", "diagnostics": []})));
    let problem = ["rule", "severity", "queue", "line", "column"].map(|key| &lines[1]["diagnostics"][0][key]);
    assert_eq!(json!(problem), json!(["guaranteed-over-max", "error", "root.batch", 9, 28]));
    assert!(run.err.contains("Cannot read missing.yaml"), "{}", run.err);
}

#[test]
fn check_takes_a_version_and_a_base_and_passes_warnings() {
    let (folder, renamed) = (Folder::new(), GOOD.replace("batch", "team@batch"));
    assert_eq!(folder.pipe(&renamed, "check - --scheduler-version 1.5").status, 1);
    let run = folder.pipe(&renamed, "check - --base good.yaml");
    assert!(run.status == 0 && run.out.contains("[queue-drains]"), "{}", run.out);
}

#[test]
fn every_sample_is_recognised_and_clean() {
    for kind in SchedulerKind::ALL {
        let run = Folder::new().pipe(kind.scheduler().sample(), "check - --format json");
        assert_eq!((run.status, run.json()), (0, vec![json!({"file": "-", "scheduler": kind, "diagnostics": []})]));
    }
}

#[test]
fn set_prints_the_edited_text() {
    let folder = Folder::new();
    let cases = [
        ("resources.max.memory 1.5TiB", GOOD.replace("4Gi", "1536Gi")),
        ("properties.priority.offset -5", format!("{GOOD}            properties: {{priority.offset: -5}}\n")),
        ("resources.guaranteed.vcore --unset", GOOD.replace(", vcore: 500m", "")),
    ];
    for (arguments, expected) in cases {
        let run = folder.run(&format!("set good.yaml root.batch {arguments}"));
        assert_eq!((run.status, run.out, &*run.err), (0, expected, ""));
    }
}

#[test]
fn set_fails_only_for_problems_of_its_own_making() {
    let folder = Folder::new();
    let run = folder.run("set good.yaml root.batch resources.max.memory 512Mi");
    assert_eq!((run.status, run.out), (1, GOOD.replace("4Gi", "512Mi")));
    assert!(run.err.contains("[guaranteed-over-max]"), "{}", run.err);
    assert_eq!(folder.run("set bad.yaml root.batch maxapplications 5").status, 0);
}

#[test]
fn set_writes_through_a_link_and_keeps_the_mode() {
    let folder = Folder::new();
    let [file, link] = ["good.yaml", "link.yaml"].map(|name| folder.0.path().join(name));
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    symlink("good.yaml", &link).unwrap();
    let run = folder.run("set link.yaml root.batch resources.max.memory 8Gi --write");
    assert_eq!((run.status, &*run.out), (0, ""));
    assert_eq!(fs::read_to_string(&file).unwrap(), GOOD.replace("4Gi", "8Gi"));
    assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
}

#[test]
fn diff_compares_meaning() {
    let folder = Folder::new();
    let same = folder.pipe(&GOOD.replace("4Gi", "4096Mi"), "diff good.yaml - --format json");
    assert_eq!((same.status, same.json()), (0, vec![json!({"changes": []})]));
    let run = folder.run("diff good.yaml bad.yaml");
    assert_eq!((run.status, &*run.out), (1, "~ root.batch: resources.max.memory 4 GiB → 512 MiB\n"));
}

#[test]
fn shares_are_bounded_by_the_cluster() {
    let folder = Folder::new();
    let run = folder.run("shares good.yaml --memory-mb 2048 --vcores 8 --format json");
    let expected = json!({"guaranteed": {"memory_mb": 1024, "vcores": 0.5}, "max": {"memory_mb": 2048, "vcores": 8}});
    assert_eq!((run.status, &run.json()[0]["queues"]["root.batch"]), (0, &expected));
    let table = "\
queue       guaranteed memory    max  guaranteed vcore  max
root                        -      -                 -    -
root.batch              1 GiB  4 GiB         0.5 cores    -
";
    assert_eq!(folder.run("shares good.yaml").out, table);
}

#[test]
fn what_cannot_run_says_why_and_exits_with_2() {
    let folder = Folder::new();
    folder.write("latin1.yaml", b"# caf\xe9");
    folder.write("broken.yaml", "a: 1\n b: [");
    let cases = [
        ("check latin1.yaml", "is not UTF-8"),
        ("check good.yaml --scheduler-version 2.0", "The versions are 1.5,"),
        ("diff - -", "Only one of the files"),
        ("diff good.yaml broken.yaml", "broken.yaml:2:"),
        ("set good.yaml root.bacth parent true", "Did you mean `root.batch`?"),
        ("set - root parent true --write", "needs a file"),
    ];
    for (line, reason) in cases {
        let run = folder.run(line);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(reason), "{line}: {}", run.err);
    }
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("check bad.yaml").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn a_file_cannot_steer_the_terminal() {
    let run = Folder::new().pipe(&GOOD.replace("batch", r#""\e[2J\nx""#), "check -");
    assert!(run.out.contains(r"\u{1b}[2J\nx") && !run.out.contains('\u{1b}'), "{}", run.out);
}

#[test]
fn yarn_files_are_judged_by_the_site_and_size_that_are_given() {
    let folder = Folder::new();
    folder.write("capacity.xml", SchedulerKind::Capacity.scheduler().sample());
    let limit = "<property><name>yarn.scheduler.maximum-allocation-mb</name><value>32768</value></property>";
    folder.write("site.xml", format!("<configuration>{limit}</configuration>"));
    folder.write("capacity.xml", folder.run("set capacity.xml root.default maximum-allocation-mb 16384").out);
    assert_eq!(["", " --site site.xml"].map(|site| folder.run(&format!("check capacity.xml{site}")).status), [1, 0]);

    let shares =
        folder.pipe("<allocations/>", "shares - --scheduler-version 3.3 --memory-mb 4096 --vcores 2 --format json");
    assert_eq!(shares.json()[0]["queues"]["root.default"]["guaranteed"], json!({"memory_mb": 4096, "vcores": 0}));
}

#[test]
fn a_config_map_is_checked_by_its_own_lines_and_edited_in_place() {
    let folder = Folder::new();
    let block: String = GOOD.lines().map(|line| format!("    {line}\n")).collect();
    let outer = format!("kind: Secret\n---\nkind: ConfigMap\ndata:\n  queues.yaml: |\n{block}  log.level: INFO # loud");
    folder.write("map.yaml", &outer);
    assert_eq!(folder.run("diff good.yaml map.yaml").status, 0);
    let set = folder.run("set map.yaml root.batch resources.max.memory 512Mi --write");
    assert!(set.err.starts_with("map.yaml:14:"), "{}", set.err);
    assert_eq!(fs::read_to_string(folder.0.path().join("map.yaml")).unwrap(), outer.replace("4Gi", "512Mi"));
    assert_eq!(folder.run("check map.yaml --format json").json()[0]["diagnostics"][0]["line"], 14);

    let overlay = folder.pipe("kind: ConfigMap\ndata: {}\n", "shares -");
    assert!(overlay.status == 2 && overlay.err.contains("partial overlay"), "{}", overlay.err);
}

#[test]
fn convert_asks_for_the_size_prints_the_result_and_reports_aside() {
    let folder = Folder::new();
    folder.write(
        "fair.xml",
        r#"<allocations><queue name="a"><maxAMShare>0.2</maxAMShare></queue><queue name="b"/></allocations>"#,
    );
    let unsized_run = folder.run("convert fair.xml --to yunikorn");
    assert_eq!((unsized_run.status, &*unsized_run.out), (2, ""));
    assert!(unsized_run.err.contains("--memory-mb"), "{}", unsized_run.err);

    let run = folder.run("convert fair.xml --to yunikorn --to-version 1.6 --memory-mb 8192 --vcores 8");
    assert!(run.status == 0 && run.out.contains("memory: 4Gi"), "{}", run.out);
    assert!(run.err.contains("root.a: dropped `maxAMShare`"), "{}", run.err);
    assert_eq!(folder.pipe(&run.out, "check - --scheduler-version 1.6").status, 0);
    assert_eq!(folder.run("convert fair.xml --to capacity --to-version 1.6").status, 2);
    assert_eq!(folder.run("convert good.yaml --to fair").status, 2);
}

#[test]
fn the_file_commands_read_the_unified_format() {
    let folder = Folder::new();
    let unified = folder.run("convert good.yaml --to unified").out;
    folder.write("back.yaml", folder.pipe(&unified, "convert - --to yunikorn").out);
    assert_eq!(folder.run("diff good.yaml back.yaml").status, 0);
    assert_eq!(folder.pipe(&unified, "diff good.yaml -").status, 0);

    let run = folder.pipe(&unified.replace("4Gi", "512Mi"), "check - --format json");
    let line = unified.lines().position(|line| line.contains("<min-resources>memory=1Gi, vcore=500m<")).unwrap() + 1;
    assert_eq!(
        (run.status, &run.json()[0]["scheduler"], &run.json()[0]["diagnostics"][0]["line"]),
        (1, &json!("yunikorn"), &json!(line))
    );
}
