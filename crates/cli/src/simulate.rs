//! The options of `simulate`, and which of its three modes runs.

use std::hash::{BuildHasher, RandomState};

use clap::Args;
use karri::Report;

use crate::options::Subject;
use crate::random::Random;
use crate::replay::Replay;
use crate::run::Job;
use crate::terminal::Terminal;
use crate::view::View;

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub subject: Subject,
    /// Make the same random choices as the run that printed this number
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    random: Random,
    #[command(flatten)]
    replay: Replay,
    #[command(flatten)]
    terminal: Terminal,
}

impl Simulate {
    pub fn run(&self, job: &Job, view: &View) -> Result<Report, Box<Report>> {
        let model = &self.subject.model;
        let seed = self.seed.unwrap_or_else(fresh_seed);
        if self.random.steps.is_some() {
            self.random.run(job, model, seed, view)
        } else if self.replay.trace.is_some() {
            self.replay.run(job, model)
        } else {
            self.terminal.run(job, model, seed, view)
        }
    }
}

/// Short enough to type, and exact in every reader of JSON.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
