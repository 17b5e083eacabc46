//! Specifications, processes and `library` clauses.

use karri_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::lexer::{Keyword, Kind};
use crate::syntax::{Definition, ExpressionKind, File, ProcessDefinition, ProcessId, Symbol};

const AFTER_WHERE: &str = "a definition, or `endspec`";

impl Parser<'_> {
    pub(super) fn file(&mut self, is_library: bool) -> File {
        let mut file = File::default();
        if !self.at(Keyword::Specification) && !is_library {
            let error = self.expected("`specification`");
            let help = self.common_slip().unwrap_or_else(|| {
                "a model is `specification NAME [GATES] : noexit behaviour ... where ... endspec`; \
                 a file of definitions alone is named `NAME.lib`"
                    .to_owned()
            });
            self.complain(error.help(help));
            self.skip_until(|kind| kind == Keyword::Specification.into());
            self.believed_from = self.position + 1;
        }
        if self.at(Keyword::Specification) {
            file.specification = Some(self.specification(&mut file.definitions));
            let _ = self.expect(Kind::End, "nothing after `endspec`");
            return file;
        }
        loop {
            file.definitions.extend(self.definitions("`type`, `process` or `library`"));
            if self.expect(Kind::End, "`type`, `process` or `library`").is_ok() {
                return file;
            }
            self.advance();
        }
    }

    fn specification(&mut self, globals: &mut Vec<Definition>) -> ProcessId {
        let mut definition = self.header();
        *globals = self.definitions("`behaviour`, or a definition");
        if self.expect(Keyword::Behaviour, "`behaviour`").is_ok() {
            self.body(&mut definition);
        }
        if self.at_definition() {
            self.fail(self.expected("`where` before the definitions"));
        }
        let mut closed = false;
        while !closed {
            if self.eat(Keyword::Where) {
                definition.locals.extend(self.definitions(AFTER_WHERE));
            }
            closed = self.close(Keyword::Endspec, "`endspec`", definition.span).is_ok()
                || self.at(Kind::End);
            if !closed {
                if !self.at_definition() {
                    self.advance();
                    self.skip_until(|_| false);
                }
                definition.locals.extend(self.definitions(AFTER_WHERE));
            }
        }
        self.finish(definition)
    }

    fn process(&mut self) -> ProcessId {
        let failures = self.failures;
        let mut definition = self.header();
        let _ = self.expect(Kind::Defines, "`:=`");
        let has_header = self.failures == failures;
        self.body(&mut definition);
        if !has_header && definition.name.symbol != Symbol::MISSING {
            self.contain(definition.span, failures);
            self.report.doubt(definition.name.span);
        }
        if self.eat(Keyword::Where) {
            definition.locals = self
                .nested(|parser| Ok(parser.definitions("a definition, or `endproc`")))
                .unwrap_or_default();
        }
        let failures = self.failures;
        let _ = self.close(Keyword::Endproc, "`endproc`", definition.span);
        // After a `where`, it would have taken in the definitions that follow it.
        if definition.locals.is_empty() {
            self.contain(self.span(), failures);
        }
        self.finish(definition)
    }

    fn finish(&mut self, mut definition: ProcessDefinition) -> ProcessId {
        definition.span = self.since(definition.span).to(definition.body_span);
        self.syntax.processes.push(definition)
    }

    fn body(&mut self, definition: &mut ProcessDefinition) {
        let before = self.previous();
        definition.body = self.contained(Self::whole_behaviour);
        definition.body_span = self.up_to_next(Span { start: before.end, ..before });
    }

    /// From the opening keyword to the functionality.
    fn header(&mut self) -> ProcessDefinition {
        let keyword = self.advance();
        let mut definition = ProcessDefinition {
            name: self.missing_name(),
            gates: Vec::new(),
            parameters: Vec::new(),
            exit: None,
            functionality_span: keyword,
            body: self.expression(ExpressionKind::Missing, keyword),
            body_span: keyword,
            locals: Vec::new(),
            span: keyword,
        };
        if self.header_parts(&mut definition).is_err() {
            self.skip_until(|kind| kind == Kind::Defines);
        }
        definition
    }

    fn header_parts(&mut self, definition: &mut ProcessDefinition) -> Parsed<()> {
        definition.name = self.name("a name")?;
        definition.span = self.since(definition.span);
        // Those before an error are kept.
        let ProcessDefinition { gates, parameters, .. } = definition;
        self.optional_list(Kind::OpenSquare, |parser| parser.gate().map(|it| gates.push(it)))?;
        self.optional_list(Kind::Open, |parser| parser.variables().map(|it| parameters.push(it)))?;
        if self.at(Kind::Defines) || self.at_boundary() {
            let name = self.slice(definition.name.span);
            let error = Diagnostic::error(format!("`{name}` does not say whether it can exit"))
                .at(self.span(), "")
                .help("write `: noexit` or `: exit` before this");
            self.complain(error);
            return Ok(());
        }
        self.expect(Kind::Colon, "`: noexit` or `: exit`")?;
        let first = self.span();
        if !self.eat(Keyword::Noexit) {
            self.expect(Keyword::Exit, "`noexit` or `exit`")?;
            definition.exit = Some(self.optional_list(Kind::Open, Self::sort)?);
        }
        definition.functionality_span = self.since(first);
        Ok(())
    }

    fn at_definition(&self) -> bool {
        self.at(Keyword::Process)
            || self.at(Keyword::Type)
            || self.at(Keyword::Library)
            || self.at_shorthand_type()
    }

    fn definitions(&mut self, expected: &str) -> Vec<Definition> {
        let mut definitions = Vec::new();
        loop {
            let keyword = self.span();
            if self.at(Keyword::Process) {
                definitions.push(Definition::Process(self.process()));
            } else if self.at(Keyword::Type) || self.shorthand_header().is_some() {
                definitions.push(Definition::Type(self.type_definition()));
            } else if self.eat(Keyword::Library) {
                match self.library(keyword) {
                    Ok(library) => definitions.push(library),
                    Err(_) => self.skip_until(|_| false),
                }
            } else if self.at_boundary() {
                return definitions;
            } else {
                self.fail(self.expected(expected));
                self.skip_until(|_| false);
            }
        }
    }

    fn library(&mut self, keyword: Span) -> Parsed<Definition> {
        let names = self.separated(|parser| parser.name("a library"))?;
        self.close(Keyword::Endlib, "`,` or `endlib`", keyword)?;
        self.libraries.extend(&names);
        Ok(Definition::Library(names))
    }
}
