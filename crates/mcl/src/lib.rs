//! The front end of MCL 3 and MCL 4.
//!
//! Macros are expanded, the text is parsed to one flat tree, and one pass checks that and lowers it
//! to a [`Property`]. Each stage is linear, and stops at its first error.
//!
//! ```
//! use karri_mcl::{Imports, compile};
//! use karri_source::{Disk, Sources};
//!
//! let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
//! let file = sources.add("a.mcl", "[ true* . { PUT ?n:nat } ] < true* . { GET !n } > true");
//! let imports = Imports { files: &Disk, include: &[] };
//! let property = compile(&mut sources, file, "".as_ref(), imports, &mut diagnostics).unwrap();
//! assert_eq!(property.atoms().len(), 2);
//! ```

pub mod format;
mod lexer;
mod lower;
mod parser;
mod syntax;
pub mod tree;

use karri_source::deep;
use std::path::Path;

pub use karri_macros::Imports;
use karri_macros::{Expansion, Language};
use karri_property::{ActionFormula, Property};
use karri_source::{Diagnostic, FileId, Sources, Span};

use crate::parser::Level;

type Checked<T> = Result<T, Box<Diagnostic>>;

const LANGUAGE: Language = Language {
    quotes: &['"', '\''],
    reserved: &parser::KEYWORDS,
    extension: "mcl",
    libraries: &[
        ("standard.mcl", include_str!("../libraries/standard.mcl")),
        ("ctl.mcl", include_str!("../libraries/ctl.mcl")),
        ("actl.mcl", include_str!("../libraries/actl.mcl")),
    ],
};

/// The formula in a text that was read from `folder`, or `None` if there was an error.
pub fn compile(
    sources: &mut Sources,
    file: FileId,
    folder: &Path,
    imports: Imports,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Property> {
    let expansion = karri_macros::expand(sources, file, folder, imports, &LANGUAGE);
    reported(expansion.and_then(|expansion| property(&expansion, diagnostics)), diagnostics)
}

/// Reports what [`compile`] would, but also accepts a library: a file of macros with no formula.
pub fn check(
    sources: &mut Sources,
    file: FileId,
    folder: &Path,
    imports: Imports,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let expansion = karri_macros::expand(sources, file, folder, imports, &LANGUAGE);
    if let Some(expansion) = reported(expansion, diagnostics)
        && !is_library(&expansion)
    {
        reported(property(&expansion, diagnostics), diagnostics);
    }
}

/// One closed action formula, and how many variables it uses.
pub fn action_formula(
    sources: &Sources,
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(ActionFormula, usize)> {
    let action = karri_macros::verbatim(sources, span, &LANGUAGE)
        .and_then(|text| lower::action_formula(&text, &parser::parse(&text, Level::Path)?));
    reported(action, diagnostics)
}

/// Whether it has macros and no formula.
fn is_library(expansion: &Expansion) -> bool {
    expansion.has_macros() && expansion.text().trim().is_empty()
}

/// The expanded text and its terms. A library has none.
fn parse_file(
    sources: &mut Sources,
    file: FileId,
    folder: &Path,
    imports: Imports,
) -> Checked<(Expansion, Vec<syntax::Term>)> {
    let expansion = karri_macros::expand(sources, file, folder, imports, &LANGUAGE)?;
    let tree = (!is_library(&expansion)).then(|| parser::parse(&expansion, Level::State));
    let terms = tree.transpose()?.map_or(Vec::new(), |tree| tree.terms);
    Ok((expansion, terms))
}

fn property(expansion: &Expansion, warnings: &mut Vec<Diagnostic>) -> Checked<Property> {
    let tree = parser::parse(expansion, Level::State)?;
    let property = lower::property(expansion, &tree)?;
    // The body of a `loop` is written so as a rule, and is no old formula.
    if let Some(bar) = tree.bare_choice
        && !tree.terms.iter().any(|term| matches!(term.kind, syntax::Kind::Loop(_)))
    {
        let warning = Diagnostic::warning("`.` binds more tightly than this `|`")
            .help("write `(A . B) | C` if that is meant; early versions of MCL read `A . (B | C)`");
        warnings.push(Diagnostic { places: expansion.places(bar.range(), ""), ..warning });
    }
    Ok(property)
}

fn reported<T>(outcome: Checked<T>, diagnostics: &mut Vec<Diagnostic>) -> Option<T> {
    outcome.map_err(|error| diagnostics.push(*error)).ok()
}

fn refusal<T>(
    expansion: &Expansion,
    place: syntax::Place,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Checked<T> {
    Err(Box::new(expansion.error(message, place.range()).help(help)))
}
