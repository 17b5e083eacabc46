//! Products against the interpreter's parallel composition, and against closed forms.

use karri_compose::{BadVector, Product, Vector};
use karri_data::Domains;
use karri_lts::{Budget, Graph};
use karri_process::Interpreter;
use karri_testkit::naive;

fn model(behaviour: &str) -> Interpreter {
    let text = format!("specification S [a, b, c] : noexit behaviour {behaviour} endspec");
    Interpreter::new(karri_testkit::load(&text), Domains::default())
}

fn graph(behaviour: &str) -> Graph {
    karri_explore::graph(&model(behaviour), &Budget::default()).unwrap().1.unwrap()
}

fn vector(parts: impl IntoIterator<Item = usize>, label: &str, result: &str) -> Vector {
    let moves = parts.into_iter().map(|part| (part, label.to_string())).collect();
    Vector { moves, label: result.to_string() }
}

/// A tree of actions, read off the digits of a number.
fn behaviour(mut digits: u64, depth: u32) -> String {
    let mut branch = || {
        digits = digits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let next = if depth == 0 { "stop".to_string() } else { behaviour(digits >> 7, depth - 1) };
        format!("{}; {next}", ["a", "a", "b", "c", "i"][(digits >> 33) as usize % 5])
    };
    format!("({} [] {})", branch(), branch())
}

#[test]
fn vectors_give_parallel_composition_with_hiding() {
    let mut vectors = vec![vector(0..3, "A", "A"), vector(1..3, "B", "i"), vector([0], "B", "i")];
    vectors.extend((0..3).flat_map(|part| ["C", "i"].map(|label| vector([part], label, label))));
    for seed in 0..40 {
        let [x, y, z] = [0, 1, 2].map(|part| behaviour(3 * seed + part, 2));
        let whole = model(&format!("hide b in {x} |[a]| ({y} |[a, b]| {z})"));
        let product = Product::new(vec![graph(&x), graph(&y), graph(&z)], &vectors).unwrap();
        let [expected, found] = [naive::explore(&whole, 10_000), naive::explore(&product, 10_000)];
        assert_eq!(naive::difference(&found.unwrap(), &expected.unwrap()), None, "seed {seed}");
    }
}

#[test]
fn a_state_may_span_words_and_a_label_in_no_vector_is_cut() {
    let parts = (0..70).map(|_| graph("a; b; stop [] c; stop")).collect();
    let vectors = [vector(0..70, "A", "ALL"), vector([0], "B", "B"), vector([69], "B", "B")];
    let counts =
        karri_explore::count(&Product::new(parts, &vectors).unwrap(), &Budget::default()).counts;
    assert_eq!((counts.states, counts.transitions), (5, 5));
}

#[test]
fn a_vector_names_each_of_its_parts_once() {
    for parts in [vec![], vec![0, 0], vec![1]] {
        let vectors = [vector([0], "A", "A"), vector(parts, "A", "A")];
        assert_eq!(Product::new(vec![graph("a; stop")], &vectors).err(), Some(BadVector(1)));
    }
}
