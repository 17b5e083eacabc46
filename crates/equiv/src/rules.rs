//! Each relation as a game. One model challenges with a step, and the other must answer it.

use karri_lts::Label;
use karri_reduce::Relation;

use crate::{Question, Side};

/// What counts as an answer to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answering {
    /// One step with the same label.
    Strong,
    /// Internal steps, then the visible one. The challenger's internal steps need no answer.
    Leading,
    /// The same, but internal steps answer an internal one.
    Delay,
    /// Internal steps may also follow.
    Weak,
    /// Internal steps, to a state that still matches the challenger's; then the step.
    Branching,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub answering: Answering,
    pub sees_divergence: bool,
    /// Whether only traces count.
    pub is_linear: bool,
    pub is_preorder: bool,
    /// Whether the other model may challenge after an answer.
    pub can_swap: bool,
}

/// A node of each model, and the only side that may challenge, unless both may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub nodes: [u32; 2],
    pub challenger: Option<Side>,
}

/// A step from `source`, which the challenger's node reaches by internal steps, to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Challenge {
    pub side: Side,
    pub source: u32,
    /// None is divergence, and leads back to `source`.
    pub label: Option<Label>,
    pub target: u32,
}

impl Position {
    pub fn challengers(self) -> impl Iterator<Item = Side> {
        Side::BOTH.into_iter().filter(move |&side| self.challenger.is_none_or(|it| it == side))
    }

    /// The node that must answer when `side` challenges.
    pub fn defender(self, side: Side) -> u32 {
        self.nodes[side.other().index()]
    }
}

impl Rules {
    pub fn of(Question { relation, is_preorder, .. }: Question) -> Rules {
        use Relation::*;
        let answering = match relation {
            Strong | Simulation | Trace => Answering::Strong,
            Branching | DivBranching => Answering::Branching,
            Observational if !is_preorder => Answering::Weak,
            Delay if !is_preorder => Answering::Delay,
            Observational | Delay | TauStarA | Safety | WeakTrace => Answering::Leading,
        };
        let is_linear = matches!(relation, Trace | WeakTrace);
        let can_swap = !is_preorder && !is_linear && !matches!(relation, Simulation | Safety);
        Rules {
            answering,
            sees_divergence: relation == DivBranching,
            is_linear,
            is_preorder,
            can_swap,
        }
    }

    pub fn is_weak(self) -> bool {
        self.answering != Answering::Strong
    }

    /// Whether the relation hides this label.
    pub fn skips(self, label: Label) -> bool {
        self.is_weak() && label == Label::INTERNAL
    }

    /// Whether the relation is its own [`Relation::finer_bisimulation`].
    pub fn is_finest(self) -> bool {
        self.can_swap && matches!(self.answering, Answering::Strong | Answering::Branching)
    }

    pub fn opening(self, nodes: [u32; 2]) -> Position {
        Position { nodes, challenger: self.is_preorder.then_some(Side::First) }
    }

    /// The position once `side` has challenged and the other has answered.
    pub fn position(self, side: Side, challenger: u32, defender: u32) -> Position {
        let mut nodes = [defender; 2];
        nodes[side.index()] = challenger;
        Position { nodes, challenger: (!self.can_swap).then_some(side) }
    }
}
