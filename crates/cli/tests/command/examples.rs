//! The examples in LNT agree with their README, and with their twins in LOTOS.

use std::fs;

use crate::{Folder, in_checkout};

/// A copy of the examples, and the names of the files.
pub fn examples() -> (Folder, Vec<String>) {
    let folder = Folder::new();
    for entry in fs::read_dir(in_checkout("examples")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    let names = folder.listing();
    (folder, names)
}

#[test]
fn each_model_has_no_warning_and_the_verdict_in_the_readme() {
    let (folder, names) = examples();
    let readme = folder.read("README.md");
    for name in names.iter().filter(|name| name.ends_with(".lnt")) {
        let row = readme.lines().find(|line| line.contains(&format!("[{name}]"))).expect(name);
        let is_model = row.starts_with(&format!("| [{name}]"));
        let run = folder.run(&format!("{} {name}", if is_model { "deadlock" } else { "check" }));
        assert_eq!((run.status, &*run.err), (row.ends_with("| yes |").into(), ""), "{name}");
    }
}

#[test]
fn each_twin_is_strongly_bisimilar_to_its_lotos() {
    let (folder, names) = examples();
    let twins = names.iter().filter_map(|name| name.strip_suffix(".lnt"));
    let twins = twins.map(|lnt| (lnt, format!("{}.lotos", lnt.replace('_', "-"))));
    let twins: Vec<_> = twins.filter(|(_, lotos)| names.contains(lotos)).collect();
    assert_eq!(twins.len(), 8);
    for (lnt, lotos) in twins {
        let options = match lnt {
            "fork_join" => "--rename fork-join.ren",
            "sliding_window" => "--root Protocol~[PUT,GET]~(2,2)",
            _ => "",
        };
        folder.json(&format!("compare -e strong {lnt}.lnt {lotos} {options}"), 0);
    }
}

#[test]
fn the_sliding_window_is_a_queue() {
    let roots = "--root Protocol~[PUT,GET]~(2,1) --root Service~[PUT,GET]~(2)";
    let models = "sliding_window.lnt sliding_window.lnt";
    examples().0.json(&format!("compare -e branching {models} {roots}"), 0);
}

#[test]
fn the_lift_breaks_a_contract_as_its_comment_says() {
    let (folder, _) = examples();
    folder.write(
        "lift.lnt",
        folder.read("lift.lnt").replace("and not (member (car.floor, calls))", ""),
    );
    let report = folder.json("deadlock lift.lnt", 2);
    assert_eq!(report["errors"][0]["file"], "floors.lnt");
    assert_eq!(report["trace"], serde_json::json!(["CALL !1", "MOVE !CAR (1, UP)"]));
}
