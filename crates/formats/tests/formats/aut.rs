//! Reading `.aut` files.

use karri_formats::{Format, ReadOptions};
use karri_lts::Budget;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// The outcome, which must be the same for a file and a pipe, and on any number of threads.
fn read_every_way(text: &str) -> Result<Plain, String> {
    let read = |files: &dyn karri_source::Files, count| {
        read_with("x.aut", files, &ReadOptions::default(), &threads(count)).map(|it| Plain::of(&it))
    };
    let outcome = read(&Memory(text.as_bytes()), 1);
    assert!(read(&Memory(text.as_bytes()), 5) == outcome);
    #[cfg(unix)]
    assert!(read(&Pipe(text.as_bytes()), 3) == outcome);
    outcome
}

#[test]
fn spacing_and_line_ends_change_nothing() {
    let expected = Plain::new(1, 4, &[(0, "A", 1), (0, "A", 1), (2, "τ", 0), (2, "τ", 2)]);
    for text in [
        "des (1, 4, 4)\n(0, A, 1)\n(0, \"A\", 1)\n(2, i, 0)\n(2, \"i\", 2)\n",
        "des (1,4,4)     \n(0,\"A\",1)\n(2,\"tau\",0)\n(0,\"A\",1)\n(2,\"tau\",2)",
        "\u{feff}DES(1,4,4)\r\n(0,A,1)\r\n(0,A,1)\r\n(2,i,0)\r\n(2,i,2)\r\n\r\n",
        "\n \tdes ( 1 ,\t4 , 4 )\n\n ( 0 , A , 1 ) \n(000000000,A,0000000001)\n \n(2 ,i, 0)\n(2 ,i, 2 )\n",
    ] {
        assert_eq!(read_every_way(text), Ok(expected.clone()), "{text}");
    }
}

#[test]
fn a_label_is_all_between_the_first_and_the_last_comma() {
    let text =
        "des (0, 4, 1)\n(0, lock(p, f), 0)\n(0, \" G !\"a, 1)\" \", 0)\n(0,\"\",0)\n(0,12,0)";
    let labels = ["lock(p, f)", " G !\"a, 1)\" ", "", "12"];
    assert_eq!(read_every_way(text), Ok(Plain::new(0, 1, &labels.map(|label| (0, label, 0)))));
}

#[test]
fn lines_in_any_order_keep_the_order_within_each_state() {
    let mut graph = Plain::random(1, 20_000, 100_000);
    for shuffled in [0..0, 99_990..100_000, 0..100_000] {
        graph.transitions[shuffled].shuffle(&mut ChaCha8Rng::seed_from_u64(2));
        let mut expected = graph.clone();
        expected.transitions.sort_by_key(|transition| transition.0);
        assert!(read_every_way(&graph.aut()) == Ok(expected));
    }
}

#[test]
fn a_line_may_span_chunks_and_end_anywhere_near_their_border() {
    for len in (131_040..131_080).chain([700_000]) {
        let long = "x".repeat(len);
        let graph = Plain::new(0, 2, &[(0, &long, 1), (1, "B", 0), (1, "B", 1)]);
        assert!(read_every_way(&graph.aut()) == Ok(graph.clone()));
        assert!(read_every_way(graph.aut().trim_end()) == Ok(graph));
    }
}

#[test]
fn the_first_mistake_is_reported_wherever_it_is() {
    let mut lines = vec!["(0, \"LABEL\", 1)"; 100_000];
    lines[0] = "des (0, 99999, 2)";
    for (index, line, expected) in [
        (99_999, "(0, \"LABEL\", 1", "100000:15: expected `)`"),
        (60_000, "(0, \"LABEL\", 2)", "60001:14: this state is out of range"),
        (59_999, "(100000000, \"LABEL\", 1)", "60000:2: this state is out of range"),
        (50_000, "(0, \"LABEL\", 100000001)", "50001:14: this state is out of range"),
        (17, "(, \"LABEL\", 1)", "18:2: expected a number"),
    ] {
        lines[index] = line;
        let error = read_every_way(&lines.join("\n")).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn each_mistake_has_its_place_and_cause() {
    for (text, expected) in [
        (&b""[..], "1:1: the file is empty"),
        (b"(0, a, 0)", "1:1: expected the header"),
        (b"des 0, 0, 1", "1:5: expected `(`"),
        (b"des (0, 1)", "1:5: expected three fields"),
        (b"des (-1, 0, 1)", "1:6: expected a number"),
        (b"des (0, 0, 0)", "1:12: a graph has at least one state"),
        (b"des (2, 0, 2)", "1:6: this state is out of range"),
        (b"des (0, 2, 1)\n(0, a, 0)", "1:9: the header promises 2 transitions, but the file has 1"),
        (b"des (0, 1, 1)\n(0, , 0)", "2:5: this transition has no label"),
        (b"des (0, 1, 1)\n(0, \"a, 0)", "2:5: this label does not end in a quote"),
        (b"des (0, 1, 1)\n(0, \"\xe9\", 0)", "2:5: this label is not UTF-8"),
        ("des (0, 1, 1)\n(0, \"é\", x)".as_bytes(), "2:10: expected a number"),
        (b"des (0 1/2 1, 0, 2)", "1:6: karri does not read mCRL2's probabilistic"),
        (b"des (0, 1, 2)\n(0,\"a\",0 1/3 1)", "2:8: karri does not read mCRL2's probabilistic"),
        (b"\xff\xfed\0e\0s\0", "1:1: this is a binary file, or text in UTF-16"),
        (b"des (0, 1, 1)\r(0, a, 0)\r", "1:1: the lines of this file end in CR alone"),
    ] {
        check_refused("x.aut", text, expected);
    }
}

#[test]
fn a_header_alone_takes_no_memory() {
    let budget = Budget { max_memory: 1 << 20, ..Budget::default() };
    for (text, expected) in [
        ("des (0, 1, 4000000000)\n(0, a, 1)", "1:12: the header promises 4000000000 states"),
        ("des (0, 1, 99999999999999999999999)", "1:12: the header promises more states"),
        (
            "des (0, 4000000000, 4000000000)\n(3999999999, a, 1)",
            "1:9: the header promises 4000000000 t",
        ),
    ] {
        let check = |files: &dyn karri_source::Files| {
            let error = read_with("x.aut", files, &ReadOptions::default(), &budget).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        };
        check(&Memory(text.as_bytes()));
        #[cfg(unix)]
        check(&Pipe(text.as_bytes()));
    }
}

#[test]
fn lines_beyond_the_count_are_read_with_a_warning() {
    let text = "des (0, 1, 1)\n(0,a,0)\n(0,b,0)";
    assert_eq!(read_every_way(text), Ok(Plain::new(0, 1, &[(0, "a", 0), (0, "b", 0)])));
    let expected = "the header promises 1 transition, but the file has 2";
    assert_eq!(warning(Format::Aut, text).as_deref(), Some(expected));
    assert_eq!(warning(Format::Aut, &text.replacen('1', "2", 1)), None);
}
