//! The options and the view of `xref`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use karri::index::{Definition, DefinitionId, Index, Kind, Occurrence, Role, Selection};
use karri::{Report, Sources, Span};
use serde::Serialize;

use crate::run::Job;
use crate::units::one_line;

#[derive(Args)]
pub struct Xref {
    /// A LOTOS or LNT file
    file: PathBuf,
    /// List only what has this name, in any letter case; repeatable
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
    /// List only these kinds [default: all but variable]
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<Group>,
    #[command(flatten)]
    pub common: crate::options::Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    Process,
    /// With exceptions
    Gate,
    /// With sorts and channels
    Type,
    /// Operations or functions, with constructors and fields
    #[value(alias = "function")]
    Operation,
    /// With parameters and the labels of loops
    Variable,
    /// Modules, libraries and the specification
    Module,
    All,
}

impl Group {
    fn kinds(self) -> Vec<Kind> {
        match self {
            Group::Process => vec![Kind::Process],
            Group::Gate => vec![Kind::Gate, Kind::Exception],
            Group::Type => vec![Kind::Type, Kind::Sort, Kind::Channel],
            Group::Operation => vec![Kind::Operation, Kind::Constructor, Kind::Field],
            Group::Variable => vec![Kind::Variable, Kind::Parameter, Kind::Loop],
            Group::Module => vec![Kind::Module],
            Group::All => {
                let others = Group::value_variants().iter().filter(|it| !matches!(it, Group::All));
                others.flat_map(|group| group.kinds()).collect()
            }
        }
    }
}

impl Xref {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        let kinds = self.kinds.iter().flat_map(|group| group.kinds()).collect();
        Ok(job.loader.xref(&self.file, &Selection { names: self.names.clone(), kinds }))
    }
}

#[derive(Default, Serialize)]
struct Place<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

impl<'a> Place<'a> {
    fn new(span: Span, sources: &'a Sources) -> Self {
        let place = sources.locate(span);
        Place { file: Some(place.file), line: Some(place.line), column: Some(place.column) }
    }

    fn text(&self) -> String {
        match *self {
            Place { file: Some(file), line: Some(line), column: Some(column) } => {
                format!("{}:{line}:{column}", one_line(file))
            }
            _ => "<predefined>".into(),
        }
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'static str,
    signature: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(rename = "in")]
    parent: Option<&'a str>,
    derived: bool,
    uses: Vec<Use<'a>>,
}

#[derive(Serialize)]
struct Use<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    role: &'static str,
    #[serde(rename = "in")]
    within: Option<&'a str>,
}

fn entry<'a>(index: &'a Index, id: DefinitionId, sources: &'a Sources) -> Entry<'a> {
    let name_of = |id: Option<DefinitionId>| id.map(|id| index.definition(id).name.as_str());
    let Definition { kind, noun, name, span, parent, signature, is_derived, .. } =
        index.definition(id);
    // Each number implies its sort, and each guard `true`, which nobody wants listed.
    let is_telling = kind.is_local() || *kind == Kind::Operation;
    let implied = index.implied_uses(id).iter().filter(|_| is_telling);
    let mut uses = Vec::from_iter(
        index.uses(id).iter().chain(implied).filter(|it| !sources.is_built_in(it.span.file)),
    );
    uses.sort_by_key(|it| it.span);
    let usage = |&Occurrence { span, role, within, .. }| Use {
        place: Place::new(span, sources),
        role: match role {
            Role::Write => "assigned",
            Role::Mention => "named",
            Role::Implied => "implied",
            Role::Use | Role::Definition => "used",
        },
        within: name_of(within),
    };
    Entry {
        name,
        kind: noun,
        signature,
        place: span.map(|span| Place::new(span, sources)).unwrap_or_default(),
        parent: name_of(*parent),
        derived: *is_derived,
        uses: uses.into_iter().map(usage).collect(),
    }
}

fn entries(report: &Report) -> Option<impl Iterator<Item = Entry<'_>>> {
    let index = report.index.as_deref()?;
    Some(index.definitions().map(|(id, _)| entry(index, id, &report.sources)))
}

/// Its part of a result, as text.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let inside =
        |name: Option<&str>| name.map(|name| format!(" in {}", one_line(name))).unwrap_or_default();
    for Entry { kind, signature, place, parent, derived, uses, .. } in
        entries(report).into_iter().flatten()
    {
        let origin = if derived && place.file.is_some() { "derived " } else { "" };
        let signature = one_line(
            signature.strip_prefix(kind).and_then(|it| it.strip_prefix(' ')).unwrap_or(signature),
        );
        let parent = inside(parent).replacen(" in", ", in", 1);
        writeln!(out, "{}: {origin}{kind} {signature}{parent}", place.text())?;
        for Use { place, role, within } in uses {
            writeln!(out, "  {}: {role}{}", place.text(), inside(within))?;
        }
    }
    Ok(())
}

/// Its fields of the JSON object.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    definitions: Option<Vec<Entry<'a>>>,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Self {
        Json { definitions: entries(report).map(Iterator::collect) }
    }
}
