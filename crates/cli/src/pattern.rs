//! The options of `find`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use karri::goal::Goal;
use karri::{FindOptions, PatternOptions, Report, Search};

use crate::methods::Hashing;
use crate::options::Subject;
use crate::replay::Explain;
use crate::run::Job;
use crate::units::{parse_count, parse_positive};

#[derive(Args)]
pub struct Find {
    #[command(flatten)]
    pub subject: Subject,
    /// A pattern in the SEQ language
    #[arg(value_name = "PATTERN.seq", required_unless_present = "goal")]
    pub pattern: Option<PathBuf>,
    /// Instead of a pattern: gates or labels to reach in this order, as in 'PUT, GET !3'
    #[arg(long, value_name = "ACTIONS")]
    #[arg(conflicts_with_all = ["pattern", "sequence", "depth_first", "all", "depth", "bitstate"])]
    goal: Vec<String>,
    /// Gates or labels that must not occur on the way to a goal
    #[arg(long, value_name = "ACTIONS", requires = "goal", conflicts_with = "pattern")]
    avoid: Vec<String>,
    /// Which sequence of the file to look for [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_positive)]
    sequence: Option<NonZeroUsize>,
    /// Let lower-case letters match only as written [default: in upper case too]
    #[arg(long)]
    exact_case: bool,
    /// Give any match, by a depth-first search [default: a shortest one]
    #[arg(long, conflicts_with_all = ["all", "bitstate"])]
    depth_first: bool,
    /// Give all matches, shortest first, or at most MAX, as in --all=10
    #[arg(long, value_name = "MAX", value_parser = parse_positive, require_equals = true)]
    #[arg(conflicts_with = "bitstate")]
    pub all: Option<Option<NonZeroUsize>>,
    /// Look only for matches of at most this many steps
    #[arg(long, value_name = "N", value_parser = parse_count)]
    depth: Option<u64>,
    #[command(flatten)]
    hashing: Hashing,
}

impl Find {
    pub fn run(&self, job: &Job, explain: &Explain) -> Result<Report, Box<Report>> {
        let pattern = self.pattern.as_ref().map(|path| job.loader.pattern(path, self.reading()));
        let (pattern, model) = (pattern.transpose()?, job.open(&self.subject.model)?);
        Ok(explain.around(job, model, |model| match &pattern {
            Some(pattern) => model.find(pattern, self.options(), job.budget, job.outputs),
            None => model.reach(&self.goal(), job.budget, job.outputs),
        }))
    }

    fn goal(&self) -> Goal {
        let (actions, avoided) = (self.goal.clone(), self.avoid.clone());
        Goal { actions, avoided, is_case_exact: self.exact_case }
    }

    fn reading(&self) -> PatternOptions {
        PatternOptions { sequence: self.sequence.map(usize::from), is_case_exact: self.exact_case }
    }

    fn options(&self) -> FindOptions {
        let search = match (self.all, self.hashing.bitstate()) {
            (Some(most), _) => Search::All { max_count: most.map(usize::from) },
            (_, Some(bitstate)) => Search::Bitstate(bitstate),
            _ if self.depth_first => Search::DepthFirst,
            _ => Search::Shortest,
        };
        let max_depth = self.depth.map(|depth| usize::try_from(depth).unwrap_or(usize::MAX));
        FindOptions { search, max_depth }
    }
}
