//! An expansion that looks for one label, and takes the values of open inputs from it.
//!
//! The rows of all other visible rendezvous are masked out, and no text is made or interned. So a
//! step costs the same however many values its inputs have, and memory does not grow with them.

mod worker;

use std::sync::Arc;

use foldhash::HashMap;
use karri_data::{SortId, Value};
use karri_lts::{BitWriter, Halt, Label};
use karri_network::NodeId;

use super::pinning::Pinned;
use crate::compiled::Compiled;
use crate::data::{Bump, Form, Tuples};
use crate::plan::Row;
use crate::runtime::FAILED;
use crate::steered::{Doubts, Guesser, Met, Open, Role};

/// No table of labels comes near these numbers. Those below them index [`Steering::valued`].
const WANTED: usize = u32::MAX as usize;
const UNWANTED: usize = WANTED - 1;

pub struct Steering<'a> {
    /// By rendezvous.
    aims: Vec<Aim>,
    aimed: Vec<usize>,
    /// The rows that may run, and those that always do.
    mask: Vec<u64>,
    unsteered: Vec<u64>,
    is_listing: bool,
    guesser: Guesser<'a>,
    pub hint: String,
    /// They hold the cells of wanted and of guessed values.
    wanted_cells: Vec<Tuples>,
    guesses: Vec<Arc<Tuples>>,
    scratch: BitWriter,
    valued: Vec<(usize, Vec<Value>)>,
    pub opens: Vec<Open>,
    pub doubts: Doubts,
    pinned: HashMap<NodeId, Pinned>,
    /// The distinct values of the label, if any choice is pinned.
    values: Vec<(SortId, u64)>,
    /// The faults that follow an action, each with its site. A state stands for each.
    faults: Vec<(u64, Halt)>,
}

struct Aim {
    role: Role,
    /// Its rows, as words of a set with their indices.
    rows: Vec<(usize, u64)>,
    /// `FAILED` where the label has no value that an input could take.
    words: Vec<u64>,
    /// Whether values that differ always have texts that differ.
    is_flat: bool,
}

impl<'a> Steering<'a> {
    pub fn new(compiled: &Compiled, roles: &[Role], guesser: Guesser<'a>) -> Self {
        let (plan, signature) = (&compiled.plan, &compiled.data.signature);
        let is_flat = |&sort: &SortId| {
            let mut constructors = signature.sorts[sort].constructors.iter();
            signature.numeral(sort).is_some()
                || signature.scalar(sort).is_some()
                || constructors.all(|&it| signature.operations[it].parameters.is_empty())
        };
        let aims = compiled.network.rendezvous.iter().zip(roles).map(|(it, &role)| Aim {
            role,
            rows: Vec::new(),
            words: Vec::new(),
            is_flat: it.sorts.iter().all(is_flat),
        });
        let (mut aims, mut mask) = (aims.collect::<Vec<_>>(), vec![!0; plan.filter.word_count()]);
        for (at, row) in plan.rows.iter().enumerate() {
            let Row::Transition(index) = *row else { continue };
            let aim = &mut aims[plan.transitions[index].rendezvous];
            if aim.role == Role::Steered {
                let (word, bit) = (at / 64, 1 << (at % 64));
                mask[word] &= !bit;
                match aim.rows.last_mut() {
                    Some((last, rows)) if *last == word => *rows |= bit,
                    _ => aim.rows.push((word, bit)),
                }
            }
        }
        Steering {
            aims,
            aimed: Vec::new(),
            unsteered: mask.clone(),
            mask,
            is_listing: false,
            guesser,
            hint: String::new(),
            wanted_cells: Vec::new(),
            guesses: Vec::new(),
            scratch: BitWriter::default(),
            valued: Vec::new(),
            opens: Vec::new(),
            doubts: Doubts::default(),
            pinned: Pinned::all(compiled, roles),
            values: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// Wants no rendezvous, or else all.
    pub fn restart(&mut self, is_listing: bool) {
        let rows = self.aimed.drain(..).flat_map(|index| &self.aims[index].rows);
        rows.for_each(|&(word, _)| self.mask[word] = self.unsteered[word]);
        self.wanted_cells.clear();
        self.values.clear();
        self.is_listing = is_listing;
    }

    pub fn want(&mut self, compiled: &Compiled, rendezvous: usize, values: &[Option<Value>]) {
        let (aim, representation) = (&mut self.aims[rendezvous], compiled.data.representation());
        aim.rows.iter().for_each(|&(word, rows)| self.mask[word] |= rows);
        self.aimed.push(rendezvous);
        aim.words.clear();
        for (&sort, value) in compiled.network.rendezvous[rendezvous].sorts.iter().zip(values) {
            aim.words.push(match (value, representation.form(sort)) {
                (None, _) => FAILED,
                (Some(Value::Number(number)), Form::Numeral) => *number,
                (Some(value), _) => {
                    let no_heap = &mut Bump::over(&mut []);
                    let inline = representation.word(sort, value, &mut self.scratch, no_heap);
                    inline.unwrap_or_else(|| {
                        let cells = Tuples::single(representation, sort, value);
                        let word = cells.words()[0];
                        self.wanted_cells.push(cells);
                        word
                    })
                }
            });
            let value = (sort, aim.words[aim.words.len() - 1]);
            if !self.pinned.is_empty() && value.1 != FAILED && !self.values.contains(&value) {
                self.values.push(value);
            }
        }
    }

    /// For a choice that takes its values from the label: as [`Pinned::tuples`].
    #[inline]
    pub(super) fn pinned_tuples(&mut self, sum: NodeId) -> Option<[u64; 2]> {
        Some(self.pinned.get_mut(&sum).filter(|_| !self.is_listing)?.tuples(&self.values))
    }

    #[inline]
    pub(super) fn allowed_rows(&self, word: usize) -> u64 {
        if self.is_listing { !0 } else { self.mask[word] }
    }

    /// What the label of a successor stands for. `None` if it is not the wanted one.
    #[inline]
    pub fn met(&self, label: Label) -> Option<Met<'_>> {
        Some(match label.index() {
            WANTED => Met::Wanted,
            UNWANTED => return None,
            index => match self.valued.get(UNWANTED - 1 - index) {
                Some((rendezvous, values)) => Met::Valued(*rendezvous, values),
                None => Met::Known(label),
            },
        })
    }
}
