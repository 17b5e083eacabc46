//! Basic regular expressions: cases from the standard, and a matcher written from the definition.

use std::collections::BTreeSet;

use karri_labels::{Excerpt, Matching, Pattern, RenameMode, Renaming};
use karri_source::{Diagnostic, Sources};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn pattern(text: &str, matching: Matching) -> Result<Pattern, Diagnostic> {
    let mut sources = Sources::default();
    let file = sources.add("pattern", text);
    Pattern::new(Excerpt::whole(&sources, file), matching)
}

#[test]
fn only_the_basic_operators_are_special() {
    for (text, matched, unmatched) in [
        ("EX !0 .* !{0, 1}", "EX !0 !A !{0, 1}", "EX !0 !A "),
        ("f(a|b)+?", "f(a|b)+?", "fa"),
        ("*a", "*a", "a"),
        (r"^*\(*b\)", "**b", "b"),
        ("a^b$c", "a^b$c", "abc"),
        (r"^\(^a$\|^b\)$", "b", "^b"),
        (r"\(ab\)\{2,3\}c\{2\}d\{1,\}e\{,1\}", "ababccdd", "abccd"),
        (r"\(.\)\(.\)\2\10", "abba0", "abab0"),
        (r"a\+b\?", "aa", "b"),
        (r"a\{2\}\?b**", "bb", "ab"),
        (r"[]\-][^]a][[:digit:]x][[.-.]][a&&b~~]", r"\b7-&", "]a7-&"),
        (r"\.\*\[\\\!", r".*[\!", r"a*[\!"),
        (r".*\<\w\s\S\>.*", "(a b)", "aa b"),
        ("é.[à-ü]", "éñç", "éñz"),
        ("(?i)a#", "(?i)a#", "A"),
    ] {
        let pattern = pattern(text, Matching::Total).unwrap();
        assert!(pattern.matches(matched).unwrap(), "{text} on {matched}");
        assert!(!pattern.matches(unmatched).unwrap(), "{text} on {unmatched}");
    }
}

#[test]
fn each_matching_sees_its_part_of_the_label() {
    let labels = ["SEND", "SEND !1", "SEND(1)", "RESEND", "send"];
    for (text, matching, expected) in [
        ("SEND", Matching::Total, [true, false, false, false, false]),
        ("SEND", Matching::Partial, [true, true, true, true, false]),
        ("SEND", Matching::Gate, [true, true, true, false, false]),
        ("SEND !.*", Matching::Gate, [false; 5]),
        ("SEND", Matching::GateOrTotal, [true, true, true, false, false]),
        ("SEND !.*", Matching::GateOrTotal, [false, true, false, false, false]),
    ] {
        let pattern = pattern(text, matching).unwrap();
        assert_eq!(labels.map(|label| pattern.matches(label).unwrap()), expected, "{matching:?}");
    }
}

#[test]
fn a_mistake_is_shown_where_it_is() {
    for (text, culprit) in [
        (r"a\(b\(c\)", r"\("),
        (r"é\)", r"\)"),
        ("a[bc", "[bc"),
        ("a[z-a]", "[z-a"),
        ("[[:number:]]", "[[:number:]"),
        (r"a\{3,2\}", r"\{3,2\}"),
        (r"a\{99999\}", r"\{99999\}"),
        (r"\{2\}", r"\{2\}"),
        (r"\(a\1\)", r"\1"),
        (r"A !\d", r"\d"),
        ("a\\", "\\"),
        ("", ""),
    ] {
        let span = pattern(text, Matching::Total).unwrap_err().span().unwrap();
        assert_eq!(&text[span.start as usize..span.end as usize], culprit);
    }
}

#[test]
fn huge_patterns_are_refused() {
    let nested = format!("{}a{}", r"\(".repeat(10_000), r"\)".repeat(10_000));
    let repeated = r"\(\(a\{999\}\)\{999\}\)\{999\}".to_string();
    for text in [nested, repeated, format!("a{}", "*".repeat(20_000)), "a".repeat(100_000)] {
        assert!(pattern(&text, Matching::Total).is_err());
    }
}

#[test]
fn a_search_that_gives_up_is_an_error() {
    let pattern = pattern(r"\(.*\)\(.*\)\(.*\)\(.*\)\(.*\)\1\2\3\4\5", Matching::Total).unwrap();
    let label = "a".repeat(400) + "b";
    assert!(pattern.matches(&label).unwrap_err().message.contains("too many steps"));
}

enum Regex {
    Letters(&'static str, &'static str),
    Sequence(Box<[Regex; 2]>),
    Choice(Box<[Regex; 2]>),
    Repeat(Box<Regex>, &'static str, usize, usize),
}

impl Regex {
    fn random(random: &mut ChaCha8Rng, depth: u32) -> Self {
        const LETTERS: [(&str, &str); 6] =
            [("a", "a"), ("b", "b"), ("+", "+"), (".", "ab+"), ("[^a]", "b+"), ("[a-b]", "ab")];
        const REPEATS: [(&str, usize, usize); 4] =
            [("*", 0, 9), (r"\+", 1, 9), (r"\?", 0, 1), (r"\{2,3\}", 2, 3)];
        let (kind, index) = (random.random_range(0..5), random.random_range(0..12));
        let mut part = || Regex::random(random, depth - 1);
        match if depth == 0 { 0 } else { kind } {
            0 => Regex::Letters(LETTERS[index % 6].0, LETTERS[index % 6].1),
            1 | 2 => Regex::Sequence(Box::new([part(), part()])),
            3 => Regex::Choice(Box::new([part(), part()])),
            _ => {
                let (operator, least, most) = REPEATS[index % 4];
                Regex::Repeat(Box::new(part()), operator, least, most)
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Regex::Letters(text, _) => text.to_string(),
            Regex::Sequence(parts) => parts[0].text() + &parts[1].text(),
            Regex::Choice(parts) => format!(r"\({}\|{}\)", parts[0].text(), parts[1].text()),
            Regex::Repeat(part, operator, ..) if matches!(**part, Regex::Sequence(_)) => {
                format!(r"\({}\){operator}", part.text())
            }
            Regex::Repeat(part, operator, ..) => part.text() + operator,
        }
    }

    /// Where the matches that begin at one of `starts` end.
    fn ends(&self, label: &str, starts: &BTreeSet<usize>) -> BTreeSet<usize> {
        match self {
            Regex::Letters(_, letters) => {
                let fits = |&&at: &&usize| label[at..].starts_with(|it| letters.contains(it));
                starts.iter().filter(fits).map(|at| at + 1).collect()
            }
            Regex::Sequence(parts) => parts[1].ends(label, &parts[0].ends(label, starts)),
            Regex::Choice(parts) => &parts[0].ends(label, starts) | &parts[1].ends(label, starts),
            Regex::Repeat(part, _, least, most) => {
                std::iter::successors(Some(starts.clone()), |ends| Some(part.ends(label, ends)))
                    .take(most + 1)
                    .skip(*least)
                    .flatten()
                    .collect()
            }
        }
    }
}

#[test]
fn matches_are_the_leftmost_and_then_the_longest() {
    for seed in 0..600 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let regex = Regex::random(random, 3);
        let text = regex.text();
        let total = pattern(&text, Matching::Total).unwrap();
        let mut sources = Sources::default();
        let file = sources.add("rules", format!("rename\n{text} -> <&>"));
        let renaming = Renaming::parse(&sources, file, RenameMode::Single).unwrap();
        for length in (0..7).cycle().take(21) {
            let label: String =
                (0..length).map(|_| ['a', 'b', '+'][random.random_range(0..3)]).collect();
            let longest = |start| regex.ends(&label, &BTreeSet::from([start])).pop_last();
            let marked = (0..=length).find_map(|start| {
                let end = longest(start)?;
                Some(format!("{}<{}>{}", &label[..start], &label[start..end], &label[end..]))
            });
            assert_eq!(total.matches(&label), Ok(longest(0) == Some(length)), "{text} on {label}");
            assert_eq!(renaming.apply(&label), Ok(marked), "{text} on {label}");
        }
    }
}
