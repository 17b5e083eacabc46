//! Counts, verdicts and values.

use serde_json::json;

use crate::{Folder, assert_has, run, size, switches};

#[test]
fn generate_counts_without_duplicates() {
    let folder = Folder::with("P [a] where process P [a] : noexit := a; P [a] [] a; P [a] endproc");
    assert_eq!(folder.run("generate m.lotos").out, "1 state, 1 transition, 1 label\n");
    let report = Folder::with(&switches(6)).json("generate m.lotos", 0);
    assert_eq!((size(&report), &report["labels"]), ((64, 384), &json!(12)));
    assert_eq!(report["engine"], "compiler");
    assert!(report.get("verdict").is_none() && report.get("errors").is_none());
}

#[test]
fn a_deadlock_comes_with_a_shortest_trace() {
    let folder = Folder::with("a; a; a; stop [] b !2; i; stop");
    let report = folder.json("deadlock m.lotos", 1);
    assert_eq!((&report["verdict"], &report["trace"]), (&json!("fails"), &json!(["B !2", "i"])));
    let run = folder.run("deadlock m.lotos --quiet");
    assert_eq!(
        (run.status, &*run.out, &*run.err),
        (1, "deadlock after 2 steps:\n  B !2\n  i\n", "")
    );
    assert_eq!(Folder::with("stop").json("deadlock m.lotos", 1)["trace"], json!([]));
}

#[test]
fn termination_is_not_deadlock() {
    let report = Folder::with("a; exit").json("deadlock m.lotos", 0);
    assert_eq!((&report["verdict"], size(&report)), (&json!("holds"), (3, 2)));
    let report = Folder::with("b; exit [] a; a; a; stop").json("deadlock m.lotos", 1);
    assert_eq!(report["trace"], json!(["A", "A", "A"]));
}

#[test]
fn eval_prints_the_normal_form() {
    let folder = Folder::with("stop");
    assert_eq!(folder.run("eval m.lotos (2~+~3)~*~4").out, "20\n");
    assert_eq!(folder.json("eval m.lotos 2~lt~3", 0)["value"], "TRUE");
    assert_has(&folder.error("eval m.lotos nothing"), "nothing");
}

#[test]
fn check_is_silent_on_good_files_and_runs_nothing() {
    let folder = Folder::with("a ?n : Nat; b; stop");
    let run = folder.run("check m.lotos m.lotos");
    assert_eq!((run.status, &*run.out, &*run.err), (0, "", ""));
    assert_eq!(folder.json("check m.lotos", 0), json!({ "errors": [] }));
}

#[test]
fn root_picks_another_process() {
    let folder = Folder::with("stop where process P [g] (n : Nat) : noexit := g !n; stop endproc");
    assert_eq!(folder.json("deadlock m.lotos --root P~[X]~(3)", 1)["trace"], json!(["X !3"]));
}

#[test]
fn a_range_overrides_the_side_file_and_earlier_ranges() {
    let folder = Folder::with("a ?n : Nat; stop");
    let transitions = |options| size(&folder.json(&format!("generate m.lotos {options}"), 0)).1;
    assert_eq!(transitions("--range nAT=2..4"), 3);
    folder.write(
        "m.t",
        "#define CAESAR_ADT_EXPERT_T 5.0\n#define ADT_ENUM_NEXT_NAT(x) ((x)++ < 7)\n",
    );
    assert_eq!(transitions(""), 8);
    assert_eq!(transitions("--range Nat=0..99 --range Nat=0..1"), 2);
}

#[test]
fn the_current_folder_is_searched_after_the_models() {
    let folder = Folder::with_types("library MINE endlib", "stop");
    folder.write("sub/m.lotos", folder.read("m.lotos"));
    for (file, value) in [("MINE.lib", "FAR"), ("sub/MINE.lib", "NEAR")] {
        folder.write(file, format!("type Mine is sorts S opns {value} : -> S endtype"));
        assert_eq!(folder.json(&format!("eval sub/m.lotos {value}"), 0)["value"], value);
    }
}

#[test]
fn include_folders_come_before_the_path_variable() {
    let folder = Folder::with_types("library MINE endlib", "stop");
    for name in ["near", "far"] {
        let text = format!("type Mine is sorts S opns {name} : -> S endtype");
        folder.write(&format!("{name}/MINE.lib"), text);
    }
    assert_has(&folder.error("check m.lotos"), "MINE");
    for (arguments, value) in
        [("eval m.lotos far", "FAR\n"), ("eval m.lotos near -I near", "NEAR\n")]
    {
        let mut command = folder.command(arguments);
        command.env("KARRI_PATH", folder.path("far"));
        assert_eq!(run(command).out, value);
    }
}

#[test]
fn case_line_ends_and_encodings_change_nothing() {
    let folder = Folder::with("(* ? *) a !1; b; stop [] i; stop");
    let text = folder.read("m.lotos");
    let variants = [
        ("M.LOT", text.to_uppercase().into_bytes()),
        ("crlf.lotos", text.replace('\n', "\r\n").into_bytes()),
        ("bom.lotos", format!("\u{feff}{}", text.replace('?', "é")).into_bytes()),
        ("latin.lotos", text.bytes().map(|byte| if byte == b'?' { 0xE9 } else { byte }).collect()),
    ];
    folder.json("generate m.lotos -o plain.aut", 0);
    for (name, bytes) in variants {
        folder.write(name, bytes);
        folder.json(&format!("generate {name} -o other.AUT"), 0);
        assert_eq!(folder.read("other.AUT"), folder.read("plain.aut"), "{name}");
    }
}

#[test]
fn recursion_through_a_parallel_operator_is_interpreted() {
    let folder = Folder::with(
        "P [a] (0) where process P [a] (n : Nat) : noexit :=
           [n lt 2] -> a; (stop ||| P [a] (n + 1)) endproc",
    );
    let report = folder.json("generate m.lotos", 0);
    assert_eq!((&report["engine"], size(&report)), (&json!("interpreter"), (3, 2)));
}
