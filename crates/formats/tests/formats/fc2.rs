//! Reading `.fc2` files.

use crate::support::*;

pub const VERBOSE: &str = r#"% Un café
version "1.1"
declarations prefix pair(any any) -> any
nets 1
hook "main">0
behavs 1 :0 "SERVE"
net 0
  behavs 2
    :0 "COIN"
    :1 tau
  struct "machine" logic "final">0, "initial">1 hook"automaton"
  vertice 3
    vertex0 struct"v0" edges 2
      edge0 behav 1 -> 0 hook "colour">"red"
      edge1 behav @0
        result 1
    vertex1 edges 1
      edge0 behav 0 -> 0 + 2
    vertex2
"#;

#[test]
fn long_and_short_keywords_tables_and_strings_agree() {
    let transitions = [(0, "τ", 0), (0, "SERVE", 1), (1, "COIN", 0), (1, "COIN", 2)];
    let short =
        r#"N1 n0 L1:0"initial" V3 v E2 e b tau r0 e b"SERVE"r1 v l0 E2 e b"COIN"r0 e b"COIN"r2 v"#;
    for text in [VERBOSE, &VERBOSE.replace('\n', "\r\n"), &VERBOSE.to_ascii_uppercase(), short] {
        assert_eq!(Plain::of(&read("x.fc2", text).unwrap()), Plain::new(1, 3, &transitions));
    }
}

#[test]
fn each_mistake_has_its_place_and_cause() {
    for (old, new, expected) in [
        ("nets 1", "nets 3", "4:1: karri reads flat FC2 graphs, not networks"),
        ("\"automaton\"", "\"synch_vector\"", "11:49: karri reads flat FC2 graphs"),
        ("\"machine\"", "_< 1, 2", "11:3: karri reads flat FC2 graphs"),
        ("\"initial\">1", "\"initial\">1+2", "11:20: a graph has one initial state"),
        ("\"initial\">1", "\"initial\">3", "11:20: this vertex is out of range"),
        ("vertice 3", "vertice 4000000000", "12:3: this promises 4000000000 vertices"),
        ("vertice 3", "vertice 0", "12:3: a graph has from 1"),
        ("edges 2", "edges 3", "13:24: this promises 3 edges, but the file has 2"),
        ("edges 2", "edges 1", "15:7: this is one more than its table has"),
        ("vertex1", "vertex2", "17:5: expected the number 1"),
        ("behav 1", "behav 2", "14:13: `behavs` has no such entry"),
        ("behav 1", "behav 0.1", "14:13: karri does not read FC2's compound actions"),
        ("behav 1", "", "14:14: this cannot stand here"),
        ("+ 2", "+\u{a0}2", "18:27: outside a string"),
        ("+ 2", "+ 3", "18:21: this vertex is out of range"),
        ("\"COIN\"", "\"COIN", "9:8: this label does not end in a quote"),
    ] {
        check_refused("x.fc2", VERBOSE.replace(old, new), expected);
    }
    check_refused("x.fc2", "des (0, 0, 1)", "1:1: expected `nets`");
}
