//! Calls to the server's API, and the one place where failures become sentences.

use gloo_net::http::{Method, RequestBuilder};
use queuewright_schema::{
    Document, SchedulerKind,
    wire::{CSRF_HEADER, Config, Problem, ProblemCode, RevisionId},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use crate::session;

#[derive(Clone, Debug, PartialEq)]
pub struct ApiError {
    pub message: String,
    /// Absent if the server was not reached.
    pub problem: Option<Box<Problem>>,
}

impl ApiError {
    pub fn is(&self, code: ProblemCode) -> bool {
        self.problem.as_ref().is_some_and(|problem| problem.code == code)
    }

    fn other(message: impl Into<String>) -> Self {
        Self { message: message.into(), problem: None }
    }
}

#[wasm_bindgen]
extern "C" {
    /// The bytes of a good answer that `assets/start.js` asked for while this program was loading, once.
    #[wasm_bindgen(js_name = earlyAnswer)]
    async fn early_answer(url: &str) -> JsValue;
}

pub type ApiResult<T> = Result<T, ApiError>;

pub fn url(path: &str) -> String {
    crate::links::page(&format!("/api/v1{path}"))
}

/// The path of something that belongs to a cluster.
pub fn of_cluster(cluster: &str, rest: &str) -> String {
    format!("/clusters/{}{rest}", crate::links::encode(cluster))
}

/// Of a revision, or of the live one, with the tree that spares parsing its text.
pub fn queues_path(cluster: &str, revision: Option<RevisionId>) -> String {
    let rest = revision.map_or_else(|| "/config".to_owned(), |revision| format!("/revisions/{revision}"));
    of_cluster(cluster, &format!("{rest}?tree=true"))
}

/// The live revision and its queues.
pub async fn live_queues(cluster: &str, kind: SchedulerKind) -> ApiResult<(RevisionId, Document)> {
    let Config { revision, text, tree } = get(&queues_path(cluster, None)).await?;
    Ok((revision, Document::outlined(kind, text, tree)))
}

pub async fn get<T: DeserializeOwned>(path: &str) -> ApiResult<T> {
    match early_answer(&url(path)).await.dyn_into::<js_sys::Uint8Array>() {
        Ok(body) => decode(&body.to_vec()),
        Err(_) => decode(&send(Method::GET, path, None).await?),
    }
}

pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> ApiResult<T> {
    decode(&send(Method::POST, path, encode(body)).await?)
}

pub async fn put<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> ApiResult<T> {
    decode(&send(Method::PUT, path, encode(body)).await?)
}

pub async fn patch<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> ApiResult<T> {
    decode(&send(Method::PATCH, path, encode(body)).await?)
}

pub async fn delete(path: &str) -> ApiResult<()> {
    send(Method::DELETE, path, None).await.map(drop)
}

fn encode(body: &impl Serialize) -> Option<String> {
    serde_json::to_string(body).ok()
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> ApiResult<T> {
    serde_json::from_slice(if body.is_empty() { b"null" } else { body })
        .map_err(|error| ApiError::other(format!("The server's answer could not be read ({error}). Reload the page.")))
}

async fn send(method: Method, path: &str, body: Option<String>) -> ApiResult<Vec<u8>> {
    let unreachable = |_| ApiError::other("The server cannot be reached. Check your connection and try again.");
    let request = RequestBuilder::new(&url(path)).method(method).header(CSRF_HEADER, "1");
    let request = match body {
        Some(body) => request.header("content-type", "application/json").body(body),
        None => request.build(),
    };
    let response = request.map_err(unreachable)?.send().await.map_err(unreachable)?;
    let body = response.binary().await.map_err(unreachable)?;
    if response.ok() {
        return Ok(body);
    }
    let Ok(problem) = serde_json::from_slice::<Problem>(&body) else {
        return Err(ApiError::other(format!("The server answered with status {}.", response.status())));
    };
    if problem.code == ProblemCode::Unauthenticated {
        session::expire();
    }
    Err(ApiError { message: problem.detail.clone(), problem: Some(Box::new(problem)) })
}
