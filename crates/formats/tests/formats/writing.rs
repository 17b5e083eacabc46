//! The text of what is written, and what is refused.

use std::io::Cursor;

use karri_formats::{Format, write_graph};

use crate::support::*;

fn sample() -> Plain {
    Plain::new(1, 3, &[(0, "τ", 2), (1, r#"G !"a\n&lt;""#, 0)])
}

fn with_internal(spelling: &str, graph: &Plain, format: Format) -> Result<String, String> {
    let mut file = Cursor::new(Vec::new());
    let outcome = write_graph(&graph.graph(), format, Some(spelling), &mut file, &threads(1));
    outcome.map(|()| String::from_utf8(file.into_inner()).unwrap()).map_err(|it| it.to_string())
}

#[test]
fn a_small_aut_has_an_exact_header_and_a_large_one_a_padded_one() {
    assert_eq!(written(&sample().graph(), Format::Aut).unwrap(), sample().aut());
    let large = Plain { initial: 0, ..Plain::random(5, 999, 60_000) };
    let expected = large.aut().replacen('\n', &format!("{:22}\n", ""), 1);
    assert!(written(&large.graph(), Format::Aut).unwrap() == expected);
}

#[test]
fn tau_is_quoted_as_mcrl2_wants_it() {
    let graph = Plain::new(0, 1, &[(0, "τ", 0)]);
    assert_eq!(
        with_internal("tau", &graph, Format::Aut).unwrap(),
        "des (0, 1, 1)\n(0, \"tau\", 0)\n"
    );
}

#[test]
fn dot_marks_the_initial_state_and_keeps_labels_as_text() {
    let expected = r#"digraph {
  node [shape = circle];
  1 [peripheries = 2];
  0 -> 2 [label = "i"];
  1 -> 0 [label = "G !\"a\\n&amp;lt;\""];
  2;
}
"#;
    assert_eq!(written(&sample().graph(), Format::Dot).unwrap(), expected);
}

#[test]
fn a_label_that_would_not_read_back_is_refused() {
    for (_, format) in Format::EXTENSIONS {
        let error = |label| with_internal("tau", &Plain::new(0, 2, &[(0, label, 1)]), format);
        assert!(error("a\nb").unwrap_err().starts_with(r"the label `a\nb` has a line break"));
        assert!(error("tau").unwrap_err().starts_with("the label `tau` is visible"));
    }
}
