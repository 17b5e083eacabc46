//! The benchmark's families have the sizes that mCRL2 and SPIN give them.

use std::process::Command;

use karri::{Budget, Opened, Outcome, Outputs, Relation};
use karri_corpus::{Size, graph, open, shared, size};
use karri_testkit::naive::minimal_size;

fn model(family: &str, size: u32) -> Opened {
    let printed = Command::new("python3")
        .arg(shared("bench/models.py"))
        .args([family, &size.to_string(), "lotos"])
        .output()
        .expect("python3 is installed");
    assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    let file = tempfile::NamedTempFile::with_suffix(".lotos").unwrap();
    std::fs::write(&file, printed.stdout).unwrap();
    open(file.path())
}

fn count(model: &Opened) -> Size {
    size(&model.generate(&Budget::default(), Outputs::default()))
}

/// The raw graph may be smaller than a peer's; the strongly minimal one must be the same.
fn check(family: &str, size: u32, raw: Size, minimal: Size) {
    let model = model(family, size);
    let (counted, graph) = (count(&model), graph(&model));
    assert_eq!(counted, (graph.state_count(), graph.transition_count()));
    assert!(counted.0 <= raw.0 && counted.1 <= raw.1, "{counted:?} exceeds {raw:?}");
    assert_eq!(minimal_size(&graph), minimal);
}

fn check_minimal(family: &str, size: u32, minimal: Size) {
    check(family, size, minimal, minimal);
}

#[test]
fn scheduler_is_generated_minimal() {
    check_minimal("scheduler", 5, (240, 720));
}

#[test]
fn philosophers_are_generated_minimal() {
    check_minimal("philosophers", 5, (392, 1250));
    check_minimal("philosophers", 8, (14_158, 72_336));
}

#[test]
fn chain_is_generated_minimal() {
    check_minimal("chain", 5, (1024, 2304));
}

#[test]
fn fifo_is_generated_minimal() {
    check_minimal("fifo", 9, (29_524, 59_046));
}

#[test]
fn window_has_the_minimal_size_of_the_peers() {
    check("window", 1, (1604, 5506), (501, 1697));
}

#[test]
fn a_wider_window_has_the_minimal_size_of_the_peers() {
    let graph = graph(&model("window", 3));
    assert!(graph.state_count() <= 408_936, "{} states", graph.state_count());
    assert_eq!(minimal_size(&graph), (11_195, 48_132));
}

#[test]
fn reduction_gives_the_minimal_sizes_of_the_peers() {
    for (family, size, strong, branching) in [
        ("scheduler", 5, (240, 720), (160, 480)),
        ("scheduler", 15, (737_280, 5_898_240), (491_520, 3_932_160)),
        ("philosophers", 5, (392, 1250), (392, 1250)),
        ("philosophers", 8, (14_158, 72_336), (14_158, 72_336)),
        ("chain", 5, (1024, 2304), (364, 726)),
        ("chain", 10, (1_048_576, 3_342_336), (88_573, 177_144)),
        ("fifo", 9, (29_524, 59_046), (29_524, 59_046)),
        ("window", 1, (501, 1697), (3, 4)),
        ("window", 3, (11_195, 48_132), (41, 101)),
    ] {
        for (relation, expected) in [(Relation::Strong, strong), (Relation::Branching, branching)] {
            let found = karri_corpus::minimal_size(model(family, size), relation);
            assert_eq!(found, expected, "{family} {size}, {relation}");
        }
    }
}

#[test]
fn philosophers_deadlock_once_each_has_taken_the_left_fork() {
    let report = model("philosophers", 5).deadlock(&Budget::default(), Outputs::default());
    assert_eq!(report.outcome, Outcome::Fails);
    let mut trace = report.trace.unwrap();
    trace.sort();
    assert_eq!(trace.join(" "), "TL0 TL1 TL2 TL3 TL4");
}
