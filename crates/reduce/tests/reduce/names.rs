//! The spellings of relations.

use karri_reduce::{Reduction, Relation};

#[test]
fn every_name_reads_back_in_any_case() {
    for reduction in Reduction::ALL {
        assert_eq!(reduction.to_string().parse(), Ok(reduction));
        assert_eq!(reduction.to_string().to_uppercase().parse(), Ok(reduction));
    }
}

#[test]
fn the_names_of_other_tools_are_known() {
    assert_eq!("weak".parse(), Ok(Relation::Observational));
    assert_eq!("tau*.a".parse(), Ok(Relation::TauStarA));
    assert_eq!("taustar".parse(), Ok(Relation::TauStarA));
    assert_eq!("weak trace".parse(), Ok(Relation::WeakTrace));
    assert_eq!("tauconfluence".parse(), Ok(Reduction::TauConfluence));
}

#[test]
fn a_wrong_name_gets_the_right_ones() {
    let message = "stong".parse::<Relation>().unwrap_err().to_string();
    assert!(message.contains("`stong`") && message.ends_with("trace, weak-trace"), "{message}");
    let message = "tau-confluence".parse::<Relation>().unwrap_err().to_string();
    assert!(message.contains("is a reduction"), "{message}");
}
