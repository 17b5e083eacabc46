//! A model as a follower of visible labels.

use karri_follow::{Follower, Subject};
use karri_lts::{Budget, Halt};
use karri_testcase::Directions;

use crate::Opened;
use crate::opened::Source;
use crate::stack::on_large_stack;

impl Opened {
    /// It starts in the initial state. A program's open inputs take their values from the labels.
    pub fn follower<'a>(
        &'a self,
        directions: &Directions,
        budget: &'a Budget,
    ) -> Result<Follower<'a>, Halt> {
        let (source, relabelling) = (self.relabelled.inner(), self.relabelled.function());
        let subject = match source.program() {
            Some(program) => Subject::Program { program, compiled: source.native(), relabelling },
            None => {
                let is_finite = !matches!(source, Source::Implicit(_));
                Subject::Model { model: self.model(), is_finite }
            }
        };
        let follower = on_large_stack(|| Follower::new(subject, directions, budget))?;
        Ok(follower.in_capitals(self.dialect().is_in_capitals))
    }
}
