//! Definitions, references, hover, outlines and renaming.

use serde_json::{Value, json};

use crate::{DATA, Editor, LAMP, NONE, PROJECT};

#[test]
fn a_name_leads_to_its_definition_in_any_file_and_on_broken_text() {
    let mut editor = Editor::new(&PROJECT);
    ["lamp.lnt", "spec.lotos", "CELL.lib"].into_iter().for_each(|name| editor.open(name));
    editor.replace("lamp.lnt", "now := red;", "now := ;");
    for (name, marked, expected) in [
        ("lamp.lnt", "ne^xt", "data.lnt:4 next"),
        ("lamp.lnt", "SHOW (now^)", "lamp.lnt:3 now"),
        ("lamp.lnt", "(^data)", "data.lnt:1 data"),
        ("spec.lotos", "^Cell [", "CELL.lib:1 Cell"),
        ("CELL.lib", "d : ^Colour", "COLOURS.lib:1 Colour"),
        ("CELL.lib", "(^d)", "CELL.lib:2 d"),
    ] {
        let definition = editor.ask("definition", name, marked);
        assert_eq!(editor.places(&definition), [expected]);
    }
    assert_eq!(editor.ask("definition", "lamp.lnt", "lo^op"), Value::Null);
}

#[test]
fn a_built_in_library_opens_as_a_read_only_file_that_can_be_navigated() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("CELL.lib");
    let definition = editor.ask("definition", "CELL.lib", "^Succ");
    let (name, place) = (editor.name(&definition[0]["uri"]), editor.places(&definition).remove(0));
    assert!(place.starts_with(".built-in/") && place.ends_with(" Succ"), "{place}");
    assert!(editor.path(&name).metadata().unwrap().permissions().readonly());
    editor.open(&name);
    assert_eq!(editor.errors(), NONE);
    let mut at = editor.about(&name);
    at["position"] = definition[0]["range"]["start"].clone();
    assert_eq!(editor.request("textDocument/definition", at), definition);
}

#[test]
fn references_reach_the_closed_files_that_import_the_definition() {
    let top =
        "module top (lamp) is function f: Colour is return next (red) end function end module";
    let other =
        "module other is -- not data\nfunction next: Bool is return true end function end module";
    let files = [("data.lnt", DATA), ("lamp.lnt", LAMP), ("a/top.lnt", top), ("other.lnt", other)];
    let mut editor = Editor::new(&files);
    editor.open("data.lnt");
    let references = editor.ask("references", "data.lnt", "^next");
    assert_eq!(
        editor.places(&references),
        ["a/top.lnt:1 next", "data.lnt:4 next", "lamp.lnt:5 next"]
    );

    let mut editor = Editor::new(&PROJECT);
    editor.open("COLOURS.lib");
    let mut at = editor.at("COLOURS.lib", "sorts ^Colour");
    at["context"]["includeDeclaration"] = json!(false);
    let references = editor.request("textDocument/references", at);
    assert_eq!(
        editor.places(&references),
        ["CELL.lib:1 Colour", "CELL.lib:2 Colour", "COLOURS.lib:2 Colour"]
    );
}

#[test]
fn highlights_tell_writing_from_reading() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    let highlights = editor.ask("documentHighlight", "lamp.lnt", "var ^now");
    let kinds = Vec::from_iter(highlights.as_array().unwrap().iter().map(|it| it["kind"].clone()));
    assert_eq!(kinds, [1, 3, 2, 3, 2]);
}

#[test]
fn hover_shows_the_signature_the_comment_and_the_file() {
    let mut editor = Editor::new(&PROJECT);
    editor.write("data.lnt", DATA.replace("a lamp", "a <lamp>"));
    editor.open("lamp.lnt");
    let hover = editor.ask("hover", "lamp.lnt", "^Colour");
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.starts_with("```lnt\ntype Colour"), "{text}");
    assert!(text.ends_with("```\n\nWhat a \\<lamp\\> shows.\n\nFrom data.lnt"), "{text}");
    assert_eq!(editor.place("lamp.lnt", &hover["range"]), "lamp.lnt:3 Colour");
}

fn tree(symbols: &Value) -> String {
    let all = symbols.as_array().unwrap().iter().map(|it| {
        let inner = it.get("children").map(|it| format!("({})", tree(it)));
        format!("{}{}", it["name"].as_str().unwrap(), inner.unwrap_or_default())
    });
    Vec::from_iter(all).join(" ")
}

#[test]
fn the_outline_nests_for_a_client_that_takes_a_tree() {
    for (mut editor, expected) in [
        (
            Editor::new(&PROJECT),
            ["data(Colour(red green) next Light)", "Colours(Colour red green)"],
        ),
        (
            Editor::with(&PROJECT, json!({})),
            ["data Colour red green next Light", "Colours Colour red green"],
        ),
    ] {
        let outlines = ["data.lnt", "COLOURS.lib"].map(|name| {
            editor.open(name);
            tree(&editor.request("textDocument/documentSymbol", editor.about(name)))
        });
        assert_eq!(outlines, expected);
    }
}

#[test]
fn symbols_are_found_in_the_open_files_and_their_imports() {
    let mut editor = Editor::new(&PROJECT);
    ["lamp.lnt", "data.lnt", "spec.lotos"].into_iter().for_each(|name| editor.open(name));
    let symbols = editor.request("workspace/symbol", json!({"query": "grn"}));
    let locations = symbols.as_array().unwrap().iter().map(|it| it["location"].clone());
    assert_eq!(editor.places(&locations.collect()), ["data.lnt:3 green", "COLOURS.lib:2 green"]);
}

fn rename(editor: &mut Editor, name: &str, marked: &str, new: &str) -> Value {
    let mut request = editor.at(name, marked);
    request["newName"] = json!(new);
    editor.response("textDocument/rename", request)
}

#[test]
fn renaming_changes_every_spelling_in_every_importer() {
    let mut editor = Editor::new(&PROJECT);
    for (name, marked, old, changed) in [
        ("data.lnt", "type ^Colour", "Colour", ["data.lnt", "lamp.lnt"]),
        ("spec.lotos", "(^red)", "red", ["COLOURS.lib", "spec.lotos"]),
    ] {
        editor.open(name);
        let response = rename(&mut editor, name, marked, "Tint");
        let changes = &response["result"]["changes"];
        assert_eq!(changes.as_object().map(|it| it.len()), Some(2), "{response}");
        for name in changed {
            let expected = editor.text(name).replace(old, "Tint");
            assert_eq!(editor.edited(name, &changes[editor.uri(name)]), expected);
        }
    }
}

#[test]
fn a_renaming_that_would_break_or_change_the_model_is_refused() {
    let captures = "specification S [g] : noexit library NATURAL endlib
        behaviour g ?x : Nat; g ?y : Nat; g !x !y !Succ (x); stop endspec";
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    editor.open_text("s.lotos", "lotos", captures);
    let mut refusal = |name, marked, new| {
        rename(&mut editor, name, marked, new)["error"]["message"].as_str().unwrap().to_owned()
    };
    assert!(refusal("s.lotos", "?^y", "x").contains("another name means"));
    assert!(refusal("s.lotos", "^Succ", "Next").contains("built-in"));
    assert!(refusal("lamp.lnt", "^red", "green").contains("would give an error"));
    assert!(refusal("lamp.lnt", "var ^now", "loop").contains("would give an error"));
    assert!(refusal("lamp.lnt", "(^data)", "facts").contains("name of its file"));
    editor.replace("lamp.lnt", "red;", "red");
    let refused = rename(&mut editor, "lamp.lnt", "var ^now", "then");
    assert!(refused["error"]["message"].as_str().unwrap().contains("may hide uses"));
}

#[test]
fn a_renaming_that_would_break_another_importer_of_a_library_is_refused() {
    let mut editor = Editor::new(&PROJECT);
    editor.write("TINTS.lib", crate::COLOURS);
    editor.write("other.lotos", crate::SPEC.replace("COLOURS", "TINTS"));
    editor.open("COLOURS.lib");
    let refused = rename(&mut editor, "COLOURS.lib", "sorts ^Colour", "Tint");
    assert!(refused["error"]["message"].as_str().unwrap().contains("`other.lotos`"), "{refused}");
}
