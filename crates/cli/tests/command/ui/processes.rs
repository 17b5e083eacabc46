//! Children end without the server, and with it.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Workbench, endless, text_of, wait_for};
use crate::{LINK, assert_has};

/// Those of the server that are alive, once there are so many.
fn children(it: &Workbench, count: usize) -> Vec<i32> {
    wait_for(|| {
        let pids = fs::read_dir("/proc").unwrap().flatten();
        let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let own: Vec<_> = pids.filter(|&pid| living_parent(pid) == Some(it.server.id())).collect();
        (own.len() == count).then_some(own)
    })
}

/// None for a process that has ended.
fn living_parent(pid: i32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = status.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z").and(fields.next())?.parse().ok()
}

fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

fn begin_endless(it: &Workbench) -> Value {
    let id = it.begin("generate m.lotos --threads 1");
    it.socket("news").until(|news| news["id"] == id && news["news"] == "labels");
    id
}

#[test]
fn a_job_that_dies_becomes_a_result_and_the_server_lives() {
    let it = endless();
    for (cause, message) in [(Signal::KILL, "if memory ran out"), (Signal::USR2, "crashed")] {
        let id = begin_endless(&it);
        signal(children(&it, 1)[0], cause);
        let result = it.result(&id);
        assert_eq!(result["status"], Value::Null);
        assert_has(text_of(&result["failure"]), message);

        let mut editor = it.channel("lsp");
        signal(children(&it, 1)[0], cause);
        assert_has(&editor.cause(), message);
    }
    assert_eq!(it.run("check m.lotos")["status"], 0);
}

#[test]
fn a_run_that_does_not_heed_its_cancellation_is_killed() {
    let it = endless();
    let id = begin_endless(&it);
    signal(children(&it, 1)[0], Signal::STOP);
    it.post("runs/cancel", json!({ "id": id })).json();
    assert_eq!(it.result(&id)["failure"], "cancelled");
}

#[test]
fn a_channel_ends_with_its_page() {
    let it = Workbench::of(&[("in/m.aut", LINK)]);
    let simulator = it.channel("simulate m.aut");
    children(&it, 1);
    drop(simulator);
    children(&it, 0);
}

#[test]
fn what_a_script_starts_ends_with_its_run() {
    // `timeout` leaves the process group, and `setsid` the session.
    const SLEEPER: &str = "sh -c 'echo $$ > pid; exec sleep 600'";
    let orphan = format!("% (timeout 600 {SLEEPER} &); until [ -s pid ]; do sleep 0.01; done\n");
    let waiting = format!("% trap 'touch tidied' EXIT\n% setsid -w {SLEEPER}\n");
    for (script, ending) in [(&orphan, "own"), (&waiting, "cancel"), (&waiting, "Ctrl-C")] {
        let mut it = Workbench::of(&[("in/s.svl", script)]);
        let id = it.begin_script();
        let sleeper =
            wait_for(|| fs::read_to_string(it.folder.path("in/pid")).ok()?.trim().parse().ok());
        if ending == "cancel" {
            it.post("runs/cancel", json!({ "id": id })).json();
        }
        if ending != "Ctrl-C" {
            assert_eq!(it.result(&id)["status"], if ending == "own" { 0 } else { 3 });
            wait_for(|| living_parent(sleeper).is_none().then_some(()));
        }
        it.signal(Signal::INT);
        assert!(it.server.wait().unwrap().success());
        wait_for(|| living_parent(sleeper).is_none().then_some(()));
        assert_eq!(it.folder.path("in/tidied").exists(), ending != "own");
        assert_eq!(fs::read_dir(it.folder.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn no_child_outlives_the_server() {
    for ending in [Signal::INT, Signal::KILL] {
        let mut it = endless();
        begin_endless(&it);
        let _channels = [it.channel("lsp"), it.channel("simulate m.lotos")];
        let children = children(&it, 3);
        it.signal(ending);
        let status = it.server.wait().unwrap();
        wait_for(|| children.iter().all(|&pid| living_parent(pid).is_none()).then_some(()));
        if ending == Signal::INT {
            assert!(status.success());
            assert_eq!(fs::read_dir(it.folder.path("tmp")).unwrap().count(), 0);
        }
    }
}
