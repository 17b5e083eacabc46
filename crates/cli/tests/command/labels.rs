//! Hiding and renaming.

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, assert_has, size};

const LINK: &str = "des (0, 3, 4)\n(0, \"SEND !1\", 1)\n(1, RESEND, 2)\n(2, \"ACK !ACK\", 3)\n";

fn link() -> Folder {
    Folder::of(&[
        ("g.aut", LINK),
        ("send.HID", "\u{feff}hide\r\nSEND\r\n"),
        ("keep.txt", "hide all but\n\"SEND !.*\"\n"),
        ("ack.ren", "rename\nACK -> SEND\n"),
    ])
}

#[test]
fn each_option_and_mode_changes_its_labels_in_order() {
    let folder = link();
    for (options, expected) in [
        ("--hide SEND", ["i", "RESEND", "ACK !ACK"]),
        ("--hide SEND~!.* --hide ACK", ["i", "RESEND", "i"]),
        ("--hide SEND --hide-mode partial", ["i", "i", "ACK !ACK"]),
        ("--hide-mode total --hide SEND --hide-mode gate --hide ACK", ["SEND !1", "RESEND", "i"]),
        ("--hide send.HID", ["SEND !1", "RESEND", "ACK !ACK"]),
        ("--hide-mode gate --hide send.HID", ["i", "RESEND", "ACK !ACK"]),
        ("--hide-file keep.txt", ["SEND !1", "i", "i"]),
        ("--rename ack.ren", ["SEND !1", "RESEND", "ACK !ACK"]),
        ("--rename ack.ren --rename-mode multiple", ["SEND !1", "RESEND", "SEND !SEND"]),
        ("--rename-mode gate --hide SEND --rename ack.ren", ["i", "RESEND", "SEND !ACK"]),
        ("--rename-mode single --rename ack.ren --hide SEND", ["i", "RESEND", "i"]),
    ] {
        assert_eq!(folder.json(&format!("deadlock g.aut {options}"), 1)["trace"], json!(expected));
        folder.json(&format!("convert g.aut -o o.aut {options}"), 0);
        assert_eq!(folder.json("deadlock o.aut", 1)["trace"], json!(expected), "{options}");
    }
}

#[test]
fn duplicates_are_removed_after_hiding() {
    let folder = Folder::with(
        "P [a, b] where process P [a, b] : noexit := a; P [a, b] [] b; P [a, b] endproc",
    );
    folder.json("generate m.lotos -o m.aut", 0);
    for command in ["generate", "info", "convert -o o.aut", "reduce -e strong"] {
        for model in ["m.lotos", "m.aut"] {
            assert_eq!(size(&folder.json(&format!("{command} {model} --hide [AB]"), 0)), (1, 1));
        }
    }
}

#[test]
fn deadlock_is_judged_before_hiding() {
    Folder::with("a; exit").json("deadlock m.lotos --hide .*", 0);
    let folder = Folder::with("a; b; stop");
    folder.write("r.ren", "rename\nB -> exit");
    let report = folder.json("deadlock m.lotos --hide A --rename r.ren", 1);
    assert_eq!(report["trace"], json!(["i", "exit"]));
}

#[test]
fn a_pattern_that_matches_nothing_in_a_complete_run_gets_a_warning() {
    let folder = Folder::with("a !1; b; exit");
    for command in ["generate", "info", "deadlock", "reduce -e strong", "compare -e strong m.lotos"]
    {
        let warnings = &folder.json(&format!("{command} m.lotos --hide a --hide B"), 0)["warnings"];
        assert_eq!(warnings.as_array().unwrap().len(), 1, "{command}");
        assert_has(warnings[0]["help"].as_str().unwrap(), "did you mean `A`?");
    }
    let warning = &link().json("info g.aut --hide send.HID", 0)["warnings"][0];
    assert_eq!((&warning["file"], &warning["line"]), (&json!("send.HID"), &json!(2)));
    let cut_short = Folder::with(ENDLESS).json("generate m.lotos --hide C --max-states 9", 3);
    assert_eq!(cut_short["warnings"], Value::Null);
}

#[test]
fn mistakes_in_rules_have_their_places() {
    let folder = link();
    folder.write("bad.ren", "rename\nA -> B\nA\\( -> B\n");
    folder.write("latin.hid", b"hide\ncaf\xE9\n");
    for command in [
        "info g.aut --rename bad.ren --hide latin.hid --hide a[",
        "check --hide a[ bad.ren latin.hid",
    ] {
        let report = folder.json(command, 2);
        let errors = report["errors"].as_array().unwrap().iter();
        let mut places: Vec<_> = errors
            .map(|it| format!("{}:{}:{}", it["file"].as_str().unwrap(), it["line"], it["column"]))
            .collect();
        places.sort();
        assert_eq!(places, ["--hide:1:2", "bad.ren:3:2", "latin.hid:2:4"]);
    }
    assert_has(&folder.error("info g.aut --hide absent.hide"), "cannot read `absent.hide`");
}

#[test]
fn a_match_that_gives_up_is_an_error_in_every_command() {
    let graph = format!("des (0, 2, 3)\n(0, x, 1)\n(1, {}b, 2)\n", "a".repeat(400));
    let folder = Folder::of(&[("g.aut", &graph)]);
    let pattern = r"\(.*\)\(.*\)\(.*\)\(.*\)\(.*\)\1\2\3\4\5";
    for command in ["generate", "deadlock", "reduce -e strong"] {
        assert_has(&folder.error(&format!("{command} g.aut --hide {pattern}")), "too many steps");
    }
}
