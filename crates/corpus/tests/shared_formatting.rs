//! Formatting real users' files, and the models of the benchmarks.

#[path = "formatting/laws.rs"]
mod laws;

use std::path::Path;
use std::process::Command;

use karri::formatting::keywords;
use karri_corpus::shared;

use crate::laws::{check_laws, respaced};

fn check_both_layouts(path: &Path, text: &str) {
    check_laws(path, text);
    check_laws(path, &respaced(path, text, |_| " ".into()));
}

#[test]
fn each_tree_and_comment_of_the_corpus_stays_as_it_was() {
    let (mut pending, mut formatted) = (vec![shared("corpus")], 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if !keywords(&path).is_empty() {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            if let Err(report) = karri::Loader::default().format_text(&path, &text) {
                let checked = karri::Loader::default().check(&[&path]).diagnostics;
                let error = &report.diagnostics[0].message;
                assert!(
                    checked.iter().any(|it| it.message == *error),
                    "{}: {error}",
                    path.display()
                );
                continue;
            }
            check_both_layouts(&path, &text);
            formatted += 1;
        }
    }
    assert!(formatted > 230, "{formatted}");
}

#[test]
fn each_tree_and_comment_of_the_benchmarks_stays_as_it_was() {
    for family in ["scheduler", "philosophers", "chain", "fifo", "window"] {
        let mut python = Command::new("python3");
        python.arg(shared("bench/models.py")).args([family, "12", "lotos"]);
        let printed = python.output().expect("python3 is installed");
        check_both_layouts("m.lotos".as_ref(), &String::from_utf8(printed.stdout).unwrap());
    }
}
