//! `trace`, and `test --against` without a program.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, Run, assert_has, in_checkout};

const ECHO: &str = "P [a, b] where process P [a, b] : noexit := a ?n : Nat; b !n; P [a, b] endproc";

fn changes(report: &Value) -> Vec<String> {
    let changes = report["rejections"][0]["changes"].as_array().unwrap().iter();
    let text =
        |it: &Value| format!("{} {} {}", it["kind"], it["step"], it["expected"]).replace('"', "");
    changes.map(text).collect()
}

#[test]
fn a_log_is_read_as_people_write_it() {
    let folder = Folder::with(ECHO);
    folder.write(
        "t.log",
        "\u{feff}# a run\r\na!7\r\n\r\ni\r\n\"B !7\"\r\n:DELTA:\r\nA (123456789012)",
    );
    let run = folder.run("trace m.lotos t.log --input A");
    assert_eq!((&*run.out, &*run.err), ("valid: 4 steps\n", "note: inputs: `A`; outputs: `B`\n"));
    folder.write("silent.log", ":DELTA:\nA !1\n:DELTA:\n");
    let run = folder.run("trace m.lotos silent.log --input A --evidence e.svg");
    assert!(run.status == 1 && !run.err.contains("warning"), "{}", run.err);
    let rejection = &folder.json("trace m.lotos t.log", 1)["rejections"][0];
    assert_eq!((&rejection["step"], &rejection["line"]), (&json!(3), &json!(6)));
}

#[test]
fn an_invalid_trace_gets_its_repairs_and_its_valid_prefix() {
    let folder = Folder::with(ECHO);
    folder.write("t.seq", "\"A !1\"\n[]\n\"A !1\"\n\"B !1\"\n\"B !77\"\n\"A !3\"\n");
    let report = folder.json("trace m.lotos t.seq --evidence e.seq", 1);
    assert_eq!(
        (&report["sequences"], &report["rejections"][0]["sequence"]),
        (&json!(2), &json!(2))
    );
    assert_eq!(report["rejections"][0]["allowed"]["outputs"], json!(["A ?n:Nat"]));
    assert_eq!(changes(&report), ["extra 3 null", "missing 3 A !77"]);
    assert_eq!(folder.read("e.seq"), "\"A !1\"\n\"B !1\"\n");
    assert_eq!(folder.run("trace m.lotos t.seq --evidence e.svg").status, 1);
    assert_has(&folder.read("e.svg"), "B !1");
    assert_eq!(folder.run("trace m.lotos t.seq --evidence t.seq").status, 2);
}

#[test]
fn labels_without_quotes_in_a_seq_file_are_no_valid_trace() {
    let folder = Folder::with(ECHO);
    folder.write("t.seq", "B !1\n");
    assert_eq!(folder.error("trace m.lotos t.seq"), "this line is a comment, not a step");
}

#[test]
fn every_branch_of_a_process_is_checked() {
    let folder = Folder::with(ECHO);
    let process = |last| {
        format!(
            "specification T [a, b] : noexit library NATURAL endlib behaviour T [a, b] where
             process T [a, b] : noexit := a !0; b !0; T [a, b] [] a !Succ (0); b !{last}; stop endproc endspec"
        )
    };
    folder.write("right.lotos", process("Succ (0)"));
    folder.write("wrong.lotos", process("0"));
    assert_eq!(folder.run("trace m.lotos right.lotos").out, "valid: all branches\n");
    assert_eq!(folder.json("trace m.lotos wrong.lotos", 1)["trace"], json!(["A !1"]));
    folder.write(
        "t.lnt",
        "module t is process MAIN [A, B: any] is A (5); B (5) end process end module",
    );
    assert_eq!(folder.run("trace m.lotos t.lnt").out, "valid: 2 steps\n");
}

#[test]
fn hidden_and_renamed_gates_keep_the_other_inputs_open() {
    let folder = Folder::with(ECHO);
    folder.write("r.ren", "rename\n\"B \\(.*\\)\" -> \"OUT \\1\"\n");
    folder.write("t.log", "A !900\nA !1\nB !1\n");
    assert_eq!(folder.json("trace m.lotos t.log --hide B", 1)["valid_steps"], 2);
    folder.write("t.log", "A !900\nOUT !900\nA !1\nOUT !2\n");
    assert_eq!(folder.json("trace m.lotos t.log --rename r.ren", 1)["valid_steps"], 3);
}

#[test]
fn a_stream_that_stays_open_gets_its_verdict_or_its_time_limit() {
    let folder = Folder::of(&[("m.aut", "des (0, 2, 2)\n(0, a, 1)\n(1, b, 0)\n")]);
    let feed = |options: &str, labels: &str| {
        let mut command = folder.command(&format!("trace m.aut - {options}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        // A run that is out of time may have ended already.
        let _ = pipe.write_all(labels.as_bytes());
        Run::from(child.wait_with_output().unwrap())
    };
    let run = feed("--timeout 60s", "a\nb\nb\na\n");
    assert_eq!(run.status, 1);
    assert_has(&run.out, "invalid at step 3 (line 3): b");
    assert_has(&run.out, "the trace so far, up to step 4,");
    assert_eq!(feed("--timeout 100ms", "a\nb\n").status, 3);
}

#[test]
fn a_wrong_verdict_is_explained() {
    let model = "des (0, 3, 2)\n(0, coin?, 1)\n(1, tea, 0)\n(1, milk, 0)\n";
    let test = "des (0, 4, 4)\n(0, \"coin?; OUTPUT\", 1)\n(1, \"tea; INPUT\", 2)\n(1, \"soup; INPUT\", 2)\n(2, \":PASS:\", 2)\n";
    let folder = Folder::of(&[
        ("m.aut", model),
        ("t.aut", test),
        ("right.aut", &test.replace("soup", "milk")),
    ]);
    assert_eq!(folder.json("test right.aut --against m.aut", 0)["mistake_count"], 0);
    let report = folder.json("test t.aut --against m.aut", 1);
    let found =
        [0, 1].map(|at| json!([report["mistakes"][at]["kind"], report["mistakes"][at]["path"][1]]));
    assert_eq!(
        found,
        [json!(["wrong-pass", "receive soup"]), json!(["wrong-fail", "receive milk"])]
    );
}

#[test]
fn what_testgen_writes_is_valid() {
    let folder = Folder::new();
    for name in ["cashpoint.lnt", "cashpoint.io", "cashpoint-fifty.aut"] {
        folder.write(name, std::fs::read(in_checkout("examples").join(name)).unwrap());
    }
    let purpose = "--purpose cashpoint-fifty.aut";
    for (kind, both) in
        [(purpose, ""), (&format!("{purpose} --all"), ""), ("--cover", ""), (purpose, "--queues 2")]
    {
        folder.json(&format!("testgen cashpoint.lnt --io cashpoint.io {kind} {both} -o t.aut"), 0);
        folder.json(&format!("test t.aut --against cashpoint.lnt --io cashpoint.io {both}"), 0);
    }
}

#[test]
fn a_graph_that_has_silence_as_a_label_takes_it_as_any_other() {
    let folder = Folder::with(ECHO);
    folder.write("t.aut", "des (0, 2, 3)\n(0, \":DELTA:\", 1)\n(1, \"<deadlock>\", 2)\n");
    folder.write("once.seq", "\":DELTA:\"\n\"<deadlock>\"\n");
    folder.write("twice.seq", "\":DELTA:\"\n\":DELTA:\"\n");
    assert_eq!(folder.run("trace t.aut once.seq").status, 0);
    assert_eq!(folder.json("trace t.aut twice.seq", 1)["rejections"][0]["step"], json!(2));
}

#[test]
fn a_large_suite_is_right_only_for_its_own_model() {
    let folder = Folder::with(ECHO);
    let options = "--range Nat=0..199 --input A";
    folder.json(&format!("testgen m.lotos --cover -o t.aut {options}"), 0);
    folder.write("other.lotos", folder.read("m.lotos").replace("b !n", "b !Succ (n)"));
    assert_eq!(folder.run(&format!("test t.aut --against m.lotos {options}")).status, 0);
    assert_eq!(folder.run(&format!("test t.aut --against other.lotos {options}")).status, 1);
    // Without a range it cannot be generated.
    assert_eq!(folder.run("test t.aut --against m.lotos --input A").status, 0);
}
