//! From POSIX basic regular expressions to the syntax of `fancy-regex`.
//!
//! GNU's `\|`, `\+`, `\?`, `\w`, `\s`, `\<`, `\>` and `\b` are accepted too. Classes are ASCII, as
//! in the C locale. Tested against a matcher written from the definition.

use karri_source::Diagnostic;

use crate::Excerpt;

/// The largest count in `\{m,n\}`: POSIX's `RE_DUP_MAX` on Linux.
const MAX_REPEATS: u32 = 32767;

const CLASSES: [&str; 12] = [
    "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space",
    "upper", "xdigit",
];

const WORD_START: &str = "(?<![[:word:]])(?=[[:word:]])";
const WORD_END: &str = "(?<=[[:word:]])(?![[:word:]])";

pub struct Translation {
    pub regex: String,
    pub groups: usize,
}

struct Translator<'a> {
    source: Excerpt<'a>,
    /// Where the token in hand starts, and where the next does.
    start: usize,
    next: usize,
    regex: String,
    /// Where in `regex` the operand of a repetition would start, if one may come.
    operand: Option<usize>,
    is_repeated: bool,
    is_at_branch_start: bool,
    /// Per open group: its number, and where it starts in the source and in `regex`.
    open: Vec<(usize, usize, usize)>,
    groups: usize,
}

pub fn translate(source: Excerpt) -> Result<Translation, Diagnostic> {
    let mut translator = Translator {
        source,
        start: 0,
        next: 0,
        regex: String::new(),
        operand: None,
        is_repeated: false,
        is_at_branch_start: true,
        open: Vec::new(),
        groups: 0,
    };
    while let Some(letter) = translator.take() {
        translator.token(letter)?;
        translator.start = translator.next;
    }
    if let Some(&(_, start, _)) = translator.open.last() {
        (translator.start, translator.next) = (start, start + 2);
        return Err(translator.error("this `\\(` is never closed", "add `\\)`; a plain `(` is `(`"));
    }
    Ok(Translation { regex: translator.regex, groups: translator.groups })
}

fn literal(letter: char) -> String {
    if letter.is_ascii_alphanumeric() {
        letter.into()
    } else {
        format!("\\x{{{:x}}}", letter as u32)
    }
}

impl<'a> Translator<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.next..]
    }

    fn take(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.next += letter.len_utf8())
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.next += if is_there { prefix.len() } else { 0 };
        is_there
    }

    /// The text before `closer`, both of which are then skipped.
    fn take_until(&mut self, closer: &str) -> Option<&'a str> {
        let (text, _) = self.rest().split_once(closer)?;
        self.next += text.len() + closer.len();
        Some(text)
    }

    fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source.slice(self.start..self.next).span, "").help(help)
    }

    fn token(&mut self, letter: char) -> Result<(), Diagnostic> {
        let is_at_branch_start = std::mem::take(&mut self.is_at_branch_start);
        let is_at_branch_end = matches!(self.rest().as_bytes(), [] | [b'\\', b')' | b'|', ..]);
        match letter {
            '^' if is_at_branch_start => self.mark("^"),
            '$' if is_at_branch_end => self.mark("$"),
            '*' => self.repeat_or_spell('*'),
            '.' => self.atom("(?s:.)"),
            '[' => self.bracket().map(|class| self.atom(&class))?,
            '\\' => self.escape()?,
            _ => self.atom(&literal(letter)),
        }
        Ok(())
    }

    fn atom(&mut self, regex: &str) {
        (self.operand, self.is_repeated) = (Some(self.regex.len()), false);
        self.regex += regex;
    }

    /// Adds what cannot be repeated.
    fn mark(&mut self, regex: &str) {
        self.operand = None;
        self.regex += regex;
    }

    fn repeat(&mut self, operand: usize, operator: &str) {
        // `a*\?` repeats a repetition; it is not a lazy one.
        if std::mem::replace(&mut self.is_repeated, true) {
            self.regex.insert_str(operand, "(?:");
            self.regex.push(')');
        }
        self.regex += operator;
    }

    /// With nothing before it to repeat, an operator is a letter.
    fn repeat_or_spell(&mut self, operator: char) {
        match self.operand {
            Some(operand) => self.repeat(operand, &operator.to_string()),
            None => self.atom(&literal(operator)),
        }
    }

    fn escape(&mut self) -> Result<(), Diagnostic> {
        let plain_backslash = "a plain backslash is `\\\\`";
        match self.take().ok_or_else(|| self.error("nothing follows this `\\`", plain_backslash))? {
            '(' => {
                self.groups += 1;
                self.open.push((self.groups, self.start, self.regex.len()));
                self.mark("(");
                self.is_at_branch_start = true;
            }
            ')' => {
                let unopened = || self.error("this `\\)` closes no `\\(`", "a plain `)` is `)`");
                let &(.., operand) = self.open.last().ok_or_else(unopened)?;
                self.open.pop();
                self.atom(")");
                self.operand = Some(operand);
            }
            '|' => {
                self.mark("|");
                self.is_at_branch_start = true;
            }
            '{' => self.interval()?,
            operator @ ('+' | '?') => self.repeat_or_spell(operator),
            digit @ '1'..='9' => {
                let group = digit as usize - '0' as usize;
                if group > self.groups || self.open.iter().take(9).any(|open| open.0 == group) {
                    let message = format!("`\\{digit}` refers to no group that ends before it");
                    return Err(self.error(message, "make a group with `\\(` and `\\)`"));
                }
                self.atom(&format!("(?:\\{digit})"));
            }
            'w' => self.atom("[[:word:]]"),
            'W' => self.atom("[^[:word:]]"),
            's' => self.atom("[[:space:]]"),
            'S' => self.atom("[^[:space:]]"),
            '<' => self.mark(WORD_START),
            '>' => self.mark(WORD_END),
            'b' => self.mark(&format!("(?:{WORD_START}|{WORD_END})")),
            letter if letter.is_ascii_alphanumeric() => {
                let message = format!("`\\{letter}` means nothing in a basic regular expression");
                return Err(self.error(message, format!("a digit is `[0-9]`; {plain_backslash}")));
            }
            letter => self.atom(&literal(letter)),
        }
        Ok(())
    }

    fn interval(&mut self) -> Result<(), Diagnostic> {
        let help = "write `X\\{2\\}`, `X\\{2,\\}` or `X\\{2,5\\}`; a plain `{` is `{`";
        let counts = self.take_until("\\}");
        let counts = counts.ok_or_else(|| self.error("this `\\{` is never closed", help))?;
        let operand = self.operand.ok_or_else(|| self.error("this repeats nothing", help))?;
        let count = |text: &str| text.parse().ok().filter(|&count: &u32| count <= MAX_REPEATS);
        let operator = match counts.split_once(',').unwrap_or((counts, counts)) {
            (least, "") => count(least).map(|least| format!("{{{least},}}")),
            (least, most) => (if least.is_empty() { Some(0) } else { count(least) })
                .zip(count(most))
                .filter(|(least, most)| least <= most)
                .map(|(least, most)| format!("{{{least},{most}}}")),
        };
        let message = format!("expected one count, or two in order, of at most {MAX_REPEATS}");
        self.repeat(operand, &operator.ok_or_else(|| self.error(message, help))?);
        Ok(())
    }

    /// Inside brackets a backslash is a letter, and so is a `]` that comes first.
    fn bracket(&mut self) -> Result<String, Diagnostic> {
        let mut class = String::from(if self.skip("^") { "[^" } else { "[" });
        let first = self.next;
        while self.next == first || !self.skip("]") {
            if self.skip("[:") {
                let name = self.take_until(":]").filter(|name| CLASSES.contains(name));
                let help = format!("the classes are `[:{}:]`", CLASSES.join(":]`, `[:"));
                class += &format!("[:{}:]", name.ok_or_else(|| self.error("no such class", help))?);
                continue;
            }
            let low = self.bracket_letter()?;
            class += &literal(low);
            if !self.rest().starts_with("-]") && self.skip("-") {
                let high = self.bracket_letter()?;
                if high < low {
                    let message = format!("the range `{low}-{high}` runs backwards");
                    return Err(self.error(message, "swap its ends; a plain `-` goes last"));
                }
                class += &format!("-{}", literal(high));
            }
        }
        Ok(class + "]")
    }

    /// A letter, which may be spelled `[.x.]` or `[=x=]`.
    fn bracket_letter(&mut self) -> Result<char, Diagnostic> {
        let closer = [("[.", ".]"), ("[=", "=]")].into_iter().find(|(opener, _)| self.skip(opener));
        let letter = self.take().filter(|_| closer.is_none_or(|(_, closer)| self.skip(closer)));
        letter
            .ok_or_else(|| self.error("this `[` is never closed", "add `]`; a plain `[` is `\\[`"))
    }
}
