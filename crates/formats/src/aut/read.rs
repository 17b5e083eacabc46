//! The `.aut` reader.
//!
//! Threads read and parse chunks at the same time, and add them to the graph in the file's order.
//! So the mistake that is reported is the first, and its line number is known.

use std::sync::Mutex;

use karri_lts::{Budget, Graph};
use karri_source::Content;

use super::chunks::{Chunk, Chunks};
use super::parser::Parser;
use super::syntax::{self, HEADER_HELP, Header};
use crate::ReadOptions;
use crate::assembly::Assembly;
use crate::failure::{Failure, Place};
use crate::lines::Lines;
use crate::turns::{Turns, unlocked};
use crate::vocabulary::{USUAL_SPELLINGS, Vocabulary};

const SHORTEST_LINE: u64 = "(0,a,0)\n".len() as u64;

/// The chunks so far.
struct Tally<'a> {
    lines: usize,
    transitions: u64,
    /// None if the file is too short for its header. It is then only checked and counted.
    assembly: Option<Assembly<'a>>,
    spellings: Vec<(&'static str, Place)>,
}

pub fn read(
    content: &Content,
    options: &ReadOptions,
    doubt: &mut Option<Failure>,
    budget: &Budget,
) -> Result<Graph, Failure> {
    let mut lines = Lines::new(content.reader(0), budget)?;
    if !lines.advance()? {
        return Err(lines.line().place(0..0).mistake("the file is empty", HEADER_HELP));
    }
    let Header { initial, transitions, states, transitions_place } = syntax::header(lines.line())?;
    let assembly = match content.size() {
        Some(size) if size / SHORTEST_LINE < transitions => None,
        Some(_) => Some(Assembly::with_capacity(states as usize, transitions as usize, budget)?),
        None => Some(Assembly::new(budget)),
    };
    let tally =
        Tally { lines: lines.line().number, transitions: 0, assembly, spellings: Vec::new() };
    let vocabulary = Mutex::new(Vocabulary::new(options, &USUAL_SPELLINGS));
    let chunks = Chunks::new(content, lines);
    let tally = Turns::run(budget.threads.min(chunks.useful_threads()), tally, |turns| {
        let (mut chunk, mut parser) = (Chunk::default(), Parser::new(states, &vocabulary));
        while let Some((number, outcome)) = chunks.next(&mut chunk) {
            let outcome = outcome.map_err(Failure::from).and_then(|()| parser.parse(&chunk));
            let hand_in = |tally: &mut Tally| {
                outcome.map_err(|failure| failure.after_lines(tally.lines))?;
                budget.poll()?;
                tally.add(&mut parser)
            };
            if !turns.take(number, hand_in) {
                break;
            }
        }
    })?;
    // Missing lines may be lost ones. Extra lines lose nothing, and some tools write them.
    let Some(assembly) = tally.assembly.filter(|_| tally.transitions >= transitions) else {
        return Err(miscount(transitions_place, transitions, tally.transitions));
    };
    if tally.transitions > transitions {
        *doubt = Some(miscount(transitions_place, transitions, tally.transitions));
    }
    let mut vocabulary = unlocked(vocabulary);
    tally.spellings.into_iter().for_each(|(text, place)| vocabulary.locate(text, || place));
    assembly.into_graph(initial, states, vocabulary)
}

impl Tally<'_> {
    fn add(&mut self, parser: &mut Parser) -> Result<(), Failure> {
        let parsed = &mut parser.parsed;
        for (text, mut place) in parsed.spellings.drain(..) {
            place.line += self.lines;
            self.spellings.push((text, place));
        }
        self.lines += parsed.lines;
        self.transitions += parsed.labels.len() as u64;
        let Some(assembly) = &mut self.assembly else { return Ok(()) };
        assembly.extend(&parsed.sources, &parsed.labels, &parsed.targets, parser.table_bytes)
    }
}

fn miscount(place: Place, promised: u64, found: u64) -> Failure {
    let plural = if promised == 1 { "" } else { "s" };
    let cause = if found < promised {
        "the file may be cut short; if not, "
    } else {
        "all of them are read; "
    };
    place.mistake(
        format!("the header promises {promised} transition{plural}, but the file has {found}"),
        format!("{cause}correct the header, which counts the transitions and then the states"),
    )
}
