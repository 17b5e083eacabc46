//! Saved sessions.

use karri::{Budget, Disk, Loader};
use karri_testkit::random::Dice;
use serde_json::json;

use super::{last, texts};
use crate::{Folder, assert_has};

const MODEL: &str = "a ?n : Nat; (b; a !n; stop [] b; b !n; stop)";
const SAVED: &str = r#"karri simulation 1
step 1 0 "A !7"
step 2 1 "B" 2/2
step 3 2 "B !7"
step 4 1 "B" 1/2
step 5 4 "A !7"
at 3
"#;

#[test]
fn the_whole_tree_and_the_point_are_saved_and_resumed() {
    let folder = Folder::with(MODEL);
    let saved = folder.simulated("m.lotos", "1 7;2;1;back 2;1;1;goto 3;save s;save s;tree", 0);
    assert_eq!(folder.read("s"), SAVED);
    let untidy = format!("\u{feff}# d\u{e9}j\u{e0} vu\n\n{SAVED}")
        .replace("step", " STEP\t")
        .replace('\n', " \r\n");
    folder.write("untidy", untidy);
    for name in ["s", "untidy"] {
        let resumed = folder.simulated(&format!("m.lotos --resume {name}"), "tree", 0);
        assert_eq!((last(&resumed), &resumed["node"]), (last(&saved), &json!(3)));
    }
    folder.write("notes", "mine");
    folder.simulated("m.lotos", "save notes", 2);
    assert_eq!(folder.read("notes"), "mine");
}

#[test]
fn after_an_edit_what_fits_is_kept_and_the_rest_is_named() {
    let folder = Folder::with(&MODEL.replace("b !n", "b !n + 1"));
    folder.write("s", SAVED);
    let report = folder.simulated("m.lotos --resume s", "tree", 0);
    assert_eq!(
        (&report["trace"], last(&report)["tree"].as_array().unwrap().len()),
        (&json!(["A !7", "B"]), 5)
    );
    let warning = &report["commands"][0]["warnings"][0];
    assert_eq!((&warning["file"], &warning["line"]), (&json!("s"), &json!(4)));
    assert_has(warning["help"].as_str().unwrap(), "`B !8`");
}

#[test]
fn a_damaged_file_is_refused_at_its_line() {
    let folder = Folder::with(MODEL);
    for (from, to, line, message) in [
        ("simulation 1", "simulation 2", 1, "version 2"),
        ("step 3 2", "step 3 9", 4, "no line above"),
        ("step 3 2", "step 2 1", 4, "same node"),
        ("2/2", "3/2", 3, "rank"),
        ("at 3\n", "", 6, "ends before"),
    ] {
        folder.write("s", SAVED.replace(from, to));
        let report = folder.simulated("m.lotos", "1 0;resume s", 2);
        assert_has(&texts(&report["errors"], "message")[0], message);
        assert_eq!(
            (&report["errors"][0]["line"], &report["trace"]),
            (&json!(line), &json!(["A !0"]))
        );
    }
}

#[test]
fn no_mutation_of_a_file_panics_or_moves_a_session_that_refuses_it() {
    let (folder, budget, mut dice) = (Folder::with(MODEL), Budget::default(), Dice::new(1));
    let mut simulation = Loader::default().simulate(&folder.path("m.lotos"), 0, &budget).unwrap();
    for _ in 0..500 {
        let mut bytes = SAVED.as_bytes().to_vec();
        for _ in 0..dice.between(1, 3) {
            let at = dice.between(0, bytes.len() - 1);
            bytes[at] = dice.pick(b"019 /\"\\\n!(#at\xc3\xff");
        }
        folder.write("s", bytes);
        let before = (simulation.here().id, simulation.node_count());
        if let Err(report) = simulation.resume(&folder.path("s"), &Disk, &budget) {
            assert_has(&report.diagnostics[0].render(&report.sources, false), "error");
            assert_eq!((simulation.here().id, simulation.node_count()), before);
        }
    }
}
