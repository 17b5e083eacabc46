//! `expand`: what the tree shows, where it is cut, and that its LOTOS is the model.

use crate::{Folder, assert_has, in_checkout};

/// With `m.lnt`, whose process has these variables and statements, on line 2.
fn lnt(variables: &str, statements: &str) -> Folder {
    let types = "type L is list of Nat end type type A is array [0 .. 99] of Nat end type";
    let body = format!("var {variables} in {statements} end var");
    let text =
        format!("module m is {types}\nprocess MAIN [G, H: any] is {body} end process end module");
    Folder::of(&[("m.lnt", &text)])
}

/// The lines of a tree, without their source lines and the summary.
#[track_caller]
fn tree(folder: &Folder, arguments: &str) -> Vec<String> {
    let run = folder.run(&format!("expand {arguments}"));
    assert_eq!(run.status, 0, "{}", run.err);
    let lines = run.out.lines().filter(|line| line.starts_with('|'));
    lines.map(|line| line.split("   @").next().unwrap().to_owned()).collect()
}

#[track_caller]
fn check(behaviour: &str, expected: &[&str]) {
    assert_eq!(tree(&Folder::with(behaviour), "m.lotos --depth 9"), expected);
}

/// The output is whole, and `compare` finds it strongly bisimilar to the model.
#[track_caller]
fn check_output(folder: &Folder, model: &str, options: &str) {
    let run = folder.run(&format!("expand {model} --depth 99 -o out.lotos {options}"));
    assert_eq!((run.status, &*run.out, &*run.err), (0, "", ""));
    assert_eq!(folder.run(&format!("generate {model} -o m.aut {options}")).status, 0);
    assert_eq!(folder.json("compare -e strong m.aut out.lotos", 0)["verdict"], "holds");
}

#[test]
fn a_rendezvous_unifies_its_offers() {
    check("a ?x : Nat; b !x; stop |[a]| a !3; stop", &["| A !3 -> 1", "| | B !3 -> 2 stop"]);
    check(
        "a ?x : Nat [x gt 1]; b !x; stop |[a]| a ?y : Nat [y lt 9]; stop",
        &["| A ?x:Nat [x gt 1, x lt 9] -> 1", "| | B !x -> 2 stop"],
    );
    check(
        "a ?x : Nat ?y : Nat; hide c in (c !x + 1; stop || c !y; stop)",
        &["| A ?x:Nat ?y:Nat -> 1", "| | i (C !(x + 1)) [(x + 1) = y] -> 2 stop"],
    );
    check(
        "choice x : Nat [] a !x; b !x; stop",
        &["| choice x:Nat [] A !x -> 1", "| | B !x -> 2 stop"],
    );
    check("(choice x : Nat [] a !x; stop) || a !2; stop", &["| A !2 -> 1 stop"]);
}

#[test]
fn a_branch_that_contradicts_the_conditions_above_it_is_dropped() {
    check(
        "a ?x : Nat [x lt 5]; a ?x2 : Nat [x2 lt x]; ([x2 gt 3] -> a; stop [] [x2 gt 2] -> b !x2; stop)",
        &[
            "| A ?x:Nat [x lt 5] -> 1",
            "| | A ?x2:Nat [x2 lt x] -> 2",
            "| | | B !3 [x2 = 3] -> 3 stop",
        ],
    );
}

const COUNT: &str = "where process P [b] (n : Nat) : noexit :=
    [n lt 3] -> b !n; P [b] (n + 1) [] [n gt 5] -> b; stop endproc";

#[test]
fn a_node_folds_into_one_that_it_is_an_instance_of() {
    check(
        &format!("a ?x : Nat; P [b] (x) {COUNT}"),
        &[
            "| A ?x:Nat -> 1",
            "| | B !x [x lt 3] -> as 1 with x := x + 1",
            "| | B [x gt 5] -> 2 stop",
        ],
    );
}

#[test]
fn a_node_does_not_fold_into_one_that_assumed_more() {
    let rest = "; P [b] (x) where process P [b] (n : Nat) : noexit :=
        [n lt 7] -> b !n; P [b] (n + 2) [] [n gt 5] -> b; stop endproc";
    check_output(&Folder::with(&format!("a ?x : Nat [x lt 4]{rest}")), "m.lotos", "");
    check_output(&Folder::with(&format!("a ?x : Nat{rest}")), "m.lotos", "--range Nat=0..3");
}

#[test]
fn lnt_is_shown_as_lnt() {
    let clauses =
        "nil -> stop | cons (h, t) -> if h > 3 then H (h + 0) else G (h * 2) end if; l := t";
    let folder =
        lnt("l, t: L, h: Nat", &format!("G (?l); loop case l in {clauses} end case end loop"));
    assert_eq!(
        tree(&folder, "m.lnt --depth 9"),
        [
            "| G ?l:L -> 1",
            "| | H !head (l) [l != {}, head (l) > 3] -> as 1 with l := tail (l)",
            "| | G !(head (l) * 2) [l != {}, head (l) <= 3] -> as 1 with l := tail (l)",
        ]
    );
}

#[test]
fn a_call_that_may_fail_is_an_error_only_where_it_can() {
    let folder = lnt("x: Nat", "G (?x); H (100 div x); stop");
    let error = "| | error: `100 div x` may fail, as when `100 div 0` divides by zero";
    assert_eq!(tree(&folder, "m.lnt --depth 9")[1], error);
    assert_eq!(folder.run("expand m.lnt --depth 9 -o out.lotos").status, 0);
    assert_eq!(folder.json("generate out.lotos", 2)["trace"][0], "G !0");

    let store = "a := A (0); loop G (?i, ?v) where i < 100; a [i] := v; H (a [i] div 2) end loop";
    let lines = tree(&lnt("a: A, i, v: Nat", store), "m.lnt --depth 20");
    assert!(lines.len() < 9 && !lines.concat().contains("error"), "{lines:?}");
}

#[test]
fn an_offer_that_differs_excuses_one_that_fails() {
    let folder = lnt(
        "x: Nat",
        "G (?x) where x < 3; par H in H (6 div x, 7 div (x + 1)) || H (3, 2) end par",
    );
    check_output(&folder, "m.lnt", "");
    let folder = lnt(
        "x: Nat",
        "G (?x) where x < 3; par H in H (6 div x, 2 div (2 - x)) || H (6, 2) end par",
    );
    assert_eq!(folder.run("expand m.lnt --depth 9 -o out.lotos").status, 0);
    assert_eq!(folder.json("compare -e strong m.lnt out.lotos", 0)["verdict"], "holds");
}

#[test]
fn a_loop_on_unknown_values_is_cut_and_marked() {
    let folder =
        lnt("x, y: Nat", "G (?x); y := 0; while x > 0 loop x := x - 1; y := y + 2 end loop; H (y)");
    let lines = tree(&folder, "m.lnt --depth 2");
    assert!(lines.iter().any(|line| line.starts_with("| | H !14 [x == 7]")), "{lines:?}");
    assert_eq!(lines.last().unwrap(), "| | ... cut by a loop");

    let folder = Folder::with("P [a] where process P [a] : noexit := a; stop ||| P [a] endproc");
    assert_eq!(folder.json("expand m.lotos --depth 1", 0)["nodes"][0]["cut"], "loop");
    check("P [a] where process P [a] : noexit := a; stop [] P [a] endproc", &["| A -> 1 stop"]);
}

#[test]
fn a_loop_that_branches_keeps_its_first_turns() {
    let turn = "b := any Bool; if b then x := x div 2 else x := x + 1 end if; b := any Bool";
    let statements = format!("x := 9; b := any Bool; while b loop {turn} end loop; H (x)");
    let lines = tree(&lnt("x: Nat, b: Bool", &statements), "m.lnt --depth 1");
    assert!(lines[..3].concat().contains("H !9 ") && lines.len() < 200, "{lines:?}");
    assert_eq!(lines.last().unwrap(), "| ... cut by a loop");
}

#[test]
fn a_condition_that_the_others_imply_is_left_out() {
    let folder = lnt("x, y: Nat", "G (?x, ?y); if x < y then if y >= x then H end if end if; stop");
    assert_eq!(tree(&folder, "m.lnt --depth 2")[1..], ["| | H [x < y] -> 2 stop"]);
    check(
        "a ?x : Nat ?y : Nat [x le y]; ([y lt x] -> a; stop [] [y ge x] -> b; stop)",
        &["| A ?x:Nat ?y:Nat [x le y] -> 1", "| | B -> 2 stop"],
    );
}

#[test]
fn terms_do_not_grow_with_the_depth() {
    let actions = "G (?y); x := max (x, x) mod (y mod 7 + 1); H (x);".repeat(60);
    let lines = tree(&lnt("x, y: Nat", &format!("G (?x); {actions} stop")), "m.lnt --depth 200");
    assert_eq!(lines.iter().filter(|line| line.contains("H !")).count(), 60);
    assert!(lines.iter().all(|line| line.len() < 1500));
}

#[test]
fn what_is_cut_is_marked_and_never_a_stop() {
    let folder = Folder::with("a; a; b; stop [] b; stop [] i; stop");
    let run = folder.run("expand m.lotos --depth 2 --width 2");
    let expected = "0\n| A -> 1   @ 3\n| | A -> 3 ... cut by depth   @ 3\n| B -> 2 stop   @ 3\n\
        | ... cut by width\n4 nodes, 3 actions, 0 folded; 1 node cut by depth, 1 node cut by width\n";
    assert_eq!((run.status, &*run.out), (0, expected));

    let report = folder.json("expand m.lotos --depth 2 --width 2", 0);
    assert_eq!((&report["complete"], &report["nodes"][3]["cut"]), (&false.into(), &"depth".into()));
    assert_eq!(report["nodes"][0]["branches"][1]["actions"][0]["column"], 18);
    assert_eq!(folder.json("expand m.lotos --depth 3", 0)["complete"], true);

    let run = folder.run("expand m.lotos --depth 2 --width 2 --emit lotos");
    assert_has(&run.err, "the tree is cut at 2 nodes");
    assert_has(&run.out, "A;\n      A;\n      Cut_by_depth");
    assert_eq!(folder.json("expand m.lotos --depth 9 --max-states 2", 3)["limit"], "states");
}

#[test]
fn the_examples_are_written_as_equivalent_lotos() {
    for model in ["bank.lnt", "abp.lotos", "stop_and_wait.lnt", "queue.exp"] {
        check_output(
            &Folder::new(),
            in_checkout(&format!("examples/{model}")).to_str().unwrap(),
            "",
        );
    }
}

#[test]
fn a_graph_gives_a_plain_tree() {
    let graph = "des (0, 4, 3)\n(0, \"P !1 !F (A)\", 1)\n(1, i, 0)\n(1, i, 0)\n(1, exit, 2)\n";
    let folder =
        Folder::of(&[("g.aut", graph), ("odd.aut", "des (0, 1, 1)\n(0, \"a\x1b|b\", 0)\n")]);
    assert_eq!(
        tree(&folder, "g.aut --depth 5"),
        ["| P !1 !F (A) -> 1", "| | i -> as 0", "| | exit -> 2 stop"]
    );
    check_output(&folder, "g.aut", "");
    assert_eq!(tree(&folder, "odd.aut --depth 1"), ["| a\\u{1b}|b -> as 0"]);
    assert_has(
        &folder.error("expand odd.aut --depth 1 --emit lotos"),
        "cannot be written in LOTOS",
    );
}

#[test]
fn patterns_apply_where_no_variable_matters() {
    let folder = Folder::with("a !1 ?x : Nat [x lt 2]; b !2; stop");
    folder.write("r.ren", "rename\n\"A !\\(.*\\)\" -> \"PUT !\\1\"\n\"B !2\" -> \"GET !TWO\"\n");
    let first = |options: &str| tree(&folder, &format!("m.lotos --depth 2 {options}")).remove(0);
    assert_eq!(first("--hide A"), "| i (A !1 ?x:Nat) [x lt 2] -> 1");
    assert_eq!(first("--hide A~!1.*"), first("--hide A"));
    assert_eq!(first("--hide A~!2.* --hide B~!."), first(""));
    assert_eq!(first("--rename r.ren"), "| PUT !1 ?x:Nat [x lt 2] -> 1");
    check_output(&folder, "m.lotos", "--rename r.ren");
    assert_has(&folder.error("expand m.lotos --depth 2 --hide A.*0"), "cannot tell whether");
}

#[test]
fn no_input_is_overwritten() {
    let folder = Folder::with("a; stop");
    assert_has(&folder.error("expand m.lotos --depth 1 -o m.lotos"), "already reads");
    assert_has(&folder.error("expand m.lotos --depth 1 --evidence e.seq"), "no evidence");
    assert_eq!(folder.listing(), ["m.lotos"]);
}
