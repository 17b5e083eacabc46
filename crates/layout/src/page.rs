//! The tokens of a text, and what a language says about the gaps between them.
//!
//! Tokens are named by their index. A gap has the index of the token after it, and belongs to the
//! innermost group that holds both its neighbours.

use std::ops::Range;

use karri_source::{Diagnostic, Span};

use crate::{Class, Lexeme, print};

/// Where a line that is too long is broken: rather at an earlier one of these than at a later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Clause,
    Part,
    /// The comma after `x : T`.
    Declaration,
    Comma,
    Implication,
    Disjunction,
    Conjunction,
    Comparison,
    Operator,
    Operand,
}

impl Rank {
    /// That of an infix operator, by its usual meaning.
    pub fn of(operator: &str) -> Rank {
        let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(operator));
        match operator {
            "=" | "==" | "<>" | "!=" | "<" | "<=" | ">" | ">=" => Rank::Comparison,
            _ if is(&["and"]) => Rank::Conjunction,
            _ if is(&["or", "xor"]) => Rank::Disjunction,
            _ if is(&["=>", "<=>", "implies", "iff", "equ"]) => Rank::Implication,
            _ => Rank::Operator,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    Never,
    /// Only if what follows does not fit. One that `hugs` stays if a new line would not do either.
    Fill {
        rank: Rank,
        hugs: bool,
    },
    /// With all the others of its group. One that `closes` ends what is before it.
    Line {
        offset: usize,
        closes: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub spaces: u8,
    pub split: Split,
    /// Whether no group around it can be on one line.
    pub is_forced: bool,
    pub is_blank: bool,
    /// Indices in [`Page::comments`].
    pub comments: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub first: usize,
    pub last: usize,
    pub hang: usize,
}

/// A text that is being laid out. Each gap starts as one space.
pub struct Page<'a> {
    pub(crate) source: &'a str,
    pub(crate) tokens: Vec<Lexeme>,
    pub(crate) comments: Vec<Lexeme>,
    /// One more than there are tokens.
    pub(crate) gaps: Vec<Gap>,
    pub(crate) groups: Vec<Group>,
    pub(crate) step: usize,
    partners: Vec<u32>,
    lex: fn(&str) -> Vec<Lexeme>,
}

impl<'a> Page<'a> {
    /// `step` is the language's unit of indentation.
    pub fn new(source: &'a str, lex: fn(&str) -> Vec<Lexeme>, step: usize) -> Self {
        let (mut tokens, mut comments, mut gaps, mut first) = (vec![], vec![], vec![], 0);
        for lexeme in lex(source).into_iter().map(Some).chain([None]) {
            if let Some(comment) = lexeme.filter(|it| it.is_comment()) {
                comments.push(comment);
                continue;
            }
            let comments = first..comments.len() as u32;
            first = comments.end;
            let (is_forced, is_blank) = (false, false);
            gaps.push(Gap { spaces: 1, split: Split::Never, is_forced, is_blank, comments });
            tokens.extend(lexeme);
        }
        let partners = (0..tokens.len() as u32).collect();
        Page { source, tokens, comments, gaps, groups: Vec::new(), step, partners, lex }
    }

    /// How many tokens there are.
    pub fn count(&self) -> usize {
        self.tokens.len()
    }

    /// Empty outside the page.
    pub fn text(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| token.of(self.source))
    }

    /// The text of the token before this one, if there is one.
    pub fn before(&self, token: usize) -> &'a str {
        self.text(token.wrapping_sub(1))
    }

    pub fn is(&self, token: usize, class: Class) -> bool {
        self.tokens.get(token).is_some_and(|token| token.class == class)
    }

    pub fn lexeme(&self, token: usize) -> Lexeme {
        self.tokens[token]
    }

    pub fn first(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.start < span.start)
    }

    pub fn last(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.start < span.end).saturating_sub(1)
    }

    /// The other bracket of a pair, or else the token itself.
    pub fn partner(&self, token: usize) -> usize {
        self.partners.get(token).map_or(token, |partner| *partner as usize)
    }

    /// The bytes of a gap, with its comments.
    pub(crate) fn between(&self, gap: usize) -> Range<usize> {
        let start = gap.checked_sub(1).map_or(0, |token| self.tokens[token].end as usize);
        start..self.tokens.get(gap).map_or(self.source.len(), |token| token.start as usize)
    }

    /// Whether the original has no white space or comment here.
    pub fn was_joined(&self, gap: usize) -> bool {
        self.between(gap).is_empty()
    }

    /// Whether the original starts a line here.
    pub fn was_broken(&self, gap: usize) -> bool {
        gap == 0 || self.source[self.between(gap)].contains(['\n', '\r'])
    }

    /// No space, unless the two tokens would then read as another.
    pub fn join(&mut self, gap: usize) {
        let (left, right) = (self.before(gap), self.text(gap));
        let stay_apart = || {
            let joined = (self.lex)(&[left, right].concat());
            joined.first().is_some_and(|first| first.range() == (0..left.len()))
        };
        if self.was_joined(gap) || stay_apart() {
            self.spaces(gap, 0);
        }
    }

    pub fn spaces(&mut self, gap: usize, count: u8) {
        self.gaps[gap].spaces = count;
    }

    /// Takes back any leave to break the line here.
    pub fn glue(&mut self, gap: usize) {
        self.gaps[gap].split = Split::Never;
    }

    /// Breaks the line if what follows, up to a gap of this rank or an earlier one, does not fit.
    pub fn fill(&mut self, gap: usize, rank: Rank) {
        self.gaps[gap].split = Split::Fill { rank, hugs: false };
    }

    /// As [`Self::fill`], but not if what follows is too long for a new line as well.
    pub fn hug(&mut self, gap: usize, rank: Rank) {
        self.gaps[gap].split = Split::Fill { rank, hugs: true };
    }

    /// Starts a line, this far into its group, unless the whole group is on one line. It is not if
    /// the original has a line break here.
    pub fn line(&mut self, gap: usize, offset: usize) {
        self.gaps[gap].is_forced |= self.was_broken(gap);
        self.gaps[gap].split = Split::Line { offset, closes: false };
    }

    /// A [`Self::line`] at the edge of its group, for a token that ends what is before it.
    pub fn close(&mut self, gap: usize) {
        self.gaps[gap].is_forced |= self.was_broken(gap);
        self.wrap(gap);
    }

    /// As [`Self::close`], whatever the original has.
    pub fn wrap(&mut self, gap: usize) {
        self.gaps[gap].split = Split::Line { offset: 0, closes: true };
    }

    /// Indents these tokens by a step, and closes with the next.
    pub fn block(&mut self, first: usize, last: usize) {
        self.line(first, self.step);
        self.close(last + 1);
    }

    /// Keeps every group around this gap from being on one line.
    pub fn force(&mut self, gap: usize) {
        self.gaps[gap].is_forced = true;
    }

    /// Makes this [`Self::line`] leave a blank one.
    pub fn blank(&mut self, gap: usize) {
        self.force(gap);
        self.gaps[gap].is_blank = true;
    }

    /// Starts a line for a definition. It has a blank one before it, unless it `is_like_last` and
    /// the original has none.
    pub fn definition(&mut self, first: usize, offset: usize, is_like_last: bool) {
        self.line(first, offset);
        if !(is_like_last && self.was_broken(first)) {
            self.blank(first);
        }
    }

    /// Its lines are indented from the column of its first token: by `hang` after a
    /// [`Self::fill`]. Of two groups with the same tokens, the later is outside.
    pub fn group(&mut self, first: usize, last: usize, hang: usize) {
        if first < last {
            self.groups.push(Group { first, last, hang });
        }
    }

    /// A list that keeps the original's line breaks after its commas, and fills its lines. If there
    /// are none, one that `is_tall` has either one line or one for each item.
    pub fn list(&mut self, first: usize, last: usize, is_tall: bool) {
        self.group(first, last, 0);
        let outer = std::iter::successors(Some(first), |it| Some(self.partner(*it).max(*it) + 1));
        let commas = outer.take_while(|it| *it < last).filter(|it| self.text(*it) == ",");
        let mut items: Vec<_> = commas.map(|comma| comma + 1).collect();
        if !is_tall || items.iter().any(|item| self.was_broken(*item)) {
            items.retain(|item| self.was_broken(*item));
        }
        items.into_iter().for_each(|item| self.line(item, 0));
    }

    /// What all languages do with `,`, `;` and these pairs of brackets. False if they do not pair.
    pub fn punctuate(&mut self, brackets: &[[&str; 2]]) -> bool {
        // Each with the gap after its last comma.
        let (mut open, mut are_paired) = (Vec::new(), true);
        for token in 0..self.count() {
            if !self.is(token, Class::Punctuation) {
                continue;
            }
            let text = self.text(token);
            if text == "," || text == ";" {
                self.join(token);
            }
            if text == "," {
                let is_typed = token > 2 && self.text(token - 2) == ":";
                self.fill(token + 1, if is_typed { Rank::Declaration } else { Rank::Comma });
                open.last_mut().into_iter().for_each(|(_, item)| *item = token + 1);
            } else if brackets.iter().any(|[opener, _]| *opener == text) {
                open.push((token, token + 1));
            } else if text != "[]" && brackets.iter().any(|[_, closer]| text.starts_with(closer)) {
                match open.pop() {
                    Some((opener, last_item)) => self.enclose(opener, last_item, token),
                    None => are_paired = false,
                }
            }
        }
        are_paired && open.is_empty()
    }

    fn enclose(&mut self, opener: usize, last_item: usize, closer: usize) {
        (self.partners[opener], self.partners[closer]) = (closer as u32, opener as u32);
        self.group(opener, closer, self.text(opener).len());
        self.join(opener + 1);
        self.join(closer);
        if let Split::Fill { hugs, .. } = &mut self.gaps[last_item].split {
            *hugs = true;
        }
        if opener + 1 < closer {
            self.hug(opener + 1, Rank::Comma);
        }
    }

    /// The text, once it is known to read as the original does.
    pub fn finish(mut self) -> Result<String, Diagnostic> {
        self.groups.reverse();
        self.groups.sort_by_key(|group| (group.first, std::cmp::Reverse(group.last)));
        let text = print::print(&self);
        let before = Lexeme::merged(self.tokens.into_iter(), self.comments.into_iter());
        let after = (self.lex)(&text);
        if before.iter().map(|it| it.of(self.source)).eq(after.iter().map(|it| it.of(&text))) {
            return Ok(text);
        }
        Err(Diagnostic::error("karri cannot lay this text out without changing a token")
            .help("nothing was changed; this is a fault of karri, so please report it"))
    }
}
