//! Files in memory, and graphs as plain data.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use karri_formats::{Format, ReadOptions, read_graph, write_graph};
use karri_lts::{Budget, Columns, Graph, Halt, Label, Labels, Model};
use karri_source::{Content, Files, Sources};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Every path names these bytes.
pub struct Memory<'a>(pub &'a [u8]);

impl Files for Memory<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

/// Every path names a pipe that gives these bytes.
#[cfg(unix)]
pub struct Pipe<'a>(pub &'a [u8]);

#[cfg(unix)]
impl Files for Pipe<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn open(&self, _: &Path) -> io::Result<Content> {
        let ((reader, mut writer), bytes) = (io::pipe()?, self.0.to_vec());
        std::thread::spawn(move || io::Write::write_all(&mut writer, &bytes));
        Content::of_file(std::os::fd::OwnedFd::from(reader).into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

pub fn threads(threads: usize) -> Budget {
    Budget { threads, ..Budget::default() }
}

/// A mistake is `line:column: message (help)`, without the place if it has none.
pub fn read_with(
    name: &str,
    files: &dyn Files,
    options: &ReadOptions,
    budget: &Budget,
) -> Result<Graph, String> {
    let format = Format::of_extension(name.rsplit('.').next().unwrap()).unwrap();
    let mut sources = Sources::default();
    let read = read_graph(Path::new(name), format, options, files, &mut sources, budget);
    read.map(|(graph, _)| graph).map_err(|halt| {
        let Halt::Fault(error) = halt else { return format!("{halt:?}") };
        assert!(error.render(&sources, false).contains(name));
        let place = error.span().map(|span| sources.locate(span));
        let place = place.map_or(String::new(), |at| format!("{}:{}: ", at.line, at.column));
        format!("{place}{} ({})", error.message, error.help.unwrap())
    })
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Graph, String> {
    read_with(name, &Memory(bytes.as_ref()), &ReadOptions::default(), &threads(1))
}

pub fn warning(format: Format, text: &str) -> Option<String> {
    let (files, options, mut sources) =
        (Memory(text.as_bytes()), ReadOptions::default(), Sources::default());
    let read = read_graph(Path::new("x"), format, &options, &files, &mut sources, &threads(1));
    read.unwrap().1.filter(|warning| !warning.is_error()).map(|warning| warning.message)
}

pub fn write(graph: &Graph, format: Format, budget: &Budget) -> Result<Vec<u8>, String> {
    let mut file = Cursor::new(Vec::new());
    write_graph(graph, format, None, &mut file, budget).map_err(|error| error.to_string())?;
    Ok(file.into_inner())
}

pub fn written(graph: &Graph, format: Format) -> Result<String, String> {
    write(graph, format, &threads(1)).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[track_caller]
pub fn check_refused(name: &str, bytes: impl AsRef<[u8]>, start: &str) {
    let error = read(name, bytes).unwrap_err();
    assert!(error.starts_with(start), "{error}");
}

/// The internal action has the text `τ`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plain {
    pub initial: u32,
    pub states: usize,
    pub transitions: Vec<(u32, String, u32)>,
}

impl Plain {
    pub fn new(initial: u32, states: usize, transitions: &[(u32, &str, u32)]) -> Self {
        let transitions = transitions.iter().map(|&(from, text, to)| (from, text.into(), to));
        Plain { initial, states, transitions: transitions.collect() }
    }

    pub fn of(graph: &Graph) -> Self {
        let table = graph.labels().table();
        let text = |label| if label == Label::INTERNAL { "τ" } else { table.text(label) }.into();
        let transitions = graph.rows().iter().map(|(from, label, to)| (from, text(label), to));
        Plain {
            initial: graph.initial_state(),
            states: graph.states(),
            transitions: transitions.collect(),
        }
    }

    pub fn graph(&self) -> Graph {
        self.graph_with(Labels::default())
    }

    pub fn graph_with(&self, labels: Labels) -> Graph {
        let label = |text: &str| if text == "τ" { Label::INTERNAL } else { labels.intern(text) };
        let transitions = self.transitions.iter().map(|(from, text, to)| (*from, label(text), *to));
        let rows = Columns::from_transitions(self.states, transitions).unwrap();
        Graph::new(labels, self.initial, rows)
    }

    /// With duplicates, unreachable states and awkward labels.
    pub fn random(seed: u64, states: u32, transitions: usize) -> Self {
        const PIECES: [&str; 16] = [
            "G",
            " ",
            "!",
            "\"",
            ",",
            "(",
            ")",
            "\\",
            "7",
            "é",
            "\t",
            "\r",
            "%",
            "->",
            "\u{1}",
            "a long piece of text",
        ];
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut texts = vec!["τ".to_string()];
        for _ in 0..random.random_range(1..=transitions / 4 + 1) {
            let len = random.random_range(0..6);
            texts.push((0..len).map(|_| PIECES[random.random_range(..PIECES.len())]).collect());
        }
        let mut transitions: Vec<_> = (0..transitions)
            .map(|_| {
                let common = random.random_range(1..=texts.len());
                let text = texts[random.random_range(..common)].clone();
                (random.random_range(..states), text, random.random_range(..states))
            })
            .collect();
        transitions.sort_by_key(|transition| transition.0);
        Plain { initial: random.random_range(..states), states: states as usize, transitions }
    }

    /// The text of an `.aut` file, with the lines in the order of `transitions`.
    pub fn aut(&self) -> String {
        let header =
            format!("des ({}, {}, {})\n", self.initial, self.transitions.len(), self.states);
        let lines = self.transitions.iter().map(|(from, text, to)| match &**text {
            "τ" => format!("({from}, i, {to})\n"),
            _ => format!("({from}, \"{text}\", {to})\n"),
        });
        [header].into_iter().chain(lines).collect()
    }
}
