//! What real schedulers answered, kept beside the repository in `../shared/corpus`.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use flate2::read::GzDecoder;
use serde_json::Value;

/// A file or folder of the corpus. None, with a note, where the corpus is absent.
pub fn path(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus").join(name);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

/// The cases of `NAME.jsonl.gz`, or none where the corpus is absent.
pub fn cases(name: &str) -> Vec<Value> {
    let Some(path) = path(&format!("{name}.jsonl.gz")) else { return Vec::new() };
    let lines = BufReader::new(GzDecoder::new(File::open(path).unwrap())).lines();
    lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

/// Fails with a count and the first few disagreements.
#[track_caller]
pub fn assert_none(disagreements: &[String]) {
    let first = &disagreements[..disagreements.len().min(8)];
    assert!(disagreements.is_empty(), "{} disagreements. The first:\n\n{}", disagreements.len(), first.join("\n\n"));
}
