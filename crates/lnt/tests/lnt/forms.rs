//! Each way of writing a thing, in either version, with the labels that show how it was read.

use crate::support::{module, text};

#[track_caller]
fn check(definitions: &str, behaviour: &str, labels: &str) {
    assert_eq!(module(definitions, behaviour).path(), labels);
}

/// `expressions` and `values` are lists.
#[track_caller]
fn check_values(definitions: &str, expressions: &str, values: &[&str]) {
    check(definitions, &format!("A ({expressions})"), &format!("A !{}", values.join(" !")));
}

#[test]
fn literals() {
    check_values("", "1_0, 0x1F, 0o17, 0b101, -3, + (2)", &["10", "31", "15", "5", "-3", "+2"]);
    check_values("", "1.5, 2e1, 3., .5", &["1.500000", "20.000000", "3.000000", "0.500000"]);
    check_values("", r#"'a', '\x41', "Mixed" & String (12)"#, &["'a'", "'A'", "\"Mixed12\""]);
}

#[test]
fn operators_have_precedence_unless_only_the_flat_reading_has_a_type() {
    check_values("", "2 + 3 * 4, 2 * 3 ** 2, 7 - 2 - 1, 1 + 5 min 3", &["14", "18", "4", "4"]);
    check_values("", "1 < 2 and 2 < 3, not false or false, 1 == -1+2", &["TRUE"; 3]);
    let has = "function _plus_ (a, b: Nat): Bool is return a > b end function";
    check_values(has, "1 + 2 plus 2", &["TRUE"]);
    check_values("", "false andthen true, false or else false, true implies false", &["FALSE"; 3]);
    check_values("", "1 > 2 and_then 1 div 0 > 0, false or_else 1 > 2", &["FALSE"; 2]);
}

#[test]
fn both_versions_of_a_record_read_alike() {
    check(
        r#"type R is r (x, y: Nat) with "get", "set", "eq", "<" end type
           function _++_ (a, b: R): R is return r (x => a.x + b.x, y => get_y (a)) end function"#,
        "var v: R in v := r (1, 2); A (!v.{y => 5} ++ v, !v eq v, !set_x (0, v) < v) end var",
        "A !R (2, 5) !TRUE !TRUE",
    );
    check(
        "type R is r (x, y: Nat) with get, set, =, < end type
         function ++ (a, b: R): R is return r (y -> a.y, x -> a.x + b.x) end function",
        "var v: R in v := r (1, 2); A (v.{y -> 5} ++ v, v = v, v.{x -> 0} < v) end var",
        "A !R (2, 5) !TRUE !TRUE",
    );
}

#[test]
fn a_plain_set_is_sorted_only_since_version_7() {
    let offers = "insert (2, insert (0, insert (1, {0}))), {0, 1} == {1, 0}";
    for (definition, shown) in [
        ("set of Nat with ==", "{0, 1, 2}"),
        (r#"sorted set of Nat with "==""#, "{0, 1, 2}"),
        (r#"set of Nat with "==""#, "{2, 1, 0}"),
    ] {
        check_values(&format!("type S is {definition} end type"), offers, &[shown, "TRUE"]);
    }
}

#[test]
fn a_form_of_2024_makes_a_plain_set_sorted_whatever_else_is_old() {
    let old = r#"type S is set of Nat with "==" end type"#;
    let project = module(old, "alt A (insert (1, {0})) [] stop end alt");
    assert!(project.messages().contains("`S` is kept sorted"));
    assert_eq!(project.path_despite_warnings(), "A !{0, 1}");
}

#[test]
fn an_enumeration_is_counted_and_spelt() {
    let colour = "type Colour is red, Green, blue with card, string end type";
    let calls = "card, card (red), String (green), String (1 < 2)";
    check_values(colour, calls, &["3", "3", "\"GREEN\"", "\"TRUE\""]);
    let two = format!("{colour} type Digit is range 0 .. 9 of Nat with card end type");
    check_values(&two, "card (blue), card (Digit (1))", &["3", "10"]);
    assert!(module(&two, "A (card)").messages().contains("ambiguous"));
}

#[test]
fn pos_and_neg_build_and_match_integers() {
    let definitions = "function f (k: Int): Nat is
          case k var n: Nat in
            Neg (0) -> return 200 | Pos (n) where n > 1 -> return n
          | Neg (n) -> return 100 + n | Pos (any) -> return 0
          end case
        end function";
    check_values(definitions, "Pos (3), Neg (0), Neg (127)", &["+3", "-1", "-128"]);
    let calls = "f (-1), f (127), f (-128), f (0), f (1)";
    check_values(definitions, calls, &["200", "127", "227", "0", "0"]);
    let received = "var n: Nat in par A in A (-3) || A (?Neg (n)) end par; B (n) end var";
    check("", received, "A !-3; B !2");
    let own = "type Pos is range 0 .. 3 of Nat end type process Neg [G: any] is G end process";
    check(own, "A (Pos (1 + 1)); Neg [B]", "A !2; B");
}

#[test]
fn a_list_has_fields_to_update() {
    let list = "type L is list of Nat with set end type";
    check_values(list, "{1, 2}.{head -> 5}, {1, 2}.{tail -> {7, 8}}", &["{5, 2}", "{1, 7, 8}"]);
    let sorted = "type L is sorted set of Nat with set end type";
    check_values(sorted, "{1, 2}.{head -> 5}, {1, 2}.{tail -> {1}}", &["{2, 5}", "{1}"]);
}

#[test]
fn a_predicate_type_over_a_range_converts_to_a_number() {
    let types = "type Index is range 0 .. 2 of Nat with != end type
        type Pid is p: Index where p != 0 end type";
    check(types, "var p: Pid in p := 2; A (Nat (p) + 1) end var", "A !3");
}

#[test]
fn braces_abbreviate_a_users_own_nil_and_cons() {
    let second = "function second (l: L): Nat is
                    case l var x: Nat in {} -> return 0 | {any, x} -> return x end case
                  end function";
    for (pragma, shown) in [("", "CONS (7, NIL)"), ("!list", "{7}")] {
        let list = format!("type L is {pragma} nil, cons (h: Nat, t: L) end type {second}");
        check_values(&list, "{7}, second ({1, 2})", &[shown, "2"]);
    }
}

#[test]
fn bounds_may_be_constants() {
    let definitions = "function N: Nat is return 2 * M + 1 end function
        function M: Nat is return 1 end function
        type Row is array [1..N] of Bool with get end type
        type R is range -1 ... N - 1 of Int with last end type";
    check_values(definitions, "Row (true), last of R", &["ROW (TRUE, TRUE, TRUE)", "+2"]);
}

#[test]
fn patterns_look_through_succ_ranges_and_predicate_types() {
    let definitions = "type Idx is range 0 .. 3 of Nat end type
        type Odd is n: Nat where n mod 2 == 1 end type
        type Plain is n: Nat end type
        function f (k: Idx, o: Odd, m: Nat): Nat is
          case k, o, m var a, b, c: Nat in
            Idx (0), any, 0 -> return 0
          | Idx (a), Odd (b), Succ (c) where a > 1 -> return a * 100 + b * 10 + c
          | any -> return 1
          end case
        end function";
    let calls = "f (0, 1, 0), f (2, 3, 5), f (1, 3, 5), Nat (Plain (4))";
    check_values(definitions, calls, &["0", "234", "1", "4"]);
    let received = "var n, m: Nat in
        par A in A (2 of Idx, 4) || A (?Idx (n), ?Succ (m)) end par; B (n + m) end var";
    check(definitions, received, "A !2 !4; B !5");
}

#[test]
fn a_users_name_wins_over_a_predefined_or_contextual_one() {
    let definitions = "type Op is and, or, xor, first, last, DIV, range, list, set with == end type
        function access (until, result: Nat): Nat is return until + result end function";
    check_values(
        definitions,
        "and, first, DIV == or, access (1, 2)",
        &["AND", "FIRST", "FALSE", "3"],
    );
}

#[test]
fn pragmas_about_c_change_nothing() {
    let definitions = r#"!update "2021-b" !nat_bits 16 !string_card 9
        type T is !implementedby "T" !iteratedby "F", "N" !card 8 !pointer
          a !implementedby "A", b end type
        type L is list of T with nil !implementedby "N", cons, get end type
        function f: Nat is !implementedby "F" return 300 end function"#;
    check_values(definitions, "f (), get_head ({b, a})", &["300", "B"]);
}

#[test]
fn calls_of_processes() {
    let definitions = "process Idle [] () is null end process
        process Say [A: Any, B: any] (n: Nat, in out m: Nat) is A (n); m := m + 1 end process";
    let calls = "var m, n: Nat in m := 0; n := 7;
        Idle []; Idle [] (); alt Idle [] [] stop end alt;
        Say [B, A] (1, !?m); Say [...] (2, m?); Say [A -> C, ...] (m -> m?, n -> m);
        Say [B => A, A => B] (...); C (m) end var";
    check(definitions, calls, "B !1; A !2; C !2; B !7; C !4");
}

#[test]
fn offers_may_be_named() {
    let definitions = "channel Pair is (x: Nat, y: Int), () end channel
        process P [G: Pair] is G (y -> 1, x -> 2); G; par G in G (3, 4) || G (x -> 3, ...) end par
        end process";
    check(definitions, "P [A]", "A !2 !+1; A; A !3 !+4");
}

#[test]
fn loops() {
    let behaviour = "var i: Nat in
        for i := 0 while i < 2 by i := i + 1 loop A (i) end loop;
        for i := 254 until i == 255 by i := i + 1 loop L in B (i) end loop;
        while true loop L in loop i; break L end loop end loop end var";
    check("", behaviour, "A !0; A !1; B !254; B !255; i");
}

#[test]
fn handlers_of_either_version() {
    let old = "function f (n: Nat): Nat raises E, F: none is
        if n == 0 then raise E elsif n == 1 then raise F () end if; return n end function";
    let behaviour = "var x: Nat in
        trap exception X is x := 8 exception Y: none is x := 9 in eval x := f [X, Y] (1) end trap;
        A (x) end var";
    check(old, behaviour, "A !9");
    let new = "channel Failure is raise () end channel
        process P [E: Failure] is assert false raise E end process";
    check(new, "trap X: exit -> A | Y: Failure -> B in P [Y] end trap", "B");
}

#[test]
fn the_built_in_modules() {
    let source = "module main (Octet) is process MAIN [A: any] is
        A (not (1 of Bit) xor 1, Octet (0, 0, 0, 0, 0, 0, 1, 0).B7) end process end module";
    assert_eq!(text(source).path(), "A !1 !1");
}

#[test]
fn eval_calls_a_function_even_if_a_gate_has_its_name() {
    let procedure = "function a (out n: Nat) is n := 7 end function";
    check(procedure, "var x: Nat in eval a (?x); A (x) end var", "A !7");
}
