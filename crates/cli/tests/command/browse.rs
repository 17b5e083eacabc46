//! The door of the graph view.

mod twin;
mod view;

use serde_json::{Value, json};

use self::view::{View, index, is_near, list};
use crate::{ENDLESS, Folder, LINK, assert_has, switches};

fn complaint(reply: &Value) -> &str {
    reply["errors"][0]["message"].as_str().unwrap()
}

fn kinds(view: &View) -> Vec<&str> {
    view.states().values().map(|state| state["kind"].as_str().unwrap()).collect()
}

#[test]
fn draw_makes_of_a_saved_layout_what_the_view_exports() {
    let (whole, endless) = (switches(3), ENDLESS.to_owned());
    for (behaviour, style) in [(&whole, "layered"), (&whole, "diamonds-3d"), (&endless, "diamonds")]
    {
        let folder = Folder::with(behaviour);
        let mut view = View::open(&folder, "m.lotos");
        view.ask(json!({ "do": "arrange", "style": style }));
        view.ask(json!({ "do": "turn", "camera": { "yaw": 71.3, "pitch": -12.7 } }));
        let (id, label) = (view.states()[&1]["id"].clone(), view.steps().pop_first().unwrap().1);
        let step = json!({ "from": 0, "label": label, "to": id });
        view.ask(json!({ "do": "move", "state": id, "to": [-300.123, 40.456] }));
        view.ask(json!({ "do": "bend", "step": step, "bends": [[-200.789, -90]] }));
        view.ask(json!({ "do": "label", "step": step, "to": [-222, -111] }));
        assert_eq!(view.places()[&1], json!([-300.1, 40.5]));
        let bent = list(&view.scene["edges"]).iter().find(|it| it["at"] == json!([-222.0, -111.0]));
        assert_eq!(bent.unwrap()["bends"], json!([[-200.8, -90.0]]));

        let layout = view.layout();
        folder.write("m.lotos.layout", &layout);
        for format in ["svg", "pdf", "ps", "dot"] {
            let [seen, drawn] = ["seen", "drawn"].map(|name| format!("{name}.{format}"));
            view.ask(json!({ "do": "export", "path": seen, "withTrace": false }));
            folder.json(&format!("draw m.lotos --layout m.lotos.layout -o {drawn}"), 0);
            let [seen, drawn] = [seen, drawn].map(|it| std::fs::read(folder.path(&it)).unwrap());
            assert!(seen == drawn, "{style} as {format}");
        }
        let (mut again, reply) =
            View::open_with(&folder, "m.lotos", json!({ "do": "open", "layout": layout }));
        assert!(is_near(&again.scene["edges"], &view.scene["edges"]), "{style}");
        assert_eq!(reply["warnings"], Value::Null);
        assert_eq!(again.layout(), layout);
    }
}

#[test]
fn termination_deadlock_and_a_run_time_error_are_told_apart() {
    let folder = Folder::with("a; b !(1 div 0); stop");
    folder.write("g.aut", "des (0, 4, 4)\n(0, exit, 1)\n(0, a, 2)\n(0, exit, 3)\n(0, a, 3)\n");
    let view = View::open(&folder, "g.aut --hide exit");
    assert_eq!(kinds(&view), ["plain", "terminated", "deadlock", "deadlock"]);
    let mut view = View::open(&folder, "m.lotos");
    assert_eq!(kinds(&view), ["plain", "faulty"]);
    assert_eq!(view.at("describe", 1)["details"]["fault"]["line"], 3);
}

#[test]
fn a_step_leads_to_each_action_that_meets_in_it_even_when_hidden() {
    let folder = Folder::with("(b; stop []\n a; stop) |[a]|\n  a; stop");
    let mut view = View::open(&folder, "m.lotos --hide A");
    let to = view.steps().into_iter().find(|step| step.1 == "i").unwrap().2;
    let step = json!({ "from": 0, "label": "i", "to": view.states()[&to]["id"] });
    let reply = view.ask(json!({ "do": "locate", "step": step }));
    let place = |it: &Value| json!([it["place"]["line"], it["place"]["column"]]);
    assert_eq!(
        list(&reply["actions"]).iter().map(place).collect::<Value>(),
        json!([[4, 2], [5, 3]])
    );
}

#[test]
fn a_trace_tells_which_of_several_steps_with_one_label_it_takes() {
    let folder = Folder::with("a; a; stop [] a; b; b; stop");
    let mut view = View::open(&folder, "m.lotos");
    view.ask(json!({ "do": "find", "state": 0, "text": "b" }));
    assert_eq!(view.ask(json!({ "do": "ranks" }))["ranks"], json!([2, null]));
}

#[test]
fn an_endless_model_unfolds_and_a_search_in_it_gives_up_without_a_verdict() {
    let folder = Folder::with(ENDLESS);
    let mut view = View::open(&folder, "m.lotos --max-states 30000");
    let (last, first) = (*view.states().keys().last().unwrap(), view.states().len());
    view.at("unfold", last);
    assert_eq!(view.states().len(), first + 2);
    assert!(!kinds(&view).contains(&"deadlock"));
    let reply = view.at("deadlock", last);
    assert_has(reply["warnings"][0]["message"].as_str().unwrap(), "with no answer");
    assert_has(complaint(&view.try_to(json!({ "do": "whole" }))), "at most");
    assert_eq!((view.states().len(), &view.status["states"]), (first + 2, &Value::Null));
}

#[test]
fn states_that_are_too_deep_for_a_number_keep_their_places_in_a_layout() {
    let folder = Folder::with(ENDLESS);
    let subject = "m.lotos --max-states 100";
    let mut view = View::open(&folder, subject);
    let mut state = json!(0);
    for _ in 0..70 {
        state = view.ask(json!({ "do": "find", "state": state, "text": "b" }))["found"].clone();
    }
    view.ask(json!({ "do": "around", "state": state }));
    view.ask(json!({ "do": "move", "state": state, "to": [-500, 70] }));
    assert!(list(&view.scene["states"]).iter().all(|it| it["name"].as_str().unwrap() < "0"));

    let layout = view.layout();
    let (again, reply) = View::open_with(
        &folder,
        subject,
        json!({ "do": "open", "layout": layout, "edited": true }),
    );
    assert_eq!((&reply["errors"], &reply["warnings"]), (&Value::Null, &Value::Null));
    // A star's number is the view's own, so the steps are compared by where their states are.
    let steps = |View { scene, .. }: &View| -> Vec<Value> {
        let at = |end: &Value| &scene["states"][index(end)]["at"];
        let texts = |edge: &Value| &scene["labels"][index(&edge["label"])]["texts"];
        let step = |edge: &Value| json!([at(&edge["from"]), texts(edge), at(&edge["to"])]);
        list(&scene["edges"]).iter().map(step).collect()
    };
    let (before, after) = (steps(&view), steps(&again));
    assert_eq!(before.len(), after.len());
    assert!(before.iter().all(|step| after.iter().any(|it| is_near(it, step))));

    folder.write("m.lotos.layout", &layout);
    let drawn =
        folder.json("draw m.lotos --layout m.lotos.layout -o m.svg --save-layout n.layout", 0);
    assert_eq!(drawn["states"], list(&view.scene["states"]).len());
    assert_has(&folder.read("n.layout"), r#""x":-500.0,"y":70.0"#);
}

#[test]
fn a_layout_that_is_broken_or_stale_is_named_and_the_graph_still_shows() {
    let folder = Folder::of(&[("g.aut", LINK)]);
    let open = |layout: &str| {
        View::open_with(&folder, "g.aut", json!({ "do": "open", "layout": layout, "edited": true }))
    };
    let (mut view, reply) = open("{\n  \"karri_layout\": x");
    assert_has(complaint(&reply), "line 2, column 19");
    let layout = view.layout();
    folder.write("g.aut", "des (0, 2, 3)\n(0, PUT, 1)\n(1, LOSE, 2)\n");
    let (changed, reply) = open(&layout);
    assert_has(reply["warnings"][0]["message"].as_str().unwrap(), "the model has changed");
    let (unedited, _) =
        View::open_with(&folder, "g.aut", json!({ "do": "open", "layout": layout }));
    assert_eq!(unedited.scene, View::open(&folder, "g.aut").scene);
    assert!(changed.places().len() == 3 && is_near(&changed.places()[&1], &view.places()[&1]));
}

#[test]
fn what_is_refused_changes_nothing_and_spares_the_model() {
    let folder = Folder::of(&[("g.aut", LINK), ("bad.aut", "des (0, 1, 1)\n(0, a, 5)\n")]);
    let mut view = View::open(&folder, "g.aut");
    view.at("trace", 1);
    let absent = json!({ "from": 0, "label": "GET", "to": 1 });
    for (request, cause) in [
        (json!({ "do": "dance" }), "bad request"),
        (json!({ "do": "unfold", "state": 9 }), "not shown"),
        (json!({ "do": "take", "step": { "from": 0, "label": "", "to": 9 } }), "no such"),
        (json!({ "do": "bend", "step": absent, "bends": [] }), "not shown"),
        (json!({ "do": "move", "state": 0, "to": [1e300, 0] }), "too far"),
        (json!({ "do": "export", "path": "g.png", "withTrace": true }), "`.png`"),
        (json!({ "do": "export-trace", "path": "g.aut" }), "g.aut"),
    ] {
        let reply = view.try_to(request);
        assert_has(complaint(&reply), cause);
        assert!(reply.get("scene").or(reply.get("patch")).is_none());
    }
    view.ask(json!({ "do": "export-trace", "path": "t.seq" }));
    assert_eq!((folder.read("t.seq").trim(), &*folder.read("g.aut")), ("\"PUT\"", LINK));
    let (_, reply) = View::open_with(&folder, "bad.aut", json!({ "do": "open" }));
    assert_eq!(reply["errors"][0]["line"], 2);
}
