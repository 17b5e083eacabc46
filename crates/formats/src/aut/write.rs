//! The lines of an `.aut` file.
//!
//! Each label and each source is formatted once, and the pieces are copied in blocks of a fixed
//! size, which is faster than copying their exact lengths.

use std::io;

use karri_lts::Rows;

use crate::decimal;
use crate::spellings::{BLOCK, Name, Spellings, surround};
use crate::text::{Counts, Dialect, each_row};

/// The room that formatting a line takes, beyond its middle.
const LINE_BLOCK: usize = 16 + BLOCK;

#[derive(Default)]
pub struct Writing {
    /// Per source that has transitions: `(`, its number, and in the last byte their length.
    openings: Vec<[u8; 16]>,
    /// Per transition, 1 if it is the last of its source.
    is_last: Vec<u8>,
}

/// How far the formatting of some rows has come.
#[derive(Clone, Copy, Default)]
struct Progress {
    transition: usize,
    opening: usize,
    len: usize,
}

impl Dialect for Writing {
    fn header(Counts { initial, transitions, states }: Counts) -> String {
        format!("des ({initial}, {transitions}, {states})")
    }

    /// The middle of a line: what stands between the source and the target.
    fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()> {
        if name.is_internal && name.text == "i" {
            surround(", ", name, ", ", bytes)
        } else {
            surround(", \"", name, "\", ", bytes)
        }
    }

    fn format(
        &mut self,
        rows: Rows,
        middles: &mut Spellings,
        text: &mut Vec<u8>,
    ) -> io::Result<usize> {
        self.open_sources(rows);
        let mut progress = Progress::default();
        loop {
            progress = self.format_lines(rows, middles, text, progress);
            let Some(&label) = rows.labels.get(progress.transition) else {
                return Ok(progress.len);
            };
            let room = progress.len + middles.get(label)?.len() + LINE_BLOCK;
            if text.len() < room {
                text.resize(2 * room, 0);
            }
        }
    }
}

impl Writing {
    fn open_sources(&mut self, rows: Rows) {
        self.is_last.clear();
        self.is_last.resize(rows.labels.len(), 0);
        self.openings.resize(self.openings.len().max(rows.ends.len()), [b'('; 16]);
        let filled = each_row(rows).filter(|(_, row)| !row.is_empty());
        for ((source, row), opening) in filled.zip(&mut self.openings) {
            opening[15] = 1 + decimal::write(source, window(opening, 1)) as u8;
            self.is_last[row.end - 1] = 1;
        }
    }

    /// Goes on until a transition has a new label or no room.
    ///
    /// This is one flat loop, as a loop per source would mispredict each one's end.
    #[inline(never)]
    fn format_lines(
        &self,
        rows: Rows,
        middles: &Spellings,
        text: &mut [u8],
        from: Progress,
    ) -> Progress {
        let Progress { mut transition, mut opening, mut len } = from;
        let count = rows.labels.len();
        let (targets, is_last) = (&rows.targets[..count], &self.is_last[..count]);
        let openings = &self.openings[..];
        while transition < count
            && let Some((middle_len, middle)) = middles.known(rows.labels[transition])
            && let Some(line) = text.get_mut(len..len + middle_len + LINE_BLOCK)
        {
            *window(line, 0) = openings[opening];
            let mut end = usize::from(openings[opening][15] % 16);
            window::<BLOCK>(line, end).copy_from_slice(&middle[..BLOCK]);
            if middle_len > BLOCK {
                line[end..end + middle_len].copy_from_slice(&middle[..middle_len]);
            }
            end += middle_len;
            let tail: &mut [u8; 16] = window(line, end);
            let digits = decimal::write(targets[transition], window(tail, 0));
            *window(tail, digits) = *b")\n";
            len += end + digits + 2;
            opening += usize::from(is_last[transition]);
            transition += 1;
        }
        Progress { transition, opening, len }
    }
}

#[inline(always)]
fn window<const N: usize>(text: &mut [u8], start: usize) -> &mut [u8; N] {
    (&mut text[start..start + N]).try_into().expect("the slice has that length")
}
