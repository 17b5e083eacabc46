//! Tests from a model with no test written: each step is chosen as the run goes (as in TorX).
//!
//! Where the model allows no output, the tester sends, and favours the inputs that it has tried
//! least. Where it allows both, the tester waits or starts a `race`. A silence costs a timeout, so
//! it is checked at ever longer gaps, and at the end; an output that should not be there shows at
//! the next reception anyway.

mod race;

use std::hash::{BuildHasher, Hash};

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
/// Restarts, and the silences of races, take time. A run may have one for so many of its steps.
const STEPS_PER_DELAY: u64 = 50;
/// A walk to the model's end that met nothing new counts as so many.
const STALE_WALK: u64 = 8;
/// A run is trapped after so many steps with nothing new, away from the initial state.
const TRAPPED: u64 = 30;
/// How the odds of a race change when one is lost, and when the program keeps the tester waiting.
const LOST: f64 = 1.5;
const SLOW: f64 = 16.0;

/// One run of about `steps` steps. A seed gives the same run of a deterministic implementation.
pub fn online(
    model: &mut Follower,
    implementation: &mut dyn Implementation,
    seed: u64,
    steps: u64,
    budget: &Budget,
) -> Run {
    let (session, random) = (Session::new(implementation, budget), ChaCha8Rng::seed_from_u64(seed));
    let (tries, places, news) = Default::default();
    let delays_left = steps / STEPS_PER_DELAY;
    let mut tester = Online { session, model, random, steps, delays_left, tries, places, news };
    let reason = tester.run().err().unwrap_or(Reason::Passed);
    tester.session.finish(format!("seed {seed}"), Some(seed), reason)
}

struct Online<'a, 'm> {
    session: Session<'a>,
    model: &'a mut Follower<'m>,
    random: ChaCha8Rng,
    steps: u64,
    delays_left: u64,
    /// By the hash of a position and an input.
    tries: HashMap<u64, u32>,
    /// By the hash of a position.
    places: HashMap<u64, Place>,
    /// The last step that met something new, or the initial state.
    news: u64,
}

#[derive(Clone, Copy)]
struct Place {
    due: Due,
    /// For a race, and against waiting. Zero where there can be none.
    odds: f64,
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Online<'_, '_> {
    fn run(&mut self) -> Result<(), Reason> {
        let mut next_check = self.random.random_range(0..4);
        loop {
            let known = self.tries.len() + self.places.len();
            self.walk(&mut next_check)?;
            let is_stale =
                self.session.has_ended() && self.tries.len() + self.places.len() == known;
            let left = self.delays_left.checked_sub(if is_stale { STALE_WALK } else { 1 });
            let Some(left) = left.filter(|_| self.session.length() < self.steps) else {
                return Ok(());
            };
            self.delays_left = left;
            self.session.restart()?;
        }
    }

    /// From the initial state, for as long as there is something to learn.
    fn walk(&mut self, next_check: &mut u64) -> Result<(), Reason> {
        self.model.reset();
        let initial = hash(self.model.position());
        while self.session.length() < self.steps.saturating_add(LAST_OUTPUTS) {
            let (length, here) = (self.session.length(), hash(self.model.position()));
            let Place { due, odds } = self.place()?;
            if here == initial {
                self.news = length;
            }
            // The second half is one walk, for the faults that take long to show.
            let may_leave = self.delays_left > 0 && length < self.steps / 2;
            if may_leave && length - self.news > TRAPPED {
                break;
            }
            let (is_silent, has_outputs) = (self.session.is_silent(), due != Due::Silence);
            let is_plain = is_silent || !has_outputs && length < *next_check;
            let may_race = odds > 1.0 || odds > 0.0 && self.delays_left > 0;
            let may_send = length < self.steps
                && (is_plain || may_race && self.random.random_bool(odds / (1.0 + odds)));
            if may_send && let Some(input) = self.choose()? {
                if !is_plain {
                    if self.race(input, here)? {
                        continue;
                    }
                    self.weigh(here, 1.0 / LOST);
                    self.session.abandon();
                    break;
                } else if self.model.step_as(&input, Direction::Input)?.is_some() {
                    self.session.send(&input)?;
                    continue;
                }
            }
            if is_silent {
                break;
            }
            if !has_outputs {
                *next_check = (length + 2) * 2 + self.random.random_range(0..=2 * length);
            }
            let output = self.session.receive(due)?;
            self.session.judge(output.as_deref(), self.model)?;
            if self.session.was_slow() {
                self.weigh(here, SLOW);
            }
        }
        Ok(())
    }

    /// That of the model's position.
    fn place(&mut self) -> Result<Place, Halt> {
        let key = hash(self.model.position());
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        if self.places.len() == MOST_REMEMBERED {
            self.places.clear();
        }
        self.news = self.session.length();
        let allowed = self.model.allowed()?;
        let due = Due::of(!allowed.outputs.is_empty() || allowed.is_partial, allowed.silence);
        let can_race = due != Due::Silence && !allowed.inputs.is_empty() && !allowed.is_partial;
        Ok(*self.places.entry(key).or_insert(Place { due, odds: f64::from(u8::from(can_race)) }))
    }

    fn weigh(&mut self, place: u64, factor: f64) {
        self.places.entry(place).and_modify(|it| it.odds = (it.odds * factor).min(1e9));
    }

    /// An input that the model allows, if it has one.
    fn choose(&mut self) -> Result<Option<String>, Halt> {
        let mut best: Option<(u32, u64, String)> = None;
        for _ in 0..DRAWS {
            let Some(input) = self.model.random_input(self.random.random())? else { continue };
            let key = hash((self.model.position(), &input));
            let tries = self.tries.get(&key).copied().unwrap_or(0);
            if best.as_ref().is_none_or(|best| tries < best.0) {
                best = Some((tries, key, input));
            }
            if tries == 0 {
                self.news = self.session.length();
                break;
            }
        }
        let Some((tries, key, input)) = best else { return Ok(None) };
        if self.tries.len() == MOST_REMEMBERED {
            self.tries.clear();
        }
        self.tries.insert(key, tries.saturating_add(1));
        Ok(Some(input))
    }
}
