//! A limit gives status 3 and no verdict, and writes no file.

use crate::{ENDLESS, Folder, assert_has, size, switches};

const LOOPING: &str = "type T is NATURAL opns spin : Nat -> Nat
    eqns forall n : Nat ofsort Nat spin (n) = spin (n); endtype";

#[test]
fn each_limit_says_what_to_raise_and_leaves_the_output_as_it_was() {
    let folder = Folder::with(ENDLESS);
    folder.write("m.aut", "old");
    for (option, value, limit) in [
        ("--max-states", "1k", "states"),
        ("--max-memory", "100K", "memory"),
        ("--timeout", "200ms", "time"),
    ] {
        let arguments = format!("generate m.lotos -o m.aut --evidence e.seq {option} {value}");
        let report = folder.json(&arguments, 3);
        assert!(report["verdict"] == "inconclusive" && report["limit"] == limit, "{report}");
        assert_has(&folder.run(&arguments).err, option);
        assert_eq!(folder.listing(), ["m.aut", "m.lotos"]);
        assert_eq!(folder.read("m.aut"), "old");
    }
}

#[test]
fn a_graph_of_exactly_the_allowed_size_passes() {
    let folder = Folder::with(&switches(4));
    assert_eq!(folder.json("deadlock m.lotos --max-states 16", 0)["verdict"], "holds");
    assert_eq!(size(&folder.json("deadlock m.lotos --max-states 15", 3)).0, 15);
}

#[test]
fn an_endless_rewrite_stops_with_a_message_and_a_trace() {
    let folder = Folder::with_types(LOOPING, "b; a ?n : Nat [n lt 1]; a !spin (n); stop");
    let report = folder.json("deadlock m.lotos --max-rewrites 1000", 3);
    assert_has(report["errors"][0]["message"].as_str().unwrap(), "spin");
    assert_eq!(report["trace"], serde_json::json!(["B", "A !0"]));
    let run = folder.run("eval m.lotos spin~(0) --max-rewrites 1000");
    assert_eq!((run.status, &*run.out), (3, ""));
    assert_has(&run.err, "--max-rewrites");
    let report = folder.json("eval m.lotos spin~(0) --max-rewrites 1000T --timeout 0.1", 3);
    assert_eq!(report["limit"], "time");
}

#[test]
fn unguarded_recursion_does_not_hang() {
    let folder = Folder::with("P [a] where process P [a] : noexit := P [a] [] a; stop endproc");
    assert_eq!(size(&folder.json("generate m.lotos", 0)), (2, 1));
}

#[test]
fn the_interpreter_computes_with_large_numbers_and_never_wraps() {
    let folder = Folder::with(
        "P [a] (1) where process P [a] (n : Nat) : noexit := a; (P [a] (n * 1024) ||| stop) endproc",
    );
    let report = folder.json("generate m.lotos", 2);
    assert_eq!(report["engine"], "interpreter");
    assert_eq!(report["trace"].as_array().unwrap().len(), 7);
    assert_has(report["errors"][0]["message"].as_str().unwrap(), "above");
}
