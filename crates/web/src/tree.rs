//! The listing of the folder, made anew while a page is open.
//!
//! Looking again works on every file system, network ones included, and needs no watch per folder.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::ws::Utf8Bytes;
use tokio::sync::{Notify, watch};

use crate::listing::Listing;
use crate::{Workbench, lock};

const PERIOD: Duration = Duration::from_secs(1);

/// A slow listing is made less often, to take no more than this share of a core.
const SHARE: u32 = 50;

#[derive(Default)]
pub struct Tree {
    /// The latest, as news. Empty before the first.
    news: watch::Sender<Utf8Bytes>,
    is_stale: Notify,
    /// The files that runs have read or sought. Their results last only as long as those stay.
    inputs: Mutex<BTreeSet<String>>,
}

impl Tree {
    pub fn follow(&self, input: &str) {
        lock(&self.inputs).insert(input.into());
    }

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
    let Tree { news, is_stale, inputs } = &workbench.tree;
    loop {
        while news.receiver_count() == 0 {
            is_stale.notified().await;
        }
        let (started, shared) = (Instant::now(), workbench.clone());
        let inputs = lock(inputs).clone();
        let listing = move || serde_json::to_string(&Listing::of(&shared.folder, inputs));
        if let Ok(Ok(text)) = tokio::task::spawn_blocking(listing).await {
            news.send_if_modified(|old| std::mem::replace(old, text.into()) != *old);
        }
        let pause = PERIOD.max(started.elapsed() * SHARE);
        let _ = tokio::time::timeout(pause, is_stale.notified()).await;
    }
}
