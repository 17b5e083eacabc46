//! What a name stands for, and what is in scope.

use karri::index::{Analysis, Kind};

use crate::{LNT, LOTOS, MAIN, analyse, analyse_text, errors, locals, meaning, offset};

/// Each case is the text at a use, and the signature of what it must stand for.
#[track_caller]
fn check_meanings(analysis: &Analysis, cases: &[(&str, &str)]) {
    for (marker, signature) in cases {
        assert_eq!(meaning(analysis, marker).signature, *signature, "{marker}");
    }
}

#[test]
fn uses_in_lnt_lead_to_their_definitions() {
    let analysis = analyse_text(LNT);
    check_meanings(
        &analysis,
        &[
            ("BIT)", "module BIT"),
            ("weight (m)}", "function weight (m: Msg): Nat"),
            ("weight (red)", "function weight (c: Colour): Nat"),
            ("P [...]", "process P [G: Pair, H: any] (in var n: Nat, out k: Idx)"),
            ("Pair, H", "channel Pair is (n: Nat, c: Colour), ()"),
            ("ack (id -> n)", "ack (id: Nat): Msg"),
            ("id -> n", "id: Nat"),
            ("c -> ?c", "c: Colour"),
            ("c) where", "var c: Colour"),
            ("E -> Z", "E: none"),
            ("Z] (", "trap Z"),
            ("size - 1", "function size: Nat"),
            ("!= blue", "function != (Colour, Colour): Bool"),
            ("div 2", "function div (Nat, Nat): Nat"),
            ("member end", "function member (Nat, Bag): Bool"),
            ("cons (h", "cons (Nat, Bag): Bag"),
            ("Idx (n)", "type Idx is range 0 .. size - 1 of Nat"),
            ("Nat), data", "type Nat"),
            ("L end if", "loop L"),
        ],
    );
    assert_eq!(meaning(&analysis, "id + get").span, meaning(&analysis, "id: Nat, tint").span);
    let outer = analysis.index.definition(meaning(&analysis, "h as").parent.unwrap());
    assert_eq!((outer.kind, outer.name.as_str()), (Kind::Process, "P"));
}

#[test]
fn uses_in_lotos_lead_to_their_definitions() {
    let analysis = analyse_text(LOTOS);
    check_meanings(
        &analysis,
        &[
            ("X_NATURAL", "library NATURAL"),
            ("P [a, c]", "process P [u, v] (l : Nats) : noexit"),
            ("eq y", "_eq_ : Item, Item -> Bool"),
            ("le for", "_le_ : Nat, Nat -> Bool"),
            ("nil endtype", "nil : -> List"),
            ("empty) !", "empty : -> Row"),
            ("Nats) :", "sort Nats"),
            ("List actual", "type List is Item, Natural"),
            ("nil of", "nil : -> Queue"),
            ("is_ack", "is_ack : Frame -> Bool"),
            ("n (f)", "n : Frame -> Nat"),
            ("m), 1", "m : Nat"),
            ("z, l", "z : Item"),
        ],
    );
    assert_eq!(meaning(&analysis, "cons (1").kind, Kind::Constructor);
    assert_eq!(meaning(&analysis, "j; P").kind, Kind::Parameter);
}

#[test]
fn only_the_names_in_scope_are_visible() {
    let (lnt, lotos) = (analyse_text(LNT), analyse_text(LOTOS));
    assert_eq!(locals(&lnt, "var c"), "G H k n");
    assert_eq!(locals(&lnt, "break"), "G H L b c k m n r");
    assert_eq!(locals(&lnt, "n := 0"), "k n");
    assert_eq!(locals(&lnt, "half [E ->"), "Z k n");
    assert_eq!(locals(&lotos, "is_ack"), "a b c f g");
    assert_eq!(locals(&lotos, "exit (k)"), "k l u v");
    assert_eq!(locals(&lotos, "Q [v]"), "j l m u v");
    assert_eq!(locals(&lotos, "w !j"), "j w");
    let sees = |marker, name| {
        let visible = lotos.index.visible(MAIN, offset(&lotos, marker));
        visible.iter().any(|&id| lotos.index.definition(id).name == name)
    };
    assert!(sees("Q [v]", "Q") && !sees("P [a, c]", "Q") && sees("P [a, c]", "Length"));

    let hiding = analyse_text(
        "module m is function f (x: Nat) is var X: Bool in null end var end function end module",
    );
    assert_eq!(locals(&hiding, "null"), "X");
}

#[test]
fn a_definition_has_the_comment_above_or_beside_it() {
    let comment = |analysis: &Analysis, marker| {
        let id = analysis.index.at(MAIN, offset(analysis, marker)).unwrap().definition;
        analysis.index.comment(id, &analysis.sources).unwrap_or_default()
    };
    let (lnt, lotos) = (analyse_text(LNT), analyse_text(LOTOS));
    assert_eq!(comment(&lnt, "Colour)"), "The colours.\nAll three.");
    assert_eq!(comment(&lnt, "Pair, H"), "A pair,\nor nothing.");
    assert_eq!(comment(&lnt, "c) where"), "The last one seen.");
    assert_eq!(comment(&lotos, "List is"), "Lists of items.");
    assert_eq!(comment(&lotos, "has (l"), "Whether it is the first.");
    for marker in ["m := any", "red,", "Msg is"] {
        assert_eq!(comment(&lnt, marker), "", "{marker}");
    }
}

#[test]
fn a_use_leads_into_an_import() {
    for files in [
        [
            ("m.lnt", "module m (lib) is process MAIN is P end process end module"),
            ("LIB.lnt", "module lib is\r\n(* é *) process P is stop end process end module"),
        ],
        [
            ("m.lotos", "specification S : noexit library lib endlib behaviour P endspec"),
            ("LIB.lib", "\u{feff}\r\n(* é *) process P : noexit := stop endproc"),
        ],
    ] {
        let analysis = analyse(&files);
        let place = analysis.sources.locate(meaning(&analysis, "P end").span.unwrap());
        assert_eq!((place.file, place.line, place.column), (files[1].0, 2, 17));
        let import = meaning(&analysis, if files[0].0 == "m.lnt" { "lib)" } else { "lib endlib" });
        assert_eq!(analysis.sources.name(import.span.unwrap().file), files[1].0);
    }
}

/// So many that the checkers look them up by their sorts, and share the readings of constants.
#[test]
fn each_of_many_overloads_is_told_from_the_others() {
    let each =
        |piece: &str| String::from_iter((0..80).map(|it| piece.replace('$', &it.to_string())));
    let lnt = format!(
        "module m is {} end module",
        each("type R$ is range 0 .. 3 of Nat end type type T$ is none, c (r: R$) with == end type
              type L$ is list of T$ end type
              function f (t: T$, l: L$): Bool is return (none (*$*) == t) and f (*f$*) (c (1), {t}) or f (t, {}) end function ")
    );
    let lotos = format!(
        "specification S [a] : noexit library BOOLEAN endlib {} behaviour {} stop endspec",
        each(
            "type A$ is Boolean sorts T$, U$ opns none : -> T$ u : -> U$ f : T$, T$ -> Bool
              eqns forall t : T$ ofsort Bool f (t, none) = true endtype
              type B$ is A$ renamedby sortnames V$ for U$ endtype
              type C$ is B$ opns g$ : -> Bool eqns ofsort Bool g$ = f (*f$*) (none, none) endtype "
        ),
        each("a ?t : T$ [f (none (*$*), t)]; ")
    );
    for analysis in [lnt, lotos].map(|text| analyse_text(&text)) {
        assert_eq!(errors(&analysis), [""; 0]);
        for number in 0..80 {
            for marker in [format!("none (*{number}*)"), format!("f (*f{number}*)")] {
                let signature = format!("{},", meaning(&analysis, &marker).signature);
                assert!(signature.contains(&format!("T{number},")), "{marker}: {signature}");
            }
        }
    }
}
