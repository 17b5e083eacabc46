//! Where each unit of a state waits.

use karri_data::{Value, VariableId};
use karri_lts::{Budget, Halt};
use karri_network::{Network, NodeId};

use crate::NativeModel;
use crate::search::Worker;

type Show<'a> = dyn FnMut(NodeId, &[(VariableId, Value)]) + 'a;

impl NativeModel {
    pub fn network(&self) -> &Network {
        &self.0.network
    }

    /// Shows the place of each active unit of a state, with its live variables in order.
    ///
    /// It gives false for a state that stands for a fault, which has no places.
    pub fn place_reader<'a>(
        &'a self,
        budget: &'a Budget,
    ) -> impl FnMut(&[u64], &mut Show) -> Result<bool, Halt> + 'a {
        let (mut worker, mut values) = (Worker::new(&self.0, budget), Vec::new());
        move |state, show| {
            // All other states are trimmed.
            if matches!(state, [_, .., 0]) {
                return Ok(false);
            }
            let worker = worker.as_mut().map_err(|limit| limit.clone())?;
            worker.unpack(state)?;
            for place in worker.occupied_places() {
                values.clear();
                values.extend(worker.stored(place));
                show(place, &values);
            }
            Ok(true)
        }
    }
}
