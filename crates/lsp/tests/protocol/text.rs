//! Positions, edits, colours and formatting, in every encoding.

use std::path::Path;

use karri::Loader;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{DATA, Editor, LAMP, PROJECT, SPEC};

const FORMULA: &str = "(* é😀 *)   [ true*.\"A\" ]   mu X.(< true >X or 1 = 2)\n";

fn editors() -> [Editor; 3] {
    ["utf-8", "utf-16", "utf-32"].map(|encoding| {
        let editor =
            Editor::with(&PROJECT, json!({"general": {"positionEncodings": ["x", encoding]}}));
        assert_eq!(editor.offered["positionEncoding"], encoding);
        editor
    })
}

/// With a mark, CRLF, and wide characters before the names of each line.
fn awkward(text: &str) -> String {
    let lines = text.lines().map(|line| format!("(* é😀 *) {line}\r\n"));
    format!("\u{feff}{}", String::from_iter(lines))
}

/// Each as its text and its type.
fn colours(editor: &Editor, name: &str, tokens: &Value) -> Vec<String> {
    let types = &editor.offered["semanticTokensProvider"]["legend"]["tokenTypes"];
    let data: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let (text, mut line, mut column) = (editor.text(name), 0, 0);
    let tokens = data.chunks(5).map(|token| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] = [0, token[2]].map(|it| json!({"line": line, "character": column + it}));
        let bytes = editor.bytes(&text, &json!({"start": start, "end": end}));
        format!("{} {}", &text[bytes], types[token[3]].as_str().unwrap())
    });
    tokens.collect()
}

#[test]
fn columns_count_in_the_agreed_unit() {
    for mut editor in editors() {
        editor.open_text("data.lnt", "lnt", &awkward(DATA));
        editor.open_text("lamp.lnt", "lnt", &awkward(LAMP));
        let definition = editor.ask("definition", "lamp.lnt", "(^data)");
        assert_eq!(editor.places(&definition), ["data.lnt:1 data"]);
        editor.replace("lamp.lnt", "next", "(* 😀 *) nxt");
        assert_eq!(editor.errors(), ["lamp.lnt:5 nxt"]);
    }
}

#[test]
fn a_closed_file_counts_as_the_editor_will_show_it() {
    for mut editor in editors() {
        editor.open("lamp.lnt");
        let expected = editor.position("(* é *) module ");
        for start in [&b"\xef\xbb\xbf(* \xc3\xa9 *) "[..], b"(* \xe9 *) "] {
            editor.write("data.lnt", [start, DATA.as_bytes()].concat());
            assert_eq!(
                editor.ask("definition", "lamp.lnt", "(^data)")[0]["range"]["start"],
                expected
            );
        }
        editor.write("data.lnt", [b"\xef\xbb\xbf(* \xe9 *) ", DATA.as_bytes()].concat());
        editor.notify("textDocument/didSave", editor.about("lamp.lnt"));
        assert_eq!(editor.errors(), crate::NONE);
    }
}

#[test]
fn lines_may_end_in_a_lone_return() {
    let mut editor = Editor::new(&PROJECT);
    editor.open_text("lamp.lnt", "lnt", &LAMP.replace('\n', "\r"));
    editor.buffers.insert("lamp.lnt".into(), LAMP.into());
    editor.replace("lamp.lnt", "next", "nxt");
    assert_eq!(editor.errors(), ["lamp.lnt:5 nxt"]);
}

#[test]
fn a_name_has_the_colour_of_what_it_stands_for() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    editor.replace("lamp.lnt", "loop SHOW", "(* a\r\n\nb *) loop SHOW");
    let mut request = editor.about("lamp.lnt");
    request["range"] =
        json!({"start": {"line": 4, "character": 0}, "end": {"line": 6, "character": 33}});
    let tokens = editor.request("textDocument/semanticTokens/range", request);
    let mut found = colours(&editor, "lamp.lnt", &tokens);
    found.retain(|it| !it.ends_with("operator"));
    let expected = "(* a comment, b *) comment, loop keyword, SHOW event, now variable, now variable, next function";
    assert_eq!(found.join(", "), expected);

    editor.open_text("f.mcl", "mcl", FORMULA);
    let tokens = editor.request("textDocument/semanticTokens/full", editor.about("f.mcl"));
    let found = colours(&editor, "f.mcl", &tokens);
    for expected in ["(* é😀 *) comment", "\"A\" string", "mu keyword", "1 number"] {
        assert!(found.contains(&expected.into()), "{found:?}");
    }
}

#[test]
fn formatting_edits_only_white_space_and_gives_what_fmt_gives() {
    for mut editor in editors() {
        for (name, text) in
            [("lamp.lnt", &*awkward(LAMP)), ("spec.lotos", SPEC), ("f.mcl", FORMULA)]
        {
            editor.open_text(name, "", text);
            let edits = editor.request("textDocument/formatting", editor.about(name));
            let formatted = Loader::default().format_text(Path::new(name), text).unwrap();
            assert_eq!(editor.edited(name, &edits), formatted);
            for edit in edits.as_array().unwrap() {
                let old = &text[editor.bytes(text, &edit["range"])];
                assert_eq!((old.trim(), edit["newText"].as_str().unwrap().trim()), ("", ""));
            }
            editor.open_text(name, "", &formatted);
            assert_eq!(editor.request("textDocument/formatting", editor.about(name)), json!([]));
            editor.open_text(name, "", &format!(") {text}"));
            assert_eq!(editor.request("textDocument/formatting", editor.about(name)), Value::Null);
        }
    }
}

/// The twin is a buffer that is opened with the whole text.
#[test]
fn random_edits_give_the_answers_of_their_final_text_and_no_failure() {
    let pieces =
        ["", "\n", "\r\n", "é😀", "(*", "*)", " end ", "now", "(", "[", ":", "\"", "; red "];
    let whole = ["semanticTokens/full", "documentSymbol", "formatting"];
    let placed = ["hover", "completion", "definition", "references", "documentHighlight"];
    for (seed, mut editor) in editors().into_iter().enumerate() {
        let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
        for (name, text) in PROJECT.iter().chain([&("f.mcl", FORMULA)]).cycle().take(18) {
            editor.open_text(name, "", &awkward(text));
            let mut offset = 0;
            for _ in 0..random.random_range(1..4) {
                let text = editor.text(name);
                let places = text.char_indices().map(|it| it.0).skip(1).chain([text.len()]);
                let places = Vec::from_iter(places.filter(|&it| !text[..it].ends_with('\r')));
                let first = random.random_range(0..places.len());
                let last = (first + random.random_range(0..30)).min(places.len() - 1);
                offset = places[first];
                editor.splice(name, offset..places[last], pieces.choose(&mut random).unwrap());
            }
            let [edited, reopened] = [false, true].map(|reopens| {
                if reopens {
                    editor.open_text(name, "", &editor.text(name));
                }
                let methods = whole.iter().chain(&placed).map(|it| format!("textDocument/{it}"));
                let answers = methods.map(|it| editor.request(&it, editor.at_offset(name, offset)));
                (Vec::from_iter(answers), editor.errors())
            });
            assert_eq!(edited, reopened, "{}", editor.text(name));
            colours(&editor, name, &edited.0[0]);
            editor.close(name);
        }
        assert!(!json!(editor.heard).to_string().contains("karri failed"));
    }
}
