//! A database of each format still opens whole. `formats/add.sh` adds the present one.

use std::{fs, io, path::Path};

use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// An answer may have gained members since.
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), _) => {
            then.iter().for_each(|(key, then)| assert_kept(then, &now[key], &format!("{place}.{key}")))
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(then, now, place));
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

#[tokio::test]
async fn all_that_an_earlier_version_stored_is_still_there() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/server/formats");
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let formats: Vec<_> = files.filter(|path| path.extension().is_some_and(|kind| kind == "json")).collect();
    assert!(!formats.is_empty());
    for format in formats {
        let dir = TempDir::new().unwrap();
        let mut stored = GzDecoder::new(fs::File::open(format.with_extension("db.gz")).unwrap());
        io::copy(&mut stored, &mut fs::File::create(dir.path().join("queuewright.db")).unwrap()).unwrap();
        let console =
            Fixture::within(dir, &FILE_CLUSTER.replace("queues.yaml", "/tmp/queuewright-format/queues.yaml")).await;
        let cookie = console.send(&[], "POST /session", json!({"name": "admin", "password": PASSWORD})).await.cookie();

        let answers: Value = serde_json::from_slice(&fs::read(&format).unwrap()).unwrap();
        for (path, then) in answers.as_object().unwrap() {
            let mut now = console.send(&[("cookie", &cookie)], &format!("GET {path}"), Value::Null).await.expect(200);
            // The traces of signing in just now.
            match path.as_str() {
                "/audit" => drop(now["items"].as_array_mut().unwrap().remove(0)),
                "/users" => now["items"][0]["last_sign_in"] = Value::Null,
                _ => {}
            }
            assert_kept(then, &now, &format!("{}: {path}", format.display()));
        }
    }
}
