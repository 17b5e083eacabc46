//! The session: messages in order, and diagnostics when none waits.
//!
//! An edit only changes its text. Analysis happens when an answer needs it or the inbox is empty,
//! so a burst of edits costs one analysis, and no answer is from an older text.

mod notifications;
mod publishing;
mod requests;

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use karri::Loader;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, json};

use self::publishing::Publisher;
use crate::handshake::Client;
use crate::workspace::Workspace;

/// The server of one editor.
pub struct Server<'a> {
    workspace: Workspace<'a>,
    phase: Phase,
    inbox: VecDeque<Message>,
    cancelled: HashSet<RequestId>,
    outbox: Vec<String>,
    publisher: Publisher,
    /// How many requests it has made.
    asked: u32,
}

#[derive(Clone, Copy)]
enum Phase {
    Starting,
    Serving(Client),
    ShutDown,
    Exited(i32),
}

type Refusal = (ErrorCode, String);

impl<'a> Server<'a> {
    /// The loader gives the files under the open buffers, and the include folders. A built-in library
    /// is written into the folder `libraries` when the editor needs to show it.
    pub fn new(loader: Loader<'a>, libraries: PathBuf) -> Self {
        let (inbox, cancelled, outbox, publisher, asked) = Default::default();
        let (workspace, phase) = (Workspace::new(loader, libraries), Phase::Starting);
        Server { workspace, phase, inbox, cancelled, outbox, publisher, asked }
    }

    /// Queues a message, without its header. Give all that have come before the next [`Self::step`].
    pub fn receive(&mut self, message: &str) {
        match serde_json::from_str(message) {
            Ok(Message::Notification(it)) if it.method == "$/cancelRequest" => {
                self.cancelled.extend(serde_json::from_value(it.params["id"].clone()).ok());
            }
            Ok(Message::Response(_)) => {}
            Ok(message) => self.inbox.push_back(message),
            Err(error) => match serde_json::from_str::<Value>(message) {
                // An answer to a request of ours, of which none matters.
                Ok(value) if value["method"].is_null() && !value["id"].is_null() => {}
                Ok(value) => {
                    self.refuse(&value["id"], (ErrorCode::InvalidRequest, error.to_string()))
                }
                Err(error) => self.refuse(&Value::Null, (ErrorCode::ParseError, error.to_string())),
            },
        }
    }

    /// Does one piece of work, and gives the messages to send. `None` means that all is done.
    pub fn step(&mut self) -> Option<Vec<String>> {
        match (self.inbox.pop_front(), self.phase) {
            (_, Phase::Exited(_)) => return None,
            (Some(Message::Request(request)), _) => self.respond(request),
            (Some(Message::Notification(notification)), _) => self.hear(notification),
            (_, Phase::Serving(client)) if self.publisher.is_due() => {
                self.guarded(|server| server.publish_step(client));
            }
            _ if self.outbox.is_empty() => {
                self.cancelled.clear();
                return None;
            }
            _ => {}
        }
        Some(std::mem::take(&mut self.outbox))
    }

    /// After `exit`: 0 if `shutdown` came before it, or else 1.
    pub fn exit_status(&self) -> Option<i32> {
        if let Phase::Exited(status) = self.phase { Some(status) } else { None }
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        self.workspace.distrust_analyses();
        let answer = if self.cancelled.remove(&id) {
            Err((ErrorCode::RequestCanceled, "the request was cancelled".into()))
        } else {
            let failure = || Err((ErrorCode::InternalError, format!("karri failed on `{method}`")));
            self.guarded(|server| server.answer(&method, params)).unwrap_or_else(failure)
        };
        let id = json!(id);
        match answer {
            // A long result would be slow as a tree of values.
            Ok(result) => {
                self.outbox.push(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#))
            }
            Err(refusal) => self.refuse(&id, refusal),
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) {
        match self.phase {
            Phase::ShutDown if method == "exit" => self.phase = Phase::Exited(0),
            _ if method == "exit" => self.phase = Phase::Exited(1),
            Phase::Serving(client) => {
                if let Some(Err(error)) = self.guarded(|it| it.apply(client, &method, params)) {
                    let message = format!("karri cannot read `{method}`: {error}");
                    self.notify("window/logMessage", json!({"type": 1, "message": message}));
                }
            }
            _ => {}
        }
    }

    /// A panic is a fault in karri, but no reason to leave the editor without a server.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).ok()
    }

    fn refuse(&mut self, id: &Value, (code, message): Refusal) {
        let error = json!({"code": code as i32, "message": message});
        self.outbox.push(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.outbox.push(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn ask(&mut self, method: &str, params: Option<Value>) {
        self.asked += 1;
        let mut request = json!({"jsonrpc": "2.0", "id": self.asked, "method": method});
        if let Some(params) = params {
            request["params"] = params;
        }
        self.outbox.push(request.to_string());
    }
}
