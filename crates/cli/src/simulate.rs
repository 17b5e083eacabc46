//! The options of `simulate`, and which of its three modes runs.

use clap::Args;
use karri::Report;

use crate::options::Subject;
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
    replay: Replay,
    #[command(flatten)]
    terminal: Terminal,
}

impl Simulate {
    pub fn run(&self, job: &Job, view: &View) -> Result<Report, Box<Report>> {
        let model = &self.subject.model;
        match self.replay.trace {
            Some(_) => self.replay.run(job, model),
            None => self.terminal.run(job, model, self.seed, view),
        }
    }
}
