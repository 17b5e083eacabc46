//! The share of non-conforming mutants that each kind of suite catches.
//!
//! The binary writes the suites. They then run in this process, once on each implementation, as
//! `karri test` would run them but with no waiting.

mod reach;

use std::fs;
use std::path::Path;

use ::karri::testing::{Directions, Io, Suite, Verdict};
use ::karri::{Budget, Graph, Loader, Opened};
use anyhow::{Context, Result, anyhow, ensure};
use karri_tester::{Player, Simulated, online};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Shape};
use karri_testkit::random::Dice;

use self::reach::Judge;
use crate::karri::Karri;
use crate::report::Table;

const MODELS: u64 = 100;
const STATES: usize = 20;
const MUTANTS: usize = 12;
const LOOPS: u64 = 50;

/// The model of each seed.
type Family = fn(u64) -> NaiveGraph;

const FAMILIES: [(&str, Family); 3] = [
    ("Mealy", reactive),
    ("Deterministic", |seed| ioco::sized_model(seed, STATES, Shape::Deterministic)),
    ("Nondeterministic", |seed| ioco::sized_model(seed, STATES, Shape::Nondeterministic)),
];

#[derive(Clone, Copy)]
enum Kind {
    /// The options of `testgen`, and the file that it writes.
    Suite(&'static str, &'static str),
    /// Runs, and the steps of each.
    Online(u64, u64),
}

const KINDS: [(&str, Kind); 7] = [
    ("One purpose", Kind::Suite("--purpose p.aut", "t.aut")),
    ("Its complete graph, `--all`", Kind::Suite("--purpose p.aut --all", "t.aut")),
    ("`--tour`", Kind::Suite("--tour", "t.seq")),
    ("`--tour --check-states`", Kind::Suite("--tour --check-states", "t.seq")),
    ("`--cover`", Kind::Suite("--cover", "t.aut")),
    ("Online, 1 run of 50 steps", Kind::Online(1, 50)),
    ("Online, 5 runs of 1,000 steps", Kind::Online(5, 1000)),
];

/// What a tester could catch at best, by the inputs that it may have under way.
const BOUNDS: [(&str, usize); 2] = [("At best, with no race", 0), ("At best, with races", 3)];

/// Sums over the models of a family. Steps are those on the implementation that conforms.
#[derive(Default)]
struct Tally {
    models: u64,
    mutants: usize,
    steps: [u64; KINDS.len()],
    caught: [usize; KINDS.len()],
    catchable: [usize; BOUNDS.len()],
}

pub fn table(karri: &Karri) -> Result<Table> {
    let [first, second, third] = FAMILIES.map(|family| family.0);
    let mut table = Table::new("What each kind of test catches", &["Suite", first, second, third]);
    let (folder, mut tallies) = (tempfile::tempdir()?, Vec::new());
    for (family, model) in FAMILIES {
        let mut tally = Tally::default();
        for seed in 0..MODELS {
            study(karri, folder.path(), model(seed), seed, &mut tally)
                .with_context(|| format!("on the model {seed} of {family}"))?;
        }
        tallies.push(tally);
    }
    let mut row = |name: &str, cell: &dyn Fn(&Tally) -> String| {
        table.row([name.to_owned(), cell(&tallies[0]), cell(&tallies[1]), cell(&tallies[2])]);
    };
    let share = |count, of: &Tally| format!("{:.0}%", 100.0 * count as f64 / of.mutants as f64);
    for (at, (name, _)) in KINDS.iter().enumerate() {
        row(name, &|it| format!("{} ({})", share(it.caught[at], it), it.steps[at] / it.models));
    }
    for (at, (name, _)) in BOUNDS.iter().enumerate() {
        row(name, &|it| share(it.catchable[at], it));
    }
    row("Mutants", &|it| it.mutants.to_string());
    table.note("No suite failed an implementation that conforms.".into());
    Ok(table)
}

/// A Mealy machine of 7 states: each of two inputs has one answer. That makes 21 states.
fn reactive(seed: u64) -> NaiveGraph {
    const STABLE: usize = 7;
    let (dice, mut graph) = (&mut Dice::new(seed), NaiveGraph::with_states(STABLE));
    for source in 0..STABLE {
        let targets = [(source + 1) % STABLE, dice.between(0, STABLE - 1)];
        for (input, target) in dice.shuffled(&["a?", "b?"]).into_iter().zip(targets) {
            let between = graph.add_state();
            graph.add_transition(source, input, between);
            graph.add_transition(between, dice.pick(&["x", "y", "z"]), target);
        }
    }
    graph
}

fn study(
    karri: &Karri,
    folder: &Path,
    model: NaiveGraph,
    seed: u64,
    tally: &mut Tally,
) -> Result<()> {
    let Some(right) = ioco::implementation(&model, seed) else { return Ok(()) };
    let mutants = ioco::mutants(&right, &model, seed, MUTANTS);
    fs::write(folder.join("m.aut"), aut(&model))?;
    fs::write(folder.join("p.aut"), aut(&purpose(&right, &model, seed)))?;
    let opened = Opened::from_graph(model.to_graph());
    let (budget, directions) = (Budget::default(), Directions::default());
    let mut follower = opened.follower(&directions, &budget).map_err(|it| anyhow!("{it:?}"))?;
    let (right, graphs) = (right.to_graph(), mutants.iter().map(|it| it.1.to_graph()));
    let graphs: Vec<_> = graphs.collect();
    tally.models += 1;
    tally.mutants += mutants.len();
    for (at, &(name, kind)) in KINDS.iter().enumerate() {
        let (suite, count, steps) = match kind {
            Kind::Suite(options, file) => {
                let suite = generate(karri, folder, options, file)?;
                let count = suite.tests.len() as u64;
                (Some(suite), count, 0)
            }
            Kind::Online(runs, steps) => (None, runs, steps),
        };
        let player = suite.as_ref().map(|suite| Player::new(suite, LOOPS, &budget)).transpose();
        let player = player.map_err(|it| anyhow!("{it:?}"))?;
        // The steps of all runs, unless one fails.
        let mut run = |graph: &Graph| -> Option<u64> {
            let one = |index: u64| {
                let seed = (seed << 32) + index;
                let program = &mut Simulated::new(graph, ioco::is_input, !seed);
                let run = match player.as_ref().zip(suite.as_ref()) {
                    Some((player, suite)) => {
                        player.run(&suite.tests[index as usize], program, None)
                    }
                    None => online(&mut follower, program, seed, steps, &budget),
                };
                (run.verdict() != Some(Verdict::Fail)).then_some(run.length)
            };
            (0..count).map(one).sum()
        };
        tally.steps[at] += run(&right).with_context(|| format!("{name} fails what conforms"))?;
        tally.caught[at] += graphs.iter().filter(|mutant| run(mutant).is_none()).count();
    }
    let judge = Judge::new(&model);
    for (count, (_, under_way)) in tally.catchable.iter_mut().zip(BOUNDS) {
        *count += mutants.iter().filter(|it| judge.can_catch(&it.1, under_way)).count();
    }
    Ok(())
}

/// To see the outputs of a random run of 30 steps, at most three of them, in their order.
fn purpose(right: &NaiveGraph, model: &NaiveGraph, seed: u64) -> NaiveGraph {
    let (own, allowed) = (ioco::Suspension::new(right), ioco::Suspension::new(model));
    let (dice, mut trace) = (&mut Dice::new(seed), Vec::new());
    for _ in 0..30 {
        let outputs =
            own.out(&own.after_trace(&trace)).into_iter().filter(|it| *it != ioco::SILENCE);
        let inputs = allowed.inputs(&allowed.after_trace(&trace));
        trace.extend(dice.any(outputs).or_else(|| dice.any(inputs)));
    }
    let mut labels: Vec<_> = trace.into_iter().filter(|it| ioco::is_output(it)).collect();
    labels.drain(..labels.len().saturating_sub(3));
    let steps = labels.iter().enumerate().map(|(state, &label)| (state, label, state + 1));
    NaiveGraph::from_transitions(steps.chain([(labels.len(), "ACCEPT", labels.len())]))
}

fn aut(graph: &NaiveGraph) -> String {
    let head = format!("des (0, {}, {})\n", graph.transition_count(), graph.state_count());
    graph
        .transitions()
        .fold(head, |text, (from, label, to)| text + &format!("({from}, {label}, {to})\n"))
}

fn generate(karri: &Karri, folder: &Path, options: &str, file: &str) -> Result<Suite> {
    let (file, budget) = (folder.join(file), Budget::default());
    let mut command = karri.command("testgen", "m.aut".as_ref());
    let output =
        command.args(options.split(' ')).arg("-o").arg(&file).current_dir(folder).output()?;
    ensure!(output.status.success(), "{options}: {}", String::from_utf8_lossy(&output.stdout));
    let test = Loader::default().open_test(&file, &Io::default(), &budget);
    Ok(test.map_err(|report| anyhow!("{options}: {:?}", report.diagnostics))?.suite)
}
