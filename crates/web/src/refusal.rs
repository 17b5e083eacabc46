//! Why a request was not carried out, for the page's code and for its user.

use std::io;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Changed,
    Exists,
    Missing,
    Binary,
    TooLarge,
    Outside,
    Other,
}

#[derive(Debug, Serialize)]
pub struct Refusal {
    pub cause: Cause,
    pub message: String,
}

/// Ends the page's name for a file whose own it cannot hold, so that it offers no operation on it.
pub const NOT_UTF_8: &str = " (name not in UTF-8)";

pub type Answer<T> = Result<Json<T>, Refusal>;

impl Cause {
    pub fn refusal(self, message: impl Into<String>) -> Refusal {
        Refusal { cause: self, message: message.into() }
    }
}

/// For `map_err`, as in `cannot("read", path)`.
pub fn cannot(verb: &str, path: &str) -> impl Fn(io::Error) -> Refusal {
    move |error| {
        let (cause, reason) = match error.kind() {
            io::ErrorKind::NotFound if path.ends_with(NOT_UTF_8) => (
                Cause::Other,
                "the workbench cannot use such a name; rename it in a terminal".into(),
            ),
            io::ErrorKind::NotFound => (Cause::Missing, "it does not exist".into()),
            io::ErrorKind::AlreadyExists => (Cause::Exists, "the name is taken".into()),
            io::ErrorKind::DirectoryNotEmpty => (Cause::Other, "the folder is not empty".into()),
            _ => (Cause::Other, error.to_string()),
        };
        cause.refusal(format!("cannot {verb} `{path}`: {reason}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.cause {
            Cause::Changed | Cause::Exists => StatusCode::CONFLICT,
            Cause::Missing => StatusCode::NOT_FOUND,
            Cause::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Cause::Outside => StatusCode::FORBIDDEN,
            Cause::Binary | Cause::Other => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Json(self)).into_response()
    }
}
