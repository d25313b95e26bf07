//! Calls to the server's API, and the one place where failures become sentences.

use gloo_net::http::{Method, RequestBuilder};
use queuewright_schema::wire::{CSRF_HEADER, Problem, ProblemCode};
use serde::{Serialize, de::DeserializeOwned};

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

pub type ApiResult<T> = Result<T, ApiError>;

pub fn url(path: &str) -> String {
    crate::links::page(&format!("/api/v1{path}"))
}

/// The path of something that belongs to a cluster.
pub fn of_cluster(cluster: &str, rest: &str) -> String {
    format!("/clusters/{}{rest}", crate::links::encode(cluster))
}

pub async fn get<T: DeserializeOwned>(path: &str) -> ApiResult<T> {
    decode(&send(Method::GET, path, None).await?)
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

fn decode<T: DeserializeOwned>(body: &str) -> ApiResult<T> {
    serde_json::from_str(if body.is_empty() { "null" } else { body })
        .map_err(|error| ApiError::other(format!("The server's answer could not be read ({error}). Reload the page.")))
}

async fn send(method: Method, path: &str, body: Option<String>) -> ApiResult<String> {
    let unreachable = |_| ApiError::other("The server cannot be reached. Check your connection and try again.");
    let request = RequestBuilder::new(&url(path)).method(method).header(CSRF_HEADER, "1");
    let request = match body {
        Some(body) => request.header("content-type", "application/json").body(body),
        None => request.build(),
    };
    let response = request.map_err(unreachable)?.send().await.map_err(unreachable)?;
    let body = response.text().await.map_err(unreachable)?;
    if response.ok() {
        return Ok(body);
    }
    let Ok(problem) = serde_json::from_str::<Problem>(&body) else {
        return Err(ApiError::other(format!("The server answered with status {}.", response.status())));
    };
    if problem.code == ProblemCode::Unauthenticated {
        session::expire();
    }
    Err(ApiError { message: problem.detail.clone(), problem: Some(Box::new(problem)) })
}
