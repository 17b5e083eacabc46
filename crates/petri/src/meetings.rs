//! The transitions of the net: each list of actions that the compiler's rendezvous can join.

use karri_data::{Term, deep};
use karri_network::{Network, Partners, Step};

use crate::moves::End;
use crate::{MOST_TRANSITIONS, TooLarge};

/// Each is once, from left to right. Those in which two constants differ are left out.
pub(crate) fn meetings(network: &Network, partners: &Partners) -> Result<Vec<Vec<End>>, TooLarge> {
    let mut all = Vec::new();
    match partners {
        Partners::Move(id) => {
            let (place, end) = (network.moves[*id].place, network.moves[*id].end);
            let is_exit =
                matches!(network.graph.step(place), Step::Compose(it) if it.exits.contains(&end));
            all.extend(network.graph.action(end).map(|_| vec![(end, is_exit.then_some(place))]));
        }
        Partners::Any(alternatives) => {
            let mut seen = std::collections::HashSet::new();
            for alternative in alternatives {
                let found = deep(|| meetings(network, alternative))?;
                all.extend(found.into_iter().filter(|it| seen.insert(it.clone())));
                limit(&all)?;
            }
        }
        Partners::All(parts) => {
            all.push(Vec::new());
            for part in parts {
                let rights = deep(|| meetings(network, part))?;
                for left in std::mem::take(&mut all) {
                    let fitting = rights.iter().filter(|right| agree(network, &left, right));
                    all.extend(fitting.map(|right| [&left[..], right].concat()));
                    limit(&all)?;
                }
            }
        }
    }
    Ok(all)
}

/// Partners that come later may still refuse some.
fn limit(all: &[Vec<End>]) -> Result<(), TooLarge> {
    if all.len() > 4 * MOST_TRANSITIONS { Err(TooLarge) } else { Ok(()) }
}

fn agree(network: &Network, left: &[End], right: &[End]) -> bool {
    let constants = |end: &End| {
        let offers = network.graph.action(end.0).into_iter().flat_map(|action| &action.offers);
        offers.map(|offer| offer.send.as_ref().and_then(Term::value))
    };
    let fit = |one, other| {
        constants(one).zip(constants(other)).all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b))
    };
    left.iter().all(|one| right.iter().all(|other| fit(one, other)))
}
