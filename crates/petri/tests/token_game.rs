//! The token game of the net against the interpreter, on seeded random programs without data.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use karri_data::Domains;
use karri_network::{Network, Optimisations};
use karri_petri::{Kind, Net, Transition};
use karri_process::Interpreter;
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::random::{self, Dice};
use karri_testkit::{cases, seeds};

type Marking = BTreeSet<usize>;

/// Each token, with the ε-transitions that it is owed to, since the last step.
type Tokens = BTreeMap<usize, BTreeSet<usize>>;

/// Gives the tokens after it, and the ε-transitions that it needed.
fn fire(net: &Net, transition: &Transition, tokens: &Tokens) -> Option<(Tokens, BTreeSet<usize>)> {
    let (mut tokens, mut needed) = (tokens.clone(), BTreeSet::new());
    for input in &transition.inputs {
        needed.extend(tokens.remove(input)?);
    }
    let is_reset = |place: usize| {
        transition.resets.iter().any(|&unit| net.is_within(net.places[place].unit, unit))
    };
    tokens.retain(|&place, _| !is_reset(place));
    for &output in &transition.outputs {
        let unit = net.places[output].unit;
        assert!(tokens.keys().all(|&it| net.places[it].unit != unit), "a unit has two tokens");
        tokens.insert(output, BTreeSet::new());
    }
    Some((tokens, needed))
}

/// A step is any ε-transitions, and then another transition that needs them all.
fn successors(net: &Net, marking: &Marking) -> Option<Vec<(String, Marking)>> {
    let start: Tokens = marking.iter().map(|&place| (place, BTreeSet::new())).collect();
    let (mut pending, mut seen, mut steps) = (vec![start], HashSet::new(), Vec::new());
    while let Some(tokens) = pending.pop() {
        if seen.len() > 300 {
            return None;
        } else if !seen.insert(tokens.clone()) {
            continue;
        }
        let fired: BTreeSet<_> = tokens.values().flatten().copied().collect();
        for (index, transition) in net.transitions.iter().enumerate() {
            let Some((mut after, mut needed)) = fire(net, transition, &tokens) else { continue };
            let label = match transition.kind {
                Kind::Epsilon
                    if transition.resets.is_empty() || is_kept(&fired, &needed, &after) =>
                {
                    needed.insert(index);
                    after.extend(transition.outputs.iter().map(|&place| (place, needed.clone())));
                    pending.push(after);
                    continue;
                }
                Kind::Epsilon => continue,
                _ if needed != fired => continue,
                Kind::Hidden => "i",
                Kind::Visible => &transition.gate,
            };
            steps.push((label.to_string(), after.into_keys().collect()));
        }
    }
    Some(steps)
}

/// Whether each ε-transition so far still has a token.
fn is_kept(fired: &BTreeSet<usize>, needed: &BTreeSet<usize>, after: &Tokens) -> bool {
    fired.iter().all(|it| needed.contains(it) || after.values().any(|owed| owed.contains(it)))
}

fn game(net: &Net) -> Option<NaiveGraph> {
    let initial: Marking = (0..net.places.len()).filter(|&it| net.places[it].is_marked).collect();
    let mut numbers = HashMap::from([(initial.clone(), 0)]);
    let (mut pending, mut graph) = (vec![initial], NaiveGraph::default());
    while let Some(marking) = pending.pop() {
        for (label, target) in successors(net, &marking)? {
            let next = numbers.len();
            let number = *numbers.entry(target.clone()).or_insert_with(|| {
                pending.push(target);
                next
            });
            graph.add_transition(numbers[&marking], &label, number);
        }
    }
    Some(graph)
}

fn behaviour(dice: &mut Dice, depth: usize, calls: &str) -> String {
    if depth == 0 || dice.percent(10) {
        return dice
            .pick(&["exit", "(a; exit)", "(b; exit)", "(i; exit [] c; stop)", calls])
            .into();
    }
    let mut operand = |is_last| behaviour(dice, depth - 1, if is_last { calls } else { "exit" });
    let (left, right, last) = (operand(false), operand(false), operand(true));
    match dice.between(0, 8) {
        0 => format!("({}; {last})", dice.pick(&["a", "b", "c", "i"])),
        1 => format!("({left} [] {last})"),
        2 | 3 => format!("({left} {} {right})", dice.pick(&["||", "|[a]|", "|[a, b]|", "|||"])),
        4 | 5 => format!("({left} [> {last})"),
        6 => format!("({left} >> {}{last})", dice.pick(&["", "(*! atomic *) "])),
        7 => format!("(hide b in {left})"),
        _ => format!("({left} >> {last})"),
    }
}

fn with_all_operators(seed: u64) -> String {
    let dice = &mut Dice::new(seed);
    let again = dice.pick(&["(a; P [a, b, c])", "(c; P [b, a, c])", "(b; P [a, a, c])"]);
    let (own, other) = (behaviour(dice, 3, again), behaviour(dice, 2, "exit"));
    let operator = dice.pick(&["|[a]|", "|||", "[>", "|[a, c]|"]);
    cases::specification(&format!(
        "(* exit *) P [a, b, c] {operator} {other} where process P [a, b, c] : exit := {own} endproc"
    ))
}

#[test]
fn the_token_game_is_bisimilar_to_the_program() {
    let (mut tried, mut compared, mut resets, mut epsilons) = (0, 0, 0, 0);
    for seed in seeds(0..240) {
        let text =
            if seed % 3 == 0 { random::nested_lotos(seed) } else { with_all_operators(seed) };
        if text.contains("[before (0)") {
            continue;
        }
        tried += 1;
        let (program, domains) = (karri_testkit::load(&text), Domains::default());
        let network = Network::within(&program, &domains, Optimisations::default()).unwrap();
        let Some(expected) = naive::explore(&Interpreter::new(program, domains), 400) else {
            continue;
        };
        let Ok(net) = Net::of(&network) else { continue };
        let Some(graph) = game(&net) else { continue };
        assert_eq!(naive::difference(&graph, &expected), None, "seed {seed}\n{text}");
        compared += 1;
        resets += usize::from(net.transitions.iter().any(|it| !it.resets.is_empty()));
        epsilons += usize::from(net.transitions.iter().any(|it| it.kind == Kind::Epsilon));
    }
    assert!(compared * 10 > tried * 8, "only {compared} of {tried} were small enough");
    assert!(resets > 20 && epsilons > 20, "{resets} had a disable, and {epsilons} an ε");
}

#[test]
fn a_picture_has_an_arrowhead_for_each_arc() {
    for seed in seeds(0..40) {
        let (sources, loaded) = karri_lotos::load_text(&with_all_operators(seed));
        let program = loaded.specification.unwrap().program;
        let network = Network::within(&program, &Domains::default(), Optimisations::default());
        let net = Net::of(&network.unwrap()).unwrap();
        if net.transitions.len() <= 60 {
            let svg = net.scene("m", &sources, &Default::default()).unwrap().inline_svg();
            let arrows = svg.matches("Z\"").count();
            let inputs: usize = net.transitions.iter().map(|it| it.inputs.len()).sum();
            let outputs = net.transitions.iter().flat_map(|it| &it.outputs);
            // Arcs that come back to a place may share their head.
            let least = inputs + outputs.clone().collect::<HashSet<_>>().len();
            assert!((least..=inputs + outputs.count()).contains(&arrows), "seed {seed}: {arrows}");
            assert!(!svg.contains("NaN"), "seed {seed}");
        }
    }
}
