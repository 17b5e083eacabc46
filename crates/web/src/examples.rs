//! The examples to start from, which are in the program.

use std::borrow::Cow;

use axum::Json;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::refusal::{Answer, Cause, Refusal};
use crate::{Shared, files};

#[derive(rust_embed::Embed)]
#[folder = "../../examples"]
struct Files;

/// Each main file, with those that it needs or that go with it. The simplest come first.
const EXAMPLES: [&[&str]; 18] = [
    &["bank.lnt", "bank-exclusion.mcl", "bank-stuck.seq", "bank-doomed.xtl"],
    &[
        "abp.lnt",
        "abp_service.lnt",
        "abp-order.mcl",
        "abp-delivery.mcl",
        "abp-fair-delivery.mcl",
        "census.xtl",
    ],
    &["stop_and_wait.lnt", "abp_service.lnt", "stop-and-wait.ren", "service.hid"],
    &["lift.lnt", "floors.lnt", "lift-service.mcl", "lift-calls.xtl"],
    &["fork_join.lnt"],
    &["connection.lnt"],
    &["key_value_store.lnt"],
    &["sliding_window.lnt"],
    &["telephones.lnt"],
    &["relay.exp", "queue.exp", "abp.lnt"],
    &["abp.svl", "abp.lnt", "abp_service.lnt"],
    &["bank.lotos", "bank-exclusion.mcl", "bank-stuck.seq", "bank-doomed.xtl"],
    &["abp.lotos", "abp-service.lotos", "abp-order.mcl", "abp-delivery.mcl"],
    &["stop-and-wait.lotos", "abp-service.lotos", "stop-and-wait.ren", "service.hid"],
    &["fork-join.lotos", "fork-join.ren"],
    &["connection.lotos"],
    &["key-value-store.lotos"],
    &["sliding-window.lotos"],
];

#[derive(Serialize)]
pub struct Example {
    name: &'static str,
    description: String,
    files: &'static [&'static str],
}

#[derive(Deserialize)]
pub struct Choice {
    name: String,
}

fn bytes(name: &str) -> Cow<'static, [u8]> {
    Files::get(name).expect("the table names only examples").data
}

/// The first sentence of its opening comment.
fn description(name: &str) -> String {
    let text = String::from_utf8_lossy(&bytes(name)).into_owned();
    let mut words = Vec::new();
    for word in text.split_whitespace().filter(|word| !matches!(*word, "(*" | "--")) {
        words.push(word);
        if word.ends_with('.') {
            break;
        }
    }
    words.join(" ")
}

pub async fn list() -> Json<Vec<Example>> {
    let example = |files: &'static [&str]| Example {
        name: files[0],
        description: description(files[0]),
        files,
    };
    Json(EXAMPLES.map(example).into())
}

/// Gives the path of its main file.
pub async fn copy(shared: Shared, Json(Choice { name }): Json<Choice>) -> Answer<String> {
    let files = EXAMPLES.into_iter().find(|files| files[0] == name);
    let files = files.ok_or(Cause::Missing.refusal(format!("there is no example `{name}`")))?;
    files::change(shared, move |folder| copy_into(folder, files)).await
}

/// If a name is taken by another text, all go into a new folder, so that they still fit together.
fn copy_into(folder: &Folder, files: &[&str]) -> Result<String, Refusal> {
    let is_there = |name: &str| folder.read_bytes(name).is_ok_and(|old| old.0 == *bytes(name));
    let mut place = String::new();
    if files.iter().any(|name| folder.has(name) && !is_there(name)) {
        let stem = files[0].split('.').next().unwrap_or_default();
        let mut names = [stem.into()].into_iter().chain((2..).map(|rank| format!("{stem}-{rank}")));
        place = names.find(|name| !folder.has(name)).unwrap_or_default() + "/";
    }
    for name in files.iter().filter(|name| !place.is_empty() || !is_there(name)) {
        folder.create(&format!("{place}{name}"), &bytes(name))?;
    }
    Ok(place + files[0])
}
