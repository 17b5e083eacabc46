//! An expansion that looks for one label, and takes the values of open inputs from it.
//!
//! The rows of all other visible rendezvous are masked out, and no text is made or interned. So a
//! step costs the same however many values its inputs have, and memory does not grow with them.

use std::sync::Arc;

use karri_data::{Constraint, Failure, SortId, Value};
use karri_lts::{BitWriter, Halt, Label, Successors};

use super::tree::Set;
use super::{Outcome, Worker};
use crate::compiled::Compiled;
use crate::data::{Bump, Form, Tuples};
use crate::plan::{Row, Token, Transition};
use crate::runtime::{FAILED, Problem};
use crate::steered::{Guesser, Met, Open, Role};

/// Past this many, the faults at one site of the source stand for each other.
const MAX_FAULTS: usize = 256;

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
    pub doubt: Option<Halt>,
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
            doubt: None,
            faults: Vec::new(),
        }
    }

    /// Wants no rendezvous, or else all.
    pub fn restart(&mut self, is_listing: bool) {
        let rows = self.aimed.drain(..).flat_map(|index| &self.aims[index].rows);
        rows.for_each(|&(word, _)| self.mask[word] = self.unsteered[word]);
        self.wanted_cells.clear();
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
        }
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

impl<'a> Worker<'a> {
    pub fn steered_by(self, steering: Steering<'a>) -> Self {
        Worker { steering: Some(Box::new(steering)), ..self }
    }

    pub fn steering(&mut self) -> &mut Steering<'a> {
        self.steering.as_mut().expect("it is steered")
    }

    pub fn expand_steered(&mut self, state: &[u64], found: &mut Successors) -> Result<(), Halt> {
        let steering = self.steering();
        steering.valued.clear();
        steering.opens.clear();
        steering.guesses.clear();
        steering.doubt = None;
        if let [fault, 0] = *state {
            return Err(steering.faults[fault as usize].1.clone());
        }
        self.context.adopt_stack();
        self.context.begin_state(super::QUICK_REWRITES);
        if self.expand_state(state, found).is_err() {
            self.steering().opens.clear();
            self.expand_carefully(state, found)?;
        }
        Ok(())
    }

    /// Whether its open positions are not to be enumerated.
    #[inline]
    pub(super) fn is_steered(&self, transition: &Transition) -> bool {
        self.steering
            .as_ref()
            .is_some_and(|it| it.aims[transition.rendezvous].role == Role::Steered)
    }

    pub(super) fn is_listing(&self) -> bool {
        self.steering.as_ref().is_some_and(|steering| steering.is_listing)
    }

    /// Gives the open positions the wanted values. Tells whether the label has them all.
    pub(super) fn take_wanted(&mut self, transition: &Transition) -> bool {
        let words =
            &self.steering.as_ref().expect("it is steered").aims[transition.rendezvous].words;
        self.matcher.open.iter().all(|&at| {
            self.values[at] = words[at];
            words[at] != FAILED
        })
    }

    /// Lists a combination whose open positions stay open.
    pub(super) fn list_open(&mut self, index: usize, tree: &[Token], combination: &impl Set) {
        let (transition, graph) =
            (&self.compiled.plan.transitions[index], &self.compiled.network.graph);
        let members = combination.members().map(|it| self.matcher.candidates[it as usize].id);
        let moves: Vec<_> = members.collect();
        if self.closure.has_pending() && !self.admits(index, &moves) {
            return;
        }
        let offers = transition.sorts.iter().zip(&self.values).enumerate();
        let offers = offers.map(|(at, (&sort, &word))| {
            let is_sent = !self.matcher.open.contains(&at);
            // SAFETY: what is sent is a live value of its sort.
            (sort, is_sent.then(|| unsafe { self.context.value(sort, word) }))
        });
        let name = |&at: &usize| {
            let bound = moves.iter().find_map(|&id| self.compiled.action(id)?.offers[at].bind);
            bound.map_or("_", |variable| &graph.variables[variable].name).to_string()
        };
        let open = Open {
            rendezvous: transition.rendezvous,
            offers: offers.collect(),
            names: self.matcher.open.iter().map(name).collect(),
            constraint: self.known_constraint(tree, combination),
        };
        self.steering().opens.push(open);
    }

    #[inline(never)]
    pub(super) fn steered_label(&mut self, transition: &Transition) -> Label {
        let (context, steering) = (&self.context, self.steering.as_mut().expect("it is steered"));
        let (aim, representation) = (&steering.aims[transition.rendezvous], context.representation);
        let offers = transition.sorts.iter().zip(&self.values);
        if aim.role == Role::Hidden {
            return Label::INTERNAL;
        } else if aim.role == Role::Steered && !steering.is_listing && !aim.words.contains(&FAILED)
        {
            // SAFETY: both are live values of the sort.
            let is_same = |((&sort, &word), &wanted)| unsafe {
                representation.equal(representation.form(sort), word, wanted)
            };
            if offers.clone().zip(&aim.words).all(is_same) {
                return Label::from_index(WANTED);
            } else if aim.is_flat {
                return Label::from_index(UNWANTED);
            }
        }
        // SAFETY: the values of a rendezvous are live values of its sorts.
        let values = offers.map(|(&sort, &word)| unsafe { context.value(sort, word) });
        steering.valued.push((transition.rendezvous, values.collect()));
        Label::from_index(UNWANTED - steering.valued.len())
    }

    /// Some tuples for what nothing bounds. That others were left out is noted as a doubt.
    #[cold]
    pub(super) fn guess_tuples(
        &mut self,
        problem: Box<Problem>,
        sorts: &[SortId],
        constraint: &Constraint,
    ) -> Outcome<Arc<Tuples>> {
        if !matches!(*problem, Problem::Failure(Failure::Unbounded(_) | Failure::TooMany(_))) {
            return Err(problem);
        }
        let (doubt, representation) = (self.halt(*problem), self.context.representation);
        let steering = self.steering();
        let values = (steering.guesser)(sorts, constraint, &steering.hint);
        let tuples = Arc::new(Tuples::new(representation, sorts, &values));
        steering.guesses.push(tuples.clone());
        steering.doubt.get_or_insert(doubt);
        Ok(tuples)
    }

    /// The state after an action that a fault follows. It cannot name its source, as others do, since
    /// that would be expanded again for another label.
    #[cold]
    pub(super) fn faulty_state(&mut self, problem: Problem) -> Vec<u64> {
        let (site, fault) = (self.context.site, self.halt(problem));
        let faults = &mut self.steering().faults;
        let is_full = faults.len() >= MAX_FAULTS;
        let known = faults.iter().position(|it| it.0 == site && (is_full || it.1 == fault));
        let index = known.unwrap_or(faults.len());
        faults.extend(known.is_none().then_some((site, fault)));
        vec![index as u64, 0]
    }
}
