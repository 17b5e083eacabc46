//! `find --goal`, and the warning for a rendezvous that can never happen.

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, assert_has, in_checkout, switches};

fn trace(report: &Value) -> String {
    let labels = report["trace"].as_array().unwrap().iter();
    labels.map(|label| label.as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

/// The trace to some goals of `m.lotos`.
#[track_caller]
fn reached(folder: &Folder, options: &str) -> String {
    trace(&folder.json(&format!("find m.lotos --max-states 20000 {options}"), 0))
}

/// A behaviour beside so many switches that no blind search ends.
fn in_noise(behaviour: &str, processes: &str) -> Folder {
    let noise = switches(30).replacen("[a, b] (", "[x, y] (", 30).replacen(" where", ") where", 1);
    Folder::with(&format!("({behaviour}) ||| (hide x, y in {noise} {processes}"))
}

#[test]
fn goals_are_reached_in_their_order() {
    let folder = Folder::with("a !1; b !2; stop ||| a !3; stop");
    assert_eq!(reached(&folder, "--goal b,A~!3"), "A !1, B !2, A !3");
    assert_eq!(reached(&folder, "--goal a~![2-9] --goal B~!2"), "A !3, A !1, B !2");
    assert_eq!(reached(&folder, r"--goal B\|A~!3,A"), "A !3, A !1");
    let run = folder.run("find m.lotos --goal B,A~!1");
    assert!(run.status == 1 && run.out.starts_with("no match in "), "{}", run.out);
    let report = folder.json("find m.lotos --goal B --evidence why.seq", 0);
    assert_eq!(report.get("shortest"), None);
    assert_eq!(folder.json("find m.lotos why.seq", 0)["trace"], report["trace"]);
}

#[test]
fn commas_inside_a_value_do_not_end_a_goal() {
    let graph = "des (0, 3, 4)\n(0, \"put(1, 3)\", 1)\n(1, \"put(1, 2)\", 2)\n(2, \"x*[1]\", 3)\n";
    let report = Folder::of(&[("m.aut", graph)]).json("find m.aut --goal put(1,~2),x*[1]", 0);
    assert_eq!(report["trace"], json!(["put(1, 3)", "put(1, 2)", "x*[1]"]));
}

#[test]
fn an_avoided_action_is_taken_only_as_the_next_goal() {
    let folder = Folder::with("a !0; b !1; stop [] a !1; b !0; b !1; stop [] i; i; i; b !1; stop");
    assert_eq!(reached(&folder, "--goal B~!1 --avoid A~!0,i"), "A !1, B !0, B !1");
    assert_eq!(reached(&folder, "--goal B~!1 --avoid A~!0,B"), "i, i, i, B !1");
    folder.json("find m.lotos --goal B --avoid A,i", 1);
}

#[test]
fn hidden_and_renamed_gates_can_be_goals() {
    let folder = Folder::with("hide h in a; h !1; b; h !2; (hide b in b; stop)");
    assert_eq!(reached(&folder, "--goal H~!2"), "A, i, B, i");
    assert_eq!(reached(&folder, "--goal B --hide B"), "A, i, i");
    // The visible gate is meant.
    folder.json("find m.lotos --goal B,B", 1);
    folder.write("m.ren", "rename\nB -> DONE\n");
    assert_eq!(reached(&folder, "--goal DONE --rename m.ren"), "A, i, DONE");
    folder.write("m.exp", "hide A in \"m.lotos\" |[A]| \"m.lotos\" end hide\n");
    assert_eq!(trace(&folder.json("find m.exp --goal A,B", 0)), "i, i, B");
}

#[test]
fn a_mistaken_goal_gets_advice() {
    let folder = Folder::with("hide lost in a !1 !2; lost; stop");
    let error = |arguments| Some(folder.run(arguments)).filter(|run| run.status == 2).unwrap().err;
    assert_has(&error("find m.lotos --goal A,LOTS"), "did you mean `LOST`?");
    assert_has(&error("find m.lotos --goal A --avoid XYZZY"), "it has `A`, `B`");
    assert_has(&error("find m.lotos --goal a --exact-case"), "did you mean `A`?");
    assert_has(&error("find m.lotos --goal A,,B"), "--goal:1:3");
    assert_has(&error(r"find m.lotos --goal A\("), "--goal:1:");
    assert_has(&folder.run("find m.lotos --goal A~!1").err, "such as `A !1 !2`");
    assert_has(&error("find m.lotos --goal A --all"), "cannot be used with");
    assert_has(&error("find m.lotos"), "PATTERN.seq");
}

#[test]
fn the_distance_counts_partners_through_every_operator() {
    let left = "(h; exit ||| i; i; exit) >> (i; i; stop [> k; a; stop)";
    let right = "i; i; h; (i; exit ||| i; exit) >> k; stop";
    let folder = in_noise(&format!("hide h, k in ({left}) |[h, k]| ({right})"), "");
    assert_eq!(reached(&folder, "--goal A"), format!("{}A", "i, ".repeat(10)));
}

#[test]
fn a_counter_steers_the_search() {
    let counter = "process C [a, b] (n : Nat) : noexit :=
        a; C [a, b] (n + 1) [] i; C [a, b] (0) [] [n eq (5 * 8)] -> b; stop endproc";
    let found = reached(&in_noise("C [a, b] (0)", counter), "--goal B");
    assert_eq!(found, format!("{}B", "A, ".repeat(40)));
}

#[test]
fn busy_processes_do_not_hold_up_a_climb() {
    // Each carry resets the first digit, which puts the goal further away.
    let digit = "process D [a, b] : noexit := a; a; a; a; b; D [a, b] endproc";
    let odometer = "hide c, d, e in D [a, c] |[c]| D [c, d] |[d]| D [d, e] |[e]| e; b; stop";
    assert_eq!(reached(&in_noise(odometer, digit), "--goal B").matches('A').count(), 64);
}

#[test]
fn an_interpreted_model_is_steered_by_its_text() {
    let spawner = "process Many [a] : noexit := i; (a ?x : Bool; a !x; stop ||| Many [a]) endproc";
    let chain = "(i; i; i; exit ||| i; i; i; exit) >> (i; stop [> i; i; i; h; b; stop)";
    let behaviour = format!("Many [a] ||| hide h in (({chain}) |[h]| i; i; h; stop)");
    let folder = in_noise(&behaviour, spawner);
    assert_eq!(reached(&folder, "--goal H,B"), format!("{}B", "i, ".repeat(13)));
}

#[test]
fn novelty_leads_through_a_queue_that_has_too_many_values_to_follow() {
    let list = "type L is NaturalNumber sorts L
        opns nil (*! constructor *) : -> L  put (*! constructor *) : Bool, L -> L
             last : L -> Bool  rest : L -> L  size : L -> Nat
        eqns forall x, y : Bool, l : L
        ofsort Bool last (put (x, nil)) = x; last (put (x, l)) = last (l);
        ofsort L rest (put (x, nil)) = nil; rest (put (x, l)) = put (x, rest (l));
        ofsort Nat size (nil) = 0; size (put (x, l)) = Succ (size (l)); endtype";
    let queue = "Q [a, b] (nil) where process Q [a, b] (l : L) : noexit :=
        a ?x : Bool; Q [a, b] (put (x, l)) [] [size (l) gt 0] -> b !last (l); Q [a, b] (rest (l))
        endproc";
    let goals = format!("--goal {}B~!TRUE", "A~!FALSE,".repeat(20));
    let found = reached(&Folder::with_types(list, queue), &goals);
    assert_eq!(found.matches("B !FALSE").count(), 20, "{found}");
}

#[test]
fn a_large_part_of_a_network_still_steers() {
    let line: String = (0..60).map(|at| format!("({at}, i, {})\n", at + 1)).collect();
    let fan: String = (100..30_100).map(|to| format!("(0, A, {to})\n({to}, B, 0)\n")).collect();
    let folder = Folder::of(&[
        ("big.aut", &format!("des (0, 60061, 30100)\n{line}(60, DONE, 60)\n{fan}")),
        ("bit.aut", "des (0, 2, 2)\n(0, ON, 1)\n(1, OFF, 0)\n"),
        ("m.exp", &format!("cut A in \"big.aut\" end cut{}", " ||| \"bit.aut\"".repeat(30))),
    ]);
    let report = folder.json("find m.exp --goal DONE --max-states 40000", 0);
    assert_eq!(trace(&report), format!("{}DONE", "i, ".repeat(60)));
}

#[test]
fn hopeless_states_are_pruned_and_a_limit_is_no_verdict() {
    let folder = in_noise("a !1; b; stop |[a]| a ?n : Nat [n gt 0]; stop", "");
    for goal in ["A~!2", "B --avoid A"] {
        let report = folder.json(&format!("find m.lotos --max-states 500 --goal {goal}"), 1);
        assert_eq!(report["states"], 1);
    }
    let folder = Folder::with(&ENDLESS.replace("[] b;", "[] [n eq Succ (n)] -> b;"));
    assert_eq!(folder.json("find m.lotos --goal B --max-states 500", 3)["limit"], "states");
}

#[test]
fn a_fault_on_the_way_is_an_error_with_its_trace() {
    let report = Folder::with("a; a ?n : Nat; b; stop").json("find m.lotos --goal B", 2);
    assert_eq!((&report["trace"], &report["errors"][0]["line"]), (&json!(["A"]), &json!(3)));
}

#[test]
fn the_example_is_reached_at_once_on_any_number_of_threads() {
    let folder = Folder::new();
    folder.write("t.lnt", std::fs::read(in_checkout("examples/telephones.lnt")).unwrap());
    let [one, two] = [1, 2].map(|threads| {
        folder.json(
            &format!(
                "find t.lnt --root NETWORK --goal TALK~!2~!5 --threads {threads} --max-states 20000"
            ),
            0,
        )
    });
    assert_eq!(one, two);
    // Lift and dial, three trunks, ring and lift, three trunks back, and talk.
    assert_eq!(one["trace"].as_array().unwrap().len(), 2 + 3 + 2 + 3 + 1);
}

#[test]
fn an_imported_action_is_lonely_only_if_its_gate_never_works() {
    let library =
        "module lib is process P [G: any] is G (1 of Nat); G (2 of Nat) end process end module";
    for (offer, count) in [("1 of Nat", 1), ("true", 2)] {
        let main = format!(
            "module m (lib) is process MAIN [G: any] is
                par G in P [G] || G ({offer}); G (3 of Nat) end par
             end process end module"
        );
        let run = Folder::of(&[("lib.lnt", library), ("m.lnt", &main)]).run("check m.lnt");
        assert_eq!(run.err.matches("--> lib.lnt").count(), count - 1, "{}", run.err);
        assert_eq!(run.err.matches("--> m.lnt").count(), count, "{}", run.err);
    }
}
