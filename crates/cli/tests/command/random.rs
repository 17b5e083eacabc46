//! `simulate --random`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Folder, assert_has, in_checkout, switches};

fn labels(run: &Value) -> Vec<&str> {
    run.as_array().unwrap().iter().map(|label| label.as_str().unwrap()).collect()
}

#[test]
fn the_printed_seed_repeats_the_run() {
    let folder = Folder::with(&switches(8));
    let first = folder.run("simulate m.lotos --random 500");
    let seed = first.out.lines().next().unwrap().strip_prefix("-- seed ").unwrap();
    assert_eq!(folder.run(&format!("simulate m.lotos --random 500 --seed {seed}")).out, first.out);

    let long = folder.json(&format!("simulate m.lotos --random 900 --seed {seed}"), 0);
    let printed = first.out.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
    assert_eq!(printed.collect::<Vec<_>>(), labels(&long["trace"])[..500]);
    assert_eq!((&long["length"], long["seed"].to_string()), (&json!(900), seed.into()));
    assert_ne!(folder.json("simulate m.lotos --random 900", 0)["trace"], long["trace"]);
}

#[test]
fn a_run_is_a_sequence_of_its_model() {
    let folder = Folder::new();
    for name in ["abp.lnt", "bank.lotos", "fork-join.lotos", "relay.exp"] {
        let model = in_checkout("examples").join(name);
        let model = model.display();
        let run =
            folder.run(&format!("simulate {model} --random 300 --seed 1 --evidence kept.seq"));
        assert_eq!(run.status, 0, "{}", run.err);
        folder.write("run.seq", run.out);
        folder.json("compare -e strong run.seq kept.seq", 0);
        folder.json(&format!("compare -e trace --preorder run.seq {model}"), 0);
    }
}

#[test]
fn a_run_ends_or_restarts_where_there_is_no_successor() {
    let folder = Folder::with("a; b; stop");
    let text = "-- seed 1\n\"A\"\n\"B\"\n<deadlock>\n-- 2 steps, to a state without successors\n";
    assert_eq!(folder.run("simulate m.lotos --random 5 --seed 1").out, text);
    assert_eq!(folder.json("simulate m.lotos --random 5", 0)["dead_end"], true);
    let again = folder.json("simulate m.lotos --random 5 --restart", 0);
    assert_eq!(again["runs"], json!([["A", "B"], ["A", "B"], ["A"]]));
    let stuck = Folder::with("stop").json("simulate m.lotos --random 5 --restart", 0);
    assert_eq!((&stuck["runs"], &stuck["dead_end"]), (&json!([[]]), &json!(true)));
}

#[test]
fn every_value_of_an_input_is_drawn_long_after_it_is_fused() {
    let folder =
        Folder::with("P [a] where process P [a] : noexit := a ?n : Nat [n lt 7]; P [a] endproc");
    let run = folder.json("simulate m.lotos --random 5000 --seed 3", 0);
    let late: BTreeSet<_> = labels(&run["trace"]).split_off(4000).into_iter().collect();
    assert_eq!(Vec::from_iter(late), (0..7).map(|n| format!("A !{n}")).collect::<Vec<_>>());
}

#[test]
fn a_run_goes_on_past_more_labels_than_a_model_keeps() {
    let folder = Folder::with(
        "P [a, b] (0) where process P [a, b] (n : Nat) : noexit := a !n; b; P [a, b] (Succ (n)) endproc",
    );
    let run = folder.json("simulate m.lotos --random 280000 --hide B", 0);
    let expected = (0..140_000).flat_map(|n| [format!("A !{n}"), "i".into()]);
    assert!(labels(&run["trace"]).into_iter().eq(expected));
}

#[test]
fn an_error_comes_with_the_steps_before_it() {
    let folder = Folder::of(&[(
        "m.lnt",
        "module m is process MAIN [A: any] is var n: Nat in n := 2;
         loop A (n); n := n - 1 end loop end var end process end module",
    )]);
    let report = folder.json("simulate m.lnt --random 10", 2);
    assert_eq!(labels(&report["trace"]), ["A !2", "A !1", "A !0"]);
    assert_eq!(report["errors"][0]["line"], 2);
    assert_has(&folder.run("simulate m.lnt --random 10").out, "-- 3 steps, to an error");
}
