//! Overloading, equations, renaming and actualisation.

use crate::support::specification;

#[track_caller]
fn check(types: &str, cases: &[(&str, &str)]) {
    let project = specification(types, "stop");
    for (term, value) in cases {
        assert_eq!(project.value(term), *value, "{term}");
    }
}

#[test]
fn names_are_overloaded_on_arguments_results_and_fixity() {
    check(
        "type T is sorts X, Y opns c, x : -> X  c, y : -> Y  f : X -> Y  f : Y -> X  g, _g_ : X, X -> Y
         eqns forall u, v : X, w : Y ofsort Y f (u) = y; g (u, v) = c; u g v = y ofsort X f (w) = x endtype",
        &[("f (c) of X", "X"), ("f (c of X)", "Y"), ("g (c, f (c))", "C"), ("c g c", "Y")],
    );
}

#[test]
fn infix_operations_group_to_the_left() {
    check(
        "library NATURAL endlib",
        &[("2 + 3 * 4", "20"), ("9 - 4 - 3", "2"), ("1 eq 1 and false", "FALSE")],
    );
}

#[test]
fn the_first_equation_that_applies_wins() {
    check(
        "library NATURAL endlib type T is Natural opns f : Nat, Nat -> Nat eqns forall m, n : Nat ofsort Nat
         f (n, n) = 0; m lt n, m = 1 => f (m, n) = 1; ofsort Nat forall k : Nat m lt k => f (m, k) = 2; endtype",
        &[("f (1, 1)", "0"), ("f (1, 2)", "1"), ("f (0, 2)", "2"), ("f (2, 0)", "undefined")],
    );
}

#[test]
fn constructors_are_inferred_only_where_none_is_marked() {
    check(
        "library NATURAL endlib type T is NaturalNumber sorts N opns z, two : -> N  s : N -> N  10, lost : -> Nat
         eqns ofsort N two = s (s (z)); ofsort Nat 10 = Succ (9) endtype",
        &[("two", "2"), ("s (41)", "42"), ("10 + 1", "11"), ("lost", "undefined")],
    );
}

#[test]
fn patterns_may_hold_any_closed_term() {
    check(
        "library NATURAL endlib type T is Natural opns f : Nat -> Nat  big : -> Nat eqns forall n : Nat ofsort Nat
         big = 9 * 9; f (2) = 1; f (Succ (big)) = 2; f (12) = 3; f (1000000) = 4; f (Succ (n)) = n endtype",
        &[("f (1 + 1)", "1"), ("f (82)", "2"), ("f (12)", "3"), ("f (1000000)", "4"), ("f (81)", "80")],
    );
}

#[test]
fn small_constants_in_patterns_become_constructors() {
    let types = "library NATURAL endlib type T is Natural opns f : Nat -> Nat eqns ofsort Nat f (3) = 0; f (12) = 0 endtype";
    let signature = specification(types, "stop").accepted().program.signature;
    let (f, _) = signature.operations.iter().find(|(_, operation)| operation.name == "f").unwrap();
    assert_eq!(signature.equations(f).iter().map(|e| e.premises.len()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn a_declared_digit_is_preferred_to_a_literal() {
    check("library BIT endlib", &[("NatNum (1) + 1", "2"), ("1 eq 1", "TRUE"), ("12 + 30", "42")]);
    check("library INTEGER endlib", &[("12 + 30", "42"), ("(12 - 30) of Int", "-18")]);
}

#[test]
fn a_users_declaration_hides_the_librarys() {
    check(
        "library NATURAL endlib type T is Natural opns _-_ : Nat, Nat -> Nat  2 : -> Nat
         eqns forall m, n : Nat ofsort Nat m - n = 0; 2 = Succ (1) endtype",
        &[("2 - 5", "0"), ("7 mod 4", "3")],
    );
    check(
        "library BIT endlib type NaturalNumber is sorts Nat opns 0 : -> Nat Succ : Nat -> Nat top : -> Nat endtype",
        &[("Succ (Succ (0))", "SUCC (SUCC (0))")],
    );
}

#[test]
fn types_may_come_before_those_they_import() {
    check(
        "type B is A opns d : -> S eqns ofsort S d = c endtype type A is sorts S opns c : -> S endtype",
        &[("d", "C")],
    );
}

#[test]
fn renaming_a_sort_copies_its_operations_and_equations() {
    check(
        "library NATURAL endlib
         type Id is Natural renamedby sortnames Id for Nat opnnames _plus_ for _+_ next for Succ endtype
         type Signal is Boolean renamedby sortnames Signal for Bool opnnames on for true off for false endtype",
        &[("next (2) plus 3", "6"), ("(next (0) * 7) gt 6", "TRUE"), ("not (on) or off", "OFF")],
    );
}

#[test]
fn renaming_only_an_operation_keeps_its_meaning() {
    check(
        "library BOOLEAN endlib
         type Yes is Boolean renamedby opnnames yes for true flip for not endtype
         type Vote is Yes renamedby sortnames Vote for Bool endtype",
        &[("flip (yes) eq not (true)", "TRUE"), ("flip (yes of Vote) or false", "FALSE")],
    );
}

const PAIRS: &str = "library NATURAL endlib
  type Item is formalsorts Item formalopns join : Item, Item -> Item
    formaleqns forall x, y : Item ofsort Item join (x, y) = join (y, x) endtype
  type Pair is Item sorts Pair opns pair : Item, Item -> Pair  fold : Pair -> Item
    eqns forall x, y : Item ofsort Item fold (pair (x, y)) = join (x, y) endtype";

#[test]
fn each_actualisation_has_its_own_operations() {
    check(
        &format!(
            "{PAIRS}
             type Sum is Pair actualizedby Natural using sortnames Nat for Item Sum for Pair opnnames + for join endtype
             type Max0 is Pair actualizedby Natural using sortnames Nat for Item opnnames max for join endtype
             type Max is Max0 renamedby sortnames Max for Pair opnnames both for pair endtype
             type ByName is sorts Item opns one, two : -> Item join : Item, Item -> Item
               eqns forall x, y : Item ofsort Item join (x, y) = y endtype
             type Last is Pair actualizedby ByName endtype"
        ),
        &[("fold (pair (3, 4) of Sum)", "7"), ("fold (both (3, 4))", "4"), ("fold (pair (one, two))", "TWO")],
    );
}

#[test]
fn parameters_can_be_renamed_and_passed_on() {
    check(
        &format!(
            "{PAIRS}
             type Key is Item renamedby sortnames Key for Item opnnames merge for join endtype
             type Keys is Pair actualizedby Key using sortnames Key for Item opnnames merge for join endtype
             type Product is Keys actualizedby Natural using sortnames Nat for Key opnnames * for merge endtype"
        ),
        &[("fold (pair (3, 4))", "12")],
    );
}

#[test]
fn formal_parts_are_not_compiled() {
    let signature = specification(PAIRS, "stop").accepted().program.signature;
    assert_eq!(
        signature.sorts.values().map(|sort| &sort.name[..]).collect::<Vec<_>>(),
        ["Bool", "Nat"]
    );
    assert!(signature.operations.values().all(|operation| operation.name != "fold"));
}

#[test]
fn special_comments_come_in_any_order() {
    check(
        "type T is sorts S (*! printedby P implementedby constructor iteratedby F and N comparedby C *)
         opns a (*! implementedby A CONSTRUCTOR *), b (* note *) (*! constructor *), c (*! implementedby constructor *) : -> S
         endtype",
        &[("a", "A"), ("b", "B"), ("c", "undefined")],
    );
}

#[test]
fn parameters_can_be_filled_one_actualisation_at_a_time() {
    check(
        "library NATURAL, SET endlib
         type Pair is formalsorts A, B formalopns tag : -> B sorts Pair opns pair : A, B -> Pair  tagged : A -> Pair
           eqns forall x : A ofsort Pair tagged (x) = pair (x, tag) endtype
         type Half is Pair actualizedby Natural using sortnames Nat for A endtype
         type Whole is Half actualizedby Boolean using sortnames Bool for B opnnames true for tag endtype
         type Sets is Set actualizedby Boolean using sortnames Bool for FBool endtype
         type Numbers is Sets actualizedby Natural using sortnames Nat for Element endtype",
        &[("tagged (3)", "PAIR (3, TRUE)"), ("Card (Insert (1, Insert (1, {})))", "1")],
    );
}

#[test]
fn equations_between_unmarked_constructors_give_normal_forms() {
    check(
        "library NATURAL endlib type T is Natural sorts Z, Hour, Bag
         opns zero : -> Z  up, down, flip : Z -> Z  noon : -> Hour  next : Hour -> Hour  isNoon : Hour -> Bool
           none : -> Bag  put : Nat, Bag -> Bag
         eqns forall z : Z, h : Hour, m, n : Nat, b : Bag
           ofsort Z up (down (z)) = z; down (up (z)) = z;
             flip (zero) = zero; flip (up (z)) = down (flip (z)); flip (down (z)) = up (flip (z));
           ofsort Hour next (next (next (noon))) = noon;
           ofsort Bool isNoon (next (next (next (noon)))) = true; isNoon (next (h)) = false;
           ofsort Bag m gt n => put (m, put (n, b)) = put (n, put (m, b)) endtype",
        &[
            ("up (flip (up (up (zero))))", "DOWN (ZERO)"),
            ("next (next (next (next (noon))))", "1"),
            ("isNoon (noon) and not (isNoon (next (noon)))", "TRUE"),
            ("put (2, put (3, put (1, none)))", "PUT (1, PUT (2, PUT (3, NONE)))"),
        ],
    );
}

#[test]
fn an_open_input_gives_only_normal_forms() {
    let types = "type T is sorts S opns p, q : -> S  n : S -> S eqns forall x : S ofsort S n (n (x)) = x endtype";
    let traces = specification(types, "a ?x : S; stop").traces();
    assert_eq!(traces, "A !N (P) | A !N (Q) | A !P | A !Q");
}
