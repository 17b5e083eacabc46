//! What a tester does at one node, with its timer and the verdicts that the graph leaves implicit.

use karri_lts::{Halt, Label};
use karri_source::Diagnostic;
use karri_testcase::{Edge, Event, NodeId, Suite, Verdict};

use crate::{TAC, TNOAC, Timer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Node(NodeId),
    Verdict(Verdict),
}

/// A send, if there is one, and what follows.
#[derive(Clone, Copy)]
pub(crate) struct Then(pub Option<Label>, pub Next);

/// One way in which a wait ends.
#[derive(Clone, Copy)]
pub(crate) enum Observation {
    Output(Label),
    Otherwise,
    Timeout,
}

pub(crate) enum Step {
    Now(Then),
    /// In the order of their priority.
    Wait(&'static Timer, Vec<(Observation, Then)>),
}

pub(crate) fn next(suite: &Suite, node: NodeId) -> Next {
    suite.verdict(node).map_or(Next::Node(node), Next::Verdict)
}

impl Step {
    /// The node has no verdict.
    pub fn at(suite: &Suite, node: NodeId) -> Self {
        let (mut outputs, mut otherwise, mut silence, mut send) = (Vec::new(), None, None, None);
        for &Edge { event, target } in suite.edges(node) {
            let next = next(suite, target);
            match event {
                Event::Send { label, races } => send = Some((Then(Some(label), next), races)),
                Event::Receive(label) => {
                    outputs.push((Observation::Output(label), Then(None, next)))
                }
                Event::Silence => silence = Some(Then(None, next)),
                Event::Otherwise => otherwise = Some(Then(None, next)),
            }
        }
        let verdict = |verdict| Then(None, Next::Verdict(verdict));
        let (timer, unlisted, timeout) = match (send, silence) {
            (Some((send, false)), _) if outputs.is_empty() => return Step::Now(send),
            // A right implementation may speak first, so the send waits for silence.
            (Some((send, _)), _) => (&TNOAC, Verdict::Inconclusive, send),
            (None, Some(silence)) => (&TNOAC, Verdict::Fail, silence),
            (None, None) => (&TAC, Verdict::Fail, verdict(Verdict::Fail)),
        };
        outputs.push((Observation::Otherwise, otherwise.unwrap_or(verdict(unlisted))));
        outputs.push((Observation::Timeout, timeout));
        Step::Wait(timer, outputs)
    }

    /// The nodes without a verdict that it may lead to.
    pub fn targets(&self) -> Vec<NodeId> {
        let node = |then: &Then| if let Next::Node(node) = then.1 { Some(node) } else { None };
        match self {
            Step::Now(then) => node(then).into_iter().collect(),
            Step::Wait(_, branches) => branches.iter().filter_map(|it| node(&it.1)).collect(),
        }
    }
}

/// TTCN takes the first alternative that it can, so it would drop all sends but one.
pub(crate) fn refuse_choices(suite: &Suite, nodes: &[NodeId]) -> Result<(), Halt> {
    for &node in nodes {
        let mut sends = suite.edges(node).iter().filter_map(|edge| match edge.event {
            Event::Send { label, .. } => Some(suite.names.text(label)),
            _ => None,
        });
        if let (Some(first), Some(second)) = (sends.next(), sends.next()) {
            let message = format!(
                "TTCN cannot hold this test: it may send either `{first:.200}` or `{second:.200}`"
            );
            let help =
                "write a complete test graph as `.aut`, or generate a test case without `--all`";
            return Err(Halt::Fault(Diagnostic::error(message).help(help).into()));
        }
    }
    Ok(())
}
