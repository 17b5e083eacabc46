//! `xref`, and the warnings of `check`.

use serde_json::json;

use crate::{Folder, assert_has};

const MAIN: &str = "module m (lib) is
process MAIN [A, B: any] is
  var n: Nat in A (?n); P [...] (n + 1) end var
end process
end module";
const LIB: &str = "module lib is
process P [A: any] (x: Nat) is A (x) end process
end module";

fn folder() -> Folder {
    Folder::of(&[("m.lnt", MAIN), ("lib.lnt", LIB)])
}

#[test]
fn it_lists_definitions_with_their_uses() {
    let run = folder().run("xref m.lnt");
    let expected = "\
m.lnt:1:8: module m (lib)
m.lnt:2:9: process MAIN [A, B: any], in m
m.lnt:2:15: gate A: any, in MAIN
  m.lnt:3:17: used in MAIN
  m.lnt:3:28: implied in MAIN
m.lnt:2:18: gate B: any, in MAIN
lib.lnt:1:8: module lib
  m.lnt:1:11: used in m
lib.lnt:2:9: process P [A: any] (x: Nat), in lib
  m.lnt:3:25: used in MAIN
lib.lnt:2:12: gate A: any, in P
  lib.lnt:2:32: used in P
<predefined>: type Nat
  m.lnt:3:10: used in MAIN
  lib.lnt:2:24: used in P
<predefined>: function + (Nat, Nat): Nat
  m.lnt:3:36: used in MAIN
";
    assert_eq!((run.status, &*run.out, &*run.err), (0, expected, ""));
}

#[test]
fn it_selects_by_name_and_by_kind() {
    let folder = folder();
    let names = |options: &str| {
        let report = folder.json(&format!("xref m.lnt {options}"), 0);
        let all = report["definitions"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| it["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(names("--kind process,variable"), "MAIN n P x");
    assert_eq!(names("--name a --name X"), "A A x");
    assert_eq!(names("--name a --kind process"), "");
    assert_has(&folder.run("xref m.lnt --name z").err, "nothing to list is named `z`");
    let place = |column, role| json!({"file": "m.lnt", "line": 3, "column": column, "role": role, "in": "MAIN"});
    let variable = json!({
        "name": "n", "kind": "variable", "signature": "var n: Nat", "file": "m.lnt", "line": 3, "column": 7,
        "in": "MAIN", "derived": false, "uses": [place(21, "assigned"), place(34, "used")],
    });
    assert_eq!(folder.json("xref m.lnt --name n", 0)["definitions"], json!([variable]));
}

#[test]
fn a_built_in_library_is_listed_as_far_as_it_is_used() {
    let run = Folder::with("a !Succ (0); stop").run("xref m.lotos --kind operation");
    let lines = Vec::from_iter(run.out.lines().map(|line| line.split_once(": ").unwrap().1));
    let (zero, successor) = ("constructor 0 : -> Nat", "constructor Succ : Nat -> Nat");
    assert!(
        matches!(lines[..], [a, "used in M", b, "used in M"] if a.starts_with(zero) && b.starts_with(successor)),
        "{lines:?}"
    );
}

#[test]
fn broken_text_is_listed_with_its_errors() {
    let folder = folder();
    folder.write("m.lnt", MAIN.replace("n + 1)", "n +"));
    let run = folder.run("xref m.lnt --name P");
    assert_eq!((run.status, run.out.lines().count()), (2, 2), "{}", run.out);
    assert_has(&run.err, "expected");
    assert_has(&folder.error("xref m.aut"), "neither LOTOS nor LNT");
    assert_has(&folder.error("xref absent.lnt"), "cannot read");
}

#[test]
fn only_check_warns_of_unused_names() {
    let folder = Folder::with("a; stop");
    let report = folder.json("check m.lotos", 0);
    assert_eq!(report["warnings"][0]["message"], "gate `b` is never used");
    for command in [
        "generate m.lotos",
        "xref m.lotos",
        "cadp caesar -analysis m.lotos",
        "check --quiet m.lotos",
    ] {
        let run = folder.run(command);
        assert_eq!((run.status, &*run.err), (0, ""), "{command}");
    }
}
