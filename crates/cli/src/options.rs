//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Args};
use karri::{Budget, SortRange};

use crate::labels::LabelOptions;
use crate::machine;
use crate::units::{parse_bytes, parse_count, parse_duration, parse_positive};

pub const OUTPUT: &str = "Write the graph to this .aut, .kg, .bcg, .fc2, .seq or .dot file";

#[derive(Args)]
pub struct Subject {
    /// An LNT module (.lnt), a LOTOS specification (.lotos, .lot), a network (.exp) or a graph (.aut, .kg, .bcg, .fc2, .seq)
    pub model: PathBuf,
    #[command(flatten)]
    pub root: Root,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Output {
    #[arg(long = "output", short = 'o', value_name = "GRAPH", help = OUTPUT)]
    pub path: Option<PathBuf>,
}

#[derive(Args)]
pub struct Search {
    /// Bound the open inputs of a type, as in Nat=0..9; repeatable
    #[arg(long = "range", value_name = "SORT=LOW..HIGH")]
    pub ranges: Vec<SortRange>,
    /// Write the evidence, or the trace to a run-time error, to this file: a path as .seq, any
    /// shape as .aut, .kg, .bcg, .fc2 or .dot, a picture as .svg, .pdf, .ps or .eps
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub rewrites: Rewrites,
}

#[derive(Args)]
pub struct Reading {
    #[command(flatten)]
    pub labels: LabelOptions,
    /// Stop rather than find more states than this
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    pub max_states: Option<u64>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Root {
    /// Use this process call in place of MAIN or the main behaviour, as in 'P [A, B] (3)'
    #[arg(long, value_name = "CALL")]
    pub root: Option<String>,
}

#[derive(Args)]
pub struct Rewrites {
    /// Stop when one state or term takes more rewriting steps than this
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    pub max_rewrites: Option<u64>,
}

#[derive(Args)]
pub struct Common {
    /// Look for modules and libraries in this folder, before those of KARRI_PATH; repeatable
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_positive, help_heading = "Limits")]
    pub threads: Option<NonZeroUsize>,
    /// Stop at this much memory, as in 4G [default: just under what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes, help_heading = "Limits")]
    pub max_memory: Option<u64>,
    /// Stop after this long, as in 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,
}

impl Common {
    pub fn budget(&self, max_states: Option<u64>, max_rewrites: Option<u64>) -> Budget {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        Budget {
            threads: threads.map_or(1, |threads| threads.get().min(machine::max_threads())),
            max_states: max_states.unwrap_or(u64::MAX),
            max_memory: self.max_memory.unwrap_or_else(machine::default_max_memory),
            max_rewrites,
            deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            ..Budget::default()
        }
    }

    /// Those of `-I`, then those of `KARRI_PATH`.
    pub fn folders(&self) -> Vec<PathBuf> {
        [self.include.clone(), search_path()].concat()
    }
}

/// The folders of `KARRI_PATH`.
pub fn search_path() -> Vec<PathBuf> {
    let path = std::env::var_os("KARRI_PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// Each value of an option, after its position on the command line.
pub fn placed<'a, T>(
    matches: &'a ArgMatches,
    option: &str,
    values: &'a [T],
) -> impl Iterator<Item = (usize, &'a T)> + use<'a, T> {
    matches.indices_of(option).into_iter().flatten().zip(values)
}
