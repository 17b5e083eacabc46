//! The layout of statements. A keyword is found from the statement next to it.

use karri_layout::Rank;

use super::{Rules, STEP};
use crate::syntax::{Clause, Loop, Name, Statement, StatementId};

impl Rules<'_> {
    /// Its first and last token.
    pub(super) fn extent(&self, statement: StatementId) -> (usize, usize) {
        let span = self.syntax.statements[statement].1;
        (self.page.first(span), self.page.last(span))
    }

    /// A statement that holds others shares its line with none that does.
    fn force_if_compound(&mut self, statement: StatementId, gap: usize) {
        use Statement::*;
        if let If { .. } | Loop(_) | Alt(_) | Par { .. } | Disrupt(..) =
            self.syntax.statements[statement].0
        {
            self.page.force(gap);
        }
    }

    /// Gives the token after it.
    pub(super) fn block(&mut self, body: StatementId) -> usize {
        let (first, last) = self.extent(body);
        self.page.block(first, last);
        self.force_if_compound(body, first);
        last + 1
    }

    /// As in `if c then`. If it takes several lines, the last starts with `word`.
    fn heading(&mut self, first: usize, word: usize, hang: usize) {
        self.page.wrap(word);
        self.page.group(first, word, hang);
    }

    /// `var x: T, y: U in`, or else a line for each type.
    fn declarations(&mut self, keyword: usize, closer: usize) {
        self.page.line(keyword + 1, STEP);
        for token in keyword + 3..closer {
            if self.page.text(token) == "," && self.page.text(token - 2) == ":" {
                self.page.line(token + 1, STEP);
            }
        }
        self.heading(keyword, closer, STEP);
    }

    pub(super) fn statement(&mut self, statement: StatementId) {
        let (first, last) = self.extent(statement);
        match &self.syntax.statements[statement].0 {
            Statement::Sequence(parts) => {
                let second = self.extent(parts[1]).0;
                parts.iter().for_each(|part| self.force_if_compound(*part, second));
                parts[1..].iter().for_each(|part| self.page.line(self.extent(*part).0, 0));
            }
            Statement::Var(_, body) | Statement::Hide(_, body) => {
                self.declarations(first, self.extent(*body).0 - 1);
                let end = self.block(*body);
                self.page.force(end);
            }
            Statement::If { branches, otherwise, .. } => {
                let mut keyword = first;
                for &(_, body) in branches {
                    self.heading(keyword, self.extent(body).0 - 1, STEP);
                    keyword = self.block(body);
                }
                otherwise.iter().for_each(|body| _ = self.block(*body));
            }
            Statement::Loop(repetition) => self.repetition(first, repetition),
            Statement::Disrupt(body, by) => _ = [*body, *by].map(|part| self.block(part)),
            Statement::Alt(branches) => self.branches(first + 1, branches, false),
            Statement::Par { gates, branches } => {
                let mut opener = first;
                if !gates.is_empty() {
                    while self.page.text(opener) != "in" {
                        opener += 1;
                        if self.page.before(opener) == "#" {
                            self.page.join(opener);
                        }
                    }
                    self.heading(first, opener, "par ".len());
                }
                self.branches(opener + 1, &Vec::from_iter(branches.iter().map(|it| it.1)), true);
            }
            Statement::Case { clauses, .. } => self.case(first, clauses),
            Statement::Trap { handlers, body } => self.trap(first, handlers, *body),
            Statement::Assert { raises: Some(name), .. } => {
                self.page.fill(self.page.first(name.span) - 1, Rank::Clause)
            }
            _ => {}
        }
        self.page.group(first, last, STEP);
    }

    fn repetition(&mut self, first: usize, Loop { label, start, step, body, .. }: &Loop) {
        let keyword = self.extent(*body).0 - if label.is_some() { 3 } else { 1 };
        if let Some((start, step)) = start.zip(*step) {
            self.page.fill(self.extent(start).1 + 1, Rank::Clause);
            self.page.fill(self.extent(step).0 - 1, Rank::Clause);
        }
        if keyword > first {
            self.heading(first, keyword, STEP);
        }
        self.block(*body);
    }

    /// A body after `pattern ->` or the like, which starts at `first`.
    fn arm(&mut self, first: usize, body: StatementId) {
        let (start, last) = self.extent(body);
        if start > first {
            self.page.group(first, start - 1, 0);
            self.page.line(start, STEP);
            self.force_if_compound(body, start);
            self.page.group(first, last, STEP);
        }
    }

    /// The separators stand alone or before their branch, as in the original.
    fn branches(&mut self, mut first: usize, bodies: &[StatementId], prefers_before: bool) {
        let separators = || bodies[..bodies.len() - 1].iter().map(|body| self.extent(*body).1 + 1);
        let is_before = !separators().any(|separator| self.page.was_broken(separator + 1))
            && (prefers_before || separators().any(|separator| self.page.was_broken(separator)));
        for (index, &body) in bodies.iter().enumerate() {
            let end = self.extent(body).1 + 1;
            if index == 0 || !is_before {
                self.page.line(first, STEP);
            }
            self.arm(first, body);
            self.force_if_compound(body, end);
            self.page.close(end);
            first = end + 1;
        }
    }

    /// A line for one of several arms, with the `|` before it in the margin.
    fn barred_arm(&mut self, first: usize, body: StatementId) -> usize {
        if self.page.before(first) == "|" {
            self.page.close(first - 1);
            self.page.spaces(first, STEP as u8 - 1);
        } else {
            self.page.line(first, STEP);
        }
        self.arm(first, body);
        self.extent(body).1 + 1
    }

    fn case(&mut self, keyword: usize, clauses: &[Clause]) {
        let pattern = self.page.first(self.syntax.expressions[clauses[0].alternatives[0].0[0]].1);
        let opener = (keyword..pattern).rfind(|it| self.page.text(*it) == "in").unwrap_or(keyword);
        if let Some(var) = (keyword..opener).find(|token| self.page.text(*token) == "var") {
            self.page.group(var, opener, "var ".len());
            self.page.close(var);
        }
        self.page.group(keyword, opener, "case ".len());
        let mut before = opener + usize::from(self.page.text(opener + 1) == "|");
        for clause in clauses {
            for token in before + 1..self.extent(clause.body).0 {
                if self.page.text(token) == "|" {
                    self.page.fill(token, Rank::Clause);
                }
            }
            before = self.barred_arm(before + 1, clause.body);
        }
        self.page.close(before);
        self.page.force(before);
    }

    fn trap(&mut self, keyword: usize, handlers: &[(Name, StatementId)], body: StatementId) {
        let mut next = keyword + 1;
        for (_, handler) in handlers {
            let is_separated = matches!(self.page.text(next), "|" | ",");
            next = self.barred_arm(next + usize::from(is_separated), *handler);
        }
        self.page.close(next);
        self.page.force(next);
        self.block(body);
    }
}
