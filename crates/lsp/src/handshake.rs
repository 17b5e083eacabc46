//! What the client can do, and what the server offers.
//!
//! The client's side is read loosely, so that one odd field does not end the session.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::colours::{MODIFIERS, TYPES};
use crate::language::EXTENSIONS;
use crate::positions::Encoding;
use crate::workspace::{Workspace, file_path};

#[derive(Clone, Copy)]
pub struct Client {
    pub has_markdown: bool,
    pub has_trees: bool,
    pub can_watch: bool,
    pub can_refresh_colours: bool,
}

/// Also gives the answer to `initialize`.
pub fn initialize(workspace: &mut Workspace, request: &Value) -> (Client, Value) {
    let (capabilities, root) = (&request["capabilities"], &request["rootUri"]);
    workspace.folders = folders(&request["workspaceFolders"]);
    if workspace.folders.is_empty() {
        workspace.folders.extend(folder(root));
    }
    workspace.configure(&request["initializationOptions"]);
    let mut encodings = texts(&capabilities["general"]["positionEncodings"]);
    let encoding = encodings.find(|it| Encoding::named(it).is_some()).unwrap_or("utf-16");
    workspace.encoding = Encoding::named(encoding).unwrap_or_default();

    let (document, project) = (&capabilities["textDocument"], &capabilities["workspace"]);
    let client = Client {
        has_markdown: texts(&document["hover"]["contentFormat"]).any(|it| it == "markdown"),
        has_trees: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
        can_watch: project["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        can_refresh_colours: project["semanticTokens"]["refreshSupport"] == true,
    };
    let can_prepare = document["rename"]["prepareSupport"] == true;
    let legend =
        json!({"tokenTypes": Vec::from_iter(TYPES.split(' ')), "tokenModifiers": MODIFIERS});
    let offered = json!({
        "positionEncoding": encoding,
        "textDocumentSync": {"openClose": true, "change": 2, "save": true},
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "hoverProvider": true,
        "completionProvider": {},
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentFormattingProvider": true,
        "renameProvider": if can_prepare { json!({"prepareProvider": true}) } else { json!(true) },
        "semanticTokensProvider": {"legend": legend, "full": true, "range": true},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    let about = json!({"name": "karri", "version": env!("CARGO_PKG_VERSION")});
    (client, json!({"capabilities": offered, "serverInfo": about}))
}

/// Asks to hear of files that change outside the editor.
pub fn watching() -> Value {
    let both_cases = EXTENSIONS.map(|it| format!("{it},{}", it.to_uppercase())).join(",");
    let watchers = json!({"watchers": [{"globPattern": format!("**/*.{{{both_cases}}}")}]});
    let method = "workspace/didChangeWatchedFiles";
    json!({"registrations": [{"id": "files", "method": method, "registerOptions": watchers}]})
}

pub fn folders(list: &Value) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|it| folder(&it["uri"])).collect()
}

fn folder(uri: &Value) -> Option<PathBuf> {
    file_path(&uri.as_str()?.parse().ok()?)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
