//! Errors as one types, across imports.

use serde_json::json;

use crate::{DATA, Editor, LAMP, NONE, PROJECT};

#[test]
fn an_error_comes_and_goes_with_the_unsaved_text() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    assert_eq!(editor.errors(), NONE);
    editor.replace("lamp.lnt", "next (now)", "nexxt (now)");
    assert_eq!(editor.errors(), ["lamp.lnt:5 nexxt"]);
    let message = &editor.diagnostics[&editor.uri("lamp.lnt")][0]["message"];
    assert!(message.as_str().unwrap().contains("help: did you mean `next`"), "{message}");
    editor.replace("lamp.lnt", "nexxt", "next");
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn editing_an_import_refreshes_its_importer_and_closing_it_goes_back_to_the_disk() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    editor.open("data.lnt");
    editor.replace("data.lnt", "next", "following");
    assert_eq!(editor.errors(), ["lamp.lnt:5 next"]);
    editor.close("data.lnt");
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn an_error_in_an_import_shows_there_once_and_at_each_import_on_the_way() {
    let mut editor = Editor::new(&PROJECT);
    editor.write("data.lnt", DATA.replace("return green", "return blue"));
    editor.open_text("top.lnt", "lnt", "-- lamp\nmodule top (lamp, data) is end module");
    let errors = ["data.lnt:5 blue", "lamp.lnt:1 data", "top.lnt:2 data", "top.lnt:2 lamp"];
    assert_eq!(editor.errors(), errors);
    let related = &editor.diagnostics[&editor.uri("top.lnt")][0]["relatedInformation"][0];
    assert_eq!(editor.places(&json!([related["location"]])), ["data.lnt:5 blue"]);
    editor.open("data.lnt");
    assert_eq!(editor.errors(), errors);
    editor.close("data.lnt");
    editor.close("top.lnt");
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn a_file_that_appears_or_changes_on_disk_counts_with_or_without_a_notice() {
    let mut editor = Editor::new(&[("lamp.lnt", LAMP)]);
    editor.open("lamp.lnt");
    assert_eq!(editor.errors(), ["lamp.lnt:1 data"]);
    editor.write("data.lnt", DATA);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(editor.errors(), NONE);
    editor.write("data.lnt", format!("\n{}", DATA.replace("red, green", "red, grin")));
    let definition = editor.ask("definition", "lamp.lnt", "^next");
    assert_eq!(editor.places(&definition), ["data.lnt:5 next"]);
    assert_eq!(editor.errors(), ["data.lnt:6 green", "lamp.lnt:1 data"]);
}

#[test]
fn a_buffer_that_was_never_saved_can_be_imported() {
    let mut editor = Editor::new(&[("lamp.lnt", LAMP)]);
    editor.open("lamp.lnt");
    editor.open_text("data.lnt", "lnt", DATA);
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn a_library_is_judged_within_its_importer_even_if_that_is_closed() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("CELL.lib");
    assert_eq!(editor.errors(), NONE);
    editor.replace("CELL.lib", "!c", "!e");
    assert_eq!(editor.errors(), ["CELL.lib:2 e", "spec.lotos:2 CELL"]);

    std::fs::remove_file(editor.path("spec.lotos")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert!(editor.errors().contains(&"CELL.lib:1 Colour".into()));
}

#[test]
fn include_folders_come_from_the_settings() {
    let mut editor = Editor::new(&[("models/lamp.lnt", LAMP), ("lib/data.lnt", DATA)]);
    editor.open("models/lamp.lnt");
    assert_eq!(editor.errors(), ["models/lamp.lnt:1 data"]);
    let settings = json!({"settings": {"karri": {"include": ["lib/../lib"]}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    assert_eq!(editor.errors(), NONE);
    editor.open("lib/data.lnt");
    editor.replace("lib/data.lnt", "next", "following");
    assert_eq!(editor.errors(), ["models/lamp.lnt:5 next"]);
}

#[test]
fn an_unused_name_is_a_warning_that_is_tagged_as_unnecessary() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    editor.replace("lamp.lnt", "var now", "var idle, now");
    editor.settle();
    let [warning] = &editor.diagnostics[&editor.uri("lamp.lnt")][..] else { panic!() };
    assert_eq!((&warning["severity"], &warning["tags"]), (&json!(2), &json!([1])));
    assert_eq!(editor.place("lamp.lnt", &warning["range"]), "lamp.lnt:3 idle");
}

#[test]
fn a_burst_of_edits_gets_one_report_of_its_last_version() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    editor.settle();
    (0..20).for_each(|_| editor.replace("lamp.lnt", "next", "nextx"));
    let [report] = &editor.settle()[..] else { panic!() };
    assert_eq!(report["params"]["version"], 20);
}

#[test]
fn other_languages_get_their_errors_and_nothing_is_run() {
    let mut editor = Editor::new(&[("ok.aut", "des (0, 0, 1)\n")]);
    let script = format!("% touch '{}'\n\"a.aut\" = of;", editor.path("ran").display());
    editor.open_text("a.svl", "svl", &script);
    editor.open_text("b.mcl", "mcl", "mu X .\n< true > Y");
    editor.open_text("c.exp", "exp", "\"ok.aut\" |||\n\"gone.aut\"");
    editor.open_text("d.aut", "aut", "des (0, 2, 1)\n(0, a, 0)\n(0, a, x)\n");
    editor.open_text("e.txt", "plaintext", "no language");
    let lines = Vec::from_iter(editor.errors().iter().map(|it| it[..7].to_owned()));
    assert_eq!(lines, ["a.svl:2", "b.mcl:2", "c.exp:2", "d.aut:3"]);
    assert!(!editor.path("ran").exists());
}

#[test]
fn a_buffer_is_known_by_the_uri_that_the_editor_gave() {
    let uris = ["file:///c%3A/my%20m%C3%B6dels/m.lnt", "file:///D:/m.LNT", "untitled:Untitled-1"];
    let mut editor = Editor::new(&[]);
    for uri in uris {
        editor.open_text(uri, "lnt", "module m is process MAIN is A end process end module");
        assert_eq!(editor.errors(), [format!("{uri}:1 A")]);
        editor.close(uri);
    }
}

#[test]
#[cfg(unix)]
fn a_buffer_stands_for_its_file_under_any_name() {
    let mut editor = Editor::new(&[("a/lamp.lnt", LAMP), ("b/data.lnt", DATA)]);
    std::os::unix::fs::symlink("../b/data.lnt", editor.path("a/data.lnt")).unwrap();
    editor.open("a/lamp.lnt");
    editor.open("b/data.lnt");
    editor.replace("b/data.lnt", "return green", "return blue");
    assert_eq!(editor.errors(), ["a/lamp.lnt:1 data", "b/data.lnt:5 blue"]);
}
