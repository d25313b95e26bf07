//! Makes every error response, as `application/problem+json`.

use axum::{
    extract::rejection::{JsonRejection, PathRejection, QueryRejection},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use queuewright_schema::wire::{Problem, ProblemCode};

use crate::error::Error;

pub const CONTENT_TYPE: &str = "application/problem+json";

fn status(code: ProblemCode) -> StatusCode {
    match code {
        ProblemCode::BadRequest => StatusCode::BAD_REQUEST,
        ProblemCode::Unauthenticated => StatusCode::UNAUTHORIZED,
        ProblemCode::Forbidden => StatusCode::FORBIDDEN,
        ProblemCode::NotFound => StatusCode::NOT_FOUND,
        ProblemCode::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ProblemCode::Conflict => StatusCode::CONFLICT,
        ProblemCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ProblemCode::InvalidValue | ProblemCode::InvalidConfiguration | ProblemCode::DangersNotAccepted => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        ProblemCode::TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
        ProblemCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        ProblemCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (code, detail, diagnostics) = match self {
            Self::Refused { code, detail, diagnostics } => (code, detail, diagnostics),
            Self::Internal(error) => {
                tracing::error!("{error:#}");
                let (code, detail) = match crate::store::disk_is_full(&error) {
                    true => (
                        ProblemCode::Unavailable,
                        "The console's disk is full, so this was not saved. Try again once it has room.",
                    ),
                    false => (ProblemCode::Internal, "Something went wrong in the console. Its log has the cause."),
                };
                (code, detail.to_owned(), Vec::new())
            }
        };
        let status = status(code);
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        let problem = Problem { status: status.as_u16(), title, code, detail, diagnostics };
        let mut response = (status, [(header::CONTENT_TYPE, CONTENT_TYPE)], axum::Json(problem)).into_response();
        if code == ProblemCode::Unauthenticated {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<JsonRejection> for Error {
    fn from(rejection: JsonRejection) -> Self {
        let code = match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => ProblemCode::TooLarge,
            StatusCode::UNPROCESSABLE_ENTITY => ProblemCode::InvalidValue,
            _ => ProblemCode::BadRequest,
        };
        Self::new(code, rejection.body_text())
    }
}

impl From<QueryRejection> for Error {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(ProblemCode::BadRequest, rejection.body_text())
    }
}

impl From<PathRejection> for Error {
    fn from(rejection: PathRejection) -> Self {
        Self::not_found(rejection.body_text())
    }
}
