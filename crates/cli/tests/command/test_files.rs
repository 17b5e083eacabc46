//! Tests as files: their directions, their dialects and TTCN.

use super::*;

const TEA: &str = "specification Tea [coin, drink, otherwise, pass, fail] : exit behaviour
    coin; exit >> (drink; i; pass; exit [] otherwise; fail; stop) endspec";

const STORED: &str = "des (0, 5, 4)\n(0, \"COIN; OUTPUT (RACE)\", 1)\n(1, \"DRINK; INPUT\", 2)
(1, \":OTHERWISE:\", 3)\n(2, \":PASS:\", 2)\n(3, \":FAIL:\", 3)\n";

#[test]
fn a_process_is_read_as_a_test_with_either_kind_of_directions() {
    let outputs = "\u{feff}OUTPUT\r\n\r\n\"DRINK\"\r\n";
    let folder = Folder::of(&[("t.lotos", TEA), ("o.io", outputs), ("expected.aut", STORED)]);
    for options in ["--input COIN", "--io o.io"] {
        let run = folder.run(&format!("convert t.lotos {options} -o t.aut"));
        assert_has(&run.err, "note: inputs: `COIN`; outputs: `DRINK`");
        folder.json("compare -e strong t.aut expected.aut", 0);
    }
    assert_has(&folder.error("convert t.lotos -o t.ttcn"), "whether `COIN` is sent or received");
    assert_has(&folder.error("convert t.aut --input DRINK -o t.ttcn"), "it sends `COIN`");
    assert_has(&folder.run("convert t.lotos --input coin -o u.aut").err, "did you mean `COIN`?");
    assert!(!folder.path("t.ttcn").exists());
}

#[test]
fn check_finds_the_mistake_in_a_file_of_directions() {
    let folder = Folder::of(&[("good.io", "input\nA .*\n"), ("bad.IO", "input\nA\n\\(B\n")]);
    folder.json("check good.io", 0);
    assert_eq!(folder.json("check bad.IO", 2)["errors"][0]["line"], 3);
}

#[test]
fn the_extension_picks_the_notation_of_a_stored_test() {
    let folder = Folder::of(&[("t.aut", STORED), ("model.aut", LINK)]);
    for (file, part) in [
        ("t.TTCN", "[] pco.receive(c_DRINK) { TAC.stop; setverdict(pass); stop; }"),
        ("t.ttcn2", "PCO ? M_DRINK CANCEL TAC "),
        ("t.mp", "$Line [4] PCO ? M_DRINK CANCEL TAC\n$Cref c_DRINK\n$VerdictId PASS"),
    ] {
        folder.json(&format!("convert t.aut -o {file}"), 0);
        assert_has(&folder.read(file), part);
    }
    assert_has(&folder.error("convert model.aut -o m.ttcn"), "it never gives a verdict");
}
