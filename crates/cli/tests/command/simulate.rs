//! `simulate`: the commands as a script gives them, the library's steps, and a real terminal.

mod agreement;
mod channel;
mod saved;
#[cfg(target_os = "linux")]
mod terminal;

use std::time::Duration;

use serde_json::{Value, json};

use crate::{Folder, LINK, Run, assert_has, in_checkout};

const ECHO: &str = "a ?n : Nat [n gt 2]; b !n + 1; stop";

impl Folder {
    /// A `;` ends a command.
    fn scripted(&self, arguments: &str, script: &str) -> Run {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        command.timeout(Duration::from_secs(120)).write_stdin(script.replace(';', "\n"));
        command.output().unwrap().into()
    }

    fn simulated(&self, arguments: &str, script: &str, status: i32) -> Value {
        let run = self.scripted(&format!("simulate {arguments} --json"), script);
        assert_eq!(run.status, status, "{script}: {}{}", run.out, run.err);
        serde_json::from_str(&run.out).unwrap()
    }
}

fn texts(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].as_str().unwrap().to_string()).collect()
}

fn last(report: &Value) -> &Value {
    report["commands"].as_array().unwrap().last().unwrap()
}

fn last_menu(report: &Value) -> Vec<String> {
    texts(&last(report)["menu"]["moves"], "label")
}

fn lnt(body: &str) -> Folder {
    let text = format!(
        "module m is type Set is set of Nat end type type Pair is pair (x: Int, y: Bool) end type
         process MAIN [A, B: any] is var x, y, z: Nat, s: Set, p: Pair, r: Real, t: String in
         {body} end var end process end module"
    );
    Folder::of(&[("m.lnt", &text)])
}

#[test]
fn an_unbounded_input_takes_typed_picked_and_computed_values() {
    let folder = Folder::with(ECHO);
    assert_eq!(last_menu(&folder.simulated("m.lotos", "", 0)), ["A ?n:Nat [n gt 2]"]);
    for (script, value) in [
        ("1 1000", 1000),
        ("1;7", 7),
        ("1 #2", 4),
        ("1;#1", 3),
        ("A !9", 9),
        ("take a!9", 9),
        ("a 6 * 7", 42),
        ("1 Succ (Succ (Succ (0)))", 3),
    ] {
        let trace = &folder.simulated("m.lotos", &format!("{script};1"), 0)["trace"];
        assert_eq!(*trace, json!([format!("A !{value}"), format!("B !{}", value + 1)]), "{script}");
    }
}

#[test]
fn mistakes_are_refused_and_lose_no_step() {
    let folder = Folder::with(&format!("b; {ECHO}"));
    let mistakes = "1 2;1 true;1 3, 4;1 (;1 #0;7;0;99999999999999999999999;A !1;bakc;back x;goto 9;\
                    forward;save;save no/such/folder;save m.lotos;resume m.lotos;load no.seq;state 1;1 10";
    let report = folder.simulated("m.lotos --range Nat=0..9", &format!("1;{mistakes};1 3"), 2);
    assert_eq!(report["trace"], json!(["B", "A !3"]));
    let errors = texts(&report["errors"], "message");
    assert_eq!(errors.len(), mistakes.split(';').count(), "{errors:?}");
    assert_eq!(errors[0], "`n gt 2` is false with n = 2");
    assert_eq!(errors[errors.len() - 1], "`10` is outside the range 0..9 of `Nat`");
    assert_has(&folder.read("m.lotos"), "specification");
}

#[test]
fn typed_values_keep_to_the_bounds_and_invariants_of_lnt_types() {
    let folder = lnt("A (?s, ?p, ?r, ?t, ?x); B (s, p, r, t, x)");
    let report =
        folder.simulated("m.lnt", r#"1 {2, 1, 2}, pair (-3, true), 0.5, "a, b", 2 + 3"#, 0);
    assert_eq!(last_menu(&report), [r#"B !{1, 2} !PAIR (-3, TRUE) !0.500000 !"a, b" !5"#]);
    let report = folder.simulated("m.lnt", r#"1 {}, pair (0, true), 0.5, "", 256;random 2"#, 2);
    assert_has(&texts(&report["errors"], "message")[0], "256");
    assert_eq!(report["trace"].as_array().unwrap().len(), 2);
}

#[test]
fn suggestions_start_where_the_predicate_does() {
    let report = Folder::with("a ?n : Nat [n gt 1000]; stop").simulated("m.lotos", "values 1 2", 0);
    let expected =
        json!({ "inputs": ["n:Nat"], "examples": [["1001"], ["1002"]], "are_all": false });
    assert_eq!(last(&report)["values"], expected);
    let refuted = Folder::with("a ?n : Nat [n lt 2]; stop || a ?m : Nat [m gt 5]; stop");
    assert_has(&refuted.scripted("simulate m.lotos", "").out, "deadlock");
}

#[test]
fn a_choice_over_an_infinite_sort_asks_for_its_value_and_commits_nothing() {
    let folder = Folder::with("(choice n : Nat [] [n gt 5] -> a !n; stop) [] b; stop");
    assert_eq!(last_menu(&folder.simulated("m.lotos", "", 0)), ["B", "choose ?n:Nat [n gt 5]"]);
    assert_eq!(last_menu(&folder.simulated("m.lotos", "2 77", 0)), ["A !77", "B"]);
    folder.simulated("m.lotos", "2 5", 2);
    for script in ["2 77;1;save s;goto 0;resume s", "A !77"] {
        assert_eq!(folder.simulated("m.lotos", script, 0)["trace"], json!(["A !77"]));
    }
    let folder = lnt("x := any Nat; y := any Nat; z := any Nat; A (x, y, z)");
    assert_eq!(folder.simulated("m.lnt", "1 7;1 8;10", 0)["trace"], json!(["A !7 !8 !9"]));
    assert_eq!(folder.simulated("m.lnt", "random 9", 0)["trace"].as_array().unwrap().len(), 2);
}

#[test]
fn equal_labels_show_the_variables_that_tell_them_apart() {
    let folder = lnt("y := any Nat where y < 2; x := any Nat; A; B (x)");
    let report = folder.simulated("m.lnt", "menu x = 200;201", 0);
    assert_eq!(report["commands"][0]["menu"]["count"], 256);
    let listed = &report["commands"][1]["menu"]["moves"];
    assert_eq!(listed[0]["chosen"][0], json!({ "name": "x", "value": "200" }));
    assert_eq!(last_menu(&report), ["B !200"]);
    assert_has(&folder.scripted("simulate m.lnt", "more").out, "and 216 more");
}

#[test]
fn a_fault_spoils_only_its_own_move() {
    let folder = lnt("x := 0; alt A (1 div x) [] y := 1 div x; A (y) [] B; A end alt");
    let report = folder.simulated("m.lnt", "1;3;B;A", 2);
    let moves = report["commands"][0]["menu"]["moves"].as_array().unwrap();
    assert_eq!(
        moves.iter().map(|it| it["error"].is_string()).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert_eq!(
        (report["errors"].as_array().unwrap().len(), &report["trace"]),
        (2, &json!(["B", "A"]))
    );
}

#[test]
fn the_tree_keeps_every_path_and_forward_follows_the_last() {
    let folder = Folder::with("a; (a; stop [] b; a; exit)");
    let report = folder.simulated("m.lotos", "1;1;back;2;1;back 3;1;forward 9;preview 1;tree", 0);
    assert_eq!((&report["trace"], &report["node"]), (&json!(["A", "B", "A"]), &json!(4)));
    let parents = last(&report)["tree"].as_array().unwrap().iter().map(|it| it["parent"].as_u64());
    assert_eq!(parents.collect::<Vec<_>>(), [None, Some(0), Some(1), Some(1), Some(3)]);
    let out = folder.scripted("simulate m.lotos", "1;1;goto 1;B;A;exit").out;
    assert_has(&out, "at node 2, after 2 steps: deadlock");
    assert_has(&out, "at node 5, after 4 steps: the model has terminated");
}

#[test]
fn the_state_shows_operators_offers_and_where_processes_stopped() {
    let behaviour = "P [a] (1) |[a]| (a !1; b; exit >> a !2; stop [> b; stop)
        where process P [g] (n : Nat) : noexit := [n lt 2] -> g !n; P [g] (n + 1) endproc";
    let folder = Folder::with(behaviour);
    folder.write("m.lotos", folder.read("m.lotos").replace("[a, b] : exit", "[a, b] : noexit"));
    let report = folder.simulated("m.lotos", "state;1;state", 0);
    let [before, after] = [1, 3].map(|it| &report["commands"][it]["behaviour"]);
    assert_eq!(texts(before, "kind"), ["parallel", "process", "sequence", "process", "sequel"]);
    assert_eq!(texts(&before[1]["offers"], "label"), ["A !1"]);
    assert_eq!((&after[1]["kind"], &after[1]["line"]), (&json!("stopped"), &json!(4)));
    assert_eq!(after[1]["variables"], json!([{ "name": "n", "value": "2" }]));
}

#[test]
fn a_branch_that_has_ended_is_shown_until_the_others_end_too() {
    let report = Folder::with("a; exit |||\nb; exit").simulated("m.lotos", "A;B", 0);
    let actions = last(&report)["menu"]["moves"][0]["actions"].as_array().unwrap();
    assert_eq!(Vec::from_iter(actions.iter().map(|it| &it["line"])), [3, 4]);

    let folder = lnt("par A (?x) || B (?y) end par; A (x, -- the first\n (* then *) y)");
    let report = folder.simulated("m.lnt", "A 1;state;B 2;state", 0);
    let [one, both] = [2, 4].map(|it| &report["commands"][it]["behaviour"]);
    assert_eq!(texts(&one[2]["offers"], "label"), ["exit"]);
    assert_eq!(texts(both, "text"), ["A (x, y)"]);
    assert_eq!(texts(&both[0]["variables"], "value"), ["1", "2"]);
}

#[test]
fn processes_of_one_name_are_numbered() {
    let folder = Folder::with(
        "a; stop ||| P [b] ||| P [b] where process P [g] : noexit := g; g; stop endproc",
    );
    let out = folder.scripted("simulate m.lotos", "3").out;
    assert_has(&out, "  2. B\n       P#2 ");
    assert_has(&out, "[1] B\n      P#3 ");
    assert!(!out.contains("#1"), "{out}");
}

#[test]
fn options_and_other_models_apply() {
    let folder = Folder::with(
        "stop where process P [g, h] (k : Nat) : noexit := g ?n : Nat; h !n + k; stop endproc",
    );
    folder.write("r.ren", "rename\n\"B \\(.*\\)\" -> \"OUT \\1\"\n");
    let report =
        folder.simulated("m.lotos --root P~[a,b]~(10) --hide A --rename r.ren", "A !5;OUT !15", 0);
    assert_eq!(
        (&report["trace"], &report["commands"][0]["menu"]["moves"][0]["label"]),
        (&json!(["i", "OUT !15"]), &json!("i"))
    );

    folder.write("link.aut", LINK);
    folder.write("n.exp", "hide GET in \"link.aut\" |[PUT]| \"link.aut\" end hide");
    assert_eq!(folder.simulated("link.aut", "PUT;i;2", 0)["trace"], json!(["PUT", "i", "GET"]));
    let report = folder.simulated("n.exp", "PUT;state", 0);
    assert_eq!(texts(&last(&report)["behaviour"], "kind"), ["process"; 2]);
    assert_eq!(texts(&last(&report)["behaviour"][1]["offers"], "label"), ["i", "GET"]);
    assert_eq!(report["commands"][1]["path"][0]["actions"].as_array().unwrap().len(), 2);
    let run = folder.scripted("cadp bcg_open link.aut simulator", "PUT;trace");
    assert_eq!((run.status, &*run.err), (0, ""));
    assert_has(&run.out, "> trace\n[1] PUT\n");
}

#[test]
fn a_script_sees_no_escape_code_even_in_a_label() {
    let folder = Folder::of(&[("g.aut", "des (0, 1, 2)\n(0, \"A\x1b[2J\", 1)\n")]);
    let run =
        folder.scripted("simulate g.aut", "\u{feff}# a comment\r;\r;1 2\r;1\r;trace;tree;\x1b[2J");
    assert!(run.status == 2 && !(run.out + &run.err).contains('\x1b'));
}

#[test]
fn a_seed_repeats_random_steps() {
    let (folder, model) = (Folder::new(), in_checkout("examples/abp.lnt"));
    let trace = |seed: u64| {
        folder.simulated(&format!("{} --seed {seed}", model.display()), "random 40", 0)["trace"]
            .clone()
    };
    assert_eq!(trace(1), trace(1));
    assert_ne!(trace(1), trace(2));
}

#[test]
fn a_long_path_is_walked_shown_and_saved_without_recursion() {
    let folder = Folder::of(&[("link.aut", LINK)]);
    let run =
        folder.scripted("simulate link.aut", "random 20K;back 19K;random 5;tree;trace;save s");
    assert!(run.status == 0 && run.out.lines().count() < 300, "{}", run.err);
    assert_has(&folder.scripted("simulate link.aut --resume s", "").out, "after 1005 steps");
    let report = folder.simulated("link.aut --max-memory 1M", "random 1M;save t", 3);
    assert_eq!((&report["limit"], folder.path("t").exists()), (&json!("memory"), false));
}

#[test]
fn evidence_loads_and_the_state_expands() {
    let folder = Folder::with("hide c, d in c; a; stop [] d; b ?x : Bool; a !x; stop");
    folder.write("t.seq", "\"i\"\n\"B !TRUE\"\n");
    let report = folder.simulated("m.lotos", "load t.seq;trace", 0);
    assert_eq!(texts(&last(&report)["path"], "unhidden"), ["D", "B !TRUE"]);
    folder.write("low.seq", "\"i\"\n\"b!true\"\n");
    folder.write("t.json", report.to_string());
    for script in ["load low.seq", "load t.json"] {
        assert_eq!(folder.simulated("m.lotos", script, 0)["trace"], report["trace"]);
    }
    folder.simulated("m.lotos", "2;expand 3 rest.lotos;1 true;1;save u.seq", 0);
    assert_eq!(crate::size(&folder.json("generate rest.lotos", 0)), (4, 4));
    assert_has(&folder.read("u.seq"), "\"A !TRUE\"\n<deadlock>");
    folder.write("t.seq", "\"i\"\n\"B !TRUE\"\n\"A !FALSE\"\n");
    let report = folder.simulated("m.lotos", "load t.seq", 2);
    assert_has(&texts(&report["errors"], "message")[0], "step 3");
    assert_eq!(last_menu(&report), ["A !TRUE"]);
    folder.write("t.seq", "\"C\"\n");
    let run = folder.scripted("simulate m.lotos --quiet", "2;load t.seq;1 true");
    assert_has(&run.err, "possible there: `i`");
    assert_has(&run.out, "[2] B !TRUE");
}

/// Each transcript is a command, and then what it prints, which echoes the script.
#[test]
fn the_manual_shows_what_a_script_prints() {
    let page = std::fs::read_to_string(in_checkout("docs/simulating.md")).unwrap();
    let blocks = page.split("```console\n$ karri ").skip(1).flat_map(|it| it.split("```").next());
    let transcripts: Vec<_> = blocks.flat_map(|block| block.split_once(" < script\n")).collect();
    assert!(transcripts.len() > 1);
    for (arguments, shown) in transcripts {
        let script: Vec<_> = shown.lines().filter_map(|line| line.strip_prefix("> ")).collect();
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_karri"));
        command.args(arguments.split(' ')).current_dir(in_checkout("examples"));
        let run = Run::from(command.write_stdin(script.join("\n")).output().unwrap());
        assert_eq!((&*run.out, &*run.err), (shown, ""));
    }
}
