//! What states hold, and how they are explained.

use karri_codegen::Tuning;
use karri_data::Domains;
use karri_lts::{Budget, States, Successors};
use karri_network::Optimisations;
use karri_testkit::{cases, naive};

use crate::{FUSED, UNMERGED, check, check_large, compile, engines};

#[track_caller]
fn size(behaviour: &str) -> (usize, usize) {
    let [interpreted, compiled] = engines(behaviour).map(|model| cases::size(&*model));
    assert_eq!(interpreted, compiled);
    compiled
}

#[test]
fn dead_variables_are_forgotten() {
    assert_eq!(size("a ?x : Bool; b !x; c; stop"), (5, 5));
    assert_eq!(size("a ?x : Bool; (b !x; exit >> c; stop)"), (6, 6));
    assert_eq!(size("a ?x : Bool; (b !x; c; stop ||| d; stop)"), (9, 12));
}

#[test]
fn calls_make_no_state() {
    let counter = "P [a] (0) where process P [g] (n : Nat) : noexit :=
        g; ([n lt 4] -> P [g] (n + 1) [] [n ge 4] -> hide h in P [g] (0)) endproc";
    // The compiler waits at the choice, where `n = 4` differs from the initial state.
    assert_eq!(engines(counter).map(|model| cases::size(&*model)), [(5, 5), (6, 6)]);
}

#[test]
fn independent_processes_multiply() {
    let ring = "(par g in [a, b, c, d] ||| P [g]) where
        process P [g] : noexit := g !0; g !1; g !2; P [g] endproc";
    assert_eq!(size(ring), (81, 4 * 81));
}

#[test]
fn large_values_survive_in_a_state() {
    check(
        "let n : Nat = 9223372036854775807 in a; b !n; stop",
        "0 -A-> 1 -B !9223372036854775807-> 2",
    );
    check_large(
        "let l : List = upto (200000) in a; b; [l = upto (200000)] -> c; stop",
        "0 -A-> 1 -B-> 2 -C-> 3",
    );
}

#[test]
fn a_state_means_the_same_to_another_model_on_another_thread() {
    let behaviour = "a ?x : Bool; (b !x; stop ||| c !upto (2); stop)";
    let budget = Budget::default();
    for engine in 0..2 {
        let expand = |sources: &States| {
            let mut successors = Successors::default();
            engines(behaviour)[engine].expander(&budget).expand(sources, &mut successors).unwrap();
            successors
        };
        let mut initial = States::default();
        initial.push(&engines(behaviour)[engine].initial(&budget).unwrap());
        let level = expand(&initial).targets;
        let here = expand(&level);
        let there = std::thread::scope(|scope| scope.spawn(|| expand(&level)).join().unwrap());
        assert_eq!(here.ends, [2, 4]);
        assert!(here.targets.iter().eq(there.targets.iter()));
    }
}

#[test]
fn an_explanation_names_units_variables_and_hidden_labels() {
    for model in engines(
        "hide m in (Idle [c] ||| Sender [m] (3) |[m]| Receiver [m]) where
         process Idle [g] : noexit := g; stop endproc
         process Sender [g] (n : Nat) : noexit := g !n; Sender [g] (n + 1) endproc
         process Receiver [g] : noexit := g ?x : Nat; stop endproc",
    ) {
        let budget = Budget::default();
        let explanation = model.explain(&model.initial(&budget).unwrap(), &budget).unwrap();
        let names: Vec<_> = explanation.units.iter().map(|unit| unit.name.as_str()).collect();
        assert_eq!(names, ["Idle", "Sender", "Receiver"]);
        assert_eq!(explanation.units[1].variables, [("n".to_owned(), "3".to_owned())]);
        let hidden = explanation.steps.iter().find(|step| step.unhidden != "C").unwrap();
        assert_eq!((&*model.labels().text(hidden.label), hidden.unhidden.as_str()), ("i", "M !3"));
        let waits = |unit: usize| (unit, explanation.units[unit].span.unwrap());
        assert_eq!(hidden.actions, [waits(1), waits(2)]);
    }
}

#[test]
fn a_state_whose_data_steps_failed_is_the_same_on_every_path_of_the_compiler() {
    let program = cases::program(
        "a ?x : Nat [x lt 3]; b ?y : Nat [y lt (x + 1)]; [before (y) = 0] -> c; stop",
    );
    let graphs = [FUSED, UNMERGED, Tuning::default()].map(|tuning| {
        let model = compile(&program, &Domains::default(), Optimisations::default(), tuning);
        naive::check_explanations(&model, 100);
        cases::graph(&model).to_string()
    });
    assert!(graphs[0].contains("fault") && graphs.iter().all(|graph| *graph == graphs[0]));
}
