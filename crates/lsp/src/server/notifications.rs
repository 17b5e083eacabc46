//! Changes to the documents, the files and the settings.

use gen_lsp_types::{Range, Uri};
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::Server;
use crate::handshake::{self, Client, folders};

/// The protocol's own type takes a change whose range it cannot read for a whole text.
#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

impl Server<'_> {
    pub(super) fn apply(
        &mut self,
        client: Client,
        method: &str,
        params: Value,
    ) -> serde_json::Result<()> {
        let (workspace, document) = (&mut self.workspace, &params["textDocument"]);
        let uri = || Uri::deserialize(&document["uri"]);
        match method {
            "initialized" if client.can_watch => {
                self.ask("client/registerCapability", Some(handshake::watching()));
            }
            "textDocument/didOpen" => workspace.open(from_value(document.clone())?),
            "textDocument/didChange" => self.edit(&uri()?, &params),
            "textDocument/didClose" => workspace.close(&uri()?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            "workspace/didChangeConfiguration" => workspace.configure(&params["settings"]["karri"]),
            "workspace/didChangeWorkspaceFolders" => {
                let removed = folders(&params["event"]["removed"]);
                workspace.folders.retain(|it| !removed.contains(it));
                workspace.folders.extend(folders(&params["event"]["added"]));
                workspace.configure(&Value::Null);
            }
            _ => return Ok(()),
        }
        if method != "textDocument/didChange" {
            self.workspace.forget_hosts();
        }
        self.workspace.distrust_analyses();
        self.publisher.schedule(&self.workspace);
        self.publisher.touched.extend(uri());
        Ok(())
    }

    fn edit(&mut self, uri: &Uri, params: &Value) {
        let encoding = self.workspace.encoding;
        let Some(document) = self.workspace.document_mut(uri) else { return };
        let Ok(changes) = Vec::<Change>::deserialize(&params["contentChanges"]) else {
            // Edits for a text that the editor does not have would damage the one that it has.
            self.workspace.close(uri);
            let message = format!("karri cannot follow an edit of {uri}: open it again");
            return self.notify("window/showMessage", json!({"type": 1, "message": message}));
        };
        document.version = i32::deserialize(&params["textDocument"]["version"]).unwrap_or_default();
        for Change { range, text } in changes {
            match range {
                Some(range) => document.edit(range, &text, encoding),
                None => document.replace(&text),
            }
        }
    }
}
