//! Placements agree with those of the real schedulers.

use queuewright_schema::{Document, SchedulerKind, placement::Job};
use serde_json::{Value, json};

use crate::{corpus, support::version};

fn assert_agrees(kind: SchedulerKind) {
    let (mut disagreements, mut compared) = (Vec::new(), 0);
    for case in corpus::cases(&format!("{kind}-placements")) {
        let document = Document::parse(kind, case["text"].as_str().unwrap());
        let job: Job = serde_json::from_value(case["job"].clone()).unwrap();
        let by_version = match &case["placed"] {
            Value::Object(_) => case["placed"].clone(),
            placed => json!({"1.9": placed}),
        };
        for (release, placed) in by_version.as_object().unwrap() {
            let placement = document.kind().placer(document.model(), &version(release), &[]).place(&job);
            compared += 1;
            if placement.queue.as_deref() != placed.as_str() || (placed.is_null() && placement.rejection().is_none()) {
                let reason = case["reason"].get(release).unwrap_or(&case["reason"]);
                disagreements.push(format!("case {} on {release}: {placed} ({reason}), not {placement:?}", case["id"]));
            }
        }
    }
    eprintln!("{kind}: {compared} placements compared");
    corpus::assert_none(&disagreements);
}

#[test]
fn yunikorn() {
    assert_agrees(SchedulerKind::Yunikorn);
}

#[test]
fn capacity() {
    assert_agrees(SchedulerKind::Capacity);
}

#[test]
fn fair() {
    assert_agrees(SchedulerKind::Fair);
}
