//! A formula that tells two models apart, from the challenger's strategy.
//!
//! A challenge is a modality, over a formula for each answer. An answer gets no formula of its own
//! if one chosen for another already refutes it, which takes an evaluation.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::Label;

use crate::answers::Answer;
use crate::nodes::Nodes;
use crate::rules::Position;
use crate::space::Stop;
use crate::strategy::{Play, Sequel, Strategy, round};
use crate::{MAX_FORMULA_BYTES, Side};

/// No term is written in fewer than four bytes.
const MAX_TERMS: usize = MAX_FORMULA_BYTES / 4;

/// The steps that evaluations may look at. Past them, every answer gets its own formula.
const EVALUATION_WORK: u64 = 1 << 24;

/// The positions that may be given a formula. Many may get the same one.
const MAX_POSITIONS: usize = MAX_TERMS;

/// True of the first model. If that one challenges, it is a diamond over conjunctions; if the
/// second does, a box over disjunctions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub side: Side,
    /// None is divergence.
    pub label: Option<Label>,
    /// The terms about the state just before the step, and those about the state after it.
    pub early: Vec<u32>,
    pub late: Vec<u32>,
}

impl Term {
    fn new(side: Side, label: Option<Label>) -> Term {
        Term { side, label, early: Vec::new(), late: Vec::new() }
    }

    /// Each sub-term, with the node of an answer that it is about.
    fn parts(&self, answer: Answer) -> impl Iterator<Item = (u32, u32)> {
        let early = self.early.iter().map(move |&term| (term, answer.source));
        early.chain(self.late.iter().map(move |&term| (term, answer.target)))
    }
}

#[derive(Debug, Default)]
pub struct Formula {
    pub terms: IndexSet<Term, RandomState>,
    pub root: u32,
}

/// A position whose term is in the making.
struct Frame {
    position: Position,
    term: Term,
    /// The answers still to refute, the next one last.
    sequels: Vec<Sequel>,
}

impl Formula {
    /// None if it is too long.
    pub fn of_trace(play: &Play) -> Option<Formula> {
        let mut formula = Formula::default();
        formula.root = formula.add(Term::new(play.able, play.ability))?;
        for label in play.labels().rev() {
            let late = vec![formula.root];
            formula.root = formula.add(Term { late, ..Term::new(play.able, Some(label)) })?;
        }
        Some(formula)
    }

    /// None if it is too long.
    pub fn of_strategy(
        strategy: &dyn Strategy,
        nodes: &mut Nodes,
    ) -> Result<Option<Formula>, Stop> {
        let open = |nodes: &mut Nodes, position: Position| -> Result<Frame, Stop> {
            let (challenge, mut sequels) = round(strategy, nodes, position)?;
            sequels.reverse();
            Ok(Frame { position, term: Term::new(challenge.side, challenge.label), sequels })
        };
        let (mut formula, mut made) = (Formula::default(), HashMap::default());
        let mut evaluator = Evaluator { values: HashMap::default(), work: 0 };
        let opening = nodes.opening()?;
        let mut frames = vec![open(nodes, opening)?];
        while let Some(mut frame) = frames.pop() {
            if frames.len() > MAX_TERMS || made.len() > MAX_POSITIONS {
                return Ok(None);
            }
            let Some(&sequel) = frame.sequels.last() else {
                let Some(term) = formula.add(frame.term) else { return Ok(None) };
                made.insert(frame.position, term);
                formula.root = term;
                continue;
            };
            if !evaluator.refutes(&formula, nodes, &frame.term, sequel.answer)? {
                let Some(&part) = made.get(&sequel.position) else {
                    frames.extend([frame, open(nodes, sequel.position)?]);
                    continue;
                };
                let parts =
                    if sequel.is_early { &mut frame.term.early } else { &mut frame.term.late };
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
            frame.sequels.pop();
            frames.push(frame);
        }
        Ok(Some(formula))
    }

    fn add(&mut self, term: Term) -> Option<u32> {
        let index = self.terms.insert_full(term).0;
        (index < MAX_TERMS).then_some(index as u32)
    }
}

struct Evaluator {
    /// Per term and node. None where an open node or a fault hides the value.
    values: HashMap<(u32, u32), Option<bool>>,
    work: u64,
}

impl Evaluator {
    /// Whether a part that the term already has rules out an answer.
    fn refutes(
        &mut self,
        formula: &Formula,
        nodes: &mut Nodes,
        term: &Term,
        answer: Answer,
    ) -> Result<bool, Stop> {
        for part in term.parts(answer) {
            if self.value(formula, nodes, part)? == Some(term.side == Side::Second) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn value(
        &mut self,
        formula: &Formula,
        nodes: &mut Nodes,
        goal: (u32, u32),
    ) -> Result<Option<bool>, Stop> {
        // Each term and node in hand, with the answers that may still prove the modality.
        let mut stack: Vec<((u32, u32), Vec<Answer>)> = Vec::new();
        let mut wanted = (!self.values.contains_key(&goal)).then_some(goal);
        while self.work < EVALUATION_WORK {
            self.work += 1;
            if let Some(key @ (term, node)) = wanted.take() {
                let before = nodes.work;
                match nodes.answers(node, formula.terms[term as usize].label) {
                    Ok(Some(answers)) => stack.push((key, answers)),
                    Err(stop) if !stop.is_local() => return Err(stop),
                    _ => drop(self.values.insert(key, None)),
                }
                self.work += nodes.work - before;
                nodes.space.budget.afford(nodes.bytes() + 32 * self.values.len())?;
            }
            let Some((key, answers)) = stack.last_mut() else { break };
            let term = &formula.terms[key.0 as usize];
            let proof = term.side == Side::First;
            let is_proved = |part: &(u32, u32)| self.values.get(part) == Some(&Some(proof));
            let value = match answers.last().map(|&it| term.parts(it).find(|it| !is_proved(it))) {
                None => Some(!proof),
                Some(None) => Some(proof),
                Some(Some(part)) => match self.values.get(&part) {
                    Some(None) => None,
                    Some(Some(_)) => {
                        answers.pop();
                        continue;
                    }
                    None => {
                        wanted = Some(part);
                        continue;
                    }
                },
            };
            self.values.insert(*key, value);
            stack.pop();
        }
        Ok(self.values.get(&goal).copied().flatten())
    }
}
