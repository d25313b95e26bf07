//! Serves the embedded front end.

use std::{io::Read, sync::Arc};

use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};

use crate::{api::Site, console::Console};

struct Asset {
    name: &'static str,
    gzip: &'static [u8],
    /// Empty in debug builds, where making it would take too long.
    brotli: &'static [u8],
}

// Defines `BUILD`, a hash of all assets, and `ASSETS`.
include!(concat!(env!("OUT_DIR"), "/assets.rs"));

const PAGE: &str = include_str!("../../frontend/index.html");

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    connect-src 'self'; img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Every path that is no asset gets the page, whose own router takes it from there.
pub fn router() -> Router<Arc<Console>> {
    Router::new().route("/assets/{build}/{name}", get(asset)).fallback(get(page))
}

async fn page(State(console): State<Arc<Console>>) -> impl IntoResponse {
    let prefix = Site::of(&console).prefix;
    let headers = [(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY), (header::CACHE_CONTROL, "no-cache")];
    (headers, Html(PAGE.replace("{assets}", &format!("{prefix}/assets/{BUILD}")).replace("{prefix}", &prefix)))
}

async fn asset(Path((build, name)): Path<(String, String)>, request: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name && build == BUILD) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, content_type(asset.name)),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    for (encoding, bytes) in [("br", asset.brotli), ("gzip", asset.gzip)] {
        if accepted.contains(encoding) && !bytes.is_empty() {
            return (headers, [(header::CONTENT_ENCODING, encoding)], bytes).into_response();
        }
    }
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(asset.gzip).read_to_end(&mut plain).expect("the build script wrote valid gzip");
    (headers, plain).into_response()
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("wasm") => "application/wasm",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    }
}
