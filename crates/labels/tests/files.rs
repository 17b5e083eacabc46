//! Hide and rename files, alone and in a row.

use karri_labels::{
    Coverage, Matching, Relabelling, RenameMode, Renaming, Selection, Step, idle_patterns,
};
use karri_lts::{Label, Labels, Relabel};
use karri_source::{Diagnostic, Sources};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The step that a file gives, or the line and column of each error.
fn parse(text: &str, mode: RenameMode) -> Result<Step, Vec<(usize, usize)>> {
    let mut sources = Sources::default();
    let file = sources.add("file", text);
    let step = match text.starts_with("rename") {
        true => Renaming::parse(&sources, file, mode).map(Step::Rename),
        false => Selection::parse(&sources, file, "hide", Matching::Total).map(Step::Hide),
    };
    let place = |error: &Diagnostic| {
        let place = sources.locate(error.span().unwrap());
        (place.line, place.column)
    };
    step.map_err(|errors| errors.iter().map(place).collect())
}

fn chain(files: &[&str], mode: RenameMode) -> Relabelling {
    let steps = files.iter().map(|file| parse(file, mode).unwrap()).collect();
    Relabelling { steps, ..Relabelling::default() }
}

/// What labels become, in a model whose internal action is `internal`. That one shows as `_`.
fn apply(relabelling: &Relabelling, internal: &str, labels: &[&str]) -> Vec<String> {
    let (old, new) = (Labels::with_internal(internal), Labels::with_internal("_"));
    let labels: Vec<Label> = labels.iter().map(|label| old.intern(label)).collect();
    let renamed = labels.into_iter().map(|label| relabelling.relabel(label, &old, &new).unwrap());
    renamed.map(|label| new.text(label).to_string()).collect()
}

#[track_caller]
fn check(files: &[&str], labels: &[&str], expected: &[&str]) {
    assert_eq!(apply(&chain(files, RenameMode::Total), "i", labels), expected);
}

#[test]
fn a_hide_file_lists_what_to_hide_or_what_to_keep() {
    let labels = ["SEND !1", "SEND", "RECV !\"a\"", "i"];
    check(&["hide\n\"SEND !.*\"\n"], &labels, &["_", "SEND", "RECV !\"a\"", "_"]);
    let untidy = "\r\n HIDE  All\tbut \r\n\r\n  SEND \r\"RECV !\"a\"\"";
    check(&[untidy], &labels, &["_", "SEND", "RECV !\"a\"", "_"]);
    check(&["hide all but"], &labels, &["_"; 4]);
}

#[test]
fn the_first_rule_that_matches_applies_once() {
    check(&["rename\nA -> B\nB->A\nA -> C"], &["A", "B", "AB"], &["B", "A", "AB"]);
    check(&["rename\nA -> B", "rename\nB -> C", "hide\nA"], &["A", "B"], &["C", "C"]);
    check(&["hide\nA", "rename\n.* -> X"], &["A", "B"], &["_", "X"]);
}

#[test]
fn a_right_side_has_groups_quotes_and_arrows() {
    let rules = r#"rename
        "^\(.*\) !{0}$" -> "\1 !":0:""
        "a->b" -> "& -> \& \\ \n"
        \(x\)\|\(y\) -> <\1\2>"#;
    check(&[rules], &["G !{0}", "a->b", "y"], &["G !\":0:\"", r"a->b -> & \ \n", "<y>"]);
}

#[test]
fn each_mode_replaces_its_part() {
    for (mode, expected) in [
        (RenameMode::Total, ["X", "A !A", "BA !A"]),
        (RenameMode::Single, ["X", "X !A", "BX !A"]),
        (RenameMode::Multiple, ["X", "X !X", "BX !X"]),
        (RenameMode::Gate, ["X", "X !A", "BA !A"]),
    ] {
        assert_eq!(
            apply(&chain(&["rename\nA -> X"], mode), "i", &["A", "A !A", "BA !A"]),
            expected
        );
    }
    let eraser = chain(&["rename\n\" !A\" -> \"\""], RenameMode::Multiple);
    assert_eq!(apply(&eraser, "i", &["G !A !B !A"]), ["G !B"]);
}

#[test]
fn the_internal_action_is_renamed_only_by_name() {
    check(&["rename\nA -> i\n.* -> X"], &["A", "B", "i"], &["_", "X", "_"]);
    let rules = chain(&["rename\nA -> i\nB -> tau\ni -> X"], RenameMode::Total);
    assert_eq!(apply(&rules, "i", &["A", "B", "i"]), ["_", "tau", "X"]);
    assert_eq!(apply(&rules, "tau", &["A", "B", "tau"]), ["_", "_", "X"]);
    assert_eq!(apply(&rules, "tau", &["A", "B", "tau", "i"]), ["i", "_", "_", "X"]);
}

#[test]
fn every_error_has_its_line_and_column() {
    let errors = |text| parse(text, RenameMode::Total).unwrap_err();
    assert_eq!(errors(""), [(1, 1)]);
    assert_eq!(errors("\n SEND"), [(2, 2)]);
    assert_eq!(errors("hide\n\"é\\(\"\nA\n \"B\" (* why *)"), [(2, 3), (4, 2)]);
    assert_eq!(errors("rename\nA B\nA ->\n(A) -> \"x\\1\""), [(2, 1), (3, 1), (4, 10)]);
}

#[test]
fn a_pattern_that_matches_nothing_gets_advice() {
    let labels = ["SEND !1", "RECEIVE", "ACK"];
    let files = ["hide\nACK\nA.K\nsend !.*\nSEND\nRECIEVE\nzzz", "hide\nAC."];
    let relabelling = chain(&files, RenameMode::Total);
    apply(&relabelling, "i", &labels);
    let advice = |coverage| -> Vec<_> {
        let warnings = idle_patterns(&[&relabelling], coverage, || labels.map(Into::into).into());
        warnings.into_iter().map(|warning| warning.help.unwrap_or_default()).collect()
    };
    let case = "letter case matters: did you mean `SEND !1`?";
    let offers =
        "it must match the whole of `SEND !1`: add ` .*` for the offers, or use the `gate` mode";
    let earlier = "an earlier rule has already hidden or renamed `ACK`";
    assert_eq!(advice(Coverage::Complete), [case, offers, "did you mean `RECEIVE`?", "", earlier]);
    assert_eq!(advice(Coverage::Partial), [case]);
}

#[test]
fn damaged_files_give_a_step_or_a_placed_error() {
    let samples = [
        "hide all but\n\"SEND !\\([0-9]\\{1,2\\}\\) \\1\"\n[^[:upper:]]*$",
        "rename\n\"^\\(.*\\) !{0\\|é}\" -> \"\\1 !\"&\"\"\nA\\+ -> i",
    ];
    let letters: Vec<char> = "\\\"()[]{}*^$-,>:.&|19é \n".chars().collect();
    let (random, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(1), 0);
    for round in 0..2000 {
        let mut text: Vec<char> = samples[round % 2].chars().collect();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..text.len());
            let letter = letters[random.random_range(0..letters.len())];
            text.splice(
                at..at + random.random_range(0..2),
                random.random_bool(0.7).then_some(letter),
            );
        }
        match parse(&String::from_iter(text), RenameMode::Multiple) {
            Ok(step) => {
                let relabelling = Relabelling { steps: vec![step], ..Relabelling::default() };
                apply(&relabelling, "i", &["SEND !1 1", "é !{0}", "AA"]);
                accepted += 1;
            }
            Err(places) => assert!(!places.is_empty()),
        }
    }
    assert!((200..1800).contains(&accepted), "{accepted}");
}
