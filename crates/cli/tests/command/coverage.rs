//! `generate --coverage`.

use crate::{Folder, assert_has, size};

fn unfired(folder: &Folder, model: &str) -> Vec<String> {
    let report = folder.json(&format!("generate {model} --coverage"), 0);
    assert_eq!(size(&report), size(&folder.json(&format!("generate {model}"), 0)));
    let actions = report["unfired"].as_array().unwrap().iter();
    actions.map(|it| format!("{} {}", it["line"], it["text"].as_str().unwrap())).collect()
}

#[test]
fn equal_futures_are_told_apart() {
    let folder = Folder::with(
        "P [a, b] (0) where process P [a, b] (n : Nat) : noexit :=
         [n lt 2] -> a; b !1; P [a, b] (Succ (n))
         [] [n gt 5] -> a; b !1; P [a, b] (Succ (n)) endproc",
    );
    assert_eq!(unfired(&folder, "m.lotos"), ["5 a", "5 b !1"]);
    let text = folder.run("generate m.lotos --coverage -o m.aut").out;
    assert_has(&text, "never fired: 2 of 4 source actions\n  m.lotos:5:25: a  (in P)\n");
    assert_has(&folder.read("m.aut"), "des (0, 4, 5)");
}

#[test]
fn the_interpreter_tells_too() {
    let folder = Folder::with(
        "P [a, b] (2) where process P [a, b] (n : Nat) : noexit :=
         [n gt 0] -> a; (i; stop ||| P [a, b] (n - 1)) [] [n gt 2] -> b; stop endproc",
    );
    assert_eq!(folder.json("generate m.lotos", 0)["engine"], "interpreter");
    assert_eq!(unfired(&folder, "m.lotos"), ["4 b"]);
}

#[test]
fn an_action_of_lnt_counts_once_for_all_its_instances() {
    let folder = Folder::of(&[(
        "m.lnt",
        "module m is process P [A: any] (n: Nat) is
         if n == 0 then A (0) elsif n == 1 then A (1) else
         A (2) end if end process
         process MAIN [A: any] is par P [A] (0) || P [A] (1) end par end process end module",
    )]);
    assert_eq!(unfired(&folder, "m.lnt"), ["3 A (2)"]);
    assert_eq!(folder.json("generate m.lnt --coverage", 0)["actions"], 3);
}

#[test]
fn actions_that_control_never_reaches_are_listed() {
    let folder = Folder::of(&[(
        "m.lnt",
        "module m is process Forgotten [A: any] is A (1) end process
         process Endless [A: any] is loop A (2) end loop end process
         process MAIN [A: any] is Endless [A]; A (3) end process end module",
    )]);
    assert_eq!(unfired(&folder, "m.lnt"), ["1 A (1)", "3 A (3)"]);
    let folder = Folder::with("a; stop where process Forgotten [b] : noexit := b; stop endproc");
    assert_eq!(unfired(&folder, "m.lotos"), ["3 b"]);
}

#[test]
fn an_exit_is_an_action() {
    let folder = Folder::with("(a; exit [] [false] -> exit) ||| b; exit");
    assert_eq!(unfired(&folder, "m.lotos"), ["3 exit"]);
}

#[test]
fn a_search_that_is_cut_short_lists_nothing_and_writes_nothing() {
    let folder = Folder::with(crate::ENDLESS);
    let report = folder.json("generate m.lotos --coverage --max-states 100 -o m.aut", 3);
    assert!(report.get("unfired").is_none());
    assert_eq!(folder.listing(), ["m.lotos"]);
}

#[test]
fn a_graph_has_no_source_actions() {
    let folder = Folder::of(&[("link.aut", crate::LINK)]);
    assert_has(&folder.error("generate link.aut --coverage"), "lists source actions");
}
