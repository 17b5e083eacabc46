//! `testgen` with a purpose, and `--cover`.

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, switches};

const DRINKS: &str = "des (0, 6, 4)\n(0, \"COIN? !1\", 1)\n(1, CANCEL?, 0)\n(1, PRESS?, 2)\n\
                      (2, \"DRINK !TEA\", 0)\n(2, i, 3)\n(3, REFUND, 0)\n";

/// A purpose that has these labels in turn.
fn sequence(labels: &[&str]) -> String {
    let end = labels.len();
    let steps = (0..).zip(labels).map(|(at, label)| format!("({at}, \"{label}\", {})\n", at + 1));
    let steps: String = steps.collect();
    format!("des (0, {}, {})\n{steps}({end}, ACCEPT, {end})\n", end + 1, end + 1)
}

fn testgen(folder: &Folder, model: &str, labels: &[&str], status: i32) -> Value {
    folder.write("p.aut", sequence(labels));
    folder.json(&format!("testgen {model} --purpose p.aut"), status)
}

#[test]
fn a_test_tries_again_after_another_output_and_lies_within_the_complete_graph() {
    let folder = Folder::of(&[("m.aut", DRINKS)]);
    let report = testgen(&folder, "m.aut -o t.aut --evidence way.seq", &["DRINK .*"], 0);
    assert_eq!(report["trace"], json!(["COIN? !1", "PRESS?", "DRINK !TEA"]));
    assert_eq!(folder.read("way.seq").lines().count(), 3);
    let test = "des (0, 5, 4)\n(0, \"COIN? !1; OUTPUT\", 1)\n(1, \"PRESS?; OUTPUT\", 2)\n\
                (2, \"DRINK !TEA; INPUT\", 3)\n(2, \"REFUND; INPUT\", 0)\n(3, \":PASS:\", 3)\n";
    assert_eq!(folder.read("t.aut"), test);
    testgen(&folder, "m.aut --all -o all.kg", &["DRINK .*"], 0);
    folder.json("compare -e simulation --preorder t.aut all.kg", 0);
    folder.json("compare -e simulation --preorder all.kg t.aut", 1);
    assert!(folder.error("testgen m.aut --purpose p.aut -o p.aut").contains("already reads"));
}

#[test]
fn a_purpose_that_gives_no_useful_test_gets_a_clear_result() {
    let folder = Folder::of(&[("m.aut", DRINKS), ("none.aut", "des (0, 1, 2)\n(0, REFUND, 1)\n")]);
    let report = testgen(&folder, "m.aut -o t.aut", &["COIN? .*", "DRINK !TEE"], 1);
    let warning = &report["warnings"][0];
    assert_eq!(warning["message"], "`DRINK !TEE` matches no label");
    assert_eq!(warning["help"], "did you mean `DRINK !TEA`?");
    assert_eq!((&warning["line"], &warning["column"]), (&json!(3), &json!(6)));
    assert_eq!(testgen(&folder, "m.aut --depth 2 -o t.aut", &["REFUND"], 3)["limit"], "depth");
    assert!(!folder.path("t.aut").exists());
    let at_once = testgen(&folder, "m.aut", &[], 0);
    assert!(at_once["warnings"][0]["message"].as_str().unwrap().contains("accepts at once"));
    assert!(folder.error("testgen m.aut --purpose none.aut").contains("no accepting state"));
}

#[test]
fn a_purpose_sees_labels_before_the_command_line_or_the_model_hides_them() {
    let folder = Folder::with(
        "hide h in (a; h !0; b !0; stop [] a; h !Succ (0); b !0; b !Succ (0); stop [] a !0; h !0; stop)",
    );
    let way = |model, label| testgen(&folder, model, &[label], 0)["trace"].clone();
    assert_eq!(way("m.lotos", "H !1"), json!(["A"]));
    assert_eq!(way("m.lotos --hide B", "B !1"), json!(["A"]));
    let report = testgen(&folder, "m.lotos", &["[H] !1"], 1);
    assert_eq!(report["warnings"][0]["message"], "`[H] !1` matches no label");
}

#[test]
fn a_process_is_a_purpose_whose_internal_steps_are_its_own() {
    let process =
        "process Aim [REFUND, TESTOR_ACCEPT] : noexit := i; REFUND; i; TESTOR_ACCEPT; stop endproc";
    let text = format!("specification P : noexit behaviour stop where {process} endspec");
    let folder = Folder::of(&[("m.aut", DRINKS), ("p.lotos", &text)]);
    let report = folder
        .json("testgen m.aut --purpose p.lotos --purpose-root Aim~[REFUND,~TESTOR_ACCEPT]", 0);
    assert_eq!(report["trace"], json!(["COIN? !1", "PRESS?", "REFUND"]));
}

#[test]
fn a_gate_called_accept_is_a_marker_only_on_a_loop() {
    let folder = Folder::of(&[("m.aut", "des (0, 2, 2)\n(0, CALL?, 1)\n(1, ACCEPT, 0)\n")]);
    assert_eq!(testgen(&folder, "m.aut", &["ACCEPT"], 0)["trace"], json!(["CALL?", "ACCEPT"]));
}

#[test]
fn a_model_that_cannot_be_generated_has_tests() {
    let folder = Folder::with(&switches(40));
    let report = testgen(&folder, "m.lotos --input A", &["B !39", "B !7"], 0);
    assert_eq!(report["trace"], json!(["A !39", "B !39", "A !7", "B !7"]));
    assert_eq!((&report["races"], &report["abridged"]), (&json!(0), &json!(false)));
    let folder = Folder::with(ENDLESS);
    assert_eq!(testgen(&folder, "m.lotos --effort 100", &["A", "B"], 0)["abridged"], true);
    assert_eq!(testgen(&folder, "m.lotos", &["C"], 1)["states"], 1);
    assert_eq!(testgen(&folder, "m.lotos --all --max-states 99", &["B"], 3)["limit"], "states");
}

#[test]
fn a_run_time_error_comes_with_its_trace() {
    let folder = Folder::with("a; i; a; b ?n : Nat; stop");
    assert_eq!(testgen(&folder, "m.lotos", &["B .*"], 2)["trace"], json!(["A", "i", "A"]));
}

#[test]
fn a_cover_takes_each_transition_and_each_silence() {
    let folder = Folder::of(&[("m.aut", DRINKS)]);
    let report = folder.json("testgen m.aut --cover -o suite.aut", 0);
    let covered = json!({"graph": "suspension automaton", "transitions": 7, "taken": 7, "silences": 2, "partial": false});
    assert_eq!((&report["covered"], &report["tests"]), (&covered, &json!(1)));
}

#[test]
fn a_mistake_in_a_purpose_or_a_test_has_its_line() {
    let folder = Folder::of(&[
        ("m.aut", DRINKS),
        ("case.aut", "des (0, 2, 2)\n(0, REFUND, 1)\n(1, Accept, 1)\n"),
        ("apart.aut", "des (0, 2, 3)\n(0, REFUND, 1)\n(2, ACCEPT, 2)\n"),
        ("t.aut", "des (0, 3, 3)\n(0, a?, 1)\n(1, a?, 2)\n(1, :PASS:, 1)\n"),
    ]);
    assert_eq!(folder.json("testgen m.aut --purpose case.aut", 2)["errors"][0]["line"], 3);
    assert_eq!(folder.json("testgen m.aut --purpose apart.aut", 1)["warnings"][0]["line"], 3);
    assert_eq!(folder.json("test t.aut --against m.aut", 2)["errors"][0]["line"], 3);
}
