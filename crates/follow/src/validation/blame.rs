//! From a pair that is wrong to a flaw that can be told.

use std::collections::VecDeque;

use karri_lts::Halt;
use karri_testcase::Event;

use super::{Flaw, Mistake, Move, Origin, Search};

/// So many flaws are explained. The others are only counted.
const MAX_EXPLAINED: usize = 100;

impl Search<'_, '_> {
    pub(super) fn is_explaining(&self) -> bool {
        self.result.flaws.len() < MAX_EXPLAINED
    }

    /// Each event of a node is blamed once.
    pub(super) fn blame(
        &mut self,
        at: usize,
        event: Event,
        last: Option<Move>,
        mistake: Mistake,
    ) -> Result<(), Halt> {
        let &(node, known) = self.pairs.get_index(at).expect("it is queued").0;
        let is_new = self.blamed.insert((node, event));
        self.result.flaw_count += usize::from(is_new);
        if is_new && self.is_explaining() {
            let ((test, mut path), allowed) = (self.path(at), self.knowledge.allowed(known)?);
            path.extend(last);
            self.result.flaws.push(Flaw {
                test: self.suite.tests[test].name.clone(),
                path,
                mistake,
                allowed,
            });
        }
        Ok(())
    }

    /// The index of a test, and its moves to a pair.
    pub(super) fn path(&self, mut at: usize) -> (usize, Vec<Move>) {
        let mut path = VecDeque::new();
        loop {
            let (parent, made) = match &self.pairs[at] {
                Origin::Test(test) => return (*test, path.into()),
                Origin::Edge(parent, event) => (parent, self.told(*event)),
                Origin::Unlisted(parent, output) => (parent, Move::Receive(output.to_string())),
            };
            path.push_front(made);
            at = *parent;
        }
    }

    pub(super) fn told(&self, event: Event) -> Move {
        let text = |label| self.knowledge.follower.spelled(self.suite.names.text(label)).into();
        match event {
            Event::Send { label, .. } => Move::Send(text(label)),
            Event::Receive(label) => Move::Receive(text(label)),
            Event::Silence => Move::Silence,
            Event::Otherwise => Move::Otherwise,
        }
    }
}
