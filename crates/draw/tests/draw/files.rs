//! What each format holds.

use karri_draw::{Accents, Method, Point};
use karri_lts::Budget;
use karri_picture::{Format, Size};

use crate::{drawn, file};

/// What is inside each group with this attribute.
fn groups<'a>(svg: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!("<g data-{name}=");
    svg.split(&start).skip(1).map(|rest| rest.split("</g>").next().unwrap()).collect()
}

#[test]
fn labels_stay_text_in_every_format() {
    let drawing =
        drawn(&[(0, "<script>&\"", 1), (1, "a) show (\\", 2), (2, "é\u{7}א", 0)], Method::Layered);
    let svg = file(&drawing, Format::Svg);
    assert!(svg.contains(">&lt;script&gt;&amp;&quot;</text>") && !svg.contains("<script"));
    assert!(svg.contains(">é\\u{7}א</text>"));
    for format in [Format::Pdf, Format::Ps, Format::Eps] {
        let text = file(&drawing, format);
        assert!(text.contains(r"(a\) show \(\\) Tj"), "{text}");
        assert!(
            text.contains("/eacute") && text.contains("(05) Tj") && text.contains("(D0) Tj"),
            "{text}"
        );
    }
    let dot = String::from_utf8(drawing.dot(&Accents::default())).unwrap();
    assert!(dot.contains(r#"1 -> 2 [label = "a) show (\\"]"#), "{dot}");
}

#[test]
fn another_script_is_embedded_if_a_font_has_it_and_is_else_a_box() {
    let drawing = drawn(&[(0, "Ж", 1)], Method::Layered);
    let is_installed = karri_picture::unprintable("Ж".chars()).is_none();
    for (format, glyph) in [(Format::Pdf, "<16> <0416>"), (Format::Ps, "\n22 { ")] {
        let text = file(&drawing, format);
        assert_eq!(text.contains(glyph) && text.contains("/Block4 11 Tf"), is_installed, "{text}");
        assert_eq!(text.contains("(16) Tj"), !is_installed, "{text}");
    }
}

#[test]
fn parallel_steps_share_an_arrow_unless_one_is_hidden() {
    let svg = file(
        &drawn(&[(0, "a", 1), (0, "b", 1), (0, "i", 1), (0, "c", 0)], Method::Layered),
        Format::Svg,
    );
    let dashed: Vec<_> = groups(&svg, "arrow").iter().map(|it| it.contains("dasharray")).collect();
    assert_eq!(dashed, [false, true, false]);
    let lines: Vec<_> =
        groups(&svg, "label").iter().map(|it| it.matches("<text").count()).collect();
    assert_eq!(lines, [2, 1, 1]);
}

#[test]
fn the_legend_has_just_the_marks_in_use() {
    let legend = |steps| {
        let svg = file(&drawn(steps, Method::Layered), Format::Svg);
        [">initial<", ">deadlock<", ">hidden step<"]
            .map(|it| groups(&svg, "legend")[0].contains(it))
    };
    assert_eq!(legend(&[(0, "a", 0)]), [true, false, false]);
    assert_eq!(legend(&[(0, "i", 1)]), [true, true, true]);
}

#[test]
fn the_parallel_sides_of_a_diamond_have_one_colour() {
    let steps = [(0, "a", 1), (0, "b", 2), (1, "b", 3), (2, "a", 3)];
    let svg = file(&drawn(&steps, Method::Diamonds), Format::Svg);
    let stroke = |group: &&str| group.split(" stroke=").nth(1).unwrap()[..9].to_owned();
    let colours: Vec<_> = groups(&svg, "arrow").iter().map(stroke).collect();
    assert!(colours[0] == colours[3] && colours[1] == colours[2] && colours[0] != colours[1]);
}

#[test]
fn a_page_shrinks_to_what_viewers_accept_or_to_what_is_asked() {
    let mut drawing = drawn(&[(0, "a", 1)], Method::Layered);
    drawing.move_state(1, Point::new(3_000.0, 90_000.0), &Budget::default()).unwrap();
    assert!(file(&drawing, Format::Pdf).contains(" 14400]"));
    let accents = Accents { fit: Some(Size::new(300.0, 200.0)), ..Accents::default() };
    let bytes = karri_picture::write(&[drawing.scene(&accents)], Format::Eps);
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.lines().any(|it| it.starts_with("%%BoundingBox") && it.ends_with(" 200")));
}
