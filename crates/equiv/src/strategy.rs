//! How the challenger wins, and the one play of it that a reason shows.

use karri_bes::Height;
use karri_lts::{Label, Limit};

use crate::Side;
use crate::answers::Answer;
use crate::nodes::Nodes;
use crate::rules::{Answering, Challenge, Position};
use crate::space::{Step, Stop};
use crate::walk::{Finding, Mark, Walk};

pub trait Strategy {
    /// How far the challenger's win is from a position, if the strategy has one.
    fn height(&self, nodes: &Nodes, position: Position) -> Option<Height>;

    /// In a position that has a height, a challenge whose every answer leads to a lower one.
    fn challenge(&self, nodes: &mut Nodes, position: Position) -> Result<Challenge, Stop>;
}

/// Where the game goes on after one answer.
#[derive(Clone, Copy, Debug)]
pub struct Sequel {
    pub answer: Answer,
    /// Whether the answer fails before its last step, which only the branching relations check.
    pub is_early: bool,
    pub position: Position,
    depth: u32,
}

/// The strategy's challenge and what may follow it. The answers that hold out longest come first.
pub fn round(
    strategy: &dyn Strategy,
    nodes: &mut Nodes,
    position: Position,
) -> Result<(Challenge, Vec<Sequel>), Stop> {
    let challenge @ Challenge { side, label, .. } = strategy.challenge(nodes, position)?;
    let answers = nodes.answers(position.defender(side), label)?;
    let (rules, now) = (nodes.rules, strategy.height(nodes, position));
    let sequel = |answer: Answer| {
        let option = |is_early: bool, challenger: u32, defender: u32| {
            let position = rules.position(side, challenger, defender);
            let height = strategy.height(nodes, position)?;
            let is_step = !is_early && label.is_some_and(|label| !rules.skips(label));
            let depth = height.depth + u32::from(is_step);
            (Some(height) < now).then_some(Sequel { answer, is_early, position, depth })
        };
        let late = label.and_then(|_| option(false, challenge.target, answer.target));
        let is_branching = rules.answering == Answering::Branching;
        let early = is_branching.then(|| option(true, challenge.source, answer.source)).flatten();
        late.into_iter().chain(early).min_by_key(|sequel| sequel.depth)
    };
    let sequels = answers.and_then(|it| it.into_iter().map(sequel).collect::<Option<Vec<_>>>());
    let mut sequels = sequels.expect("a winning challenge beats every answer");
    sequels.sort_by_key(|sequel| std::cmp::Reverse(sequel.depth));
    Ok((challenge, sequels))
}

/// A game played to its end, where `able` can do what the other cannot.
#[derive(Debug)]
pub struct Play {
    /// Per side, the labels that the relation sees and the nodes passed. Each ends with a node.
    pub tracks: [Vec<Mark>; 2],
    pub able: Side,
    /// None is divergence.
    pub ability: Option<Label>,
}

/// Adds a node to a track. One that hidden steps lead on from need not be kept.
pub fn pass(track: &mut Vec<Mark>, node: u32) {
    track.pop_if(|mark| matches!(mark, Mark::At(_)));
    track.push(Mark::At(node));
}

/// The track of a shortest path on which a side shows these labels, if it can.
pub fn track_of(
    side: Side,
    labels: &[Label],
    nodes: &mut Nodes,
) -> Result<Option<Vec<Mark>>, Stop> {
    let start = nodes.space.initial[side.index()];
    let track = &labels.iter().copied().map(Mark::Take).collect::<Vec<_>>();
    let is_at = &|_: &mut Nodes, _, _| Ok(true);
    let walk = Walk { start, track, is_at, is_greedy: false, allowance: usize::MAX };
    let steps = match walk.run(nodes)? {
        Finding::Path(steps) => steps,
        Finding::Impossible => return Ok(None),
        Finding::Unsure => return Err(Limit::Memory.into()),
    };
    let mut track = vec![Mark::At(nodes.node(start)?)];
    for Step { label, target } in steps {
        track.extend((!nodes.rules.skips(label)).then_some(Mark::Take(label)));
        pass(&mut track, nodes.node(target)?);
    }
    Ok(Some(track))
}

impl Play {
    /// For a trace that one model has, and the other has but for its last label.
    pub fn of_lone_trace(trace: &[Label], nodes: &mut Nodes) -> Result<Play, Stop> {
        let (&ability, shared) = trace.split_last().expect("both have the empty trace");
        let (able, mut own) = match track_of(Side::First, trace, nodes)? {
            Some(track) => (Side::First, track),
            None => (Side::Second, track_of(Side::Second, trace, nodes)?.expect("one has it")),
        };
        // The last step, and the node after it.
        own.truncate(own.len() - 2);
        let mut tracks = [own, track_of(able.other(), shared, nodes)?.expect("both have these")];
        tracks.swap(0, able.index());
        Ok(Play { tracks, able, ability: Some(ability) })
    }

    /// Against the best defence, so that the difference is not one that a better answer avoids.
    pub fn of(strategy: &dyn Strategy, nodes: &mut Nodes) -> Result<Play, Stop> {
        let mut position = nodes.opening()?;
        let mut tracks = position.nodes.map(|node| vec![Mark::At(node)]);
        loop {
            let (challenge, sequels) = round(strategy, nodes, position)?;
            pass(&mut tracks[challenge.side.index()], challenge.source);
            let Some(best) = sequels.first() else {
                return Ok(Play { tracks, able: challenge.side, ability: challenge.label });
            };
            position = best.position;
            let shown = challenge.label.filter(|&it| !best.is_early && !nodes.rules.skips(it));
            for (track, node) in tracks.iter_mut().zip(position.nodes) {
                track.extend(shown.map(Mark::Take));
                pass(track, node);
            }
        }
    }

    /// The labels that both sides show.
    pub fn labels(&self) -> impl DoubleEndedIterator<Item = Label> {
        self.tracks[self.able.index()].iter().filter_map(|mark| mark.label())
    }
}
