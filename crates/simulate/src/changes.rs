//! Which variables the last step has set.

use karri_lts::{Budget, Halt};

use crate::{Process, Session};

impl Session {
    /// For each running process, the indices of the variables that have a new value.
    ///
    /// A process has no identity. While their number stays, each is compared with the one that was
    /// in its place. If not, one that was not there before is compared with all that took the step.
    pub fn changed_variables(&self, budget: &Budget) -> Result<Vec<Vec<usize>>, Halt> {
        let Some((parent, event)) = self.here().from else { return Ok(Vec::new()) };
        let before = self.stepper().places(self.history.node(parent).state, budget)?;
        let after = self.stepper().places(self.state(), budget)?;
        let actors: Vec<_> = event.actions.iter().filter_map(|it| before.get(it.unit)).collect();
        let changed = |(unit, process): (usize, &Process)| {
            let origins = match before.get(unit) {
                Some(old) if before.len() == after.len() => &[old][..],
                _ if before.contains(process) => return Vec::new(),
                _ => &actors,
            };
            let is_new = |&index: &usize| {
                origins.iter().all(|old| !old.variables.contains(&process.variables[index]))
            };
            (0..process.variables.len()).filter(is_new).collect()
        };
        Ok(after.iter().enumerate().map(changed).collect())
    }
}
