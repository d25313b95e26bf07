//! What follows from where people reach the console: its path prefix, its cookies, and the headers of every answer.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Uri, header},
    middleware::Next,
    response::Response,
};
use axum_extra::extract::CookieJar;
use jiff::SignedDuration;
use reqwest::Url;

use super::App;
use crate::console::Console;

pub const SESSION_COOKIE: &str = "queuewright_session";

const SAFEGUARDS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Site {
    /// Empty, or a path without a slash at its end.
    pub prefix: String,
    tls: bool,
}

impl Site {
    pub fn of(console: &Console) -> Self {
        let url = console.public_url().and_then(|url| Url::parse(&url).ok());
        Self {
            prefix: url.as_ref().map_or("", |url| url.path().trim_end_matches('/')).to_owned(),
            tls: url.is_some_and(|url| url.scheme() == "https"),
        }
    }

    /// Browsers let only a secure page set a name like these, and the first only the host itself.
    fn cookie_name(&self, name: &str) -> String {
        match (self.tls, self.prefix.is_empty()) {
            (true, true) => format!("__Host-{name}"),
            (true, false) => format!("__Secure-{name}"),
            (false, _) => name.to_owned(),
        }
    }

    pub fn cookie(&self, request: &HeaderMap, name: &str) -> Option<String> {
        CookieJar::from_headers(request).get(&self.cookie_name(name)).map(|cookie| cookie.value().to_owned())
    }

    /// A lifetime of zero removes the cookie.
    pub fn set_cookie(
        &self,
        request: &HeaderMap,
        name: &str,
        value: &str,
        lifetime: SignedDuration,
    ) -> (HeaderName, String) {
        let from_tls = request.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
        let secure = if self.tls || from_tls { "; Secure" } else { "" };
        let path = if self.prefix.is_empty() { "/" } else { &self.prefix };
        let (name, seconds) = (self.cookie_name(name), lifetime.as_secs());
        (header::SET_COOKIE, format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"))
    }

    fn without_prefix(&self, uri: &Uri) -> Option<Uri> {
        let rest = uri.path_and_query()?.as_str().strip_prefix(&self.prefix)?;
        match rest.chars().next() {
            Some('/') => rest.parse().ok(),
            Some('?') | None => format!("/{rest}").parse().ok(),
            Some(_) => None,
        }
    }
}

/// Runs before routing. A proxy may pass the prefix on or take it off, and probes and scrapers need not know it.
pub async fn enter(State(console): App, mut request: Request, next: Next) -> Response {
    let site = Site::of(&console);
    if let Some(uri) = site.without_prefix(request.uri()) {
        *request.uri_mut() = uri;
    }
    let mut response = next.run(request).await;
    let strict_transport = site.tls.then_some(("strict-transport-security", "max-age=31536000"));
    for (name, value) in SAFEGUARDS.into_iter().chain(strict_transport) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
