//! The benchmark: makes the models, runs karri and SPIN in turn, checks sizes and prints ratios.
//!
//! It runs the release binary, as a user would, and links none of karri's crates.
//! `docs/benchmarks.md` gives the method.

mod family;
mod karri;
mod measure;
mod options;
mod report;
mod runner;
mod sections;
mod size;
mod spin;
mod templates;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

use crate::options::{Options, Plan};
use crate::runner::Runner;

/// The root of the workspace.
fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut plan = Plan::new(&options)?;
    if !options.models.is_file() {
        println!("There is no {}: its families are left out.\n", options.models.display());
        plan.leave_out_scripted_families();
    }
    let mut runner = Runner::new(&options)?;
    for &section in &plan.sections {
        println!("{}", sections::run(section, &plan, &mut runner)?);
    }
    Ok(())
}
