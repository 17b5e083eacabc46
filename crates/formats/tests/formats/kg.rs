//! `.kg` files: old ones, damaged ones, and those of others.

use karri_formats::{Format, ReadOptions};
use karri_lts::{Budget, Label, Model};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::*;

/// Never write this file again: every later karri must open it as it is.
pub const VERSION_1: &[u8] = include_bytes!("version_1.kg");

/// Its first frame of rows guesses the highest target, and its second the last of each label.
fn version_1_graph() -> Plain {
    let text = |state: u32| format!("PUT !\"é\" !{}", state % 300);
    let chain = (0..65_536).map(|state| (state, text(state), state + 1));
    let far = (0..4000).map(|step| {
        (
            65_536 + step / 2,
            ["τ", "i"][step as usize % 2].into(),
            [step, 69_000 - step][step as usize % 2],
        )
    });
    let duplicates = [(69_000, String::new(), 7), (69_000, String::new(), 7)];
    Plain { initial: 5, states: 70_000, transitions: chain.chain(far).chain(duplicates).collect() }
}

#[test]
fn a_version_1_file_opens() {
    for name in ["x.kg", "x.BCG"] {
        let graph = read(name, VERSION_1).unwrap();
        assert!(Plain::of(&graph) == version_1_graph());
        assert_eq!(&*graph.labels().text(Label::INTERNAL), "tau");
    }
    #[cfg(unix)]
    {
        let piped = read_with("x.kg", &Pipe(VERSION_1), &ReadOptions::default(), &threads(2));
        assert!(Plain::of(&piped.unwrap()) == version_1_graph());
    }
}

/// With too little memory for the graph, which shows that damage is found before any is taken.
fn check_damaged(bytes: &[u8]) {
    let budget = Budget { max_memory: 1000, ..Budget::default() };
    let error = read_with("x.bcg", &Memory(bytes), &ReadOptions::default(), &budget).unwrap_err();
    assert!(error.starts_with("cannot read `x.bcg`: it") && error.contains("damaged"), "{error}");
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    for bit in 0..8 * VERSION_1.len() {
        let mut bytes = VERSION_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        check_damaged(&bytes);
    }
    (0..VERSION_1.len()).for_each(|len| check_damaged(&VERSION_1[..len]));
    check_damaged(&[VERSION_1, b"\0"].concat());
}

#[test]
fn foreign_files_are_named() {
    let error = read("my model.bcg", b"\x01\0 any other bytes").unwrap_err();
    assert!(error.contains("`bcg_io 'my model.bcg' 'my model.aut'`"), "{error}");
    check_refused("x.kg", "des (0, 0, 1)", "cannot read `x.kg`: it does not start as");
    let later = [&VERSION_1[..8], &[2], &VERSION_1[9..]].concat();
    check_refused("x.kg", later, "cannot read `x.kg`: it says that it has version 2");
}

/// A kind, two numbers and a payload.
pub type Frame = (u8, [u32; 2], Vec<u8>);

/// The file of these frames, made as the manual says.
pub fn sealed(frames: &[Frame]) -> Vec<u8> {
    let (mut file, mut checksum) = (b"\x89KGF\r\n\x1a\n\x01\0\0\0".to_vec(), 1);
    for (kind, [first, second], payload) in frames {
        let numbers = [*first, *second, payload.len() as u32].map(u32::to_le_bytes);
        let frame = [&[*kind], numbers.as_flattened(), payload].concat();
        checksum = xxh3_64_with_seed(&frame, checksum);
        file.extend(frame.into_iter().chain(checksum.to_le_bytes()));
    }
    file
}

pub fn frames(file: &[u8]) -> Vec<Frame> {
    let (mut frames, mut rest) = (Vec::new(), &file[12..]);
    while !rest.is_empty() {
        let number = |at: usize| u32::from_le_bytes(rest[at..at + 4].try_into().unwrap());
        let end = 13 + number(9) as usize;
        frames.push((rest[0], [number(1), number(5)], rest[13..end].into()));
        rest = &rest[end + 8..];
    }
    frames
}

#[test]
fn a_file_made_from_the_manual_opens_unless_it_is_no_graph() {
    let plane = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let column = |bytes: &[u8]| [vec![1], plane(bytes)].concat();
    let file = |lengths: [u8; 2], codes: [u8; 3], distances: [u8; 3], initial| {
        let labels = [column(&[0, 2]), column(&[3, 1]), plane(b"GETM")].concat();
        let rows = [column(&lengths), column(&codes), vec![0, 1, 0, 0, 0], column(&distances)];
        sealed(&[
            (b'I', [0, 0], b"i".into()),
            (b'L', [2, 6], labels),
            (b'R', [2, 3], rows.concat()),
            (b'E', [initial, 0], Vec::new()),
        ])
    };
    let graph = read("x.kg", file([1, 2], [1, 0, 2], [0, 1, 0], 1)).unwrap();
    assert_eq!(Plain::of(&graph), Plain::new(1, 2, &[(0, "GET", 1), (1, "τ", 0), (1, "GEM", 1)]));
    for wrong in [
        file([1, 1], [1, 0, 2], [0, 1, 0], 1),
        file([2, 2], [1, 0, 2], [0, 1, 0], 1),
        file([1, 2], [1, 0, 3], [0, 1, 0], 1),
        file([1, 2], [1, 0, 2], [0, 1, 2], 1),
        file([1, 2], [1, 0, 2], [0, 3, 0], 1),
        file([1, 2], [1, 0, 2], [0, 1, 0], 2),
    ] {
        check_refused("x.kg", wrong, "cannot read `x.kg`: its checksums are right, but");
    }
}

#[test]
fn regular_graphs_take_under_two_bytes_a_transition() {
    let chain = (0..30_000).map(|step| (step, format!("G !{step}"), step + 1));
    let grid = (0..10_000).flat_map(|at| {
        [("A", 1), ("B", 100)].map(|(text, step)| (at, text.into(), (at + step) % 10_000))
    });
    for transitions in [chain.collect::<Vec<_>>(), grid.collect()] {
        let graph = Plain { initial: 0, states: 30_001, transitions }.graph();
        assert!(write(&graph, Format::Kg, &threads(1)).unwrap().len() < 2 * graph.transitions());
    }
}
