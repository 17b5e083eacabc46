//! `karri test` on real processes: right ones, wrong ones, and ones that misbehave.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use karri_testkit::naive::{INTERNAL, NaiveGraph, ioco};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{Folder, Run, assert_has, in_checkout, run};

const MODEL: &str = "des (0, 2, 2)\n(0, PING?, 1)\n(1, \"PONG !1\", 0)\n";
const TEST: &str =
    "des (0, 3, 3)\n(0, \"PING?; OUTPUT\", 1)\n(1, \"PONG !1; INPUT\", 2)\n(2, \":PASS:\", 2)\n";

fn folder() -> Folder {
    Folder::of(&[("m.aut", MODEL), ("t.aut", TEST)])
}

fn test(folder: &Folder, arguments: &str, script: &str) -> Run {
    let mut command = folder.command(&format!("test --silence 5ms {arguments} -- sh -c"));
    command.arg(script);
    run(command)
}

fn first_run(arguments: &str, script: &str, status: i32) -> Value {
    let run = test(&folder(), &format!("{arguments} --json"), script);
    assert_eq!(run.status, status, "{script}: {}{}", run.out, run.err);
    serde_json::from_str::<Value>(&run.out).unwrap()["runs"][0].take()
}

#[test]
fn a_right_program_passes_however_it_spells_and_however_late_it_starts() {
    for script in [
        r#"while read l; do printf '\r\n  "PONG !1" \r\n'; done"#,
        "sleep 0.03; while read l; do echo pong!1; done; exit 1",
    ] {
        assert_eq!(first_run("t.aut", script, 0)["verdict"], "pass");
        assert_eq!(first_run("m.aut --runs 1 --steps 20 --seed 7", script, 0)["seed"], 7);
    }
    first_run("t.aut", "read l; printf 'PONG !1'", 0);
    first_run("t.aut", "read l; sleep 0.03; echo PONG !1", 0);
}

#[test]
fn a_crash_after_a_lost_race_is_no_failure_and_an_owed_output_is_awaited() {
    let folder = Folder::of(&[
        ("late.aut", "des (0, 3, 3)\n(0, LATE, 1)\n(0, PIN?, 2)\n(2, OK, 1)\n"),
        ("owed.aut", "des (0, 3, 3)\n(0, LATE, 1)\n(0, PIN?, 2)\n(1, PIN?, 2)\n"),
    ]);
    for (model, script) in [
        ("late.aut", "echo LATE; read l && exit 1; exit 0"),
        ("owed.aut", "exec 3<&0; cat <&3 > /dev/null & sleep 0.02; echo LATE; wait"),
    ] {
        let run = test(&folder, &format!("{model} --seed 1 --runs 4 --steps 100"), script);
        assert_eq!(run.status, 0, "{}", run.out);
    }
}

#[test]
fn a_suite_tells_what_it_has_left_out() {
    let other = "des (0, 5, 4)\n(1, \"BUSY; INPUT\", 3)\n(3, \"AGAIN?; OUTPUT\", 2)";
    let folder = Folder::of(&[("t.aut", &TEST.replace("des (0, 3, 3)", other))]);
    let run = test(&folder, "t.aut", "read l; echo PONG !1");
    assert_has(&run.out, "reached 2 of the tests' 3 states; never seen: `AGAIN?`, `BUSY`\n");
}

#[test]
fn each_way_to_misbehave_has_its_result() {
    let silent = "expected `PONG !1`, but got silence";
    for (script, message, hint) in [
        ("read l; echo oops >&2; exit 7", "exited with status 7", ""),
        ("read l; kill -SEGV $$", "died of signal 11 (SIGSEGV)", ""),
        ("read l; echo PONG !1; exit 3", "exited with status 3", ""),
        ("read l", silent, "had exited"),
        (r"printf 'a\377\n'; cat", r"not UTF-8: `a\xff`", ""),
        ("yes", "but got `y`", ""),
        ("cat /dev/zero", "a line of more than 1048576 bytes", ""),
        ("read l; printf 'PONG !1'; read l", silent, "without a line end"),
        ("cat > /dev/null", silent, "flush"),
    ] {
        let run = first_run("t.aut", script, 1);
        assert_has(run["message"].as_str().unwrap(), message);
        assert_has(run["hint"].as_str().unwrap_or(""), hint);
    }
    for script in ["sleep 100", "read l; while :; do :; done", "yes ''", "read l; yes >&2"] {
        let run = first_run("t.aut --patience 30ms", script, 1);
        let message = run["message"].as_str().unwrap();
        assert!(message == silent || message.contains("has not read its input"), "{message}");
        assert!(run["stderr"].as_str().unwrap().len() < 5000);
    }
}

#[test]
fn a_program_that_cannot_start_is_an_error_also_in_junit() {
    let folder = folder();
    let run = folder.run("test t.aut --junit r.xml -- ./none");
    assert_eq!((run.status, &*run.out), (2, ""));
    assert_has(&run.err, "cannot start `./none`");
    assert_has(&folder.read("r.xml"), r#"<error type="error" message="cannot start `./none`"#);
    folder.write("p.xml", "");
    assert_has(&folder.run("test t.aut --junit p.xml -- sh p.xml").err, "already reads");
}

#[test]
fn a_model_judges_only_with_the_directions_of_the_test() {
    let folder =
        Folder::of(&[("m.aut", &MODEL.replace('?', "")), ("t.aut", &TEST.replace('?', ""))]);
    assert_eq!(test(&folder, "t.aut --against m.aut --input PING", "echo PONG !1").status, 0);
    let run = test(&folder, "t.aut --against m.aut", "echo PONG !1");
    assert_eq!(run.status, 2);
    assert_has(&run.err, "sends `PING`, which is no input of the model");
}

#[test]
fn the_example_passes_online_and_its_other_faults_are_caught() {
    let folder = Folder::new();
    let [model, io, script] =
        ["lnt", "io", "sh"].map(|it| in_checkout(&format!("examples/cashpoint.{it}")));
    for fault in ["", "missing-output", "extra-output"] {
        let mut command = folder.command("test --seed 1 --runs 1 --steps 300 --silence 5ms --io");
        command.arg(&io).arg(&model).args(["--", "sh"]).arg(&script).arg(fault);
        assert_eq!(run(command).status, i32::from(!fault.is_empty()), "{fault}");
    }
}

/// Unlike the other pages, it writes files and leaves out the notes.
#[test]
fn the_walk_through_does_what_its_page_says() {
    let (folder, _) = crate::examples::examples();
    let page = std::fs::read_to_string(in_checkout("docs/testing.md")).unwrap();
    let page = page.split("## Running tests").next().unwrap();
    let quick = |line: &str| folder.run(&line.replace(" -- ", " --silence 5ms -- "));
    let mut statuses = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        for transcript in block.split("$ karri ").skip(1) {
            let (arguments, shown) = transcript.split_once('\n').unwrap();
            assert_eq!(quick(arguments).out, shown);
        }
        let commands = block.lines().filter_map(|line| line.strip_prefix("karri "));
        statuses.extend(commands.map(|arguments| quick(arguments).status));
    }
    assert_eq!(statuses, [0, 1, 1, 0, 0, 0, 1, 1, 1, 1]);
}

#[test]
fn no_process_is_left_however_karri_ends() {
    let is_alive = |id: &&str| Path::new("/proc").join(id).exists();
    let pause = || std::thread::sleep(Duration::from_millis(2));
    let daemon = "trap '' TERM HUP INT; (setsid sleep 100 & echo $! $$ > new); mv new ids";
    for signal in [None, Some(Signal::INT), Some(Signal::TERM), Some(Signal::KILL)] {
        let folder = folder();
        let mut command = folder.command("test t.aut --silence 5ms --patience 60s -- sh -c");
        let answer = if signal.is_none() { "read l; echo PONG !1" } else { ":" };
        command.arg(format!("{daemon}; {answer}; sleep 100"));
        let mut karri = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        (0..30_000).take_while(|_| !folder.path("ids").exists()).for_each(|_| pause());
        signal.into_iter().for_each(|it| kill_process(Pid::from_child(&karri), it).unwrap());
        let (status, ids) = (karri.wait().unwrap().code(), folder.read("ids"));
        let is_any_left = || ids.split_whitespace().any(|id| is_alive(&id));
        if signal == Some(Signal::KILL) {
            (0..30_000).take_while(|_| is_any_left()).for_each(|_| pause());
        } else {
            assert_eq!(status, Some(if signal.is_some() { 3 } else { 0 }));
        }
        assert!(!is_any_left(), "{signal:?}");
    }
}

#[test]
fn the_failing_trace_replays_up_to_its_bad_step() {
    let folder = folder();
    for (script, file, step) in [
        ("read l; echo PONG !2; cat", "why.seq", "`PONG !2`, is impossible"),
        (r"read l; printf 'a\rb\n'; cat", "odd.seq", r"`a\rb`, is impossible"),
        ("cat > /dev/null", "why.aut", "silence (`:DELTA:`), is impossible"),
    ] {
        let failed = test(&folder, &format!("m.aut --seed 1 --evidence {file}"), script);
        assert_has(&failed.out, "add: --seed 1 --runs 1");
        let replay = folder.run(failed.out.rsplit("to replay it: karri ").next().unwrap());
        assert_eq!(replay.status, 1);
        assert_has(&replay.out, step);
        assert!(replay.out.ends_with(":\n  PONG !1\n"), "{}", replay.out);
    }
    assert_eq!(test(&folder, "t.aut --evidence why.svg", "yes").status, 1);
    assert_has(&folder.read("why.svg"), "PING?");
}

#[test]
fn a_replay_keeps_what_a_silence_has_told() {
    let folder =
        Folder::with("a; (i; b; stop [] i; a; b !1; stop [] i; (b; stop [] a; b !2; stop))");
    for (last, status) in [("B !1", 0), ("B !2", 1)] {
        folder.write("t.seq", format!("\"A\"\n\":DELTA:\"\n\"A\"\n\"{last}\"\n"));
        folder.json("simulate m.lotos --replay t.seq --input A", status);
        let unknowing = folder.json("simulate m.lotos --replay t.seq", 0);
        assert_has(unknowing["warnings"][0]["message"].as_str().unwrap(), "only at the end");
    }
}

#[test]
fn in_the_workbench_a_command_needs_agreement() {
    let folder = folder();
    let run = |options: &str, file: &str| {
        folder.run(&format!("--within . --events e {options} test t.aut -- touch {file}"))
    };
    assert_has(&run("", "ran").err, "only if you agree");
    let told: Value = serde_json::from_str(folder.read("e").lines().last().unwrap()).unwrap();
    assert_eq!(told["result"]["shell"]["lines"], json!([{ "line": 1, "text": "touch ran" }]));
    let agreed = format!("--agreement {}", told["result"]["shell"]["agreement"].as_str().unwrap());
    assert_eq!((run(&agreed, "other").status, folder.listing().len()), (2, 3));
    assert_eq!((run(&agreed, "ran").status, folder.path("ran").exists()), (1, true));
}

/// It takes a step of its own where it can, and else reads.
fn as_script(graph: &NaiveGraph) -> String {
    let state = |state| {
        let own = graph.successors(state).find(|step| !ioco::is_input(step.0));
        let inputs = graph.successors(state).map(|(label, next)| format!("'{label}') s={next};;"));
        match own {
            Some((INTERNAL, next)) => format!("{state}) s={next};;"),
            Some((label, next)) => format!("{state}) echo {label}; s={next};;"),
            None => {
                format!("{state}) read l || exit; case $l in {} esac;;", inputs.collect::<String>())
            }
        }
    };
    let states: String = (0..graph.state_count()).map(state).collect();
    format!("s=0; while :; do case $s in {states} esac; done")
}

#[test]
fn a_program_that_conforms_passes_over_real_pipes() {
    let folder = Folder::new();
    for seed in karri_testkit::seeds(0..6) {
        let model = ioco::sized_model(seed, 6, ioco::Shape::Nondeterministic);
        let Some(right) = ioco::implementation(&model, seed) else { continue };
        let rows =
            model.transitions().map(|(from, label, to)| format!("({from}, {label}, {to})\n"));
        let head = format!("des (0, {}, 6)\n", model.transition_count());
        folder.write("m.aut", head + &rows.collect::<String>());
        let options = format!("m.aut --seed {seed} --steps 20 --runs 2 --jobs 2");
        let run = test(&folder, &options, &as_script(&right));
        assert_eq!(run.status, 0, "seed {seed}: {}{}", run.out, run.err);
    }
}
