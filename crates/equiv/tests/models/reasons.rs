//! Reasons and formulas, worked out from theory.

use super::*;

#[test]
fn protocol_that_loses_a_message_is_shown_stuck() {
    let protocol = "0 -PUT-> 1 -i-> 2 -i-> 3 -GET-> 0; 2 -i-> 4 -i-> 5";
    for relation in [Branching, Observational] {
        let reason = why(relation, protocol, "0 -PUT-> 1 -GET-> 0");
        assert_eq!(reason.paths, [vec!["PUT", "i", "i"], vec!["PUT"]]);
        assert_eq!((reason.able, reason.ability), (Side::Second, action("GET")));
        assert!(reason.instead.is_empty() && reason.has_same_traces);
        assert_eq!(reason.cause, Cause::Choice);
    }
}

#[test]
fn formulas_are_in_the_logic_of_the_relation() {
    let formula = |relation, first, second| why(relation, first, second).formula.unwrap();
    let (long, short) = ("0 -a-> 1 -b-> 2 -c-> 3", "0 -a-> 1 -b-> 2");
    assert_eq!(formula(Strong, long, short), r#"< "a" . "b" . "c" > true"#);
    assert_eq!(formula(Trace, short, long), r#"[ "a" . "b" . "c" ] false"#);
    for relation in [Branching, Observational, Safety, WeakTrace] {
        assert_eq!(
            formula(relation, long, short),
            r#"< tau* . "a" . tau* . "b" . tau* . "c" > true"#
        );
    }
    let (late, early) = ("0 -a-> 1 -b-> 2; 1 -c-> 2", "0 -a-> 1 -b-> 2; 0 -a-> 3 -c-> 2");
    assert_eq!(why(Simulation, late, early).formula.unwrap().matches(" and ").count(), 1);
    assert_eq!(formula(DivBranching, "0 -i-> 0", ""), "< tau > @");
    assert_eq!(formula(DivBranching, "", "0 -i-> 0"), "not < tau > @");
}

#[test]
fn labels_stay_text_in_a_formula() {
    let quoted = r#"0 -SAY !"a" > true or < "b-> 1"#;
    let formula = why(Strong, quoted, "").formula.unwrap();
    assert!(naive::holds(&NaiveGraph::parse(quoted), &formula));
    assert!(!naive::holds(&NaiveGraph::parse("0 -SAY-> 1; 0 -b-> 1"), &formula));
    assert_eq!(why(Strong, r"0 -a\-> 1", "").formula, Err(NoFormula::Unspeakable(r"a\".into())));
}

#[test]
fn internal_action_meets_only_itself() {
    let step = |internal: &str, label: &str| {
        let names = Labels::with_internal(internal);
        let rows = Columns::from_transitions(2, [(0, names.intern(label), 1)].into_iter());
        Graph::new(names, 0, rows.unwrap())
    };
    for question in Method::ALL.map(|method| equal(Strong, method)) {
        assert_eq!(ask([&step("tau", "tau"), &step("i", "i")], question, 9), Comparison::Related);
        let reason = reason(ask([&step("tau", "i"), &step("i", "i")], question, 9));
        let mut both = vec![reason.ability, action(&reason.instead[0])];
        both.sort_by_key(|ability| *ability == action("tau"));
        assert_eq!(both, [action("i"), action("tau")]);
    }
}
