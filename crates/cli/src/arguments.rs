//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use karri::SortRange;

use crate::units::{parse_bytes, parse_count, parse_duration, parse_threads};

const EXIT_STATUS: &str = "\
Exit status:
  0  done, or the property holds
  1  the property fails
  2  bad input or usage, or a run-time error in the model
  3  a limit or an interrupt came first";

/// A verification toolbox for concurrent systems.
#[derive(Parser)]
#[command(name = "karri", version, after_help = EXIT_STATUS, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// Print no progress, warning or note
    #[arg(long, short, global = true, help_heading = "Output")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check syntax and static semantics, and run nothing
    Check {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        root: Root,
        #[command(flatten)]
        common: Common,
    },
    /// Explore every state, and count or write the graph
    Generate {
        /// Write the graph to this .aut file
        #[arg(long, short, value_name = "GRAPH")]
        output: Option<PathBuf>,
        #[command(flatten)]
        search: Search,
    },
    /// Look for a deadlock, and give a shortest trace to it
    Deadlock(Search),
    /// Print the normal form of a data term
    Eval {
        /// The specification whose types the term uses
        file: PathBuf,
        #[arg(allow_hyphen_values = true)]
        term: String,
        #[command(flatten)]
        rewrites: Rewrites,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Search {
    /// A LOTOS specification (.lotos, .lot)
    pub model: PathBuf,
    #[command(flatten)]
    pub root: Root,
    /// Bound the open inputs of a sort, as in Nat=0..9; repeatable
    #[arg(long = "range", value_name = "SORT=LOW..HIGH")]
    pub ranges: Vec<SortRange>,
    /// Write the trace to a deadlock or a run-time error to this .seq or .aut file
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
    /// Stop rather than find more states than this
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    pub max_states: Option<u64>,
    #[command(flatten)]
    pub rewrites: Rewrites,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Root {
    /// Use this process call in place of the main behaviour, as in 'P [A, B] (3)'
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
    /// Look for libraries in this folder, before those of KARRI_PATH; repeatable
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads, help_heading = "Limits")]
    pub threads: Option<NonZeroUsize>,
    /// Stop at this much memory, as in 4G [default: just under what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes, help_heading = "Limits")]
    pub max_memory: Option<u64>,
    /// Stop after this long, as in 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,
}

impl Command {
    pub fn common(&self) -> &Common {
        match self {
            Command::Check { common, .. } | Command::Eval { common, .. } => common,
            Command::Generate { search, .. } | Command::Deadlock(search) => &search.common,
        }
    }

    pub fn search(&self) -> Option<&Search> {
        match self {
            Command::Check { .. } | Command::Eval { .. } => None,
            Command::Generate { search, .. } | Command::Deadlock(search) => Some(search),
        }
    }
}
