//! `tgv`, `testor` and `extract_all`.

use super::*;

/// Either coin buys tea, unless it is refunded.
const MACHINE: &str = "des (0, 4, 2)\n(0, \"COIN !1\", 1)\n(0, \"COIN !2\", 1)\n(1, TEA, 0)
(1, REFUND, 0)\n";

const PURPOSE: &str =
    "des (0, 4, 3)\n(0, TEA, 1)\n(0, REFUND, 2)\n(1, ACCEPT, 1)\n(2, REFUSE, 2)\n";

const WHOLE: &str = "des (0, 7, 4)\n(0, :DELTA:, 0)\n(0, \"COIN !1\", 1)\n(0, \"COIN !2\", 1)
(1, TEA, 2)\n(1, REFUND, 3)\n(2, :PASS:, 2)\n(3, :INCONCLUSIVE:, 3)\n";

fn machine() -> Folder {
    let gates = ("gates.io", "input\nCOIN\n");
    Folder::of(&[("m.aut", MACHINE), ("p.aut", PURPOSE), ("m.io", "input\n\"COIN .*\"\n"), gates])
}

#[track_caller]
fn cadp(folder: &Folder, words: &str) -> Run {
    let run = folder.run(&format!("cadp {words}"));
    assert_eq!(run.status, 0, "{words}: {}", run.err);
    run
}

#[test]
fn testor_writes_the_complete_graph_and_extract_all_makes_each_choice() {
    let folder = machine();
    folder.write("expected.aut", WHOLE);
    folder.write("tc.1.bcg", "old");
    folder.write("tc.2.bcg", "old");
    folder.write("tc.3.bcg", "old");
    cadp(&folder, "bcg_open m.aut bin/testor.a -io -gate gates.io -all p.aut whole");
    folder.json("compare -e strong whole.bcg expected.aut", 0);
    assert_has(
        &cadp(&folder, "extract_all -check -copy -io m whole tc").out,
        "2 test cases extracted",
    );
    cadp(&folder, "bcg_open m.aut testor -total -io m.io p.aut one.bcg");
    for test in ["tc.1", "tc.2", "one"] {
        let compared = cadp(&folder, &format!("bcg_open whole bisimulator -greater {test}.bcg"));
        assert_has(&compared.out, "TRUE");
    }
    folder.json("compare -e strong tc.1.bcg tc.2.bcg", 1);
    assert!(!folder.path("tc.3.bcg").exists());
}

#[test]
fn tgv_writes_directions_that_karri_reads_back() {
    let folder = machine();
    cadp(&folder, "bcg_open m.aut tgv -io m -csg -output whole.aut p");
    for label in ["\"COIN !2; OUTPUT\"", "\"TEA; INPUT\"", "\"LOCK; INPUT\"", "\"PASS\""] {
        assert_has(&folder.read("whole.aut"), label);
    }
    assert_has(&folder.error("convert whole.aut -o whole.ttcn"), "either `COIN !1` or `COIN !2`");
    cadp(&folder, "bcg_open m.aut tgv -io m.io -unloop p.aut one.bcg");
    assert_has(&cadp(&folder, "bcg_open whole.aut bisimulator -greater one.bcg").out, "TRUE");
    folder.json("convert one.bcg -o one.ttcn", 0);
    assert_has(&folder.read("one.ttcn"), "pco.receive(c_REFUND) { TAC.stop; setverdict(inconc);");
}

#[test]
fn tgv_finds_rules_without_their_suffix_and_lists_its_flags() {
    let folder = machine();
    folder.write("m.ren", "rename\nTEA -> CHA\n");
    cadp(&folder, "bcg_open m.aut tgv -io m -rename m -output t.aut p");
    assert_has(&folder.read("t.aut"), "CHA; INPUT");
    assert_has(&cadp(&folder, "tgv -help").out, "-csg");
}

#[test]
fn a_purpose_that_cannot_be_reached_gives_an_empty_graph_and_a_warning() {
    let folder = machine();
    folder.write("never.aut", PURPOSE.replace("TEA", "SOUP"));
    let run = cadp(&folder, "bcg_open m.aut testor -io m.io never.aut t.aut");
    assert_has(&run.err, "the purpose cannot be reached");
    assert_eq!(size(&folder.json("info t.aut", 0)), (1, 0));
}
