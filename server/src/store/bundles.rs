//! Documents, compressed and stored by hash. A bundle is the set of named documents in one revision.

use std::io::{self, Read};

use anyhow::Result;
use flate2::{
    Compression,
    read::{GzEncoder, MultiGzDecoder},
};
use queuewright_schema::{Bundle, Documents};

use super::{
    Connection,
    sql::{Blob, sql},
};
use crate::{compute, sha256};

const QUEUES: &str = "queues";

/// A bundle that is ready to be stored, so that no transaction waits for compression.
pub struct Packed {
    pub hash: String,
    documents: Vec<PackedDocument>,
}

struct PackedDocument {
    name: String,
    hash: String,
    gzipped: Blob,
}

impl Packed {
    pub fn of(bundle: &Bundle) -> Self {
        let pack = |(name, text): (&str, &str)| PackedDocument {
            name: name.to_owned(),
            hash: sha256(text),
            gzipped: Blob(gzip(text)),
        };
        let texts = [(QUEUES, bundle.queues.text())].into_iter().chain(bundle.documents.iter());
        let documents: Vec<_> = texts.map(pack).collect();
        let listing: String =
            documents.iter().map(|document| format!("{} {}\n", document.name, document.hash)).collect();
        Self { hash: sha256(&listing), documents }
    }
}

pub async fn save(db: &mut Connection, bundle: &Packed) -> Result<()> {
    for PackedDocument { name, hash, gzipped } in &bundle.documents {
        sql!("INSERT OR IGNORE INTO documents VALUES (?, ?)", hash, gzipped).run(db).await?;
        sql!("INSERT OR IGNORE INTO bundle_documents VALUES (?, ?, ?)", bundle.hash, name, hash).run(db).await?;
    }
    Ok(())
}

async fn text(db: &mut Connection, bundle: &str, name: &str) -> Result<String> {
    let Blob(bytes) = sql!(
        "SELECT gzipped FROM bundle_documents JOIN documents ON hash = document WHERE bundle = ? AND name = ?",
        bundle,
        name,
    )
    .one(db)
    .await?;
    Ok(compute(move || io::read_to_string(MultiGzDecoder::new(&bytes[..]))).await?)
}

pub async fn queues_text(db: &mut Connection, bundle: &str) -> Result<String> {
    text(db, bundle, QUEUES).await
}

/// All but the queues.
pub async fn documents(db: &mut Connection, bundle: &str) -> Result<Documents> {
    let names: Vec<String> =
        sql!("SELECT name FROM bundle_documents WHERE bundle = ? AND name != ?", bundle, QUEUES).all(db).await?;
    let mut documents = Documents::default();
    for name in names {
        documents = documents.with(&name, text(db, bundle, &name).await?);
    }
    Ok(documents)
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut bytes).expect("memory can be read");
    bytes
}
