//! The layout of MCL, with two spaces to a step.
//!
//! The parser sees a text only after its macros are expanded, and a macro's body need not be a
//! formula. So the layout follows brackets and keywords, and takes any tokens.

mod formulas;

use std::path::Path;

use karri_layout::{Class, Laid, Lexeme, Page};
use karri_macros::Imports;
use karri_source::{Diagnostic, FileId, Sources, Span};

use crate::parser::KEYWORDS;
use crate::{lexer, parse_file};

const STEP: usize = 2;
const CLAUSE_WORDS: [&str; 4] = ["macro", "end_macro", "library", "end_library"];

pub fn keywords() -> Vec<String> {
    KEYWORDS.iter().chain(&CLAUSE_WORDS).map(|word| word.to_string()).collect()
}

/// The tokens and comments of any text.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}');
    let lexeme = |lexer::Token { class, place }| {
        let class = match (class, place.of(text)) {
            (lexer::Class::Word, word)
                if KEYWORDS.contains(&word) || CLAUSE_WORDS.contains(&word) =>
            {
                Class::Keyword
            }
            (lexer::Class::Whole | lexer::Class::Real, _) => Class::Number,
            (lexer::Class::String | lexer::Class::Quoted, _) => Class::String,
            (lexer::Class::Comment, _) => Class::Comment,
            (_, "(" | ")" | "[" | "]" | "{" | "}" | "," | ":") => Class::Punctuation,
            (lexer::Class::Sign, _) => Class::Operator,
            (_, other) if other.chars().all(is_blank) => return None,
            _ => Class::Name,
        };
        Some(Lexeme { class, start: place.start, end: place.end })
    };
    lexer::tokens(text).into_iter().filter_map(lexeme).collect()
}

/// A text with new white space. It takes any tokens, so [`syntax_errors`] must be asked too.
pub fn format(text: &str, file: FileId) -> Result<Laid, Vec<Diagnostic>> {
    let (page, imports, _) = marked(text, file);
    Ok(Laid { text: page.finish().map_err(|error| vec![error])?, imports })
}

/// Those of a text that was read from `folder`. If one of its libraries cannot be read, only its
/// brackets are checked.
pub fn syntax_errors(
    sources: &mut Sources,
    file: FileId,
    folder: &Path,
    imports: Imports,
) -> Vec<Diagnostic> {
    let Err(error) = parse_file(sources, file, folder, imports) else { return Vec::new() };
    let (page, libraries, are_paired) = marked(sources.text(file), file);
    let is_import = |place: &Span| libraries.iter().any(|name| name.start == place.start);
    if error.places.iter().any(|(place, _)| place.file == file && !is_import(place)) {
        return vec![*error];
    } else if are_paired {
        return Vec::new();
    }
    let unpaired = Diagnostic::error("the brackets of this formula do not pair");
    let help = "to be told where, first correct the error about its library";
    vec![unpaired.at(span(file, page.lexeme(0)), "").help(help), *error]
}

fn span(file: FileId, Lexeme { start, end, .. }: Lexeme) -> Span {
    Span { file, start, end }
}

/// Its page, the names of its libraries, and whether its brackets pair.
fn marked(text: &str, file: FileId) -> (Page<'_>, Vec<Span>, bool) {
    let mut page = Page::new(text, lexemes, STEP);
    let are_paired = page.punctuate(&[["(", ")"], ["[", "]"], ["{", "}"]]);
    let libraries = clauses(&mut page).into_iter().map(|name| span(file, page.lexeme(name)));
    let libraries = libraries.collect();
    (page, libraries, are_paired)
}

/// Lays out the clauses and the text between them. Gives the tokens of the names of libraries.
fn clauses(page: &mut Page) -> Vec<usize> {
    let (mut first, count, mut libraries) = (0, page.count(), Vec::new());
    let mut previous = "";
    let is_clause = |page: &Page, token| matches!(page.text(token), "macro" | "library");
    while first < count {
        let keyword = page.text(first);
        page.definition(first, 0, std::mem::replace(&mut previous, keyword) == keyword);
        if !is_clause(page, first) {
            let end = (first..count).find(|token| is_clause(page, *token)).unwrap_or(count);
            formulas::lay(page, first..end);
            first = end;
            continue;
        }
        let ends = |token: &usize| match page.text(*token) {
            "end" => page.text(token + 1) == keyword,
            word => word.strip_prefix("end_") == Some(keyword),
        };
        let closer = (first..count).find(ends).unwrap_or(count - 1);
        let last = closer + usize::from(page.text(closer) == "end" && closer + 1 < count);
        if keyword == "library" {
            // White space would cut a file's name in two.
            for token in first + 2..closer {
                if page.was_joined(token) && page.before(token) != "," {
                    page.spaces(token, 0);
                    page.glue(token);
                }
            }
            libraries.extend(first + 1..closer);
        } else if let Some(equals) = (first..closer).find(|token| page.text(*token) == "=") {
            formulas::keep_words(page, first + 1..equals);
            formulas::lay(page, equals + 1..closer);
            page.block(equals + 1, closer - 1);
        }
        page.group(first, last, keyword.len() + 1);
        first = last + 1;
    }
    libraries
}
