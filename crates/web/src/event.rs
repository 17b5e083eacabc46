//! The lines that a run writes into the file of `--events`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How many labels a run names.
pub const MAX_LABELS: usize = 1000;

/// How much is kept of each text that a run prints.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// Ends a text that was longer.
pub const THE_REST: &str = "\n[The rest is left out. To see it, run the command in a terminal.]\n";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Progress(Sample),
    /// Those met since the last such event.
    Labels(Vec<String>),
    /// Absolute paths; those that were read have their stamps.
    Files {
        read: Vec<(PathBuf, String)>,
        written: Vec<PathBuf>,
    },
    /// An object, whose fields go to the page as they are. With `exhibitsFollow` it has the exit
    /// status, and the run prints no more.
    Result(Value),
    /// The evidence of such a result, step by step.
    Exhibits(Value),
}

#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub phase: String,
    pub states: u64,
    pub transitions: u64,
    pub unexplored: u64,
    pub labels: u64,
    /// In bytes.
    pub memory: u64,
}
