//! The sockets to long-lived children.

use serde_json::json;

use super::{Workbench, text_of};
use crate::assert_has;

#[test]
fn the_language_server_is_heard_message_by_message_and_shows_built_in_libraries() {
    let it = Workbench::of(&[]);
    let mut editor = it.channel("lsp");
    editor.send(json!({ "id": 1, "method": "initialize", "params": {} }));
    assert_eq!(editor.until(|_| true)["result"]["serverInfo"]["name"], "karri");

    let text = "(* é *) specification M [a] : noexit library BOOLEAN endlib behaviour\na !true; stop endspec";
    let uri = format!("file://{}", it.folder.path("in/m.lotos").display());
    let item = json!({ "uri": uri, "languageId": "lotos", "version": 1, "text": text });
    editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }));
    let place =
        json!({ "textDocument": { "uri": uri }, "position": { "line": 1, "character": 4 } });
    editor.send(json!({ "id": 2, "method": "textDocument/definition", "params": place }));
    let found = editor.until(|message| message["id"] == 2)["result"].take();
    let path = text_of(&found.get(0).unwrap_or(&found)["uri"]).strip_prefix("file://").unwrap();
    assert_has(
        &text_of(&it.get(&format!("file?path={path}")).json()["text"]).to_lowercase(),
        "true",
    );

    editor.send(json!({ "method": "exit" }));
    assert_eq!(editor.cause(), "the job has ended");
}

#[test]
fn a_channel_that_cannot_start_says_why() {
    let it = Workbench::of(&[("in/m.lnt", "module m is")]);
    assert_has(&it.channel("simulate m.lnt").cause(), "m.lnt:1:");
    assert_has(&it.channel("run s.svl").cause(), "does not run `karri run`");
    let mut socket = it.socket("channel");
    socket.send("nonsense");
    assert_has(&socket.cause(), "cannot read the order");
}
