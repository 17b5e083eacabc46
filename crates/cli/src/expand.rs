//! The options and the view of `expand`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use karri::expansion::{Branch, Cut, Expansion, Form, Node, Request, Target, Variable};
use karri::{Diagnostic, FileId, Report, Sources, Span};
use serde::Serialize;

use crate::options::Subject;
use crate::replay::Quote;
use crate::run::Job;
use crate::units::{self, parse_positive};

/// A node that would be indented further is written out after the tree.
const MAX_INDENT: usize = 30;

#[derive(Args)]
pub struct Expand {
    #[command(flatten)]
    pub subject: Subject,
    /// The most actions from the start, hidden ones included
    #[arg(long, value_name = "N")]
    depth: usize,
    /// The most branches of each node [default: all]
    #[arg(long, value_name = "N", value_parser = parse_positive)]
    width: Option<NonZeroUsize>,
    /// Write the tree as a specification
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    emit: Option<Language>,
    /// Write that to this file; implies --emit lotos
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Lotos,
}

impl Expand {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        if job.outputs.evidence.is_some() {
            let error = Diagnostic::error("`expand` has no evidence to write");
            return Err(error
                .help("leave out `--evidence`; `-o FILE` writes the tree as LOTOS")
                .into());
        }
        let form = match (self.emit, self.output.as_deref()) {
            (None, None) => Form::Tree,
            (_, target) => Form::Lotos(target),
        };
        let request = Request { depth: self.depth, width: self.width.map(NonZeroUsize::get), form };
        Ok(job.loader.expand(&self.subject.model, request, job.budget))
    }
}

/// Its part of a result, as text.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Some(expansion) = report.expansion.as_deref() else { return Ok(()) };
    let (nodes, mut tops) = (&expansion.nodes, std::collections::VecDeque::from([0]));
    let mut files = expansion.branches().flat_map(|it| &it.actions).map(|it| it.file);
    let only_file = files.next().filter(|&first| files.all(|it| it == first));
    let places = |spans: &[Span]| places(spans, only_file, &report.sources);
    while let Some(top) = tops.pop_front() {
        writeln!(out, "{top}{}", state(&nodes[top]))?;
        let mut open = vec![(&nodes[top], nodes[top].branches.iter())];
        while let Some((node, branches)) = open.last_mut() {
            let (node, branch) = (*node, branches.next());
            let indent = "| ".repeat(open.len());
            let Some(branch) = branch else {
                match node.cut {
                    Some(Cut::Loop(span)) => {
                        writeln!(out, "{indent}... cut by a loop{}", places(&[span]))?
                    }
                    Some(cut) if !node.branches.is_empty() => {
                        writeln!(out, "{indent}... cut by {}", cut.name())?
                    }
                    _ => {}
                }
                open.pop();
                continue;
            };
            let mut line = text(branch, nodes);
            match branch.target.filter(|it| !it.is_folded) {
                Some(Target { node, .. })
                    if open.len() >= MAX_INDENT && !nodes[node].branches.is_empty() =>
                {
                    line += ", see below";
                    tops.push_back(node);
                }
                Some(Target { node, .. }) => open.push((&nodes[node], nodes[node].branches.iter())),
                None => {}
            }
            writeln!(out, "{indent}{line}{}", places(&branch.actions))?;
        }
    }
    writeln!(out, "{}", summary(expansion))
}

/// What there is to say of a node that has no branches.
fn state(node: &Node) -> String {
    match node.cut {
        _ if node.is_stop() => " stop".to_owned(),
        Some(cut @ (Cut::Depth | Cut::Size)) if node.branches.is_empty() => {
            format!(" ... cut by {}", cut.name())
        }
        _ => String::new(),
    }
}

fn text(branch: &Branch, nodes: &[Node]) -> String {
    let list = |open: &str, items: Vec<String>, close: &str| match items.is_empty() {
        true => String::new(),
        false => format!("{open}{}{close}", items.join(", ")),
    };
    let pairs = |pairs: &[(String, String)]| {
        pairs.iter().map(|(name, term)| format!("{name} := {term}")).collect()
    };
    let chosen = branch.chosen.iter().map(|Variable { name, sort }| format!("{name}:{sort}"));
    let mut line = list("choice ", chosen.collect(), " [] ")
        + &list("let ", pairs(&branch.definitions), " in ");
    line += &match branch.label.as_deref() {
        None => "error".to_owned(),
        Some(label) if branch.is_hidden && !matches!(label, "i" | "tau") => format!("i ({label})"),
        Some(label) => label.to_owned(),
    };
    line += &list(" [", branch.conditions.clone(), "]");
    line += &list(": ", Vec::from_iter(branch.error.clone()), "");
    if let Some(Target { node, is_folded }) = branch.target {
        let arguments = list(" with ", pairs(&branch.arguments), "");
        line += &match is_folded {
            true if nodes[node].is_stop() => " -> stop".to_owned(),
            true => format!(" -> as {node}{arguments}"),
            false => format!(" -> {node}{arguments}{}", state(&nodes[node])),
        };
    }
    let escaped =
        |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    if line.contains(char::is_control) { line.chars().map(escaped).collect() } else { line }
}

/// Files are named only if the tree has several.
fn places(spans: &[Span], only_file: Option<FileId>, sources: &Sources) -> String {
    let place = |&span: &Span| match (sources.locate(span), only_file == Some(span.file)) {
        (place, true) => place.line.to_string(),
        (place, false) => format!("{}:{}", place.file, place.line),
    };
    let places: Vec<_> = spans.iter().map(place).collect();
    if places.is_empty() { String::new() } else { format!("   @ {}", places.join(", ")) }
}

fn summary(expansion: &Expansion) -> String {
    let count = |is_counted: fn(&&Branch) -> bool| expansion.branches().filter(is_counted).count();
    let (errors, folded) =
        (count(|it| it.error.is_some()), count(|it| it.target.is_some_and(|it| it.is_folded)));
    let mut cuts: Vec<_> = expansion.nodes.iter().filter_map(|it| it.cut).map(Cut::name).collect();
    cuts.sort_unstable();
    let cuts = cuts
        .chunk_by(|a, b| a == b)
        .map(|all| format!("{} cut by {}", units::plural(all.len(), "node"), all[0]));
    let cuts = cuts.collect::<Vec<_>>().join(", ");
    format!(
        "{}, {}, {folded} folded{}; {}",
        units::plural(expansion.nodes.len(), "node"),
        units::plural(count(|it| it.label.is_some()), "action"),
        if errors > 0 { format!(", {}", units::plural(errors, "error")) } else { String::new() },
        if cuts.is_empty() { "nothing is cut" } else { &cuts },
    )
}

/// Its fields of the JSON object.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<Vec<JsonNode<'a>>>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    depth: usize,
    parameters: Vec<Declared<'a>>,
    branches: Vec<JsonBranch<'a>>,
    cut: Option<&'static str>,
}

#[derive(Serialize)]
struct JsonBranch<'a> {
    chosen: Vec<Declared<'a>>,
    definitions: Vec<Defined<'a>>,
    label: Option<&'a str>,
    hidden: bool,
    offers: &'a [String],
    inputs: Vec<Declared<'a>>,
    conditions: &'a [String],
    error: Option<&'a str>,
    actions: Vec<Quote>,
    target: Option<usize>,
    folded: bool,
    arguments: Vec<Defined<'a>>,
}

#[derive(Serialize)]
struct Declared<'a> {
    name: &'a str,
    sort: &'a str,
}

#[derive(Serialize)]
struct Defined<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Self {
        let declared = |all: &'a [Variable]| {
            all.iter().map(|Variable { name, sort }| Declared { name, sort }).collect()
        };
        let defined = |all: &'a [(String, String)]| {
            all.iter().map(|(name, value)| Defined { name, value }).collect()
        };
        let place = |&span: &Span| Quote::new(span, &report.sources);
        let branch = |it: &'a Branch| JsonBranch {
            chosen: declared(&it.chosen),
            definitions: defined(&it.definitions),
            label: it.label.as_deref(),
            hidden: it.is_hidden,
            offers: &it.offers,
            inputs: declared(&it.inputs),
            conditions: &it.conditions,
            error: it.error.as_deref(),
            actions: it.actions.iter().map(place).collect(),
            target: it.target.map(|it| it.node),
            folded: it.target.is_some_and(|it| it.is_folded),
            arguments: defined(&it.arguments),
        };
        let node = |it: &'a Node| JsonNode {
            depth: it.depth,
            parameters: declared(&it.parameters),
            branches: it.branches.iter().map(branch).collect(),
            cut: it.cut.map(Cut::name),
        };
        let nodes = report.expansion.as_deref().map(|it| &it.nodes);
        Json {
            complete: nodes.map(|all| all.iter().all(|it| it.cut.is_none())),
            nodes: nodes.map(|all| all.iter().map(node).collect()),
        }
    }
}
