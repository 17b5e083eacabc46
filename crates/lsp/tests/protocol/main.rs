//! The server, driven by a small editor that counts positions in the plainest way.

mod completion;
mod diagnostics;
mod navigation;
mod session;
mod text;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use karri::Loader;
use karri_lsp::Server;
use serde_json::{Value, json};
use url::Url;

const DATA: &str = "module data is
-- What a lamp shows.
type Colour is red, green with == end type
function next (c: Colour): Colour is
   if c == red then return green else return red end if
end function
channel Light is (Colour) end channel
end module
";

const LAMP: &str = "module lamp (data) is
process MAIN [SHOW: Light] is
   var now: Colour in
      now := red;
      loop SHOW (now); now := next (now) end loop
   end var
end process
end module
";

const SPEC: &str = "specification Spec [put, get] : noexit
library NATURAL, COLOURS, CELL endlib
behaviour Cell [put, get] (red)
endspec
";

const COLOURS: &str = "type Colours is sorts Colour
opns red (*! constructor *), green (*! constructor *) : -> Colour
endtype
";

/// It uses `Colour` and `Nat`, which only its importer brings.
const CELL: &str = "process Cell [put, get] (c : Colour) : noexit :=
  put ?d : Colour; get !c !Succ (0); Cell [put, get] (d)
endproc
";

const PROJECT: [(&str, &str); 5] = [
    ("data.lnt", DATA),
    ("lamp.lnt", LAMP),
    ("spec.lotos", SPEC),
    ("COLOURS.lib", COLOURS),
    ("CELL.lib", CELL),
];

struct Editor {
    server: Server<'static>,
    folder: tempfile::TempDir,
    offered: Value,
    buffers: BTreeMap<String, String>,
    /// The last ones of each URI.
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// All that the server has sent.
    heard: Vec<Value>,
    version: u32,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Self {
        let document = json!({
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "hover": {"contentFormat": ["markdown"]},
        });
        Self::with(files, json!({"textDocument": document}))
    }

    fn with(files: &[(&str, &str)], capabilities: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("é 100% ").tempdir().unwrap();
        let server = Server::new(Loader::default(), folder.path().join(".built-in"));
        let (offered, buffers, diagnostics, heard, version) = Default::default();
        let mut editor = Editor { server, folder, offered, buffers, diagnostics, heard, version };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        let request = json!({"capabilities": capabilities, "rootUri": editor.uri("")});
        editor.offered = editor.request("initialize", request)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// A name with a colon is a URI already.
    fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.into()
        } else {
            Url::from_file_path(self.path(name)).unwrap().into()
        }
    }

    fn name(&self, uri: &Value) -> String {
        uri.as_str().unwrap().replace(&(self.uri("") + "/"), "")
    }

    fn text(&self, name: &str) -> String {
        let on_disk = || fs::read_to_string(self.path(name)).unwrap();
        self.buffers.get(name).cloned().unwrap_or_else(on_disk)
    }

    fn send(&mut self, message: Value) {
        self.server.receive(&message.to_string());
    }

    /// Lets the server do all its work, and returns what it sent.
    fn settle(&mut self) -> Vec<Value> {
        let texts = std::iter::from_fn(|| self.server.step()).flatten();
        let messages = Vec::from_iter(texts.map(|it| serde_json::from_str::<Value>(&it).unwrap()));
        for params in messages.iter().map(|it| &it["params"]) {
            if let Some(list) = params["diagnostics"].as_array() {
                self.diagnostics.insert(params["uri"].as_str().unwrap().into(), list.clone());
            }
        }
        self.heard.extend(messages.clone());
        messages
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    fn response(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": "r", "method": method, "params": params}));
        self.settle().into_iter().find(|it| it["id"] == "r").unwrap()
    }

    #[track_caller]
    fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.response(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method}: {response}")).clone()
    }

    fn open(&mut self, name: &str) {
        self.open_text(name, "plaintext", &self.text(name));
    }

    fn open_text(&mut self, name: &str, language: &str, text: &str) {
        self.buffers.insert(name.into(), text.into());
        let item =
            json!({"uri": self.uri(name), "languageId": language, "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.about(name));
    }

    fn about(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    fn width(&self, text: &str) -> usize {
        match self.offered["positionEncoding"].as_str().unwrap() {
            "utf-8" => text.len(),
            "utf-16" => text.encode_utf16().count(),
            _ => text.chars().count(),
        }
    }

    fn position(&self, before: &str) -> Value {
        let line = before.rsplit('\n').next().unwrap();
        json!({"line": before.matches('\n').count(), "character": self.width(line)})
    }

    #[track_caller]
    fn offset(&self, text: &str, position: &Value) -> usize {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        let start = lines.map(str::len).sum();
        let mut ends = (start..=text.len()).filter(|&end| text.is_char_boundary(end));
        let end = ends.find(|&end| position["character"] == self.width(&text[start..end])).unwrap();
        assert_eq!(self.position(&text[..end]), *position);
        end
    }

    fn bytes(&self, text: &str, range: &Value) -> std::ops::Range<usize> {
        self.offset(text, &range["start"])..self.offset(text, &range["end"])
    }

    fn splice(&mut self, name: &str, bytes: std::ops::Range<usize>, new: &str) {
        let mut text = self.text(name);
        let [start, end] = [bytes.start, bytes.end].map(|it| self.position(&text[..it]));
        text.replace_range(bytes, new);
        self.buffers.insert(name.into(), text);
        self.version += 1;
        self.notify(
            "textDocument/didChange",
            json!({
                "textDocument": {"uri": self.uri(name), "version": self.version},
                "contentChanges": [{"range": {"start": start, "end": end}, "text": new}],
            }),
        );
    }

    #[track_caller]
    fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.splice(name, start..start + old.len(), new);
    }

    /// The place of `^` in a part of the text.
    #[track_caller]
    fn at(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        let offset = text.find(&marked.replace('^', "")).unwrap() + marked.find('^').unwrap();
        self.at_offset(name, offset)
    }

    fn at_offset(&self, name: &str, offset: usize) -> Value {
        json!({
            "textDocument": {"uri": self.uri(name)},
            "position": self.position(&self.text(name)[..offset]),
            "context": {"includeDeclaration": true},
        })
    }

    #[track_caller]
    fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.at(name, marked))
    }

    /// As `file:line text`, with lines from 1.
    fn place(&self, name: &str, range: &Value) -> String {
        let (text, line) = (self.text(name), range["start"]["line"].as_u64().unwrap() + 1);
        format!("{name}:{line} {}", &text[self.bytes(&text, range)])
    }

    fn places(&self, locations: &Value) -> Vec<String> {
        let all = locations.as_array().unwrap().iter();
        all.map(|it| self.place(&self.name(&it["uri"]), &it["range"])).collect()
    }

    /// The places of all errors that are shown.
    fn errors(&mut self) -> Vec<String> {
        self.settle();
        let all =
            self.diagnostics.iter().flat_map(|(uri, all)| all.iter().map(move |it| (uri, it)));
        let errors = all.filter(|(_, it)| it["severity"] == 1);
        let places = errors.map(|(uri, it)| self.place(&self.name(&json!(uri)), &it["range"]));
        let mut places = Vec::from_iter(places);
        places.sort();
        places
    }

    fn edited(&self, name: &str, edits: &Value) -> String {
        let (old, mut new) = (self.text(name), self.text(name));
        for edit in edits.as_array().unwrap().iter().rev() {
            new.replace_range(self.bytes(&old, &edit["range"]), edit["newText"].as_str().unwrap());
        }
        new
    }
}

const NONE: [&str; 0] = [];
