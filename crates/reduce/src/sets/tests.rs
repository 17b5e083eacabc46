//! Sets and maps against those of the standard library.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn members(sets: &Sets, set: Set, excluded: Set) -> Vec<u32> {
    let next = |&member: &u32| sets.first_outside(set, excluded, member + 1);
    std::iter::successors(sets.first_outside(set, excluded, 0), next).collect()
}

#[test]
fn unions_in_any_order_give_one_tree_with_the_right_members() {
    let (budget, mut dice) = (Budget::default(), ChaCha8Rng::seed_from_u64(0));
    let mut sets = Sets::new(0, &budget);
    let mut pool = vec![(EMPTY, BTreeSet::new())];
    for _ in 0..300 {
        let [(left, first), (right, second)] =
            [(); 2].map(|()| pool[dice.random_range(0..pool.len())].clone());
        let (base, width) = (dice.random_range(0..3) << 14, 1 << dice.random_range(3..30));
        let count = dice.random_range(0..60);
        let added: Vec<u32> = (0..count).map(|_| base + dice.random_range(0..width)).collect();
        let mut union = sets.union(left, right).unwrap();
        for &member in &added {
            let singleton = sets.singleton(member).unwrap();
            union = sets.union(union, singleton).unwrap();
        }
        let expected: BTreeSet<u32> = first.union(&second).copied().chain(added).collect();
        let mut parts = expected.iter().map(|&member| sets.singleton(member).unwrap()).collect();
        assert_eq!(sets.union_all(&mut parts, &mut Vec::new()), Ok(union));
        assert_eq!(members(&sets, union, left), Vec::from_iter(&expected - &first));
        assert_eq!(members(&sets, left, right), Vec::from_iter(&first - &second));
        assert!(first.iter().all(|&it| sets.contains(right, it) == second.contains(&it)));
        pool.push((union, expected));
    }
}

#[test]
fn maps_unite_the_sets_of_a_key() {
    let budget = Budget::default();
    let mut sets = Sets::new(0, &budget);
    let mut maps = Vec::new();
    for divisor in [2, 3, 50] {
        let set = sets.singleton(divisor).unwrap();
        let mut entries = (0..1000).step_by(divisor as usize).map(|key| (key, set)).collect();
        maps.push(sets.union_all(&mut Vec::new(), &mut entries).unwrap());
    }
    let map = sets.union_all(&mut maps, &mut Vec::new()).unwrap();
    let mut entries = Vec::new();
    sets.list(map, &mut entries);
    assert_eq!(entries.len(), 667);
    for key in 0..1000u32 {
        let divisors = [2, 3, 50].into_iter().filter(|&divisor| key.is_multiple_of(divisor));
        assert_eq!(members(&sets, sets.get(map, key), EMPTY), Vec::from_iter(divisors));
    }
}
