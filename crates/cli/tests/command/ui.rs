//! The workbench's server, spoken to as its page would.

mod channels;
mod confinement;
mod files;
mod gate;
#[cfg(target_os = "linux")]
mod processes;
mod runs;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::Folder;

const PATIENCE: Duration = Duration::from_secs(120);

/// A server of the subfolder `in`, so that a test has an outside of its own.
struct Workbench {
    folder: Folder,
    server: Child,
    host: String,
    token: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

struct Socket(WebSocket<TcpStream>);

impl Workbench {
    fn of(files: &[(&str, &str)]) -> Self {
        Self::serving(Folder::of(files))
    }

    fn serving(folder: Folder) -> Self {
        let command = folder.command("ui in --no-open");
        Self::start(folder, command)
    }

    fn start(folder: Folder, mut command: Command) -> Self {
        for name in ["in", "tmp"] {
            std::fs::create_dir_all(folder.path(name)).unwrap();
        }
        command.env("TMPDIR", folder.path("tmp")).env_remove("KARRI_PAGE");
        let mut server = command.arg("--quiet").stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = line.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Workbench { folder, server, host: host.into(), token: token.into() }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    /// In HTTP 1.0, where a body ends with its connection.
    fn request(&self, start: &str, headers: &[&str], body: &str) -> Reply {
        let (mut stream, mut bytes) = (self.connect(), Vec::new());
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let request =
            format!("{start} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        // A refusal may come before all is sent.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut bytes);
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap();
        let head = String::from_utf8(bytes[..end].into()).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].into() }
    }

    fn visit(&self, path: &str) -> Reply {
        self.request(&format!("GET {path}"), &[&format!("Host: {}", self.host)], "")
    }

    fn get(&self, resource: &str) -> Reply {
        self.visit(&format!("/{}/api/{resource}", self.token))
    }

    fn post(&self, resource: &str, body: Value) -> Reply {
        let headers = [&format!("Host: {}", self.host), "Content-Type: application/json"];
        self.request(&format!("POST /{}/api/{resource}", self.token), &headers, &body.to_string())
    }

    fn socket(&self, resource: &str) -> Socket {
        let address = format!("ws://{}/{}/api/{resource}", self.host, self.token);
        Socket(tungstenite::client(address, self.connect()).unwrap().0)
    }

    fn channel(&self, arguments: &str) -> Socket {
        let mut socket = self.socket("channel");
        socket.send(json!({ "args": words(arguments) }));
        socket
    }

    /// Gives its number.
    fn begin(&self, arguments: &str) -> Value {
        self.post("runs", json!({ "args": words(arguments) })).json()["id"].take()
    }

    /// All the news of a run, as a page that opens now is told them.
    fn story(&self, id: &Value) -> Vec<Value> {
        let (mut socket, mut story) = (self.socket("news"), Vec::<Value>::new());
        while story.last().is_none_or(|last| last["news"] != "result") {
            story.push(socket.until(|news| news["id"] == *id));
        }
        story
    }

    fn result(&self, id: &Value) -> Value {
        self.story(id).pop().unwrap()["result"].take()
    }

    fn run(&self, arguments: &str) -> Value {
        self.result(&self.begin(arguments))
    }

    /// Begins `s.svl`, with the agreement that it asks for.
    fn begin_script(&self) -> Value {
        let agreement = self.run("run s.svl")["shell"]["agreement"].take();
        let request = json!({ "args": ["run", "s.svl"], "agreement": agreement });
        self.post("runs", request).json()["id"].take()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.server), signal).unwrap();
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        if let Ok(None) = self.server.try_wait() {
            self.signal(Signal::TERM);
            let _ = self.server.wait();
        }
    }
}

impl Reply {
    fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Of a refusal.
    #[track_caller]
    fn cause(&self) -> Value {
        assert!(self.status >= 400, "{}", self.text());
        serde_json::from_slice::<Value>(&self.body).unwrap()["cause"].take()
    }
}

impl Socket {
    fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).unwrap();
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut next = || match self.0.read().unwrap() {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            other => panic!("the channel has ended: {:?}", other.to_text()),
        };
        std::iter::repeat_with(&mut next).find(is_wanted).unwrap()
    }

    /// Of a channel's end.
    fn cause(&mut self) -> String {
        let last = std::iter::repeat_with(|| self.0.read().unwrap()).find(Message::is_binary);
        last.unwrap().to_text().unwrap().into()
    }
}

/// Blanks separate them; `~` stands for a blank within one.
fn words(arguments: &str) -> Vec<String> {
    arguments.split_whitespace().map(|word| word.replace('~', " ")).collect()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no text: {value}"))
}

fn report_of(result: &Value) -> Value {
    serde_json::from_str(text_of(&result["report"])).unwrap()
}

/// A server with `m.lotos`, which never ends.
fn endless() -> Workbench {
    let folder = Folder::with(crate::ENDLESS);
    folder.write("in/m.lotos", folder.read("m.lotos"));
    Workbench::serving(folder)
}

fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
