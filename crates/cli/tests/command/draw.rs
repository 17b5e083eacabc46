//! `draw` of a graph, and `bcg_draw`.

use std::process::Command;

use crate::charts::{tags, texts};
use crate::{ENDLESS, Folder, LINK, assert_has, size, switches};

/// The tooltip of each state.
fn states(svg: &str) -> Vec<&str> {
    let titles = svg.split("<title>state ").skip(1);
    titles.map(|rest| rest.split('<').next().unwrap()).collect()
}

fn drawn(folder: &Folder, arguments: &str) -> String {
    folder.json(&format!("draw {arguments} -o out.svg"), 0);
    folder.read("out.svg")
}

#[test]
fn a_model_is_drawn_with_the_states_and_steps_of_its_graph() {
    let folder = Folder::with(&switches(5));
    let generated = folder.json("generate m.lotos --hide B -o m.aut", 0);
    assert_eq!(size(&folder.json("draw m.lotos --hide B -o m.dot", 0)), size(&generated));
    folder.json("draw m.aut -o aut.DOT", 0);
    let sorted = |name: &str| {
        folder.read(name).lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(sorted("m.dot"), sorted("aut.DOT"));
    assert_eq!(folder.read("m.dot").matches("style = dashed").count(), 5 << 4);
    for layout in ["layered", "diamonds", "Diamonds-3D", "diamonds --view -40,10"] {
        let svg = drawn(&folder, &format!("m.lotos --layout {layout} --threads 1"));
        assert_eq!((tags(&svg, "state").len(), tags(&svg, "arrow").len()), (32, 5 << 5));
        assert_eq!(svg, drawn(&folder, &format!("m.lotos --layout {layout} --threads 3")));
    }
}

#[test]
fn termination_is_not_deadlock_even_when_hidden() {
    let folder = Folder::with("a; exit [] b; stop [] i; a; exit");
    let svg = drawn(&folder, "m.lotos --hide exit");
    let count = |kind| states(&svg).iter().filter(|it| it.ends_with(kind)).count();
    assert_eq!(["initial", "deadlock"].map(count), [1, 1]);
    let svg = drawn(&Folder::with("a; exit"), "m.lotos --hide exit");
    assert_eq!(states(&svg), ["0, initial", "1", "2, terminated"]);
    let folder = Folder::of(&[("apart.aut", "des (1, 1, 3)\n(1, a, 1)\n")]);
    assert_eq!(states(&drawn(&folder, "apart.aut")), ["0, deadlock", "1, initial", "2, deadlock"]);
}

#[test]
fn what_is_too_large_is_refused_with_advice_that_works() {
    for (model, is_finite) in [(ENDLESS.to_owned(), false), (switches(13), true)] {
        let folder = Folder::with(&model);
        let run = folder.run("draw m.lotos -o out.svg");
        assert_eq!((run.status, folder.listing()), (2, vec!["m.lotos".to_owned()]));
        assert_has(&run.err, "more than 5000 states or 30000 transitions");
        let advice: Vec<_> = run.err.split('`').skip(1).step_by(2).collect();
        let [depth, around, reduce, hide, _] = advice[..] else { panic!("{advice:?}") };
        assert!(
            texts(&drawn(&folder, &format!("m.lotos {depth}"))).contains(&"has steps not shown")
        );
        let near = drawn(&folder, &format!("m.lotos {}", around.replace("STATE", "6000")));
        assert!(tags(&near, "state").contains(&"6000"));
        if is_finite {
            let hidden = ["A", "B"].map(|gate| hide.replace("GATE", gate)).join(" ");
            assert_eq!(size(&folder.json(&format!("draw m.lotos {reduce} {hidden}"), 0)), (1, 1));
        }
    }
}

#[test]
fn a_huge_file_is_refused_by_its_start() {
    // What follows the header is never read.
    let folder = Folder::of(&[("huge.aut", "des (0, 1, 3000000)\nno transition\n")]);
    assert_has(&folder.error("draw huge.aut"), "too large to draw");
    assert_has(&folder.run("draw huge.aut --depth 1").err, "huge.aut:2:");
}

#[test]
fn a_neighbourhood_has_the_way_in_and_the_ways_out() {
    let chain: String = (0..9).map(|state| format!("({state}, a, {})\n", state + 1)).collect();
    let folder = Folder::of(&[("chain.aut", &format!("des (0, 9, 10)\n{chain}"))]);
    assert_eq!(
        states(&drawn(&folder, "chain.aut --around 5 --depth 1")),
        ["4", "5", "6, has steps not shown"]
    );
    assert_eq!(folder.error("draw chain.aut --around 10"), "there is no state 10");
    folder.json("draw chain.aut --max-states 5", 3);
}

#[test]
fn a_run_time_error_is_reported_and_marked() {
    let model = "module f is process MAIN [T: any] is var n: Nat in
        n := 1; loop T (n); n := n - 1 end loop end var end process end module";
    let folder = Folder::of(&[("f.lnt", model)]);
    let [drawn, generated] = ["draw f.lnt -o f.svg", "generate f.lnt"].map(|it| folder.json(it, 2));
    assert_eq!((&drawn["trace"], &drawn["errors"]), (&generated["trace"], &generated["errors"]));
    assert!(states(&folder.read("f.svg")).last().unwrap().ends_with("run-time error"));
}

#[test]
fn a_saved_layout_is_used_again_and_outlasts_a_change() {
    let folder = Folder::of(&[("link.aut", LINK)]);
    let first = drawn(&folder, "link.aut --save-layout link.aut.layout");
    assert_eq!(texts(&drawn(&folder, "link.aut --layout link.aut.layout")), texts(&first));

    let places = r#"{"karri_layout": 1, "states": [{"number": 1, "x": 777, "y": -55}]}"#;
    folder.write("hand.layout", places);
    let svg = drawn(&folder, "link.aut --layout hand.layout --save-layout link.aut.layout");
    assert_eq!(tags(&svg, "state"), ["0", "1"]);

    folder.write("link.aut", LINK.replace("3, 2)", "4, 3)") + "(1, LOSE, 2)\n");
    let run = folder.run("draw link.aut --layout link.aut.layout");
    assert_has(
        &run.err,
        "the model has changed since this layout was made: state 1 has a new successor",
    );
    assert_has(&folder.read("link.svg"), r#"<circle cx="777" cy="-55""#);
    assert_eq!((run.status, tags(&folder.read("link.svg"), "state").len()), (0, 3));

    folder.write("bad.layout", "{\"karri_layout\": 1,\r\n  \"states\": 3}");
    let error = &folder.json("draw link.aut --layout bad.layout", 2)["errors"][0];
    assert_eq!(
        (&error["file"], &error["line"], &error["column"]),
        (&"bad.layout".into(), &2.into(), &13.into())
    );
}

#[test]
fn no_picture_replaces_an_input_or_a_file_that_nobody_named() {
    let folder =
        Folder::of(&[("link.aut", LINK), ("link.svg", "<svg/>"), ("hide.dot", "hide\nPUT\n")]);
    assert_has(&folder.error("draw link.aut"), "karri did not draw it");
    assert_has(&folder.error("draw link.aut -o link.aut"), "does not draw as `.aut`");
    assert_has(&folder.error("draw link.aut -o a.svg --save-layout link.aut"), "does not write");
    folder.json("draw link.aut -o a.svg --save-layout old.layout", 0);
    folder.write("old.pdf", folder.read("old.layout"));
    for arguments in [
        "--hide-file hide.dot -o hide.dot",
        "--layout old.pdf -o old.pdf",
        "-o a.svg --layout old.layout --save-layout old.layout",
        "-o a.svg --evidence a.svg",
    ] {
        assert_has(&folder.error(&format!("draw link.aut {arguments}")), "already reads or writes");
    }
    assert_eq!([folder.read("link.aut"), folder.read("link.svg")], [LINK, "<svg/>"]);
}

#[test]
fn a_sequence_is_a_chart_unless_its_graph_is_asked_for() {
    let folder = Folder::of(&[("run.seq", "\"PUT !1\"\r\n\"GET !1\"\r\n")]);
    assert!(folder.json("draw run.seq", 0).get("verdict").is_none());
    assert_eq!(tags(&folder.read("run.svg"), "step").len(), 2);
    for option in ["--layout layered", "--hide GET"] {
        assert_eq!(states(&drawn(&folder, &format!("run.seq {option}"))).len(), 3);
    }
}

#[test]
fn bcg_draw_writes_postscript_beside_its_graph() {
    let folder = Folder::of(&[("link.aut", LINK)]);
    folder.json("convert link.aut -o link.bcg", 0);
    assert_eq!(folder.run("cadp bcg_draw -ps link").status, 0);
    assert!(folder.read("link.ps").starts_with("%!PS-Adobe-3.0\n"));
    assert_eq!(folder.run("cadp bcg_draw -eps -fg -size 500 40 link.bcg").status, 0);
    let text = folder.read("link.ps");
    assert!(text.starts_with("%!PS-Adobe-3.0 EPSF") && text.contains(" 40\n%%LanguageLevel"));
    assert_has(&folder.run("cadp bcg_draw link").err, "opens no window");
}

#[test]
#[ignore = "needs Ghostscript and Graphviz"]
fn other_programs_read_the_labels_of_each_format() {
    let labels = ["<script>", "a)b(", "c\\", "say \"d\"", "déjà"];
    let steps: String =
        (0..).zip(labels).map(|(n, it)| format!("({n}, \"{it}\", {})\n", n + 1)).collect();
    let folder = Folder::of(&[("odd.aut", &format!("des (0, 5, 6)\n{steps}"))]);
    let gs = "gs -q -dBATCH -dNOPAUSE -dPDFSTOPONERROR -sDEVICE=txtwrite -sOutputFile=-";
    for (format, reader) in [("pdf", gs), ("ps", gs), ("eps", gs), ("dot", "dot -Tsvg")] {
        folder.json(&format!("draw odd.aut -o odd.{format}"), 0);
        let mut words = reader.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).arg(folder.path(&format!("odd.{format}")));
        let run = crate::run(command);
        assert_eq!((run.status, &*run.err), (0, ""), "{format}");
        let read = run.out.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"");
        labels.iter().for_each(|label| assert_has(&read, label));
    }
}
