//! Tests from a model with no test written: each step is chosen as the run goes (as in TorX).
//!
//! Where the model allows an output, the tester waits. Elsewhere it sends, and favours the inputs
//! that it has tried least. A silence costs a timeout, so it is checked at ever longer gaps, and at
//! the end; an output that should not be there shows at the next reception anyway.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use karri_follow::Follower;
use karri_lts::{Budget, Halt};
use karri_testcase::Direction;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::session::Session;
use crate::{Due, Implementation, Reason, Run};

/// How many inputs are drawn, at most, in search of an untried one.
const DRAWS: usize = 4;
/// Past this many entries, a table starts again.
const MOST_REMEMBERED: usize = 1 << 18;
/// How far a run goes past its steps, to take the outputs that are still due.
const LAST_OUTPUTS: u64 = 100;

/// One run of about `steps` steps, or to where the model ends. A seed gives the same run of a
/// deterministic implementation.
pub fn online(
    model: &mut Follower,
    implementation: &mut dyn Implementation,
    seed: u64,
    steps: u64,
    budget: &Budget,
) -> Run {
    model.reset();
    let (session, random) = (Session::new(implementation, budget), ChaCha8Rng::seed_from_u64(seed));
    let mut tester =
        Online { session, random, tries: HashMap::default(), dues: HashMap::default() };
    let reason = tester.run(model, steps).err().unwrap_or(Reason::Passed);
    tester.session.finish(format!("seed {seed}"), Some(seed), reason)
}

struct Online<'a> {
    session: Session<'a>,
    random: ChaCha8Rng,
    /// By the hash of a position and an input.
    tries: HashMap<u64, u32>,
    /// By the hash of a position.
    dues: HashMap<u64, Due>,
}

impl Online<'_> {
    fn run(&mut self, model: &mut Follower, steps: u64) -> Result<(), Reason> {
        let mut next_check = self.random.random_range(0..4);
        while self.session.length() < steps.saturating_add(LAST_OUTPUTS) {
            let (length, due) = (self.session.length(), self.due(model)?);
            let (is_silent, has_outputs) = (self.session.is_silent(), due != Due::Silence);
            let may_send = length < steps && (is_silent || !has_outputs && length < next_check);
            if may_send && let Some(input) = self.choose(model)? {
                self.session.send(&input)?;
                continue;
            }
            if is_silent {
                break;
            }
            if !has_outputs {
                next_check = (length + 2) * 2 + self.random.random_range(0..=2 * length);
            }
            let output = self.session.receive(due)?;
            self.session.judge(output.as_deref(), model)?;
        }
        Ok(())
    }

    fn due(&mut self, model: &mut Follower) -> Result<Due, Halt> {
        let key = FixedState::default().hash_one(model.position());
        if let Some(&due) = self.dues.get(&key) {
            return Ok(due);
        }
        if self.dues.len() == MOST_REMEMBERED {
            self.dues.clear();
        }
        let allowed = model.allowed()?;
        let due = Due::of(!allowed.outputs.is_empty() || allowed.is_partial, allowed.silence);
        Ok(*self.dues.entry(key).or_insert(due))
    }

    /// Takes the model along an input, if it has one.
    fn choose(&mut self, model: &mut Follower) -> Result<Option<String>, Halt> {
        let mut best: Option<(u32, u64, String)> = None;
        for _ in 0..DRAWS {
            let Some(input) = model.random_input(self.random.random())? else { continue };
            let key = FixedState::default().hash_one((model.position(), &input));
            let tries = self.tries.get(&key).copied().unwrap_or(0);
            if best.as_ref().is_none_or(|best| tries < best.0) {
                best = Some((tries, key, input));
            }
            if tries == 0 {
                break;
            }
        }
        let Some((tries, key, input)) = best else { return Ok(None) };
        if self.tries.len() == MOST_REMEMBERED {
            self.tries.clear();
        }
        self.tries.insert(key, tries.saturating_add(1));
        Ok(model.step_as(&input, Direction::Input)?.map(|_| input))
    }
}
