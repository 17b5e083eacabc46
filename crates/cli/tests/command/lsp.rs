//! `lsp`. The protocol is tested in its own crate, and with Neovim in `editors`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn the_server_finds_imports_by_its_option_and_its_variable_and_ends_when_told() {
    let folder = Folder::of(&[
        ("first/a.lnt", "module a is end module"),
        ("second/b.lnt", "module b is end module"),
    ]);
    let mut command = folder.command("lsp --stdio -I first");
    command.env("KARRI_PATH", "second").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut exchange = |message: Value| {
        let text = message.to_string();
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
        let header = output.by_ref().lines().next()?.unwrap();
        let length: u64 = header.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        Some(serde_json::from_reader::<_, Value>(output.by_ref().take(length + 2)).unwrap())
    };
    let hello = exchange(json!({"id": 1, "method": "initialize", "params": {}})).unwrap();
    assert_eq!(hello["result"]["serverInfo"]["name"], "karri");

    let text = "module m (a, b, c) is end module";
    let item = json!({"uri": "untitled:m", "languageId": "lnt", "version": 1, "text": text});
    let report =
        exchange(json!({"method": "textDocument/didOpen", "params": {"textDocument": item}}));
    let errors = report.unwrap()["params"]["diagnostics"].take();
    assert_eq!(errors.as_array().unwrap().len(), 1, "{errors}");
    assert_eq!(errors[0]["range"]["start"]["character"], text.find('c').unwrap());

    exchange(json!({"id": 2, "method": "shutdown"})).unwrap();
    assert_eq!(exchange(json!({"method": "exit"})), None);
    assert_eq!(server.wait().unwrap().code(), Some(0));
}
