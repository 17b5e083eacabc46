//! Merging: each combination of partners becomes a transition of its own, while they are few.

use karri_data::{Value, deep};
use karri_network::{MoveId, Network, Partners};

/// Moves that may meet, and the constant that some of them send at each position.
#[derive(Clone, Default)]
struct Combination<'a> {
    moves: Vec<MoveId>,
    constants: Vec<Option<&'a Value>>,
    /// How many of the moves can be ready in several ways at once.
    branching: usize,
}

/// The alternatives of a tree: combinations without choice where they are few, else subtrees,
/// which are flagged as wide.
pub fn merge(network: &Network, partners: &Partners, most: usize) -> Vec<(Partners, bool)> {
    if let Partners::Any(alternatives) = partners {
        return alternatives.iter().flat_map(|tree| deep(|| merge(network, tree, most))).collect();
    }
    let all =
        |found: Combination| Partners::All(found.moves.into_iter().map(Partners::Move).collect());
    match combinations(network, partners, most) {
        Some(combinations) => combinations.into_iter().map(|found| (all(found), false)).collect(),
        None => vec![(partners.clone(), true)],
    }
}

/// Leaves out those whose constants differ, and gives up past `most` moves in all. It also gives up if two
/// partners branch, as a merged transition would try every pair of their ways.
fn combinations<'a>(
    network: &'a Network,
    tree: &Partners,
    most: usize,
) -> Option<Vec<Combination<'a>>> {
    let of = |part| deep(|| combinations(network, part, most));
    let found = match tree {
        Partners::Move(id) => {
            let offers =
                network.graph.action(network.moves[*id].end).into_iter().flat_map(|a| &a.offers);
            let constants = offers.map(|offer| offer.send.as_ref().and_then(|term| term.value()));
            let branching = usize::from(network.moves[*id].branches);
            vec![Combination { moves: vec![*id], constants: constants.collect(), branching }]
        }
        Partners::Any(parts) => parts.iter().map(of).collect::<Option<Vec<_>>>()?.concat(),
        Partners::All(parts) => {
            let mut found = of(&parts[0])?;
            for part in &parts[1..] {
                let part = of(part)?;
                let pairs =
                    found.iter().flat_map(|left| part.iter().filter_map(|right| left.with(right)));
                found = pairs.take(most + 1).collect();
                let moves: usize = found.iter().map(|found| found.moves.len()).sum();
                if moves > most || found.iter().any(|found| found.branching > 1) {
                    return None;
                }
            }
            found
        }
    };
    (found.len() <= most).then_some(found)
}

impl Combination<'_> {
    fn with(&self, other: &Self) -> Option<Self> {
        let agree = self.constants.iter().zip(&other.constants).map(|pair| match pair {
            (Some(left), Some(right)) if left != right => None,
            (left, right) => Some(left.or(*right)),
        });
        let constants = agree.collect::<Option<_>>()?;
        let moves = [&self.moves[..], &other.moves].concat();
        Some(Self { moves, constants, branching: self.branching + other.branching })
    }
}
