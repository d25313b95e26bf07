//! The one way in which the console makes a client for calls to other servers.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use reqwest::{Certificate, Client, Url, redirect};

/// A client for `urls`. It always verifies certificates: against `ca_file` alone, or else against the system's.
/// It follows no redirect, which could take a request and its credentials anywhere.
pub fn client(urls: &[Url], ca_file: Option<&Path>) -> Result<Client> {
    let builder = Client::builder().redirect(redirect::Policy::none());
    let builder = builder.user_agent(concat!("queuewright/", env!("CARGO_PKG_VERSION")));
    let uses_tls = urls.iter().any(|url| url.scheme() == "https");
    let builder = match ca_file {
        Some(path) => {
            ensure!(uses_tls, "a `ca_file` is for an address that begins with https://");
            builder.tls_certs_only(certificates(path).with_context(|| format!("ca_file {}", path.display()))?)
        }
        None if uses_tls => builder,
        // Plain HTTP has to work on a host without certificates.
        None => builder.tls_certs_only([]),
    };
    Ok(builder.build()?)
}

fn certificates(path: &Path) -> Result<Vec<Certificate>> {
    let certificates = Certificate::from_pem_bundle(&fs::read(path)?)?;
    ensure!(!certificates.is_empty(), "it holds no certificate in PEM form");
    Ok(certificates)
}
