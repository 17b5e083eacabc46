//! Charts and pictures of evidence.

use serde_json::Value;

use crate::{Folder, LINK, assert_has, in_checkout};

/// It faults after a rendezvous and a hidden step.
const FAULTY: &str = "module f is
    process Down [TICK: any] is var n: Nat in n := 1; loop TICK (n); i; n := n - 1 end loop end var end process
    process Hear [TICK: any] is var n: Nat in loop TICK (?n) end loop end var end process
    process MAIN [TICK: any] is par TICK in Down [TICK] || Hear [TICK] end par end process
    end module";

/// After PUT, both of its ways end in a state without successors.
const FORK: &str = "des (0, 3, 4)\n(0, PUT, 1)\n(1, A, 2)\n(1, B, 3)\n";

fn folder() -> Folder {
    let folder = Folder::of(&[("f.lnt", FAULTY), ("link.aut", LINK), ("fork.aut", FORK)]);
    for entry in std::fs::read_dir(in_checkout("examples")).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    folder
}

/// The value of each attribute of this name.
pub fn tags<'a>(svg: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!(" data-{name}=\"");
    svg.split(&start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

/// The texts that are shown.
pub fn texts(svg: &str) -> Vec<&str> {
    let before_ends = svg.split("</text>").filter(|part| part.contains("<text"));
    before_ends.map(|part| part.rsplit('>').next().unwrap()).collect()
}

/// The names of the lifelines of each step.
pub fn parties(svg: &str) -> Vec<String> {
    let groups = svg.split(" data-lifeline=\"").skip(1);
    let names: Vec<_> = groups.map(|group| texts(group)[0]).collect();
    let named = |all: &str| all.split(' ').map(|it| names[it.parse::<usize>().unwrap()]).collect();
    tags(svg, "lifelines").into_iter().map(named).map(|it: Vec<_>| it.join(" ")).collect()
}

pub fn chart(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(&format!("{arguments} --evidence why.svg"));
    assert!(folder.path("why.svg").exists(), "{arguments}: {}", run.err);
    let svg = folder.read("why.svg");
    std::fs::remove_file(folder.path("why.svg")).unwrap();
    svg
}

#[test]
fn a_rendezvous_joins_exactly_its_processes() {
    let svg = chart(&folder(), "deadlock bank.lnt");
    assert_eq!(parties(&svg), ["Clerk#1", "Clerk#1 Keeper#3", "Clerk#2", "Clerk#2 Keeper#4"]);
    assert_eq!(
        (tags(&svg, "step"), tags(&svg, "end")),
        (vec!["1", "2", "3", "4"], vec!["deadlock"])
    );
    for text in ["me = ALICE", "LOCK !BOB !SAVINGS", "UNLOCK !ALICE !CHECKING"] {
        assert!(texts(&svg).contains(&text), "{text}");
    }
}

#[test]
fn a_lasso_is_framed_and_hidden_steps_have_their_labels() {
    let svg = chart(&folder(), "livelock abp.lotos");
    // The sender goes on as `Transmit` and `Await`.
    assert_eq!(parties(&svg), ["Sender", "Sender DataChannel", "Sender", "DataChannel"]);
    assert_eq!((tags(&svg, "cycle"), tags(&svg, "end")), (vec!["1"], vec![]));
    assert!(texts(&svg).contains(&"SEND_DATA !FALSE !RED"));
}

#[test]
fn arrows_point_at_those_that_receive() {
    let folder = Folder::with(
        "a ?x : Nat; b; stop || a !1; b; stop || a !1; b; stop || a ?y : Nat; b; stop",
    );
    let svg = chart(&folder, "deadlock m.lotos");
    assert_eq!(tags(&svg, "lifelines"), ["0 1 2 3", "0 1 2 3"]);
    assert_eq!(tags(&svg, "receivers"), ["0 3", ""]);
}

#[test]
fn the_end_is_marked() {
    let end = |folder: &Folder, arguments| tags(&chart(folder, arguments), "end").join("");
    assert_eq!(end(&Folder::with("a; exit"), "simulate m.lotos --random 5"), "exit");
    assert_eq!(end(&Folder::with("a; exit"), "simulate m.lotos --random 1"), "");
    let accepted = Folder::with("a; (exit) >> stop");
    assert_eq!(end(&accepted, "deadlock m.lotos"), "deadlock");
    accepted.write("t.seq", "\"A\"\n\"B\"\n");
    assert_eq!(end(&accepted, "simulate m.lotos --replay t.seq"), "misfit");
    assert_eq!(end(&folder(), "generate f.lnt"), "error");
}

#[test]
fn a_network_has_a_lifeline_for_each_part_and_a_graph_has_one() {
    let folder = folder();
    folder.write("n.exp", "hide PUT in \"fork.aut\" |[PUT]| \"link.aut\" end hide");
    folder.write("t.seq", "\"i\"\n\"A\"\n\"GET\"\n");
    let svg = chart(&folder, "simulate n.exp --replay t.seq");
    assert_eq!(parties(&svg), ["fork.aut link.aut", "fork.aut", "link.aut"]);
    let hidden = chart(&folder, "deadlock fork.aut --hide PUT");
    assert_eq!(parties(&hidden), ["fork.aut", "fork.aut"]);
    assert!(texts(&svg).contains(&"PUT") && texts(&hidden).contains(&"PUT"));
}

#[test]
fn every_command_draws_its_evidence_and_says_what_it_said() {
    let folder = folder();
    folder.write("p.seq", "<until> [LOCK.*]\n");
    folder.write("q.xtl", "print (1)");
    folder.write("t.seq", "\"TICK !1\"\n");
    folder.write("tick.aut", "des (0, 1, 1)\n(0, \"TICK !1\", 0)\n");
    for arguments in [
        "deadlock bank.lnt --explain",
        "deadlock bank.lnt --symbolic",
        "deadlock bank.lnt --partial-order",
        "deadlock bank.lnt --bitstate=1M",
        "livelock abp.lnt",
        "verify bank.lnt -f [true*]<true>true",
        "verify bank.lnt --ltl G~(!\"LOCK~!BOB~!SAVINGS\")",
        "find bank.lnt p.seq",
        "compare -e strong tick.aut f.lnt",
        "compare -e weak-trace bank.lnt link.aut",
        "query f.lnt q.xtl",
        "generate f.lnt",
        "generate f.lnt --symbolic",
        "info f.lnt",
        "convert f.lnt -o f.aut",
        "reduce -e branching f.lnt",
        "reduce -e branching f.lnt --compositional --quiet",
        "simulate bank.lnt --random 6 --seed 1",
        "simulate f.lnt --replay t.seq",
    ] {
        let [plain, drawn] =
            ["", "--evidence why.svg"].map(|it| folder.run(&format!("{arguments} {it}")));
        assert_eq!(
            (plain.status, plain.out, plain.err),
            (drawn.status, drawn.out.replace("written to why.svg\n", ""), drawn.err),
            "{arguments}"
        );
        assert!(tags(&folder.read("why.svg"), "lifeline").len() >= 2, "{arguments}");
        std::fs::remove_file(folder.path("why.svg")).unwrap();
    }
    folder.write("s.svl", "\"why.svg\" = deadlock of \"bank.lnt\";");
    assert_eq!(folder.run("run s.svl").status, 0);
    assert_eq!(tags(&folder.read("why.svg"), "lifeline").len(), 4);
}

#[test]
fn evidence_that_branches_is_a_graph_and_each_formula_has_its_file() {
    let folder = folder();
    folder
        .json("verify fork.aut -f [PUT.A]false -f <PUT>(<A>true~and~<B>true) --evidence w.svg", 1);
    assert_eq!(parties(&folder.read("w.1.svg")).len(), 2);
    let graph = folder.read("w.2.svg");
    assert_eq!((tags(&graph, "step").len(), tags(&graph, "lifeline").len()), (3, 0));
}

#[test]
fn a_trace_is_drawn_on_its_model_or_alone() {
    let folder = folder();
    folder.run("deadlock bank.lnt --evidence why.seq");
    let run = folder.run("draw bank.lnt --trace why.seq -o on.svg");
    assert_eq!((run.status, &*run.out, &*run.err), (0, "", ""));
    assert_eq!(parties(&folder.read("on.svg")), parties(&chart(&folder, "deadlock bank.lnt")));
    folder.json("draw why.seq -o alone.svg", 0);
    assert_eq!(parties(&folder.read("alone.svg")), ["why.seq"; 4]);
    folder.json("draw abp.lnt --trace why.seq -o other.svg", 1);
    assert_eq!(tags(&folder.read("other.svg"), "end"), ["misfit"]);
}

#[test]
fn a_long_run_has_pages_and_shows_what_is_left_out() {
    let folder = Folder::of(&[("ring.aut", "des (0, 1, 1)\n(0, A, 0)\n")]);
    let run = folder.run("simulate ring.aut --random 5010 --evidence long.svg");
    assert_has(&run.err, "shows 5000 of the 5010 steps");
    let svg = folder.read("long.svg");
    assert_eq!((tags(&svg, "elided"), tags(&svg, "step")[4999]), (vec!["10"], "5010"));
    folder.run("simulate ring.aut --random 100 --evidence long.ps");
    assert!(folder.read("long.ps").matches("%%Page:").count() > 2);
    folder.run("simulate ring.aut --random 100 --evidence long.PDF");
    assert!(std::fs::read(folder.path("long.PDF")).unwrap().starts_with(b"%PDF"));
}

#[test]
fn labels_stay_text_and_no_input_is_replaced() {
    let folder = Folder::of(&[("x.aut", "des (0, 1, 2)\n(0, \"<script>&\", 1)\n")]);
    let svg = chart(&folder, "deadlock x.aut");
    assert!(texts(&svg).contains(&"&lt;script&gt;&amp;") && !svg.contains("<script"));
    folder.write("t.svg", "\"<script>&\"\n");
    assert_has(&folder.error("simulate x.aut --replay t.svg --evidence t.svg"), "already reads");
}

#[test]
fn of_runs_with_the_same_labels_a_comparison_draws_one_that_shows_the_difference() {
    let model = |behaviour: &str| {
        format!(
            "specification S [a, b, c] : noexit behaviour hide l, r, t in a; ({behaviour})
             where process Spin [t] : noexit := t; Spin [t] endproc endspec"
        )
    };
    let both = "(b; stop [] c; stop)";
    let folder = Folder::of(&[
        ("free.lotos", &model(&format!("t; {both}"))),
        ("now.lotos", &model(&format!("l; {both} [] r; c; stop"))),
        ("late.lotos", &model(&format!("l; t; {both} [] r; c; stop"))),
        ("calm.lotos", &model("c; b; stop")),
        ("spin.lotos", &model("l; c; b; stop [] r; c; (b; stop [] Spin [t])")),
    ]);
    for question in [
        "strong now.lotos free.lotos",
        "branching late.lotos free.lotos",
        "observational --method on-the-fly free.lotos late.lotos",
        "divbranching calm.lotos spin.lotos",
    ] {
        let svg = chart(&folder, &format!("compare -e {question}"));
        assert!(svg.contains("<title>2. R"), "{question}");
    }
}

#[test]
fn evidence_that_branches_names_the_hidden_steps_that_the_verdict_rests_on() {
    let model = "specification S [a, b, c] : noexit behaviour
        hide left, right in a; stop [] left; b; stop [] right; c; stop endspec";
    let folder = Folder::of(&[("m.lotos", model)]);
    for (refused, taken, other) in [("B", "RIGHT", "LEFT"), ("C", "LEFT", "RIGHT")] {
        let formula = format!("<\"A\">true~and~<tau>[\"{refused}\"]false");
        let svg = chart(&folder, &format!("verify m.lotos -f {formula}"));
        assert!(texts(&svg).contains(&taken) && !texts(&svg).contains(&other), "{formula}");
    }
}

fn exhibits(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder.write("events", "");
    folder.run(&format!("--events events {arguments}"));
    let events = folder.read("events");
    let mut last = events.lines().rev().map(|it| serde_json::from_str::<Value>(it).unwrap());
    let (exhibits, result) = (last.next().unwrap(), last.next().unwrap());
    assert_eq!(result["result"]["status"], folder.run(arguments).status);
    exhibits["exhibits"].as_array().unwrap().clone()
}

#[test]
fn an_error_in_a_part_that_runs_on_its_own_is_drawn_with_the_processes_of_that_part() {
    let model = "module m is type N is range 0 .. 1 of Nat with succ end type
        process P [G: any] is var n: N in n := 0; loop G (n); n := succ (n) end loop end var end process
        process Q [G: any] is loop G (?any N) end loop end process
        process MAIN [G: any] is par G in P [G] || Q [G] end par end process end module";
    let folder = Folder::of(&[("m.lnt", model), ("n.exp", "\"m.lnt\" ||| \"m.lnt\"")]);
    for command in ["deadlock n.exp", "generate m.lnt --interface m.lnt"] {
        folder.write("x.svg", "");
        assert_has(&folder.error(&format!("{command} --evidence x.svg")), "outside `N`");
        let svg = folder.read("x.svg");
        assert_eq!(tags(&svg, "lifelines")[0], "0 1", "{command}");
        assert_eq!(tags(&svg, "end"), ["error"]);
    }
}

#[test]
fn the_workbench_gets_steps_with_their_lines_as_a_chart_and_a_graph() {
    let folder = folder();
    let [found] = &exhibits(&folder, "deadlock bank.lnt")[..] else { panic!() };
    assert_eq!(
        found["steps"],
        folder.json("deadlock bank.lnt --explain", 1)["replays"][0]["steps"]
    );
    for view in ["chart", "graph"] {
        assert_eq!(tags(found[view].as_str().unwrap(), "step"), ["1", "2", "3", "4"]);
    }
    let both = "<\"ORDER~!BOB~!SAVINGS\">true~and~<\"ORDER~!ALICE~!SAVINGS\">true";
    let [tree] = &exhibits(&folder, &format!("verify bank.lnt -f {both}"))[..] else { panic!() };
    assert_eq!((&tree["branches"], &tree["steps"][1]["from"]), (&true.into(), &0.into()));
    assert_eq!(tree["steps"][1]["actors"][0]["process"], "Clerk");
    let sides = exhibits(&folder, "compare -e trace --preorder fork.aut link.aut");
    let told = |it: &Value| format!("{} {}", it["model"], it["length"]);
    assert_eq!(sides.iter().map(told).collect::<Vec<_>>(), ["\"fork.aut\" 2", "\"link.aut\" 1"]);
}
