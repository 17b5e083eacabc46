//! Random sessions, against a graph that is known whole.

use std::collections::BTreeSet;

use karri_testkit::naive::NaiveGraph;
use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;
use serde_json::{Value, json};

use super::view::{View, is_near, list, number};
use crate::Folder;

/// The fewest steps from a state to one that is sought.
fn distance(graph: &NaiveGraph, from: usize, is_sought: impl Fn(usize) -> bool) -> Option<usize> {
    let mut reached = BTreeSet::from([from]);
    (0..graph.state_count()).find(|_| {
        let is_found = reached.iter().any(|&state| is_sought(state));
        reached = reached.iter().flat_map(|&it| graph.successors(it).map(|step| step.1)).collect();
        is_found
    })
}

fn is_dead_end(graph: &NaiveGraph, state: usize) -> bool {
    graph.successors(state).next().is_none()
}

/// Just the transitions among the states are drawn, and each state says what is left out.
fn check_picture(view: &View, graph: &NaiveGraph) {
    let states = view.states();
    let among =
        graph.transitions().filter(|it| [it.0, it.2].iter().all(|s| states.contains_key(s)));
    assert_eq!(view.steps(), among.map(|(from, label, to)| (from, label.into(), to)).collect());
    for (&state, shown) in &states {
        let beyond = graph.successors(state).filter(|step| !states.contains_key(&step.1)).count();
        let kind = match beyond {
            _ if is_dead_end(graph, state) => "deadlock",
            0 => "plain",
            _ => "unexplored",
        };
        assert_eq!((&shown["kind"], &shown["beyond"]), (&json!(kind), &json!(beyond)), "{state}");
    }
    assert_eq!(view.status["isWhole"], states.len() == graph.state_count());
}

/// It gives the last state and the last label, if there should be a trace.
fn check_trace<'a>(
    reply: &'a Value,
    graph: &NaiveGraph,
    start: usize,
    length: Option<usize>,
) -> Option<(usize, &'a str)> {
    let trace = &reply["trace"];
    assert_eq!(trace["steps"].as_array().map(Vec::len), length, "{reply}");
    assert_eq!(list(&reply["warnings"]).len(), usize::from(length.is_none()));
    length?;
    assert_eq!((number(&trace["startName"]), &trace["isShortest"]), (start, &json!(true)));
    Some(list(&trace["steps"]).iter().fold((start, ""), |(from, _), step| {
        let (label, to) = (step["label"].as_str().unwrap(), number(&step["name"]));
        assert!(graph.successors(from).any(|it| it == (label, to)), "{from} -{label}-> {to}");
        (to, label)
    }))
}

fn play(view: &mut View, graph: &NaiveGraph, dice: &mut Dice) {
    let before = view.places();
    let state = dice.any(before.keys().copied()).unwrap();
    let action =
        dice.pick(&["unfold", "unfold", "fold", "around", "trace", "deadlock", "find", "go"]);
    match action {
        "trace" => {
            let length = distance(graph, 0, |it| it == state);
            let end = check_trace(&view.at(action, state), graph, 0, length).map(|end| end.0);
            assert_eq!(end, length.map(|_| state));
        }
        "deadlock" => {
            let length = distance(graph, state, |it| is_dead_end(graph, it));
            let reply = view.at(action, state);
            assert!(
                check_trace(&reply, graph, state, length).is_none_or(|it| is_dead_end(graph, it.0))
            );
        }
        "find" => {
            let offers = |it| graph.successors(it).any(|step| step.0 == "b");
            let length = distance(graph, state, offers).map(|steps| steps + 1);
            let id = view.states()[&state]["id"].clone();
            let reply = view.ask(json!({ "do": action, "state": id, "text": "B" }));
            assert!(check_trace(&reply, graph, state, length).is_none_or(|it| it.1 == "b"));
        }
        "go" => {
            let sought = dice.between(0, graph.state_count() - 1);
            let reply = view.ask(json!({ "do": action, "number": sought }));
            assert_eq!(reply["found"], view.states()[&sought]["id"]);
        }
        _ => drop(view.at(action, state)),
    }
    check_picture(view, graph);
    let after = view.places();
    if action == "unfold" {
        assert!(graph.successors(state).all(|step| after.contains_key(&step.1)));
    }
    if action != "around" {
        let stays = |(state, at)| after.get(state).map_or(action == "fold", |now| is_near(now, at));
        assert!(before.iter().all(stays), "{action}: {before:?} became {after:?}");
    }
    if before != after && dice.percent(30) {
        for (way, expected) in [("undo", before), ("redo", after)] {
            view.ask(json!({ "do": way }));
            assert_eq!(view.places(), expected);
        }
    }
}

#[test]
fn whatever_is_asked_the_picture_is_true_and_traces_are_shortest() {
    for seed in seeds(0..12) {
        let dice = &mut Dice::new(seed);
        let graph = random::sized_graph(seed, dice.between(1, 70));
        let head = format!("des (0, {}, {})\n", graph.transition_count(), graph.state_count());
        let lines =
            graph.transitions().map(|(from, label, to)| format!("({from}, {label}, {to})\n"));
        let folder = Folder::of(&[("g.aut", &(head + &lines.collect::<String>()))]);
        let style = dice.pick(&["layered", "diamonds", "diamonds-3d"]);
        let (mut view, _) =
            View::open_with(&folder, "g.aut", json!({ "do": "open", "style": style }));
        check_picture(&view, &graph);
        assert_eq!(view.status["isWhole"], true);
        view.at("around", 0);
        (0..25).for_each(|_| play(&mut view, &graph, dice));
    }
}

#[test]
fn a_model_too_large_to_show_has_the_numbers_of_generate() {
    let folder = Folder::with(&crate::switches(14));
    folder.json("generate m.lotos --hide B -o g.aut", 0);
    let text = folder.read("g.aut");
    let graph = NaiveGraph::from_transitions(text.lines().skip(1).map(|line| {
        let fields: Vec<_> = line.trim_matches(['(', ')']).split(", ").collect();
        (fields[0].parse().unwrap(), fields[1].trim_matches('"'), fields[2].parse().unwrap())
    }));
    let mut view = View::open(&folder, "m.lotos --hide B");
    assert_eq!((view.states().len(), &view.status["mayShowAll"]), (15, &json!(false)));
    let last = graph.state_count() - 1;
    view.ask(json!({ "do": "go", "number": last }));
    assert_eq!(check_trace(&view.at("trace", last), &graph, 0, Some(14)).unwrap().0, last);
    view.at("unfold", 3);
    check_picture(&view, &graph);
}
