//! Random models, and the naive search that the explorer must agree with.

use std::collections::{HashMap, HashSet};

use karri_explore::{Counts, Ending, Exploration, Path};
use karri_lts::{
    Budget, Expander, Explanation, Halt, Label, Labels, Limit, Model, States, Successors,
};
use karri_source::Diagnostic;

pub type Row = Result<Vec<(String, u64)>, Halt>;

/// A model given by a function on nodes, each of which stands for one state.
pub struct Nodes<F> {
    labels: Labels,
    /// The longest state, in words.
    width: u64,
    pub row: F,
}

pub fn mix(seed: u64, value: u64) -> u64 {
    let mixed = (seed ^ value.rotate_left(20))
        .wrapping_add(0x9E37_79B9)
        .wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 29).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 32
}

impl<F: Fn(u64) -> Row + Sync> Nodes<F> {
    pub fn new(width: u64, row: F) -> Self {
        Nodes { labels: Labels::default(), width, row }
    }

    /// Long states differ in their last word only; some have one word, too large to be short.
    pub fn state(&self, node: u64) -> Vec<u64> {
        let mut state = vec![7; (mix(1, node) % self.width) as usize];
        state.push(if self.width > 1 && node % 5 == 1 { node | States::LONG } else { node });
        state
    }

    pub fn trace(&self, path: &Path) -> Vec<(String, u64)> {
        assert_eq!(path.states.get(0), self.state(0));
        let steps = path.labels.iter().zip(path.states.iter().skip(1));
        steps.map(|(&label, state)| (self.labels.text(label).to_string(), node(state))).collect()
    }

    pub fn outcome(&self, Exploration { counts, ending }: Exploration) -> Outcome {
        let (end, path) = match ending {
            Ending::Complete => (End::Complete, None),
            Ending::Deadlock(path) => (End::Deadlock, Some(path)),
            Ending::Fault(error, path) => (End::Halt(Halt::Fault(error)), path),
            Ending::Cut(limit, path) => (End::Halt(Halt::Cut(limit)), path),
        };
        Outcome { counts, end, trace: path.map(|path| self.trace(&path)) }
    }
}

fn node(state: &[u64]) -> u64 {
    state[state.len() - 1] & !States::LONG
}

impl<F: Fn(u64) -> Row + Sync> Model for Nodes<F> {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, _: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(self.state(0))
    }

    fn expander<'a>(&'a self, _: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(NodeExpander(self, HashMap::new()))
    }

    fn explain(&self, _: &[u64], _: &Budget) -> Result<Explanation, Halt> {
        Ok(Explanation::default())
    }
}

struct NodeExpander<'a, F>(&'a Nodes<F>, HashMap<String, Label>);

impl<F: Fn(u64) -> Row + Sync> Expander for NodeExpander<'_, F> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for source in sources.iter() {
            // A state may halt with some of its transitions already out.
            let row = (self.0.row)(node(source))
                .inspect_err(|_| successors.push(Label::INTERNAL, &[1 << 50]))?;
            for (text, target) in row {
                let label =
                    self.1.entry(text).or_insert_with_key(|text| self.0.labels.intern(text));
                successors.push(*label, &self.0.state(target));
            }
            successors.end_source();
        }
        Ok(())
    }
}

/// A graph of at most `nodes` nodes. Dead ends, halts and `exit` each come once in so many.
pub fn random(seed: u64, nodes: u64, [dead, halting, exits]: [u64; 3]) -> impl Fn(u64) -> Row {
    move |node| {
        let draw = |purpose: u64| mix(mix(seed, purpose), node);
        let is_dead = |node: u64| mix(!seed, node).is_multiple_of(dead);
        if draw(0).is_multiple_of(halting) {
            let error = Box::new(Diagnostic::error(node.to_string()));
            return Err(if node % 2 == 0 { Halt::Fault(error) } else { Limit::Step(error).into() });
        }
        let degree = if draw(1) % 64 == 0 { 40 } else { 2 + draw(2) % 4 };
        let transitions = (0..if is_dead(node) { 0 } else { degree }).map(|index| {
            let bits = draw(3 + index);
            // Near targets make duplicates, and states that one batch finds several times.
            let target = if bits % 2 == 0 { node + bits / 2 % 3 } else { bits >> 20 } % nodes;
            // Most ways into a dead end terminate, so that the first is seldom a deadlock.
            let terminates = if is_dead(target) { 1..exits } else { 0..u64::from(exits < 1000) };
            let label = match bits >> 4 & 3 {
                0 if exits < u64::MAX && terminates.contains(&(bits / 64 % exits)) => "exit !1",
                _ if exits < u64::MAX && terminates.contains(&(bits / 64 % exits)) => "exit",
                0 => "i",
                1 => return (format!("G !{}", node / 16), target),
                _ => "exits",
            };
            (label.to_string(), target)
        });
        Ok(transitions.collect())
    }
}

#[derive(Debug, PartialEq)]
pub enum End {
    Complete,
    Deadlock,
    Halt(Halt),
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub counts: Counts,
    pub end: End,
    pub trace: Option<Vec<(String, u64)>>,
}

/// Breadth-first search over pairs of a node and whether `exit` entered it, with parent pointers.
/// Also gives the numbered rows.
pub fn naive(
    row: &impl Fn(u64) -> Row,
    seeks_deadlock: bool,
    max_states: u64,
) -> (Outcome, Vec<Vec<(String, u32)>>) {
    let mut queue = vec![(0, false, 0, String::new())];
    let mut queued = HashSet::from([(0, false)]);
    let mut numbers = HashMap::from([(0, 0)]);
    let (mut expanded, mut labels) = (HashSet::new(), HashSet::new());
    let (mut rows, mut transitions, mut place) = (Vec::new(), 0, 0);
    let end = 'search: loop {
        let Some(&(node, terminated, ..)) = queue.get(place) else { break End::Complete };
        let mut steps = match row(node) {
            Ok(steps) => steps,
            Err(halt) => break End::Halt(halt),
        };
        if seeks_deadlock && steps.is_empty() && !terminated {
            break End::Deadlock;
        }
        let (is_first_visit, mut distinct) = (expanded.insert(node), HashSet::new());
        steps.retain(|step| is_first_visit && distinct.insert(step.clone()));
        let mut numbered = Vec::new();
        for (label, target) in steps {
            let next = numbers.len() as u32;
            if !numbers.contains_key(&target) && u64::from(next) == max_states {
                break 'search End::Halt(Limit::States.into());
            }
            numbered.push((label.clone(), *numbers.entry(target).or_insert(next)));
            transitions += 1;
            labels.insert(label.clone());
            let terminates = seeks_deadlock && (label == "exit" || label.starts_with("exit !"));
            if queued.insert((target, terminates)) {
                queue.push((target, terminates, place, label));
            }
        }
        rows.push(numbered);
        place += 1;
    };
    let has_trace = !matches!(end, End::Complete | End::Halt(Halt::Cut(Limit::States)));
    let trace = has_trace.then(|| {
        let places = std::iter::successors(Some(place), |&place| Some(queue[place].2));
        let back: Vec<usize> = places.take_while(|&place| place > 0).collect();
        back.iter().rev().map(|&place| (queue[place].3.clone(), queue[place].0)).collect()
    });
    let counts = Counts { states: numbers.len() as u64, transitions, labels: labels.len() as u64 };
    (Outcome { counts, end, trace }, rows)
}
