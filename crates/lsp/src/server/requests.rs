//! From a request to the workspace's answer, in JSON.

use gen_lsp_types::{SemanticTokensRangeParams, Uri, WorkspaceSymbolParams};
use lsp_server::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Phase, Refusal, Server};
use crate::handshake::{self, Client};
use crate::workspace::Workspace;

impl Server<'_> {
    pub(super) fn answer(&mut self, method: &str, params: Value) -> Result<String, Refusal> {
        let out_of_turn = |code, reason: &str| Err((code, reason.into()));
        match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                let (client, offer) = handshake::initialize(&mut self.workspace, &params);
                self.phase = Phase::Serving(client);
                write(offer)
            }
            (Phase::Starting, _) => {
                out_of_turn(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::Serving(_), "initialize") => {
                out_of_turn(ErrorCode::InvalidRequest, "it is initialized")
            }
            (Phase::Serving(_), "shutdown") => {
                self.phase = Phase::ShutDown;
                write(())
            }
            (Phase::Serving(client), _) => {
                let analyses = self.workspace.analyses;
                let answer = answer(&mut self.workspace, client, method, params);
                // A file may have changed on disk, with no word from the editor.
                if self.workspace.analyses != analyses {
                    self.publisher.schedule(&self.workspace);
                }
                answer
            }
            _ => out_of_turn(ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`"),
        }
    }
}

fn answer(
    workspace: &mut Workspace,
    client: Client,
    method: &str,
    params: Value,
) -> Result<String, Refusal> {
    let failed = |reason| (ErrorCode::RequestFailed, reason);
    match method {
        "textDocument/definition" => write(workspace.definition(&read(params)?)),
        "textDocument/references" => write(workspace.references(&read(params)?)),
        "textDocument/documentHighlight" => write(workspace.highlights(&read(params)?)),
        "textDocument/hover" => write(workspace.hover(&read(params)?, client.has_markdown)),
        "textDocument/completion" => write(workspace.complete(&read(params)?)),
        "textDocument/prepareRename" => {
            write(workspace.prepare_rename(&read(params)?).map_err(failed)?)
        }
        "textDocument/rename" => write(workspace.rename(&read(params)?).map_err(failed)?),
        "textDocument/documentSymbol" if client.has_trees => {
            write(workspace.outline(&uri(params)?))
        }
        "textDocument/documentSymbol" => write(workspace.flat_outline(&uri(params)?)),
        "textDocument/formatting" => write(workspace.format(&uri(params)?)),
        "textDocument/semanticTokens/full" => write(workspace.colours(&uri(params)?, None)),
        "textDocument/semanticTokens/range" => {
            let SemanticTokensRangeParams { text_document, range, .. } = read(params)?;
            write(workspace.colours(&text_document.uri, Some(range)))
        }
        "workspace/symbol" => {
            write(workspace.symbols(&read::<WorkspaceSymbolParams>(params)?.query))
        }
        _ => Err((ErrorCode::MethodNotFound, format!("karri has no `{method}`"))),
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn uri(mut params: Value) -> Result<Uri, Refusal> {
    read(params.pointer_mut("/textDocument/uri").map(Value::take).unwrap_or_default())
}

fn write(result: impl Serialize) -> Result<String, Refusal> {
    serde_json::to_string(&result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
