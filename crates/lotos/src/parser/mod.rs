//! Recursive descent over tokens, with recovery.
//!
//! A rule that fails reports once and returns [`Failed`]. The nearest action, equation, declaration
//! or definition then skips to its end. No error is reported until a few more tokens have been
//! accepted, which keeps one mistake from giving many messages.

mod behaviours;
mod definitions;
mod expectations;
mod pragmas;
mod shorthands;
mod terms;
mod types;

use karri_source::{Diagnostic, FileId, Span};

use crate::MAX_NESTING;
use crate::lexer::{Keyword, Kind, NAME, Token, lex, stray_error};
use crate::report::Report;
use crate::syntax::{Call, File, Name, Symbol, Syntax, Term, Variables};

/// How many tokens must be accepted after an error before the next is believed.
const QUIET_TOKENS: usize = 3;

/// The error is already reported.
pub(crate) struct Failed;

type Parsed<T> = Result<T, Failed>;

pub(crate) struct Parser<'a> {
    file: FileId,
    text: &'a str,
    tokens: Vec<Token>,
    position: usize,
    /// The first position at which an error is reported.
    believed_from: usize,
    /// Counts unreported errors too.
    failures: usize,
    depth: usize,
    strays: Vec<Span>,
    /// The comments that start with `(*!`, and whether each has been read.
    special_comments: Vec<(Span, bool)>,
    libraries: Vec<Name>,
    syntax: &'a mut Syntax,
    report: &'a mut Report,
}

impl<'a> Parser<'a> {
    pub fn new(
        file: FileId,
        text: &'a str,
        syntax: &'a mut Syntax,
        report: &'a mut Report,
    ) -> Self {
        let lexed = lex(file, text);
        let slice = |span: &Span| &text[span.start as usize..span.end as usize];
        for stray in &lexed.strays {
            report.syntax_error(stray_error(slice(stray), *stray));
        }
        let special = lexed.comments.iter().filter(|span| slice(span).starts_with("(*!"));
        let special_comments = special.map(|span| (*span, false)).collect();
        syntax.comments.extend(lexed.comments);
        Parser {
            file,
            text,
            tokens: lexed.tokens,
            position: 0,
            believed_from: 0,
            failures: 0,
            depth: 0,
            strays: lexed.strays,
            special_comments,
            libraries: Vec::new(),
            syntax,
            report,
        }
    }

    /// Parses a whole file. One that is not a library must be a specification.
    pub fn parse_file(mut self, is_library: bool) -> File {
        let file = self.file(is_library);
        if self.failures == 0 {
            self.warn_of_unread_pragmas();
        }
        let span = Span { file: self.file, start: 0, end: self.text.len() as u32 };
        File { libraries: self.libraries, span, ..file }
    }

    /// Parses a text that is one process call.
    pub fn parse_call(self) -> Option<Call> {
        self.whole(Self::call)
    }

    /// Parses a text that is one term.
    pub fn parse_term(self) -> Option<Term> {
        self.whole(Self::term)
    }

    fn whole<T>(mut self, rule: fn(&mut Self) -> Parsed<T>) -> Option<T> {
        let parsed = rule(&mut self).ok()?;
        self.expect(Kind::End, "nothing more").ok().map(|()| parsed)
    }

    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Kind {
        self.tokens[self.position].kind
    }

    fn at(&self, kind: impl Into<Kind>) -> bool {
        self.peek() == kind.into()
    }

    fn span(&self) -> Span {
        let Token { start, end, .. } = self.tokens[self.position];
        Span { file: self.file, start, end }
    }

    fn previous(&self) -> Span {
        let Token { start, end, .. } = self.tokens[self.position.saturating_sub(1)];
        Span { file: self.file, start, end }
    }

    /// From `first` to the last token accepted.
    fn since(&self, first: Span) -> Span {
        first.to(self.previous())
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at(Kind::End));
        span
    }

    fn eat(&mut self, kind: impl Into<Kind>) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: impl Into<Kind>, what: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.fail(self.expected(what))) }
    }

    /// Expects the token that ends what `opening` began.
    fn close(&mut self, kind: impl Into<Kind>, what: &str, opening: Span) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        }
        Err(self.fail(self.expected(what).at(opening, "this is still open")))
    }

    fn fail(&mut self, error: Diagnostic) -> Failed {
        // A stray character just before is the real mistake, and is already reported.
        let recent = self.tokens[self.position.saturating_sub(QUIET_TOKENS)].start;
        let stray = self.strays.get(self.strays.partition_point(|stray| stray.start < recent));
        let after_stray =
            stray.is_some_and(|stray| stray.start <= self.span().end || self.at(Kind::End));
        if self.position >= self.believed_from && !after_stray {
            self.report.syntax_error(error);
        }
        self.failures += 1;
        self.believed_from = self.believed_from.max(self.position + QUIET_TOKENS);
        Failed
    }

    /// Reports a mistake that leaves the parser in no doubt about its place in the grammar.
    fn complain(&mut self, error: Diagnostic) {
        if self.position >= self.believed_from {
            self.report.syntax_error(error);
        }
        self.failures += 1;
    }

    /// Skips to a token that `stops` accepts, or to the edge of a definition.
    fn skip_until(&mut self, mut stops: impl FnMut(Kind) -> bool) {
        while !self.at_boundary() && !stops(self.peek()) {
            self.advance();
        }
        self.believed_from = self.believed_from.max(self.position + QUIET_TOKENS);
    }

    /// Whether a definition begins or ends here. A keyword that is misused as a name does not count.
    fn at_boundary(&self) -> bool {
        use Keyword::*;
        match self.peek() {
            Kind::Word(Some(Process | Type | Library)) => {
                matches!(self.token(1).kind, Kind::Word(_))
            }
            Kind::Word(Some(Where | Behaviour | Endproc | Endtype | Endspec)) | Kind::End => true,
            NAME => self.at_shorthand_type(),
            _ => false,
        }
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = karri_data::deep(|| rule(self));
        self.depth -= 1;
        parsed
    }

    /// Gives up on the whole text.
    fn too_deep(&mut self) -> Failed {
        let error =
            Diagnostic::error(format!("the text nests more than {MAX_NESTING} levels deep"))
                .at(self.span(), "")
                .help("name some of its parts, as processes or as constants");
        self.complain(error);
        self.position = self.tokens.len() - 1;
        self.believed_from = usize::MAX;
        Failed
    }

    /// Parses a part that declares nothing, so that an error in it leaves the rest worth checking.
    fn contained<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (first, failures) = (self.previous(), self.failures);
        let parsed = rule(self);
        self.contain(first, failures);
        parsed
    }

    /// Puts any errors since `first` down to that part, and gives it. The end of the text is in none,
    /// as anything may be missing there.
    fn contain(&mut self, first: Span, failures: usize) -> Option<Span> {
        let part = first.to(self.span());
        let stray = self.strays.get(self.strays.partition_point(|it| it.start < part.start));
        let is_broken = self.failures > failures || stray.is_some_and(|it| part.contains(*it));
        (is_broken && !self.at(Kind::End)).then(|| self.report.contain(part)).map(|()| part)
    }

    /// From `first` to the next token.
    fn up_to_next(&self, first: Span) -> Span {
        let end = if self.at(Kind::End) { self.text.len() as u32 } else { self.span().start };
        Span { end: end.max(first.start), ..first }
    }

    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list between round or square brackets; empty if they are absent.
    fn optional_list<T>(
        &mut self,
        open: Kind,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let opening = self.span();
        if !self.eat(open) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        match open {
            Kind::Open => self.close(Kind::Close, "`,` or `)`", opening)?,
            _ => self.close(Kind::CloseSquare, "`,` or `]`", opening)?,
        }
        Ok(items)
    }

    fn name_at(&mut self, span: Span) -> Name {
        Name { symbol: self.syntax.symbols.intern(self.slice(span)), span }
    }

    fn missing_name(&self) -> Name {
        Name { symbol: Symbol::MISSING, span: self.span() }
    }

    /// The error for a token that should be a name.
    fn not_a_name(&mut self, what: &str) -> Failed {
        let error = self.expected(what);
        let word = self.slice(self.span());
        self.fail(match self.peek() {
            Kind::Word(_) if !self.at_boundary() => {
                error.help(format!("`{word}` is a reserved word; choose another name"))
            }
            Kind::Underscore => error.help("a name cannot start or end with `_`"),
            _ => error,
        })
    }

    /// How many tokens the name here has, if `a.b` and `a-b` were names.
    fn name_length(&self) -> usize {
        let joined = |at: usize| {
            let [left, mark, right] = [at - 1, at, at + 1].map(|ahead| self.token(ahead));
            mark.kind == Kind::Special
                && matches!(&self.text[left.end as usize..right.start as usize], "." | "-")
                && matches!(right.kind, Kind::Word(_))
        };
        (1..).step_by(2).find(|&at| !joined(at)).unwrap_or(1)
    }

    /// The name of anything but an operation.
    fn name(&mut self, what: &str) -> Parsed<Name> {
        if !self.at(NAME) {
            return Err(self.not_a_name(what));
        }
        let (first, length) = (self.span(), self.name_length());
        self.position += length;
        let name = self.name_at(self.since(first));
        if length > 1 && self.report.is_first("spelling", name.symbol) {
            let text = self.slice(name.span);
            let mark = &text[(first.end - first.start) as usize..][..1];
            let error = Diagnostic::error(format!("a name cannot contain `{mark}`"))
                .at(name.span, "")
                .help(format!("write `{}`", text.replace(['.', '-'], "_")));
            self.complain(error);
        }
        Ok(name)
    }

    fn gate(&mut self) -> Parsed<Name> {
        self.name("a gate")
    }

    fn sort(&mut self) -> Parsed<Name> {
        self.name("a sort")
    }

    /// `x, y : S`
    fn variables(&mut self) -> Parsed<Variables> {
        let names = self.separated(|parser| parser.name("a variable"))?;
        if self.eat(Kind::Colon) {
            return Ok(Variables { names, sort: self.sort()? });
        }
        if self.at(NAME) {
            return Err(self.fail(self.expected("`,` or `:`")));
        }
        let variable = self.slice(self.previous());
        let error = Diagnostic::error(format!("variable `{variable}` has no sort"))
            .at(self.previous(), "")
            .help(format!("give it one: `{variable} : SORT`"));
        self.complain(error);
        Ok(Variables { names, sort: self.missing_name() })
    }
}
