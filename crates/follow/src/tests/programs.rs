//! Both engines for programs, against the model that lists its successors.

use karri_codegen::{NativeModel, Tuning};
use karri_data::Domains;
use karri_labels::{
    Excerpt, Matching, Pattern, Relabelling, RenameMode, Renaming, Selection, Step,
};
use karri_lts::{Budget, Halt, Labels, Limit, Model, Relabelled};
use karri_network::{Network, Optimisations};
use karri_process::{Interpreter, Program};
use karri_source::Sources;
use karri_testcase::Directions;
use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;

use super::check;
use crate::{Change, Ending, Follower, Subject};

fn selection(pattern: &str) -> Selection {
    let mut sources = Sources::default();
    let file = sources.add("pattern", pattern);
    let pattern = Pattern::new(Excerpt::whole(&sources, file), Matching::GateOrTotal).unwrap();
    Selection { patterns: vec![pattern], is_all_but: false }
}

fn renaming(rule: &str, mode: RenameMode) -> Step {
    let mut sources = Sources::default();
    let file = sources.add("rules", format!("rename\n{rule}\n"));
    Step::Rename(Renaming::parse(&sources, file, mode).unwrap())
}

fn on_both_engines(
    program: Program,
    relabelling: &Relabelling,
    directions: &Directions,
    budget: &Budget,
    mut work: impl FnMut(&mut Follower),
) {
    let program = &(program, Domains::default());
    let network = Network::within(&program.0, &program.1, Optimisations::default()).ok();
    let tuning = Tuning { fuse_after: 3, ..Tuning::default() };
    let native = network.map(|it| NativeModel::tuned(it, Domains::default(), tuning).unwrap());
    for compiled in native.iter().map(Some).chain([None]) {
        let subject = Subject::Program { program, compiled, relabelling };
        work(&mut Follower::new(subject, directions, budget).unwrap().in_capitals(true));
    }
}

fn with_behaviour(text: &str, work: impl FnMut(&mut Follower)) {
    with_relabelled(text, Vec::new(), work);
}

fn with_relabelled(text: &str, steps: Vec<Step>, work: impl FnMut(&mut Follower)) {
    let text = format!(
        "specification S [put, get] : noexit library Natural endlib behaviour {text} endspec"
    );
    let directions = Directions { inputs: Some(selection("PUT")) };
    let budget = Budget { max_states: 150, ..Budget::default() };
    on_both_engines(
        karri_testkit::load(&text),
        &Relabelling { steps, ..Relabelling::default() },
        &directions,
        &budget,
        work,
    );
}

#[test]
fn a_program_allows_what_its_listed_successors_allow() {
    let (budget, mut steps) = (&Budget { max_states: 60, ..Budget::default() }, 0);
    for seed in seeds(16..27) {
        let (program, dice) = (random::program(seed).1, &mut Dice::new(seed));
        let hidden = dice.pick(&["NONE", "NONE", "A", "A.*", "B !0.*", ".* !1"]);
        let (rule, mode) = [
            ("NONE -> A", RenameMode::Total),
            ("A -> B", RenameMode::Gate),
            (r#""B\(.*\)" -> "C\1""#, RenameMode::Total),
            (r#""A\(.*\)" -> "A\1\1""#, RenameMode::Total),
            ("A -> i", RenameMode::Gate),
        ][seed as usize % 5];
        let steps_taken = vec![Step::Hide(selection(hidden)), renaming(rule, mode)];
        let relabelling = Relabelling { steps: steps_taken, ..Relabelling::default() };
        let directions = &Directions { inputs: Some(selection("B")) };
        let oracle = Interpreter::new(program.clone(), Domains::default());
        let oracle = Relabelled::into_table(&oracle, relabelling.clone(), Labels::default());
        on_both_engines(program, &relabelling, directions, budget, |follower| {
            let listed = &mut Follower::of_model(&oracle, directions, budget).unwrap();
            for _ in 0..12 {
                let expected = listed.allowed().unwrap();
                if expected.is_partial || follower.allowed().unwrap().is_partial {
                    break;
                }
                let (allowed, table) =
                    (follower.allowed().unwrap(), oracle.labels().table().clone());
                assert_eq!(allowed.silence, expected.silence, "seed {seed}");
                if !allowed.outputs.iter().any(|it| it.contains('?')) {
                    assert_eq!(allowed.outputs, expected.outputs, "seed {seed}");
                }
                let input = follower.random_input(seed).unwrap();
                assert!(
                    input.map_or(expected.inputs.is_empty(), |it| expected.inputs.contains(&it)),
                    "seed {seed}"
                );

                let any =
                    table.text(karri_lts::Label::from_index(dice.between(0, table.count() - 1)));
                let right = dice.any(expected.outputs.iter().chain(&expected.inputs));
                for label in
                    [any].into_iter().filter(|it| *it != "i").chain(right.map(String::as_str))
                {
                    let Ok(is_taken) = listed.step(label) else { return };
                    // The engines' states differ, and so does where the horizon lies.
                    let own = follower.step(label);
                    if matches!(own, Err(Halt::Cut(_))) {
                        return;
                    }
                    assert_eq!(own, Ok(is_taken), "seed {seed}: {label}");
                    steps += usize::from(is_taken);
                }
            }
        });
    }
    assert!(steps > 200, "{steps}");
}

#[test]
fn open_inputs_take_their_values_from_the_trace() {
    let text = "P [put, get] where process P [put, get] : noexit :=
                put ?n : Nat [n gt 2]; get !n + 1; P [put, get] endproc";
    with_behaviour(text, |follower| {
        assert_eq!(follower.allowed().unwrap().inputs, ["PUT ?n:Nat [n gt 2]"]);
        let input = follower.random_input(7).unwrap().unwrap();
        assert_eq!(
            [&*input, "PUT !2", ":DELTA:", "GET !1"].map(|it| follower.step(it)),
            [true, false, false, false].map(Ok)
        );

        let trace =
            ["put!4000000000", "GET !4000000001", ":DELTA:", "PUT !70", "GET !81", "PUT !3"];
        let Ending::Invalid(rejection) = check(follower, &trace).ending else { panic!() };
        let found: Vec<_> =
            rejection.repairs.unwrap().found.into_iter().map(|it| it.change).collect();
        assert_eq!(found, ["GET !71", "PUT !80"].map(|it| Change::WrongValue(it.into())));
    });
}

#[test]
fn an_input_stays_open_where_only_its_gate_is_renamed() {
    for (rule, mode) in
        [("PUT -> IN", RenameMode::Gate), (r#""PUT \(.*\)" -> "IN \1""#, RenameMode::Total)]
    {
        with_relabelled("put ?n : Nat; get !n; stop", vec![renaming(rule, mode)], |follower| {
            assert_eq!(follower.allowed().unwrap().outputs, ["IN ?n:Nat"]);
            let taken = ["PUT !500", "IN !500", "GET !501", "GET !500"].map(|it| follower.step(it));
            assert_eq!(taken, [false, true, false, true].map(Ok));
        });
    }
}

#[test]
fn one_wrong_field_of_a_record_is_found_and_a_foreign_value_is_named() {
    let text = "put ?m : M; get !last (m); stop where
                type T is Natural sorts M opns m (*! constructor *) : Nat, Nat, Nat -> M  last : M -> Nat
                eqns forall a, b, c : Nat ofsort Nat last (m (a, b, c)) = c; endtype";
    with_behaviour(text, |follower| {
        let trace = ["PUT !M (100, 200, 300)", "GET !400"];
        let Ending::Invalid(rejection) = check(follower, &trace).ending else { panic!() };
        let first = rejection.repairs.unwrap().found.into_iter().find(|it| it.step.number == 1);
        assert_eq!(first.unwrap().change, Change::WrongValue("PUT !M (100, 200, 400)".into()));
        assert_eq!(rejection.misfit, None);

        let Ending::Invalid(rejection) = check(follower, &["PUT !7"]).ending else { panic!() };
        assert_eq!(rejection.misfit.as_deref(), Some("`7` is no value of `M`"));
    });
}

#[test]
fn endless_internal_steps_are_searched_as_far_as_a_later_label_needs() {
    let text = "P [put, get] (0) where process P [put, get] (n : Nat) : noexit :=
                i; P [put, get] (n + 1) [] put; put; get !n; P [put, get] (0) endproc";
    with_behaviour(text, |follower| {
        let trace = ["PUT", "PUT", "GET !1", "PUT", "PUT", "GET !100", "PUT", "GET !0"];
        let checked = check(follower, &trace);
        assert_eq!(checked.steps, 7);
        assert!(matches!(checked.ending, Ending::Halted(Halt::Cut(Limit::Step(_)), _)));
    });
}

#[test]
fn a_fault_counts_only_where_the_verdict_rests_on_it() {
    let text = "put; get !0; stop [] put; P [get] (Succ (Succ (0))) where
                type T is Natural opns half : Nat -> Nat eqns ofsort Nat half (0) = 0; endtype
                process P [get] (n : Nat) : noexit := get !half (n); stop endproc";
    with_behaviour(text, |follower| {
        assert!(matches!(check(follower, &["PUT", "GET !0"]).ending, Ending::Valid));
        assert!(matches!(check(follower, &["GET !0"]).ending, Ending::Invalid(_)));
        assert!(matches!(
            check(follower, &["PUT", "GET !1"]).ending,
            Ending::Halted(Halt::Fault(_), _)
        ));
    });
}

#[test]
fn a_choice_without_a_bound_takes_its_value_from_the_label() {
    let text = "P [get] where process P [get] : noexit :=
                choice n : Nat [] [n gt 2] -> get !n; get !n + 1; P [get] endproc";
    let mut refusals = Vec::new();
    with_behaviour(text, |follower| {
        let trace = ["GET !500", "GET !501", "GET !70000", "GET !70001", "GET !1"];
        let checked = check(follower, &trace);
        assert_eq!(checked.steps, 4);
        refusals.push(matches!(checked.ending, Ending::Invalid(_)));
    });
    // The interpreter only guesses, and so can refuse nothing.
    assert_eq!(refusals, [true, false]);
}
