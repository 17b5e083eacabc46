//! The page's own files, which are in the program.

use std::borrow::Cow;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use karri::Diagnostic;

use crate::Shared;

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/page"]
struct Bundle;

const FRONT: &str = "index.html";

/// A debug build takes them from the folder `KARRI_PAGE`, if that is set.
fn find(name: &str) -> Option<Cow<'static, [u8]>> {
    match std::env::var_os("KARRI_PAGE").filter(|_| cfg!(debug_assertions)) {
        Some(_) if name.contains(['/', '\\']) => None,
        Some(folder) => std::fs::read(std::path::Path::new(&folder).join(name)).ok().map(Cow::from),
        None => Bundle::get(name).map(|file| file.data),
    }
}

/// Fails if there is no page.
pub fn check() -> Result<(), Diagnostic> {
    find(FRONT).map(drop).ok_or_else(|| match option_env!("KARRI_WHY_NO_PAGE") {
        Some(cause) => Diagnostic::error(format!("karri was built without its web page: {cause}"))
            .help("build it again where `curl` can reach the npm registry"),
        None => Diagnostic::error(format!("there is no `{FRONT}` in the folder of `KARRI_PAGE`")),
    })
}

/// Its script and style sheet get the token, and pass it on to what they load.
pub async fn front(State(workbench): Shared) -> Result<Html<String>, StatusCode> {
    let bytes = find(FRONT).ok_or(StatusCode::NOT_FOUND)?;
    let own = format!("=\"{}/main.", workbench.gate.prefix());
    Ok(Html(String::from_utf8_lossy(&bytes).replace("=\"main.", &own)))
}

pub async fn asset(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], find(&name).ok_or(StatusCode::NOT_FOUND)?))
}
