//! The options and the views of `simulate --replay` and `--explain`.

mod input;
mod json;
mod text;
mod words;

use std::path::{Path, PathBuf};

use clap::Args;
use karri::replay::Fitting;
use karri::{Opened, Report};

pub use self::input::traces;
pub use self::json::{Json, One};
pub use self::text::{write, write_explained};
pub use self::words::{Quote, assignments, heading, numbered, plain};
use crate::directions::IoOptions;
use crate::run::Job;

#[derive(Args)]
pub struct Replay {
    /// Follow this evidence (.seq, .aut, .kg, .bcg, .fc2, .json, or - for standard input), and show
    /// the source lines of each step
    #[arg(long = "replay", value_name = "TRACE", group = "mode")]
    pub trace: Option<PathBuf>,
    /// Refuse a trace that fits only with other internal steps
    #[arg(long, requires = "trace")]
    exact: bool,
    #[command(flatten)]
    io: IoOptions,
}

#[derive(Args)]
pub struct Explain {
    /// Show the source lines of each step of the evidence, and where each process then waits
    #[arg(long = "explain")]
    pub is_asked: bool,
}

impl Replay {
    pub fn run(&self, job: &Job, model: &Path) -> Result<Report, Box<Report>> {
        let path = self.trace.as_deref().expect("this mode has a trace");
        if job.outputs.evidence.is_some_and(|it| !karri::charts::is_picture(it)) {
            let error = karri::Diagnostic::error("`--replay` reads evidence, and writes none");
            return Err(error
                .help("leave out `--evidence`, or name a picture such as `why.svg`")
                .into());
        }
        let (model, traces) = job.prepare(&[model], || {
            let mut model = job.loader.open_within(model, job.budget)?;
            let mut traces = traces(path, &model.dialect(), &job.loader, job.budget)?;
            traces.directions = job.loader.directions(&self.io.io(), &mut model)?;
            Ok((model, traces))
        })?;
        let fitting = if self.exact { Fitting::Exact } else { Fitting::Best };
        Ok(match job.outputs.evidence {
            Some(picture) => job.loader.draw_replay(&model, &traces, fitting, picture, job.budget),
            None => job.loader.replay(&model, &traces, fitting, job.budget),
        })
    }
}

impl Explain {
    /// Runs an operation on the model, and explains its evidence if that was asked for.
    pub fn around(
        &self,
        job: &Job,
        model: Opened,
        operation: impl FnOnce(Opened) -> Report,
    ) -> Report {
        if !self.is_asked {
            return operation(model);
        }
        // Once the verdict is in, the monitor must not report a limit in its place.
        job.loader.explain(model, job.budget, |model| job.monitor.finish(operation(model)))
    }
}
