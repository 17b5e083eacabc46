//! The layout of a module and its definitions, which start at the margin.

use karri_layout::{Class, Rank};

use super::{Rules, STEP};
use crate::syntax::{Module, Routine};

/// So that the rest of a heading is not taken for the body.
const HEADING_HANG: usize = 2 * STEP;

impl Rules<'_> {
    fn find(&self, from: usize, word: &str) -> usize {
        let end = self.page.count();
        (from..end).find(|token| self.page.text(*token) == word).unwrap_or(end - 1)
    }

    /// Gives the token after its `is`.
    fn definition_heading(&mut self, keyword: usize) -> usize {
        let is = self.find(keyword, "is");
        for token in keyword + 2..is {
            if matches!(self.page.text(token), "with" | "raises") {
                self.page.hug(token, Rank::Clause);
            }
        }
        self.page.group(keyword, is, HEADING_HANG);
        is + 1
    }

    /// Puts each pragma of a run on a line, and gives the token after them.
    fn pragmas(&mut self, mut token: usize, offset: usize) -> usize {
        let page = &mut self.page;
        while page.text(token) == "!" {
            page.line(token, offset);
            token += 2;
            while page.is(token, Class::String)
                || page.is(token, Class::Number)
                || matches!(page.text(token), "-" | "+" | ",")
            {
                page.glue(token);
                token += 1;
            }
        }
        token
    }

    pub(super) fn module(&mut self, module: &Module) {
        let (start, end) = (self.definition_heading(0), self.page.count() - 2);
        let mut keyword = self.pragmas(start, 0);
        let mut previous = "module";
        while keyword < end {
            let (kind, first) = (self.page.text(keyword), self.definition_heading(keyword));
            let closer = self.find(first, kind) - 1;
            self.page.definition(
                keyword,
                0,
                kind == previous && matches!(kind, "type" | "channel"),
            );
            match kind {
                "type" => self.type_body(first, closer),
                "channel" => {
                    let profiles = first + usize::from(self.page.text(first) == "raise");
                    self.page.line(profiles, STEP);
                    self.page.list(profiles, closer - 1, true);
                }
                _ => {
                    self.pragmas(first, STEP);
                    if !self.page.was_broken(keyword) {
                        self.page.force(closer);
                    }
                }
            }
            self.page.close(closer);
            self.page.group(keyword, closer + 1, STEP);
            (keyword, previous) = (closer + 2, kind);
        }
        module.functions.iter().chain(&module.processes).for_each(|routine| self.routine(routine));
        self.page.close(end);
        self.page.blank(end);
        self.page.group(0, end + 1, 0);
    }

    fn type_body(&mut self, first: usize, end: usize) {
        let shape = self.pragmas(first, STEP);
        let with = (shape..end).find(|token| self.page.text(*token) == "with").unwrap_or(end);
        if shape < with {
            let has_fields = (shape..with).any(|token| self.page.text(token) == "(");
            self.page.line(shape, STEP);
            self.page.list(shape, with - 1, has_fields);
        }
        if with < end {
            self.page.line(with, STEP);
            self.page.group(with, end - 1, "with ".len());
        }
    }

    fn routine(&mut self, Routine { requires, ensures, body, .. }: &Routine) {
        for &assertion in requires.iter().chain(ensures) {
            let (first, last) = self.extent(assertion);
            self.page.line(first, STEP);
            if self.page.text(last + 1) == ";" {
                self.pragmas(last + 2, STEP);
            }
        }
        body.iter().for_each(|body| _ = self.block(*body));
    }
}
