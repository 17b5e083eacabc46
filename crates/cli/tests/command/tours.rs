//! `testgen --tour`, and `.seq` files as tests.

use std::collections::BTreeSet;

use karri::testing::{Directions, Io, Suite, TourOptions};
use karri::{Budget, Label, Labels, Loader, Opened, Outcome, Outputs};
use karri_testkit::naive::{NaiveGraph, ioco};
use karri_testkit::random::Dice;
use karri_testkit::seeds;
use serde_json::json;

use crate::Folder;

/// State 3 is a dead end, 4 is out of reach, and one transition is there twice.
const FORK: &str =
    "des (0, 6, 5)\n(0, a, 1)\n(1, b, 0)\n(1, b, 0)\n(1, i, 3)\n(0, c, 3)\n(4, d, 0)\n";
const SHOP: &str = "des (0, 3, 2)\n(0, COIN, 1)\n(1, TEA, 0)\n(1, MILK, 0)\n";
const ECHO: &str = "des (0, 2, 2)\n(0, ask?, 1)\n(1, tell, 0)\n";

#[test]
fn tour_is_a_file_of_runs_from_the_initial_state() {
    let folder = Folder::of(&[("m.aut", FORK)]);
    let run = folder.run("testgen m.aut --tour -o t.seq");
    assert_eq!(run.out, "tour: 5 steps in 2 sequences\ncovers 3 states, 4 transitions, 4 labels\n");
    let text = folder.read("t.seq");
    let steps: Vec<_> = text.lines().filter(|line| !line.starts_with("--")).collect();
    assert_eq!(steps.join(" "), r#""a" "b" "a" "i" [] "c""#);
    assert_eq!(folder.run("simulate m.aut --replay t.seq").status, 0);
}

#[test]
fn tour_of_a_model_without_choice_has_no_comment() {
    let folder = Folder::of(&[("m.aut", ECHO)]);
    assert_eq!(folder.run("testgen m.aut --tour -o t.seq").status, 0);
    assert_eq!(folder.read("t.seq"), "\"ask?\"\n\"tell\"\n");
}

#[test]
fn model_is_written_only_where_the_program_has_a_choice() {
    let cases = [
        ("0 -a-> 1 -x-> 0; 0 -b-> 0", "--input [ab]", false),
        ("0 -a-> 1 -x-> 0; 0 -b-> 0", "", true),
        ("0 -a?-> 1 -i-> 2 -x-> 0; 1 -i-> 3 -x-> 0", "", false),
        ("0 -a?-> 1 -i-> 2 -x-> 0; 1 -i-> 3 -y-> 0", "", true),
        ("0 -a?-> 1 -i-> 1 -x-> 0", "", true),
        ("0 -a?-> 1 -x-> 0; 0 -a?-> 2 -y-> 0", "", true),
    ];
    for (model, options, has_model) in cases {
        let graph = NaiveGraph::parse(model);
        let steps = graph.transitions().map(|(from, label, to)| format!("({from},{label},{to})\n"));
        let steps: Vec<_> = steps.collect();
        let text = format!("des (0,{},{})\n{}", steps.len(), graph.state_count(), steps.concat());
        let folder = Folder::of(&[("m.aut", &*text)]);
        assert_eq!(folder.run(format!("testgen m.aut --tour -o t.seq {options}").trim()).status, 0);
        assert_eq!(folder.read("t.seq").contains("karri model"), has_model, "{model} {options}");
    }
}

#[test]
fn last_look_needs_no_model() {
    let folder = Folder::new();
    let suite = toured(&folder, &NaiveGraph::parse("0 -a?-> 1 -x-> 2"), "t.seq", true, false);
    assert!(folder.read("t.seq").ends_with("\"a\"\n\"x\"\n-- karri then: silence\n"));
    let programs = ["0 -a?-> 1 -x-> 2", "0 -a?-> 1 -x-> 2 -x-> 3"];
    let found = programs.map(|it| Vec::from_iter(verdicts(&suite, &NaiveGraph::parse(it))));
    assert_eq!(found, [["Pass"], ["Fail"]]);
}

#[test]
fn objectives_change_the_length() {
    let folder =
        Folder::of(&[("m.aut", "des (0,5,3)\n(0,e,1)\n(0,a,1)\n(0,b,1)\n(1,c,2)\n(2,d,0)\n")]);
    let tours = [("", 7, 0), ("--closed", 9, 0), ("--reset-cost 1", 5, 1)];
    for (option, steps, resets) in tours {
        let json = folder.json(&format!("testgen m.aut --tour {option}"), 0);
        assert_eq!((&json["steps"], &json["resets"]), (&json!(steps), &json!(resets)), "{option}");
    }
}

#[test]
fn states_without_a_unique_sequence_keep_the_numbers_of_their_file() {
    let model = "des (4, 4, 6)\n(4, a, 2)\n(4, b, 5)\n(2, c, 4)\n(5, c, 4)\n";
    let folder = Folder::of(&[("m.aut", model)]);
    let out = folder.run("testgen m.aut --tour --check-states").out;
    let named = "no unique event sequence: 2 states\n  state 2, after `a`\n  state 5, after `b`\n";
    assert!(out.ends_with(named), "{out}");
    let json = folder.json("testgen m.aut --tour --check-states", 0);
    assert_eq!(json["unique_sequences"]["none"]["states"], json!([2, 5]));
}

#[test]
fn refused_tour_leaves_no_file() {
    let folder = Folder::of(&[("m.aut", FORK), ("s.seq", "\"a\"\n")]);
    let run = folder.run("testgen m.aut --tour --max-steps 4 -o t.seq");
    assert!(run.status == 3 && run.err.contains("has 5 steps, and the limit is 4"), "{}", run.err);
    for bad in ["s.seq --tour -o s.seq", "m.aut --tour -o t.txt", "m.aut --cover --closed"] {
        assert_eq!(folder.run(&format!("testgen {bad}")).status, 2, "{bad}");
    }
    assert_eq!(folder.listing(), ["m.aut", "s.seq"]);
}

fn read(folder: &Folder, name: &str, io: &Io) -> Result<Suite, String> {
    let test = Loader::default().open_test(&folder.path(name), io, &Budget::default());
    test.map(|test| test.suite).map_err(|report| report.diagnostics[0].message.clone())
}

/// The names of the verdicts that the tests can give.
fn verdicts(suite: &Suite, program: &NaiveGraph) -> BTreeSet<String> {
    let verdicts = suite.tests.iter().flat_map(|test| ioco::verdicts(suite, test.start, program));
    verdicts.map(|verdict| format!("{verdict:?}")).collect()
}

#[test]
fn written_sequence_is_strict() {
    let folder = Folder::of(&[("t.seq", "\"a?\"\n\"i\"\n\"x\"\n<deadlock>\n")]);
    let suite = read(&folder, "t.seq", &Io::default()).unwrap();
    let programs = ["0 -a?-> 1 -x-> 2", "0 -a?-> 1 -y-> 2", "0 -a?-> 1", "0 -a?-> 1 -x-> 1"];
    let found = programs.map(|it| Vec::from_iter(verdicts(&suite, &NaiveGraph::parse(it))));
    assert_eq!(found, [["Pass"], ["Fail"], ["Fail"], ["Fail"]]);
}

/// The model's inputs lose their `?`, so that only `inputs` tell them: when the tour is made, or
/// else when it is read.
fn toured(
    folder: &Folder,
    model: &NaiveGraph,
    name: &str,
    is_told_early: bool,
    checks: bool,
) -> Suite {
    let steps =
        model.transitions().map(|(from, label, to)| (from, label.trim_end_matches('?'), to));
    let mut plain = NaiveGraph::with_states(model.state_count());
    steps.for_each(|(from, label, to)| plain.add_transition(from, label, to));
    let mut opened = Opened::from_graph(plain.to_graph());
    let io = Io { inputs: vec!["[abc]".into()], ..Io::default() };
    let (directions, io) = match is_told_early {
        true => (Loader::default().directions(&io, &mut opened).unwrap(), Io::default()),
        false => (Directions::default(), io),
    };
    let (options, path) =
        (TourOptions { checks_states: checks, ..Default::default() }, folder.path(name));
    let report =
        opened.tour(options, &directions, Some(&path), &Budget::default(), Outputs::default());
    assert_eq!(report.outcome, Outcome::Done);
    let (mut suite, names) = (read(folder, name, &io).unwrap(), Labels::default());
    for text in (1..suite.names.count()).map(|index| suite.names.text(Label::from_index(index))) {
        names.intern(&format!("{text}{}", if "abc".contains(text) { "?" } else { "" }));
    }
    suite.names = names.table().clone();
    suite
}

#[test]
fn tour_never_fails_a_program_that_conforms() {
    let (folder, mut seen, mut caught) = (Folder::new(), BTreeSet::new(), 0);
    for seed in seeds(0..60) {
        let model = ioco::model(seed);
        let name = if seed % 4 == 0 { "t.aut" } else { "t.seq" };
        let suite = toured(&folder, &model, name, seed % 2 == 0, seed % 3 == 0);
        assert!((0..suite.nodes() as u32).all(|node| suite.is_controllable(node)));
        for program in (0..3).filter_map(|variant| ioco::implementation(&model, seed + variant)) {
            let found = verdicts(&suite, &program);
            assert!(!found.contains("Fail"), "seed {seed}: {model} with {program}");
            seen.extend(found);
            let mutants = ioco::mutants(&program, &model, seed, 1);
            caught += mutants.iter().filter(|it| verdicts(&suite, &it.1).contains("Fail")).count();
        }
    }
    assert_eq!(Vec::from_iter(seen), ["Inconclusive", "Pass"]);
    assert!(caught > 0);
}

#[test]
fn without_choice_every_wrong_or_missing_output_fails() {
    let model = NaiveGraph::parse("0 -a?-> 1 -x-> 2 -a?-> 3 -y-> 4 -z-> 0; 0 -b?-> 2; 2 -c?-> 0");
    for is_told_early in [false, true] {
        let suite = toured(&Folder::new(), &model, "t.seq", is_told_early, false);
        assert_eq!(Vec::from_iter(verdicts(&suite, &model)), ["Pass"]);
        for (from, label, to) in model.transitions().filter(|step| ioco::is_output(step.1)) {
            let mut program = model.clone();
            program.remove_transition(from, label, to);
            assert!(verdicts(&suite, &program).contains("Fail"));
            program.add_transition(from, if label == "x" { "y" } else { "x" }, to);
            assert!(verdicts(&suite, &program).contains("Fail"));
        }
    }
}

#[test]
fn after_another_allowed_output_a_fault_is_still_found() {
    let model = NaiveGraph::parse("0 -a?-> 1 -x-> 2 -b?-> 3 -z-> 0; 1 -y-> 2");
    let suite = toured(&Folder::new(), &model, "t.seq", true, false);
    for choice in ["x", "y"] {
        let program = |last| format!("0 -a?-> 1 -{choice}-> 2 -b?-> 3 -{last}-> 0");
        let found = ["z", "x"].map(|it| verdicts(&suite, &NaiveGraph::parse(&program(it))));
        assert_eq!(found.map(Vec::from_iter), [["Inconclusive"], ["Fail"]]);
    }
}

#[test]
fn edit_that_leaves_the_model_is_warned_of() {
    let folder = Folder::of(&[("m.aut", SHOP)]);
    assert_eq!(folder.run("testgen m.aut --tour --input COIN -o t.seq").status, 0);
    assert!(!folder.run("test t.seq --against m.aut").err.contains("warning"));
    folder.write("t.seq", folder.read("t.seq").replacen("\n\"COIN\"", "\n\"i\"", 1));
    let err = folder.run("test t.seq --against m.aut").err;
    assert!(err.contains("model does not allow") && err.contains("t.seq:5"), "{err}");
}

#[test]
fn damaged_tour_is_refused() {
    let folder = Folder::of(&[("m.aut", SHOP)]);
    assert_eq!(folder.run("testgen m.aut --tour --input COIN -o t.seq").status, 0);
    let text = folder.read("t.seq");
    let whole = read(&folder, "t.seq", &Io::default()).unwrap();
    folder.write("dos.seq", format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")));
    assert_eq!(read(&folder, "dos.seq", &Io::default()).unwrap().nodes(), whole.nodes());
    for end in [text.find("-- karri model").unwrap(), text.len() - 9] {
        folder.write("cut.seq", &text[..end]);
        assert!(read(&folder, "cut.seq", &Io::default()).unwrap_err().contains("cut or changed"));
    }
    let start = text.find("model:").unwrap() + 7;
    for seed in seeds(0..100) {
        let (mut bytes, mut dice) = (text.clone().into_bytes(), Dice::new(seed));
        bytes[dice.between(start, text.len() - 1)] = dice.pick(b"A/=\n \xff\"-");
        folder.write("odd.seq", bytes);
        let suite = read(&folder, "odd.seq", &Io::default());
        assert!(suite.is_err() || suite.is_ok_and(|suite| suite.nodes() == whole.nodes()));
    }
}
