//! Finite sorts, restrictions, and the advice for sorts without a bound.

use karri_data::{Domains, Failure, Signature};
use karri_source::Span;

use crate::{load, sort, text};

fn signature() -> Signature {
    load(
        "library Integer endlib
        type T is Integer
          sorts Colour, Frame, Option, Void, Guarded, List
          opns red (*! constructor *), green (*! constructor *) : -> Colour
               frame (*! constructor *) : Nat, Colour -> Frame
               some (*! constructor *) : Frame -> Option
               none (*! constructor *) : -> Option
               again (*! constructor *) : Void -> Void
               never (*! constructor *) : Void, Guarded, Nat -> Guarded
               only (*! constructor *) : -> Guarded
               nil (*! constructor *) : -> List
               cons (*! constructor *) : Nat, List -> List
        endtype",
    )
}

fn small(ranges: &[(&str, i64, i64)], sorts: &[&str]) -> Option<String> {
    let (signature, mut domains) = (signature(), Domains::default());
    let sorts: Vec<_> = sorts.iter().map(|name| sort(&signature, name)).collect();
    for &(name, low, high) in ranges {
        // An answer given before a restriction must not outlive it.
        domains.small(&signature, &sorts);
        domains.restrict(&signature, sort(&signature, name), low, high).unwrap();
    }
    domains.small(&signature, &sorts).map(|tuples| text(&signature, &tuples))
}

#[test]
fn constructors_come_in_order_and_the_last_field_changes_fastest() {
    assert_eq!(small(&[], &["Colour"; 2]).unwrap(), "RED RED; RED GREEN; GREEN RED; GREEN GREEN");
    assert_eq!(
        small(&[("Nat", 0, 9), ("Nat", 4, 5)], &["Option"]).unwrap(),
        "SOME (FRAME (4, RED)); SOME (FRAME (4, GREEN)); \
         SOME (FRAME (5, RED)); SOME (FRAME (5, GREEN)); NONE"
    );
}

#[test]
fn sort_without_values_gives_no_tuple_and_no_infinity() {
    assert_eq!(small(&[], &["Nat", "Void"]).unwrap(), "");
    assert_eq!(small(&[], &["Guarded"]).unwrap(), "ONLY");
}

#[test]
fn infinite_and_large_products_are_not_small() {
    assert_eq!(small(&[], &["Option"]), None);
    assert_eq!(small(&[("Nat", 0, 1)], &["List"]), None);
    assert!(small(&[("Nat", 0, 255)], &["Nat", "Nat"]).is_some());
    assert_eq!(small(&[("Nat", 0, 65_536)], &["Nat"]), None);
    assert_eq!(small(&[("Int", i64::MIN, i64::MAX)], &["Int", "Int"]), None);
}

#[test]
fn signed_sort_has_a_range_of_its_own() {
    assert_eq!(small(&[("Nat", 0, 1)], &["Int"]), None);
    assert_eq!(small(&[("Nat", 0, 0), ("Int", -2, 1)], &["Int"]).unwrap(), "+0; +1; -1; -2");
    assert_eq!(small(&[("Int", -4, -3)], &["Int"]).unwrap(), "-3; -4");
    assert_eq!(small(&[("Int", 3, 4)], &["Int"]).unwrap(), "+3; +4");
}

#[test]
fn senseless_ranges_are_refused() {
    let signature = signature();
    for (name, low, high, reason) in [
        ("Colour", 0, 1, "not a sort of numbers"),
        ("Nat", 2, 1, "empty"),
        ("Nat", -1, 1, "negative"),
    ] {
        let refusal = Domains::default().restrict(&signature, sort(&signature, name), low, high);
        assert!(refusal.unwrap_err().contains(reason));
    }
}

#[test]
fn advice_for_an_unbounded_sort_names_the_numbers_in_it() {
    let signature = signature();
    for (name, advice) in [
        ("Nat", "such as `[x lt 5]`, or with `--range Nat=0..9`"),
        ("Int", "from both sides with a predicate, or with `--range Int=-9..9`"),
        ("Option", "bound the `Nat` in it with a predicate, or with `--range Nat=0..9`"),
        ("List", "`[length (x) le 2]`, and the `Nat` in it"),
    ] {
        let halt = Failure::Unbounded(sort(&signature, name)).halt(&signature, Span::default());
        assert!(format!("{halt:?}").contains(advice), "{halt:?}");
    }
}
