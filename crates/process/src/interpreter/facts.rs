//! What the interpreter knows of each behaviour before it runs.
//!
//! States keep only the variables and gates of a behaviour's [`Usage`], so that equal futures are
//! equal states.

use cranelift_entity::SecondaryMap;

use crate::{BehaviourId, ProcessId, Program, Usage};

/// The most that a behaviour may do to exit, now or later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exits {
    Never,
    WithoutValues,
    WithValues,
}

impl Exits {
    pub fn of(usage: &Usage) -> Exits {
        match usage.exit.as_deref() {
            None => Exits::Never,
            Some([]) => Exits::WithoutValues,
            Some(_) => Exits::WithValues,
        }
    }

    /// Of two behaviours that must exit together.
    pub fn together(self, other: Exits) -> Exits {
        if self.min(other) == Exits::Never { Exits::Never } else { self.max(other) }
    }

    /// Of a behaviour that starts when this one has exited.
    pub fn then(self, second: Exits) -> Exits {
        if self == Exits::Never { Exits::Never } else { second }
    }
}

impl Program {
    /// The process whose body holds each behaviour.
    pub fn owners(&self) -> SecondaryMap<BehaviourId, Option<ProcessId>> {
        let mut owners = SecondaryMap::<_, Option<_>>::new();
        for (id, process) in self.processes.iter() {
            let mut pending = vec![process.body];
            while let Some(behaviour) = pending.pop() {
                if owners[behaviour].replace(id).is_none() {
                    pending.extend(self.behaviours[behaviour].behaviour.operands());
                }
            }
        }
        owners
    }
}
