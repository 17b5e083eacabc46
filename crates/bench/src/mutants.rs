//! The share of non-conforming mutants that each kind of suite catches.
//!
//! The binary writes the suites. They then run in this process, once on each implementation, as
//! `karri test` would run them but with no waiting.

use std::fs;
use std::path::Path;

use ::karri::testing::{Directions, Io, Run, Suite, Verdict};
use ::karri::{Budget, Graph, Loader, Opened};
use anyhow::{Context, Result, anyhow, ensure};
use karri_tester::{Player, Simulated, online};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Shape};
use karri_testkit::random::Dice;

use crate::karri::Karri;
use crate::report::Table;

const MODELS: u64 = 100;
const STATES: usize = 20;
const MUTANTS: usize = 12;
const LOOPS: u64 = 50;

/// The model of each seed.
type Family = fn(u64) -> NaiveGraph;

const FAMILIES: [(&str, Family); 3] = [
    ("reactive", reactive),
    ("deterministic", |seed| ioco::sized_model(seed, STATES, Shape::Deterministic)),
    ("nondeterministic", |seed| ioco::sized_model(seed, STATES, Shape::Nondeterministic)),
];

#[derive(Clone, Copy)]
enum Kind {
    /// The options of `testgen`, the file that it writes, and whether the model judges too.
    Suite(&'static str, &'static str, bool),
    /// Runs, and the steps of each.
    Online(u64, u64),
}

const KINDS: [(&str, Kind); 8] = [
    ("One purpose", Kind::Suite("--purpose p.aut", "t.aut", false)),
    ("Its complete graph, `--all`", Kind::Suite("--purpose p.aut --all", "t.aut", false)),
    ("`--cover`", Kind::Suite("--cover", "t.aut", false)),
    ("`--tour`", Kind::Suite("--tour", "t.seq", false)),
    ("`--tour`, run `--against` the model", Kind::Suite("--tour", "t.seq", true)),
    ("`--tour --check-states`", Kind::Suite("--tour --check-states", "t.seq", false)),
    ("Online, 1 run of 50 steps", Kind::Online(1, 50)),
    ("Online, 5 runs of 1,000 steps", Kind::Online(5, 1000)),
];

/// Sums over the models. Tests and steps are those on the implementation that conforms.
#[derive(Clone, Copy, Default)]
struct Tally {
    models: usize,
    tests: usize,
    inconclusive: usize,
    steps: u64,
    mutants: usize,
    caught: usize,
}

pub fn table(karri: &Karri) -> Result<Table> {
    let mut table = Table::new(
        "Non-conforming mutants that are caught",
        &["Suite", "Models", "Tests", "Steps run", "Inconclusive", "Mutants", "Caught"],
    );
    let folder = tempfile::tempdir()?;
    for (family, model) in FAMILIES {
        let mut tallies = [Tally::default(); KINDS.len()];
        for seed in 0..MODELS {
            study(karri, folder.path(), model(seed), seed, &mut tallies)
                .with_context(|| format!("on the {family} model {seed}"))?;
        }
        for ((name, _), tally) in KINDS.iter().zip(tallies) {
            let Tally { models, tests, inconclusive, steps, mutants, caught } = tally;
            let percent = |part, all| format!("{:.0}%", 100.0 * part as f64 / all as f64);
            table.row([
                name.to_string(),
                family.to_owned(),
                format!("{:.1}", tests as f64 / models as f64),
                format!("{:.0}", steps as f64 / models as f64),
                percent(inconclusive, tests),
                mutants.to_string(),
                percent(caught, mutants),
            ]);
        }
    }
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
    all: &mut [Tally],
) -> Result<()> {
    let Some(right) = ioco::implementation(&model, seed) else { return Ok(()) };
    let mutants = ioco::mutants(&right, &model, seed, MUTANTS);
    fs::write(folder.join("m.aut"), aut(&model))?;
    fs::write(folder.join("p.aut"), aut(&purpose(&right, &model, seed)))?;
    let opened = Opened::from_graph(model.to_graph());
    for (&(name, kind), tally) in KINDS.iter().zip(all) {
        let suite = match kind {
            Kind::Suite(options, file, _) => Some(generate(karri, folder, options, file)?),
            Kind::Online(..) => None,
        };
        let runs = |implementation: &NaiveGraph| {
            run(kind, suite.as_ref(), &opened, &implementation.to_graph(), seed)
        };
        let count = |runs: &[Run], it| runs.iter().filter(|run| run.verdict() == Some(it)).count();
        let own = runs(&right)?;
        ensure!(count(&own, Verdict::Fail) == 0, "{name} fails an implementation that conforms");
        tally.models += 1;
        tally.tests += own.len();
        tally.inconclusive += count(&own, Verdict::Inconclusive);
        tally.steps += own.iter().map(|run| run.length).sum::<u64>();
        tally.mutants += mutants.len();
        for (_, mutant) in &mutants {
            tally.caught += usize::from(count(&runs(mutant)?, Verdict::Fail) > 0);
        }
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

fn run(
    kind: Kind,
    suite: Option<&Suite>,
    model: &Opened,
    graph: &Graph,
    seed: u64,
) -> Result<Vec<Run>> {
    let (budget, directions) = (Budget::default(), Directions::default());
    let mut model = model.follower(&directions, &budget).map_err(|halt| anyhow!("{halt:?}"))?;
    let seeds = seed << 32..;
    let fresh = |seed: u64| Simulated::new(graph, ioco::is_input, !seed);
    Ok(match (kind, suite) {
        (Kind::Online(runs, steps), _) => (seeds.take(runs as usize))
            .map(|seed| online(&mut model, &mut fresh(seed), seed, steps, &budget))
            .collect(),
        (Kind::Suite(.., is_judged), suite) => {
            let suite = suite.expect("it was generated");
            let player = Player::new(suite, LOOPS, &budget).map_err(|it| anyhow!("{it:?}"))?;
            let tests = suite.tests.iter().zip(seeds);
            tests
                .map(|(test, seed)| {
                    player.run(test, &mut fresh(seed), is_judged.then_some(&mut model))
                })
                .collect()
        }
    })
}
