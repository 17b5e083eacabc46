//! What is offered on half-typed text.

use crate::{Editor, NONE, PROJECT};

/// Types `marked`, with the cursor at its `^`, in place of `old`.
fn offers(name: &str, old: &str, marked: &str) -> Vec<String> {
    let mut editor = Editor::new(&PROJECT);
    editor.open(name);
    let offset = editor.text(name).find(old).unwrap() + marked.find('^').unwrap();
    editor.replace(name, old, &marked.replace('^', ""));
    let list = editor.request("textDocument/completion", editor.at_offset(name, offset));
    let items = list["items"].as_array().into_iter().flatten();
    items.map(|it| it["label"].as_str().unwrap().into()).collect()
}

#[test]
fn the_names_that_fit_the_place_come_first() {
    for (name, old, marked, first) in [
        ("lamp.lnt", "next (now)", "ne^", "next"),
        ("lamp.lnt", "SHOW (now);", "SHOW (n^", "now"),
        ("lamp.lnt", "SHOW (now);", "null; s^", "SHOW"),
        ("lamp.lnt", "red;", "GR^", "green"),
        ("lamp.lnt", "end loop", "end lo^", "loop"),
        ("lamp.lnt", "Light]", "^]", "Light"),
        ("lamp.lnt", "Colour in", "co^ in", "Colour"),
        ("CELL.lib", "!c !Succ (0)", "!^", "d"),
        ("CELL.lib", "Cell [put, get] (d)", "ce^", "Cell"),
        ("spec.lotos", "(red)", "(gr^", "green"),
    ] {
        assert_eq!(offers(name, old, marked).first().map(|it| &**it), Some(first), "{marked}");
    }
}

#[test]
fn a_place_for_gates_or_sorts_is_offered_nothing_else() {
    let mut gates = offers("spec.lotos", "get] (red)", "^");
    gates.sort();
    assert_eq!(gates, ["get", "put"]);
    assert_eq!(offers("CELL.lib", "Colour;", "col^;"), ["Colour"]);
}

#[test]
fn a_variable_is_not_offered_outside_its_scope() {
    assert_eq!(offers("lamp.lnt", "end var", "end var; SHOW (now^)"), NONE);
}

#[test]
fn nothing_is_offered_in_a_comment() {
    assert_eq!(offers("lamp.lnt", "red;", "red; -- ne^"), NONE);
    assert_eq!(offers("spec.lotos", "(red)", "(red) (* gr^ *)"), NONE);
}
