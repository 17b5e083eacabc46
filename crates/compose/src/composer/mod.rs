//! Flattening an expression to a [`Network`], from its leaves up.
//!
//! A [`Term`] keeps its rules by gate and label, so an operator touches only the labels that it
//! names. Parts are numbered once, at the end, and small terms are merged into large ones. So a
//! long chain of operators takes about linear time.
//!
//! A refusal is a rule like any other, under the label that it stands for.

mod parallel;
mod priority;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use karri_lts::{Action, Label, LabelTable, Limit};

pub use self::parallel::{Synchronisation, is_rate};
use crate::{Move, Network, Part, Rule};

/// How a [`Composer`] spells the internal action, since `i` may be a visible label.
pub const HIDDEN: &str = "\n";

/// An operator may not make the rules of a term have more moves than this, in all.
pub const MAX_MOVES: usize = 1 << 23;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    /// Each label with that first word.
    Gate,
    Label,
}

/// The labels that an operator may concern.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// [`HIDDEN`] too.
    All,
    Named(By, &'a [String]),
}

/// Why an operator could not be applied. Its operands are as they were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unflattened {
    /// See [`MAX_MOVES`].
    TooManyRules,
    /// This label would have priority over itself.
    Cycle(String),
    Cut(Limit),
}

impl From<Limit> for Unflattened {
    fn from(limit: Limit) -> Self {
        Unflattened::Cut(limit)
    }
}

/// The numbers of a gate and of a label. They come from the order of the calls, not from a race.
type Key = (usize, usize);

const INTERNAL: Key = (0, 0);

/// An expression so far. It belongs to the composer that made it.
#[derive(Debug)]
pub struct Term {
    shape: usize,
    /// Their own labels mean nothing yet, and their moves are in any order.
    rules: BTreeMap<Key, Vec<Rule>>,
    /// Of those rules.
    moves: usize,
}

enum Shape {
    /// Moves know these parts by the numbers from `first` on.
    Added {
        first: usize,
        parts: Vec<Part>,
        groups: Vec<Range<usize>>,
    },
    Parallel(Vec<usize>),
}

pub struct Composer {
    /// Of gates and labels alike.
    texts: LabelTable,
    shapes: Vec<Shape>,
    /// By the number that moves know a part by: its index in the network that is being finished.
    indices: Vec<usize>,
    rivals: Vec<Vec<Rule>>,
    /// Whether an operand takes a step that [`is_rate`] alone, as it does an internal one.
    pub frees_rates: bool,
}

impl Default for Composer {
    fn default() -> Self {
        let (texts, (shapes, indices, rivals)) =
            (LabelTable::with_internal(HIDDEN), Default::default());
        Composer { texts, shapes, indices, rivals, frees_rates: false }
    }
}

fn moves_in(rules: &[Rule]) -> usize {
    rules.iter().map(|rule| rule.moves.len()).sum()
}

impl Term {
    /// Whether several rules have the same visible label, which multiplies those of a synchronisation.
    pub fn repeats_labels(&self) -> bool {
        self.rules.iter().any(|(key, rules)| *key != INTERNAL && rules.len() > 1)
    }

    fn insert(&mut self, key: Key, mut rules: Vec<Rule>) {
        let known = self.rules.entry(key).or_default();
        if known.len() < rules.len() {
            std::mem::swap(known, &mut rules);
        }
        known.append(&mut rules);
    }

    fn keys_of_gate(&self, gate: usize) -> impl Iterator<Item = Key> {
        self.rules.range((gate, 0)..(gate + 1, 0)).map(|(key, _)| *key)
    }

    /// The keys whose gate, or whole label, is among those of `named`.
    fn keys_named<T>(&self, by: By, named: &BTreeMap<Key, T>) -> Vec<Key> {
        if self.rules.len() < named.len() {
            let is_named = |key: &Key| named.contains_key(&name_of(*key, by));
            return self.rules.keys().copied().filter(is_named).collect();
        }
        match by {
            By::Gate => named.keys().flat_map(|name| self.keys_of_gate(name.0)).collect(),
            By::Label => named.keys().copied().filter(|key| self.rules.contains_key(key)).collect(),
        }
    }
}

/// The key of the name that stands for a label.
fn name_of(key: Key, by: By) -> Key {
    if by == By::Gate { (key.0, key.0) } else { key }
}

impl Composer {
    /// A leaf.
    pub fn add(&mut self, network: &Network) -> Term {
        let (first, first_rival) = (self.indices.len(), self.rivals.len());
        let shifted =
            |rule: &Rule| renumbered(rule.clone(), |it| first + it, |it| first_rival + it);
        self.indices.resize(first + network.parts.len(), 0);
        self.rivals.extend(network.rivals.iter().map(|rules| rules.iter().map(shifted).collect()));
        let (parts, groups) = (network.parts.clone(), network.groups.clone());
        let shape = self.add_shape(Shape::Added { first, parts, groups });
        let mut term = Term { shape, rules: BTreeMap::new(), moves: moves_in(&network.rules) };
        let texts = network.labels.table();
        for rule in &network.rules {
            let text = if rule.label == Label::INTERNAL { HIDDEN } else { texts.text(rule.label) };
            term.insert(self.key(text), vec![shifted(rule)]);
        }
        term
    }

    /// The labels of a term's rules.
    pub fn labels(&self, term: &Term, scope: Scope) -> Vec<&str> {
        self.keys(term, scope).into_iter().map(|key| self.text(key)).collect()
    }

    /// Hides, renames and cuts: a label in scope becomes what `function` gives, or is cut for `None`.
    pub fn relabel<E>(
        &mut self,
        mut term: Term,
        scope: Scope,
        mut function: impl FnMut(&str) -> Result<Option<String>, E>,
    ) -> Result<Term, E> {
        let mut changed = Vec::new();
        for key in self.keys(&term, scope) {
            let new = function(self.text(key))?;
            if new.as_deref() != Some(self.text(key)) {
                let mut rules = term.rules.remove(&key).unwrap_or_default();
                let old = (new.as_deref() == Some(HIDDEN)).then(|| self.text(key).into());
                rules.iter_mut().for_each(|rule| rule.unhidden.clone_from(&old));
                changed.push((new, rules));
            }
        }
        for (new, rules) in changed {
            match new {
                Some(text) => term.insert(self.key(&text), rules),
                None => term.moves -= moves_in(&rules),
            }
        }
        Ok(term)
    }

    pub fn finish(&mut self, term: Term) -> Network {
        let is_visible =
            |text: &str| self.find(text).is_some_and(|it| term.rules.contains_key(&it));
        let mut network =
            Network { labels: crate::network::table_for(is_visible), ..Network::default() };
        self.gather(term.shape, &mut network);
        let mut needed = BTreeSet::new();
        let mut pending: Vec<_> = term.rules.values().collect();
        while let Some(rules) = pending.pop() {
            let rivals = rules.iter().flat_map(|rule| &rule.yields_to);
            pending.extend(rivals.filter(|it| needed.insert(**it)).map(|&it| &self.rivals[it]));
        }
        let numbers: HashMap<_, _> = needed.iter().copied().zip(0..).collect();
        let finished = |rule, label| {
            let mut rule = renumbered(rule, |it| self.indices[it], |it| numbers[&it]);
            rule.moves.sort_by_key(|it| it.part);
            Rule { label, ..rule }
        };
        for &rival in &needed {
            let rules = std::mem::take(&mut self.rivals[rival]).into_iter();
            network.rivals.push(rules.map(|rule| finished(rule, Label::INTERNAL)).collect());
        }
        for (key, rules) in term.rules {
            let text = self.texts.text(Label::from_index(key.1));
            let label = if key == INTERNAL { Label::INTERNAL } else { network.labels.intern(text) };
            network.rules.extend(rules.into_iter().map(|rule| finished(rule, label)));
        }
        network.rules.sort_by_key(|rule| rule.moves[0].part);
        network
    }

    /// Moves the parts and groups under a shape to the network.
    fn gather(&mut self, root: usize, network: &mut Network) {
        enum Task {
            Enter(usize),
            GroupFrom(usize),
        }
        let mut tasks = vec![Task::Enter(root)];
        while let Some(task) = tasks.pop() {
            let next = network.parts.len();
            match task {
                Task::GroupFrom(first) => network.groups.push(first..next),
                Task::Enter(shape) => match &mut self.shapes[shape] {
                    Shape::Added { first, parts, groups } => {
                        (0..parts.len()).for_each(|it| self.indices[*first + it] = next + it);
                        network.parts.append(parts);
                        network
                            .groups
                            .extend(groups.iter().map(|it| next + it.start..next + it.end));
                    }
                    Shape::Parallel(operands) => {
                        tasks.extend((operands.len() > 1).then_some(Task::GroupFrom(next)));
                        tasks.extend(operands.iter().rev().copied().map(Task::Enter));
                    }
                },
            }
        }
    }

    fn add_shape(&mut self, shape: Shape) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    fn key(&mut self, text: &str) -> Key {
        (self.texts.intern(Action::first_word(text)).index(), self.texts.intern(text).index())
    }

    fn find(&self, text: &str) -> Option<Key> {
        Some((self.texts.find(Action::first_word(text))?.index(), self.texts.find(text)?.index()))
    }

    /// The key of a name, if it may stand for any label. One with offers is no gate.
    fn find_name(&self, text: &str, by: By) -> Option<Key> {
        self.find(text).filter(|key| *key == name_of(*key, by))
    }

    fn text(&self, key: Key) -> &str {
        self.texts.text(Label::from_index(key.1))
    }

    fn keys(&self, term: &Term, scope: Scope) -> Vec<Key> {
        match scope {
            Scope::All => term.rules.keys().copied().collect(),
            Scope::Named(by, names) => {
                let named = names.iter().filter_map(|name| Some((self.find_name(name, by)?, ())));
                term.keys_named(by, &named.collect())
            }
        }
    }
}

fn renumbered(
    mut rule: Rule,
    part: impl Fn(usize) -> usize,
    rival: impl Fn(usize) -> usize,
) -> Rule {
    rule.moves.iter_mut().for_each(|it| *it = Move { part: part(it.part), ..*it });
    rule.yields_to.iter_mut().for_each(|it| *it = rival(*it));
    rule
}
