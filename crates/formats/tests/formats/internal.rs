//! Which label of a file is the internal action, and how it is spelled afterwards.

use karri_formats::{Format, ReadOptions};
use karri_lts::{Label, Labels, Model};

use crate::support::*;

/// The labels of the transitions, then the spelling of the internal action.
fn outcome(name: &str, bytes: &[u8], internal: Option<&str>, visible: &[&str]) -> String {
    let visible = visible.iter().map(|text| text.to_string()).collect();
    let options = ReadOptions { internal: internal.map(String::from), visible };
    let graph = read_with(name, &Memory(bytes), &options, &threads(1)).unwrap();
    let labels: Vec<_> = Plain::of(&graph).transitions.into_iter().map(|it| it.1).collect();
    format!("{} / {}", labels.join(" "), graph.labels().text(Label::INTERNAL))
}

#[test]
fn a_text_file_follows_the_rule() {
    for (labels, internal, visible, expected) in [
        ("a", None, &[][..], "a / i"),
        ("a i", None, &[], "a τ / i"),
        ("tau a", None, &[], "τ a / tau"),
        ("i tau i", Some("i"), &[], "τ tau τ / i"),
        ("i tau i", Some("tau"), &[], "i τ i / tau"),
        ("i tau h", Some("h"), &[], "i tau τ / h"),
        ("a i", Some("tau"), &[], "a τ / tau"),
        ("tau a", Some("h"), &[], "τ a / h"),
        ("i tau", None, &["i"], "i τ / tau"),
        ("i a", None, &["i"], "i a / tau"),
        ("i tau", None, &["i", "tau"], "i tau / i1"),
    ] {
        let lines = |line: fn(&str) -> String| labels.split(' ').map(line).collect::<String>();
        let count = labels.split(' ').count();
        let aut = format!("des (0, {count}, 1)\n{}", lines(|label| format!("(0, {label}, 0)\n")));
        let seq = lines(|label| format!("\"{label}\"\n"));
        let fc2 = format!("N1 n V1 v E{count} {}", lines(|label| format!("e b\"{label}\" r0 ")));
        for (name, text) in [("x.aut", aut), ("x.seq", seq), ("x.fc2", fc2)] {
            assert_eq!(outcome(name, text.as_bytes(), internal, visible), expected, "{text}");
        }
    }
}

#[test]
fn both_spellings_need_a_choice() {
    let text = b"des (0, 3, 1)\n(0, tau, 0)\n(0, i, 0)\n(0, tau, 0)";
    for internal in [None, Some("absent".to_string())] {
        let options = ReadOptions { internal, visible: Vec::new() };
        let error = read_with("x.aut", &Memory(text), &options, &threads(1)).unwrap_err();
        assert!(error.starts_with("3:5: both `i` and `tau` occur") && error.contains("--internal"));
    }
}

#[test]
fn kg_and_fc2_say_themselves_which_is_internal() {
    let plain = Plain::new(0, 1, &[(0, "i", 0), (0, "τ", 0), (0, "a", 0)]);
    let graph = plain.graph_with(Labels::with_internal("tau"));
    let [kg, fc2] = [Format::Kg, Format::Fc2].map(|it| write(&graph, it, &threads(1)).unwrap());
    assert_eq!(outcome("x.fc2", &fc2, None, &[]), "i τ a / tau");
    assert_eq!(outcome("x.kg", &kg, None, &[]), "i τ a / tau");
    assert_eq!(outcome("x.kg", &kg, Some("h"), &[]), "i τ a / h");
    assert_eq!(outcome("x.kg", &kg, Some("a"), &[]), "i tau τ / a");
    assert_eq!(outcome("x.kg", &kg, None, &["tau"]), "i tau a / i1");
}
