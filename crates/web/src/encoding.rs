//! A file's bytes as the editor's text, and back.
//!
//! The editor has `\n` alone and no byte-order mark. The encoding, the mark and each line's end are
//! taken again from the bytes that a save replaces, so what was not edited does not change.

use std::collections::{HashMap, VecDeque};

const MARK: &str = "\u{feff}";

/// The text of a file, with its own ends of lines.
struct Original<'a> {
    mark: &'a str,
    text: String,
    /// Whatever is not UTF-8 is taken for that, which keeps every byte.
    is_latin_1: bool,
}

impl Original<'_> {
    fn of(bytes: &[u8]) -> Self {
        let (mark, bytes) =
            bytes.strip_prefix(MARK.as_bytes()).map_or(("", bytes), |it| (MARK, it));
        let (text, is_latin_1) = match str::from_utf8(bytes) {
            Ok(text) => (text.into(), false),
            Err(_) => (bytes.iter().map(|&byte| char::from(byte)).collect(), true),
        };
        Original { mark, text, is_latin_1 }
    }

    /// Each line with its end. Only the last has none.
    fn lines(&self) -> Vec<(&str, &str)> {
        let (mut lines, mut rest) = (Vec::new(), &*self.text);
        while let Some(at) = rest.find(['\r', '\n']) {
            let next = at + if rest[at..].starts_with("\r\n") { 2 } else { 1 };
            lines.push((&rest[..at], &rest[at..next]));
            rest = &rest[next..];
        }
        lines.push((rest, ""));
        lines
    }
}

/// None for a binary file.
pub fn decode(bytes: &[u8]) -> Option<String> {
    (!bytes.contains(&0))
        .then(|| Original::of(bytes).text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The bytes of `text`, in the manner of `old`. The error is a character that it cannot hold.
pub fn encode(text: &str, old: &[u8]) -> Result<Vec<u8>, char> {
    let old = Original::of(old);
    let new: Vec<_> = text.split('\n').collect();
    let mut whole = String::with_capacity(text.len());
    for (line, end) in new.iter().zip(ends(&new, &old.lines())) {
        whole += line;
        // These two would be read as one end.
        whole += if end == "\n" && whole.ends_with('\r') { "\r" } else { end };
    }
    let bytes = match old.is_latin_1 {
        true => whole.chars().map(|it| u8::try_from(it).or(Err(it))).collect::<Result<_, _>>()?,
        false => whole.into_bytes(),
    };
    Ok([old.mark.as_bytes(), &bytes].concat())
}

/// A line that was there keeps its end, and a new one gets the most usual.
fn ends<'a>(new: &[&str], old: &[(&str, &'a str)]) -> Vec<&'a str> {
    let count = |end: &&str| old.iter().filter(|line| line.1 == *end).count();
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");
    let mut ends = vec![usual; new.len()];
    if count(&usual) + 1 < old.len() {
        // The lines after the last edit are matched from the end, and the others in their order.
        let pairs = new.iter().rev().zip(old.iter().rev());
        let tail = pairs.take_while(|(new, old)| **new == old.0).count();
        let mut known = HashMap::<_, VecDeque<_>>::new();
        for (line, end) in old[..old.len() - tail].iter().filter(|it| !it.1.is_empty()) {
            known.entry(*line).or_default().push_back(*end);
        }
        let head = new[..new.len() - tail].iter();
        let head =
            head.map(|line| known.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(usual));
        ends = head.chain(old[old.len() - tail..].iter().map(|line| line.1)).collect();
    }
    ends[new.len() - 1] = "";
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All strings of up to five of these pieces.
    fn files() -> impl Iterator<Item = Vec<u8>> {
        const PIECES: [&[u8]; 7] = [b"", b"a", b"\r", b"\n", b"\xe9", b"\xc3\xa9", b"\xef\xbb\xbf"];
        let piece = |number: usize, place| PIECES[number / 7usize.pow(place) % 7];
        (0..7usize.pow(5)).map(move |it| (0..5).flat_map(|at| piece(it, at)).copied().collect())
    }

    #[test]
    fn opening_and_saving_changes_no_byte() {
        for bytes in files() {
            assert_eq!(encode(&decode(&bytes).unwrap(), &bytes).unwrap(), bytes);
        }
    }

    #[test]
    fn what_is_saved_is_read_back() {
        for (old, text) in
            files().flat_map(|it| ["a\n\n", "\n\na\nb"].map(|text| (it.clone(), text)))
        {
            assert_eq!(decode(&encode(text, &old).unwrap()).unwrap(), text, "{old:?}");
        }
    }

    #[test]
    fn an_edit_leaves_the_other_lines_alone() {
        let saved = encode("new\na\nb é\nC\nd\n", b"a\r\nb \xe9\nc\r\nd\r\n");
        assert_eq!(saved.unwrap(), b"new\r\na\r\nb \xe9\nC\r\nd\r\n");
        assert_eq!(encode("→", b"\xe9"), Err('→'));
    }
}
