//! Who takes each step of a chart. In these programs every process says its own number.

use std::collections::HashMap;
use std::ops::Range;

use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;

use crate::Folder;
use crate::charts::{chart, parties, tags, texts};

/// `Spawn` and `Crowd` nest a parallel in itself, and the copies of `Idle` have no number.
const PROCESSES: &str = "
    process Work [a, b] (n : Nat) : exit := a !n; Rest [a, b] (n) endproc
    process Rest [a, b] (n : Nat) : exit := b !n; a !n; exit endproc
    process Spawn [a, b] (n, k : Nat) : exit :=
        [k eq 3] -> exit [] [k lt 3] -> a !n; (Work [a, b] (n + k + 1) ||| Spawn [a, b] (n, k + 1))
    endproc
    process Crowd [a, b] (n, k : Nat) : exit :=
        [k eq 5] -> exit [] [k lt 5] -> a !n; (Idle [a] ||| Crowd [a, b] (n, k + 1))
    endproc
    process Idle [a] : exit := a; exit endproc
    process Hear [b] : exit := b ?n : Nat; Hear [b] [] exit endproc";

fn behaviour(dice: &mut Dice, depth: usize, last: &mut usize) -> String {
    if depth == 0 {
        *last += 10;
        let calls =
            ["Work [a, b] (N)", "Work [a, b] (N)", "Spawn [a, b] (N, 0)", "Crowd [a, b] (N, 0)"];
        return dice.pick(&calls).replace('N', &last.to_string());
    }
    let operators = ["|||", "|||", "|||", ">>", "[]", "[> a; exit [> a; a; exit >>"];
    let operator = dice.pick(&operators);
    let [left, right] = [0; 2].map(|_| behaviour(dice, depth - 1, last));
    format!("({left} {operator} {right})")
}

#[test]
fn a_process_has_one_lifeline_which_no_other_has_meanwhile() {
    let mut checked = 0;
    for seed in seeds(50..70) {
        let text = behaviour(&mut Dice::new(seed), 3, &mut 0);
        let folder = Folder::with(&format!("Hear [b] |[b]| {text} where {PROCESSES}"));
        let svg = chart(&folder, &format!("simulate m.lotos --random 90 --seed {seed}"));
        let steps =
            svg.split(" data-step=").skip(1).map(|it| texts(it)[1]).zip(tags(&svg, "lifelines"));
        let mut known = HashMap::<&str, (&str, Range<usize>)>::new();
        for (time, (label, lifelines)) in steps.enumerate() {
            let Some((gate, number)) = label.split_once(" !") else { continue };
            let own = if gate == "B" { lifelines.strip_prefix("0 ").unwrap() } else { lifelines };
            let (first, life) = known.entry(number).or_insert((own, time..time));
            assert!(
                own == *first && own.parse::<usize>().unwrap() > 0,
                "seed {seed}: {label} in {text}"
            );
            (life.end, checked) = (time, checked + 1);
        }
        for (one, (lifeline, life)) in &known {
            for (other, (its, its_life)) in known.iter().filter(|it| it.0 != one) {
                let is_shared = its == lifeline && life.contains(&its_life.start);
                assert!(!is_shared, "seed {seed}: {one} and {other} in {text}");
            }
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn a_process_keeps_its_lifeline_when_others_start_and_end() {
    let folder = Folder::with(
        "(Pair [a] >> Pair [a] >> b; stop) |[b]| Last [b] where
         process Pair [a] : exit := One [a] (1) |[a]| Two [a] endproc
         process One [a] (n : Nat) : exit := a !n; exit endproc
         process Two [a] : exit := a ?n : Nat; exit endproc
         process Last [b] : noexit := b; stop endproc",
    );
    folder.write("m.lotos", folder.read("m.lotos").replace("[a, b] : exit", "[a, b] : noexit"));
    let svg = chart(&folder, "deadlock m.lotos");
    assert_eq!(parties(&svg), ["One Two", "One Two", "One Two", "One Two", "M Last"]);
    assert_eq!(tags(&svg, "lifeline").len(), 4);
}

#[test]
fn a_rendezvous_may_be_the_first_step_of_a_parallel_that_it_chooses() {
    let folder = Folder::with("b; ((a; a; stop |[a]| a; b; stop) [] b; stop)");
    folder.write("t.seq", "\"B\"\n\"A\"\n\"B\"\n");
    let svg = chart(&folder, "simulate m.lotos --replay t.seq");
    assert_eq!(parties(&svg), ["M#1", "M#2 M#3", "M#3"]);
}

#[test]
fn each_action_of_a_rendezvous_has_a_lifeline_of_its_own() {
    let mut meetings = 0;
    for seed in seeds(0..24) {
        let program = [random::lotos, random::dynamic_lotos, random::nested_lotos];
        let folder = Folder::of(&[("m.lotos", &program[seed as usize % 3](seed))]);
        let run =
            folder.run(&format!("simulate m.lotos --random 20 --seed {seed} --evidence m.svg"));
        assert!(!run.err.contains("not explained"), "seed {seed}: {}", run.err);
        let svg = folder.read("m.svg");
        for (step, lifelines) in svg.split(" data-step=").skip(1).zip(tags(&svg, "lifelines")) {
            let actions = step.split("</title>").next().unwrap().matches("m.lotos:").count();
            assert_eq!(lifelines.split(' ').count(), actions, "seed {seed}");
            meetings += usize::from(actions > 1);
        }
    }
    assert!(meetings > 0);
}
