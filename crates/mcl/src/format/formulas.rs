//! The layout of a formula, in one pass over its tokens.
//!
//! A *part* is the text between two brackets, commas or keywords of one construct. If it is long,
//! each of its loosest connectives starts or ends a line.

use std::ops::Range;

use foldhash::HashMap;
use karri_layout::{Class, Page, Rank};

use super::STEP;

const BLOCKS: [&str; 7] = ["if", "let", "case", "while", "repeat", "for", "loop"];

/// A construct that is open.
#[derive(Default)]
struct Frame<'a> {
    opener: &'a str,
    first: usize,
    /// Where its current part starts.
    part: usize,
    /// The gaps where that part may break, at a connective.
    connectives: Vec<(usize, Rank)>,
    /// Whether the next `.` ends `mu X` or the like.
    is_binding: bool,
    /// Where the arm of a `case` starts, once it is past its `->`.
    arm: Option<usize>,
}

struct Formula<'a, 'b> {
    page: &'b mut Page<'a>,
    open: Vec<Frame<'a>>,
    /// For the first token of each block, its `end`.
    ends: HashMap<usize, usize>,
    /// Whether the last token ended an operand.
    is_after_operand: bool,
}

/// Macros know words such as `2nd` and `état`, which are several tokens here.
pub fn keep_words(page: &mut Page, tokens: Range<usize>) {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    for token in tokens {
        let is_inside =
            page.before(token).ends_with(is_letter) && page.text(token).starts_with(is_letter);
        if is_inside && page.was_joined(token) {
            page.spaces(token, 0);
            page.glue(token);
        }
    }
}

/// A keyword that has no `end` is a name.
fn block_ends(page: &Page, tokens: Range<usize>) -> HashMap<usize, usize> {
    let (mut open, mut ends) = (BLOCKS.map(|_| Vec::new()), HashMap::default());
    for token in tokens {
        match BLOCKS.iter().position(|keyword| *keyword == page.text(token)) {
            Some(kind) if page.before(token) == "end" => {
                ends.extend(open[kind].pop().map(|first| (first, token - 1)))
            }
            Some(kind) => open[kind].push(token),
            None => {}
        }
    }
    ends
}

pub fn lay(page: &mut Page, tokens: Range<usize>) {
    let whole = Frame { part: tokens.start, ..Frame::default() };
    let ends = block_ends(page, tokens.clone());
    let mut formula = Formula { page, open: vec![whole], ends, is_after_operand: false };
    for token in tokens.clone() {
        formula.is_after_operand = formula.token(token);
    }
    while !formula.open.is_empty() {
        formula.end_part(tokens.end);
        formula.open.pop();
    }
    keep_words(page, tokens);
}

impl<'a> Formula<'a, '_> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.open.last_mut().expect("the whole formula stays open")
    }

    fn push(&mut self, first: usize) {
        let opener = self.page.text(first);
        self.open.push(Frame { opener, first, part: first + 1, ..Frame::default() });
    }

    fn connective(&mut self, gap: usize, rank: Rank) {
        self.frame().connectives.push((gap, rank));
    }

    /// The next part starts after the token `end`.
    fn end_part(&mut self, end: usize) {
        let first = std::mem::replace(&mut self.frame().part, end + 1);
        let mut connectives = std::mem::take(&mut self.frame().connectives);
        connectives.retain(|(gap, _)| first < *gap && *gap < end);
        self.arrange(first..end, &connectives, 0);
    }

    /// It recurses once for each rank.
    fn arrange(&mut self, tokens: Range<usize>, connectives: &[(usize, Rank)], offset: usize) {
        let loosest = connectives.iter().map(|(_, rank)| *rank).min();
        if let Some(loosest) = loosest.filter(|rank| *rank <= Rank::Conjunction) {
            let (mut first, mut passed) = (tokens.start, 0);
            for inner in connectives.split(|(_, rank)| *rank == loosest) {
                passed += inner.len() + 1;
                let next = connectives.get(passed - 1).map(|(gap, _)| *gap);
                next.into_iter().for_each(|gap| self.page.line(gap, offset));
                let end = next.unwrap_or(tokens.end);
                self.arrange(first..end, inner, STEP);
                first = end;
            }
        } else {
            connectives.iter().for_each(|&(gap, rank)| self.page.fill(gap, rank));
        }
        self.page.group(tokens.start, tokens.end.saturating_sub(1), STEP);
    }

    /// Tells whether it ends an operand.
    fn token(&mut self, token: usize) -> bool {
        let (text, next) = (self.page.text(token), self.page.text(token + 1));
        let Frame { opener, first, is_binding, .. } = *self.frame();
        let is_bracket = matches!(opener, "(" | "[" | "{");
        let is_last = matches!(next, "" | "." | "|" | ")" | "]" | ">" | "*" | "+" | "," | "{")
            || next.starts_with("end") && self.page.is(token + 1, Class::Keyword)
            || matches!(next, "else" | "elsif" | "until");
        match text {
            _ if is_bracket && self.page.partner(first) == token
                || (opener, text) == ("<", ">") =>
            {
                return self.close_bracket(token);
            }
            _ if self.ends.get(&first) == Some(&token) && self.open.len() > 1 => {
                self.close_block(token)
            }
            _ if self.ends.contains_key(&token) => {
                self.push(token);
                if text == "repeat" || text == "loop" && !matches!(next, "(" | ":" | "in") {
                    self.page.line(token + 1, STEP);
                }
            }
            "(" | "[" | "{" if self.page.partner(token) > token => self.open_bracket(token),
            "<" if !self.is_after_operand => self.push(token),
            "," if is_bracket => self.end_part(token),
            "mu" | "nu" | "exists" | "forall" if !self.is_after_operand && next != "." => {
                self.frame().is_binding = true
            }
            "." if is_binding => {
                self.frame().is_binding = false;
                self.page.fill(token + 1, Rank::Comparison);
            }
            "." => self.connective(token + 1, Rank::Comma),
            "*" | "+" | "?" if self.is_after_operand && is_last => {
                self.page.join(token);
                return true;
            }
            "!" | "?" => {
                self.page.hug(token, Rank::Part);
                self.page.join(token + 1);
            }
            "-" | "+" if !self.is_after_operand => self.page.join(token + 1),
            ":" if next != "(" => {
                self.page.join(token);
                self.page.join(token + 1);
            }
            "where" => self.page.fill(token, Rank::Clause),
            _ if BLOCKS.contains(&opener) && self.block_word(token) => {}
            "|" => self.connective(token, Rank::Part),
            "@" | "-|" => return next != "(",
            "true" | "false" | "tau" | "nil" | "any" | ")" | "}" => return true,
            "..." | ":=" | "," | ":" | "not" => {}
            _ if self.page.before(token) == "end" => return true,
            _ if self.is_after_operand && self.page.is(token, Class::Operator)
                || Rank::of(text) < Rank::Operator =>
            {
                self.connective(token, Rank::of(text))
            }
            _ => return !self.page.is(token, Class::Keyword),
        }
        false
    }

    fn open_bracket(&mut self, token: usize) {
        if self.page.text(token) == "{" && self.is_after_operand {
            // A counter, as in `R{3}`.
            self.page.join(token);
        } else if self.page.text(token) != "(" {
            self.page.spaces(token + 1, 1);
            self.page.spaces(self.page.partner(token), 1);
            self.page.glue(token + 1);
        }
        self.push(token);
    }

    fn close_bracket(&mut self, token: usize) -> bool {
        self.end_part(token);
        let Frame { opener, first, .. } = *self.frame();
        self.open.pop();
        let is_modality = matches!(opener, "[" | "<");
        if is_modality {
            self.page.wrap(token);
            self.page.fill(token + 1, Rank::Operand);
        }
        if opener == "<" {
            self.page.group(first, token, STEP);
        }
        !is_modality
    }

    fn end_arm(&mut self, end: usize) {
        self.end_part(end);
        if let Some(first) = self.frame().arm.take() {
            self.page.group(first, end - 1, STEP);
        }
        self.page.close(end);
    }

    fn close_block(&mut self, end: usize) {
        let first = self.frame().first;
        self.end_arm(end);
        self.page.group(first, end + 1, STEP);
        self.open.pop();
    }

    /// Whether this is a word that parts the open block.
    fn block_word(&mut self, token: usize) -> bool {
        let Frame { opener, part, arm, .. } = *self.frame();
        match (opener, self.page.text(token)) {
            ("if", "then")
            | ("let" | "loop", "in")
            | ("case", "in" | "is")
            | ("while" | "for", "do") => {
                self.end_part(token);
                self.page.line(token + 1, STEP);
            }
            ("if", "else") => {
                self.end_arm(token);
                self.page.line(token + 1, STEP);
            }
            ("if", "elsif") | ("repeat", "until") => self.end_arm(token),
            ("case", "|") if arm.is_some() && self.starts_arm(token + 1) => self.end_arm(token),
            ("case", "->") => {
                self.end_part(token);
                self.frame().arm = Some(part);
                self.page.line(token + 1, STEP);
            }
            _ => return false,
        }
        true
    }

    /// Whether a pattern starts here, and not another regular formula.
    fn starts_arm(&self, first: usize) -> bool {
        let is_label = self.page.is(first, Class::String) || self.page.is(first, Class::Name);
        let is_typed = matches!(self.page.text(first + 1), "->" | "where" | ":");
        is_typed || !is_label && !matches!(self.page.text(first), "{" | "(" | "not" | "tau" | "nil")
    }
}
