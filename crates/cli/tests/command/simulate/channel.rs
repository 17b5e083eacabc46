//! The dialogue with the workbench.

use serde_json::{Value, json};

use super::{ECHO, texts};
use crate::charts::tags;
use crate::{Folder, assert_has};

const FORK: &str = "a; (b; exit [] b; a; stop)";

/// The answer that comes unasked, and then one to each request.
fn answers(folder: &Folder, requests: &[Value]) -> Vec<Value> {
    let mut command = assert_cmd::Command::from_std(folder.command("simulate m.lotos --channel"));
    command.write_stdin(requests.iter().map(|it| format!("{it}\n")).collect::<String>());
    let out = String::from_utf8(command.output().unwrap().stdout).unwrap();
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn take(number: usize, values: &[&str]) -> Value {
    json!({ "take": { "number": number, "values": values } })
}

fn exiting(behaviour: &str) -> Folder {
    let folder = Folder::with("stop");
    folder.write("m.lotos", format!("specification M [a, b] : exit behaviour {behaviour} endspec"));
    folder
}

fn complaint(answer: &Value) -> &str {
    answer["errors"][0]["message"].as_str().unwrap()
}

#[test]
fn a_step_tells_only_what_is_new_however_long_the_path() {
    let folder = Folder::with("P [a] where process P [a] : noexit := a; P [a] endproc");
    let all = answers(&folder, &[json!({ "run": "random 2000" }), take(1, &[])]);
    assert_eq!(all[1]["nodes"].as_array().unwrap().len(), 2000);
    assert_eq!(texts(&all[2]["nodes"], "label"), ["A"]);
    assert_eq!(all[2]["record"], json!({ "lines": "step 2001 2000 \"A\"\n", "last": "at 2001\n" }));
    assert!(all[2].to_string().len() < 2000);
}

#[test]
fn the_records_give_another_process_the_same_tree_with_its_ends() {
    let (folder, back) = (exiting(FORK), json!({ "run": "goto 1" }));
    let [first, second] = [1, 2].map(|number| take(number, &[]));
    let steps = [&first, &first, &first, &back, &second, &first, &back].map(Value::clone);
    let all = answers(&folder, &steps);
    let lines: String = all.iter().map(|it| it["record"]["lines"].as_str().unwrap()).collect();
    let restore = [json!({ "restore": lines + all[7]["record"]["last"].as_str().unwrap() })];
    let restored = &answers(&folder, &restore)[1];
    assert_eq!((&restored["is_whole"], &restored["point"]["node"]), (&json!(true), &json!(1)));
    let nodes = restored["nodes"].as_array().unwrap().iter();
    assert_eq!(
        nodes.map(|it| json!([it["parent"], it["label"], it["end"]])).collect::<Value>(),
        json!([
            [0, "A", null],
            [1, "B", null],
            [2, "exit", "exit"],
            [1, "B", null],
            [4, "A", "deadlock"]
        ])
    );
    assert_eq!(answers(&exiting("a; exit"), &restore)[1]["is_whole"], false);
}

#[test]
fn what_is_refused_moves_nothing_and_ends_nothing() {
    let requests = [json!("nonsense"), take(9, &[]), take(1, &["2"]), take(1, &["6 * 7"])];
    let all = answers(&Folder::with(ECHO), &requests);
    for (answer, cause) in all[1..4].iter().zip(["no request", "no move 9", "is false with n = 2"])
    {
        assert_has(complaint(answer), cause);
        assert!(answer["point"].is_null());
    }
    assert_eq!(texts(&all[4]["point"]["menu"]["moves"], "label"), ["B !43"]);
    assert_eq!(all[4]["point"]["changed"], json!([[0]]));

    let [broken] = &answers(&Folder::with("a; ; stop"), &requests)[..] else {
        panic!("it goes on")
    };
    assert_eq!((&broken["errors"][0]["file"], &broken["files"]), (&json!("m.lotos"), &Value::Null));
}

#[test]
fn a_search_takes_a_shortest_way_and_says_how_sure_a_miss_is() {
    let search = |folder: &Folder, label: Option<&str>| {
        answers(folder, &[json!({ "search": { "label": label } })]).remove(1)
    };
    let labels = |answer: Value| texts(&answer["nodes"], "label");
    assert_eq!(labels(search(&exiting(FORK), None)), ["A", "B", "A"]);
    assert_eq!(labels(search(&exiting("a; a; b; exit [] a; b; exit"), Some("b"))), ["A", "B"]);
    assert_has(complaint(&search(&exiting("a; exit"), None)), "no deadlock can be reached");
    let echo = Folder::with(ECHO);
    assert_eq!(labels(search(&echo, Some("a !123456"))), ["A !123456"]);
    assert_has(complaint(&search(&echo, Some("b !123456"))), "there may be one");
}

#[test]
fn a_chart_has_the_branch_that_was_taken_and_its_last_steps_keep_their_numbers() {
    // Both processes can do the first `a`, so labels alone do not tell who did.
    let folder = exiting("a; b; stop |[b]| a; b; stop");
    let chart = |most: usize| json!({ "chart": most });
    let [first, second] = [1, 2].map(|number| take(number, &[]));
    let save = json!({ "save": "path.svg" });
    let all = answers(&folder, &[second, chart(9), first.clone(), first, chart(2), save]);
    let [early, late] = [2, 5].map(|at| all[at]["chart"].as_str().unwrap());
    assert_eq!((tags(early, "lifelines"), tags(early, "end")), (vec!["1"], vec![]));
    assert_eq!((tags(late, "elided"), tags(late, "step")), (vec!["1"], vec!["2", "3"]));
    assert_eq!((tags(late, "lifelines"), tags(late, "end")), (vec!["0", "0 1"], vec!["deadlock"]));
    assert_eq!(tags(&folder.read("path.svg"), "lifelines"), ["1", "0", "0 1"]);
}

#[test]
fn evidence_is_followed_along_its_own_states_where_labels_fit_others() {
    // Each `a` leads elsewhere: to a deadlock, to `b`, and to the `a` that the formula forbids.
    let folder = exiting("a; stop [] a; b; b; stop [] a; b; a; stop");
    let menu = |follow: Value| {
        let answer = answers(&folder, &[json!({ "follow": follow })]).remove(1);
        assert_eq!(answer["errors"].as_array().map_or(0, Vec::len), 0, "{answer}");
        texts(&answer["point"]["menu"]["moves"], "label")
    };
    folder.write("f.mcl", "< \"A\" . \"B\" . \"A\" > true");
    let out = folder.command("verify m.lotos f.mcl --explain --json").output().unwrap().stdout;
    let steps = &serde_json::from_slice::<Value>(&out).unwrap()["replays"][0]["steps"];
    let ranks = [&steps[0]["rank"], &steps[1]["rank"]];
    assert_eq!(ranks, [&json!(3), &Value::Null]);
    assert_eq!(menu(json!({ "trace": ["A", "B"], "ranks": ranks })), ["A"]);
    assert_eq!(menu(json!({ "trace": ["A", "B"], "ranks": [2] })), ["B"]);
    // Ranks that an edit has spoilt give way to the labels, and to the end that is claimed.
    assert!(menu(json!({ "trace": ["A"], "ranks": [2], "isDeadEnd": true })).is_empty());
    assert!(menu(json!({ "trace": ["A", "B", "A"], "ranks": [9] })).is_empty());
}

#[test]
fn a_search_passes_a_state_of_many_moves_without_expanding_it_for_each() {
    let (folder, count) = (Folder::new(), 20_000);
    let fan: String = (0..count).map(|number| format!("(0, A{number}, 1)\n")).collect();
    folder.write("fan.aut", format!("des (0, {count}, 2)\n{fan}"));
    let mut command = assert_cmd::Command::from_std(folder.command("simulate fan.aut --channel"));
    let out = command.write_stdin("{\"search\": {}}\n").output().unwrap().stdout;
    assert_has(&String::from_utf8(out).unwrap(), "reached a deadlock in 1 step");
}
