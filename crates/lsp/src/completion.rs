//! Completion: the names in scope and the keywords, with those first that fit the place.
//!
//! The text is half typed, so the place is judged by the tokens before it.

use std::collections::HashSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, TextDocumentPositionParams,
};
use karri::formatting::{Class, Lexeme, keywords, lexemes};
use karri::index::{Definition, Kind};

use crate::kinds::look;
use crate::language::is_in_word;
use crate::workspace::Workspace;

/// A longer list is cut, and the editor asks again as the word grows.
pub const MAX_ITEMS: usize = 500;

const VALUES: &[Kind] = &[Kind::Variable, Kind::Parameter, Kind::Constructor, Kind::Operation];
const ACTIONS: &[Kind] = &[Kind::Gate, Kind::Process, Kind::Variable, Kind::Parameter];
const GATES: &[Kind] = &[Kind::Gate, Kind::Exception];

enum Fit {
    /// Nothing but names of these kinds, and these keywords.
    Only(&'static [Kind], &'static [&'static str]),
    Keywords,
    /// These kinds come first, then keywords, then the other names.
    Likely(&'static [Kind]),
}

impl Fit {
    /// The lowest comes first.
    fn rank(&self, kind: Kind) -> Option<u8> {
        match self {
            Fit::Only(kinds, _) | Fit::Likely(kinds) if kinds.contains(&kind) => Some(0),
            Fit::Likely(_) => Some(2),
            _ => None,
        }
    }

    fn keyword_rank(&self, keyword: &str) -> Option<u8> {
        (!matches!(self, Fit::Only(_, keywords) if !keywords.contains(&keyword))).then_some(1)
    }
}

impl Workspace<'_> {
    pub fn complete(&mut self, at: &TextDocumentPositionParams) -> Option<CompletionList> {
        let cursor = self.cursor(at)?;
        let (index, text) = (&cursor.unit.index, cursor.unit.sources.text(cursor.file));
        let path = &self.document(&at.text_document.uri)?.path;
        let start = text[..cursor.offset as usize].trim_end_matches(is_in_word).len();
        let typed = &text[start..cursor.offset as usize];

        let mut before = lexemes(path, text);
        before.retain(|it| it.start < cursor.offset);
        if before.last().is_some_and(|it| is_in_prose(it, text, cursor.offset)) {
            return None;
        }
        before.retain(|it| it.end as usize <= start && it.class != Class::Comment);
        let visible = index.visible(cursor.file, cursor.offset);
        let visible = Vec::from_iter(visible.into_iter().map(|id| index.definition(id)));
        let fit = fit(&before, text, &visible);

        let names = visible.iter().filter(|it| {
            let is_being_typed =
                it.span.is_some_and(|it| (it.file, it.start as usize) == (cursor.file, start));
            it.name.starts_with(is_in_word) && !is_being_typed && abbreviates(typed, &it.name)
        });
        let names = names.filter_map(|&it| Some((fit.rank(it.kind)?, &*it.name, Some(it))));
        let keywords = keywords(path);
        let keywords = keywords.iter().map(String::as_str).filter(|it| abbreviates(typed, it));
        let keywords = keywords.filter_map(|it| Some((fit.keyword_rank(it)?, it, None)));
        let mut offers = Vec::from_iter(names.chain(keywords));
        let goes_on =
            |name: &str| name.get(..typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(typed));
        offers.sort_by_key(|&(rank, name, _)| (!goes_on(name), rank));
        let mut seen = HashSet::new();
        offers.retain(|&(_, name, _)| seen.insert(name));

        let is_incomplete = offers.len() > MAX_ITEMS;
        let items = offers.into_iter().take(MAX_ITEMS).enumerate();
        let items = items.map(|(number, (_, name, definition))| CompletionItem {
            label: name.into(),
            kind: Some(definition.map_or(CompletionItemKind::Keyword, |it| look(it.kind).item)),
            detail: definition.map(|it| it.signature.clone()),
            sort_text: Some(format!("{number:03}")),
            ..CompletionItem::default()
        });
        Some(CompletionList { is_incomplete, items: items.collect(), ..CompletionList::default() })
    }
}

/// Whether the name has these letters in this order, in any case.
pub fn abbreviates(typed: &str, name: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|typed| letters.any(|letter| letter.eq_ignore_ascii_case(&typed)))
}

/// Whether the offset is in this lexeme, and that is a comment or a string.
fn is_in_prose(lexeme: &Lexeme, text: &str, offset: u32) -> bool {
    let is_open = lexeme.class == Class::Comment && !lexeme.of(text).ends_with("*)");
    matches!(lexeme.class, Class::Comment | Class::Pragma | Class::String)
        && offset < lexeme.end + u32::from(is_open)
}

fn fit(before: &[Lexeme], text: &str, visible: &[&Definition]) -> Fit {
    let Some(last) = before.last() else { return Fit::Keywords };
    let opening = open_bracket(before, text);
    let bracket = opening.map_or("", |at| before[at].of(text));
    let callee = opening.and_then(|at| before[..at].last()).filter(|it| it.class == Class::Name);
    let is_callee = |it: &&Definition| {
        it.kind == Kind::Process
            && callee.is_some_and(|name| name.of(text).eq_ignore_ascii_case(&it.name))
    };
    let has_sorts = || visible.iter().any(|it| it.kind == Kind::Sort);
    match (&*last.of(text).to_ascii_lowercase(), bracket) {
        ("end", _) => Fit::Keywords,
        (":" | "of" | "ofsort", _) if has_sorts() => Fit::Only(&[Kind::Sort], &["exit", "noexit"]),
        (":", "[") => Fit::Only(&[Kind::Channel], &["any", "none", "exit"]),
        (":" | "of", _) => {
            Fit::Only(&[Kind::Type, Kind::Channel], &["any", "none", "exit", "noexit"])
        }
        ("break", _) => Fit::Only(&[Kind::Loop], &[]),
        ("raise", _) | (_, "|[") => Fit::Only(GATES, &[]),
        (_, "[") if visible.iter().any(is_callee) => Fit::Only(GATES, &[]),
        (".", _) => Fit::Likely(&[Kind::Field]),
        (";" | "[]" | "||" | "|||" | "]|" | ">>" | "[>", _) => Fit::Likely(ACTIONS),
        ("!" | "?" | "return" | "if" | "elsif" | "while" | "case", _) => Fit::Likely(VALUES),
        (":=", _) if has_sorts() => Fit::Likely(ACTIONS),
        (_, "[" | "{") => Fit::Likely(VALUES),
        _ if callee.is_some() || last.class == Class::Operator && last.of(text) != "->" => {
            Fit::Likely(VALUES)
        }
        _ => Fit::Likely(ACTIONS),
    }
}

/// The innermost bracket that is open since the last `;`.
fn open_bracket(before: &[Lexeme], text: &str) -> Option<usize> {
    let mut depth = 0;
    let recent = before.iter().enumerate().rev().take_while(|(_, it)| it.of(text) != ";");
    for (at, lexeme) in recent {
        match lexeme.of(text) {
            "(" | "[" | "|[" | "{" if depth == 0 => return Some(at),
            "(" | "[" | "|[" | "{" => depth -= 1,
            ")" | "]" | "]|" | "}" => depth += 1,
            _ => {}
        }
    }
    None
}
