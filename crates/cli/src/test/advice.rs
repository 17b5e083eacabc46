//! How to repeat a failure, and how to replay it in the simulator.

use std::io::{self, Write};
use std::path::Path;

use clap::ArgMatches;
use karri::testing::{Run, printable};

/// The options that shape a model or its directions, by their ids.
const SHARED: [(&str, &str); 12] = [
    ("root", "--root"),
    ("ranges", "--range"),
    ("include", "-I"),
    ("hide", "--hide"),
    ("hide_file", "--hide-file"),
    ("hide_mode", "--hide-mode"),
    ("rename", "--rename"),
    ("rename_mode", "--rename-mode"),
    ("internal", "--internal"),
    ("visible", "--visible"),
    ("io_file", "--io"),
    ("input_patterns", "--input"),
];

pub struct Advice<'a> {
    pub failure: &'a Run,
    /// None if only a test is known.
    pub model: Option<&'a Path>,
    pub evidence: Option<&'a Path>,
    pub matches: &'a ArgMatches,
}

impl Advice<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let option = match self.failure.seed {
            Some(seed) => format!("--seed {seed} --runs 1"),
            None => format!("--only {}", word(&self.failure.name)),
        };
        writeln!(out, "to repeat the first failure, add: {option}")?;
        let Some(file) = self.evidence.filter(|file| !karri::charts::is_picture(file)) else {
            return writeln!(out, "to replay it in the simulator, first add: --evidence why.seq");
        };
        let [model, file] =
            [self.model.unwrap_or("MODEL".as_ref()), file].map(|it| word(&it.to_string_lossy()));
        writeln!(out, "to replay it: karri simulate {model} --replay {file}{}", self.options())
    }

    /// In their order, which matters.
    fn options(&self) -> String {
        let mut options = Vec::new();
        for (id, name) in SHARED {
            let places = self.matches.indices_of(id).into_iter().flatten();
            let values = self.matches.get_raw(id).into_iter().flatten();
            let texts = values.map(|value| format!(" {name} {}", word(&value.to_string_lossy())));
            options.extend(places.zip(texts));
        }
        options.sort();
        options.into_iter().map(|(_, text)| text).collect()
    }
}

/// As a shell takes it.
pub fn word(text: &str) -> String {
    let text: String = text.chars().map(|it| printable(it.encode_utf8(&mut [0; 4]))).collect();
    shlex::try_quote(&text).map_or(text.clone(), Into::into)
}
