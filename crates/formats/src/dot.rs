//! Graphviz files: a node per state, the initial one with a double circle, and an edge per transition.

use std::io::{self, Write};

use karri_lts::Rows;

use crate::spellings::{Name, Spellings};
use crate::text::{Counts, Dialect, each_row};

/// Some versions of Graphviz take no string of more than 16 kB, but join strings with `+`.
const MAX_STRING: usize = 8000;

#[derive(Default)]
pub struct Writing;

impl Dialect for Writing {
    const FOOTER: &str = "}\n";

    fn header(counts: Counts) -> String {
        format!("digraph {{\n  node [shape = circle];\n  {} [peripheries = 2];", counts.initial)
    }

    fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.extend(b" [label = \"");
        let mut string_start = bytes.len();
        for character in name.text.chars() {
            if bytes.len() - string_start > MAX_STRING {
                bytes.extend(b"\" + \"");
                string_start = bytes.len();
            }
            match character {
                '\0' => return Err(name.refuse("has a null byte, which `.dot` cannot hold")),
                '"' | '\\' => write!(bytes, "\\{character}")?,
                // Graphviz reads HTML's entities even in a plain string.
                '&' => bytes.extend(b"&amp;"),
                _ => write!(bytes, "{character}")?,
            }
        }
        bytes.write_all(b"\"];\n")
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
