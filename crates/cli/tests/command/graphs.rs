//! Graph files as models: `info`, `convert` and `reduce`.

use serde_json::json;

use crate::{ENDLESS, Folder, assert_has, size, switches};

/// It starts at 2, never reaches 0, and has a duplicate, an internal cycle and a deadlock.
const UNTIDY: &str = "des (2, 7, 5)\n(0, \"a\", 1)\n(2, \"b\", 3)\n(2, \"b\", 1)\n(2, \"b\", 3)\n\
                      (3, i, 4)\n(4, i, 3)\n(4, \"a\", 1)\n";

fn untidy() -> Folder {
    Folder::of(&[("g.aut", UNTIDY)])
}

#[test]
fn info_shows_a_file_as_it_is() {
    let expected = json!({
        "states": 5, "transitions": 7, "labels": 3, "initial_state": 2, "unreachable_states": 1,
        "deadlocks": 1, "states_without_successors": 1, "states_on_internal_cycles": 2,
        "internal_transitions": 2, "duplicate_transitions": 1,
        "branching": { "min": 0, "average": 1.4, "max": 3 },
        "deterministic": false, "nondeterministic_labels": ["b"],
        "label_list": [
            { "label": "a", "transitions": 2 },
            { "label": "b", "transitions": 3 },
            { "label": "i", "transitions": 2 },
        ],
    });
    assert_eq!(untidy().json("info g.aut --labels", 0), expected);
    let text = untidy().run("info g.aut --labels").out;
    for part in
        ["5 states, 7 transitions, 3 labels\n", "no, for `b`\n", "  3  b  (nondeterministic)\n"]
    {
        assert_has(&text, part);
    }
}

#[test]
fn info_tells_termination_from_deadlock_before_hiding() {
    let report = Folder::with("a; exit").json("info m.lotos --hide exit", 0);
    let facts = ["deadlocks", "states_without_successors", "internal_transitions"];
    assert_eq!(facts.map(|fact| &report[fact]), [0, 1, 1]);
}

#[test]
fn convert_keeps_state_numbers_through_every_format() {
    let folder = untidy();
    for name in ["h.aut", "h.kg", "h.BCG", "h.fc2"] {
        assert_eq!(size(&folder.json(&format!("convert g.aut -o {name}"), 0)), (5, 7));
        folder.json(&format!("check {name}"), 0);
        folder.json(&format!("convert {name} -o back.aut"), 0);
        assert_eq!(folder.read("back.aut"), UNTIDY, "{name}");
    }
    assert_has(&folder.error("convert g.aut"), "--output");
}

#[test]
fn searches_see_the_reachable_set() {
    assert_eq!(size(&untidy().json("generate g.aut", 0)), (4, 5));
    assert_eq!(untidy().json("deadlock g.aut", 1)["trace"], json!(["b"]));
}

#[test]
fn generate_writes_every_format() {
    let folder = Folder::with("a !1; i; stop [] b; a; stop");
    for extension in ["aut", "kg", "bcg", "fc2", "seq"] {
        folder.json(&format!("generate m.lotos -o m.{extension}"), 0);
        folder.json(&format!("compare -e strong m.lotos m.{extension}"), 0);
    }
    folder.json("convert m.lotos -o m.dot", 0);
    assert_has(&folder.read("m.dot"), "digraph");
}

#[test]
fn reduce_gives_the_result_the_source_and_the_classes() {
    let folder = untidy();
    let report = folder.json("reduce -e branching g.aut -o r.aut --classes", 0);
    assert_eq!((size(&report), size(&report["source"])), ((3, 3), (5, 7)));
    let classes = report["classes"].as_array().unwrap();
    assert!(classes[0] == json!([2]) && classes.contains(&json!([3, 4])), "{report}");
    assert_eq!(size(&folder.json("info r.aut", 0)), (3, 3));
    assert_has(&folder.run("reduce -e branching g.aut --classes").out, "labels\n0: 2\n");
    assert_eq!(size(&folder.json("reduce -e divbranching g.aut", 0)), (3, 4));
    assert_has(&folder.error("reduce -e strongest g.aut"), "tau-confluence");
}

#[test]
fn reduce_needs_no_file_in_between() {
    let folder = Folder::with(&switches(5));
    folder.write("r.ren", "rename\n\\(.\\) .* -> \\1");
    // Once the switches look alike, only how many are on matters.
    let report = folder.json("reduce -e strong m.lotos --rename r.ren", 0);
    assert_eq!((size(&report), size(&report["source"])), ((6, 10), (32, 160)));
    assert_eq!(folder.listing(), ["m.lotos", "r.ren"]);
}

#[test]
fn limits_hold_while_a_graph_is_read_or_built() {
    let folder = Folder::with(&switches(14));
    folder.json("generate m.lotos -o g.aut", 0);
    folder.write("endless.lotos", Folder::with(ENDLESS).read("m.lotos"));
    let limits =
        [("--max-states 9", "states"), ("--max-memory 100K", "memory"), ("--timeout 0", "time")];
    for (option, limit) in limits {
        assert_eq!(folder.json(&format!("check g.aut {option}"), 3)["limit"], limit);
        for command in
            ["info", "convert -o o.kg", "reduce -e strong -o o.aut", "compare -e strong $"]
        {
            for model in ["g.aut", "endless.lotos"] {
                let arguments = format!("{} {model} {option}", command.replace('$', model));
                assert_eq!(folder.json(&arguments, 3)["limit"], limit, "{arguments}");
            }
        }
    }
    assert_eq!(folder.listing(), ["endless.lotos", "g.aut", "m.lotos"]);
}

#[test]
fn an_output_is_checked_first_and_never_replaces_an_input() {
    let folder = Folder::of(&[("g.aut", UNTIDY), ("bad.aut", "des"), ("rules.seq", "hide\na")]);
    for arguments in [
        "reduce -e strong g.aut -o ./g.aut",
        "convert g.aut -o g.aut",
        "convert g.aut --hide-file rules.seq -o rules.seq",
        "compare -e strong bad.aut g.aut --evidence g.aut",
    ] {
        assert_has(&folder.error(arguments), "already reads");
    }
    assert_has(&folder.error("convert bad.aut -o absent/g.kg"), "absent/g.kg");
    assert_has(&folder.error("convert g.aut -o cycle.seq"), "cycle.seq");
    assert_eq!((folder.listing().len(), &*folder.read("g.aut")), (3, UNTIDY));
}

#[test]
fn options_for_specifications_are_refused_on_a_graph() {
    for arguments in ["info g.aut --root P", "info g.aut --range Nat=0..1", "eval g.aut 1"] {
        assert_has(&untidy().error(arguments), "is a graph");
    }
}

#[test]
fn the_internal_action_keeps_its_spelling_in_files_and_is_i_in_reports() {
    let [tau, both] = ["des (0, 1, 2)\n(0, tau, 1)\n", "des (0, 2, 3)\n(0, tau, 1)\n(1, i, 2)\n"];
    let folder = Folder::with("i; stop");
    folder.write("tau.aut", tau);
    folder.write("both.aut", both);
    let internal =
        |arguments| folder.json(&format!("info {arguments}"), 0)["internal_transitions"].clone();
    let models =
        ["tau.aut", "tau.aut --visible tau", "both.aut --internal tau", "both.aut --visible tau"];
    assert_eq!(models.map(internal), [1, 0, 1, 1]);
    assert_has(&folder.json("info both.aut", 2)["errors"].to_string(), "--internal");
    assert_eq!(folder.json("deadlock tau.aut", 1)["trace"], json!(["i"]));
    assert_eq!(folder.json("deadlock both.aut --internal tau", 1)["trace"], json!(["tau", "i"]));
    for (arguments, is_tau) in [
        ("reduce -e strong tau.aut", true),
        ("convert tau.aut --internal i", false),
        ("generate m.lotos --internal tau", true),
        ("reduce -e strong m.lotos --internal tau", true),
    ] {
        folder.json(&format!("{arguments} -o o.aut"), 0);
        assert_eq!(folder.read("o.aut").contains("tau"), is_tau, "{arguments}");
    }
}

#[test]
fn a_doubtful_file_gets_one_warning() {
    let folder = Folder::of(&[("g.aut", "des (0, 1, 2)\n(0, a, 1)\n(1, b, 0)\n")]);
    for command in ["check", "info", "reduce -e strong", "compare -e strong g.aut"] {
        let report = folder.json(&format!("{command} g.aut"), 0);
        let [warning] = &report["warnings"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_has(
            warning["message"].as_str().unwrap(),
            "promises 1 transition, but the file has 2",
        );
        assert_eq!(warning["column"], 9);
    }
}

#[test]
fn evidence_spells_the_internal_action_as_asked() {
    let folder = Folder::with("i; a; stop");
    assert_eq!(folder.json("deadlock m.lotos --internal tau --evidence e.seq", 1)["trace"][0], "i");
    assert_eq!(folder.read("e.seq"), "\"tau\"\n\"A\"\n<deadlock>\n");
    folder.write("both.aut", "des (0, 2, 3)\n(0, i, 1)\n(1, tau, 2)\n");
    folder.json("deadlock both.aut --internal tau --evidence e.seq", 1);
    assert_eq!(folder.read("e.seq"), "\"i\"\n\"tau\"\n<deadlock>\n");
}
