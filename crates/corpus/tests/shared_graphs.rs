//! Graph files that other tools wrote: what is read, what is refused, and the minimal sizes.

use std::fs;

use karri::{Budget, Loader, Outcome, Outputs, Relation};
use karri_corpus::{Size, graph, minimal_size, open, shared, size};
use karri_testkit::naive;

/// Each with its raw size, and its size modulo strong bisimulation if one is on record.
const VALID: [(&str, Size, Option<Size>); 10] = [
    ("automatalib/nfa.aut", (3, 3), None),
    // Its header counts 5 transitions, but it has 7.
    ("automatalib/quotationTest.aut", (4, 7), None),
    ("automatalib/sinkStateTest.aut", (3, 4), None),
    ("mcrl2/lts_i.aut", (1, 1), None),
    ("mcrl2/ticket1114_1.aut", (31, 84), Some((20, 47))),
    ("mcrl2/ticket1114_2.aut", (2, 2), Some((2, 1))),
    ("merc/abp.aut", (74, 92), Some((68, 86))),
    ("merc/minepump_fts.aut", (582, 1375), Some((483, 1222))),
    ("merc/running_example_fts.aut", (3, 4), Some((3, 4))),
    ("merc/selfloops.aut", (2, 5), Some((2, 5))),
];

/// Each with words of the cause.
const INVALID: [(&str, &str); 6] = [
    ("automatalib/error1.aut", "expected the header"),
    ("automatalib/error2.aut", "without a sign"),
    ("automatalib/error3.aut", "5 transitions"),
    ("automatalib/error4.aut", "at least one state"),
    ("automatalib/error5.aut", "state"),
    ("mcrl2/probability1.aut", "probabilistic"),
];

/// CADP's tau*.a reductions of LNT models.
const REDUCED_BY_CADP: [(&str, Size); 7] = [
    ("allbad_bug/ALLBAD.aut", (61, 132)),
    ("interleaving_bug/INTERLEAVING.aut", (13, 18)),
    ("interleaving_bug_v2/INTERLEAVINGV2.aut", (153, 352)),
    ("isolated_bug/ISOLATED.aut", (52, 104)),
    ("multiway_rendezvous_protocol/implem.aut", (1318, 3217)),
    ("shifumi_3/game_3.aut", (193, 690)),
    ("uniquechoice_bug/UNIQUECHOICE.aut", (124, 269)),
];

fn aut(file: &str) -> karri::Opened {
    open(&shared(&format!("corpus/aut/{file}")))
}

/// The message of the error that refuses a file.
fn refusal(file: &str) -> String {
    let report = Loader::default().check(&[shared(file)]);
    assert_eq!(report.outcome, Outcome::Error, "{file}");
    let error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap();
    let rendered = error.render(&report.sources, false);
    assert!(rendered.contains(file), "{rendered}");
    error.message.clone()
}

#[test]
fn every_file_is_listed_as_valid_or_invalid() {
    let listed = VALID.map(|entry| entry.0).into_iter().chain(INVALID.map(|entry| entry.0));
    let listed: Vec<_> = listed.collect();
    for folder in fs::read_dir(shared("corpus/aut")).unwrap() {
        for file in fs::read_dir(folder.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            let is_graph = path.extension().is_some_and(|extension| extension == "aut");
            assert!(!is_graph || listed.iter().any(|name| path.ends_with(name)), "{path:?}");
        }
    }
}

#[test]
fn valid_files_have_their_raw_and_minimal_sizes() {
    for (file, raw, minimal) in VALID {
        assert_eq!(size(&aut(file).info(&Budget::default(), Outputs::default())), raw, "{file}");
        let minimal = minimal.unwrap_or_else(|| naive::minimal_size(&graph(&aut(file))));
        assert_eq!(minimal_size(aut(file), Relation::Strong), minimal, "{file}");
    }
}

#[test]
fn small_files_reduce_as_the_definitions_say() {
    for (file, ..) in VALID.into_iter().filter(|(_, raw, _)| raw.0 < 100) {
        let opened = aut(file);
        let (_, stored) = karri::explore::graph(opened.model(), &Budget::default()).unwrap();
        let whole = naive::NaiveGraph::from_graph(&stored.unwrap());
        for (relation, twin) in Relation::ALL.into_iter().zip(naive::Relation::ALL) {
            let least = naive::minimal(&whole, twin);
            let expected = (least.state_count(), least.transition_count());
            assert_eq!(minimal_size(aut(file), relation), expected, "{file}, {relation}");
        }
    }
}

#[test]
fn invalid_files_are_refused_with_the_cause() {
    for (file, cause) in INVALID {
        let message = refusal(&format!("corpus/aut/{file}"));
        assert!(message.contains(cause), "{file}: {message}");
    }
}

#[test]
fn real_bcg_files_are_refused_by_name() {
    for file in ["corpus/bcg/abp.bcg", "corpus/bcg/test_0_hsa.bcg"] {
        let message = refusal(file);
        assert!(message.contains("BCG"), "{file}: {message}");
    }
}

#[test]
fn graphs_that_cadp_reduced_are_already_minimal() {
    for (file, size) in REDUCED_BY_CADP {
        let path = shared(&format!("corpus/lnt/clear/{file}"));
        for relation in [Relation::TauStarA, Relation::Strong] {
            assert_eq!(minimal_size(open(&path), relation), size, "{file}, {relation}");
        }
    }
}
