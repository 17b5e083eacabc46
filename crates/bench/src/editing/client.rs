//! An editor with one open file.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use url::Url;

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    version: u32,
}

impl Client {
    pub fn open(karri: &Path, path: &Path, text: &str) -> Result<Self> {
        let mut server =
            Command::new(karri).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let uri = Url::from_file_path(path).map_err(|()| anyhow!("{path:?} has no URI"))?.into();
        let mut client = Client { server, input, output: BufReader::new(output), uri, version: 0 };
        let document = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
        client.request("initialize", json!({"capabilities": {"textDocument": document}}))?;
        let item = json!({"uri": client.uri, "languageId": "", "version": 0, "text": text});
        client.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": item}}))?;
        client.diagnostics()?;
        Ok(client)
    }

    /// At the start of a line.
    pub fn insert(&mut self, line: usize, text: &str) -> Result<()> {
        self.edit(line, 0, text)
    }

    pub fn remove(&mut self, line: usize, columns: usize) -> Result<()> {
        self.edit(line, columns, "")
    }

    /// The result, and when its last byte came.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Result<(Value, Instant)> {
        params["textDocument"] = json!({"uri": self.uri});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Those of the latest text.
    pub fn diagnostics(&mut self) -> Result<(Value, Instant)> {
        let version = self.version;
        let (mut report, time) = self.wait_for(|it| it["params"]["version"] == version)?;
        Ok((report["params"]["diagnostics"].take(), time))
    }

    pub fn close(mut self) -> Result<()> {
        self.request("shutdown", json!({}))?;
        self.send(json!({"method": "exit"}))?;
        ensure!(self.server.wait()?.success(), "the server failed");
        Ok(())
    }

    fn edit(&mut self, line: usize, columns: usize, text: &str) -> Result<()> {
        self.version += 1;
        let [start, end] = [0, columns].map(|column| json!({"line": line, "character": column}));
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        });
        self.send(json!({"method": "textDocument/didChange", "params": params}))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<(Value, Instant)> {
        self.send(json!({"id": 1, "method": method, "params": params}))?;
        let (mut response, time) = self.wait_for(|it| it["id"] == 1)?;
        ensure!(response["error"].is_null(), "`{method}` failed: {}", response["error"]);
        Ok((response["result"].take(), time))
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = json!("2.0");
        let text = message.to_string();
        Ok(write!(self.input, "Content-Length: {}\r\n\r\n{text}", text.len())?)
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<(Value, Instant)> {
        loop {
            let header = self.output.by_ref().lines().next().context("the server has ended")??;
            let length: usize = header.trim_start_matches("Content-Length: ").parse()?;
            let mut body = vec![0; "\r\n".len() + length];
            self.output.read_exact(&mut body)?;
            let (time, message) = (Instant::now(), serde_json::from_slice(&body)?);
            if is_wanted(&message) {
                return Ok((message, time));
            }
        }
    }
}
