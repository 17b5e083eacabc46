//! The runs so far, each as the news that tell of it. Every page gets the same.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::ws::Utf8Bytes;
use serde_json::Value;
use tokio::sync::{Notify, broadcast};

use crate::lock;

/// Past either, the oldest runs that have ended are forgotten.
const MAX_RUNS: usize = 100;
const MAX_BYTES: usize = 128 << 20;

/// At this many, every other sample of a run's progress is dropped.
const MAX_SAMPLES: usize = 1000;

/// How far a page may fall behind.
const MAX_BACKLOG: usize = 4096;

pub struct History {
    runs: Mutex<Runs>,
    news: broadcast::Sender<Utf8Bytes>,
}

#[derive(Default)]
struct Runs {
    by_id: BTreeMap<u64, Record>,
    last_id: u64,
}

#[derive(Default)]
struct Record {
    /// All but the progress. The first is `started`.
    news: Vec<Utf8Bytes>,
    progress: Vec<Utf8Bytes>,
    is_listed: bool,
    has_ended: bool,
    cancellation: Arc<Notify>,
}

impl Default for History {
    fn default() -> Self {
        History { runs: Mutex::default(), news: broadcast::Sender::new(MAX_BACKLOG) }
    }
}

fn news(id: u64, kind: &str, mut fields: Value) -> Utf8Bytes {
    (fields["news"], fields["id"]) = (kind.into(), id.into());
    fields.to_string().into()
}

impl History {
    /// The past, and what follows it.
    pub fn subscribe(&self) -> (Vec<Utf8Bytes>, broadcast::Receiver<Utf8Bytes>) {
        let runs = lock(&self.runs);
        let past = runs.by_id.values().flat_map(|Record { news, progress, .. }| {
            news.iter().take(1).chain(progress).chain(news.iter().skip(1)).cloned()
        });
        (past.collect(), self.news.subscribe())
    }

    /// Gives the run's number, and what tells it to stop.
    pub fn begin(&self, fields: Value, is_listed: bool) -> (u64, Arc<Notify>) {
        let mut runs = lock(&self.runs);
        runs.last_id += 1;
        let (id, cancellation) = (runs.last_id, Arc::<Notify>::default());
        let record = Record { is_listed, cancellation: cancellation.clone(), ..Record::default() };
        runs.by_id.insert(id, record);
        drop(runs);
        self.tell(id, "started", fields);
        (id, cancellation)
    }

    /// `fields` is an object.
    pub fn tell(&self, id: u64, kind: &str, fields: Value) {
        let news = news(id, kind, fields);
        let mut runs = lock(&self.runs);
        let Some(record) = runs.by_id.get_mut(&id) else { return };
        if record.progress.len() >= MAX_SAMPLES {
            record.progress = record.progress.iter().step_by(2).cloned().collect();
        }
        if kind == "progress" { &mut record.progress } else { &mut record.news }.push(news.clone());
        record.has_ended |= kind == "result";
        let _ = self.news.send(news);
        if record.has_ended {
            self.trim(&mut runs, id);
        }
    }

    pub fn cancel(&self, id: u64) {
        lock(&self.runs).by_id.get(&id).inspect(|record| record.cancellation.notify_one());
    }

    /// Gives how many have yet to end.
    pub fn cancel_all(&self) -> usize {
        let runs = lock(&self.runs);
        let running = runs.by_id.values().filter(|record| !record.has_ended);
        running.inspect(|record| record.cancellation.notify_one()).count()
    }

    pub fn forget(&self, id: u64) {
        self.remove(&mut lock(&self.runs), id);
    }

    fn remove(&self, runs: &mut Runs, id: u64) {
        if let Some(record) = runs.by_id.remove(&id) {
            record.cancellation.notify_one();
            let _ = self.news.send(news(id, "forgotten", Value::Null));
        }
    }

    fn trim(&self, runs: &mut Runs, latest: u64) {
        let (mut count, mut bytes, mut excess) = (0, 0, Vec::new());
        for (&id, record) in runs.by_id.iter().rev().filter(|(_, record)| record.is_listed) {
            count += 1;
            bytes += record.news.iter().map(|news| news.len()).sum::<usize>();
            if (count > MAX_RUNS || bytes > MAX_BYTES) && record.has_ended && id != latest {
                excess.push(id);
            }
        }
        excess.into_iter().for_each(|id| self.remove(runs, id));
    }
}
