//! Graphviz files: a node per state, the initial one with a double circle, and an edge per transition.

use std::io::{self, Write};

use karri_lts::Rows;

use crate::spellings::{Name, Spellings};
use crate::text::{Counts, Dialect, each_row};

/// Some versions of Graphviz take no string of more than 16 kB, but join strings with `+`.
const MAX_STRING: usize = 8000;

/// The text in quotes, so that Graphviz shows it as it is. It must have no null byte.
pub fn dot_string(text: &str) -> String {
    let (mut quoted, mut string_start) = (String::from('"'), 1);
    for character in text.chars() {
        if quoted.len() - string_start > MAX_STRING {
            quoted += "\" + \"";
            string_start = quoted.len();
        }
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            // Graphviz reads HTML's entities even in a plain string.
            '&' => quoted += "&amp;",
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

#[derive(Default)]
pub struct Writing;

impl Dialect for Writing {
    const FOOTER: &str = "}\n";

    fn header(counts: Counts) -> String {
        format!("digraph {{\n  node [shape = circle];\n  {} [peripheries = 2];", counts.initial)
    }

    fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()> {
        if name.text.contains('\0') {
            return Err(name.refuse("has a null byte, which `.dot` cannot hold"));
        }
        writeln!(bytes, " [label = {}];", dot_string(name.text))
    }

    fn format(
        &mut self,
        rows: Rows,
        spellings: &mut Spellings,
        text: &mut Vec<u8>,
    ) -> io::Result<usize> {
        text.clear();
        for (source, row) in each_row(rows) {
            if row.is_empty() {
                writeln!(text, "  {source};")?;
            }
            for index in row {
                write!(text, "  {source} -> {}", rows.targets[index])?;
                text.extend_from_slice(spellings.get(rows.labels[index])?);
            }
        }
        Ok(text.len())
    }
}
