//! A program's two output streams, in bounded memory.

use crate::Mishap;

pub const MAX_LINE_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 4096;
/// How much of a line that is no label is shown.
const SHOWN_BYTES: usize = 80;

/// Standard output that has been read, and not yet taken.
#[derive(Default)]
pub struct Lines {
    bytes: Vec<u8>,
    start: usize,
    /// No line ends between the start and this.
    searched: usize,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8]) {
        if self.start >= self.bytes.len() - self.start {
            self.bytes.drain(..self.start);
            (self.start, self.searched) = (0, self.searched - self.start);
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// The rest then waits in the pipe.
    pub fn is_full(&self) -> bool {
        self.bytes.len() - self.start > MAX_LINE_BYTES
    }

    /// The next line that is not blank, without the blanks around it.
    pub fn take(&mut self) -> Result<Option<String>, Mishap> {
        while let Some(length) = memchr::memchr(b'\n', &self.bytes[self.searched..]) {
            let line = &self.bytes[self.start..self.searched + length];
            self.searched += length + 1;
            self.start = self.searched;
            let Ok(text) = str::from_utf8(line) else {
                let shown = &line[..line.len().min(SHOWN_BYTES)];
                return Err(Mishap::NotText(shown.escape_ascii().to_string()));
            };
            match text.trim_start_matches('\u{feff}').trim() {
                _ if text.len() > MAX_LINE_BYTES => return Err(Mishap::LongLine(MAX_LINE_BYTES)),
                "" => {}
                text => return Ok(Some(text.into())),
            }
        }
        self.searched = self.bytes.len();
        if self.is_full() { Err(Mishap::LongLine(MAX_LINE_BYTES)) } else { Ok(None) }
    }

    /// The start of what follows the last line end, once all lines have been taken.
    pub fn unended(&self) -> Option<String> {
        let rest = self.bytes[self.start..].trim_ascii();
        let is_unended = !rest.is_empty() && self.searched == self.bytes.len();
        is_unended.then(|| String::from_utf8_lossy(&rest[..rest.len().min(SHOWN_BYTES)]).into())
    }
}

/// The end of standard error.
#[derive(Default)]
pub struct Tail {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        let excess = self.bytes.len().saturating_sub(TAIL_BYTES);
        self.is_cut |= excess > 0;
        self.bytes.drain(..excess);
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.bytes);
        let text = text.trim_end();
        match self.is_cut {
            true => format!("...\n{}", text.split_once('\n').map_or(text, |(_, whole)| whole)),
            false => text.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use karri_testkit::random::Dice;

    use super::*;

    #[test]
    fn lines_are_the_same_however_their_bytes_arrive() {
        for seed in 0..300 {
            let dice = &mut Dice::new(seed);
            let pieces: [&[u8]; 7] = [b"a", b"\n", b"\r\n", b" ", "é".as_bytes(), b"\xff", b"B !1"];
            let bytes = (0..40).flat_map(|_| dice.pick(&pieces).to_vec()).chain(*b"\n");
            let bytes: Vec<_> = bytes.collect();
            let expected = bytes.split(|&byte| byte == b'\n').map(str::from_utf8);
            let expected = expected.map(|line| line.ok().map(|line| line.trim().to_owned()));
            let expected: Vec<_> = expected.filter(|line| line.as_deref() != Some("")).collect();
            let (mut lines, mut found) = (Lines::default(), Vec::new());
            for chunk in bytes.chunks(dice.between(1, 9)) {
                lines.push(chunk);
                found.extend(std::iter::from_fn(|| lines.take().transpose()).map(Result::ok));
            }
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
