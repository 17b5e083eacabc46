//! The options and the view of `fmt` and `check --tree`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use karri::formatting::{Change, Formatted, Options, Tree};
use karri::{Diagnostic, Outcome, Report, Sources, Span};
use serde::Serialize;

use crate::run::Job;
use crate::units::one_line;

/// Deeper nodes are indented no further, and show their depth.
const MAX_SHOWN_DEPTH: usize = 60;

#[derive(Args)]
pub struct Format {
    /// LNT, LOTOS and MCL files, or folders of them
    #[arg(value_name = "FILE", required_unless_present = "stdin")]
    files: Vec<PathBuf>,
    /// Write nothing; list the files that would change, with status 1 if there are any
    #[arg(long)]
    check: bool,
    /// Format a file with errors of names or types too, as a module that needs its importer's names
    #[arg(long)]
    syntax_only: bool,
    /// Format standard input to standard output, in the language of this file name
    #[arg(long, value_name = "NAME", conflicts_with_all = ["files", "json"])]
    stdin: Option<PathBuf>,
    #[command(flatten)]
    pub common: crate::options::Common,
}

impl Format {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        if self.files.iter().any(|file| file == Path::new("-")) {
            let error = Diagnostic::error("standard input has no extension to tell its language");
            return Err(error.help("in place of `-`, write `--stdin NAME.lnt` or the like").into());
        }
        let options = Options { only_checks: self.check, only_parses: self.syntax_only };
        match &self.stdin {
            Some(name) => self.filter(name, job),
            None => Ok(job.loader.format(&self.files, options, job.budget)),
        }
    }

    fn filter(&self, name: &Path, job: &Job) -> Result<Report, Box<Report>> {
        let failed = |what, error| Diagnostic::error(format!("cannot {what}: {error}"));
        let mut input = Vec::new();
        io::stdin().read_to_end(&mut input).map_err(|it| failed("read standard input", it))?;
        let output = job.loader.format_bytes(name, &input)?;
        if !self.check {
            io::stdout().write_all(&output).map_err(|it| failed("write the result", it))?;
        } else if output != input {
            let formatted = vec![Formatted { path: name.to_owned(), change: Change::Needed }];
            return Ok(Report { outcome: Outcome::Fails, formatted, ..Report::default() });
        }
        Ok(Report::default())
    }
}

/// `checked` is the report of `check` on these files.
pub fn with_trees(checked: Report, files: &[PathBuf], job: &Job) -> Report {
    job.loader.with_trees(checked, files)
}

/// Its part of a result, as text.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for Formatted { path, change } in &report.formatted {
        let name = one_line(&path.to_string_lossy());
        match change {
            Change::None => {}
            Change::Needed => writeln!(out, "{name}")?,
            Change::Made => writeln!(out, "formatted {name}")?,
        }
    }
    report.trees.iter().try_for_each(|tree| write_tree(out, tree, &report.sources))
}

fn write_tree(out: &mut impl Write, tree: &Tree, sources: &Sources) -> io::Result<()> {
    let name = tree.path.to_string_lossy();
    writeln!(out, "{}", one_line(&name))?;
    for node in &tree.nodes {
        write!(out, "{:1$}", "", 2 + 2 * node.depth.min(MAX_SHOWN_DEPTH))?;
        if node.depth > MAX_SHOWN_DEPTH {
            write!(out, "({}) ", node.depth)?;
        }
        let place = sources.locate(node.span);
        let title = one_line(&format!("{} {}", node.kind, node.text));
        let file = if place.file == name { String::new() } else { one_line(place.file) + ":" };
        writeln!(out, "{title}  @{file}{}:{}", place.line, place.column)?;
    }
    Ok(())
}

/// Its fields of the JSON object.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<JsonFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trees: Vec<JsonTree<'a>>,
}

#[derive(Serialize)]
struct JsonFile {
    file: String,
    changed: bool,
}

#[derive(Serialize)]
struct JsonTree<'a> {
    file: String,
    nodes: Vec<JsonNode<'a>>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    kind: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
    parent: Option<usize>,
    /// Only if it is not that of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> JsonTree<'a> {
    fn new(tree: &'a Tree, sources: &'a Sources) -> Self {
        let file = tree.path.display().to_string();
        let nodes = tree.nodes.iter().map(|node| {
            let start = sources.locate(node.span);
            let end = sources.locate(Span { start: node.span.end, ..node.span });
            JsonNode {
                kind: node.kind,
                text: &node.text,
                parent: node.parent,
                file: Some(start.file).filter(|own| *own != file),
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
            }
        });
        JsonTree { nodes: nodes.collect(), file }
    }
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Self {
        let file = |it: &Formatted| JsonFile {
            file: it.path.display().to_string(),
            changed: it.change != Change::None,
        };
        Json {
            files: report.formatted.iter().map(file).collect(),
            trees: report.trees.iter().map(|tree| JsonTree::new(tree, &report.sources)).collect(),
        }
    }
}
