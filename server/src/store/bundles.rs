//! Documents, compressed and stored by hash. A bundle is the set of named documents in one revision.

use std::io::{self, Read};

use anyhow::Result;
use flate2::{
    Compression,
    read::{GzEncoder, MultiGzDecoder},
};

use super::{
    Connection,
    sql::{Blob, sql},
};
use crate::{compute, sha256};

const QUEUES: &str = "queues";

/// A bundle that is ready to be stored, so that no transaction waits for compression.
pub struct Bundle {
    pub hash: String,
    document_hash: String,
    gzipped: Blob,
}

impl Bundle {
    pub fn of_queues(text: &str) -> Self {
        let document_hash = sha256(text);
        Self { hash: sha256(&format!("{QUEUES} {document_hash}\n")), document_hash, gzipped: Blob(gzip(text)) }
    }
}

pub async fn save(db: &mut Connection, bundle: &Bundle) -> Result<()> {
    sql!("INSERT OR IGNORE INTO documents VALUES (?, ?)", bundle.document_hash, bundle.gzipped).run(db).await?;
    sql!("INSERT OR IGNORE INTO bundle_documents VALUES (?, ?, ?)", bundle.hash, QUEUES, bundle.document_hash)
        .run(db)
        .await?;
    Ok(())
}

pub async fn queues_text(db: &mut Connection, bundle: &str) -> Result<String> {
    let Blob(bytes) = sql!(
        "SELECT gzipped FROM bundle_documents JOIN documents ON hash = document WHERE bundle = ? AND name = ?",
        bundle,
        QUEUES,
    )
    .one(db)
    .await?;
    Ok(compute(move || io::read_to_string(MultiGzDecoder::new(&bytes[..]))).await?)
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut bytes).expect("memory can be read");
    bytes
}
