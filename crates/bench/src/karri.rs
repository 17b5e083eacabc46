//! Builds and runs the `karri` binary, and reads what it reports.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::checkout;
use crate::measure::{Cost, capture};
use crate::size::Size;

pub struct Karri {
    pub binary: PathBuf,
}

impl Karri {
    pub fn build() -> Result<Karri> {
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--release", "--package", "karri-cli"])
            .arg("--message-format=json-render-diagnostics")
            .current_dir(checkout())
            .stderr(Stdio::inherit())
            .output()
            .context("cannot start cargo: name a binary with --karri")?;
        ensure!(output.status.success(), "karri does not build");
        let binary = built_binary(&String::from_utf8_lossy(&output.stdout));
        Ok(Karri { binary: binary.context("cargo did not name the binary")? })
    }

    /// Runs `generate`, `info` or `deadlock`. The last must find none.
    pub fn explore(
        &self,
        command: &str,
        model: &Path,
        threads: Option<u32>,
        graph: Option<&Path>,
    ) -> Result<(Size, Cost)> {
        let mut karri = self.command(command, model);
        if let Some(threads) = threads {
            karri.arg("--threads").arg(threads.to_string());
        }
        if let Some(graph) = graph {
            karri.arg("-o").arg(graph);
        }
        reported_size(&mut karri)
    }

    /// It prints its steps, and starts again at a deadlock.
    pub fn random_run(&self, model: &Path, steps: u64) -> Command {
        let mut karri = Command::new(&self.binary);
        karri.arg("simulate").arg(model).args(["--restart", "--seed", "1", "--random"]);
        karri.arg(steps.to_string());
        karri
    }

    pub fn command(&self, command: &str, model: &Path) -> Command {
        let mut karri = Command::new(&self.binary);
        karri.arg(command).arg(model).arg("--json");
        karri
    }
}

/// Runs a [`Karri::command`] that must succeed.
pub fn reported_size(karri: &mut Command) -> Result<(Size, Cost)> {
    let (report, cost) = capture(karri)?;
    let size = serde_json::from_str(&report)
        .with_context(|| format!("karri's report gives no size: {report}"))?;
    Ok((size, cost))
}

fn built_binary(cargo_messages: &str) -> Option<PathBuf> {
    cargo_messages.lines().find_map(|line| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    })
}

/// The size that the header of an `.aut` file declares.
pub fn declared_size(graph: &Path) -> Result<Size> {
    let mut header = String::new();
    BufReader::new(File::open(graph)?).read_line(&mut header)?;
    parse_header(&header).with_context(|| format!("not the header of an .aut file: {header}"))
}

fn parse_header(header: &str) -> Option<Size> {
    let fields = header.strip_prefix("des")?.trim().strip_prefix('(')?.strip_suffix(')')?;
    let mut numbers = fields.split(',').skip(1).map(|field| field.trim().parse().ok());
    Some(Size { transitions: numbers.next()??, states: numbers.next()?? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binary_is_the_artifact_with_an_executable() {
        let messages = "{\"executable\":null}\n{\"executable\":\"/t/karri\"}\n{\"success\":true}";
        assert_eq!(built_binary(messages), Some("/t/karri".into()));
        assert_eq!(built_binary("{\"success\":true}"), None);
    }

    #[test]
    fn a_header_gives_transitions_before_states() {
        let size = Some(Size { states: 4, transitions: 6 });
        assert_eq!(parse_header("des (0, 6, 4)\n"), size);
        assert_eq!(parse_header("des(0,6,   4)    \n"), size);
        assert_eq!(parse_header("des (0, 6)"), None);
    }
}
