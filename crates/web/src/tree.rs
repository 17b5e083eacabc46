//! The listing of the folder, made anew while a page is open.
//!
//! Looking again works on every file system, network ones included, and needs no watch per folder.

use std::collections::VecDeque;
use std::fs::{self, DirEntry, Metadata};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::Utf8Bytes;
use karri::fence;
use serde::Serialize;
use tokio::sync::{Notify, watch};

use crate::Workbench;
use crate::folder::Folder;

const MAX_ENTRIES: usize = 20_000;
const PERIOD: Duration = Duration::from_secs(1);

/// A slow listing is made less often, to take no more than this share of a core.
const SHARE: u32 = 50;

#[derive(Default)]
pub struct Tree {
    /// The latest, as news. Empty before the first.
    news: watch::Sender<Utf8Bytes>,
    is_stale: Notify,
}

#[derive(Default, Serialize)]
#[serde(tag = "news", rename = "tree", rename_all = "camelCase")]
struct Listing {
    entries: Vec<Entry>,
    is_cut: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    path: String,
    is_folder: bool,
    size: u64,
    stamp: String,
}

impl Tree {
    pub fn refresh(&self) {
        self.is_stale.notify_one();
    }

    /// Its first value is of now.
    pub fn subscribe(&self) -> watch::Receiver<Utf8Bytes> {
        if self.news.receiver_count() == 0 {
            self.news.send_replace(Utf8Bytes::default());
        }
        self.refresh();
        let mut receiver = self.news.subscribe();
        if !receiver.borrow().is_empty() {
            receiver.mark_changed();
        }
        receiver
    }
}

pub async fn watch(workbench: Arc<Workbench>) {
    let Tree { news, is_stale } = &workbench.tree;
    loop {
        while news.receiver_count() == 0 {
            is_stale.notified().await;
        }
        let (started, shared) = (Instant::now(), workbench.clone());
        let listing = move || serde_json::to_string(&list(&shared.folder));
        if let Ok(Ok(text)) = tokio::task::spawn_blocking(listing).await {
            news.send_if_modified(|old| std::mem::replace(old, text.into()) != *old);
        }
        let pause = PERIOD.max(started.elapsed() * SHARE);
        let _ = tokio::time::timeout(pause, is_stale.notified()).await;
    }
}

/// Breadth-first, so that it is the deepest that are left out.
fn list(folder: &Folder) -> Listing {
    let (mut listing, mut pending) = (Listing::default(), VecDeque::from([folder.root.clone()]));
    while let Some(next) = pending.pop_front().filter(|_| !listing.is_cut) {
        for entry in fs::read_dir(next).into_iter().flatten().flatten() {
            let real = entry.path();
            let Some((metadata, path)) = shown(&entry, folder).zip(folder.name_of(&real)) else {
                continue;
            };
            if listing.entries.len() == MAX_ENTRIES {
                listing.is_cut = true;
                break;
            }
            let (is_folder, mut size, mut stamp) = (metadata.is_dir(), 0, String::new());
            if is_folder {
                pending.push_back(real);
            } else {
                (size, stamp) = (metadata.len(), fence::stamp(&metadata));
            }
            listing.entries.push(Entry { path, is_folder, size, stamp });
        }
    }
    listing.entries.sort_by(|left, right| left.path.split('/').cmp(right.path.split('/')));
    listing
}

/// A link counts only if it leads to a file inside.
fn shown(entry: &DirEntry, folder: &Folder) -> Option<Metadata> {
    let name = entry.file_name();
    if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
        return None;
    }
    let metadata = entry.metadata().ok()?;
    if metadata.is_symlink() {
        return fs::metadata(folder.resolve(entry.path()).ok()?).ok().filter(Metadata::is_file);
    }
    (metadata.is_file() || metadata.is_dir()).then_some(metadata)
}
