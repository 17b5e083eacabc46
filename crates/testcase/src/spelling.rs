//! How each tool spells a tester's events and verdicts, in one table.

use crate::Verdict;

/// Whose spellings a graph has. `docs/test-files.md` compares them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Directions are suffixes, and markers are between colons, so no label is taken for a marker.
    #[default]
    Karri,
    /// Directions are suffixes, and markers are words.
    Tgv,
    /// Labels have no directions, and markers are between colons.
    Testor,
    /// Labels have no directions, and markers are words in any letter case: a process's gates.
    Process,
}

/// How karri shows quiescence.
pub const SILENCE: &str = ":DELTA:";

/// Starts the label that leads from the root of a suite to one test.
pub(crate) const TEST: &str = ":TEST: ";

/// A label that is not one of the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    Verdict(Verdict),
    /// A verdict that a postamble may follow.
    Provisional(Verdict),
    Silence,
    Otherwise,
}

/// What the tester does with a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Sends,
    Races,
    Receives,
}

const COLONS: &[Dialect] = &[Dialect::Karri, Dialect::Testor];
const WORDS: &[Dialect] = &[Dialect::Tgv, Dialect::Process];

/// A dialect writes the first spelling that it has, and reads all.
const MARKERS: [(&str, Marker, &[Dialect]); 20] = [
    (":PASS:", Marker::Verdict(Verdict::Pass), COLONS),
    (":INCONCLUSIVE:", Marker::Verdict(Verdict::Inconclusive), COLONS),
    (":FAIL:", Marker::Verdict(Verdict::Fail), COLONS),
    ("PASS", Marker::Verdict(Verdict::Pass), WORDS),
    ("INCONCLUSIVE", Marker::Verdict(Verdict::Inconclusive), WORDS),
    ("INCONC", Marker::Verdict(Verdict::Inconclusive), WORDS),
    ("FAIL", Marker::Verdict(Verdict::Fail), WORDS),
    ("(PASS)", Marker::Provisional(Verdict::Pass), WORDS),
    ("(INCONCLUSIVE)", Marker::Provisional(Verdict::Inconclusive), WORDS),
    ("(FAIL)", Marker::Provisional(Verdict::Fail), WORDS),
    // These are likely names for the gates of a process, so only TGV's graphs have them.
    ("LOCK", Marker::Silence, &[Dialect::Tgv]),
    ("OUTPUTLOCK", Marker::Silence, &[Dialect::Tgv]),
    ("DEADLOCK", Marker::Silence, &[Dialect::Tgv]),
    ("LIVELOCK", Marker::Silence, &[Dialect::Tgv]),
    ("DELTA", Marker::Silence, &[Dialect::Process]),
    (SILENCE, Marker::Silence, &[Dialect::Karri, Dialect::Tgv, Dialect::Testor, Dialect::Process]),
    (":OTHERWISE:", Marker::Otherwise, &[Dialect::Karri]),
    ("OTHERWISE", Marker::Otherwise, WORDS),
    ("*", Marker::Otherwise, &[Dialect::Testor, Dialect::Process]),
    (":OTHERWISE:", Marker::Otherwise, &[Dialect::Testor]),
];

const SIDES: [(&str, Side); 3] =
    [("OUTPUT", Side::Sends), ("OUTPUT (RACE)", Side::Races), ("INPUT", Side::Receives)];

/// A label with a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Directed<'a> {
    pub label: &'a str,
    pub side: Side,
    /// TGV may put one after the direction.
    pub verdict: Option<Verdict>,
}

impl<'a> Directed<'a> {
    /// Only the last suffix is ours, so a label may end in one of its own.
    pub fn read(text: &'a str) -> Option<Self> {
        let (label, suffix) = text.rsplit_once(';')?;
        SIDES.iter().find_map(|&(word, side)| {
            let verdict = match suffix.trim_start().strip_prefix(word)?.trim_matches([' ', ',']) {
                "" => None,
                rest => Some(Dialect::Tgv.marker(rest)?.verdict()?),
            };
            Some(Directed { label, side, verdict })
        })
    }
}

impl Side {
    pub fn after(self, label: &str) -> String {
        let (word, _) = SIDES.iter().find(|it| it.1 == self).expect("each side has a word");
        format!("{label}; {word}")
    }
}

impl Marker {
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Marker::Verdict(verdict) | Marker::Provisional(verdict) => Some(verdict),
            Marker::Silence | Marker::Otherwise => None,
        }
    }
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Dialect::Karri => "karri",
            Dialect::Tgv => "TGV",
            Dialect::Testor => "TESTOR",
            Dialect::Process => "a process",
        }
    }

    pub(crate) fn has_directions(self) -> bool {
        matches!(self, Dialect::Karri | Dialect::Tgv)
    }

    pub(crate) fn marker(self, text: &str) -> Option<Marker> {
        let is_it = |word: &str| match self {
            Dialect::Process => word.eq_ignore_ascii_case(text),
            _ => word == text,
        };
        MARKERS.iter().find(|(word, _, users)| users.contains(&self) && is_it(word)).map(|it| it.1)
    }

    pub(crate) fn spell(self, marker: Marker) -> &'static str {
        let row = MARKERS.iter().find(|it| it.1 == marker && it.2.contains(&self));
        row.expect("each dialect has the markers that are written").0
    }

    /// The dialect of a graph with these visible labels. A test that names no direction in some
    /// label has none of ours in any.
    pub(crate) fn of<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        let is_verdict = |text| Dialect::Karri.marker(text).and_then(Marker::verdict).is_some();
        let (directed, plain) = match texts.clone().any(is_verdict) {
            true => (Dialect::Karri, Dialect::Testor),
            false => (Dialect::Tgv, Dialect::Process),
        };
        let is_told = |text: &str| directed.marker(text).is_some() || text.starts_with(TEST);
        let mut labels = texts.filter(|text| !is_told(text) || Directed::read(text).is_some());
        let has_suffix = labels.clone().next().is_some() || directed == Dialect::Karri;
        if has_suffix && labels.all(|text| Directed::read(text).is_some()) {
            directed
        } else {
            plain
        }
    }
}
