//! The language server: a view of the library's analysis, in the Language Server Protocol.
//!
//! A [`Server`] takes and gives JSON texts, so any transport can carry it. [`Server::serve`] is the
//! one for a pair of streams.
//!
//! ```
//! use serde_json::json;
//!
//! let mut server = karri_lsp::Server::new(karri::Loader::default(), "libraries".into());
//! let text = "specification S : noexit behaviour a; stop endspec";
//! let file = json!({"uri": "untitled:1", "languageId": "lotos", "version": 1, "text": text});
//! for message in [
//!     json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
//!     json!({"method": "textDocument/didOpen", "params": {"textDocument": file}}),
//! ] {
//!     server.receive(&message.to_string());
//! }
//! let replies = Vec::from_iter(std::iter::from_fn(|| server.step()).flatten());
//! assert!(replies[1].contains("publishDiagnostics") && replies[1].contains("gate `a`"));
//! ```

mod colours;
mod completion;
mod diagnostics;
mod document;
mod formatting;
mod handshake;
mod importers;
mod kinds;
mod language;
mod navigation;
mod outline;
mod overlay;
mod positions;
mod rename;
mod server;
mod streams;
mod unit;
mod workspace;

pub use server::Server;
