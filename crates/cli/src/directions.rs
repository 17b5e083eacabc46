//! The options that tell inputs from outputs, and the note that shows what they gave.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use karri::Report;
use karri::testing::{Io, Split};
use serde::Serialize;

use crate::units;

/// Per side of the split.
const SHOWN: usize = 20;

#[derive(Args)]
pub struct IoOptions {
    /// A file that says `input` or `output`, then lists patterns of the implementation's labels
    /// [default: a label with `?` in its first word is an input]
    #[arg(long = "io", value_name = "FILE", help_heading = "Labels")]
    io_file: Option<PathBuf>,
    /// The labels whose gate or whole text this matches are inputs of the implementation; repeatable
    #[arg(long = "input", value_name = "PATTERN", help_heading = "Labels")]
    input_patterns: Vec<String>,
}

impl IoOptions {
    pub fn io(&self) -> Io {
        Io { file: self.io_file.clone(), inputs: self.input_patterns.clone(), ..Io::default() }
    }
}

pub fn write_note(out: &mut impl Write, Split { inputs, outputs }: &Split) -> io::Result<()> {
    let list = |names: &[String]| match names.len().min(SHOWN) {
        0 => "none".into(),
        shown => units::labels(&names[..shown], names.len() - shown),
    };
    writeln!(out, "note: inputs: {}; outputs: {}", list(inputs), list(outputs))?;
    if inputs.is_empty() {
        writeln!(out, "note: name the inputs with `--io FILE` or `--input PATTERN`")?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Json<'a> {
    inputs: &'a [String],
    outputs: &'a [String],
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Option<Self> {
        report.split.as_ref().map(|Split { inputs, outputs }| Json { inputs, outputs })
    }
}
