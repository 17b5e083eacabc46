//! The text of an `.fc2` file. Labels stand on their edges, as a table would have to come first.

use std::io::{self, Write};

use karri_lts::Rows;

use crate::spellings::{Name, Spellings};
use crate::text::{Counts, Dialect, each_row};

#[derive(Default)]
pub struct Writing;

impl Dialect for Writing {
    fn header(Counts { initial, states, .. }: Counts) -> String {
        let net = format!("net 0\nlogic \"initial\">{initial}\nhook \"automaton\"");
        format!("nets 1\nhook \"main\">0\n{net}\nvertice {states}")
    }

    fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()> {
        if name.is_internal {
            return bytes.write_all(b" behav tau -> ");
        }
        write!(bytes, " behav \"{}\" -> ", name.text.replace('\\', r"\\").replace('"', "\\\""))
    }

    fn format(
        &mut self,
        rows: Rows,
        spellings: &mut Spellings,
        text: &mut Vec<u8>,
    ) -> io::Result<usize> {
        text.clear();
        for (source, row) in each_row(rows) {
            match row.len() {
                0 => writeln!(text, "vertex {source}")?,
                count => writeln!(text, "vertex {source} edges {count}")?,
            }
            for (edge, index) in row.enumerate() {
                write!(text, "edge {edge}")?;
                text.extend_from_slice(spellings.get(rows.labels[index])?);
                writeln!(text, "{}", rows.targets[index])?;
            }
        }
        Ok(text.len())
    }
}
