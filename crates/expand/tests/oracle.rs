//! A tree, written as LOTOS and read back, has its source's graph and faults as far as it is not cut.
//! `KARRI_SEEDS=1000..5000` tries other programs.

use std::collections::BTreeMap;
use std::ops::Range;

use karri_data::{Domains, MAX_NUMBER, Notation, Signature, SortId, Term, Value, VariableId};
use karri_expand::{Cut, Extent, Tree};
use karri_lts::{Budget, Halt, Model, Successors};
use karri_process::{Action, Behaviour, Channel, Interpreter, Offer, Parts, Program, Variable};
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::{load, random, seeds};

const MAX_STATES: usize = 300;

/// What a model does within so many steps. `None` if that takes too many states, or meets a limit.
fn prefix(model: &dyn Model, depth: usize, most: usize) -> Option<NaiveGraph> {
    let (budget, mut graph) = (&Budget::default(), NaiveGraph::with_states(1));
    let mut layer = BTreeMap::from([(model.initial(budget).ok()?, 0)]);
    for _ in 0..depth {
        for (state, source) in std::mem::take(&mut layer) {
            match Successors::of(model, &state, budget) {
                Err(Halt::Fault(_)) => graph.mark_faulty(source),
                steps => {
                    let steps = steps.ok().filter(|_| graph.state_count() <= most)?;
                    for (label, target) in steps.labels.iter().zip(steps.targets.iter()) {
                        let target =
                            *layer.entry(target.to_vec()).or_insert_with(|| graph.add_state());
                        graph.add_transition(source, &model.labels().text(*label), target);
                    }
                }
            }
        }
    }
    Some(graph)
}

/// Whether the tree was whole. `None` if the source is too large to compare.
fn compare(mut program: Program, domains: Domains, depth: usize, context: &str) -> Option<bool> {
    // LOTOS has no braces.
    let sorts = program.signature.sorts.values_mut();
    sorts.filter(|it| it.notation == Notation::Braces).for_each(|it| it.notation = Notation::Terms);
    let (budget, extent) = (&Budget::default(), Extent { depth, width: None });
    let source = Interpreter::new(program, domains.clone()).with_machine_arithmetic();
    let expected = prefix(&source, depth, MAX_STATES)?;
    let (start, same) =
        (source.initial(budget).unwrap(), |it: Option<&str>| Ok(it.map(String::from)));
    let tree = Tree::of_program(&source, &start, &same, extent, budget).expect(context);
    let is_whole = tree.expansion().nodes.iter().all(|node| node.cut.is_none());
    tree.cuts().all(|cut| cut == Cut::Depth).then_some(())?;

    let text = karri_emit::lotos(&tree.program(budget).unwrap().0, &domains, budget).unwrap().text;
    let output = Interpreter::new(load(&text), Domains::default()).with_machine_arithmetic();
    let difference = match is_whole.then(|| naive::explore(&source, MAX_STATES)).flatten() {
        Some(whole) => naive::difference(&naive::explore(&output, 100 * MAX_STATES)?, &whole),
        None => naive::difference(&prefix(&output, depth, 100 * MAX_STATES)?, &expected),
    };
    assert!(
        difference.is_none(),
        "{context}\n{text}\n{difference:?} at depth {depth}: {context:.12}"
    );
    assert_eq!(text.contains("Cut_by_depth"), !is_whole, "{context}");
    Some(is_whole)
}

fn check(usual: Range<u64>, make: impl Fn(u64) -> (String, Program)) {
    let compared = |seed: u64| {
        let ((text, program), mut domains) = (make(seed), Domains::default());
        for (sort, _) in
            program.signature.sorts.iter().filter(|it| it.1.name == "Nat" && seed % 5 == 4)
        {
            domains.restrict(&program.signature, sort, 0, 1).unwrap();
        }
        compare(program, domains, [3, 5, 8][seed as usize % 3], &format!("seed {seed}\n{text}"))
    };
    let verdicts: Vec<_> = seeds(usual).map(compared).collect();
    let count = |verdict| verdicts.iter().filter(|it| **it == verdict).count();
    let counts = [None, Some(false), Some(true)].map(count);
    eprintln!("skipped, cut, whole: {counts:?}");
    assert!(2 * counts[0] < verdicts.len(), "{counts:?}");
}

fn with_program(text: String) -> (String, Program) {
    let program = load(&text);
    (text, program)
}

#[test]
fn lotos_and_its_imperative_form_keep_their_graphs() {
    check(0..40, random::program);
}

#[test]
fn dynamic_and_nested_control_keep_their_graphs() {
    let kinds = [random::dynamic_lotos, random::nested_lotos];
    check(0..24, |seed| with_program(kinds[seed as usize % 2](seed)));
}

/// Puts variables in the place of every other part that has their sort.
fn opened(
    term: &Term,
    signature: &Signature,
    inputs: &[(SortId, VariableId)],
    turn: &mut bool,
) -> Term {
    let (id, fields) = match term {
        Term::Value(_, sort) if let Some(input) = inputs.iter().find(|it| it.0 == *sort) => {
            *turn = !*turn;
            return if *turn { Term::Variable(input.1) } else { term.clone() };
        }
        Term::Value(value @ Value::Compound(id, _), _) => {
            let fields = value.fields().iter().zip(&signature.operations[*id].parameters);
            (*id, fields.map(|(field, &sort)| Term::Value(field.clone(), sort)).collect())
        }
        Term::Apply(id, arguments) => (*id, arguments.clone()),
        _ => return term.clone(),
    };
    Term::Apply(id, fields.iter().map(|it| opened(it, signature, inputs, turn)).collect())
}

/// Random equations, applied to terms that hold inputs.
fn open_terms(seed: u64) -> (String, Program) {
    // A tree does not foresee an overflow.
    let text = random::data(seed).storing.replace(&MAX_NUMBER.to_string(), "9");
    let (text, mut program) = with_program(text);
    let (signature, span, root) = (&program.signature, Default::default(), program.root);
    let is_small = |&sort: &SortId| {
        Domains::default().small_count(signature, &[sort]).is_some_and(|it| (2..5).contains(&it))
    };
    let declare = |sort| (sort, program.variables.push(Variable { name: "v".into(), sort, span }));
    let inputs: Vec<_> = signature.sorts.keys().filter(is_small).take(2).map(declare).collect();
    let mut turn = false;
    for term in program.behaviours.values_mut().flat_map(|it| Parts::of(&mut it.behaviour).terms) {
        *term = opened(term, signature, &inputs, &mut turn);
    }
    let (channel, next) =
        (Channel::Gate(program.processes[root].gates[0]), program.processes[root].body);
    let offers = inputs.iter().map(|it| Offer::Receive(it.1)).collect();
    let first = Behaviour::Action(Action { channel, offers, predicate: None, next });
    program.processes[root].body = program.add(first, span);
    (text, program)
}

#[test]
fn equations_on_open_terms_keep_their_normal_forms() {
    check(0..8, open_terms);
}

#[test]
fn lnt_keeps_its_graph() {
    check(0..40, |seed| {
        let text = [random::lnt, random::tangled_lnt][seed as usize % 2](seed).to_string();
        let program = karri_lnt::load_text(&text).1.specification.unwrap().program;
        (text, program)
    });
}
