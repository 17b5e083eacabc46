//! The search of pairs for any relation, in rounds with a growing allowance.

use karri_lts::{Budget, Halt, Limit};

use crate::alphabet::Alphabet;
use crate::game::Game;
use crate::nodes::Nodes;
use crate::reason::Findings;
use crate::rules::Rules;
use crate::space::{Space, Stop};
use crate::traces::{Scope, Traces};
use crate::tree::Tree;
use crate::{Comparison, Halted, Operand, Reason};

/// The work of the first round, which takes some milliseconds.
pub const FIRST_ALLOWANCE: u64 = 1 << 16;

pub fn next_allowance(allowance: u64) -> u64 {
    allowance.saturating_mul(4)
}

pub enum Search {
    Game(Game),
    Traces(Traces),
}

impl Search {
    pub fn new(nodes: &mut Nodes) -> Result<Search, Stop> {
        if nodes.rules.is_linear {
            Traces::new(nodes, Scope::Whole).map(Search::Traces)
        } else {
            Game::new(nodes).map(Search::Game)
        }
    }

    /// Whether the models differ, if that is found before the work reaches `allowance`.
    pub fn advance(&mut self, nodes: &mut Nodes, allowance: u64) -> Result<Option<bool>, Stop> {
        match self {
            Search::Game(game) => game.advance(nodes, allowance),
            Search::Traces(traces) => traces.advance(nodes, allowance),
        }
    }

    /// Once the models are known to differ.
    pub fn findings(self, nodes: &mut Nodes) -> Result<Findings, Stop> {
        match self {
            Search::Game(mut game) => {
                let is_shortest = game.shorten(nodes);
                Findings::of_strategy(&game.strategy(nodes)?, nodes, is_shortest)
            }
            Search::Traces(traces) => {
                let is_shortest = !nodes.has_open();
                Findings::of_trace(traces.play(nodes)?, nodes, is_shortest)
            }
        }
    }
}

/// The verdict that the models differ, with the reason if there is one.
pub fn different(reason: Result<Reason, Stop>) -> Comparison {
    match reason.map_err(|stop| stop.halt) {
        Ok(reason) => Comparison::Different(Ok(Box::new(reason))),
        Err(Halt::Cut(limit)) => Comparison::Different(Err(limit)),
        // Only a failed replay ends so, and then the verdict cannot be trusted.
        Err(halt) => Comparison::Halted(Halted { halt, side: None, trace: None }),
    }
}

/// A search of the two models themselves.
pub struct OnTheFly<'a> {
    operands: [Operand<'a>; 2],
    nodes: Nodes<'a>,
    search: Option<Search>,
    /// That of the next round.
    pub allowance: u64,
}

impl<'a> OnTheFly<'a> {
    pub fn new(
        operands: [Operand<'a>; 2],
        rules: Rules,
        budget: &'a Budget,
    ) -> Result<Self, Halted> {
        let alphabet = Alphabet::new(operands.map(|operand| operand.model().labels()));
        let nodes = Nodes::new(Space::of_models(operands, alphabet, budget)?, rules);
        Ok(OnTheFly { operands, nodes, search: None, allowance: FIRST_ALLOWANCE })
    }

    pub fn finish(mut self) -> Result<Comparison, Halted> {
        loop {
            if let Some(comparison) = self.round()? {
                return Ok(comparison);
            }
        }
    }

    /// After a verdict or an error, there is no further round.
    pub fn round(&mut self) -> Result<Option<Comparison>, Halted> {
        self.try_round().map_err(|stop| self.halted(stop))
    }

    fn try_round(&mut self) -> Result<Option<Comparison>, Stop> {
        let (nodes, allowance) = (&mut self.nodes, self.allowance);
        self.allowance = next_allowance(allowance);
        nodes.space.budget.poll()?;
        let kept = self.search.take().filter(|_| !nodes.has_open());
        nodes.allow(allowance);
        let mut search = kept.map_or_else(|| Search::new(nodes), Ok)?;
        Ok(match search.advance(nodes, allowance)? {
            None => {
                self.search = Some(search);
                None
            }
            Some(false) => Some(Comparison::Related),
            Some(true) => {
                let is_at =
                    &|nodes: &mut Nodes, state, node| Ok(nodes.known_node(state) == Some(node));
                let findings = search.findings(nodes);
                Some(different(findings.and_then(|it| it.into_reason(self.operands, nodes, is_at))))
            }
        })
    }

    fn halted(&self, Stop { halt, state }: Stop) -> Halted {
        let space = &self.nodes.space;
        match state.zip(space.alphabet.as_ref()) {
            Some((state, alphabet)) => {
                let (side, spell) = (space.side(state), alphabet.speller());
                let trace = Tree::new(space, space.initial[side.index()]).ok().map(|tree| {
                    let back: Vec<_> = tree.back_from(state).collect();
                    back.into_iter().rev().map(|(_, label)| spell(label)).collect()
                });
                Halted::in_model(halt, side, trace)
            }
            None => Halted { halt, side: None, trace: None },
        }
    }
}

/// Whether another method might still finish after this one halted.
pub fn is_for_want_of_room(halted: &Halted) -> bool {
    matches!(halted.halt, Halt::Cut(Limit::Memory | Limit::States))
}
