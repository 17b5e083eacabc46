//! Signature refinement (Blom and Orzan, PDMC 2003), which threads share.
//!
//! A round signs states, groups them by signature, and splits their blocks. Only states whose
//! successors moved are signed again. Each step tells states apart only by what equivalent states
//! have in common, so the partition is never too fine. Two signatures may hash alike and leave it
//! too coarse, so the caller checks it.
//!
//! A state's whole row is signed when one target moves, which is quadratic on some graphs. So work
//! is paid for with the credit that moves earn, and refinement gives up when that runs out. Since a
//! state earns only when it moves to the smaller part, the time is O(m log n).

mod blocks;
mod group;
mod sign;
mod sources;
mod sweep;

use std::ops::Range;

use karri_lts::{Budget, Limit, array};

use crate::steps::Steps;
use blocks::Blocks;
use group::Grouper;
use sign::Signer;
use sources::{Marks, Sources};

/// The most credit, in rounds of all states: about what starting the other algorithm costs.
const MOST_CREDIT: usize = 12;

/// The credit at the start. A graph whose first rounds move next to nothing seldom improves.
const FIRST_CREDIT: usize = 4;

/// What a move earns, in signatures of an average state.
const EARNINGS: usize = 24;

/// If more than one in so many states moved, signing all is faster than finding their sources.
const DENSE: usize = 4;

pub(crate) struct Refined {
    pub block: Vec<u32>,
    /// A bound on the numbers of blocks.
    pub blocks: usize,
    /// Whether no signature splits a block any more.
    pub is_finished: bool,
}

struct Refinement<'a> {
    steps: Steps<'a>,
    has_inert_steps: bool,
    signer: Signer<'a>,
    blocks: Blocks,
    grouper: Grouper,
    /// Made when needed, which for many graphs is never.
    sources: Option<Sources>,
    marks: Marks,
    /// The states to sign, in order; after a split, those that moved.
    states: Vec<u32>,
    budget: &'a Budget,
}

/// Internal steps can be inert if there are layers.
pub(crate) fn refine(
    steps: Steps,
    layers: Option<&[Range<u32>]>,
    budget: &Budget,
) -> Result<Refined, Limit> {
    let per_state = if layers.is_some() { 64 } else { 48 };
    budget.afford(steps.bytes() + 4 * steps.transitions() + per_state * steps.states())?;
    let mut refinement = Refinement {
        steps,
        has_inert_steps: layers.is_some(),
        signer: Signer::new(steps, layers)?,
        blocks: Blocks::new(steps.states())?,
        grouper: Grouper::default(),
        sources: None,
        marks: Marks::new(steps.states())?,
        states: array::with_capacity(steps.states() + 1)?,
        budget,
    };
    let is_finished = refinement.run()?;
    let blocks = refinement.blocks;
    Ok(Refined { blocks: blocks.count(), block: blocks.block, is_finished })
}

impl Refinement<'_> {
    fn run(&mut self) -> Result<bool, Limit> {
        let states = self.steps.states();
        let whole_round = states + self.steps.transitions();
        let (wage, most_credit) = (EARNINGS * whole_round / states, MOST_CREDIT * whole_round);
        let mut credit = FIRST_CREDIT * whole_round;
        let mut active = self.take_all();
        // States that moved though they were the larger part. A round of all states ends that.
        let mut needless_moves = 0;
        let (mut may_sweep, mut sweeps_now) = (true, false);
        while !self.states.is_empty() {
            let before = self.blocks.count();
            let work = if sweeps_now { self.sweep()? } else { self.sign()? };
            let (leaders, scratch) = self.grouper.group(&self.states, self.signer.hashes())?;
            let needless = self.blocks.split(&mut self.states, leaders, scratch);
            let (moved, after) = (self.states.len(), self.blocks.count());
            let Some(left) = (credit + wage * (moved - needless)).checked_sub(work) else {
                return Ok(false);
            };
            (credit, needless_moves) = (left.min(most_credit), needless_moves + needless);
            // A sweep changes every number, so none tells whether a state's targets moved.
            let was_sweep = std::mem::take(&mut sweeps_now);
            if may_sweep && moved > 0 && sweep::is_worthwhile(before, after, states) {
                (may_sweep, sweeps_now) = (false, true);
            } else if was_sweep || moved > active / DENSE || needless_moves > active {
                (active, needless_moves) = (self.take_all(), 0);
            } else if moved > 0 {
                self.take_sources()?;
            }
        }
        Ok(true)
    }

    fn sign(&mut self) -> Result<usize, Limit> {
        self.signer.sign(&self.states, &self.blocks.block, self.budget)
    }

    /// Lists every state that is not alone in its block, and gives their number.
    fn take_all(&mut self) -> usize {
        self.states.clear();
        for state in 0..self.steps.states() as u32 {
            array::push_if(&mut self.states, state, self.blocks.size_of(state) > 1);
        }
        self.states.len()
    }

    /// Lists are short from here on, so the memory that long ones touched is given back first.
    fn index_sources(&mut self) -> Result<Sources, Limit> {
        self.grouper = Grouper::default();
        let listed =
            std::mem::replace(&mut self.states, array::with_capacity(self.steps.states() + 1)?);
        self.states.extend(listed);
        Sources::new(self.steps, self.has_inert_steps)
    }

    /// Replaces the states that moved by those whose signatures that changes.
    fn take_sources(&mut self) -> Result<(), Limit> {
        let sources = match &self.sources {
            Some(sources) => sources,
            None => {
                let sources = self.index_sources()?;
                self.sources.insert(sources)
            }
        };
        let Refinement { blocks, marks, states, .. } = self;
        let is_inert = |source: u32, target: u32| {
            blocks.block[source as usize] == blocks.block[target as usize]
        };
        for (position, &moved) in states.iter().enumerate() {
            sources.prefetch(states, position);
            sources.visible(moved).iter().for_each(|&source| marks.add_if(source, true));
            for &source in sources.internal(moved) {
                marks.add_if(source, !is_inert(source, moved));
            }
        }
        marks.close(sources, is_inert);
        marks.take(states);
        marks.remove(states);
        states.retain(|&state| blocks.size_of(state) > 1);
        Ok(())
    }
}
