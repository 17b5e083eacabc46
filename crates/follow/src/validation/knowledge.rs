//! What a tester knows of the model after some events: where it may be, and which inputs may still
//! wait for it in a queue.
//!
//! Outputs need no queue: one that waits looks just like one that was not given yet.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use karri_lts::{Budget, Halt, Limit};
use karri_source::Diagnostic;
use karri_testcase::{Direction, Event, Suite};

use crate::engine::Offer;
use crate::spelling::SILENCE;
use crate::walker::EXAMPLES;
use crate::{Allowed, Follower, Position};

/// So many labels of an output with open values are told apart.
const MAX_OUTPUTS: usize = 1 << 16;

/// The number of a [`Belief`].
pub type Known = u32;

/// The inputs that wait, oldest first.
type Queue = Vec<Rc<str>>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Belief {
    positions: BTreeMap<Queue, Position>,
    /// Whether the model may wait for some other input than the first, and so be silent for ever.
    may_be_jammed: bool,
}

impl Belief {
    fn add(&mut self, queue: &[Rc<str>], position: Position) -> Result<(), Halt> {
        position.certain()?;
        if !position.is_empty() {
            self.positions.entry(queue.into()).or_default().absorb(position);
        }
        Ok(())
    }
}

pub struct Outputs {
    /// Ascending.
    pub labels: Vec<String>,
    /// Why there may be more.
    pub doubt: Option<Halt>,
}

pub struct Knowledge<'s, 'a> {
    pub follower: &'s mut Follower<'a>,
    capacity: Option<usize>,
    beliefs: IndexSet<Rc<Belief>, FixedState>,
    after: HashMap<(Known, Event), Option<Known>>,
    outputs: HashMap<Known, Rc<Outputs>>,
    pub bytes: usize,
}

impl<'s, 'a> Knowledge<'s, 'a> {
    pub fn new(follower: &'s mut Follower<'a>, capacity: Option<usize>) -> Self {
        let (beliefs, after, outputs) = Default::default();
        Knowledge { follower, capacity, beliefs, after, outputs, bytes: 0 }
    }

    pub fn budget(&self) -> &'a Budget {
        self.follower.walker.budget
    }

    pub fn count(&self) -> usize {
        self.beliefs.len()
    }

    pub fn initial(&mut self) -> Result<Known, Halt> {
        self.follower.reset();
        let positions = [(Queue::new(), self.follower.position().clone())].into();
        Ok(self.number(Belief { positions, may_be_jammed: false })?.expect("it has a state"))
    }

    /// `None` if it is empty. The model may first take the inputs that wait.
    fn number(&mut self, mut belief: Belief) -> Result<Option<Known>, Halt> {
        for length in (1..=belief.positions.keys().map(Vec::len).max().unwrap_or(0)).rev() {
            for (queue, position) in
                belief.positions.clone().iter().filter(|it| it.0.len() == length)
            {
                belief.add(&queue[1..], self.follower.after(position, &queue[0])?)?;
            }
        }
        if belief.positions.is_empty() && !belief.may_be_jammed {
            return Ok(None);
        }
        let words: usize = belief.positions.values().map(|it| 16 + it.words.len()).sum();
        let (number, is_new) = self.beliefs.insert_full(belief.into());
        self.bytes += if is_new { 800 + 8 * words } else { 0 };
        Ok(Some(number as Known))
    }

    /// `None` if the model does not allow it. Some output that it does not allow is always unlisted.
    pub fn after_event(
        &mut self,
        known: Known,
        event: Event,
        suite: &Suite,
    ) -> Result<Option<Known>, Halt> {
        if let Some(&next) = self.after.get(&(known, event)) {
            return Ok(next);
        }
        let text = |label| self.follower.spelled(suite.names.text(label));
        let next = match event {
            Event::Send { label, .. } if self.capacity.is_some() => {
                self.enqueue(known, &text(label))?
            }
            Event::Send { label, .. } | Event::Receive(label) => {
                self.after_output(known, &text(label))?
            }
            Event::Silence => self.after_silence(known)?,
            Event::Otherwise => None,
        };
        self.bytes += 48;
        self.after.insert((known, event), next);
        Ok(next)
    }

    pub fn after_output(&mut self, known: Known, label: &str) -> Result<Option<Known>, Halt> {
        let mut next = Belief::default();
        for (queue, position) in &self.beliefs[known as usize].positions {
            next.add(queue, self.follower.after(position, label)?)?;
        }
        self.number(next)
    }

    fn after_silence(&mut self, known: Known) -> Result<Option<Known>, Halt> {
        let belief = &self.beliefs[known as usize];
        let mut next = Belief { may_be_jammed: belief.may_be_jammed, ..Belief::default() };
        for (queue, position) in &belief.positions {
            let Some(first) = queue.first() else {
                next.add(queue, self.follower.after(position, SILENCE)?)?;
                continue;
            };
            let (diverging, may_jam) = self.follower.walker.silence_before(position, first)?;
            next.add(queue, diverging)?;
            next.may_be_jammed |= may_jam;
        }
        self.number(next)
    }

    pub fn is_full(&self, known: Known) -> bool {
        self.beliefs[known as usize]
            .positions
            .keys()
            .any(|queue| Some(queue.len()) == self.capacity)
    }

    /// An input is specified if the model can take it once it has taken those that wait, and given at
    /// most as many outputs as a queue holds.
    fn enqueue(&mut self, known: Known, input: &str) -> Result<Option<Known>, Halt> {
        if self.is_full(known) || !self.awaits(known, input)? {
            return Ok(None);
        }
        let Belief { positions, may_be_jammed } = (*self.beliefs[known as usize]).clone();
        let longer =
            |(queue, position): (Queue, _)| ([queue, vec![input.into()]].concat(), position);
        self.number(Belief {
            positions: positions.into_iter().map(longer).collect(),
            may_be_jammed,
        })
    }

    fn awaits(&mut self, known: Known, input: &str) -> Result<bool, Halt> {
        let mut met = IndexSet::<_, FixedState>::from_iter([known]);
        let mut layer = 0..1;
        for outputs_left in (0..=self.capacity.unwrap_or(0)).rev() {
            for at in layer.clone() {
                if let Some(position) = self.beliefs[met[at] as usize].positions.get(&Queue::new())
                {
                    let next = self.follower.after(position, input)?;
                    if !next.is_empty() {
                        return Ok(true);
                    }
                    next.certain()?;
                }
                if outputs_left > 0 {
                    for output in &self.outputs(met[at])?.labels {
                        met.extend(self.after_output(met[at], output)?);
                    }
                }
            }
            layer = layer.end..met.len();
            if layer.is_empty() {
                break;
            }
        }
        Ok(false)
    }

    pub fn races(&mut self, known: Known) -> Result<bool, Halt> {
        if self.capacity.is_some() {
            return Ok(false);
        }
        let outputs = self.outputs(known)?;
        outputs
            .doubt
            .clone()
            .filter(|_| outputs.labels.is_empty())
            .map_or(Ok(!outputs.labels.is_empty()), Err)
    }

    pub fn outputs(&mut self, known: Known) -> Result<Rc<Outputs>, Halt> {
        if let Some(outputs) = self.outputs.get(&known) {
            return Ok(outputs.clone());
        }
        let (follower, mut labels, mut doubt) = (&mut *self.follower, Vec::new(), None);
        for position in self.beliefs[known as usize].positions.values() {
            let offers = follower.offers(position)?;
            doubt = doubt.or(offers.doubts.certain().err());
            for offer in offers.all {
                let mut own = follower.outputs_of(&offer, EXAMPLES)?;
                if !own.1 && !own.0.is_empty() {
                    own = follower.outputs_of(&offer, MAX_OUTPUTS)?;
                    doubt = doubt.or_else(|| (!own.1).then(|| too_many(&own.0[0])));
                }
                labels.extend(own.0);
            }
        }
        labels.sort_unstable();
        labels.dedup();
        self.bytes += 128 + labels.iter().map(|label| 40 + label.len()).sum::<usize>();
        Ok(self.outputs.entry(known).or_insert(Outputs { labels, doubt }.into()).clone())
    }

    /// Its inputs are those that the model allows once none waits.
    pub fn allowed(&mut self, known: Known) -> Result<Allowed, Halt> {
        let mut all = Allowed {
            silence: matches!(self.after_silence(known), Ok(Some(_))),
            ..Allowed::default()
        };
        for (queue, position) in &self.beliefs[known as usize].positions {
            let own = self.follower.allowed_at(position)?;
            all.outputs.extend(own.outputs);
            all.inputs.extend(own.inputs.into_iter().filter(|_| queue.is_empty()));
            all.is_partial |= own.is_partial;
        }
        all.outputs.sort_unstable();
        all.outputs.dedup();
        Ok(all)
    }
}

impl Follower<'_> {
    /// The outputs among the first labels of an offer, and whether it has no other label.
    fn outputs_of(&mut self, offer: &Offer, most: usize) -> Result<(Vec<String>, bool), Halt> {
        let ((labels, is_all), mut outputs) = (self.labels_of(offer, None, most)?, Vec::new());
        for label in labels {
            if self.walker.direction(&label)? == Direction::Output {
                outputs.push(label);
            }
        }
        Ok((outputs, is_all))
    }
}

fn too_many(example: &str) -> Halt {
    let message = format!("the model allows more than {MAX_OUTPUTS} outputs such as `{example}`");
    let help = "bound their values with `--range`, or name that gate as an input";
    Limit::Step(Diagnostic::error(message).help(help).into()).into()
}
