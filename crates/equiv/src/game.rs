//! Bisimulations and simulations as boolean equations, after Mateescu and Oudot (SPIN 2008).
//!
//! A variable is true where the challenger wins. That is a least fixed point, so its evidence has
//! no cycle, and its depth is the number of labels that the relation sees. A search of the
//! defender's internal steps takes a variable per node, which other searches share. Through open
//! nodes such a search may go round a cycle, and that must not save the defender: those variables
//! are an inner greatest fixed point.

use karri_bes::{Equation, Evidence, Height, Operand, Operator, Rank, Solver, System};
use karri_lts::{Label, Limit};

use crate::nodes::Nodes;
use crate::rules::{Answering, Challenge, Position};
use crate::space::Stop;
use crate::strategy::Strategy;
use crate::variables::{Key, LOST, UNKNOWN, Variables, WON};
use crate::{NONE, Side};

pub struct Game {
    variables: Variables,
    solver: Solver,
    root: u32,
}

impl Game {
    pub fn new(nodes: &mut Nodes) -> Result<Game, Stop> {
        let (mut variables, opening) = (Variables::new(), nodes.opening()?);
        let root = Equations { variables: &mut variables, nodes }.turn(opening)?;
        Ok(Game { variables, solver: Solver::default(), root })
    }

    /// Whether the models differ, if that is found before the work reaches `allowance`.
    pub fn advance(&mut self, nodes: &mut Nodes, allowance: u64) -> Result<Option<bool>, Stop> {
        let budget = nodes.space.budget;
        let equations = &mut Equations { variables: &mut self.variables, nodes };
        self.solver.solve(equations, self.root, allowance, budget)
    }

    /// Looks a little further for a quicker win. True if the strategy is now the quickest.
    pub fn shorten(&mut self, nodes: &mut Nodes) -> bool {
        let (budget, allowance) = (nodes.space.budget, 2 * self.solver.work() + (1 << 18));
        let equations = &mut Equations { variables: &mut self.variables, nodes };
        // The win in hand stands, whatever stops this.
        self.solver.shorten(equations, self.root, allowance, budget).unwrap_or(false)
    }

    pub fn strategy(&self, nodes: &Nodes) -> Result<impl Strategy + use<'_>, Limit> {
        Ok(Proof {
            variables: &self.variables,
            evidence: self.solver.evidence(true, nodes.space.budget)?,
        })
    }
}

/// The single steps that may be played in a position, in the order of its equation's operands.
fn challenges(nodes: &mut Nodes, position: Position) -> Result<Vec<Challenge>, Stop> {
    let mut challenges = Vec::new();
    for side in position.challengers() {
        let source = position.nodes[side.index()];
        for step in nodes.row(source)? {
            let (label, target) = (Some(nodes.label(step)), nodes.target(step)?);
            challenges.push(Challenge { side, source, label, target });
        }
        if nodes.rules.sees_divergence && nodes.is_divergent(source) {
            challenges.push(Challenge { side, source, label: None, target: source });
        }
    }
    Ok(challenges)
}

/// The position after a challenge that needs no answer: its side must go on.
fn unanswered(nodes: &Nodes, challenge: Challenge, defender: u32) -> Option<Position> {
    let Challenge { side, label, target, .. } = challenge;
    let is_free = nodes.rules.answering == Answering::Leading && label == Some(Label::INTERNAL);
    is_free.then(|| Position {
        challenger: Some(side),
        ..nodes.rules.position(side, target, defender)
    })
}

struct Equations<'s, 'a> {
    variables: &'s mut Variables,
    nodes: &'s mut Nodes<'a>,
}

impl Equations<'_, '_> {
    fn variable(&mut self, key: Key) -> Result<u32, Stop> {
        Ok(self.variables.number(key)?)
    }

    fn turn(&mut self, position: Position) -> Result<u32, Stop> {
        let [first, second] = position.nodes;
        if first == second { Ok(LOST) } else { self.variable(Key::Turn(position)) }
    }

    fn is_stable(&mut self, node: u32) -> Result<bool, Stop> {
        Ok(self.nodes.skipped_steps(node)?.is_empty())
    }

    fn play(&mut self, challenge: Challenge, defender: u32) -> Result<Operand, Stop> {
        let rules = self.nodes.rules;
        let is_branching = rules.answering == Answering::Branching;
        // Where the source does not matter, challenges to one target share their variables.
        let challenge =
            if is_branching { challenge } else { Challenge { source: NONE, ..challenge } };
        if let Some(position) = unanswered(self.nodes, challenge, defender) {
            self.turn(position).map(Operand::free)
        } else if !is_branching && challenge.label.is_some_and(|label| rules.skips(label)) {
            self.trailing(challenge, defender).map(Operand::free)
        } else if self.is_stable(defender)? {
            self.direct(challenge, defender)
        } else {
            self.variable(Key::Search(challenge, defender)).map(Operand::free)
        }
    }

    /// That the defender has no answer from this very node.
    fn here(&mut self, challenge: Challenge, defender: u32) -> Result<Operand, Stop> {
        let direct = self.direct(challenge, defender)?;
        if self.nodes.rules.answering == Answering::Branching && direct.variable() != WON {
            return self.variable(Key::Branch(challenge, defender)).map(Operand::free);
        }
        Ok(direct)
    }

    /// Whether the defender may answer by staying where it is.
    fn can_stay(&self, challenge: Challenge, defender: u32) -> bool {
        challenge.label.map_or(self.nodes.is_divergent(defender), |it| self.nodes.rules.skips(it))
    }

    fn direct(&mut self, challenge: Challenge, defender: u32) -> Result<Operand, Stop> {
        let steps = challenge.label.map_or(Ok(0..0), |it| self.nodes.steps_with(defender, it))?;
        match (self.can_stay(challenge, defender), steps.len()) {
            (false, 0) => Ok(Operand::free(WON)),
            (true, 0) => self.answered(challenge, defender),
            (false, 1) => {
                self.nodes.target(steps.start).and_then(|it| self.answered(challenge, it))
            }
            _ => {
                let challenge = Challenge { source: NONE, ..challenge };
                self.variable(Key::Direct(challenge, defender)).map(Operand::free)
            }
        }
    }

    /// That the defender loses after its step to `target`.
    fn answered(&mut self, challenge: Challenge, target: u32) -> Result<Operand, Stop> {
        let rules = self.nodes.rules;
        let variable = match rules.answering {
            Answering::Weak => self.trailing(challenge, target)?,
            _ => self.turn(rules.position(challenge.side, challenge.target, target))?,
        };
        Ok(Operand::new(variable, challenge.label.is_some_and(|label| !rules.skips(label))))
    }

    fn trailing(&mut self, challenge: Challenge, defender: u32) -> Result<u32, Stop> {
        if self.is_stable(defender)? || challenge.target == defender {
            return self.turn(self.nodes.rules.position(
                challenge.side,
                challenge.target,
                defender,
            ));
        }
        self.variable(Key::Trailing(Challenge { label: None, ..challenge }, defender))
    }

    /// The equation of a search of internal steps, whose operands are in place.
    fn searched(&self, defender: u32, operands: &mut Vec<Operand>) -> Equation {
        let is_open = self.nodes.is_open(defender);
        operands.extend(is_open.then(|| Operand::free(UNKNOWN)));
        if is_open { Equation { rank: Rank::greatest(1), ..ALL } } else { ALL }
    }
}

const ALL: Equation = Equation { operator: Operator::And, rank: Rank::least(0) };
const ANY: Equation = Equation { operator: Operator::Or, rank: Rank::least(0) };

impl System for Equations<'_, '_> {
    type Error = Stop;

    fn equation(
        &mut self,
        variable: u32,
        into: &mut Vec<Operand>,
    ) -> Result<Option<Equation>, Stop> {
        let rules = self.nodes.rules;
        Ok(Some(match self.variables.key(variable) {
            Key::Constant(value) => return Ok(value.map(|value| if value { ALL } else { ANY })),
            Key::Turn(position) => {
                for challenge in challenges(self.nodes, position)? {
                    into.push(self.play(challenge, position.defender(challenge.side))?);
                }
                let may_diverge = |side: Side| self.nodes.is_open(position.nodes[side.index()]);
                if rules.sees_divergence && position.challengers().any(may_diverge) {
                    into.push(Operand::free(UNKNOWN));
                }
                ANY
            }
            Key::Search(challenge, defender) => {
                into.push(self.here(challenge, defender)?);
                for step in self.nodes.skipped_steps(defender)? {
                    let next = self.nodes.target(step)?;
                    into.push(match self.is_stable(next)? {
                        true => self.here(challenge, next)?,
                        false => Operand::free(self.variable(Key::Search(challenge, next))?),
                    });
                }
                self.searched(defender, into)
            }
            Key::Branch(challenge, defender) => {
                into.push(self.direct(challenge, defender)?);
                let before = rules.position(challenge.side, challenge.source, defender);
                into.push(Operand::free(self.turn(before)?));
                ANY
            }
            Key::Direct(challenge, defender) => {
                if self.can_stay(challenge, defender) {
                    into.push(self.answered(challenge, defender)?);
                }
                for step in
                    challenge.label.map_or(Ok(0..0), |it| self.nodes.steps_with(defender, it))?
                {
                    let target = self.nodes.target(step)?;
                    into.push(self.answered(challenge, target)?);
                }
                ALL
            }
            Key::Trailing(challenge, defender) => {
                let stopped = rules.position(challenge.side, challenge.target, defender);
                into.push(Operand::free(self.turn(stopped)?));
                for step in self.nodes.skipped_steps(defender)? {
                    let next = self.nodes.target(step)?;
                    into.push(Operand::free(self.trailing(challenge, next)?));
                }
                self.searched(defender, into)
            }
        }))
    }

    fn bytes(&self) -> usize {
        self.nodes.bytes() + self.variables.bytes()
    }
}

struct Proof<'a> {
    variables: &'a Variables,
    evidence: Evidence<'a>,
}

impl Proof<'_> {
    fn variable(&self, position: Position) -> Option<u32> {
        self.variables.find(Key::Turn(position))
    }
}

impl Strategy for Proof<'_> {
    fn height(&self, _: &Nodes, position: Position) -> Option<Height> {
        self.evidence.height(self.variable(position)?)
    }

    fn challenge(&self, nodes: &mut Nodes, mut position: Position) -> Result<Challenge, Stop> {
        loop {
            let choice = self.variable(position).and_then(|it| self.evidence.choice(it));
            let challenge = challenges(nodes, position)?[choice.expect("the position is won")];
            match unanswered(nodes, challenge, position.defender(challenge.side)) {
                Some(next) => position = next,
                None => return Ok(challenge),
            }
        }
    }
}
