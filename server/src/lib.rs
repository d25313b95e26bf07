//! Queuewright's server and command line.
//!
//! Handlers ([`api`]) record what people want, through [`workflow`] and [`accounts`]. [`tasks`] then act on it
//! through a [`connector`], and are safe to run twice. They meet only in the [`store`].

pub mod accounts;
pub mod api;
mod assets;
pub mod cli;
pub mod config;
pub mod connector;
pub mod console;
mod doctor;
pub mod error;
mod first_run;
pub mod health;
mod http;
mod nodes;
pub mod store;
pub mod tasks;
pub mod webhooks;
pub mod workflow;

use sha2::{Digest, Sha256};

/// Runs work that takes a while without holding up other requests.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down.
        Err(_) => std::future::pending().await,
    }
}

/// In hexadecimal.
fn sha256(text: &str) -> String {
    hex(&Sha256::digest(text))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// An enum's variant as the API spells it.
fn word(variant: &impl serde::Serialize) -> String {
    queuewright_schema::value::to_text(&serde_json::json!(variant))
}

/// The first few of many items, and how many more there are.
fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 5;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join("; ");
    if more == 0 { shown } else { format!("{shown}; and {more} more") }
}
