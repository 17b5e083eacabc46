//! The life of a session, and messages that are wrong.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use karri::{Files, Loader};
use karri_lsp::Server;
use serde_json::{Value, json};

use crate::{Editor, PROJECT};

const INITIALIZE: &str = r#"{"id":0,"method":"initialize","params":{}}"#;
const SHUTDOWN: &str = r#"{"id":9,"method":"shutdown"}"#;
const EXIT: &str = r#"{"method":"exit"}"#;

fn frame(message: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{message}", message.len())
}

/// The status, and the error code of each answer, or 0.
fn serve(input: String) -> (i32, Vec<i64>) {
    let mut output = Vec::new();
    let server = Server::new(Loader::default(), PathBuf::new());
    let status = server.serve(Cursor::new(input), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    let codes = output.split("Content-Length: ").skip(1).map(|frame| {
        let (length, body) = frame.split_once("\r\n\r\n").unwrap();
        assert_eq!(length.parse(), Ok(body.len()));
        serde_json::from_str::<Value>(body).unwrap()["error"]["code"].as_i64().unwrap_or(0)
    });
    (status, codes.collect())
}

fn serve_all(messages: &[&str]) -> (i32, Vec<i64>) {
    serve(messages.iter().copied().map(frame).collect())
}

#[test]
fn the_status_tells_whether_shutdown_came_before_the_end() {
    assert_eq!(serve_all(&[INITIALIZE, SHUTDOWN, EXIT, SHUTDOWN]), (0, vec![0, 0]));
    assert_eq!(serve_all(&[INITIALIZE, SHUTDOWN]), (0, vec![0, 0]));
    assert_eq!(serve_all(&[INITIALIZE, EXIT]), (1, vec![0]));
    assert_eq!(serve_all(&[]), (1, vec![]));
}

#[test]
fn a_request_out_of_turn_or_unknown_or_malformed_gets_its_error() {
    let unknown = r#"{"id":1,"method":"é"}"#;
    let malformed = r#"{"id":2,"method":"textDocument/hover","params":3}"#;
    let all = [
        SHUTDOWN,
        INITIALIZE,
        INITIALIZE,
        unknown,
        r#"{"method":"x"}"#,
        malformed,
        SHUTDOWN,
        unknown,
    ];
    assert_eq!(serve_all(&all), (0, vec![-32002, 0, -32600, -32601, -32602, 0, -32600]));
}

#[test]
fn the_session_goes_on_after_what_is_no_message() {
    let short = "content-length: 2\r\nContent-Type: x\r\n\r\n{\"cut\": 1}";
    let input = [
        frame("{oops"),
        frame("[]"),
        "noise\n\n".into(),
        short.into(),
        frame(INITIALIZE),
        frame(SHUTDOWN),
    ];
    let endless = "Content-Length: 999999999999999\r\n\r\n";
    assert_eq!(serve(input.concat() + endless), (0, vec![-32700, -32600, -32700, 0, 0]));
}

#[test]
fn a_request_that_is_cancelled_while_it_waits_is_not_computed() {
    let mut editor = Editor::new(&PROJECT);
    editor.send(json!({"id": 7, "method": "workspace/symbol", "params": {"query": ""}}));
    editor.notify("$/cancelRequest", json!({"id": 7}));
    assert_eq!(editor.settle()[0]["error"]["code"], -32800);
}

#[test]
fn a_document_whose_edit_cannot_be_read_is_given_up() {
    let mut editor = Editor::new(&PROJECT);
    editor.open("lamp.lnt");
    let mut change = editor.about("lamp.lnt");
    change["contentChanges"] = json!([{"range": {"start": -1}, "text": "module m is end module"}]);
    editor.notify("textDocument/didChange", change);
    assert_eq!(editor.request("textDocument/formatting", editor.about("lamp.lnt")), Value::Null);
    assert!(editor.heard.iter().any(|it| it["method"] == "window/showMessage"));
}

#[test]
fn a_client_that_can_is_asked_to_watch_files_and_to_renew_colours() {
    let can = json!({"didChangeWatchedFiles": {"dynamicRegistration": true}, "semanticTokens": {"refreshSupport": true}});
    let mut editor = Editor::with(&PROJECT, json!({"workspace": can}));
    editor.open("lamp.lnt");
    editor.open("data.lnt");
    let asked = |messages: Vec<Value>| {
        Vec::from_iter(
            messages.iter().filter(|it| it["id"].is_number()).map(|it| it["method"].clone()),
        )
    };
    assert_eq!(asked(editor.settle()), ["client/registerCapability"]);
    editor.replace("lamp.lnt", "red", "green");
    assert_eq!(asked(editor.settle()), crate::NONE);
    editor.replace("data.lnt", "next", "following");
    assert_eq!(asked(editor.settle()), ["workspace/semanticTokens/refresh"]);
}

struct Panicking;

impl Files for Panicking {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        panic!("a fault under the analysis")
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(vec![folder.join("data.lnt")])
    }
}

#[test]
fn a_panic_in_an_analysis_is_an_error_of_that_text_alone() {
    let mut editor = Editor::new(&PROJECT);
    editor.server = Server::new(Loader { files: &Panicking, ..Loader::default() }, PathBuf::new());
    editor.request("initialize", json!({}));
    editor.open("lamp.lnt");
    assert_eq!(editor.errors(), ["lamp.lnt:1 "]);
    editor.replace("lamp.lnt", "(data)", "(other)");
    assert_eq!(editor.errors(), ["lamp.lnt:1 other"]);
}
