//! Measures text, breaks it into lines, and finds its glyphs in the standard fonts.

use std::borrow::Cow;

use crate::Size;
use crate::glyphs::{ASCII, LATIN, SYMBOL};

const MONO_WIDTH: u16 = 600;

/// The East Asian scripts start here.
const FIRST_WIDE: char = '\u{1100}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Face {
    Regular,
    Bold,
    Italic,
    Mono,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub face: Face,
    pub size: f64,
}

/// A font with an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Alphabet {
    Ascii(Face),
    Latin(Face),
    Symbol,
    /// The block of 256 code points that has this number.
    Embedded(u32),
}

impl Alphabet {
    /// Of a standard alphabet.
    pub(crate) fn base_font(self) -> &'static str {
        let (Alphabet::Ascii(face) | Alphabet::Latin(face)) = self else { return "Symbol" };
        match face {
            Face::Regular => "Helvetica",
            Face::Bold => "Helvetica-Bold",
            Face::Italic => "Helvetica-Oblique",
            Face::Mono => "Courier",
        }
    }

    /// What a file calls it.
    pub(crate) fn name(self) -> String {
        match self {
            Alphabet::Ascii(face) => format!("{face:?}"),
            Alphabet::Latin(face) => format!("{face:?}Latin"),
            Alphabet::Symbol => "Greek".to_owned(),
            Alphabet::Embedded(block) => format!("Block{block:X}"),
        }
    }
}

impl Face {
    /// The alphabet, the code and the width of a character, if a standard font has it.
    pub(crate) fn glyph(self, character: char) -> Option<(Alphabet, u8, u16)> {
        let width = |widths: [u16; 2]| match self {
            Face::Mono => MONO_WIDTH,
            face => widths[usize::from(face == Face::Bold)],
        };
        if let ' '..='~' = character {
            let code = character as u8;
            return Some((Alphabet::Ascii(self), code, width(ASCII[usize::from(code - b' ')])));
        }
        if let Ok(code) = LATIN.binary_search_by_key(&character, |glyph| glyph.0) {
            return Some((Alphabet::Latin(self), code as u8, width(LATIN[code].2)));
        }
        let (_, code, width) = SYMBOL[SYMBOL.binary_search_by_key(&character, |g| g.0).ok()?];
        Some((Alphabet::Symbol, code, width))
    }
}

impl Font {
    pub const fn regular(size: f64) -> Font {
        Font { face: Face::Regular, size }
    }

    pub const fn bold(size: f64) -> Font {
        Font { face: Face::Bold, size }
    }

    pub const fn italic(size: f64) -> Font {
        Font { face: Face::Italic, size }
    }

    pub const fn mono(size: f64) -> Font {
        Font { face: Face::Mono, size }
    }

    /// The width of another script is a guess, so that a layout is the same on every computer.
    pub(crate) fn advance(&self, character: char) -> f64 {
        let thousandths = match self.face.glyph(character) {
            Some((.., width)) => width,
            None if hides(character) => MONO_WIDTH * character.escape_unicode().len() as u16,
            None if character < FIRST_WIDE => 680,
            None => 1000,
        };
        f64::from(thousandths) * self.size / 1000.0
    }

    pub fn width(&self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    pub fn line_height(&self) -> f64 {
        self.size * 1.2
    }

    /// How far the baseline is below the middle of a line.
    pub(crate) fn baseline(&self) -> f64 {
        self.size * 0.35
    }

    pub fn measure(&self, lines: &[String]) -> Size {
        let width = lines.iter().map(|line| self.width(line)).fold(0.0, f64::max);
        Size { width, height: self.line_height() * lines.len() as f64 }
    }

    /// Lines of about `width` at most, and at least one. The last ends in `…` if text is left over.
    pub fn wrap(&self, text: &str, width: f64, most_lines: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let mut rest = text;
        loop {
            let end = self.fitting(rest, width);
            if end == rest.len() {
                lines.push(rest.to_owned());
                return lines;
            }
            if lines.len() + 1 >= most_lines {
                let end = self.fitting(rest, width - self.advance('…'));
                lines.push(format!("{}…", &rest[..end]));
                return lines;
            }
            let (line, after) = rest.split_at(natural_break(rest, end));
            lines.push(line.trim_end_matches(' ').to_owned());
            rest = after.trim_start_matches(' ');
            if rest.is_empty() {
                return lines;
            }
        }
    }

    /// The length of the longest start of `text` that fits, which has at least one character.
    fn fitting(&self, text: &str, width: f64) -> usize {
        let mut used = 0.0;
        let overflows = |&(at, character): &(usize, char)| {
            used += self.advance(character);
            used > width && at > 0
        };
        text.char_indices().find(overflows).map_or(text.len(), |(at, _)| at)
    }
}

/// Where to break at or before `end`: at a blank, or else after punctuation, unless that leaves a stub.
fn natural_break(text: &str, end: usize) -> usize {
    if text[end..].starts_with(' ') {
        return end;
    }
    let after =
        |marks: &[char]| text[..end].rfind(marks).map(|at| at + 1).filter(|at| at * 3 > end);
    after(&[' ']).or_else(|| after(&[',', ';', '(', '_', '.', '/'])).unwrap_or(end)
}

fn hides(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether the standard fonts can show it, or its escape.
pub(crate) fn is_standard(character: char) -> bool {
    Face::Regular.glyph(character).is_some() || hides(character)
}

/// The text with escapes for the characters that do not show, or that would reorder the others.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(hides) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for character in text.chars() {
        if hides(character) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}
