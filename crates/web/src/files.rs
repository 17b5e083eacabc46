//! The page's requests on files. They run beside the server's thread, as a disk may be slow.

use std::io::{self, Read};
use std::path::Path;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use tokio::task::spawn_blocking;

use crate::Shared;
use crate::folder::{Folder, Saved, Text};
use crate::refusal::{Answer, Cause, Refusal};

/// The largest file that the editor takes.
pub const MAX_EDITED_BYTES: usize = 8 << 20;

/// The layout of the largest graph that is drawn takes more.
const MAX_LAYOUT_BYTES: usize = 32 << 20;

const CHUNK_BYTES: u64 = 1 << 20;

/// The most that the page may read or save as this file.
pub fn most_bytes(path: &str) -> u64 {
    (if path.ends_with(".layout") { MAX_LAYOUT_BYTES } else { MAX_EDITED_BYTES }) as u64
}

#[derive(Deserialize)]
pub struct Named {
    path: String,
}

#[derive(Deserialize)]
pub struct New {
    path: String,
    text: String,
}

#[derive(Deserialize)]
pub struct Edited {
    path: String,
    text: String,
    version: String,
}

#[derive(Deserialize)]
pub struct Renamed {
    from: String,
    to: String,
}

async fn look<T: Send + 'static>(
    State(workbench): Shared,
    work: impl FnOnce(&Folder) -> Result<T, Refusal> + Send + 'static,
) -> Answer<T> {
    let done = spawn_blocking(move || work(&workbench.folder)).await;
    done.map_err(|error| Cause::Other.refusal(error.to_string()))?.map(Json)
}

pub async fn change<T: Send + 'static>(
    shared: Shared,
    work: impl FnOnce(&Folder) -> Result<T, Refusal> + Send + 'static,
) -> Answer<T> {
    let answer = look(shared.clone(), work).await;
    shared.tree.refresh();
    answer
}

pub async fn read(shared: Shared, Query(file): Query<Named>) -> Answer<Text> {
    look(shared, move |folder| folder.read(&file.path)).await
}

pub async fn save(shared: Shared, Json(file): Json<Edited>) -> Answer<Saved> {
    change(shared, move |folder| folder.save(&file.path, &file.text, &file.version)).await
}

pub async fn create(shared: Shared, Json(file): Json<New>) -> Answer<Saved> {
    change(shared, move |folder| folder.create(&file.path, file.text.as_bytes())).await
}

pub async fn create_folder(shared: Shared, Json(named): Json<Named>) -> Answer<()> {
    change(shared, move |folder| folder.create_folder(&named.path)).await
}

pub async fn rename(shared: Shared, Json(Renamed { from, to }): Json<Renamed>) -> Answer<()> {
    change(shared, move |folder| folder.rename(&from, &to)).await
}

pub async fn delete(shared: Shared, Json(named): Json<Named>) -> Answer<()> {
    change(shared, move |folder| folder.delete(&named.path)).await
}

/// The browser may only save it: a user's page or picture could hold a script.
pub async fn download(
    shared: Shared,
    Query(Named { path }): Query<Named>,
) -> Result<impl IntoResponse, Refusal> {
    let name = Path::new(&path).file_name().unwrap_or_default().as_encoded_bytes();
    let name: String = name.iter().map(|byte| format!("%{byte:02X}")).collect();
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox".into()),
    ];
    let Json(file) = look(shared, move |folder| folder.open_file(&path)).await?;
    let chunks = futures_util::stream::try_unfold(file, async |file| {
        let next = move || {
            let mut chunk = Vec::new();
            let length = (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            io::Result::Ok((length > 0).then_some((chunk, file)))
        };
        spawn_blocking(next).await?
    });
    Ok((headers, Body::from_stream(chunks)))
}
