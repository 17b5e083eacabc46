//! The file of a layout.

use karri_draw::{Drawing, Figure, Kind, Method, Point, Saved};
use karri_lts::Budget;
use karri_picture::Format;
use karri_testkit::random::{self, Dice};

use crate::{METHODS, drawn, figure, file};

/// Users keep such files, so this one is never changed.
const VERSION_1: &str = include_str!("version-1.layout");

fn sample() -> Figure {
    let mut figure = figure(&[(0, "PUT !1", 1), (0, "PUT !2", 1), (1, "i", 2)]);
    figure.states[2].kind = Kind::Unexplored;
    figure
}

fn placed(figure: Figure, saved: &Saved) -> Drawing {
    Drawing::placed(figure, saved, &Budget::default()).unwrap()
}

#[test]
fn version_1_is_read_as_it_was_written() {
    let saved = Saved::parse(VERSION_1).unwrap();
    assert_eq!(saved.misfit(&sample()), None);
    let drawing = placed(sample(), &saved);
    let centres = [(0.0, 0.0), (120.5, 100.0), (-90.0, 200.0)].map(|(x, y)| Point::new(x, y));
    assert_eq!(drawing.layout.centres, centres);
    assert_eq!(drawing.layout.routes[0].bends, [Point::new(110.0, 10.0)]);
    assert_eq!(drawing.layout.routes[0].label, Point::new(150.0, 5.0));
    assert_eq!(drawing.saved().to_text(), VERSION_1);
}

#[test]
fn editors_and_formatters_change_no_layout() {
    let value: serde_json::Value = serde_json::from_str(VERSION_1).unwrap();
    let variants = [
        VERSION_1.replace('\n', "\r\n"),
        format!("\u{feff}{VERSION_1}\n\n"),
        VERSION_1.replace(".0", "").replace("  ", "\t"),
        value.to_string(),
        format!("{value:#}"),
    ];
    for variant in variants {
        assert_eq!(Saved::parse(&variant), Saved::parse(VERSION_1), "{variant}");
    }
}

#[test]
fn a_mistake_is_told_with_its_line() {
    for (right, wrong, line, message) in [
        ("layout\": 1", "layout\": 2", 2, "has version 2, but karri reads version 1"),
        ("diamonds-3d", "spiral", 3, "unknown variant `spiral`"),
        ("120.5", "1e300", 7, "beyond"),
        ("\"number\":1", "\"number\":0", 9, "state 0 has two places"),
        ("\"pinned\"", "\"pined\"", 11, "unknown field `pined`"),
    ] {
        let error = Saved::parse(&VERSION_1.replace(right, wrong)).unwrap_err();
        assert!(error.line == line && error.message.contains(message), "{error:?}");
    }
}

#[test]
fn a_damaged_layout_is_refused_or_drawn() {
    let pieces =
        ["", "0", "1", "2", "-", "9e7", "1e-300", "null", "[]", "{}", "\"", ",", "é", "[0,0]"];
    let tokens: Vec<&str> = VERSION_1.split_inclusive([':', ',', '[', ']', '{', '}']).collect();
    let mut accepted = 0;
    for seed in 0..3000 {
        let mut dice = Dice::new(seed);
        let mut text: Vec<String> = tokens.iter().map(|&token| token.to_owned()).collect();
        for _ in 0..dice.between(1, 3) {
            let token = &mut text[dice.between(0, tokens.len() - 1)];
            let end = token.pop().filter(|_| dice.percent(90));
            *token = dice.pick(&pieces).chars().chain(end).collect();
        }
        let text = text.concat();
        match Saved::parse(&text) {
            Err(error) => assert!(error.line <= text.lines().count() + 1, "{seed}"),
            Ok(saved) => {
                let drawing = placed(sample(), &saved);
                let mut points = drawing.layout.routes.iter().flat_map(|route| &route.path);
                assert!(points.all(|at| at.x.is_finite() && at.y.is_finite()), "{seed}");
                assert!(file(&drawing, Format::Svg).contains(">PUT !2<"), "{seed}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_saved_drawing_comes_back_the_same() {
    for seed in 0..60 {
        let figure = Figure::of(&random::as_in_a_file(&random::graph(seed), seed));
        let (method, budget) = (METHODS[seed as usize % 3], Budget::default());
        let drawing = Drawing::new(figure.clone(), method, Default::default(), &budget).unwrap();
        let text = drawing.saved().to_text();
        let saved = Saved::parse(&text).unwrap();
        assert_eq!(saved.misfit(&figure), None, "{seed}");
        assert_eq!(placed(figure, &saved).saved().to_text(), text, "{seed}");
    }
}

#[test]
fn a_layout_outlasts_renaming_and_knows_another_graph() {
    let before = drawn(&[(0, "a", 1), (1, "b", 2)], Method::Layered);
    let saved = before.saved();
    assert_eq!(saved.misfit(&figure(&[(0, "i", 1), (1, "c", 2)])), None);
    let lost = saved.misfit(&figure(&[(0, "a", 1), (0, "b", 2)]));
    assert_eq!(lost.unwrap(), "the graph has no step from state 1 to state 2");
    let grown = figure(&[(0, "a", 1), (1, "b", 2), (2, "c", 3)]);
    assert_eq!(saved.misfit(&grown).unwrap(), "the layout lacks the step from state 2 to state 3");

    let after = placed(grown, &saved);
    for (index, old) in before.layout.centres.iter().enumerate() {
        assert!((after.layout.centres[index] - *old).length() < 0.01);
        assert!((after.layout.centres[3] - *old).length() > 2.0 * after.radius);
    }
}
