//! The protocol's framing on a pair of byte streams.
//!
//! `lsp_server`'s own transport stops at the first message that it cannot read. This one goes on
//! at the next header.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc;
use std::thread;

use crate::Server;

const LENGTH: &str = "content-length:";

impl Server<'_> {
    /// Serves until `exit` or the end of the input, and returns the status to exit with.
    pub fn serve(
        mut self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
    ) -> io::Result<i32> {
        let (sender, messages) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut input = BufReader::new(input);
            while read_message(&mut input).is_some_and(|message| sender.send(message).is_ok()) {}
        })?;
        loop {
            messages.try_iter().for_each(|message| self.receive(&message));
            if let Some(status) = self.exit_status() {
                return Ok(status);
            } else if let Some(replies) = self.step() {
                for reply in replies {
                    let frame = format!("Content-Length: {}\r\n\r\n{reply}", reply.len());
                    output.write_all(frame.as_bytes())?;
                }
                output.flush()?;
            } else {
                self.receive(&messages.recv().unwrap_or_else(|_| r#"{"method":"exit"}"#.into()));
            }
        }
    }
}

fn read_message(input: &mut impl BufRead) -> Option<String> {
    let (mut length, mut bytes) = (None, Vec::new());
    let length = loop {
        bytes.clear();
        input.read_until(b'\n', &mut bytes).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        // What is left of a broken message may stand before the header.
        match (line.rsplit_once(LENGTH), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    bytes.clear();
    input.take(length).read_to_end(&mut bytes).ok().filter(|&count| count as u64 == length)?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
