//! A client of `browse`, which keeps the scene as the page does.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::Folder;

pub type Step = (usize, String, usize);

pub struct View {
    child: Child,
    replies: BufReader<ChildStdout>,
    pub scene: Value,
    pub status: Value,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn number(name: &Value) -> usize {
    name.as_str().unwrap().parse().unwrap()
}

/// The same, but for the rounding of numbers.
pub fn is_near(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b))
        }
        (Value::Object(a), _) => a.iter().all(|(key, a)| is_near(a, &b[key])),
        _ => a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() < 0.25),
    }
}

impl View {
    pub fn open(folder: &Folder, subject: &str) -> View {
        View::open_with(folder, subject, json!({ "do": "open" })).0
    }

    /// With the first reply.
    pub fn open_with(folder: &Folder, subject: &str, request: Value) -> (View, Value) {
        let mut command = folder.command(&format!("browse {subject}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut view = View { child, replies, scene: Value::Null, status: Value::Null };
        let reply = view.try_to(request);
        (view, reply)
    }

    pub fn try_to(&mut self, request: Value) -> Value {
        // A broken model is answered, and ends the child, before any request is read.
        let _ = self.child.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes());
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        for (part, kept) in [("scene", &mut self.scene), ("status", &mut self.status)] {
            if let Some(new) = reply.get(part) {
                *kept = new.clone();
            }
        }
        for part in ["states", "edges"] {
            for change in list(&reply["patch"][part]) {
                self.scene[part][index(&change[0])] = change[1].clone();
            }
        }
        reply
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        let reply = self.try_to(request);
        assert_eq!(reply["errors"], Value::Null);
        reply
    }

    #[track_caller]
    pub fn at(&mut self, action: &str, state: usize) -> Value {
        self.ask(json!({ "do": action, "state": self.states()[&state]["id"] }))
    }

    /// By number.
    pub fn states(&self) -> BTreeMap<usize, &Value> {
        list(&self.scene["states"]).iter().map(|state| (number(&state["name"]), state)).collect()
    }

    pub fn places(&self) -> BTreeMap<usize, Value> {
        self.states().into_iter().map(|(number, state)| (number, state["at"].clone())).collect()
    }

    pub fn steps(&self) -> BTreeSet<Step> {
        let steps = list(&self.scene["edges"]).iter().flat_map(|edge| {
            let end = |end: &str| number(&self.scene["states"][index(&edge[end])]["name"]);
            let (from, to) = (end("from"), end("to"));
            let texts = list(&self.scene["labels"][index(&edge["label"])]["texts"]);
            texts.iter().map(move |text| (from, text.as_str().unwrap().to_owned(), to))
        });
        steps.collect()
    }

    /// What the page saves.
    pub fn layout(&mut self) -> String {
        self.ask(json!({ "do": "layout" }))["status"]["layout"].as_str().unwrap().to_owned()
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.child.wait();
    }
}
