//! The nodes so far, and the search for one that a new behaviour is an instance of.
//!
//! A behaviour that comes round with ever longer terms would be an instance of none. So calls that nest
//! deeper than in the last rounds become variables, and what was known of variables that are gone is
//! dropped.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use karri_data::{Failure, Term, VariableId};

use crate::agent::Agent;
use crate::path::{Path, Step};
use crate::rules::Engine;
use crate::solver::{Reach, bearing_on, numbered};

/// How many nodes of one shape are tried as patterns. Equal nodes are found whatever their number.
const MAX_PATTERNS: usize = 32;
/// How many earlier rounds of a behaviour its terms are measured against.
const MAX_ROUNDS: usize = 4;
/// How many conditions a node keeps, the latest first.
const MAX_FACTS: usize = 24;

type Bindings = BTreeMap<VariableId, Term>;

/// A node, and the values of those of its parameters that change.
pub type Placed = (usize, Vec<(VariableId, Term)>);

struct State {
    /// The agent, without its terms.
    shape: Rc<Agent>,
    terms: Vec<Term>,
    facts: Path,
    parent: Option<usize>,
}

#[derive(Default)]
pub struct States {
    all: Vec<State>,
    /// For each shape, its first nodes that have variables.
    patterns: HashMap<Rc<Agent>, Vec<usize>>,
    /// By a hash that ignores the names of variables.
    alike: HashMap<u64, usize>,
}

impl State {
    /// Those of its terms, as they first occur.
    fn parameters(&self) -> Vec<VariableId> {
        distinct(self.terms.iter().flat_map(Term::variables))
    }

    fn fingerprint(&self) -> u64 {
        let others = self.facts.iter().flat_map(Step::variables);
        let variables = distinct(self.parameters().into_iter().chain(others));
        let mut rename = |term: &Term| term.substitute(&mut numbered(&variables));
        let terms: Vec<_> = self.terms.iter().map(&mut rename).collect();
        let facts =
            self.facts.iter().map(|fact| FixedState::default().hash_one(fact.map(&mut rename)));
        FixedState::default().hash_one((&self.shape, terms, facts.fold(0, u64::wrapping_add)))
    }
}

impl States {
    pub fn get(&self, node: usize) -> (Agent, Path) {
        let State { shape, terms, facts, .. } = &self.all[node];
        let mut terms = terms.iter();
        (shape.map(&mut |_, blank| terms.next().unwrap_or(blank).clone()), facts.clone())
    }

    pub fn parameters(&self) -> Vec<Vec<VariableId>> {
        self.all.iter().map(State::parameters).collect()
    }

    /// The node of an agent, which may be new.
    pub fn place(
        &mut self,
        engine: &mut Engine,
        agent: &Agent,
        path: &Path,
        parent: Option<usize>,
    ) -> Result<Placed, Failure> {
        let (mut holders, mut terms) = (Vec::new(), Vec::new());
        let shape = Rc::new(agent.map(&mut |holder, term| {
            holders.push(holder);
            terms.push(term.clone());
            Term::Variable(VariableId::new(0))
        }));
        let shape = self.patterns.get_key_value(&shape).map_or(shape.clone(), |it| it.0.clone());
        let mut state = State { shape, terms, facts: Path::new(), parent };
        state.facts = bearing_on(path, state.parameters());
        state.facts.drain(..state.facts.len().saturating_sub(MAX_FACTS));
        if let Some(found) = self.find(engine, &state, &Bindings::new())? {
            return Ok(found);
        }
        let names = self.generalise(engine, &mut state, &holders);
        if let Some(found) = self.find(engine, &state, &names)? {
            return Ok(found);
        }
        let (node, patterns) =
            (self.all.len(), self.patterns.entry(state.shape.clone()).or_default());
        patterns.extend(
            (patterns.len() < MAX_PATTERNS && !state.parameters().is_empty()).then_some(node),
        );
        self.alike.insert(state.fingerprint(), node);
        self.all.push(state);
        Ok((node, names.into_iter().collect()))
    }

    /// Gives the variables that now stand for terms.
    fn generalise(
        &self,
        engine: &mut Engine,
        state: &mut State,
        holders: &[VariableId],
    ) -> Bindings {
        let may_repeat = !state.parameters().is_empty() && self.patterns.contains_key(&state.shape);
        let ancestors =
            std::iter::successors(state.parent.filter(|_| may_repeat), |&it| self.all[it].parent);
        let rounds =
            ancestors.map(|it| &self.all[it]).filter(|it| Rc::ptr_eq(&it.shape, &state.shape));
        let (rounds, mut names) = (Vec::from_iter(rounds.take(MAX_ROUNDS)), Bindings::new());
        for (at, (term, &holder)) in state.terms.iter_mut().zip(holders).enumerate() {
            let before = rounds.iter().map(|it| engine.terms.nesting(&it.terms[at])).max();
            let most = before.filter(|&it| it > 0).unwrap_or(usize::MAX);
            if engine.terms.is_long(term) {
                name(engine, term, Some(holder), &mut names);
            } else {
                name_nested(engine, term, Some(holder), most, &mut names);
            }
        }
        let repeats = !rounds.is_empty();
        let live = state.parameters();
        state.facts = bearing_on(&state.facts, live.clone());
        state.facts.retain(|fact| !repeats || fact.variables().iter().all(|it| live.contains(it)));
        names
    }

    /// Some of the state's variables may be `names` for terms.
    fn find(
        &self,
        engine: &mut Engine,
        state: &State,
        names: &Bindings,
    ) -> Result<Option<Placed>, Failure> {
        let patterns = self.patterns.get(&state.shape).into_iter().flatten();
        for &node in self.alike.get(&state.fingerprint()).into_iter().chain(patterns) {
            let Some(bindings) = instance(engine, &self.all[node], state)? else { continue };
            let mut named = |it| names.get(&it).cloned().unwrap_or(Term::Variable(it));
            let arguments = self.all[node].parameters().into_iter();
            let arguments = arguments.map(|it| (it, bindings[&it].substitute(&mut named)));
            return Ok(Some((node, arguments.filter(|it| it.1 != Term::Variable(it.0)).collect())));
        }
        Ok(None)
    }
}

/// Names the calls that nest deeper than `most`. The constructors around them stay known.
fn name_nested(
    engine: &mut Engine,
    term: &mut Term,
    holder: Option<VariableId>,
    most: usize,
    names: &mut Bindings,
) {
    match term {
        Term::Apply(id, fields) if engine.terms.signature.rank(*id).is_some() => {
            fields.iter_mut().for_each(|it| name_nested(engine, it, None, most, names));
        }
        _ if engine.terms.nesting(term) > most => name(engine, term, holder, names),
        _ => {}
    }
}

/// Puts a variable in a term's place, called after the one that holds it.
fn name(engine: &mut Engine, term: &mut Term, holder: Option<VariableId>, names: &mut Bindings) {
    let Term::Apply(id, _) = *term else { return };
    let known = names.iter().find(|it| it.1 == term).map(|it| *it.0);
    let name = known.unwrap_or_else(|| match holder {
        Some(holder) => engine.solver.declare(holder, Reach::Computed),
        None => engine
            .solver
            .declare_unnamed(engine.terms.signature.operations[id].result, Reach::Computed),
    });
    names.insert(name, std::mem::replace(term, Term::Variable(name)));
}

/// The values that make one state of another, if all that is known of that one then holds.
fn instance(
    engine: &mut Engine,
    general: &State,
    special: &State,
) -> Result<Option<Bindings>, Failure> {
    let mut bindings = Bindings::new();
    if !Rc::ptr_eq(&general.shape, &special.shape)
        || !general
            .terms
            .iter()
            .zip(&special.terms)
            .all(|(a, b)| matches(engine, a, b, &mut bindings))
    {
        return Ok(None);
    }
    // The latest facts are nearest to the live variables, so they bind the others best.
    for fact in general.facts.iter().rev() {
        let is_twin = |other: &Step| {
            let (mut more, blank) =
                (bindings.clone(), &mut |_: &Term| Term::Variable(VariableId::new(0)));
            let mut pairs = fact.terms().into_iter().zip(other.terms());
            (fact.map(blank) == other.map(blank)
                && pairs.all(|(a, b)| matches(engine, a, b, &mut more)))
            .then_some(more)
        };
        match special.facts.iter().find_map(is_twin) {
            Some(more) => bindings = more,
            None if follows(engine, fact, &bindings, &special.facts)? => {}
            None => return Ok(None),
        }
    }
    for (&variable, term) in &bindings {
        if !engine.solver.covers(&special.facts, variable, term)? {
            return Ok(None);
        }
    }
    Ok(Some(bindings))
}

fn matches(engine: &Engine, pattern: &Term, term: &Term, bindings: &mut Bindings) -> bool {
    let mut all = |patterns: &[Term], terms: &[Term]| {
        patterns.iter().zip(terms).all(|(pattern, term)| matches(engine, pattern, term, bindings))
    };
    match (pattern, term) {
        (Term::Apply(id, patterns), Term::Apply(other, terms)) => {
            id == other && all(patterns, terms)
        }
        (Term::Apply(id, patterns), _) => engine
            .terms
            .constructed(term)
            .is_some_and(|(other, terms)| *id == other && all(patterns, &terms)),
        (Term::Variable(variable), _) => {
            bindings.entry(*variable).or_insert_with(|| term.clone()) == term
        }
        (Term::Value(..), _) => pattern == term,
    }
}

/// Whether an instance of a fact surely holds.
fn follows(
    engine: &mut Engine,
    fact: &Step,
    bindings: &Bindings,
    known: &Path,
) -> Result<bool, Failure> {
    if !fact.variables().iter().all(|it| bindings.contains_key(it)) {
        return Ok(false);
    }
    let (mut risks, mut is_computed) = (Vec::new(), true);
    let fact = fact.map(&mut |term| {
        let value = engine.terms.evaluate(term, &|it| bindings[&it].clone(), &mut risks);
        is_computed &= value.is_ok();
        value.unwrap_or_else(|_| term.clone())
    });
    for call in &risks {
        is_computed = is_computed && engine.risk(known, call)?.is_none();
    }
    Ok(match fact {
        Step::Test(test, holds) => {
            is_computed && !engine.assume(&mut known.clone(), &test, !holds)?
        }
        _ => is_computed,
    })
}

fn distinct(variables: impl Iterator<Item = VariableId>) -> Vec<VariableId> {
    let mut seen = foldhash::HashSet::default();
    variables.filter(|&it| seen.insert(it)).collect()
}
