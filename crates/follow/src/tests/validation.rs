//! The validation of tests against the verdicts that follow from the suspension automaton.

use karri_lts::LabelTable;
use karri_testcase::{Edge, Event, SILENCE, Suite, Test, Verdict};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Suspension, is_input};
use karri_testkit::random::Dice;
use karri_testkit::seeds;

use super::{LABELS, with_follower};
use crate::{Mistake, Move};

/// Targets below this are verdicts.
const FIRST: usize = 3;
const VERDICTS: [Verdict; FIRST] = [Verdict::Pass, Verdict::Inconclusive, Verdict::Fail];
const FAIL: usize = 2;

/// Each with a label, whether a send races, and a target.
type Row<'a> = Vec<(&'a str, bool, usize)>;

fn suite(rows: &[Row]) -> Suite {
    let mut suite = Suite::new(LabelTable::with_internal("i"));
    VERDICTS.into_iter().for_each(|verdict| _ = suite.push_verdict(verdict));
    for row in rows {
        let edge = |&(text, races, target): &(&str, _, usize)| {
            let event = match text {
                SILENCE => Event::Silence,
                "*" => Event::Otherwise,
                _ if is_input(text) => Event::Send { label: suite.names.intern(text), races },
                _ => Event::Receive(suite.names.intern(text)),
            };
            Edge { event, target: target as u32 }
        };
        let edges: Vec<_> = row.iter().map(edge).collect();
        suite.push_node(edges);
    }
    suite.tests.push(Test { name: "t".into(), start: FIRST as u32 });
    suite
}

fn mistakes(model: &NaiveGraph, rows: &[Row], queues: Option<usize>) -> Vec<(Vec<Move>, Mistake)> {
    let validation = with_follower(model, |follower| follower.validate(&suite(rows), queues, true));
    assert_eq!(validation.halt, None);
    validation.flaws.into_iter().map(|flaw| (flaw.path, flaw.mistake)).collect()
}

/// A test with a node for each state of the automaton, of which each either sends or waits.
fn right_test<'a>(automaton: &'a NaiveGraph, dice: &mut Dice) -> Vec<Row<'a>> {
    let row = |state| {
        let steps = || automaton.successors(state);
        let races = steps().any(|step| ioco::is_output(step.0) && step.0 != SILENCE);
        let send = dice.any(steps().filter(|step| is_input(step.0))).filter(|_| dice.percent(60));
        let chosen =
            send.map_or_else(|| steps().filter(|it| !is_input(it.0)).collect(), |it| vec![it]);
        let edge =
            |(label, target)| (label, races, dice.weighted(&[(8, FIRST + target), (1, 0), (1, 1)]));
        chosen.into_iter().map(edge).collect()
    };
    (0..automaton.state_count()).map(row).collect()
}

#[test]
fn a_right_test_is_valid_and_each_flipped_verdict_is_found_at_its_place() {
    for seed in seeds(0..200) {
        let (model, dice) = (ioco::model(seed), &mut Dice::new(seed));
        let (naive, automaton) = (Suspension::new(&model), Suspension::new(&model).automaton().0);
        let right = right_test(&automaton, dice);
        assert_eq!(mistakes(&model, &right, None), [], "seed {seed}");

        // The node is the one at the end of a random run.
        let (mut node, mut depth) = (0, 0);
        while let Some(next) =
            dice.pick(&right[node]).2.checked_sub(FIRST).filter(|_| dice.percent(80))
        {
            (node, depth) = (next, depth + 1);
        }
        let (row, sends) = (&right[node], is_input(right[node][0].0));
        let is_refused = |it: &&str| {
            is_input(it) == sends && automaton.successors(node).all(|step| step.0 != *it)
        };
        let mut wrong = vec![(
            [&[(row[0].0, row[0].1, FAIL)], &row[1..]].concat(),
            Mistake::FailsWhatIsAllowed { is_listed: true },
        )];
        let refused = dice.any(LABELS.into_iter().filter(is_refused));
        if sends {
            wrong.extend(refused.map(|it| (vec![(it, true, 0)], Mistake::UnspecifiedSend)));
            wrong.extend(row[0].1.then(|| (vec![(row[0].0, false, row[0].2)], Mistake::Race)));
        } else {
            wrong.push((row[1..].to_vec(), Mistake::FailsWhatIsAllowed { is_listed: false }));
            let accepts =
                Mistake::AcceptsWhatIsRefused { then: vec![], verdict: Verdict::Inconclusive };
            wrong.extend(
                refused
                    .into_iter()
                    .chain(["*"])
                    .map(|it| ([&row[..], &[(it, false, 1)]].concat(), accepts.clone())),
            );
        }
        for (row, expected) in wrong {
            let mut rows = right.clone();
            rows[node] = row;
            let [(path, mistake)] = &mistakes(&model, &rows, None)[..] else {
                panic!("seed {seed}: {expected:?}")
            };
            assert_eq!(*mistake, expected, "seed {seed}");
            let before: Vec<_> = path[..path.len() - 1].iter().filter_map(Move::label).collect();
            assert!(before.len() <= depth && !naive.after_trace(&before).is_empty(), "seed {seed}");
        }
    }
}

#[test]
fn a_refused_output_is_wrong_only_if_it_can_lead_to_another_verdict_than_fail() {
    let model = NaiveGraph::parse("0 -x-> 1");
    let rows = |end| [vec![("x", false, 0), ("y", false, FIRST + 1)], vec![("z", false, end)]];
    assert_eq!(mistakes(&model, &rows(FAIL), None), []);
    let passes = Mistake::AcceptsWhatIsRefused {
        then: vec![Move::Receive("z".into())],
        verdict: Verdict::Pass,
    };
    assert_eq!(mistakes(&model, &rows(0), None), [(vec![Move::Receive("y".into())], passes)]);
}

#[test]
fn behind_queues_an_output_may_come_after_a_later_input() {
    let model = NaiveGraph::parse("0 -a?-> 1 -x-> 2 -b?-> 3 -y-> 0");
    let rows = [
        vec![("a?", false, FIRST + 1)],
        vec![("b?", false, FIRST + 2)],
        vec![("x", false, FIRST + 3)],
        vec![("y", false, 0)],
    ];
    let kinds =
        |queues| mistakes(&model, &rows, queues).into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(
        [None, Some(1), Some(2)].map(kinds),
        [vec![Mistake::UnspecifiedSend], vec![Mistake::Overflow], vec![]]
    );
}
