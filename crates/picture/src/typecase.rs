//! The fonts of one PDF or PostScript file.

use std::collections::{BTreeMap, BTreeSet};

use crate::font::{Alphabet, is_standard};
use crate::installed::{self, EM, Outline};
use crate::scene::Item;
use crate::{Face, Font, Scene};

pub(crate) struct Typecase {
    /// Those that the pages have used so far.
    pub alphabets: BTreeSet<Alphabet>,
    outlines: BTreeMap<char, Outline>,
}

impl Typecase {
    pub fn new(scenes: &[Scene]) -> Self {
        let texts = scenes.iter().flat_map(|scene| &scene.items).filter_map(|item| match item {
            Item::Text(_, text, _) => Some(text.chars()),
            _ => None,
        });
        Typecase { alphabets: BTreeSet::new(), outlines: installed::outlines(texts.flatten()) }
    }

    pub fn has(&self, character: char) -> bool {
        is_standard(character) || self.outlines.contains_key(&character)
    }

    pub fn width(&self, font: Font, text: &str) -> f64 {
        let advance = |character| match self.outlines.get(&character) {
            Some(outline) => f64::from(outline.advance / EM) * font.size,
            None => font.advance(character),
        };
        text.chars().map(advance).sum()
    }

    /// The characters of an embedded alphabet, in the order of their codes.
    pub fn block(&self, block: u32) -> impl Iterator<Item = (u8, char, &Outline)> {
        let members = self.outlines.iter().filter(move |(it, _)| u32::from(**it) >> 8 == block);
        members.map(|(&character, outline)| (character as u8, character, outline))
    }

    /// The text as runs of codes. A character that does not show becomes an escape, in Courier so
    /// that it differs from a text that spells one.
    pub fn spell(&mut self, face: Face, text: &str) -> Vec<(Alphabet, Vec<u8>)> {
        let mut runs: Vec<(Alphabet, Vec<u8>)> = Vec::new();
        let mut add = |alphabet, code| match runs.last_mut() {
            Some((last, codes)) if *last == alphabet => codes.push(code),
            _ => runs.push((alphabet, vec![code])),
        };
        for character in text.chars() {
            match face.glyph(character) {
                Some((alphabet, code, _)) => add(alphabet, code),
                None if self.outlines.contains_key(&character) => {
                    add(Alphabet::Embedded(u32::from(character) >> 8), character as u8);
                }
                None => character
                    .escape_unicode()
                    .for_each(|code| add(Alphabet::Ascii(Face::Mono), code as u8)),
            }
        }
        self.alphabets.extend(runs.iter().map(|run| run.0));
        runs
    }
}
