//! Half-typed text keeps its outline, its scopes and its other errors, and gets no false ones.

use karri::index::{Analysis, Definition, Kind};
use karri_testkit::seeds;

use crate::{LNT, LOTOS, MAIN, analyse, analyse_text, errors, examples, locals, meaning};

fn processes(Analysis { index, .. }: &Analysis) -> Vec<&str> {
    index
        .definitions()
        .filter(|it| it.1.kind == Kind::Process)
        .map(|it| it.1.name.as_str())
        .collect()
}

/// The text has a process `P`, then `Q`, which calls it and names an unknown `oops`. The cursor is at
/// the comment.
#[track_caller]
fn check(text: &str, in_scope: &str) {
    let analysis = analyse_text(text);
    let errors = errors(&analysis);
    assert!(matches!(errors[..], [_, other] if other.contains("`oops`")), "{text}: {errors:?}");
    assert_eq!(processes(&analysis)[..2], ["P", "Q"], "{text}");
    assert_eq!(locals(&analysis, "(**)"), in_scope, "{text}");
    assert!(meaning(&analysis, "P [H]").signature.starts_with("process P [G"), "{text}");
    if text.contains("n + ") {
        assert_eq!(meaning(&analysis, "n + ").kind, Kind::Parameter, "{text}");
    }
}

#[test]
fn a_half_typed_statement_in_lnt_hides_nothing() {
    for body in [
        "var x: Nat in G (n + (**) end var end process",
        "var x: Nat in x := (**) ; G (n + 1) end var end process",
        "var x: Nat in if n + (**) G end var end process",
        "var x: Nat in if x > then G; (**) end if end var end process",
        "var x: Nat in alt G (1) [] (**) end alt end var end process",
        "var x: Nat in G; end if; G (**) G end var end process",
        "var x: Nat, in loop G; (**) end var end process",
        "var x: in case n + 1 in 0 -> (**) end var end process",
        "var x: Nat in var in null end var; (**) end var end process",
        "var x: Nat in G (\"(**)\n end var end process",
        "var x: Nat in G ($ (**)) end var end process",
        "var x: Nat in G; (**) end process",
        "var x: Nat in (**) G end var",
        "var x: Nat in (**) G end var end",
        "var x: Nat in while n + (**)",
        "var x: Nat in G ((**)",
    ] {
        let text = format!(
            "module m is process P [G: any] (n: Nat) is {body}
             process Q [H: any] is P [H] (0); H (oops) end process end module"
        );
        check(&text, "G n x");
    }
}

#[test]
fn a_half_typed_behaviour_in_lotos_hides_nothing() {
    for body in [
        "G ?x : Nat; G !n + (**) endproc",
        "G ?x : Nat [x lt (**) endproc",
        "G ?x : Nat; (**) endproc",
        "G ?x : Nat; G G; (**) stop endproc",
        "G ?x : Nat; P [G] (n + (**) endproc",
        "(let x : Nat = 0 in G; (**) endproc",
        "G ?x : Nat; G !$(**) x; stop endproc",
        "G ?x : Nat; (**) stop",
    ] {
        let text = format!(
            "specification S : noexit library NATURAL endlib behaviour stop where
             process P [G] (n : Nat) : noexit := {body}
             process Q [H] : noexit := H !oops; P [H] (0) endproc endspec"
        );
        check(&text, "G n x");
    }
}

#[test]
fn a_broken_declaration_excuses_only_the_definitions_that_may_need_it() {
    for text in [
        "module m is type T is red green end type process P [G: any] (n: Nat is (**) stop end process
         process Q [G: any] is G (green) end process process R is P (1, 2) end process
         process S [G: any] is G (oops) end process end module",
        "specification M : noexit library NATURAL endlib type T is sorts C opns red green : -> C endtype
         behaviour stop where process P [G] (n : Nat : noexit := (**) stop endproc
         process Q [G] : noexit := G !green; stop endproc process R : noexit := P (1, 2) endproc
         process S [G] : noexit := oops; stop endproc endspec",
    ] {
        let analysis = analyse_text(text);
        assert!(matches!(errors(&analysis)[..], [_, _, it] if it.contains("`oops`")), "{:?}", errors(&analysis));
        assert_eq!(processes(&analysis), ["P", "Q", "R", "S"]);
        assert_eq!(locals(&analysis, "(**)"), "G n");
    }
}

#[test]
fn a_definition_without_its_keyword_or_its_name_gives_one_error() {
    for broken in ["C is (n: Nat) end channel", "channel is (n: Nat) end channel"] {
        let text = format!(
            "module m is function f is null end function\n{broken}
             process P [G: C] is G (1) end process end module"
        );
        let analysis = analyse_text(&text);
        assert_eq!((errors(&analysis).len(), processes(&analysis)), (1, vec!["P"]), "{text}");
    }
}

/// Quadratic work would take minutes.
#[test]
fn a_long_run_of_open_brackets_is_skipped_quickly() {
    let text = format!("module m is process P is ; {}", "a [ end ".repeat(30_000));
    assert_eq!(errors(&analyse_text(&text)).len(), 1);
}

/// Whether it is an error of a parser, and not of a checker.
fn is_about_syntax(message: &str) -> bool {
    let is_mismatch =
        message.starts_with("expected a value of") || message.starts_with("expected type");
    let signs = [
        "expected ",
        "cannot appear",
        "cannot stand",
        "closed",
        "has no sort",
        "whether it can exit",
    ];
    !is_mismatch && signs.iter().any(|sign| message.contains(sign))
}

/// `KARRI_SEEDS=0..100000` tries more.
#[test]
fn cut_texts_get_no_cascade_of_errors() {
    let read = |path: &std::path::PathBuf| std::fs::read_to_string(path).unwrap();
    let mut texts = Vec::from_iter(
        examples()
            .iter()
            .map(|it| (it.file_name().unwrap().to_str().unwrap().to_owned(), read(it))),
    );
    texts.extend(
        [("m.lnt", LNT), ("m.lotos", LOTOS)].map(|(name, text)| (name.to_owned(), text.to_owned())),
    );
    let (mut broken, mut cascades) = (0, Vec::new());
    for seed in seeds(0..400) {
        let (name, text) = &texts[seed as usize % texts.len()];
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let edges = text.char_indices().zip(text.chars().skip(1));
        let starts = edges
            .filter(|&((_, it), next)| !(next.is_whitespace() || is_word(it) && is_word(next)));
        let starts = Vec::from_iter(starts.map(|((at, it), _)| at + it.len_utf8()));
        let random = (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let at = (random / 4) as usize % starts.len();
        let end = match random % 4 {
            0 => None,
            1 => text[starts[at]..].find('\n').map(|length| starts[at] + length),
            _ => starts.get(at + 1).copied(),
        };
        let cut = format!("{} {}", &text[..starts[at]], &text[end.unwrap_or(text.len())..]);
        let others = texts.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let analysis =
            analyse(&Vec::from_iter([(name.as_str(), cut.as_str())].into_iter().chain(others)));

        let Analysis { index, sources, .. } = &analysis;
        index.visible(MAIN, starts[at] as u32);
        for (id, definition) in index.definitions() {
            index.comment(id, sources);
            let is_nested =
                definition.span.zip(definition.extent).is_none_or(|(it, all)| all.contains(it));
            assert!(is_nested, "seed {seed}: {definition:?}");
        }
        let in_main = |it: &(_, &Definition)| {
            it.1.kind == Kind::Process && it.1.span.is_some_and(|it| it.file == MAIN)
        };
        let (kept, closed) = (
            index.definitions().filter(in_main).count(),
            ["endproc", "end process"].map(|it| cut.matches(it).count()),
        );
        let is_commented = cut.matches("(*").count() != cut.matches("*)").count();
        assert!(
            kept + 1 >= closed[0] + closed[1] || is_commented,
            "seed {seed}: the outline has only {kept}"
        );
        let errors = errors(&analysis);
        if errors.iter().any(|it| is_about_syntax(it)) {
            broken += 1;
            cascades.extend(
                (!errors.iter().all(|it| is_about_syntax(it)) || errors.len() > 3).then(|| {
                    format!("{seed} {name} {:?}: {errors:?}", &text[starts[at]..].lines().next())
                }),
            );
        }
    }
    println!("of {broken} broken texts: {cascades:#?}");
    // A cut may also be a mistake of its own, as when a declaration goes with it.
    assert!(broken > 0 && 100 * cascades.len() <= broken);
}
