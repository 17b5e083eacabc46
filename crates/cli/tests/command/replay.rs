//! `simulate --replay` and `--explain`.

mod programs;

use std::fs;
use std::process::Stdio;

use karri::replay::{Claim, Fitting, Traces};
use karri::{Budget, Loader, Outcome};
use serde_json::{Value, json};

use crate::{Folder, LINK, Run, assert_has, in_checkout, switches};

/// Only `lose` leads to a deadlock, only `spin` to a livelock, and each shows as `i`.
const GAME: &str = "hide win, lose, spin in
    a; (win; b; M0 [a, b] [] lose; stop [] spin; Spin)
    where process M0 [a, b] : noexit := a; M0 [a, b] endproc
    process Spin : noexit := i; i; Spin endproc";

const OVERFLOW: &str = "module m is
process MAIN [G: any] is
   hide SAFE, RISK: none in
      alt SAFE; G (0) [] RISK; Count [G] (255) end alt
   end hide
end process
process Count [G: any] (n: Nat) is G (n + 1) end process
end module";

fn examples(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(name, fs::read(in_checkout("examples").join(name)).unwrap());
    }
    folder
}

fn texts<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

/// The real labels of the first replay.
fn real(report: &Value) -> String {
    texts(&report["replays"][0]["steps"], "unhidden").join(" ")
}

fn piped(folder: &Folder, arguments: &str, file: &str) -> Run {
    let input = Stdio::from(fs::File::open(folder.path(file)).unwrap());
    folder.command(arguments).stdin(input).output().unwrap().into()
}

#[test]
fn each_format_of_each_search_replays_to_what_was_found() {
    let folder = Folder::with(GAME);
    folder.write("dead.seq", "<any>*\n<deadlock>\n");
    let searches = [
        ("deadlock m.lotos", "seq aut kg bcg fc2", "A LOSE"),
        ("deadlock m.lotos --partial-order", "seq", "A LOSE"),
        ("deadlock m.lotos --symbolic", "aut", "A LOSE"),
        ("deadlock m.lotos --bitstate=1M", "seq", "A LOSE"),
        ("find m.lotos dead.seq", "seq", "A LOSE"),
        ("livelock m.lotos", "seq aut fc2", "A SPIN i i"),
        ("verify m.lotos -f [true*]<true>true", "seq aut", "A LOSE"),
        ("verify m.lotos -f [true*.\"B\"]false", "seq", "A WIN B"),
        ("verify m.lotos --ltl G~not~\"B\"", "seq", "A WIN B"),
    ];
    for (search, formats, expected) in searches {
        for format in formats.split(' ') {
            let status = i32::from(!search.starts_with("find"));
            let found = folder.json(&format!("{search} --explain --evidence why.{format}"), status);
            let again = folder.json(&format!("simulate m.lotos --exact --replay why.{format}"), 0);
            assert_eq!([real(&found), real(&again)], [expected; 2], "{search}, {format}");
            assert_eq!((&found["trace"], &found["cycle"]), (&again["trace"], &again["cycle"]));
        }
    }
}

#[test]
fn a_report_and_standard_input_are_traces_too() {
    let folder = Folder::with(GAME);
    folder.write("why.json", folder.run("deadlock m.lotos --json --evidence why.kg").out);
    assert_eq!(real(&folder.json("simulate m.lotos --replay why.json", 0)), "A LOSE");
    folder.write("why.aut", "\u{feff}DES (0, 2, 3)\r\n(0, A, 1)\r\n(1, tau, 2)\r\n");
    folder.write("why.seq", folder.run("cadp lotos.open m.lotos terminator").out);
    for file in ["why.json", "why.kg", "why.aut", "why.seq"] {
        assert_has(&piped(&folder, "simulate m.lotos --replay -", file).out, "i (LOSE)");
    }
    folder.write("run.seq", folder.run("simulate m.lotos --random 40 --restart --seed 1").out);
    let run = piped(&folder, "simulate m.lotos --exact --replay -", "run.seq");
    assert_eq!((run.status, &*run.err), (0, ""));
}

#[test]
fn the_way_to_an_error_is_the_one_that_has_it() {
    let folder = Folder::of(&[("m.lnt", OVERFLOW)]);
    for format in ["seq", "aut"] {
        folder.json(&format!("generate m.lnt --evidence way.{format}"), 2);
        let report = folder.json(&format!("simulate m.lnt --replay way.{format}"), 0);
        assert_eq!((&*real(&report), &report["replays"][0]["error"]["line"]), ("RISK", &json!(7)));
    }
    for command in ["deadlock m.lnt", "livelock m.lnt", "verify m.lnt -f [true*]<true*>true"] {
        let run = folder.run(&format!("{command} --explain"));
        assert_eq!(run.status, 2, "{command}");
        ["i (RISK)", "m.lnt:4", "n = 255"].iter().for_each(|it| assert_has(&run.err, it));
    }
}

#[test]
fn a_misfit_names_its_step_and_what_was_possible() {
    let folder = Folder::with("a !0; b !1; stop [] a !0; i; b !2; stop");
    folder.write("t.seq", "-- a comment\n\"A !0\"\n\"B !3\"\n\"A !0\"\n");
    let misfit = &folder.json("simulate m.lotos --replay t.seq", 1)["replays"][0]["misfit"];
    let expected =
        json!({"step": 2, "line": 3, "label": "B !3", "possible": ["B !1", "i", "B !2"]});
    assert_eq!(*misfit, expected);
    let text = folder.run("simulate m.lotos --replay t.seq").out;
    assert_has(&text, "step 2 of the trace (line 3), `B !3`, is impossible");

    folder.write("t.seq", "\"A !0\"\n\"B !2\"\n");
    assert_eq!(folder.json("simulate m.lotos --replay t.seq", 0)["replays"][0]["exact"], false);
    folder.json("simulate m.lotos --replay t.seq --exact", 1);
    folder.write("t.seq", "\"A !0\"\n[]\n\"A !0\"\n<deadlock>\n");
    let replays = &folder.json("simulate m.lotos --replay t.seq", 1)["replays"];
    assert_eq!(
        (&replays[0]["fits"], &replays[1]["misfit"]["claim"]),
        (&json!(true), &json!("deadlock"))
    );
}

#[test]
fn a_limit_is_no_misfit_and_bad_input_is_neither() {
    let count = "Count [a] (0) where process Count [a] (n : Nat) : noexit :=
        i; Count [a] (Succ (n)) [] [n eq 900] -> a; stop endproc";
    let folder = Folder::with(count);
    folder.write("t.seq", "\"A\"\n");
    assert_eq!(
        folder.json("simulate m.lotos --replay t.seq --max-states 500", 3)["limit"],
        "states"
    );
    assert_eq!(folder.json("simulate m.lotos --replay t.seq", 0)["trace"][900], "A");
    for (name, text) in [
        ("t.seq", ""),
        ("t.seq", "A\nB\n"),
        ("t.seq", "<any>*\n"),
        ("t.json", "{\"trace\": 3}"),
        ("t.json", "{}"),
        ("t.aut", "des (0,"),
        ("t.dot", ""),
        ("t.lnt", ""),
    ] {
        folder.write(name, text);
        assert!(!folder.error(&format!("simulate m.lotos --replay {name}")).is_empty());
    }
}

#[test]
fn an_open_input_takes_its_value_from_the_label() {
    let folder = Folder::with("a ?n : Nat; b !Succ (n); hide h in h ?m : Nat; b !m; stop");
    folder.write("t.seq", "\"A !123456\"\n\"b!123457\"\n");
    let report = folder.json("simulate m.lotos --replay t.seq", 0);
    assert_eq!(report["replays"][0]["steps"][0]["actors"][0]["changes"], json!({"n": "123456"}));
    folder.write("t.seq", "\"A !1\"\n\"B !3\"\n");
    assert_eq!(
        folder.json("simulate m.lotos --replay t.seq", 1)["replays"][0]["misfit"]["step"],
        2
    );
    // No label tells what the hidden input took, so this is not refused.
    folder.write("t.seq", "\"A !1\"\n\"B !2\"\n\"i\"\n\"B !900\"\n");
    assert_has(&folder.error("simulate m.lotos --replay t.seq"), "does not tell the values");
    folder.json("simulate m.lotos --replay t.seq --range Nat=0..900", 0);
}

#[test]
fn changed_labels_are_shown_with_the_real_ones() {
    let folder = Folder::with("a !0; b !1; b !0; stop [] a !1; b !1; stop");
    folder.write("r.ren", "rename\n\"B !1\" -> \"one\"\n");
    let options = "m.lotos --hide A --rename r.ren --internal tau";
    let found = folder.json(&format!("deadlock {options} --explain --evidence why.seq"), 1);
    let again = folder.json(&format!("simulate {options} --replay why.seq"), 0);
    assert_eq!([real(&found), real(&again)], ["A !1 B !1"; 2]);
    assert_has(&folder.run(&format!("simulate {options} --replay why.seq")).out, "one (B !1)");

    folder.write("g.aut", "des (0, 2, 3)\n(0, i, 1)\n(0, tau, 2)\n");
    folder.write("t.seq", "\"i\"\n");
    let report = folder.json("simulate g.aut --internal tau --replay t.seq --exact", 0);
    assert_eq!(report["trace"], json!(["i"]));
}

#[test]
fn the_reason_of_a_comparison_fits_the_model_that_can_do_more() {
    let folder = Folder::with("a; i; (b; stop [] a; stop)");
    folder.write("g.aut", "des (0, 3, 4)\n(0, A, 1)\n(1, i, 2)\n(2, B, 3)\n");
    let relations = "strong branching divbranching observational delay tau-star-a safety simulation trace weak-trace";
    for relation in relations.split(' ') {
        folder.json(&format!("compare -e {relation} g.aut m.lotos --evidence why.aut"), 1);
        folder.json("simulate m.lotos --replay why.aut", 0);
        let misfit = &folder.json("simulate g.aut --replay why.aut", 1)["replays"][0]["misfit"];
        assert_eq!(misfit["label"], "A", "{relation}");
    }
}

#[test]
fn evidence_that_branches_replays_whole() {
    let folder = examples(&["abp.lotos"]);
    let proof = folder.json("verify abp.lotos -f [true*]<true>true --evidence why.aut", 0);
    let report = folder.json("simulate abp.lotos --exact --replay why.aut", 0);
    let steps = report["replays"][0]["steps"].as_array().unwrap().len();
    assert!(steps as u64 >= proof["results"][0]["subgraph"]["transitions"].as_u64().unwrap());

    let folder = Folder::of(&[("link.aut", LINK), ("p.seq", "\"PUT\"\n<any>\n")]);
    for (format, replays) in [("seq", 2), ("aut", 1)] {
        folder.json(&format!("find link.aut p.seq --all --evidence all.{format}"), 0);
        let report = folder.json(&format!("simulate link.aut --replay all.{format}"), 0);
        assert_eq!(report["replays"].as_array().unwrap().len(), replays);
    }
}

#[test]
fn the_livelock_of_a_reduced_graph_replays_on_its_source() {
    let folder = examples(&["abp.lotos"]);
    folder.write("s.svl", "\"why.bcg\" = livelock of divbranching reduction of \"abp.lotos\";");
    assert_eq!(folder.run("run s.svl").status, 0);
    let report = folder.json("simulate abp.lotos --replay why.bcg", 0);
    assert!(report["cycle"].as_array().unwrap().iter().all(|label| label == "i"));
    assert_has(&real(&report), "SEND_DATA");
}

#[test]
fn a_deadlock_tells_where_each_process_waits() {
    let folder =
        Folder::with("(a ?x : Bool; b !x; stop\n|[a, b]| a !true; b !false; stop)\n||| i;\nstop");
    let report = folder.json("deadlock m.lotos --explain", 1);
    let processes = report["replays"][0]["processes"].as_array().unwrap();
    let seen: Vec<_> = processes
        .iter()
        .map(|it| json!([it["line"], it["stopped"], texts(&it["offers"], "label")]))
        .collect();
    assert_eq!(
        json!(seen),
        json!([[3, false, ["B !TRUE"]], [4, false, ["B !FALSE"]], [6, true, []]])
    );
    let report = Folder::with("a; exit ||| stop").json("deadlock m.lotos --explain", 1);
    assert_eq!(texts(&report["replays"][0]["processes"][0]["offers"], "label"), ["exit"]);
}

#[test]
fn a_network_names_its_parts_and_their_lines() {
    let folder = Folder::with("a;\nb; stop");
    folder.write("g.aut", "des (0, 2, 3)\n(0, X, 1)\n(1, C, 2)\n");
    let network =
        "hide MID in (rename A -> MID in \"m.lotos\") |[MID, B, C]| (rename X -> MID in \"g.aut\")";
    folder.write("n.exp", network);
    let replay = &folder.json("deadlock n.exp --explain", 1)["replays"][0];
    let (step, processes) = (&replay["steps"][0], &replay["processes"]);
    assert_eq!((&step["label"], &step["unhidden"]), (&json!("i"), &json!("MID")));
    assert_eq!(texts(&step["actors"], "process"), ["m.lotos", "g.aut"]);
    assert_eq!(texts(&step["actors"], "label"), ["A", "X"]);
    assert_eq!([&step["actors"][0]["inner"][0]["line"], &processes[0]["inner"][0]["line"]], [3, 4]);
    assert_eq!([0, 1].map(|part| texts(&processes[part]["offers"], "label")), [["B"], ["C"]]);
}

#[test]
fn many_ambiguous_steps_in_a_large_model_do_not_drown_the_search() {
    let folder = Folder::with(&format!("hide a, b in {}", switches(30)));
    let (loader, mut traces) = (Loader::default(), Traces::default());
    traces.add(&["i"; 1000], &["i"; 2], "i", Claim::Nothing).unwrap();
    let model = loader.open(&folder.path("m.lotos")).unwrap();
    let report = loader.replay(
        &model,
        &traces,
        Fitting::Exact,
        &Budget { max_states: 2000, ..Budget::default() },
    );
    assert_eq!((report.outcome, report.replays[0].cycle_start()), (Outcome::Holds, Some(1000)));
}
