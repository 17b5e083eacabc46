//! Verdicts and reasons of comparisons.

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, assert_has};

/// With `m.lotos` and `n.lotos`.
fn pair(first: &str, second: &str) -> Folder {
    let folder = Folder::with(first);
    folder.write("n.lotos", Folder::with(second).read("m.lotos"));
    folder
}

#[test]
fn the_relation_decides_and_the_method_does_not() {
    let folder = pair("a; (b !1; stop [] b !2; stop)", "a; b !1; stop [] a; i; b !2; stop");
    folder.json("generate n.lotos -o n.kg", 0);
    for (question, status) in [
        ("-e weak-trace m.lotos $", 0),
        ("-e trace m.lotos $", 1),
        ("-e branching m.lotos $", 1),
        ("-e safety --preorder $ m.lotos", 0),
        ("-e safety --preorder m.lotos $", 1),
    ] {
        for method in ["auto", "partition", "on-the-fly"] {
            for second in ["n.lotos", "n.kg"] {
                let arguments =
                    format!("compare {} --method {method}", question.replace('$', second));
                assert_eq!(
                    folder.json(&arguments, status)["verdict"],
                    ["holds", "fails"][status as usize]
                );
            }
        }
    }
    assert_has(&folder.error("compare -e tau-confluence m.lotos n.lotos"), "not a relation");
}

#[test]
fn a_difference_has_a_path_an_action_a_formula_and_evidence() {
    let folder = pair("a; b; stop", "a; (b; stop [] a !7; stop)");
    let report = folder.json("compare -e strong m.lotos n.lotos --evidence e.seq", 1);
    assert_eq!((&report["model"], &report["trace"]), (&json!("second"), &json!(["A", "A !7"])));
    let reason = json!({
        "paths": [["A"], ["A"]], "action": "A !7", "instead": ["B"], "more_instead": 0, "cause": "trace",
        "shortest": true,
    });
    assert_eq!(report["reason"], reason);
    assert_has(report["formula"].as_str().unwrap(), "\"A !7\"");
    assert_eq!(folder.read("e.seq"), "\"A\"\n\"A !7\"\n");
    let text = folder.run("compare -e strong m.lotos n.lotos").out;
    assert_has(&text, "after 1 step:\n  A\nn.lotos can do `A !7`\nm.lotos cannot; it can do `B`\n");
}

#[test]
fn a_difference_near_the_start_of_an_endless_model_is_found() {
    let report =
        pair(ENDLESS, "a; stop [] b; stop").json("compare -e branching m.lotos n.lotos", 1);
    assert_eq!((&report["model"], report["trace"].as_array().unwrap().len()), (&json!("first"), 2));
}

#[test]
fn each_side_may_have_its_own_root() {
    let folder = Folder::with("P [A] where process P [g] : noexit := g; stop endproc");
    folder.json("generate m.lotos --root P~[B] -o b.aut", 0);
    for (arguments, status) in [
        ("m.lotos m.lotos --root P~[A] --root P~[B]", 1),
        ("m.lotos m.lotos --root P~[B]", 0),
        ("m.lotos m.lotos --second-root P~[B]", 1),
        ("m.lotos m.lotos --first-root P~[A]", 0),
        ("b.aut m.lotos --root P~[B]", 0),
        ("b.aut b.aut --root P~[B]", 2),
        ("m.lotos m.lotos --root P --root P --root P", 2),
    ] {
        folder.json(&format!("compare -e strong {arguments}"), status);
    }
}

#[test]
fn ranges_and_hiding_need_fit_only_one_side() {
    let folder = Folder::with("b ?n : Nat; a; stop");
    folder.write("a.aut", "des (0, 1, 2)\n(0, A, 1)\n");
    let report = folder.json("compare -e weak m.lotos a.aut --hide B --range Nat=0..3", 0);
    assert_eq!(report["warnings"], Value::Null);
    let report = folder.json("compare -e weak m.lotos a.aut --hide b --range Nat=0..3", 1);
    assert_has(report["warnings"][0]["help"].as_str().unwrap(), "`B`");
    assert_has(&folder.error("compare -e weak m.lotos a.aut --range Nut=0..3"), "Nut");
}

#[test]
fn errors_name_their_own_file() {
    let folder = pair("c; stop", "b;\na ?n : Nat; stop");
    folder.write("bad.aut", "des (0, 2, 2)\n(0, B, 1)\n\n\n(0, B, 7)\n");
    folder.write("b.aut", "des (0, 1, 2)\n(0, B, 1)\n");
    let places = |report: &Value| -> Value {
        report["errors"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["file"], it["line"]]))
            .collect()
    };
    let report = folder.json("compare -e strong bad.aut m.lotos", 2);
    assert_eq!(places(&report), json!([["bad.aut", 5], ["m.lotos", 3]]));
    assert_eq!(
        places(&folder.json("compare -e strong m.lotos m.lotos", 2)),
        json!([["m.lotos", 3]])
    );
    let report = folder.json("compare -e strong b.aut n.lotos", 2);
    assert_eq!(places(&report), json!([["n.lotos", 4]]));
    assert_eq!((&report["model"], &report["trace"]), (&json!("second"), &json!(["B"])));
}

#[test]
fn the_two_files_agree_on_what_is_internal() {
    let folder = Folder::of(&[
        ("i.aut", "des (0, 1, 2)\n(0, i, 1)\n"),
        ("tau.aut", "des (0, 1, 2)\n(0, tau, 1)\n"),
        ("both.aut", "des (0, 2, 3)\n(0, tau, 1)\n(1, i, 2)\n"),
    ]);
    folder.json("compare -e strong i.aut tau.aut", 0);
    folder.json("compare -e strong i.aut tau.aut --visible tau", 1);
    folder.json("compare -e branching i.aut both.aut --internal tau", 0);
    folder.json("compare -e branching both.aut i.aut --internal tau", 0);
    folder.json("compare -e branching both.aut tau.aut --internal tau", 1);
}

#[test]
fn a_rule_means_the_same_by_tau_in_both_files() {
    let folder = Folder::of(&[
        ("i.aut", "des (0, 2, 3)\n(0, i, 1)\n(1, a, 2)\n"),
        ("tau.aut", "des (0, 2, 3)\n(0, tau, 1)\n(1, a, 2)\n"),
        ("to.ren", "rename\na -> tau\n"),
        ("from.ren", "rename\ntau -> b\n"),
    ]);
    for rules in ["to.ren", "from.ren"] {
        folder.json(&format!("compare -e strong i.aut tau.aut --rename {rules}"), 0);
        folder.json(&format!("compare -e strong tau.aut i.aut --rename {rules}"), 0);
    }
}

#[test]
fn a_visible_i_stays_visible_when_a_rule_gives_it() {
    let folder = Folder::of(&[
        ("i.aut", "des (0, 1, 2)\n(0, i, 1)\n"),
        ("a.aut", "des (0, 1, 2)\n(0, a, 1)\n"),
        ("r.ren", "rename\na -> i\n"),
    ]);
    folder.json("compare -e strong i.aut a.aut --rename r.ren --visible i", 0);
}

#[test]
fn a_reason_says_when_the_traces_agree() {
    let folder = pair("a; (b !1; stop [] b !2; stop)", "a; b !1; stop [] a; b !2; stop");
    for (options, line) in [
        ("-e strong", "the two models have the same traces\n"),
        ("-e weak", "the two models have the same visible traces\n"),
        ("-e safety --preorder", "every visible trace of m.lotos is one of n.lotos\n"),
    ] {
        let arguments = format!("compare {options} m.lotos n.lotos");
        assert_has(&folder.run(&arguments).out, line);
        assert_eq!(folder.json(&arguments, 1)["reason"]["same_traces"], true);
    }
}

#[test]
fn a_reason_points_out_another_spelling_of_its_action() {
    let folder = Folder::with("a !1; stop");
    folder.write("g.aut", "des (0, 1, 2)\n(0, \"a!1\", 1)\n");
    let text = folder.run("compare -e strong --preorder m.lotos g.aut").out;
    assert_has(&text, "`a!1` differs only in letter case or blanks");
}

#[test]
#[cfg(unix)]
fn a_pipe_is_never_read_twice() {
    let folder = Folder::of(&[("both.aut", "des (0, 2, 3)\n(0, i, 1)\n(1, tau, 2)\n")]);
    let pipe = folder.path("pipe.aut");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let feed = || {
        let pipe = pipe.clone();
        std::thread::spawn(|| std::fs::write(pipe, "des (0, 1, 2)\n(0, tau, 1)\n"))
    };
    let arguments = "compare -e branching pipe.aut both.aut --internal i";
    feed();
    assert_has(&folder.error(arguments), "the pipe `pipe.aut` is already read");
    feed();
    folder.json(&format!("{arguments} --visible tau"), 0);
}

#[test]
fn the_format_of_a_file_changes_no_verdict() {
    let folder = Folder::of(&[
        ("h.aut", "des (0, 1, 2)\n(0, h, 1)\n"),
        ("i.aut", "des (0, 1, 2)\n(0, i, 1)\n"),
    ]);
    for name in ["g.aut", "g.kg", "g.fc2", "g.seq"] {
        folder.json(&format!("convert h.aut -o {name}"), 0);
        folder.json(&format!("compare -e strong {name} i.aut --internal h"), 0);
    }
}

#[test]
fn a_long_formula_is_in_the_json_alone_and_a_huge_one_is_left_out() {
    let label = "a".repeat(200);
    let folder = |steps: usize| {
        let chain = format!("\"{label}\"\n").repeat(steps);
        Folder::of(&[("long.seq", &format!("{chain}\"b\"\n")), ("short.seq", &chain)])
    };
    let (arguments, long) = ("compare -e strong long.seq short.seq", folder(1000));
    let expected = format!("< {}\"b\" > true", format!("\"{label}\" . ").repeat(1000));
    assert!(long.json(arguments, 1)["formula"] == expected);
    assert_has(&long.run(arguments).out, "`--json` gives a formula");
    let huge = folder(11_000);
    assert!(huge.json(arguments, 1)["formula"].is_null());
    assert_has(&huge.run(arguments).out, "no formula is given");
}

#[test]
fn a_rule_that_gives_a_visible_i_gives_it_in_a_specification_too() {
    let folder = Folder::of(&[
        ("s.lotos", "specification S [a] : noexit behaviour a; i; stop endspec"),
        ("same.aut", "des (0, 2, 3)\n(0, i, 1)\n(1, tau, 2)\n"),
        ("silent.aut", "des (0, 2, 3)\n(0, tau, 1)\n(1, tau, 2)\n"),
        ("r.ren", "rename\nA -> i\n"),
    ]);
    for option in ["--visible i", "--internal tau"] {
        folder.json(&format!("compare -e strong s.lotos same.aut --rename r.ren {option}"), 0);
    }
    folder.json("compare -e strong s.lotos silent.aut --rename r.ren --visible i", 1);
    folder.json("compare -e strong s.lotos silent.aut --rename r.ren", 0);
}
